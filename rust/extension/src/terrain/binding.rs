//! Binds a terrain node to the ground that it shapes, and listens for the user's edits to that ground.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use godot::classes::Engine;
use godot::prelude::*;

use crate::adapters::EngineTerrain;
use crate::connections::{Connection, Connections};
use crate::schedule;
use crate::stamps::SharedGround;

pub struct GroundBinding {
    node: InstanceId,
    ground: RefCell<Option<Arc<SharedGround>>>,
    connections: Connections,
    /// The terrain has announced an edit since the last `attach`.
    is_edited: Cell<bool>,
}

impl GroundBinding {
    pub fn new(node: InstanceId) -> Self {
        Self { node, ground: RefCell::default(), connections: Connections::default(), is_edited: Cell::default() }
    }

    pub fn ground(&self) -> Option<Arc<SharedGround>> {
        self.ground.borrow().clone()
    }

    pub fn is_stamped_in_place(&self) -> bool {
        self.ground().is_some_and(|ground| ground.read(|ground| ground.is_stamped_in_place()))
    }

    /// Brings the ground up to date with the terrain. One that it had before loses its stamps. `expects_edits` is for
    /// those that a script may have made with no signal.
    pub fn attach(&self, terrain: Box<dyn EngineTerrain>, expects_edits: bool) -> Arc<SharedGround> {
        if self.ground().is_some_and(|old| old.key != terrain.key()) {
            self.detach();
        }
        self.connections.set(self.node, connections_to(&*terrain));
        let (target, fresh) = (terrain.node(), terrain.reopen());
        let ground = SharedGround::find_or_start(terrain);
        self.ground.replace(Some(ground.clone()));
        let is_edited = self.is_edited.take() || expects_edits;
        ground.change(|ground| {
            ground.join(self.node, target);
            if let Some(fresh) = fresh {
                ground.adopt(fresh);
            }
            // A height map's edits have been found by comparing.
            if is_edited && ground.is_stamped_in_place() {
                ground.stamps.expect_edits();
            }
        });
        ground
    }

    pub fn detach(&self) {
        self.connections.set(self.node, Vec::new());
        if let Some(ground) = self.ground.take() {
            ground.change(|ground| ground.leave(self.node));
        }
    }

    /// False if the signal was of the stamps themselves.
    pub fn note_edit(&self) -> bool {
        let is_users = self.ground().is_some_and(|ground| !ground.is_uploading());
        self.is_edited.set(self.is_edited.get() || is_users);
        is_users
    }

    /// Whether the ground has changed in a way that the node has not followed.
    pub fn is_behind(&self, terrain: &dyn EngineTerrain) -> bool {
        self.ground().is_some_and(|ground| {
            ground.read(|ground| !ground.is_current(terrain) || ground.stamps.has_changes(schedule::key(self.node)))
        })
    }
}

fn connections_to(terrain: &dyn EngineTerrain) -> Vec<Connection> {
    let (source, signal) = terrain.edit_signal();
    let mut connections = vec![Connection { source, signal, method: "_ground_changed" }];
    if Engine::singleton().is_editor_hint() && has_region_signal(source) {
        connections.push(Connection { source, signal: "region_changed", method: "_region_changed" });
    }
    connections
}

/// HTerrain's, which had other arguments up to 1.8.
fn has_region_signal(source: InstanceId) -> bool {
    let Ok(source) = Gd::<Object>::try_from_instance_id(source) else { return false };
    source.get_signal_list().iter_shared().any(|signal| {
        let arguments = signal.get_or_nil("args").try_to::<AnyArray>().map_or(0, |arguments| arguments.len());
        signal.get_or_nil("name").to_string() == "region_changed" && arguments == 3
    })
}
