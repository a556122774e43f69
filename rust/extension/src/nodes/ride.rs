//! How a follower moves. This is kept outside the node, since to bind a node costs more than to move it.
//!
//! Any engine call may run a script that edits the follower, so nothing stays borrowed across one.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use splineworks_path::{Mount, Passing, SegmentedPath};

use super::carried_bodies::CarriedBodies;
use crate::convert::{affine, transform, vec3, vector3};
use crate::network::Network;
use crate::spline::Spline;

/// A scale that is read back from a transform is off by less than this.
const SCALE_NOISE: f32 = 1e-5;

#[derive(Clone, Copy, Default)]
pub struct Motion {
    pub speed: f64,
    pub loops: bool,
    pub mount: Mount,
    pub follows_lanes: bool,
    pub spacing: f64,
}

/// The spline that a follower is on.
#[derive(Clone)]
pub struct Track {
    pub spline: Rc<Spline>,
    pub is_parent: bool,
}

/// What a driver was doing when it left the tree.
#[derive(Clone, Copy)]
pub struct Paused {
    pub transform: Transform3D,
    pub goal: Option<glam::DVec3>,
}

#[derive(Default)]
pub struct Ride {
    pub distance: Cell<f64>,
    pub motion: Cell<Motion>,
    pub track: RefCell<Option<Track>>,
    pub network_above: Cell<Option<InstanceId>>,
    /// The network whose traffic it has joined.
    pub driving_in: RefCell<Option<Rc<Network>>>,
    pub paused: Cell<Option<Paused>>,
    pub carried_bodies: RefCell<Rc<CarriedBodies>>,
    /// What it has passed, until the node's `_tell` emits the signals.
    pub pending_signals: RefCell<Vec<Passing>>,
    /// The node's scale, rounded. As read back from its transform it would creep with every move, and every save.
    scale: Cell<Vec3>,
}

impl Ride {
    pub fn track(&self) -> Option<Track> {
        self.track.borrow().clone()
    }

    /// None if there is no path.
    pub fn spline_path(&self, node: &mut Gd<Node3D>) -> Option<Arc<SegmentedPath>> {
        let spline = self.track()?.spline;
        if spline.is_freed() {
            godot_error!("SplineFollower {}: its spline was freed, so it stays where it is.", node.get_name());
            node.call("_find_track", &[]);
            return None;
        }
        Some(spline.reported_path()).filter(|spline_path| !spline_path.is_empty())
    }

    pub fn place(&self, node: &mut Gd<Node3D>, is_jump: bool) {
        if self.paused.get().is_none()
            && self.stand_in_lane(node, is_jump).is_none()
            && let Some(spline_path) = self.spline_path(node)
        {
            self.stand(node, &spline_path, is_jump);
        }
    }

    /// Follows a set of `distance`.
    pub fn go_to(&self, node: &mut Gd<Node3D>, goal: f64) {
        self.leave_traffic(node.instance_id());
        let from = self.distance.replace(goal);
        let Some(spline_path) = self.spline_path(node) else { return };
        if !node.is_inside_tree() {
            // In a copy that is being made, the points after it are not yet in their places.
            return self.stand(node, &spline_path, true);
        }
        let (length, loops, mut by) = (spline_path.length(), self.motion.get().loops, goal - from);
        let laps = loops && spline_path.is_closed();
        if laps {
            by -= (by / length).round() * length;
        }
        // Without wrapping, a step that lands on the end stays there.
        let wraps = loops && !(0.0..=length).contains(&goal);
        let is_jump = by.abs() > 0.5 * length || self.travel(node, &spline_path, from, by, wraps || laps);
        self.distance.set(if wraps { goal.rem_euclid(length) } else { goal.clamp(0.0, length) });
        self.stand(node, &spline_path, is_jump);
    }

    pub fn advance(&self, node: &mut Gd<Node3D>, spline_path: &SegmentedPath, seconds: f64) {
        let Motion { speed, loops, .. } = self.motion.get();
        let is_jump = self.travel(node, spline_path, self.distance.get(), speed * seconds, loops);
        self.stand(node, spline_path, is_jump);
    }

    /// True if it has jumped from one end to the other. The signals are deferred, so that a handler may edit anything.
    fn travel(&self, node: &mut Gd<Node3D>, spline_path: &SegmentedPath, from: f64, by: f64, loops: bool) -> bool {
        let mut passed = Vec::new();
        self.distance.set(spline_path.travel(from, by, loops, |passing| passed.push(passing)));
        let has_jumped = loops && !spline_path.is_closed() && passed.contains(&Passing::End);
        if !passed.is_empty()
            && let Some(track) = self.track()
        {
            let input = track.spline.reader.input();
            let own = passed.into_iter().filter_map(|passing| match passing {
                Passing::Point(point) => input.own_point(point).map(Passing::Point),
                Passing::End => Some(passing),
            });
            self.queue_signals(node, own);
        }
        has_jumped
    }

    pub fn queue_signals(&self, node: &mut Gd<Node3D>, passed: impl Iterator<Item = Passing>) {
        if ["point_passed", "end_reached"].iter().any(|&signal| node.has_connections(signal)) {
            // One call for them all, or the engine's queue could overflow.
            if self.pending_signals.borrow().is_empty() {
                node.call_deferred("_tell", &[]);
            }
            self.pending_signals.borrow_mut().extend(passed);
        }
    }

    fn stand(&self, node: &mut Gd<Node3D>, spline_path: &SegmentedPath, is_jump: bool) {
        let frame = spline_path.ride(spline_path.wrap(self.distance.get()), &self.motion.get().mount);
        let Some((frame, track)) = frame.zip(self.track()) else { return };
        let space = if track.is_parent { None } else { track.spline.node() };
        self.pose(node, frame, space.map(Gd::upcast), is_jump);
    }

    /// Gives the node a frame that is in another's `space`, or with none in its parent's.
    pub fn pose(&self, node: &mut Gd<Node3D>, frame: Affine3A, space: Option<Gd<Node3D>>, is_jump: bool) {
        let scale = vec3(node.get_scale());
        if !self.scale.get().abs_diff_eq(scale, SCALE_NOISE) {
            self.scale.set(scale.map(to_five_digits));
        }
        let scale = self.scale.get();
        if space.is_none() {
            node.set_transform(transform(frame * Affine3A::from_scale(scale)));
        } else if let Some(space) = space.filter(|each| each.is_inside_tree() && node.is_inside_tree()) {
            let (_, rotation, position) =
                (affine(space.get_global_transform()) * frame).to_scale_rotation_translation();
            node.set_global_transform(transform(Affine3A::from_rotation_translation(rotation.normalize(), position)));
            node.set_scale(vector3(scale));
        }
        if is_jump && node.is_inside_tree() {
            node.reset_physics_interpolation();
            let bodies = self.carried_bodies.borrow().clone();
            bodies.jump();
        }
    }
}

fn to_five_digits(number: f32) -> f32 {
    let unit = 10f64.powf(f64::from(number).abs().log10().floor() - 4.0);
    if unit.is_normal() { ((f64::from(number) / unit).round() * unit) as f32 } else { number }
}
