//! A spline's path as the engine's own curve.

use godot::classes::Curve3D;
use godot::prelude::*;
use splineworks_path::{BezierPoint, Result, SegmentedPath, nearest_turn};

use crate::convert::{vec3, vector3};

/// The engine bakes each point of a curve again after any edit, so a very long one gets a wider interval.
const MAX_BAKED_POINTS: f64 = 500_000.0;
/// Tilts that differ by less than this many radians close a loop with no visible twist.
const SAME_TILT: f32 = 0.005;
/// In metres.
const CLOSING_LEG: f32 = 0.002;

pub fn to_curve3d(spline_path: &SegmentedPath, tolerance: f64) -> Result<Gd<Curve3D>> {
    let mut curve = Curve3D::new_gd();
    let tolerance = if tolerance.is_nan() { 0.01 } else { tolerance.max(1e-4) };
    let points = spline_path.beziers(tolerance)?;
    let Some(last) = points.last() else { return Ok(curve) };
    for BezierPoint { position, handles: [into, out], .. } in &points {
        curve.add_point_ex(vector3(*position)).in_(vector3(*into)).out(vector3(*out)).done();
    }
    // The chords between baked points cut across the tightest bend.
    let bends = points.array_windows().filter_map(|[from, to]| spline_path.locate(from.distance.midpoint(to.distance)));
    let curvature = bends.map(|(path, distance)| path.curvature_at(distance)).fold(0.0, f32::max);
    let interval = (2.0 * tolerance / f64::from(curvature)).sqrt().clamp(0.01, 0.2);
    curve.set_bake_interval(interval.max(last.distance / MAX_BAKED_POINTS) as f32);

    let tilts = tilts(&curve, &points);
    for (&tilt, index) in tilts.iter().zip(0..) {
        curve.set_point_tilt(index, tilt);
    }
    if spline_path.is_closed() && points.len() > 2 {
        let (end, into) = (points.len() as i32 - 1, last.handles[0]);
        if (tilts[0] - tilts[tilts.len() - 1]).abs() < SAME_TILT {
            curve.set_point_in(0, vector3(into));
            curve.remove_point(end);
        } else {
            // A tilt that does not come back to its start does so on a very short last leg.
            curve.set_point_position(end, vector3(last.position + into.clamp_length_max(CLOSING_LEG)));
        }
        curve.set_closed(true);
    }
    Ok(curve)
}

/// What turns the curve's own frames to the points'. A tilt lowers the right edge.
fn tilts(curve: &Gd<Curve3D>, points: &[BezierPoint]) -> Vec<f32> {
    let scale = f64::from(curve.get_baked_length()) / points[points.len() - 1].distance;
    let tilt = |last: &mut f32, point: &BezierPoint| {
        let basis = curve.sample_baked_with_rotation_ex().offset((point.distance * scale) as f32).done().basis;
        let tilt = -point.roll_from((-vec3(basis.col_c())).into(), vec3(basis.col_b()).into());
        *last = nearest_turn(tilt, *last);
        Some(*last)
    };
    points.iter().scan(0.0, tilt).collect()
}
