//! Standing on a segmented path, and travelling along it.

use glam::{DVec3, Vec2, Vec3, Vec3A};
use splineworks_layers::{CurveType, Style};
use splineworks_mesh::Options;
use splineworks_path::Passing::{End, Point};
use splineworks_path::{ControlPoints, Division, Mount, Passing, SegmentedPath};
use splineworks_testkit::roads::circle;
use splineworks_testkit::support::*;

const CENTRED: Mount = Mount { across: 0.5, offset: Vec2::ZERO, wheelbase: 0.0 };

fn line() -> SegmentedPath {
    Style::default().spline_path(&course(&[[0., 0., 0.], [0., 0., -4.], [0., 0., -10.]]), &Options::default())
}

fn journey(spline_path: &SegmentedPath, from: f64, by: f64, loops: bool) -> (f64, Vec<Passing>) {
    let mut passed = Vec::new();
    (spline_path.travel(from, by, loops, |passing| passed.push(passing)), passed)
}

#[test]
fn a_rider_stands_across_the_strip_and_off_it() {
    let frame = line().ride(3.0, &Mount { across: 1.0, offset: Vec2::new(0.5, 1.0), ..CENTRED }).unwrap();
    assert!(frame.translation.abs_diff_eq(Vec3A::new(2.5, 1.0, -3.0), 1e-5));
}

#[test]
fn both_ends_of_a_wheelbase_are_on_the_path() {
    let ring =
        Style { curve_type: CurveType::Smooth, ..Style::default() }.spline_path(&circle(20.0), &Options::default());
    let mount = Mount { wheelbase: 12.0, ..CENTRED };
    let frame = ring.ride(1.0, &mount).unwrap();
    assert_near(frame.translation.length(), (400.0f64 - 36.0).sqrt(), 0.005);
    for z in [-6.0, 6.0] {
        assert_near(frame.transform_point3(Vec3::Z * z).length(), 20.0, 0.005);
    }
    assert!(line().ride(0.0, &mount).unwrap().translation.abs_diff_eq(Vec3A::ZERO, 1e-5));
}

#[test]
fn an_open_path_stops_or_starts_again() {
    assert_eq!(journey(&line(), 0.0, 4.0, false), (4.0, vec![Point(1)]));
    assert_eq!(journey(&line(), 4.0, 9.0, false), (10.0, vec![Point(2), End]));
    assert_eq!(journey(&line(), 10.0, 1.0, false), (10.0, vec![]));
    assert_eq!(journey(&line(), 9.0, 6.0, true), (5.0, vec![Point(2), End, Point(0), Point(1)]));
    assert_eq!(journey(&line(), 5.0, -7.0, true), (8.0, vec![Point(1), Point(0), End, Point(2)]));
    assert!(journey(&line(), 5.0, 1e300, true).1.len() <= 12);
}

#[test]
fn a_lap_passes_each_point_once_in_order() {
    for (curve_type, chunk_length) in
        [(CurveType::CatmullRom, 0.0), (CurveType::Rounded, 0.0), (CurveType::Rounded, 20.0)]
    {
        let options =
            Options { division: Division { chunk_length, is_independent: chunk_length > 0.0 }, ..Options::default() };
        let spline_path = Style { curve_type, ..Style::default() }.spline_path(&circle(20.0), &options);
        for sign in [1.0, -1.0] {
            let (mut distance, mut passed) = (1.0, Vec::new());
            for _ in 0..100 {
                distance =
                    spline_path.travel(distance, sign * spline_path.length() / 100.0, true, |each| passed.push(each));
            }
            assert_eq!(passed.extract_if(.., |passing| *passing == End).count(), 1);
            let order = (0..24).map(|step| Point(if sign > 0.0 { (step + 1) % 24 } else { (24 - step) % 24 }));
            assert_eq!(passed, order.collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_search_with_a_reach_finds_nothing_beyond_it() {
    assert_eq!([2.9, 3.1].map(|reach| line().closest_within(DVec3::new(3.0, 0.0, -5.0), reach)), [None, Some(5.0)]);
    assert_eq!(
        Style::default().spline_path(&ControlPoints::default(), &Options::default()).closest_within(DVec3::ZERO, 1.0),
        None
    );
}

#[test]
fn a_rider_stays_upright_in_a_pipe_that_spirals_down_or_turns_back_overhead() {
    let corner = |step: u32| [[4., 4.], [-4., 4.], [-4., -4.], [4., -4.]][step as usize % 4];
    let spiral: Vec<[f32; 3]> = (0..13).map(|step| [corner(step)[0], -3.0 * step as f32, corner(step)[1]]).collect();
    for points in [&spiral[..], &[[0., 0., 0.], [5., 0., 0.], [5., 3., 0.], [0., 3., 0.]]] {
        let path = bare_pipe().spline_path(&course(points), &Default::default());
        for step in 0..=200 {
            let frame = path.ride(path.length() * f64::from(step) / 200.0, &Mount::default()).unwrap();
            assert!(frame.z_axis.y.abs() > 0.8 || frame.x_axis.y.abs() < 0.01 && frame.y_axis.y > 0.0, "{frame}");
        }
    }
}

#[test]
fn a_rider_beside_the_path_goes_round_a_sharp_corner_by_its_mitre() {
    let style = splineworks_layers::Style {
        curve_type: splineworks_layers::CurveType::Linear,
        width: 4.0,
        ..Default::default()
    };
    let square = [[0., 0., 0.], [10., 0., 0.], [10., 0., 10.], [8., 1., 10.]];
    for (points, across, right) in
        [(course(&square), 0.75, 0.0), (closed(&square), 0.25, 0.0), (course(&square), 0.5, 1.0)]
    {
        let path = style.spline_path(&points, &Default::default());
        let mount = Mount { across, offset: glam::Vec2::X * right, ..Mount::default() };
        let at = |distance: f64| path.ride(path.wrap(distance), &mount).unwrap().translation;
        assert!(
            (0..4000)
                .map(|step| 0.01 * f64::from(step))
                .all(|distance| at(distance).distance(at(distance + 0.01)) < 0.05)
        );
        let inward = if across < 0.5 { -1.0 } else { 1.0 };
        assert!(at(10.0).abs_diff_eq(glam::Vec3A::new(10.0 - inward, 0.0, inward), 1e-4), "{}", at(10.0));
    }
}
