//! Which lanes a driver takes next: those of its route, or any that lead to a bay.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use splineworks_path::random::mix;

use super::Cars;
use super::courses::{Courses, Way};
use super::driver::{Driver, Goal, Leg};
use super::layout::CAR_SPACING;
use crate::lanes::{LaneId, NearSpot, Spot};
use crate::routes::Changes;

/// The search for bays looks at no more lanes than this.
const MAX_SEARCHED: usize = 128;
/// A lane from which this many can be reached is no trap.
const MAX_REACH: usize = 200;
/// Metres. With no bay to go to, a driver books this much at a time.
const OPEN_PASSAGE: f64 = 30.0;
/// The fraction of its places that are taken in a bay that wanderers avoid.
const CROWDED: f64 = 0.4;
/// Metres. A passage this long is as bad as a full bay.
const LONG_PASSAGE: f64 = 250.0;
/// A goal that is this many metres behind a driver is where it stands.
const GOAL_TOLERANCE: f64 = 1e-3;

impl Courses {
    fn has_bay(&mut self, lane: LaneId) -> bool {
        let course = self.laid_out(lane);
        !self[course].bays.is_empty()
    }

    /// The fraction of the places that are taken, in the bay that a way leads to. A long way counts as crowded, since it
    /// keeps others waiting.
    fn load(&self, way: &Way) -> f64 {
        let bay = way.last().and_then(|&lane| self[self.known(lane)?].bays.first());
        let taken = bay.map_or(0.0, |bay| bay.queue.len() as f64 / (1.0 + (bay.range.length() / CAR_SPACING).floor()));
        taken.max(way[..way.len() - 1].iter().map(|&lane| self.lanes.node(lane).length).sum::<f64>() / LONG_PASSAGE)
    }

    /// How many lanes can be driven to from one, up to a limit.
    fn reach(&mut self, lane: LaneId) -> usize {
        let lanes = &self.lanes;
        *self.reaches.entry(lane).or_insert_with(|| {
            let (mut open, mut seen) = (vec![lane], FxHashSet::default());
            while let Some(lane) = open.pop().filter(|_| seen.len() < MAX_REACH) {
                open.extend(lanes.successors(lane).iter().filter(|&&next| seen.insert(next)));
            }
            seen.len().min(MAX_REACH)
        })
    }

    /// The shortest way from the end of a lane to each bay that comes next, by Dijkstra's algorithm. Those that lead to less of
    /// the town than others do are left out, or wanderers would gather at the ends of one-way roads.
    fn ways_from(&mut self, start: LaneId) -> Arc<[Way]> {
        if let Some(known) = self.ways.get(&start) {
            return known.clone();
        }
        let lanes = self.lanes.clone();
        let (mut ways, mut reached) = (Vec::<Way>::new(), FxHashSet::default());
        // Ties go by the order of finding, since ids depend on past edits.
        let mut found: Vec<Way> = lanes.successors(start).iter().map(|&next| vec![next]).collect();
        let mut open: BinaryHeap<_> = (0..found.len()).map(|index| Reverse((0u64, index))).collect();
        while let Some(Reverse((metres, index))) = open.pop().filter(|_| reached.len() < MAX_SEARCHED) {
            let way = std::mem::take(&mut found[index]);
            let lane = way[way.len() - 1];
            if !reached.insert(lane) {
                continue;
            }
            if !lanes[lane].is_turn() && self.has_bay(lane) {
                ways.push(way);
                continue;
            }
            for &next in lanes.successors(lane) {
                open.push(Reverse((metres + lanes.node(lane).length.ceil() as u64, found.len())));
                found.push([&way[..], &[next]].concat());
            }
        }
        let reaches: Vec<usize> = ways.iter().map(|way| self.reach(way[way.len() - 1])).collect();
        let widest = reaches.iter().copied().max();
        let ways: Arc<[Way]> =
            ways.into_iter().zip(reaches).filter(|&(_, reach)| Some(reach) == widest).map(|(way, _)| way).collect();
        self.ways.insert(start, ways.clone());
        ways
    }

    /// Those that complete no ban, unless that leaves none.
    pub fn ways_after(&mut self, leg: Leg) -> Arc<[Way]> {
        let ways = self.ways_from(self[leg.course].lane);
        let is_allowed = |way: &&Way| self.lanes.allows(leg.trail, way);
        match ways.iter().filter(is_allowed).count() {
            count if count == 0 || count == ways.len() => ways,
            _ => ways.iter().filter(is_allowed).cloned().collect(),
        }
    }

    /// The legs of some lanes that follow a leg.
    pub fn legs_after(&mut self, mut last: Leg, lanes: &[LaneId]) -> impl Iterator<Item = Leg> {
        lanes.iter().map(move |&lane| {
            let course = self.laid_out(lane);
            last = Leg::new(self, course, last.end(), self.lanes.trail_into(last.trail, lane).unwrap_or_default());
            last
        })
    }
}

