//! Control points as the user gave them, and their cleaning.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use crate::limits::Limits;
use crate::problem::{self, Problem, Result, Warnings};

const MAX_COORDINATE: f32 = 1e7;

/// What a control point may set besides its position.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Detail {
    pub up: Vec3,
    /// Negative inherits.
    pub corner_radius: f32,
    /// Negative inherits.
    pub width: f32,
    pub size: f32,
    pub bank: f32,
    pub conform: f32,
}

impl Default for Detail {
    fn default() -> Self {
        Self { up: Vec3::Y, corner_radius: -1.0, width: -1.0, size: 1.0, bank: 0.0, conform: 1.0 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Course {
    pub positions: Vec<Vec3>,
    /// Empty, or one for each position.
    pub details: Vec<Detail>,
    /// Empty, or each position's in and out handles, which then decide the curve.
    pub handles: Vec<[Vec3; 2]>,
    pub closed: bool,
    /// Zero is free.
    pub start_direction: Vec3,
    pub end_direction: Vec3,
    /// The way that cables hang. Zero is -Y.
    pub gravity: Vec3,
}

/// Bit for bit, so that a course holding NaN is unchanged when it is read again.
impl PartialEq for Course {
    fn eq(&self, other: &Self) -> bool {
        fn same<T: Pod>(a: &[T], b: &[T]) -> bool {
            bytemuck::cast_slice::<T, u8>(a) == bytemuck::cast_slice::<T, u8>(b)
        }
        self.closed == other.closed
            && same(&self.positions, &other.positions)
            && same(&self.details, &other.details)
            && same(&self.handles, &other.handles)
            && same(
                &[self.start_direction, self.end_direction, self.gravity],
                &[other.start_direction, other.end_direction, other.gravity],
            )
    }
}

/// The shortest distance that a mesh's 32-bit coordinates hold reliably near `position`.
#[inline]
pub(crate) fn precision(position: DVec3) -> f64 {
    1e-6 + 5e-7 * position.abs().max_element()
}

/// A course that is finite and has no repeated points.
pub(crate) struct Clean<'a> {
    pub course: &'a Course,
    /// Indices of the points that remain.
    pub kept: Vec<u32>,
    pub closed: bool,
}

impl Clean<'_> {
    pub fn len(&self) -> usize {
        self.kept.len()
    }

    pub fn legs(&self) -> usize {
        self.len() - usize::from(!self.closed)
    }

    #[inline]
    pub fn position(&self, index: usize) -> DVec3 {
        self.course.positions[self.kept[index] as usize].as_dvec3()
    }

    pub fn detail(&self, index: usize) -> Detail {
        self.course.detail(self.kept[index] as usize)
    }

    /// The directions that the path must leave and arrive along. A loop has no ends.
    pub fn end_directions(&self) -> [Option<DVec3>; 2] {
        [self.course.start_direction, self.course.end_direction]
            .map(|direction| direction.as_dvec3().try_normalize().filter(|_| !self.closed))
    }
}

impl Course {
    pub fn through(positions: impl Into<Vec<Vec3>>) -> Self {
        Self { positions: positions.into(), ..Self::default() }
    }

    /// Makes the course start (`end` 0) or finish at a place. A point already within `near` of it is moved
    /// there; otherwise one is added, and the answer is true.
    pub fn reach_to(&mut self, end: usize, position: Vec3, near: f32) -> bool {
        let nearest = if end == 0 { self.positions.first_mut() } else { self.positions.last_mut() };
        if let Some(point) = nearest.filter(|point| point.distance(position) <= near) {
            *point = position;
            return false;
        }
        let index = end * self.positions.len();
        if let Some(&neighbour) = self.details.get(index.saturating_sub(1)) {
            self.details.insert(index, neighbour);
        }
        if !self.handles.is_empty() {
            self.handles.insert(index, [Vec3::ZERO; 2]);
        }
        self.positions.insert(index, position);
        true
    }

    pub(crate) fn detail(&self, point: usize) -> Detail {
        self.details.get(point).copied().unwrap_or_default()
    }

    pub(crate) fn handle(&self, point: usize) -> [Vec3; 2] {
        self.handles.get(point).copied().unwrap_or_default()
    }

    pub(crate) fn clean(&self, limits: &Limits, warnings: &mut Warnings) -> Result<Clean<'_>> {
        limits.check_points(self.positions.len())?;
        self.check_numbers()?;
        let mut kept: Vec<u32> = Vec::with_capacity(self.positions.len());
        let mut repeated = Vec::new();
        for point in 0..self.positions.len() {
            match kept.last() {
                Some(&last) if self.is_repeat(last as usize, point) => repeated.push(point),
                _ => kept.push(point as u32),
            }
        }
        // Ending a loop on its first point is a common way to write one, and no mistake.
        while self.closed && kept.len() > 1 && self.is_repeat(kept[kept.len() - 1] as usize, 0) {
            kept.pop();
        }
        if kept.len() < 2 {
            return Err(match self.positions.len() {
                0 | 1 => Problem::new(
                    "A path needs at least two points. Add Node3D or SplinePoint children and move them apart, or fill in the points property.",
                ),
                _ => Problem::at(1, "every point repeats the first, and a path needs two different points."),
            });
        }
        if !repeated.is_empty() {
            warnings.add(Problem { cause: "repeats the point before it, and is skipped.".into(), points: repeated });
        }
        let closed = self.closed && (kept.len() > 2 || !self.handles.is_empty());
        if closed != self.closed {
            warnings.say("A closed path needs at least three different points; it is left open.");
        }
        Ok(Clean { course: self, kept, closed })
    }

    #[inline(always)]
    fn is_repeat(&self, from: usize, to: usize) -> bool {
        let (a, b) = (self.positions[from].as_dvec3(), self.positions[to].as_dvec3());
        let makes_a_loop = || self.handle(from)[1].cross(self.handle(to)[0]) != Vec3::ZERO;
        (b - a).abs().max_element() <= 2.0 * precision(a) && !makes_a_loop()
    }

    fn check_numbers(&self) -> Result<()> {
        let in_range = |vector: &Vec3| vector.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
        // With no early exit, this pass takes many numbers at a time.
        let coordinates: &[f32] = bytemuck::cast_slice(&self.positions);
        let all_in_range = coordinates.iter().fold(true, |all, coordinate| all & (coordinate.abs() <= MAX_COORDINATE));
        if !all_in_range && let Some(point) = self.positions.iter().position(|position| !in_range(position)) {
            return Err(Problem::at(
                point,
                if self.positions[point].is_finite() {
                    "its position is more than 10,000 km from the node, too far for a mesh."
                } else {
                    "its position is not finite (NaN or infinity)."
                },
            ));
        }
        if let Some(point) = self.handles.iter().position(|handles| !handles.iter().all(in_range)) {
            return Err(Problem::at(point, "a handle is not finite (NaN or infinity), or is absurdly long."));
        }
        for (point, detail) in self.details.iter().enumerate() {
            let Detail { up, corner_radius, width, size, bank, conform } = *detail;
            let named = [
                ("corner_radius", corner_radius),
                ("width", width),
                ("size", size),
                ("bank", bank),
                ("conform", conform),
            ];
            problem::finite("its rotation", &up.to_array())
                .and_then(|()| named.iter().try_for_each(|(name, value)| problem::finite(name, &[*value])))
                .map_err(|problem| Problem::at(point, problem.cause))?;
        }
        problem::finite("start_direction", &self.start_direction.to_array())?;
        problem::finite("end_direction", &self.end_direction.to_array())
    }
}
