//! Sequences, counts, corner pieces, and posts that meet their panels.

use glam::{Affine3A, Quat, Vec2, Vec3};
use splineworks_layers::{Anchor, CurveType, Layer, Order, Placing, Style, TileMode, TilesLayer};
use splineworks_mesh::{Axis, Placement, RawSurface, Template};
use splineworks_path::ControlPoints;
use splineworks_testkit::checker::Built;
use splineworks_testkit::models::{block, line, raw_box, template_of, tiled, tiles, wall_corner};
use splineworks_testkit::ordinary::level_course;
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::roads::circle;
use splineworks_testkit::support::*;

const MODES: [TileMode; 4] = [TileMode::Bend, TileMode::Rigid, TileMode::MultiMesh, TileMode::Scenes];
const CORNER: i64 = -4;
const SECTION: [f32; 2] = [0.4, 3.0];
const YARD: [[f32; 3]; 6] = [[0., 0., 0.], [20., 0., 0.], [20., 0., 8.], [12., 0., 8.], [12., 0., 16.], [0., 0., 16.]];

fn wall(length: f32) -> Template {
    block([SECTION[0], SECTION[1], length])
}

fn linear(layer: TilesLayer) -> Style {
    Style { curve_type: CurveType::Linear, ..tiled(layer) }
}

fn cornered(corner: Template) -> TilesLayer {
    TilesLayer { corner_template: Some(corner), ..tiles(vec![wall(2.0)]) }
}

fn square_corner() -> Template {
    wall_corner(SECTION, [1.0, 1.0], 90.0, Affine3A::IDENTITY)
}

fn bend(degrees: f32, legs: [f32; 2]) -> ControlPoints {
    ControlPoints::through([
        Vec3::Z * legs[0],
        Vec3::ZERO,
        Quat::from_rotation_y(degrees.to_radians()) * Vec3::NEG_Z * legs[1],
    ])
}

fn picks(built: &Built) -> Vec<i64> {
    built.plan.placements.iter().map(|placement| placement.template).collect()
}

fn distances(placements: &[Placement]) -> Vec<f32> {
    placements.iter().map(|placement| (placement.distance * 1e3).round() as f32 / 1e3).collect()
}

/// A mitred wall has the volume of its centre line, and no vertex that is further from that than its mitres reach.
#[track_caller]
fn assert_is_one_wall(style: &Style, course: &ControlPoints, degrees: f32) -> Built {
    let (built, path) = (style.build(course), style.path(course));
    assert_near(built.volume, path.length() * f64::from(SECTION[0] * SECTION[1]), 2e-3);
    let reach = 0.5 * SECTION[0] / (0.5 * degrees.to_radians()).cos();
    assert!(built.positions().all(|position| gap_to(&path, position.with_y(0.0)) < reach + 1e-3), "{degrees}");
    built
}

#[test]
fn a_sequence_repeats_with_each_model_at_its_own_length() {
    let pillar = Template { stretches: false, ..wall(1.0) };
    let unused = Template { weight: 0.0, ..wall(9.0) };
    for mode in MODES {
        let templates = vec![wall(4.0), wall(4.0), unused.clone(), pillar.clone()];
        let built = linear(TilesLayer { mode, order: Order::Sequence, ..tiles(templates) }).build(&line(18.4));
        assert_eq!(picks(&built), [0, 1, 3, 0, 1, 3]);
        assert_eq!(distances(&built.plan.placements), [2.05, 6.15, 8.7, 11.25, 15.35, 17.9]);
    }
}

#[test]
fn a_sequence_closes_on_a_loop_and_starts_again_after_a_corner_piece() {
    let pattern = TilesLayer { order: Order::Sequence, ..tiles(vec![wall(2.0), wall(2.0), wall(1.0)]) };
    for radius in [7.0, 7.3, 7.6, 8.0] {
        assert_eq!(picks(&tiled(pattern.clone()).build(&circle(radius))).len() % 3, 0);
    }
    let built = linear(TilesLayer { corner_template: Some(square_corner()), ..pattern }).build(&bend(90.0, [8.0, 6.0]));
    assert_eq!(picks(&built), [0, 1, 2, 0, CORNER, 0, 1, 2]);
}

