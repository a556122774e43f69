//! Looks along the walls from a port for a good place to end. Between ports picked blindly, the router would mostly
//! fail, and else wander.

use glam::Vec3A;

use super::Plumber;
use super::courses::HUG;
use super::ports::Port;
use super::random::Random;
use super::run::{LEG, square_to};

/// A port at the end of a few clear legs, and their corners.
pub(super) struct Trail {
    pub end: Port,
    pub corners: Vec<Vec3A>,
    pub length: f32,
}

impl Plumber<'_> {
    pub(super) fn scout(&self, start: Port, radius: f32, reach: f32, random: &mut Random) -> Option<Trail> {
        let (room, stub) = (self.room_for(radius), self.stub(radius));
        let free_run = |from: Vec3A, way: Vec3A| {
            let to_side = (self.space.min - from).dot(way).max((self.space.max - from).dot(way));
            self.room.free_run(from, way, room, reach.min(to_side).max(0.0))
        };
        // In a crowded room, it passes over the pipes that are there.
        let standoff = random.pick(&[0.0, 0.0, 1.0, 2.0])? * (room + self.room_for(self.radii[0]));
        let first = start.tip() + start.outward * standoff.min(free_run(start.tip(), start.outward));
        let (mut corners, mut heading, mut length) = (vec![first], start.outward, 0.0);
        let legs = 1 + random.below(3);
        for leg in 1..=legs {
            let from = corners[corners.len() - 1];
            let step = |way: Vec3A| {
                let (free, fraction) = (free_run(from, way) - (stub - room), random.roll());
                // The last leg may stop short, and go into the wall beside it.
                let run = if leg == legs && fraction < 0.5 { free * (1.0 - fraction) } else { free };
                let is_supported = |side: Vec3A| {
                    side.y >= 0.0 && self.room.distance_to_surface(from + way * 0.5 * run, side, HUG).is_some()
                };
                (run > (2.0 * LEG * radius).max(0.6) && square_to(way).any(is_supported))
                    .then(|| (way, run, run.sqrt() * random.roll()))
            };
            let Some((way, run, _)) = square_to(heading).filter_map(step).max_by(|a, b| a.2.total_cmp(&b.2)) else {
                break;
            };
            corners.push(from + way * run);
            (heading, length) = (way, length + run);
        }
        let last = corners[corners.len() - 1];
        let is_near = |way: &Vec3A| self.room.distance_to_surface(last, *way, HUG).is_some();
        let mut ends = [heading].into_iter().chain(square_to(heading)).filter(is_near);
        let end = ends.find_map(|way| self.port_towards(last, way, radius)).filter(|_| length > 0.0)?;
        Some(Trail { end, corners, length })
    }
}
