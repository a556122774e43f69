//! Simulated cables.

use glam::{Affine3A, DAffine3, DVec3, Quat, Vec3};
use splineworks_path::{Bounds, ControlPoints, Path, Warnings};
use splineworks_pipes::{Cable, Collider, Form, Obstacle, Pipe};
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::support::*;

const FRAME: f64 = 1.0 / 60.0;

struct Scene {
    pipe: Pipe,
    cable: Cable,
    obstacles: Vec<Obstacle>,
    pins: [DVec3; 2],
}

fn obstacle(collider: Collider, pose: Affine3A) -> Obstacle {
    let region = Bounds::around(glam::Vec3A::ZERO, glam::Vec3A::ZERO, 50.0);
    Obstacle::new(Form::new(collider, Vec3::ONE, region).unwrap().into(), pose, Vec3::ZERO).unwrap()
}

/// The ground at a height of zero, as each kind of collider.
fn floor(kind: usize) -> Obstacle {
    let corners = [[-9., -9.], [9., -9.], [-9., 9.], [9., -9.], [9., 9.], [-9., 9.]].map(|[x, z]| Vec3::new(x, 0.0, z));
    match kind % 4 {
        0 => obstacle(Collider::Box { half_size: Vec3::new(9.0, 1.0, 9.0) }, Affine3A::from_translation(Vec3::NEG_Y)),
        1 => obstacle(Collider::Triangles(&corners), Affine3A::IDENTITY),
        2 => obstacle(Collider::Heights { width: 21, heights: &[0.0; 441] }, Affine3A::IDENTITY),
        _ => obstacle(Collider::Ground { normal: Vec3::Y, distance: 0.0 }, Affine3A::IDENTITY),
    }
}

impl Scene {
    fn new(pipe: Pipe, pins: [[f64; 3]; 2], obstacles: Vec<Obstacle>) -> Self {
        let (pipe, pins) = (Pipe { simulated: true, connectors_enabled: false, ..pipe }, pins.map(DVec3::from));
        let rules = pipe.cable_rules(DVec3::NEG_Y * 9.8, pipe.radius, &mut Warnings::default()).unwrap();
        let lengths =
            pipe.span_lengths(&ControlPoints::through(pins.map(|pin| pin.as_vec3())), Affine3A::IDENTITY).unwrap();
        Self { cable: Cable::hung(&pins, &lengths, rules, &obstacles), pipe, obstacles, pins }
    }

    fn step(&mut self, seconds: f64) {
        self.cable.advance(seconds, &self.pins, &self.obstacles);
    }

    fn points(&self) -> ControlPoints {
        let cable = Some(self.cable.shape(DAffine3::IDENTITY).into());
        ControlPoints { cable, ..ControlPoints::through(self.pins.map(|pin| pin.as_vec3())) }
    }

    fn path(&self) -> Path {
        self.pipe.path(&self.points())
    }

    fn samples(&self) -> Vec<Vec3> {
        let path = self.path();
        (0..=400).map(|step| path.frame_at(path.length() * f64::from(step) / 400.0).position.as_vec3()).collect()
    }

    #[track_caller]
    fn check(&self, distance: impl Fn(Vec3) -> f32) {
        assert_near(self.path().length(), self.pipe.rest_length, 0.02 * self.pipe.rest_length);
        let least = self.samples().into_iter().map(distance).fold(f32::MAX, f32::min);
        assert!(f64::from(least) > self.pipe.radius * 2.0 / 3.0, "{least} from an obstacle");
    }

    /// Checks every few frames on the way. Returns the seconds that it took.
    #[track_caller]
    fn come_to_rest(&mut self, distance: impl Fn(Vec3) -> f32) -> f64 {
        for frame in 0..1200 {
            if frame % 10 == 0 {
                self.check(&distance);
            }
            if self.cable.is_asleep() {
                return f64::from(frame) * FRAME;
            }
            self.step(FRAME);
        }
        panic!("it never sleeps");
    }
}

fn hose(rest_length: f64) -> Pipe {
    Pipe { radius: 0.03, rest_length, ..Pipe::default() }
}

fn from_box(point: Vec3, half_size: Vec3) -> f32 {
    (point.abs() - half_size).max(Vec3::ZERO).length()
}

