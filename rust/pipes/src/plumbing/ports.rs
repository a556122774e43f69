//! The places at which a pipe can start or end.

use glam::Vec3A;
use splineworks_path::Bounds;

use super::Plumber;
use super::random::Random;
use super::run::{OUTER_RADIUS, PLATE, RunEnd, STUB, WAYS, sleeve, square_to, way};
use crate::route::SolidRole;

/// Ports lie on a grid, so that neighbouring pipes line up.
const GRID: f32 = 0.25;
/// A surface this far outside the box still counts.
pub(super) const OVERREACH: f32 = 0.6;
/// A surface this near a side of the box is taken for the room's own, and not for a thing in it.
const WALL_ZONE: f32 = 1.0;
/// In the host's radii, from a tap to the end of its junction's arm.
const ARM: f32 = 3.6;

#[derive(Clone, Copy)]
pub(super) struct Port {
    pub position: Vec3A,
    /// The axis on which the pipe leaves it.
    pub outward: Vec3A,
    /// How far it runs before it may turn.
    pub stub: f32,
    pub end: RunEnd,
    /// It was asked for, so what is close round it is no obstacle.
    pub is_outlet: bool,
}

impl Port {
    pub fn tip(&self) -> Vec3A {
        self.position + self.outward * self.stub
    }
}

impl Plumber<'_> {
    pub(super) fn stub(&self, radius: f32) -> f32 {
        (STUB * radius).max(self.room_for(radius) + 0.01)
    }

    /// Where a line from a place meets a surface that is flat and clear enough for a plate.
    pub(super) fn port_towards(&self, from: Vec3A, way: Vec3A, radius: f32) -> Option<Port> {
        let reach = (self.space.min - from).dot(way).max((self.space.max - from).dot(way)) + OVERREACH;
        let position = from + way * self.room.distance_to_surface(from, way, reach).filter(|&gap| gap > 0.0)?;
        let port = Port { position, outward: -way, stub: self.stub(radius), end: RunEnd::Surface, is_outlet: false };
        let is_flat = square_to(way).all(|side| {
            let gap = self.room.distance_to_surface(port.tip() + side * PLATE * radius, way, 2.0 * port.stub);
            gap.is_some_and(|gap| (gap - port.stub).abs() < 0.3 * radius)
        });
        let plate = sleeve(
            position - way * 0.35 * radius,
            position - way * PLATE * radius,
            PLATE * radius + self.rules.clearance,
        );
        (is_flat && self.room.is_clear(&plate) && self.has_room_at(port.tip(), radius)).then_some(port)
    }

    fn has_room_at(&self, place: Vec3A, radius: f32) -> bool {
        let reach = Bounds::around(self.space.min, self.space.max, OVERREACH);
        reach.distance_squared(place) == 0.0 && self.room.is_clear(&Bounds::around(place, place, self.room_for(radius)))
    }

    /// One within a box. Unless it is `lax`, only the room's own walls, floor and ceiling will do.
    pub(super) fn random_port(&self, random: &mut Random, within: Bounds, radius: f32, is_lax: bool) -> Option<Port> {
        let (low, high) = (within.min.max(self.space.min), within.max.min(self.space.max));
        (0..24).find_map(|_| {
            // Pipes are mostly overhead.
            let fractions = Vec3A::new(random.roll(), random.roll().max(random.roll()), random.roll());
            let (from, way) = (((low + (high - low) * fractions) / GRID).round() * GRID, random.pick(&WAYS)?);
            let port = self.port_towards(from, way, radius)?;
            let depth = port.position.dot(way);
            // The outside of a wall faces away from the middle.
            let is_wall = depth > if is_lax { 0.0 } else { (self.space.max.dot(way.abs()) - WALL_ZONE).max(0.0) };
            let is_supported = || {
                square_to(way)
                    .any(|side| side.y >= 0.0 && self.room.distance_to_surface(port.tip(), side, 1.0).is_some())
            };
            // One in the middle of a floor would stand in the way.
            (is_wall && (is_lax || way.y >= 0.0 || is_supported())).then_some(port)
        })
    }

    /// The ways in which a branch can leave a run's tap.
    pub(super) fn ports_on(&self, (run, stop): (usize, usize), radius: f32) -> Vec<Port> {
        let (host, position) = (&self.runs[run], Vec3A::from(self.runs[run].stops[stop].position));
        let stub = (ARM * host.radius + STUB * radius).max(OUTER_RADIUS * host.radius + self.room_for(radius) + 0.01);
        let port = |outward| Port { position, outward, stub, end: RunEnd::Joined(run, stop), is_outlet: false };
        let is_clear = |port: &Port| {
            let arm = sleeve(position, port.tip(), self.room_for(radius).max(OUTER_RADIUS * host.radius));
            self.room.is_clear_of(&arm, |role| role != SolidRole::Pipe(run)) && self.has_room_at(port.tip(), radius)
        };
        square_to(way(position, host.stops[stop + 1].position.into())).map(port).filter(is_clear).collect()
    }

    /// An outlet's own way if there is room there, and else the one that has room soonest.
    pub(super) fn outlet_port(&self, position: Vec3A, facing: Vec3A, radius: f32) -> Option<Port> {
        let port = |outward: Vec3A| {
            let mut stubs = (0..8).map(|step| self.stub(radius) + step as f32 * radius);
            let stub = stubs.find(|&stub| self.has_room_at(position + outward * stub, radius))?;
            Some(Port { position, outward, stub, end: RunEnd::Surface, is_outlet: true })
        };
        let backs_on_surface =
            |port: &Port| self.room.distance_to_surface(port.tip(), -port.outward, port.stub + radius).is_some();
        let ports: Vec<Port> = [way(Vec3A::ZERO, facing)].into_iter().chain(WAYS).filter_map(port).collect();
        ports
            .iter()
            .copied()
            .filter(backs_on_surface)
            .min_by(|a, b| a.stub.total_cmp(&b.stub))
            .or(ports.first().copied())
    }
}
