use godot::classes::Material;
use godot::prelude::*;
use splineworks_layers::{Lane, LaneKind};

use crate::convert::choice;
use crate::inspected::{EmitsChanged, inspected};
use crate::sources::Sources;

inspected! {
    /// One lane of a road. A `MeshSpline`'s `lanes` run from left to right, and give it its width, markings and traffic.
    pub struct SplineLane: Resource {
        /// What it is for: one of the `KIND_` constants. Only driving lanes have traffic.
        #[export]
        kind: i32 = 0 => (hint = ENUM, hint_string = "Driving,Parking,Cycle,Shoulder,Median"),
        /// From its left edge to its right.
        #[export(range = (0.1, 10.0, 0.05, or_greater, suffix = "m"))]
        width: f64 = 3.5,
        /// It is driven against the way of the path.
        #[export]
        backward: bool = false,
        /// The ways that it may take at a junction, as `TURN_` flags. They are painted on it. None means any.
        #[export(flags = (Left = 1, Straight = 2, Right = 4))]
        turns: i64 = 0,
        /// The most that drivers do in it. 14 is 50 km/h. Zero is no limit.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        speed_limit: f64 = 0.0,
        /// Its surface, in place of the road's. UVs are in metres.
        #[export]
        material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// Raises a lane that is not driven on, such as a median.
        #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
        height: f64 = 0.0,
    }
    api {
        /// For traffic.
        #[constant]
        const KIND_DRIVING: i32 = 0;
        /// For standing cars. Its line stops at side roads.
        #[constant]
        const KIND_PARKING: i32 = 1;
        /// For bicycles. Give it a `material` to colour it.
        #[constant]
        const KIND_CYCLE: i32 = 2;
        /// A hard shoulder.
        #[constant]
        const KIND_SHOULDER: i32 = 3;
        /// Divides the road, so that no turn crosses it. With no `height` or `material` it is hatched.
        #[constant]
        const KIND_MEDIAN: i32 = 4;
        /// To the driver's left.
        #[constant]
        const TURN_LEFT: i32 = 1;
        /// Straight on.
        #[constant]
        const TURN_STRAIGHT: i32 = 2;
        /// To the driver's right.
        #[constant]
        const TURN_RIGHT: i32 = 4;
    }
}

impl SplineLane {
    /// All but its material.
    pub fn of(&Lane { kind, width, backward, turns, speed_limit, height, .. }: &Lane) -> Gd<Self> {
        let mut made = Self::new_gd();
        let mut lane = made.bind_mut();
        (lane.kind, lane.width, lane.backward) = (kind as i32, width, backward);
        (lane.turns, lane.speed_limit, lane.height) = (turns.into(), speed_limit, height);
        drop(lane);
        made
    }

    pub fn read_all(lanes: &Array<Option<Gd<Self>>>, sources: &mut Sources) -> Vec<Lane> {
        let kinds = [LaneKind::Driving, LaneKind::Parking, LaneKind::Cycle, LaneKind::Shoulder, LaneKind::Median];
        let read = |(index, lane): (usize, Option<Gd<Self>>)| {
            let Some(lane) = lane else {
                sources.warnings.warn(format!("Lane {index} is empty, so it is an ordinary driving lane."));
                return Lane::default();
            };
            sources.watch(&lane);
            let Self { kind, width, backward, turns, speed_limit, ref material, height, .. } = *lane.bind();
            let kind = choice(&format!("The kind of lane {index}"), kind, &kinds, &mut sources.warnings);
            Lane {
                kind,
                width,
                backward,
                turns: turns as u8,
                speed_limit,
                material: sources.material(material.as_ref()),
                height,
            }
        };
        lanes.iter_shared().take(splineworks_path::MAX_LANES + 1).enumerate().map(read).collect()
    }

    /// The names of a mask's bits, for the inspector.
    pub fn flag_names(lanes: &[Lane]) -> GString {
        let name = |(index, lane): (usize, &Lane)| {
            format!("{index} {:?}{}", lane.kind, if lane.is_driven() && lane.backward { " backward" } else { "" })
        };
        GString::from(&lanes.iter().enumerate().map(name).collect::<Vec<_>>().join(","))
    }
}
