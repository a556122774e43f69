//! The shortest legal drive between two places, by A* with the straight line as its heuristic.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_path::{Interval, Polyline};
use splineworks_roads::flat::eased;

use crate::lanes::{LaneId, Lanes, NearSpot, Trail};

/// The metres of road that a change of lane takes where there is that much, and the least that it can do with.
const USUAL_CHANGE: f64 = 30.0;
const LEAST_CHANGE: f64 = 4.0;
/// A driver needs these metres for each change, and these to get clear of the junctions at both ends.
const DRIVEN_CHANGE: f64 = 11.0;
const DRIVEN_MARGIN: f64 = 7.0;
/// A change of lane is as bad as this many more metres.
const CHANGE_PENALTY: f64 = 3.0;
/// The search counts in whole centimetres.
const COST_PER_METRE: f64 = 100.0;
/// A leg may be this many metres too short, so that rounding cannot put a goal behind a start in the same place.
const LENGTH_TOLERANCE: f64 = 1e-6;
/// Lengths that are divided by are at least these many metres: a lane's, and a change of lane's.
const LEAST_LANE_LENGTH: f64 = 1e-9;
const LEAST_CHANGE_LENGTH: f64 = 1e-6;

/// Which changes of lane a drive may make.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Changes {
    /// Any that can be drawn.
    Any,
    /// Those for which a driver has room.
    ByDriver,
    AfterFirstLane,
}

/// The part of a drive that is on one lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct RouteLeg {
    pub lane: LaneId,
    /// The lane that it comes onto the road by. If that is a sibling of `lane`, it moves over.
    pub entry_lane: LaneId,
    /// Distances on `lane`.
    pub range: Interval,
}

#[derive(Clone, Copy)]
struct LegChoice {
    entry_lane: LaneId,
    lane: LaneId,
    /// It begins where the drive does, and not at the start of its lane.
    is_first: bool,
    /// It stops at the goal, and not at the end of its lane.
    is_last: bool,
}

/// The last leg of a drive that the search has found.
#[derive(Clone, Copy)]
struct Visit {
    choice: LegChoice,
    /// Of the whole drive, to the end of this leg.
    cost: u64,
    trail: Trail,
    /// The index of the visit before. None for a drive's first leg.
    previous: Option<u32>,
}

/// It holds only what it has reached, so a short route takes no longer in a large network.
struct Search<'a> {
    lanes: &'a Lanes,
    starts: &'a [NearSpot],
    /// What the drive has done before its start.
    trail: Trail,
    goals: Vec<NearSpot>,
    destination: DVec3,
    changes: Changes,
    /// From the destination to the furthest of the goals.
    widest_gap: f64,
    visits: Vec<Visit>,
    /// The least cost so far to the end of each lane.
    least_costs: FxHashMap<(LaneId, Trail), u64>,
    /// Visits to go on from, by their estimated cost to the goal. Ties go by index, since ids depend on past edits.
    open: BinaryHeap<(Reverse<u64>, u32)>,
}

impl Lanes {
    /// By rail if `from` is nearest to track. None if there is no way.
    pub fn route(&self, from: DVec3, to: DVec3) -> Option<Polyline> {
        let on_track = self[self.nearest_lane(from)?].is_track();
        let mut points = Vec::new();
        for leg in self.legs(&self.spots_near(from, Some(on_track)), Trail::default(), to, Changes::Any)? {
            let start = leg.range.start;
            let settled = if leg.changes_lane() { leg.end_of_change() } else { start };
            // A change of lane gets a point for each metre.
            points
                .extend((0..(settled - start).ceil() as u32).map(|step| self.position(&leg, start + f64::from(step))));
            points.extend(self[leg.lane].line.between(Interval::new(settled, leg.range.end)));
        }
        Some(Polyline::new(points))
    }

    /// The distance on the lane `to` that is beside a distance on its sibling `from`.
    fn beside(&self, distance: f64, from: LaneId, to: LaneId) -> f64 {
        distance * self[to].line.length() / self[from].line.length().max(LEAST_LANE_LENGTH)
    }

    /// Past either end of the leg's lane, it stays at that end.
    fn position(&self, leg: &RouteLeg, distance: f64) -> DVec3 {
        self.moved_over(leg, distance, self[leg.lane].line.at(distance))
    }

    /// A point of the leg's lane, pulled towards its entry lane for as long as it is changing.
    fn moved_over(&self, leg: &RouteLeg, distance: f64, on_lane: DVec3) -> DVec3 {
        if !leg.changes_lane() {
            return on_lane;
        }
        let on_entry_lane = self[leg.entry_lane].line.at(self.beside(distance, leg.lane, leg.entry_lane));
        on_entry_lane.lerp(on_lane, eased((distance - leg.range.start) / leg.change_length()))
    }

    /// The gaps of the `starts`, and those from the lanes to `to`, count as length.
    pub(super) fn legs(&self, starts: &[NearSpot], trail: Trail, to: DVec3, changes: Changes) -> Option<Vec<RouteLeg>> {
        self.search(starts, trail, to, changes)?.run(f64::INFINITY)
    }

    /// As `legs`, but it gives up beyond some metres.
    pub(super) fn legs_within(&self, from: DVec3, to: DVec3, metres: f64) -> Option<Vec<RouteLeg>> {
        self.search(&self.spots_near(from, Some(false)), Trail::default(), to, Changes::Any)?.run(metres)
    }

