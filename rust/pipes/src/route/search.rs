//! A* over a lattice's places and the ways of arriving at them. Its states are in the lattice's bricks, since a
//! general search spends most of its time hashing them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::{IVec3, Vec3A};
use splineworks_path::End;

use super::Task;
use super::cost_field::CostField;
use super::lattice::WAYS;

/// What a leg costs that has no room at all for its corners, in bends.
const CRAMPED_LEG: f32 = 3.5;
/// What a turn of 45 degrees costs, in bends.
const HALF_BEND: f32 = 0.6;
/// Costs are counted in this part of a step.
const UNIT: f32 = 64.0;
/// A search that takes more steps than this is being misled, and starts again with the true distances to its goal.
const BLIND_STEPS: usize = 15_000;
const MAX_FLOODED: usize = 1_000_000;
const LEAST_EFFORT: usize = 400_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Failure {
    Blocked,
    TooLong,
}

#[derive(Clone, Copy)]
struct Arrival {
    place: IVec3,
    way: Option<usize>,
    cost: f32,
    /// The level distance so far, by which a drain has sunk.
    run: f32,
    /// The number of the arrival before it.
    from: u32,
}

pub(super) struct Search<'a> {
    task: &'a Task,
    cost_field: CostField<'a>,
    ways: usize,
    arrivals: Vec<Arrival>,
    /// For each way of arriving at each cell that has been reached, the least cost so far.
    costs: Vec<f32>,
    queue: BinaryHeap<(Reverse<u32>, u32)>,
    steps: usize,
    /// No cell whose distance from the goal is unknown is nearer to it than this.
    flooded_to: u16,
}

impl<'a> Search<'a> {
    pub fn new(task: &'a Task, cost_field: CostField<'a>) -> Self {
        let (ways, (arrivals, costs, queue, steps, flooded_to)) =
            (if task.has_diagonals { 18 } else { 6 }, Default::default());
        Self { task, cost_field, ways, arrivals, costs, queue, steps, flooded_to }
    }

    /// Both ends and the bends between, each with the level distance to it.
    pub fn find(mut self) -> Result<Vec<(Vec3A, f32)>, Failure> {
        let mut found = self.run(BLIND_STEPS.min(self.task.patience));
        if found == Err(Failure::TooLong) && self.task.patience > BLIND_STEPS {
            if self.task.fall == 0.0 {
                self.flood()?;
            }
            self.costs.fill(f32::INFINITY);
            found = self.run(self.task.patience);
        }
        let back =
            std::iter::successors(Some(self.arrivals[found?]), |later| self.arrivals.get(later.from as usize).copied());
        let mut turns: Vec<Arrival> = back.collect();
        let start = turns[turns.len() - 1];
        // The last arrival on each leg is where it turns.
        turns.pop();
        turns.dedup_by_key(|arrival| arrival.way);
        Ok([start]
            .iter()
            .chain(turns.iter().rev())
            .map(|turn| (self.cost_field.lattice.position(turn.place), turn.run))
            .collect())
    }

    /// The number of the arrival at the goal.
    fn run(&mut self, patience: usize) -> Result<usize, Failure> {
        let start = Arrival {
            place: self.cost_field.ends[End::Start],
            way: self.task.ways[0],
            cost: 0.0,
            run: 0.0,
            from: u32::MAX,
        };
        (self.arrivals, self.queue, self.steps) = (vec![start], [(Reverse(0), 0)].into(), 0);
        while let Some((_, number)) = self.queue.pop() {
            let arrival = self.arrivals[number as usize];
            if arrival.place == self.cost_field.ends[End::End] && number > 0 {
                return Ok(number as usize);
            }
            if self.steps > patience || self.is_spent() {
                return Err(Failure::TooLong);
            }
            let cell = self.cost_field.lattice.cell(arrival.place);
            if number == 0 || arrival.way.is_some_and(|way| arrival.cost <= *self.least_cost(cell, way)) {
                (0..self.ways).for_each(|way| self.set_out(arrival, number, cell, way));
            }
        }
        Err(Failure::Blocked)
    }

    /// Among hulls and triangles, the tests cost far more than the steps.
    fn is_spent(&self) -> bool {
        self.cost_field.lattice.effort.get() > self.task.patience.max(LEAST_EFFORT)
    }

    /// In steps. None if the turn is too sharp.
    #[inline(always)]
    fn turn_cost(&self, from: Option<usize>, to: usize) -> Option<f32> {
        let Some(from) = from.filter(|&from| from != to) else { return Some(0.0) };
        match WAYS[from].dot(WAYS[to]) {
            0 => Some(self.task.bend),
            1 if from.min(to) < 6 => Some(HALF_BEND * self.task.bend),
            _ => None,
        }
    }

