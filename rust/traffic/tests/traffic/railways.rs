//! Turnouts, diamonds and level crossings, and the trains that use them.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use splineworks_layers::Style;
use splineworks_mesh::Options;
use splineworks_roads::{JunctionKind, JunctionView, NetworkBuild, RoadSource};
use splineworks_testkit::checker::{WORKERS, decode_surface};
use splineworks_testkit::railways::*;
use splineworks_testkit::streets::*;
use splineworks_testkit::support::*;
use splineworks_traffic::{DriverParameters, Traffic};

const CARRIAGE: DriverParameters = DriverParameters { speed: 10.0, wheelbase: 8.0, spacing: 12.0, loops: true };

fn track(points: &[[f32; 3]]) -> RoadSource {
    road(railway(), points)
}

/// A branch of 1 in 9 leaves the X axis at the origin, on an arc of 190 m towards `side` times Z.
fn branch(side: f32) -> [[f32; 3]; 3] {
    let tangent = 190.0 * (0.5 * (1f32 / 9.0).atan()).tan() + 0.001;
    [[0., 0., 0.], [tangent, 0., 0.], [tangent + 135.0, 0., side * 15.0]]
}

fn turnout(side: f32) -> Streets {
    Streets::of(vec![track(&[[-150., 0., 0.], [150., 0., 0.]]), track(&branch(side))])
}

/// The same place drawn in each way: either hand, either direction, with a kink, and as three ends.
fn turnouts() -> Vec<(Streets, f64)> {
    let mut backwards = branch(1.0);
    backwards.reverse();
    let main = || track(&[[150., 0., 0.], [-150., 0., 0.]]);
    let ends = [track(&[[-150., 0., 0.], [0.; 3]]), track(&[[150., 0., 0.], [0.; 3]]), track(&branch(1.0))];
    let others = [vec![main(), track(&backwards)], vec![main(), track(&[[0., 0., 0.3], [145., 0., 15.]])], ends.into()];
    [(turnout(1.0), 1.0), (turnout(-1.0), -1.0)].into_iter().chain(others.map(|it| (Streets::of(it), 1.0))).collect()
}

fn kinds(streets: &Streets) -> Vec<(JunctionKind, usize)> {
    streets.road_network().views().map(|view| (view.kind, view.arms.len())).collect()
}

/// Traffic with three carriages whose middles are 12 m apart, heading along X. The first is at `front`.
fn train(streets: &Streets, front: f64) -> (Traffic, JunctionView) {
    let mut traffic = Traffic::default();
    traffic.use_lanes(&Arc::new(streets.lanes()));
    for key in 0..3 {
        assert!(traffic.add(key, [DVec3::X * (front - 12.0 * key as f64), DVec3::X], CARRIAGE, None));
    }
    (traffic, streets.road_network().views().next().unwrap())
}

/// Returns where the first carriage gets to. They must stay coupled all the way.
#[track_caller]
fn run(traffic: &mut Traffic, speed: f64, seconds: u32) -> Vec3 {
    let (parameters, mut places) = (DriverParameters { speed, ..CARRIAGE }, [Vec3::ZERO; 3]);
    (0..3).for_each(|key| traffic.set_parameters(key, parameters));
    for _ in 0..20 * seconds {
        [1, 0, 2].into_iter().for_each(|key| _ = traffic.step(key, parameters, 0.05));
        places = [0, 1, 2].map(|key| traffic.frame(key, 8.0).unwrap().translation.into());
        places.array_windows().for_each(|[front, rear]| assert_near(front.distance(*rear), 12.0, 0.07));
    }
    places[0]
}

fn throw(traffic: &mut Traffic, view: &JunctionView, to_branch: bool) {
    traffic
        .set_switch(view.lies.iter().flatten().copied().find(|&lie| (Some(lie) != view.usual) == to_branch).unwrap());
}

#[test]
fn track_that_leaves_along_a_tangent_makes_a_sound_turnout_on_one_bed() {
    for (streets, side) in turnouts() {
        assert_eq!((kinds(&streets), streets.warnings_by_road()), (vec![(JunctionKind::Turnout, 3)], Vec::new()));
        [STEEL, TIMBER].into_iter().for_each(|material| assert!(!streets.built(material).mesh.triangles.is_empty()));
        let bed = Tops::of(&streets.built(BALLAST));
        for x in (1..35).map(f64::from) {
            let tops = bed.heights(DVec3::new(x + 0.013, 0.0, side * 0.81));
            assert_eq!(tops.iter().filter(|&&top| top > 0.24).count(), 1, "at {x}: {tops:?}");
        }
    }
}

