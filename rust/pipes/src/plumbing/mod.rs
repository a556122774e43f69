//! Fills a room with pipes, one after another. Each depends only on those before it, so asking for more moves none.

mod courses;
mod fitting;
mod outlets;
mod ports;
mod random;
mod run;
mod scouting;

use courses::{Course, HUG};
use glam::{Vec3, Vec3A};
pub use outlets::Outlet;
use ports::{OVERREACH, Port};
use random::Random;
pub use run::{Run, RunEnd, Stop, StopKind};
use scouting::Trail;

use crate::route::{Room, Solids};
use splineworks_path::Bounds;
use splineworks_path::{Problem, Result, Warnings, problem};

const MAX_PIPES: usize = 2000;
const MAX_SIDE: f64 = 1000.0;
/// The later half of a pipe's attempts are content with less.
const ATTEMPTS: usize = 48;
/// The steps that the router may try for one attempt.
const PATIENCE: usize = 2500;
/// With this many pipes in a row left out, the room is full.
const MAX_MISSES: usize = 6;
/// How far a rack, and a branch, goes from its start along each axis at most.
const RACK_REACH: f32 = 24.0;
const BRANCH_REACH: f32 = 2.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FillRules {
    /// Of a box round the origin.
    pub size: Vec3,
    pub seed: u64,
    pub count: i64,
    pub radii: Vec<f32>,
    pub kits: usize,
    pub clearance: f32,
    pub outlets: Vec<Outlet>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pipework {
    pub runs: Vec<Run>,
    pub warnings: Warnings,
}

struct Plumber<'a> {
    rules: &'a FillRules,
    /// From the largest down.
    radii: Vec<f32>,
    space: Bounds,
    room: Room,
    runs: Vec<Run>,
    /// The run and the stop of each that has no branch yet.
    taps: Vec<(usize, usize)>,
    /// The first run of the rack in hand, and how many more it should have.
    rack: (usize, usize),
    /// Counts them, from a number that the seed picks. They take the kits in turn.
    racks: usize,
}

impl FillRules {
    /// Empty, for the caller to add what is within a fill's reach.
    pub fn solids(&self) -> Result<Solids> {
        if !self.size.to_array().iter().all(|&side| side > 0.0 && f64::from(side) <= MAX_SIDE) {
            return Err(Problem::new(format!("size is {}; each side must be positive, up to {MAX_SIDE}.", self.size)));
        }
        let half = 0.5 * Vec3A::from(self.size);
        Ok(Solids::within(Bounds::around(-half, half, OVERREACH + 2.0 * HUG)))
    }

    /// `goes_on` hears what fraction is done, and may stop it.
    pub fn fill(&self, solids: Solids, goes_on: impl Fn(f32) -> bool) -> Pipework {
        let mut warnings = Warnings::default();
        let runs = self.lay_all(solids, &mut warnings, goes_on).map_err(|refusal| warnings.add(refusal));
        Pipework { runs: runs.unwrap_or_default(), warnings }
    }

    fn lay_all(&self, solids: Solids, warnings: &mut Warnings, goes_on: impl Fn(f32) -> bool) -> Result<Vec<Run>> {
        let count = warnings.clamp("count", self.count as f64, 0.0, MAX_PIPES as f64)? as usize;
        let rules =
            &Self { clearance: warnings.clamp("clearance", self.clearance.into(), 0.0, 10.0)? as f32, ..self.clone() };
        let radii = self.radii.iter().map(|&radius| checked_radius("A radius in radii", radius.into(), warnings));
        let mut radii = radii.collect::<Result<Vec<_>>>()?;
        radii.sort_by(|a, b| b.total_cmp(a));
        radii.dedup();
        if radii.is_empty() {
            return Err(Problem::new("radii is empty. Give it a radius for each size of pipe."));
        }
        let (half, room) = (0.5 * Vec3A::from(self.size), Room::from(solids));
        let space = Bounds { min: -half, max: half };
        let has_surfaces = room.touches_surface(&Bounds::around(-half, half, OVERREACH));
        let racks = Random::new(self.seed, MAX_PIPES).below(self.kits);
        let mut plumber =
            Plumber { rules, radii, space, room, runs: Vec::new(), taps: Vec::new(), rack: (0, 0), racks };

        let (outlets, mut misses) = (plumber.connect_outlets(warnings), 0);
        for pipe in (outlets..count).take_while(|&pipe| has_surfaces && goes_on(pipe as f32 / count as f32)) {
            misses = if plumber.add_any(&mut Random::new(self.seed, pipe)) { 0 } else { misses + 1 };
            if misses == MAX_MISSES {
                break;
            }
        }
        match count.saturating_sub(plumber.runs.len()) {
            0 => {}
            _ if !has_surfaces => warnings
                .say("The box has no wall, floor or ceiling to fix pipes to. They need colliders on obstacle_mask."),
            missing => warnings.say(format!(
                "{missing} of {count} pipes were left out, for lack of room. Try smaller radii, or a larger box."
            )),
        }
        Ok(plumber.runs)
    }
}

