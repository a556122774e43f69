use godot::classes::{Material, MeshInstance3D};
use godot::prelude::*;
use splineworks_geometry::{CornerStyle, Course, Pipe};

use crate::convert::choice;
use crate::resources::{SplineTemplate, textured};
use crate::spline::{Recipe, Sources, spline_node};

textured! { spline_node! {
    /// A pipe that follows its child nodes, with rounded corners and connectors.
    ///
    /// Add `Node3D` or `SplinePoint` children and move them: in tree order, they are the control points.
    /// Children that draw, light, collide, sound or film are passed over, as are paths and instanced scenes.
    /// The groups `spline_point` and `spline_ignore` overrule that.
    class PipeSpline {
        /// The distance from the centre line to the corners of the outer wall.
        #[export(range = (0.001, 2.0, 0.001, or_greater, suffix = "m"))]
        radius: f64 = 0.1,
        /// The number of corners round the pipe.
        #[export(range = (3.0, 256.0))]
        sides: i64 = 16,
        /// Makes the pipe hollow, with a wall this thick. Zero is solid.
        #[export(range = (0.0, 0.5, 0.001, or_greater, suffix = "m"))]
        wall_thickness: f64 = 0.0,
        /// Closes the first end, or just its wall if the pipe is hollow.
        #[export]
        cap_start: bool = true,
        /// Closes the last end, or just its wall if the pipe is hollow.
        #[export]
        cap_end: bool = true,
        /// The material of the pipe, and of any fitting that has none of its own.
        #[export]
        material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),

        /// The shape of the corners: one of the `CORNER_` constants.
        #[export_group(name = "Corners", prefix = "corner_")]
        #[export(enum = (Bezier, Arc, Mitre))]
        corner_style: i32 = 0,
        /// For a Bezier corner, the distance from the control point to where the bend starts. For an arc, its radius.
        #[export(range = (0.0, 5.0, 0.001, or_greater, suffix = "m"))]
        corner_radius: f64 = 0.3,
        /// The number of steps in each rounded corner.
        #[export(range = (1.0, 128.0))]
        corner_steps: i64 = 8,

        /// Puts a connector at both ends of every straight section.
        #[export_group(name = "Fittings")]
        #[export]
        connectors_enabled: bool = true,
        /// A `SplineTemplate`, `Mesh` or `PackedScene` to use in place of the built-in flange. Its origin sits on
        /// the centre line, and its forward axis (+Z unless a template says otherwise) runs along the pipe.
        #[export]
        connector: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
    }
    api {
        /// A quadratic curve with the control point as its handle.
        #[constant]
        const CORNER_BEZIER: i32 = 0;
        /// Part of a circle.
        #[constant]
        const CORNER_ARC: i32 = 1;
        /// A sharp joint that keeps the pipe's full thickness.
        #[constant]
        const CORNER_MITRE: i32 = 2;
    }
}}

impl PipeSpline {
    fn recipe(&self, _course: &mut Course, sources: &mut Sources) -> Recipe {
        let styles = [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre];
        let connector = self.connector.as_ref().filter(|_| self.connectors_enabled);
        Recipe::Pipe(Pipe {
            radius: self.radius,
            sides: self.sides,
            wall_thickness: self.wall_thickness,
            caps: [self.cap_start, self.cap_end],
            material: sources.material(self.material.as_ref()),
            corner_style: choice("corner_style", self.corner_style, &styles, &mut sources.warnings),
            corner_radius: self.corner_radius,
            corner_steps: self.corner_steps,
            connectors_enabled: self.connectors_enabled,
            connector: connector.map(|model| SplineTemplate::read("connector", Some(model), sources)),
            uv: self.uv_rules(sources),
        })
    }
}
