//! Where a terrain's stamps are kept, apart from the user's own ground. Nothing here is ever saved.
//!
//! A height map's go into a copy. Terrain3D's and HTerrain's go over their images, and come out again for every save.

mod copy;
mod ground;
mod patches;
mod shape_owner;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::{Duration, Instant};

use godot::prelude::*;
use ground::Ground;
use rustc_hash::FxHashMap;
use splineworks_terrain::{TerrainAdapter, TerrainAdapterMut};

use crate::adapters::EngineTerrain;
use crate::workers::locked;

/// By their adapters' keys. Each lives for as long as some `SplineTerrain` shapes it.
static GROUNDS: LazyLock<Mutex<FxHashMap<InstanceId, Weak<SharedGround>>>> = LazyLock::new(Mutex::default);

/// One ground, which several `SplineTerrain`s may shape at once.
pub struct SharedGround {
    pub key: InstanceId,
    ground: Mutex<Ground>,
    is_uploading: AtomicBool,
    upload_time: Mutex<Duration>,
}

impl SharedGround {
    pub fn find(key: InstanceId) -> Option<Arc<Self>> {
        locked(&GROUNDS).get(&key)?.upgrade()
    }

    pub fn find_or_start(terrain: Box<dyn EngineTerrain>) -> Arc<Self> {
        let key = terrain.key();
        Self::find(key).unwrap_or_else(|| {
            let ground = Mutex::new(Ground::new(terrain));
            let shared = Arc::new(Self { key, ground, is_uploading: false.into(), upload_time: Mutex::default() });
            let mut grounds = locked(&GROUNDS);
            grounds.retain(|_, ground| ground.strong_count() > 0);
            grounds.insert(key, Arc::downgrade(&shared));
            shared
        })
    }

    pub fn read<R>(&self, look: impl FnOnce(&Ground) -> R) -> R {
        look(&locked(&self.ground))
    }

    /// Makes a change, and then hands what it wrote to the engine. That may run the user's code.
    pub fn change<R>(&self, change: impl FnOnce(&mut Ground) -> R) -> R {
        let mut ground = locked(&self.ground);
        let (result, uploads) = (change(&mut ground), ground.take_uploads());
        drop(ground);

        let (start, was_uploading) = (Instant::now(), self.is_uploading.swap(true, Ordering::Relaxed));
        uploads.into_iter().for_each(|upload| upload());
        self.is_uploading.store(was_uploading, Ordering::Relaxed);
        *locked(&self.upload_time) += start.elapsed();
        result
    }

    /// Stamps the terrain as it is now.
    fn restamp(&self, terrain: &(dyn EngineTerrain + 'static)) {
        let Some(fresh) = terrain.reopen() else { return };
        self.change(|ground| {
            ground.adopt(fresh);
            ground.stamp();
        });
    }

    /// During an upload, a terrain's signals come from the stamps and not from the user's edits.
    pub fn is_uploading(&self) -> bool {
        self.is_uploading.load(Ordering::Relaxed)
    }

    /// The time that the engine has spent on all the stamps so far.
    pub fn upload_time(&self) -> Duration {
        *locked(&self.upload_time)
    }
}

/// A terrain with its stamps, on the user's ground as that is now.
pub fn shaped(terrain: Box<dyn EngineTerrain>) -> Box<dyn EngineTerrain> {
    let (Some(own), Some(shared)) = (terrain.as_height_map(), SharedGround::find(terrain.key())) else {
        return terrain;
    };
    if !shared.read(|ground| ground.is_current(&*terrain)) {
        shared.restamp(&*terrain);
    }
    match shared.read(|ground| ground.copy.as_ref().map(copy::ShapedCopy::heights)) {
        Some(heights) => Box::new(own.with_heights(heights)),
        None => terrain,
    }
}

/// Looks at a terrain as it would be with no stamps.
pub fn read_own<R>(terrain: &dyn EngineTerrain, look: impl FnOnce(&dyn TerrainAdapter) -> R) -> R {
    let Some(shared) = SharedGround::find(terrain.key()) else { return look(terrain) };
    shared.read(|ground| look(&ground.stamps.beneath(terrain)))
}

/// Changes the user's own ground, which the editor then saves. Its stamps go on top again.
pub fn edit_own<R>(mut terrain: Box<dyn EngineTerrain>, edit: impl FnOnce(&mut dyn TerrainAdapterMut) -> R) -> R {
    let shared = SharedGround::find(terrain.key());
    let mut nodes = vec![terrain.node()];
    if let (Some(shared), Some(fresh)) = (&shared, terrain.reopen()) {
        nodes = shared.change(|ground| {
            ground.adopt(fresh);
            ground.uncover();
            ground.targets()
        });
    }
    let result = edit(&mut *terrain);
    terrain.mark_unsaved();
    terrain.take_upload(nodes)();
    if let Some(shared) = &shared {
        shared.restamp(&*terrain);
    }
    result
}

/// Takes the stamps out of a resource that is about to be written, if it holds any.
pub fn uncover_for_save(resource: InstanceId) {
    let grounds: Vec<_> = locked(&GROUNDS).values().filter_map(Weak::upgrade).collect();
    for shared in grounds {
        locked(&shared.ground).uncover_for_save(resource);
    }
}
