//! Levels as people draw them: sharp corners with slope and bank, offsets, tapers and gaps. `CASES=25000` runs
//! 100,000 of them.

use fastrand::Rng;
use glam::Vec2;
use splineworks_layers::{Anchor, Layer, Placing, RoadLayer, Style, SweepLayer, TileMode, TilesLayer};
use splineworks_mesh::Options;
use splineworks_path::{Attribute, ControlPoints, Path, Terrain};
use splineworks_testkit::checker::check;
use splineworks_testkit::corners::gap_along;
use splineworks_testkit::models::{block, tiles};
use splineworks_testkit::ordinary::*;
use splineworks_testkit::outlines::comb;
use splineworks_testkit::random::{between, for_seeds, random_options};
use splineworks_testkit::roads::{drape, hills};
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::outline;

fn beside(rng: &mut Rng) -> Placing {
    let offset = if rng.bool() { Vec2::ZERO } else { Vec2::new(between(rng, -1.0, 1.0), rng.f32()) };
    Placing { offset, across: [0.0, 0.5, 1.0][rng.usize(..3)], mirror: rng.u8(..4) == 0, ..Placing::default() }
}

/// Some are loops, some have a gap, and some lie on hills.
fn any_path(rng: &mut Rng, style: &Style) -> Path {
    let mut course = ControlPoints { closed: rng.u8(..4) == 0, ..level_course(rng, 140.0) };
    course.hide(rng.usize(..3), u32::from(rng.u8(..4) == 0));
    if rng.u8(..5) == 0 { drape(style, &course, Terrain::default(), |at| hills(0.5 * at)) } else { style.path(&course) }
}

#[track_caller]
fn assert_closed(rng: &mut Rng, layer: Layer) {
    let style = style_of(rng, layer);
    let path = any_path(rng, &style);
    let built = check(style.plan_along(&path, &random_options(rng)));
    assert_eq!((built.open_edges(), built.plan.refusals.iter().next()), (0, None));
    assert!(built.volume > 0.0 || built.mesh.triangles.is_empty());
}

#[test]
fn slabs_are_sound() {
    for_seeds(|rng| {
        let (width_subdivisions, crown) = (rng.i64(0..4), if rng.u8(..5) == 0 { 0.1 } else { 0.0 });
        assert_closed(rng, Layer::new(RoadLayer { thickness: 0.3, width_subdivisions, crown, ..RoadLayer::default() }));
    });
}

#[test]
fn walls_and_rails_are_sound() {
    for_seeds(|rng| {
        let (half, height) = (between(rng, 0.02, 0.4), between(rng, 0.1, 2.5));
        let shape = if rng.bool() {
            comb(rng, height).0
        } else {
            outline(&[[-half, 0.], [half, 0.], [half, height], [-half, height]])
        };
        let sweep = SweepLayer { upright: rng.bool(), ..SweepLayer::new(shape) };
        let layer = Layer { placing: beside(rng), ..Layer::new(sweep) };
        assert_closed(rng, layer);
    });
}

#[test]
fn away_from_its_corners_a_road_lies_on_point_across() {
    for_seeds(|rng| {
        let layer = Layer::new(RoadLayer { width_subdivisions: rng.i64(0..4), ..RoadLayer::default() });
        let (style, course) = (style_of(rng, layer), level_course(rng, 100.0));
        let (built, path) = (style.build(&course), style.path(&course));
        let widest = (0..course.positions.len())
            .map(|point| f64::from(course.value(Attribute::Width, point)))
            .fold(style.width, f64::max);
        let is_clear = |distance: f64| {
            (0..course.positions.len())
                .all(|point| point == 0 || (path.point_distance(point).unwrap() - distance).abs() > 1.4 * widest)
        };
        for distance in std::iter::repeat_with(|| rng.f64() * path.length())
            .take(8)
            .filter(|&at| is_clear(at) && built.warnings().is_empty())
        {
            for across in [0.05, 0.4, 0.95] {
                assert_near(
                    gap_along(&built, path.point_across(distance, across).into(), path.frame_at(distance).up.into()),
                    0.0,
                    0.03,
                );
            }
        }
    });
}

#[test]
fn tiles_are_sound_and_keep_their_distance_from_the_path() {
    for_seeds(|rng| {
        let layer = TilesLayer {
            mode: [TileMode::Bend, TileMode::Rigid][rng.usize(..2)],
            anchor: if rng.u8(..4) == 0 { Anchor::Joints } else { Anchor::Middle },
            tile_length: if rng.bool() { 2.0 } else { 0.0 },
            keep_lengths: rng.bool(),
            keep_size: rng.u8(..4) == 0,
            own_line: rng.bool(),
            upright: rng.bool(),
            ..tiles(vec![block([0.1, 1.0, between(rng, 1.0, 2.5)])])
        };
        let placing = Placing { across: [0.0, 0.5, 1.0][rng.usize(..3)], ..Placing::default() };
        let style = style_of(rng, Layer { placing, ..Layer::new(layer) });
        let course = level_course(rng, 140.0);
        let path = style.path(&course);
        let built = check(style.plan_along(&path, &Options::default()));
        assert_eq!(built.open_edges(), 0);
        let spline_path = style.spline_path(&course, &Options::default());
        for tile in &built.plan.placements {
            let (at, offset) = (
                tile.transform.translation.as_dvec3(),
                f64::from((placing.across - 0.5).abs() * path.frame_at(tile.distance).width()),
            );
            let nearest =
                position_at(&spline_path, spline_path.closest_distance(at, Some((tile.distance, 6.0 * offset))));
            // A tile that is not bent lies on a chord of its line.
            assert!(
                nearest.distance(at) > 0.8 * offset - 0.4,
                "{} of {offset} at {}",
                nearest.distance(at),
                tile.distance
            );
        }
    });
}
