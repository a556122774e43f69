//! Turns a spline's current shape into what it shows.

use std::rc::{Rc, Weak};

use godot::classes::Engine;
use godot::prelude::*;
use splineworks_geometry::{Chunk, Plan};

use super::output::Change;
use super::queries::Summary;
use super::shape::Shape;
use super::{Snapshot, Spline};
use crate::surfaces;

impl Spline {
    pub fn rebuild(&self) {
        if !self.is_building.get() {
            self.settings_changed.set(true);
            self.build(&self.shape(), &[]);
        }
    }

    /// The mesh stays away until something changes.
    pub fn clear(&self) {
        if !self.is_building.get() {
            self.world_checks.set(0);
            self.show(&self.shape(), Plan::default(), &[]);
        }
    }

    pub(super) fn has_built(&self) -> bool {
        !self.shown.borrow().ptr_eq(&Weak::new())
    }

    fn is_shown(&self, shape: &Rc<Shape>) -> bool {
        self.shown.borrow().as_ptr() == Rc::as_ptr(shape)
    }

    pub(super) fn build_if_outdated(&self) {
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
        self.build(&shape, &fingerprints);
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
            // Deferred, because a one-shot connection is still there while it is being called.
            self.node().call_deferred("_await_world", &[]);
        }
        let old = self.shape();
        let (was_shown, new) = (self.is_shown(&old), Shape::new(old.input.clone()));
        let after = self.measured(&new);
        if after.is_provisional || (was_shown && after.answers == self.measured(&old).answers) {
            return;
        }
        self.shape.replace(Some(new));
        if was_shown || self.summary.borrow().is_provisional || self.auto_update.get() {
            self.build_if_outdated();
        }
    }

    pub fn await_world(&self) {
        self.check_world_for(0);
    }

    /// Chunks whose fingerprints are among those `shown` are left as they are.
    fn build(&self, shape: &Rc<Shape>, shown: &[Option<u64>]) {
        self.is_building.set(true);
        let (Snapshot { recipe, options, .. }, measured) = (&*shape.input.snapshot, self.measured(shape));
        let plan = measured.path.as_ref().map(|path| recipe.plan(path, options));
        if measured.is_provisional {
            self.check_world_for(1);
        }
        if self.is_live.get() {
            self.watch_nodes(&shape.input);
        }
        self.show(shape, plan.unwrap_or_default(), shown);
        self.summary.borrow_mut().is_provisional = measured.is_provisional;
        self.emit_rebuilt();
    }

    fn show(&self, shape: &Rc<Shape>, mut plan: Plan, shown: &[Option<u64>]) {
        self.is_building.set(true);
        let mut node = self.node();
        if plan.chunks.is_empty() {
            plan.chunks.push(Chunk::default());
        }
        let is_chunked = plan.chunks.len() > 1;
        let mut changes: Vec<Change> = (plan.chunks.iter().enumerate())
            .map(|(slot, chunk)| Change {
                slot,
                chunk,
                fingerprint: is_chunked.then(|| chunk.fingerprint()),
                surfaces: Vec::new(),
            })
            .filter(|change| change.fingerprint.is_none() || shown.get(change.slot) != Some(&change.fingerprint))
            .collect();
        let filled = surfaces::fill(&changes.iter().map(|change| change.chunk).collect::<Vec<_>>());
        changes.iter_mut().zip(filled).for_each(|(change, surfaces)| change.surfaces = surfaces);

        let snapshot = &shape.input.snapshot;
        let body = Some(&snapshot.body).filter(|_| plan.chunks.iter().any(Chunk::has_collision));
        let changed = self.output.borrow_mut().show(&mut node, plan.chunks.len(), changes, body, &plan.batches);
        self.live_scenes.borrow_mut().show(&plan.scenes);
        plan.refusals.extend(&plan.warnings);
        let (meshes, counts) = (self.output.borrow().meshes(), self.output.borrow().counts());
        self.summary.replace(Summary {
            meshes,
            counts,
            placements: plan.placements,
            warnings: plan.refusals,
            is_provisional: false,
        });
        self.shown.replace(Rc::downgrade(shape));
        changed.into_iter().for_each(|mut mesh| mesh.emit_changed());
        self.output.borrow_mut().announced(&mut node);
        self.settle_children();
        self.is_building.set(false);

        if Engine::singleton().is_editor_hint() {
            let warnings = self.warnings();
            if self.announced_warnings.replace(warnings.clone()) != warnings {
                node.update_configuration_warnings();
            }
        }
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
