//! Posts, panels of their own lengths and on their own lines, and the gaps that control points make.

use glam::{Quat, Vec3, Vec3A};
use splineworks_layers::{Anchor, CurveType, Layer, Placing, RoadLayer, Style, SweepLayer, TileMode, TilesLayer};
use splineworks_mesh::{Options, Placement, Template};
use splineworks_path::{Attribute, ControlPoints, Interval};
use splineworks_testkit::checker::check;
use splineworks_testkit::live::{Live, independent};
use splineworks_testkit::models::{block, deformed, line, tiled, tiles};
use splineworks_testkit::roads::{circle, paved};
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::{square, swept};

const MODES: [TileMode; 4] = [TileMode::Bend, TileMode::Rigid, TileMode::MultiMesh, TileMode::Scenes];

const YARD: [[f32; 3]; 4] = [[0., 0., 0.], [10., 0., 0.], [10., 0., 10.], [0., 0., 10.]];

fn spaced(mode: TileMode) -> TilesLayer {
    TilesLayer { mode, tile_length: 2.0, ..tiles(vec![block([0.1, 1.0, 0.1])]) }
}

fn posts() -> TilesLayer {
    TilesLayer { anchor: Anchor::Joints, ..spaced(TileMode::Bend) }
}

fn on_both_edges(layer: TilesLayer, width: f64) -> Style {
    let placing = Placing { across: 1.0, mirror: true, ..Placing::default() };
    Style {
        layers: vec![Layer { placing, ..Layer::new(layer) }],
        width,
        curve_type: CurveType::Linear,
        ..Style::default()
    }
}

fn linear(style: Style) -> Style {
    Style { curve_type: CurveType::Linear, ..style }
}

fn placed(style: &Style, course: &ControlPoints) -> Vec<Placement> {
    style.build(course).plan.placements
}

fn origin(placement: &Placement) -> Vec3 {
    placement.transform.translation.into()
}

fn count_at(placements: &[Placement], place: impl Into<Vec3> + Copy) -> usize {
    placements.iter().filter(|each| origin(each).distance(place.into()) < 1e-3).count()
}

#[test]
fn no_tile_on_an_edge_stands_in_the_road() {
    for turn in [-130.0, -90.0, 40.0, 90.0].map(f32::to_radians) {
        let corner = Vec3::NEG_Z * 20.0;
        let course = ControlPoints::through([Vec3::ZERO, corner, corner + Quat::from_rotation_y(turn) * corner]);
        for (mode, own_line, curve_type) in MODES.into_iter().flat_map(|mode| {
            [
                (mode, false, CurveType::Linear),
                (mode, true, CurveType::Linear),
                (mode, false, CurveType::Rounded),
                (mode, true, CurveType::Rounded),
            ]
        }) {
            for layer in [spaced(mode), TilesLayer { mode, ..tiles(vec![block([0.1, 1.0, 2.0])]) }] {
                let style =
                    Style { curve_type, corner_radius: 1.0, ..on_both_edges(TilesLayer { own_line, ..layer }, 8.0) };
                let (built, path) = (style.build(&course), style.path(&course));
                assert!(built.plan.placements.len() > 24);
                let nearest = built
                    .positions()
                    .chain(built.plan.placements.iter().map(origin))
                    .map(|at| gap_to(&path, at.with_y(0.0)))
                    .fold(9.0, f32::min);
                assert!(nearest > 3.7, "{nearest} {turn} {mode:?} {own_line} {curve_type:?}");
            }
        }
    }
}

#[test]
fn each_template_keeps_its_length() {
    for (mode, keep_size) in MODES.into_iter().flat_map(|mode| [(mode, false), (mode, true)]) {
        let layer = TilesLayer {
            mode,
            keep_size,
            keep_lengths: true,
            start_template: Some(block([1.0, 1.0, 0.5])),
            ..tiles(vec![block([1.0, 1.0, 4.0])])
        };
        let distances: Vec<f64> = placed(&tiled(layer), &line(24.5)).iter().map(|tile| tile.distance).collect();
        assert_eq!(distances, [0.25, 2.5, 6.5, 10.5, 14.5, 18.5, 22.5]);
    }
    let lengths = [1.0, 3.0, 0.5];
    let mixed = TilesLayer {
        keep_lengths: true,
        end_template: Some(block([1.0, 1.0, 0.5])),
        ..tiles(vec![block([1.0; 3]), block([1.0, 1.0, 3.0])])
    };
    let built = tiled(mixed).build(&line(100.0)).watertight();
    assert_near(built.volume, 100.0, 1e-3);
    for pair in built.plan.placements.windows(2) {
        let halves: f64 =
            pair.iter().map(|tile| 0.5 * lengths[if tile.template < 0 { 2 } else { tile.template as usize }]).sum();
        assert_near((pair[1].distance - pair[0].distance) / halves, 1.0, 0.016);
    }
}

