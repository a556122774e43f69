//! An artist's pieces: measuring them, and assembling pipes from them.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Vec3};
use splineworks_mesh::{
    Asset, Attachments, Finish, Inline, InlineModel, MaterialId, Mesh, Options, PlacementKind, Template,
};
use splineworks_path::{Attribute, ControlPoints};
use splineworks_pipes::{Fitting, Kit, Measured, PieceKind, Pipe};
use splineworks_testkit::checker::{Built, check};
use splineworks_testkit::kits::*;
use splineworks_testkit::models::{ball, block, raw_box};
use splineworks_testkit::random::{between, for_seeds, random_course, random_options};
use splineworks_testkit::support::*;

use crate::level::*;

/// A thousandth of the default radius.
const MEETS: f32 = 1e-4;

fn is_all_pieces(built: &Built) -> bool {
    built.plan.chunks.iter().flat_map(|chunk| &chunk.surfaces).all(|surface| surface.material == PAINT)
}

fn templates(built: &Built, kind: PlacementKind) -> Vec<i64> {
    placed(built, kind).into_iter().map(|(_, template)| template).collect()
}

fn line(length: f32) -> ControlPoints {
    course(&[[0.0; 3], [length, 0.0, 0.0]])
}

fn at_rest(piece: &Piece) -> Template {
    piece.template(Affine3A::IDENTITY)
}

/// In any pose, and in units from millimetres to hundreds of metres.
fn random_kit(rng: &mut Rng, modeller: &Modeller) -> Vec<(Piece, Affine3A)> {
    let radius = 10f32.powf(between(rng, -2.5, 2.5));
    let mut pieces = modeller.pieces();
    rng.shuffle(&mut pieces);
    pieces.into_iter().map(|piece| (piece, random_pose(rng, radius))).collect()
}

#[test]
fn a_thousand_kits_in_random_poses_and_units_are_recognised() {
    for mut rng in (0..1000).map(Rng::with_seed) {
        let (seed, modeller) = (rng.get_seed(), Modeller::random(&mut rng));
        let odd = (modeller.elbow(between(&mut rng, 0.3, 2.4)), random_pose(&mut rng, 1.0));
        for (piece, pose) in random_kit(&mut rng, &modeller).into_iter().chain([odd]) {
            let (measured, radius) = (Measured::afresh(&piece.template(pose).asset.unwrap()), pose.x_axis.length());
            let case = format!("seed {seed}: {:?} of {modeller:?}", piece.kind);
            assert_eq!((measured.kind.as_ref(), measured.ports.len()), (Ok(&piece.kind), piece.ports.len()), "{case}");
            assert!((measured.radius() / radius - 1.0).abs() < 1e-3, "{case}: {}", measured.radius() / radius);
            for &[position, outward] in &piece.ports {
                let is_found = measured.ports.iter().any(|port| {
                    port.position.distance(pose.transform_point3(position)) < 1e-3 * radius
                        && port.outward.distance(pose.transform_vector3(outward) / radius) < 1e-3
                });
                assert!(is_found, "{case}");
            }
        }
    }
}

#[test]
fn ports_meet_within_a_thousandth_of_the_radius() {
    for_seeds(|rng| {
        // Bare edges show any gap, where capped pieces would hide it.
        let modeller = Modeller { wall: Wall::Open, sides: rng.usize(4..10), ..Modeller::random(rng) };
        let pipe = kit_pipe(random_kit(rng, &modeller).iter().map(|(piece, pose)| piece.template(*pose)).collect());
        let (mut points, mut heading) = (vec![Vec3::ZERO], Vec3::X);
        for _ in 0..4 {
            points.push(points[points.len() - 1] + heading * between(rng, 2.5, 4.0));
            let axis = glam::Quat::from_axis_angle(heading, 6.0 * rng.f32()) * heading.any_orthonormal_vector();
            heading = glam::Quat::from_axis_angle(axis, if rng.bool() { FRAC_PI_2 } else { between(rng, 0.2, 2.0) })
                * heading;
        }
        let built = pipe.build(&ControlPoints::through(points));
        assert_eq!((built.warnings(), placed(&built, PlacementKind::Elbow).len()), (vec![], 3), "{modeller:?}");
        assert_eq!(widest_gap(&built.mesh, MEETS), 0.0, "{modeller:?}");
    });
}

