//! Turning an up vector about and along a direction of travel.

use std::f32::consts::TAU;

use glam::Vec3A;

/// Below this, short series are exact to 32 bits and far cheaper than trigonometry.
const SMALL_ANGLE: f32 = 0.05;

/// `up` after the least rotation that takes `from` to `to`. A reversal keeps it.
#[inline]
pub fn transported(up: Vec3A, from: Vec3A, to: Vec3A) -> Vec3A {
    let sum = from + to;
    let one_plus_cos = sum.dot(to);
    if one_plus_cos < 1e-3 {
        return up.reject_from_normalized(to).normalize_or(any_up(to));
    }
    // One Newton step keeps rounding from growing. It takes the old length, so that a segmented path of these need not wait for it.
    (up - sum * one_plus_cos.recip() * up.dot(to)) * (1.5 - 0.5 * up.length_squared())
}

/// `up` rolled about `forward`. A positive angle raises the right side.
#[inline(always)]
pub fn rolled(up: Vec3A, forward: Vec3A, angle: f32) -> Vec3A {
    if angle == 0.0 {
        return up;
    }
    let (sin, cos) = if angle.abs() < SMALL_ANGLE {
        let square = angle * angle;
        (angle * (1.0 - square * (1.0 / 6.0)), 1.0 - square * (0.5 - square * (1.0 / 24.0)))
    } else {
        angle.sin_cos()
    };
    up * cos - forward.cross(up) * sin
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
    let (level, rise) = (forward.x * forward.x + forward.z * forward.z, forward.y);
    (forward * -rise).with_y(level) / (level * (level + rise * rise)).sqrt()
}

/// Level where that has a meaning; otherwise as if the path had pitched from -Z.
pub fn any_up(forward: Vec3A) -> Vec3A {
    let up = if forward.y.abs() < 0.999 { Vec3A::Y } else { Vec3A::Z * forward.y.signum() };
    up.reject_from_normalized(forward).normalize()
}

/// The up that is nearest to `wanted`. Where that says nothing, it is `any_up`.
pub fn first_up(wanted: glam::Vec3, forward: Vec3A) -> Vec3A {
    let square = Vec3A::from(wanted).normalize_or_zero().reject_from_normalized(forward);
    if square.length_squared() > 1e-6 { square.normalize() } else { any_up(forward) }
}
