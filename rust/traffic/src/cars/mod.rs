//! Background traffic that cannot lock up.
//!
//! A *bay* is a length of lane in which a car stands in the way of no other lane. Cars wait only in bays. To get from one
//! to the next, a car books the whole *passage* between them at once: a claim on each lane of it, and a place in that next bay.
//! So a junction, a link that is too short to stand in and a road that is too narrow for two are all one kind of thing.
//!
//! Nothing can wait for ever:
//!
//! - A car in a passage has a place to go to, and waits only for cars that booked before it. So every claim is given up.
//! - Only the first car in a bay may book, so no claim is held by a car that is stuck behind another.
//! - That leaves a cycle of full bays. The first car of a bay that has waited takes any passage that has room, and in such a
//!   cycle it takes its turn for a place outside. So the cycle is broken as long as one bay that it leads to ever has a place.
//!
//! A car that is put down outside a bay has no such promise. After a while it goes, even through others.

mod booking;
mod changing;
mod courses;
mod driver;
mod driving;
mod edits;
mod layout;
mod passage;
mod planning;

use std::sync::Arc;

use courses::{CourseId, Courses, Occupant};
pub(crate) use driver::Pose;
use driver::{Driver, Goal, Leg, Stand};
use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_path::random::mix;

use crate::lanes::{LaneId, Lanes, Spot, Trail};
use crate::parameters::{DriverKey, DriverParameters, Progress};
use crate::trains::Trains;

/// The most seconds that are driven in one tick, and the most ticks in one step.
const TICK: f64 = 0.1;
const MAX_TICKS: f64 = 20.0;
/// Metres. An obstacle that is this near to the middle of a lane blocks it.
const OBSTACLE_REACH: f64 = 1.9;

/// A driver's number, for as long as it drives.
type CarId = u32;

/// What cars obey, besides each other.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub trains: &'a Trains,
    /// The seconds by which the lights run.
    pub clock: f64,
}

#[derive(Default)]
pub(crate) struct Cars {
    courses: Courses,
    /// A driver is taken out while it is changed, so it never sees itself.
    drivers: Vec<Option<Box<Driver>>>,
    vacant: Vec<CarId>,
    ids: FxHashMap<DriverKey, CarId>,
    obstacles: Vec<DVec3>,
    /// Those that have obstacles.
    blocked: Vec<CourseId>,
    /// Bookings are numbered in the order that they are made.
    next_ticket: u64,
}

impl Cars {
    fn lanes(&self) -> &Lanes {
        &self.courses.lanes
    }

    fn other(&self, id: CarId) -> Option<&Driver> {
        self.drivers[id as usize].as_deref()
    }

    fn driver(&self, key: DriverKey) -> Option<&Driver> {
        self.other(*self.ids.get(&key)?)
    }

    fn with_driver<R>(&mut self, id: CarId, work: impl FnOnce(&mut Self, &mut Driver) -> R) -> Option<R> {
        let mut driver = self.drivers[id as usize].take()?;
        let result = work(self, &mut driver);
        self.drivers[id as usize] = Some(driver);
        Some(result)
    }

    /// False if there are no lanes.
    pub fn add(&mut self, key: DriverKey, pose: Pose, speed: f64, spacing: f64) -> bool {
        self.remove(key);
        let Some(spot) = self.lanes().snap(pose.position, pose.heading, false) else { return false };
        let id = self.vacant.pop().unwrap_or(self.drivers.len() as CarId);
        self.drivers.resize_with(self.drivers.len().max(id as usize + 1), || None);
        let seed = mix(pose.position.to_array().map(f64::to_bits));
        let mut driver =
            Box::new(Driver { id, speed, top_speed: speed, spacing, seed, origin: pose, ..Driver::default() });
        driver.speed = self.lanes()[spot.lane].speed_limit.map_or(speed, |limit| speed.min(limit));
        self.seat(&mut driver, spot);
        self.drivers[id as usize] = Some(driver);
        self.ids.insert(key, id);
        true
    }

    pub fn remove(&mut self, key: DriverKey) {
        if let Some(id) = self.ids.remove(&key) {
            self.with_driver(id, Self::unseat);
            self.drivers[id as usize] = None;
            self.vacant.push(id);
        }
    }

    /// Puts a driver that is on no lane at a spot.
    fn seat(&mut self, driver: &mut Driver, spot: Spot) {
        let course = self.courses.laid_out(spot.lane);
        let leg = Leg::new(&self.courses, course, driver.odometer - spot.distance, Trail::default());
        driver.legs.push_back(leg);
        (driver.stranded_at, driver.booked_to) = (None, driver.odometer);
        self.occupy(driver, leg);
        let bay = self.courses[course].bays.iter().position(|bay| bay.range.contains(spot.distance));
        match bay.map(|bay| Stand { course, bay, origin: leg.origin }) {
            Some(stand) if !self.is_overtaken(stand, spot.distance) => self.take_stand(driver, stand),
            _ => self.claim_own_place(driver),
        }
    }