#[test]
fn every_kind_of_end_meets_its_neighbour_at_a_junction() {
    for_seeds(|rng| {
        let modeller = Modeller::random(rng);
        let pipe = kit_pipe(random_kit(rng, &modeller).iter().map(|(piece, pose)| piece.template(*pose)).collect());
        let thin = Pipe { radius: 0.1 * f64::from(REDUCED), ..pipe.clone() };
        let points = course(&[0.0, 3.0, 6.0, 9.0].map(|x| [x, 0.0, 0.0]));
        let spurs = [(&thin, 1, Vec3::Y * 2.0), (&pipe, 2, Vec3::Z * 2.0), (&pipe, 2, Vec3::Z * -2.0)];
        let parts = joined(&pipe, &points, &spurs);
        assert!(parts.iter().all(|part| part.warnings().is_empty() && is_all_pieces(part)), "{modeller:?}");
        // One wall, and no more, stands round every length of pipe that is clear of the junctions' middles.
        let (mesh, walls) = (merged(&parts), if modeller.wall == Wall::Hollow { 2 } else { 1 });
        let along_host = (0..60).map(|step| Vec3::X * (0.0137 + 0.15 * step as f32));
        let up_branch = (0..30).map(|step| Vec3::new(3.0, 0.1737 + 0.06 * step as f32, 0.0));
        for from in
            along_host.chain(up_branch).filter(|from| [3.0, 6.0].iter().all(|&x| from.distance(Vec3::X * x) > 0.16))
        {
            let aside = if from.y > 0.0 { Vec3::new(0.13, 0.0, 0.21) } else { Vec3::new(0.0, -0.21, 0.13) };
            assert_eq!(hits(&mesh, from, from + aside), walls, "at {from} of {modeller:?}");
        }
    });
}

#[test]
fn whole_straights_are_used_where_they_fit() {
    let pipe = Pipe { caps: [false; 2], ..Modeller::default().pipe() };
    assert_eq!(templates(&pipe.build(&line(3.0)), PlacementKind::Straight), [0, 0, 0]);
    let mixed = placed(&pipe.build(&line(1.8)), PlacementKind::Straight);
    for ((distance, template), expected) in mixed.into_iter().zip([(0.5, 0), (1.2, 1), (1.6, 1)]) {
        assert_near(distance, expected.0, 1e-5);
        assert_eq!(template, expected.1);
    }
    // Nothing is nearer to 2.05 than two long ones.
    assert_eq!(templates(&pipe.build(&line(2.05)), PlacementKind::Straight), [0, 0]);
}

#[test]
fn a_stretched_straight_keeps_its_flanges() {
    let pipe = kit_pipe(vec![at_rest(&Modeller { is_flanged: true, ..Modeller::default() }.straight(10.0))]);
    let built = pipe.build(&line(1.3));
    let on_flanges = built.positions().filter(|position| position.with_x(0.0).length() > 0.12);
    for x in on_flanges.map(|position| position.x.min(1.3 - position.x)) {
        assert!(x.abs() < 1e-5 || (x - 0.025).abs() < 1e-5, "{x}");
    }
}

#[test]
fn a_straight_that_may_not_stretch_leaves_the_rest_to_a_tube() {
    let rigid = Template { stretches: false, ..at_rest(&Modeller::default().straight(10.0)) };
    let built = kit_pipe(vec![rigid]).build(&line(2.6));
    let distances: Vec<f64> = placed(&built, PlacementKind::Straight).iter().map(|straight| straight.0).collect();
    assert_eq!(distances.len(), 2);
    assert_near(distances[1], 1.5, 1e-5);
    assert_near(built.positions().map(|position| position.x).fold(0.0, f32::max), 2.6, 1e-5);
}

#[test]
fn the_path_follows_the_nearest_elbows_own_bend() {
    let (tight, wide) = (Modeller::default(), Modeller { bend_radius: 5.0, ..Modeller::default() });
    let pipe =
        kit_pipe([tight.straight(10.0), tight.elbow(FRAC_PI_2), wide.elbow(FRAC_PI_4)].iter().map(at_rest).collect());
    for (turn, template, radius) in [(FRAC_PI_2, 1, 0.2), (FRAC_PI_4, 2, 0.5), (0.5, 2, 0.5), (1.9, 1, 0.2)] {
        let points = course(&[[-3.0, 0.0, 0.0], [0.0; 3], [3.0 * turn.cos(), 3.0 * turn.sin(), 0.0]]);
        let length = 6.0 + radius * (turn - 2.0 * (0.5 * turn).tan());
        assert_near(pipe.path(&points).length(), length.into(), 2e-3);
        assert_eq!(templates(&pipe.build(&points), PlacementKind::Elbow), [template]);
    }
}

