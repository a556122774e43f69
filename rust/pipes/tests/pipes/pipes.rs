use std::f64::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec3, Vec3A};
use splineworks_layers::{UvMode, UvRules};
use splineworks_mesh::{Options, TrimFractions};
use splineworks_path::{Attribute, ControlPoints, CornerStyle, Limits};
use splineworks_pipes::Pipe;
use splineworks_testkit::support::*;

const ELBOW: [[f32; 3]; 3] = [[0., 0., 0.], [2., 0., 0.], [2., 0., 2.]];

const STRAIGHT: [[f32; 3]; 2] = [[0., 0., 0.], [0., 0., -2.]];

const STYLES: [CornerStyle; 3] = [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre];

fn connector_distances(pipe: &Pipe, course: &ControlPoints) -> Vec<f64> {
    pipe.build(course).watertight().plan.placements.iter().map(|placement| placement.distance).collect()
}

#[test]
fn corner_lengths_match_closed_forms() {
    for steps in [1, 2, 8, 33] {
        for (corner_style, corner) in STYLES.into_iter().zip([1.623_225_24, FRAC_PI_2, 2.0]) {
            let pipe = Pipe { corner_style, corner_radius: 1.0, corner_steps: steps, ..bare_pipe() };
            assert_near(pipe.path(&course(&ELBOW)).length(), 2.0 + corner, 1e-7);
            assert_eq!(pipe.build(&course(&ELBOW)).watertight().warnings(), [""; 0]);
        }
    }
}

#[test]
fn an_arc_keeps_its_radius_at_any_angle() {
    let pipe = Pipe { corner_style: CornerStyle::Arc, corner_radius: 1.0, ..bare_pipe() };
    let path = pipe.path(&course(&[[0., 0., 0.], [10., 0., 0.], [5., 0., 75f32.sqrt()]]));
    let straight = 10.0 - 3f64.sqrt();
    assert_near(path.length(), 2.0 * straight + 2.0 * PI / 3.0, 1e-5);
    for step in 0..20 {
        let position = path.frame_at(straight + f64::from(step) * 0.1).position;
        assert_near(position.distance(glam::DVec3::new(straight, 0.0, 1.0)), 1.0, 2e-5);
    }
}

#[test]
fn straights_have_two_rings_and_corners_their_steps() {
    let tube = Pipe { caps: [false; 2], ..bare_pipe() };
    let line: Vec<[f32; 3]> = (0..50).map(|step| [0.1 * step as f32, 0.2 * step as f32, 3.0]).collect();
    assert_eq!(tube.build(&course(&line)).mesh.vertices.len(), 2 * 17);
    assert_eq!(tube.build(&course(&ELBOW)).mesh.vertices.len(), (2 + 9) * 17);
    assert_eq!(Pipe { corner_steps: 3, ..tube }.build(&course(&ELBOW)).mesh.vertices.len(), (2 + 4) * 17);
}

#[test]
fn a_mitred_pipe_has_the_volume_of_section_times_length() {
    let pipe = Pipe { corner_style: CornerStyle::Mitre, radius: 0.5, ..bare_pipe() };
    let built = pipe.build(&course(&[[0., 0., 0.], [10., 0., 0.], [10., 10., 0.], [10., 10., 10.]])).watertight();
    assert_near(built.volume, polygon_area(0.5, 16) * 30.0, 1e-4);
}

#[test]
fn a_hollow_pipe_lacks_its_bore() {
    let built = Pipe { wall_thickness: 0.02, ..bare_pipe() }.build(&course(&STRAIGHT)).watertight();
    assert_near(built.volume, 2.0 * (polygon_area(0.1, 16) - polygon_area(0.08, 16)), 1e-6);
    let solid = Pipe { wall_thickness: 0.5, ..bare_pipe() }.build(&course(&STRAIGHT)).watertight();
    solid.assert_warns("wall_thickness");
    assert_near(solid.volume, 2.0 * polygon_area(0.1, 16), 1e-6);
}

#[test]
fn each_cap_can_be_left_off() {
    for (caps, open) in [([true, false], 16), ([false, true], 16), ([false, false], 32)] {
        let built = Pipe { caps, ..bare_pipe() }.build(&course(&STRAIGHT));
        assert_eq!(built.open_edges(), open);
        assert_eq!(built.face_normals().any(|normal| normal.z > 0.99), caps[0]);
    }
}

#[test]
fn normals_are_radial_even_at_the_seam() {
    for vertex in (Pipe { caps: [false; 2], ..bare_pipe() }).build(&course(&STRAIGHT)).mesh.vertices {
        assert!(vertex.normal.abs_diff_eq(vertex.position.with_z(0.0) * 10.0, 1e-3));
    }
}

