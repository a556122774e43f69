//! Vehicles on track. Each runs at just its speed, so those of one speed keep their places as a train does.
//!
//! A turnout stays as it is for a while behind each vehicle, so the carriages after it go the same way.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_path::Interval;
use splineworks_roads::{DirectedTrack, SwitchPosition};

use crate::lanes::{LaneId, Lanes, NearSpot, Spot, Trail};
use crate::parameters::{DriverKey, DriverParameters, Progress};
use crate::routes::Changes;

/// The metres past a turnout for which a vehicle holds it, which is more than any carriage is long.
const HOLDING: f64 = 32.0;
/// A level crossing is shut while a moving vehicle is within this many metres, and seconds.
const WARNING_METRES: f64 = 25.0;
const WARNING_SECONDS: f64 = 5.0;
/// A level crossing is also shut while the wheels of a standing vehicle are within this many metres.
const STANDING_METRES: f64 = 8.0;
/// The wheelbases that are taken, in metres.
const WHEELBASES: Interval = Interval::new(1.0, 100.0);
/// Places on a track that are within this many metres are the same, whatever rounding has done.
const SAME_PLACE: f64 = 1e-6;
/// Even a step of no time counts as this many seconds, which keeps the speed finite.
const LEAST_SECONDS: f64 = 1e-9;
/// The most lanes that one vehicle stands on, and that it looks along.
const MAX_LANES: usize = 64;
const MAX_LANES_AHEAD: usize = 2 * MAX_LANES;
/// The most vehicles ahead that one allows for.
const MAX_TRAIN: usize = 100;

#[derive(Clone)]
struct Vehicle {
    /// The lanes under its wheels, in the way that it is going. Never empty.
    lanes: VecDeque<LaneId>,
    /// Of its middle, from the start of the first of those.
    distance: f64,
    /// It faces against the way that it is going.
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

/// The nearest vehicle ahead of another.
#[derive(Clone, Copy)]
struct Leader<'a> {
    vehicle: &'a Vehicle,
    /// From middle to middle.
    gap: f64,
    goes_same_way: bool,
}

/// A turnout that a passing vehicle keeps as it is.
struct Hold {
    lie: SwitchPosition,
    by: DriverKey,
    /// How far that vehicle has yet to go.
    metres_left: f64,
}

#[derive(Default)]
pub(super) struct Trains {
    lanes: Arc<Lanes>,
    vehicles: FxHashMap<DriverKey, Vehicle>,
    /// Whose middle is on each run of track, by the lesser of its two lanes.
    users: FxHashMap<LaneId, Vec<DriverKey>>,
    settings: FxHashMap<DirectedTrack, SwitchPosition>,
    holds: FxHashMap<DirectedTrack, Hold>,
    /// Those whose goals an edit has cut off, until they are told.
    pub lost: Vec<DriverKey>,
    /// Some turnout's blades may have moved since the host last asked.
    pub has_thrown: bool,
}

impl Lanes {
    fn reverse(&self, lane: LaneId) -> LaneId {
        self[lane].reverse.map_or(lane, |index| lane.with_index(index))
    }

    /// Names a run of track, the same for both of its lanes.
    fn run(&self, lane: LaneId) -> LaneId {
        lane.min(self.reverse(lane))
    }
}

impl Vehicle {
    /// The place that is some way ahead of its middle. Past either end of its lanes, the distance is out of range.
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
        lanes[lane].line.extended(distance)
    }

    fn lanes_length(&self, lanes: &Lanes) -> f64 {
        self.lanes.iter().map(|&lane| lanes[lane].line.length()).sum()
    }

    /// From its middle to its wheels.
    fn reach(&self) -> f64 {
        0.5 * WHEELBASES.clamp(self.parameters.wheelbase)
    }

    fn turn_round(&mut self, lanes: &Lanes) {
        self.distance = self.lanes_length(lanes) - self.distance;
        self.lanes = self.lanes.iter().rev().map(|&lane| lanes.reverse(lane)).collect();
        self.is_backing = !self.is_backing;
        self.goal = None;
        self.stop = None;
        self.route.clear();
    }
}

impl Trains {
    pub fn use_lanes(&mut self, lanes: &Arc<Lanes>) {
        let (settings, lost) = (std::mem::take(&mut self.settings), std::mem::take(&mut self.lost));
        let old =
            std::mem::replace(self, Self { lanes: lanes.clone(), settings, lost, has_thrown: true, ..Self::default() });
        for (&key, vehicle) in &old.vehicles {
            let [rear, front] = old.wheels(key, 1.0).unwrap_or_default();
            self.add(key, rear.midpoint(front), front - rear, vehicle.parameters);
            if vehicle.goal.is_some() && self.set_goal(key, vehicle.goal) != Some(true) {
                self.lost.push(key);
            }
        }
    }

