use std::sync::Arc;

use godot::classes::{Material, MeshInstance3D};
use godot::prelude::*;
use splineworks_layers::UvRules;
use splineworks_path::CornerStyle;
use splineworks_pipes::{EndPiece, Pipe, RouteRules};
use splineworks_scheduler::Host;

use super::shared::spline_node;
use crate::convert::{choice, uv_mode, uv_region, vec2, vec3};
use crate::pipes::{self, PipeKind, RouteRequest};
use crate::properties::NodeRef;
use crate::resources::{PipeKit, SplineProfile, SplineTemplate};
use crate::sources::Sources;
use crate::spline::Gravity;

spline_node! {
    /// A pipe that follows its child nodes, with rounded corners and connectors.
    ///
    /// Add `Node3D` or `SplinePoint` children and move them: in tree order, they are the control points.
    /// Children that draw, light, collide, sound, film or follow are passed over, as are paths and instanced scenes.
    /// The groups `spline_point` and `spline_ignore` overrule that.
    ///
    /// A pipe under another pipe's control point is a branch: it starts there, at a junction.
    pub struct PipeSpline {
        /// The distance from the centre line to the corners of the outer wall.
        #[export(range = (0.001, 2.0, 0.001, or_greater, suffix = "m"))]
        radius: f64 = 0.1,
        /// The number of corners round the pipe.
        #[export(range = (3.0, 256.0))]
        sides: i64 = 16,
        /// A cross-section in place of `radius` and `sides`, for ducts, trunking and trays. Generated fittings follow it.
        #[export]
        profile: Option<Gd<SplineProfile>> = None,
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
        /// The material and fittings that it shares with other pipes. Its own `material` and `connector` win.
        #[export]
        kit: Option<Gd<PipeKit>> = None,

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
        /// Adds connectors along straights, evenly and at most this far apart. Zero adds none.
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
        connector_spacing: f64 = 0.0,
        /// What finishes the first end: one of the `END_` constants.
        #[export]
        start_piece: i32 = 0 => (hint = ENUM, hint_string = "Open,Blind Flange,Wall Plate"),
        /// What finishes the last end: one of the `END_` constants.
        #[export]
        end_piece: i32 = 0 => (hint = ENUM, hint_string = "Open,Blind Flange,Wall Plate"),
        /// A node at which the pipe starts, and which it follows. At another pipe's control point it makes a junction. Any
        /// other node is a socket, which the pipe leaves along its -Z.
        #[export]
        start_point: NodeRef<Node3D> = NodeRef::NONE,
        /// A node at which the pipe ends, as for `start_point`.
        #[export]
        end_point: NodeRef<Node3D> = NodeRef::NONE,

        /// Puts brackets along straights about this far apart, wherever a surface is in reach. Zero is off.
        /// After changing the surroundings, call `rebuild()`.
        #[export_group(name = "Supports", prefix = "support_")]
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
        support_spacing: f64 = 0.0,
        /// How far from the pipe a floor, wall or ceiling may be.
        #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
        support_reach: f64 = 2.0,
        /// The physics layers that brackets stand on. Moving bodies and other pipes never count.
        #[export(flags_3d_physics)]
        support_mask: i64 = 1,

        /// The number of pipes that run side by side. Their corners are concentric arcs, and `corner_radius`
        /// belongs to the innermost.
        #[export_group(name = "Bundle", prefix = "parallel_")]
        #[export(range = (1.0, 64.0))]
        parallel_count: i64 = 1,
        /// The distance between the centres of neighbouring pipes.
        #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
        parallel_spacing: f64 = 0.35,
        /// Turns the row about the path. At zero it starts level, and at 90 degrees upright.
        #[export(range = (-180.0, 180.0, 0.1, radians_as_degrees))]
        parallel_angle: f64 = 0.0,
        /// Makes the bundle untidy: each pipe gets its own place at each point, and its own slack where it hangs.
        #[export(range = (0.0, 1.0, 0.01))]
        parallel_jitter: f64 = 0.0,
        /// Winds the pipes round each other into a rope, by this many turns in each metre. Zero is a row. It needs a
        /// `parallel_count` of 2 or more.
        #[export(range = (-10.0, 10.0, 0.01, or_greater, or_less, suffix = "/m"))]
        parallel_twist: f64 = 0.0,
        /// Picks what `parallel_jitter` does.
        #[export]
        seed: i64 = 0,

        /// Hangs each span as a catenary under the world's gravity. At 0.1, the middle of a level span drops by a
        /// tenth of its length. Corners are then sharp, and `start_direction` and `end_direction` do not apply.
        #[export_group(name = "Cable")]
        #[export(range = (0.0, 1.0, 0.001, or_greater))]
        sag: f64 = 0.0,
        /// In place of `sag`, keeps the whole cable this long as its points move. Pulled taut, it is straight.
        /// Zero is off.
        #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
        rest_length: f64 = 0.0,
        /// In a game, the cable swings between its points and lies over the bodies on `collision_mask`. It keeps the length
        /// that `sag` or `rest_length` gave it at the start, and pulls nothing. At rest it costs nothing.
        #[export]
        simulated: bool = false,
        /// How far a simulated cable can hold itself out. Zero is a chain, and a thick hose is about half a metre.
        #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
        stiffness: f64 = 0.15,
        /// How soon a simulated cable stops swinging. At 1 it hardly swings at all.
        #[export(range = (0.0, 1.0, 0.01))]
        damping: f64 = 0.15,

        /// The gap that `find_route` keeps between the pipe and anything else.
        #[export_group(name = "Routing", prefix = "route_")]
        #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
        route_clearance: f64 = 0.1,
        /// The spacing of the lattice that a route runs on. A finer one finds narrower gaps, and takes longer.
        #[export(range = (0.05, 5.0, 0.01, or_greater, suffix = "m"))]
        route_step: f64 = 0.5,
        /// Prefers routes along floors, walls and ceilings.
        #[export]
        route_hug_surfaces: bool = false,
        /// Lets legs run at 45 degrees between two axes.
        #[export]
        route_diagonals: bool = false,
        /// The least straight run between one bend and the next. Zero prefers room for the corners, but does not insist.
        #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
        route_min_straight: f64 = 0.0,
        /// Above zero, routes a drain: it never rises, and drops this much for each metre that it runs level.
        #[export(range = (0.0, 0.2, 0.001, or_greater))]
        route_fall: f64 = 0.0,
        /// Keeps routes clear of the scene's other pipes, even those with no collision.
        #[export]
        route_avoid_pipes: bool = true,
        /// The physics layers that routes go round.
        #[export(flags_3d_physics)]
        route_mask: i64 = u32::MAX.into(),

        /// How the texture is laid on: one of the `UV_` constants. U runs round the section and V along the path.
        #[export_group(name = "UV", prefix = "uv_")]
        #[export]
        uv_mode: i32 = 0 => (hint = ENUM, hint_string = "True Scale,Normalized,Fit Around"),
        /// Multiplies the UVs.
        #[export]
        uv_scale: Vector2 = Vector2::ONE,
        /// Is added to the UVs.
        #[export]
        uv_offset: Vector2 = Vector2::ZERO,
        /// Turns the texture, so that U runs along the path and V round the section.
        #[export]
        uv_swap: bool = false,
        /// The strip of a trim sheet to stay in, in UVs. It goes once round the section, and repeats along the path
        /// with square texels. A size of zero is off. Round the section, it replaces `uv_mode`, `uv_scale` and
        /// `uv_offset`.
        #[export]
        uv_region: Rect2 = Rect2::default(),
    }
    state {
        simulation: std::rc::Rc<pipes::Simulation>,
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
        /// No end piece: the pipe ends in a connector, if those are enabled.
        #[constant]
        const END_OPEN: i32 = 0;
        /// A lid.
        #[constant]
        const END_BLIND_FLANGE: i32 = 1;
        /// A plate where the pipe enters a wall.
        #[constant]
        const END_WALL_PLATE: i32 = 2;
        /// One texture repeat a metre, so that texels are the same size on any length. A loop rounds V to whole
        /// repeats.
        #[constant]
        const UV_TRUE_SCALE: i32 = 0;
        /// U runs from 0 to 1 round the section and V from 0 to 1 along the path, for flow shaders.
        #[constant]
        const UV_NORMALIZED: i32 = 1;
        /// About one repeat a metre, rounded to whole repeats round the section so that a tiling texture has no seam.
        /// Texels are square.
        #[constant]
        const UV_FIT_AROUND: i32 = 2;

        /// Control points for a way between two places, both included, in local space. Its legs follow the node's
        /// axes, keep `route_clearance` from every collider, and have few bends. With no way it returns
        /// nothing, and `get_warnings()` says why until the next search or build. It keeps to `start_direction` and
        /// `end_direction`, and to those of sockets.
        #[func(gd_self)]
        fn find_route(this: Gd<Self>, from: Vector3, to: Vector3) -> PackedVector3Array {
            let request = this.bind().route_request(from, to);
            pipes::find_route(&Self::spline_of(&this), &request)
        }

        /// A new pipe that is teed in at a distance, with this one's look and no points yet. Its origin is on the tee, so
        /// `add_point(Vector3.UP)` makes it rise a metre. This pipe does not move. Null, with an error, if it cannot be done.
        #[func(gd_self)]
        fn branch(this: Gd<Self>, distance: f64) -> Option<Gd<Self>> {
            let branch = pipes::plumbing::branch(&Self::spline_of(&this), distance);
            branch.map(Gd::cast).map_err(|problem| godot_error!("branch: {problem}")).ok()
        }

        /// Removes the part between two distances, and returns what lay beyond it as a new sibling, or null if nothing
        /// did. Branches from that part are left standing. A pipe that is cut from its start stays, with no points.
        /// What is left of a ring stays joined.
        #[func(gd_self)]
        fn cut(this: Gd<Self>, from: f64, to: f64) -> Option<Gd<Self>> {
            let rest = pipes::plumbing::cut(&Self::spline_of(&this), from, to);
            rest.map_err(|problem| godot_error!("cut: {problem}")).ok()?.map(Gd::cast)
        }

        /// Its joints and sockets, in order. Each has its `distance`, and either the other `pipe` with the `other_distance`
        /// along that, or the `socket`.
        #[func(gd_self)]
        fn get_connections(this: Gd<Self>) -> Array<VarDictionary> {
            pipes::graph::connections(&Self::spline_of(&this))
        }

        /// Every stretch of pipe that liquid can reach from a distance, through joints and open valves, the nearest
        /// first. Each has its `pipe`, the distances `from` and `to` which it fills, and the metres `travelled` before
        /// it. They are read-only. `to` is less than `from` where a stretch fills backwards.
        #[func(gd_self)]
        fn trace(this: Gd<Self>, distance: f64) -> Array<VarDictionary> {
            let stretches = pipes::graph::trace(&Self::spline_of(&this), distance);
            stretches.map_err(|problem| godot_error!("trace: {problem}")).unwrap_or_default()
        }

        /// The other pipes that it runs into, and the bodies on `mask`. No pipe needs collision for this. Joints do not
        /// count. Nor does resting on a floor.
        #[func(gd_self)]
        fn get_overlaps(this: Gd<Self>, #[opt(default = 0xFFFF_FFFF_u32)] mask: u32) -> Array<Gd<Node3D>> {
            let overlaps = pipes::overlaps::overlaps(&Self::spline_of(&this), mask);
            overlaps.map_err(|problem| godot_error!("get_overlaps: {problem}")).unwrap_or_default()
        }

        #[func(gd_self)]
        fn _settle_for_undo(this: Gd<Self>, meshes: Callable) -> GString {
            crate::convert::error_message(pipes::settling::settle(&Self::spline_of(&this), &meshes, Leftovers::Keep))
        }

        #[func(gd_self)]
        fn _get_pole_height(this: Gd<Self>) -> f32 {
            Self::pipe_of(&this).pole_height().unwrap_or(0.0)
        }

        #[func(gd_self)]
        fn _get_outer_radius(this: Gd<Self>) -> f32 {
            Self::pipe_of(&this).outer_radius().unwrap_or(0.0)
        }

        #[func(gd_self)]
        fn _get_tube_radius(this: Gd<Self>) -> f64 {
            Self::pipe_of(&this).checked_radius().unwrap_or(0.0)
        }

        #[func(gd_self)]
        fn _get_corner_reach(this: Gd<Self>) -> f64 {
            Self::pipe_of(&this).corner_reach()
        }

        #[func(gd_self)]
        fn _is_branched(this: Gd<Self>, index: u32) -> bool {
            let input = Self::spline_of(&this).input();
            input.reading.points.value(Attribute::Branched, input.own_points().start + index as usize) != 0.0
        }

        #[func(gd_self)]
        fn _has_elbows(this: Gd<Self>) -> bool {
            Self::pipe_of(&this).has_elbows()
        }
    }
}

