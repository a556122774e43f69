//! Remembers where the ground under a spline was, to tell whether the two have moved together.

use std::cell::Cell;

use godot::prelude::*;

use crate::control::{differ, world_transform};

/// The last node that a spline was found to rest on, and its global transform then.
#[derive(Clone, Default)]
pub struct LastGround(Cell<Option<(InstanceId, Transform3D)>>);

impl LastGround {
    /// Ground that is no `Node3D` has no place, and is left out.
    pub fn rest_on(&self, ground: &Gd<impl Inherits<Object>>) {
        if let Ok(node) = ground.clone().upcast::<Object>().try_cast::<Node3D>() {
            self.0.set(Some((node.instance_id(), world_transform(&node))));
        }
    }

    /// False if it has moved, or if nothing is known of it.
    pub fn has_stayed(&self) -> bool {
        let Some((id, was)) = self.0.get() else { return false };
        Gd::<Node3D>::try_from_instance_id(id).is_ok_and(|node| !differ(world_transform(&node), was))
    }
}
