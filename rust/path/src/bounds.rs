//! Axis-aligned boxes.

use glam::{Vec3, Vec3A, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn of(positions: &[Vec3]) -> Self {
        // Four positions fill three vectors, with each axis always in the same lanes.
        let (fours, rest) = positions.as_chunks::<4>();
        let (mut min, mut max) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]);
        for &four in fours {
            let vectors: [Vec4; 3] = bytemuck::cast(four);
            for index in 0..3 {
                (min[index], max[index]) = (min[index].min(vectors[index]), max[index].max(vectors[index]));
            }
        }
        let [min, max]: [[Vec3; 4]; 2] = bytemuck::cast([min, max]);
        let corners = min.iter().zip(&max).chain(rest.iter().zip(rest));
        corners.fold(Self::EMPTY, |bounds, (&min, &max)| bounds.union(Self { min: min.into(), max: max.into() }))
    }

    #[inline(always)]
    pub fn include(&mut self, position: Vec3A) {
        *self = self.union(Self { min: position, max: position });
    }

    #[inline(always)]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box of a line segment, grown by `margin`.
    pub fn around(from: Vec3A, to: Vec3A, margin: f32) -> Self {
        Self { min: from.min(to) - margin, max: from.max(to) + margin }
    }

    /// The box round its corners in another space.
    #[must_use]
    pub fn transformed(&self, transform: glam::Affine3A) -> Self {
        let middle = transform.transform_point3a(self.min.midpoint(self.max));
        let half = transform.matrix3.abs() * (0.5 * self.size());
        Self { min: middle - half, max: middle + half }
    }

    #[must_use]
    pub fn grown(&self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn covers(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    pub fn touches(&self, other: &Self) -> bool {
        (self.min.cmplt(other.max) & self.max.cmpgt(other.min)).all()
    }

    #[inline]
    pub fn distance_squared(&self, point: Vec3A) -> f32 {
        (self.min - point).max(point - self.max).max(Vec3A::ZERO).length_squared()
    }

    /// The squared distance from a point to the box's furthest corner.
    pub fn furthest_squared(&self, point: Vec3A) -> f32 {
        (point - self.min).max(self.max - point).length_squared()
    }

    pub fn size(&self) -> Vec3A {
        self.max - self.min
    }
}
