//! Turns a spline's current shape into what it shows.

use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;
use splineworks_geometry::Plan;

use super::job::Built;
use super::queries::Summary;
use super::shape::Shape;
use super::{Snapshot, Spline};

/// In the editor, picking and collision cost far more than the mesh, so they wait until edits pause for this long.
const PAUSE: Duration = Duration::from_millis(250);
/// Saved with a lightmapped spline, because a lightmap looks for its chunks before they can be built.
const CHUNK_COUNT: &str = "_splineworks_chunk_count";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// Everything is done before the call returns.
    Whole,
    /// More edits may follow at once.
    Live,
}

impl Spline {
    pub fn rebuild(&self) {
        if !self.is_building.get() {
            self.settings_changed.set(true);
            self.build(&self.shape(), &[], Pace::Whole);
        }
    }

    /// The mesh stays away until something changes.
    pub fn clear(&self) {
        if !self.is_building.get() {
            self.world_checks.set(0);
            self.show(&self.shape(), Built::new(Plan::default(), &[]), false, Pace::Whole);
        }
    }

    pub(super) fn has_built(&self) -> bool {
        !self.shown.borrow().ptr_eq(&Weak::new())
    }

    fn is_shown(&self, shape: &Rc<Shape>) -> bool {
        self.shown.borrow().as_ptr() == Rc::as_ptr(shape) && !self.was_switched()
    }

    /// Whether the mesh has been switched off or on since it was last shown.
    pub(super) fn was_switched(&self) -> bool {
        self.shows_nothing.get() != self.is_switched_off()
    }

    fn is_switched_off(&self) -> bool {
        self.switches.get().baked || self.previews()
    }

