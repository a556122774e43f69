//! Forget Base and Delete Sources: which stamps become part of the user's own ground.

use godot::prelude::*;
use splineworks_scheduler::Event;
use splineworks_terrain::{StampGoal, Stamper, stamp_for_good};

use super::permanent::SplinePermanentStamps;
use super::works::ShapingSplines;
use super::{TerrainTask, migration};
use crate::stamps;
use crate::workers::POOL;

/// The stamps as they are now become the user's own ground.
pub fn forget_base(task: &TerrainTask) {
    let Ok(mut target) = task.open() else { return };
    if has_lost_base(task) {
        migration::dismiss(&task.migration, &mut *target);
        task.refusal.take();
        task.send(Event::Edited);
    } else if let (Some(beds), Ok(target)) = (shown_beds(task), task.open()) {
        stamps::edit_own(target, |own| stamp_for_good(own, &beds, &POOL));
    }
}

/// Whether it refuses the ground of a scene of 0.2.0.
pub fn has_lost_base(task: &TerrainTask) -> bool {
    task.migrate(StampGoal::Follow).is_err()
}

/// Undoes a `forget_base` that was called while the base was lost.
pub fn recall_lost_base(task: &TerrainTask) {
    task.binding.detach();
    if let Ok(mut target) = task.open() {
        migration::undo_dismissal(&task.migration, &mut *target);
    }
    task.send(Event::Edited);
}

/// For the editor: as `SplinePermanentStamps::add`, for the stamps of some splines, or with none given all that show.
pub fn permanent_stamp(task: &TerrainTask, splines: &[InstanceId]) -> Option<Callable> {
    task.send(Event::UpdateNow);
    let beds = if splines.is_empty() { shown_beds(task)? } else { beds_of(task, splines)? };
    if !task.is_shaped() || beds.is_empty() {
        return None;
    }
    Some(SplinePermanentStamps::add(&task.target()?, beds))
}

/// None if there are none.
fn shown_beds(task: &TerrainTask) -> Option<Stamper> {
    task.binding.ground()?.read(|ground| ground.stamps.beds_of(task.key())).filter(|beds| !beds.is_empty())
}

fn beds_of(task: &TerrainTask, splines: &[InstanceId]) -> Option<Stamper> {
    let target = task.open().ok()?;
    let works = ShapingSplines::find(&task.node()?, &*target).among(splines).works(&*target, target.grid())?;
    Stamper::with_works(target.grid(), &works).ok()
}
