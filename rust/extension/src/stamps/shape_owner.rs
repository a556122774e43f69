//! Where a body keeps the shape of one of its colliders.

use godot::classes::{CollisionObject3D, CollisionShape3D, PhysicsServer3D, ProjectSettings, Shape3D};
use godot::prelude::*;

use crate::physics::{reveal_new_shapes, shape_owners};

pub struct ShapeOwner {
    pub body: Gd<CollisionObject3D>,
    id: u32,
}

impl ShapeOwner {
    /// The first, if it has several.
    pub fn of(collider: InstanceId) -> Option<Self> {
        let parent = Gd::<Node>::try_from_instance_id(collider).ok()?.get_parent()?;
        let body = parent.try_cast::<CollisionObject3D>().ok()?;
        let is_collider = |&id: &u32| body.shape_owner_get_owner(id).is_some_and(|node| node.instance_id() == collider);
        let id = shape_owners(&body).find(is_collider)?;
        Some(Self { body, id })
    }

    fn shape(&self) -> Option<Gd<Shape3D>> {
        (self.body.shape_owner_get_shape_count(self.id) == 1).then(|| self.body.shape_owner_get_shape(self.id, 0))?
    }

    pub fn has(&self, shape: &Gd<impl Inherits<Shape3D>>) -> bool {
        self.shape() == Some(shape.clone().upcast())
    }

    pub fn is_empty(&self) -> bool {
        self.shape().is_none()
    }

    pub fn set_shape(&mut self, new: Option<Gd<Shape3D>>) {
        let old = self.shape();
        self.body.shape_owner_clear_shapes(self.id);
        if let Some(new) = new {
            self.body.shape_owner_add_shape(self.id, &new);
        }
        if self.body.is_class("PhysicsBody3D") {
            reveal_new_shapes(&self.body);
        }
        // Jolt keeps what it has built from a shape, which is nearly as large as the heights, until it gets data again.
        if let Some(old) = old
            && ProjectSettings::singleton().get_setting("physics/3d/physics_engine").to_string() == "Jolt Physics"
        {
            let mut server = PhysicsServer3D::singleton();
            let data = server.shape_get_data(old.get_rid());
            server.shape_set_data(old.get_rid(), &data);
        }
    }

    /// Gives it its collider's own shape again.
    pub fn restore(&mut self) {
        let collider =
            self.body.shape_owner_get_owner(self.id).and_then(|node| node.try_cast::<CollisionShape3D>().ok());
        if let Some(own) = collider.and_then(|collider| collider.get_shape()) {
            self.set_shape(Some(own));
        }
    }
}
