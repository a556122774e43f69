//! A driver's speed: that from which it could stop behind the car in front, as in Gipps's model, and slow for what lies ahead.

use super::courses::{CourseId, Occupant};
use super::driver::{Driver, Leg};
use super::layout::CAR_SPACING;
use super::{Cars, Surroundings};

/// In metres a second each second.
const ACCELERATION: f64 = 3.0;
pub(super) const BRAKING: f64 = 4.0;
const HARDEST_BRAKING: f64 = 3.0 * BRAKING;
/// Seconds: the gap to the car in front.
const HEADWAY: f64 = 1.0;
/// A driver looks this many seconds past where it could stop.
const LOOKAHEAD_SECONDS: f64 = 1.5;
/// In metres a second: a slower driver is waiting, and none closes a gap more slowly than the second.
pub(super) const WAITING_SPEED: f64 = 0.2;
const CREEPING_SPEED: f64 = 0.5;
/// It has arrived when it is within this many metres.
const ARRIVAL_TOLERANCE: f64 = 1e-3;
/// Metres. An obstacle that is nearer than this to its middle is something that it carries.
const OWN_LOAD: f64 = 1.5;

/// What a driver must keep its distance from.
#[derive(Clone, Copy)]
struct Leader {
    /// From middle to middle.
    gap: f64,
    speed: f64,
}

/// The metres in which a car stops, if it drives on for some seconds first.
pub(super) fn stopping_distance(speed: f64, seconds: f64) -> f64 {
    speed * (speed / (2.0 * BRAKING) + seconds)
}

impl Cars {
    pub(super) fn drive(&mut self, driver: &mut Driver, around: Surroundings, seconds: f64) {
        self.change_lane(driver);
        self.book_ahead(driver, around);
        let lookahead = stopping_distance(driver.speed, LOOKAHEAD_SECONDS) + 2.0 * driver.spacing;
        let goal = driver.goal.and_then(|goal| goal.odometer).unwrap_or(f64::INFINITY);
        let mut room = (driver.booked_to.min(goal) - driver.odometer).max(0.0);
        let mut wanted = driver.top_speed.min((2.0 * BRAKING * room).min(self.squared_limit(driver, lookahead)).sqrt());
        if let Some(Leader { gap, speed }) = self.leader(driver, lookahead) {
            let free = (gap - driver.spacing).max(0.0);
            wanted = wanted.min((2.0 * BRAKING * free + speed * speed).sqrt()).min(free / HEADWAY + CREEPING_SPEED);
            room = room.min(free);
        }
        let slowest = (driver.speed - HARDEST_BRAKING * seconds).max(0.0);
        // Whatever its brakes could do, it never runs into anything.
        let metres = (wanted.clamp(slowest, driver.speed + ACCELERATION * seconds) * seconds).min(room);
        driver.speed = metres / seconds;
        driver.waited = if driver.speed < WAITING_SPEED { driver.waited + seconds } else { 0.0 };
        if driver.speed < WAITING_SPEED && driver.rests_at() > driver.odometer {
            driver.held_up += seconds;
        }
        self.advance(driver, metres);
        let last = driver.last_leg();
        let is_dead_end = || self.lanes().successors(self.courses[last.course].lane).is_empty();
        let reached = driver.odometer + ARRIVAL_TOLERANCE;
        driver.is_at_end = reached >= goal || (reached >= last.end() && is_dead_end());
    }

    fn advance(&mut self, driver: &mut Driver, metres: f64) {
        driver.odometer += metres;
        while driver.legs.len() > 1 && driver.odometer > driver.legs[0].end() {
            driver.behind = driver.legs.pop_front();
            self.occupy(driver, driver.legs[0]);
        }
        let (odometer, own) = (driver.odometer, driver.legs[0]);
        self.release(driver, |claim| claim.span.end <= odometer);
        self.keep_abreast(driver);
        let left = driver.change.take_if(|change| change.span.end <= odometer).map(|change| change.from);
        // Until it is well past the end of a lane, it is in the way of one that will turn elsewhere.
        let is_left =
            |leg: &mut Leg| *leg != own && (Some(leg.course) == left || odometer > leg.end() + 0.5 * CAR_SPACING);
        for leg in driver.occupied.extract_if(.., is_left) {
            self.courses[leg.course].occupants.retain(|other| (other.car, other.origin) != (driver.id, leg.origin));
        }
    }

    fn leader(&self, driver: &Driver, lookahead: f64) -> Option<Leader> {
        let beside = driver.occupied.iter().filter(|leg| driver.change.is_some_and(|change| change.from == leg.course));
        let ahead = driver.legs.iter().take_while(|leg| leg.origin < driver.odometer + lookahead);
        let places = ahead.chain(beside).map(|leg| (leg.course, driver.odometer - leg.origin));
        places
            .filter_map(|(course, distance)| self.leader_on(course, driver, distance))
            .min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// `distance` is negative on a lane that it has yet to reach.
    fn leader_on(&self, course: CourseId, driver: &Driver, distance: f64) -> Option<Leader> {
        let course = &self.courses[course];
        let is_behind =
            |&other: &Occupant| other.car == driver.id || (self.distance_of(other), other.car) < (distance, driver.id);
        let first = course
            .occupants
            .partition_point(|&other| other.car != driver.id && self.distance_of(other) < distance - CAR_SPACING);
        let car = course.occupants[first..].iter().find(|other| !is_behind(other));
        let car = car.and_then(|&other| {
            Some(Leader { gap: self.distance_of(other) - distance, speed: self.other(other.car)?.speed })
        });
        let obstacles = course
            .obstacles
            .iter()
            .map(|at| Leader { gap: at - distance, speed: 0.0 })
            .filter(|each| each.gap > OWN_LOAD);
        obstacles.chain(car).min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// The square of the speed from which it can slow for every bend and speed limit ahead.
    fn squared_limit(&self, driver: &Driver, lookahead: f64) -> f64 {
        let mut least = f64::INFINITY;
        for leg in driver.legs.iter().take_while(|leg| leg.origin < driver.odometer + lookahead) {
            let (bends, distance) = (&self.courses[leg.course].bends, driver.odometer - leg.origin);
            if let Some(bend) = bends.get(bends.partition_point(|bend| bend.distance < distance)) {
                least = least.min(bend.squared_speed + 2.0 * BRAKING * (bend.distance - distance));
            }
            if let Some(limit) = self.courses.lane(leg.course).speed_limit {
                least = least.min(limit * limit + 2.0 * BRAKING * (-distance).max(0.0));
            }
        }
        least
    }
}
