//! A fill's pipes run only along the axes, so each leg has one of six directions and is bounded by a plain box.

use glam::Vec3A;
use splineworks_path::Bounds;

/// In the order in which the router numbers its directions.
pub(super) const AXES: [Vec3A; 6] = [Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y, Vec3A::Z, Vec3A::NEG_Z];

/// The one of [`AXES`] that points most nearly from one point to another.
pub(super) fn axis_between(from: Vec3A, to: Vec3A) -> Vec3A {
    let axis = (to - from).abs().max_position();
    // Adding zero turns -0.0 into 0.0.
    Vec3A::AXES[axis] * (to - from)[axis].signum() + 0.0
}

pub(super) fn perpendicular_axes(axis: Vec3A) -> impl Iterator<Item = Vec3A> {
    AXES.into_iter().filter(move |other| other.dot(axis) == 0.0)
}

/// A box that reaches `half_width` to each side of a line along an axis, but not past the line's ends.
pub(super) fn leg_box(from: Vec3A, to: Vec3A, half_width: f32) -> Bounds {
    let margin = (1.0 - (to - from).normalize_or_zero().abs().round()) * half_width;
    Bounds { min: from.min(to) - margin, max: from.max(to) + margin }
}
