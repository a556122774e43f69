//! What one driver obeys, and what an edit does to it.

use std::sync::Arc;

use glam::DVec3;
use splineworks_layers::{Lane, Style};
use splineworks_path::Polyline;
use splineworks_roads::{Control, JunctionRules, Light};
use splineworks_testkit::checker::WORKERS;
use splineworks_testkit::driving::CAR;
use splineworks_testkit::streets::*;
use splineworks_testkit::support::*;
use splineworks_traffic::{DriverParameters, Lanes, Traffic};

fn at(x: f64, z: f64) -> DVec3 {
    DVec3::new(x, 0.0, z)
}

/// Each car starts at rest at a place, heading along X for a goal.
fn traffic_on(lanes: &Arc<Lanes>, cars: &[[DVec3; 2]]) -> Traffic {
    let mut traffic = Traffic::default();
    traffic.use_lanes(lanes);
    for (key, &[start, goal]) in (0..).zip(cars) {
        assert!(
            traffic.add(key, [start, DVec3::X], DriverParameters { speed: 0.0, ..CAR }, None)
                && traffic.set_goal(key, Some(goal))
        );
    }
    traffic
}

/// The first car's X and speed after each tick of 0.1 s.
fn run(traffic: &mut Traffic, cars: u64, seconds: u32) -> Vec<[f64; 2]> {
    let tick = |_| {
        traffic.clock += 0.1;
        (0..cars).for_each(|key| _ = traffic.step(key, CAR, 0.1));
        [place(traffic, 0).x, traffic.speed(0).unwrap()]
    };
    (0..10 * seconds).map(tick).collect()
}

fn place(traffic: &Traffic, key: u64) -> DVec3 {
    traffic.frame(key, 0.0).unwrap().translation.as_dvec3()
}

/// The road along X is the lesser. Its mouths are 9 m out.
fn controlled(control: Control) -> Arc<Lanes> {
    let roads =
        vec![road(flat(8.0), &[[-90., 0., 0.], [90., 0., 0.]]), road(flat(9.0), &[[0., 0., -90.], [0., 0., 90.]])];
    Arc::new(Streets::of(roads).marked([0.0; 3], JunctionRules { control, ..JunctionRules::default() }).lanes())
}

#[test]
fn a_driver_keeps_to_the_speed_limit() {
    let style = with_lanes(flat(1.0), &[Lane { speed_limit: 7.0, ..Lane::default() }]);
    let lanes = Arc::new(Streets::of(vec![road(style, &[[0., 0., 0.], [300., 0., 0.]])]).lanes());
    let speeds = run(&mut traffic_on(&lanes, &[[at(0.0, 0.0), at(290.0, 0.0)]]), 1, 20);
    assert_near(speeds.iter().map(|&[_, speed]| speed).fold(0.0, f64::max), 7.0, 1e-9);
}

#[test]
fn a_driver_stops_at_a_stop_line_and_not_at_a_clear_give_way_line() {
    for (control, stops) in [(Control::Stop, true), (Control::GiveWay, false)] {
        let ticks = run(&mut traffic_on(&controlled(control), &[[at(-60.0, 2.0), at(60.0, 2.0)]]), 1, 30);
        assert_eq!(ticks.iter().any(|&[x, speed]| (-14.0..-11.0).contains(&x) && speed < 0.2), stops);
        assert_near(ticks[299][0], 60.0, 0.01);
    }
}

#[test]
fn a_driver_waits_for_green_and_crossing_roads_are_never_green_together() {
    let lanes = controlled(Control::Lights);
    let [west, east, north] = [at(-30.0, 2.0), at(30.0, -2.0), at(-2.0, -30.0)]
        .map(|place| lanes.phase(lanes.nearest(place).unwrap()).unwrap());
    assert!(
        west == east
            && (0..80).all(|second| [west, north].iter().any(|phase| phase.light(second.into()) == Light::Red))
    );
    let ticks = run(&mut traffic_on(&lanes, &[[at(-60.0, 2.0), at(60.0, 2.0)]]), 1, 40);
    let entered = ticks.iter().position(|&[x, _]| x > -11.0).unwrap();
    assert!((200..220).contains(&entered) && west.light(0.1 * entered as f64) == Light::Green, "{entered}");
}

#[test]
fn cars_wait_before_a_junction_that_an_obstacle_would_keep_them_in() {
    let cars = [-30.0, -40.0, -50.0].map(|x| [at(x, 2.0), at(70.0 + x, 2.0)]);
    let mut traffic = traffic_on(&controlled(Control::GiveWay), &cars);
    traffic.set_obstacles(vec![at(20.0, 2.5)]);
    run(&mut traffic, 3, 20);
    assert_near(place(&traffic, 0).x, 13.5, 0.01);
    assert!(place(&traffic, 1).x < -11.0 && place(&traffic, 2).x < -17.0);
    traffic.set_obstacles(Vec::new());
    assert_near(run(&mut traffic, 3, 20)[199][0], 40.0, 0.01);
}

