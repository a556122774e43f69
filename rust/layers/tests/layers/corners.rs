//! Sharp corners on slopes, upright sweeps, and the choice of the first up.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec3A};
use splineworks_layers::{CurveType, Layer, Placing, RoadLayer, Style, SweepLayer};
use splineworks_path::{Attribute, ControlPoints, FrameMode, Terrain};
use splineworks_testkit::checker::{Built, check};
use splineworks_testkit::corners::*;
use splineworks_testkit::roads::{drape, hills, paved};
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::{outline, square, styled, swept};

/// A level leg, then one that turns by 10 to 140 degrees either way, and climbs or drops.
fn sloped_corners() -> impl Iterator<Item = ControlPoints> {
    let turns = [-140.0, -90.0, -25.0, -10.0, 10.0, 45.0, 90.0, 120.0].map(f32::to_radians);
    turns.into_iter().flat_map(|turn| {
        [-10.0, 1.0, 10.0].map(|rise| {
            let corner = Vec3::NEG_Z * 20.0;
            ControlPoints::through([Vec3::ZERO, corner, corner + Quat::from_rotation_y(turn) * corner + Vec3::Y * rise])
        })
    })
}

#[test]
fn the_legs_of_a_sloped_corner_stay_level() {
    let road = Style { curve_type: CurveType::Linear, ..paved(RoadLayer::default()) };
    for course in sloped_corners() {
        let (built, path) = (road.build(&course), road.path(&course));
        for distance in [1.0, 6.0, 11.0, 29.0, 34.0, 39.0] {
            for across in [0.01, 0.3, 0.99] {
                assert_near(gap_along(&built, path.point_across(distance, across).into(), Vec3::Y), 0.0, 0.011);
            }
        }
    }
}

fn wall(offset: Vec2) -> Style {
    let wall =
        SweepLayer { upright: true, ..SweepLayer::new(outline(&[[-0.2, 0.], [0.2, 0.], [0.2, 2.], [-0.2, 2.]])) };
    let placing = Placing { offset, ..Placing::default() };
    Style { curve_type: CurveType::Linear, layers: vec![Layer { placing, ..Layer::new(wall) }], ..Style::default() }
}

/// Every vertex has another 2 m straight above or below it.
#[track_caller]
fn assert_vertical(built: &Built) {
    let has_twin = |at: Vec3| built.positions().any(|other| (other - at).abs().abs_diff_eq(Vec3::Y * 2.0, 1e-4));
    assert!(built.positions().all(has_twin));
}

#[test]
fn an_upright_wall_is_vertical_and_keeps_its_thickness() {
    for course in sloped_corners().flat_map(|course| [course.clone().with(Attribute::Bank, [0.3, -0.2, 0.4]), course]) {
        let built = wall(Vec2::ZERO).build(&course).watertight();
        assert_vertical(&built);
        assert_near(built.volume, 0.4 * 2.0 * 40.0, 0.01);
        assert_vertical(&wall(Vec2::X * 1.5).build(&course).watertight());
        let lifted = wall(Vec2::Y * 3.0).build(&course);
        assert_near(
            lifted.positions().map(|at| at.y).fold(f32::MAX, f32::min),
            f64::from(3.0 + course.positions[2].y.min(0.0)),
            1e-4,
        );
    }
    let (style, ring) = (wall(Vec2::X), closed(&[[0., 0., 0.], [20., 0., 0.], [20., 0., 20.]]));
    assert_vertical(
        &check(style.plan_along(&drape(&style, &ring, Terrain::default(), hills), &Default::default())).watertight(),
    );
    style
        .build(&course(&[[0., 0., 0.], [9., 0., 0.], [9., 9., 0.]]))
        .watertight()
        .assert_warns("too steep to stay upright");
}

