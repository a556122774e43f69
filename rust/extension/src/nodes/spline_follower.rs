use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, MeshInstance3D};
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};
use splineworks_path::{Mount, Passing};

use super::carried_bodies::CarriedBodies;
use super::find_spline;
use super::frame_loop::Tick;
use super::ride::{Motion, Ride, Track};
use crate::convert::vec2;
use crate::inspected::inspected;
use crate::properties::NodeRef;
use crate::spline::network_above;

inspected! {
    /// A node that rides along a spline, with -Z forward. It is never a control point.
    ///
    /// Give it a `speed`, or key its `distance`. It moves in the physics tick if it is interpolated or carries an
    /// `AnimatableBody3D`, and otherwise once a frame, before any script's callback.
    ///
    /// On a road of a `SplineNetwork`, or under the network itself, a `speed` makes it drive the lanes. On track it
    /// obeys the turnouts, and a negative `speed` backs.
    pub struct SplineFollower: Node3D {
        /// The spline to follow. Empty is its parent.
        #[export]
        spline: NodeRef<MeshInstance3D> = NodeRef::NONE => (hint = NODE_TYPE, hint_string = "PipeSpline,MeshSpline"),
        /// How far along the path it is. A change of over half the length is a jump, which emits no signal.
        #[export]
        distance: DistanceProperty = DistanceProperty::default() => (hint = RANGE, hint_string = "0,100,0.001,or_greater,or_less,hide_slider,suffix:m"),
        /// Added to `distance` each second, except in the editor. Negative goes backwards.
        #[export(range = (-50.0, 50.0, 0.01, or_greater, or_less, suffix = "m/s"))]
        speed: f64 = 0.0,
        /// Where it is on the spline's width: 0 is the left edge and 1 the right.
        #[export(range = (0.0, 1.0, 0.001, or_greater, or_less))]
        across: f64 = 0.5,
        /// Moves it to the right and up, in metres.
        #[export]
        offset: Vector2 = Vector2::ZERO,
        /// Rests it on two points this far apart, as a carriage does. Zero is one point.
        #[export(range = (0.0, 30.0, 0.01, or_greater, suffix = "m"))]
        wheelbase: f64 = 0.0,
        /// At an end, it starts again from the other. When off, it stops there. A driver starts again where it first
        /// did, and a train always stops.
        #[export]
        r#loop: bool = true => (rename = loop),
        /// In a `SplineNetwork` it drives the lanes at up to `speed`, keeps its distance and gives way. `distance` and
        /// `across` then say only where it starts. When off, it keeps to its own spline.
        #[export_group(name = "Traffic")]
        #[export]
        follow_lanes: bool = true,
        /// From its middle to that of the follower in front, when both stand in a lane.
        #[export(range = (0.0, 30.0, 0.01, or_greater, suffix = "m"))]
        spacing: f64 = 6.5,
    }
    state {
        /// Unlike `is_inside_tree()`, this is already false during `EXIT_TREE`.
        is_in_tree: bool,
        tick: Option<Tick>,
    }
    api {
        /// Emitted when it reaches the end that it was heading for, or the goal of `travel_to`, or completes a lap.
        #[signal]
        fn end_reached();

        /// Emitted for each control point that it passes, in either direction.
        #[signal]
        fn point_passed(index: i64);

        /// Emitted when there is no longer a way to the goal of `travel_to`. It has given that up, and wanders.
        #[signal]
        fn route_lost();

        /// Drives to the place on the lanes that is nearest to a position in the network's space, and stops there. False,
        /// and nothing changes, if there is no way.
        #[func(gd_self)]
        fn travel_to(this: Gd<Self>, position: Vector3) -> bool {
            let ride = this.bind().ride().clone();
            ride.head_for(&mut this.upcast(), Some(position))
        }

        /// Gives up the goal of `travel_to`, and takes turns at random again, or obeys the turnouts.
        #[func(gd_self)]
        fn wander(this: Gd<Self>) {
            let ride = this.bind().ride().clone();
            ride.head_for(&mut this.upcast(), None);
        }

        /// The position that was given to `travel_to`, or `Vector3.INF` if it has no goal.
        #[func(gd_self)]
        fn get_goal(this: Gd<Self>) -> Vector3 {
            let ride = this.bind().ride().clone();
            ride.goal(this.instance_id()).map_or(Vector3::INF, |goal| crate::convert::vector3(goal.as_vec3()))
        }

        /// The number in its network of the lane that it is driving, or -1.
        #[func(gd_self)]
        fn get_lane(this: Gd<Self>) -> i64 {
            let ride = this.bind().ride().clone();
            ride.lane(this.instance_id()).map_or(-1, |lane| lane as i64)
        }

        /// Its speed now. In traffic that may be less than `speed`.
        #[func(gd_self)]
        fn get_current_speed(this: Gd<Self>) -> f64 {
            let ride = this.bind().ride().clone();
            ride.current_speed(this.instance_id())
        }

        #[func]
        fn _place(&mut self) {
            self.place(false);
        }

        #[func]
        fn _find_track(&mut self) {
            self.leave_track();
            let (id, parent) = (self.base().instance_id(), self.base().get_parent().map(|parent| parent.instance_id()));
            let spline = if self.spline.is_set() { self.spline.get().map(|node| node.instance_id()) } else { parent };
            let track = spline.and_then(find_spline).map(|spline| Track { is_parent: Some(spline.id) == parent, spline });
            if let Some(track) = &track {
                track.spline.followers.add(id, track.is_parent);
            }
            self.ride().track.replace(track);
            self.ride().network_above.set(network_above(&self.base()));
            self.accept_motion();
            self._choose_tick();
            self.base_mut().update_configuration_warnings();
        }

        #[func]
        fn _choose_tick(&mut self) {
            let in_editor = Engine::singleton().is_editor_hint();
            // Only a parent takes it along when it moves.
            let (track, moves) = (self.ride().track(), !in_editor && (self.speed != 0.0 || self.ride().is_driving()));
            let is_needed = track.map_or(moves && self.ride().network_above.get().is_some(), |track| moves || !track.is_parent);
            let tick = (self.is_in_tree && is_needed).then(|| {
                let is_physical = self.base().is_physics_interpolated_and_enabled() || !self.ride().carried_bodies.borrow().is_empty();
                if is_physical && !in_editor { Tick::Physics } else { Tick::Process }
            });
            let tick = tick.or((self.is_in_tree && self.follow_lanes && !in_editor).then_some(Tick::Parked));
            if tick != self.tick && !godot::init::is_main_thread() {
                self.base_mut().call_deferred("_choose_tick", &[]);
            } else if tick != self.tick {
                let (old, node) = (std::mem::replace(&mut self.tick, tick), self.base().clone());
                if let Some(old) = old {
                    old.remove(node.instance_id());
                }
                if let Some(tick) = tick {
                    tick.add(node, self.ride().clone());
                }
            }
        }

        #[func(gd_self)]
        fn _tell(this: Gd<Self>) {
            let pending_signals = this.bind().ride().pending_signals.take();
            for passing in pending_signals {
                match passing {
                    _ if !this.is_instance_valid() => break,
                    Passing::Point(index) => this.signals().point_passed().emit(index as i64),
                    Passing::End => this.signals().end_reached().emit(),
                }
            }
        }

        #[func(gd_self)]
        fn _transfer(mut this: Gd<Self>, spline: Gd<MeshInstance3D>, distance: f64) {
            let ride = this.bind().ride().clone();
            if this.bind().spline.is_set() {
                Var::var_set(&mut this.bind_mut().spline, Some(spline.clone()));
            }
            ride.distance.set(distance);
            if ride.track().is_some_and(|track| track.is_parent && track.spline.id != spline.instance_id()) {
                let name = this.get_name();
                this.reparent_ex(&spline).keep_global_transform(false).done();
                // If it is taken, this gives a readable one.
                this.set_name(&GString::from(&name));
            }
            this.bind_mut()._find_track();
            this.bind_mut().place(false);
        }
    }
}

