//! Asks the world again while it may still be settling.

use std::sync::Arc;

use super::Spline;
use super::build::Pace;
use super::measuring::Measured;
use super::shape::Shape;

impl Spline {
    pub(super) fn check_world_for(&self, frames: u32) {
        self.world_checks.set(self.world_checks.get().max(frames));
        self.call_at("physics_frame", "_check_world");
    }

    /// Asks the world again, and rebuilds if it answers differently.
    pub fn check_world(&self) {
        let Some(left) = self.world_checks.get().checked_sub(1).filter(|_| self.is_live.get()) else { return };
        self.world_checks.set(left);
        if left > 0 {
            self.check_world_for(left);
        }
        let old = self.shape();
        let (was_shown, new) = (self.is_shown(&old), Shape::new(old.input.clone(), None));
        let after = self.measured(&new);
        let is_same = |before: Arc<Measured>| after.answers == before.answers && after.footings == before.footings;
        if after.is_provisional || (was_shown && is_same(self.measured(&old))) {
            return;
        }
        self.shape.replace(Some(new));
        if was_shown || self.summary.borrow().is_provisional || self.switches.get().auto_update {
            self.build_if_outdated(Pace::Live);
        }
    }
}
