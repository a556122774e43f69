//! How soon a build reaches the screen: at once, in place, or spread over frames with the nearest part first.

use glam::Vec3A;
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_scheduler::Order;

use crate::convert::{affine, vec3};
use crate::settings;

/// Nothing this near the camera ever waits, in metres.
const NEAR: f32 = 50.0;

/// How a build is handed to the engine.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    AtOnce,
    /// Its vertices are written in place.
    Streamed,
    Spread,
}

impl Pace {
    pub fn of(order: Order) -> Self {
        match order {
            Order { streams: true, .. } => Self::Streamed,
            Order { spreads: true, .. } if settings::frame_budget().is_some() => Self::Spread,
            _ => Self::AtOnce,
        }
    }
}

/// The camera in a node's space, and the square of the distance there within which nothing waits. With no camera, a
/// player could be anywhere.
pub fn view_of(node: &Gd<MeshInstance3D>) -> (Vec3A, f32) {
    let camera = node.get_viewport().and_then(|viewport| viewport.get_camera_3d());
    if let Some(camera) = camera.filter(|camera| camera.is_inside_tree()) {
        let to_own = affine(node.get_global_transform()).inverse();
        let axes = [to_own.x_axis, to_own.y_axis, to_own.z_axis];
        let scale_squared = axes.map(Vec3A::length_squared).into_iter().fold(0.0, f32::max);
        let eye = to_own.transform_point3a(vec3(camera.get_global_position()).into());
        if eye.is_finite() {
            return (eye, NEAR * NEAR * scale_squared);
        }
    }
    (Vec3A::ZERO, f32::INFINITY)
}
