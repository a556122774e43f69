//! The bases that `SplineTerrain`s keep, so that a spline can lie on the ground that is under its own stamp.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use splineworks_geometry::{Base, Problem, Result};

use crate::fields::Adapter;

/// The metadata in which a stamped terrain keeps its base's seal.
const SEAL: &str = "_splineworks_seal";

/// What others may know of a `SplineTerrain`.
pub struct Keeper {
    pub id: InstanceId,
    pub target: Mutex<Option<InstanceId>>,
    pub base: Mutex<Base>,
    /// A spline has changed since it last looked.
    pub is_due: AtomicBool,
}

static KEEPERS: Mutex<Vec<Arc<Keeper>>> = Mutex::new(Vec::new());

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has every terrain look at its splines again, later in this frame.
pub fn wake_terrains() {
    Keeper::all().iter().for_each(|keeper| keeper.wake());
}

impl Keeper {
    pub fn register(id: InstanceId) -> Arc<Self> {
        let keeper = Arc::new(Self { id, target: Mutex::default(), base: Mutex::default(), is_due: false.into() });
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

pub fn seal_of(terrain: &dyn Adapter) -> Option<u64> {
    let saved = Gd::<Object>::try_from_instance_id(terrain.saved()).ok().filter(|saved| saved.has_meta(SEAL))?;
    Some(saved.get_meta(SEAL).try_to::<i64>().unwrap_or_default() as u64)
}

pub fn set_seal(terrain: &dyn Adapter, seal: Option<u64>) {
    if let Some(mut saved) =
        Gd::<Object>::try_from_instance_id(terrain.saved()).ok().filter(|_| seal != seal_of(terrain))
    {
        saved.set_meta(SEAL, &seal.map(|seal| (seal as i64).to_variant()).unwrap_or_default());
    }
}

/// Whether a base lies under a terrain. It does not if the terrain is known to have no stamp. It is a problem if the
/// terrain has stamps that the base cannot undo.
pub fn lies_under(base: &Base, terrain: &dyn Adapter) -> Result<bool> {
    let cause = match seal_of(terrain) {
        // A seal that is saved in the same file as the heights cannot be lost without them.
        None if terrain.saved() == terrain.data().0 && !base.is_empty() => return Ok(false),
        None if base.is_empty() => return Ok(base.size == terrain.size()),
        Some(_) if base.is_empty() => "The target has been stamped, but the stored base is missing",
        _ if base.size != terrain.size() => "The target's size has changed since it was stamped",
        Some(seal) if seal != base.seal => "The stored base is not the one that the target was last stamped on",
        _ => return Ok(true),
    };
    Err(Problem::new(cause))
}
