//! A build with its vertices filled, ready to be handed to the engine.

use godot::classes::ArrayMesh;
use godot::prelude::*;
use splineworks_mesh::{Chunk, Instances, Update};
use splineworks_path::Id;

use crate::convert::vector2i;
use crate::surfaces::{self, Filled};

#[derive(Default)]
pub struct FilledChunk {
    pub chunk: Chunk,
    pub surfaces: Vec<Filled>,
}

/// An `Update` whose new chunks have their buffers filled. Any thread may make one.
#[derive(Default)]
pub struct Built {
    pub chunk_ids: Vec<Id>,
    pub new_chunks: Vec<(Id, FilledChunk)>,
    pub new_collision: Vec<(Id, Chunk)>,
    pub instance_ids: Vec<Id>,
    pub new_instances: Vec<(Id, Instances)>,
    pub bodies: u64,
}

// SAFETY: the only engine values in it are packed arrays, which nothing else refers to yet.
unsafe impl Send for Built {}

impl From<Update> for Built {
    fn from(Update { chunk_ids, new_chunks, new_collision, instance_ids, new_instances, bodies }: Update) -> Self {
        let filled = surfaces::fill(&new_chunks.iter().map(|(_, chunk)| chunk).collect::<Vec<_>>());
        let new_chunks =
            new_chunks.into_iter().zip(filled).map(|((id, chunk), surfaces)| (id, FilledChunk { chunk, surfaces }));
        Self { chunk_ids, new_chunks: new_chunks.collect(), new_collision, instance_ids, new_instances, bodies }
    }
}

impl FilledChunk {
    pub fn hint_lightmap_size(&self, mesh: &mut Gd<ArrayMesh>) {
        mesh.set_lightmap_size_hint(vector2i(self.chunk.lightmap_size.as_ivec2()));
    }
}