    fn search<'a>(&'a self, starts: &'a [NearSpot], trail: Trail, to: DVec3, changes: Changes) -> Option<Search<'a>> {
        let goals = self.spots_near(to, Some(self[starts.first()?.spot.lane].is_track()));
        Some(Search {
            lanes: self,
            starts,
            trail,
            destination: to,
            changes,
            widest_gap: goals.last()?.gap,
            goals,
            visits: Vec::new(),
            least_costs: FxHashMap::default(),
            open: BinaryHeap::new(),
        })
    }
}

impl Search<'_> {
    fn run(mut self, max_metres: f64) -> Option<Vec<RouteLeg>> {
        for start in self.starts {
            self.enter(start.spot.lane, self.trail, None);
        }
        while let Some((Reverse(estimate), index)) = self.open.pop()
            && estimate as f64 <= COST_PER_METRE * max_metres
        {
            let Visit { choice, cost, trail, .. } = self.visits[index as usize];
            if choice.is_last {
                return Some(self.legs_to(index));
            }
            // A cheaper way may have been found while this one waited.
            if cost == self.least_costs[&(choice.lane, trail)] {
                for &next in self.lanes.successors(choice.lane) {
                    if let Some(trail) = self.lanes.trail_into(trail, next) {
                        self.enter(next, trail, Some(index));
                    }
                }
            }
        }
        None
    }

    /// From the lane that it enters by, a drive may move to any sibling, and either stop there or go on.
    fn enter(&mut self, entry_lane: LaneId, trail: Trail, previous: Option<u32>) {
        for sibling in self.lanes.node(entry_lane).siblings.clone() {
            let lane = entry_lane.with_index(sibling);
            let choice = LegChoice { entry_lane, lane, is_first: previous.is_none(), is_last: false };
            self.visit(choice, trail, previous);
            if self.goals.iter().any(|goal| goal.spot.lane == lane) {
                self.visit(LegChoice { is_last: true, ..choice }, trail, previous);
            }
        }
    }

    /// Adds a leg to a drive, unless it cannot be driven or the end of its lane has been reached as cheaply.
    fn visit(&mut self, choice: LegChoice, trail: Trail, previous: Option<u32>) {
        let Some((_, metres)) = self.leg(choice) else { return };
        let cost_before = previous.map_or(0, |previous| self.visits[previous as usize].cost);
        let cost = cost_before + (COST_PER_METRE * metres).ceil() as u64;
        let mut estimate = cost;
        if !choice.is_last {
            let least_cost = self.least_costs.entry((choice.lane, trail)).or_insert(u64::MAX);
            if cost >= *least_cost {
                return;
            }
            *least_cost = cost;
            let metres_left = self.lanes.node(choice.lane).end.distance(self.destination) - self.widest_gap;
            estimate += (COST_PER_METRE * metres_left) as u64;
        }
        self.open.push((Reverse(estimate), self.visits.len() as u32));
        self.visits.push(Visit { choice, cost, trail, previous });
    }

    /// The whole drive that ends with a visit.
    fn legs_to(&self, last: u32) -> Vec<RouteLeg> {
        let mut legs = Vec::new();
        let mut next = Some(last);
        while let Some(index) = next {
            let Visit { choice, previous, .. } = self.visits[index as usize];
            legs.extend(self.leg(choice).map(|(leg, _)| leg));
            next = previous;
        }
        legs.reverse();
        legs
    }

    /// The leg, and its cost in metres. None if the goal is not on it, or it is too short for its changes of lane.
    fn leg(&self, LegChoice { entry_lane, lane, is_first, is_last }: LegChoice) -> Option<(RouteLeg, f64)> {
        let mut gaps = 0.0;
        let mut start = 0.0;
        let mut end = self.lanes.node(lane).length;
        if is_first {
            let near = self.starts.iter().find(|near| near.spot.lane == entry_lane)?;
            gaps += near.gap;
            start = self.lanes.beside(near.spot.distance, entry_lane, lane);
        }
        if is_last {
            let near = self.goals.iter().find(|near| near.spot.lane == lane)?;
            gaps += near.gap;
            end = near.spot.distance;
        }
        let changes = entry_lane.index().abs_diff(lane.index()) as f64;
        let leg = RouteLeg { lane, entry_lane, range: Interval::new(start, end.max(start)) };
        let needed = match self.changes {
            _ if changes == 0.0 => 0.0,
            Changes::Any => changes * LEAST_CHANGE,
            Changes::AfterFirstLane if is_first => f64::INFINITY,
            Changes::ByDriver | Changes::AfterFirstLane => changes * DRIVEN_CHANGE + DRIVEN_MARGIN,
        };
        let has_room = end - start >= needed - LENGTH_TOLERANCE;
        has_room.then_some((leg, gaps + end - start + CHANGE_PENALTY * changes))
    }
}

impl RouteLeg {
    pub fn changes_lane(&self) -> bool {
        self.lane != self.entry_lane
    }

    /// The distance by which it has moved over from its entry lane.
    fn end_of_change(&self) -> f64 {
        self.range.start + self.change_length()
    }

    fn change_length(&self) -> f64 {
        self.range.length().clamp(LEAST_CHANGE_LENGTH, USUAL_CHANGE)
    }
}
