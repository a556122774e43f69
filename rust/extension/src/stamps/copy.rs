//! A shaped copy of a height map, which stands in for the user's shape inside its body.
//!
//! Physics and navigation take a body's shapes from its shape owners, and a scene saves the `CollisionShape3D`'s. So
//! the one can have the copy while the other keeps the user's own.

use godot::classes::{
    CollisionObject3D, CollisionShape3D, HeightMapShape3D, PhysicsServer3D, ProjectSettings, Shape3D,
};
use godot::prelude::*;
use splineworks_terrain::Stamps;

use crate::adapters::{EngineTerrain, HeightMap, Upload};
use crate::physics::{reveal_new_shapes, shape_owners};
use crate::workers::POOL;

/// Dropping it gives the body the user's shape back.
pub struct ShapedCopy {
    pub shape: Gd<HeightMapShape3D>,
    collider: InstanceId,
}

/// Where a body keeps the shape of one of its colliders.
struct ShapeOwner {
    body: Gd<CollisionObject3D>,
    id: u32,
}

impl ShapeOwner {
    fn of(collider: InstanceId) -> Option<Self> {
        let parent = Gd::<Node>::try_from_instance_id(collider).ok()?.get_parent()?;
        let body = parent.try_cast::<CollisionObject3D>().ok()?;
        let is_collider = |&id: &u32| body.shape_owner_get_owner(id).is_some_and(|node| node.instance_id() == collider);
        let id = shape_owners(&body).find(is_collider)?;
        Some(Self { body, id })
    }

    fn has(&self, shape: &Gd<HeightMapShape3D>) -> bool {
        self.body.shape_owner_get_shape_count(self.id) == 1
            && self.body.shape_owner_get_shape(self.id, 0) == Some(shape.clone().upcast())
    }

    fn swap(&mut self, old: &Gd<Shape3D>, new: &Gd<Shape3D>) {
        self.body.shape_owner_clear_shapes(self.id);
        self.body.shape_owner_add_shape(self.id, new);
        if self.body.is_class("PhysicsBody3D") {
            reveal_new_shapes(&self.body);
        }
        // Jolt keeps what it has built from a shape, which is nearly as large as the heights, until it gets data again.
        if ProjectSettings::singleton().get_setting("physics/3d/physics_engine").to_string() == "Jolt Physics" {
            let mut server = PhysicsServer3D::singleton();
            let data = server.shape_get_data(old.get_rid());
            server.shape_set_data(old.get_rid(), &data);
        }
    }
}

impl ShapedCopy {
    /// Shapes the copy, which is made if there is none.
    pub fn stamp(copy: &mut Option<Self>, own: &HeightMap, stamps: &mut Stamps) -> Upload {
        let mut heights = match copy {
            Some(copy) => own.with_shape(copy.shape.clone()),
            None => own.copy(),
        };
        stamps.stamp_copy(own, &mut heights, &POOL);
        let (fill, shape, collider) = (heights.take_upload(Vec::new()), heights.shape, own.node());
        copy.get_or_insert_with(|| Self { shape: shape.clone(), collider });
        let own_shape = own.shape.clone();
        Box::new(move || {
            fill();
            if let Some(mut owner) = ShapeOwner::of(collider).filter(|owner| !owner.has(&shape)) {
                owner.swap(&own_shape.upcast(), &shape.upcast());
            }
        })
    }

    /// False once the collider has moved to another body, which then has the user's shape.
    pub fn is_in_body(&self) -> bool {
        ShapeOwner::of(self.collider).is_none_or(|owner| owner.has(&self.shape))
    }
}

impl Drop for ShapedCopy {
    fn drop(&mut self) {
        if let Some(mut owner) = ShapeOwner::of(self.collider).filter(|owner| owner.has(&self.shape))
            && let Ok(collider) = Gd::<CollisionShape3D>::try_from_instance_id(self.collider)
            && let Some(own) = collider.get_shape()
        {
            owner.swap(&self.shape.clone().upcast(), &own);
        }
    }
}