#[test]
fn a_limp_cable_rests_as_its_catenary() {
    let mut scene = Scene::new(Pipe { stiffness: 0.0, ..hose(6.0) }, [[0., 0., 0.], [5., 1., 0.]], Vec::new());
    assert!(scene.come_to_rest(|_| 1.0) < 3.0);
    let catenary = hose(6.0).path(&course(&[[0., 0., 0.], [5., 1., 0.]]));
    assert!(scene.samples().into_iter().all(|point| gap_to(&catenary, point) < 0.02));
    assert!(scene.pipe.build(&scene.points()).warnings().is_empty());
}

#[test]
fn it_swings_as_a_pendulum_and_alike_at_any_frame_rate() {
    let swung = |rate: u32| {
        let mut scene = Scene::new(Pipe { damping: 0.0, ..hose(4.2) }, [[0., 0., 0.], [4., 0., 0.]], Vec::new());
        let mut middles = Vec::new();
        for frame in 1..=6 * rate {
            scene.pins.iter_mut().for_each(|pin| pin.z = 0.05 * (f64::from(frame) / f64::from(rate)).min(1.0));
            scene.step(f64::from(rate).recip());
            middles.push(scene.samples()[200]);
        }
        middles
    };
    let usual = swung(60);
    for rate in [20, 75, 144, 500] {
        assert!(swung(rate).last().unwrap().distance(usual[359]) < 1e-4, "at {rate}");
    }
    // A shallow cable swings as a pendulum that is four fifths of its sag long.
    let crossings: Vec<usize> =
        (60..359).filter(|&frame| (usual[frame].z - 0.05) * (usual[frame + 1].z - 0.05) < 0.0).collect();
    let period = 2.0 * FRAME * (crossings[crossings.len() - 1] - crossings[0]) as f64 / (crossings.len() - 1) as f64;
    assert_near(period, std::f64::consts::TAU * (0.8 * f64::from(-usual[0].y) / 9.8).sqrt(), 0.05);
}

#[test]
fn stiffness_opens_a_tight_bend_and_damping_ends_a_swing_sooner() {
    let rested = |stiffness: f64, damping: f64| {
        let mut scene = Scene::new(Pipe { stiffness, damping, ..hose(3.0) }, [[0., 0., 0.], [0.5, 0., 0.]], Vec::new());
        for _ in 0..20 {
            scene.pins.iter_mut().for_each(|pin| pin.z += 0.02);
            scene.step(FRAME);
        }
        (scene.come_to_rest(|_| 1.0), scene.path().curvature_at(1.5))
    };
    let [usual, stiff, damped] = [rested(0.0, 0.15), rested(0.6, 0.15), rested(0.0, 0.5)];
    assert!(stiff.1 < 0.6 * usual.1 && damped.0 < 0.6 * usual.0, "{usual:?} {stiff:?} {damped:?}");
}

#[test]
fn a_slack_hose_lies_on_every_kind_of_floor_from_its_first_frame() {
    for (kind, height) in (0..4).flat_map(|kind| [0.0, 0.03, 1.0].map(|height| (kind, height))) {
        let mut scene = Scene::new(hose(9.0), [[-2., height, 0.2], [2., height, 0.]], vec![floor(kind)]);
        let pins = scene.pins.map(|pin| pin.as_vec3());
        scene.come_to_rest(|point| if pins.iter().any(|pin| pin.distance(point) < 0.15) { 1.0 } else { point.y });
        assert_near(scene.samples()[200].y, 0.03, 0.02);
        assert!(scene.pipe.build(&scene.points()).warnings().is_empty());
    }
}

#[test]
fn a_hose_lies_over_any_prop() {
    for_seeds(|rng| {
        let half_size = Vec3::new(between(rng, 0.02, 0.7), between(rng, 0.3, 0.6), 2.0);
        let (kind, radius) = (rng.usize(..4), f64::from(between(rng, 0.01, 0.06)));
        let turn =
            if kind == 2 { Quat::from_rotation_x(std::f32::consts::FRAC_PI_2) } else { Quat::from_rotation_y(0.3) };
        let pose = Affine3A::from_rotation_translation(turn, Vec3::Y * half_size.y);
        let corners: Vec<Vec3> = (0..8)
            .map(|bits| half_size * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })))
            .collect();
        let turned: Vec<Vec3> = corners.iter().map(|&corner| turn * corner).collect();
        let prop = match kind {
            0 => obstacle(Collider::Box { half_size }, pose),
            1 => obstacle(Collider::Hull(&turned), Affine3A::from_translation(pose.translation.into())),
            2 => obstacle(Collider::Round { radius: half_size.y, half_height: 2.0, is_rounded: false }, pose),
            _ => {
                let faces = [[2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
                    .map(|[a, b, c, d]| [a, b, c, a, c, d].map(|at| corners[at]));
                obstacle(Collider::Triangles(faces.as_flattened()), pose)
            }
        };
        let height = f64::from(between(rng, 0.1, 2.0));
        let pipe =
            Pipe { radius, stiffness: f64::from(between(rng, 0.0, 0.3)), ..hose(f64::from(between(rng, 6.0, 8.0))) };
        let mut scene = Scene::new(pipe, [[-2.5, height, 0.], [2.5, height, 0.]], vec![floor(rng.usize(..4)), prop]);
        scene.come_to_rest(|point| {
            let own = pose.inverse().transform_point3(point);
            point.y.min(if kind == 2 { own.with_y(0.0).length() - half_size.y } else { from_box(own, half_size) })
        });
        let over = scene.samples().into_iter().min_by(|a, b| a.x.abs().total_cmp(&b.x.abs())).unwrap();
        assert!(over.y > 1.5 * half_size.y, "it has slipped to {over}");
    });
}

