//! Lanes and views that follow edits, against those of a fresh network. `CASES=10000` runs that many.

use std::sync::Arc;

use fastrand::Rng;
use glam::DVec3;
use splineworks_layers::Style;
use splineworks_mesh::Options;
use splineworks_roads::{JunctionRules, NetworkRules, RoadKey, RoadNetwork, RoadSource};
use splineworks_testkit::checker::WORKERS;
use splineworks_testkit::railways::railway;
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::streets::*;
use splineworks_testkit::support::*;
use splineworks_traffic::{DriverParameters, Lanes, Traffic};

const ROADS: usize = 10;
const VEHICLES: u64 = 8;
const PARAMETERS: DriverParameters = DriverParameters { speed: 12.0, wheelbase: 2.5, spacing: 6.5, loops: true };

/// A street, a ring road, a main line along X, or a branch off such a line. Round numbers make for exact ties.
fn random_road(rng: &mut Rng) -> RoadSource {
    let mut corner = || [30.0 * rng.i32(-3..=3) as f32, 0.0, 30.0 * rng.i32(-3..=3) as f32];
    let [from @ [x, _, z], to] = [corner(), corner()];
    let line = [-45.0, 45.0][rng.usize(..2)];
    let (lanes, width) = [([1, 1], 7.0), ([2, 2], 12.0), ([1, 0], 4.0)][rng.usize(..3)];
    let style = Style { lane_counts: lanes, ..flat(width) };
    match rng.u8(..9) {
        0 | 1 => road(railway(), &[[-150.0, 0.0, line], [150.0, 0.0, line]]),
        2 | 3 => {
            let ahead = [-100.0, 100.0][rng.usize(..2)];
            road(railway(), &[[x, 0.0, line], [x + ahead, 0.0, line + [-15.0, 15.0][rng.usize(..2)]]])
        }
        4 => {
            let ring = closed(&[from, [x + 60.0, 0.0, z], [x + 60.0, 0.0, z + 60.0], [x, 0.0, z + 60.0]]);
            source(style, &ring, Options::default())
        }
        _ => road(style, &[from, to]),
    }
}

fn random_point(rng: &mut Rng) -> DVec3 {
    DVec3::new(15.0 * f64::from(rng.i32(-6..=6)), 0.0, 15.0 * f64::from(rng.i32(-6..=6)))
}

#[track_caller]
fn assert_same_lanes(kept: &Lanes, fresh: &Lanes, rng: &mut Rng) {
    assert_eq!(kept.count(), fresh.count());
    for lane in 0..fresh.count() {
        let [ours, theirs] = [kept, fresh].map(|lanes| {
            (&lanes.line(lane).points, lanes.next(lane), Vec::from_iter(lanes.yields_to(lane)), lanes.is_track(lane))
        });
        assert_eq!(ours, theirs, "lane {lane}");
    }
    for _ in 0..10 {
        let [from, to] = [random_point(rng), random_point(rng)];
        let [ours, theirs] =
            [kept, fresh].map(|lanes| (lanes.nearest(from), lanes.route(from, to).map(|it| it.points)));
        assert_eq!(ours, theirs, "from {from} to {to}");
    }
}

