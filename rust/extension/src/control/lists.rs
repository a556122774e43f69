//! Control points that are not nodes: a spline's own arrays, and the curve of a `Path3D`.

use godot::classes::{MeshInstance3D, Path3D};
use godot::prelude::*;
use splineworks_geometry::{Attribute, ControlPoints, Warnings};

use super::relative_transform;
use crate::convert::{vec3, vec3s};

/// `beside` holds the name, meaning and values of each array that goes with the positions.
pub fn read_arrays(
    positions: &PackedVector3Array,
    beside: &[(&str, Attribute, &PackedFloat32Array)],
    blank: &ControlPoints,
    warnings: &mut Warnings,
) -> ControlPoints {
    let (mut points, count) = (blank.with_positions(vec3s(positions)), positions.len());
    for &(name, attribute, values) in beside.iter().filter(|(.., values)| !values.is_empty()) {
        if values.len() != count {
            let given = values.len();
            warnings
                .say(format!("{name} has {given} values but points has {count}; points without one use the default."));
        }
        let list = &mut points.values[attribute as usize];
        *list = values.to_vec();
        list.resize(count, attribute.unset());
    }
    points
}

/// The curve of a `Path3D` in the spline's space, as points that start as `blank`.
pub fn read_path(path: &Gd<Path3D>, spline: &Gd<MeshInstance3D>, blank: &ControlPoints) -> ControlPoints {
    let (mut points, transform) = (blank.clone(), relative_transform(path, spline));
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
