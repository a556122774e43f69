//! The children that a spline makes for itself. They are internal, so they are not listed,
//! duplicated or taken for control points, and they are never saved.

use godot::classes::node::InternalMode;
use godot::prelude::*;

/// The metadata that marks such a child.
pub const GENERATED: &str = "_splineworks_generated";

/// Frees its node when dropped.
pub struct Hidden<T: Inherits<Node>> {
    node: Gd<T>,
}

impl<T: Inherits<Node>> Hidden<T> {
    pub fn new(node: Gd<T>, name: &str) -> Self {
        let mut plain = node.clone().upcast::<Node>();
        plain.set_name(name);
        plain.set_meta(GENERATED, &true.to_variant());
        Self { node }
    }

    /// None if a script has freed it.
    pub fn get(&self) -> Option<Gd<T>> {
        self.node.is_instance_valid().then(|| self.node.clone())
    }

    pub fn attach(&self, parent: &Gd<impl Inherits<Node>>) {
        if let Some(node) = self.get().map(Gd::upcast::<Node>).filter(|node| node.get_parent().is_none()) {
            parent.clone().upcast().add_child_ex(&node).internal(InternalMode::BACK).done();
        }
    }
}

impl<T: Inherits<Node>> Drop for Hidden<T> {
    fn drop(&mut self) {
        let Some(mut node) = self.get().map(Gd::upcast::<Node>) else { return };
        // The editor's Change Type detaches internal children without freeing them. One that is
        // attached may be in the middle of a signal, or its parent busy with its children.
        if node.get_parent().is_none() {
            node.free();
        } else {
            node.set_name("Retired");
            node.call_deferred("free", &[]);
        }
    }
}