    pub fn lane(&self, key: DriverKey) -> Option<LaneId> {
        Some(self.vehicles.get(&key)?.spot(&self.lanes, 0.0).lane)
    }

    pub fn goal(&self, key: DriverKey) -> Option<DVec3> {
        self.vehicles.get(&key)?.goal
    }

    pub fn set_switch(&mut self, lie: SwitchPosition) {
        self.has_thrown |= self.settings.insert(lie.switch, lie) != Some(lie);
    }

    /// How the turnout of a lie has been set.
    pub fn setting(&self, of: SwitchPosition) -> Option<SwitchPosition> {
        self.settings.get(&of.switch).copied()
    }

    /// How the turnout of a lie stands: as a vehicle holds it, or else as it has been set.
    pub fn lie(&self, of: SwitchPosition) -> Option<SwitchPosition> {
        self.holds.get(&of.switch).map(|hold| hold.lie).or_else(|| self.setting(of))
    }

    /// The lane after one: the branch that the turnout lies for, or else its usual one.
    fn onward(&self, lane: LaneId) -> Option<LaneId> {
        let rank = |&&next: &&LaneId| {
            self.lanes[next].branch.map(|branch| (self.lie(branch.lie) == Some(branch.lie), branch.is_usual))
        };
        self.lanes.successors(lane).iter().max_by_key(rank).copied()
    }

    /// `facing` is the way that its front points. False if there is no track.
    pub fn add(&mut self, key: DriverKey, position: DVec3, facing: DVec3, parameters: DriverParameters) -> bool {
        let is_backing = parameters.speed < 0.0;
        let heading = if is_backing { -facing } else { facing }.normalize_or_zero();
        let Some(Spot { lane, distance }) = self.lanes.snap(position, heading, true) else { return false };
        let mut vehicle = Vehicle {
            lanes: [lane].into(),
            distance,
            is_backing,
            parameters,
            speed: parameters.speed.abs(),
            goal: None,
            route: VecDeque::new(),
            stop: None,
            is_at_end: false,
        };
        // This finds the lanes under its rear wheels, and then those under its front ones.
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
        if self.take(key).is_some() {
            self.release(key, f64::INFINITY);
        }
    }

    /// Lets go of the turnouts that a vehicle is clear of once it has gone some metres.
    fn release(&mut self, key: DriverKey, metres: f64) {
        let count = self.holds.len();
        for hold in self.holds.values_mut().filter(|hold| hold.by == key) {
            hold.metres_left -= metres;
        }
        self.holds.retain(|_, hold| hold.metres_left > 0.0);
        self.has_thrown |= self.holds.len() < count;
    }

