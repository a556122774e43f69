//! Routes for pipes, round plain solids.

use glam::{Affine3A, Quat, Vec3, Vec3A};
use splineworks_mesh::Options;
use splineworks_path::{Bounds, ControlPoints};
use splineworks_pipes::{Collider, RouteRules, Router, SolidRole, Solids};
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::routes::*;
use splineworks_testkit::support::*;

const RULES: RouteRules = RouteRules {
    clearance: 0.1,
    step: 0.5,
    hugs_surfaces: false,
    has_diagonals: false,
    min_straight: 0.0,
    fall: 0.0,
    directions: [Vec3::ZERO; 2],
};

fn among(blocks: &[[[f32; 3]; 2]]) -> Solids {
    let mut solids = Solids::within(Bounds { min: Vec3A::splat(-99.0), max: Vec3A::splat(99.0) });
    add_blocks(&mut solids, blocks, SolidRole::Surface);
    solids
}

fn route(ends: [Vec3; 2], rules: RouteRules, solids: Solids) -> Vec<Vec3> {
    let route = Router::new(&bare_pipe(), ends[0], ends[1], &rules).unwrap().find(&solids.into()).unwrap();
    assert_eq!([route[0], route[route.len() - 1]], ends);
    route
}

fn legs(route: &[Vec3]) -> Vec<Vec3> {
    route.windows(2).map(|leg| leg[1] - leg[0]).collect()
}

#[test]
fn a_route_goes_through_the_door_with_its_clearance() {
    let wall = [[[4.0, -99.0, -99.0], [5.0, 99.0, 3.0]], [[4.0, -99.0, 4.2], [5.0, 99.0, 99.0]]];
    let (pipe, ends) = (bare_pipe(), [Vec3::ZERO, Vec3::new(9.1, 0.0, 0.3)]);
    let route = Router::new(&pipe, ends[0], ends[1], &RULES).unwrap().find(&among(&wall).into()).unwrap();
    assert_eq!((route.len(), [route[0], route[3]]), (4, ends));
    assert!(route.windows(2).all(|leg| (leg[1] - leg[0]).cmpne(Vec3::ZERO).bitmask().count_ones() == 1));
    let is_free = |bounds: Bounds| {
        wall.iter().all(|&[min, max]| !(bounds.min.cmplt(max.into()) & bounds.max.cmpgt(min.into())).all())
    };
    assert!(
        pipe.build(&ControlPoints::through(route))
            .positions()
            .map(Vec3A::from)
            .all(|at| is_free(Bounds { min: at - 0.099, max: at + 0.099 }))
    );
}

#[test]
fn a_route_can_start_on_a_wall_hug_the_floor_and_avoid_a_pipe() {
    let room = [[[-99.0; 3], [99.0, 0.0, 99.0]], [[-99.0; 3], [0.0, 99.0, 99.0]]];
    let (pipe, from, to) = (bare_pipe(), Vec3::new(0.0, 2.0, 0.0), Vec3::new(20.0, 2.0, 0.0));
    let router = Router::new(&pipe, from, to, &RULES).unwrap();
    assert_eq!(router.find(&among(&room).into()).unwrap(), [from, to]);
    let (mut solids, other) =
        (among(&room), pipe.spline_path(&course(&[[9.0, 2.0, -5.0], [9.0, 2.0, 5.0]]), &Options::default()));
    router.avoid(&mut solids, &pipe, &other, Affine3A::IDENTITY).unwrap();
    assert!(router.find(&solids.into()).unwrap().len() > 2);
    let hugging = Router::new(&pipe, from, to, &RouteRules { hugs_surfaces: true, ..RULES })
        .unwrap()
        .find(&among(&room).into())
        .unwrap();
    assert!(hugging.windows(2).any(|leg| leg[0].y == 0.5 && leg[1].x - leg[0].x > 18.0), "{hugging:?}");
}

#[test]
fn a_route_goes_the_long_way_rather_than_make_a_leg_too_short_for_its_corners() {
    let router = Router::new(&bare_pipe(), Vec3::NEG_X * 3.0, Vec3::new(3.0, 0.05, 0.02), &RULES).unwrap();
    let route = router.find(&among(&[[[-0.5; 3], [0.5; 3]]]).into()).unwrap();
    assert!(route.windows(2).all(|leg| leg[0].distance(leg[1]) > 0.4), "{route:?}");
}

#[test]
fn a_route_leaves_a_niche_that_is_too_narrow_for_its_clearance() {
    let niche = [-0.45, 0.15].map(|z| [[-1.0, -9.0, z], [0.9, 9.0, z + 0.3]]);
    let ends = [Vec3::ZERO, Vec3::X * 5.0];
    assert_eq!(Router::new(&bare_pipe(), ends[0], ends[1], &RULES).unwrap().find(&among(&niche).into()).unwrap(), ends);
}

