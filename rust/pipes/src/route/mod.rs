//! Finds a way for a pipe between two points, along the axes and with few bends.

mod convex;
mod cost_field;
mod lattice;
mod room;
mod search;
mod solids;

use cost_field::CostField;
use glam::{Affine3A, Vec3, Vec3A};
pub use room::Room;
use search::{Failure, Search};
pub(crate) use solids::Solid;
pub use solids::{Collider, Role as SolidRole, Solids};

use crate::pipe::Pipe;
use splineworks_path::Bounds;
use splineworks_path::CornerStyle;
use splineworks_path::SegmentedPath;
use splineworks_path::{End, MAX_SIZE, Problem, Result, Warnings, problem};

/// About half a second.
const MAX_STEPS: usize = 5_000_000;
/// How far the search goes beyond the box of its ends, at least.
const MARGIN: f32 = 12.0;
/// How often a drain is searched for again, with the length that the last search found.
const DRAIN_ROUNDS: usize = 6;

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
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hug {
    Nothing,
    AnySurface,
    /// Rather than the floor.
    WallsAndCeilings,
}

/// One search.
#[derive(Clone)]
pub(crate) struct Task {
    pub ends: [Vec3A; 2],
    /// The axes on which it has arrived at the start, and goes on from the goal: twice the axis, and one more if backward.
    pub ways: [Option<usize>; 2],
    pub region: Bounds,
    /// Further places that the lattice's lines run through.
    pub pins: Vec<Vec3A>,
    pub step: f32,
    pub radius: f32,
    /// Half the width of the box that must be free round the centre line.
    pub room: f32,
    /// The length that a leg needs for a corner at each end.
    pub leg: f32,
    /// No leg between two corners may be shorter.
    pub is_strict: bool,
    pub has_diagonals: bool,
    pub fall: f32,
    pub hug: Hug,
    /// What a bend costs, in steps.
    pub bend: f32,
    /// Overrating what is left by this factor finds a good route far sooner than the best.
    pub haste: f32,
    /// How many steps it may try.
    pub patience: usize,
}

impl Task {
    /// The control points, both ends included.
    pub fn find(&self, room: &Room) -> std::result::Result<Vec<Vec3A>, Failure> {
        let route = Search::new(self, CostField::new(self, room, 0.0)).find()?;
        Ok(route.into_iter().map(|(position, _)| position).collect())
    }
}

pub struct Router(Task);

impl Router {
    pub fn new(pipe: &Pipe, from: Vec3, to: Vec3, rules: &RouteRules) -> Result<Self> {
        problem::finite("an end of the route", [from.to_array(), to.to_array()].as_flattened())?;
        if from.abs_diff_eq(to, 1e-5) {
            return Err(Problem::new("both ends are the same point."));
        }
        let (radius, length) = (pipe.reach()?, |name, value| Warnings::default().clamp(name, value, 0.0, MAX_SIZE));
        let clear = radius + length("route_clearance", rules.clearance)? as f32;
        // A rounded corner cuts across the inside of its bend.
        let rounding = if pipe.corner_style == CornerStyle::Mitre {
            0.0
        } else {
            length("corner_radius", pipe.corner_radius)? as f32
        };
        let room = clear.max(0.71 * clear + 0.3 * (rounding + radius - pipe.radius as f32));
        let (ends, straight) = ([from, to].map(Vec3A::from), length("route_min_straight", rules.min_straight)? as f32);
        Ok(Self(Task {
            ends,
            ways: [None; 2],
            region: Bounds::around(
                ends[End::Start],
                ends[End::End],
                MARGIN.max(0.5 * from.distance(to)).max(8.0 * room),
            ),
            pins: Vec::new(),
            step: problem::positive("route_step", rules.step)? as f32,
            radius,
            room,
            leg: 2.0 * rounding.max(radius) + straight,
            is_strict: straight > 0.0,
            has_diagonals: rules.has_diagonals,
            fall: length("route_fall", rules.fall)?.min(1.0) as f32,
            hug: if rules.hugs_surfaces { Hug::AnySurface } else { Hug::Nothing },
            bend: 8.0,
            haste: 1.3,
            patience: MAX_STEPS,
        }))
    }

    /// Empty, for the caller to add what is within its reach.
    pub fn solids(&self) -> Solids {
        let Task { region, room, step, .. } = self.0;
        Solids::within(Bounds::around(region.min, region.max, room + step))
    }

    /// Adds another pipe, but for where the route starts or ends on it.
    pub fn avoid(
        &self,
        solids: &mut Solids,
        pipe: &Pipe,
        spline_path: &SegmentedPath,
        transform: Affine3A,
    ) -> Result<()> {
        let around_ends = self.0.ends.map(|end| Bounds::around(end, end, self.0.room));
        solids.add_pipe(pipe, spline_path, transform, |bounds| around_ends.iter().any(|end| end.touches(bounds)))
    }

    /// The control points, both ends included.
    pub fn find(&self, room: &Room) -> Result<Vec<Vec3>> {
        let task = &self.0;
        for (point, name) in task.ends.into_iter().zip(["start", "end"]) {
            let mut beside =
                Vec3A::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| point + way * 0.1 * task.radius);
            if !beside.any(|point| room.is_clear(&Bounds::around(point, point, 0.02 * task.radius))) {
                return Err(Problem::new(format!("its {name} is inside a collider.")));
            }
        }
        let route = if task.fall > 0.0 { self.drain(room)? } else { task.find(room).map_err(explain)? };
        let bends = route[1..route.len() - 1].iter().copied();
        Ok([task.ends[End::Start]].into_iter().chain(bends).chain([task.ends[End::End]]).map(Vec3::from).collect())
    }

    /// How far a drain sinks depends on its length, which the search is to find. So that is guessed until it holds.
    fn drain(&self, room: &Room) -> Result<Vec<Vec3A>> {
        let (apart, height) = (
            (self.0.ends[End::End] - self.0.ends[End::Start]).with_y(0.0),
            self.0.ends[End::Start].y - self.0.ends[End::End].y,
        );
        let mut run = if self.0.has_diagonals { apart.length() } else { apart.abs().element_sum() };
        for _ in 0..DRAIN_ROUNDS {
            let spare = height - self.0.fall * run;
            if spare < -1e-4 {
                return Err(Problem::new(format!(
                    "route_fall needs its end {:.2} m below its start.",
                    self.0.fall * run
                )));
            }
            // A drop too short for its corners is spread over the whole length.
            let fall = if spare < self.0.leg && run > 0.0 { height / run } else { self.0.fall };
            let task = Task { fall, patience: MAX_STEPS / DRAIN_ROUNDS, ..self.0.clone() };
            let lift = if fall == self.0.fall { fall * run } else { height };
            let route = Search::new(&task, CostField::new(&task, room, lift)).find().map_err(explain)?;
            let guess = std::mem::replace(&mut run, route[route.len() - 1].1);
            if (guess - run).abs() * fall < 1e-4 {
                return Ok(route.into_iter().map(|(position, run)| position - Vec3A::Y * fall * run).collect());
            }
        }
        Err(Problem::new("no way keeps to route_fall. Move an end, or route in shorter parts."))
    }
}

fn explain(failure: Failure) -> Problem {
    Problem::new(match failure {
        Failure::TooLong => {
            "the search reached its limit. An end may be walled in; or raise route_step, or route in shorter parts."
        }
        Failure::Blocked => "every way is blocked. Lower route_clearance or route_step if there is a narrow gap.",
    })
}