/// The property `distance`. It reads from the `Ride`, which moves without binding the node.
#[derive(Default)]
pub struct DistanceProperty {
    ride: Rc<Ride>,
    /// What it was last set to.
    goal: f64,
}

impl GodotConvert for DistanceProperty {
    type Via = f64;

    fn godot_shape() -> GodotShape {
        f64::godot_shape()
    }
}

impl Var for DistanceProperty {
    type PubType = f64;

    fn var_get(field: &Self) -> f64 {
        field.ride.distance.get()
    }

    fn var_set(field: &mut Self, goal: f64) {
        field.goal = goal;
    }

    fn var_pub_get(field: &Self) -> f64 {
        Self::var_get(field)
    }

    fn var_pub_set(field: &mut Self, goal: f64) {
        Self::var_set(field, goal);
    }
}

impl Export for DistanceProperty {}

impl SplineFollower {
    fn ride(&self) -> &Rc<Ride> {
        &self.distance.ride
    }

    fn edited(&mut self, property: &str, _differs: bool) {
        let offset = [self.offset.x, self.offset.y].map(f64::from);
        let numbers = [self.distance.goal, self.speed, self.across, offset[0], offset[1], self.wheelbase, self.spacing];
        if !numbers.iter().all(|number| number.abs() <= 1e15) {
            let Motion { speed, spacing, mount: Mount { across, offset, wheelbase }, .. } = self.ride().motion.get();
            (self.distance.goal, self.speed, self.across) = (0.0, speed, across);
            (self.offset, self.wheelbase, self.spacing) = (Vector2::new(offset.x, offset.y), wheelbase, spacing);
            return godot_error!("SplineFollower: {property} must be finite, and not NaN. It is left as it was.");
        }
        self.accept_motion();
        match property {
            "distance" => {
                let (ride, goal) = (self.ride().clone(), self.distance.goal);
                ride.go_to(&mut self.base_mut(), goal);
            }
            "speed" => {
                self.ride().send_parameters(self.base().instance_id());
                self._choose_tick();
            }
            "spline" | "follow_lanes" => {
                self.ride().leave_traffic(self.base().instance_id());
                self._find_track();
                self.place(true);
            }
            _ => self.place(false),
        }
    }

