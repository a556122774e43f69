//! The animatable bodies that a follower carries.
//!
//! With `sync_to_physics`, such a body hears only of changes to its own transform, so its collision would stay behind.

use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{AnimatableBody3D, Engine, PhysicsServer3D};
use godot::prelude::*;

use crate::control::descendants;

struct CarriedBody {
    node: Gd<AnimatableBody3D>,
    was_synced: bool,
}

/// Keeps `sync_to_physics` off until it is dropped.
#[derive(Default)]
pub struct CarriedBodies(Vec<CarriedBody>);

impl CarriedBodies {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The bodies beneath a node. In the editor nothing is changed, since it would be saved.
    pub fn beneath(node: &Gd<Node3D>) -> Self {
        if node.get_child_count() == 0 || Engine::singleton().is_editor_hint() {
            return Self::default();
        }
        let mut bodies = Vec::new();
        for mut node in descendants(node, "AnimatableBody3D").iter_shared().map(Gd::cast::<AnimatableBody3D>) {
            bodies.push(CarriedBody { node: node.clone(), was_synced: node.is_sync_to_physics_enabled() });
            node.set_sync_to_physics(false);
        }
        Self(bodies)
    }

    /// Moves the bodies to where they are now with no speed, so that nothing on them is thrown.
    pub fn jump(&self) {
        let bodies = self.0.iter().map(|body| &body.node);
        for body in bodies.filter(|body| body.is_instance_valid() && body.is_inside_tree()) {
            let (mut server, rid) = (PhysicsServer3D::singleton(), body.get_rid());
            server.body_set_mode(rid, BodyMode::STATIC);
            body.clone().force_update_transform();
            server.body_set_mode(rid, BodyMode::KINEMATIC);
        }
    }
}

impl Drop for CarriedBodies {
    fn drop(&mut self) {
        for body in self.0.iter_mut().filter(|body| body.was_synced && body.node.is_instance_valid()) {
            body.node.set_sync_to_physics(true);
        }
    }
}
