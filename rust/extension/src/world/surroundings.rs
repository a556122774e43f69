//! The colliders round a simulated cable, as plain data that is kept up to date.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_path::{Bounds, Result};
use splineworks_pipes::{Form, Obstacle};

use super::colliders::{Body, bodies_near, read_shape};
use crate::convert::{vec3, vector3};

/// Metres. A shape is read this far beyond the region, so that a cable which is dragged along seldom reads it again.
const SHAPE_MARGIN: f32 = 3.0;
/// A scale that is taken from a turning body's transform varies by less than this.
const SCALE_ROUNDING: f32 = 1e-3;

struct Shape {
    rid: Rid,
    in_body: Affine3A,
    scale: Vec3,
    form: Arc<Form>,
    is_outdated: bool,
}

struct NearBody {
    body: Body,
    node: Option<InstanceId>,
    /// Physics moves it. Any other body is looked at only in a survey.
    is_moving: bool,
    transform: Affine3A,
    velocity: Vec3,
    shapes: Vec<Shape>,
}

#[derive(Default)]
pub struct Surroundings {
    pub region: Bounds,
    pub mask: u32,
    bodies: Vec<NearBody>,
    pub obstacles: Vec<Obstacle>,
    /// The node of each obstacle.
    pub nodes: Vec<Option<InstanceId>>,
}

impl Surroundings {
    /// Finds the bodies in a region that `counts` picks. Returns the obstacles that were not there before.
    pub fn survey(
        &mut self,
        node: &Gd<Node3D>,
        region: Bounds,
        mask: u32,
        counts: impl Fn(&Variant) -> bool,
    ) -> Result<Vec<Obstacle>> {
        (self.region, self.mask) = (region, mask);
        let found = bodies_near(node, Aabb::new(vector3(region.min), vector3(region.size())), mask)?;
        let mut known: FxHashMap<Rid, Vec<Shape>> =
            self.bodies.drain(..).map(|near| (near.body.rid, near.shapes)).collect();
        let mut new = Vec::new();
        for body in found.into_iter().filter(|body| counts(&body.collider)) {
            let (node, old) = (body.collider.object_id(), known.remove(&body.rid).unwrap_or_default());
            let is_moving = node.is_some() && PhysicsServer3D::singleton().body_get_mode(body.rid) != BodyMode::STATIC;
            let mut near = NearBody {
                body,
                node,
                is_moving,
                transform: Affine3A::IDENTITY,
                velocity: Vec3::ZERO,
                shapes: Vec::new(),
            };
            near.locate();
            for (index, (rid, in_body)) in near.body.shapes().into_iter().enumerate() {
                let old = old.get(index).filter(|old| old.rid == rid);
                let Some(shape) = near.shape(rid, in_body, region, old)? else { continue };
                new.extend(near.obstacle(&shape).filter(|_| old.is_none()));
                near.shapes.push(shape);
            }
            self.bodies.push(near);
        }
        self.list_obstacles();
        Ok(new)
    }

    /// Follows the bodies that physics moves.
    pub fn follow(&mut self) {
        if self.bodies.iter().any(|near| near.is_moving) {
            self.bodies.retain(|near| near.node.is_none_or(|node| node.lookup_validity()));
            self.bodies.iter_mut().filter(|near| near.is_moving).for_each(NearBody::locate);
            self.list_obstacles();
        }
    }

    /// Has the next survey read each shape again. Until then they stay as they are.
    pub fn forget_shapes(&mut self) {
        self.bodies.iter_mut().flat_map(|near| &mut near.shapes).for_each(|shape| shape.is_outdated = true);
    }

    fn list_obstacles(&mut self) {
        let all = self.bodies.iter().flat_map(|near| {
            near.shapes.iter().filter_map(|shape| near.obstacle(shape)).map(|obstacle| (obstacle, near.node))
        });
        (self.obstacles, self.nodes) = all.unzip();
    }
}

impl NearBody {
    fn locate(&mut self) {
        self.transform = self.body.transform();
        if self.is_moving {
            let velocity = PhysicsServer3D::singleton().body_get_state(self.body.rid, BodyState::LINEAR_VELOCITY);
            self.velocity = velocity.try_to().map_or(Vec3::ZERO, vec3);
        }
    }

    /// A shape's scale, and the rest of its transform. None if it is flattened.
    fn place(&self, in_body: Affine3A) -> Option<(Vec3, Affine3A)> {
        let transform = self.transform * in_body;
        (transform.is_finite() && transform.matrix3.determinant().is_normal()).then(|| {
            let (scale, rotation, position) = transform.to_scale_rotation_translation();
            (scale, Affine3A::from_rotation_translation(rotation.normalize(), position))
        })
    }

    fn shape(&self, rid: Rid, in_body: Affine3A, region: Bounds, old: Option<&Shape>) -> Result<Option<Shape>> {
        let Some((scale, pose)) = self.place(in_body) else { return Ok(None) };
        let needed = region.transformed(pose.inverse());
        if let Some(old) = old
            .filter(|old| !old.is_outdated && old.scale.abs_diff_eq(scale, SCALE_ROUNDING) && old.form.covers(&needed))
        {
            return Ok(Some(Shape { in_body, form: old.form.clone(), ..*old }));
        }
        let mut shape = None;
        read_shape(rid, |collider| {
            let form = Form::new(collider, scale, needed.grown(SHAPE_MARGIN))?.into();
            shape = Some(Shape { rid, in_body, scale, form, is_outdated: false });
            Ok(())
        })?;
        Ok(shape)
    }

    fn obstacle(&self, shape: &Shape) -> Option<Obstacle> {
        Obstacle::new(shape.form.clone(), self.place(shape.in_body)?.1, self.velocity)
    }
}
