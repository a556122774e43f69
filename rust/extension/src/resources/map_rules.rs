use godot::prelude::*;
use splineworks_maps::{Class, Group};
use splineworks_path::Warnings;

use super::SplineStyle;
use crate::convert::choice;
use crate::inspected::{EmitsChanged, inspected};
use crate::properties::List;

inspected! {
    /// Says which ways of a map `SplineImporter` takes, and what they look like.
    pub struct SplineMapRules: Resource {
        /// A way belongs to the first that fits it. One that fits none is left out.
        #[export]
        classes: List<Option<Gd<SplineMapClass>>> = List::default(),
    }
}

inspected! {
    /// One kind of road, railway or path in a `SplineMapRules`.
    pub struct SplineMapClass: Resource {
        /// The tag that it goes by.
        #[export]
        key: GString = GString::from("highway"),
        /// The values of that tag which belong to it.
        #[export]
        values: PackedStringArray = PackedStringArray::new(),
        /// The option that asks for it: one of the `GROUP_` constants.
        #[export]
        group: i32 = 0 => (hint = ENUM, hint_string = "Roads,Railways,Paths"),
        /// What its ways are drawn with.
        #[export_group(name = "Styles")]
        #[export]
        style: Option<Gd<SplineStyle>> = None,
        /// The same for a bridge. Empty uses `style`.
        #[export]
        bridge_style: Option<Gd<SplineStyle>> = None,
        /// The same for a tunnel. Empty uses `style`.
        #[export]
        tunnel_style: Option<Gd<SplineStyle>> = None,
        /// Layers for the right-hand side. They are added to `style` on each side that has a pavement.
        #[export]
        pavement: Option<Gd<SplineStyle>> = None,
        /// The width of a two-way road whose tags give neither a width nor lanes.
        #[export_group(name = "Where Tags Are Silent")]
        #[export(range = (0.5, 60.0, 0.01, suffix = "m"))]
        width: f64 = 5.5,
        /// The same for a one-way road, which has as many lanes as fit in it.
        #[export(range = (0.5, 60.0, 0.01, suffix = "m"))]
        one_way_width: f64 = 4.0,
        /// The width of each lane, where the tags count them.
        #[export(range = (0.5, 10.0, 0.01, suffix = "m"))]
        lane_width: f64 = 3.25,
        /// A way has a pavement on both sides, unless its tags say otherwise.
        #[export]
        has_pavements: bool = false,
    }

    api {
        /// The option `roads` asks for it.
        #[constant]
        const GROUP_ROADS: i32 = 0;
        /// The option `railways` asks for it. Its width is always the class's.
        #[constant]
        const GROUP_RAILWAYS: i32 = 1;
        /// The option `paths` asks for it. It has no lanes.
        #[constant]
        const GROUP_PATHS: i32 = 2;
    }
}

impl SplineMapClass {
    pub fn read(&self) -> Class {
        let clamped = |width: f64| if width > 0.5 { width.min(60.0) } else { 0.5 };
        let groups = [Group::Roads, Group::Railways, Group::Paths];
        Class {
            key: self.key.to_string(),
            values: self.values.as_slice().iter().map(|value| value.to_string().trim().to_lowercase()).collect(),
            group: choice("group", self.group, &groups, &mut Warnings::default()),
            width: clamped(self.width),
            one_way_width: clamped(self.one_way_width),
            lane_width: clamped(self.lane_width),
            has_pavements: self.has_pavements,
        }
    }
}
