//! Lanes of their own kinds and widths, and what junctions make of them.

use std::f64::consts::PI;

use glam::{DVec3, Vec3, Vec4};
use splineworks_layers::{CurveType, Lane, LaneKind, MarkingsLayer, Style};
use splineworks_mesh::Options;
use splineworks_path::{ControlPoints, Warnings};
use splineworks_roads::RoadSource;
use splineworks_testkit::roads::circle;
use splineworks_testkit::streets::*;
use splineworks_testkit::support::*;
use splineworks_traffic::Lanes;

const FORWARD: Lane = Lane {
    kind: LaneKind::Driving,
    width: 3.0,
    backward: false,
    turns: 0,
    speed_limit: 0.0,
    material: splineworks_mesh::MaterialId(0),
    height: 0.0,
};
const BACKWARD: Lane = Lane { backward: true, ..FORWARD };
const RAISED: Lane = Lane { kind: LaneKind::Median, width: 2.0, height: 0.2, material: MEDIAN, ..FORWARD };

fn at(x: f64, z: f64) -> DVec3 {
    DVec3::new(x, 0.0, z)
}

fn along_x(style: Style) -> RoadSource {
    road(style, &[[-150., 0., 0.], [150., 0., 0.]])
}

/// Along X, with a point every 100 m from -150.
fn with_masks(style: Style, hidden_lanes: [u32; 4]) -> RoadSource {
    let points = course(&[-150., -50., 50., 150.].map(|x| [x, 0., 0.]));
    source(style, &ControlPoints { hidden_lanes: hidden_lanes.into(), ..points }, Options::default())
}

fn painted(style: Style) -> Style {
    with_paint(style, MarkingsLayer { crossings: true, dash_gap: 0.0, ..MarkingsLayer::default() })
}

/// Where the lanes lead that follow the junction after a place.
fn exits(lanes: &Lanes, from: DVec3) -> Vec<DVec3> {
    lanes.next(lanes.nearest(from).unwrap()).into_iter().map(|turn| lanes.line(turn).end()).collect()
}

fn gives_way(lanes: &Lanes, from: DVec3) -> bool {
    lanes.next(lanes.nearest(from).unwrap()).into_iter().all(|turn| lanes.yields_to(turn).count() > 0)
}

#[test]
fn the_lanes_give_the_width_the_lines_and_the_traffic() {
    let row = [lane(LaneKind::Parking, 2.0), BACKWARD, RAISED, FORWARD, Lane { width: 4.0, ..FORWARD }];
    let streets = Streets::of(vec![along_x(painted(with_lanes(flat(1.0), &row)))]);
    assert_near(streets.decks().area, 14.0 * 300.0, 0.01);
    assert_near(streets.built(MEDIAN).watertight().volume, 2.0 * 0.3 * 300.0, 0.01);
    let paint = Tops::of(&streets.built(PAINT));
    assert_eq!([-5.0, -2.3, 0.3, 3.0, 1.5, -3.5].map(|z| paint.covers(1.0, z)), [true, true, true, true, false, false]);
    let lanes = streets.lanes();
    for (z, way) in [(-3.5, -1.0), (1.5, 1.0), (5.0, 1.0)] {
        let line = lanes.line(lanes.nearest(at(0.0, z)).unwrap());
        assert_near(line.at(100.0).z, z, 1e-3);
        assert_near(line.direction(100.0).x, way, 1e-6);
    }
}

#[test]
fn a_hidden_lane_tapers_and_only_its_own_side_moves() {
    let streets = Streets::of(vec![with_masks(with_lanes(flat(1.0), &[BACKWARD, FORWARD, FORWARD]), [4, 0, 4, 4])]);
    assert_near(streets.decks().area, 6.0 * 300.0 + 3.0 * 100.0, 1.0);
    let tops = Tops::of(&streets.decks());
    for x in (-145..145).map(f64::from) {
        assert!(tops.covers(x, -4.49) && !tops.covers(x, -4.51), "{x}");
    }
    assert_eq!([-100.0, 0.0, 100.0].map(|x| tops.covers(x, 3.0)), [false, true, false]);
    let route = streets.lanes().route(at(-140.0, 0.0), at(0.0, 3.0)).unwrap();
    assert_near(route.length(), 140.0, 0.5);
}

