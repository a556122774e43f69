//! Fills a room with pipes, greedily and one after another. Each pipe depends only on those before it, so asking for
//! more moves none.
//!
//! A pipe joins two outlets or an outlet and a surface, starts a rack, widens the current rack, or branches from a
//! wider pipe.

mod axes;
mod laying;
mod outlets;
mod ports;
mod random;
mod routes;
mod run;
mod walks;

use glam::{Vec3, Vec3A};
use splineworks_path::{Bounds, Problem, Result, Warnings, problem};

use crate::route::Room;
use crate::solids::Solids;
pub use outlets::Outlet;
use ports::{OVERREACH, Port};
use random::Random;
use routes::{HUG_DISTANCE, Route};
pub use run::{Run, RunEnd, Stop, StopKind};
use walks::Walk;

const MAX_PIPES: usize = 2000;
const MAX_BULK: f32 = 8.0;
const MAX_SIDE: f64 = 1000.0;
/// The attempts to start one rack. Later attempts accept thinner and less tidy pipes.
const ATTEMPTS: usize = 48;
/// The steps that the router may try for one attempt.
const MAX_SEARCH_STEPS: usize = 2500;
/// With this many pipes in a row left out, the room is full.
const MAX_MISSES: usize = 6;
/// In metres, the longest leg of the random walk that plans a rack, and of the one that plans a branch.
const RACK_REACH: f32 = 24.0;
const BRANCH_REACH: f32 = 2.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FillRules {
    /// The size of the box to fill, which is centred on the origin.
    pub size: Vec3,
    pub seed: u64,
    pub count: i64,
    pub radii: Vec<f32>,
    pub kits: usize,
    /// The greatest [`Kit::bulk`](crate::Kit::bulk) of the kits. Pipes are planned as if they were this many times as wide.
    pub bulk: f32,
    pub clearance: f32,
    pub outlets: Vec<Outlet>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pipework {
    pub runs: Vec<Run>,
    pub warnings: Warnings,
}

/// A stop on a run, from which a branch can leave.
#[derive(Clone, Copy, PartialEq)]
struct Tap {
    run: usize,
    stop: usize,
}

/// A group of parallel pipes that is still being laid.
#[derive(Default)]
struct Rack {
    first_run: usize,
    /// How many more pipes the rack should get.
    remaining: usize,
}

/// The state of a fill in progress.
struct Filler<'a> {
    rules: &'a FillRules,
    /// From the largest down.
    radii: Vec<f32>,
    space: Bounds,
    room: Room,
    runs: Vec<Run>,
    /// The taps that have no branch yet.
    taps: Vec<Tap>,
    rack: Rack,
    /// The racks so far, plus an offset that the seed picks. Racks take the kits in turn.
    rack_number: usize,
}

impl FillRules {
    /// An empty set that covers everything within the fill's reach, for the caller to fill.
    pub fn solids(&self) -> Result<Solids> {
        if !self.size.to_array().iter().all(|&side| side > 0.0 && f64::from(side) <= MAX_SIDE) {
            return Err(Problem::new(format!("size is {}; each side must be positive, up to {MAX_SIDE}.", self.size)));
        }
        let half = 0.5 * Vec3A::from(self.size);
        Ok(Solids::within(Bounds::around(-half, half, OVERREACH + 2.0 * HUG_DISTANCE)))
    }

    /// `should_continue` is called with the fraction that is done, and stops the fill by returning false.
    pub fn fill(&self, solids: Solids, should_continue: impl Fn(f32) -> bool) -> Pipework {
        let mut warnings = Warnings::default();
        let runs = match self.lay_all(solids, &mut warnings, should_continue) {
            Ok(runs) => runs,
            Err(refusal) => {
                warnings.add(refusal);
                Vec::new()
            }
        };
        Pipework { runs, warnings }
    }

