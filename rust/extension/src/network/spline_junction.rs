use std::cell::{Cell, RefCell};

use godot::classes::notify::Node3DNotification;
use godot::classes::{IMarker3D, Marker3D};
use godot::prelude::*;
use splineworks_path::Warnings;
use splineworks_roads::{ArmName, ArmRef, Control, JunctionRules, Marker};
use splineworks_scheduler::Change;

use super::{Bans, Network};
use crate::control::relative_transform;
use crate::convert::{choice, vec3, vector3};
use crate::inspected::inspected;
use crate::properties::List;
use crate::schedule;
use crate::spline::network_above;

inspected! {
    /// Overrides the junction of its `SplineNetwork` that is nearest to it, within its `reach`. Junctions need none to appear.
    pub struct SplineJunction: Marker3D {
        /// Switch off to leave the roads unjoined there.
        #[export]
        enabled: bool = true,
        /// The furthest that its junction may be. With none that near, it overrides nothing and has a warning.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        reach: f64 = 20.0,
        /// The radius of its kerbs. A negative value uses the network's.
        #[export(range = (-1.0, 30.0, 0.01, or_greater, suffix = "m"))]
        kerb_radius: f64 = -1.0,
        /// Above zero, the outer radius of a roundabout. At a dead end it makes a turning circle. It has an island if
        /// there is room inside a ring that is three quarters as wide as the widest road, and at least 5 m.
        #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
        roundabout_radius: f64 = 0.0,
        /// How traffic is controlled, and the line across the lesser arms if their style has `SplineMarkings`: one of the `MARKINGS_` constants.
        #[export]
        markings: i32 = 0 => (hint = ENUM, hint_string = "Give Way,Stop,None,Lights"),
        /// Switch off to leave out the crossings that the roads' `SplineMarkings` ask for.
        #[export]
        crossings: bool = true,
        /// Each is from one arm to another, numbered as in `SplineNetwork.get_junctions()`. When a road comes or goes,
        /// the same turns stay banned and get their new numbers. After changing the array in place from a script, assign it
        /// again.
        #[export]
        banned_turns: List<Vector2i> = List::default(),
    }

    state {
        #[var(get = _get_banned_arms, set = _set_banned_arms, usage_flags = [STORAGE])]
        _banned_arms: PhantomVar<VarArray>,
        bans: RefCell<Bans>,
        /// Its junction's position in the network's space, or why it has none. None until the network says.
        place: Cell<Option<Result<Vector3, &'static str>>>,
    }

    api {
        /// A dashed line.
        #[constant]
        const MARKINGS_GIVE_WAY: i32 = 0;
        /// An unbroken line, at which drivers stop.
        #[constant]
        const MARKINGS_STOP: i32 = 1;
        /// No line. The lesser arms still give way.
        #[constant]
        const MARKINGS_NONE: i32 = 2;
        /// Traffic lights, and a stop line on every arm.
        #[constant]
        pub const MARKINGS_LIGHTS: i32 = 3;

        #[func]
        fn _get_banned_arms(&self) -> VarArray {
            self.bans.borrow().to_saved(&self.base().clone().upcast())
        }

        #[func]
        fn _set_banned_arms(&mut self, saved: VarArray) {
            self.bans.replace(Bans::Saved(saved));
            self.tell_network();
        }

        // Its junction's position in the network's space, as of the last query or build. Infinite if it has none.
        #[func]
        fn _get_place(&self) -> Vector3 {
            self.place.get().and_then(Result::ok).unwrap_or(Vector3::INF)
        }
    }
}

impl SplineJunction {
    pub(super) fn read(this: &Gd<Self>, network: &Gd<Node3D>) -> Marker {
        let (own, controls) = (this.bind(), [Control::GiveWay, Control::Stop, Control::Unmarked, Control::Lights]);
        let rules = JunctionRules {
            enabled: own.enabled,
            kerb_radius: own.kerb_radius,
            roundabout_radius: own.roundabout_radius,
            control: choice("markings", own.markings, &controls, &mut Warnings::default()),
            crossings: own.crossings,
            banned_turns: own.turns(),
        };
        Marker {
            name: this.get_name().to_string(),
            position: vec3(relative_transform(this, network).origin).as_dvec3(),
            reach: own.reach,
            rules,
        }
    }

    fn turns(&self) -> Vec<[ArmRef; 2]> {
        self.bans.borrow_mut().turns(&self.base().clone().upcast(), &self.banned_turns.0)
    }

    /// Takes its junction's position, or why it has none. Returns its banned turns, which with `arms` it may now know by name.
    pub(super) fn set_junction(
        &self,
        place: Result<glam::DVec3, &'static str>,
        arms: Option<Vec<ArmName>>,
    ) -> Vec<[ArmRef; 2]> {
        let place = place.map(|position| vector3(position.as_vec3()));
        if self.place.replace(Some(place)).and_then(Result::err) != place.err() {
            self.base().clone().call_deferred("update_configuration_warnings", &[]);
        }
        if let Some(arms) = arms {
            self.bans.borrow_mut().name(&self.banned_turns.0, &arms);
            if let Some(numbers) = self.bans.borrow().numbers(&arms).filter(|numbers| *numbers != self.banned_turns.0) {
                let mut shown = self.banned_turns.0.clone();
                shown.clear();
                shown.extend_array(&numbers);
            }
        }
        self.turns()
    }

    fn network(&self) -> Option<InstanceId> {
        network_above(&self.base())
    }

    fn tell_network(&self) {
        if let Some(network) = self.network() {
            schedule::post(network, Change::Settings);
        }
    }

    fn edited(&mut self, property: &str, _differs: bool) {
        self.tell_network();
        if property == "banned_turns" {
            // It is renumbered in place, which must not reach the caller's array or an undo's.
            self.banned_turns = List(self.banned_turns.0.duplicate_shallow());
            self.bans.replace(Bans::Numbered);
            self.name_bans();
        }
    }

    /// The numbers are those of the junction as it is now, even if a road is added later in this frame.
    fn name_bans(&mut self) {
        let is_numbered = matches!(*self.bans.borrow(), Bans::Numbered) && !self.banned_turns.0.is_empty();
        let network = self.network().and_then(schedule::find::<Network>);
        let is_live = network.as_ref().and_then(|network| network.node()).is_some_and(|node| node.is_node_ready());
        if let (true, Some(network)) = (is_numbered && is_live, network) {
            let _allows_calls_back = self.base_mut();
            network.update_markers();
        }
    }
}

#[godot_api]
impl IMarker3D for SplineJunction {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification::*;
        if what == PARENTED {
            self.base_mut().set_notify_transform(true);
            self.base_mut().set_notify_local_transform(true);
        }
        if matches!(what, PARENTED | UNPARENTED | ENTER_TREE | EXIT_TREE | TRANSFORM_CHANGED | LOCAL_TRANSFORM_CHANGED)
        {
            self.tell_network();
        }
        if what == ENTER_TREE {
            self.name_bans();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        match (self.network(), self.place.get()) {
            (None, _) => ["It overrides nothing. Put it under a SplineNetwork.".into()].into(),
            (Some(_), Some(Err(cause))) => [GString::from(&format!("It {cause}"))].into(),
            (Some(_), _) => PackedStringArray::new(),
        }
    }
}
