//! Hears of each resource that is about to be saved. Terrain3D and HTerrain save at moments of their own choosing, and so
//! may any script, but all go through the engine's list of savers. Stamps are then kept out of the file.

use std::sync::Mutex;

use godot::classes::{Engine, IResourceFormatSaver, Os, ResourceSaver};
use godot::prelude::*;

use crate::stamps;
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
            stamps::uncover_for_save(resource.instance_id());
            if resource.is_class("LightmapGIData") {
                announce_lightmap(&resource);
            }
        }
        false
    }
}

/// The editor's plugin learns of a bake in this way, since no signal reports one.
fn announce_lightmap(data: &Gd<Resource>) {
    let os = Os::singleton();
    if os.get_thread_caller_id() == os.get_main_thread_id()
        && let Some(mut tree) = Engine::singleton().get_main_loop().and_then(|main| main.try_cast::<SceneTree>().ok())
    {
        tree.call_group("_splineworks_lightmap_listeners", "on_saving", &[data.to_variant()]);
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
