//! Vector maths on several items at once, with one in each SIMD lane.
//!
//! Nothing here fuses a multiply with an add, so every processor gives the same bits. Wide code must be inlined into a
//! `dispatch!` to get the processor's instructions, so it is marked `#[inline(always)]` and is kept out of closures.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, f64x8, mask32x8};
use glam::{Vec3, Vec3A};

/// How many spans or rings make a block. It is the same on all processors, so that no result depends on which.
pub const LANES: usize = 8;
/// The floats in the widest vector that any processor has. Kernels use that width, and pad their inputs by this much.
pub const MAX_WIDTH: usize = 16;

/// A number, or a vector, for each item of a block.
pub type Floats<S> = f32x8<S>;
pub type Doubles<S> = f64x8<S>;
pub type Vectors<S> = WideVec3<Floats<S>>;
pub type DoubleVectors<S> = WideVec3<Doubles<S>>;

pub fn best_level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(Level::new)
}

/// `any_false` for a mask made by testing flags, on which that crashes Rust 1.94's compiler for the web.
#[inline(always)]
pub fn has_false<S: Simd>(mask: mask32x8<S>) -> bool {
    mask.to_bitmask().count_ones() < LANES as u32
}

/// Transposes the square matrix in the first `V::LEN` rows, by perfect shuffles. It turns a row of fields for each item
/// into a vector for each field, and back.
#[inline(always)]
pub fn transposed<S: Simd, V: SimdBase<S>, const ROOM: usize>(mut rows: [V; ROOM]) -> [V; ROOM] {
    for _ in 0..V::LEN.ilog2() {
        let old = rows;
        for pair in 0..V::LEN / 2 {
            (rows[2 * pair], rows[2 * pair + 1]) = old[pair].interleave(old[pair + V::LEN / 2]);
        }
    }
    rows
}

/// A vector for each of the fields that `row` gives for a lane.
#[inline(always)]
pub fn gather<S: Simd, V: SimdBase<S>>(simd: S, row: impl Fn(usize) -> V::Array) -> [V; LANES] {
    let mut rows = [V::load_array(simd, row(0)); LANES];
    for (lane, vector) in rows.iter_mut().enumerate().skip(1) {
        *vector = V::load_array(simd, row(lane));
    }
    transposed(rows)
}

#[inline(always)]
pub fn narrowed<S: Simd>(doubles: Doubles<S>) -> Floats<S> {
    let (low, high) = doubles.split();
    low.narrow(high)
}

#[inline(always)]
pub fn widened<S: Simd>(floats: Floats<S>) -> Doubles<S> {
    let (low, high) = floats.widen();
    low.combine(high)
}

/// A 3D vector in each lane. Its operations round as glam's do.
#[derive(Clone, Copy)]
pub struct WideVec3<V> {
    pub x: V,
    pub y: V,
    pub z: V,
}

impl<V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V>> WideVec3<V> {
    #[inline(always)]
    pub fn new(x: V, y: V, z: V) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat<S: Simd>(simd: S, vector: Vec3A) -> Self
    where
        V: SimdBase<S, Element = f32>,
    {
        Self::new(V::splat(simd, vector.x), V::splat(simd, vector.y), V::splat(simd, vector.z))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> V {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length_squared(self) -> V {
        self.dot(self)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The sum of the coordinates' sizes, which is at least the length.
    #[inline(always)]
    pub fn taxicab_length<S: Simd>(self) -> V
    where
        V: SimdFloat<S>,
    {
        self.x.abs() + self.y.abs() + self.z.abs()
    }

    /// This vector in the lanes of the mask, and `other` in the rest.
    #[inline(always)]
    pub fn where_else<S: Simd>(self, mask: V::Mask, other: Self) -> Self
    where
        V: SimdBase<S>,
    {
        Self::new(mask.select(self.x, other.x), mask.select(self.y, other.y), mask.select(self.z, other.z))
    }

    /// Each lane gets the vector of the one before. The first gets the last of `earlier`.
    #[inline(always)]
    pub fn of_lane_before<S: Simd>(self, earlier: Self) -> Self
    where
        V: SimdBase<S>,
    {
        const BY: usize = LANES - 1;
        Self::new(earlier.x.slide::<BY>(self.x), earlier.y.slide::<BY>(self.y), earlier.z.slide::<BY>(self.z))
    }

    /// Each lane gets the vector of the next. The last gets the first's.
    #[inline(always)]
    pub fn of_next_lane<S: Simd>(self) -> Self
    where
        V: SimdBase<S>,
    {
        Self::new(of_next_lane(self.x), of_next_lane(self.y), of_next_lane(self.z))
    }
}

#[inline(always)]
pub fn of_next_lane<S: Simd, V: SimdBase<S>>(values: V) -> V {
    values.slide::<1>(values)
}

/// The first `count` lanes, or all if there are fewer.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    SimdMask::from_bitmask(simd, (1 << count.min(LANES)) - 1)
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn load(simd: S, vectors: &[Vec3; LANES]) -> Self {
        Self {
            x: Floats::from_fn(simd, |lane| vectors[lane].x),
            y: Floats::from_fn(simd, |lane| vectors[lane].y),
            z: Floats::from_fn(simd, |lane| vectors[lane].z),
        }
    }

    /// NaN where it has no length.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.length_squared().sqrt().recip()
    }

    #[inline(always)]
    pub fn last_lane(self) -> Vec3A {
        Vec3A::new(self.x[LANES - 1], self.y[LANES - 1], self.z[LANES - 1])
    }

    #[inline(always)]
    pub fn widened(self) -> DoubleVectors<S> {
        WideVec3::new(widened(self.x), widened(self.y), widened(self.z))
    }
}

impl<S: Simd> DoubleVectors<S> {
    #[inline(always)]
    pub fn splat_double(simd: S, vector: glam::DVec3) -> Self {
        Self::new(Doubles::splat(simd, vector.x), Doubles::splat(simd, vector.y), Doubles::splat(simd, vector.z))
    }

    #[inline(always)]
    pub fn narrowed(self) -> Vectors<S> {
        WideVec3::new(narrowed(self.x), narrowed(self.y), narrowed(self.z))
    }
}

impl<V: Add<Output = V>> Add for WideVec3<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<V: Sub<Output = V>> Sub for WideVec3<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<V: Neg<Output = V>> Neg for WideVec3<V> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<V: Mul<Factor, Output = V>, Factor: Copy> Mul<Factor> for WideVec3<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Factor) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<V: Div<Output = V> + Copy> Div<V> for WideVec3<V> {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: V) -> Self {
        Self { x: self.x / divisor, y: self.y / divisor, z: self.z / divisor }
    }
}
