//! Handles, sharp points, and the curve whose curvature never jumps.

use glam::{Vec3, Vec3A};
use splineworks_layers::{CurveType, RoadLayer, Style};
use splineworks_path::{Attribute, ControlPoints, Path};
use splineworks_testkit::ordinary::level_course;
use splineworks_testkit::random::for_seeds;
use splineworks_testkit::roads::{circle, paved};
use splineworks_testkit::support::*;

const CURVES: [CurveType; 4] = [CurveType::CatmullRom, CurveType::Smooth, CurveType::Rounded, CurveType::Linear];

const ZIGZAG: [[f32; 3]; 5] = [[0., 0., 0.], [0., 0., -20.], [20., 0., -30.], [20., 0., -60.], [0., 0., -70.]];

fn slab(curve_type: CurveType) -> Style {
    Style { curve_type, ..paved(RoadLayer { thickness: 0.3, ..RoadLayer::default() }) }
}

/// As the path arrives at a point and as it leaves.
fn directions(path: &Path, point: usize) -> [Vec3A; 2] {
    [-1e-4, 1e-4].map(|aside| path.frame_at(path.point_distance(point).unwrap() + aside).forward)
}

#[test]
fn two_handles_draw_a_bezier_on_any_curve() {
    let (mut points, out, into) = (course(&ZIGZAG), Vec3::new(0., 2., -8.), Vec3::new(-6., 0., 1.));
    points.set_handles(1, [Vec3::ZERO, out]);
    points.set_handles(2, [into, Vec3::ZERO]);
    let middle = points.positions[1].midpoint(points.positions[2]) + (out + into) * 0.375;
    for style in CURVES.map(slab) {
        assert_near(gap_to(&style.path(&points), middle), 0.0, 1e-3);
        style.build(&points).watertight();
    }
    assert_near(gap_to(&splineworks_pipes::Pipe { sag: 0.1, ..bare_pipe() }.path(&points), middle), 0.0, 1e-3);
    bare_pipe().build(&points).watertight();
}

#[test]
fn a_smooth_curve_carries_on_through_a_lone_handle_unless_the_point_is_sharp() {
    let mut points = course(&ZIGZAG);
    points.set_handles(2, [Vec3::ZERO, Vec3::NEG_Z * 5.0]);
    let sharp = points.clone().with(Attribute::Sharp, [0., 0., 1.]);
    for style in CURVES[..2].iter().copied().map(slab) {
        assert!(directions(&style.path(&points), 2).iter().all(|forward| forward.abs_diff_eq(Vec3A::NEG_Z, 1e-3)));
        assert!(directions(&style.path(&sharp), 2)[0].abs_diff_eq(Vec3A::new(2., 0., -1.).normalize(), 1e-3));
    }
}

#[test]
fn a_sharp_point_is_a_corner_on_any_curve() {
    let points = course(&ZIGZAG).with(Attribute::Sharp, [0., 1.]);
    for style in CURVES.map(slab) {
        let [arriving, leaving] = directions(&style.path(&points), 1);
        assert_near(arriving.dot(leaving), 0.2f64.sqrt(), 1e-3);
        style.build(&points).watertight();
    }
}

#[test]
fn curvature_repeats_on_each_lap_of_a_loop() {
    let path = slab(CurveType::Smooth).path(&ControlPoints { closed: true, ..course(&ZIGZAG) });
    for step in 0..20 {
        let distance = (f64::from(step) + 0.5) / 20.0 * path.length();
        for laps in [-1.0, 2.0] {
            assert_near(path.curvature_at(distance + laps * path.length()), path.curvature_at(distance).into(), 1e-6);
        }
    }
}

#[test]
fn curvature_is_one_over_the_radius() {
    let rounded = Style { corner_radius: 5.0, ..slab(CurveType::Rounded) }.path(&course(&ZIGZAG));
    assert_near(rounded.curvature_at(rounded.point_distance(1).unwrap()), 0.2, 1e-3);
    assert_eq!(rounded.curvature_at(1.0), 0.0);
    let ring = slab(CurveType::Smooth).path(&circle(50.0));
    for step in 0..100 {
        assert_near(ring.curvature_at(f64::from(step) * 3.1), 0.02, 1e-3);
    }
}

#[test]
fn the_smooth_curve_passes_every_point_with_no_jump_in_curvature() {
    for_seeds(|rng| {
        let points = ControlPoints { closed: rng.u8(..4) == 0, ..level_course(rng, 70.0) };
        let path = slab(CurveType::Smooth).path(&points);
        for point in 1..points.positions.len() - 1 {
            let distance = path.point_distance(point).unwrap();
            assert!(path.frame_at(distance).position.as_vec3().abs_diff_eq(points.positions[point], 1e-4));
            let [before, after] = [-1e-6, 1e-6].map(|aside| f64::from(path.curvature_at(distance + aside)));
            assert!(points.closed || (before - after).abs() < 0.1 * after + 2e-3, "{before} and {after}");
        }
    });
}

#[test]
fn a_point_of_the_smooth_curve_moves_two_legs_each_way() {
    let (mut points, style) = (circle(50.0), slab(CurveType::Smooth));
    let before = style.path(&points);
    points.positions[12].y += 3.0;
    let after = style.path(&points);
    let edge = before.point_distance(10).unwrap();
    assert_eq!(before.frame_at(edge - 1.0).position, after.frame_at(edge - 1.0).position);
    assert_ne!(before.frame_at(edge + 6.0).position, after.frame_at(edge + 6.0).position);
}