fn checked_radius(name: &str, radius: f64, warnings: &mut Warnings) -> Result<f32> {
    Ok(warnings.clamp(name, problem::positive(name, radius)?, 0.005, 5.0)? as f32)
}

impl Plumber<'_> {
    fn add_any(&mut self, random: &mut Random) -> bool {
        if self.rack.1 > 0 && self.widen_rack(random) {
            return true;
        }
        self.rack.1 = 0;
        let tries = if random.roll() < 0.55 { ATTEMPTS / 4 } else { 0 };
        (0..tries).any(|_| self.add_branch(random)) || (0..ATTEMPTS).any(|attempt| self.start_rack(random, attempt))
    }

    fn widen_rack(&mut self, random: &mut Random) -> bool {
        self.rack.1 -= 1;
        (self.rack.0..self.runs.len()).rev().any(|neighbour| {
            let neighbour @ &Run { radius, kit, .. } = &self.runs[neighbour];
            let course = self.beside(&neighbour.turns(), radius);
            course.is_some_and(|course| self.exposure(&course) < HUG && self.lay(&course, kit, random, true))
        })
    }

    fn start_rack(&mut self, random: &mut Random, attempt: usize) -> bool {
        // The large ones need the room most, and the small ones take what is left.
        let (sizes, is_lax) = (self.radii.len(), attempt >= ATTEMPTS / 2);
        let size = if self.runs.len() < 2 {
            attempt * sizes / ATTEMPTS
        } else {
            random.below(sizes).max(2 * attempt * sizes / ATTEMPTS)
        };
        let (size, trails) = (size.min(sizes - 1), 0..if is_lax { 2 } else { 4 });
        let radius = self.radii[size];
        let trail = |_| {
            let start = self.random_port(random, self.space, radius, is_lax)?;
            Some((start, self.scout(start, radius, RACK_REACH, random)?))
        };
        let longest = trails.filter_map(trail).max_by(|a, b| a.1.length.total_cmp(&b.1.length));
        let Some(course) = longest.and_then(|(start, trail)| self.follow(start, &trail, radius)) else { return false };
        let more = (1.0 + 2.0 * size as f32 / sizes as f32 + 2.0 * random.roll() - f32::from(size == 0)) as usize;
        let has_lane = || more == 0 || attempt >= ATTEMPTS / 6 || self.beside(&course.turns, radius).is_some();
        let is_tidy = is_lax || course.turns.len() <= 7 && self.exposure(&course) < 0.8 * HUG && has_lane();
        let is_laid =
            is_tidy && self.lay(&course, self.racks % self.rules.kits.max(1), random, attempt < ATTEMPTS * 3 / 4);
        self.rack = (self.runs.len().saturating_sub(1), if is_laid { more } else { 0 });
        self.racks += usize::from(is_laid);
        is_laid
    }

    fn follow(&self, start: Port, trail: &Trail, radius: f32) -> Option<Course> {
        self.route([start, trail.end], radius, &trail.corners, PATIENCE)
    }

    /// From a wider pipe straight to a surface, or else round to one or to another pipe.
    fn add_branch(&mut self, random: &mut Random) -> bool {
        let Some(tap) = random.pick(&self.taps) else { return false };
        let Run { radius: wide, kit, .. } = self.runs[tap.0];
        let Some(&radius) = self.radii.iter().find(|&&radius| radius < wide) else { return false };
        let ports = self.ports_on(tap, radius);
        let Some(start) = random.pick(&ports) else { return false };
        let course = match random.below(4) {
            0 => self.scout(start, radius, BRANCH_REACH, random).and_then(|trail| self.follow(start, &trail, radius)),
            1 => {
                let is_near = |&(run, stop): &(usize, usize)| {
                    let gap = start.position.distance(self.runs[run].stops[stop].position.into());
                    self.runs[run].radius > radius && gap > 0.0 && gap < BRANCH_REACH
                };
                let taps: Vec<_> = self.taps.iter().copied().filter(is_near).collect();
                let end = random.pick(&taps).and_then(|other| random.pick(&self.ports_on(other, radius)));
                end.and_then(|end| self.route([start, end], radius, &[], PATIENCE))
                    .filter(|course| course.turns.len() <= 4)
            }
            _ => ports.iter().filter(|port| port.outward.y < 0.0).find_map(|&port| self.straight(port, radius)),
        };
        let is_tidy = |course: &Course| course.turns.len() <= 5 && self.exposure(course) < HUG;
        course.filter(is_tidy).is_some_and(|course| self.lay(&course, kit, random, true))
    }
}
