//! A section that changes evenly from one shape to another along the path.

use std::hash::{Hash, Hasher};

use glam::Vec2;
use splineworks_path::Interval;

use super::section::Column;
use crate::simd::padded;

/// How far one column's position and direction change, from the first shape to the last.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Shift {
    pub position: Vec2,
    pub along: Vec2,
}

#[derive(Clone, Debug)]
pub struct Morph {
    /// The distances at which the section has its first shape and its last.
    pub range: Interval,
    /// How far a face that ran the whole way would be from flat, at most, in the section's units.
    pub warp: f32,
    /// One for each column.
    pub(crate) shifts: Vec<Shift>,
    /// The shifts in position, laid out as `Section::tripled`.
    pub(crate) tripled: [Vec<f32>; 2],
}

impl Morph {
    pub(super) fn new(first: &[Column], last: &[Column], edges: &[u32], range: Interval) -> Self {
        let shift = |(from, to): (&Column, &Column)| Shift {
            position: to.position - from.position,
            along: to.along - from.along,
        };
        let shifts: Vec<Shift> = first.iter().zip(last).map(shift).collect();
        let warp = |&edge: &u32| {
            let [from, to] =
                [first, last].map(|shape| shape[edge as usize + 1].position - shape[edge as usize].position);
            0.25 * from.perp_dot(to).abs() / from.length().min(to.length())
        };
        let tripled = [0, 1].map(|axis| padded(shifts.iter().map(|shift| [shift.position[axis]; 3])));
        Self { range, warp: edges.iter().map(warp).fold(0.0, f32::max), shifts, tripled }
    }

    /// From 0 at the first shape to 1 at the last.
    #[inline(always)]
    pub fn weight(&self, distance: f64) -> f32 {
        ((distance - self.range.start) / self.range.length()) as f32
    }

    /// How much the weight grows in a metre.
    #[inline(always)]
    pub(crate) fn rate(&self) -> f32 {
        self.range.length().recip() as f32
    }
}

impl Hash for Morph {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(bytemuck::cast_slice(&self.shifts));
        self.range.ends().map(f64::to_bits).hash(state);
    }
}
