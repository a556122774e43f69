//! Calls to the physics server that need a workaround.

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    BoxShape3D, CollisionObject3D, Engine, PhysicsDirectSpaceState3D, PhysicsServer3D, PhysicsShapeQueryParameters3D,
    ProjectSettings, Shape3D,
};
use godot::prelude::*;

use crate::quiet::quietly;

/// The space that a node is in, if it can be queried now. Physics on its own thread allows that only in a physics frame.
pub fn space_of(node: &Gd<Node3D>) -> Option<Gd<PhysicsDirectSpaceState3D>> {
    let is_threaded =
        || ProjectSettings::singleton().get_setting_with_override("physics/3d/run_on_separate_thread").booleanize();
    if !node.is_inside_tree() || (!Engine::singleton().is_in_physics_frame() && is_threaded()) {
        return None;
    }
    // An engine built without navigation runs some of that frame's deferred calls after the space has closed.
    quietly(|| node.get_world_3d()?.get_direct_space_state())
}

/// A query for the bodies in a box, which the query keeps alive.
pub fn box_query(size: Vector3, mask: u32) -> Gd<PhysicsShapeQueryParameters3D> {
    let (mut shape, mut query) = (BoxShape3D::new_gd(), PhysicsShapeQueryParameters3D::new_gd());
    shape.set_size(size);
    await_shape(&shape);
    query.set_shape(&shape);
    query.set_collision_mask(mask);
    query
}

/// Physics on its own thread has not made a shape, or changed it, until it is asked something.
pub fn await_shape(shape: &Shape3D) {
    PhysicsServer3D::singleton().shape_get_type(shape.get_rid());
}

pub fn shape_owners(body: &Gd<CollisionObject3D>) -> impl Iterator<Item = u32> + use<> {
    body.clone().get_shape_owners().to_vec().into_iter().map(|owner| owner as u32)
}

/// Godot Physics hides a body's new shapes from rays until its next step, and the editor makes no steps. Placing the
/// body shows them at once.
pub fn reveal_new_shapes(body: &CollisionObject3D) {
    if body.is_inside_tree() {
        let transform = body.get_global_transform().to_variant();
        PhysicsServer3D::singleton().body_set_state(body.get_rid(), BodyState::TRANSFORM, &transform);
    }
}
