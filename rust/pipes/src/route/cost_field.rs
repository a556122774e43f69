//! Which steps a route may take, and what each costs.

use glam::{IVec3, Vec3A};
use splineworks_path::{Bounds, End};

use super::lattice::{AXIS_DIRECTIONS, DIRECTIONS, Lattice, MAX_STEPS_PER_AXIS, Margins, SAME_COORDINATE};
use super::room::Room;
use super::{Hug, Query};

/// When hugging surfaces, the cost of a step that is near none.
const EXPOSED_COST: f32 = 4.0;
/// When hugging walls and ceilings, the cost of a step that is near only the floor.
const FLOOR_COST: f32 = 2.5;
/// The cost of a step near a wall or a ceiling, from the nearest band outwards.
const WALL_BANDS: [Band; 3] =
    [Band { steps: 0.7, cost: 1.0 }, Band { steps: 1.7, cost: 1.25 }, Band { steps: 2.7, cost: 1.75 }];
/// In steps. The lattice's lines are uneven, so a diagonal counts as 45 degrees only if its sides agree this well.
const DIAGONAL_TOLERANCE: f32 = 1e-3;
/// In metres. Keeps a box that is swept along an axis from having no thickness.
const MIN_SWEEP_MARGIN: f32 = 1e-6;

struct Band {
    /// How far the band reaches beyond the pipe's clearance.
    steps: f32,
    cost: f32,
}

/// An end that is within its clearance of something, as on a wall, must be left in a straight line. This is how far
/// that line runs each way along each axis before it has the clearance.
#[derive(Clone, Copy)]
struct Exit {
    negative: Vec3A,
    positive: Vec3A,
}

impl Exit {
    fn new(room: &Room, end: Vec3A, half_width: f32) -> Self {
        let is_clear = |at: Vec3A| room.is_clear(&Bounds::around(at, at, half_width));
        let length = |direction: Vec3A| {
            let mut lengths = (0..=16).map(|step| 0.51 * half_width * step as f32);
            lengths.find(|&length| is_clear(end + direction * length)).unwrap_or(0.0)
        };
        let lengths = |sign: f32| Vec3A::from(Vec3A::AXES.map(|axis| length(axis * sign)));
        Self { negative: lengths(-1.0), positive: lengths(1.0) }
    }
}

pub(super) struct CostField<'a> {
    query: &'a Query,
    room: &'a Room,
    pub lattice: Lattice<'a>,
    pub step: f32,
    pub ends: [IVec3; 2],
    exits: [Exit; 2],
}

impl<'a> CostField<'a> {
    /// A drain is searched for as if level, with its goal raised by `lift`: the height that it will fall on the way.
    pub fn new(query: &'a Query, room: &'a Room, lift: f32) -> Self {
        let step = query.step.max(query.region.size().max_element() / MAX_STEPS_PER_AXIS);
        let ends = [query.ends[End::Start], query.ends[End::End] + Vec3A::Y * lift];
        let pins: Vec<Vec3A> = ends.into_iter().chain(query.pins.iter().copied()).collect();
        let hug_steps = match query.hug {
            Hug::Nothing => 0.0,
            Hug::AnySurface => 1.0,
            Hug::WallsAndCeilings => WALL_BANDS[2].steps,
        };
        let margins = Margins { solids: query.half_width, surfaces: query.half_width + hug_steps * step };
        let lattice = Lattice::new(room, query.region, step, &pins, margins);
        let exits = query.ends.map(|end| Exit::new(room, end, query.half_width));
        Self { query, room, step, ends: ends.map(|end| lattice.place_of(end)), lattice, exits }
    }

    /// Whether the step from a cell is clear, and stays on the lattice. `sinks` is how far a drain has fallen at each
    /// end of the step.
    #[inline(always)]
    pub fn can_take(&mut self, place: IVec3, cell: usize, direction: usize, sinks: [f32; 2]) -> bool {
        // A drain's height at a cell depends on the route so far, so its answers cannot be cached.
        if self.query.fall > 0.0 {
            let is_level_or_straight_down =
                DIRECTIONS[direction].y <= 0 && (direction < AXIS_DIRECTIONS || DIRECTIONS[direction].y == 0);
            return is_level_or_straight_down && self.try_step(place, cell, direction, sinks);
        }
        if self.lattice.cells[cell].tried >> direction & 1 == 0 {
            let is_open = self.try_step(place, cell, direction, sinks);
            let known = &mut self.lattice.cells[cell];
            known.tried |= 1 << direction;
            known.open |= u32::from(is_open) << direction;
        }
        self.lattice.cells[cell].open >> direction & 1 == 1
    }

