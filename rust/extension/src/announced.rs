//! Tells the editor when a node's warnings have changed, and only then, since it redraws the scene dock for each call.

use std::cell::RefCell;

use godot::classes::Engine;
use godot::prelude::*;

#[derive(Default)]
pub struct AnnouncedWarnings(RefCell<PackedStringArray>);

impl AnnouncedWarnings {
    /// True if they differ from the last.
    pub fn update(&self, node: InstanceId, warnings: PackedStringArray) -> bool {
        let differs = self.0.replace(warnings.clone()) != warnings;
        if differs && let Ok(mut node) = Gd::<Node>::try_from_instance_id(node) {
            node.update_configuration_warnings();
        }
        differs
    }

    /// In a game nothing shows them, so they are not worked out.
    pub fn update_in_editor(&self, node: InstanceId, warnings: impl FnOnce() -> PackedStringArray) {
        if Engine::singleton().is_editor_hint() {
            self.update(node, warnings());
        }
    }
}
