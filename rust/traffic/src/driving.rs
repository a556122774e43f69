//! Drivers that keep their distance and give way: enough for background traffic.
//!
//! A driver books the lane through a junction before it enters. No two bookings cross, so nobody waits inside.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_path::random::mix;
use splineworks_roads::Conflict;

use crate::driver::Driver;
use crate::lanes::{LaneId, Lanes};
use crate::parameters::{DriverKey, DriverParameters, Progress};
use crate::trains::Trains;

/// In metres a second each second.
const ACCELERATION: f64 = 3.0;
const BRAKING: f64 = 4.0;
const CORNERING: f64 = 4.5;
/// Seconds: the gap to the car in front, the gap that a lesser road needs, and how long a driver will wait for one.
const HEADWAY: f64 = 0.8;
const SAFE_GAP: f64 = 4.0;
const PATIENCE: f64 = 12.0;
/// The longest time that is driven in one go, and the most of those in one step.
const TICK: f64 = 0.1;
const MAX_TICKS: f64 = 20.0;
const MAX_LOOKAHEAD: f64 = 400.0;

/// How far a driver may go.
struct Room {
    /// Before it is too near the car in front.
    car: f64,
    /// Before it must halt.
    halt: f64,
}

#[derive(Default)]
pub(super) struct Cars {
    lanes: Arc<Lanes>,
    drivers: FxHashMap<DriverKey, Driver>,
    /// Who is on each lane, or has booked it, or is to take it next.
    users: FxHashMap<LaneId, Vec<DriverKey>>,
}

impl Cars {
    /// Puts every driver on the nearest of the new lanes that runs its way.
    pub fn use_lanes(&mut self, lanes: &Arc<Lanes>) {
        let old = std::mem::replace(self, Self { lanes: lanes.clone(), ..Self::default() });
        for (key, driver) in old.drivers {
            let [position, heading] = [driver.position(&old.lanes, 0.0), driver.heading(&old.lanes)];
            if let Some(mut new) = self.seated(position, heading) {
                (new.speed, new.seed, new.origin) = (driver.speed, driver.seed, driver.origin);
                driver.goal.into_iter().for_each(|goal| _ = new.head_for(lanes, goal));
                new.is_at_end = driver.is_at_end && new.goal.is_some();
                self.put(key, new);
            }
        }
    }

    fn seated(&self, position: DVec3, heading: DVec3) -> Option<Driver> {
        let spot = self.lanes.snap(position, heading, false)?;
        Some(Driver {
            legs: [self.lanes.whole(spot.lane)].into(),
            behind: None,
            distance: spot.distance,
            speed: 0.0,
            goal: None,
            booked: vec![spot.lane],
            waited: 0.0,
            seed: mix(position.to_array().map(f64::to_bits)),
            origin: [position, heading],
            is_at_end: false,
        })
    }

    /// False if there are no lanes.
    pub fn add(&mut self, key: DriverKey, position: DVec3, heading: DVec3, speed: f64) -> bool {
        self.remove(key);
        self.seated(position, heading).map(|driver| self.put(key, Driver { speed, ..driver })).is_some()
    }

    fn put(&mut self, key: DriverKey, driver: Driver) {
        driver.lanes_used().for_each(|lane| self.users.entry(lane).or_default().push(key));
        self.drivers.insert(key, driver);
    }

    pub fn remove(&mut self, key: DriverKey) {
        self.take(key);
    }

    fn take(&mut self, key: DriverKey) -> Option<Driver> {
        let driver = self.drivers.remove(&key)?;
        driver.lanes_used().for_each(|lane| self.users.entry(lane).or_default().retain(|&user| user != key));
        Some(driver)
    }

    /// None if there is no such driver.
    pub fn speed(&self, key: DriverKey) -> Option<f64> {
        Some(self.drivers.get(&key)?.speed)
    }