    fn accept_motion(&self) {
        let mount = Mount { across: self.across, offset: vec2(self.offset), wheelbase: self.wheelbase };
        let Self { speed, r#loop: loops, follow_lanes: follows_lanes, spacing, .. } = *self;
        self.ride().motion.set(Motion { speed, loops, mount, follows_lanes, spacing });
    }

    fn leave_track(&mut self) {
        if let Some(track) = self.ride().track.take() {
            track.spline.followers.remove(self.base().instance_id());
        }
    }

    fn place(&mut self, is_jump: bool) {
        self.ride().clone().place(&mut self.base_mut(), is_jump);
    }

    fn find_carried_bodies(&mut self) {
        // The old bodies must be restored first, since the new ones may be the same.
        self.ride().carried_bodies.take();
        if self.is_in_tree {
            self.ride().carried_bodies.replace(Rc::new(CarriedBodies::beneath(&self.base())));
        }
        self._choose_tick();
    }

    fn tell_parent(&self) {
        if let Some(spline) = self.base().get_parent().and_then(|parent| find_spline(parent.instance_id())) {
            spline.followers.expect_new_order();
        }
    }
}

#[godot_api]
impl INode3D for SplineFollower {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::PARENTED => {
                self.tell_parent();
                self._find_track();
            }
            Node3DNotification::UNPARENTED => {
                self.ride().leave_traffic(self.base().instance_id());
                self.tell_parent();
                self.leave_track();
            }
            Node3DNotification::POST_ENTER_TREE | Node3DNotification::EXIT_TREE => {
                self.is_in_tree = what != Node3DNotification::EXIT_TREE;
                self.ride().network_above.set(network_above(&self.base()));
                self.find_carried_bodies();
                match self.is_in_tree {
                    true => self.place(true),
                    false => self.ride().pause(&self.base()),
                }
            }
            Node3DNotification::CHILD_ORDER_CHANGED => self.find_carried_bodies(),
            Node3DNotification::RESET_PHYSICS_INTERPOLATION => self._choose_tick(),
            Node3DNotification::PREDELETE => {
                self.ride().leave_traffic(self.base().instance_id());
                self.leave_track();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = "There is no spline to follow. Put this node under a PipeSpline, a MeshSpline or a SplineNetwork, or set spline.";
        let is_lost = self.ride().track().is_none() && self.ride().network().is_none();
        is_lost.then(|| warning.into()).into_iter().collect()
    }
}
