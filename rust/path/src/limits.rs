//! Sizes that are checked before anything is allocated.

use crate::problem::{Problem, Result};

/// The most spans, rings or slices in one list, whatever the triangle limit allows.
pub(crate) const MAX_STEPS: usize = 4_000_000;

pub const MAX_CHUNKS: usize = 10_000;
/// Sets of bodies are held as the bits of one number.
pub const MAX_BODIES: usize = u64::BITS as usize;
const MAX_SCENES: usize = 20_000;
/// About a second of ray casts.
pub(crate) const MAX_PROBES: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub points: usize,
    pub triangles: usize,
    /// The physics engine needs about half a kilobyte for each triangle.
    pub collision_triangles: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { points: 1_000_000, triangles: 20_000_000, collision_triangles: 4_000_000 }
    }
}

impl Limits {
    pub fn check_points(&self, count: usize) -> Result<()> {
        if count <= self.points {
            return Ok(());
        }
        Err(Problem::new(format!(
            "{count} points are over the limit of {} (project setting splineworks/limits/max_points).",
            self.points
        )))
    }

    pub fn check_collision(&self, count: usize) -> Result<()> {
        if count <= self.collision_triangles {
            return Ok(());
        }
        Err(Problem::new(format!(
            "Collision is left out, because it needs {count} triangles, over the limit of {} (project setting splineworks/limits/max_collision_triangles). Switch off collide on the detailed layers.",
            self.collision_triangles
        )))
    }

    /// Counts come as floats, because absurd input overflows any integer.
    #[inline]
    pub fn check_triangles(&self, count: f64) -> Result<()> {
        if count <= self.triangles as f64 { Ok(()) } else { Err(self.too_many_triangles(count)) }
    }

    #[cold]
    fn too_many_triangles(&self, count: f64) -> Problem {
        Problem::new(format!(
            "The mesh needs at least {count:.0} triangles, over the limit of {} (project setting splineworks/limits/max_triangles).",
            self.triangles
        ))
    }
}

/// The triangle limit, as a limit on the steps along a path.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub limits: Limits,
    /// The triangles that are already used.
    pub spent: usize,
    pub triangles_per_step: usize,
}

impl Budget {
    pub fn new(limits: Limits, triangles_per_step: usize) -> Self {
        Self { limits, spent: 0, triangles_per_step }
    }

    #[inline]
    pub fn check(&self, steps: f64) -> Result<()> {
        self.limits.check_triangles(self.spent as f64 + steps * self.triangles_per_step as f64)?;
        check_steps(steps)
    }
}

#[inline]
pub(crate) fn check_steps(steps: f64) -> Result<()> {
    if steps <= MAX_STEPS as f64 {
        return Ok(());
    }
    Err(Problem::new(format!("The path needs at least {steps:.0} steps, over the limit of {MAX_STEPS}.")))
}

#[inline]
pub fn check_scenes(scenes: usize) -> Result<()> {
    if scenes <= MAX_SCENES {
        return Ok(());
    }
    Err(Problem::new(format!("{scenes} live scenes are over the limit of {MAX_SCENES}.")))
}
