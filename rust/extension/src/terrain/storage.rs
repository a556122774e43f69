//! The base as a property of its node: the geometry's bytes, in gzip.

use godot::classes::Engine;
use godot::classes::file_access::CompressionMode;
use godot::prelude::*;
use splineworks_geometry::{Base, Problem, Result};

use super::Terrain;
use crate::world::keepers::{locked, seal_of, set_seal};

/// Five times what the longest road that can be stamped needs.
const MAX_BYTES: usize = 1 << 30;

impl Terrain {
    pub fn saved_base(&self) -> PackedByteArray {
        let base = locked(&self.keeper.base);
        match &*self.unread.borrow() {
            Some((bytes, _)) => bytes.clone(),
            None if base.is_empty() => PackedByteArray::new(),
            None => PackedByteArray::from(&base.to_bytes()[..]).compress(CompressionMode::GZIP).unwrap_or_default(),
        }
    }

    pub fn load_base(&self, saved: PackedByteArray) {
        let read = || {
            let bytes = saved.decompress_dynamic(Some(MAX_BYTES), CompressionMode::GZIP).unwrap_or_default();
            Base::from_bytes(bytes.as_slice()).map_err(|problem| Problem::new(format!("The stored base {problem}")))
        };
        let base = if saved.is_empty() { Ok(Base::default()) } else { read() };
        self.unread.replace(base.as_ref().err().map(|problem| (saved, problem.clone())));
        *locked(&self.keeper.base) = base.unwrap_or_default();
        self.hear_of_sculpting();
    }

    /// The ground as it is now becomes the base.
    pub fn forget_base(&self) {
        self.set_seal(None);
        self.refusal.take();
        self.load_base(PackedByteArray::new());
    }

    pub fn seal(&self) -> Option<u64> {
        seal_of(&*self.open().ok()?)
    }

    pub fn set_seal(&self, seal: Option<u64>) {
        self.open().iter().for_each(|terrain| set_seal(&**terrain, seal));
    }

    /// The editor would save the stamped terrain's own files, but nothing of a node inside an instanced scene.
    pub(super) fn check_is_saved(&self) -> Result<()> {
        let node = self.node().filter(|_| Engine::singleton().is_editor_hint()).map(Gd::upcast::<Node>);
        let root = node.as_ref().and_then(|node| node.get_tree_or_null()?.get_edited_scene_root());
        let Some((node, root)) = node.zip(root).filter(|(node, root)| root.is_ancestor_of(node)) else { return Ok(()) };
        let is_saved = node.get_owner().is_some_and(|owner| owner == root || root.is_editable_instance(&owner));
        match is_saved || self.keeper.target().is_none_or(|target| target.get_owner().is_none()) {
            true => Ok(()),
            false => Err(Problem::new(
                "This scene does not save this node or its base, so nothing is written. Edit the scene that it is in.",
            )),
        }
    }
}
