//! Keeps a terrain's `PermanentStamps` in step with the editor's undo, tabs and saves.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::EditorInterface;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use splineworks_terrain::{PermanentStamps, Revision, Stamper};

use crate::adapters::{self, EngineTerrain};
use crate::internal::{self, GENERATED};
use crate::stamps;
use crate::workers::POOL;

/// The metadata that holds a scene's unsaved stamps while it is not being edited: a callable for each terrain.
const BOOKMARKS: &str = "_splineworks_unsaved_stamps";

/// An internal child of a terrain, which holds the editor's undo for the stamps that were made permanent in it.
///
/// The editor writes a changed resource whenever any scene is saved, and keeps it changed when a scene is discarded. So
/// while this scene is not the one being edited, the ground is put back to how it was last saved.
#[derive(GodotClass)]
#[class(tool, init, internal, base = Node)]
pub struct SplinePermanentStamps {
    stamps: Rc<RefCell<PermanentStamps>>,
    base: Base<Node>,
}

#[godot_api]
impl SplinePermanentStamps {
    #[func]
    fn set_done(&mut self, is_done: bool, index: u32) {
        self.stamps.borrow_mut().set_done(index as usize, is_done);
        self.show(Revision::Current);
    }
}

impl SplinePermanentStamps {
    /// Returns a callable that puts the beds into the ground when given true, and takes them out when given false.
    pub fn add(target: &Gd<Node>, beds: Stamper) -> Callable {
        let holder = Self::of(target);
        let index = holder.bind().stamps.borrow_mut().add(beds) as u32;
        Callable::from_object_method(&holder, "set_done").bind(vslice![index])
    }

    fn of(target: &Gd<Node>) -> Gd<Self> {
        let children = target.get_children_ex().include_internal(true).done();
        children.iter_shared().find_map(|child| child.try_cast::<Self>().ok()).unwrap_or_else(|| {
            let mut holder = Self::new_alloc();
            holder.set_meta(GENERATED, &true.to_variant());
            internal::attach(holder.instance_id(), target.instance_id());
            holder
        })
    }

    fn terrain(&self) -> Option<Box<dyn EngineTerrain>> {
        adapters::open(&self.base().get_parent()?)?.ok()
    }

    fn show(&self, revision: Revision) {
        if !self.stamps.borrow().shows(revision)
            && let Some(terrain) = self.terrain()
        {
            stamps::edit_own(terrain, |own| self.stamps.borrow_mut().show(revision, own, &POOL));
        }
    }

    fn save(&self) {
        if self.stamps.borrow().has_unsaved() {
            // Save All writes scenes that are not being edited too.
            self.show(Revision::Current);
            self.stamps.borrow_mut().mark_saved();
            if let Some(terrain) = self.terrain() {
                terrain.save();
            }
        }
    }

    /// The terrain, or for one inside an instance the nearest node above it whose properties the scene keeps.
    fn packed_node(&self) -> Option<Gd<Node>> {
        let is_packed = |node: &Gd<Node>| node.get_owner().is_none_or(|owner| owner.get_owner().is_none());
        std::iter::successors(self.base().get_parent(), |node| node.get_parent()).find(is_packed)
    }

    /// When another scene that this one holds has been saved, the editor packs this one and makes its nodes anew. Metadata
    /// comes through that, and an internal child does not.
    fn leave_bookmark(&self) {
        let (Some(target), Some(mut packed)) = (self.base().get_parent(), self.packed_node()) else { return };
        // A terrain that leaves the edited scene has been deleted, or is being moved.
        if EditorInterface::singleton().get_edited_scene_root().is_some_and(|root| root.is_ancestor_of(&self.to_gd())) {
            return;
        }
        let (path, stamps) = (packed.get_path_to(&target), self.stamps.clone());
        let resume = Callable::from_fn("resume stamps", move |arguments| {
            if let Some(target) = arguments[0].to::<Gd<Node>>().get_node_or_null(&path) {
                let mut holder = Self::of(&target);
                holder.bind_mut().stamps = stamps.clone();
                holder.bind().show(Revision::Current);
            }
        });
        let mut bookmarks = take_bookmarks(&mut packed);
        bookmarks.push(&resume);
        packed.set_meta(BOOKMARKS, &bookmarks.to_variant());
    }

    fn drop_bookmarks(&self) {
        if let Some(mut packed) = self.packed_node() {
            take_bookmarks(&mut packed);
        }
    }
}

fn take_bookmarks(node: &mut Gd<Node>) -> Array<Callable> {
    if !node.has_meta(BOOKMARKS) {
        return Array::new();
    }
    let bookmarks = node.get_meta(BOOKMARKS).try_to().unwrap_or_default();
    node.remove_meta(BOOKMARKS);
    bookmarks
}

/// Call when a scene becomes the edited one. If its nodes were made anew, its terrains get their unsaved stamps back.
pub fn resume_permanent_stamps(root: Gd<Node>) {
    for mut node in root.find_children("*").iter_shared().chain([root]) {
        for resume in take_bookmarks(&mut node).iter_shared() {
            resume.call(vslice![node]);
        }
    }
}

#[godot_api]
impl INode for SplinePermanentStamps {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => self.show(Revision::Current),
            NodeNotification::EXIT_TREE if self.stamps.borrow().has_unsaved() => {
                self.leave_bookmark();
                self.show(Revision::LastSaved);
            }
            NodeNotification::EDITOR_PRE_SAVE => {
                self.drop_bookmarks();
                self.save();
            }
            _ => {}
        }
    }
}
