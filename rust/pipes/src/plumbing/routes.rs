//! The routes that a pipe can take between two ports: found by the router, straight, or offset from another pipe.

use glam::Vec3A;
use splineworks_path::Bounds;

use super::Filler;
use super::axes::{AXES, axis_between, leg_box, perpendicular_axes};
use super::ports::{OVERREACH, Port};
use super::run::{MIN_LEG, OUTER_RADIUS, PLATE_RADIUS, RunEnd};
use crate::route::{Hug, Query};

/// In metres, how far from a wall or a ceiling a pipe still counts as running along it.
pub(super) const HUG_DISTANCE: f32 = 0.9;
/// In metres. A route that the search found at exactly its limits must not fail the final check through rounding.
const FIT_TOLERANCE: f32 = 1e-3;

pub(super) struct Route {
    /// Both ends and the corners.
    pub turns: Vec<Vec3A>,
    pub ports: [Port; 2],
    pub radius: f32,
}

impl Route {
    fn legs(&self) -> impl Iterator<Item = [Vec3A; 2]> {
        self.turns.array_windows().copied()
    }

    pub fn length(&self) -> f32 {
        self.legs().map(|[from, to]| from.distance(to)).sum()
    }

    /// A box round each leg, and round the corners at its ends.
    pub fn boxes(&self, half_width: f32) -> impl Iterator<Item = Bounds> {
        let last = self.turns.len() - 2;
        self.legs().enumerate().map(move |(leg, [from, to])| {
            let past = |is_end: bool| axis_between(from, to) * if is_end { 0.0 } else { half_width };
            leg_box(from - past(leg == 0), to + past(leg == last), half_width)
        })
    }
}