impl Cars {
    /// Adds legs until they reach a bay beyond what it has booked, or no further.
    pub(super) fn plan(&mut self, driver: &mut Driver) {
        loop {
            let last = driver.last_leg();
            let lane = self.courses[last.course].lane;
            let has_bay = |leg: &Leg| {
                self.courses[leg.course].bays.last().is_some_and(|bay| leg.origin + bay.range.start > driver.booked_to)
            };
            // A route that needs a change of lane where there is no bay could otherwise go round for ever.
            if driver.legs.iter().any(has_bay) || driver.legs.len() >= MAX_SEARCHED {
                return;
            }
            if driver.wanted_lane.is_some() {
                // It has missed its change of lane.
                let distance = (driver.booked_to - last.origin).max(0.0);
                self.route_again(driver, driver.legs.len() - 1, distance, Changes::AfterFirstLane);
            } else if let Some(next) = driver.route.pop_front() {
                driver.legs.extend(self.courses.legs_after(last, &[next.entry_lane]));
                driver.wanted_lane = next.changes_lane().then_some(next.lane);
                self.locate_goal(driver);
            } else {
                let (ways, successors) = (self.courses.ways_after(last), self.lanes().successors(lane));
                driver.seed = mix([driver.seed]);
                let way = if !ways.is_empty() {
                    // Of two at random, it takes the second only to avoid a queue.
                    let [first, second] = [0, 32].map(|bits| &ways[(driver.seed >> bits) as u32 as usize % ways.len()]);
                    let is_better = self.courses.load(first) > self.courses.load(second).max(CROWDED);
                    if is_better { second.clone() } else { first.clone() }
                } else if !successors.is_empty() && last.end() < driver.booked_to + OPEN_PASSAGE {
                    vec![successors[driver.seed as usize % successors.len()]]
                } else {
                    return;
                };
                driver.legs.extend(self.courses.legs_after(last, &way));
            }
        }
    }

    pub(super) fn locate_goal(&self, driver: &mut Driver) {
        let last = driver.last_leg();
        if let Some(goal) = &mut driver.goal
            && driver.route.is_empty()
            && driver.wanted_lane.is_none()
        {
            goal.odometer = Some(last.origin + goal.distance);
        }
    }

    pub(super) fn wander(&mut self, driver: &mut Driver) {
        (driver.goal, driver.wanted_lane) = (None, None);
        driver.route.clear();
    }

    /// It keeps to what it has booked, and finds its way from there. False if there is none, which changes nothing.
    pub(super) fn head_for(&mut self, driver: &mut Driver, goal: Goal) -> bool {
        if driver.legs.is_empty() {
            return false;
        }
        let last = driver.last_booked_leg();
        let spots = self.lanes().spots_near(goal.position, Some(false));
        let on_leg = |leg: &Leg| {
            let near = spots.iter().find(|near| near.spot.lane == self.courses[leg.course].lane)?;
            Some(leg.origin + near.spot.distance)
                .filter(|at| (driver.odometer - GOAL_TOLERANCE..=driver.booked_to).contains(at))
        };
        if let Some(odometer) = driver.legs.iter().take(last + 1).find_map(on_leg) {
            self.call_off(driver);
            self.wander(driver);
            driver.goal = Some(Goal { odometer: Some(odometer), ..goal });
            return true;
        }
        let origin = driver.legs[last].origin;
        let entry = driver.stand.map_or(driver.booked_to - origin, |stand| self.bay(stand).range.start);
        self.route_from(driver, goal, last, entry.max(driver.odometer - origin), Changes::ByDriver)
    }

    /// As `route_from`, for the goal that it has. With no way there, it wanders and says so.
    pub(super) fn route_again(&mut self, driver: &mut Driver, leg: usize, distance: f64, changes: Changes) {
        if driver.goal.is_some_and(|goal| !self.route_from(driver, goal, leg, distance, changes)) {
            self.wander(driver);
            driver.has_lost_route = true;
        }
    }

    /// Replaces all that follows a distance on one of its legs.
    fn route_from(&mut self, driver: &mut Driver, goal: Goal, leg: usize, distance: f64, changes: Changes) -> bool {
        let spot = Spot { lane: self.courses[driver.legs[leg].course].lane, distance };
        let Some(route) =
            self.lanes().legs(&[NearSpot { spot, gap: 0.0 }], driver.legs[leg].trail, goal.position, changes)
        else {
            return false;
        };
        self.call_off(driver);
        driver.legs.truncate(leg + 1);
        driver.wanted_lane = route[0].changes_lane().then_some(route[0].lane);
        driver.goal = Some(Goal { distance: route[route.len() - 1].range.end, odometer: None, ..goal });
        driver.route = route.into_iter().skip(1).collect();
        self.locate_goal(driver);
        true
    }
}
