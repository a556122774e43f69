//! The `SplineTerrain`s that there are, so that splines can tell them of changes and lie on their targets.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use godot::prelude::*;

use crate::workers::locked;

/// What others may know of a `SplineTerrain`.
pub struct Keeper {
    pub id: InstanceId,
    pub target: Mutex<Option<InstanceId>>,
    /// A spline has changed since it last looked.
    pub is_due: AtomicBool,
}

static KEEPERS: Mutex<Vec<Arc<Keeper>>> = Mutex::new(Vec::new());

/// Has every terrain look at its splines again, later in this frame.
pub fn wake_terrains() {
    Keeper::all().iter().for_each(|keeper| keeper.wake());
}

impl Keeper {
    pub fn register(id: InstanceId) -> Arc<Self> {
        let keeper = Arc::new(Self { id, target: Mutex::default(), is_due: false.into() });
        locked(&KEEPERS).push(keeper.clone());
        keeper
    }

    pub fn unregister(&self) {
        locked(&KEEPERS).retain(|keeper| keeper.id != self.id);
    }

    pub fn all() -> Vec<Arc<Self>> {
        locked(&KEEPERS).clone()
    }

    pub fn target(&self) -> Option<Gd<Node>> {
        let id = *locked(&self.target);
        Gd::try_from_instance_id(id?).ok()
    }

    /// By name, since such a call is dropped if the node is freed first.
    pub fn wake(&self) {
        if !self.is_due.swap(true, Ordering::Relaxed) {
            Gd::<Node>::try_from_instance_id(self.id)
                .iter_mut()
                .for_each(|node| drop(node.call_deferred("_update_ground", &[])));
        }
    }
}