#[test]
fn a_pocket_takes_the_place_of_a_median_and_no_kerb_moves() {
    let row = [BACKWARD, RAISED, Lane { width: 3.0, ..RAISED }, FORWARD, FORWARD];
    let streets = Streets::of(vec![with_masks(painted(with_lanes(flat(1.0), &row)), [8, 4, 8, 8])]);
    let [decks, median, paint] =
        [streets.decks(), streets.built(MEDIAN), streets.built(PAINT)].map(|built| Tops::of(&built));
    for x in (-145..145).map(|x| f64::from(x) + 0.3) {
        assert_eq!([-7.01, -6.99, 3.99, 4.01].map(|z| decks.covers(x, z)), [false, true, true, false], "{x}");
        // Each taper is 8 times 3 m long.
        let along = ((x.abs() - 38.0) / 24.0).clamp(0.0, 1.0);
        let edge = -2.0 + 3.0 * along * along * (3.0 - 2.0 * along);
        assert!(median.covers(x, edge - 0.25) && !median.covers(x, edge + 0.05) && paint.covers(x, edge + 0.3), "{x}");
    }
}

#[test]
fn lanes_that_cannot_be_built_are_named() {
    let (mut style, mut warnings) = (flat(1.0), Warnings::default());
    style.set_lanes(
        [FORWARD, Lane { width: -1.0, ..FORWARD }, Lane { width: f64::NAN, ..FORWARD }].into_iter(),
        &mut warnings,
    );
    assert_near(style.width, 3.0 + 0.1 + 3.5, 1e-9);
    let causes: Vec<String> = warnings.iter().map(ToString::to_string).collect();
    assert!(causes[0].contains("width of lane 1") && causes[1].contains("width of lane 2"), "{causes:?}");
    let streets = Streets::of(vec![with_masks(with_lanes(flat(1.0), &[BACKWARD, FORWARD]), [3, 3, 67, 3])]);
    assert_near(streets.decks().area, 3.0 * 300.0, 0.01);
}

#[test]
fn a_ramp_merges_into_the_kerb_lane_and_nothing_else() {
    let motorway = along_x(painted(Style { lane_counts: [2, 2], ..flat(15.0) }));
    let ramp =
        road(painted(Style { lane_counts: [1, 0], ..flat(4.0) }), &[[-120., 0., 45.], [-60., 0., 17.], [0., 0., 5.]]);
    let lanes = Streets::of(vec![motorway, ramp]).lanes();
    let ends = exits(&lanes, at(-118.0, 44.0));
    assert_eq!(ends.len(), 1);
    assert_near(ends[0].z, 5.625, 0.01);
    assert!(ends[0].x > -20.0 && gives_way(&lanes, at(-118.0, 44.0)));
}

#[test]
fn no_turn_crosses_a_median_unless_a_lane_is_marked_to() {
    for (turns, count) in [(0, 1), (Lane::LEFT | Lane::STRAIGHT, 2)] {
        let avenue = along_x(with_lanes(flat(1.0), &[Lane { turns, ..BACKWARD }, RAISED, FORWARD]));
        let streets = Streets::of(vec![avenue, road(flat(6.0), &[[0., 0., 60.], [0., 0., 0.]])]);
        assert_eq!(exits(&streets.lanes(), at(1.5, 30.0)).len(), count);
        assert_eq!(Tops::of(&streets.built(MEDIAN)).covers(0.1, 0.1), turns == 0);
    }
}

#[test]
fn a_marked_lane_takes_only_its_turns_and_has_arrows() {
    let row = [BACKWARD, Lane { turns: Lane::LEFT, ..FORWARD }, FORWARD];
    let streets = Streets::of(vec![
        along_x(painted(with_lanes(flat(1.0), &row))),
        road(flat(6.0), &[[0., 0., 60.], [0., 0., -60.]]),
    ]);
    let (lanes, paint) = (streets.lanes(), Tops::of(&streets.built(PAINT)));
    let (left, others) = (exits(&lanes, at(-30.0, 0.0)), exits(&lanes, at(-30.0, 3.0)));
    assert!(left.len() == 1 && left[0].z < -4.5, "{left:?}");
    assert!(others.len() == 2 && others.iter().all(|end| end.z > 0.0), "{others:?}");
    let has_arrow = |z: f64| (-50..-12).any(|x| paint.covers(x.into(), z));
    assert_eq!([0.0, 3.0].map(has_arrow), [true, false]);
}

#[test]
fn a_flush_edge_stays_straight_where_a_road_widens() {
    let narrow = road(flat(7.0), &[[-60., 0., 0.], [0., 0., 0.]]);
    let tops = Tops::of(&Streets::of(vec![narrow, road(flat(10.5), &[[0., 0., 1.75], [60., 0., 1.75]])]).decks());
    for x in (-59..59).map(f64::from) {
        assert!(tops.covers(x, -3.45) && !tops.covers(x, -3.55), "{x}");
    }
}

