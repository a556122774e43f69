//! SIMD vectors as wide as the processor has. Nothing here fuses a multiply with an add, so every processor gives the
//! same bits.

use std::ops::Mul;
use std::sync::OnceLock;

use fearless_simd::Level;
use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};
use splineworks_path::Bounds;

/// The widest vector that any processor offers. Inputs are padded by this much.
pub(crate) const MAX_WIDTH: usize = 16;

pub fn best_level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(Level::new)
}

/// A structure of arrays: `FIELDS` numbers for each item, stored field by field so that a kernel loads many at once.
#[derive(Clone, Debug)]
pub(crate) struct Fields<const FIELDS: usize> {
    values: Vec<f32>,
    stride: usize,
}

impl<const FIELDS: usize> Fields<FIELDS> {
    pub fn new(items: impl ExactSizeIterator<Item = [f32; FIELDS]>) -> Self {
        let stride = items.len() + MAX_WIDTH;
        let mut values = vec![0.0; stride * FIELDS];
        for (index, item) in items.enumerate() {
            for (field, &value) in item.iter().enumerate() {
                values[field * stride + index] = value;
            }
        }
        Self { values, stride }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> [S::f32s; FIELDS] {
        let mut vectors = [S::f32s::splat(simd, 0.0); FIELDS];
        for (field, vector) in vectors.iter_mut().enumerate() {
            *vector = S::f32s::from_slice(simd, &self.values[field * self.stride + first..][..S::f32s::LEN]);
        }
        vectors
    }
}

/// A 3D vector in each SIMD lane.
#[derive(Clone, Copy)]
pub(crate) struct WideVec3<S: Simd> {
    pub x: S::f32s,
    pub y: S::f32s,
    pub z: S::f32s,
}

impl<S: Simd> WideVec3<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3A) -> Self {
        Self { x: S::f32s::splat(simd, vector.x), y: S::f32s::splat(simd, vector.y), z: S::f32s::splat(simd, vector.z) }
    }

    /// An item in each lane. Lanes past the last item are zero.
    #[inline(always)]
    pub fn gather<T>(simd: S, items: &[T], get: impl Fn(&T) -> Vec3) -> Self {
        let mut axes = [[0.0; MAX_WIDTH]; 3];
        for (lane, item) in items.iter().enumerate().take(S::f32s::LEN) {
            [axes[0][lane], axes[1][lane], axes[2][lane]] = get(item).to_array();
        }
        Self { x: load(simd, &axes[0], 0), y: load(simd, &axes[1], 0), z: load(simd, &axes[2], 0) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> S::f32s {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn times<F: Copy>(self, factor: F) -> Self
    where
        S::f32s: Mul<F, Output = S::f32s>,
    {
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

/// The items' numbers in a row, with the last item repeated so that a wide load can start at any item.
pub(crate) fn padded<T: Copy, const N: usize>(items: impl ExactSizeIterator<Item = [T; N]>) -> Vec<T> {
    let mut values = Vec::with_capacity(items.len() + 2 * MAX_WIDTH);
    values.extend(items);
    if let Some(&last) = values.last() {
        values.extend([last; 2 * MAX_WIDTH]);
    }
    values.into_flattened()
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[at..at + S::f32s::LEN])
}

/// Writes whole vectors to a slice. Lanes past the caller's last item spill into the room of its later items, which
/// overwrite them. Nothing is written past the end of the slice.
pub(crate) struct WideWriter<'a, T>(pub &'a mut [T]);

impl<T: Copy> WideWriter<'_, T> {
    /// Writes a vector, then advances by `step` elements, which is at most its width.
    #[inline(always)]
    pub fn write<S: Simd, V: SimdBase<S, Element = T>>(&mut self, vector: V, step: usize) {
        #[cold]
        fn write_last<T: Copy>(out: &mut [T], vector: impl AsRef<[T]>) {
            for (out, &lane) in out.iter_mut().zip(vector.as_ref()) {
                *out = lane;
            }
        }
        let out = std::mem::take(&mut self.0);
        if out.len() >= V::LEN {
            vector.store_slice(&mut out[..V::LEN]);
            self.0 = &mut out[step..];
        } else {
            write_last(out, vector.to_array());
        }
    }
}

/// Lays vectors out as positions are stored: x, y, z, x, y, z and so on.
#[derive(Clone, Copy)]
pub(crate) struct Triples<S: Simd> {
    simd: S,
    order: S::u8s,
}

impl<S: Simd> Triples<S> {
    /// How many lanes hold whole triples.
    pub const STEP: usize = S::f32s::LEN / 3 * 3;

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { simd, order: S::u8s::from_fn(simd, |byte| (byte / 4 % 3 * 4 + byte % 4) as u8) }
    }

    #[inline(always)]
    pub fn of(self, vector: Vec3A) -> S::f32s {
        let block = fearless_simd::f32x4::load_array(self.simd, vector.extend(0.0).to_array());
        S::f32s::block_splat(block).swizzle_dyn_within_blocks(self.order)
    }
}

/// The bounds of positions that are laid out as `Triples`.
pub(crate) struct TripleBounds<S: Simd> {
    min: S::f32s,
    max: S::f32s,
}

impl<S: Simd> TripleBounds<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { min: S::f32s::splat(simd, f32::INFINITY), max: S::f32s::splat(simd, f32::NEG_INFINITY) }
    }

    #[inline(always)]
    pub fn include(&mut self, positions: S::f32s) {
        (self.min, self.max) = (self.min.min(positions), self.max.max(positions));
    }

    /// Includes only the first `count` lanes.
    #[inline(always)]
    pub fn include_first(&mut self, simd: S, positions: S::f32s, count: usize) {
        if count >= S::f32s::LEN {
            return self.include(positions);
        }
        let counts = S::f32s::from_fn(simd, |lane| lane as f32).simd_lt(count as f32);
        self.min = counts.select(self.min.min(positions), self.min);
        self.max = counts.select(self.max.max(positions), self.max);
    }

    #[inline(always)]
    pub fn finish(self) -> Bounds {
        let min = self.min.to_array();
        let max = self.max.to_array();
        let triples = min.as_ref().as_chunks().0.iter().zip(max.as_ref().as_chunks().0);
        triples.fold(Bounds::EMPTY, |bounds, (&min, &max)| bounds.union(Bounds { min: min.into(), max: max.into() }))
    }
}
