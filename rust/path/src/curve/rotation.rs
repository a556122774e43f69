//! Turning an up vector about and along a direction of travel.

use std::f32::consts::TAU;

use glam::Vec3A;

/// In radians: below this, short Taylor series are good to about 32 bits and far cheaper than trigonometry.
pub(super) const SMALL_ANGLE: f32 = 0.05;
/// When one plus a turn's cosine is below this (within 2.6 degrees of a reversal), its axis is unreliable.
const NEAR_REVERSAL: f32 = 1e-3;
/// An up whose angle to the path has a smaller squared sine than this cannot choose a roll.
const PARALLEL_SIN_SQUARED: f32 = 1e-6;

/// Parallel transport: `up` after the least rotation that takes `from` to `to`. A reversal keeps `up`.
#[inline]
pub fn transported(up: Vec3A, from: Vec3A, to: Vec3A) -> Vec3A {
    let sum = from + to;
    let one_plus_cos = sum.dot(to);
    if one_plus_cos < NEAR_REVERSAL {
        return up.reject_from_normalized(to).normalize_or(any_up(to));
    }
    // One Newton step towards unit length stops rounding from accumulating. The step uses the input's length, so the
    // processor can work it out alongside the rotation.
    (up - sum * one_plus_cos.recip() * up.dot(to)) * (1.5 - 0.5 * up.length_squared())
}

/// `up` rolled about `forward`. A positive angle raises the right side.
#[inline(always)]
pub fn rolled(up: Vec3A, forward: Vec3A, angle: f32) -> Vec3A {
    if angle == 0.0 {
        return up;
    }
    let (sin, cos) = sin_cos(angle);
    up * cos - forward.cross(up) * sin
}

#[inline(always)]
pub(super) fn sin_cos(angle: f32) -> (f32, f32) {
    if angle.abs() < SMALL_ANGLE {
        let square = angle * angle;
        (angle * (1.0 - square * (1.0 / 6.0)), 1.0 - square * (0.5 - square * (1.0 / 24.0)))
    } else {
        angle.sin_cos()
    }
}

/// The angle that `rolled` needs to turn `from` towards `to`.
#[inline]
pub fn roll_between(from: Vec3A, to: Vec3A, forward: Vec3A) -> f32 {
    let (sin, cos) = (from.cross(forward).dot(to), from.dot(to));
    if sin.abs() < cos * SMALL_ANGLE {
        let tan = sin / cos;
        tan * (1.0 - tan * tan * (1.0 / 3.0))
    } else {
        sin.atan2(cos)
    }
}

/// `roll`, with the whole turns that bring it nearest to `near`.
pub fn nearest_turn(roll: f32, near: f32) -> f32 {
    roll + ((near - roll) / TAU).round() * TAU
}

/// The up whose side axis is horizontal. `forward` may have any length, and must not be vertical.
#[inline]
pub fn level_up(forward: Vec3A) -> Vec3A {
    let level = forward.x * forward.x + forward.z * forward.z;
    let rise = forward.y;
    (forward * -rise).with_y(level) / (level * (level + rise * rise)).sqrt()
}

/// An up that depends only on `forward`: level, or on a vertical path as if the path had pitched from -Z.
pub fn any_up(forward: Vec3A) -> Vec3A {
    let up = if forward.y.abs() < 0.999 { Vec3A::Y } else { Vec3A::Z * forward.y.signum() };
    up.reject_from_normalized(forward).normalize()
}

/// The up that is nearest to `wanted`, or `any_up` if `wanted` is zero or lies along the path.
pub fn first_up(wanted: glam::Vec3, forward: Vec3A) -> Vec3A {
    let perpendicular = Vec3A::from(wanted).normalize_or_zero().reject_from_normalized(forward);
    if perpendicular.length_squared() > PARALLEL_SIN_SQUARED { perpendicular.normalize() } else { any_up(forward) }
}
