//! Gives a course its valves, gauges, taps and brackets, and takes the room for all of it.

use glam::{Affine3A, Vec3A};
use splineworks_mesh::Recipe;
use splineworks_path::{Bounds, ControlPoints, End, Limits, Warnings};

use super::Plumber;
use super::courses::{Course, HUG};
use super::random::Random;
use super::run::{CORNER, OUTER_RADIUS, PLATE, Run, RunEnd, Stop, StopKind, sleeve, square_to, way};
use crate::route::{Solid, SolidRole};

/// In radii: how far a valve, a gauge or a junction reaches along the pipe, and how far the first two stand up.
const FITTING: f32 = 3.6;
const FITTING_HEIGHT: f32 = 4.7;
/// The spacings of brackets that are tried, as fractions of the usual one.
const SPACINGS: [f32; 8] = [1.0, 1.15, 0.85, 1.35, 0.7, 1.6, 2.0, 2.6];

impl Plumber<'_> {
    /// False if it is `choosy`, and the brackets would have nowhere to go.
    pub(super) fn lay(&mut self, course: &Course, kit: usize, random: &mut Random, is_choosy: bool) -> bool {
        let (radius, mut taken) = (course.radius, Vec::new());
        let stops = self.stops(course, random, &mut taken);
        let (ends, support_reach) = (course.ports.map(|port| port.end), HUG + 6.0 * radius);
        let mut run = Run { stops, ends, radius, kit, support_spacing: 0.0, support_reach };
        let spaced = |fraction: &f32| Run { support_spacing: fraction * (1.2 + 12.0 * radius), ..run.clone() };
        match SPACINGS.iter().map(spaced).find_map(|run| Some((self.bracket_arms(&run)?, run))) {
            Some((arms, supported)) => {
                taken.extend(arms);
                run = supported;
            }
            None if is_choosy => return false,
            None => {}
        }
        for port in course.ports {
            match port.end {
                RunEnd::Surface => {
                    taken.push(sleeve(port.position, port.position + port.outward * PLATE * radius, PLATE * radius))
                }
                RunEnd::Joined(host, stop) => {
                    taken.push(sleeve(
                        port.position,
                        port.tip(),
                        OUTER_RADIUS * self.runs[host].radius.min(1.35 * radius),
                    ));
                    self.taps.retain(|&tap| tap != (host, stop));
                }
            }
        }
        let role = SolidRole::Pipe(self.runs.len());
        course.boxes(OUTER_RADIUS * radius).chain(taken).for_each(|bounds| self.room.add(Solid::block(bounds, role)));
        let taps = (0..run.stops.len()).filter(|&stop| run.stops[stop].kind == StopKind::Tap);
        self.taps.extend(taps.map(|stop| (self.runs.len(), stop)));
        self.runs.push(run);
        true
    }

    /// Adds the boxes of its valves and gauges to `taken`.
    fn stops(
        &self,
        Course { turns, ports, radius }: &Course,
        random: &mut Random,
        taken: &mut Vec<Bounds>,
    ) -> Vec<Stop> {
        let turn = |position: Vec3A| Stop { position: position.into(), kind: StopKind::Turn };
        let (mut stops, mut wanted) = (vec![turn(turns[0])], [0.8, 0.35].map(|chance| random.roll() < chance));
        for (leg, &[from, to]) in turns.array_windows().enumerate() {
            let ends = [leg == 0, leg + 2 == turns.len()];
            let [first, last] = End::BOTH
                .map(|end| FITTING * radius + if ends[end] { ports[end].stub } else { (CORNER + 1.0) * radius });
            let (along, free) = (way(from, to), from.distance(to) - first - last);
            let count = if free < 0.0 { 0 } else { (free / (3.0 * FITTING * radius).max(1.1)) as usize + 1 };
            for site in 0..count.min(64) {
                let position = from + along * (first + free * (site as f32 + 0.5) / count.min(64) as f32);
                // Those that are worked by hand are mostly within reach.
                let chance = if position.y < self.space.min.y + 2.2 { 0.7 } else { 0.12 };
                let fitting = (0..2).find(|&kind| wanted[kind] && random.roll() < chance);
                let kind = match fitting.zip(self.up_at(position, along, *radius)) {
                    Some((kind, (up, bounds))) => {
                        wanted[kind] = false;
                        taken.push(bounds);
                        [StopKind::Valve, StopKind::Gauge][kind](up.into())
                    }
                    None if *radius > self.radii[self.radii.len() - 1] && site % 2 == 0 => StopKind::Tap,
                    None => continue,
                };
                stops.push(Stop { position: position.into(), kind });
            }
            stops.push(turn(to));
        }
        stops
    }

    /// The side on which a fitting has room and faces away from the nearest surface, and its box.
    fn up_at(&self, position: Vec3A, along: Vec3A, radius: f32) -> Option<(Vec3A, Bounds)> {
        let bounds = |up: Vec3A| sleeve(position, position + up * FITTING_HEIGHT * radius, OUTER_RADIUS * radius);
        let is_clear =
            |up: &Vec3A| self.room.is_clear(&Bounds::around(bounds(*up).min, bounds(*up).max, self.rules.clearance));
        // Along a wall it would be in the way of the rack's next pipe.
        let openness = |up: &Vec3A| 0.01 * up.y - self.room.distance_to_surface(position, -*up, HUG).unwrap_or(HUG);
        square_to(along).filter(is_clear).max_by(|a, b| openness(a).total_cmp(&openness(b))).map(|up| (up, bounds(up)))
    }

    /// Where the pipe itself will put its brackets. None if one would pass through anything.
    fn bracket_arms(&self, run: &Run) -> Option<Vec<Bounds>> {
        let (pipe, points) = (run.pipe(), ControlPoints::through(run.positions()));
        let path = pipe.measure(&points, &Limits::default(), &mut Warnings::default()).ok()?;
        let mut arms = Vec::new();
        for site in pipe.support_sites(&path, Affine3A::IDENTITY).ok()? {
            let rays = site.rays.map(|ray| ray.map(Vec3A::from));
            let hit = |[from, to]: [Vec3A; 2]| {
                let outward = way(from, to);
                Some([
                    (from + outward * self.room.distance_to_surface(from, outward, from.distance(to))?).into(),
                    (-outward).into(),
                ])
            };
            arms.extend(
                site.footing(rays.map(hit))
                    .map(|footing| sleeve(rays[0][0], footing.position.into(), 0.9 * run.radius)),
            );
        }
        arms.iter().all(|arm| self.room.is_clear_of(arm, |role| role != SolidRole::Surface)).then_some(arms)
    }
}
