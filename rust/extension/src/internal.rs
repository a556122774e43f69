//! The children that a spline makes for itself. They are internal, so they are not listed,
//! duplicated or taken for control points, and they are never saved.

use godot::classes::node::InternalMode;
use godot::prelude::*;

/// The metadata that marks such a child.
pub const GENERATED: &str = "_splineworks_generated";

/// Frees its node when dropped.
pub struct InternalChild<T: Inherits<Node>>(Gd<T>);

impl<T: Inherits<Node>> InternalChild<T> {
    pub fn new(node: Gd<T>, name: &str) -> Self {
        let mut plain = node.clone().upcast::<Node>();
        plain.set_name(name);
        plain.set_meta(GENERATED, &true.to_variant());
        Self(node)
    }

    /// None if a script has freed it.
    pub fn get(&self) -> Option<Gd<T>> {
        self.0.is_instance_valid().then(|| self.0.clone())
    }

    pub fn id(&self) -> InstanceId {
        self.0.instance_id_unchecked()
    }
}

/// Gives an internal child its parent, if both are still there and it has none.
pub fn attach(child: InstanceId, parent: InstanceId) {
    if let [Ok(child), Ok(mut parent)] = [child, parent].map(Gd::<Node>::try_from_instance_id)
        && child.get_parent().is_none()
    {
        parent.add_child_ex(&child).internal(InternalMode::BACK).done();
    }
}

/// The editor gives a gizmo, and so a way to be clicked, only to a node that has an owner. So the gizmos are
/// requested again.
pub fn set_owner(mut child: Gd<Node3D>, owner: Option<&Gd<Node>>) {
    child.set_owner(owner);
    child.clear_gizmos();
    child.update_gizmos();
}

impl<T: Inherits<Node>> Drop for InternalChild<T> {
    fn drop(&mut self) {
        let Some(mut node) = self.get().map(Gd::upcast::<Node>) else { return };
        // The editor's Change Type detaches internal children without freeing them. One that is
        // attached may be in the middle of a signal, or its parent busy with its children.
        if node.get_parent().is_none() {
            node.free();
        } else {
            // Renaming frees the old name at once. A unique new one spares the engine a search for a number.
            node.set_name(&format!("Retired{}", self.id()));
            node.call_deferred("free", &[]);
        }
    }
}
