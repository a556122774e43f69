//! A build with its vertices filled, ready to be handed to the engine.

use godot::classes::ArrayMesh;
use godot::prelude::*;
use splineworks_mesh::{Chunk, Update};

use crate::convert::vector2i;
use crate::surfaces::{self, Filled};

/// Any thread may make one.
pub type Built = Update<FilledChunk>;

#[derive(Default)]
pub struct FilledChunk {
    pub chunk: Chunk,
    pub surfaces: Vec<Filled>,
    /// Batches may draw it, so its pieces are kept. It may have no `surfaces` yet.
    pub is_for_batches: bool,
}

// SAFETY: the only engine values in it are packed arrays, which nothing else refers to yet.
unsafe impl Send for FilledChunk {}

impl FilledChunk {
    pub fn of(mut chunk: Chunk) -> Self {
        let surfaces = surfaces::fill(&[&chunk]).remove(0);
        chunk.drop_pieces();
        Self { chunk, surfaces, is_for_batches: false }
    }

    /// Together they may be worth waking threads for.
    pub fn of_all(chunks: Vec<Chunk>) -> Vec<Self> {
        let filled = surfaces::fill(&chunks.iter().collect::<Vec<_>>());
        chunks
            .into_iter()
            .zip(filled)
            .map(|(chunk, surfaces)| Self { chunk, surfaces, is_for_batches: false })
            .collect()
    }

    /// They are filled only if they turn out to be needed.
    pub fn for_batches(chunks: Vec<Chunk>) -> Vec<Self> {
        if !chunks.iter().all(Chunk::can_be_combined) {
            return Self::of_all(chunks);
        }
        chunks.into_iter().map(|chunk| Self { chunk, surfaces: Vec::new(), is_for_batches: true }).collect()
    }

    pub fn hint_lightmap_size(&self, mesh: &mut Gd<ArrayMesh>) {
        mesh.set_lightmap_size_hint(vector2i(self.chunk.lightmap_size.as_ivec2()));
    }
}