    /// Takes a driver off the lanes. It keeps its goal, but not the way there.
    fn unseat(&mut self, driver: &mut Driver) {
        self.call_off(driver);
        self.leave_stand(driver);
        self.release(driver, |_| true);
        for leg in driver.occupied.drain(..) {
            self.courses[leg.course].occupants.retain(|occupant| occupant.car != driver.id);
        }
        driver.legs.clear();
        driver.route.clear();
        (driver.behind, driver.change, driver.wanted_bay) = (None, None, None);
        if let Some(goal) = &mut driver.goal {
            goal.odometer = None;
        }
    }

    /// Lets those behind it on a lane see it.
    fn occupy(&mut self, driver: &mut Driver, leg: Leg) {
        let distance = driver.odometer - leg.origin;
        let place = self.courses[leg.course].occupants.partition_point(|&other| self.distance_of(other) < distance);
        self.courses[leg.course].occupants.insert(place, Occupant { car: driver.id, origin: leg.origin });
        driver.occupied.push(leg);
    }

    fn distance_of(&self, Occupant { car, origin }: Occupant) -> f64 {
        self.other(car).map_or(f64::NAN, |other| other.odometer - origin)
    }

    /// None if there is no such driver.
    pub fn speed(&self, key: DriverKey) -> Option<f64> {
        Some(self.driver(key)?.speed)
    }

    pub fn lane(&self, key: DriverKey) -> Option<LaneId> {
        Some(self.courses[self.driver(key)?.legs.front()?.course].lane)
    }

    pub fn goal(&self, key: DriverKey) -> Option<DVec3> {
        Some(self.driver(key)?.goal?.position)
    }

    pub fn is_in_bay(&self, key: DriverKey) -> bool {
        self.driver(key).is_some_and(|driver| driver.stand.is_some() && driver.claims.is_empty())
    }

    /// With no goal it wanders. False if there is no way there, which changes nothing.
    pub fn set_goal(&mut self, key: DriverKey, position: Option<DVec3>) -> bool {
        let Some(&id) = self.ids.get(&key) else { return false };
        let set = |cars: &mut Self, driver: &mut Driver| {
            let is_set = match position {
                Some(position) => cars.head_for(
                    driver,
                    Goal { position, gap: cars.gap_to_road(position), distance: 0.0, odometer: None },
                ),
                None => {
                    cars.wander(driver);
                    true
                }
            };
            driver.is_at_end &= !is_set;
            is_set
        };
        self.with_driver(id, set).unwrap_or(false)
    }

    fn gap_to_road(&self, position: DVec3) -> f64 {
        self.lanes().spots_near(position, Some(false)).first().map_or(f64::INFINITY, |near| near.gap)
    }

    pub fn set_obstacles(&mut self, obstacles: Vec<DVec3>) {
        if obstacles != self.obstacles {
            self.obstacles = obstacles;
            self.place_obstacles();
        }
    }

    fn place_obstacles(&mut self) {
        for course in self.blocked.drain(..) {
            self.courses[course].obstacles.clear();
        }
        let lanes = Arc::clone(&self.courses.lanes);
        for Spot { lane, distance } in
            self.obstacles.iter().flat_map(|&obstacle| lanes.spots_within(obstacle, OBSTACLE_REACH))
        {
            let course = self.courses.id_of(lane);
            self.courses[course].obstacles.push(distance);
            self.blocked.push(course);
        }
    }

    pub fn step(
        &mut self,
        key: DriverKey,
        parameters: DriverParameters,
        around: Surroundings,
        seconds: f64,
    ) -> Progress {
        let Some(&id) = self.ids.get(&key) else { return Progress::default() };
        let step = |cars: &mut Self, driver: &mut Driver| {
            (driver.top_speed, driver.spacing) = (parameters.speed, parameters.spacing);
            let was_at_end = driver.is_at_end;
            let ticks = if driver.legs.is_empty() { 0.0 } else { (seconds / TICK).ceil().min(MAX_TICKS) };
            for _ in 0..ticks as u32 {
                cars.drive(driver, around, (seconds / ticks).min(TICK));
            }
            let has_arrived = driver.is_at_end && !was_at_end;
            let has_jumped = driver.is_at_end && driver.goal.is_none() && parameters.loops && cars.start_again(driver);
            Progress { has_arrived, has_jumped, has_lost_route: std::mem::take(&mut driver.has_lost_route) }
        };
        self.with_driver(id, step).unwrap_or_default()
    }

    /// Goes back to where it first was, if that is free.
    fn start_again(&mut self, driver: &mut Driver) -> bool {
        let Some(spot) = self.lanes().snap(driver.origin.position, driver.origin.heading, false) else { return false };
        let course = self.courses.laid_out(spot.lane);
        let is_near = |&other: &Occupant| (self.distance_of(other) - spot.distance).abs() < driver.spacing;
        let is_free = !self.courses[course].occupants.iter().any(is_near);
        if is_free {
            self.unseat(driver);
            (driver.speed, driver.is_at_end) = (0.0, false);
            self.seat(driver, spot);
        }
        is_free
    }

    /// Its rear and its front, a wheelbase apart.
    pub fn wheels(&self, key: DriverKey, wheelbase: f64) -> Option<[DVec3; 2]> {
        let driver = self.driver(key)?;
        Some([-0.5, 0.5].map(|side| driver.position(&self.courses, side * wheelbase)))
    }
}
