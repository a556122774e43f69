//! The tangents at the ends of a leg, and how handles, sharp points and end directions override them.

use glam::{DVec3, Vec3};

use crate::ends::End;
use crate::points::{Attribute, CleanPoints};

/// A velocity, split into its direction and its length.
#[derive(Clone, Copy, Default)]
pub(super) struct Heading {
    /// A unit vector, or zero.
    pub direction: DVec3,
    pub speed: f64,
}

impl Heading {
    #[inline(always)]
    pub fn of(velocity: DVec3) -> Self {
        let speed = velocity.length();
        Self { direction: velocity * speed.max(f64::MIN_POSITIVE).recip(), speed }
    }

    #[inline(always)]
    pub fn velocity(self) -> DVec3 {
        self.direction * self.speed
    }
}

/// A leg's headings: `automatic`, unless a handle, a sharp point or an end direction says otherwise.
/// A point with one handle carries on smoothly on its other side.
pub(super) fn steered(points: &CleanPoints, leg: usize, automatic: [Heading; 2]) -> [Heading; 2] {
    let own = points.leg_handles(leg);
    let beside = points.legs_beside(leg);
    let chord = points.chord(leg);
    End::BOTH.map(|end| {
        // A cubic Bezier's end velocity is three times its handle, which points backwards at the leg's end.
        let onward = -3.0 * end.outward();
        let is_free = points.given.is_curve3d || own[end] == Vec3::ZERO;
        if is_free
            && beside[end].is_none()
            && let Some(direction) = points.end_directions()[end]
        {
            return Heading { direction, speed: chord.length() };
        }
        if points.given.is_curve3d || own[end] != Vec3::ZERO {
            return Heading::of(own[end].as_dvec3() * onward);
        }
        if points.value(Attribute::Sharp, points.leg(leg)[end]) != 0.0 {
            return Heading::of(chord);
        }
        let opposite = points.given.handle(points.leg_ends(leg)[end])[end].as_dvec3();
        let direction = (opposite * -onward).try_normalize().unwrap_or(automatic[end].direction);
        Heading { direction, ..automatic[end] }
    })
}