#[test]
fn transport_never_rolls() {
    let snake = course(&[[0., 0., 0.], [0., 5., 0.], [3., 6., 0.], [3., 8., 3.], [0., 9., 3.], [0., 14., 3.]]);
    let path = bare_pipe().path(&snake);
    let frames: Vec<_> = (0..=4000).map(|step| path.frame_at(path.length() * f64::from(step) / 4000.0)).collect();
    let roll: f32 =
        frames.windows(2).map(|pair| (pair[1].up.dot(pair[0].right()) - pair[0].up.dot(pair[1].right())).abs()).sum();
    assert!(roll < 2e-3, "{roll}");
    assert!(frames.iter().all(|frame| frame.up.is_normalized() && frame.up.dot(frame.forward).abs() < 1e-5));
}

#[test]
fn a_loop_spreads_its_leftover_roll_and_closes() {
    let ring = closed(&[[0., 0., 0.], [4., 0., 0.], [4., 4., 0.], [4., 4., 4.], [0., 1., 3.]]);
    for corner_style in STYLES {
        let pipe = Pipe { corner_style, sides: 4, ..bare_pipe() };
        let (built, path) = (pipe.build(&ring).watertight(), pipe.path(&ring));
        assert_eq!(built.mesh.triangles.len(), Pipe { caps: [false; 2], ..pipe }.build(&ring).mesh.triangles.len());
        let rate = |at: f64| path.frame_at(at + 0.1).up.dot(path.frame_at(at).right()) / 0.1;
        assert!(rate(1.0).abs() > 0.01);
        assert_near(rate(path.length() - 2.0), rate(1.0).into(), 1e-4);
        let v_max = built.mesh.vertices.iter().map(|vertex| vertex.uv.y).fold(0.0, f32::max);
        assert!(corner_style == CornerStyle::Mitre || (v_max - v_max.round()).abs() < 1e-4);
    }
}

#[test]
fn corners_that_do_not_fit_share_their_leg() {
    let pipe = Pipe { corner_style: CornerStyle::Arc, corner_radius: 2.0, ..Pipe::default() };
    let step = course(&[[0., 0., 0.], [5., 0., 0.], [5., 1., 0.], [10., 1., 0.]]);
    pipe.build(&step).watertight().assert_warns("Points 1, 2: the corner radius does not fit");
    assert_near(pipe.path(&step).length(), 9.0 + FRAC_PI_2, 1e-6);
    assert_eq!(connector_distances(&pipe, &step).len(), 5);

    let uneven = step.with(Attribute::CornerRadius, [-1.0, 0.25]);
    assert_near(pipe.path(&uneven).length(), 4.75 + 4.25 + FRAC_PI_2, 1e-6);
}

#[test]
fn connectors_stand_at_both_ends_of_each_straight() {
    let (pipe, elbow) = (Pipe::default(), course(&ELBOW));
    let length = pipe.path(&elbow).length();
    for (distance, expected) in connector_distances(&pipe, &elbow).into_iter().zip([0.0, 1.7, length - 1.7, length]) {
        assert_near(distance, expected, 1e-6);
    }
    let third = pipe.build(&elbow).plan.placements[2].transform;
    assert!(
        third.translation.abs_diff_eq(Vec3A::new(2.0, 0.0, 0.3), 1e-5) && third.z_axis.abs_diff_eq(Vec3A::NEG_Z, 1e-5)
    );
    assert_eq!(connector_distances(&pipe, &closed(&[[0., 0., 0.], [2., 0., 0.], [2., 0., 2.], [0., 0., 2.]])).len(), 8);
    for sides in [3, 4, 7, 64] {
        assert_eq!(connector_distances(&Pipe { sides, wall_thickness: 0.01, ..Pipe::default() }, &elbow).len(), 4);
    }
}

#[test]
fn texels_are_the_same_size_on_any_length() {
    for length in [0.01, 2.0, 200.0] {
        let built = Pipe { caps: [false; 2], ..bare_pipe() }.build(&course(&[[0., 0., 0.], [length, 0., 0.]]));
        let uv = built.mesh.vertices.iter().fold(Vec2::ZERO, |max, vertex| max.max(vertex.uv));
        assert_near(uv.y, length.into(), 1e-4);
        assert_near(uv.x * uv.y, built.area, 1e-3);
    }
}

