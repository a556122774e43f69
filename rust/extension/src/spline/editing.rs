//! What the editor's tools ask of a spline.

use godot::prelude::*;
use splineworks_path::{OriginalPath, Warnings};

use super::Spline;
use super::input::Reading;
use crate::convert::packed_vector3s;

pub fn point_positions(spline: &Spline) -> PackedVector3Array {
    let input = spline.input();
    packed_vector3s(&input.reading.points.positions[input.own_points()])
}

pub fn point_distances(spline: &Spline) -> PackedFloat64Array {
    let input = spline.input();
    let spline_path = spline.spline_path_of(&input);
    input.own_points().map_while(|point| spline_path.point_distance(point)).collect()
}

/// A point's in and out handles. They are zero where the curve has none.
pub fn automatic_handles(spline: &Spline, point: usize) -> PackedVector3Array {
    let input = spline.input();
    let Reading { points, settings, .. } = &input.reading;
    let rules = input.kind().recipe().rules(points, &mut Warnings::default());
    let handles = rules.and_then(|rules| OriginalPath::automatic_handles(points, &rules, &settings.options.limits));
    let own = input.own_points().nth(point).and_then(|point| handles.ok()?.get(point).copied());
    packed_vector3s(&own.unwrap_or_default())
}

pub fn warning_points(spline: &Spline) -> PackedInt32Array {
    let input = spline.input();
    let problems = spline.problems(&input);
    let points = problems.iter().flat_map(|problem| &problem.points);
    points.filter_map(|&point| Some(input.own_point(point)? as i32)).collect()
}

pub fn centre_lines(spline: &Spline) -> PackedVector3Array {
    packed_vector3s(spline.spline_path().centre_lines().as_flattened())
}

pub fn preview_lines(spline: &Spline) -> PackedVector3Array {
    let lines = spline.previews().then(|| spline.reader.input().kind().recipe().preview_all(&spline.spline_path()));
    packed_vector3s(lines.unwrap_or_default().as_flattened())
}
