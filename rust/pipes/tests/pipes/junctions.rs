//! Generated junctions, and ducts.

use glam::{Vec2, Vec3};
use splineworks_layers::Outline;
use splineworks_mesh::PlacementKind;
use splineworks_path::{Attribute, ControlPoints, CornerStyle};
use splineworks_pipes::Pipe;
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::support::*;

use crate::level::*;

/// Keeps a line from running exactly along an edge.
const ASIDE: Vec3 = Vec3::new(0.0013, 0.0017, 0.0011);

fn main_line() -> ControlPoints {
    course(&[[-9.0, 0.0, 0.0], [0.0; 3], [9.0, 0.0, 0.0]])
}

fn sewer() -> Pipe {
    Pipe { radius: 1.0, wall_thickness: 0.08, ..Pipe::default() }
}

fn duct(width: f32, height: f32) -> Pipe {
    let polygon = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
        .map(|corner| Vec2::from(corner) * Vec2::new(width, height));
    Pipe { profile: Some(Outline { polygon: polygon.into(), ..Outline::default() }), ..bare_pipe() }
}

#[test]
fn a_tee_of_hollow_pipes_has_open_bores() {
    let pipe = sewer();
    let parts = joined(&pipe, &main_line(), &[(&pipe, 1, Vec3::Z * 9.0)]);
    let mesh = merged(&parts);
    for offset in (0..12).map(|step| Vec2::from_angle(0.53 * step as f32) * 0.85) {
        let [across_host, across_branch] = [Vec3::new(0.0, offset.y, offset.x), offset.extend(0.0)];
        assert_eq!(hits(&mesh, across_host - Vec3::X * 10.0, across_host + Vec3::X * 10.0), 0);
        assert_eq!(hits(&mesh, across_branch, across_branch + Vec3::Z * 10.0), 0);
    }
    // The wall across from the branch is still there: its inside, and its outside.
    assert_eq!(hits(&mesh, ASIDE, Vec3::NEG_Z * 2.0), 2);
    parts.into_iter().for_each(|part| _ = part.watertight());
}

#[test]
fn a_solid_junction_has_no_face_inside_it() {
    let pipe = bare_pipe();
    let mesh = merged(&joined(&pipe, &main_line(), &[(&pipe, 1, Vec3::Y * 2.0), (&pipe, 1, Vec3::new(2.0, 0.0, 2.0))]));
    for direction in (0..200).map(|step| Vec3::from([1.0, 2.3, 3.7].map(|rate| (rate * step as f32 + 0.4).sin()))) {
        assert_eq!(hits(&mesh, ASIDE, direction.normalize() * 0.09), 0);
    }
}

#[test]
fn a_branch_from_a_corner_is_plumb_on_a_three_way_fitting() {
    let (pipe, points) =
        (Pipe { wall_thickness: 0.01, ..Pipe::default() }, course(&[[-1.5, 0.0, 0.0], [0.0; 3], [0.0, 0.0, 1.5]]));
    let path = pipe.path(&points.clone().with(Attribute::Branched, [0.0, 1.0]));
    assert_eq!(pipe.joint_at(&path, path.point_distance(1).unwrap(), Vec3::Y).unwrap().position, Vec3::ZERO);
    let parts = joined(&pipe, &points, &[(&pipe, 1, Vec3::Y * 1.3)]);
    assert_eq!(placed(&parts[0], PlacementKind::Junction), [(1.5, 0)]);
    let mesh = merged(&parts);
    for (way, walls) in [(Vec3::NEG_X, 0), (Vec3::Y, 0), (Vec3::Z, 0), (Vec3::X, 2), (Vec3::NEG_Y, 2), (Vec3::NEG_Z, 2)]
    {
        assert_eq!(hits(&mesh, ASIDE, ASIDE + way * 2.0), walls, "towards {way}");
    }
}

