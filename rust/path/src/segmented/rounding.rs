//! Tells ground that has changed under a path from ground that has only been rounded differently.

use super::{Footing, Segment, SegmentedPath};

/// How many units in the last place a height may be off by, once it has been to the world's space and back on a slope.
const ROUNDING_STEPS: f32 = 8.0;

impl SegmentedPath {
    /// Whether two drapings of one path found the same ground and footings, but for rounding. The path's origin is
    /// `distance` metres from the world's.
    pub fn lies_as(&self, other: &Self, distance: f32) -> bool {
        let extent = self.points.positions.iter().map(|point| point.length()).fold(1.0, f32::max);
        let tolerance = ROUNDING_STEPS * f32::EPSILON * (distance + extent);
        let is_same_height =
            |(&a, &b): (&u32, &u32)| a == b || (f32::from_bits(a) - f32::from_bits(b)).abs() <= tolerance;
        let is_same_footing = |(a, b): (&Footing, &Footing)| {
            a.distance == b.distance
                && a.position.abs_diff_eq(b.position, tolerance)
                && a.normal.abs_diff_eq(b.normal, tolerance)
        };
        let is_same = |(a, b): (&Segment, &Segment)| {
            let (own, other) = (&a.geometry.probed, &b.geometry.probed);
            (a.source, own.heights.len(), own.footings.len()) == (b.source, other.heights.len(), other.footings.len())
                && own.heights.iter().zip(&other.heights).all(is_same_height)
                && own.footings.iter().zip(&other.footings).all(is_same_footing)
        };
        self.segments.len() == other.segments.len() && self.segments.iter().zip(&other.segments).all(is_same)
    }
}
