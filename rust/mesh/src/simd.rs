//! SIMD vectors as wide as the processor has. Nothing here fuses a multiply with an add, so every processor gives the
//! same bits.

use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};
pub(crate) use splineworks_path::wide::MAX_WIDTH;
use splineworks_path::wide::transposed;
use splineworks_path::{Bounds, Ring};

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

/// A 3D vector in each lane.
pub(crate) type WideVec3<S> = splineworks_path::wide::WideVec3<<S as Simd>::f32s>;

/// An item in each lane. Lanes past the last item are zero.
#[inline(always)]
pub(crate) fn gather<S: Simd, T>(simd: S, items: &[T], get: impl Fn(&T) -> Vec3) -> WideVec3<S> {
    let mut axes = [[0.0; MAX_WIDTH]; 3];
    for (lane, item) in items.iter().enumerate().take(S::f32s::LEN) {
        [axes[0][lane], axes[1][lane], axes[2][lane]] = get(item).to_array();
    }
    WideVec3::<S> { x: load(simd, &axes[0], 0), y: load(simd, &axes[1], 0), z: load(simd, &axes[2], 0) }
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

/// Writes a vector from position `at` on, as far as the slice goes.
#[inline(always)]
pub(crate) fn store_clipped<S: Simd, V: SimdBase<S>>(vector: V, out: &mut [V::Element], at: usize) {
    // No index is this large. Saying so spares a test for overflow.
    let at = at & (usize::MAX >> 1);
    match out.get_mut(at..at + V::LEN) {
        Some(room) => vector.store_slice(room),
        None => store_last(out, at, vector.to_array()),
    }
}

#[cold]
#[inline(never)]
fn store_last<T: Copy>(out: &mut [T], at: usize, lanes: impl AsRef<[T]>) {
    for (out, &lane) in out.iter_mut().skip(at).zip(lanes.as_ref()) {
        *out = lane;
    }
}

/// Given `count` vectors with an item in each lane, writes each item's `count` values in a row. `vectors` is padded to
/// a multiple of the lanes. What follows the last row may be overwritten, as far as the slice goes.
#[inline(always)]
pub(crate) fn store_transposed<S: Simd, V: SimdBase<S, ByteVector = S::u8s>>(
    vectors: &[V],
    count: usize,
    out: &mut [u32],
) {
    let (side, width) = (V::LEN, S::u32s::LEN);
    let stride = count * (width / side);
    // The last square spills into the next row, so it is written first.
    for (index, square) in vectors.chunks_exact(side).enumerate().rev() {
        let mut rows = [square[0]; MAX_WIDTH];
        rows[..side].copy_from_slice(square);
        let rows = &transposed(rows)[..side];
        let first = index * width;
        if out.len() >= first + (side - 1) * stride + width {
            let mut rest = &mut out[first..];
            for (number, row) in rows.iter().enumerate() {
                row.bitcast::<S::u32s>().store_slice(&mut rest[..width]);
                if number + 1 < side {
                    rest = &mut rest[stride..];
                }
            }
        } else {
            for (number, row) in rows.iter().enumerate() {
                store_clipped(row.bitcast::<S::u32s>(), out, first + number * stride);
            }
        }
    }
}

/// Writes whole vectors to a slice. Lanes past the caller's last item spill into the room of its later items, which
/// overwrite them. Nothing is written past the end of the slice.
pub(crate) struct WideWriter<'a, T>(pub &'a mut [T]);

impl<T: Copy> WideWriter<'_, T> {
    /// Writes a vector, then advances by `step` elements, which is at most its width.
    #[inline(always)]
    pub fn write<S: Simd, V: SimdBase<S, Element = T>>(&mut self, vector: V, step: usize) {
        let out = std::mem::take(&mut self.0);
        if out.len() >= V::LEN {
            vector.store_slice(&mut out[..V::LEN]);
            self.0 = &mut out[step..];
        } else {
            store_last(out, 0, vector.to_array());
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
        self.of_first_three(vector.extend(0.0).to_array())
    }

    /// A ring's origin, x and y.
    #[inline(always)]
    pub fn of_axes(self, ring: &Ring) -> [S::f32s; 3] {
        let [origin, x, y] = ring.padded_axes();
        [self.of_first_three(origin), self.of_first_three(x), self.of_first_three(y)]
    }

    #[inline(always)]
    fn of_first_three(self, numbers: [f32; 4]) -> S::f32s {
        S::f32s::block_splat(fearless_simd::f32x4::load_array(self.simd, numbers)).swizzle_dyn_within_blocks(self.order)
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
