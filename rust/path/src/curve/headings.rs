//! How a curve leaves one point and arrives at the next, and what the points themselves say about that.

use glam::{DVec3, Vec3};

use crate::ends::End;
use crate::points::{Attribute, CleanPoints};

/// A direction, or zero, and a speed.
pub(super) type Heading = (DVec3, f64);

#[inline(always)]
pub(super) fn heading(velocity: DVec3) -> Heading {
    let speed = velocity.length();
    (velocity * speed.max(f64::MIN_POSITIVE).recip(), speed)
}

/// A leg's headings: `automatic`, unless a handle, a sharp point or an end direction says otherwise.
/// A point with one handle carries on smoothly on its other side.
pub(super) fn steered(points: &CleanPoints, leg: usize, automatic: [Heading; 2]) -> [Heading; 2] {
    let (own, beside, chord) = (points.leg_handles(leg), points.legs_beside(leg), points.chord(leg));
    End::BOTH.map(|end| {
        let onward = -3.0 * end.outward();
        let is_free = points.given.is_curve3d || own[end] == Vec3::ZERO;
        if is_free
            && beside[end].is_none()
            && let Some(direction) = points.end_directions()[end]
        {
            return (direction, chord.length());
        }
        if points.given.is_curve3d || own[end] != Vec3::ZERO {
            return heading(own[end].as_dvec3() * onward);
        }
        if points.value(Attribute::Sharp, points.leg(leg)[end]) != 0.0 {
            return heading(chord);
        }
        let opposite = points.given.handle(points.leg_ends(leg)[end])[end].as_dvec3();
        ((opposite * -onward).try_normalize().unwrap_or(automatic[end].0), automatic[end].1)
    })
}