    #[inline]
    fn try_step(&self, place: IVec3, cell: usize, direction: usize, sinks: [f32; 2]) -> bool {
        let next = place + DIRECTIONS[direction];
        let half_width = self.query.half_width;
        if !self.lattice.contains(next) {
            return false;
        }
        let level = [self.lattice.position(place), self.lattice.position(next)];
        let [from, to] = [level[0] - Vec3A::Y * sinks[0], level[1] - Vec3A::Y * sinks[1]];
        // Once a drain has sunk, its box may lie outside the region that the cell's list of solids covers.
        let is_clear = |bounds: Bounds| {
            if sinks[1] == 0.0 { self.lattice.is_clear(cell, &bounds) } else { self.room.is_clear(&bounds) }
        };
        if direction >= AXIS_DIRECTIONS {
            let sides = (level[1] - level[0]).abs();
            let middle = from.midpoint(to);
            let is_square = sides.max_element() - 0.5 * sides.element_sum() < DIAGONAL_TOLERANCE * self.step;
            return is_square
                && is_clear(Bounds::around(from, middle, half_width))
                && is_clear(Bounds::around(middle, to, half_width));
        }
        let axis = direction / 2;
        let is_on_exit = |end: End| {
            let is_in_line = place.cmpeq(self.ends[end]).bitmask() | 1 << axis == 0b111;
            if !is_in_line {
                return false;
            }
            let at = self.lattice.position(self.ends[end])[axis];
            let exit = self.exits[end];
            level[0].max(level[1])[axis] > at - exit.negative[axis] + SAME_COORDINATE
                && level[0].min(level[1])[axis] < at + exit.positive[axis] - SAME_COORDINATE
        };
        if is_on_exit(End::Start) || is_on_exit(End::End) {
            self.can_leave([place, next], [from, to], axis)
        } else {
            is_clear(Bounds::around(from, to, half_width))
        }
    }

    /// Tests a step on an [`Exit`], where the pipe needs no clearance. The test stops short of the end itself, so that
    /// a pipe can start or finish on a surface.
    fn can_leave(&self, places: [IVec3; 2], [from, to]: [Vec3A; 2], axis: usize) -> bool {
        let radius = self.query.radius;
        let forward = (to - from).normalize_or_zero();
        let inset =
            |place: IVec3| if self.ends.contains(&place) { (0.1 * radius).min(0.4 * from.distance(to)) } else { 0.0 };
        let line = Bounds::around(from + forward * inset(places[0]), to - forward * inset(places[1]), 0.0);
        let margin = (1.0 - Vec3A::AXES[axis]) * 0.9 * radius + MIN_SWEEP_MARGIN;
        let leaves_behind = places[0] == self.ends[End::Start]
            && self.room.enters([from - forward * 0.2 * radius, from + forward * 0.2 * radius]);
        let arrives_behind = places[1] == self.ends[End::End]
            && self.room.enters([to + forward * 0.2 * radius, to - forward * 0.2 * radius]);
        !leaves_behind
            && !arrives_behind
            && self.room.is_clear(&Bounds { min: line.min - margin, max: line.max + margin })
    }

    /// The cost of a step of unit length that ends at a cell.
    #[inline(always)]
    pub fn step_cost(&mut self, place: IVec3, cell: usize) -> f32 {
        if self.query.hug == Hug::Nothing {
            return 1.0;
        }
        if self.lattice.cells[cell].step_cost == 0 {
            self.lattice.cells[cell].step_cost = (16.0 * self.find_step_cost(self.lattice.position(place), cell)) as u8;
        }
        f32::from(self.lattice.cells[cell].step_cost) / 16.0
    }

    fn find_step_cost(&self, position: Vec3A, cell: usize) -> f32 {
        let around = |steps: f32| Bounds::around(position, position, self.query.half_width + steps * self.step);
        let is_near = |bounds: Bounds| self.lattice.touches_surface(cell, &bounds);
        if self.query.hug == Hug::AnySurface {
            return if is_near(around(1.0)) { 1.0 } else { EXPOSED_COST };
        }
        // Only the upper half of the box is tested, which leaves out the floor.
        let above = |bounds: Bounds| Bounds { min: bounds.min.with_y(position.y), ..bounds };
        match WALL_BANDS.iter().find(|band| is_near(above(around(band.steps)))) {
            Some(band) => band.cost,
            None if is_near(around(1.0)) => FLOOR_COST,
            None => EXPOSED_COST,
        }
    }
}
