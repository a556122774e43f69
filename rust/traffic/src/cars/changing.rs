//! Changes of lane. One is begun only in a bay, and only if it can be finished though nobody else moves.

use splineworks_path::Interval;

use super::Cars;
use super::courses::Occupant;
use super::driver::{Change, Driver, Leg, Stand};
use super::driving::stopping_distance;
use super::layout::BAY_MARGIN;

/// The metres of road that a change takes: at least, and at most.
pub(super) const LEAST_CHANGE: f64 = 10.0;
const MAX_CHANGE: f64 = 40.0;
const CHANGE_SECONDS: f64 = 2.5;
/// The seconds that a car in the other lane is given to react.
const REACTION: f64 = 0.5;

impl Cars {
    /// Begins to move one lane towards the one that it wants, if there is a gap.
    pub(super) fn change_lane(&mut self, driver: &mut Driver) -> Option<()> {
        let is_ready = driver.legs.len() == 1 && driver.change.is_none() && driver.claims.is_empty();
        let (wanted, stand, leg) = (driver.wanted_lane.filter(|_| is_ready)?, driver.stand?, driver.legs[0]);
        let lane = self.courses[leg.course].lane;
        let next = lane.with_index(if wanted > lane { lane.index() + 1 } else { lane.index() - 1 });
        let (course, own) = (self.courses.laid_out(next), driver.odometer - leg.origin);
        let distance = self.courses.line(course).abreast(self.courses.line(leg.course), own);
        let bay = self.courses[course].bays.iter().position(|bay| bay.range.contains(distance))?;
        let beside = Stand { course, bay, origin: driver.odometer - distance };

        let to_goal =
            driver.goal.filter(|_| driver.route.is_empty()).map_or(f64::INFINITY, |goal| goal.distance - distance);
        let [on_own, on_next] =
            [(stand, own), (beside, distance)].map(|(stand, at)| self.back_of_queue(stand, at, driver.spacing));
        let limit = on_next.min(self.courses.line(course).abreast(self.courses.line(leg.course), on_own));
        let room = (limit - distance).min(to_goal) - BAY_MARGIN;
        if room < LEAST_CHANGE || !self.has_gap(driver, beside, distance) {
            return None;
        }
        let share = room / wanted.index().abs_diff(lane.index()) as f64;
        let length = (CHANGE_SECONDS * driver.speed).min(share).clamp(LEAST_CHANGE, MAX_CHANGE);
        driver.change =
            Some(Change { from: leg.course, span: Interval::new(driver.odometer, driver.odometer + length) });
        driver.wanted_lane = Some(wanted).filter(|&wanted| wanted != next);
        driver.legs[0] = Leg::new(&self.courses, course, beside.origin, leg.trail);
        self.occupy(driver, driver.legs[0]);
        self.leave_stand(driver);
        self.take_stand(driver, beside);
        self.locate_goal(driver);
        Some(())
    }

    /// Keeps a car level with itself on the lane that it is leaving, which in a bend is longer or shorter.
    pub(super) fn keep_abreast(&mut self, driver: &mut Driver) -> Option<()> {
        let (from, own) = (driver.change?.from, driver.legs[0]);
        let origin = driver.odometer
            - self.courses.line(from).abreast(self.courses.line(own.course), driver.odometer - own.origin);
        driver.occupied.iter_mut().find(|leg| leg.course == from)?.origin = origin;
        self.courses[from].occupants.iter_mut().find(|other| other.car == driver.id)?.origin = origin;
        Some(())
    }

    /// Whether it fits between the cars of a bay, and leaves a place for all that are on their way there.
    fn has_gap(&self, driver: &Driver, stand: Stand, distance: f64) -> bool {
        let is_clear = |&other: &Occupant| {
            let Some(car) = self.other(other.car) else { return true };
            let ahead = self.distance_of(other) - distance;
            let [follower, leader] = if ahead > 0.0 { [driver, car] } else { [car, driver] };
            let braking = stopping_distance(follower.speed, REACTION) - stopping_distance(leader.speed, 0.0);
            // One that is changing lane behind it has counted on the room ahead.
            ahead.abs() > follower.spacing + braking.max(0.0) && (ahead > 0.0 || car.change.is_none())
        };
        let bay = self.bay(stand);
        bay.queue.iter().chain(&self.courses[stand.course].occupants).all(is_clear)
            && !self.is_overtaken(stand, distance)
            && self.back_of_queue(stand, f64::NEG_INFINITY, driver.spacing) >= bay.range.start + BAY_MARGIN
    }
}
