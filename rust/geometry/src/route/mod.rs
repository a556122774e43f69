//! Finds a way for a pipe between two points, along the axes and with few bends.

mod obstacles;

use glam::{Affine3A, Vec3, Vec3A};
use obstacles::Obstacles;
use pathfinding::directed::astar::astar;
use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::curve::CornerStyle;
use crate::network::Chain;
use crate::problem::{self, MAX_SIZE, Problem, Result, Warnings};
use crate::recipes::Pipe;

/// About a second of physics queries.
const MAX_QUERIES: usize = 200_000;
const MAX_VISITS: usize = 3_000_000;
/// The lattice is made coarser than asked if it would have more steps along an axis.
const MAX_STEPS: f32 = 400.0;
/// How far the search goes beyond the box of its ends, at least.
const MARGIN: f32 = 12.0;
/// What a bend costs, in steps.
const BEND: f32 = 8.0;
/// What a leg costs that has no room at all for its corners, in steps.
const CRAMPED_LEG: f32 = 3.5 * BEND;
/// What a step away from all surfaces costs, when hugging them.
const EXPOSED: f32 = 4.0;
/// Overrating what is left finds a good route far sooner than the best.
const HASTE: f32 = 1.3;
/// Costs are counted in this part of a step.
const UNIT: f32 = 64.0;

#[derive(Clone, Copy, Debug)]
pub struct RouteRules {
    pub clearance: f64,
    /// The spacing of the lattice that legs run on.
    pub step: f64,
    pub hugs_surfaces: bool,
}

/// An index along each axis. Most of a search is spent hashing these, so they are small.
type Place = [u16; 3];
/// A place, and the axis and direction in which the route arrived there.
type State = (Place, Option<(u8, i8)>);

pub struct Router {
    ends: [Vec3A; 2],
    radius: f32,
    /// Half the width of the box that must be free round the centre line.
    room: f32,
    /// The length that a leg needs for a corner at each end.
    leg: f32,
    step: f32,
    hugs_surfaces: bool,
    /// The coordinates of the lattice, which include both ends'.
    lines: [Vec<f32>; 3],
    pipes: Obstacles,
}

impl Router {
    pub fn new(pipe: &Pipe, from: Vec3, to: Vec3, rules: &RouteRules) -> Result<Self> {
        problem::finite("an end of the route", [from.to_array(), to.to_array()].as_flattened())?;
        if from.abs_diff_eq(to, 1e-5) {
            return Err(Problem::new("both ends are the same point."));
        }
        let (radius, mut ignored) = (pipe.reach()?, Warnings::default());
        let clear = radius + ignored.clamp("route_clearance", rules.clearance, 0.0, MAX_SIZE)? as f32;
        // A rounded corner cuts across the inside of its bend.
        let rounding = if pipe.corner_style == CornerStyle::Mitre {
            0.0
        } else {
            ignored.clamp("corner_radius", pipe.corner_radius, 0.0, MAX_SIZE)? as f32
        };
        let room = clear.max(0.71 * clear + 0.3 * (rounding + radius - pipe.radius as f32));
        let ends = [from, to].map(Vec3A::from);
        let region = Bounds::around(ends[0], ends[1], MARGIN.max(0.5 * from.distance(to)).max(8.0 * room));
        let step = (problem::positive("route_step", rules.step)? as f32).max(region.size().max_element() / MAX_STEPS);
        let lines = [0, 1, 2].map(|axis| {
            let [first, last] = [region.min, region.max].map(|side| ((side[axis] - from[axis]) / step) as i32);
            let even = (first..=last).map(|index| from[axis] + index as f32 * step);
            let mut lines: Vec<f32> =
                even.filter(|line| (line - to[axis]).abs() > 0.3 * step).chain([from[axis], to[axis]]).collect();
            lines.sort_by(f32::total_cmp);
            lines.dedup_by(|next, kept| *next - *kept < 1e-5);
            lines
        });
        Ok(Self {
            ends,
            radius,
            room,
            leg: 2.0 * rounding.max(radius),
            step,
            hugs_surfaces: rules.hugs_surfaces,
            lines,
            pipes: Obstacles::new(region, 2.0 * step.max(room)),
        })
    }

