//! A spline's static collision.

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{ConcavePolygonShape3D, PhysicsMaterial, PhysicsServer3D, StaticBody3D};
use godot::prelude::*;
use splineworks_geometry::Chunk;

use super::hidden::Hidden;
use crate::convert;

#[derive(Clone, Default, PartialEq)]
pub struct BodySettings {
    pub layer: u32,
    pub mask: u32,
    pub material: Option<Gd<PhysicsMaterial>>,
}

impl BodySettings {
    pub fn apply(&self, body: &mut Gd<StaticBody3D>) {
        body.set_collision_layer(self.layer);
        body.set_collision_mask(self.mask);
        body.set_physics_material_override(self.material.as_ref());
    }
}

pub fn shape_of(chunk: &Chunk) -> Option<Gd<ConcavePolygonShape3D>> {
    chunk.has_collision().then(|| {
        let mut shape = ConcavePolygonShape3D::new_gd();
        shape.set_faces(&convert::packed_vector3s(&chunk.collision_faces()));
        shape
    })
}

/// One body with a shape for each chunk. Jolt smooths the edges between one body's shapes, but
/// would trip whatever slides from one body to the next.
pub struct Body {
    pub node: Hidden<StaticBody3D>,
    owners: Vec<u32>,
}

impl Body {
    pub fn new() -> Self {
        Self { node: Hidden::new(StaticBody3D::new_alloc(), "Collision"), owners: Vec::new() }
    }

    pub fn set_chunk_count(&mut self, count: usize) {
        let Some(mut body) = self.node.get() else { return };
        self.owners.drain(count.min(self.owners.len())..).rev().for_each(|owner| body.remove_shape_owner(owner));
        let itself = body.clone();
        self.owners.resize_with(count, || body.create_shape_owner(&itself));
    }

    pub fn set_shape(&self, index: usize, chunk: &Chunk) {
        let Some((mut body, &owner)) = self.node.get().zip(self.owners.get(index)) else { return };
        body.shape_owner_clear_shapes(owner);
        shape_of(chunk).iter().for_each(|shape| body.shape_owner_add_shape(owner, shape));
    }

    /// Godot Physics hides new shapes from rays until its next step, and the editor makes no steps.
    /// Placing the body shows them at once.
    pub fn show_to_rays(&self) {
        if let Some(body) = self.node.get().filter(|body| body.is_inside_tree()) {
            let placement = body.get_global_transform().to_variant();
            PhysicsServer3D::singleton().body_set_state(body.get_rid(), BodyState::TRANSFORM, &placement);
        }
    }
}

/// The body is only freed later, so it is taken out of the way at once.
impl Drop for Body {
    fn drop(&mut self) {
        self.node.get().iter_mut().for_each(|body| BodySettings::default().apply(body));
    }
}
