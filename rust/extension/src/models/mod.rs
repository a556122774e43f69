//! The user's models, each read once and again when it changes.

mod reader;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use godot::classes::resource_loader::CacheMode;
use godot::classes::{EditorInterface, Engine, Material, Mesh, ResourceLoader};
use godot::prelude::*;
use reader::Reading;
use splineworks_mesh::{Asset, Axis, Template};
use splineworks_path::{Problem, Result};

use crate::sources::Sources;

/// Remembers that a resource it is connected to has changed.
#[derive(GodotClass)]
#[class(tool, init, internal)]
struct SplineChangeFlag {
    raised: bool,
    /// The file of the source, if it has one.
    path: GString,
}

#[godot_api]
impl SplineChangeFlag {
    #[func]
    fn raise(&mut self) {
        self.raised = true;
    }

    /// The editor leaves a loaded scene as it was when its file is imported again. Loading over it emits `changed`.
    #[func(gd_self)]
    fn reload_if_among(this: Gd<Self>, reimported: PackedStringArray) {
        let path = this.bind().path.clone();
        if reimported.contains(&path) {
            ResourceLoader::singleton().load_ex(&path).cache_mode(CacheMode::REPLACE).done();
        }
    }
}

#[derive(Clone)]
struct Entry {
    asset: Result<Arc<Asset>>,
    omission: Option<Problem>,
    not_live: Option<Problem>,
    materials: Vec<Gd<Material>>,
    /// Ids, so that the cache keeps no source alive.
    meshes: Vec<InstanceId>,
    changed: Gd<SplineChangeFlag>,
    contents: u32,
}

// SAFETY: the engine counts references atomically. The materials are only held, never used, and
// the flag's own cell guards it against use from two threads.
unsafe impl Send for Entry {}

fn cache() -> MutexGuard<'static, HashMap<(InstanceId, Axis), Entry>> {
    static CACHE: LazyLock<Mutex<HashMap<(InstanceId, Axis), Entry>>> = LazyLock::new(Mutex::default);
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn forget_all() {
    cache().clear();
}

/// `role` says what the model is for, in warnings.
pub fn template(role: &str, source: &Gd<Resource>, axis: Axis, sources: &mut Sources) -> Template {
    let entry = entry(source, axis);
    sources.watch(source);
    entry
        .meshes
        .iter()
        .filter_map(|&id| Gd::<Mesh>::try_from_instance_id(id).ok())
        .for_each(|mesh| sources.watch(&mesh));
    entry.materials.iter().for_each(|material| _ = sources.material(Some(material)));
    let path = source.get_path();
    let name =
        if path.is_empty() || path.contains("::") { role.to_owned() } else { format!("{role} ({})", path.get_file()) };
    let asset = match (entry.asset, entry.omission) {
        (Err(_), Some(omission)) => Err(omission),
        (asset, omission) => {
            omission.into_iter().for_each(|omission| sources.warnings.add(omission.within(&name)));
            asset
        }
    };
    Template {
        axis,
        source: source.instance_id().to_i64() as u64,
        source_version: entry.contents,
        not_live: entry.not_live,
        ..Template::new(name, asset)
    }
}

/// Differs when a scene has been packed or imported again, which emits no signal.
pub fn contents(source: &Gd<Resource>) -> u32 {
    source.get("_bundled").hash_u32()
}

fn entry(source: &Gd<Resource>, axis: Axis) -> Entry {
    let (key, contents) = ((source.instance_id(), axis), contents(source));
    if let Some(entry) = cache().get(&key).filter(|entry| !entry.changed.bind().raised && entry.contents == contents) {
        return entry.clone();
    }
    // The lock is not held here, because making a scene runs the user's scripts.
    let Reading { surfaces, materials, meshes, omission, not_live } = Reading::of(source);
    let changed = Gd::from_object(SplineChangeFlag { raised: false, path: source.get_path() });
    if Engine::singleton().is_editor_hint()
        && source.is_class("PackedScene")
        && let Some(mut files) = EditorInterface::singleton().get_resource_filesystem()
    {
        files.connect("resources_reimported", &Callable::from_object_method(&changed, "reload_if_among"));
    }
    let raise = Callable::from_object_method(&changed, "raise");
    for mut resource in meshes.iter().map(|mesh| mesh.clone().upcast()).chain([source.clone()]) {
        if !resource.is_connected("changed", &raise) {
            resource.connect("changed", &raise);
        }
    }
    let meshes = meshes.iter().map(Gd::instance_id).collect();
    let entry = Entry {
        asset: Asset::new(&surfaces, axis).map(Arc::new),
        omission,
        not_live,
        materials,
        meshes,
        changed,
        contents,
    };
    let mut cache = cache();
    cache.retain(|(source, _), _| source.lookup_validity());
    cache.insert(key, entry.clone());
    entry
}
