//! Control points that are not nodes: a spline's own arrays, and the curve of a `Path3D`.

use godot::classes::{MeshInstance3D, Path3D};
use godot::prelude::*;
use splineworks_geometry::{Attribute, ControlPoints, Warnings};

use super::relative_transform;
use crate::convert::{vec3, vec3s};

/// An array with a value for each of a spline's `points`.
#[derive(Clone, Copy)]
pub enum SideArray<'a> {
    Values(Attribute, &'a PackedFloat32Array),
    HiddenLayers(&'a PackedInt32Array),
}

/// Each side array comes with its name.
pub fn read_arrays(
    positions: &PackedVector3Array,
    beside: &[(&str, SideArray)],
    blank: &ControlPoints,
    warnings: &mut Warnings,
) -> ControlPoints {
    let (mut points, count) = (blank.with_positions(vec3s(positions)), positions.len());
    for &(name, array) in beside {
        let given = match array {
            SideArray::Values(attribute, values) => {
                points = points.with(attribute, values.as_slice().iter().copied());
                values.len()
            }
            SideArray::HiddenLayers(masks) => {
                (0..count).zip(masks.as_slice()).for_each(|(point, &mask)| points.hide(point, mask as u32));
                masks.len()
            }
        };
        if given != 0 && given != count {
            warnings
                .say(format!("{name} has {given} values but points has {count}; points without one use the default."));
        }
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