    /// Takes on the lanes that its front wheels have reached, and drops those that its rear ones have left.
    fn cover(&mut self, key: DriverKey, vehicle: &mut Vehicle) {
        while vehicle.lanes.len() < MAX_LANES && vehicle.distance + vehicle.reach() > vehicle.lanes_length(&self.lanes)
        {
            let last = vehicle.lanes[vehicle.lanes.len() - 1];
            let routed = vehicle.route.pop_front();
            let Some(next) = routed.or_else(|| self.onward(last)) else { break };
            let lie_for = |lane: LaneId| self.lanes[lane].branch.map(|branch| branch.lie);
            let leaving = lie_for(self.lanes.reverse(last));
            let entering = lie_for(next);
            // A vehicle with a goal sets the turnouts on its way.
            if routed.is_some()
                && let Some(lie) = entering
            {
                self.set_switch(lie);
            }
            // One that comes from a branch pushes the blades over.
            for lie in leaving.into_iter().chain(entering) {
                self.holds.insert(lie.switch, Hold { lie, by: key, metres_left: HOLDING });
                self.has_thrown = true;
            }
            vehicle.lanes.push_back(next);
        }
        while vehicle.lanes.len() > 1 {
            let length = self.lanes[vehicle.lanes[0]].line.length();
            if vehicle.distance - vehicle.reach() > length {
                vehicle.distance -= length;
                vehicle.lanes.pop_front();
            } else {
                break;
            }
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
        let vehicle = self.vehicles.get_mut(&key)?;
        let mut legs = Vec::new();
        if let Some(goal) = goal {
            // The route starts on the lane of its front wheels, since they have chosen that already.
            let lane = vehicle.spot(&self.lanes, vehicle.reach()).lane;
            let spot = Spot { lane, distance: if vehicle.lanes.len() == 1 { vehicle.distance } else { 0.0 } };
            let Some(found) = self.lanes.legs(&[NearSpot { spot, gap: 0.0 }], Trail::default(), goal, Changes::Any)
            else {
                return Some(false);
            };
            legs = found;
        }
        vehicle.goal = goal;
        vehicle.route = legs.iter().skip(1).map(|leg| leg.lane).collect();
        vehicle.stop = legs.last().map(|leg| Spot { lane: leg.lane, distance: leg.range.end });
        vehicle.is_at_end = false;
        Some(true)
    }

    /// How far a vehicle may go in a step, up to `wanted`. `depth` counts the vehicles behind that are asking.
    fn headway(&self, vehicle: &Vehicle, wanted: f64, seconds: f64, depth: usize) -> Headway {
        let horizon = wanted + vehicle.parameters.spacing;
        let known: Vec<LaneId> = vehicle.lanes.iter().chain(&vehicle.route).copied().take(MAX_LANES_AHEAD).collect();
        let knows_whole_route = known.len() == vehicle.lanes.len() + vehicle.route.len();
        let stop_index = match vehicle.stop {
            Some(stop) if knows_whole_route => known.iter().rposition(|&lane| lane == stop.lane),
            _ => None,
        };
        let further = std::iter::successors(self.onward(known[known.len() - 1]), |&lane| self.onward(lane));

        // From the vehicle's middle to the start of each lane in turn, and at last to where the search ended.
        let mut track = -vehicle.distance;
        let mut leader: Option<Leader> = None;
        for (index, lane) in known.iter().copied().chain(further).take(MAX_LANES_AHEAD).enumerate() {
            let length = self.lanes[lane].line.length();
            for other in self.users.get(&self.lanes.run(lane)).into_iter().flatten().map(|key| &self.vehicles[key]) {
                let spot = other.spot(&self.lanes, 0.0);
                let goes_same_way = spot.lane == lane;
                let gap = track + if goes_same_way { spot.distance } else { length - spot.distance };
                if gap > SAME_PLACE && !std::ptr::eq(other, vehicle) && leader.is_none_or(|known| gap < known.gap) {
                    leader = Some(Leader { vehicle: other, gap, goes_same_way });
                }
            }
            if stop_index == Some(index)
                && let Some(stop) = vehicle.stop
            {
                track += stop.distance;
                break;
            }
            track += length;
            if track > horizon {
                break;
            }
        }
        let to_leader = match leader {
            Some(leader) if leader.gap < horizon => {
                self.room_behind(leader, vehicle.parameters.spacing, seconds, depth)
            }
            _ => wanted,
        };
        Headway { track, allowed: track.min(to_leader).clamp(0.0, wanted) }
    }

    /// The leader may not have made its own move yet, so this counts the move that it will make.
    fn room_behind(&self, leader: Leader, spacing: f64, seconds: f64, depth: usize) -> f64 {
        let wanted = leader.vehicle.parameters.speed.abs() * seconds;
        let moved = if leader.goes_same_way && depth < MAX_TRAIN {
            self.headway(leader.vehicle, wanted, seconds, depth + 1).allowed
        } else {
            0.0
        };
        let spare = leader.gap - spacing;
        // Carriages that started closer than their spacing stay so, for as long as they move.
        if moved > 0.0 && moved >= wanted { spare.max(0.0) + moved } else { spare + moved }
    }

    /// None if there is no such vehicle.
    pub fn step(&mut self, key: DriverKey, parameters: DriverParameters, seconds: f64) -> Option<Progress> {
        self.set_parameters(key, parameters);
        let mut vehicle = self.take(key)?;
        let Headway { track, allowed } = self.headway(&vehicle, parameters.speed.abs() * seconds, seconds, 0);
        // One that was put down at the end, and has never tried to move, has not arrived there.
        let is_at_end = track - allowed < SAME_PLACE && (allowed > 0.0 || parameters.speed != 0.0 || vehicle.is_at_end);
        let has_arrived = is_at_end && !vehicle.is_at_end;
        vehicle.distance += allowed;
        vehicle.speed = allowed / seconds.max(LEAST_SECONDS);
        vehicle.is_at_end = is_at_end;
        self.release(key, allowed);
        self.cover(key, &mut vehicle);
        self.put(key, vehicle);
        Some(Progress { has_arrived, has_jumped: false, has_lost_route: false })
    }

    /// Its rear and its front, a wheelbase apart.
    pub fn wheels(&self, key: DriverKey, wheelbase: f64) -> Option<[DVec3; 2]> {
        let vehicle = self.vehicles.get(&key)?;
        let half = if vehicle.is_backing { -0.5 } else { 0.5 } * wheelbase;
        Some([-half, half].map(|ahead| vehicle.position(&self.lanes, ahead)))
    }

    /// Whether any vehicle is near enough to shut the level crossing at a position.
    pub fn shuts(&self, crossing: DVec3) -> bool {
        self.vehicles.values().any(|vehicle| {
            let reach = if vehicle.speed > 0.0 {
                WARNING_METRES + WARNING_SECONDS * vehicle.speed
            } else {
                vehicle.reach() + STANDING_METRES
            };
            vehicle.position(&self.lanes, 0.0).distance(crossing) < reach
        })
    }
}
