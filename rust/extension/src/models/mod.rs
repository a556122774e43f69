//! The user's models, each read once and again when it changes.

mod reader;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use godot::classes::resource_loader::CacheMode;
use godot::classes::{EditorInterface, Engine, Material, Mesh, ResourceLoader};
use godot::prelude::*;
use reader::RawModel;
use splineworks_mesh::{Asset, Content, Fingerprint, Pose, Template};
use splineworks_path::{Problem, Result};

use crate::sources::Sources;
use crate::workers::locked;

/// The most poses in which one model is kept. Dragging a template's pivot makes a new one in every frame.
const MAX_POSES: usize = 16;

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
struct CachedModel {
    asset: Result<Arc<Asset>>,
    omission: Option<Problem>,
    not_live: Option<Problem>,
    materials: Vec<Gd<Material>>,
    /// Ids, so that the cache keeps no source alive.
    meshes: Vec<InstanceId>,
    changed: Gd<SplineChangeFlag>,
    version: u32,
}

// SAFETY: the engine counts references atomically. The materials are only held, never used, and
// the flag's own cell guards it against use from two threads.
unsafe impl Send for CachedModel {}

static CACHE: LazyLock<Mutex<HashMap<(InstanceId, Fingerprint), CachedModel>>> = LazyLock::new(Mutex::default);

pub fn forget_all() {
    locked(&CACHE).clear();
}

/// `role` says what the model is for, in warnings.
pub fn template(role: &str, source: &Gd<Resource>, pose: Pose, sources: &mut Sources) -> Template {
    let model = load(source, pose);
    sources.watch(source);
    for mesh in model.meshes.iter().filter_map(|&id| Gd::<Mesh>::try_from_instance_id(id).ok()) {
        sources.watch(&mesh);
    }
    for material in &model.materials {
        sources.material(Some(material));
    }
    let path = source.get_path();
    let name =
        if path.is_empty() || path.contains("::") { role.to_owned() } else { format!("{role} ({})", path.get_file()) };
    let CachedModel { mut asset, omission, not_live, version: source_version, .. } = model;
    match omission {
        Some(omission) if asset.is_err() => asset = Err(omission),
        Some(omission) => sources.warnings.add(omission.within(&name)),
        None => {}
    }
    let source = source.instance_id().to_i64() as u64;
    Template { pose, source, source_version, not_live, ..Template::new(name, asset) }
}

/// A hash of a scene's contents. Packing or importing a scene again changes those, but emits no signal.
pub fn version(source: &Gd<Resource>) -> u32 {
    source.get("_bundled").hash_u32()
}

fn load(source: &Gd<Resource>, pose: Pose) -> CachedModel {
    let (key, version) = ((source.instance_id(), pose.fingerprint()), version(source));
    if let Some(model) =
        locked(&CACHE).get(&key).filter(|model| !model.changed.bind().raised && model.version == version)
    {
        return model.clone();
    }
    // The lock is not held here, because making a scene runs the user's scripts.
    let RawModel { surfaces, ports, materials, meshes, omission, not_live } = RawModel::of(source);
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
    let port_markers = ports.into_iter().map(|port| pose.transform() * port).collect();
    let asset = Asset::new(&surfaces, pose).map(|asset| Arc::new(Asset { port_markers, ..asset }));
    let model = CachedModel { asset, omission, not_live, materials, meshes, changed, version };
    let mut cache = locked(&CACHE);
    cache.retain(|(source, _), _| source.lookup_validity());
    if cache.keys().filter(|(other, _)| *other == key.0).count() >= MAX_POSES {
        cache.retain(|(other, _), _| *other != key.0);
    }
    cache.insert(key, model.clone());
    model
}
