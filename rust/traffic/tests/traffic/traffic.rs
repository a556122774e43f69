//! Lanes, routes and drivers.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::DVec3;
use splineworks_layers::Style;
use splineworks_roads::{ArmRef, JunctionRules};
use splineworks_testkit::streets::*;
use splineworks_testkit::support::*;
use splineworks_traffic::{DriverParameters, Lanes, Traffic};

const PARAMETERS: DriverParameters = DriverParameters { speed: 12.0, wheelbase: 0.0, spacing: 6.5, loops: true };

const AT_REST: DriverParameters = DriverParameters { speed: 0.0, ..PARAMETERS };

fn at(x: f64, z: f64) -> DVec3 {
    DVec3::new(x, 0.0, z)
}

fn length(lanes: &Lanes, from: DVec3, to: DVec3) -> Option<f64> {
    lanes.route(from, to).map(|route| route.length())
}

/// The lane through a junction that a route takes.
fn turn(lanes: &Lanes, from: DVec3, to: DVec3) -> usize {
    let [from, to] = [from, to].map(|point| lanes.nearest(point).unwrap());
    *lanes.next(from).iter().find(|&&turn| lanes.next(turn) == [to]).unwrap()
}

#[test]
fn a_crossroads_has_twelve_turns_and_traffic_keeps_to_its_side() {
    for (keeps_left, side) in [(false, 2.0), (true, -2.0)] {
        let mut streets = crossroads(|| flat(8.0));
        streets.rules.keeps_left = keeps_left;
        let lanes = streets.lanes();
        assert_eq!(lanes.count(), 8 + 12 + 4);
        let eastward = lanes.route(at(-40.0, 0.0), at(40.0, 0.0)).unwrap();
        assert_near(eastward.length(), 80.0, 1e-3);
        assert!(eastward.points.iter().all(|point| (point.z - side).abs() < 1e-3));
        // The mouths are 9 m out, so the turn at the kerb is a quarter circle of 7 m.
        assert_near(length(&lanes, at(-40.0, side), at(-2.0, 20.0 * side)).unwrap(), 62.0 + 3.5 * PI, 0.05);
        // The other lane is reached by turning back at the dead end.
        assert_near(length(&lanes, at(20.0, side), at(20.0, -side)).unwrap(), 52.0 + 2.0 * PI, 0.05);
    }
}

#[test]
fn routes_obey_one_way_roads_and_banned_turns() {
    let mut streets = crossroads(|| flat(8.0));
    streets.roads[1] = road(Style { lane_counts: [1, 0], ..flat(4.0) }, &[[0., 0., -50.], [0., 0., 50.]]);
    let lanes = streets.lanes();
    assert!(length(&lanes, at(-40.0, 2.0), at(0.0, 40.0)).is_some());
    assert_eq!(length(&lanes, at(-40.0, 2.0), at(0.0, -40.0)), None);
    // The arms are north, east, south and west.
    let banned = streets
        .marked([0.0; 3], JunctionRules { banned_turns: vec![[3, 2].map(ArmRef::Number)], ..JunctionRules::default() })
        .lanes();
    assert!(length(&banned, at(-40.0, 2.0), at(0.0, 40.0)).unwrap() > 170.0);
}

#[test]
fn a_route_changes_lane_to_make_its_turn() {
    let lanes = crossroads(|| Style { lane_counts: [2, 2], ..flat(12.0) }).lanes();
    let route = lanes.route(at(-40.0, 4.5), at(1.5, -40.0)).unwrap();
    assert!(route.length() < 85.0 && route.at(0.0).distance(at(-40.0, 4.5)) < 1e-3);
    assert_near(route.at(29.0).z, 1.5, 0.02);
    assert!(route.points.array_windows().all(|&[a, b, c]| (b - a).angle_between(c - b) < 0.2));
}

#[test]
fn every_lane_goes_on_where_the_counts_differ() {
    let wide = road(Style { lane_counts: [3, 1], ..flat(12.0) }, &[[-60., 0., 0.], [0., 0., 0.]]);
    let lanes =
        Streets::of(vec![wide, road(Style { lane_counts: [1, 2], ..flat(9.0) }, &[[0., 0., 0.], [60., 0., 0.]])])
            .lanes();
    for z in [-1.5, 1.5, 4.5] {
        assert!(length(&lanes, at(-5.9, z), at(50.0, 3.0)).unwrap() < 57.0);
    }
    assert!((0..lanes.count()).all(|lane| !lanes.next(lane).is_empty()));
}

