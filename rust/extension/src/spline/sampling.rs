//! Places on a spline's path, one at a time or many at once.

use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::prelude::*;
use splineworks_path::Path;

use super::Spline;
use crate::convert;

/// False, with an error, if a distance is NaN.
fn are_numbers<T: Copy + Into<f64>>(method: &str, distances: &[T]) -> bool {
    let place = distances.iter().position(|&distance| distance.into().is_nan());
    match place {
        Some(_) if distances.len() == 1 => godot_error!("{method}: the distance is NaN."),
        Some(index) => godot_error!("{method}: distance {index} is NaN."),
        None => {}
    }
    place.is_none()
}

/// Looks at the path at a distance. None if there is no path.
pub fn at<R>(spline: &Spline, method: &str, distance: f64, look: impl FnOnce(&Path, f64) -> R) -> Option<R> {
    are_numbers(method, &[distance]);
    spline.spline_path().locate(distance).map(|(path, distance)| look(path, distance))
}

pub fn sample(spline: &Spline, distance: f64) -> Transform3D {
    let frame = at(spline, "sample", distance, |path, distance| path.frame_at(distance).transform());
    frame.map_or(Transform3D::IDENTITY, convert::transform)
}

pub fn closest_distance(spline: &Spline, point: Vector3, near: f64, window: f64) -> f64 {
    if !point.is_finite() {
        godot_error!("get_closest_distance: the point {point} is not finite (NaN or infinity).");
    }
    spline.spline_path().closest_distance(convert::vec3(point).as_dvec3(), (near >= 0.0).then_some((near, window)))
}

pub fn sample_positions(spline: &Spline, distances: &[f32]) -> PackedVector3Array {
    let (spline_path, mut positions) = (spline.spline_path(), PackedVector3Array::new());
    if are_numbers("sample_positions", distances) {
        positions.resize(distances.len());
        for (position, &distance) in positions.as_mut_slice().iter_mut().zip(distances) {
            *position = convert::vector3(spline_path.position_at(distance.into()));
        }
    }
    positions
}

pub fn sample_into(spline: &Spline, multimesh: &mut Gd<MultiMesh>, distances: &[f32]) {
    let count = multimesh.get_instance_count() as usize;
    if !are_numbers("sample_into", distances) {
        return;
    }
    if count == 0 {
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
    } else if multimesh.get_transform_format() != TransformFormat::TRANSFORM_3D {
        return godot_error!("sample_into: the MultiMesh has 2D transforms. Set its transform_format to 3D.");
    }
    let (spline_path, has_colors) = (spline.spline_path(), multimesh.is_using_colors());
    let stride = 12 + 4 * (usize::from(has_colors) + usize::from(multimesh.is_using_custom_data()));
    // To read the buffer may mean waiting for the GPU, so that is done only to keep colours and custom data.
    let mut buffer = if stride > 12 && count > 0 { multimesh.get_buffer() } else { PackedFloat32Array::new() };
    let known = buffer.len() / stride;
    buffer.resize(stride * count.max(distances.len()));
    for (index, (instance, &distance)) in buffer.as_mut_slice().chunks_exact_mut(stride).zip(distances).enumerate() {
        let frame = spline_path.frame_at(distance.into()).map(|frame| frame.transform());
        instance[..12].copy_from_slice(&convert::rows(frame.unwrap_or_default()));
        if has_colors && index >= known {
            instance[12..16].fill(1.0);
        }
    }
    if distances.len() > count {
        multimesh.set_instance_count(distances.len() as i32);
    }
    multimesh.set_visible_instance_count(distances.len() as i32);
    if !buffer.is_empty() {
        multimesh.set_buffer(&buffer);
    }
}
