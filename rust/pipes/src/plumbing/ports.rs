//! The places at which a pipe can start or end.

use glam::Vec3A;
use splineworks_path::Bounds;

use super::axes::{AXES, axis_between, leg_box, perpendicular_axes};
use super::random::Random;
use super::run::{JUNCTION_ARM, OUTER_RADIUS, PLATE_RADIUS, RunEnd, STUB};
use super::{Filler, Tap};
use crate::solids::SolidRole;

/// In metres. Random ports lie on a grid, so that neighbouring pipes line up.
const GRID: f32 = 0.25;
/// In metres. A surface this far outside the fill's box still counts.
pub(super) const OVERREACH: f32 = 0.6;
/// In metres. A surface this near a side of the box is taken for a wall of the room, and not for furniture.
const WALL_ZONE: f32 = 1.0;

#[derive(Clone, Copy)]
pub(super) struct Port {
    pub position: Vec3A,
    /// The direction in which the pipe leaves the port.
    pub outward: Vec3A,
    /// How far the pipe runs straight before it may turn.
    pub stub: f32,
    pub end: RunEnd,
    /// The user placed this port, so whatever is close round its stub is no obstacle.
    pub is_outlet: bool,
}

impl Port {
    /// The end of the stub, where the router takes over.
    pub fn tip(&self) -> Vec3A {
        self.position + self.outward * self.stub
    }
}

impl Filler<'_> {
    pub(super) fn stub(&self, radius: f32) -> f32 {
        (STUB * radius).max(self.free_half_width(radius) + 0.01)
    }

    /// The port where a ray meets a surface, if the surface is flat and clear enough there for a wall plate.
    pub(super) fn port_towards(&self, from: Vec3A, direction: Vec3A, radius: f32) -> Option<Port> {
        let reach = (self.space.min - from).dot(direction).max((self.space.max - from).dot(direction)) + OVERREACH;
        let position =
            from + direction * self.room.distance_to_surface(from, direction, reach).filter(|&gap| gap > 0.0)?;
        let port =
            Port { position, outward: -direction, stub: self.stub(radius), end: RunEnd::Surface, is_outlet: false };
        let is_flat = perpendicular_axes(direction).all(|side| {
            let gap =
                self.room.distance_to_surface(port.tip() + side * PLATE_RADIUS * radius, direction, 2.0 * port.stub);
            gap.is_some_and(|gap| (gap - port.stub).abs() < 0.3 * radius)
        });
        let plate = leg_box(
            position - direction * 0.35 * radius,
            position - direction * PLATE_RADIUS * radius,
            PLATE_RADIUS * radius + self.rules.clearance,
        );
        (is_flat && self.room.is_clear(&plate) && self.has_room_at(port.tip(), radius)).then_some(port)
    }

    fn has_room_at(&self, place: Vec3A, radius: f32) -> bool {
        let reach = Bounds::around(self.space.min, self.space.max, OVERREACH);
        reach.distance_squared(place) == 0.0
            && self.room.is_clear(&Bounds::around(place, place, self.free_half_width(radius)))
    }

    /// A random port, found by casting rays from inside `within`. Unless `is_relaxed`, only the room's own walls, floor
    /// and ceiling will do.
    pub(super) fn random_port(
        &self,
        random: &mut Random,
        within: Bounds,
        radius: f32,
        is_relaxed: bool,
    ) -> Option<Port> {
        let low = within.min.max(self.space.min);
        let high = within.max.min(self.space.max);
        for _ in 0..24 {
            // The greater of two draws, since pipes are mostly overhead.
            let fractions = Vec3A::new(random.fraction(), random.fraction().max(random.fraction()), random.fraction());
            let from = ((low + (high - low) * fractions) / GRID).round() * GRID;
            let direction = random.pick(&AXES)?;
            let Some(port) = self.port_towards(from, direction, radius) else { continue };
            // A hit before the middle of the box may be on the outside of a wall.
            let min_depth = if is_relaxed { 0.0 } else { (self.space.max.dot(direction.abs()) - WALL_ZONE).max(0.0) };
            let is_wall = port.position.dot(direction) > min_depth;
            let is_near_wall = || {
                perpendicular_axes(direction)
                    .any(|side| side.y >= 0.0 && self.room.distance_to_surface(port.tip(), side, 1.0).is_some())
            };
            // A pipe that rose from the middle of a floor would stand in the way.
            if is_wall && (is_relaxed || direction.y >= 0.0 || is_near_wall()) {
                return Some(port);
            }
        }
        None
    }

    /// A port for each direction in which a branch has room to leave a tap.
    pub(super) fn ports_on(&self, Tap { run, stop }: Tap, radius: f32) -> Vec<Port> {
        let host = &self.runs[run];
        let position = Vec3A::from(host.stops[stop].position);
        let stub = (JUNCTION_ARM * host.radius + STUB * radius)
            .max(OUTER_RADIUS * host.radius + self.free_half_width(radius) + 0.01);
        let port = |outward| Port { position, outward, stub, end: RunEnd::Joined(run, stop), is_outlet: false };
        let is_clear = |port: &Port| {
            let arm = leg_box(position, port.tip(), self.free_half_width(radius).max(OUTER_RADIUS * host.radius));
            self.room.is_clear_of(&arm, |role| role != SolidRole::Pipe(run)) && self.has_room_at(port.tip(), radius)
        };
        perpendicular_axes(axis_between(position, host.stops[stop + 1].position.into()))
            .map(port)
            .filter(is_clear)
            .collect()
    }

    /// Prefers a direction with a surface behind it, and of those the shortest stub. `facing` wins ties, and is also
    /// tried first if no direction has a surface behind it.
    pub(super) fn outlet_port(&self, position: Vec3A, facing: Vec3A, radius: f32) -> Option<Port> {
        let port = |outward: Vec3A| {
            let mut stubs = (0..8).map(|step| self.stub(radius) + step as f32 * radius);
            let stub = stubs.find(|&stub| self.has_room_at(position + outward * stub, radius))?;
            Some(Port { position, outward, stub, end: RunEnd::Surface, is_outlet: true })
        };
        let backs_on_surface =
            |port: &Port| self.room.distance_to_surface(port.tip(), -port.outward, port.stub + radius).is_some();
        let ports: Vec<Port> = [axis_between(Vec3A::ZERO, facing)].into_iter().chain(AXES).filter_map(port).collect();
        ports
            .iter()
            .copied()
            .filter(backs_on_surface)
            .min_by(|a, b| a.stub.total_cmp(&b.stub))
            .or(ports.first().copied())
    }
}
