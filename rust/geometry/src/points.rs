//! Control points as the user gave them, and their cleaning.

use bytemuck::cast_slice;
use glam::{DVec3, Vec3};

use crate::limits::Limits;
use crate::problem::{self, Problem, Result, Warnings};

const MAX_COORDINATE: f32 = 1e7;

/// A number that each control point may set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// Negative inherits.
    CornerRadius,
    Size,
    /// Negative inherits.
    Width,
    Bank,
    Conform,
}

impl Attribute {
    pub const ALL: [Self; 5] = [Self::CornerRadius, Self::Size, Self::Width, Self::Bank, Self::Conform];

    pub fn name(self) -> &'static str {
        ["corner_radius", "size", "width", "bank", "conform"][self as usize]
    }

    /// The value of a point that sets none.
    pub fn unset(self) -> f32 {
        [-1.0, 1.0, -1.0, 0.0, 1.0][self as usize]
    }
}

/// Every list but `positions` is either empty or has an entry for each position.
#[derive(Clone, Debug, Default)]
pub struct ControlPoints {
    pub positions: Vec<Vec3>,
    /// A list for each attribute.
    pub values: [Vec<f32>; Attribute::ALL.len()],
    pub ups: Vec<Vec3>,
    /// Each position's in and out handles, which then decide the curve.
    pub handles: Vec<[Vec3; 2]>,
    pub closed: bool,
    /// Zero is free.
    pub start_direction: Vec3,
    pub end_direction: Vec3,
    /// The way that cables hang. Zero is -Y.
    pub gravity: Vec3,
}

/// Bit for bit, so that points that hold NaN are unchanged when they are read again.
impl PartialEq for ControlPoints {
    fn eq(&self, other: &Self) -> bool {
        self.settings() == other.settings() && self.lists().eq(other.lists())
    }
}

/// The shortest distance that a mesh's 32-bit coordinates hold reliably near `position`.
#[inline]
pub(crate) fn precision(position: DVec3) -> f64 {
    1e-6 + 5e-7 * position.abs().max_element()
}

/// Control points that are finite, and of which none repeats the one before.
pub(crate) struct CleanPoints<'a> {
    pub given: &'a ControlPoints,
    /// Indices of the points that remain.
    pub kept: Vec<u32>,
    pub closed: bool,
}

impl CleanPoints<'_> {
    pub fn len(&self) -> usize {
        self.kept.len()
    }

    pub fn legs(&self) -> usize {
        self.len() - usize::from(!self.closed)
    }

    #[inline]
    pub fn position(&self, index: usize) -> DVec3 {
        self.given.positions[self.kept[index] as usize].as_dvec3()
    }

    pub fn value(&self, attribute: Attribute, index: usize) -> f32 {
        self.given.value(attribute, self.kept[index] as usize)
    }

    /// The directions that the path must leave and arrive along. A loop has no ends.
    pub fn end_directions(&self) -> [Option<DVec3>; 2] {
        [self.given.start_direction, self.given.end_direction]
            .map(|direction| direction.as_dvec3().try_normalize().filter(|_| !self.closed))
    }
}

impl ControlPoints {
    pub fn through(positions: impl Into<Vec<Vec3>>) -> Self {
        Self { positions: positions.into(), ..Self::default() }
    }

    /// Makes the points start (`end` 0) or finish at a place. A point already within `near` of it is moved
    /// there; otherwise one is added, and the answer is true.
    pub fn reach_to(&mut self, end: usize, position: Vec3, near: f32) -> bool {
        let nearest = if end == 0 { self.positions.first_mut() } else { self.positions.last_mut() };
        if let Some(point) = nearest.filter(|point| point.distance(position) <= near) {
            *point = position;
            return false;
        }
        let index = end * self.positions.len();
        fn repeat_neighbour<T: Copy>(list: &mut Vec<T>, index: usize) {
            if let Some(&neighbour) = list.get(index.saturating_sub(1)) {
                list.insert(index, neighbour);
            }
        }
        self.values.iter_mut().for_each(|values| repeat_neighbour(values, index));
        repeat_neighbour(&mut self.ups, index);
        if !self.handles.is_empty() {
            self.handles.insert(index, [Vec3::ZERO; 2]);
        }
        self.positions.insert(index, position);
        true
    }

    /// Gives the first points these values.
    #[must_use]
    pub fn with(mut self, attribute: Attribute, values: impl IntoIterator<Item = f32>) -> Self {
        (0..self.positions.len()).zip(values).for_each(|(point, value)| self.set(attribute, point, value));
        self
    }

    pub fn set(&mut self, attribute: Attribute, point: usize, value: f32) {
        if value != self.value(attribute, point) {
            let values = &mut self.values[attribute as usize];
            values.resize(self.positions.len(), attribute.unset());
            values[point] = value;
        }
    }

    pub fn value(&self, attribute: Attribute, point: usize) -> f32 {
        self.values[attribute as usize].get(point).copied().unwrap_or(attribute.unset())
    }

    /// Whether any point sets the attribute.
    pub(crate) fn varies(&self, attribute: Attribute) -> bool {
        self.values[attribute as usize].iter().any(|&value| value != attribute.unset())
    }

    /// The bits of each list.
    fn lists(&self) -> impl Iterator<Item = &[u32]> {
        let vectors = [cast_slice(&self.positions), cast_slice(&self.ups), cast_slice(&self.handles)];
        vectors.into_iter().chain(self.values.iter().map(|values| cast_slice(values)))
    }

    /// The bits of all that is not in a list.
    fn settings(&self) -> (bool, [u32; 9]) {
        (self.closed, bytemuck::cast([self.start_direction, self.end_direction, self.gravity]))
    }

    pub(crate) fn handle(&self, point: usize) -> [Vec3; 2] {
        self.handles.get(point).copied().unwrap_or_default()
    }

    pub(crate) fn clean(&self, limits: &Limits, warnings: &mut Warnings) -> Result<CleanPoints<'_>> {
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
        Ok(CleanPoints { given: self, kept, closed })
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
        let coordinates: &[f32] = cast_slice(&self.positions);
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
        let values = Attribute::ALL.map(|attribute| (attribute.name(), &self.values[attribute as usize][..], 1));
        for (name, numbers, each) in [("its rotation", cast_slice(&self.ups), 3)].into_iter().chain(values) {
            for (point, numbers) in numbers.chunks(each).enumerate() {
                problem::finite(name, numbers).map_err(|problem| Problem::at(point, problem.cause))?;
            }
        }
        problem::finite("start_direction", &self.start_direction.to_array())?;
        problem::finite("end_direction", &self.end_direction.to_array())
    }
}