impl PipeSpline {
    const END_PROPERTIES: [&[&str]; 2] =
        [&["cap_start", "start_piece", "start_point"], &["cap_end", "end_piece", "end_point"]];
    const JOINS_NETWORKS: bool = false;

    fn with_own_arrays(&self, look: impl FnOnce(&[&dyn AttributeArray])) {
        look(&[]);
    }

    fn is_animated(&self) -> bool {
        self.animated || self.simulated
    }

    fn curve_tolerance(&self) -> f64 {
        (0.02 * self.radius).min(0.01)
    }

    fn hosts(this: &Gd<Self>) -> Vec<Host> {
        let end_points = this.bind().end_points();
        pipes::hosts(&this.clone().upcast(), &end_points)
    }

    fn pipe_of(this: &Gd<Self>) -> Arc<Pipe> {
        Self::spline_of(this).input().kind_as::<PipeKind>().map(|kind| kind.pipe.clone()).unwrap_or_default()
    }

    fn end_points(&self) -> [NodeRef<Node3D>; 2] {
        [self.start_point.clone(), self.end_point.clone()]
    }

    fn kind(&self, sources: &mut Sources) -> PipeKind {
        let styles = [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre];
        let connector = if self.connectors_enabled { self.connector.as_ref() } else { None };
        let kit_material = self.kit.as_ref().and_then(|kit| kit.bind().material.clone());
        let pieces = [EndPiece::Open, EndPiece::BlindFlange, EndPiece::WallPlate];
        let pipe = Pipe {
            radius: self.radius,
            sides: self.sides,
            profile: self.profile.as_ref().map(|profile| SplineProfile::read(profile, sources)),
            smooth_degrees: self.profile.as_ref().map_or(0.0, |profile| profile.bind().smooth_degrees),
            wall_thickness: self.wall_thickness,
            caps: [self.cap_start, self.cap_end],
            material: sources.material(self.material.as_ref().or(kit_material.as_ref())),
            corner_style: choice("corner_style", self.corner_style, &styles, &mut sources.warnings),
            corner_radius: self.corner_radius,
            corner_steps: self.corner_steps,
            connectors_enabled: self.connectors_enabled,
            connector: connector.map(|model| SplineTemplate::read("connector", Some(model), sources)),
            connector_spacing: self.connector_spacing,
            end_pieces: [("start_piece", self.start_piece), ("end_piece", self.end_piece)]
                .map(|(name, piece)| choice(name, piece, &pieces, &mut sources.warnings)),
            kit: PipeKit::read(self.kit.as_ref(), self.material.is_some(), sources),
            support_spacing: self.support_spacing,
            support_reach: self.support_reach,
            parallel_count: self.parallel_count,
            parallel_spacing: self.parallel_spacing,
            parallel_angle: self.parallel_angle,
            parallel_jitter: self.parallel_jitter,
            parallel_twist: self.parallel_twist,
            seed: self.seed,
            sag: self.sag,
            rest_length: self.rest_length,
            simulated: self.simulated,
            stiffness: self.stiffness,
            damping: self.damping,
            uv: UvRules {
                mode: uv_mode(self.uv_mode, &mut sources.warnings),
                scale: vec2(self.uv_scale),
                offset: vec2(self.uv_offset),
                is_swapped: self.uv_swap,
                region: uv_region(self.uv_region),
            },
        };
        let gravity = pipe.hangs().then(Gravity::of_project);
        self.simulation.note_new_settings();
        PipeKind {
            pipe: pipe.into(),
            end_points: self.end_points(),
            support_mask: self.support_mask as u32,
            gravity,
            simulation: self.simulation.clone(),
            kept: Default::default(),
        }
    }

    fn route_request(&self, from: Vector3, to: Vector3) -> RouteRequest {
        let rules = RouteRules {
            clearance: self.route_clearance,
            step: self.route_step,
            hugs_surfaces: self.route_hug_surfaces,
            has_diagonals: self.route_diagonals,
            min_straight: self.route_min_straight,
            fall: self.route_fall,
            directions: [self.start_direction, self.end_direction].map(vec3),
        };
        RouteRequest {
            ends: [from, to].map(vec3),
            rules,
            avoids_pipes: self.route_avoid_pipes,
            mask: self.route_mask as u32,
        }
    }
}