#[test]
fn a_turnout_has_grooves_for_every_flange_and_check_rails_opposite_its_frog() {
    for side in [1.0, -1.0] {
        let streets = turnout(side as f32);
        let rails = Tops::of(&streets.built(STEEL));
        // The flanges of the main track run 58 mm inside its rails. Before 10 m, the blades decide.
        for (x, z) in (100..400).flat_map(|step| [-0.692, 0.692].map(|z| (0.1 * f64::from(step), z))) {
            assert!(!rails.covers(x, z), "a flange meets steel at {x}, {z}");
        }
        let frog = (2.0 * 190.0 * 2.0 * HALF_GAUGE).sqrt();
        assert!(
            rails.covers(frog, -side * (HALF_GAUGE - 0.116)) && !rails.covers(frog - 5.0, -side * (HALF_GAUGE - 0.116))
        );
        assert!(rails.covers(frog + 1.0, side * (HALF_GAUGE - 0.116)), "a wing rail");
        assert!((1..600).all(|step| rails.covers(0.1 * f64::from(step) + 0.003, -side * HALF_GAUGE)), "the stock rail");
        let timbers = streets.built(TIMBER).mesh;
        let longest =
            timbers.triangles.iter().map(|&it| timbers.positions(it)).map(|[a, b, c]| a.distance(b).max(a.distance(c)));
        assert_near(longest.fold(0.0, f32::max), 5.0, 0.15);
    }
}

#[test]
fn one_blade_is_closed_for_each_branch_and_the_other_stands_off_inward() {
    for (streets, _) in turnouts() {
        let mut build = NetworkBuild::default();
        build.update(&streets.road_network().junctions(), &WORKERS, |chunk| chunk);
        let blades = build.blades().next().unwrap().1;
        assert!(blades.len() == 2 && blades[0].closed_for != blades[1].closed_for);
        for blade in blades {
            let mesh = decode_surface(&blade.chunk.surfaces[0]);
            let tip = mesh.vertices.iter().map(|vertex| vertex.position).min_by(|a, b| a.x.total_cmp(&b.x)).unwrap();
            let [closed, open] = [0.0, blade.open_angle].map(|angle| (blade.heel + tip.rotate_y(angle)).z.abs());
            assert_near(closed, HALF_GAUGE - 0.052, 0.025);
            assert_near(closed - open, 0.16, 0.01);
        }
    }
}

#[test]
fn a_train_obeys_the_switch_both_ways_and_stays_coupled() {
    for (streets, side) in turnouts() {
        let (mut traffic, view) = train(&streets, -30.0);
        assert!(run(&mut traffic, 10.0, 10).abs_diff_eq(Vec3::X * 70.0, 0.01));
        throw(&mut traffic, &view, true);
        assert!(run(&mut traffic, -10.0, 10).abs_diff_eq(Vec3::X * -30.0, 0.01));
        // Thrown under the train, it waits for the last carriage.
        run(&mut traffic, 10.0, 4);
        throw(&mut traffic, &view, false);
        assert!(side * f64::from(run(&mut traffic, 10.0, 6).z) > 6.0);
        assert_eq!(traffic.lie(view.usual.unwrap()), view.usual);
        assert_near(run(&mut traffic, 10.0, 20).length(), 146.0, 1.0);
    }
}

#[test]
fn a_train_backs_into_a_branch_and_a_goal_sets_the_switches() {
    let streets = turnout(1.0);
    let (mut traffic, view) = train(&streets, -30.0);
    let goal = DVec3::new(100.5, 0.0, 10.0);
    assert!(traffic.set_goal(0, Some(goal)) && !traffic.set_goal(0, Some(DVec3::X * -100.0)));
    assert!(run(&mut traffic, 10.0, 30).as_dvec3().distance(goal) < 0.1);
    assert_ne!(traffic.setting(view.usual.unwrap()), view.usual);

    traffic.add(9, [DVec3::X * -20.0, DVec3::NEG_X], DriverParameters { speed: -10.0, ..CARRIAGE }, None);
    (0..60).for_each(|_| _ = traffic.step(9, DriverParameters { speed: -10.0, ..CARRIAGE }, 0.1));
    let frame = traffic.frame(9, 8.0).unwrap();
    assert!(frame.translation.z > 3.0 && frame.z_axis.x > 0.99 && traffic.speed(9) == Some(-10.0));
}

#[test]
fn no_route_passes_from_branch_to_branch() {
    for (streets, side) in turnouts() {
        let (lanes, ends) =
            (streets.lanes(), [DVec3::X * -100.0, DVec3::X * 100.0, DVec3::new(100.0, 0.0, side * 10.0)]);
        let routes = [[0, 1], [0, 2], [2, 0], [1, 2], [2, 1]].map(|[from, to]| lanes.route(ends[from], ends[to]));
        assert_eq!(
            routes.map(|route| route.map(|it| (it.length() / 10.0).round())),
            [Some(20.0), Some(20.0), Some(20.0), None, None]
        );
    }
}

