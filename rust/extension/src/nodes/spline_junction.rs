use godot::classes::notify::Node3DNotification;
use godot::classes::{IMarker3D, Marker3D};
use godot::prelude::*;
use splineworks_geometry::{Control, JunctionRules, Marker, Warnings};

use super::spline_network::SplineNetwork;
use crate::control::relative_transform;
use crate::convert::{choice, vec3};
use crate::inspected::inspected;
use crate::properties::List;
use crate::schedule::{self, Change};

inspected! {
    /// Overrides the junction of its `SplineNetwork` that is nearest to it. Junctions need none to appear.
    pub struct SplineJunction: Marker3D {
        /// Switch off to leave the roads unjoined there.
        #[export]
        enabled: bool = true,
        /// The radius of its kerbs. A negative value uses the network's.
        #[export(range = (-1.0, 30.0, 0.01, or_greater, suffix = "m"))]
        kerb_radius: f64 = -1.0,
        /// Above zero, the outer radius of a roundabout. At a dead end it makes a turning circle.
        #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
        roundabout_radius: f64 = 0.0,
        /// The line across the lesser arms, if their style has `SplineMarkings`: one of the `MARKINGS_` constants.
        #[export]
        markings: i32 = 0 => (hint = ENUM, hint_string = "Give Way,Stop,None"),
        /// Switch off to leave out the crossings that the roads' `SplineMarkings` ask for.
        #[export]
        crossings: bool = true,
        /// Each is from one arm to another, numbered as in `SplineNetwork.get_junctions()`. After changing the array
        /// in place from a script, assign it again.
        #[export]
        banned_turns: List<Vector2i> = List::default(),
    }

    api {
        /// A dashed line.
        #[constant]
        const MARKINGS_GIVE_WAY: i32 = 0;
        /// An unbroken line.
        #[constant]
        const MARKINGS_STOP: i32 = 1;
        /// No line. The lesser arms still give way.
        #[constant]
        const MARKINGS_NONE: i32 = 2;
    }
}

impl SplineJunction {
    pub fn read(this: &Gd<Self>, network: &Gd<Node3D>) -> Marker {
        let (own, controls) = (this.bind(), [Control::GiveWay, Control::Stop, Control::Unmarked]);
        let rules = JunctionRules {
            enabled: own.enabled,
            kerb_radius: own.kerb_radius,
            roundabout_radius: own.roundabout_radius,
            control: choice("markings", own.markings, &controls, &mut Warnings::default()),
            crossings: own.crossings,
            banned_turns: own.banned_turns.0.iter_shared().map(|turn| [turn.x as usize, turn.y as usize]).collect(),
        };
        Marker {
            name: this.get_name().to_string(),
            position: vec3(relative_transform(this, network).origin).as_dvec3(),
            rules,
        }
    }

    fn network(&self) -> Option<InstanceId> {
        SplineNetwork::above(&self.base().clone().upcast())
    }

    fn edited(&mut self, _property: &str, _differs: bool) {
        self.network().into_iter().for_each(|network| schedule::post(network, Change::Settings));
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
            self.edited("", true);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = "It overrides nothing. Put it under a SplineNetwork.";
        self.network().is_none().then(|| warning.into()).into_iter().collect()
    }
}
