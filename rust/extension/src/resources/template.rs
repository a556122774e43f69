use godot::prelude::*;
use splineworks_layers::TileShape;
use splineworks_mesh::{Axis, Pose, Template};
use splineworks_path::Problem;

use crate::convert::{choice, vec3};
use crate::inspected::{EmitsChanged, inspected};
use crate::models;
use crate::sources::Sources;

inspected! {
    /// A model, and how to lay it along a path.
    ///
    /// Wherever a template is asked for, a plain `Mesh` or `PackedScene` will do too, with these defaults.
    pub struct SplineTemplate: Resource {
        /// A `Mesh` or a `PackedScene`. A scene's visible meshes are used, with their transforms and materials.
        #[export]
        source: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "Mesh,PackedScene"),
        /// The model's axis that runs along the path: one of the `AXIS_` constants. The model is turned, never
        /// mirrored. Its +Y is up, or its +Z if it runs along Y.
        #[export]
        forward_axis: i32 = 0 => (hint = ENUM, hint_string = "+Z,-Z,+X,-X,+Y,-Y"),
        /// The place in the model that goes on the path, for one whose origin is elsewhere.
        #[export]
        pivot: Vector3 = Vector3::ZERO,
        /// Turns the model about the path, for one whose up is elsewhere. A positive roll raises its right side.
        #[export(range = (-180.0, 180.0, 0.1, radians_as_degrees))]
        roll: f64 = 0.0,
        /// Lets the model be lengthened or shortened to fit, as a tile or as a pipe's straight.
        #[export]
        stretch: bool = true,
        /// Resizes the model.
        #[export(range = (0.001, 10.0, 0.001, or_greater))]
        scale: f64 = 1.0,
        /// The length that the model takes up before scaling. Less than its bounds overhangs its neighbours, and
        /// more leaves gaps. Zero takes its bounds.
        #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "m"))]
        length: f64 = 0.0,
        /// How often this tile is picked, compared with the layer's others, or this straight with a kit's others of its
        /// length. Zero is never.
        #[export(range = (0.0, 10.0, 0.01, or_greater))]
        weight: f64 = 1.0,
    }
    api {
        /// The model's +Z runs along the path, as glTF models face.
        #[constant]
        const AXIS_PLUS_Z: i32 = 0;
        /// The model's -Z runs along the path.
        #[constant]
        const AXIS_MINUS_Z: i32 = 1;
        /// The model's +X runs along the path.
        #[constant]
        const AXIS_PLUS_X: i32 = 2;
        /// The model's -X runs along the path.
        #[constant]
        const AXIS_MINUS_X: i32 = 3;
        /// The model's +Y runs along the path, as suits a `CylinderMesh`.
        #[constant]
        const AXIS_PLUS_Y: i32 = 4;
        /// The model's -Y runs along the path.
        #[constant]
        const AXIS_MINUS_Y: i32 = 5;

        #[func]
        fn _lies_sideways(model: Option<Gd<Resource>>) -> bool {
            Self::read("", model.as_ref(), &mut Sources::default()).lies_sideways()
        }

        #[func]
        fn _shape(model: Option<Gd<Resource>>) -> GString {
            let shape = match TileShape::of(&Self::read("", model.as_ref(), &mut Sources::default())) {
                TileShape::Corner => "corner",
                TileShape::Panel => "panel",
                TileShape::Post => "post",
                TileShape::Other => "other",
            };
            shape.into()
        }
    }
}

impl SplineTemplate {
    /// Reads a model: a template, a mesh or a scene. `role` says what it is for, in warnings.
    pub fn read(role: &str, model: Option<&Gd<Resource>>, sources: &mut Sources) -> Template {
        let missing = |cause| Template::new(role, Err(Problem::new(cause)));
        let Some(model) = model else { return missing("it is empty.") };
        let Ok(template) = model.clone().try_cast::<Self>() else {
            return models::template(role, model, Pose::default(), sources);
        };
        sources.watch(&template);
        let Self { forward_axis, pivot, roll, stretch, scale, length, weight, .. } = *template.bind();
        let Some(source) = template.bind().source.clone() else { return missing("it has no source.") };
        let axes = [Axis::PlusZ, Axis::MinusZ, Axis::PlusX, Axis::MinusX, Axis::PlusY, Axis::MinusY];
        let axis = choice("forward_axis", forward_axis, &axes, &mut sources.warnings);
        let pose = Pose { axis, pivot: vec3(pivot), roll: roll as f32 };
        Template { scale, length, weight, stretches: stretch, ..models::template(role, &source, pose, sources) }
    }
}
