//! Which steps a route may take, and what each costs.

use glam::{IVec3, Vec3A};
use splineworks_path::{Bounds, End};

use super::lattice::{Lattice, MAX_STEPS, WAYS};
use super::room::Room;
use super::{Hug, Task};

/// What a step away from all surfaces costs, when hugging them.
const EXPOSED: f32 = 4.0;
/// What one costs that is within so many steps of a wall or a ceiling, and else of the floor.
const TIERS: [(f32, f32); 3] = [(0.7, 1.0), (1.7, 1.25), (2.7, 1.75)];
const ON_THE_FLOOR: f32 = 2.5;

pub(super) struct CostField<'a> {
    task: &'a Task,
    room: &'a Room,
    pub lattice: Lattice<'a>,
    pub step: f32,
    pub ends: [IVec3; 2],
    /// An end that is nearer to something than the clearance, as on a wall, is left in a straight line.
    /// This is how far that line may run down each axis, and up it, before it has the clearance.
    exits: [[Vec3A; 2]; 2],
}

impl<'a> CostField<'a> {
    /// A drain's lattice is level, and its goal is `lift` above the task's.
    pub fn new(task: &'a Task, room: &'a Room, lift: f32) -> Self {
        let step = task.step.max(task.region.size().max_element() / MAX_STEPS);
        let ends = [task.ends[End::Start], task.ends[End::End] + Vec3A::Y * lift];
        let pins: Vec<Vec3A> = ends.into_iter().chain(task.pins.iter().copied()).collect();
        let reach = [0.0, 1.0, TIERS[2].0][task.hug as usize];
        let lattice = Lattice::new(room, task.region, step, &pins, [task.room, task.room + reach * step]);
        let exits = task.ends.map(|end| {
            let is_clear = |at: Vec3A| room.is_clear(&Bounds::around(at, at, task.room));
            let exit =
                |way: Vec3A| (0..=16).map(|step| 0.51 * task.room * step as f32).find(|&gap| is_clear(end + way * gap));
            [-1.0, 1.0].map(|sign| Vec3A::from(Vec3A::AXES.map(|axis| exit(axis * sign).unwrap_or(0.0))))
        });
        Self { task, room, step, ends: ends.map(|end| lattice.place_of(end)), lattice, exits }
    }

    /// Whether the step from a cell is clear, and on the lattice. A drain has sunk by `sinks` at its ends.
    #[inline(always)]
    pub fn can_take(&mut self, (place, cell): (IVec3, usize), way: usize, sinks: [f32; 2]) -> bool {
        if self.task.fall > 0.0 {
            return WAYS[way].y <= 0 && (way < 6 || WAYS[way].y == 0) && self.try_step((place, cell), way, sinks);
        }
        if self.lattice.cells[cell].tried >> way & 1 == 0 {
            let is_open = self.try_step((place, cell), way, sinks);
            let known = &mut self.lattice.cells[cell];
            (known.tried, known.open) = (known.tried | 1 << way, known.open | u32::from(is_open) << way);
        }
        self.lattice.cells[cell].open >> way & 1 == 1
    }

    #[inline]
    fn try_step(&self, (place, cell): (IVec3, usize), way: usize, sinks: [f32; 2]) -> bool {
        let (next, room) = (place + WAYS[way], self.task.room);
        if !self.lattice.holds(next) {
            return false;
        }
        let level = [self.lattice.position(place), self.lattice.position(next)];
        let [from, to] = [level[0] - Vec3A::Y * sinks[0], level[1] - Vec3A::Y * sinks[1]];
        let is_clear = |bounds: Bounds| match sinks[1] == 0.0 {
            true => self.lattice.is_clear(cell, &bounds),
            false => self.room.is_clear(&bounds),
        };
        if way >= 6 {
            let (sides, middle) = ((level[1] - level[0]).abs(), from.midpoint(to));
            let is_square = sides.max_element() - 0.5 * sides.element_sum() < 1e-3 * self.step;
            return is_square
                && is_clear(Bounds::around(from, middle, room))
                && is_clear(Bounds::around(middle, to, room));
        }
        let axis = way / 2;
        let leaves = |end: End| {
            let is_in_line = place.cmpeq(self.ends[end]).bitmask() | 1 << axis == 0b111;
            is_in_line && {
                let (at, [down, up]) = (self.lattice.position(self.ends[end])[axis], self.exits[end]);
                level[0].max(level[1])[axis] > at - down[axis] + 1e-5
                    && level[0].min(level[1])[axis] < at + up[axis] - 1e-5
            }
        };
        if leaves(End::Start) || leaves(End::End) {
            self.can_leave([place, next], [from, to], axis)
        } else {
            is_clear(Bounds::around(from, to, room))
        }
    }

    /// Only the pipe itself needs room. It stops short of an end, so that it can start or finish on a surface.
    fn can_leave(&self, places: [IVec3; 2], [from, to]: [Vec3A; 2], axis: usize) -> bool {
        let (radius, forward) = (self.task.radius, (to - from).normalize_or_zero());
        let inset =
            |place: IVec3| if self.ends.contains(&place) { (0.1 * radius).min(0.4 * from.distance(to)) } else { 0.0 };
        let line = Bounds::around(from + forward * inset(places[0]), to - forward * inset(places[1]), 0.0);
        let margin = (1.0 - Vec3A::AXES[axis]) * 0.9 * radius + 1e-6;
        let is_behind = places[0] == self.ends[End::Start]
            && self.room.enters([from - forward * 0.2 * radius, from + forward * 0.2 * radius]);
        let arrives_behind = places[1] == self.ends[End::End]
            && self.room.enters([to + forward * 0.2 * radius, to - forward * 0.2 * radius]);
        !is_behind && !arrives_behind && self.room.is_clear(&Bounds { min: line.min - margin, max: line.max + margin })
    }

    /// What a step to a cell costs.
    #[inline(always)]
    pub fn toll(&mut self, (place, cell): (IVec3, usize)) -> f32 {
        if self.task.hug == Hug::Nothing {
            return 1.0;
        }
        if self.lattice.cells[cell].toll == 0 {
            self.lattice.cells[cell].toll = (16.0 * self.find_toll(self.lattice.position(place), cell)) as u8;
        }
        f32::from(self.lattice.cells[cell].toll) / 16.0
    }

    fn find_toll(&self, position: Vec3A, cell: usize) -> f32 {
        let around = |steps: f32| Bounds::around(position, position, self.task.room + steps * self.step);
        let is_near = |bounds: Bounds| self.lattice.touches_surface(cell, &bounds);
        if self.task.hug == Hug::AnySurface {
            return if is_near(around(1.0)) { 1.0 } else { EXPOSED };
        }
        let above = |bounds: Bounds| Bounds { min: bounds.min.with_y(position.y), ..bounds };
        let tier = TIERS.iter().find(|tier| is_near(above(around(tier.0))));
        tier.map_or_else(|| if is_near(around(1.0)) { ON_THE_FLOOR } else { EXPOSED }, |tier| tier.1)
    }
}