#[test]
fn a_driver_lets_a_car_pass_before_it_changes_lane() {
    let lanes = Arc::new(
        Streets::of(vec![road(Style { lane_counts: [2, 0], ..flat(7.0) }, &[[0., 0., 0.], [300., 0., 0.]])]).lanes(),
    );
    let mut traffic = traffic_on(&lanes, &[[at(20.0, -1.75), at(200.0, 1.75)], [at(18.0, 1.75), at(290.0, 1.75)]]);
    for _ in 0..600 {
        traffic.step(0, DriverParameters { speed: 8.0, ..CAR }, 0.1);
        traffic.step(1, CAR, 0.1);
        let apart = (place(&traffic, 0) - place(&traffic, 1)).abs();
        assert!(apart.x > 6.0 || apart.z > 3.4, "{apart}");
    }
    assert!(place(&traffic, 0).distance(at(200.0, 1.75)) < 0.01);
}

#[test]
fn a_driver_that_is_cut_off_says_so_and_one_whose_road_is_removed_stays() {
    let mut streets = crossroads(|| flat(8.0));
    streets.roads.push(road(flat(8.0), &[[-50., 0., 300.], [50., 0., 300.]]));
    let mut network = streets.road_network();
    let lanes = Arc::new(Lanes::new(&network));
    let mut traffic = traffic_on(&lanes, &[[at(-40.0, 2.0), at(-2.0, 45.0)], [at(-40.0, 302.0), at(40.0, 302.0)]]);
    let apart = road(flat(8.0), &[[0., 0., 20.], [0., 0., 50.]]);
    network.update(streets.rules, &[], vec![(1, Some(apart)), (2, None)], &WORKERS);
    traffic.use_lanes(&Arc::new(lanes.updated(&network)));
    for key in 0..2 {
        assert_eq!([(); 2].map(|()| traffic.step(key, CAR, 0.1).has_lost_route), [true, false]);
        assert_eq!(traffic.goal(key), None);
    }
    assert!(run(&mut traffic, 2, 3)[29][1] > 1.0 && traffic.lane(1).is_none());
    assert!(place(&traffic, 1).distance(at(-40.0, 302.0)) < 1e-3);
}

#[test]
fn an_edit_elsewhere_changes_nothing_for_a_driver() {
    let mut streets = crossroads(|| flat(8.0));
    streets.roads.push(road(flat(8.0), &[[-50., 0., 300.], [50., 0., 300.]]));
    let mut network = streets.road_network();
    let lanes = Arc::new(Lanes::new(&network));
    let mut both =
        [(); 2].map(|()| traffic_on(&lanes, &[[at(-40.0, 2.0), at(-40.0, -2.0)], [at(-20.0, 2.0), at(2.0, -45.0)]]));
    both.iter_mut().for_each(|traffic| _ = run(traffic, 2, 4));
    network.update(streets.rules, &[], vec![(2, None)], &WORKERS);
    both[0].use_lanes(&Arc::new(lanes.updated(&network)));
    assert_eq!(run(&mut both[0], 2, 30), run(&mut both[1], 2, 30));
}

/// Two side roads, 150 m apart, with the drive from the west into the second one banned.
fn with_banned_route() -> Arc<Lanes> {
    let side_road = |x: f32| road(flat(8.0), &[[x, 0., 0.], [x, 0., -100.]]);
    let streets =
        Streets::of(vec![road(flat(8.0), &[[-100., 0., 0.], [250., 0., 0.]]), side_road(0.), side_road(150.)]);
    Arc::new(streets.lanes().banning(&[Polyline::new([at(-30., 0.), at(150., 0.), at(150., -30.)])]))
}

#[test]
fn a_banned_route_closes_neither_of_its_turns_to_others() {
    let lanes = with_banned_route();
    let length = |from, to| lanes.route(from, to).unwrap().length();
    assert_near(length(at(-50., 2.), at(200., 2.)), 250.0, 1.0);
    assert_near(length(at(-2., -50.), at(152., -50.)), 255.0, 8.0);
    assert_near(length(at(148., -50.), at(-50., -2.)), 243.0, 8.0);
    // It turns round at the nearest dead end, which is 100 m away.
    assert_near(length(at(-50., 2.), at(152., -50.)), 445.0, 15.0);
}

#[test]
fn no_driver_takes_a_banned_route() {
    let (mut arrivals, lanes) = (0, with_banned_route());
    for start in 0..20 {
        let mut traffic = traffic_on(&lanes, &[[at(-40. - f64::from(start), 2.), at(152., -50.)]]);
        let has_goal = start == 0 || !traffic.set_goal(0, None);
        let mut places = (0..900).map(|_| {
            traffic.step(0, CAR, 0.1);
            place(&traffic, 0)
        });
        let left_at = places.find(|place| place.z < -20.0 || place.x > 170.0).unwrap();
        assert!(left_at.x < 20.0 || left_at.x > 170.0, "{left_at}");
        arrivals += usize::from(has_goal && places.any(|place| place.distance(at(152., -50.)) < 0.1));
    }
    assert_eq!(arrivals, 1);
}
