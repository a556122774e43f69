//! Runs a simulated cable for its pipe. Time passes when the pipe is read, so that its ends are always where their nodes are.
//!
//! While the cable is awake, the node's internal processing has it read in every frame. Asleep, nothing runs.

use std::cell::Cell;
use std::sync::Arc;

use glam::{Affine3A, DVec3};
use godot::classes::Engine;
use godot::prelude::*;
use splineworks_mesh::scale_of;
use splineworks_path::{Bounds, ControlPoints, MAX_SIZE, Problem, Result, Warnings};
use splineworks_pipes::{Cable, CableRules, Obstacle};
use splineworks_scheduler::Change;

use super::PipeKind;
use crate::control::{Watch, differ};
use crate::convert::{affine, vec3};
use crate::physics::space_of;
use crate::spline::Spline;
use crate::world::Surroundings;
use crate::{internal, schedule};

/// Physics frames from one survey to the next.
const SURVEY_FRAMES: u32 = 20;
/// Colliders that enter the tree with a cable, such as CSG's, take this many physics frames to be there.
const SETTLING_FRAMES: u32 = 3;
/// Metres. A survey reaches this far beyond the cable, and is made again when the cable has gone half of that.
const SURVEY_MARGIN: f32 = 2.0;

/// What outlives the pipe's settings.
#[derive(Default)]
pub struct Simulation {
    /// It is lent out whole, so that no borrow is held over a call to the engine.
    running: Cell<Option<Box<Running>>>,
    has_new_settings: Cell<bool>,
}

/// A body that a sleeping cable lies on.
struct Support {
    watch: Watch,
    transform: Transform3D,
}

struct Running {
    cable: Cable,
    /// The `sag` and `rest_length` that gave the `lengths`.
    slack: [f64; 2],
    lengths: Vec<f64>,
    surroundings: Surroundings,
    /// Why the last survey failed.
    problem: Option<Problem>,
    physics_frames: u32,
    supports: Vec<Support>,
    /// Seconds that have passed, and are not yet simulated.
    owed: f64,
    /// The last frames for which time was simulated, and was added to `owed`.
    simulated_frame: u64,
    owed_frame: u64,
}

/// A cable's points and rules, in the world.
pub(super) struct Pinned {
    pub to_world: Affine3A,
    pub pins: Vec<DVec3>,
    pub rules: CableRules,
}

impl PipeKind {
    pub(super) fn pinned(&self, node: &Gd<Node3D>, points: &ControlPoints, warnings: &mut Warnings) -> Result<Pinned> {
        let to_world = affine(node.get_global_transform());
        let lap = points.positions.iter().chain(points.positions.first().filter(|_| points.closed));
        let pins: Vec<DVec3> = lap.map(|point| to_world.as_daffine3().transform_point3(point.as_dvec3())).collect();
        if !(to_world.inverse().is_finite() && pins.iter().all(|pin| pin.length() < MAX_SIZE)) {
            return Err(Problem::new("it is not simulated, because it is flattened or too far from the origin."));
        }
        let gravity = self.gravity.map_or(DVec3::ZERO, |gravity| vec3(gravity.0).as_dvec3());
        let radius = self.reach() * scale_of(to_world);
        Ok(Pinned { to_world, pins, rules: self.pipe.cable_rules(gravity, radius.into(), warnings)? })
    }

    /// Returns the obstacles that are new. Simulated cables pass through each other, or they would climb for ever.
    pub(super) fn survey(
        &self,
        node: &Gd<Node3D>,
        surroundings: &mut Surroundings,
        bounds: Bounds,
    ) -> Result<Vec<Obstacle>> {
        let counts = |collider: &Variant| {
            let parent = collider.try_to::<Gd<Node>>().ok().filter(|body| body.has_meta(internal::GENERATED));
            let spline = parent.and_then(|body| schedule::find::<Spline>(body.get_parent()?.instance_id()));
            spline.is_none_or(|spline| {
                spline.id != node.instance_id()
                    && spline.reader.input().kind_as::<Self>().is_none_or(|kind| !kind.pipe.simulated)
            })
        };
        surroundings.survey(node, bounds.grown(SURVEY_MARGIN), mask_of(node), counts)
    }
}