    fn lay_all(
        &self,
        solids: Solids,
        warnings: &mut Warnings,
        should_continue: impl Fn(f32) -> bool,
    ) -> Result<Vec<Run>> {
        let count = warnings.clamp("count", self.count as f64, 0.0, MAX_PIPES as f64)? as usize;
        let clearance = warnings.clamp("clearance", self.clearance.into(), 0.0, 10.0)? as f32;
        let rules =
            &Self { clearance, bulk: if self.bulk > 1.0 { self.bulk.min(MAX_BULK) } else { 1.0 }, ..self.clone() };
        let mut radii = Vec::with_capacity(self.radii.len());
        for &radius in &self.radii {
            radii.push(checked_radius("A radius in radii", radius.into(), warnings)? * rules.bulk);
        }
        radii.sort_by(|a, b| b.total_cmp(a));
        radii.dedup();
        if radii.is_empty() {
            return Err(Problem::new("radii is empty. Give it a radius for each size of pipe."));
        }
        let half = 0.5 * Vec3A::from(self.size);
        let room = Room::from(solids);
        let space = Bounds { min: -half, max: half };
        let has_surfaces = room.touches_surface(&Bounds::around(-half, half, OVERREACH));
        let rack_number = Random::new(self.seed, MAX_PIPES).below(self.kits);
        let mut filler = Filler {
            rules,
            radii,
            space,
            room,
            runs: Vec::new(),
            taps: Vec::new(),
            rack: Rack::default(),
            rack_number,
        };

        let outlet_pipes = filler.connect_outlets(warnings);
        let mut misses = 0;
        for pipe in outlet_pipes..count {
            if !has_surfaces || !should_continue(pipe as f32 / count as f32) {
                break;
            }
            misses = if filler.add_any(&mut Random::new(self.seed, pipe)) { 0 } else { misses + 1 };
            if misses == MAX_MISSES {
                break;
            }
        }
        match count.saturating_sub(filler.runs.len()) {
            0 => {}
            _ if !has_surfaces => warnings
                .warn("The box has no wall, floor or ceiling to fix pipes to. They need colliders on obstacle_mask."),
            missing => warnings.warn(format!(
                "{missing} of {count} pipes were left out, for lack of room. Try smaller radii, or a larger box."
            )),
        }
        Ok(filler.runs.into_iter().map(|run| Run { radius: run.radius / rules.bulk, ..run }).collect())
    }
}

fn checked_radius(name: &str, radius: f64, warnings: &mut Warnings) -> Result<f32> {
    Ok(warnings.clamp(name, problem::positive(name, radius)?, 0.005, 5.0)? as f32)
}

