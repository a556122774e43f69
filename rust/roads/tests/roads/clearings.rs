//! Fences, piers and lamps, where they meet roads.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use splineworks_layers::{Anchor, CurveType, GroundLayer, GroundMode, Layer, Placing, Style, TileMode, TilesLayer};
use splineworks_mesh::{Options, Placement, Planner, Position, Recipe};
use splineworks_roads::{RoadNetwork, RoadSource};
use splineworks_testkit::checker::{Built, WORKERS, check};
use splineworks_testkit::models::{block, tiled, tiles};
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::streets::*;
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::{outline, swept};

const GATE: i64 = -3;

fn wall() -> Style {
    swept(outline(&[[-0.1, 0.], [0.1, 0.], [0.1, 1.], [-0.1, 1.]]))
}

fn fence() -> Style {
    let rails = TilesLayer { gap_template: Some(block([0.1, 1.0, 3.0])), ..tiles(vec![block([0.05, 1.0, 2.0])]) };
    let posts = TilesLayer { anchor: Anchor::Joints, tile_length: 2.0, ..tiles(vec![block([0.2, 1.2, 0.2])]) };
    Style { layers: vec![Layer::new(rails), Layer::new(posts)], curve_type: CurveType::Linear, ..Style::default() }
}

fn standing(style: Style, points: &[[f32; 3]]) -> RoadSource {
    RoadSource { is_road: false, ..road(style, points) }
}

fn way(style: Style) -> RoadSource {
    road(style, &[[0., 0., -50.], [0., 0., 50.]])
}

/// The first spline, in a network of them all.
fn first_of(splines: Vec<RoadSource>) -> Built {
    let (path, style) = (splines[0].spline_path.paths().next().unwrap().clone(), splines[0].style.clone());
    let attachments = Streets::of(splines).road_network().attachments(0);
    check(Planner::run(&path, None, Position::alone(&path), &Options::default(), |planner| {
        style.add_to(planner, &attachments)
    }))
}

fn xs<'a>(placements: impl IntoIterator<Item = &'a Placement>) -> Vec<f32> {
    placements.into_iter().map(|placement| (placement.transform.translation.x * 100.0).round() / 100.0).collect()
}

#[test]
fn a_wall_is_capped_at_the_edges_of_a_road_and_its_pavements() {
    let across = || standing(wall(), &[[-20., 0., 0.], [20., 0., 0.]]);
    assert_near(first_of(vec![across(), way(flat(6.0))]).watertight().volume, 34.0 * 0.2, 1e-4);
    let street = way(with_pavements(flat(6.0)));
    let reach = Streets::of(vec![street.clone()]).road_network().road(0).unwrap().0.reach;
    assert_near(first_of(vec![across(), street]).watertight().volume, (34.0 - 2.0 * reach) * 0.2, 1e-4);
}

#[test]
fn a_wall_in_a_heap_with_a_road_is_left_whole_with_a_warning() {
    let coil = |turns: u16| {
        let corner = |step: u16| Vec2::from_angle(f32::from(step)) * 20.0;
        let points = Vec::from_iter((0..6 * turns).map(|step| [corner(step).x, f32::from(step), corner(step).y]));
        let wall = Style { curve_type: flat(6.0).curve_type, ..wall() };
        let warnings = Streets::of(vec![standing(wall, &points), road(flat(6.0), &points)]).warnings_by_road();
        warnings.iter().any(|warning| warning.contains("[0] it lies in a heap with some road"))
    };
    assert!(!coil(10) && coil(200));
}

#[test]
fn what_passes_over_under_or_beside_a_road_or_lies_wholly_in_it_stays() {
    let lines = [
        [[-20., 3., 0.], [20., 3., 0.]],
        [[-20., -2., 0.], [20., -2., 0.]],
        [[3.0, 0., -20.], [3.0, 0., 20.]],
        [[4.0, 0., -20.], [4.0, 0., 20.]],
        [[0., 0., -20.], [0., 0., 20.]],
    ];
    for line in lines {
        assert_near(first_of(vec![standing(wall(), &line), way(with_pavements(flat(6.0)))]).volume, 8.0, 1e-3);
    }
}

