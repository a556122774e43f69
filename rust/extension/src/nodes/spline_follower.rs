use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, MeshInstance3D};
use godot::prelude::*;
use splineworks_geometry::{Chain, Mount, Passing};

use super::cargo::Cargo;
use super::find_spline;
use crate::convert::{affine, transform, vec2, vec3};
use crate::inspected::inspected;
use crate::properties::NodeRef;
use crate::spline::Spline;

inspected! {
    /// A node that rides along a spline, with -Z forward. It is never a control point.
    ///
    /// Give it a `speed`, or key its `distance`. It moves in the physics step if it is interpolated or carries an
    /// `AnimatableBody3D`, and otherwise once a frame.
    pub struct SplineFollower: Node3D {
        /// The spline to follow. Empty is its parent.
        #[export]
        spline: NodeRef<MeshInstance3D> = NodeRef::NONE => (hint = NODE_TYPE, hint_string = "PipeSpline,MeshSpline"),
        /// How far along the path it is. A change of over half the length is a jump, which emits no signal.
        #[export(range = (0.0, 100.0, 0.001, or_greater, or_less, hide_slider, suffix = "m"))]
        distance: f64 = 0.0,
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
        /// At an end, it starts again from the other. When off, it stops there.
        #[export]
        r#loop: bool = true => (rename = loop),
    }
    state {
        track: Option<Track>,
        /// The numbers as they were before the last set, which a NaN is undone to.
        accepted: Option<[f64; 6]>,
        untold: Vec<Passing>,
        cargo: Cargo,
        #[init(val = Vec3::ONE)]
        scale: Vec3,
    }
    api {
        /// Emitted when it reaches the end that it was heading for, or completes a lap of a closed path.
        #[signal]
        fn end_reached();

        /// Emitted for each control point that it passes, in either direction.
        #[signal]
        fn point_passed(index: i64);

        #[func]
        fn _place(&mut self) {
            self.place(false);
        }

        #[func(gd_self)]
        fn _tell(mut this: Gd<Self>) {
            let untold = std::mem::take(&mut this.bind_mut().untold);
            for passing in untold {
                match passing {
                    _ if !this.is_instance_valid() => break,
                    Passing::Point(index) => this.signals().point_passed().emit(index as i64),
                    Passing::End => this.signals().end_reached().emit(),
                }
            }
        }

        #[func(gd_self)]
        fn _transfer(mut this: Gd<Self>, spline: Gd<MeshInstance3D>, distance: f64) {
            let old = this.bind_mut().put_on(&spline, distance);
            if old != Some(spline.instance_id()) && this.get_parent().map(|parent| parent.instance_id()) == old {
                this.reparent_ex(&spline).keep_global_transform(false).done();
            }
            this.bind_mut().find_track();
            this.bind_mut().place(false);
        }
    }
}

/// The spline that it is on.
struct Track {
    spline: Rc<Spline>,
    is_parent: bool,
}

impl SplineFollower {
    fn numbers(&self) -> [f64; 6] {
        [self.distance, self.speed, self.across, self.offset.x.into(), self.offset.y.into(), self.wheelbase]
    }

    fn edited(&mut self, property: &str, _differs: bool) {
        let before @ [distance, speed, across, x, y, wheelbase] =
            self.accepted.unwrap_or([0.0, 0.0, 0.5, 0.0, 0.0, 0.0]);
        if !self.numbers().iter().all(|number| number.abs() <= 1e15) {
            (self.distance, self.speed, self.across) = (distance, speed, across);
            (self.offset, self.wheelbase) = (Vector2::new(x as f32, y as f32), wheelbase);
            return godot_error!("SplineFollower: {property} must be finite, and not NaN. It is left as it was.");
        }
        self.accepted = Some(self.numbers());
        match property {
            "distance" => self.go_from(before[0]),
            "speed" => self.choose_callback(),
            "spline" => {
                self.find_track();
                self.place(true);
            }
            _ => self.place(false),
        }
    }

    /// Returns the spline that it was on.
    fn put_on(&mut self, spline: &Gd<MeshInstance3D>, distance: f64) -> Option<InstanceId> {
        if self.spline.is_set() {
            Var::var_set(&mut self.spline, Some(spline.clone()));
        }
        self.distance = distance;
        self.accepted = Some(self.numbers());
        self.track.as_ref().map(|track| track.spline.id)
    }

    fn find_track(&mut self) {
        self.leave_track();
        let parent = self.base().get_parent().map(|parent| parent.instance_id());
        let id = if self.spline.is_set() { self.spline.get().map(|node| node.instance_id()) } else { parent };
        self.track = id.and_then(find_spline).map(|spline| Track { is_parent: Some(spline.id) == parent, spline });
        self.track.iter().for_each(|track| track.spline.riders.add(self.base().instance_id()));
        self.choose_callback();
        self.base_mut().update_configuration_warnings();
    }

    fn leave_track(&mut self) {
        self.track.take().into_iter().for_each(|track| track.spline.riders.remove(self.base().instance_id()));
    }

    fn choose_callback(&mut self) {
        let in_editor = Engine::singleton().is_editor_hint();
        // Only a parent takes it along when it moves.
        let is_needed = self.track.as_ref().is_some_and(|track| !track.is_parent || self.speed != 0.0 && !in_editor);
        let is_interpolated = self.base().is_inside_tree() && self.base().is_physics_interpolated_and_enabled();
        let in_physics = !in_editor && (is_interpolated || !self.cargo.is_empty());
        self.base_mut().set_process_internal(is_needed && !in_physics);
        self.base_mut().set_physics_process_internal(is_needed && in_physics);
    }

