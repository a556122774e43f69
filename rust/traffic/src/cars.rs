//! Cars that keep their distance and give way: enough for background traffic.
//!
//! Each drives at the safe speed from which it could stop behind the car in front, as in Gipps's model. It books the
//! lane through a junction before it enters. No two bookings cross, so nobody waits inside.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_path::random::mix;
use splineworks_roads::Conflict;

use crate::driver::{Driver, Pose};
use crate::lanes::{LaneId, Lanes};
use crate::parameters::{DriverKey, DriverParameters, Progress};
use crate::trains::Trains;

/// In metres a second each second.
const ACCELERATION: f64 = 3.0;
const BRAKING: f64 = 4.0;
const HARDEST_BRAKING: f64 = 3.0 * BRAKING;
const CORNERING: f64 = 4.5;
/// Seconds: the gap to the car in front, the gap that a minor road needs, and how long a driver will wait for one.
const HEADWAY: f64 = 0.8;
const SAFE_GAP: f64 = 4.0;
const PATIENCE: f64 = 12.0;
/// The most seconds that are driven in one tick, and the most ticks in one step.
const TICK: f64 = 0.1;
const MAX_TICKS: f64 = 20.0;
/// A driver looks this many seconds and metres past where it could stop, up to a limit in metres.
const LOOKAHEAD_SECONDS: f64 = 2.0;
const LOOKAHEAD_METRES: f64 = 5.0;
const MAX_LOOKAHEAD: f64 = 400.0;
/// It books a junction this many seconds and metres before it would have to brake.
const BOOKING_SECONDS: f64 = 0.5;
const BOOKING_METRES: f64 = 2.0;
/// In metres a second: a slower driver is waiting, and one slower than the second is in a queue.
const WAITING_SPEED: f64 = 0.2;
const QUEUEING_SPEED: f64 = 1.0;
/// The metres between the points from which the bends ahead are measured.
const BEND_SPAN: f64 = 2.5;
/// Even a straight counts as bending by this many radians a metre, so that its speed limit is finite.
const LEAST_CURVATURE: f64 = 1e-9;

/// How far a driver may go.
struct Room {
    /// Before it is too near the car in front.
    to_car: f64,
    /// Before it must halt.
    to_halt: f64,
}

#[derive(Default)]
pub(super) struct Cars {
    lanes: Arc<Lanes>,
    /// A driver is taken out of this and of `users` while it is changed, so it never sees itself.
    drivers: FxHashMap<DriverKey, Driver>,
    /// Who is on each lane, or has booked it, or is to take it next.
    users: FxHashMap<LaneId, Vec<DriverKey>>,
}

/// The metres in which a car stops, if it drives on for some seconds first.
fn stopping_distance(speed: f64, seconds: f64) -> f64 {
    speed * (speed / (2.0 * BRAKING) + seconds)
}

impl Cars {
    /// Puts every driver on the nearest of the new lanes that runs its way.
    pub fn use_lanes(&mut self, lanes: &Arc<Lanes>) {
        let old = std::mem::replace(self, Self { lanes: lanes.clone(), ..Self::default() });
        for (key, driver) in old.drivers {
            let Some(new) = self.driver_at(driver.pose(&old.lanes)) else { continue };
            let mut new = Driver { speed: driver.speed, seed: driver.seed, origin: driver.origin, ..new };
            if let Some(goal) = driver.goal {
                new.head_for(lanes, goal);
            }
            new.is_at_end = driver.is_at_end && new.goal.is_some();
            self.put(key, new);
        }
    }

    /// At rest, on the lane that best fits a pose.
    fn driver_at(&self, pose: Pose) -> Option<Driver> {
        let spot = self.lanes.snap(pose.position, pose.heading, false)?;
        Some(Driver {
            legs: [self.lanes.whole_leg(spot.lane)].into(),
            behind: None,
            distance: spot.distance,
            speed: 0.0,
            goal: None,
            booked: vec![spot.lane],
            waited: 0.0,
            seed: mix(pose.position.to_array().map(f64::to_bits)),
            origin: pose,
            is_at_end: false,
        })
    }

    /// False if there are no lanes.
    pub fn add(&mut self, key: DriverKey, pose: Pose, speed: f64) -> bool {
        self.remove(key);
        let Some(driver) = self.driver_at(pose) else { return false };
        self.put(key, Driver { speed, ..driver });
        true
    }

    pub fn remove(&mut self, key: DriverKey) {
        self.take(key);
    }

    fn put(&mut self, key: DriverKey, driver: Driver) {
        for lane in driver.lanes_used() {
            self.users.entry(lane).or_default().push(key);
        }
        self.drivers.insert(key, driver);
    }

    fn take(&mut self, key: DriverKey) -> Option<Driver> {
        let driver = self.drivers.remove(&key)?;
        for lane in driver.lanes_used() {
            self.users.entry(lane).or_default().retain(|&user| user != key);
        }
        Some(driver)
    }