#[test]
fn a_count_is_exact_whatever_the_corners_gaps_and_mode() {
    for_seeds(|rng| {
        let mut course = level_course(rng, 2.0);
        course.hidden =
            course.positions.iter().enumerate().map(|(index, _)| u32::from(index == 1 && rng.bool())).collect();
        let layer = TilesLayer {
            count: rng.i64(1..40),
            mode: MODES[rng.usize(..4)],
            anchor: if rng.bool() { Anchor::Joints } else { Anchor::Middle },
            order: if rng.bool() { Order::Sequence } else { Order::Random },
            keep_lengths: rng.bool(),
            keep_size: rng.bool(),
            start_template: rng.bool().then(|| wall(1.0)),
            end_template: rng.bool().then(|| wall(1.0)),
            corner_template: rng.bool().then(square_corner),
            ..tiles(vec![wall(2.0), wall(0.5)])
        };
        let built = linear(layer.clone()).build(&course);
        let all = picks(&built);
        let corners = all.iter().filter(|&&pick| pick == CORNER).count();
        if built.warnings().iter().any(|warning| warning.contains("legs needs a tile")) {
            assert!(layer.count < (all.len() - corners) as i64 && all.len() - corners <= course.positions.len() + 1);
        } else if layer.anchor == Anchor::Middle || corners == 0 {
            assert_eq!((all.len() - corners) as i64, layer.count);
        }
    });
}

#[test]
fn counted_models_are_spaced_out_unless_they_are_bent() {
    let counted = |mode| linear(TilesLayer { count: 4, mode, ..tiles(vec![block([1.0; 3])]) }).build(&line(20.0));
    assert_near(counted(TileMode::Bend).volume, 20.0, 1e-4);
    assert_near(counted(TileMode::Rigid).volume, 4.0, 1e-4);
    assert_eq!(distances(&counted(TileMode::Rigid).plan.placements), [2.5, 7.5, 12.5, 17.5]);
}

#[test]
fn a_corner_piece_of_any_pose_and_angle_makes_one_wall_at_any_corner() {
    for_seeds(|rng| {
        let turn = Quat::from_rotation_y(between(rng, 0.0, 7.0));
        let pose = Affine3A::from_rotation_translation(turn, Vec3::from([0; 3].map(|_| between(rng, -3.0, 3.0))));
        let own = [90.0, 90.0, 45.0, 60.0, 120.0][rng.usize(..5)];
        // A piece that turns back must not be a hook, whose one arm ends beside the other.
        let arms = [0; 2].map(|_| between(rng, if own > 90.0 { 1.3 } else { 0.8 }, 1.6));
        let corner = wall_corner(SECTION, arms, own, pose);
        let degrees = if rng.bool() { own } else { between(rng, 25.0, 140.0) } * if rng.bool() { 1.0 } else { -1.0 };
        let mode = MODES[rng.usize(..2)];
        let mut style = linear(TilesLayer { mode, upright: rng.bool(), ..cornered(corner) });
        style.layers[0].placing.other_side = rng.bool();
        let built = assert_is_one_wall(&style, &bend(degrees, [0; 2].map(|_| between(rng, 1.0, 12.0))), degrees);
        assert_eq!(picks(&built).iter().filter(|&&pick| pick == CORNER).count(), 1);
    });
}

#[test]
fn a_piece_that_fits_is_whole_at_the_inner_and_outer_corners_of_a_loop() {
    let course = closed(&YARD);
    let built = assert_is_one_wall(&linear(cornered(square_corner())), &course, 90.0);
    assert_eq!(picks(&built).len(), 6 + (72 - 12) / 2);
    for mode in [TileMode::MultiMesh, TileMode::Scenes] {
        let built = linear(TilesLayer { mode, ..cornered(square_corner()) }).build(&course);
        assert!(built.mesh.triangles.is_empty(), "none needs a mesh of its own");
        let corners = built.plan.placements.iter().filter(|placement| placement.template == CORNER);
        let places: Vec<Vec3> = corners.map(|placement| placement.transform.translation.into()).collect();
        assert!(
            places.len() == 6 && places.iter().zip(YARD).all(|(place, corner)| place.distance(corner.into()) < 1e-4)
        );
    }
}

