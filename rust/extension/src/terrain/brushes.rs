//! Follows Terrain3D's and HTerrain's own tools in the editor.
//!
//! A brush reads the ground that it changes, and copies it for its undo. So the stamps are lifted before each stroke,
//! and what the brush leaves is the user's own ground.

use glam::IVec2;
use godot::classes::{EditorInterface, Input, InputEvent, InputEventMouseButton};
use godot::global::MouseButton;
use godot::prelude::*;
use splineworks_scheduler::Event;
use splineworks_terrain::hterrain::{self, PixelRect};

use super::TerrainTask;
use crate::adapters::EngineTerrain;

/// Has a `SplineTerrain` hear of input before any tool does, and of each undo and redo.
pub(super) fn listen(node: &Gd<Node3D>) {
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

pub(super) fn start_frame(task: &TerrainTask, target: Option<&dyn EngineTerrain>) {
    task.announced_chunks.take();
    if Input::singleton().is_anything_pressed() {
        task.send(Event::Dragging);
    }
    if target.is_some_and(is_under_dialog) {
        lift_stamps(task);
    }
}

pub fn take_input(task: &TerrainTask, event: &Gd<InputEvent>) {
    if is_click(event) && task.open().is_ok_and(|target| is_under_brush(&*target)) {
        lift_stamps(task);
    }
}

/// They stay off until edits pause.
fn lift_stamps(task: &TerrainTask) {
    if let Some(ground) = task.binding.ground() {
        ground.change(|ground| ground.lift());
        task.send(Event::Edited);
    }
}

/// HTerrain's signal `region_changed`.
pub fn region_changed(task: &TerrainTask, pixels: Rect2i, channel: u32, index: u32) {
    let [position, size] = [pixels.position, pixels.size].map(|vector| IVec2::new(vector.x, vector.y));
    if task.binding.ground().is_some_and(|ground| !ground.is_uploading())
        && let Some(tiles) = (PixelRect { position, size }).as_undo_chunk()
    {
        task.announced_chunks.borrow_mut().push((hterrain::map(channel, index), tiles));
    }
}

/// An undo or a redo. The chunks that it has written hold no stamps.
pub fn history_moved(task: &TerrainTask) {
    let Some(ground) = task.binding.ground() else { return };
    for (map, within) in task.announced_chunks.take() {
        ground.change(|ground| ground.stamps.forget(map, within));
    }
}

fn are_brushes_active(terrain: &dyn EngineTerrain) -> bool {
    let selected = EditorInterface::singleton().get_selection().map(|selection| selection.get_selected_nodes());
    selected.is_some_and(|nodes| nodes.iter_shared().any(|node| terrain.has_brushes_for(&node)))
}

fn is_click(event: &Gd<InputEvent>) -> bool {
    let button = event.clone().try_cast::<InputEventMouseButton>();
    button.is_ok_and(|button| button.is_pressed() && button.get_button_index() == MouseButton::LEFT)
}

/// Whether a click now would start a stroke.
fn is_under_brush(terrain: &dyn EngineTerrain) -> bool {
    let window = EditorInterface::singleton().get_base_control().and_then(|base| base.get_window());
    let hovered = window.and_then(|window| window.gui_get_hovered_control()?.get_parent());
    hovered.is_some_and(|parent| parent.is_class("Node3DEditorViewport")) && are_brushes_active(terrain)
}

/// Whether a dialog is open that may rewrite the terrain, as HTerrain's generator does.
fn is_under_dialog(terrain: &dyn EngineTerrain) -> bool {
    let Some(base) = EditorInterface::singleton().get_base_control() else { return false };
    let dialog = base.get_last_exclusive_window().filter(|top| Some(top) != base.get_window().as_ref());
    dialog.is_some_and(|dialog| terrain.may_be_rewritten_by(&dialog)) && are_brushes_active(terrain)
}
