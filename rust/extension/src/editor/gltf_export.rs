//! The editor leaves a node with no owner out of a glTF file. What a scene's root has generated can have none, or the scene
//! would save it, so it is lent one for the export.

use godot::classes::{GltfState, IGltfDocumentExtension};
use godot::global::Error;
use godot::prelude::*;

use crate::internal::GENERATED;

#[derive(GodotClass)]
#[class(tool, init, internal, base = GltfDocumentExtension)]
pub struct SplineGltfExport {
    lent: Vec<Gd<Node>>,
}

impl SplineGltfExport {
    fn lend_owners(&mut self, parent: &Gd<Node>, root: &Gd<Node>, is_generated: bool) {
        for mut child in parent.get_children_ex().include_internal(true).done().iter_shared() {
            let is_generated = is_generated || child.has_meta(GENERATED);
            if child.get_owner().is_none() && is_generated && draws(&child) {
                child.set_owner(root);
                self.lent.push(child.clone());
            }
            if child.get_owner().is_some() {
                self.lend_owners(&child, root, is_generated);
            }
        }
    }
}

/// Whether a node or any of its descendants draws geometry.
fn draws(node: &Gd<Node>) -> bool {
    node.is_class("GeometryInstance3D")
        || node.get_children_ex().include_internal(true).done().iter_shared().any(|child| draws(&child))
}

#[godot_api]
impl IGltfDocumentExtension for SplineGltfExport {
    fn export_preflight(&mut self, _state: Option<Gd<GltfState>>, root: Option<Gd<Node>>) -> Error {
        if let Some(root) = root {
            self.lend_owners(&root, &root, false);
        }
        Error::OK
    }

    fn export_post_convert(&mut self, _state: Option<Gd<GltfState>>, _root: Option<Gd<Node>>) -> Error {
        for mut node in self.lent.drain(..).filter(Gd::is_instance_valid) {
            node.set_owner(Gd::null_arg());
        }
        Error::OK
    }
}
