//! The control points of a `Path3D`.

use godot::classes::{MeshInstance3D, Path3D};
use godot::prelude::*;
use splineworks_path::{Attribute, ControlPoints};

use super::relative_transform;
use crate::convert::vec3;

/// The curve of a `Path3D` in the spline's space, as points that start as `blank`.
pub fn read_path(path: &Gd<Path3D>, spline: &Gd<MeshInstance3D>, blank: &ControlPoints) -> ControlPoints {
    let (mut points, transform) =
        (ControlPoints { is_curve3d: true, ..blank.clone() }, relative_transform(path, spline));
    let Some(curve) = path.get_curve() else { return points };
    let indices = 0..curve.get_point_count();
    for index in indices.clone() {
        points.positions.push(vec3(transform * curve.get_point_position(index)));
        points
            .handles
            .push([curve.get_point_in(index), curve.get_point_out(index)].map(|handle| vec3(transform.basis * handle)));
    }
    points.closed |= curve.is_closed();
    // A tilt turns about the direction of travel, which lowers the right edge.
    let tilt_to_bank = -transform.basis.determinant().signum();
    points.with(Attribute::Bank, indices.map(|index| curve.get_point_tilt(index) * tilt_to_bank))
}