#[test]
fn what_a_kit_lacks_is_generated() {
    let modeller = Modeller { wall: Wall::Capped, ..Modeller::default() };
    let points = course(&[[0.0; 3], [3.0, 0.0, 0.0], [6.0, 0.0, 0.0], [6.0, 0.0, 3.0]]);
    for piece in modeller.pieces() {
        let pipe = kit_pipe(vec![at_rest(&piece)]);
        let parts = joined(&pipe, &points, &[(&pipe, 1, Vec3::Y * 2.0)]);
        let (mesh, path) = (merged(&parts), pipe.path(&points.clone().with(Attribute::Branched, [0.0, 1.0])));
        for frame in (0..88).map(|step| path.frame_at(0.0137 + 0.1 * f64::from(step))) {
            let from = frame.position.as_vec3();
            assert!(hits(&mesh, from, from + Vec3::new(0.001, -0.3, 0.013)) > 0, "{:?} at {from}", piece.kind);
        }
    }
}

#[test]
fn a_model_that_is_no_piece_is_named_and_left_out() {
    let mut pipe = Modeller::default().pipe();
    pipe.kit.pieces.push(Template { name: "the ball".into(), ..ball() });
    let built = pipe.build(&line(3.0));
    built.assert_warns("the ball: it has no open or flat end. Save it as a scene with a Marker3D named Port1");
    assert!(is_all_pieces(&built));
}

#[test]
fn a_collar_on_a_stand_is_no_tee_and_no_cap() {
    let hollow = Modeller { wall: Wall::Hollow, ..Modeller::default() };
    let mut collar = hollow.straight(0.3);
    let leg = Affine3A::from_translation(Vec3::new(0.0, -0.9, -0.2))
        * Affine3A::from_rotation_x(-FRAC_PI_2)
        * Affine3A::from_scale(Vec3::splat(0.25));
    collar
        .triangles
        .extend(Modeller::default().straight(10.0).triangles.iter().map(|&corner| leg.transform_point3(corner)));
    let measured = Measured::of_template(&at_rest(&collar));
    assert_eq!((measured.kind.clone(), measured.radius()), (Ok(PieceKind::Straight), 1.0));
}

#[test]
fn the_pipe_is_found_behind_a_long_socket() {
    let modeller = Modeller { stub: 0.0, ..Modeller::default() };
    for mut piece in [modeller.elbow(FRAC_PI_2), modeller.junction(&[Vec3::Z, Vec3::NEG_Z, Vec3::X])] {
        let is_elbow = piece.kind == PieceKind::Elbow;
        for [position, outward] in piece.ports.clone() {
            let turn = glam::Quat::from_rotation_arc(Vec3::Z, outward);
            let place =
                Affine3A::from_rotation_translation(turn, position + outward * if is_elbow { 1.2 } else { 0.0 });
            piece.triangles.extend(modeller.socket().into_iter().map(|corner| place.transform_point3(corner)));
        }
        let measured = Measured::of_template(&at_rest(&piece));
        assert_eq!(measured.kind, Ok(piece.kind));
        assert_near(measured.radius(), 1.0, 1e-4);
    }
}

#[test]
fn a_valve_among_the_pieces_fills_no_run_and_stands_upright_where_it_is_asked_for() {
    let modeller = Modeller::default();
    let mut valve = modeller.straight(3.0);
    let stem = Affine3A::from_translation(Vec3::new(0.5, 0.0, -1.5)) * Affine3A::from_rotation_y(-FRAC_PI_2);
    valve.triangles.extend(
        modeller.cap().triangles.iter().map(|&corner| stem.transform_point3(corner * Vec3::new(0.1, 0.1, 2.0))),
    );
    let in_millimetres = valve.template(Affine3A::from_scale(Vec3::splat(50.0)));
    let points = course(&[0.0, 1.3, 2.6].map(|x| [x, 0.0, 0.0]));
    for (name, is_used) in [("Gate valve", true), ("Stand", false)] {
        let pipe =
            kit_pipe(vec![at_rest(&modeller.straight(10.0)), Template { name: name.into(), ..in_millimetres.clone() }]);
        assert!(templates(&pipe.build(&points), PlacementKind::Straight).iter().all(|&index| index == 0));
        let inlines = vec![Inline { point: 1, model: InlineModel::Valve, up: Vec3::Y, back: Vec3::Z }];
        let built = check(pipe.plan(
            &pipe.path(&points),
            &Attachments { inlines, ..Attachments::default() },
            &Options::default(),
        ));
        let highest = built.positions().map(|position| position.y).fold(0.0, f32::max);
        assert_eq!((highest - 0.35).abs() < 1e-4, is_used, "{name} reaches {highest}");
    }
}

#[test]
fn a_pipes_material_replaces_the_main_one_of_its_pieces() {
    let built = Pipe { material: MaterialId(3), ..Modeller::default().pipe() }.build(&line(3.0));
    assert_eq!(
        built.plan.chunks[0].surfaces.iter().map(|surface| surface.material).collect::<Vec<_>>(),
        [MaterialId(3)]
    );
}

