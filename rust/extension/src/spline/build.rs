//! Turns a spline's current shape into what it shows.

use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;
use splineworks_geometry::Shown;

use super::Spline;
use super::fitted::Fitted;
use super::job::{Built, Job};
use super::queries::Summary;
use super::shape::Shape;
use crate::surfaces::Stream;

/// How long edits must pause for before the work that they put off is done.
const PAUSE: Duration = Duration::from_millis(250);

/// A spline that has changed for this many frames in a row is likely to go on.
const FRAMES_BEFORE_STREAMING: u64 = 4;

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
            let input = self.shape().input.clone();
            // With no forerunner, the path is measured in full too.
            let shape = self.shape.borrow_mut().insert(Shape::new(input, None)).clone();
            self.build(&shape, self.fitted(&shape), Vec::new(), Pace::Whole);
        }
    }

    /// The mesh stays away until something changes.
    pub fn clear(&self) {
        if !self.is_building.get() {
            self.world_checks.set(0);
            self.pending.take();
            self.shows_nothing.set(self.is_switched_off());
            let shape = self.shape();
            self.show(&shape, self.fitted(&shape), Built::nothing(), false, Pace::Whole);
        }
    }

    pub(super) fn has_built(&self) -> bool {
        !self.shown.borrow().ptr_eq(&Weak::new())
    }

    pub(super) fn is_shown(&self, shape: &Rc<Shape>) -> bool {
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
        // A threaded build is let finish, or a continuous drag would never show.
        if self.is_building.get() || (pace == Pace::Live && self.pending.borrow().is_some()) {
            return;
        }
        let fitted = self.fitted(&shape);
        let is_same = |shown: &Fitted| {
            shown.attachments == fitted.attachments && shown.sources.warnings == fitted.sources.warnings
        };
        if self.is_shown(&shape) && is_same(&self.shown_fitted.borrow()) {
            return;
        }
        // The old mesh is a better stand-in than one that has not met the ground.
        if self.has_built() && shape.input.snapshot.rests_on_world() && self.measured(&shape).is_provisional {
            return self.check_world_for(1);
        }
        let shown = self.output.borrow().shown();
        self.build(&shape, fitted, shown, pace);
    }

    pub(super) fn job(&self, shape: &Shape, fitted: &Fitted, shown: Vec<Shown>) -> Job {
        let snapshot = &shape.input.snapshot;
        let is_clean = |summary: &Summary| summary.warnings.is_empty() && !summary.has_live_scenes;
        Job {
            recipe: snapshot.recipe.clone(),
            options: snapshot.options,
            attachments: fitted.attachments.clone(),
            in_the_air: shape.in_the_air.clone(),
            in_the_world: snapshot.rests_on_world().then(|| self.measured(shape)),
            shown,
            shown_is_clean: is_clean(&self.summary.borrow())
                && self.shown_fitted.borrow().attachments == fitted.attachments,
        }
    }

    /// Chunks that come out as those `shown` are left as they are.
    fn build(&self, shape: &Rc<Shape>, fitted: Fitted, shown: Vec<Shown>, pace: Pace) {
        self.is_building.set(true);
        self.pending.take();
        let job = self.job(shape, &fitted, shown);
        let is_provisional = job.in_the_world.as_ref().is_some_and(|measured| measured.is_provisional);
        if is_provisional {
            self.check_world_for(1);
        }
        if self.is_live.get() {
            self.watch_nodes(&shape.input);
        }
        let is_off = self.is_switched_off();
        if pace == Pace::Live && self.switches.get().threaded && !is_off && !is_provisional {
            self.pending.replace(Some((shape.clone(), fitted, job.start())));
            self.is_building.set(false);
            return self.call_at("process_frame", "_poll_spline");
        }
        self.shows_nothing.set(is_off);
        self.show(shape, fitted, if is_off { Built::nothing() } else { job.run() }, is_provisional, pace);
        self.emit_rebuilt();
    }

    /// Called each frame for as long as a build is on another thread, or work has been put off.
    pub fn poll(&self) {
        let finished = self.pending.borrow_mut().take_if(|(_, _, pending)| pending.is_done() && self.is_live.get());
        if let Some((shape, fitted, pending)) = finished {
            self.shows_nothing.set(false);
            self.show(&shape, fitted, pending.take(), false, Pace::Live);
            self.emit_rebuilt();
            self.look_again();
        }
        // One slow frame is no pause.
        let is_still =
            || self.motion.get().is_none_or(|(frame, _)| Engine::singleton().get_process_frames() > frame + 1);
        if self.last_edit.get().is_some_and(|edit| (edit.elapsed() >= PAUSE && is_still()) || !self.is_live.get())
            && !self.is_building.replace(true)
        {
            self.settle_all();
            self.is_building.set(false);
        }
        if self.pending.borrow().is_some() || self.last_edit.get().is_some() {
            self.call_at("process_frame", "_poll_spline");
        }
    }

    fn show(&self, shape: &Rc<Shape>, fitted: Fitted, mut built: Built, is_provisional: bool, pace: Pace) {
        self.is_building.set(true);
        let mut node = self.node();
        let min_chunks = if is_provisional { self.saved_chunk_count() } else { 1 };
        let (in_editor, frame) = (Engine::singleton().is_editor_hint(), Engine::singleton().get_process_frames());
        let moving_frames = self
            .motion
            .get()
            .filter(|&(last, _)| pace == Pace::Live && last + 1 == frame)
            .map_or(0, |(_, count)| count + 1);
        self.motion.set(Some((frame, moving_frames)));
        let streams = moving_frames >= FRAMES_BEFORE_STREAMING && !in_editor && Stream::is_possible();
        self.output.borrow_mut().show(&mut node, &mut built, &shape.input.snapshot.body, min_chunks, streams);
        let mut plan = built.plan;
        let mut kept = std::mem::take(&mut self.summary.borrow_mut().placements);
        kept.retain(|placement| built.kept_length > 0.0 && placement.distance < built.kept_length);
        kept.append(&mut plan.placements);
        self.live_scenes.borrow_mut().show(&plan.scenes);
        plan.refusals.extend(&plan.warnings);
        let (meshes, counts) = (self.output.borrow().meshes(), self.output.borrow().counts());
        let has_live_scenes = !plan.scenes.is_empty();
        self.summary.replace(Summary {
            meshes,
            counts,
            placements: kept,
            warnings: plan.refusals,
            is_provisional,
            has_live_scenes,
            route_problem: None,
        });
        self.shown.replace(Rc::downgrade(shape));
        let signals = fitted.sources.signals();
        self.listen(&self.shown_fitted.replace(fitted).sources.signals(), &signals);
        // In the editor, picking and collision cost far more than the mesh does.
        if streams || (in_editor && pace == Pace::Live) {
            self.last_edit.set(Some(Instant::now()));
            self.call_at("process_frame", "_poll_spline");
            self.settle(in_editor);
        } else {
            self.settle_all();
        }
        self.settle_children();
        self.is_building.set(false);

        if in_editor {
            let warnings = self.warnings();
            if self.announced_warnings.replace(warnings.clone()) != warnings {
                node.update_configuration_warnings();
            }
        }
    }

    fn settle_all(&self) {
        self.last_edit.set(None);
        self.output.borrow_mut().end_streams();
        self.settle(false);
    }

    fn settle(&self, can_wait: bool) {
        if !can_wait {
            self.output.borrow_mut().update_collision();
        }
        let changed = self.output.borrow_mut().announce(can_wait);
        changed.into_iter().for_each(|mut mesh| mesh.emit_changed());
        self.output.borrow_mut().announced(&mut self.node());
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
