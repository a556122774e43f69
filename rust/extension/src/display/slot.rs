//! The mesh of one chunk, which is refilled and never replaced.

use std::sync::Arc;

use godot::classes::{ArrayMesh, MeshInstance3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_mesh::Chunk;
use splineworks_path::{Bounds, Id};

use super::Pace;
use super::appearance::DrawSettings;
use super::built::FilledChunk;
use crate::internal::InternalChild;
use crate::surfaces::{self, Filled, Stream};

/// The meshes that have yet to emit `changed`, by their ids.
pub type ChangedMeshes = FxHashMap<InstanceId, ChangedMesh>;

pub struct ChangedMesh {
    pub mesh: Gd<ArrayMesh>,
    pub instance: Option<Gd<MeshInstance3D>>,
    /// The count that its instance last heard of.
    pub old_surface_count: i32,
}

pub struct Slot {
    pub id: Id,
    pub mesh: Gd<ArrayMesh>,
    /// The first chunk is drawn by the spline itself.
    pub instance: Option<InternalChild<MeshInstance3D>>,
    pub vertex_count: usize,
    pub triangle_count: usize,
    pub bounds: Bounds,
    stream: Option<Box<Stream>>,
    /// Kept if batches may draw it.
    pub chunk: Option<Arc<Chunk>>,
    /// The mesh has yet to be filled from that.
    pub is_deferred: bool,
}

impl Slot {
    pub fn new() -> Self {
        Self {
            id: Id::default(),
            mesh: ArrayMesh::new_gd(),
            instance: None,
            vertex_count: 0,
            triangle_count: 0,
            bounds: Bounds::EMPTY,
            stream: None,
            chunk: None,
            is_deferred: false,
        }
    }

    /// Takes a place among the chunks. Returns the node that is made for it, which is still to be attached.
    pub fn seat(&mut self, index: usize, settings: &DrawSettings) -> Option<InstanceId> {
        self.instance = (index > 0).then(|| {
            let mut instance = MeshInstance3D::new_alloc();
            instance.set_mesh(&self.mesh);
            settings.apply(&instance);
            InternalChild::new(instance, &Self::name(index))
        });
        self.instance.as_ref().map(InternalChild::id)
    }

    pub fn name(index: usize) -> String {
        format!("Chunk{index}")
    }

    pub fn instance(&self) -> Option<Gd<MeshInstance3D>> {
        self.instance.as_ref()?.get()
    }

    /// Stands for a chunk from now on, though its mesh may be uploaded later.
    pub fn assign(&mut self, id: Id, filled @ FilledChunk { chunk, surfaces, is_for_batches }: &FilledChunk) {
        filled.hint_lightmap_size(&mut self.mesh);
        self.id = id;
        (self.chunk, self.is_deferred) = (is_for_batches.then(|| Arc::new(chunk.clone())), *is_for_batches);
        self.vertex_count = chunk.surfaces.iter().map(|surface| surface.layout.vertices).sum();
        self.triangle_count = chunk.triangle_count();
        self.bounds = surfaces.iter().fold(chunk.solid_models(), |bounds, surface| bounds.union(surface.bounds));
    }

    pub fn upload(&mut self, surfaces: Vec<Filled>, pace: Pace, changed: &mut ChangedMeshes) {
        let old_surface_count = self.mesh.get_surface_count();
        if pace != Pace::Streamed {
            surfaces::upload(&mut self.mesh, &surfaces);
            self.stream = None;
        } else if let Some(stream) = self.stream.as_mut().filter(|stream| stream.takes(&surfaces)) {
            return stream.write(&self.mesh, surfaces);
        } else {
            self.stream = Some(Box::new(Stream::start(&mut self.mesh, surfaces)));
        }
        self.note_change(old_surface_count, changed);
    }

    pub fn is_streaming(&self) -> bool {
        self.stream.is_some()
    }

    /// False if it was filled already.
    pub fn fill_deferred(&mut self, pace: Pace, changed: &mut ChangedMeshes) -> bool {
        let Some(chunk) = self.chunk.clone().filter(|_| std::mem::take(&mut self.is_deferred)) else { return false };
        self.upload(surfaces::fill(&[&chunk]).remove(0), pace, changed);
        true
    }

    pub fn end_stream(&mut self, changed: &mut ChangedMeshes) {
        if let Some(stream) = self.stream.take() {
            stream.end(&mut self.mesh);
            self.note_change(self.mesh.get_surface_count(), changed);
        }
    }

    /// Empties the mesh, which a script may still hold.
    pub fn clear(mut self, changed: &mut ChangedMeshes) {
        changed.remove(&self.mesh.instance_id());
        surfaces::upload(&mut self.mesh, &[]);
    }

    fn note_change(&self, old_surface_count: i32, changed: &mut ChangedMeshes) {
        let first_change = || ChangedMesh { mesh: self.mesh.clone(), instance: self.instance(), old_surface_count };
        changed.entry(self.mesh.instance_id()).or_insert_with(first_change);
    }
}