#[test]
fn a_fence_gets_a_gate_between_two_posts_at_a_path_and_none_across_a_motorway() {
    let over =
        |width| first_of(vec![standing(fence(), &[[-20., 0., 0.], [20., 0., 0.]]), way(flat(width))]).plan.placements;
    let at_path = over(2.0);
    assert_eq!(xs(at_path.iter().filter(|each| each.template == GATE)), [0.0]);
    assert_eq!(xs(at_path.iter().filter(|each| each.transform.translation.x.abs() < 1.5)), [0.0, -1.2, 1.2]);
    assert!(xs(&over(20.0)).iter().all(|x| x.abs() >= 10.0));
}

#[test]
fn a_layer_that_does_not_keep_clear_runs_through() {
    let style = tiled(tiles(vec![block([0.2, 1.0, 2.0])]));
    let plain = Style {
        layers: vec![Layer::new(TilesLayer { keep_clear: false, ..tiles(vec![block([0.2, 1.0, 2.0])]) })],
        ..style
    };
    assert_near(first_of(vec![standing(plain, &[[-20., 0., 0.], [20., 0., 0.]]), way(flat(6.0))]).volume, 8.0, 1e-3);
}

#[test]
fn piers_and_their_crossheads_step_clear_of_the_road_beneath() {
    let spaced = |size| TilesLayer { mode: TileMode::Rigid, tile_length: 18.0, ..tiles(vec![block(size)]) };
    let under = |layer, placing: Placing| Layer {
        placing: Placing { offset: Vec2::NEG_Y * 2.0, ..placing },
        ..Layer::new(layer)
    };
    let mut bridge = flat(8.0);
    bridge.layers.push(under(spaced([8.0, 1.0, 1.6]), Placing::default()));
    let piers = TilesLayer { reach_ground: true, ..spaced([1.0; 3]) };
    bridge.layers.push(under(piers, Placing { across: 0.8, mirror: true, ..Placing::default() }));
    for (width, expected) in [(40.0, vec![-21.0, 21.0]), (8.0, vec![-18.0, 5.0, 18.0])] {
        let built = first_of(vec![road(bridge.clone(), &[[-27., 7., 0.], [27., 7., 0.]]), way(flat(width))]);
        assert_eq!(xs(&built.plan.placements), expected.repeat(3));
    }
}

#[test]
fn lamps_keep_their_rhythm_through_junctions() {
    let lamps = TilesLayer { mode: TileMode::Rigid, tile_length: 20.0, ..tiles(vec![block([0.2, 5.0, 0.2])]) };
    let mut lit = flat(8.0);
    lit.layers.push(Layer { placing: Placing { across: 1.1, ..Placing::default() }, ..Layer::new(lamps) });
    let side = |x| road(flat(8.0), &[[x, 0., -40.], [x, 0., 40.]]);
    let streets = vec![road(lit, &[[0., 0., 0.], [240., 0., 0.]]), side(60.0), side(140.0), side(200.0)];
    let junctions = Streets::of(streets.clone()).junction_chunks();
    assert!(
        junctions.iter().flat_map(|chunk| &chunk.surfaces).all(|surface| splineworks_testkit::checker::unpack(surface)
            .1
            .max
            .y
            < 1.0)
    );
    let places = xs(&first_of(streets).plan.placements);
    assert!(places.len() == 12 && places.array_windows().all(|[a, b]| (b - a - 20.0).abs() < 1.0), "{places:?}");
}

