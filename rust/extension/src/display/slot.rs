//! The mesh of one chunk, which is refilled and never replaced.

use godot::classes::{ArrayMesh, MeshInstance3D};
use godot::prelude::*;
use splineworks_geometry::{Chunk, Id};

use super::appearance::DrawSettings;
use super::built::FilledChunk;
use crate::internal::InternalChild;
use crate::surfaces::{self, Stream};

pub struct Slot {
    pub id: Id,
    pub mesh: Gd<ArrayMesh>,
    /// The first chunk is drawn by the spline itself.
    pub instance: Option<InternalChild<MeshInstance3D>>,
    /// Vertices and triangles.
    pub counts: [usize; 2],
    stream: Option<Box<Stream>>,
}

impl Slot {
    pub fn new(index: usize, settings: &DrawSettings) -> Self {
        let mesh = ArrayMesh::new_gd();
        let instance = (index > 0).then(|| {
            let mut instance = MeshInstance3D::new_alloc();
            instance.set_mesh(&mesh);
            settings.apply(&instance);
            InternalChild::new(instance, &Self::name(index))
        });
        Self { id: Id::default(), mesh, instance, counts: [0; 2], stream: None }
    }

    pub fn name(index: usize) -> String {
        format!("Chunk{index}")
    }

    pub fn instance(&self) -> Option<Gd<MeshInstance3D>> {
        self.instance.as_ref()?.get()
    }

    /// Returns the chunk, and whether the mesh was given new surfaces and so must emit `changed`.
    pub fn show(&mut self, id: Id, filled: FilledChunk, streams: bool) -> (Chunk, bool) {
        filled.hint_lightmap_size(&mut self.mesh);
        let FilledChunk { chunk, surfaces } = filled;
        self.id = id;
        self.counts = [surfaces.iter().map(|surface| surface.layout.vertices).sum(), chunk.triangle_count()];
        match &mut self.stream {
            Some(stream) if streams && stream.takes(&surfaces) => {
                stream.write(&self.mesh, surfaces);
                return (chunk, false);
            }
            stream if streams => *stream = Some(Box::new(Stream::start(&mut self.mesh, surfaces))),
            stream => {
                surfaces::upload(&mut self.mesh, &surfaces);
                *stream = None;
            }
        }
        (chunk, true)
    }

    /// Whether there was one to end.
    pub fn end_stream(&mut self) -> bool {
        self.stream.take().map(|stream| stream.end(&mut self.mesh)).is_some()
    }
}
