//! Lets the router feel its way through the scene's colliders.

use glam::Vec3;
use godot::classes::{BoxShape3D, PhysicsRayQueryParameters3D, PhysicsServer3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use splineworks_geometry::{Bounds, Problem, Result, RouteRules, Router};

use super::rays::space_of;
use crate::convert::{affine, transform, vector3};

pub struct RouteRequest {
    pub ends: [Vec3; 2],
    pub rules: RouteRules,
    pub avoids_pipes: bool,
    pub mask: u32,
}

pub fn route(router: &Router, node: &Gd<Node3D>, mask: u32, ignored: &Array<Rid>) -> Result<Vec<Vec3>> {
    let mut space = space_of(node).ok_or_else(|| {
        Problem::new("the pipe must be in the tree, and with physics on its own thread the search must be made in a physics frame.")
    })?;
    // Physics takes no scaled shapes, so the scale goes into their size.
    let to_world = affine(node.get_global_transform());
    let (scale, rotation, _) = Some(to_world)
        .filter(|to_world| to_world.inverse().is_finite())
        .ok_or_else(|| Problem::new("the pipe's scale is zero."))?
        .to_scale_rotation_translation();
    let mut query = PhysicsShapeQueryParameters3D::new_gd();
    query.set_collision_mask(mask);
    query.set_exclude(ignored);
    // Nearly all boxes are one of a few sizes, and a new shape costs more than a query.
    let mut shapes: Vec<(Vec3, Gd<BoxShape3D>)> = Vec::new();
    let (mut ray_space, mut ray) = (space.clone(), PhysicsRayQueryParameters3D::new_gd());
    ray.set_collision_mask(mask);
    ray.set_exclude(ignored);
    ray.set_hit_back_faces(false);
    let enters = |line: [Vec3; 2]| {
        let [from, to] = line.map(|end| vector3(to_world.transform_point3(end)));
        ray.set_from(from);
        ray.set_to(to);
        !ray_space.intersect_ray(&ray).is_empty()
    };
    let is_free = |bounds: Bounds| {
        let size = Vec3::from(bounds.size()) * scale.abs();
        let index = shapes
            .iter()
            .position(|(known, _)| known.abs_diff_eq(size, 1e-3 * size.min_element()))
            .unwrap_or_else(|| {
                let mut shape = BoxShape3D::new_gd();
                shape.set_size(vector3(size));
                // Physics on its own thread has no size for the shape until it has answered a question.
                PhysicsServer3D::singleton().shape_get_data(shape.get_rid());
                shapes.push((size, shape));
                shapes.len() - 1
            });
        // Godot Physics overlooks a triangle that passes exactly through a shape's centre.
        let centre = to_world.transform_point3a(bounds.min.midpoint(bounds.max) + bounds.size().min_element() * 1e-3);
        query.set_shape(&shapes[index].1);
        query.set_transform(transform(glam::Affine3A::from_rotation_translation(rotation.normalize(), centre.into())));
        space.intersect_shape_ex(&query).max_results(1).done().is_empty()
    };
    router.find(is_free, enters)
}