#[test]
fn trimming_moves_no_uv_or_connector() {
    let pipe = Pipe { uv: UvRules { mode: UvMode::Normalized, ..UvRules::default() }, caps: [false; 2], ..bare_pipe() };
    let trimmed = Options { trim: TrimFractions { start: 0.25, end: 0.5 }, ..Options::default() };
    let built = pipe.build_with(&course(&STRAIGHT), &trimmed);
    assert!(
        built
            .mesh
            .vertices
            .iter()
            .all(|vertex| [(-0.5, 0.25), (-1.0, 0.5)].contains(&(vertex.position.z, vertex.uv.y)))
    );
    let placements = Pipe::default().build_with(&course(&ELBOW), &trimmed).watertight().plan.placements;
    assert_eq!(placements, Pipe::default().build(&course(&ELBOW)).plan.placements[1..2]);
    for step in 1..200 {
        for corner_style in STYLES {
            let growing = Options {
                trim: TrimFractions { start: 0.0, end: 1.0 - f64::from(step) / 200.0 },
                ..Options::default()
            };
            Pipe { corner_style, ..bare_pipe() }.build_with(&course(&ELBOW), &growing).watertight();
        }
    }
}

#[test]
fn size_tapers_to_a_cone() {
    let cone = course(&STRAIGHT).with(Attribute::Size, [1.0, 0.0]);
    let built = Pipe { radius: 1.0, ..bare_pipe() }.build(&cone).watertight();
    assert_near(built.volume, polygon_area(1.0, 16) * 2.0 / 3.0, 1e-5);
    for vertex in built.mesh.vertices.iter().filter(|vertex| vertex.normal.z < 0.9) {
        assert_near(vertex.normal.z, -(0.2f64.sqrt()), 1e-3);
    }
}

#[test]
fn repeated_points_are_skipped() {
    let built = Pipe::default().build(&course(&[STRAIGHT[0], STRAIGHT[0], STRAIGHT[1]]));
    assert_eq!(built.mesh, Pipe::default().build(&course(&STRAIGHT)).mesh);
    built.assert_warns("Point 1: repeats");
    for points in [&[][..], &[STRAIGHT[0]], &[STRAIGHT[0]; 2]] {
        let built = Pipe::default().build(&course(points));
        built.assert_refused("two");
        assert_eq!(built.warnings().len(), 1);
    }
}

#[test]
fn a_reversal_makes_no_spike() {
    for (corner_style, gap) in STYLES.into_iter().flat_map(|style| [0.0, 0.01, 0.2, 1.0].map(|gap| (style, gap))) {
        let built = Pipe { corner_style, ..bare_pipe() }
            .build(&course(&[[0., 0., 0.], [5., 0., 0.], [1., 0., gap]]))
            .watertight();
        assert!(built.positions().all(|position| position.x < 5.2));
        if gap < 0.1 {
            built.assert_warns("Point 1: the path turns back");
        }
    }
}

#[test]
fn a_corner_tighter_than_the_pipe_is_pinched_not_folded() {
    let built = Pipe { radius: 0.5, corner_radius: 0.1, ..bare_pipe() }.build(&course(&ELBOW)).watertight();
    built.assert_warns("Point 1: the turn is tighter");
    let mitred = polygon_area(0.5, 16) * 4.0;
    assert!((0.96 * mitred..mitred).contains(&built.volume), "{} of {mitred}", built.volume);
}

#[test]
fn bad_numbers_are_named() {
    let elbow = course(&ELBOW);
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        bare_pipe().build(&course(&[ELBOW[0], [1., bad, 0.], ELBOW[2]])).assert_refused("Point 1: its position");
        bare_pipe().build(&elbow.clone().with(Attribute::Size, [bad; 3])).assert_refused("Point 0: size");
    }
    for radius in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        Pipe { radius, ..bare_pipe() }.build(&elbow).assert_refused("radius is");
    }
    for count in [i64::MIN, 0, i64::MAX] {
        Pipe { sides: count, ..bare_pipe() }.build(&elbow).watertight().assert_warns("sides is");
        Pipe { corner_steps: count, ..bare_pipe() }.build(&elbow).watertight().assert_warns("corner_steps is");
    }
    bare_pipe()
        .build_with(&elbow, &Options { trim: TrimFractions { start: 0.7, end: 0.7 }, ..Options::default() })
        .assert_refused("trim_start is past");
}

#[test]
fn limits_refuse_before_building() {
    let stairs = ControlPoints::through(
        (0..200_000).map(|step| Vec3::new((step / 2) as f32, ((step + 1) / 2) as f32, 0.0)).collect::<Vec<_>>(),
    );
    Pipe { sides: 64, ..bare_pipe() }.build(&stairs).assert_refused("max_triangles");
    let within = |limits| Options { limits, ..Options::default() };
    bare_pipe().build_with(&stairs, &within(Limits { points: 10, ..Limits::default() })).assert_refused("max_points");
    Pipe::default()
        .build_with(&course(&ELBOW), &within(Limits { triangles: 500, ..Limits::default() }))
        .assert_refused("max_triangles");
}
