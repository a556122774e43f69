//! The functions of `rotation.rs` for a block at a time.

use fearless_simd::prelude::*;

use super::rotation::{SMALL_ANGLE, sin_cos};
use crate::wide::{Floats, LANES, Vectors};

/// No lane may be near a reversal.
#[inline(always)]
pub fn transported<S: Simd>(up: Vectors<S>, from: Vectors<S>, to: Vectors<S>) -> Vectors<S> {
    let sum = from + to;
    (up - sum * sum.dot(to).recip() * up.dot(to)) * (up.length_squared() * -0.5 + 1.5)
}

#[inline(always)]
pub fn rolled<S: Simd>(up: Vectors<S>, forward: Vectors<S>, angle: Floats<S>) -> Vectors<S> {
    let is_still = angle.simd_eq(0.0);
    if is_still.all_true() {
        return up;
    }
    let square = angle * angle;
    let mut sin = angle * (square * (-1.0 / 6.0) + 1.0);
    let mut cos = square * (square * (1.0 / 24.0) - 0.5) + 1.0;
    if angle.abs().simd_ge(SMALL_ANGLE).any_true() {
        for lane in 0..LANES {
            (sin[lane], cos[lane]) = sin_cos(angle[lane]);
        }
    }
    up.where_else(is_still, up * cos - forward.cross(up) * sin)
}

#[inline(always)]
pub fn roll_between<S: Simd>(from: Vectors<S>, to: Vectors<S>, forward: Vectors<S>) -> Floats<S> {
    let (sin, cos) = (from.cross(forward).dot(to), from.dot(to));
    let tan = sin / cos;
    let mut roll = tan * (tan * tan * (-1.0 / 3.0) + 1.0);
    let is_small = sin.abs().simd_lt(cos * SMALL_ANGLE);
    if is_small.any_false() {
        let small_lanes = is_small.to_bitmask();
        for lane in (0..LANES).filter(|lane| small_lanes >> lane & 1 == 0) {
            roll[lane] = sin[lane].atan2(cos[lane]);
        }
    }
    roll
}

#[inline(always)]
pub fn level_up<S: Simd>(forward: Vectors<S>) -> Vectors<S> {
    let level = forward.x * forward.x + forward.z * forward.z;
    let rise = forward.y;
    Vectors::new(forward.x * -rise, level, forward.z * -rise) / (level * (level + rise * rise)).sqrt()
}
