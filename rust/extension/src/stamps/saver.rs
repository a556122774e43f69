//! Keeps stamps out of every file. Terrain3D and HTerrain save at moments of their own choosing, and so may any script,
//! but all go through the engine's list of savers.

use std::sync::{Mutex, Weak};

use godot::classes::{IResourceFormatSaver, ResourceSaver};
use godot::prelude::*;

use super::GROUNDS;
use crate::workers::locked;

/// The engine's list keeps it alive.
static WATCHER: Mutex<Option<InstanceId>> = Mutex::new(None);

/// First in the list, it hears of each resource just before that is written. It writes nothing itself.
#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatSaver)]
struct SplineSaveWatcher;

#[godot_api]
impl IResourceFormatSaver for SplineSaveWatcher {
    fn recognize(&self, _resource: Option<Gd<Resource>>) -> bool {
        true
    }

    fn recognize_path(&self, resource: Option<Gd<Resource>>, _path: GString) -> bool {
        if let Some(resource) = resource {
            let grounds: Vec<_> = locked(&GROUNDS).values().filter_map(Weak::upgrade).collect();
            for shared in grounds {
                locked(&shared.ground).uncover_for_save(resource.instance_id());
            }
        }
        false
    }
}

pub fn watch_saves() {
    let watcher = SplineSaveWatcher::new_gd();
    *locked(&WATCHER) = Some(watcher.instance_id());
    ResourceSaver::singleton().add_resource_format_saver_ex(&watcher).at_front(true).done();
}

pub fn stop_watching_saves() {
    let watcher = locked(&WATCHER).take().and_then(|id| Gd::<SplineSaveWatcher>::try_from_instance_id(id).ok());
    if let Some(watcher) = watcher {
        ResourceSaver::singleton().remove_resource_format_saver(&watcher);
    }
}