#[test]
fn markers_overrule_what_is_measured() {
    let marked = |template: Template, markers: &[Affine3A]| {
        Measured::afresh(&Asset { port_markers: markers.to_vec(), ..template.asset.unwrap().map(|mesh: Mesh| mesh) })
    };
    let at = |outward: Vec3, distance: f32| {
        Affine3A::from_rotation_translation(glam::Quat::from_rotation_arc(Vec3::NEG_Z, outward), outward * distance)
    };
    let tee = Modeller::default().junction(&[Vec3::Z, Vec3::NEG_Z, Vec3::X]);
    let elbow = marked(at_rest(&tee), &[at(Vec3::Z, 2.5), at(Vec3::X, 2.5)]);
    assert_eq!((elbow.kind.clone(), elbow.radius()), (Ok(PieceKind::Elbow), 1.0));
    assert_eq!(marked(block([1.0; 3]), &[at(Vec3::X, 0.5), at(Vec3::NEG_X, 0.5)]).kind, Ok(PieceKind::Straight));
}

#[test]
fn a_model_is_measured_once() {
    let [first, second] = [(); 2].map(|()| Measured::of_template(&at_rest(&Modeller::default().straight(7.77))));
    assert!(Arc::ptr_eq(&first, &second));
}

#[test]
fn a_connector_whose_origin_is_in_a_corner_is_on_the_pipe() {
    let collar = Modeller::default().straight(0.5).template(Affine3A::from_translation(Vec3::new(5.0, 3.0, -4.0)));
    let kit = Kit { models: vec![(Fitting::Connector, collar)], reference_radius: 0.8, ..Kit::default() };
    let built = Pipe { kit, ..Pipe::default() }.build(&line(3.0));
    assert_near(built.positions().map(|position| position.with_x(0.0).length()).fold(0.0, f32::max), 0.125, 1e-5);
}

#[test]
fn the_tube_stops_at_the_ports_of_a_named_tee() {
    let tee = at_rest(&Modeller::default().junction(&[Vec3::Z, Vec3::NEG_Z, Vec3::Y]));
    let kit = Kit { models: vec![(Fitting::Tee, tee)], reference_radius: 1.0, ..Kit::default() };
    let pipe = Pipe { kit, ..bare_pipe() };
    let mesh = merged(&joined(&pipe, &course(&[0.0, 3.0, 6.0].map(|x| [x, 0.0, 0.0])), &[(&pipe, 1, Vec3::Y * 2.0)]));
    for from in [2.7, 2.8, 3.2, 3.3].map(|x| Vec3::X * x).into_iter().chain([0.2, 0.3].map(|y| Vec3::new(3.0, y, 0.0)))
    {
        assert_eq!(hits(&mesh, from, from + Vec3::new(0.003, 0.007, 0.3)), 1, "at {from}");
    }
}

#[test]
fn random_pipes_of_pieces_are_sound() {
    for_seeds(|rng| {
        let modeller = Modeller { sides: rng.usize(4..9), ..Modeller::random(rng) };
        let mut pipe = Pipe {
            parallel_count: rng.i64(1..3),
            sag: if rng.u8(..5) == 0 { 0.3 * rng.f64() } else { 0.0 },
            ..modeller.pipe()
        };
        pipe.kit.pieces.retain(|_| rng.u8(..5) > 0);
        let finish = Finish { texel_size: rng.bool().then_some(0.2), lods: rng.u8(..8) == 0 };
        assert!(pipe.build_with(&random_course(rng), &Options { finish, ..random_options(rng) }).area > 0.0);
    });
}

#[test]
fn a_reducer_on_a_stand_is_not_hung_in_the_air() {
    let modeller = Modeller::default();
    let mut on_stand = modeller.reducer();
    let middle = on_stand.ports[0][0].midpoint(on_stand.ports[1][0]);
    on_stand.triangles.extend(raw_box([0.3, 3.0, 0.3]).positions.iter().map(|corner| corner + middle - 2.0 * Vec3::Y));
    let templates = [modeller.straight(10.0), on_stand].map(|piece| piece.template(Affine3A::IDENTITY));
    assert_eq!(Measured::of_template(&templates[1]).kind, Ok(PieceKind::Reducer));
    let narrowing = course(&[[0.0; 3], [2.0, 0.0, 0.0], [2.3, 0.0, 0.0], [4.0, 0.0, 0.0]])
        .with(Attribute::Size, [1.0, 1.0, 0.6, 0.6]);
    let built = kit_pipe(templates.into()).build(&narrowing);
    assert!(built.mesh.vertices.iter().all(|vertex| vertex.position.with_x(0.0).length() < 0.11));
}