#[test]
fn a_drawn_ring_has_priority_and_no_crossings() {
    let style = Style { lane_counts: [1, 0], curve_type: CurveType::Smooth, ..painted(flat(5.0)) };
    let mut roads = vec![source(style, &circle(11.0), Options::default())];
    for arm in 0..4 {
        let (sin, cos) = (0.5 * PI as f32 * arm as f32).sin_cos();
        roads.push(road(painted(flat(7.0)), &[[70. * cos, 0., 70. * sin], [11. * cos, 0., 11. * sin]]));
    }
    let streets = Streets::of(roads);
    let (lanes, paint) = (streets.lanes(), Tops::of(&streets.built(PAINT)));
    assert!(gives_way(&lanes, at(40.0, -1.75)) && gives_way(&lanes, at(-40.0, 1.75)));
    assert!(
        (0..628).map(|step| f64::from(step) * 0.01).all(|angle| !paint.covers(10.0 * angle.cos(), 10.0 * angle.sin()))
    );
}

#[test]
fn a_widened_stretch_has_priority_over_a_side_street() {
    let main = with_masks(with_lanes(flat(1.0), &[BACKWARD, BACKWARD, FORWARD, FORWARD]), [9, 0, 9, 9]);
    let lanes = Streets::of(vec![main, road(flat(7.0), &[[0., 0., 60.], [0., 0., -60.]])]).lanes();
    assert!(gives_way(&lanes, at(1.75, 30.0)) && !gives_way(&lanes, at(-20.0, 4.5)));
}

#[test]
fn a_pavement_runs_on_past_a_footpath() {
    let street = along_x(painted(with_pavements(slab(8.0))));
    let path = road(Style { lane_counts: [0, 0], ..slab(1.6) }, &[[0., 0., 40.], [0., 0., 0.]]);
    let pavement = Streets::of(vec![street, path]).built(PAVING);
    assert_near(pavement.watertight().volume, 2.0 * 300.0 * 2.0 * 0.15, 0.01);
}

#[test]
fn a_junction_has_its_roads_colours() {
    let red = |points: &[[f32; 3]]| {
        let colors = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 2];
        source(flat(8.0), &ControlPoints { colors, ..course(points) }, Options::default())
    };
    let decks = Streets::of(vec![red(&[[-50., 0., 0.], [50., 0., 0.]]), red(&[[0., 0., -50.], [0., 0., 50.]])]).decks();
    assert!(decks.mesh.vertices.iter().all(|vertex| vertex.attributes.color == [255, 0, 0, 255]));
}

#[test]
fn a_block_lies_along_the_backs_of_its_pavements() {
    let street = |line: usize| {
        let aside = 60.0 * (line / 2) as f32;
        road(
            with_pavements(slab(8.0)),
            &[-30.0, 90.0].map(|along| if line.is_multiple_of(2) { [along, 0., aside] } else { [aside, 0., along] }),
        )
    };
    let network = Streets::of((0..4).map(street).collect()).road_network();
    let [block] = &network.blocks()[..] else { panic!("there is one block") };
    let corners = block.iter().zip(block.iter().cycle().skip(1));
    // The kerbs' radius is 4 m, and the pavement takes two of those.
    assert_near(0.5 * corners.map(|(a, b)| a.cross(*b).y).sum::<f64>().abs(), 48.0 * 48.0 - 4.0 * (4.0 - PI), 0.2);
    assert!(block.iter().all(|point| (point.y - 0.15).abs() < 1e-4));
    let found = [Vec3::ZERO, Vec3::new(60.0, 0.0, 61.0), Vec3::X * 30.0, Vec3::Y * 9.0]
        .map(|place| network.view_at(place.into()));
    assert_eq!(found, [Some(0), Some(3), None, None]);
}

#[test]
fn a_ramp_that_dives_leaves_no_dent_in_its_motorway() {
    let ramp = road(Style { lane_counts: [1, 0], ..flat(4.0) }, &[[0., 0., 5.], [60., -0.6, 13.], [120., -4., 45.]]);
    let tops = Tops::of(&Streets::of(vec![along_x(Style { lane_counts: [2, 2], ..flat(15.0) }), ramp]).decks());
    let places = (-10..90).flat_map(|x| [-5.6, 1.9, 5.6].map(|z| at(x.into(), z)));
    assert_near(places.map(|place| tops.heights(place)[0].abs()).fold(0.0, f64::max), 0.0, 0.04);
}
