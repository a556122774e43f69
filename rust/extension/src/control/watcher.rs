//! Tells a spline that another node has moved, which Godot reports only to that node's descendants.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use splineworks_scheduler::Change;

use crate::internal::InternalChild;
use crate::schedule;

#[derive(GodotClass)]
#[class(tool, init, internal, base = Node3D)]
pub struct SplineWatcher {
    watched: Option<InstanceId>,
    spline: Option<InstanceId>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SplineWatcher {
    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(what, Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::EXIT_TREE)
            && let Some((watched, spline)) = self.watched.zip(self.spline)
        {
            schedule::post(spline, Change::Moved(schedule::key(watched)));
        }
    }
}

/// Watches a node for as long as this value lives, once its watcher is attached.
pub struct Watch {
    watcher: InternalChild<SplineWatcher>,
    pub watched: InstanceId,
}

impl Watch {
    pub fn new(watched: InstanceId, spline: InstanceId) -> Self {
        let mut watcher = Gd::from_init_fn(|base| SplineWatcher { watched: Some(watched), spline: Some(spline), base });
        watcher.set_notify_transform(true);
        Self { watcher: InternalChild::new(watcher, "SplineWatcher"), watched }
    }

    /// The watcher, and the node to attach it to.
    pub fn ids(&self) -> [InstanceId; 2] {
        [self.watcher.id(), self.watched]
    }
}