    /// None if there is no such driver.
    pub fn speed(&self, key: DriverKey) -> Option<f64> {
        Some(self.drivers.get(&key)?.speed)
    }

    /// With no goal it wanders. False if there is no way there, which changes nothing.
    pub fn set_goal(&mut self, key: DriverKey, goal: Option<DVec3>) -> bool {
        let Some(mut driver) = self.take(key) else { return false };
        let mut is_set = true;
        if let Some(goal) = goal {
            is_set = driver.head_for(&self.lanes, goal);
        } else if driver.goal.is_some() {
            driver.goal = None;
            driver.legs.truncate(1);
            driver.legs[0].range.end = self.lanes[driver.legs[0].lane].line.length();
        }
        if is_set {
            driver.is_at_end = false;
        }
        self.put(key, driver);
        is_set
    }

    pub fn step(&mut self, key: DriverKey, parameters: DriverParameters, trains: &Trains, seconds: f64) -> Progress {
        let Some(mut driver) = self.take(key) else { return Progress::default() };
        let was_at_end = driver.is_at_end;
        let ticks = (seconds / TICK).ceil().min(MAX_TICKS);
        for _ in 0..ticks as u32 {
            self.drive(&mut driver, parameters, trains, (seconds / ticks).min(TICK));
        }
        let mut progress = Progress { has_arrived: driver.is_at_end && !was_at_end, has_jumped: false };
        let starts_again = driver.is_at_end && driver.goal.is_none() && parameters.loops;
        if starts_again
            && let Some(again) = self.driver_at(driver.origin)
            && self.occupants(again.legs[0].lane).all(|at| (at - again.distance).abs() > parameters.spacing)
        {
            driver = Driver { seed: driver.seed, ..again };
            progress.has_jumped = true;
        }
        self.put(key, driver);
        progress
    }

    fn users_of(&self, lane: LaneId) -> impl Iterator<Item = &Driver> {
        self.users.get(&lane).into_iter().flatten().map(|key| &self.drivers[key])
    }

    /// The distances on a lane of the drivers who are on it.
    fn occupants(&self, lane: LaneId) -> impl Iterator<Item = f64> {
        self.users_of(lane).filter_map(move |other| other.distance_on(&self.lanes, lane))
    }

    fn drive(&self, driver: &mut Driver, parameters: DriverParameters, trains: &Trains, seconds: f64) {
        let lookahead =
            stopping_distance(driver.speed, LOOKAHEAD_SECONDS) + 2.0 * parameters.spacing + LOOKAHEAD_METRES;
        let lookahead = lookahead.min(MAX_LOOKAHEAD);
        driver.plan(&self.lanes, lookahead);
        let Room { to_car, to_halt } = self.look_ahead_and_book(driver, parameters, trains, lookahead);
        let room = to_car.min(to_halt).max(0.0);

        let safe_speed = (2.0 * BRAKING * room).sqrt();
        let wanted =
            parameters.speed.min(self.cornering_speed(driver, lookahead)).min(safe_speed).min(to_car / HEADWAY);
        let wanted = wanted.min(self.lawful_speed(driver));
        let slowest = (driver.speed - HARDEST_BRAKING * seconds).max(0.0);
        let speed = wanted.clamp(slowest, driver.speed + ACCELERATION * seconds);
        // Whatever its brakes could do, it never runs into anything.
        let metres = (speed * seconds).min(room);
        driver.speed = metres / seconds;
        let is_waiting = driver.speed < WAITING_SPEED && parameters.speed > 0.0;
        driver.waited = if is_waiting { driver.waited + seconds } else { 0.0 };
        driver.advance(metres);
    }

    /// Walks along the driver's legs, as far as the first junction that it cannot book.
    fn look_ahead_and_book(
        &self,
        driver: &mut Driver,
        parameters: DriverParameters,
        trains: &Trains,
        lookahead: f64,
    ) -> Room {
        let spacing = parameters.spacing;
        let mut to_leg = -driver.distance;
        let mut to_car = f64::INFINITY;
        for index in 0..driver.legs.len() {
            let leg = driver.legs[index];
            let lane = &self.lanes[leg.lane];
            let needs_booking = !lane.conflicts.is_empty() || lane.crossing.is_some();
            if index > 0 && needs_booking && !driver.booked.contains(&leg.lane) {
                let to_halt = to_leg - 0.5 * spacing;
                let is_time = to_halt < stopping_distance(driver.speed, BOOKING_SECONDS) + BOOKING_METRES;
                // Nobody books past the car in front, who might then be kept waiting by the booking.
                let is_first_in_line = to_car + spacing > to_leg;
                let may_book = is_time
                    && is_first_in_line
                    && !lane.crossing.is_some_and(|crossing| trains.shuts(crossing))
                    && self.may_enter(driver, index, spacing);
                if !may_book {
                    // A wanderer that has waited too long picks another way.
                    if driver.waited > PATIENCE && driver.goal.is_none() {
                        driver.legs.truncate(index);
                    }
                    return Room { to_car, to_halt };
                }
                driver.booked.push(leg.lane);
            }

            let mut to_nearest = to_car + spacing;
            let mut allow_for = |at: f64| {
                if to_leg + at > 0.0 {
                    to_nearest = to_nearest.min(to_leg + at);
                }
            };
            for at in self.occupants(leg.lane) {
                allow_for(at);
            }
            // A car on another turn from the same lane is in the way until the two have parted.
            for &fork in &lane.forks {
                for at in self.occupants(leg.lane.with_index(fork)).filter(|&at| at < 2.0 * spacing) {
                    allow_for(at);
                }
            }
            if leg.changes_lane() && (index > 0 || driver.distance < leg.end_of_change()) {
                for at in self.occupants(leg.entry_lane) {
                    allow_for(at);
                }
            }
            to_car = to_nearest - spacing;

            to_leg += leg.range.end;
            if to_leg > lookahead {
                return Room { to_car, to_halt: f64::INFINITY };
            }
        }
        Room { to_car, to_halt: to_leg }
    }