    pub(super) fn build_if_outdated(&self, pace: Pace) {
        let shape = self.shape();
        self.watch_nodes(&shape.input);
        if self.is_shown(&shape) || self.is_building.get() {
            return;
        }
        // The old mesh is a better stand-in than one that has not met the ground.
        if self.has_built() && shape.input.snapshot.rests_on_world() && self.measured(&shape).is_provisional {
            return self.check_world_for(1);
        }
        let fingerprints = self.output.borrow().fingerprints();
        self.build(&shape, &fingerprints, pace);
    }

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
        let (was_shown, new) = (self.is_shown(&old), Shape::new(old.input.clone()));
        let after = self.measured(&new);
        if after.is_provisional || (was_shown && after.answers == self.measured(&old).answers) {
            return;
        }
        self.shape.replace(Some(new));
        if was_shown || self.summary.borrow().is_provisional || self.switches.get().auto_update {
            self.build_if_outdated(Pace::Live);
        }
    }

    /// Chunks whose fingerprints are among those `shown` are left as they are.
    fn build(&self, shape: &Rc<Shape>, shown: &[Option<u64>], pace: Pace) {
        self.is_building.set(true);
        let (Snapshot { recipe, options, .. }, measured) = (&*shape.input.snapshot, self.measured(shape));
        let plan = measured.path.as_ref().filter(|_| !self.is_switched_off()).map(|path| recipe.plan(path, options));
        if measured.is_provisional {
            self.check_world_for(1);
        }
        if self.is_live.get() {
            self.watch_nodes(&shape.input);
        }
        self.show(shape, Built::new(plan.unwrap_or_default(), shown), measured.is_provisional, pace);
        self.emit_rebuilt();
    }

    fn show(&self, shape: &Rc<Shape>, mut built: Built, is_provisional: bool, pace: Pace) {
        self.is_building.set(true);
        let mut node = self.node();
        let min_chunks = if is_provisional { self.saved_chunk_count() } else { 1 };
        self.output.borrow_mut().show(&mut node, &mut built, &shape.input.snapshot.body, min_chunks);
        let mut plan = built.plan;
        self.live_scenes.borrow_mut().show(&plan.scenes);
        plan.refusals.extend(&plan.warnings);
        let (meshes, counts) = (self.output.borrow().meshes(), self.output.borrow().counts());
        self.summary.replace(Summary {
            meshes,
            counts,
            placements: plan.placements,
            warnings: plan.refusals,
            is_provisional,
        });
        self.shown.replace(Rc::downgrade(shape));
        self.shows_nothing.set(self.is_switched_off());
        if pace == Pace::Live && Engine::singleton().is_editor_hint() {
            self.last_edit.set(Some(Instant::now()));
            self.call_at("process_frame", "_settle_spline");
        } else {
            self.settle();
        }
        self.settle_children();
        self.is_building.set(false);

        if Engine::singleton().is_editor_hint() {
            let warnings = self.warnings();
            if self.announced_warnings.replace(warnings.clone()) != warnings {
                node.update_configuration_warnings();
            }
        }
    }

    fn settle(&self) {
        self.last_edit.set(None);
        let changed = self.output.borrow_mut().settle();
        changed.into_iter().for_each(|mut mesh| mesh.emit_changed());
        self.output.borrow_mut().announced(&mut self.node());
    }

    /// Called each frame for as long as something has been put off.
    pub fn settle_if_paused(&self) {
        match self.last_edit.get() {
            Some(edit) if edit.elapsed() < PAUSE && self.is_live.get() => {
                self.call_at("process_frame", "_settle_spline")
            }
            Some(_) if !self.is_building.replace(true) => {
                self.settle();
                self.is_building.set(false);
            }
            _ => {}
        }
    }

    pub(super) fn save_chunk_count(&self) {
        let (count, is_lightmapped) =
            (self.summary.borrow().meshes.len(), self.shape().input.snapshot.options.finish.texel_size.is_some());
        self.node().set_meta(
            CHUNK_COUNT,
            &if count > 1 && is_lightmapped { (count as i64).to_variant() } else { Variant::nil() },
        );
    }

    fn saved_chunk_count(&self) -> usize {
        let count = self.node().get_meta_ex(CHUNK_COUNT).default(&1.to_variant()).done();
        count.try_to::<i64>().map_or(1, |count| count.clamp(1, 10_000) as usize)
    }

    /// Gives a lightmap that enters the tree with the spline the meshes that it will look for.
    pub(super) fn reserve_chunks(&self) {
        let (mut node, mut output) = (self.node(), self.output.borrow_mut());
        let was_building = self.is_building.replace(true);
        output.assign_mesh(&mut node);
        if !self.has_built() && node.has_meta(CHUNK_COUNT) {
            output.resize(self.saved_chunk_count());
            output.settle_children(&node);
        }
        self.is_building.set(was_building);
    }

    /// A node takes no new children while its own are entering or leaving the tree.
    pub(super) fn settle_children(&self) {
        let node = self.node();
        if self.is_live.get() || !node.is_inside_tree() {
            let was_building = self.is_building.replace(true);
            self.output.borrow_mut().settle_children(&node);
            self.live_scenes.borrow().attach(&node);
            self.is_building.set(was_building);
        }
    }

    fn emit_rebuilt(&self) {
        // A handler that calls `rebuild()` must not be called again for that build.
        if self.is_emitting.replace(true) {
            return;
        }
        // A handler's edit would queue an update that runs straight after this one, and its
        // handler's after that, so that the frame might never end. Those wait for the next frame.
        let was_queued = self.update_is_queued.replace(true);
        self.node().emit_signal("rebuilt", &[]);
        self.is_emitting.set(false);
        self.update_is_queued.set(was_queued);
        let is_edited =
            self.points_changed.get() || !self.shape.borrow().as_ref().is_some_and(|shape| self.is_shown(shape));
        if !was_queued && self.is_live.get() && (is_edited || self.output.borrow().has_instances()) {
            self.update_is_queued.set(is_edited);
            self.call_at("process_frame", "_update_spline");
        }
    }
}