#[test]
fn updated_lanes_routes_traffic_and_views_are_those_of_a_fresh_network() {
    for_seeds(|rng| {
        let mut roads: Vec<Option<RoadSource>> = (0..ROADS).map(|_| Some(random_road(rng))).collect();
        let mut rules = NetworkRules::default();
        let mut markers = Vec::new();
        let mut network = RoadNetwork::default();
        network.update(rules, &markers, (0..).zip(roads.clone()).collect(), &WORKERS);
        let mut kept = Arc::new(Lanes::default().updated(&network));
        let mut lasting = Traffic::default();
        for round in 0..4 {
            // Several edits may pass before anyone asks for the lanes.
            for _ in 0..rng.usize(1..4) {
                let key = rng.usize(..ROADS);
                match rng.u8(..10) {
                    0 => rules.keeps_left = !rules.keeps_left,
                    1 => {
                        let roundabout_radius = between(rng, 10.0, 15.0).into();
                        let own = JunctionRules { enabled: rng.bool(), roundabout_radius, ..JunctionRules::default() };
                        markers = vec![marker(random_point(rng).into(), own)];
                    }
                    2 | 3 => roads[key] = None,
                    _ => roads[key] = Some(random_road(rng)),
                }
                network.update(rules, &markers, vec![(key as RoadKey, roads[key].clone())], &WORKERS);
            }
            let mut fresh_network = RoadNetwork::default();
            fresh_network.update(rules, &markers, (0..).zip(roads.clone()).collect(), &WORKERS);
            let by_number: Vec<_> = (0..).map_while(|number| network.view(number)).collect();
            assert_eq!(by_number, Vec::from_iter(fresh_network.views()));

            kept = Arc::new(kept.updated(&network));
            let fresh = Arc::new(Lanes::new(&fresh_network));
            assert_same_lanes(&kept, &fresh, rng);

            lasting.use_lanes(&kept);
            lasting.add(round, [random_point(rng), DVec3::X], PARAMETERS, None);
            lasting.set_goal(round, Some(random_point(rng)));
            for key in (0..40).flat_map(|_| 0..=round) {
                lasting.step(key, PARAMETERS, 0.2);
                assert!(lasting.frame(key, 2.5).is_none_or(|frame| frame.is_finite()));
            }

            let mut traffics = [Traffic::default(), Traffic::default()];
            traffics[0].use_lanes(&kept);
            traffics[1].use_lanes(&fresh);
            for key in 0..VEHICLES {
                let place = [random_point(rng), DVec3::X];
                let goal = rng.bool().then(|| random_point(rng));
                let [ours, theirs] =
                    traffics.each_mut().map(|it| (it.add(key, place, PARAMETERS, None), it.set_goal(key, goal)));
                assert_eq!(ours, theirs);
            }
            for key in (0..40).flat_map(|_| 0..VEHICLES) {
                let [ours, theirs] =
                    traffics.each_mut().map(|it| (it.step(key, PARAMETERS, 0.2).has_arrived, it.frame(key, 2.5)));
                assert_eq!(ours, theirs);
            }
        }
    });
}

#[test]
fn an_edit_shares_the_lanes_that_it_does_not_touch_and_leaves_the_old_ones_whole() {
    let mut streets = crossroads(|| flat(8.0));
    streets.roads.push(road(flat(8.0), &[[-50., 0., -200.], [50., 0., -200.]]));
    let mut network = streets.road_network();
    let old = Lanes::new(&network);
    // This comes first from the north, so it shifts every number.
    network.update(streets.rules, &[], vec![(2, None)], &WORKERS);
    let new = old.updated(&network);
    assert_eq!([old.count(), new.count()], [28, 24]);
    assert!((0..24).all(|lane| std::ptr::eq(new.line(lane), old.line(lane + 4))));
    assert_same_lanes(&old, &streets.lanes(), &mut Rng::with_seed(0));
}

#[test]
fn lanes_catch_up_with_another_network_or_after_more_edits_than_are_remembered() {
    let mut streets = crossroads(|| flat(8.0));
    let mut network = streets.road_network();
    let old = Lanes::new(&network);
    streets.roads.push(road(flat(8.0), &[[-50., 0., -200.], [50., 0., -200.]]));
    assert_same_lanes(&old.updated(&streets.road_network()), &streets.lanes(), &mut Rng::with_seed(0));

    network.update(streets.rules, &[], vec![(2, Some(streets.roads[2].clone()))], &WORKERS);
    for absent in 100..1000 {
        network.update(streets.rules, &[], vec![(absent, None)], &WORKERS);
    }
    assert_same_lanes(&old.updated(&network), &streets.lanes(), &mut Rng::with_seed(0));
}
