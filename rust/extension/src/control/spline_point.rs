use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, IMarker3D, Marker3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use splineworks_mesh::InlineModel;
use splineworks_path::{Attribute, Point};
use splineworks_scheduler::Change;

use super::point_nodes;
use crate::convert::{affine, choice, color, vec3, vec4, vector3};
use crate::inspected::inspected;
use crate::resources::{SplineStyle, SplineTemplate};
use crate::schedule;
use crate::sources::Sources;

inspected! {
    /// A control point that overrides its spline's settings where it stands.
    ///
    /// Any `Node3D` child of a spline is a control point. Use this one to change a corner, the size, the
    /// width, the bank or the colour there, or to shape the curve with handles.
    pub struct SplinePoint: Marker3D {
        /// The radius of the corner at this point. Negative uses the spline's, and zero makes a sharp corner.
        #[export(range = (-1.0, 10.0, 0.001, or_greater, suffix = "m"))]
        corner_radius: f64 = -1.0,
        /// Scales the cross-section here. It blends smoothly from point to point, and zero makes a tip.
        #[export(range = (0.0, 4.0, 0.001, or_greater))]
        size: f64 = 1.0,
        /// The width of a `MeshSpline` here. Negative uses the spline's.
        #[export(range = (-1.0, 50.0, 0.01, or_greater, suffix = "m"))]
        width: f64 = -1.0,
        /// Rolls the path here. A positive bank raises the right edge.
        #[export(range = (-180.0, 180.0, 0.1, or_greater, or_less, radians_as_degrees))]
        bank: f64 = 0.0,
        /// How much the path lies on the terrain here. At 0 it keeps its own height, as on a bridge.
        #[export(range = (0.0, 1.0, 0.01))]
        conform: f64 = 1.0,
        /// The vertex colour here. It blends evenly from point to point, and shows if the material uses vertex colours.
        #[export]
        color: Color = Color::WHITE,

        /// The layers of a `MeshSpline` that are left out from this point to the next. `SplineStyle.get_layer_mask` gives
        /// each one's bit.
        #[export]
        hidden_layers: i64 = 0 => (hint = FLAGS, hint_string = "Layer 0,Layer 1,Layer 2,Layer 3"),
        /// The lanes of a `MeshSpline` that are left out from this point to the next. The leftmost lane's bit is 1. A lane
        /// tapers in and out, and only its own side of the road moves.
        #[export]
        hidden_lanes: i64 = 0 => (hint = FLAGS, hint_string = "Lane 0,Lane 1,Lane 2,Lane 3"),

        /// Makes a hard corner here, on any kind of curve.
        #[export_group(name = "Curve")]
        #[export]
        sharp: bool = false,
        /// The Bezier handle towards the point before, in this point's own axes. Zero is automatic.
        #[export]
        handle_in: Vector3 = Vector3::ZERO,
        /// The Bezier handle towards the next point, in this point's own axes. Zero is automatic.
        #[export]
        handle_out: Vector3 = Vector3::ZERO,

        /// The fitting that a `PipeSpline` has here: one of the `FITTING_` constants. It lies along the pipe, and is
        /// turned about it so that its up is this point's. Where that runs along the pipe, the point's +Z is used.
        #[export_group(name = "Fitting")]
        #[export]
        fitting: i32 = 0 => (hint = ENUM, hint_string = "None,Valve,Gauge"),
        /// A `SplineTemplate`, `Mesh` or `PackedScene` to use in place of `fitting`, at its own size.
        #[export]
        fitting_model: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// Keeps `fitting_model` as a live node, with its lights and scripts, in place of merging its meshes.
        #[export]
        fitting_live: bool = false,
        /// A valve or a `fitting_model` that is not open stops a `PipeSpline.trace`. A generated valve's wheel is then down.
        #[export]
        open: bool = true,
    }
    state {
        parent: Option<InstanceId>,
    }
    api {
        /// No fitting.
        #[constant]
        const FITTING_NONE: i32 = 0;
        /// A valve with a handwheel.
        #[constant]
        const FITTING_VALVE: i32 = 1;
        /// A pressure gauge.
        #[constant]
        const FITTING_GAUGE: i32 = 2;

        #[func]
        fn _can_replace(node: Gd<Node3D>) -> bool {
            point_nodes::is_replaceable(&node)
        }

        #[func]
        fn _is_bare(node: Gd<Node3D>) -> bool {
            point_nodes::is_bare(&node)
        }
    }
}

