//! Finds the ground under a path's probes with the host's physics.

use glam::{Vec3, Vec3A};

use super::has_holes;
use super::roofs::{Scenery, pass_under_roofs};
use crate::bounds::Bounds;

/// The physics is asked once what lies under this many probes.
const PROBES_PER_BATCH: usize = 1024;
const HOLES_PER_TRIAL: usize = 8;
/// A ray exactly along an edge between two of the ground's triangles can slip through, so a miss is tried again this far away.
const NUDGE: Vec3 = Vec3::new(1e-3, 0.0, 6e-4);
/// How far from a surface a ray starts, so as not to meet it. In metres.
const SKIN: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Hit {
    pub position: Vec3,
    pub normal: Vec3,
    /// Whether a spline's own collision was hit.
    pub is_spline: bool,
}

/// The fixed parts of the world, in its own space.
pub trait RayCaster {
    /// The first thing between two places, but for terrains whose heights can be read.
    fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit>;

    /// Whether anything between two places faces the first.
    fn meets_front_face(&mut self, from: Vec3, to: Vec3) -> bool;

    /// Whether a ray might hit anything in a box. Terrains in it are noted for `terrain_heights`.
    fn may_hit_in(&mut self, bounds: Bounds) -> bool;

    /// For each terrain, its height under each probe.
    fn terrain_heights(&mut self, probes: &[Vec3]) -> Vec<Vec<f32>>;
}

/// The height of the ground within `reach` of each probe, or NaN. The probes are in rows of `columns`.
///
/// Reading a terrain is far quicker than a ray, so rays are cast only where something else may be.
pub fn ground_heights(world: &mut impl RayCaster, probes: &[Vec3], columns: usize, reach: f32) -> Vec<f32> {
    let needs_rays = |batch: &[Vec3]| {
        let bounds = Bounds::of(batch);
        // Jolt overlooks triangles that face away from the middle of the box, so that is where the rays start.
        let bounds =
            Bounds { min: bounds.min - Vec3A::Y * reach, max: bounds.max + Vec3A::Y * (3.0 * reach + bounds.size().y) };
        !bounds.size().is_finite() || world.may_hit_in(bounds)
    };
    let batches: Vec<bool> = probes.chunks(PROBES_PER_BATCH).map(needs_rays).collect();

    let mut terrains = world.terrain_heights(probes);
    for terrain in &mut terrains {
        for (height, probe) in terrain.iter_mut().zip(probes) {
            *height = if (*height - probe.y).abs() <= reach { *height } else { f32::NAN };
        }
    }
    let mut heights = terrains.pop().unwrap_or_else(|| vec![f32::NAN; probes.len()]);
    for terrain in terrains {
        for (highest, height) in heights.iter_mut().zip(terrain) {
            *highest = highest.max(height);
        }
    }
    if !batches.contains(&true) && !has_holes(&heights) {
        return heights;
    }
    let terrain = heights.clone();
    let mut cast = |at: Vec3| world.cast(at + Vec3::Y * reach, at - Vec3::Y * reach);
    let batches = heights.chunks_mut(PROBES_PER_BATCH).zip(probes.chunks(PROBES_PER_BATCH)).zip(batches);
    for ((heights, probes), may_hit) in batches {
        // An engine's query for a box can miss what a ray would hit, so some of the probes with no ground are tried.
        let mut holes = heights.iter().zip(probes).filter(|(height, _)| height.is_nan()).step_by(HOLES_PER_TRIAL);
        if !may_hit && holes.all(|(_, &probe)| cast(probe + NUDGE).is_none()) {
            continue;
        }
        for (height, &probe) in heights.iter_mut().zip(probes).filter(|(height, _)| may_hit || height.is_nan()) {
            let hit = cast(probe).or_else(|| if height.is_nan() { cast(probe + NUDGE) } else { None });
            *height = height.max(hit.map_or(f32::NAN, |hit| hit.position.y));
        }
    }
    pass_under_roofs(probes, columns, &mut heights, &mut Surroundings { world, probes, terrain, reach });
    heights
}

struct Surroundings<'a, World> {
    world: &'a mut World,
    probes: &'a [Vec3],
    /// The height of the terrains at each probe. Rays pass through those, and no floor is beneath one.
    terrain: Vec<f32>,
    reach: f32,
}

impl<World: RayCaster> Scenery for Surroundings<'_, World> {
    fn floor_below(&mut self, probe: usize, ceiling: f32) -> f32 {
        let (place, terrain) = (self.probes[probe], self.terrain[probe]);
        let bottom = (place.y - self.reach).max(terrain);
        if bottom >= ceiling {
            return terrain;
        }
        let mut cast = |at: Vec3| self.world.cast(at.with_y(ceiling), at.with_y(bottom));
        cast(place).or_else(|| cast(place + NUDGE)).map_or(terrain, |hit| hit.position.y)
    }

    fn is_open(&mut self, from: Vec3, to: Vec3) -> bool {
        self.world.cast(from, to).is_none()
    }

    fn is_roof(&mut self, floor: Vec3, top: f32) -> bool {
        let (low, high) = (floor + Vec3::Y * SKIN, floor.with_y(top + SKIN));
        self.world.meets_front_face(low, high) || self.world.cast(high, low).is_some_and(|hit| hit.is_spline)
    }
}
