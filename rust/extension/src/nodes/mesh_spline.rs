use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_layers::{CurveType, Style};
use splineworks_path::{FrameMode, Terrain};
use splineworks_scheduler::Host;

use super::shared::spline_node;
use crate::control::arrays::Hidden;
use crate::convert::{choice, vector3};
use crate::properties::NodeRef;
use crate::resources::{FlatStyle, SplineLane, SplineStyle};
use crate::sources::Sources;
use crate::spline::{Gravity, MeshKind};
use crate::world::GroundSource;

spline_node! {
    /// Draws a style along its child nodes: rails, roads, fences, or models bent to the path.
    ///
    /// Add `Node3D` or `SplinePoint` children and move them: in tree order, they are the control points.
    /// Children that draw, light, collide, sound, film or follow are passed over, as are paths and instanced scenes.
    /// The groups `spline_point` and `spline_ignore` overrule that.
    pub struct MeshSpline {
        /// The layers to draw.
        #[export]
        style: Option<Gd<SplineStyle>> = None,
        /// The width of the strip that layers are placed across. With `lanes`, that is their sum instead.
        #[export(range = (0.01, 50.0, 0.01, or_greater, suffix = "m"))]
        width: f64 = 4.0,

        /// The road's lanes from left to right, centred on the path. Empty uses the style's, or else the two counts.
        #[export_group(name = "Lanes")]
        #[export]
        lanes: Array<Option<Gd<SplineLane>>> = Array::new(),
        /// With no `lanes`, how many run the way of the path. They share the width evenly.
        #[export(range = (0.0, 16.0))]
        lanes_forward: i64 = 1,
        /// How many run the other way. Zero makes a one-way road.
        #[export(range = (0.0, 16.0))]
        lanes_backward: i64 = 1,
        /// In a `SplineNetwork`, two splines that both have some of these meet only as often as they have one in common.
        /// An import gives each the ids of its map's nodes. Empty meets all that it touches.
        #[export_group(name = "Network")]
        #[export]
        join_ids: PackedInt64Array = PackedInt64Array::new(),
        /// How the path runs through the points: one of the `CURVE_` constants.
        #[export_group(name = "Curve")]
        #[export]
        curve_type: i32 = 0 => (hint = ENUM, hint_string = "Catmull-Rom,Rounded,Linear,Smooth"),
        /// The radius of the corners of a rounded curve.
        #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
        corner_radius: f64 = 2.0,
        /// Hangs each span as a catenary under the world's gravity, in place of `curve_type`. At 0.1, the middle of a level
        /// span drops by a tenth of its length.
        #[export(range = (0.0, 1.0, 0.001, or_greater))]
        sag: f64 = 0.0,
        /// Which way is up along the path: one of the `FRAME_` constants.
        #[export]
        frame_mode: i32 = 0 => (hint = ENUM, hint_string = "Level,Transport,Point Up"),
        /// Leans the path into its turns. At 1, a turn with a radius of 10 m leans 45 degrees, and wider ones less.
        #[export(range = (-2.0, 2.0, 0.01, or_greater, or_less))]
        auto_bank: f64 = 0.0,

        /// Where the ground comes from: one of the `TERRAIN_` constants. After changing ground that no
        /// `SplineTerrain` keeps, call `rebuild()`.
        #[export_group(name = "Terrain", prefix = "terrain_")]
        #[export(enum = (Off, Physics, Node))]
        terrain_mode: i32 = 0,
        /// The physics layers that count as ground. Moving bodies, and splines that lie on terrain, never do.
        #[export(flags_3d_physics)]
        terrain_mask: i64 = 1,
        /// A Terrain3D, an HTerrain, a `CollisionShape3D` with a height map, a `SplineTerrain`, or any node with
        /// `get_height(global_position) -> float`. NaN means no ground there.
        #[export]
        terrain_node: NodeRef<Node> = NodeRef::NONE,
        /// Lifts the strip above the ground.
        #[export(range = (-1.0, 1.0, 0.001, or_greater, or_less, suffix = "m"))]
        terrain_offset: f64 = 0.0,
        /// Rests the strip on the highest ground beneath it, instead of bending it across.
        #[export]
        terrain_level_across: bool = false,
        /// The greatest distance along the path between looks at the ground.
        #[export(range = (0.05, 10.0, 0.01, or_greater, suffix = "m"))]
        terrain_spacing: f64 = 1.0,
        /// How far above and below the path rays search. The highest ground in that range is used, unless the way beneath
        /// it is open, as under a flyover.
        #[export(range = (0.1, 1000.0, 0.1, or_greater, suffix = "m"))]
        terrain_reach: f64 = 500.0,
        /// Averages the ground's height over this length. Zero is off.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m"))]
        terrain_smoothing: f64 = 0.0,
        /// Builds ramps where the ground is steeper than this. Zero is off.
        #[export(range = (0.0, 89.0, 0.1, radians_as_degrees))]
        terrain_max_slope: f64 = 0.0,
        /// Runs straight over dips up to this wide. Zero is off. Past 100,000,000 chords, it tries them from only every
        /// few probes.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m"))]
        terrain_bridge_length: f64 = 0.0,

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
    each_point {
        /// The width at each of `points`, or each point of `source_path`. Empty, or a negative value, uses `width`.
        #[export]
        point_widths: PackedFloat32Array = PackedFloat32Array::new(),
        /// How much the path lies on the terrain at each point, from 0 to 1. Empty is 1.
        #[export]
        point_conforms: PackedFloat32Array = PackedFloat32Array::new(),
        /// For each of `points`, the layers that are left out from there to the next. `SplineStyle.get_layer_mask`
        /// gives each one's bit.
        #[export]
        point_hidden_layers: PackedInt32Array = PackedInt32Array::new(),
        /// For each of `points`, the lanes that are left out from there to the next. The leftmost lane's bit is 1.
        #[export]
        point_hidden_lanes: PackedInt32Array = PackedInt32Array::new(),
    }
    api {
        /// A smooth curve through every point, with no cusps however they are spaced.
        #[constant]
        const CURVE_CATMULL_ROM: i32 = 0;
        /// Straight legs joined by arcs of `corner_radius`.
        #[constant]
        pub const CURVE_ROUNDED: i32 = 1;
        /// Straight legs joined by mitres.
        #[constant]
        const CURVE_LINEAR: i32 = 2;
        /// Through every point with no jump in curvature, for coasters and cameras. A point moves only the two legs on
        /// each side of it.
        #[constant]
        const CURVE_SMOOTH: i32 = 3;
        /// The side axis stays horizontal. Vertical stretches are crossed without a flip.
        #[constant]
        const FRAME_LEVEL: i32 = 0;
        /// The frame never rolls about the path, as a hose does not.
        #[constant]
        const FRAME_TRANSPORT: i32 = 1;
        /// Each control point's own up, blended by distance.
        #[constant]
        const FRAME_POINT_UP: i32 = 2;
        /// The path keeps its own height.
        #[constant]
        const TERRAIN_OFF: i32 = 0;
        /// The ground is found by rays against `terrain_mask`. Where a `HeightMapShape3D` is all there is, it is read
        /// directly, which is much faster.
        #[constant]
        const TERRAIN_PHYSICS: i32 = 1;
        /// The ground's height is asked of `terrain_node`.
        #[constant]
        const TERRAIN_NODE: i32 = 2;

        /// The width at a distance along the path.
        #[func(gd_self)]
        fn sample_width(this: Gd<Self>, distance: f64) -> f64 {
            sampling::at(&Self::spline_of(&this), "sample_width", distance, |path, distance| path.frame_at(distance).width().into()).unwrap_or(0.0)
        }

        /// A point on the strip, in local space, with its bank and terrain. `across` is 0 at the left edge and 1
        /// at the right.
        #[func(gd_self)]
        fn sample_across(this: Gd<Self>, distance: f64, across: f64) -> Vector3 {
            let point = sampling::at(&Self::spline_of(&this), "sample_across", distance, |path, distance| path.point_across(distance, across as f32));
            point.map_or(Vector3::ZERO, vector3)
        }

        /// Those that it has, from wherever they come.
        #[func(gd_self)]
        fn _get_lanes(this: Gd<Self>) -> Array<Option<Gd<SplineLane>>> {
            let listed = this.bind().read_style(&mut Sources::default()).lanes;
            if !listed.is_empty() {
                return listed;
            }
            let keeps_left = Self::spline_of(&this).network_attachments().keeps_left;
            let counted = this.bind().counted_lanes();
            counted.lane_row(keeps_left).0.iter().map(|lane| Some(SplineLane::of(lane))).collect()
        }

        #[func(gd_self)]
        fn _get_lane_names(this: Gd<Self>) -> GString {
            // The last reading will do, since a point asks while it is borrowed.
            let spline = Self::spline_of(&this);
            let input = spline.reader.input();
            let keeps_left = spline.network_attachments().keeps_left;
            input.kind_as::<MeshKind>().map(|kind| SplineLane::flag_names(&kind.style.lane_row(keeps_left).0)).unwrap_or_default()
        }
    }
}

impl MeshSpline {
    /// The spline's own lanes take the place of its style's.
    fn read_style(&self, sources: &mut Sources) -> FlatStyle {
        let mut flat = self.style.as_ref().map(|style| SplineStyle::read(style, sources)).unwrap_or_default();
        if !self.lanes.is_empty() {
            flat.lanes = self.lanes.clone();
        }
        flat
    }

    fn counted_lanes(&self) -> Style {
        Style { width: self.width, lane_counts: [self.lanes_forward, self.lanes_backward], ..Style::default() }
    }

    const END_PROPERTIES: [&[&str]; 2] = [&[], &[]];
    const JOINS_NETWORKS: bool = true;

    fn with_own_arrays(&self, look: impl FnOnce(&[&dyn AttributeArray])) {
        look(&[
            &Attribute::Width.array("point_widths", "width", &self.point_widths),
            &Attribute::Conform.array("point_conforms", "conform", &self.point_conforms),
            &Hidden::Layers.array("point_hidden_layers", "hidden_layers", &self.point_hidden_layers),
            &Hidden::Lanes.array("point_hidden_lanes", "hidden_lanes", &self.point_hidden_lanes),
        ]);
    }

    fn is_animated(&self) -> bool {
        self.animated
    }

    fn curve_tolerance(&self) -> f64 {
        self.tolerance
    }

    fn hosts(_this: &Gd<Self>) -> Vec<Host> {
        Vec::new()
    }

    fn kind(&self, sources: &mut Sources) -> MeshKind {
        let mode = choice("terrain_mode", self.terrain_mode, &[0, 1, 2], &mut sources.warnings);
        if self.style.is_none() {
            let warning = "There is no style. Set one, from addons/splineworks/presets or with layers of your own.";
            sources.warnings.warn(warning);
        }
        let curves = [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear, CurveType::Smooth];
        let frames = [FrameMode::Level, FrameMode::Transport, FrameMode::PointUp];
        let FlatStyle { layers, traffic, lanes } = self.read_style(sources);
        let mut joins = self.join_ids.to_vec();
        joins.sort_unstable();
        let mut style = Style {
            is_track: traffic == SplineStyle::TRAFFIC_RAIL,
            joins,
            layers,
            width: self.width,
            lanes: Vec::new(),
            lane_counts: [self.lanes_forward, self.lanes_backward],
            curve_type: choice("curve_type", self.curve_type, &curves, &mut sources.warnings),
            corner_radius: self.corner_radius,
            sag: self.sag,
            frame_mode: choice("frame_mode", self.frame_mode, &frames, &mut sources.warnings),
            auto_bank: self.auto_bank,
            tolerance: self.tolerance,
            simplify_degrees: self.simplify_degrees,
            max_segment_length: self.max_segment_length,
            terrain: (mode != Self::TERRAIN_OFF).then(|| self.terrain()),
        };
        let lanes = SplineLane::read_all(&lanes, sources);
        style.set_lanes(lanes.into_iter(), &mut sources.warnings);
        let ground = (mode != Self::TERRAIN_OFF || style.has_piers()).then(|| self.ground(mode));
        let is_road = choice("traffic", traffic, &[style.has_road_layer(), true, true, false], &mut sources.warnings);
        MeshKind { style: style.into(), ground, is_road, gravity: (self.sag > 0.0).then(Gravity::of_project) }
    }

    fn ground(&self, mode: i32) -> GroundSource {
        if mode == Self::TERRAIN_NODE || mode == Self::TERRAIN_OFF && self.terrain_node.is_set() {
            return GroundSource::Node(self.terrain_node.clone());
        }
        GroundSource::Physics { mask: self.terrain_mask as u32, reach: self.terrain_reach as f32 }
    }

    fn terrain(&self) -> Terrain {
        Terrain {
            offset: self.terrain_offset,
            spacing: self.terrain_spacing,
            level_across: self.terrain_level_across,
            smoothing: self.terrain_smoothing,
            max_slope: self.terrain_max_slope,
            bridge_length: self.terrain_bridge_length,
        }
    }
}
