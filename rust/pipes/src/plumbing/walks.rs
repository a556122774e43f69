//! A random walk along the walls from a port, to find a good place for a pipe to end. Between two ports picked
//! independently, the router would mostly fail or wander.

use glam::Vec3A;

use super::Filler;
use super::axes::perpendicular_axes;
use super::ports::Port;
use super::random::Random;
use super::routes::HUG_DISTANCE;
use super::run::MIN_LEG;

/// A few clear legs between two ports.
pub(super) struct Walk {
    pub ports: [Port; 2],
    pub corners: Vec<Vec3A>,
    pub length: f32,
}

/// A possible next leg of a walk.
struct Leg {
    direction: Vec3A,
    length: f32,
    /// Random, but tends to be higher for longer legs.
    score: f32,
}

impl Filler<'_> {
    /// Walks up to three legs, each at most `reach` long and close to a wall or a ceiling.
    pub(super) fn random_walk(&self, start: Port, radius: f32, reach: f32, random: &mut Random) -> Option<Walk> {
        let half_width = self.free_half_width(radius);
        let stub = self.stub(radius);
        let free_run = |from: Vec3A, direction: Vec3A| {
            let to_side = (self.space.min - from).dot(direction).max((self.space.max - from).dot(direction));
            self.room.free_run(from, direction, half_width, reach.min(to_side).max(0.0))
        };
        // Some walks start further from the wall, so that in a crowded room they can pass over the pipes already there.
        let standoff = random.pick(&[0.0, 0.0, 1.0, 2.0])? * (half_width + self.free_half_width(self.radii[0]));
        let first = start.tip() + start.outward * standoff.min(free_run(start.tip(), start.outward));
        let mut corners = vec![first];
        let mut heading = start.outward;
        let mut total_length = 0.0;
        let legs = 1 + random.below(3);
        for leg in 1..=legs {
            let from = corners[corners.len() - 1];
            let mut best: Option<Leg> = None;
            for direction in perpendicular_axes(heading) {
                let free = free_run(from, direction) - (stub - half_width);
                let fraction = random.fraction();
                // The last leg may stop short, and go into the wall beside it.
                let length = if leg == legs && fraction < 0.5 { free * (1.0 - fraction) } else { free };
                let has_wall = |side: Vec3A| {
                    side.y >= 0.0
                        && self.room.distance_to_surface(from + direction * 0.5 * length, side, HUG_DISTANCE).is_some()
                };
                if length > (2.0 * MIN_LEG * radius).max(0.6) && perpendicular_axes(direction).any(has_wall) {
                    let score = length.sqrt() * random.fraction();
                    if best.as_ref().is_none_or(|best| score >= best.score) {
                        best = Some(Leg { direction, length, score });
                    }
                }
            }
            let Some(Leg { direction, length, .. }) = best else { break };
            corners.push(from + direction * length);
            heading = direction;
            total_length += length;
        }
        if total_length == 0.0 {
            return None;
        }
        let last = corners[corners.len() - 1];
        let is_near = |direction: &Vec3A| self.room.distance_to_surface(last, *direction, HUG_DISTANCE).is_some();
        let mut ends = [heading].into_iter().chain(perpendicular_axes(heading)).filter(is_near);
        let end = ends.find_map(|direction| self.port_towards(last, direction, radius))?;
        Some(Walk { ports: [start, end], corners, length: total_length })
    }
}
