//! Finds a route for a pipe between two points, along the axes and with few bends.

mod cost_field;
mod lattice;
mod room;
mod search;

use glam::{Affine3A, Vec3, Vec3A};
use splineworks_path::{Bounds, End, MAX_SIZE, Problem, Result, SegmentedPath, Warnings, problem};

use crate::pipe::Pipe;
use crate::solids::Solids;
use cost_field::CostField;
use lattice::SAME_COORDINATE;
pub use room::Room;
use search::{Failure, Search};

/// The steps that one route may try, which take about half a second.
const MAX_STEPS: usize = 5_000_000;
/// In metres, the least that the search region extends beyond the box round its ends.
const MARGIN: f32 = 12.0;
/// How often a drain is searched for again, with the length that the last search found.
const DRAIN_ROUNDS: usize = 6;
/// A lead is at most this fraction of the distance between the ends.
const MAX_LEAD: f32 = 0.45;
/// In metres. A drain's fall need match the height between its ends only this well.
const HEIGHT_TOLERANCE: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default)]
pub struct RouteRules {
    pub clearance: f64,
    /// The spacing of the lattice that legs run on.
    pub step: f64,
    pub hugs_surfaces: bool,
    pub has_diagonals: bool,
    /// The least straight run between two corners.
    pub min_straight: f64,
    /// Above zero, the drop for each metre of level distance.
    pub fall: f64,
    /// The directions in which the pipe must leave its start and arrive at its end. Zero is free.
    pub directions: [Vec3; 2],
}

/// Which surfaces a route prefers to run along.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hug {
    Nothing,
    AnySurface,
    /// The floor counts too, but costs more.
    WallsAndCeilings,
}

/// The input of one search.
#[derive(Clone)]
pub(crate) struct Query {
    pub ends: [Vec3A; 2],
    /// The direction in which the pipe already runs at the start, and must run on from the goal, if those are fixed.
    /// Each is an index into +X, -X, +Y, -Y, +Z, -Z.
    pub directions: [Option<usize>; 2],
    pub region: Bounds,
    /// Further places that the lattice's lines run through.
    pub pins: Vec<Vec3A>,
    pub step: f32,
    pub radius: f32,
    /// Half the width of the box that must be free round the centre line.
    pub half_width: f32,
    /// The length that a leg needs for a corner at each end.
    pub min_leg: f32,
    /// A leg between two corners that is shorter than `min_leg` is forbidden, and not merely costly.
    pub is_strict: bool,
    pub has_diagonals: bool,
    /// Above zero the pipe is a *drain*, which drops this much for each metre of level distance.
    pub fall: f32,
    pub hug: Hug,
    /// What a bend costs, in steps.
    pub bend_cost: f32,
    /// The weight of weighted A*. Above 1, a good route is found far sooner than the best would be.
    pub heuristic_weight: f32,
    /// How many steps the search may try before it gives up.
    pub max_steps: usize,
}

impl Query {
    /// The control points, both ends included.
    pub fn find(&self, room: &Room) -> std::result::Result<Vec<Vec3A>, Failure> {
        let route = Search::new(self, CostField::new(self, room, 0.0)).find()?;
        Ok(route.into_iter().map(|waypoint| waypoint.position).collect())
    }
}

/// Routes one pipe. The caller fills [`Router::solids`], and passes them to [`Router::find`].
pub struct Router {
    query: Query,
    /// The pipe's own. Where one has a direction, the query's is a short straight *lead* away from it.
    ends: [Vec3A; 2],
}

impl Router {
    pub fn new(pipe: &Pipe, from: Vec3, to: Vec3, rules: &RouteRules) -> Result<Self> {
        problem::finite("an end of the route", [from.to_array(), to.to_array()].as_flattened())?;
        if from.abs_diff_eq(to, SAME_COORDINATE) {
            return Err(Problem::new("both ends are the same point."));
        }
        let radius = pipe.reach()?;
        let length = |name, value| Warnings::default().clamp(name, value, 0.0, MAX_SIZE);
        let clear = radius + length("route_clearance", rules.clearance)? as f32;
        // A rounded corner cuts across the inside of its bend.
        let rounding = length("corner_radius", pipe.corner_reach())? as f32;
        let half_width = clear.max(0.71 * clear + 0.3 * (rounding + radius - pipe.radius as f32));
        let ends = [from, to].map(Vec3A::from);
        let straight = length("route_min_straight", rules.min_straight)? as f32;
        problem::finite("an end's direction", rules.directions.map(<[f32; 3]>::from).as_flattened())?;
        let directions = rules.directions.map(|direction| Vec3A::from(direction).try_normalize());
        let lead = (rounding + 2.0 * radius).max(half_width).min(MAX_LEAD * from.distance(to));
        let led = End::BOTH.map(|end| ends[end] - directions[end].unwrap_or_default() * lead * end.outward() as f32);
        let query = Query {
            ends: led,
            directions: directions.map(|direction| direction.map(nearest_axis)),
            region: Bounds::around(
                ends[End::Start],
                ends[End::End],
                MARGIN.max(0.5 * from.distance(to)).max(8.0 * half_width),
            ),
            pins: Vec::new(),
            step: problem::positive("route_step", rules.step)? as f32,
            radius,
            half_width,
            min_leg: 2.0 * rounding.max(radius) + straight,
            is_strict: straight > 0.0,
            has_diagonals: rules.has_diagonals,
            fall: length("route_fall", rules.fall)?.min(1.0) as f32,
            hug: if rules.hugs_surfaces { Hug::AnySurface } else { Hug::Nothing },
            bend_cost: 8.0,
            heuristic_weight: 1.3,
            max_steps: MAX_STEPS,
        };
        Ok(Self { query, ends })
    }