#[test]
fn tiles_are_spaced_and_turned_along_their_own_line() {
    let style = Style {
        curve_type: CurveType::CatmullRom,
        ..on_both_edges(TilesLayer { own_line: true, ..spaced(TileMode::Rigid) }, 10.0)
    };
    let all = placed(&style, &circle(10.0));
    assert_eq!(all.len(), 16 + 47);
    for pair in all[..16].windows(2).chain(all[16..].windows(2)) {
        assert_near(origin(&pair[0]).distance(origin(&pair[1])), 2.0, 0.06);
        assert_near(pair[0].transform.z_axis.dot(pair[0].transform.translation.normalize()), 0.0, 0.02);
    }
    for tile in placed(&style, &line(10.0).with(Attribute::Width, [2.0, 10.0])) {
        let edge = Vec3A::new(4f32.copysign(origin(&tile).x), 0.0, -10.0).normalize();
        assert!((-tile.transform.z_axis).abs_diff_eq(edge, 1e-4));
        assert_near(-origin(&tile).z, tile.distance, 1e-4);
    }
}

#[test]
fn posts_stand_once_on_each_end_and_corner() {
    let ell = course(&[[0., 0., 0.], [0., 0., -7.], [0.4, 0., -7.], [0.4, 3., -11.]]);
    for (mode, course) in MODES.into_iter().flat_map(|mode| [(mode, ell.clone()), (mode, closed(&YARD))]) {
        let style = linear(tiled(TilesLayer { mode, ..posts() }));
        for options in [Options::default(), independent(5.0)] {
            let all = check(Live::new(style.clone(), options).fresh(&course).plan()).plan.placements;
            assert!(course.positions.iter().all(|&point| count_at(&all, point) == 1));
            assert_eq!(all.len(), if course.closed { 20 } else { 9 });
        }
    }
    let beside = placed(&on_both_edges(TilesLayer { own_line: true, ..posts() }, 4.0), &closed(&YARD));
    assert_eq!(beside.len(), 4 * 3 + 4 * 7);
    assert!(
        [[-2., 0., -2.], [2., 0., 2.], [12., 0., 12.], [8., 0., 2.]]
            .iter()
            .all(|&corner| count_at(&beside, corner) == 1)
    );
}

#[test]
fn panels_meet_at_the_posts_and_a_gate_fills_their_gap() {
    let panels = TilesLayer { gap_template: Some(block([0.1, 1.0, 1.0])), ..tiles(vec![block([0.1, 1.0, 2.0])]) };
    let style = Style {
        layers: vec![Layer::new(panels), Layer { mask: 2, ..Layer::new(posts()) }],
        ..linear(Style::default())
    };
    let course = hiding(course(&[[0., 0., 0.], [4.9, 0., 0.], [8., 0., 0.], [12.9, 0., 0.], [12.9, 0., 4.9]]), &[0, 3]);
    let built = style.build(&course).watertight();
    let (panels, posts) = built.plan.placements.split_at(7);
    assert_eq!(panels.iter().map(|panel| panel.template).collect::<Vec<_>>(), [0, 0, -3, 0, 0, 0, 0]);
    for (panel, posts) in panels.iter().zip(posts.windows(2)) {
        assert_near(panel.distance, posts[0].distance.midpoint(posts[1].distance), 1e-9);
    }
    assert_near(built.volume, 0.1 * 17.8 + 0.01 * 8.0, 1e-4);
}

#[test]
fn a_hidden_layer_loses_just_those_legs() {
    let slab = Style { width: 1.0, ..paved(RoadLayer { thickness: 1.0, ..RoadLayer::default() }) };
    for style in [swept(square(0.5)), slab, tiled(tiles(vec![block([1.0; 3])]))].map(linear) {
        for (masks, closed) in
            (0..15).flat_map(|legs| [false, true].map(|closed| ([0, 1, 2, 3].map(|leg| 2 | legs >> leg & 1), closed)))
        {
            let course = ControlPoints { closed, ..hiding(course(&YARD), &masks) };
            let shown = masks[..3 + usize::from(closed)].iter().filter(|&&mask| mask == 2).count();
            for options in
                [Options::default(), Options { division: chunks(3.0), ..Options::default() }, independent(5.0)]
            {
                let built = check(Live::new(style.clone(), options).fresh(&course).plan());
                assert_eq!(built.open_edges(), 0);
                assert_near(built.volume, 10.0 * shown as f64, 1e-3);
            }
        }
    }
    let middle = hiding(course(&[[0., 0., 0.], [3., 0., 0.], [5., 0., 0.], [9., 0., 0.]]), &[0, 1]);
    assert_near(deformed(block([1.0; 3]), 0.0, Interval::UNIT).build(&middle).area, 4.0 * 7.0 + 2.0, 1e-4);
}

#[test]
fn a_loop_with_a_gap_has_no_caps_at_its_seam() {
    let style = Style {
        layers: vec![Layer::new(SweepLayer::new(square(0.5)))],
        curve_type: CurveType::Rounded,
        ..Style::default()
    };
    for masks in [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]] {
        let course = hiding(closed(&YARD), &masks);
        assert_near(style.build(&course).watertight().area, 3.0 * style.path(&course).length() + 2.0, 0.05);
    }
}

#[test]
fn a_panel_that_is_long_in_x_is_named_but_a_plank_is_not() {
    let warnings = |model| tiled(tiles(vec![model])).build(&line(4.0)).warnings();
    assert!(warnings(block([2.0, 1.0, 0.1]))[0].contains("forward_axis of +X"));
    assert!(
        warnings(block([2.0, 0.05, 0.2])).is_empty()
            && warnings(Template { length: 1.0, ..block([2.0, 1.0, 0.1]) }).is_empty()
    );
}
