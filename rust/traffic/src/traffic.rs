//! All that moves on one network's lanes, by road or by rail.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use splineworks_roads::SwitchPosition;

use crate::cars::Cars;
use crate::driver::Pose;
use crate::lanes::Lanes;
use crate::parameters::{DriverKey, DriverParameters, LEAST_WHEELBASE, Progress};
use crate::trains::Trains;

#[derive(Default)]
pub struct Traffic {
    lanes: Arc<Lanes>,
    cars: Cars,
    trains: Trains,
}

impl Traffic {
    /// Puts every vehicle on the nearest of the new lanes that runs its way.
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
        self.cars.add(key, Pose { position, heading }, parameters.speed.abs())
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
        self.trains
            .step(key, parameters, seconds)
            .unwrap_or_else(|| self.cars.step(key, by_road, &self.trains, seconds))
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