#[test]
fn with_start_up_neither_a_swing_nor_an_added_leg_rolls_what_is_there() {
    for frame_mode in [FrameMode::Level, FrameMode::Transport, FrameMode::PointUp] {
        let style = Style { frame_mode, curve_type: CurveType::Linear, ..swept(square(0.1)) };
        for swing in -30..=30 {
            let end = Quat::from_rotation_z(0.05 * swing as f32) * Vec3::Y * 5.0;
            let course =
                ControlPoints { start_up: Vec3::new(0.0, 0.0, 3.0), ..ControlPoints::through([Vec3::ZERO, end]) };
            assert!(style.path(&course).frame_at(0.0).up.abs_diff_eq(Vec3A::Z, 1e-4));
        }
        for added in [Vec3::X, Vec3::NEG_Z, Vec3::ONE].into_iter().filter(|_| frame_mode != FrameMode::PointUp) {
            let course = ControlPoints {
                start_up: Vec3::X,
                ..ControlPoints::through([Vec3::ZERO, Vec3::Y * 5.0, Vec3::Y * 5.0 + added])
            };
            assert!(style.path(&course).frame_at(4.0).up.abs_diff_eq(Vec3A::X, 1e-4));
        }
    }
}

#[test]
fn markings_run_straight_along_a_taper() {
    for (width_subdivisions, widths) in [(0, [6.0, 12.0]), (3, [6.0, 12.0]), (3, [20.0, 2.0])] {
        let course = course(&[[0., 0., 0.], [0., 0., -20.]]).with(Attribute::Width, widths);
        let built = paved(RoadLayer { width_subdivisions, ..RoadLayer::default() }).build(&course);
        for [a, b, c] in built.mesh.triangles.iter().map(|&triangle| built.mesh.corners(triangle)) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let (at, u) = (from.position.midpoint(to.position), from.uv.x.midpoint(to.uv.x));
                assert_near(at.x, f64::from((u - 0.5) * (widths[0] + (widths[1] - widths[0]) * at.z / -20.0)), 0.03);
            }
        }
    }
}

#[test]
fn a_road_that_banks_into_a_sharp_corner_has_true_tangents() {
    let road = paved(RoadLayer { thickness: 0.3, width_subdivisions: 0, ..RoadLayer::default() });
    let style = Style { curve_type: CurveType::Linear, width: 8.0, auto_bank: 0.3, ..road };
    style.build(&course(&[[0., 0., 0.], [-5.3, 0., 13.7], [10.7, 0., 20.7]])).watertight();
}

#[test]
fn a_curves_tilt_blends_in_its_parameter_and_jumps_at_a_repeated_point() {
    let roll = |frame: splineworks_path::Frame| frame.right().y.atan2(frame.up.y);
    let line = ControlPoints {
        is_curve3d: true,
        handles: vec![[Vec3::ZERO; 2]; 2],
        ..course(&[[0., 0., 0.], [0., 0., -10.]])
    };
    let path = Style::default().path(&line.with(Attribute::Bank, [0.0, 2.0]));
    for t in [0.1, 0.3, 0.5, 0.85] {
        assert_near(roll(path.frame_at(10.0 * t * t * (3.0 - 2.0 * t))), 2.0 * t, 0.02);
    }
    let ring = closed(&[[0., 0., 0.], [20., 0., 0.], [20., 0., 20.], [0., 0., 0.]]);
    for last in [1.0, TAU] {
        let course = ControlPoints { is_curve3d: true, handles: vec![[Vec3::ZERO; 2]; 4], ..ring.clone() }
            .with(Attribute::Bank, [0.0, 0.0, 0.0, last]);
        let style = styled(SweepLayer::new(square(0.1)));
        assert!(!style.build(&course).watertight().warnings().concat().contains("repeats"));
        let path = style.path(&course);
        assert_near(roll(path.frame_at(40.0 + 200f64.sqrt())).abs(), 0.5 * f64::from(last), 1e-3);
        assert_near(roll(path.frame_at(1.0)), 0.0, 1e-5);
    }
}

#[test]
fn a_rail_in_swallowing_turns_keeps_the_straights_between_them() {
    let zigzag = course(&[[0., 0., 0.], [0., 0., -3.], [2., 0., -4.], [90., 0., -4.], [92., 0., -3.], [92., 0., 0.]]);
    let placing = Placing { offset: glam::Vec2::new(5.0, 0.0), ..Placing::default() };
    let rail = SweepLayer { flat_shading: true, ..SweepLayer::new(splineworks_testkit::sweeps::square(0.5)) };
    let style = Style { layers: vec![Layer { placing, ..Layer::new(rail) }], ..Style::default() };
    let built = Style { curve_type: CurveType::Rounded, ..style }.build(&zigzag).watertight();
    assert!(built.volume > 70.0, "{}", built.volume);
}