    /// None if there is no path.
    fn chain(&mut self) -> Option<Arc<Chain>> {
        let spline = self.track.as_ref()?.spline.clone();
        if spline.is_freed() {
            godot_error!("SplineFollower {}: its spline was freed, so it stays where it is.", self.base().get_name());
            self.find_track();
            return None;
        }
        // Reading a spline can run scripts, which may ask about this node.
        let _allows_calls_back = self.base_mut();
        Some(spline.reported_chain()).filter(|chain| !chain.is_empty())
    }

    /// Follows a set of `distance`.
    fn go_from(&mut self, from: f64) {
        let Some(chain) = self.chain() else { return };
        let (length, mut by) = (chain.length(), self.distance - from);
        if chain.is_closed() && self.r#loop {
            by -= (by / length).round() * length;
        }
        let wraps = self.r#loop && !(0.0..=length).contains(&self.distance);
        let to = if wraps { self.distance.rem_euclid(length) } else { self.distance.clamp(0.0, length) };
        // Without wrapping, a step that lands on the end stays there.
        let is_jump =
            by.abs() > 0.5 * length || self.travel(&chain, from, by, wraps || chain.is_closed() && self.r#loop);
        self.distance = to;
        self.stand(&chain, is_jump);
    }

    fn advance(&mut self, seconds: f64) {
        let Some(chain) = self.chain() else { return };
        let by = if Engine::singleton().is_editor_hint() { 0.0 } else { self.speed * seconds };
        let is_jump = self.travel(&chain, self.distance, by, self.r#loop);
        self.stand(&chain, is_jump);
    }

    /// True if it has jumped from one end to the other. The signals are deferred, so that a handler may edit anything.
    fn travel(&mut self, chain: &Chain, from: f64, by: f64, loops: bool) -> bool {
        let mut passed = Vec::new();
        self.distance = chain.travel(from, by, loops, |passing| passed.push(passing));
        let has_jumped = loops && !chain.is_closed() && passed.contains(&Passing::End);
        let is_heard = |signal: &&str| self.base().has_connections(*signal);
        let is_told = !passed.is_empty() && ["point_passed", "end_reached"].iter().any(is_heard);
        if let Some(track) = self.track.as_ref().filter(|_| is_told) {
            let (input, is_first) = (track.spline.reader.input(), self.untold.is_empty());
            self.untold.extend(passed.into_iter().filter_map(|passing| match passing {
                Passing::Point(point) => input.own_point(point).map(Passing::Point),
                Passing::End => Some(passing),
            }));
            drop(input);
            // One call for them all, or the engine's queue could overflow.
            if is_first {
                self.base_mut().call_deferred("_tell", &[]);
            }
        }
        has_jumped
    }

    fn place(&mut self, is_jump: bool) {
        self.chain().into_iter().for_each(|chain| self.stand(&chain, is_jump));
    }

    fn stand(&mut self, chain: &Chain, is_jump: bool) {
        self.accepted = Some(self.numbers());
        let mount = Mount { across: self.across as f32, offset: vec2(self.offset), wheelbase: self.wheelbase };
        let Some((frame, track)) = chain.ride(chain.wrap(self.distance), &mount).zip(self.track.as_ref()) else {
            return;
        };
        // Reading the scale back each time would let rounding grow.
        let scale = vec3(self.base().get_scale());
        self.scale = if scale.abs_diff_eq(self.scale, 1e-4) { self.scale } else { scale };
        let scale = self.scale;
        if track.is_parent {
            self.base_mut().set_transform(transform(frame * Affine3A::from_scale(scale)));
        } else if let Some(spline) =
            track.spline.node().filter(|spline| spline.is_inside_tree() && self.base().is_inside_tree())
        {
            let (_, rotation, position) =
                (affine(spline.get_global_transform()) * frame).to_scale_rotation_translation();
            let mut base = self.base_mut();
            base.set_global_transform(transform(Affine3A::from_rotation_translation(rotation.normalize(), position)));
            base.set_scale(Vector3::from_array(scale.into()));
        }
        if is_jump && self.base().is_inside_tree() {
            self.base_mut().reset_physics_interpolation();
            self.cargo.jump();
        }
    }

    fn load_cargo(&mut self) {
        self.cargo = Cargo::default();
        if self.base().is_inside_tree() {
            self.cargo = Cargo::beneath(&self.base());
        }
        self.choose_callback();
    }

    fn tell_parent(&self) {
        let parent = self.base().get_parent().and_then(|parent| find_spline(parent.instance_id()));
        parent.into_iter().for_each(|spline| spline.riders.expect_new_order());
    }
}

#[godot_api]
impl INode3D for SplineFollower {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PROCESS => {
                let seconds = self.base().get_process_delta_time();
                self.advance(seconds);
            }
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                let seconds = self.base().get_physics_process_delta_time();
                self.advance(seconds);
            }
            Node3DNotification::PARENTED => {
                self.tell_parent();
                self.find_track();
            }
            Node3DNotification::UNPARENTED => {
                self.tell_parent();
                self.leave_track();
            }
            Node3DNotification::POST_ENTER_TREE => {
                self.load_cargo();
                self.place(true);
            }
            Node3DNotification::CHILD_ORDER_CHANGED => self.load_cargo(),
            Node3DNotification::RESET_PHYSICS_INTERPOLATION => self.choose_callback(),
            Node3DNotification::EXIT_TREE => self.cargo = Cargo::default(),
            Node3DNotification::PREDELETE => self.leave_track(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = "There is no spline to follow. Put this node under a PipeSpline or a MeshSpline, or set spline.";
        self.track.is_none().then(|| warning.into()).into_iter().collect()
    }
}
