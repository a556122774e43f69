//! Paths and their frames.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec3, Vec3A};
use splineworks_layers::{CurveType, Style};
use splineworks_path::{Attribute, ControlPoints, Frame, FrameMode, Path};
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::{square, swept};

const CURVES: [CurveType; 3] = [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear];

fn frames(path: &Path) -> Vec<Frame> {
    (0..=2000).map(|step| path.frame_at(path.length() * f64::from(step) / 2000.0)).collect()
}

#[track_caller]
fn assert_no_flip(path: &Path) {
    assert!(frames(path).windows(2).all(|pair| pair[0].up.dot(pair[1].up) > 0.99));
}

fn spiral_ramp() -> ControlPoints {
    ControlPoints::through(
        (0..=24)
            .map(|step| step as f32 * TAU / 12.0)
            .map(|a| Vec3::new(10.0 * a.cos(), a, 10.0 * a.sin()))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn level_frames_keep_the_side_axis_horizontal() {
    let dropping_turn = course(&[[0., 1., 0.], [2.5, 0.5, 0.], [2.5, 0., 2.5]]);
    for (course, curve_type) in
        [spiral_ramp(), dropping_turn].iter().flat_map(|course| CURVES.map(|curve| (course, curve)))
    {
        let styled = Style { curve_type, ..swept(square(0.2)) };
        styled.build(course).watertight();
        assert!(frames(&styled.path(course)).iter().all(|frame| frame.right().y.abs() < 1e-5 && frame.up.y > 0.0));
        let banked = styled.path(&course.clone().with(Attribute::Bank, std::iter::repeat(0.3)));
        assert!(frames(&banked).iter().all(|frame| (frame.right().y / frame.up.y - 0.3f32.tan()).abs() < 1e-4));
    }
}

#[test]
fn transport_on_a_spiral_ramp_rolls_36_degrees_a_turn() {
    let path = Style { frame_mode: FrameMode::Transport, ..Style::default() }.path(&spiral_ramp());
    let roll = |point| {
        path.point_distance(point).map(|at| path.frame_at(at)).map(|frame| frame.right().y.atan2(frame.up.y)).unwrap()
    };
    assert_near((roll(18) - roll(6)).abs().to_degrees(), 35.8, 0.7);
}

#[test]
fn vertical_paths_and_loops_do_not_flip() {
    let around = |step: i32, drift: f32| {
        let angle = step as f32 * TAU / 12.0;
        Vec3::new(drift * angle, 5.0 - 5.0 * angle.cos(), -5.0 * angle.sin())
    };
    let ring = ControlPoints {
        closed: true,
        ..ControlPoints::through((0..12).map(|step| around(step, 0.0)).collect::<Vec<_>>())
    };
    let stunt = ControlPoints::through((0..=12).map(|step| around(step, 0.5)).collect::<Vec<_>>());
    for course in [
        course(&[[0., 0., 0.], [0., 5., 0.]]),
        course(&[[0., 0., 0.], [0., -5., 0.], [5., -8., 0.]]),
        ring.clone(),
        stunt.clone(),
    ] {
        swept(square(0.2)).build(&course).watertight();
        assert_no_flip(&Style::default().path(&course));
    }
    assert!(frames(&Style::default().path(&ring)).iter().all(|frame| frame.right().x > 0.999));
    let stunt = frames(&Style::default().path(&stunt));
    assert!(stunt[1000].up.y < -0.9 && stunt[2000].up.y > 0.9);
}

#[test]
fn a_vertical_stretch_takes_up_the_roll_back_to_level() {
    let stairs = course(&[[0., 0., 0.], [10., 0., 0.], [10., 10., 0.], [10., 10., 10.]]);
    let linear = Style { curve_type: CurveType::Linear, ..swept(square(0.5)) };
    let path = linear.path(&stairs);
    assert_eq!([path.frame_at(5.0).up, path.frame_at(25.0).up], [Vec3A::Y; 2]);
    assert_near(path.frame_at(15.0).up.angle_between(Vec3A::NEG_X), std::f64::consts::FRAC_PI_4, 1e-3);
    assert_near(linear.build(&stairs).watertight().volume, 30.0, 0.01);
    assert_near(Style { frame_mode: FrameMode::Transport, ..linear }.build(&stairs).watertight().volume, 30.0, 1e-4);
}

#[test]
fn a_twisted_loop_closes_in_every_mode() {
    let ring = closed(&[[0., 0., 0.], [4., 0., 0.], [4., 4., 0.], [4., 4., 4.], [0., 1., 3.]]);
    for frame_mode in [FrameMode::Level, FrameMode::Transport, FrameMode::PointUp] {
        for curve_type in CURVES {
            let styled = Style { frame_mode, curve_type, corner_radius: 1.0, ..swept(square(0.2)) };
            let (built, path) = (styled.build(&ring).watertight(), styled.path(&ring));
            assert_near(built.volume / (0.16 * path.length()), 1.0, 0.01);
            if curve_type != CurveType::Linear {
                assert_no_flip(&path);
            }
        }
    }
}

#[test]
fn a_half_twist_is_even_and_keeps_its_rings() {
    let line = course(&[[0., 0., 0.], [0., 0., -10.]]);
    let by_bank = line.clone().with(Attribute::Bank, [0.0, PI]);
    let by_up = ControlPoints { ups: vec![Vec3::Y, Vec3::new(-1e-4, -1.0, 0.0)], ..line };
    for course in [by_bank, by_up] {
        let styled = Style { frame_mode: FrameMode::PointUp, ..swept(square(0.5)) };
        let quarter = styled.path(&course).frame_at(2.5);
        assert!(quarter.right().abs_diff_eq(Vec3A::new(1.0, 1.0, 0.0).normalize(), 1e-3));
        assert_near(styled.build(&course).watertight().volume, 10.0, 0.01);
    }
}

#[test]
fn catmull_rom_has_no_cusp_between_close_points() {
    let course = course(&[[0., 0., 0.], [50., 0., 0.], [50.5, 0., 0.2], [100., 0., 0.]]);
    let path = Style::default().path(&course);
    assert!(frames(&path).iter().all(|frame| frame.forward.x > 0.75));
    for (point, position) in course.positions.iter().enumerate() {
        assert!(path.frame_at(path.point_distance(point).unwrap()).position.distance(position.as_dvec3()) < 1e-6);
    }
}

#[test]
fn distance_is_arc_length() {
    let path = Style::default().path(&course(&[[0., 0., 0.], [9., 1., 0.], [10., 0., 2.], [0., 4., 30.]]));
    for pair in frames(&path).windows(2) {
        assert_near(pair[0].position.distance(pair[1].position) * 2000.0 / path.length(), 1.0, 1e-3);
    }
}

#[test]
fn handles_are_followed_within_a_millimetre() {
    let handles = vec![[Vec3::ZERO; 2], [Vec3::new(-3.0, 2.0, -14.0), Vec3::ZERO]];
    let path = Style::default().path(&ControlPoints {
        is_curve3d: true,
        handles: handles.clone(),
        ..course(&[[0., 0., 0.], [20., 0., 5.]])
    });
    let end = DVec3::new(20.0, 0.0, 5.0);
    for t in (0..=100).map(|step| f64::from(step) / 100.0) {
        let on_curve = (end + handles[1][0].as_dvec3()) * 3.0 * t * t * (1.0 - t) + end * t * t * t;
        assert!(path.frame_at(path.closest_distance(on_curve)).position.distance(on_curve) < 1e-3);
    }
}

#[test]
fn end_directions_are_met_on_every_curve() {
    let course = ControlPoints {
        start_direction: Vec3::Z * 3.0,
        end_direction: Vec3::NEG_Z,
        ..course(&[[0., 0., 0.], [9., 0., 0.]])
    };
    let paths = CURVES.map(|curve_type| Style { curve_type, ..Style::default() }.path(&course));
    for path in paths.iter().chain([&bare_pipe().path(&course)]) {
        let (start, end) = (path.frame_at(0.0), path.frame_at(path.length()));
        assert!(start.forward.abs_diff_eq(Vec3A::Z, 1e-5) && end.forward.abs_diff_eq(Vec3A::NEG_Z, 1e-5));
        assert!(start.position.length() < 1e-6 && end.position.distance(DVec3::X * 9.0) < 1e-6);
    }
}

#[test]
fn searching_near_a_distance_stays_on_that_level() {
    let path = Style::default().spline_path(
        &closed(&[[-9., 0., -9.], [9., 0., 9.], [20., 1., 0.], [9., 3., -9.], [-9., 3., 9.], [-20., 1., 0.]]),
        &Default::default(),
    );
    let (low, high) = (path.closest_distance(DVec3::ZERO, None), path.closest_distance(DVec3::Y * 3.0, None));
    assert!(high - low > 30.0);
    assert_near(path.closest_distance(DVec3::ZERO, Some((high + 4.0, 10.0))), high, 0.1);
    assert_near(path.closest_distance(position_at(&path, 1.0), Some((path.length() - 1.0, 5.0))), 1.0, 1e-3);
}