    /// An empty set that covers the search region, for the caller to fill.
    pub fn solids(&self) -> Solids {
        let Query { region, half_width, step, .. } = self.query;
        Solids::within(Bounds::around(region.min, region.max, half_width + step))
    }

    /// Adds another pipe as an obstacle, except where the route starts or ends on that pipe.
    pub fn avoid(
        &self,
        solids: &mut Solids,
        pipe: &Pipe,
        spline_path: &SegmentedPath,
        transform: Affine3A,
    ) -> Result<()> {
        let around_ends = self.ends.map(|end| Bounds::around(end, end, self.query.half_width));
        solids.add_pipe(pipe, spline_path, transform, |bounds| around_ends.iter().any(|end| end.touches(bounds)))
    }

    /// The control points, both ends included.
    pub fn find(&self, room: &Room) -> Result<Vec<Vec3>> {
        let query = &self.query;
        for (point, name) in query.ends.into_iter().zip(["start", "end"]) {
            let mut beside = Vec3A::AXES
                .into_iter()
                .flat_map(|axis| [axis, -axis])
                .map(|direction| point + direction * 0.1 * query.radius);
            if !beside.any(|point| room.is_clear(&Bounds::around(point, point, 0.02 * query.radius))) {
                return Err(Problem::new(format!("its {name} is inside a collider.")));
            }
        }
        let route = if query.fall > 0.0 { self.drain(room)? } else { query.find(room).map_err(explain)? };
        let bends = &route[1..route.len() - 1];
        let mut points = [&[query.ends[End::Start]], bends, &[query.ends[End::End]]].concat();
        for end in End::BOTH.into_iter().filter(|&end| self.ends[end] != query.ends[end]) {
            let (index, own) = (end.index_in(&points), self.ends[end]);
            let (led, next) = (points[index], points[end.pick(1, points.len() - 2)]);
            if (led - own).normalize().abs_diff_eq((next - led).normalize(), SAME_COORDINATE) {
                points[index] = own;
            } else {
                points.insert(end.pick(0, points.len()), own);
            }
        }
        Ok(points.into_iter().map(Vec3::from).collect())
    }

    /// Routes a pipe with a steady fall. How far it sinks depends on its level length, which only the search can tell,
    /// so that length is found by fixed-point iteration.
    fn drain(&self, room: &Room) -> Result<Vec<Vec3A>> {
        let [start, end] = self.query.ends;
        let apart = (end - start).with_y(0.0);
        let height = start.y - end.y;
        let mut run = if self.query.has_diagonals { apart.length() } else { apart.abs().element_sum() };
        for _ in 0..DRAIN_ROUNDS {
            let spare = height - self.query.fall * run;
            if spare < -HEIGHT_TOLERANCE {
                return Err(Problem::new(format!(
                    "route_fall needs its end {:.2} m below its start.",
                    self.query.fall * run
                )));
            }
            // A drop too short for its corners is spread over the whole length.
            let fall = if spare < self.query.min_leg && run > 0.0 { height / run } else { self.query.fall };
            let query = Query { fall, max_steps: MAX_STEPS / DRAIN_ROUNDS, ..self.query.clone() };
            let lift = if fall == self.query.fall { fall * run } else { height };
            let route = Search::new(&query, CostField::new(&query, room, lift)).find().map_err(explain)?;
            let guess = run;
            run = route[route.len() - 1].run;
            if (guess - run).abs() * fall < HEIGHT_TOLERANCE {
                return Ok(route
                    .into_iter()
                    .map(|waypoint| waypoint.position - Vec3A::Y * fall * waypoint.run)
                    .collect());
            }
        }
        Err(Problem::new("no way keeps to route_fall. Move an end, or route in shorter parts."))
    }
}

/// As an index into +X, -X, +Y, -Y, +Z, -Z.
fn nearest_axis(direction: Vec3A) -> usize {
    let axis = direction.abs().max_position();
    2 * axis + usize::from(direction[axis] < 0.0)
}

fn explain(failure: Failure) -> Problem {
    Problem::new(match failure {
        Failure::TooLong => {
            "the search reached its limit. An end may be walled in; or raise route_step, or route in shorter parts."
        }
        Failure::Blocked => "every way is blocked. Lower route_clearance or route_step if there is a narrow gap.",
    })
}
