use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_geometry::{Course, CurveType, FrameMode, Styled};

use crate::convert::choice;
use crate::resources::SplineStyle;
use crate::spline::{Recipe, Sources, spline_node};

spline_node! {
    /// Draws a style along its child nodes: rails, roads, fences, or models bent to the path.
    ///
    /// Add `Node3D` or `SplinePoint` children and move them: in tree order, they are the control points.
    /// Children that draw, light, collide, sound or film are passed over, as are paths and instanced scenes.
    /// The groups `spline_point` and `spline_ignore` overrule that.
    class MeshSpline {
        /// The layers to draw.
        #[export]
        style: Option<Gd<SplineStyle>> = None,
        /// The width of the strip that layers are placed across.
        #[export(range = (0.01, 50.0, 0.01, or_greater, suffix = "m"))]
        width: f64 = 4.0,

        /// How the path runs through the points: one of the `CURVE_` constants.
        #[export_group(name = "Curve")]
        #[export(enum = (CatmullRom, Rounded, Linear))]
        curve_type: i32 = 0,
        /// The radius of the corners of a rounded curve.
        #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
        corner_radius: f64 = 2.0,
        /// Which way is up along the path: one of the `FRAME_` constants.
        #[export(enum = (Level, Transport, PointUp))]
        frame_mode: i32 = 0,

        /// How far the mesh may stray from the true shape.
        #[export_group(name = "Detail")]
        #[export(range = (0.0001, 1.0, 0.0001, or_greater, exp, suffix = "m"))]
        tolerance: f64 = 0.01,
        /// Rings are skipped until the path has turned this far, as long as `tolerance` holds. Zero skips none.
        #[export(range = (0.0, 45.0, 0.1, degrees))]
        simplify_degrees: f64 = 5.0,
        /// Forces a ring at least this often, for vertex shaders. Zero forces none.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        max_segment_length: f64 = 0.0,
    }
    api {
        /// A smooth curve through every point, with no cusps however they are spaced.
        #[constant]
        const CURVE_CATMULL_ROM: i32 = 0;
        /// Straight legs joined by arcs of `corner_radius`.
        #[constant]
        const CURVE_ROUNDED: i32 = 1;
        /// Straight legs joined by mitres.
        #[constant]
        const CURVE_LINEAR: i32 = 2;
        /// The side axis stays horizontal. Vertical stretches are crossed without a flip.
        #[constant]
        const FRAME_LEVEL: i32 = 0;
        /// The frame never rolls about the path, as a hose does not.
        #[constant]
        const FRAME_TRANSPORT: i32 = 1;
        /// Each control point's own up, blended by distance.
        #[constant]
        const FRAME_POINT_UP: i32 = 2;
    }
}

impl MeshSpline {
    fn recipe(&self, _course: &mut Course, sources: &mut Sources) -> Recipe {
        if self.style.is_none() {
            sources
                .warnings
                .say("There is no style. Set one, from addons/splineworks/presets or with layers of your own.");
        }
        let curves = [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear];
        let frames = [FrameMode::Level, FrameMode::Transport, FrameMode::PointUp];
        Recipe::Styled(Styled {
            layers: self.style.as_ref().map(|style| SplineStyle::read(style, sources)).unwrap_or_default(),
            width: self.width,
            curve_type: choice("curve_type", self.curve_type, &curves, &mut sources.warnings),
            corner_radius: self.corner_radius,
            frame_mode: choice("frame_mode", self.frame_mode, &frames, &mut sources.warnings),
            auto_bank: 0.0,
            tolerance: self.tolerance,
            simplify_degrees: self.simplify_degrees,
            max_segment_length: self.max_segment_length,
        })
    }
}
