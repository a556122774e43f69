//! Vehicles on track. Each runs at just its speed, so those of one speed keep their places as a train does.
//!
//! A turnout stays as it is for a while behind each vehicle, so the carriages after it go the same way.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_roads::{Lie, SwitchKey};

use crate::lanes::{LaneId, Lanes, NearSpot, Spot};
use crate::parameters::{DriverKey, DriverParameters, Progress};

/// How far past a turnout a vehicle holds it, which is more than any carriage is long.
const HOLDING: f64 = 32.0;
/// A level crossing is shut while a moving vehicle is within this many metres, and seconds.
const WARNING_METRES: f64 = 25.0;
const WARNING_SECONDS: f64 = 5.0;
const MAX_LANES: usize = 64;
/// The most vehicles ahead that one allows for.
const MAX_TRAIN: usize = 100;

#[derive(Clone)]
struct Vehicle {
    /// Those under its wheels, in the way that it is going. Never empty.
    lanes: VecDeque<LaneId>,
    /// Of its middle, from the start of the first.
    distance: f64,
    /// It faces the other way.
    is_backing: bool,
    parameters: DriverParameters,
    speed: f64,
    goal: Option<DVec3>,
    /// The lanes to its goal that it is not yet on, and the place where it stops.
    route: VecDeque<LaneId>,
    stop: Option<Spot>,
    is_at_end: bool,
}

/// How far a vehicle may go.
struct Headway {
    /// For the track and its goal.
    track: f64,
    /// For the vehicles ahead as well, and no further than it wants to.
    allowed: f64,
}

struct Hold {
    lie: Lie,
    by: DriverKey,
    /// The metres that it has yet to go.
    left: f64,
}

#[derive(Default)]
pub(super) struct Trains {
    lanes: Arc<Lanes>,
    vehicles: FxHashMap<DriverKey, Vehicle>,
    /// Whose middle is on each run of track, by the lesser of its two lanes.
    users: FxHashMap<LaneId, Vec<DriverKey>>,
    settings: FxHashMap<SwitchKey, Lie>,
    holds: FxHashMap<SwitchKey, Hold>,
    /// Some turnout may lie otherwise than when this was last taken.
    pub has_thrown: bool,
}

impl Lanes {
    fn reverse(&self, lane: LaneId) -> LaneId {
        self[lane].reverse.map_or(lane, |index| lane.with_index(index))
    }

    fn run(&self, lane: LaneId) -> LaneId {
        lane.min(self.reverse(lane))
    }
}

impl Vehicle {
    /// Past either end, the distance is outside its lane.
    fn spot(&self, lanes: &Lanes, ahead: f64) -> Spot {
        let mut spot = Spot { lane: self.lanes[0], distance: self.distance + ahead };
        for &next in self.lanes.iter().skip(1) {
            let beyond = spot.distance - lanes[spot.lane].line.length();
            if beyond <= 0.0 {
                break;
            }
            spot = Spot { lane: next, distance: beyond };
        }
        spot
    }

    fn position(&self, lanes: &Lanes, ahead: f64) -> DVec3 {
        let Spot { lane, distance } = self.spot(lanes, ahead);
        lanes[lane].line.at(distance) + lanes[lane].line.overrun(distance)
    }

    fn length(&self, lanes: &Lanes) -> f64 {
        self.lanes.iter().map(|&lane| lanes[lane].line.length()).sum()
    }

    /// From its middle to its wheels.
    fn reach(&self) -> f64 {
        0.5 * self.parameters.wheelbase.clamp(1.0, 100.0)
    }

    fn turn_round(&mut self, lanes: &Lanes) {
        self.distance = self.length(lanes) - self.distance;
        self.lanes = self.lanes.iter().rev().map(|&lane| lanes.reverse(lane)).collect();
        self.is_backing = !self.is_backing;
        (self.goal, self.stop, self.route) = (None, None, VecDeque::new());
    }
}

impl Trains {
    pub fn use_lanes(&mut self, lanes: &Arc<Lanes>) {
        let settings = std::mem::take(&mut self.settings);
        let old = std::mem::replace(self, Self { lanes: lanes.clone(), settings, has_thrown: true, ..Self::default() });
        for (&key, vehicle) in &old.vehicles {
            let [rear, front] = old.wheels(key, 1.0).unwrap_or_default();
            self.add(key, rear.midpoint(front), front - rear, vehicle.parameters);
            vehicle.goal.into_iter().for_each(|goal| _ = self.set_goal(key, Some(goal)));
        }
    }

    pub fn set_switch(&mut self, lie: Lie) {
        self.has_thrown |= self.settings.insert(lie.switch, lie) != Some(lie);
    }

    /// How the turnout of a lie has been set.
    pub fn setting(&self, of: Lie) -> Option<Lie> {
        self.settings.get(&of.switch).copied()
    }

