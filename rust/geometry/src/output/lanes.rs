//! Vectors across as many lanes as the processor has. Nothing here fuses a multiply with an add,
//! so every processor gives the same bits.

use std::sync::OnceLock;

use fearless_simd::Level;
use fearless_simd::prelude::*;
use glam::Vec3A;

/// The most lanes that any processor offers. Lane inputs are padded by this much.
pub(crate) const MAX_LANES: usize = 16;

pub(crate) fn best_level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(Level::new)
}

/// `FIELDS` numbers for each item, stored field by field so that a kernel loads many items at once.
#[derive(Clone, Debug)]
pub(crate) struct Fields<const FIELDS: usize> {
    values: Vec<f32>,
    stride: usize,
}

impl<const FIELDS: usize> Fields<FIELDS> {
    pub fn new(items: impl ExactSizeIterator<Item = [f32; FIELDS]>) -> Self {
        let stride = items.len() + MAX_LANES;
        let mut values = vec![0.0; stride * FIELDS];
        for (index, item) in items.enumerate() {
            item.iter().enumerate().for_each(|(field, &value)| values[field * stride + index] = value);
        }
        Self { values, stride }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> [S::f32s; FIELDS] {
        let mut lanes = [S::f32s::splat(simd, 0.0); FIELDS];
        for (field, lane) in lanes.iter_mut().enumerate() {
            *lane = S::f32s::from_slice(simd, &self.values[field * self.stride + first..][..S::f32s::LEN]);
        }
        lanes
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lanes3<S: Simd> {
    pub x: S::f32s,
    pub y: S::f32s,
    pub z: S::f32s,
}

impl<S: Simd> Lanes3<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3A) -> Self {
        Self { x: S::f32s::splat(simd, vector.x), y: S::f32s::splat(simd, vector.y), z: S::f32s::splat(simd, vector.z) }
    }

    #[inline(always)]
    pub fn times(self, factor: S::f32s) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

/// Stores the lanes of `a` and `b` in turn, from pair number `first`. Lanes past the caller's
/// last item land where its next ones will overwrite them, and never past the end of `out`.
#[inline(always)]
pub(crate) fn store_pairs<S: Simd>(out: &mut [[u32; 2]], first: usize, a: S::u32s, b: S::u32s) {
    let (lanes, (low, high)) = (S::u32s::LEN, a.interleave(b));
    let out = out[first..].as_flattened_mut();
    if out.len() >= 2 * lanes {
        low.store_slice(&mut out[..lanes]);
        high.store_slice(&mut out[lanes..2 * lanes]);
    } else {
        let mut last = [0; 2 * MAX_LANES];
        low.store_slice(&mut last[..lanes]);
        high.store_slice(&mut last[lanes..2 * lanes]);
        out.copy_from_slice(&last[..out.len()]);
    }
}

/// Stores a position with one wide write, whose fourth number the next position overwrites.
#[inline(always)]
pub(crate) fn store_position(out: &mut [f32], index: usize, position: Vec3A) {
    match out.get_mut(3 * index..3 * index + 4) {
        Some(wide) => glam::Vec4::from((position, position.z)).write_to_slice(wide),
        None => position.write_to_slice(&mut out[3 * index..]),
    }
}
