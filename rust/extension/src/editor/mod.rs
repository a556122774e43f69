//! What the editor must do for splines whether or not the addon's plugin is enabled.

mod gltf_export;
mod server_export;

use gltf_export::SplineGltfExport;
use godot::classes::{EditorPlugin, GltfDocument, IEditorPlugin};
use godot::prelude::*;
use server_export::SplineServerExport;

use crate::terrain::resume_permanent_stamps;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct SplineEditorHooks {
    #[init(val = SplineServerExport::new_gd())]
    server: Gd<SplineServerExport>,
    #[init(val = SplineGltfExport::new_gd())]
    gltf: Gd<SplineGltfExport>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl SplineEditorHooks {
    #[func]
    fn follow_scene(&self, root: Option<Gd<Node>>) {
        if let Some(root) = root {
            resume_permanent_stamps(root);
        }
    }
}

#[godot_api]
impl IEditorPlugin for SplineEditorHooks {
    fn ready(&mut self) {
        let listener = self.base().callable("follow_scene");
        self.base_mut().connect("scene_changed", &listener);
    }

    fn enter_tree(&mut self) {
        let server = self.server.clone();
        self.base_mut().add_export_plugin(&server);
        GltfDocument::register_gltf_document_extension(&self.gltf);
    }

    fn exit_tree(&mut self) {
        let server = self.server.clone();
        self.base_mut().remove_export_plugin(&server);
        GltfDocument::unregister_gltf_document_extension(&self.gltf);
    }
}