impl Filler<'_> {
    /// Adds one pipe of any kind. This and the functions that it tries return whether a pipe was laid.
    fn add_any(&mut self, random: &mut Random) -> bool {
        if self.rack.remaining > 0 && self.widen_rack(random) {
            return true;
        }
        self.rack.remaining = 0;
        let branch_attempts = if random.fraction() < 0.55 { ATTEMPTS / 4 } else { 0 };
        for _ in 0..branch_attempts {
            if self.add_branch(random) {
                return true;
            }
        }
        for attempt in 0..ATTEMPTS {
            if self.start_rack(random, attempt) {
                return true;
            }
        }
        false
    }

    fn widen_rack(&mut self, random: &mut Random) -> bool {
        self.rack.remaining -= 1;
        for neighbour in (self.rack.first_run..self.runs.len()).rev() {
            let Run { radius, kit, .. } = self.runs[neighbour];
            let Some(route) = self.beside(&self.runs[neighbour].turns(), radius) else { continue };
            if self.mean_wall_distance(&route) < HUG_DISTANCE && self.lay(&route, kit, random, true) {
                return true;
            }
        }
        false
    }

    fn start_rack(&mut self, random: &mut Random, attempt: usize) -> bool {
        let is_relaxed = attempt >= ATTEMPTS / 2;
        // Wide pipes go first, while there is room for them. `size` indexes the radii, from the largest down.
        let sizes = self.radii.len();
        let size = if self.runs.len() < 2 {
            attempt * sizes / ATTEMPTS
        } else {
            random.below(sizes).max(2 * attempt * sizes / ATTEMPTS)
        };
        let size = size.min(sizes - 1);
        let radius = self.radii[size];
        let Some(walk) = self.longest_walk(random, radius, is_relaxed) else { return false };
        let Some(route) = self.follow(&walk, radius) else { return false };

        // Thinner pipes come in wider racks.
        let more = (1.0 + 2.0 * size as f32 / sizes as f32 + 2.0 * random.fraction() - f32::from(size == 0)) as usize;
        let can_widen = || more == 0 || attempt >= ATTEMPTS / 6 || self.beside(&route.turns, radius).is_some();
        let is_tidy = is_relaxed
            || (route.turns.len() <= 7 && self.mean_wall_distance(&route) < 0.8 * HUG_DISTANCE && can_widen());
        let kit = self.rack_number % self.rules.kits.max(1);
        let needs_brackets = attempt < ATTEMPTS * 3 / 4;
        if !is_tidy || !self.lay(&route, kit, random, needs_brackets) {
            return false;
        }
        self.rack = Rack { first_run: self.runs.len() - 1, remaining: more };
        self.rack_number += 1;
        true
    }

    /// The longest of a few random walks from random ports.
    fn longest_walk(&self, random: &mut Random, radius: f32, is_relaxed: bool) -> Option<Walk> {
        let tries = if is_relaxed { 2 } else { 4 };
        let mut longest: Option<Walk> = None;
        for _ in 0..tries {
            let Some(start) = self.random_port(random, self.space, radius, is_relaxed) else { continue };
            let Some(walk) = self.random_walk(start, radius, RACK_REACH, random) else { continue };
            if longest.as_ref().is_none_or(|longest| walk.length >= longest.length) {
                longest = Some(walk);
            }
        }
        longest
    }

    fn follow(&self, walk: &Walk, radius: f32) -> Option<Route> {
        self.route(walk.ports, radius, &walk.corners, MAX_SEARCH_STEPS)
    }

    /// A branch leaves a wider pipe, and runs round to a surface, to another pipe, or straight down.
    fn add_branch(&mut self, random: &mut Random) -> bool {
        let Some(tap) = random.pick(&self.taps) else { return false };
        let Run { radius: host_radius, kit, .. } = self.runs[tap.run];
        let Some(&radius) = self.radii.iter().find(|&&radius| radius < host_radius) else { return false };
        let ports = self.ports_on(tap, radius);
        let Some(start) = random.pick(&ports) else { return false };
        let route = match random.below(4) {
            0 => self.random_walk(start, radius, BRANCH_REACH, random).and_then(|walk| self.follow(&walk, radius)),
            1 => self.route_to_nearby_tap(start, radius, random),
            _ => ports.iter().filter(|port| port.outward.y < 0.0).find_map(|&port| self.straight(port, radius)),
        };
        let Some(route) = route else { return false };
        let is_tidy = route.turns.len() <= 5 && self.mean_wall_distance(&route) < HUG_DISTANCE;
        is_tidy && self.lay(&route, kit, random, true)
    }

    fn route_to_nearby_tap(&self, start: Port, radius: f32, random: &mut Random) -> Option<Route> {
        let is_near = |tap: &Tap| {
            let host = &self.runs[tap.run];
            let gap = start.position.distance(host.stops[tap.stop].position.into());
            host.radius > radius && gap > 0.0 && gap < BRANCH_REACH
        };
        let taps: Vec<_> = self.taps.iter().copied().filter(is_near).collect();
        let tap = random.pick(&taps)?;
        let end = random.pick(&self.ports_on(tap, radius))?;
        self.route([start, end], radius, &[], MAX_SEARCH_STEPS).filter(|route| route.turns.len() <= 4)
    }
}