    /// With no goal it wanders. False if there is no way there, which changes nothing.
    pub fn set_goal(&mut self, key: DriverKey, goal: Option<DVec3>) -> bool {
        let Some(mut driver) = self.take(key) else { return false };
        let is_set = goal.is_none_or(|goal| driver.head_for(&self.lanes, goal));
        if goal.is_none() && driver.goal.take().is_some() {
            driver.legs.iter_mut().for_each(|leg| leg.range.end = self.lanes[leg.lane].line.length());
            driver.legs.truncate(1);
        }
        driver.is_at_end &= !is_set;
        self.put(key, driver);
        is_set
    }

    pub fn step(&mut self, key: DriverKey, parameters: DriverParameters, trains: &Trains, seconds: f64) -> Progress {
        let Some(mut driver) = self.take(key) else { return Progress::default() };
        let (was_at_end, ticks) = (driver.is_at_end, (seconds / TICK).ceil().min(MAX_TICKS));
        (0..ticks as u32).for_each(|_| self.drive(&mut driver, parameters, trains, (seconds / ticks).min(TICK)));
        let starts_again = driver.is_at_end && driver.goal.is_none() && parameters.loops;
        let is_free =
            |new: &Driver| self.occupants(new.legs[0].lane).all(|at| (at - new.distance).abs() > parameters.spacing);
        let again = starts_again.then(|| self.seated(driver.origin[0], driver.origin[1])).flatten().filter(is_free);
        let progress = Progress { has_arrived: driver.is_at_end && !was_at_end, has_jumped: again.is_some() };
        self.put(key, again.map(|again| Driver { seed: driver.seed, ..again }).unwrap_or(driver));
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
            (driver.speed * (driver.speed / (2.0 * BRAKING) + 2.0) + 2.0 * parameters.spacing + 5.0).min(MAX_LOOKAHEAD);
        driver.plan(&self.lanes, lookahead);
        let Room { car, halt } = self.room(driver, parameters, trains, lookahead);
        let stopping = |room: f64| (2.0 * BRAKING * room.max(0.0)).sqrt();
        let wanted =
            parameters.speed.min(self.cornering(driver, lookahead)).min(stopping(car.min(halt))).min(car / HEADWAY);
        let slowest = (driver.speed - 3.0 * BRAKING * seconds).max(0.0);
        driver.speed = wanted.clamp(slowest, driver.speed + ACCELERATION * seconds);
        let by = (driver.speed * seconds).min(car.min(halt).max(0.0));
        driver.speed = by / seconds;
        driver.waited = if driver.speed < 0.2 && parameters.speed > 0.0 { driver.waited + seconds } else { 0.0 };
        driver.advance(by);
    }

    /// How far it may go. It books what it can.
    fn room(&self, driver: &mut Driver, parameters: DriverParameters, trains: &Trains, lookahead: f64) -> Room {
        let (mut start, mut car) = (-driver.distance, f64::INFINITY);
        for index in 0..driver.legs.len() {
            let leg = driver.legs[index];
            let lane = &self.lanes[leg.lane];
            if index > 0
                && (!lane.conflicts.is_empty() || lane.crossing.is_some())
                && !driver.booked.contains(&leg.lane)
            {
                let halt = start - 0.5 * parameters.spacing;
                let is_time = halt < driver.speed * (driver.speed / (2.0 * BRAKING) + 0.5) + 2.0;
                // Nobody books past the car in front, who might then be kept waiting by the booking.
                let is_open = || lane.crossing.is_none_or(|crossing| !trains.shut(crossing));
                if !(is_time
                    && car + parameters.spacing > start
                    && is_open()
                    && self.may_enter(driver, index, parameters))
                {
                    if driver.waited > PATIENCE && driver.goal.is_none() {
                        driver.legs.truncate(index);
                    }
                    return Room { car, halt };
                }
                driver.booked.push(leg.lane);
            }
            let is_changing =
                leg.joined != leg.lane && (index > 0 || driver.distance < leg.range.start + leg.changing());
            let forks = lane.forks.iter().flat_map(|&fork| {
                self.occupants(leg.lane.with_index(fork)).filter(|&at| at < 2.0 * parameters.spacing)
            });
            let others = self
                .occupants(leg.lane)
                .chain(forks)
                .chain(is_changing.then(|| self.occupants(leg.joined)).into_iter().flatten());
            car = others.map(|at| start + at).filter(|&ahead| ahead > 0.0).fold(car + parameters.spacing, f64::min)
                - parameters.spacing;
            start += leg.range.end;
            if start > lookahead {
                return Room { car, halt: f64::INFINITY };
            }
        }
        Room { car, halt: start }
    }