#[test]
fn the_lesser_road_and_the_turn_across_traffic_give_way() {
    let lanes = Streets::of(vec![
        road(flat(6.0), &[[0., 0., -50.], [0., 0., 50.]]),
        road(flat(8.0), &[[-50., 0., 0.], [50., 0., 0.]]),
    ])
    .lanes();
    let [main, side] = [turn(&lanes, at(-30.0, 2.0), at(30.0, 2.0)), turn(&lanes, at(1.5, 30.0), at(1.5, -30.0))];
    let (oncoming, across) =
        (turn(&lanes, at(30.0, -2.0), at(-30.0, -2.0)), turn(&lanes, at(30.0, -2.0), at(-1.5, 30.0)));
    let yields = |lane: usize, other: usize| lanes.yields_to(lane).any(|each| each == other);
    assert!(yields(side, main) && yields(side, oncoming) && yields(side, across) && yields(across, main));
    assert_eq!(lanes.yields_to(main).chain(lanes.yields_to(oncoming)).count(), 0);
}

#[test]
fn a_roundabout_is_driven_one_way_round() {
    let lanes = crossroads(|| flat(8.0))
        .marked([0.0; 3], JunctionRules { roundabout_radius: 16.0, ..JunctionRules::default() })
        .lanes();
    let route = lanes.route(at(-40.0, 2.0), at(2.0, -40.0)).unwrap();
    assert!(route.points.iter().all(|point| point.length() > 11.0));
    assert!(route.points.iter().any(|point| point.z > 12.0) && route.points.iter().any(|point| point.x > 12.0));
    assert!(route.points.array_windows().all(|&[a, b, c]| (b - a).angle_between(c - b) < 0.25));
}

#[test]
fn a_driver_stops_at_its_goal_and_another_waits_behind() {
    let mut traffic = Traffic::default();
    traffic.use_lanes(&Arc::new(crossroads(|| flat(8.0)).lanes()));
    for (key, x) in [(0, -30.0), (1, -45.0)] {
        assert!(traffic.add(key, [at(x, 2.0), DVec3::X], AT_REST, None) && traffic.set_goal(key, Some(at(2.0, -40.0))));
    }
    let arrivals: Vec<u64> =
        (0..1200).map(|step| step % 2).filter(|&key| traffic.step(key, PARAMETERS, 0.05).has_arrived).collect();
    assert_eq!(arrivals, [0]);
    assert_near(traffic.frame(0, 0.0).unwrap().translation.z, -40.0, 0.01);
    assert_near(traffic.frame(1, 0.0).unwrap().translation.z, -33.5, 0.05);
}

#[test]
fn wanderers_keep_moving_and_never_touch() {
    let street = |line: usize| {
        let (aside, style) =
            (70.0 * (line / 2) as f32, if line < 2 { Style { lane_counts: [2, 2], ..flat(13.0) } } else { flat(7.0) });
        road(
            style,
            &[-45.0, 185.0].map(|along| if line.is_multiple_of(2) { [along, 0., aside] } else { [aside, 0., along] }),
        )
    };
    let rules = JunctionRules { roundabout_radius: 15.0, ..JunctionRules::default() };
    let streets = Streets::of((0..6).map(street).collect()).marked([70.0, 0.0, 70.0], rules);
    let (lanes, mut traffic) = (Arc::new(streets.lanes()), Traffic::default());
    traffic.use_lanes(&lanes);
    let starts: Vec<_> = (0..lanes.count())
        .map(|lane| lanes.line(lane))
        .filter(|line| line.points.len() == 2 && line.length() > 25.0)
        .collect();
    (0..30).for_each(|key| {
        assert!(traffic.add(key, [starts[key as usize].at(10.0), starts[key as usize].direction(10.0)], AT_REST, None))
    });
    let mut travelled = [0.0; 30];
    for step in 0..6000 {
        if step == 3000 {
            traffic.use_lanes(&Arc::new(streets.lanes()));
        }
        for key in 0..30 {
            traffic.step(key, PARAMETERS, 0.05);
            travelled[key as usize] += 0.05 * traffic.speed(key).unwrap();
        }
        // Each car is two circles a metre wide.
        let frames = (0..30).map(|key| traffic.frame(key, 2.5).unwrap());
        let cars: Vec<_> =
            frames.map(|frame| [-1.1, 1.1].map(|along| frame.translation + frame.z_axis * along)).collect();
        for (first, second) in (0..30).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let gap = cars[first].iter().flat_map(|a| cars[second].map(|b| a.distance(b))).fold(f32::MAX, f32::min);
            assert!(gap > 1.8, "{gap} at step {step}: {:?} {:?}", cars[first], cars[second]);
        }
    }
    assert!(travelled.iter().all(|&metres| metres > 600.0), "{travelled:?}");
}
