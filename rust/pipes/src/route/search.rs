//! Weighted A* (Pohl, 1970). A state is a place on the lattice and the direction of arrival, so that bends can be
//! charged for. The heuristic is inflated for speed, so the route is not always the cheapest.
//!
//! States are reached through the lattice's cells, because a general A* spends most of its time hashing them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::{IVec3, Vec3A};
use splineworks_path::End;

use super::Query;
use super::cost_field::CostField;
use super::lattice::{AXIS_DIRECTIONS, DIRECTIONS, SAME_COORDINATE};

/// In bends, the cost of a leg that has no room at all for its corners.
const CRAMPED_LEG: f32 = 3.5;
/// What a turn of 45 degrees costs, in bends.
const HALF_BEND: f32 = 0.6;
/// The queue's priorities are integers, with this many to a step.
const PRIORITIES_PER_STEP: f32 = 64.0;
/// A search that takes more steps than this is being misled by its heuristic. It starts again, guided by a flood fill.
const UNGUIDED_STEPS: usize = 15_000;
const MAX_FLOODED_CELLS: usize = 1_000_000;
/// In steps. Even a short search may spend this much on exact intersection tests.
const MIN_TEST_BUDGET: usize = 400_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Failure {
    Blocked,
    TooLong,
}

/// An end or a bend of a route.
pub(super) struct Waypoint {
    pub position: Vec3A,
    /// For a drain, the level distance from the start.
    pub run: f32,
}

/// A node of the search tree.
#[derive(Clone, Copy)]
struct Node {
    place: IVec3,
    direction: Option<usize>,
    cost: f32,
    /// The level distance so far, by which a drain has sunk.
    run: f32,
    /// The index of the previous node.
    parent: u32,
}

pub(super) struct Search<'a> {
    query: &'a Query,
    cost_field: CostField<'a>,
    /// How many of [`DIRECTIONS`] are allowed.
    direction_count: usize,
    nodes: Vec<Node>,
    /// The least cost so far of each state: one for each direction, for each cell that has been reached.
    costs: Vec<f32>,
    /// The open set: each node's priority and index.
    queue: BinaryHeap<(Reverse<u32>, u32)>,
    steps: usize,
    /// A lower bound on the steps to the goal from any cell that the flood fill did not reach.
    flooded_to: u16,
}

impl<'a> Search<'a> {
    pub fn new(query: &'a Query, cost_field: CostField<'a>) -> Self {
        let direction_count = if query.has_diagonals { DIRECTIONS.len() } else { AXIS_DIRECTIONS };
        Self {
            query,
            cost_field,
            direction_count,
            nodes: Vec::new(),
            costs: Vec::new(),
            queue: BinaryHeap::new(),
            steps: 0,
            flooded_to: 0,
        }
    }

    /// Both ends, and the bends between them.
    pub fn find(mut self) -> Result<Vec<Waypoint>, Failure> {
        let mut found = self.run(UNGUIDED_STEPS.min(self.query.max_steps));
        if found == Err(Failure::TooLong) && self.query.max_steps > UNGUIDED_STEPS {
            if self.query.fall == 0.0 {
                self.flood()?;
            }
            self.costs.fill(f32::INFINITY);
            found = self.run(self.query.max_steps);
        }
        let back =
            std::iter::successors(Some(self.nodes[found?]), |later| self.nodes.get(later.parent as usize).copied());
        let mut turns: Vec<Node> = back.collect();
        let start = turns[turns.len() - 1];
        turns.pop();
        // The list runs backwards, so this keeps the last node of each leg, which is where the route turns.
        turns.dedup_by_key(|node| node.direction);
        Ok([start]
            .iter()
            .chain(turns.iter().rev())
            .map(|turn| Waypoint { position: self.cost_field.lattice.position(turn.place), run: turn.run })
            .collect())
    }

    /// Returns the index of the node at the goal.
    fn run(&mut self, max_steps: usize) -> Result<usize, Failure> {
        let start = Node {
            place: self.cost_field.ends[End::Start],
            direction: self.query.directions[End::Start],
            cost: 0.0,
            run: 0.0,
            parent: u32::MAX,
        };
        self.nodes = vec![start];
        self.queue = [(Reverse(0), 0)].into();
        self.steps = 0;
        while let Some((_, index)) = self.queue.pop() {
            let node = self.nodes[index as usize];
            if node.place == self.cost_field.ends[End::End] && index > 0 {
                return Ok(index as usize);
            }
            if self.steps > max_steps || self.is_over_test_budget() {
                return Err(Failure::TooLong);
            }
            let cell = self.cost_field.lattice.cell(node.place);
            // A node is skipped if its state has since been reached more cheaply.
            if index == 0 || node.direction.is_some_and(|direction| node.cost <= *self.least_cost(cell, direction)) {
                for direction in 0..self.direction_count {
                    self.expand(node, index, cell, direction);
                }
            }
        }
        Err(Failure::Blocked)
    }

    /// Among hulls and triangles, the intersection tests cost far more than the steps, so they have a budget too.
    fn is_over_test_budget(&self) -> bool {
        self.cost_field.lattice.test_cost.get() > self.query.max_steps.max(MIN_TEST_BUDGET)
    }

    /// The cost, in steps, of turning from one direction to another. None if the turn is too sharp.
    #[inline(always)]
    fn turn_cost(&self, from: Option<usize>, to: usize) -> Option<f32> {
        let Some(from) = from.filter(|&from| from != to) else { return Some(0.0) };
        match DIRECTIONS[from].dot(DIRECTIONS[to]) {
            0 => Some(self.query.bend_cost),
            1 if from.min(to) < AXIS_DIRECTIONS => Some(HALF_BEND * self.query.bend_cost),
            _ => None,
        }
    }