    /// Keeps clear of another pipe, but for where the route starts or ends on it.
    pub fn avoid(&mut self, pipe: &Pipe, chain: &Chain, transform: Affine3A) {
        let Some(radius) = pipe
            .reach()
            .ok()
            .map(|reach| reach * transform.matrix3.determinant().abs().cbrt())
            .filter(|radius| radius.is_finite())
        else {
            return;
        };
        let around_ends = self.ends.map(|end| Bounds::around(end, end, self.room));
        self.pipes.add(chain, transform, radius, |bounds| around_ends.iter().any(|end| end.touches(bounds)));
    }

    /// The control points, both ends included. `is_free` says whether a box touches no collider, and
    /// `enters` whether a line passes into the front of one: physics lets a box through a sheet from behind.
    pub fn find(
        &self,
        is_free: impl FnMut(Bounds) -> bool,
        enters: impl FnMut([Vec3; 2]) -> bool,
    ) -> Result<Vec<Vec3>> {
        let mut search = Search {
            router: self,
            is_free,
            enters,
            steps: FxHashMap::default(),
            queries: 0,
            visits: 0,
            legs: FxHashMap::default(),
            exposed: FxHashMap::default(),
            exits: [[Vec3A::ZERO; 2]; 2],
        };
        for (end, name) in ["start", "end"].into_iter().enumerate() {
            let point = self.ends[end];
            let mut beside =
                Vec3A::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| point + way * 0.1 * self.radius);
            if !beside.any(|point| (search.is_free)(Bounds::around(point, point, 0.02 * self.radius))) {
                return Err(Problem::new(format!("its {name} is inside a collider.")));
            }
            search.exits[end] = search.exits_from(point);
        }
        let [start, goal] = self
            .ends
            .map(|end| [0, 1, 2].map(|axis| self.lines[axis].partition_point(|&line| line < end[axis] - 1e-5) as u16));
        let found = astar(
            &(start, None),
            |state| search.next(state, goal),
            |state| self.least_cost(state, goal),
            |state| state.0 == goal,
        );
        let Some((states, _)) = found else {
            return Err(Problem::new(if search.is_spent() {
                "the search reached its limit. An end may be walled in; or raise route_step, or route in shorter parts."
            } else {
                "every way is blocked. Lower route_clearance or route_step if there is a narrow gap."
            }));
        };
        let bends =
            states.windows(2).skip(1).filter(|pair| pair[0].1 != pair[1].1).map(|pair| self.position(pair[0].0));
        Ok([self.ends[0]].into_iter().chain(bends).chain([self.ends[1]]).map(Vec3::from).collect())
    }

    fn position(&self, place: Place) -> Vec3A {
        Vec3A::from([0, 1, 2].map(|axis| self.lines[axis][usize::from(place[axis])]))
    }

    fn least_cost(&self, &(place, heading): &State, goal: Place) -> u32 {
        let bends = (0..3)
            .filter(|&axis| place[axis] != goal[axis] && heading.is_some_and(|(other, _)| usize::from(other) != axis))
            .count();
        let steps = (self.position(place) - self.position(goal)).abs().element_sum() / self.step;
        ((HASTE * steps + BEND * bends as f32) * UNIT) as u32
    }
}

struct Search<'a, F, E> {
    router: &'a Router,
    is_free: F,
    enters: E,
    queries: usize,
    visits: usize,
    /// Whether the step from a place to the next along an axis is clear.
    legs: FxHashMap<(Place, usize), bool>,
    /// Whether a step is clear and, taken in this direction, passes into no surface.
    steps: FxHashMap<[Place; 2], bool>,
    exposed: FxHashMap<Place, bool>,
    /// An end that is nearer to something than the clearance, as on a wall, is left in a straight line.
    /// This is how far that line may run down each axis, and up it, before it has the clearance.
    exits: [[Vec3A; 2]; 2],
}

