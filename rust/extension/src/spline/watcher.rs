//! Tells a spline that another node has moved, which Godot reports only to that node's descendants.

use std::rc::Weak;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::Spline;

#[derive(GodotClass)]
#[class(tool, init, internal, base = Node3D)]
pub struct SplineWatcher {
    spline: Weak<Spline>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SplineWatcher {
    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(what, Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::EXIT_TREE)
            && let Some(spline) = self.spline.upgrade()
        {
            spline.look_again();
        }
    }
}

/// A hidden, unsaved child of the watched node, for as long as this value lives.
pub struct Watch {
    watcher: Gd<SplineWatcher>,
    pub watched: InstanceId,
}

impl Watch {
    pub fn new(node: &Gd<Node3D>, spline: Weak<Spline>) -> Self {
        let mut watcher = Gd::from_init_fn(|base| SplineWatcher { spline, base });
        watcher.set_notify_transform(true);
        watcher.set_disable_scale(true);
        node.clone().add_child_ex(&watcher).internal(InternalMode::BACK).done();
        Self { watcher, watched: node.instance_id() }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if !self.watcher.is_instance_valid() {
            return;
        }
        // The editor's Change Type detaches internal children without freeing them. An attached
        // watcher's parent may be busy with its children, so that one goes later.
        if self.watcher.get_parent().is_none() {
            self.watcher.clone().free();
        } else {
            self.watcher.call_deferred("free", &[]);
        }
    }
}
