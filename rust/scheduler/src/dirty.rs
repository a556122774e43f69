//! What has changed in a node since it was last read, so that only that is read again.

use rustc_hash::FxHashSet;

use crate::messages::Key;

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// Nothing of the last reading is to be kept.
    Everything,
    /// A property, or a resource that one leads to.
    Settings,
    /// A property of the collision body, which has no part in the geometry.
    Body,
    /// `points`, or an array beside it.
    Arrays,
    /// Which children there are, or their order.
    Children,
    /// Where the node is, compared with what it depends on.
    Place,
    /// Which of its points have branches.
    Branches,
    /// The slide of a layer.
    Slide,
    /// A property of one child.
    Point(Key),
    /// A move of one node, with no chance that others have moved unseen.
    Moved(Key),
}

/// The changes since a node was last read.
#[derive(Default)]
pub struct DirtyFlags {
    pub is_any: bool,
    pub everything: bool,
    pub settings: bool,
    pub body: bool,
    pub arrays: bool,
    pub children: bool,
    pub points: FxHashSet<Key>,
    /// Plain children may have moved as well, which they report only later in the frame.
    pub may_hide_moves: bool,
}

impl DirtyFlags {
    pub(crate) fn of_new_node() -> Self {
        Self { is_any: true, settings: true, children: true, may_hide_moves: true, ..Self::default() }
    }

    pub fn note(&mut self, change: Change) {
        self.is_any = true;
        self.may_hide_moves |= !matches!(change, Change::Moved(_));
        match change {
            Change::Everything => (self.everything, self.settings) = (true, true),
            Change::Settings => self.settings = true,
            Change::Body => self.body = true,
            Change::Arrays => self.arrays = true,
            Change::Children => self.children = true,
            Change::Place | Change::Branches | Change::Slide => {}
            Change::Point(node) | Change::Moved(node) => _ = self.points.insert(node),
        }
    }
}
