//! Whether an update takes the splines as they are now, keeps the last stamps, or leaves none.

use crate::migration::LaterChanges;

#[derive(Clone, Copy, PartialEq)]
pub enum StampGoal {
    /// The splines are followed if `auto_update` is on. The user's own ground always is.
    Follow,
    Apply,
    Restore,
}

impl StampGoal {
    /// With `auto_update` on, 0.2.0 stamped again after any sculpting, so a scene and its ground were saved alike.
    pub fn later_changes(self, auto_update: bool) -> LaterChanges {
        if self == Self::Restore || !auto_update { LaterChanges::AreSculpting } else { LaterChanges::AreRefused }
    }

    /// Whether an update that has taken the splines is signalled.
    pub fn is_signalled(self, has_changed_tiles: bool) -> bool {
        match self {
            Self::Follow => has_changed_tiles,
            Self::Apply => true,
            Self::Restore => false,
        }
    }
}

/// What a shaper last did to its ground. A `Snapshot` stays equal for as long as the splines are unchanged.
#[derive(Default, PartialEq)]
pub enum ShapeState<Snapshot> {
    #[default]
    NotYet,
    Shaped,
    /// The user's own ground stays until the splines differ from these.
    Restored(Snapshot),
}

impl<Snapshot: PartialEq> ShapeState<Snapshot> {
    pub fn is_shaped(&self) -> bool {
        *self == Self::Shaped
    }

    /// `has_works` is false if the ground has nothing from this shaper, as when a scene that was saved shaped opens.
    pub fn takes_splines(
        &self,
        goal: StampGoal,
        auto_update: bool,
        has_works: bool,
        snapshot: impl FnOnce() -> Snapshot,
    ) -> bool {
        match (goal, self) {
            (StampGoal::Apply, _) => true,
            (StampGoal::Restore, _) => false,
            (StampGoal::Follow, Self::NotYet) => auto_update,
            (StampGoal::Follow, Self::Shaped) => auto_update || !has_works,
            (StampGoal::Follow, Self::Restored(then)) => auto_update && *then != snapshot(),
        }
    }
}