#[test]
fn the_gaps_after_any_edits_are_those_of_a_fresh_network_and_no_wall_is_in_a_road() {
    for_seeds(|rng| {
        let mut network = RoadNetwork::default();
        let mut splines: Vec<Option<RoadSource>> = vec![None; 6];
        let mut known = vec![Vec::new(); 6];
        for _ in 0..12 {
            let points: Vec<[f32; 3]> =
                (0..2).map(|_| [between(rng, -40.0, 40.0), 0.0, between(rng, -40.0, 40.0)]).collect();
            let source = match rng.u8(..6) {
                0 => None,
                1 | 2 => Some(standing(wall(), &points)),
                3 => Some(road(with_pavements(flat(4.0)), &points)),
                _ => Some(road(flat(4.0), &points)),
            };
            let key = rng.usize(..6);
            splines[key] = source.clone();
            let changed = network.update(Default::default(), &[], vec![(key as u64, source)], &WORKERS);
            let mut fresh = RoadNetwork::default();
            fresh.update(Default::default(), &[], (0..).zip(splines.clone()).collect(), &WORKERS);
            for (other, known) in (0..).zip(&mut known) {
                let now = network.attachments(other).clearings;
                assert_eq!(now, fresh.attachments(other).clearings);
                assert!(now == *known || changed.contains(&other) || other == key as u64);
                *known = now;
            }
        }
        let wall = standing(wall(), &[[-60., 0., 1.], [60., 0., -1.]]);
        let roads: Vec<RoadSource> = splines.into_iter().flatten().filter(|source| source.is_road).collect();
        let paths: Vec<_> = roads.iter().map(|road| Arc::clone(road.spline_path.paths().next().unwrap())).collect();
        for at in first_of([vec![wall], roads].concat()).positions().map(|at| Vec3::new(at.x, 0.0, at.z)) {
            let is_in = |path: &Arc<splineworks_path::Path>| {
                gap_to(path, at) < 1.8 && path.range().grown(-0.01).contains(path.closest_distance(at.as_dvec3()))
            };
            assert!(!paths.iter().any(is_in), "{at}");
        }
    });
}

#[test]
fn a_gate_at_a_corner_stands_straight_across_it() {
    let mut gate_only = fence();
    gate_only.layers = vec![Layer::new(TilesLayer { gap_template: Some(block([0.1, 1.0, 3.0])), ..tiles(Vec::new()) })];
    let built = first_of(vec![standing(gate_only, &[[-9., 0., 9.], [0., 0., 0.], [9., 0., 9.]]), way(flat(2.0))]);
    assert!(built.volume > 0.15 && built.positions().all(|at| (at.z - 1.0).abs() < 0.11));
}

#[test]
fn a_stream_gets_a_culvert_from_one_foot_of_a_roads_fill_to_the_other() {
    let bed = GroundLayer { cross_section: vec![Vec2::new(0.5, -1.0)], ..GroundLayer::default() };
    let culvert = TilesLayer { gap_template: Some(block([1.0, 1.0, 1.0])), ..tiles(Vec::new()) };
    let stream = Style { layers: vec![Layer::new(culvert), Layer::new(bed)], ..Style::default() };
    let length_under = |mode: GroundMode, height: f32| {
        let mut style = flat(6.0);
        style.layers.push(Layer::new(GroundLayer { mode, fill_slope: 45f64.to_radians(), ..GroundLayer::default() }));
        let above = road(style, &[[0., height, -50.], [0., height, 50.]]);
        first_of(vec![standing(stream.clone(), &[[-40., 0., 0.], [40., 0., 0.]]), above]).volume
    };
    // On each side: a shoulder of 1 m, a slope as wide as it is high, and 1 m more.
    assert_near(length_under(GroundMode::CutAndFill, 3.0), 6.0 + 2.0 * 5.0, 1e-3);
    assert_near(length_under(GroundMode::CutAndFill, 8.0), 6.0 + 2.0 * 10.0, 1e-3);
    assert_eq!(length_under(GroundMode::Bridge, 3.0), 0.0);
}

#[test]
fn a_tunnel_has_portals_only_where_its_roof_ends() {
    let portals = |side_road: Style| {
        let ends = Some(block([1.0, 1.0, 0.1]));
        let beams = TilesLayer { anchor: Anchor::Joints, tile_length: 10.0, ..tiles(vec![block([1.0, 0.1, 0.1])]) };
        let mut style = with_roof(flat(8.0));
        style.layers.push(Layer::new(TilesLayer { start_template: ends.clone(), end_template: ends, ..beams }));
        let tunnel = first_of(vec![road(style, &[[-50., 0., 0.], [50., 0., 0.]]), way(side_road)]);
        xs(tunnel.plan.placements.iter().filter(|placement| placement.template < 0))
    };
    assert_eq!(portals(with_roof(flat(8.0))), [-50.0, 50.0]);
    assert_eq!(portals(flat(8.0)), [-50.0, -9.0, 9.0, 50.0]);
}