#[test]
fn crossing_tracks_make_a_diamond_that_joins_neither_to_the_other() {
    for rise in [15.0, 60.0, 1000.0] {
        let far = Vec3::new(100.0, 0.0, rise).normalize() * 100.0;
        let streets = Streets::of(vec![track(&[[-100., 0., 0.], [100., 0., 0.]]), track(&[(-far).into(), far.into()])]);
        assert_eq!((kinds(&streets), streets.warnings_by_road()), (vec![(JunctionKind::Diamond, 4)], Vec::new()));
        let rails = Tops::of(&streets.built(STEEL));
        assert!((-300..300).all(|step| !rails.covers(0.1 * f64::from(step), 0.692)));
        assert!(streets.lanes().route(DVec3::X * -90.0, far.as_dvec3()).is_none());
    }
}

#[test]
fn a_loop_with_a_passing_loop_can_be_run_round_by_either() {
    let style = Style { corner_radius: 50.0, ..railway() };
    let oval = closed(&[[-150., 0., 0.], [150., 0., 0.], [150., 0., -120.], [-150., 0., -120.]]);
    let passing = track(&[[-90., 0., 0.], [-75., 0., 0.], [-30., 0., 5.], [30., 0., 5.], [75., 0., 0.], [90., 0., 0.]]);
    let streets = Streets::of(vec![source(style, &oval, Options::default()), passing]);
    assert_eq!(kinds(&streets), [(JunctionKind::Turnout, 3); 2]);
    let (mut traffic, view) = train(&streets, 0.0);
    throw(&mut traffic, &view, true);
    // A lap is 754 m.
    assert_near(run(&mut traffic, 10.0, 75).z, 5.0, 0.01);
    assert_near(run(&mut traffic, -10.0, 75).z, 0.0, 0.01);
}

#[test]
fn track_that_ends_square_on_another_is_named() {
    let streets = Streets::of(vec![track(&[[-50., 0., 0.], [50., 0., 0.]]), track(&[[0.; 3], [0., 0., 50.]])]);
    assert!(kinds(&streets).is_empty() && streets.warnings_by_road()[0].contains("over 30 degrees"));
}

#[test]
fn a_road_rises_to_the_rails_and_its_cars_wait_for_the_train() {
    let streets =
        Streets::of(vec![track(&[[-150., 0., 0.], [150., 0., 0.]]), road(flat(6.0), &[[0., 0., -90.], [0., 0., 90.]])]);
    assert_eq!((kinds(&streets), streets.warnings_by_road()), (vec![(JunctionKind::LevelCrossing, 4)], Vec::new()));
    assert_near(Tops::of(&streets.decks()).heights(DVec3::new(0.1, 0.0, 0.7))[0], 0.488, 0.012);
    assert!(streets.lanes().route(DVec3::Z * 50.0, DVec3::X * 50.0).unwrap().at(f64::MAX).x < 3.0);
    let ((mut traffic, _), car) =
        (train(&streets, -60.0), DriverParameters { wheelbase: 2.5, spacing: 6.5, ..CARRIAGE });
    traffic.add(9, [DVec3::new(1.5, 0.0, 60.0), DVec3::NEG_Z], car, None);
    let mut furthest = f32::MAX;
    for _ in 0..400 {
        (0..3).for_each(|key| _ = traffic.step(key, CARRIAGE, 0.05));
        traffic.step(9, car, 0.05);
        let places = [0, 1, 2, 9].map(|key| traffic.frame(key, 0.0).unwrap().translation);
        assert!(places[..3].iter().all(|carriage| carriage.distance(places[3]) > 8.0));
        furthest = furthest.min(places[3].z);
    }
    assert!(furthest < -10.0);
}

#[test]
fn no_car_queues_on_a_level_crossing() {
    let streets = Streets::of(vec![
        track(&[[-150., 0., 0.], [150., 0., 0.]]),
        road(flat(6.0), &[[0., 0., -34.], [0., 0., 150.]]),
        road(flat(6.0), &[[-60., 0., -34.], [60., 0., -34.]]),
    ]);
    let (mut traffic, car) = (Traffic::default(), DriverParameters { wheelbase: 2.5, spacing: 6.5, ..CARRIAGE });
    traffic.use_lanes(&Arc::new(streets.lanes()));
    for key in 0..6 {
        traffic.add(key, [DVec3::new(1.5, 0.0, 30.0 + 12.0 * key as f64), DVec3::NEG_Z], car, None);
    }
    let place = |traffic: &Traffic, key| traffic.frame(key, 0.0).unwrap().translation.z;
    for _ in 0..800 {
        // The first keeps moving until the others are committed, and then breaks down.
        let first = DriverParameters { speed: if place(&traffic, 0) < -22.0 { 0.0 } else { car.speed }, ..car };
        (0..6).for_each(|key| _ = traffic.step(key, if key == 0 { first } else { car }, 0.05));
    }
    let places = Vec::from_iter((0..6).map(|key| place(&traffic, key)));
    assert!(places[0] < -22.0 && places.iter().all(|z| z.abs() > 4.0), "{places:?}");
}