impl SplinePoint {
    /// `transform` is this node's, in the spline's space.
    pub fn point(&self, transform: Transform3D) -> Point {
        let value = |attribute| match attribute {
            Attribute::CornerRadius => self.corner_radius,
            Attribute::Size => self.size,
            Attribute::Width => self.width,
            Attribute::Bank => self.bank,
            Attribute::Conform => self.conform,
            Attribute::Sharp => self.sharp.into(),
            Attribute::Branched => 0.0,
        };
        let turned = |handle: Vector3| vec3(if handle == Vector3::ZERO { handle } else { transform.basis * handle });
        Point {
            position: vec3(transform.origin),
            up: vec3(transform.basis.col_b()),
            handles: [self.handle_in, self.handle_out].map(turned),
            values: Attribute::ALL.map(|attribute| value(attribute) as f32),
            color: vec4(self.color),
            hidden: self.hidden_layers as u32,
            hidden_lanes: self.hidden_lanes as u32,
        }
    }

    /// The inverse of `point`, but for the transform. A value that already gives the same is left as it was typed.
    pub fn assign_from(&mut self, point: &Point, transform: Transform3D) {
        let (old, to_own) = (self.point(transform), affine(transform).inverse());
        let fields = [&mut self.corner_radius, &mut self.size, &mut self.width, &mut self.bank, &mut self.conform];
        for (field, attribute) in fields.into_iter().zip(Attribute::ALL).filter(|&(_, each)| old[each] != point[each]) {
            *field = point[attribute].into();
        }
        for (side, field) in [&mut self.handle_in, &mut self.handle_out].into_iter().enumerate() {
            if old.handles[side] != point.handles[side] {
                *field = vector3(to_own.transform_vector3(point.handles[side]));
            }
        }
        (self.sharp, self.color, self.hidden_layers) =
            (point[Attribute::Sharp] != 0.0, color(point.color), point.hidden.into());
        self.hidden_lanes = point.hidden_lanes.into();
        self.edited("", old != *point);
    }

    pub fn has_fitting(&self) -> bool {
        self.fitting != Self::FITTING_NONE || self.fitting_model.is_some()
    }

    pub fn is_shut(&self) -> bool {
        !self.open && (self.fitting == Self::FITTING_VALVE || self.fitting_model.is_some())
    }

    pub fn inline_model(&self, sources: &mut Sources) -> Option<InlineModel> {
        let Some(model) = &self.fitting_model else {
            let valve = if self.open { &InlineModel::Valve } else { &InlineModel::ShutValve };
            let built_in = [None, Some(valve), Some(&InlineModel::Gauge)];
            return choice("fitting", self.fitting, &built_in, &mut sources.warnings).cloned();
        };
        let role = format!("fitting_model of {}", self.base().get_name());
        Some(InlineModel::Own {
            template: SplineTemplate::read(&role, Some(model), sources),
            is_live: self.fitting_live,
        })
    }

    fn edited(&mut self, _property: &str, differs: bool) {
        if differs && let Some(parent) = self.parent {
            schedule::post(parent, Change::Point(schedule::key(self.base().instance_id_unchecked())));
        }
    }
}

#[godot_api]
impl IMarker3D for SplinePoint {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let Some(spline) = self.base().get_parent() else { return };
        let is_unused = match property.property_name.to_string().as_str() {
            "width" | "conform" | "hidden_layers" | "hidden_lanes" => spline.is_class("PipeSpline"),
            // A round pipe shows its bank only in a bundle, and a duct always.
            "bank" => {
                self.bank == 0.0
                    && spline.is_class("PipeSpline")
                    && spline.get("parallel_count") == 1.to_variant()
                    && spline.get("profile").is_nil()
            }
            "fitting" | "fitting_model" | "fitting_live" | "open" => spline.is_class("MeshSpline"),
            _ => false,
        };
        if is_unused {
            property.usage = PropertyUsageFlags::STORAGE;
        } else if property.property_name == "hidden_layers"
            && let Ok(style) = spline.get("style").try_to::<Gd<SplineStyle>>()
        {
            property.hint_info.hint_string = style.bind().flag_names();
        } else if property.property_name == "hidden_lanes"
            && spline.is_class("MeshSpline")
            && Engine::singleton().is_editor_hint()
        {
            property.hint_info.hint_string = spline.clone().call("_get_lane_names", &[]).to();
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::PARENTED => {
                self.parent = self.base().get_parent().map(|parent| parent.instance_id());
                self.base_mut().set_notify_local_transform(true);
            }
            Node3DNotification::LOCAL_TRANSFORM_CHANGED => self.edited("transform", true),
            _ => {}
        }
    }
}
