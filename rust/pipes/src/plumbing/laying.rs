//! Turns a route into a run: adds its valves, gauges, taps and brackets, and reserves the space for all of them.

use glam::{Affine3A, Vec3A};
use splineworks_mesh::Recipe;
use splineworks_path::{Bounds, ControlPoints, End, Limits, Warnings};

use super::axes::{axis_between, leg_box, perpendicular_axes};
use super::random::Random;
use super::routes::{HUG_DISTANCE, Route};
use super::run::{CORNER_RADIUS, OUTER_RADIUS, PLATE_RADIUS, Run, RunEnd, Stop, StopKind};
use super::{Filler, Tap};
use crate::solids::{Solid, SolidRole};

/// In pipe radii, how far a valve, a gauge or a junction reaches along the pipe.
const FITTING_REACH: f32 = 3.6;
/// In pipe radii, how far a valve or a gauge stands up.
const FITTING_HEIGHT: f32 = 4.7;
const MAX_SITES_PER_LEG: usize = 64;
/// The spacings of brackets that are tried, as fractions of the usual one.
const BRACKET_SPACINGS: [f32; 8] = [1.0, 1.15, 0.85, 1.35, 0.7, 1.6, 2.0, 2.6];

/// Where a valve or a gauge has room to stand.
struct Stance {
    up: Vec3A,
    bounds: Bounds,
}

impl Filler<'_> {
    /// Adds a run along a route. With `needs_brackets`, adds nothing and returns false if brackets have no room.
    pub(super) fn lay(&mut self, route: &Route, kit: usize, random: &mut Random, needs_brackets: bool) -> bool {
        let radius = route.radius;
        let mut taken = Vec::new();
        let stops = self.stops(route, random, &mut taken);
        let ends = route.ports.map(|port| port.end);
        let mut run =
            Run { stops, ends, radius, kit, support_spacing: 0.0, support_reach: HUG_DISTANCE + 6.0 * radius };
        let spaced = |fraction: &f32| Run { support_spacing: fraction * (1.2 + 12.0 * radius), ..run.clone() };
        match BRACKET_SPACINGS.iter().map(spaced).find_map(|run| Some((self.bracket_arms(&run)?, run))) {
            Some((arms, supported)) => {
                taken.extend(arms);
                run = supported;
            }
            None if needs_brackets => return false,
            None => {}
        }
        for port in route.ports {
            match port.end {
                RunEnd::Surface => taken.push(leg_box(
                    port.position,
                    port.position + port.outward * PLATE_RADIUS * radius,
                    PLATE_RADIUS * radius,
                )),
                RunEnd::Joined(host, stop) => {
                    taken.push(leg_box(
                        port.position,
                        port.tip(),
                        OUTER_RADIUS * self.runs[host].radius.min(1.35 * radius),
                    ));
                    self.taps.retain(|&tap| tap != Tap { run: host, stop });
                }
            }
        }
        let role = SolidRole::Pipe(self.runs.len());
        for bounds in route.boxes(OUTER_RADIUS * radius).chain(taken) {
            self.room.add(Solid::block(bounds, role));
        }
        let taps = (0..run.stops.len()).filter(|&stop| run.stops[stop].kind == StopKind::Tap);
        self.taps.extend(taps.map(|stop| Tap { run: self.runs.len(), stop }));
        self.runs.push(run);
        true
    }

    /// A route's control points, with at most one valve and one gauge. The boxes of those two are added to `taken`.
    fn stops(&self, Route { turns, ports, radius }: &Route, random: &mut Random, taken: &mut Vec<Bounds>) -> Vec<Stop> {
        let turn = |position: Vec3A| Stop { position: position.into(), kind: StopKind::Turn };
        let mut stops = vec![turn(turns[0])];
        let mut wants_valve = random.fraction() < 0.8;
        let mut wants_gauge = random.fraction() < 0.35;
        for (leg, &[from, to]) in turns.array_windows().enumerate() {
            let ends = [leg == 0, leg + 2 == turns.len()];
            let [first, last] = End::BOTH.map(|end| {
                FITTING_REACH * radius + if ends[end] { ports[end].stub } else { (CORNER_RADIUS + 1.0) * radius }
            });
            let along = axis_between(from, to);
            let free = from.distance(to) - first - last;
            let count = if free < 0.0 { 0 } else { (free / (3.0 * FITTING_REACH * radius).max(1.1)) as usize + 1 };
            let count = count.min(MAX_SITES_PER_LEG);
            for site in 0..count {
                let position = from + along * (first + free * (site as f32 + 0.5) / count as f32);
                // Valves and gauges are mostly where a person on the floor can reach them.
                let chance = if position.y < self.space.min.y + 2.2 { 0.7 } else { 0.12 };
                let is_valve = wants_valve && random.fraction() < chance;
                let is_gauge = !is_valve && wants_gauge && random.fraction() < chance;
                let stance = if is_valve || is_gauge { self.stance_at(position, along, *radius) } else { None };
                let kind = match stance {
                    Some(Stance { up, bounds }) => {
                        taken.push(bounds);
                        if is_valve {
                            wants_valve = false;
                            StopKind::Valve(up.into())
                        } else {
                            wants_gauge = false;
                            StopKind::Gauge(up.into())
                        }
                    }
                    // Branches are always thinner than their hosts, so the thinnest pipes need no taps.
                    None if *radius > self.radii[self.radii.len() - 1] && site % 2 == 0 => StopKind::Tap,
                    None => continue,
                };
                stops.push(Stop { position: position.into(), kind });
            }
            stops.push(turn(to));
        }
        stops
    }

    /// Of the sides on which a fitting has room, the one that faces away from the nearest surface.
    fn stance_at(&self, position: Vec3A, along: Vec3A, radius: f32) -> Option<Stance> {
        let bounds = |up: Vec3A| leg_box(position, position + up * FITTING_HEIGHT * radius, OUTER_RADIUS * radius);
        let is_clear =
            |up: &Vec3A| self.room.is_clear(&Bounds::around(bounds(*up).min, bounds(*up).max, self.rules.clearance));
        // A fitting that lay along a wall would be in the way of the rack's next pipe.
        let openness = |up: &Vec3A| {
            0.01 * up.y - self.room.distance_to_surface(position, -*up, HUG_DISTANCE).unwrap_or(HUG_DISTANCE)
        };
        let up = perpendicular_axes(along).filter(is_clear).max_by(|a, b| openness(a).total_cmp(&openness(b)))?;
        Some(Stance { up, bounds: bounds(up) })
    }

    /// The boxes of the brackets that the run's pipe will be built with. None if one would pass through an obstacle.
    fn bracket_arms(&self, run: &Run) -> Option<Vec<Bounds>> {
        let pipe = run.pipe();
        let points = ControlPoints::through(run.positions());
        let path = pipe.measure(&points, &Limits::default(), &mut Warnings::default()).ok()?;
        let mut arms = Vec::new();
        for site in pipe.support_sites(&path, Affine3A::IDENTITY).ok()? {
            let rays = site.rays.map(|ray| ray.map(Vec3A::from));
            let hit = |[from, to]: [Vec3A; 2]| {
                let outward = axis_between(from, to);
                let gap = self.room.distance_to_surface(from, outward, from.distance(to))?;
                Some([(from + outward * gap).into(), (-outward).into()])
            };
            if let Some(footing) = site.footing(rays.map(hit)) {
                arms.push(leg_box(rays[0][0], footing.position.into(), 0.9 * run.radius));
            }
        }
        arms.iter().all(|arm| self.room.is_clear_of(arm, |role| role != SolidRole::Surface)).then_some(arms)
    }
}
