//! All that moves on one network's lanes, by road or by rail.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use splineworks_roads::SwitchPosition;

use crate::cars::{Cars, Pose, Surroundings};
use crate::lanes::Lanes;
use crate::parameters::{DriverKey, DriverParameters, LEAST_WHEELBASE, Progress};
use crate::trains::Trains;

#[derive(Default)]
pub struct Traffic {
    lanes: Arc<Lanes>,
    cars: Cars,
    trains: Trains,
    /// The seconds by which the lights run. The host moves it on.
    pub clock: f64,
}

impl Traffic {
    /// A vehicle whose lane has changed carries on from the nearest that runs its way.
    pub fn use_lanes(&mut self, lanes: &Arc<Lanes>) {
        if !Arc::ptr_eq(&self.lanes, lanes) {
            self.lanes = lanes.clone();
            self.cars.use_lanes(lanes);
            self.trains.use_lanes(lanes);
        }
    }

    /// Unless told whether it is `on_track`, it takes the nearest lane of any kind. False if there is none.
    pub fn add(
        &mut self,
        key: DriverKey,
        [position, facing]: [DVec3; 2],
        parameters: DriverParameters,
        on_track: Option<bool>,
    ) -> bool {
        self.remove(key);
        let is_track_nearest = || self.lanes.nearest_lane(position).is_some_and(|lane| self.lanes[lane].is_track());
        if on_track.unwrap_or_else(is_track_nearest) {
            return self.trains.add(key, position, facing, parameters);
        }
        let heading = if parameters.speed < 0.0 { -facing } else { facing };
        self.cars.add(key, Pose { position, heading }, parameters.speed.abs(), parameters.spacing)
    }

    pub fn remove(&mut self, key: DriverKey) {
        self.cars.remove(key);
        self.trains.remove(key);
    }

    /// None if there is no such vehicle.
    pub fn speed(&self, key: DriverKey) -> Option<f64> {
        self.cars.speed(key).or_else(|| self.trains.speed(key))
    }

    /// A carriage must know of its neighbours' new speeds before any of them moves.
    pub fn set_parameters(&mut self, key: DriverKey, parameters: DriverParameters) {
        self.trains.set_parameters(key, parameters);
    }

    /// With no goal it wanders, or obeys the turnouts. False if there is no way there, which changes nothing.
    pub fn set_goal(&mut self, key: DriverKey, goal: Option<DVec3>) -> bool {
        self.trains.set_goal(key, goal).unwrap_or_else(|| self.cars.set_goal(key, goal))
    }

    pub fn step(&mut self, key: DriverKey, parameters: DriverParameters, seconds: f64) -> Progress {
        let by_road = DriverParameters { speed: parameters.speed.abs(), ..parameters };
        let Some(progress) = self.trains.step(key, parameters, seconds) else {
            return self.cars.step(key, by_road, Surroundings { trains: &self.trains, clock: self.clock }, seconds);
        };
        Progress { has_lost_route: self.trains.lost.extract_if(.., |lost| *lost == key).count() > 0, ..progress }
    }

    /// The places that cars must stop short of.
    pub fn set_obstacles(&mut self, obstacles: Vec<DVec3>) {
        self.cars.set_obstacles(obstacles);
    }

    /// The number of the lane that a vehicle's middle is on.
    pub fn lane(&self, key: DriverKey) -> Option<usize> {
        Some(self.lanes.number_of(self.cars.lane(key).or_else(|| self.trains.lane(key))?))
    }

    pub fn goal(&self, key: DriverKey) -> Option<DVec3> {
        self.cars.goal(key).or_else(|| self.trains.goal(key))
    }

    /// Whether a car is where it could stand for ever, in the way of no other lane.
    pub fn is_in_bay(&self, key: DriverKey) -> bool {
        self.cars.is_in_bay(key)
    }

    /// Where a vehicle is, resting on two points a wheelbase apart. -Z is forward.
    pub fn frame(&self, key: DriverKey, wheelbase: f64) -> Option<Affine3A> {
        let wheels = |wheelbase: f64| self.cars.wheels(key, wheelbase).or_else(|| self.trains.wheels(key, wheelbase));
        let [rear, front] = wheels(wheelbase)?;
        let [tail, nose] = wheels(wheelbase.max(LEAST_WHEELBASE))?;
        let back = (tail - nose).normalize_or(DVec3::Z).as_vec3();
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        Some(Affine3A::from_cols(right.into(), back.cross(right).into(), back.into(), rear.midpoint(front).as_vec3a()))
    }

    pub fn set_switch(&mut self, lie: SwitchPosition) {
        self.trains.set_switch(lie);
    }

    /// How the turnout of a lie has been set, if it has.
    pub fn setting(&self, of: SwitchPosition) -> Option<SwitchPosition> {
        self.trains.setting(of)
    }

    /// How the blades of a lie's turnout stand, which may differ from its setting while a train is passing.
    pub fn lie(&self, of: SwitchPosition) -> Option<SwitchPosition> {
        self.trains.lie(of)
    }

    /// Whether any blades may have moved since this was last asked.
    pub fn take_thrown(&mut self) -> bool {
        std::mem::take(&mut self.trains.has_thrown)
    }
}
