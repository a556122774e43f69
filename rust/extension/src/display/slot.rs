//! The mesh of one chunk, which is refilled and never replaced.

use godot::classes::{ArrayMesh, MeshInstance3D};
use godot::prelude::*;
use splineworks_path::{Bounds, Id};

use super::appearance::DrawSettings;
use super::built::FilledChunk;
use crate::internal::InternalChild;
use crate::surfaces::{self, Filled, Stream};

pub struct Slot {
    pub id: Id,
    pub mesh: Gd<ArrayMesh>,
    /// The first chunk is drawn by the spline itself.
    pub instance: Option<InternalChild<MeshInstance3D>>,
    /// Vertices and triangles.
    pub counts: [usize; 2],
    pub bounds: Bounds,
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
        Self { id: Id::default(), mesh, instance, counts: [0; 2], bounds: Bounds::EMPTY, stream: None }
    }

    pub fn name(index: usize) -> String {
        format!("Chunk{index}")
    }

    pub fn instance(&self) -> Option<Gd<MeshInstance3D>> {
        self.instance.as_ref()?.get()
    }

    /// Stands for a chunk from now on, though its mesh may be uploaded later.
    pub fn assign(&mut self, id: Id, filled @ FilledChunk { chunk, surfaces }: &FilledChunk) {
        filled.hint_lightmap_size(&mut self.mesh);
        self.id = id;
        self.counts = [surfaces.iter().map(|surface| surface.layout.vertices).sum(), chunk.triangle_count()];
        self.bounds = surfaces.iter().fold(chunk.solid_models(), |bounds, surface| bounds.union(surface.bounds));
    }

    /// Whether the mesh was given new surfaces, and so must emit `changed`.
    pub fn upload(&mut self, surfaces: Vec<Filled>, streams: bool) -> bool {
        match &mut self.stream {
            Some(stream) if streams && stream.takes(&surfaces) => {
                stream.write(&self.mesh, surfaces);
                return false;
            }
            stream if streams => *stream = Some(Box::new(Stream::start(&mut self.mesh, surfaces))),
            stream => {
                surfaces::upload(&mut self.mesh, &surfaces);
                *stream = None;
            }
        }
        true
    }

    /// Whether there was one to end.
    pub fn end_stream(&mut self) -> bool {
        self.stream.take().map(|stream| stream.end(&mut self.mesh)).is_some()
    }
}
