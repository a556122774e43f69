//! A dedicated server's export swaps each mesh for an empty placeholder. Splines build their collision from their models'
//! meshes, so those are kept.

use std::collections::BTreeSet;

use godot::classes::{
    EditorExportPlatform, EditorExportPlugin, EditorFileSystemDirectory, EditorInterface, IEditorExportPlugin,
    ResourceLoader,
};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;

use crate::control::point_nodes::has_usage;

/// The classes whose properties hold models, or hold resources that do.
const MODEL_USERS: [&str; 9] = [
    "PipeSpline",
    "MeshSpline",
    "SplinePoint",
    "PipeFill",
    "PipeKit",
    "SplineStyle",
    "SplineTiles",
    "SplineDeform",
    "SplineTemplate",
];

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct SplineServerExport {
    is_server: bool,
    /// The files that any of the project's splines takes a model from. Found when an export begins.
    model_files: BTreeSet<String>,
    /// What the splines of the file that is being exported are made from.
    in_use: UsedResources,
    base: Base<EditorExportPlugin>,
}

/// The resources that splines are made from. Holding them keeps their ids from being used again.
#[derive(Default)]
struct UsedResources(FxHashMap<InstanceId, Gd<Resource>>);

impl UsedResources {
    /// Adds all the resources in a value, however deeply nested.
    fn add(&mut self, value: &Variant) {
        if let Ok(items) = value.try_to::<AnyArray>() {
            items.iter_shared().for_each(|item| self.add(&item));
        } else if let Ok(entries) = value.try_to::<AnyDictionary>() {
            entries.iter_shared().for_each(|(_, item)| self.add(&item));
        } else if let Ok(resource) = value.try_to::<Gd<Resource>>()
            && self.0.insert(resource.instance_id(), resource.clone()).is_none()
            && !is_plain_data(&resource)
        {
            self.add_properties(&resource.upcast());
        }
    }

    fn add_properties(&mut self, object: &Gd<Object>) {
        for property in object.get_property_list().iter_shared() {
            let kind = VariantType::from_ord(property.at("type").to());
            let can_hold_resources = [VariantType::OBJECT, VariantType::ARRAY, VariantType::DICTIONARY].contains(&kind);
            if can_hold_resources && has_usage(&property, PropertyUsageFlags::STORAGE) {
                self.add(&object.get(&property.at("name").to_string()));
            }
        }
    }

    /// Adds the resources of the splines in a scene or a resource, without making any node.
    fn add_file(&mut self, file: Gd<Resource>) {
        let scene = match file.try_cast::<PackedScene>() {
            Ok(scene) => scene,
            Err(resource) => return self.add(&resource.to_variant()),
        };
        let Some(state) = scene.get_state() else { return };
        for node in 0..state.get_node_count() {
            // A node from another scene has no type here, and may be a spline.
            let class = state.get_node_type(node);
            for property in 0..state.get_node_property_count(node) {
                let name = state.get_node_property_name(node, property);
                let is_owner = |&user: &&str| if class.is_empty() { declares(user, &name) } else { class == user };
                if MODEL_USERS.iter().any(is_owner) {
                    self.add(&state.get_node_property_value(node, property));
                }
            }
        }
    }
}

fn declares(class: &str, property: &StringName) -> bool {
    let own = godot::classes::ClassDb::singleton().class_get_property_list_ex(class).no_inheritance(true).done();
    own.iter_shared().any(|own| *property == own.at("name").to_string().as_str())
}

/// Whether there is no need to look inside a resource for meshes or materials.
fn is_plain_data(resource: &Gd<Resource>) -> bool {
    ["Material", "Texture", "Script"].iter().any(|&class| resource.is_class(class))
}

fn is_model(resource: &Gd<Resource>) -> bool {
    resource.is_class("Mesh") || resource.is_class("PackedScene")
}

/// Files are exported one by one, so a model's own may come before any that uses it.
fn find_model_files(folder: &Gd<EditorFileSystemDirectory>, found: &mut BTreeSet<String>) {
    for index in 0..folder.get_file_count() {
        let (class, path) = (folder.get_file_type(index), folder.get_file_path(index));
        let is_own_scene =
            class == "PackedScene" && ["tscn", "scn"].contains(&path.get_extension().to_string().as_str());
        if (is_own_scene || MODEL_USERS.iter().any(|&user| class == user))
            && let Some(file) = ResourceLoader::singleton().load(&path)
        {
            let mut uses = UsedResources::default();
            uses.add_file(file);
            let paths = uses.0.values().filter(|used| is_model(used)).map(|model| model.get_path().to_string());
            found.extend(paths.filter(|path| !path.is_empty() && !path.contains("::")));
        }
    }
    for index in 0..folder.get_subdir_count() {
        if let Some(inner) = folder.clone().get_subdir(index) {
            find_model_files(&inner, found);
        }
    }
}

#[godot_api]
impl IEditorExportPlugin for SplineServerExport {
    /// Plugins are asked in the order of their names, and this one must come before "DedicatedServer".
    fn get_name(&self) -> GString {
        "CollisionOfSplines".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        self.is_server = self.base().get_export_preset().is_some_and(|preset| preset.is_dedicated_server());
        self.model_files.clear();
        let project = EditorInterface::singleton().get_resource_filesystem().and_then(|files| files.get_filesystem());
        if self.is_server
            && let Some(project) = project
        {
            find_model_files(&project, &mut self.model_files);
        }
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        GString::from(&format!("{:?}", self.model_files)).hash_u32().into()
    }

    fn begin_customize_scenes(
        &self,
        _platform: Option<Gd<EditorExportPlatform>>,
        _features: PackedStringArray,
    ) -> bool {
        self.is_server
    }

    fn begin_customize_resources(
        &self,
        _platform: Option<Gd<EditorExportPlatform>>,
        _features: PackedStringArray,
    ) -> bool {
        self.is_server
    }

    fn customize_scene(&mut self, scene: Gd<Node>, path: GString) -> Option<Gd<Node>> {
        self.in_use = UsedResources::default();
        let is_model = self.model_files.contains(&path.to_string());
        for node in scene.find_children("*").iter_shared().chain([scene]) {
            if is_model || MODEL_USERS.iter().any(|&user| node.is_class(user)) {
                self.in_use.add_properties(&node.upcast());
            }
        }
        None
    }

    /// To return a resource as it is keeps the next plugin from it. A material's textures are still stripped.
    fn customize_resource(&mut self, resource: Gd<Resource>, path: GString) -> Option<Gd<Resource>> {
        if !path.is_empty() {
            self.in_use = UsedResources::default();
        }
        if self.model_files.contains(&path.to_string()) || MODEL_USERS.iter().any(|&user| resource.is_class(user)) {
            self.in_use.add(&resource.to_variant());
        }
        // Collision is merged by material, so a material must stay one object.
        let is_needed = resource.is_class("Mesh") || path.is_empty() && resource.is_class("Material");
        (is_needed && self.in_use.0.contains_key(&resource.instance_id())).then_some(resource)
    }

    fn end_customize_resources(&mut self) {
        self.in_use = UsedResources::default();
    }
}
