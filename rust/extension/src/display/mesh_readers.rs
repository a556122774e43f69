//! Fills batched splines' own meshes for the parts of the engine that read them: navigation, and glTF export.
//!
//! A spline fills its mesh when that is read as a property. An export template may have neither part.

use godot::classes::{ClassDb, Engine, GltfDocument, GltfState, IGltfDocumentExtension, MeshInstance3D};
use godot::global::Error;
use godot::prelude::*;

use crate::control::descendants;

/// `NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS`
const ONLY_COLLIDERS: i64 = 1;

#[derive(GodotClass)]
#[class(tool, init, internal, base = RefCounted)]
struct SplineNavigationParser;

#[godot_api]
impl SplineNavigationParser {
    /// The engine's own parser has just been given the node, and may have found its mesh empty.
    #[func]
    fn _parse(&self, navigation_mesh: Gd<Resource>, mut source: Gd<Resource>, node: Gd<Node>) {
        let Ok(node) = node.try_cast::<MeshInstance3D>() else { return };
        let Some(mesh) = node.get_mesh().filter(|mesh| mesh.get_surface_count() == 0) else { return };
        if navigation_mesh.get("geometry_parsed_geometry_type") != ONLY_COLLIDERS.to_variant() {
            node.get("mesh");
            source.call("add_mesh", &[mesh.to_variant(), node.get_global_transform().to_variant()]);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = GltfDocumentExtension)]
struct SplineGltfFilling;

#[godot_api]
impl IGltfDocumentExtension for SplineGltfFilling {
    fn export_preflight(&mut self, _state: Option<Gd<GltfState>>, root: Option<Gd<Node>>) -> Error {
        if let Some(root) = root {
            for node in descendants(&root, "MeshInstance3D").iter_shared().chain([root]) {
                node.get("mesh");
            }
        }
        Error::OK
    }
}

/// Works for as long as it is kept.
pub(super) struct MeshReaders {
    /// The server's parser, and what that calls.
    navigation: Option<(Variant, Gd<SplineNavigationParser>)>,
    gltf: Option<Gd<SplineGltfFilling>>,
}

fn navigation_server() -> Option<Gd<Object>> {
    let engine = Engine::singleton();
    engine.has_singleton("NavigationServer3D").then(|| engine.get_singleton("NavigationServer3D"))?
}

impl MeshReaders {
    pub fn new() -> Self {
        let navigation = navigation_server().map(|mut server| {
            let (parser, own) = (server.call("source_geometry_parser_create", &[]), SplineNavigationParser::new_gd());
            server.call("source_geometry_parser_set_callback", &[parser.clone(), own.callable("_parse").to_variant()]);
            (parser, own)
        });
        let gltf = ClassDb::singleton().class_exists("GLTFDocument").then(SplineGltfFilling::new_gd);
        gltf.iter().for_each(GltfDocument::register_gltf_document_extension);
        Self { navigation, gltf }
    }
}

impl Drop for MeshReaders {
    fn drop(&mut self) {
        if let Some(((parser, _), mut server)) = self.navigation.take().zip(navigation_server()) {
            server.call("free_rid", &[parser]);
        }
        self.gltf.iter().for_each(GltfDocument::unregister_gltf_document_extension);
    }
}
