//! Which way a spline's spans hang.

use std::sync::Arc;

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_path::ControlPoints;

use crate::control::world_transform;
use crate::convert::{affine, vec3};
use crate::settings;

/// In the world's space.
#[derive(Clone, Copy)]
pub struct Gravity(pub Vector3);

impl Gravity {
    pub fn of_project() -> Self {
        Self(settings::gravity())
    }

    /// The part of a node's transform that its spans depend on.
    pub fn turn_of(node: &Gd<MeshInstance3D>) -> Transform3D {
        Transform3D::new(world_transform(node).basis, Vector3::ZERO)
    }

    pub fn pull(self, node: &Gd<MeshInstance3D>, points: &mut Arc<ControlPoints>) {
        let own = affine(Self::turn_of(node)).inverse().transform_vector3(vec3(self.0));
        Arc::make_mut(points).gravity = own.normalize_or_zero();
    }
}