#[test]
fn a_dragged_hose_keeps_its_length_and_goes_round_a_post() {
    let post = Collider::Round { radius: 0.05, half_height: 2.0, is_rounded: true };
    let obstacles = vec![floor(0), obstacle(post, Affine3A::from_translation(Vec3::new(0.0, 0.0, 1.5)))];
    let mut scene = Scene::new(hose(9.0), [[-3., 0.5, 0.], [3., 1., 0.]], obstacles);
    let distance = |point: Vec3| point.y.min((point.with_y(0.0) - Vec3::Z * 1.5).length() - 0.05);
    for _ in 0..90 {
        scene.pins[1] += DVec3::new(-0.035, 0.0, 0.06);
        scene.step(FRAME);
        scene.check(distance);
    }
    scene.come_to_rest(distance);
}

#[test]
fn a_whipped_cable_keeps_its_length_and_one_that_is_pulled_too_far_recovers() {
    for length in [1.0, 6.0, 40.0] {
        let mut scene =
            Scene::new(Pipe { radius: 0.01, ..hose(length) }, [[0., 0., 0.], [0.6 * length, 0., 0.]], Vec::new());
        let start = scene.pins[1];
        for frame in 0..240 {
            let (sin, cos) = (f64::from(frame) * 0.1).sin_cos();
            scene.pins[1] = start + DVec3::new(cos - 1.0, sin, sin) * (0.2 * length).min(1.0);
            scene.step(FRAME);
            scene.check(|_| 1.0);
        }
        for goal in [3.0 * start, start] {
            for _ in 0..120 {
                scene.pins[1] = scene.pins[1].move_towards(goal, 0.5);
                scene.step(FRAME);
                assert!(scene.path().length().is_finite());
            }
        }
        scene.come_to_rest(|_| 1.0);
        assert!(scene.cable.is_teleported(&[DVec3::ZERO, start + 5.0], FRAME));
    }
}

#[test]
fn a_cable_that_is_pulled_taut_over_a_crate_stretches_no_more_than_it_must_and_rests() {
    for end in [2.7, 3.0, 4.0] {
        let prop = obstacle(Collider::Box { half_size: Vec3::splat(0.5) }, Affine3A::from_translation(Vec3::Y * 0.5));
        let mut scene = Scene::new(hose(5.5), [[-2., 0.1, 0.], [2., 0.1, 0.]], vec![floor(0), prop]);
        for _ in 0..900 {
            scene.pins = [0, 1].map(|pin| scene.pins[pin].move_towards(DVec3::new([-end, end][pin], 0.1, 0.0), 0.02));
            scene.step(FRAME);
        }
        let over_the_top = 1.06 + 2.0 * (end - 0.5).hypot(0.93);
        assert!(
            scene.cable.is_asleep() && scene.path().length() < 1.01 * over_the_top,
            "{end}: {}",
            scene.path().length()
        );
    }
}

#[test]
fn a_lead_from_a_desk_to_the_floor_beneath_goes_round_the_edge() {
    let half_size = Vec3::new(0.8, 0.02, 0.4);
    let desk = obstacle(Collider::Box { half_size }, Affine3A::from_translation(Vec3::Y * 0.75));
    let mut scene =
        Scene::new(Pipe { radius: 0.01, ..hose(3.0) }, [[0., 0.79, 0.], [0.2, 0.02, 0.]], vec![floor(0), desk]);
    scene.come_to_rest(|point| point.y.min(from_box(point - Vec3::Y * 0.75, half_size)));
}