#[test]
fn no_route_says_why() {
    let cause = |from: Vec3, blocks: &[[[f32; 3]; 2]]| {
        Router::new(&bare_pipe(), from, Vec3::X * 9.0, &RULES)
            .and_then(|router| router.find(&among(blocks).into()))
            .unwrap_err()
            .cause
    };
    assert!(cause(Vec3::ZERO, &[[[-1.0; 3], [1.0; 3]]]).contains("start is inside"));
    assert!(cause(Vec3::NAN, &[]).contains("finite"));
    assert!(cause(Vec3::ZERO, &[[[4.0, -99.0, -99.0], [5.0, 99.0, 99.0]]]).contains("blocked"));
}

#[test]
fn a_route_cuts_across_at_45_degrees() {
    let legs =
        legs(&route([Vec3::ZERO, Vec3::new(9.0, 0.0, 4.0)], RouteRules { has_diagonals: true, ..RULES }, among(&[])));
    assert_near(legs.iter().map(|leg| leg.length()).sum::<f32>(), 5.0 + 32f64.sqrt(), 1e-4);
    assert_near(legs[0].angle_between(legs[1]).to_degrees(), 45.0, 1e-3);
}

#[test]
fn a_route_keeps_its_least_straight_run() {
    let rules = RouteRules { min_straight: 2.0, ..RULES };
    let legs = legs(&route([Vec3::NEG_X * 3.0, Vec3::X * 3.0], rules, among(&[[[-0.3; 3], [0.3; 3]]])));
    assert!(legs.len() > 2 && legs[1..legs.len() - 1].iter().all(|leg| leg.length() >= 2.6), "{legs:?}");
}

#[test]
fn a_drain_falls_steadily_round_a_wall() {
    let (wall, rules) = ([[[4.0, -99.0, -3.0], [5.0, 99.0, 3.0]]], RouteRules { fall: 0.02, ..RULES });
    // The second has too little height left over for a drop.
    for (height, fall) in [(3.0, 0.02), (0.51, 0.03)] {
        for leg in legs(&route([Vec3::Y * height, Vec3::X * 10.0], rules, among(&wall))) {
            let level = leg.with_y(0.0).length();
            assert!(leg.y < 0.0 && (level == 0.0 || (leg.y / level + fall).abs() < 1e-4), "{leg}");
        }
    }
    let refusal = Router::new(&bare_pipe(), Vec3::ZERO, Vec3::X * 10.0, &rules).unwrap().find(&among(&[]).into());
    assert!(refusal.unwrap_err().cause.contains("0.20 m below"));
}

#[test]
fn a_route_keeps_its_clearance_from_round_and_turned_solids() {
    for_seeds(|rng| {
        let turn = Quat::from_euler(glam::EulerRot::XYZ, between(rng, 0.0, 3.0), between(rng, 0.0, 3.0), 0.0);
        let (mut solids, placed, is_round) = (among(&[]), Affine3A::from_quat(turn), rng.bool());
        let collider = match is_round {
            true => Collider::Round { radius: 1.0, half_height: 2.0, is_rounded: true },
            false => Collider::Box { half_size: Vec3::new(1.0, 2.0, 1.0) },
        };
        solids.add(collider, placed, SolidRole::Surface).unwrap();
        let route =
            route([Vec3::NEG_X * 4.0, Vec3::X * 4.0], RouteRules { has_diagonals: rng.bool(), ..RULES }, solids);
        let gap = |at: Vec3| match (turn.inverse() * at).abs() {
            own if is_round => (own - Vec3::Y * own.y.min(1.0)).length() - 1.0,
            own => (own - Vec3::new(1.0, 2.0, 1.0)).max(Vec3::ZERO).length(),
        };
        let path = bare_pipe().path(&ControlPoints::through(route));
        let samples = (0..400).map(|step| path.frame_at(path.length() * f64::from(step) / 400.0).position.as_vec3());
        let nearest = samples.map(gap).fold(f32::MAX, f32::min);
        assert!((0.199..1.5).contains(&nearest), "{nearest}");
    });
}

#[test]
fn a_route_leaves_and_arrives_along_the_directions_asked_for() {
    let ways = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Z, Vec3::new(-0.6, 0.0, 0.8)];
    for directions in ways.into_iter().flat_map(|start| ways.map(|end| [start, end])) {
        let legs = legs(&route([Vec3::ZERO, Vec3::X * 6.0], RouteRules { directions, ..RULES }, among(&[])));
        let headings: Vec<Vec3> = legs.iter().map(|leg| leg.normalize()).collect();
        assert!(
            headings[0].abs_diff_eq(directions[0], 1e-5) && headings[legs.len() - 1].abs_diff_eq(directions[1], 1e-5)
        );
        assert!(headings.array_windows().all(|[from, to]| (-0.71..0.999).contains(&from.dot(*to))), "{legs:?}");
    }
}