    /// The same, unless a vehicle holds it.
    pub fn lie(&self, of: Lie) -> Option<Lie> {
        self.holds.get(&of.switch).map(|hold| hold.lie).or_else(|| self.setting(of))
    }

    fn onward(&self, lane: LaneId) -> Option<LaneId> {
        let rank = |next: &&LaneId| self.lanes[**next].branch.map(|it| (self.lie(it.lie) == Some(it.lie), it.is_usual));
        self.lanes.successors(lane).iter().max_by_key(rank).copied()
    }

    /// `facing` is the way that its front points. False if there is no track.
    pub fn add(&mut self, key: DriverKey, position: DVec3, facing: DVec3, parameters: DriverParameters) -> bool {
        let is_backing = parameters.speed < 0.0;
        let heading = if is_backing { -facing } else { facing }.normalize_or_zero();
        let Some(Spot { lane, distance }) = self.lanes.snap(position, heading, true) else { return false };
        let (speed, route) = (parameters.speed.abs(), VecDeque::new());
        let mut vehicle = Vehicle {
            lanes: [lane].into(),
            distance,
            is_backing,
            parameters,
            speed,
            goal: None,
            route,
            stop: None,
            is_at_end: false,
        };
        for _ in 0..2 {
            vehicle.turn_round(&self.lanes);
            self.cover(key, &mut vehicle);
        }
        self.put(key, vehicle);
        true
    }

    fn put(&mut self, key: DriverKey, vehicle: Vehicle) {
        self.users.entry(self.lanes.run(vehicle.spot(&self.lanes, 0.0).lane)).or_default().push(key);
        self.vehicles.insert(key, vehicle);
    }

    fn take(&mut self, key: DriverKey) -> Option<Vehicle> {
        let vehicle = self.vehicles.remove(&key)?;
        self.users.entry(self.lanes.run(vehicle.spot(&self.lanes, 0.0).lane)).or_default().retain(|&user| user != key);
        Some(vehicle)
    }

    pub fn remove(&mut self, key: DriverKey) {
        self.take(key).into_iter().for_each(|_| self.release(key, f64::INFINITY));
    }

    fn release(&mut self, key: DriverKey, metres: f64) {
        let count = self.holds.len();
        self.holds.values_mut().filter(|hold| hold.by == key).for_each(|hold| hold.left -= metres);
        self.holds.retain(|_, hold| hold.left > 0.0);
        self.has_thrown |= self.holds.len() < count;
    }

    /// Takes on the lanes that its front wheels have reached, and drops those that its rear ones have left.
    fn cover(&mut self, key: DriverKey, vehicle: &mut Vehicle) {
        while vehicle.lanes.len() < MAX_LANES && vehicle.distance + vehicle.reach() > vehicle.length(&self.lanes) {
            let (last, routed) = (vehicle.lanes[vehicle.lanes.len() - 1], vehicle.route.pop_front());
            let Some(next) = routed.or_else(|| self.onward(last)) else { break };
            let [leaving, entering] =
                [self.lanes.reverse(last), next].map(|lane| self.lanes[lane].branch.map(|it| it.lie));
            entering.filter(|_| routed.is_some()).into_iter().for_each(|lie| self.set_switch(lie));
            // One that comes from a branch pushes the blades over.
            for lie in leaving.into_iter().chain(entering) {
                self.holds.insert(lie.switch, Hold { lie, by: key, left: HOLDING });
                self.has_thrown = true;
            }
            vehicle.lanes.push_back(next);
        }
        while vehicle.lanes.len() > 1 && vehicle.distance - vehicle.reach() > self.lanes[vehicle.lanes[0]].line.length()
        {
            vehicle.distance -= vehicle.lanes.pop_front().map_or(0.0, |lane| self.lanes[lane].line.length());
        }
    }

    /// Negative if it is backing.
    pub fn speed(&self, key: DriverKey) -> Option<f64> {
        self.vehicles.get(&key).map(|vehicle| if vehicle.is_backing { -vehicle.speed } else { vehicle.speed })
    }

    pub fn set_parameters(&mut self, key: DriverKey, parameters: DriverParameters) {
        let Some(mut vehicle) = self.take(key) else { return };
        vehicle.parameters = parameters;
        if parameters.speed != 0.0 && (parameters.speed < 0.0) != vehicle.is_backing {
            vehicle.turn_round(&self.lanes);
            self.release(key, f64::INFINITY);
        }
        self.put(key, vehicle);
    }

