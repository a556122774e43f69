//! Untidy bundles, ropes and power lines.

use glam::Vec3;
use splineworks_mesh::PlacementKind;
use splineworks_pipes::{Fitting, Kit, Pipe};
use splineworks_testkit::models::*;
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::support::*;

const POLES: [[f32; 3]; 4] = [[0., 0., 0.], [20., 0., 0.], [20., 0., 20.], [40., 3., 20.]];

fn wires(parallel_count: i64, parallel_spacing: f64) -> Pipe {
    Pipe { radius: 0.02, sides: 6, parallel_count, parallel_spacing, ..bare_pipe() }
}

fn strands_at(pipe: &Pipe, path: &splineworks_path::Path, distance: f64) -> [Vec3; 2] {
    let frame = path.frame_at(distance);
    [-9.0, 9.0].map(|side| {
        pipe.joint_at(path, distance, frame.position.as_vec3() + Vec3::from(frame.right()) * side).unwrap().position
    })
}

#[test]
fn hanging_wires_are_a_level_row_on_one_upright_pole_at_each_point() {
    let pole = block([2.2, 6.0, 0.2]);
    let kit = Kit { models: vec![(Fitting::Pole, pole)], reference_radius: 0.02, ..Kit::default() };
    let pipe = Pipe { sag: 0.1, kit, ..wires(3, 1.0) };
    let (path, built) = (pipe.path(&course(&POLES)), pipe.build(&course(&POLES)));
    for step in 0..=60 {
        let [left, right] = strands_at(&pipe, &path, path.length() * f64::from(step) / 60.0);
        assert_near(left.y, right.y.into(), 1e-4);
    }
    let [inner, outer] = strands_at(&pipe, &path, path.anchors[1]);
    assert_near(inner.distance(outer), 2.0, 1e-4);
    let poles: Vec<_> = built.plan.placements.iter().filter(|each| each.kind == PlacementKind::Inline).collect();
    assert_eq!(poles.len(), 4);
    assert!(poles.iter().all(|pole| pole.transform.y_axis.y > 0.9999));
    assert_near(Vec3::from(poles[1].transform.x_axis).dot(inner - outer).abs(), 2.0, 1e-4);
    assert!(built.warnings().is_empty());
}

#[test]
fn a_rope_is_helices_with_the_volume_of_straight_strands() {
    let rope = Pipe { parallel_twist: 2.0, ..wires(3, 0.04) };
    let built = rope.build(&course(&[[0., 0., 0.], [3., 0., 0.]]));
    assert_near(built.volume, 3.0 * 3.0 * polygon_area(0.02, 6), 1e-5);
    let path = rope.path(&course(&[[0., 0., 0.], [3., 0., 0.]]));
    let [start, lap] = [0.1, 0.6].map(|distance| strands_at(&rope, &path, distance)[0].with_x(0.0));
    assert!(start.abs_diff_eq(lap, 1e-5) && strands_at(&rope, &path, 0.15)[0].with_x(0.0).distance(start) > 0.01);
    assert_near(start.length(), 0.04 / 3f64.sqrt(), 1e-6);
}

#[test]
fn any_untidy_or_twisted_bundle_is_sound_and_follows_its_seed() {
    for_seeds(|rng| {
        let pipe = Pipe {
            parallel_jitter: f64::from(between(rng, 0.1, 1.0)),
            parallel_twist: if rng.bool() { f64::from(between(rng, -0.5, 0.5)) } else { 0.0 },
            sag: if rng.bool() { f64::from(between(rng, 0.01, 0.2)) } else { 0.0 },
            seed: rng.i64(..),
            connectors_enabled: rng.bool(),
            ..wires(rng.i64(2..6), f64::from(between(rng, 0.04, 0.2)))
        };
        let points = if rng.bool() { closed(&POLES[..3]) } else { course(&POLES) };
        assert!(pipe.build(&points).volume > 0.0);
        let (path, other) = (pipe.path(&points), Pipe { seed: pipe.seed ^ 1, ..pipe.clone() });
        assert_ne!(strands_at(&pipe, &path, 9.0), strands_at(&other, &path, 9.0));
    });
}
