use std::sync::Arc;

use godot::prelude::*;
use splineworks_layers::{GroundLayer, GroundMode, Layer, Placing};
use splineworks_path::Interval;

use crate::convert::{choice, vec2s};
use crate::inspected::{EmitsChanged, inspected};
use crate::sources::Sources;

inspected! {
    /// A layer that shapes the ground to its spline: a bed, shoulders, and slopes out to the terrain.
    ///
    /// It draws nothing itself. The scene needs a `SplineTerrain`.
    pub struct SplineGround: Resource {
        /// Switch off to leave the layer out without losing its settings.
        #[export]
        enabled: bool = true,
        /// What is done to the ground: one of the `MODE_` constants.
        #[export]
        mode: i32 = 0 => (hint = ENUM, hint_string = "Cut And Fill,Bridge,Tunnel"),
        /// How far the bed runs on past the strip, its verges and its pavements. It is at least the diagonal of one of
        /// the terrain's cells.
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
        shoulder: f64 = 1.0,
        /// How far the bed is below the strip.
        #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
        depth: f64 = 0.05,
        /// Added to the bed, as (across, up). Across 0 and 1 are the edges, and values beyond them make ditches. Up is
        /// in metres.
        #[export]
        cross_section: PackedVector2Array = PackedVector2Array::new(),
        /// The least that the ground over a tunnel is above the strip.
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
        tunnel_height: f64 = 6.0,

        /// The angle of the slope up to higher ground.
        #[export_group(name = "Slopes")]
        #[export(range = (1.0, 89.0, 0.1, radians_as_degrees))]
        cut_slope: f64 = 34f64.to_radians(),
        /// The angle of the slope down to lower ground.
        #[export(range = (1.0, 89.0, 0.1, radians_as_degrees))]
        fill_slope: f64 = 34f64.to_radians(),
        /// The furthest that a slope runs. From half as far it steepens, so as to meet the ground.
        #[export(range = (1.0, 100.0, 0.1, or_greater, suffix = "m"))]
        slope_reach: f64 = 30.0,

        /// The number of the Terrain3D or HTerrain texture that the bed and shoulders are painted with. -1 is none.
        #[export_group(name = "Surface")]
        #[export(range = (-1.0, 31.0))]
        texture: i64 = -1,
        /// Takes Terrain3D's instances and HTerrain's grass off the bed and shoulders. Terrain3D's instances on the
        /// slopes move with the ground.
        #[export]
        clear_foliage: bool = true,

        /// The fraction of the path's length at which the layer starts.
        #[export_group(name = "Placing")]
        #[export(range = (0.0, 1.0, 0.001))]
        from_ratio: f64 = 0.0,
        /// The fraction of the path's length at which the layer ends.
        #[export(range = (0.0, 1.0, 0.001))]
        to_ratio: f64 = 1.0,
    }

    api {
        /// Cuts through higher ground and builds a bank on lower. A point's `conform` scales the bank. Between the legs
        /// of a hairpin, one steeper slope runs from bed to bed.
        #[constant]
        const MODE_CUT_AND_FILL: i32 = 0;
        /// Only cuts.
        #[constant]
        const MODE_BRIDGE: i32 = 1;
        /// Keeps the ground `tunnel_height` above the strip, and opens a hole at each end.
        #[constant]
        const MODE_TUNNEL: i32 = 2;
    }
}

impl SplineGround {
    pub fn layer(&self, name: String, mask: u32, sources: &mut Sources) -> Option<Layer> {
        let modes = [GroundMode::CutAndFill, GroundMode::Bridge, GroundMode::Tunnel];
        let kind = GroundLayer {
            mode: choice("mode", self.mode, &modes, &mut sources.warnings),
            cross_section: vec2s(&self.cross_section),
            shoulder: self.shoulder,
            depth: self.depth,
            cut_slope: self.cut_slope,
            fill_slope: self.fill_slope,
            slope_reach: self.slope_reach,
            tunnel_height: self.tunnel_height,
            texture: self.texture,
            clear_foliage: self.clear_foliage,
        };
        let placing = Placing { ratios: Interval::new(self.from_ratio, self.to_ratio), ..Placing::default() };
        self.enabled.then(|| Layer { name, mask, placing, kind: Arc::new(kind) })
    }
}