#[test]
fn the_arms_share_a_leg_that_is_too_short_for_them_or_for_a_tile_between() {
    for leg in [0.6, 1.5, 2.0, 2.3] {
        let course = course(&[[0., 0., 7.], [0., 0., 0.], [leg, 0., 0.], [leg, 0., -7.]]);
        let built = assert_is_one_wall(&linear(cornered(square_corner())), &course, 90.0);
        assert_eq!(picks(&built), [0, 0, 0, CORNER, CORNER, 0, 0, 0]);
    }
}

#[test]
fn mirrored_walls_on_the_edges_have_their_own_corners() {
    let mut style = linear(cornered(square_corner()));
    style.layers[0].placing = Placing { across: 1.0, mirror: true, ..Placing::default() };
    let built = style.build(&bend(70.0, [12.0, 15.0]));
    assert_near(built.volume, 2.0 * 27.0 * f64::from(SECTION[0] * SECTION[1]), 2e-3);
    assert_eq!(picks(&built).iter().filter(|&&pick| pick == CORNER).count(), 2);
}

#[test]
fn an_upright_corner_on_a_slope_is_sheared_to_meet_its_walls() {
    let course = course(&[[0., -2., 10.], [0., 0., 0.], [10., 3., 0.]]);
    let built = linear(TilesLayer { upright: true, ..cornered(square_corner()) }).build(&course);
    assert_near(built.volume, 20.0 * f64::from(SECTION[0] * SECTION[1]), 0.02);
    let is_on_a_face = |at: Vec3| (at.x.abs() - 0.2).abs().min((at.z.abs() - 0.2).abs()) < 1e-3;
    assert!(built.positions().all(is_on_a_face));
}

#[test]
fn a_tower_stands_square_and_the_walls_run_up_to_it() {
    let built = linear(cornered(block([2.0, 5.0, 2.0]))).build(&bend(90.0, [9.0, 9.0]));
    assert_near(built.volume, 20.0 + 16.0 * f64::from(SECTION[0] * SECTION[1]), 1e-3);
    assert!(built.positions().filter(|at| at.y > 4.0).all(|at| (at.abs() - Vec3::new(1.0, 5.0, 1.0)).length() < 1e-4));
}

#[test]
fn a_corner_piece_takes_the_place_of_a_post_but_not_at_a_gap_or_a_change_of_slope() {
    let posts = TilesLayer { anchor: Anchor::Joints, tile_length: 3.0, ..cornered(block([1.0; 3])) };
    assert_eq!(picks(&linear(posts).build(&bend(90.0, [6.0, 6.0]))), [0, 0, CORNER, 0, 0]);
    let walls = linear(cornered(square_corner()));
    assert!(!picks(&walls.build(&hiding(bend(90.0, [6.0, 6.0]), &[0, 1, 0]))).contains(&CORNER));
    assert!(!picks(&walls.build(&course(&[[0., 0., 6.], [0., 0., 0.], [0., 4., -6.]]))).contains(&CORNER));
}

#[test]
fn posts_stand_at_the_joints_of_their_panels() {
    let posts_over_panels = |spacing: f64, length: f32| {
        let posts = TilesLayer { anchor: Anchor::Joints, tile_length: spacing, ..tiles(vec![block([0.5; 3])]) };
        let style = Style { layers: vec![Layer::new(tiles(vec![wall(4.0)])), Layer::new(posts)], ..Style::default() };
        distances(&style.build(&line(length)).plan.placements[5..])
    };
    assert_eq!(posts_over_panels(8.0, 20.0), [0.0, 8.0, 12.0, 20.0]);
    assert_eq!(posts_over_panels(2.0, 18.5), Vec::from_iter((0..=10).map(|post| (post * 1850) as f32 / 1e3)));
}