    /// One step straight on, or a new leg as far as its corners need.
    #[inline(always)]
    fn set_out(&mut self, start: Arrival, number: u32, mut cell: usize, way: usize) {
        let (task, Some(turn)) = (self.task, self.turn_cost(start.way, way)) else { return };
        let mut next = Arrival { way: Some(way), cost: start.cost + turn, from: number, ..start };
        let (is_first, mut lacking) = (start.way.is_none(), if start.way == Some(way) { 0.0 } else { task.leg });
        loop {
            self.steps += 1;
            let (lattice, ahead) = (&self.cost_field.lattice, next.place + WAYS[way]);
            let Some(step) = lattice.holds(ahead).then(|| lattice.position(ahead) - lattice.position(next.place))
            else {
                return;
            };
            let run = if task.fall > 0.0 { next.run + step.with_y(0.0).length() } else { 0.0 };
            if !self.cost_field.can_take((next.place, cell), way, [next.run * task.fall, run * task.fall]) {
                return;
            }
            (next.place, next.run, cell) = (ahead, run, self.cost_field.lattice.cell(ahead));
            let length = if way < 6 { step.abs().element_sum() } else { step.length() };
            next.cost += length / self.cost_field.step * self.cost_field.toll((ahead, cell));
            lacking = (lacking - length - 1e-5).max(0.0);
            let is_goal = ahead == self.cost_field.ends[End::End];
            let last_turn = task.ways[1].filter(|_| is_goal).map_or(Some(0.0), |last| self.turn_cost(Some(way), last));
            // A leg that runs on past the goal, or from end to end, has no corner there.
            let needs_less = is_goal && task.ways[1].map_or(is_first, |last| last == way);
            let cramp = if needs_less { 0.0 } else { lacking / task.leg };
            if let Some(turn) =
                last_turn.filter(|_| cramp == 0.0 || !task.is_strict || task.ways[1].is_none() && (is_goal || is_first))
            {
                self.arrive(
                    Arrival { cost: next.cost + turn + CRAMPED_LEG * task.bend * cramp * cramp, ..next },
                    cell,
                    way,
                );
            }
            if lacking == 0.0 {
                return;
            }
        }
    }

    #[inline(always)]
    fn least_cost(&mut self, cell: usize, way: usize) -> &mut f32 {
        let states = &mut self.cost_field.lattice.cells[cell].states;
        if *states == 0 {
            *states = self.costs.len() as u32 + 1;
            self.costs.resize(self.costs.len() + self.ways, f32::INFINITY);
        }
        &mut self.costs[*states as usize - 1 + way]
    }

    #[inline(always)]
    fn arrive(&mut self, arrival: Arrival, cell: usize, way: usize) {
        let least = self.least_cost(cell, way);
        if arrival.cost >= *least {
            return;
        }
        *least = arrival.cost;
        let (lattice, goal) = (&self.cost_field.lattice, self.cost_field.ends[End::End]);
        let apart = (lattice.position(arrival.place) - lattice.position(goal)).abs() / self.cost_field.step;
        let flooded = lattice.cells[cell].remoteness.checked_sub(1).unwrap_or(self.flooded_to);
        let steps = apart.element_sum().max(flooded.into()) * if self.ways > 6 { 0.71 } else { 1.0 };
        let others = (arrival.place.cmpne(goal) & WAYS[way].cmpeq(IVec3::ZERO)).bitmask().count_ones();
        let bends = others as f32 * if self.ways > 6 { HALF_BEND } else { 1.0 };
        let estimate = arrival.cost + self.task.haste * steps + self.task.bend * bends;
        self.queue.push((Reverse((estimate * UNIT) as u32), self.arrivals.len() as u32));
        self.arrivals.push(arrival);
    }

    /// Counts the steps from the goal to each cell, as far out as the start.
    fn flood(&mut self) -> Result<(), Failure> {
        let goal = self.cost_field.lattice.cell(self.cost_field.ends[End::End]);
        self.cost_field.lattice.cells[goal].remoteness = 1;
        let mut front = VecDeque::from([(self.cost_field.ends[End::End], goal)]);
        while let Some((place, cell)) = front.pop_front() {
            self.flooded_to = self.cost_field.lattice.cells[cell].remoteness;
            if place == self.cost_field.ends[End::Start] {
                return Ok(());
            }
            if self.cost_field.lattice.cells.len() > MAX_FLOODED || self.is_spent() {
                return Err(Failure::TooLong);
            }
            for (way, &step) in WAYS[..6].iter().enumerate() {
                let Some(beside) =
                    self.cost_field.lattice.holds(place + step).then(|| self.cost_field.lattice.cell(place + step))
                else {
                    continue;
                };
                if self.cost_field.lattice.cells[beside].remoteness == 0
                    && self.cost_field.can_take((place + step, beside), way ^ 1, [0.0; 2])
                {
                    self.cost_field.lattice.cells[beside].remoteness = self.flooded_to.saturating_add(1);
                    front.push_back((place + step, beside));
                }
            }
        }
        Err(Failure::Blocked)
    }
}