impl Simulation {
    pub fn note_new_settings(&self) {
        self.has_new_settings.set(true);
    }

    /// Gives the points the cable's shape as it is now, if it is simulated.
    pub(super) fn shape(
        &self,
        kind: &PipeKind,
        node: &Gd<Node3D>,
        points: &mut Arc<ControlPoints>,
        warnings: &mut Warnings,
    ) {
        let old = self.running.take();
        let is_wanted = kind.pipe.simulated && !points.is_curve3d && points.positions.len() > 1;
        if !is_wanted || !node.is_inside_tree() || Engine::singleton().is_editor_hint() {
            return;
        }
        let was_asleep = old.as_ref().is_none_or(|old| old.cable.is_asleep());
        let advanced = kind.pinned(node, points, warnings).and_then(|pinned| {
            let mut running = match old.filter(|old| old.cable.pins().len() == pinned.pins.len()) {
                Some(old) => old,
                None => Running::start(kind, node, points, &pinned)?,
            };
            if self.has_new_settings.take() {
                running.take_settings(kind, node, points, &pinned)?;
            }
            running.advance(kind, node, &pinned);
            Arc::make_mut(points).cable = Some(running.cable.shape(pinned.to_world.as_daffine3().inverse()).into());
            Ok(running)
        });
        match advanced {
            Ok(mut running) => {
                if was_asleep && !running.cable.is_asleep() {
                    running.physics_frames = 0;
                    set_processing(node, true);
                }
                running.problem.iter().for_each(|problem| warnings.add(problem.clone()));
                self.running.set(Some(running));
            }
            Err(problem) => warnings.add(problem),
        }
    }

    pub(super) fn process(&self, spline: &Spline, node: &Gd<Node3D>) {
        let Some(mut running) = self.running.take() else { return set_processing(node, false) };
        if running.cable.is_asleep() {
            set_processing(node, false);
            running.watch_supports(spline);
        } else {
            running.owed += node.get_process_delta_time();
            running.owed_frame = Engine::singleton().get_process_frames();
            if running.simulated_frame != running.owed_frame {
                spline.post(Change::Place);
            }
        }
        self.running.set(Some(running));
    }

    pub(super) fn physics_process(&self, kind: &PipeKind, node: &Gd<Node3D>) {
        let Some(mut running) = self.running.take() else { return };
        running.look_around(kind, node);
        self.running.set(Some(running));
    }
}

fn mask_of(node: &Gd<Node3D>) -> u32 {
    node.get("collision_mask").try_to().unwrap_or_default()
}

fn set_processing(node: &Gd<Node3D>, is_on: bool) {
    node.clone().set_process_internal(is_on);
    node.clone().set_physics_process_internal(is_on);
}

impl Running {
    fn start(kind: &PipeKind, node: &Gd<Node3D>, points: &ControlPoints, pinned: &Pinned) -> Result<Box<Self>> {
        let frame = Engine::singleton().get_process_frames();
        let mut running = Box::new(Self {
            cable: Cable::hung(&[], &[], pinned.rules, &[]),
            slack: [kind.pipe.sag, kind.pipe.rest_length],
            lengths: kind.pipe.span_lengths(points, pinned.to_world)?,
            surroundings: Surroundings::default(),
            problem: None,
            physics_frames: 0,
            supports: Vec::new(),
            owed: 0.0,
            simulated_frame: frame,
            owed_frame: frame,
        });
        running.hang(kind, node, &pinned.pins);
        Ok(running)
    }