    /// Queues a node's successors in one direction: one step straight on, or after a turn every step until the new leg
    /// is long enough for its corners.
    #[inline(always)]
    fn expand(&mut self, start: Node, index: u32, mut cell: usize, direction: usize) {
        let query = self.query;
        let Some(turn) = self.turn_cost(start.direction, direction) else { return };
        let mut next = Node { direction: Some(direction), cost: start.cost + turn, parent: index, ..start };
        let is_first_leg = start.direction.is_none();
        let goal_direction = query.directions[End::End];
        let mut shortfall = if start.direction == Some(direction) { 0.0 } else { query.min_leg };
        loop {
            self.steps += 1;
            let lattice = &self.cost_field.lattice;
            let ahead = next.place + DIRECTIONS[direction];
            if !lattice.contains(ahead) {
                return;
            }
            let step = lattice.position(ahead) - lattice.position(next.place);
            let run = if query.fall > 0.0 { next.run + step.with_y(0.0).length() } else { 0.0 };
            if !self.cost_field.can_take(next.place, cell, direction, [next.run * query.fall, run * query.fall]) {
                return;
            }
            next.place = ahead;
            next.run = run;
            cell = self.cost_field.lattice.cell(ahead);
            let length = if direction < AXIS_DIRECTIONS { step.abs().element_sum() } else { step.length() };
            next.cost += length / self.cost_field.step * self.cost_field.step_cost(ahead, cell);
            shortfall = (shortfall - length - SAME_COORDINATE).max(0.0);

            let is_goal = ahead == self.cost_field.ends[End::End];
            let last_turn = match goal_direction {
                Some(last) if is_goal => self.turn_cost(Some(direction), last),
                _ => Some(0.0),
            };
            // A leg that runs on past the goal, or from end to end, has no corner there.
            let needs_no_corner = is_goal && goal_direction.map_or(is_first_leg, |last| last == direction);
            let cramp = if needs_no_corner { 0.0 } else { shortfall / query.min_leg };
            let has_free_end = goal_direction.is_none() && (is_goal || is_first_leg);
            let may_end_leg = cramp == 0.0 || !query.is_strict || has_free_end;
            if may_end_leg && let Some(turn) = last_turn {
                let cost = next.cost + turn + CRAMPED_LEG * query.bend_cost * cramp * cramp;
                self.relax(Node { cost, ..next }, cell, direction);
            }
            if shortfall == 0.0 {
                return;
            }
        }
    }

    #[inline(always)]
    fn least_cost(&mut self, cell: usize, direction: usize) -> &mut f32 {
        let states = &mut self.cost_field.lattice.cells[cell].states;
        if *states == 0 {
            *states = self.costs.len() as u32 + 1;
            self.costs.resize(self.costs.len() + self.direction_count, f32::INFINITY);
        }
        &mut self.costs[*states as usize - 1 + direction]
    }

    #[inline(always)]
    fn relax(&mut self, node: Node, cell: usize, direction: usize) {
        let least = self.least_cost(cell, direction);
        if node.cost >= *least {
            return;
        }
        *least = node.cost;
        let lattice = &self.cost_field.lattice;
        let goal = self.cost_field.ends[End::End];
        // The heuristic: the Manhattan or flooded distance, and a bend for each other axis that is still to be covered.
        let apart = (lattice.position(node.place) - lattice.position(goal)).abs() / self.cost_field.step;
        let flooded = lattice.cells[cell].goal_distance.checked_sub(1).unwrap_or(self.flooded_to);
        let steps = apart.element_sum().max(flooded.into()) * if self.query.has_diagonals { 0.71 } else { 1.0 };
        let other_axes = (node.place.cmpne(goal) & DIRECTIONS[direction].cmpeq(IVec3::ZERO)).bitmask().count_ones();
        let bends = other_axes as f32 * if self.query.has_diagonals { HALF_BEND } else { 1.0 };
        let estimate = node.cost + self.query.heuristic_weight * steps + self.query.bend_cost * bends;
        self.queue.push((Reverse((estimate * PRIORITIES_PER_STEP) as u32), self.nodes.len() as u32));
        self.nodes.push(node);
    }

    /// Counts the steps from the goal to each cell by breadth-first search, until the start is reached.
    fn flood(&mut self) -> Result<(), Failure> {
        let goal = self.cost_field.lattice.cell(self.cost_field.ends[End::End]);
        self.cost_field.lattice.cells[goal].goal_distance = 1;
        let mut front = VecDeque::from([(self.cost_field.ends[End::End], goal)]);
        while let Some((place, cell)) = front.pop_front() {
            self.flooded_to = self.cost_field.lattice.cells[cell].goal_distance;
            if place == self.cost_field.ends[End::Start] {
                return Ok(());
            }
            if self.cost_field.lattice.cells.len() > MAX_FLOODED_CELLS || self.is_over_test_budget() {
                return Err(Failure::TooLong);
            }
            for (direction, &step) in DIRECTIONS[..AXIS_DIRECTIONS].iter().enumerate() {
                if !self.cost_field.lattice.contains(place + step) {
                    continue;
                }
                let beside = self.cost_field.lattice.cell(place + step);
                let towards_goal = direction ^ 1;
                if self.cost_field.lattice.cells[beside].goal_distance == 0
                    && self.cost_field.can_take(place + step, beside, towards_goal, [0.0; 2])
                {
                    self.cost_field.lattice.cells[beside].goal_distance = self.flooded_to.saturating_add(1);
                    front.push_back((place + step, beside));
                }
            }
        }
        Err(Failure::Blocked)
    }
}