    fn may_enter(&self, driver: &Driver, leg: usize, parameters: DriverParameters) -> bool {
        let (own, is_patient) = (driver.legs[leg].lane, driver.waited < PATIENCE);
        let is_in_the_way = |other: &Driver, conflict: &Conflict| match other
            .distance_on(&self.lanes, own.with_index(conflict.other))
        {
            Some(at) => at < conflict.cleared_at + 0.5 * parameters.spacing,
            None if other.booked.contains(&own.with_index(conflict.other)) => true,
            None => {
                conflict.yields && is_patient && other.way_to(own.with_index(conflict.other)) < SAFE_GAP * other.speed
            }
        };
        let conflicts = &self.lanes[own].conflicts;
        let is_clear = conflicts
            .iter()
            .all(|conflict| !self.users_of(own.with_index(conflict.other)).any(|other| is_in_the_way(other, conflict)));
        // It must be able to leave again, behind those who are already on their way through.
        let has_exit = driver.legs.get(leg + 1).is_none_or(|exit| {
            let needed = parameters.spacing * (1.5 + self.occupants(own).count() as f64);
            !self.users_of(exit.lane).any(|other| {
                other.speed < 1.0 && other.distance_on(&self.lanes, exit.lane).is_some_and(|at| at < needed)
            })
        });
        is_clear && has_exit && (self.lanes[own].crossing.is_none() || self.has_room_to_queue(driver, leg, parameters))
    }

    /// Whether it would be off a lane even if all those ahead of it stopped at the end of the next.
    fn has_room_to_queue(&self, driver: &Driver, leg: usize, parameters: DriverParameters) -> bool {
        let (own, Some(exit)) = (driver.legs[leg].lane, driver.legs.get(leg + 1)) else { return true };
        let ahead = self.users_of(own).filter(|other| other.booked.contains(&own)).count()
            + self.users_of(exit.lane).filter(|other| other.legs[0].lane == exit.lane).count();
        ahead == 0 || (ahead as f64 + 0.5) * parameters.spacing <= self.lanes[exit.lane].line.length()
    }

    /// The speed from which it can slow for every bend ahead.
    fn cornering(&self, driver: &Driver, lookahead: f64) -> f64 {
        const SPAN: f64 = 2.5;
        let points: Vec<DVec3> =
            (-1..=(lookahead / SPAN) as i32).map(|step| driver.position(&self.lanes, SPAN * f64::from(step))).collect();
        let limit = |(step, &[a, b, c]): (usize, &[DVec3; 3])| {
            let bend = (a + c - 2.0 * b).with_y(0.0).length() / (SPAN * SPAN);
            CORNERING / bend.max(1e-9) + 2.0 * BRAKING * SPAN * step as f64
        };
        points.array_windows().enumerate().map(limit).fold(f64::INFINITY, f64::min).sqrt()
    }

    /// Its rear and its front, a wheelbase apart.
    pub fn wheels(&self, key: DriverKey, wheelbase: f64) -> Option<[DVec3; 2]> {
        let driver = self.drivers.get(&key)?;
        Some([-0.5, 0.5].map(|side| driver.position(&self.lanes, side * wheelbase)))
    }
}