    /// If the world cannot be asked now, the last survey serves, and the next physics frame finds what it runs through.
    fn hang(&mut self, kind: &PipeKind, node: &Gd<Node3D>, pins: &[DVec3]) {
        let rules = self.cable.rules;
        if space_of(node).is_some() {
            self.problem = kind.survey(node, &mut self.surroundings, Cable::reach(pins, &self.lengths, &rules)).err();
        }
        self.cable = Cable::hung(pins, &self.lengths, rules, &self.surroundings.obstacles);
    }

    fn take_settings(
        &mut self,
        kind: &PipeKind,
        node: &Gd<Node3D>,
        points: &ControlPoints,
        pinned: &Pinned,
    ) -> Result<()> {
        let slack = [kind.pipe.sag, kind.pipe.rest_length];
        self.cable.rules = pinned.rules;
        if std::mem::replace(&mut self.slack, slack) != slack {
            self.lengths = kind.pipe.span_lengths(points, pinned.to_world)?;
        }
        if !self.cable.set_lengths(&self.lengths) {
            self.hang(kind, node, &pinned.pins);
        }
        Ok(())
    }

    fn advance(&mut self, kind: &PipeKind, node: &Gd<Node3D>, pinned: &Pinned) {
        let frame = Engine::singleton().get_process_frames();
        let mut seconds = 0.0;
        if self.cable.is_asleep() {
            self.owed = 0.0;
            if self.supports.iter().any(Support::has_moved) || self.surroundings.mask != mask_of(node) {
                self.cable.wake();
            }
        } else if self.simulated_frame != frame {
            // A reading that comes before the node is processed takes the frame's time early, so that one build will do.
            let early =
                if self.owed_frame != frame && node.can_process() { node.get_process_delta_time() } else { 0.0 };
            seconds = std::mem::replace(&mut self.owed, -early) + early;
            self.simulated_frame = frame;
        }
        self.cable.rules = pinned.rules;
        if self.cable.is_teleported(&pinned.pins, seconds) {
            self.hang(kind, node, &pinned.pins);
        }
        self.cable.advance(seconds, &pinned.pins, &self.surroundings.obstacles);
    }

    fn look_around(&mut self, kind: &PipeKind, node: &Gd<Node3D>) {
        self.physics_frames += 1;
        let bounds = self.cable.bounds();
        // Each cable has its own turn, so that many do not all survey in one frame.
        let is_its_turn =
            (self.physics_frames + node.instance_id().to_i64() as u32 % SURVEY_FRAMES).is_multiple_of(SURVEY_FRAMES);
        let is_covered = self.surroundings.region.covers(&bounds.grown(0.5 * SURVEY_MARGIN));
        if is_covered && !is_its_turn && self.physics_frames > SETTLING_FRAMES {
            return self.surroundings.follow();
        }
        match kind.survey(node, &mut self.surroundings, bounds) {
            Ok(new) if self.cable.runs_through(&new) => {
                let pins = self.cable.pins().to_vec();
                self.hang(kind, node, &pins);
            }
            surveyed => self.problem = surveyed.err(),
        }
    }

    /// Forgets the shapes too, which may have changed by the time that it wakes.
    fn watch_supports(&mut self, spline: &Spline) {
        let mut nodes: Vec<_> =
            self.cable.supports().filter_map(|index| *self.surroundings.nodes.get(index)?).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let bodies = nodes.into_iter().filter_map(|id| Gd::<Node3D>::try_from_instance_id(id).ok());
        let support = |body: Gd<Node3D>| {
            let watch = Watch::new(body.instance_id(), spline.id);
            let [watcher, watched] = watch.ids();
            internal::attach(watcher, watched);
            Support { watch, transform: body.get_global_transform() }
        };
        self.supports = bodies.filter(|body| body.is_inside_tree()).map(support).collect();
        self.surroundings.forget_shapes();
    }
}

impl Support {
    fn has_moved(&self) -> bool {
        let body = Gd::<Node3D>::try_from_instance_id(self.watch.watched).ok().filter(|body| body.is_inside_tree());
        body.is_none_or(|body| differ(body.get_global_transform(), self.transform))
    }
}
