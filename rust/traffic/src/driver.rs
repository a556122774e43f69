//! One driver: where it is, and the way that it means to go.

use std::collections::VecDeque;

use glam::DVec3;
use splineworks_path::random::mix;

use crate::lanes::{LaneId, Lanes, NearSpot, Spot};
use crate::parameters::LEAST_WHEELBASE;
use crate::routes::RouteLeg;

const MAX_LEGS_AHEAD: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Driver {
    /// Never empty. It is on the first.
    pub legs: VecDeque<RouteLeg>,
    pub behind: Option<RouteLeg>,
    pub distance: f64,
    pub speed: f64,
    pub goal: Option<DVec3>,
    /// The lanes through junctions that it may enter.
    pub booked: Vec<LaneId>,
    pub waited: f64,
    pub seed: u64,
    /// Where it first was, and its heading there.
    pub origin: [DVec3; 2],
    pub is_at_end: bool,
}

impl Driver {
    pub fn lanes_used(&self) -> impl Iterator<Item = LaneId> {
        let own = self.legs[0];
        let ahead = self.legs.iter().enumerate().skip(1).take(MAX_LEGS_AHEAD);
        let ahead = ahead.filter(|(index, leg)| *index < 4 || self.booked.contains(&leg.lane)).map(|(_, leg)| leg.lane);
        [own.lane].into_iter().chain((own.joined != own.lane).then_some(own.joined)).chain(ahead)
    }

    /// While it changes lane, it is on both.
    pub fn distance_on(&self, lanes: &Lanes, lane: LaneId) -> Option<f64> {
        let leg = self.legs[0];
        let is_on = lane == leg.lane || lane == leg.joined && self.distance < leg.range.start + leg.changing();
        is_on.then(|| lanes.beside(self.distance, [leg.lane, lane]))
    }

    /// How far it is from the start of a lane ahead.
    pub fn way_to(&self, lane: LaneId) -> f64 {
        self.legs.iter().take_while(|leg| leg.lane != lane).map(|leg| leg.range.end).sum::<f64>() - self.distance
    }

    /// How far it is from the end of its last leg.
    fn planned_length(&self) -> f64 {
        self.legs.iter().map(|leg| leg.range.end).sum::<f64>() - self.distance
    }

    pub fn head_for(&mut self, lanes: &Lanes, goal: DVec3) -> bool {
        let spot = Spot { lane: self.legs[0].lane, distance: self.distance };
        let Some(legs) = lanes.legs(&[NearSpot { spot, gap: 0.0 }], goal) else {
            return false;
        };
        self.booked.retain(|&lane| legs.iter().take(3).any(|leg| leg.lane == lane));
        (self.distance, self.legs, self.goal) = (legs[0].range.start, legs.into(), Some(goal));
        true
    }

    /// A wanderer picks its way at random.
    pub fn plan(&mut self, lanes: &Lanes, lookahead: f64) {
        while self.goal.is_none()
            && self.legs.len() < MAX_LEGS_AHEAD
            && (self.legs.len() < 3 || self.planned_length() < lookahead)
        {
            let (next, seed) = (lanes.successors(self.legs[self.legs.len() - 1].lane), mix([self.seed]));
            let Some(&lane) = next.get(seed as usize % next.len().max(1)) else { return };
            self.seed = seed;
            self.legs.push_back(lanes.whole(lane));
        }
    }

    pub fn advance(&mut self, by: f64) {
        self.distance += by;
        while self.legs.len() > 1 && self.distance >= self.legs[0].range.end {
            let left = self.legs[0];
            self.booked.retain(|&lane| lane != left.lane);
            (self.distance, self.behind) = (self.distance - left.range.end, self.legs.pop_front());
        }
        self.is_at_end = self.legs.len() == 1 && self.distance >= self.legs[0].range.end - 1e-3;
    }

    /// The place that is some way ahead on its drive. Past either end, that runs straight on.
    pub fn position(&self, lanes: &Lanes, ahead: f64) -> DVec3 {
        let (mut leg, mut distance, mut later) = (self.legs[0], self.distance + ahead, self.legs.iter().skip(1));
        if let Some(behind) = self.behind.filter(|_| distance < 0.0) {
            (leg, distance) = (behind, distance + behind.range.end);
        }
        while let Some(&next) = later.next().filter(|_| distance > leg.range.end) {
            (leg, distance) = (next, distance - leg.range.end);
        }
        lanes.position(&leg, distance) + lanes[leg.lane].line.overrun(distance)
    }

    pub fn heading(&self, lanes: &Lanes) -> DVec3 {
        let [rear, front] = [-0.5, 0.5].map(|side| self.position(lanes, side * LEAST_WHEELBASE));
        (front - rear).normalize_or(DVec3::NEG_Z)
    }
}