#[test]
fn a_host_that_ends_at_its_junction_is_closed_there() {
    let pipe = sewer();
    let mesh = merged(&joined(&pipe, &main_line(), &[(&pipe, 2, Vec3::Z * 9.0)]));
    let joint = Vec3::X * 9.0 + ASIDE;
    assert_eq!([Vec3::X, Vec3::NEG_X, Vec3::Z].map(|way| hits(&mesh, joint, joint + way * 30.0)), [2, 0, 0]);
}

#[test]
fn random_junctions_are_closed_surfaces_with_open_bores() {
    for_seeds(|rng| {
        let (sides, is_hollow) = (rng.i64(3..17), rng.bool());
        let pipe = |radius: f32| Pipe {
            radius: radius.into(),
            sides,
            wall_thickness: if is_hollow { 0.1 * f64::from(radius) } else { 0.0 },
            ..bare_pipe()
        };
        let turn = Vec2::from_angle(if rng.bool() { 0.0 } else { between(rng, 0.1, 1.9) }) * 9.0;
        let points = course(&[[-9.0, 0.0, 0.0], [0.0; 3], [turn.x, 0.0, turn.y]]);
        let branches: Vec<(Pipe, Vec3)> = [1.0, -1.0][..rng.usize(1..3)]
            .iter()
            .map(|&side| {
                let lean =
                    if rng.bool() { Vec2::ZERO } else { Vec2::new(between(rng, -1.0, 1.0), between(rng, -1.0, 1.0)) };
                (pipe(if rng.bool() { 0.3 } else { between(rng, 0.1, 0.5) }), Vec3::new(lean.x, side, lean.y) * 6.0)
            })
            .collect();
        let spurs: Vec<Spur> = branches.iter().map(|(pipe, offset)| (pipe, 1, *offset)).collect();
        let parts = joined(&pipe(0.3), &points, &spurs);
        let mesh = merged(&parts);
        for end in branches.iter().map(|branch| branch.1).chain([points.positions[0], points.positions[2]]) {
            assert!(!is_hollow || hits(&mesh, ASIDE, end + ASIDE) == 0, "the way to {end} is blocked");
        }
        parts.into_iter().for_each(|part| _ = part.watertight());
    });
}

#[test]
fn a_duct_has_its_profiles_volume() {
    let built = Pipe { wall_thickness: 0.02, ..duct(0.6, 0.4) }.build(&main_line()).watertight();
    assert_near(built.volume, 18.0 * (0.6 * 0.4 - 0.56 * 0.36), 1e-5);
}

#[test]
fn a_duct_stays_square_up_risers() {
    for_seeds(|rng| {
        let (mut points, mut axis) = (vec![Vec3::ZERO], 0);
        for _ in 0..6 {
            axis = (axis + rng.usize(1..3)) % 3;
            points.push(points[points.len() - 1] + Vec3::AXES[axis] * if rng.bool() { 3.0 } else { -3.0 });
        }
        let pipe = Pipe { corner_style: CornerStyle::Mitre, ..duct(0.6, 0.4) };
        let built = pipe.build(&ControlPoints::through(points)).watertight();
        assert!(built.face_normals().all(|normal| normal.abs().max_element() > 0.9999));
    });
}

#[test]
fn a_ducts_fittings_follow_its_profile() {
    let pipe = Pipe { connectors_enabled: true, wall_thickness: 0.01, ..duct(0.6, 0.4) };
    let parts = joined(&pipe, &main_line(), &[(&pipe, 1, Vec3::Z * 4.0)]);
    let mesh = merged(&parts);
    assert!(parts[0].positions().all(|position| position.y.abs() < 0.3));
    for corner in [[-0.28, -0.18], [0.28, 0.18]] {
        let from = Vec3::new(corner[0], corner[1], 0.0);
        assert_eq!(hits(&mesh, from, from + Vec3::Z * 5.0), 0);
    }
    parts.into_iter().for_each(|part| _ = part.watertight());
}
