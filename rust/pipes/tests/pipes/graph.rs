//! Traces, overlaps, and tees between control points.

use glam::{Affine3A, Vec3};
use splineworks_mesh::{Attachments, Branch, Options, PlacementKind, Planner, Position, Recipe};
use splineworks_pipes::{Conduit, Pipe, Place, Stretch, overlap, trace};
use splineworks_testkit::checker::check;
use splineworks_testkit::kits::branch_of;
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::support::*;

fn pipes(lengths: &[f64], joints: &[[(usize, f64); 2]]) -> Vec<Conduit> {
    let mut all: Vec<Conduit> = lengths.iter().map(|&length| Conduit { length, ..Conduit::default() }).collect();
    for [(own, at), (other, distance)] in joints.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
        all[own].joints.push((at, Place { pipe: other as u64, distance }));
    }
    all
}

fn traced(pipes: &[Conduit], distance: f64) -> Vec<[f64; 4]> {
    let stretches = trace(Place { pipe: 0, distance }, |key| pipes.get(key as usize).cloned());
    stretches.into_iter().map(|Stretch { pipe, from, to, travelled, .. }| [pipe as f64, from, to, travelled]).collect()
}

#[test]
fn liquid_runs_both_ways_and_through_a_tee_until_a_valve_is_shut() {
    let mut all = pipes(&[10.0, 4.0], &[[(0, 7.0), (1, 4.0)]]);
    assert_eq!(traced(&all, 2.0), [[0., 2., 0., 0.], [0., 2., 10., 0.], [1., 4., 0., 5.]]);
    all[0].shut_valves = vec![5.0];
    assert_eq!(traced(&all, 2.0), [[0., 2., 0., 0.], [0., 2., 5., 0.]]);
}

#[test]
fn a_bypass_reaches_the_far_side_of_a_shut_valve_and_fronts_meet_on_a_circuit() {
    let mut all = pipes(&[10.0, 6.0], &[[(0, 3.0), (1, 0.0)], [(0, 7.0), (1, 6.0)]]);
    assert_eq!(traced(&all, 0.0), [[0., 0., 10., 0.], [1., 0., 5., 3.], [1., 6., 5., 7.]]);
    all[0].shut_valves = vec![5.0];
    assert_eq!(traced(&all, 0.0), [[0., 0., 5., 0.], [1., 0., 6., 3.], [0., 7., 5., 9.], [0., 7., 10., 9.]]);
    let ring = Conduit { length: 10.0, is_closed: true, ..Conduit::default() };
    assert_eq!(traced(std::slice::from_ref(&ring), 2.0), [[0., 2., 0., 0.], [0., 2., 7., 0.], [0., 10., 7., 2.]]);
    assert_eq!(traced(&[Conduit { shut_valves: vec![0.0], ..ring }], 8.0), [[0., 8., 0., 0.], [0., 8., 10., 0.]]);
}

#[test]
fn any_joined_pipes_are_filled_once_each_by_the_shortest_way() {
    for_seeds(|rng| {
        let lengths: Vec<f64> = (0..rng.usize(1..12)).map(|_| rng.u32(1..9).into()).collect();
        let mut joints = Vec::new();
        for pipe in 1..lengths.len() {
            for end in [0.0, lengths[pipe]].into_iter().take(rng.usize(1..3)) {
                let host = rng.usize(..pipe);
                joints.push([(pipe, end), (host, (rng.f64() * lengths[host]).round())]);
            }
        }
        let stretches = traced(&pipes(&lengths, &joints), rng.f64() * lengths[0]);
        assert_near(
            stretches.iter().map(|[_, from, to, _]| (to - from).abs()).sum::<f64>(),
            lengths.iter().sum(),
            1e-4,
        );
        let arrival = |(pipe, at): (usize, f64)| {
            let holding =
                stretches.iter().filter(|&&[own, from, to, _]| own == pipe as f64 && (at - from) * (at - to) <= 1e-4);
            holding.map(|[_, from, _, travelled]| travelled + (at - from).abs()).fold(f64::MAX, f64::min)
        };
        joints.into_iter().for_each(|[one, other]| assert_near(arrival(one), arrival(other), 1e-4));
    });
}

#[test]
fn pipes_overlap_when_they_are_nearer_than_their_radii() {
    let pipe = bare_pipe();
    let capsules = |points: &[[f32; 3]]| {
        pipe.capsules(&pipe.spline_path(&course(points), &Options::default()), &[], Affine3A::IDENTITY)
    };
    let own = capsules(&[[-5., 0., 0.], [5., 0., 0.]]);
    for_seeds(|rng| {
        let (height, x, slant) = (between(rng, 0.0, 0.4), between(rng, -4.0, 4.0), between(rng, -9.0, 9.0));
        let crossing = capsules(&[[x - slant, height, -3.], [x + slant, height, 3.]]);
        assert_eq!(overlap(&own, &crossing), height < 0.19);
        assert_eq!(overlap(&capsules(&[[x, height, 0.], [x + 9.0, height, 0.]]), &own), height < 0.19);
    });
    assert!(!overlap(&own, &capsules(&[[5., 0., 0.], [9., 0., 0.]])), "ends that only meet");
}

#[test]
fn a_tee_stands_at_its_distance_on_a_straight_or_a_bend() {
    let pipe = Pipe { corner_radius: 2.0, ..bare_pipe() };
    let path = pipe.path(&course(&[[0., 0., 0.], [5., 0., 0.], [5., 0., 5.]]));
    for beyond in [1.5, 3.2, 4.0] {
        let attachments =
            Attachments { branches: vec![Branch { beyond, ..branch_of(&pipe, 0, Vec3::Y) }], ..Attachments::default() };
        let plan = Planner::run(&path, None, Position::alone(&path), &Options::default(), |planner| {
            pipe.add_to(planner, &attachments)
        });
        let built = check(plan);
        let [junction] = built.plan.placements[..] else { panic!("one placement") };
        assert_eq!((junction.kind, junction.distance, built.warnings().len()), (PlacementKind::Junction, beyond, 0));
    }
}

#[test]
fn a_hanging_pipe_has_connectors_at_its_spacing() {
    let built =
        Pipe { sag: 0.1, connector_spacing: 2.0, ..Pipe::default() }.build(&course(&[[0., 0., 0.], [10., 0., 0.]]));
    assert_eq!(built.plan.placements.len(), 7);
}
