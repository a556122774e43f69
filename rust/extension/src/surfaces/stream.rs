//! A mesh that moves every frame. Writing into the renderer's buffers is quicker than making new ones.

use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use splineworks_path::Bounds;

use super::{Filled, IS_HEADLESS, takes_packed_bytes, upload};

/// The fraction of its size that a box is grown by on each side, since only a whole upload can change it.
const PADDING: f32 = 0.1;

pub struct Stream {
    surfaces: Vec<Filled>,
    /// The padded box that the engine has for each surface.
    boxes: Vec<Bounds>,
}

impl Stream {
    /// The headless renderer ignores such writes.
    pub fn is_possible() -> bool {
        !*IS_HEADLESS && takes_packed_bytes()
    }

    pub fn start(mesh: &mut Gd<ArrayMesh>, mut surfaces: Vec<Filled>) -> Self {
        let exact: Vec<Bounds> = surfaces.iter().map(|surface| surface.bounds).collect();
        for Filled { bounds, .. } in &mut surfaces {
            let padding = PADDING * bounds.size().max_element();
            *bounds = Bounds { min: bounds.min - padding, max: bounds.max + padding };
        }
        upload(mesh, &surfaces);
        let boxes = surfaces.iter().map(|surface| surface.bounds).collect();
        surfaces.iter_mut().zip(exact).for_each(|(surface, exact)| surface.bounds = exact);
        Self { surfaces, boxes }
    }

    /// Whether the surfaces differ from the last only in their vertices, and stay in their boxes.
    pub fn takes(&self, surfaces: &[Filled]) -> bool {
        let fits = |((new, old), bounds): ((&Filled, &Filled), &Bounds)| {
            (new.layout, new.material) == (old.layout, old.material)
                && bounds.union(new.bounds) == *bounds
                && new.lods.is_empty()
                && old.lods.is_empty()
                && new.bytes.indices.as_slice() == old.bytes.indices.as_slice()
        };
        surfaces.len() == self.surfaces.len() && surfaces.iter().zip(&self.surfaces).zip(&self.boxes).all(fits)
    }

    pub fn write(&mut self, mesh: &Gd<ArrayMesh>, surfaces: Vec<Filled>) {
        let (mut server, mesh) = (RenderingServer::singleton(), mesh.get_rid());
        for (surface, index) in surfaces.iter().zip(0..) {
            server.mesh_surface_update_vertex_region(mesh, index, 0, &surface.bytes.vertices);
            server.mesh_surface_update_attribute_region(mesh, index, 0, &surface.bytes.attributes);
        }
        self.surfaces = surfaces;
    }

    /// Gives the mesh its exact box again, and drops what the engine has cached of its triangles.
    pub fn end(self, mesh: &mut Gd<ArrayMesh>) {
        upload(mesh, &self.surfaces);
    }
}
