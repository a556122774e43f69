//! Forget Base and Delete Sources: which stamps become part of the user's own ground.

use godot::prelude::*;
use splineworks_scheduler::Event;
use splineworks_terrain::{StampGoal, Stamper, stamp_for_good};

use super::permanent::SplinePermanentStamps;
use super::works::ShapingSplines;
use super::{Terrain, migration};
use crate::stamps;
use crate::workers::POOL;

/// The stamps as they are now become the user's own ground.
pub fn forget_base(terrain: &Terrain) {
    let Ok(mut target) = terrain.open() else { return };
    if has_lost_base(terrain) {
        migration::dismiss(&terrain.migration, &mut *target);
        terrain.refusal.take();
        terrain.send(Event::Edited);
    } else if let (Some(beds), Ok(target)) = (shown_beds(terrain), terrain.open()) {
        stamps::edit_own(target, |own| stamp_for_good(own, &beds, &POOL));
    }
}

/// Whether it refuses the ground of a scene of 0.2.0.
pub fn has_lost_base(terrain: &Terrain) -> bool {
    terrain.migrate(StampGoal::Follow).is_err()
}

/// Undoes a `forget_base` that was called while the base was lost.
pub fn recall_lost_base(terrain: &Terrain) {
    terrain.attachment.detach();
    if let Ok(mut target) = terrain.open() {
        migration::undo_dismissal(&terrain.migration, &mut *target);
    }
    terrain.send(Event::Edited);
}

/// For the editor: as `SplinePermanentStamps::add`, for the stamps of some splines, or with none given all that show.
pub fn permanent_stamp(terrain: &Terrain, splines: &[InstanceId]) -> Option<Callable> {
    terrain.send(Event::UpdateNow);
    let beds = if splines.is_empty() { shown_beds(terrain)? } else { beds_of(terrain, splines)? };
    if !terrain.is_shaped() || beds.is_empty() {
        return None;
    }
    Some(SplinePermanentStamps::add(&terrain.target()?, beds))
}

/// None if there are none.
fn shown_beds(terrain: &Terrain) -> Option<Stamper> {
    terrain.attachment.ground()?.read(|ground| ground.stamps.beds_of(terrain.key())).filter(|beds| !beds.is_empty())
}

fn beds_of(terrain: &Terrain, splines: &[InstanceId]) -> Option<Stamper> {
    let target = terrain.open().ok()?;
    let works = ShapingSplines::find(&terrain.node()?, &*target).among(splines).works(&*target)?;
    Stamper::with_works(target.grid(), &works).ok()
}
