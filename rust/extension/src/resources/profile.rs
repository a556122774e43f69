use godot::prelude::*;
use splineworks_layers::{Outline, SweepLayer};

use crate::convert::{vec2s, vector2};
use crate::inspected::{EmitsChanged, inspected};
use crate::properties::List;
use crate::sources::Sources;

inspected! {
    /// A cross-section for a `SplineSweep` or a `PipeSpline`, in metres: x is right and y is up, looking along the path.
    pub struct SplineProfile: Resource {
        /// The outline, in either winding. It may be concave, and may touch itself but not cross.
        #[export]
        polygon: PackedVector2Array = PackedVector2Array::new(),
        /// Outlines inside the polygon that are left hollow. An open profile has none.
        #[export]
        holes: List<PackedVector2Array> = List::default(),
        /// Switch off for a ribbon or a gutter. Drawn from left to right, an open profile faces up.
        #[export]
        closed: bool = true,
        /// Edges sharper than this are hard, both round the profile and at corners of the path.
        #[export(range = (0.0, 180.0, 0.1, degrees))]
        smooth_degrees: f64 = 30.0,
    }

    api {
        #[func]
        fn _fill(polygon: PackedVector2Array, holes: Array<PackedVector2Array>) -> PackedVector2Array {
            let corners = outline(&polygon, &holes).filling().unwrap_or_default();
            corners.into_iter().map(vector2).collect()
        }
    }
}

impl SplineProfile {
    pub fn read(profile: &Gd<Self>, sources: &mut Sources) -> Outline {
        sources.watch(profile);
        profile.bind().outline()
    }

    pub fn sweep(&self) -> SweepLayer {
        SweepLayer { smooth_degrees: self.smooth_degrees, ..SweepLayer::new(self.outline()) }
    }

    fn outline(&self) -> Outline {
        Outline { is_open: !self.closed, ..outline(&self.polygon, &self.holes.0) }
    }
}

fn outline(polygon: &PackedVector2Array, holes: &Array<PackedVector2Array>) -> Outline {
    Outline { polygon: vec2s(polygon), holes: holes.iter_shared().map(|hole| vec2s(&hole)).collect(), is_open: false }
}