/// How many separate things a mesh shows, if what comes within `gap` counts as joined.
fn island_count(built: &Built, gap: f32) -> usize {
    let mut left: Vec<[Vec3; 3]> =
        built.mesh.triangles.iter().map(|&triangle| built.mesh.positions(triangle)).collect();
    let mut count = 0;
    while let Some(first) = left.pop() {
        count += 1;
        let mut reached = vec![first];
        while let Some(own) = reached.pop() {
            reached.extend(
                left.extract_if(.., |other| other.iter().any(|at| own.iter().any(|to| at.distance(*to) < gap))),
            );
        }
    }
    count
}

#[test]
fn a_handrail_is_unbroken_round_a_landing_of_stairs() {
    let with_landing = vec![[0., 0., 4.], [0., 2., 0.], [0., 2., -1.], [2., 2., -1.], [2., 2., 0.], [2., 4., 4.]];
    let turning_at_once = vec![[0., 0., 4.], [0., 2., 0.], [2., 2., 0.], [2., 4., 4.]];
    let quarter_turn = vec![[0., 0., 4.], [0., 2., 0.], [0., 2., -0.7], [0.7, 2., -0.7], [4.7, 4., -0.7]];
    let mut faults = Vec::new();
    for (index, flight) in [with_landing, turning_at_once, quarter_turn].iter().enumerate() {
        for (mode, own_line, upright) in (0..8).map(|case| (MODES[case & 1], case & 2 > 0, case & 4 > 0)) {
            let rails = TilesLayer { mode, own_line, upright, ..tiles(vec![block([0.05, 0.05, 0.5])]) };
            let posts = TilesLayer {
                anchor: Anchor::Joints,
                tile_length: 9.0,
                templates: vec![block([0.05, 0.9, 0.05])],
                ..rails.clone()
            };
            for across in [0.0, 1.0] {
                let on_edge = |layer: &TilesLayer, height| Layer {
                    placing: Placing { across, offset: Vec2::Y * height, ..Placing::default() },
                    ..Layer::new(layer.clone())
                };
                let mut style = Style { layers: vec![on_edge(&rails, 0.9)], width: 1.2, ..linear(rails.clone()) };
                if upright {
                    style.layers.push(on_edge(&posts, 0.0));
                }
                // Whole tiles go up in steps if they are upright.
                let gap = if mode == TileMode::Rigid && upright { 0.45 } else { 0.08 };
                if island_count(&style.build(&course(flight)), gap) != 1 {
                    faults.push(format!(
                        "flight {index}, {mode:?}, own_line {own_line}, upright {upright}, across {across}"
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_chain_hangs_as_a_catenary() {
    let style =
        Style { sag: 0.2, ..tiled(TilesLayer { mode: TileMode::MultiMesh, ..tiles(vec![block([0.02, 0.02, 0.1])]) }) };
    let heights = style.build(&line(10.0)).plan.placements.into_iter().map(|link| link.transform.translation.y);
    assert_near(heights.fold(0.0, f32::min), -2.0, 5e-3);
}

#[test]
fn walls_meet_the_shaft_of_a_pillar_and_not_its_plinth() {
    let plinth = RawSurface { transform: Affine3A::from_translation(Vec3::NEG_Y * 1.9), ..raw_box([1.5, 0.2, 1.5]) };
    let pillar = template_of(&[raw_box([1.0, 4.0, 1.0]), plinth], Axis::MinusZ);
    let built = linear(TilesLayer { order: Order::Sequence, ..tiles(vec![wall(4.0), pillar]) }).build(&line(9.0));
    assert_eq!(distances(&built.plan.placements), [2.0, 4.5, 7.0]);
}

#[test]
fn tiles_of_fixed_size_leave_one_gap_before_a_corner_and_a_smooth_path_says_that_it_has_none() {
    let built = linear(TilesLayer { keep_size: true, ..cornered(square_corner()) }).build(&bend(90.0, [6.0, 3.0]));
    assert_eq!(distances(&built.plan.placements), [1.0, 3.0, 6.0, 8.0]);
    tiled(cornered(square_corner())).build(&bend(90.0, [6.0, 6.0])).assert_warns("curve_type");
}
