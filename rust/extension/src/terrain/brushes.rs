//! Follows Terrain3D's and HTerrain's own tools in the editor.
//!
//! A brush reads the ground that it changes, and copies it for its undo. So the stamps are lifted before each stroke,
//! and what the brush leaves is the user's own ground.

use std::cell::RefCell;

use godot::classes::{EditorInterface, InputEvent, InputEventMouseButton};
use godot::global::MouseButton;
use godot::prelude::*;
use splineworks_terrain::{Map, TileBox};

use crate::adapters::EngineTerrain;

/// Has a `SplineTerrain` hear of input before any tool does, and of each undo and redo.
pub fn listen(node: &Gd<Node3D>) {
    let window = node.get_tree_or_null().and_then(|tree| tree.get_root()).map(Gd::upcast::<Object>);
    let history = EditorInterface::singleton().get_editor_undo_redo().map(Gd::upcast::<Object>);
    for (source, signal, method) in
        [(window, "window_input", "_editor_input"), (history, "version_changed", "_history_moved")]
    {
        let listener = Callable::from_object_method(node, method);
        if let Some(mut source) = source.filter(|source| !source.is_connected(signal, &listener)) {
            source.connect(signal, &listener);
        }
    }
}

fn has_brushes_out(terrain: &dyn EngineTerrain) -> bool {
    let selected = EditorInterface::singleton().get_selection().map(|selection| selection.get_selected_nodes());
    selected.is_some_and(|nodes| nodes.iter_shared().any(|node| terrain.has_brushes_for(&node)))
}

pub fn is_click(event: &Gd<InputEvent>) -> bool {
    let button = event.clone().try_cast::<InputEventMouseButton>();
    button.is_ok_and(|button| button.is_pressed() && button.get_button_index() == MouseButton::LEFT)
}

/// Whether a click now would start a stroke.
pub fn is_under_brush(terrain: &dyn EngineTerrain) -> bool {
    let window = EditorInterface::singleton().get_base_control().and_then(|base| base.get_window());
    let hovered = window.and_then(|window| window.gui_get_hovered_control()?.get_parent());
    hovered.is_some_and(|parent| parent.is_class("Node3DEditorViewport")) && has_brushes_out(terrain)
}

/// Whether a dialog is open that may rewrite the terrain, as HTerrain's generator does.
pub fn is_under_dialog(terrain: &dyn EngineTerrain) -> bool {
    let Some(base) = EditorInterface::singleton().get_base_control() else { return false };
    let dialog = base.get_last_exclusive_window().filter(|top| Some(top) != base.get_window().as_ref());
    dialog.is_some_and(|dialog| terrain.may_be_rewritten_by(&dialog)) && has_brushes_out(terrain)
}

/// The chunks that HTerrain has announced in this frame. If the history moves next, its undo wrote them.
#[derive(Default)]
pub struct AnnouncedChunks(RefCell<Vec<(Map, TileBox)>>);

impl AnnouncedChunks {
    pub fn add(&self, chunk: (Map, TileBox)) {
        self.0.borrow_mut().push(chunk);
    }

    pub fn take(&self) -> Vec<(Map, TileBox)> {
        self.0.take()
    }
}
