//! Rings in the lanes of vectors.

use fearless_simd::prelude::*;

use super::ring::Ring;
use crate::wide::{Doubles, Floats, LANES, MAX_WIDTH, WideVec3, transposed};

/// A ring is this many 32-bit words. These are where its fields start.
const WORDS: usize = size_of::<Ring>() / 4;
const ORIGIN: usize = std::mem::offset_of!(Ring, origin) / 4;
const X: usize = std::mem::offset_of!(Ring, x) / 4;
const Y: usize = std::mem::offset_of!(Ring, y) / 4;
const FORWARD: usize = std::mem::offset_of!(Ring, forward) / 4;
const LEAD: usize = std::mem::offset_of!(Ring, lead) / 4;
const FLAGS: usize = std::mem::offset_of!(Ring, flags) / 4;
const FLOW: usize = std::mem::offset_of!(Ring, flow) / 4;

/// The fields are those of [`Ring`].
#[derive(Clone, Copy)]
pub struct RingBlock<V> {
    /// The two words of each distance.
    pub(super) distance: [V; 2],
    pub origin: WideVec3<V>,
    pub x: WideVec3<V>,
    pub y: WideVec3<V>,
    pub forward: WideVec3<V>,
    pub lead: V,
    /// The bits of `Ring::flags`.
    pub flags: V,
    /// The three x coordinates of `Ring::flow`, and its three y coordinates.
    pub flow_x: WideVec3<V>,
    pub flow_y: WideVec3<V>,
}

impl Ring {
    /// The origin, x and y, each followed by a number that means nothing, so that each is one load.
    #[inline(always)]
    pub fn padded_axes(&self) -> [[f32; 4]; 3] {
        let words: &[f32; WORDS] = bytemuck::cast_ref(self);
        let from = |first: usize| [words[first], words[first + 1], words[first + 2], words[first + 3]];
        [from(ORIGIN), from(X), from(Y)]
    }
}

impl<V: Copy> RingBlock<V> {
    /// Takes the first rings of a list. If there are too few, the last is repeated. Fields that go unused cost nothing.
    #[inline(always)]
    pub fn load<S: Simd>(simd: S, rings: &[Ring]) -> Self
    where
        V: SimdBase<S, Element = f32>,
    {
        let rings: &[[f32; WORDS]] = bytemuck::cast_slice(rings);
        let zero = V::splat(simd, 0.0);
        let mut rows = [&rings[0]; MAX_WIDTH];
        if rings.len() >= V::LEN {
            for (row, ring) in rows.iter_mut().zip(&rings[..V::LEN]) {
                *row = ring;
            }
        } else {
            for (lane, row) in rows.iter_mut().enumerate().take(V::LEN) {
                *row = &rings[lane.min(rings.len() - 1)];
            }
        }
        // The words are transposed in squares. The last square overlaps the one before, which then overwrites that part.
        let mut words = [zero; WORDS];
        for group in (0..WORDS.div_ceil(V::LEN)).rev() {
            let first = (group * V::LEN).min(WORDS - V::LEN);
            let mut square = [zero; MAX_WIDTH];
            for lane in 0..V::LEN {
                square[lane] = V::from_slice(simd, &rows[lane][first..first + V::LEN]);
            }
            words[first..first + V::LEN].copy_from_slice(&transposed(square)[..V::LEN]);
        }
        let vector = |first: usize, step: usize| WideVec3 {
            x: words[first],
            y: words[first + step],
            z: words[first + 2 * step],
        };
        Self {
            distance: [words[0], words[1]],
            origin: vector(ORIGIN, 1),
            x: vector(X, 1),
            y: vector(Y, 1),
            forward: vector(FORWARD, 1),
            lead: words[LEAD],
            flags: words[FLAGS],
            flow_x: vector(FLOW, 2),
            flow_y: vector(FLOW + 1, 2),
        }
    }

    /// The distances of the first half of the lanes, and those of the second.
    #[inline(always)]
    pub fn distances<S: Simd<f32s = V>>(&self) -> [S::f64s; 2]
    where
        V: SimdBase<S, ByteVector = S::u8s>,
    {
        let [first_words, second_words]: [S::f32s; 2] = self.distance;
        let (first_half, second_half) = first_words.interleave(second_words);
        [first_half.bitcast(), second_half.bitcast()]
    }
}

/// Distances as `RingBlock` holds them.
#[inline(always)]
pub(super) fn distance_words<S: Simd>(distances: Doubles<S>) -> [Floats<S>; 2] {
    let (first_half, second_half) = distances.split();
    first_half.bitcast::<Floats<S>>().deinterleave(second_half.bitcast::<Floats<S>>()).into()
}

impl<S: Simd> RingBlock<Floats<S>> {
    /// As [`Ring::flows`], for any of them.
    #[inline(always)]
    pub(super) fn flows(&self) -> bool {
        (self.flow_x.taxicab_length() + self.flow_y.taxicab_length()).simd_eq(0.0).any_false()
    }

    #[inline(always)]
    pub(super) fn append_to(&self, rings: &mut Vec<Ring>) {
        let Self { distance: [low, high], origin, x, y, forward, lead, flags, flow_x, flow_y } = *self;
        // Three rows for each ring, with its fields in the order that `Ring` has them.
        let heads = transposed([low, high, origin.x, origin.y, origin.z, x.x, x.y, x.z]);
        let middles = transposed([y.x, y.y, y.z, forward.x, forward.y, forward.z, lead, flags]);
        let mut tails = [Floats::splat(lead.token(), 0.0); LANES];
        if self.flows() {
            tails = transposed([flow_x.x, flow_y.x, flow_x.y, flow_y.y, flow_x.z, flow_y.z, lead, lead]);
        }
        for lane in 0..LANES {
            let mut words = [0.0; WORDS];
            heads[lane].store_slice(&mut words[..LANES]);
            middles[lane].store_slice(&mut words[LANES..2 * LANES]);
            words[FLOW..].copy_from_slice(&tails[lane].to_array()[..WORDS - FLOW]);
            rings.push(bytemuck::cast(words));
        }
    }
}
