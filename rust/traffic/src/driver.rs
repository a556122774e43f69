//! One driver: where it is, and the way that it means to go.

use std::collections::VecDeque;

use glam::DVec3;
use splineworks_path::random::mix;

use crate::lanes::{LaneId, Lanes, NearSpot, Spot};
use crate::parameters::LEAST_WHEELBASE;
use crate::routes::RouteLeg;

/// A wanderer plans at least enough legs to see through the next junction, and at most these.
const LEAST_LEGS_PLANNED: usize = 3;
const MAX_LEGS_AHEAD: usize = 32;
/// Other drivers are told of this many of its legs, besides those that it has booked.
const ANNOUNCED_LEGS: usize = 4;
/// On a new route, it keeps its bookings on this many of the first legs.
const LEGS_STILL_BOOKED: usize = 3;
/// It has arrived when it is within this many metres of the end of its last leg.
const ARRIVAL_TOLERANCE: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    pub position: DVec3,
    pub heading: DVec3,
}

#[derive(Clone, Debug)]
pub(super) struct Driver {
    /// Never empty. It is on the first.
    pub legs: VecDeque<RouteLeg>,
    /// The leg that it has just left, which its rear may still be on.
    pub behind: Option<RouteLeg>,
    /// Of its middle, on the lane of its first leg.
    pub distance: f64,
    pub speed: f64,
    /// With none, it wanders.
    pub goal: Option<DVec3>,
    /// The lanes through junctions that it may enter.
    pub booked: Vec<LaneId>,
    /// The seconds for which it has been held up.
    pub waited: f64,
    /// For its next choice of lane.
    pub seed: u64,
    /// Where it first was.
    pub origin: Pose,
    pub is_at_end: bool,
}

impl Driver {
    /// The lanes on which others must know of it.
    pub fn lanes_used(&self) -> impl Iterator<Item = LaneId> {
        let own = self.legs[0];
        let ahead = self.legs.iter().enumerate().skip(1).take(MAX_LEGS_AHEAD);
        let announced = ahead.filter(|&(index, leg)| index < ANNOUNCED_LEGS || self.booked.contains(&leg.lane));
        let entry_lane = own.changes_lane().then_some(own.entry_lane);
        [own.lane].into_iter().chain(entry_lane).chain(announced.map(|(_, leg)| leg.lane))
    }

    /// None unless it is on that lane. While it changes lane, it is on both.
    pub fn distance_on(&self, lanes: &Lanes, lane: LaneId) -> Option<f64> {
        let leg = self.legs[0];
        let is_on = lane == leg.lane || (lane == leg.entry_lane && self.distance < leg.end_of_change());
        is_on.then(|| lanes.beside(self.distance, leg.lane, lane))
    }

    /// How far it is from the start of a lane ahead.
    pub fn way_to(&self, lane: LaneId) -> f64 {
        self.legs.iter().take_while(|leg| leg.lane != lane).map(|leg| leg.range.end).sum::<f64>() - self.distance
    }

    /// How far it is from the end of its last leg.
    fn planned_length(&self) -> f64 {
        self.legs.iter().map(|leg| leg.range.end).sum::<f64>() - self.distance
    }

    /// False if there is no way there, which changes nothing.
    pub fn head_for(&mut self, lanes: &Lanes, goal: DVec3) -> bool {
        let spot = Spot { lane: self.legs[0].lane, distance: self.distance };
        let Some(legs) = lanes.legs(&[NearSpot { spot, gap: 0.0 }], goal) else { return false };
        self.booked.retain(|&lane| legs.iter().take(LEGS_STILL_BOOKED).any(|leg| leg.lane == lane));
        self.distance = legs[0].range.start;
        self.legs = legs.into();
        self.goal = Some(goal);
        true
    }

    /// A wanderer picks its way at random, until it knows the next `lookahead` metres.
    pub fn plan(&mut self, lanes: &Lanes, lookahead: f64) {
        while self.goal.is_none()
            && self.legs.len() < MAX_LEGS_AHEAD
            && (self.legs.len() < LEAST_LEGS_PLANNED || self.planned_length() < lookahead)
        {
            let choices = lanes.successors(self.legs[self.legs.len() - 1].lane);
            if choices.is_empty() {
                return;
            }
            self.seed = mix([self.seed]);
            self.legs.push_back(lanes.whole_leg(choices[self.seed as usize % choices.len()]));
        }
    }

    pub fn advance(&mut self, metres: f64) {
        self.distance += metres;
        while self.legs.len() > 1 && self.distance >= self.legs[0].range.end {
            let finished = self.legs[0];
            self.booked.retain(|&lane| lane != finished.lane);
            self.distance -= finished.range.end;
            self.behind = self.legs.pop_front();
        }
        self.is_at_end = self.legs.len() == 1 && self.distance >= self.legs[0].range.end - ARRIVAL_TOLERANCE;
    }

    /// The place that is some way ahead on its drive. Past either end, the drive runs straight on.
    pub fn position(&self, lanes: &Lanes, ahead: f64) -> DVec3 {
        let mut leg = &self.legs[0];
        let mut distance = self.distance + ahead;
        if distance < 0.0
            && let Some(behind) = &self.behind
        {
            leg = behind;
            distance += behind.range.end;
        }
        for next in self.legs.iter().skip(1) {
            if distance > leg.range.end {
                distance -= leg.range.end;
                leg = next;
            } else {
                break;
            }
        }
        lanes.extended_position(leg, distance)
    }

    pub fn pose(&self, lanes: &Lanes) -> Pose {
        let [rear, front] = [-0.5, 0.5].map(|side| self.position(lanes, side * LEAST_WHEELBASE));
        Pose { position: self.position(lanes, 0.0), heading: (front - rear).normalize_or(DVec3::NEG_Z) }
    }
}
