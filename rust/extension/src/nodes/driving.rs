//! How a follower drives the lanes of a network, in place of riding along one spline.

use std::rc::Rc;

use glam::Affine3A;
use godot::prelude::*;
use splineworks_path::Passing;
use splineworks_traffic::DriverParameters;

use super::ride::{Motion, Paused, Ride};
use crate::control::relative_transform;
use crate::convert::{affine, vec3};
use crate::network::Network;
use crate::schedule::{self, key, network_of};
use crate::spline::MeshKind;

impl Ride {
    /// That of its road, or else the one above it.
    pub fn network_id(&self) -> Option<InstanceId> {
        let road = self.track.borrow().as_ref().map(|track| track.spline.id);
        road.map_or(self.network_above.get(), network_of)
    }

    /// The network whose lanes it would drive.
    pub fn network(&self) -> Option<Rc<Network>> {
        if !self.motion.get().follows_lanes {
            return None;
        }
        let road = self.track.borrow().as_ref().map(|track| track.spline.id);
        let id = self.network_id()?;
        let known = self.joined_network().filter(|known| known.id == id);
        known.or_else(|| schedule::find::<Network>(id).filter(|network| road.is_none_or(|road| network.has_road(road))))
    }

    /// A clone, so that nothing stays borrowed while it is used.
    fn joined_network(&self) -> Option<Rc<Network>> {
        self.driving_in.borrow().clone()
    }

    fn parameters(&self) -> DriverParameters {
        let Motion { speed, loops, spacing, mount, .. } = self.motion.get();
        DriverParameters { speed, wheelbase: mount.wheelbase, spacing: spacing.max(0.0), loops }
    }

    pub fn send_parameters(&self, follower: InstanceId) {
        if let Some(network) = self.joined_network() {
            network.with_traffic(|traffic| traffic.set_parameters(key(follower), self.parameters()));
        }
    }

    pub fn is_driving(&self) -> bool {
        self.driving_in.borrow().is_some()
    }

    /// Puts it on the nearest lane that runs its way, unless it is on one. None if there are no lanes.
    pub fn join_traffic(&self, node: &mut Gd<Node3D>) -> Option<Rc<Network>> {
        let (id, network, paused) = (node.instance_id(), self.network(), self.paused.take());
        if self.driving_in.borrow().as_ref().map(|old| old.id) != network.as_ref().map(|new| new.id) {
            self.leave_traffic(id);
        }
        let network = network?;
        if !network.with_traffic(|traffic| traffic.speed(key(id)).is_some()) {
            self.leave_traffic(id);
            let paused = paused.filter(|paused| paused.transform == node.get_transform());
            if paused.is_none() {
                self.place(node, false);
            }
            let own = affine(relative_transform(node, &network.node()?));
            let place = [own.translation, -own.z_axis.normalize_or_zero()].map(|vector| vector.as_dvec3());
            let on_track =
                self.track().and_then(|track| Some(track.spline.input().kind_as::<MeshKind>()?.style.is_track));
            if !network.with_traffic(|traffic| traffic.add(key(id), place, self.parameters(), on_track)) {
                return None;
            }
            if let Some(goal) = paused.and_then(|paused| paused.goal)
                && !network.with_traffic(|traffic| traffic.set_goal(key(id), Some(goal)))
            {
                node.call_deferred("emit_signal", &["route_lost".to_variant()]);
            }
            network.start_clock();
            self.driving_in.replace(Some(network.clone()));
            self.stand_in_lane(node, true);
        }
        Some(network)
    }

    pub fn current_speed(&self, follower: InstanceId) -> f64 {
        let speed =
            self.joined_network().and_then(|network| network.with_traffic(|traffic| traffic.speed(key(follower))));
        speed.unwrap_or(self.motion.get().speed)
    }

    pub fn lane(&self, follower: InstanceId) -> Option<usize> {
        self.joined_network()?.with_traffic(|traffic| traffic.lane(key(follower)))
    }

    pub fn goal(&self, follower: InstanceId) -> Option<glam::DVec3> {
        match self.joined_network() {
            Some(network) => network.with_traffic(|traffic| traffic.goal(key(follower))),
            None => self.paused.get()?.goal,
        }
    }

    /// Leaves the traffic, but carries on from the same place if it is next driven from there.
    pub fn pause(&self, node: &Gd<Node3D>) {
        let id = node.instance_id();
        if let Some(network) = self.driving_in.take() {
            self.paused.set(Some(Paused { transform: node.get_transform(), goal: network.forget_driver(id) }));
        }
    }

    pub fn leave_traffic(&self, follower: InstanceId) {
        self.paused.take();
        if let Some(network) = self.driving_in.take() {
            network.forget_driver(follower);
        }
    }

    /// With no goal it wanders. False if there is no way there.
    pub fn head_for(&self, node: &mut Gd<Node3D>, goal: Option<Vector3>) -> bool {
        let (id, goal) = (key(node.instance_id()), goal.map(|goal| vec3(goal).as_dvec3()));
        self.join_traffic(node).is_some_and(|network| network.with_traffic(|traffic| traffic.set_goal(id, goal)))
    }

    /// False if it has no lanes to drive.
    pub fn drive(&self, node: &mut Gd<Node3D>, seconds: f64) -> bool {
        let (id, parameters) = (key(node.instance_id()), self.parameters());
        let is_under_way = self.is_driving() || parameters.speed != 0.0 && seconds > 0.0 && self.network().is_some();
        let network = if is_under_way { self.join_traffic(node) } else { None };
        let Some(network) = network else { return false };
        let progress = network.with_traffic(|traffic| traffic.step(id, parameters, seconds));
        network.swing_blades();
        if progress.has_arrived {
            self.queue_signals(node, [Passing::End].into_iter());
        }
        if progress.has_lost_route {
            node.call_deferred("emit_signal", &["route_lost".to_variant()]);
        }
        self.stand_in_lane(node, progress.has_jumped);
        true
    }

    pub fn stand_in_lane(&self, node: &mut Gd<Node3D>, is_jump: bool) -> Option<()> {
        let (network, mount, id) = (self.joined_network()?, self.motion.get().mount, key(node.instance_id()));
        let frame = network.with_traffic(|traffic| traffic.frame(id, mount.wheelbase))?;
        let frame = frame * Affine3A::from_translation(mount.offset.extend(0.0));
        let space = Some(network.node()?).filter(|space| node.get_parent() != Some(space.clone().upcast()));
        self.pose(node, frame, space, is_jump);
        Some(())
    }
}