impl<F: FnMut(Bounds) -> bool, E: FnMut([Vec3; 2]) -> bool> Search<'_, F, E> {
    fn is_spent(&self) -> bool {
        self.queries >= MAX_QUERIES || self.visits >= MAX_VISITS
    }

    fn is_clear(&mut self, bounds: Bounds) -> bool {
        self.queries += 1;
        !self.router.pipes.touch(&bounds) && (self.is_free)(bounds)
    }

    fn exits_from(&mut self, end: Vec3A) -> [Vec3A; 2] {
        let room = self.router.room;
        let mut exit = |way: Vec3A| {
            let mut gaps = (0..=16).map(|step| 0.51 * room * step as f32);
            gaps.find(|&gap| self.is_clear(Bounds::around(end + way * gap, end + way * gap, room))).unwrap_or(0.0)
        };
        [-1.0, 1.0].map(|sign| Vec3A::from(Vec3A::AXES.map(|axis| exit(axis * sign))))
    }

    /// One step straight on, and each way a new leg as far as its corners need.
    fn next(&mut self, &(start, heading): &State, goal: Place) -> Vec<(State, u32)> {
        let (router, mut next) = (self.router, Vec::with_capacity(10));
        let ways = (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]);
        for way in ways.filter(|&(axis, shift)| heading != Some((axis, -shift))) {
            let (axis, shift) = (usize::from(way.0), i16::from(way.1));
            let is_bend = heading.is_some_and(|heading| heading != way);
            let (mut place, mut cost, mut lacking) =
                (start, if is_bend { BEND } else { 0.0 }, if heading == Some(way) { 0.0 } else { router.leg });
            loop {
                let from = place;
                place[axis] = from[axis].wrapping_add_signed(shift);
                self.visits += 1;
                if self.is_spent()
                    || usize::from(place[axis]) >= router.lines[axis].len()
                    || !self.can_take([from, place], axis)
                {
                    break;
                }
                let length = router.position(from).distance(router.position(place));
                cost +=
                    length / router.step * if router.hugs_surfaces && self.is_exposed(place) { EXPOSED } else { 1.0 };
                lacking = if place == goal && heading.is_none() { 0.0 } else { (lacking - length).max(0.0) };
                next.push(((place, Some(way)), ((cost + CRAMPED_LEG * (lacking / router.leg).powi(2)) * UNIT) as u32));
                if lacking == 0.0 {
                    break;
                }
            }
        }
        next
    }

    fn is_open(&mut self, low: Place, axis: usize) -> bool {
        if let Some(&is_open) = self.legs.get(&(low, axis)) {
            return is_open;
        }
        let (router, mut high) = (self.router, low);
        high[axis] += 1;
        let (from, to, along) = (router.position(low), router.position(high), Vec3A::AXES[axis]);
        let leaves = |(end, [down, up]): (Vec3A, [Vec3A; 2])| {
            let is_in_line = ((from - end).abs() * (1.0 - along)).max_element() < 1e-5;
            is_in_line && to[axis] > end[axis] - down[axis] + 1e-5 && from[axis] < end[axis] + up[axis] - 1e-5
        };
        let bounds = if router.ends.into_iter().zip(self.exits).any(leaves) {
            let margin =
                (1.0 - along) * 0.9 * router.radius - along * (0.1 * router.radius).min(0.4 * from.distance(to));
            Bounds { min: from - margin, max: to + margin }
        } else {
            Bounds::around(from, to, router.room)
        };
        let is_open = self.is_clear(bounds);
        *self.legs.entry((low, axis)).or_insert(is_open)
    }

    fn can_take(&mut self, step: [Place; 2], axis: usize) -> bool {
        if let Some(&can_take) = self.steps.get(&step) {
            return can_take;
        }
        let [from, to] = step.map(|place| self.router.position(place));
        // Drawn back a little, so that a route can end on a surface and cannot leave through the one it starts on.
        let back = (from - to).normalize() * 0.2 * self.router.radius;
        let can_take =
            self.is_open(step[0].min(step[1]), axis) && !(self.enters)([from + back, to + back].map(Vec3::from));
        *self.steps.entry(step).or_insert(can_take)
    }

    fn is_exposed(&mut self, place: Place) -> bool {
        let (position, reach) = (self.router.position(place), self.router.room + self.router.step);
        *self.exposed.entry(place).or_insert_with(|| {
            self.queries += 1;
            (self.is_free)(Bounds::around(position, position, reach))
        })
    }
}