    /// None if there is no such vehicle. False if there is no way there without turning back.
    pub fn set_goal(&mut self, key: DriverKey, goal: Option<DVec3>) -> Option<bool> {
        let (lanes, vehicle) = (&self.lanes, self.vehicles.get_mut(&key)?);
        let mut front = vehicle.spot(lanes, vehicle.reach());
        front.distance = if vehicle.lanes.len() == 1 { vehicle.distance } else { 0.0 };
        let Some(legs) = goal.map_or(Some(Vec::new()), |goal| lanes.legs(&[NearSpot { spot: front, gap: 0.0 }], goal))
        else {
            return Some(false);
        };
        vehicle.stop = legs.last().map(|leg| Spot { lane: leg.lane, distance: leg.range.end });
        (vehicle.goal, vehicle.route, vehicle.is_at_end) =
            (goal, legs.iter().skip(1).map(|leg| leg.lane).collect(), false);
        Some(true)
    }

    /// How far a vehicle may go, up to `wanted`.
    fn room(&self, vehicle: &Vehicle, wanted: f64, seconds: f64, depth: usize) -> Headway {
        let known: Vec<LaneId> = vehicle.lanes.iter().chain(&vehicle.route).copied().take(2 * MAX_LANES).collect();
        let stop = vehicle.stop.filter(|_| known.len() == vehicle.lanes.len() + vehicle.route.len());
        let stop_at = stop.and_then(|stop| known.iter().rposition(|&lane| lane == stop.lane));
        let further = std::iter::successors(self.onward(known[known.len() - 1]), |&lane| self.onward(lane));
        let (mut start, mut ahead) = (-vehicle.distance, None::<(f64, &Vehicle, bool)>);
        for (index, lane) in known.iter().copied().chain(further).take(2 * MAX_LANES).enumerate() {
            let length = self.lanes[lane].line.length();
            for other in self.users.get(&self.lanes.run(lane)).into_iter().flatten().map(|key| &self.vehicles[key]) {
                let spot = other.spot(&self.lanes, 0.0);
                let gap = start + if spot.lane == lane { spot.distance } else { length - spot.distance };
                if gap > 1e-6 && !std::ptr::eq(other, vehicle) && ahead.is_none_or(|known| gap < known.0) {
                    ahead = Some((gap, other, spot.lane == lane));
                }
            }
            start += stop.filter(|_| stop_at == Some(index)).map_or(length, |stop| stop.distance);
            if stop_at == Some(index) || start > wanted + vehicle.parameters.spacing {
                break;
            }
        }
        // The one in front may not have made its own move yet.
        let behind = ahead.filter(|ahead| ahead.0 < wanted + vehicle.parameters.spacing).map_or(
            wanted,
            |(gap, other, is_leaving)| {
                let own_move = other.parameters.speed.abs() * seconds;
                let moved = if is_leaving && depth < MAX_TRAIN {
                    self.room(other, own_move, seconds, depth + 1).allowed
                } else {
                    0.0
                };
                let spare = gap - vehicle.parameters.spacing;
                // Carriages that started closer than their spacing stay so, for as long as they move.
                if moved > 0.0 && moved >= own_move { spare.max(0.0) + moved } else { spare + moved }
            },
        );
        Headway { track: start, allowed: start.min(behind).clamp(0.0, wanted) }
    }

    pub fn step(&mut self, key: DriverKey, parameters: DriverParameters, seconds: f64) -> Option<Progress> {
        self.set_parameters(key, parameters);
        let mut vehicle = self.take(key)?;
        let Headway { track, allowed: by } = self.room(&vehicle, parameters.speed.abs() * seconds, seconds, 0);
        let is_at_end = track - by < 1e-6 && (by > 0.0 || parameters.speed != 0.0 || vehicle.is_at_end);
        let has_arrived = is_at_end && !vehicle.is_at_end;
        (vehicle.distance, vehicle.speed, vehicle.is_at_end) =
            (vehicle.distance + by, by / seconds.max(1e-9), is_at_end);
        self.release(key, by);
        self.cover(key, &mut vehicle);
        self.put(key, vehicle);
        Some(Progress { has_arrived, has_jumped: false })
    }

    /// Its rear and its front, a wheelbase apart.
    pub fn wheels(&self, key: DriverKey, wheelbase: f64) -> Option<[DVec3; 2]> {
        let vehicle = self.vehicles.get(&key)?;
        let half = if vehicle.is_backing { -0.5 } else { 0.5 } * wheelbase;
        Some([-half, half].map(|ahead| vehicle.position(&self.lanes, ahead)))
    }

    pub fn shut(&self, crossing: DVec3) -> bool {
        self.vehicles.values().any(|vehicle| {
            let reach = if vehicle.speed > 0.0 {
                WARNING_METRES + WARNING_SECONDS * vehicle.speed
            } else {
                vehicle.reach() + 8.0
            };
            vehicle.position(&self.lanes, 0.0).distance(crossing) < reach
        })
    }
}