impl Filler<'_> {
    /// Half the width of the box that must be free round a pipe.
    pub(super) fn free_half_width(&self, radius: f32) -> f32 {
        OUTER_RADIUS * radius + self.rules.clearance
    }

    /// Searches for a route, trying at most `max_steps` steps. The lattice has lines through the `hints`.
    pub(super) fn route(&self, ports: [Port; 2], radius: f32, hints: &[Vec3A], max_steps: usize) -> Option<Route> {
        let ends = ports.map(|port| port.tip());
        let stub = self.stub(radius);
        let axis_index = |direction: Vec3A| AXES.iter().position(|&axis| axis == direction);
        let region = Bounds::around(self.space.min, self.space.max, OVERREACH);
        // Without hints, lattice lines just off the nearest surfaces let the pipe lie close to them.
        let beside_surface = |direction: Vec3A| {
            let gap = self.room.distance_to_surface(ends[0], direction, region.size().dot(direction.abs()))?;
            Some(ends[0] + direction * (gap - stub))
        };
        let pins = if hints.is_empty() {
            AXES.into_iter().filter_map(beside_surface).filter(|pin| region.distance_squared(*pin) == 0.0).collect()
        } else {
            hints.to_vec()
        };
        let query = Query {
            ends,
            directions: [axis_index(ports[0].outward), axis_index(-ports[1].outward + 0.0)],
            region,
            pins,
            step: (2.0 * self.free_half_width(radius)).max(0.3),
            radius,
            half_width: self.free_half_width(radius),
            min_leg: MIN_LEG * radius,
            is_strict: true,
            has_diagonals: false,
            fall: 0.0,
            hug: Hug::WallsAndCeilings,
            bend_cost: 10.0,
            heuristic_weight: 1.8,
            max_steps,
        };
        let mut turns: Vec<Vec3A> =
            [ports[0].position].into_iter().chain(query.find(&self.room).ok()?).chain([ports[1].position]).collect();
        // A port's tip is no corner if the route runs straight on through it.
        for tip in [turns.len() - 2, 1] {
            if axis_between(turns[tip - 1], turns[tip]) == axis_between(turns[tip], turns[tip + 1]) {
                turns.remove(tip);
            }
        }
        let route = Route { turns, ports, radius };
        self.fits(&route).then_some(route)
    }

    /// Straight from a port to the surface that it faces.
    pub(super) fn straight(&self, port: Port, radius: f32) -> Option<Route> {
        let ports = [port, self.port_towards(port.tip(), port.outward, radius)?];
        let route = Route { turns: ports.map(|port| port.position).into(), ports, radius };
        self.fits(&route).then_some(route)
    }

    /// The next pipe of a rack: parallel to `turns` all the way, on the side that keeps it closest to the walls.
    pub(super) fn beside(&self, turns: &[Vec3A], radius: f32) -> Option<Route> {
        let pitch = (2.0 * OUTER_RADIUS * radius).max(2.0 * PLATE_RADIUS * radius) + self.rules.clearance + 0.005;
        let directions: Vec<Vec3A> = turns.array_windows().map(|&[from, to]| axis_between(from, to)).collect();
        let offset = |mut side: Vec3A| {
            let mut moved = vec![turns[0] + side * pitch];
            for (&[arriving, leaving], &corner) in directions.array_windows().zip(&turns[1..]) {
                // Where the rack turns in its own plane, its side turns with it.
                let turned = side - (leaving + arriving) * side.dot(leaving);
                moved.push(corner + if turned == side { side } else { side + turned } * pitch);
                side = turned;
            }
            moved.push(turns[turns.len() - 1] + side * pitch);
            let port = |end: Vec3A, inward: Vec3A| self.port_towards(end + inward * self.stub(radius), -inward, radius);
            let last = directions.len();
            // On the inside of two bends, a short leg can be offset so far that it reverses.
            let keeps_directions =
                moved.array_windows().map(|&[from, to]| axis_between(from, to)).eq(directions.iter().copied());
            let ports = [port(moved[0], directions[0])?, port(moved[last], -directions[last - 1])?];
            moved[0] = ports[0].position;
            moved[last] = ports[1].position;
            let route = Route { turns: moved, ports, radius };
            (keeps_directions && self.fits(&route)).then_some(route)
        };
        let routes =
            perpendicular_axes(directions[0]).filter_map(offset).map(|route| (self.mean_wall_distance(&route), route));
        routes.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, route)| route)
    }

    /// The mean distance from a route to the nearest wall or ceiling, sampled along each leg and capped.
    pub(super) fn mean_wall_distance(&self, route: &Route) -> f32 {
        let gap = |at: Vec3A, along: Vec3A| {
            let gaps = perpendicular_axes(along)
                .filter(|side| side.y >= 0.0)
                .filter_map(|side| self.room.distance_to_surface(at, side, 2.0 * HUG_DISTANCE));
            gaps.fold(2.0 * HUG_DISTANCE, f32::min)
        };
        let gap_times_length = |[from, to]: [Vec3A; 2]| {
            let gaps = [0.2, 0.5, 0.8].map(|fraction| gap(from.lerp(to, fraction), axis_between(from, to)));
            from.distance(to) * gaps.iter().sum::<f32>() / 3.0
        };
        route.legs().map(gap_times_length).sum::<f32>() / route.length()
    }

    /// Whether a route has room for its corners, and is clear of everything else and of itself.
    fn fits(&self, route: &Route) -> bool {
        let Route { turns, ports, radius } = route;
        let end_legs = [0, turns.len() - 2];
        let ports_of =
            |leg: usize| ports.iter().zip(end_legs).filter(move |&(_, end_leg)| end_leg == leg).map(|(port, _)| port);
        let is_long_enough = |(leg, [from, to]): (usize, [Vec3A; 2])| {
            let stubs: f32 = ports_of(leg).map(|port| port.stub).sum();
            let needed = if stubs > 0.0 { stubs } else { MIN_LEG * radius };
            from.distance(to) + FIT_TOLERANCE >= needed
        };
        let is_clear = |(leg, mut bounds): (usize, Bounds)| {
            for port in ports_of(leg) {
                // The space next to a port was checked when the port was made, and holds what the pipe is fixed to.
                let inset = if port.is_outlet || port.end != RunEnd::Surface { port.stub } else { 0.35 * radius };
                let cut = port.position + port.outward * inset;
                let axis = port.outward.abs().max_position();
                if port.outward[axis] > 0.0 {
                    bounds.min[axis] = cut[axis];
                } else {
                    bounds.max[axis] = cut[axis];
                }
            }
            self.room.is_clear(&bounds)
        };
        let own: Vec<Bounds> = route.boxes(OUTER_RADIUS * radius + 0.5 * self.rules.clearance.min(*radius)).collect();
        let is_crossed = |(leg, bounds): (usize, &Bounds)| own.iter().skip(leg + 3).any(|other| other.touches(bounds));
        route.legs().enumerate().all(is_long_enough)
            && route.boxes(self.free_half_width(*radius) - FIT_TOLERANCE).enumerate().all(is_clear)
            && !own.iter().enumerate().any(is_crossed)
    }
}
