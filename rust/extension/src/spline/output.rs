//! What a spline shows: its mesh, refilled in place.

use godot::classes::{ArrayMesh, Material, MeshInstance3D};
use godot::prelude::*;
use splineworks_geometry::Placement;

use crate::surfaces::{self, Filled};

#[derive(Default)]
pub struct Output {
    mesh: Option<Gd<ArrayMesh>>,
    /// The engine forgets the override of a surface that does not exist yet, or for a while.
    pub surface_overrides: Vec<Option<Gd<Material>>>,
    pub vertex_count: usize,
    pub triangle_count: usize,
    pub placements: Vec<Placement>,
}

impl Output {
    /// A lightmap is dropped if the mesh is replaced after it attaches, so this is done early, once.
    pub fn assign_mesh(&mut self, node: &mut Gd<MeshInstance3D>) -> Gd<ArrayMesh> {
        let mesh = self.mesh.get_or_insert_with(ArrayMesh::new_gd);
        if node.get_mesh().is_none_or(|assigned| assigned.instance_id() != mesh.instance_id()) {
            node.set_mesh(&*mesh);
        }
        mesh.clone()
    }

    /// Returns the meshes that have changed, for the caller to announce.
    pub fn show(&mut self, node: &mut Gd<MeshInstance3D>, chunks: Vec<Vec<Filled>>) -> Vec<Gd<ArrayMesh>> {
        let layouts = || chunks.iter().flatten().map(|surface| surface.layout);
        self.vertex_count = layouts().map(|layout| layout.vertices).sum();
        self.triangle_count = layouts().map(|layout| layout.triangles).sum();
        let mut mesh = self.assign_mesh(node);
        for surface in 0..node.get_surface_override_material_count() {
            self.remember_override(surface as usize, node.get_surface_override_material(surface));
        }
        surfaces::upload(&mut mesh, chunks.first().map_or(&[], Vec::as_slice));
        vec![mesh]
    }

    pub fn remember_override(&mut self, surface: usize, material: Option<Gd<Material>>) {
        if surface >= self.surface_overrides.len() && material.is_some() && surface < 256 {
            self.surface_overrides.resize(surface + 1, None);
        }
        if let Some(slot) = self.surface_overrides.get_mut(surface) {
            *slot = material;
        }
    }

    pub fn restore_overrides(&self, node: &mut Gd<MeshInstance3D>) {
        for (material, surface) in self.surface_overrides.iter().zip(0..node.get_surface_override_material_count()) {
            node.set_surface_override_material(surface, material.as_ref());
        }
    }

    pub fn meshes(&self) -> Array<Gd<ArrayMesh>> {
        self.mesh.iter().filter(|mesh| mesh.get_surface_count() > 0).cloned().collect()
    }
}
