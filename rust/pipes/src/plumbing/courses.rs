//! The ways that a pipe can take between two ports: found by the router, or beside another pipe.

use glam::Vec3A;
use splineworks_path::Bounds;

use super::Plumber;
use super::ports::{OVERREACH, Port};
use super::run::{LEG, OUTER_RADIUS, PLATE, RunEnd, WAYS, sleeve, square_to, way};
use crate::route::{Hug, Task};

/// How far from a wall or a ceiling a pipe still counts as on it.
pub(super) const HUG: f32 = 0.9;

pub(super) struct Course {
    /// Both ends and the corners.
    pub turns: Vec<Vec3A>,
    pub ports: [Port; 2],
    pub radius: f32,
}

impl Course {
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
            let past = |is_end: bool| way(from, to) * if is_end { 0.0 } else { half_width };
            sleeve(from - past(leg == 0), to + past(leg == last), half_width)
        })
    }
}

impl Plumber<'_> {
    /// Half the width of the box that must be free round a pipe.
    pub(super) fn room_for(&self, radius: f32) -> f32 {
        OUTER_RADIUS * radius + self.rules.clearance
    }

    /// It may turn at the `hints`, and try as many steps as its `patience`.
    pub(super) fn route(&self, ports: [Port; 2], radius: f32, hints: &[Vec3A], patience: usize) -> Option<Course> {
        let (ends, stub) = (ports.map(|port| port.tip()), self.stub(radius));
        let number = |way: Vec3A| WAYS.iter().position(|&each| each == way);
        let region = Bounds::around(self.space.min, self.space.max, OVERREACH);
        // Lines just off the nearest surfaces let it lie close to them.
        let beside = |way: Vec3A| {
            Some(ends[0] + way * (self.room.distance_to_surface(ends[0], way, region.size().dot(way.abs()))? - stub))
        };
        let task = Task {
            ends,
            ways: [number(ports[0].outward), number(-ports[1].outward + 0.0)],
            region,
            pins: WAYS
                .into_iter()
                .filter_map(beside)
                .filter(|pin| hints.is_empty() && region.distance_squared(*pin) == 0.0)
                .chain(hints.iter().copied())
                .collect(),
            step: (2.0 * self.room_for(radius)).max(0.3),
            radius,
            room: self.room_for(radius),
            leg: LEG * radius,
            is_strict: true,
            has_diagonals: false,
            fall: 0.0,
            hug: Hug::WallsAndCeilings,
            bend: 10.0,
            haste: 1.8,
            patience,
        };
        let mut turns: Vec<Vec3A> =
            [ports[0].position].into_iter().chain(task.find(&self.room).ok()?).chain([ports[1].position]).collect();
        for tip in [turns.len() - 2, 1] {
            if way(turns[tip - 1], turns[tip]) == way(turns[tip], turns[tip + 1]) {
                turns.remove(tip);
            }
        }
        Some(Course { turns, ports, radius }).filter(|course| self.fits(course))
    }

    /// Straight from a port to the surface that it faces.
    pub(super) fn straight(&self, port: Port, radius: f32) -> Option<Course> {
        let ports = [port, self.port_towards(port.tip(), port.outward, radius)?];
        Some(Course { turns: ports.map(|port| port.position).into(), ports, radius }).filter(|course| self.fits(course))
    }

    /// The next of a rack: at one distance from another all the way, on the side that keeps it closest to the walls.
    pub(super) fn beside(&self, turns: &[Vec3A], radius: f32) -> Option<Course> {
        let pitch = (2.0 * OUTER_RADIUS * radius).max(2.0 * PLATE * radius) + self.rules.clearance + 0.005;
        let ways: Vec<Vec3A> = turns.array_windows().map(|&[from, to]| way(from, to)).collect();
        let offset = |mut side: Vec3A| {
            let mut moved = vec![turns[0] + side * pitch];
            for (&[arriving, leaving], &corner) in ways.array_windows().zip(&turns[1..]) {
                // Where the rack turns in its own plane, its side turns with it.
                let turned = side - (leaving + arriving) * side.dot(leaving);
                moved.push(corner + if turned == side { side } else { side + turned } * pitch);
                side = turned;
            }
            moved.push(turns[turns.len() - 1] + side * pitch);
            let port = |end: Vec3A, inward: Vec3A| self.port_towards(end + inward * self.stub(radius), -inward, radius);
            let (last, is_same_way) =
                (ways.len(), moved.array_windows().map(|&[from, to]| way(from, to)).eq(ways.iter().copied()));
            let ports = [port(moved[0], ways[0])?, port(moved[last], -ways[last - 1])?];
            (moved[0], moved[last]) = (ports[0].position, ports[1].position);
            Some(Course { turns: moved, ports, radius }).filter(|course| is_same_way && self.fits(course))
        };
        let courses = square_to(ways[0]).filter_map(offset).map(|course| (self.exposure(&course), course));
        courses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, course)| course)
    }

    /// How far its legs are from the nearest wall or ceiling, on average, up to twice `HUG`.
    pub(super) fn exposure(&self, course: &Course) -> f32 {
        let gap = |at: Vec3A, along: Vec3A| {
            let gaps = square_to(along)
                .filter(|side| side.y >= 0.0)
                .filter_map(|side| self.room.distance_to_surface(at, side, 2.0 * HUG));
            gaps.fold(2.0 * HUG, f32::min)
        };
        let sum = |[from, to]: [Vec3A; 2]| {
            from.distance(to)
                * [0.2, 0.5, 0.8].map(|fraction| gap(from.lerp(to, fraction), way(from, to))).iter().sum::<f32>()
                / 3.0
        };
        course.legs().map(sum).sum::<f32>() / course.length()
    }

    /// Whether it has room for its corners, and is clear of all else and of itself.
    fn fits(&self, course @ Course { turns, ports, radius }: &Course) -> bool {
        let last = turns.len() - 2;
        let is_long_enough = |(leg, [from, to]): (usize, [Vec3A; 2])| {
            let stubs: f32 =
                ports.iter().zip([0, last]).filter(|(_, own)| *own == leg).map(|(port, _)| port.stub).sum();
            from.distance(to) + 1e-3 >= if stubs > 0.0 { stubs } else { LEG * radius }
        };
        let is_clear = |(leg, mut bounds): (usize, Bounds)| {
            for (_, port) in ports.iter().enumerate().filter(|(end, _)| leg == [0, last][*end]) {
                // The port's own checks have seen to what is this near it.
                let inset = if port.is_outlet || port.end != RunEnd::Surface { port.stub } else { 0.35 * radius };
                let (cut, axis) = (port.position + port.outward * inset, port.outward.abs().max_position());
                *(if port.outward[axis] > 0.0 { &mut bounds.min[axis] } else { &mut bounds.max[axis] }) = cut[axis];
            }
            self.room.is_clear(&bounds)
        };
        let own: Vec<Bounds> = course.boxes(OUTER_RADIUS * radius + 0.5 * self.rules.clearance.min(*radius)).collect();
        let is_crossed = |(leg, bounds): (usize, &Bounds)| own.iter().skip(leg + 3).any(|other| other.touches(bounds));
        course.legs().enumerate().all(is_long_enough)
            && course.boxes(self.room_for(*radius) - 1e-3).enumerate().all(is_clear)
            && !own.iter().enumerate().any(is_crossed)
    }
}
