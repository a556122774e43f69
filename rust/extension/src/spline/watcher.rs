//! Tells a spline that another node has moved, which Godot reports only to that node's descendants.

use std::rc::Weak;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::Spline;
use super::hidden::Hidden;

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

/// Watches a node for as long as this value lives.
pub struct Watch {
    _watcher: Hidden<SplineWatcher>,
    pub watched: InstanceId,
}

impl Watch {
    pub fn new(node: &Gd<Node3D>, spline: Weak<Spline>) -> Self {
        let mut watcher = Gd::from_init_fn(|base| SplineWatcher { spline, base });
        watcher.set_notify_transform(true);
        let watcher = Hidden::new(watcher, "SplineWatcher");
        watcher.attach(node);
        Self { _watcher: watcher, watched: node.instance_id() }
    }
}
