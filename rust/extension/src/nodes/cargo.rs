//! The animatable bodies that a follower carries.
//!
//! With `sync_to_physics`, such a body hears only of changes to its own transform, so its collision would stay behind.

use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{AnimatableBody3D, Engine, PhysicsServer3D};
use godot::prelude::*;

/// Each body, and whether it was synced before it was taken on.
#[derive(Default)]
pub struct Cargo(Vec<(Gd<AnimatableBody3D>, bool)>);

impl Cargo {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The bodies beneath a node. In the editor nothing is changed, since it would be saved.
    pub fn beneath(node: &Gd<Node3D>) -> Self {
        if node.get_child_count() == 0 || Engine::singleton().is_editor_hint() {
            return Self::default();
        }
        let bodies = node.find_children_ex("*").type_("AnimatableBody3D").owned(false).done();
        let take_on = |mut body: Gd<AnimatableBody3D>| {
            let was_synced = body.is_sync_to_physics_enabled();
            body.set_sync_to_physics(false);
            (body, was_synced)
        };
        Self(bodies.iter_shared().map(Gd::cast).map(take_on).collect())
    }

    /// Moves the bodies to where they are now with no speed, so that nothing on them is thrown.
    pub fn jump(&self) {
        for mut body in self.bodies().filter(|body| body.is_inside_tree()) {
            let (mut server, rid) = (PhysicsServer3D::singleton(), body.get_rid());
            server.body_set_mode(rid, BodyMode::STATIC);
            body.force_update_transform();
            server.body_set_mode(rid, BodyMode::KINEMATIC);
        }
    }

    fn bodies(&self) -> impl Iterator<Item = Gd<AnimatableBody3D>> {
        self.0.iter().filter(|(body, _)| body.is_instance_valid()).map(|(body, _)| body.clone())
    }
}

impl Drop for Cargo {
    fn drop(&mut self) {
        let synced = self.0.iter_mut().filter(|(body, was_synced)| *was_synced && body.is_instance_valid());
        synced.for_each(|(body, _)| body.set_sync_to_physics(true));
    }
}