    /// Gap acceptance: whether a driver may book the turn that is one of its legs.
    fn may_enter(&self, driver: &Driver, leg: usize, spacing: f64) -> bool {
        let turn = driver.legs[leg].lane;
        let is_blocked = |conflict: &Conflict| {
            let lane = turn.with_index(conflict.other);
            let gives_way = conflict.yields && driver.waited < PATIENCE;
            self.users_of(lane).any(|other| match other.distance_on(&self.lanes, lane) {
                Some(at) => at < conflict.cleared_at + 0.5 * spacing,
                None => other.booked.contains(&lane) || (gives_way && other.way_to(lane) < SAFE_GAP * other.speed),
            })
        };
        if self.lanes[turn].conflicts.iter().any(is_blocked) {
            return false;
        }
        let Some(exit) = driver.legs.get(leg + 1) else { return true };
        self.has_room_to_leave(turn, exit.lane, spacing)
            && (self.lanes[turn].crossing.is_none() || self.has_room_to_queue(turn, exit.lane, spacing))
    }

    /// Whether the queue on the exit leaves room for one more, behind those who are already on their way through.
    fn has_room_to_leave(&self, turn: LaneId, exit: LaneId, spacing: f64) -> bool {
        let needed = spacing * (1.5 + self.occupants(turn).count() as f64);
        let mut queueing = self.users_of(exit).filter(|other| other.speed < QUEUEING_SPEED);
        !queueing.any(|other| other.distance_on(&self.lanes, exit).is_some_and(|at| at < needed))
    }

    /// Whether one more would be off a level crossing even if all those ahead stopped at the end of the exit.
    fn has_room_to_queue(&self, turn: LaneId, exit: LaneId, spacing: f64) -> bool {
        let ahead = self.users_of(turn).filter(|other| other.booked.contains(&turn)).count()
            + self.users_of(exit).filter(|other| other.legs[0].lane == exit).count();
        ahead == 0 || (ahead as f64 + 0.5) * spacing <= self.lanes[exit].line.length()
    }

    /// The speed from which it can slow for every limit ahead.
    fn lawful_speed(&self, driver: &Driver) -> f64 {
        let (mut to_leg, mut least_squared) = (-driver.distance, f64::INFINITY);
        for leg in &driver.legs {
            if let Some(limit) = self.lanes[leg.lane].speed_limit {
                least_squared = least_squared.min(limit * limit + 2.0 * BRAKING * f64::max(to_leg, 0.0));
            }
            to_leg += leg.range.end;
            if to_leg > stopping_distance(driver.speed, LOOKAHEAD_SECONDS) {
                break;
            }
        }
        least_squared.sqrt()
    }

    /// The speed from which it can slow for every bend ahead.
    fn cornering_speed(&self, driver: &Driver, lookahead: f64) -> f64 {
        let steps = -1..=(lookahead / BEND_SPAN) as i32;
        let points: Vec<DVec3> = steps.map(|step| driver.position(&self.lanes, BEND_SPAN * f64::from(step))).collect();
        let mut least_squared = f64::INFINITY;
        for (step, &[a, b, c]) in points.array_windows().enumerate() {
            let curvature = (a + c - 2.0 * b).with_y(0.0).length() / (BEND_SPAN * BEND_SPAN);
            let squared_at_bend = CORNERING / curvature.max(LEAST_CURVATURE);
            least_squared = least_squared.min(squared_at_bend + 2.0 * BRAKING * BEND_SPAN * step as f64);
        }
        least_squared.sqrt()
    }

    /// Its rear and its front, a wheelbase apart.
    pub fn wheels(&self, key: DriverKey, wheelbase: f64) -> Option<[DVec3; 2]> {
        let driver = self.drivers.get(&key)?;
        Some([-0.5, 0.5].map(|side| driver.position(&self.lanes, side * wheelbase)))
    }
}
