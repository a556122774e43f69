//! Models bent and tiled along paths.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use splineworks_layers::{CurveType, Layer, Placing, Style, TileMode, TilesLayer};
use splineworks_mesh::{Axis, Options, RawSurface, Template, TrimFractions};
use splineworks_path::{ControlPoints, Interval, Terrain};
use splineworks_testkit::checker::check;
use splineworks_testkit::models::*;
use splineworks_testkit::random::*;
use splineworks_testkit::roads::drape;
use splineworks_testkit::support::*;

fn arc(angle: f32, steps: usize) -> ControlPoints {
    let points = (0..=steps).map(|step| Vec2::from_angle(angle * step as f32 / steps as f32) * 5.0);
    ControlPoints {
        closed: angle == TAU,
        ..ControlPoints::through(points.map(|point| Vec3::new(point.x, 0.0, point.y)).collect::<Vec<_>>())
    }
}

#[test]
fn a_plain_cube_becomes_a_smooth_watertight_half_ring() {
    let built = deformed(block([1.0; 3]), 0.0, Interval::UNIT).build(&arc(PI, 90)).watertight();
    assert_near(built.volume / (5.0 * f64::from(PI)), 1.0, 2e-3);
    for vertex in built.mesh.vertices.iter().filter(|vertex| vertex.position.z > 0.5 && vertex.normal.y.abs() < 0.5) {
        let (outward, radius) = vertex.position.with_y(0.0).normalize_and_length();
        assert_near((radius - 5.0).abs(), 0.5, 1e-3);
        assert!(vertex.normal.dot(outward) * (radius - 5.0).signum() > 0.9999);
    }
}

#[test]
fn a_straight_path_keeps_normals_and_tangents() {
    let skewed = Affine3A::from_rotation_x(0.4) * Affine3A::from_rotation_y(0.7);
    let mut raw = raw_box([1.0; 3]);
    raw.positions.iter_mut().for_each(|position| *position = skewed.transform_point3(*position));
    let (normal, tangent) = (Vec3::new(1.0, 2.0, 2.0) / 3.0, Vec3::new(2.0, 1.0, -2.0) / 3.0);
    (raw.normals, raw.tangents, raw.uvs) = (vec![normal; 36], vec![tangent.extend(-1.0); 36], vec![Vec2::ONE; 36]);
    let length = 2.0 * raw.positions.iter().map(|position| position.z).fold(0.0, f32::max);
    for stretch in [1.0, 3.0] {
        let plan = deformed(template_of(&[raw.clone()], Axis::MinusZ), 0.0, Interval::UNIT)
            .plan_with(&line(length * stretch), &Options::default());
        let along = Vec3::new(1.0, 1.0, stretch);
        for vertex in splineworks_testkit::checker::decode(plan).mesh.vertices {
            assert!(
                vertex.normal.abs_diff_eq((normal / along).normalize(), 1e-3)
                    && vertex.tangent.abs_diff_eq((tangent * along).normalize(), 1e-3)
            );
            assert_eq!(vertex.handedness, -1.0);
        }
    }
}

#[test]
fn every_axis_is_turned_onto_the_path_and_never_mirrored() {
    let forwards = [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y];
    for (axis, forward) in AXES.into_iter().zip(forwards) {
        let (turn, up) = (axis.rotation(), if forward.y == 0.0 { Vec3::Y } else { Vec3::Z });
        assert_eq!(
            (turn.transform_vector3(forward), turn.transform_vector3(up), turn.matrix3.determinant()),
            (Vec3::NEG_Z, Vec3::Y, 1.0)
        );
        let built = tiled(tiles(vec![template_of(&[raw_box([1.0, 2.0, 3.0])], axis)])).build(&line(6.0)).watertight();
        assert_eq!(built.plan.placements.len(), (6.0 / forward.abs().dot(Vec3::new(1.0, 2.0, 3.0))) as usize);
    }
}

#[test]
fn mirrored_parts_colours_and_flat_triangles_come_out_clean() {
    let mut mirrored = RawSurface {
        transform: Affine3A::from_scale_rotation_translation(
            Vec3::new(-1.0, 2.0, 1.0),
            glam::Quat::IDENTITY,
            Vec3::X * 3.0,
        ),
        ..raw_box([1.0; 3])
    };
    mirrored.positions.extend([Vec3::ZERO, Vec3::X * 0.1, Vec3::X * 0.2, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO]);
    mirrored.colors = vec![[9, 8, 7, 255]; 42];
    let built = deformed(template_of(&[raw_box([1.0; 3]), mirrored], Axis::MinusZ), 0.0, Interval::UNIT)
        .build(&line(1.0))
        .watertight();
    assert_near(built.volume, 3.0, 1e-5);
    assert!(
        built
            .mesh
            .vertices
            .iter()
            .all(|vertex| (vertex.attributes.color == [9, 8, 7, 255]) == (vertex.position.x > 1.0))
    );
}

#[test]
fn a_sliding_model_crosses_a_loops_seam_whole() {
    for slide in [0.0, 0.8, 0.9, 1.0, -0.1, 57.85] {
        let options = Options { division: chunks(4.0), ..Options::default() };
        let built =
            deformed(block([1.0; 3]), slide, Interval::new(0.0, 0.25)).build_with(&arc(TAU, 48), &options).watertight();
        assert_near(built.volume / (2.5 * f64::from(PI)), 1.0, 3e-3);
        let middle = Vec2::from_angle(TAU * (0.125 + slide as f32)) * 5.0;
        assert!(built.positions().all(|position| position.distance(Vec3::new(middle.x, 0.0, middle.y)) < 4.2));
    }
    let off_the_end = deformed(block([1.0; 3]), 0.5, Interval::UNIT).build(&line(4.0)).watertight();
    assert!(off_the_end.positions().all(|position| [-2.0, -6.0].contains(&position.z)));
}

#[test]
fn tiles_fill_the_path_or_keep_their_size() {
    let plank = Template { scale: 2.0, ..block([0.5, 0.25, 1.0]) };
    for (length, fitted, kept) in [(9.1, 5, 4), (8.9, 4, 4), (0.3, 1, 0)] {
        let built = tiled(tiles(vec![plank.clone()])).build(&line(length)).watertight();
        assert_eq!(built.plan.placements.len(), fitted);
        assert_near(built.volume, 0.5 * f64::from(length), 1e-4);
        assert!(built.positions().all(|position| position.x.abs() == 0.5 && [0.0, 0.5].contains(&position.y)));
        let built = tiled(TilesLayer { keep_size: true, ..tiles(vec![plank.clone()]) }).build(&line(length));
        assert_near(built.volume, kept.into(), 1e-4);
    }
    let wide = TilesLayer { stretch_to_width: true, keep_origin: true, ..tiles(vec![plank]) };
    assert!(
        tiled(wide).build(&line(4.0)).positions().all(|position| position.x.abs() == 2.0 && position.y.abs() == 0.25)
    );
}

#[test]
fn an_overhanging_tile_takes_its_stated_length() {
    let built = tiled(tiles(vec![Template { length: 2.0, ..block([1.0, 1.0, 2.1]) }])).build(&line(10.0)).watertight();
    assert_eq!(
        built.plan.placements.iter().map(|placement| placement.distance).collect::<Vec<_>>(),
        [1.0, 3.0, 5.0, 7.0, 9.0]
    );
    assert_near(built.volume, 10.5, 1e-4);
}

#[test]
fn picks_follow_the_weights_and_never_reshuffle() {
    let weighted = [3.0, 0.0, 1.0, 0.0].map(|weight| Template { weight, ..block([1.0; 3]) }).to_vec();
    let picks = |layer: &TilesLayer, length| {
        let plan = tiled(layer.clone()).plan_with(&line(length), &Options::default());
        plan.placements.iter().map(|placement| placement.template).collect::<Vec<_>>()
    };
    let layer = TilesLayer { seed: 7, ..tiles(weighted) };
    let long = picks(&layer, 4000.0);
    assert_eq!(long[..20], picks(&layer, 20.4));
    assert_eq!(long[..12], [0, 0, 2, 0, 0, 0, 0, 0, 2, 0, 0, 0]);
    assert_ne!(long[..20], picks(&TilesLayer { seed: 8, ..layer.clone() }, 20.0));
    assert!(long.iter().all(|pick| [0, 2].contains(pick)));
    assert_near(long.iter().filter(|&&pick| pick == 2).count() as f64, 1000.0, 90.0);
    let ended = TilesLayer { start_template: Some(block([1.0; 3])), end_template: Some(block([1.0; 3])), ..layer };
    assert_eq!(picks(&ended, 4.0), [-1, long[1], long[2], -2]);
}

#[test]
fn tiles_meet_in_a_mitre_without_shearing() {
    let corner = course(&[[0., 0., 0.], [5., 0., 0.], [5., 0., 7.]]);
    for keep_size in [false, true] {
        let style = Style {
            curve_type: CurveType::Linear,
            ..tiled(TilesLayer { keep_size, ..tiles(vec![block([1.0, 1.0, 2.0])]) })
        };
        let built = style.build(&corner).watertight();
        assert_eq!(built.plan.placements.len(), 6);
        assert_near(built.volume, 12.0, 1e-4);
        assert!(built.positions().all(|at| (at.z.abs() - 0.5).abs() < 1e-5
            || ((at.x - 5.0).abs() - 0.5).abs() < 1e-5
            || (at.x + at.z - 5.0).abs() < 1e-5));
        assert!(built.positions().any(|at| at.abs_diff_eq(Vec3::new(5.5, 0.0, -0.5), 1e-5)));
    }
}

#[test]
fn coarse_tiles_are_cut_to_follow_the_curve() {
    let built = tiled(tiles(vec![block([0.2, 1.0, 5.0])])).build(&arc(TAU, 48)).watertight();
    for [a, b, _] in built.mesh.triangles.iter().map(|&triangle| built.mesh.corners(triangle)) {
        assert_near(a.position.midpoint(b.position).with_y(0.0).length(), 5.0, 0.111);
    }
}

#[test]
fn upright_tiles_stay_vertical_on_hills() {
    for mode in [TileMode::Bend, TileMode::Rigid] {
        let style = tiled(TilesLayer { mode, upright: true, ..tiles(vec![block([0.2, 1.0, 2.0])]) });
        let path = drape(&style, &line(10.0), Terrain::default(), |at| 0.3 * at.x - 0.4 * at.z);
        let built = check(style.plan_along(&path, &Options::default())).watertight();
        assert!(built.face_normals().all(|normal| normal.y.abs() < 1e-4 || normal.y.abs() > 0.9));
        assert!(built.plan.placements.iter().all(|placement| placement.transform.y_axis == Vec3A::Y));
        assert_near(built.volume, 2.0, 1e-3);
    }
}

#[test]
fn jittered_tiles_stand_on_the_ground() {
    let valley = |at: Vec3| 0.05 * at.x * at.x + 0.3 * at.x + (0.2 * at.z).sin();
    for upright in [false, true] {
        let trees = TilesLayer {
            mode: TileMode::MultiMesh,
            upright,
            tile_length: 2.0,
            jitter_position: Vec3::new(7.0, 0.0, 0.9),
            ..tiles(vec![block([0.2, 1.0, 0.2])])
        };
        let placing = Placing { mirror: true, offset: Vec2::new(9.0, 0.0), ..Placing::default() };
        let style = Style { layers: vec![Layer { placing, ..Layer::new(trees) }], ..Style::default() };
        let plan = style.plan_along(&drape(&style, &line(60.0), Terrain::default(), valley), &Options::default());
        assert!(plan.placements.len() >= 60);
        for foot in plan.placements.iter().map(|placement| Vec3::from(placement.transform.translation)) {
            assert!((foot.y - valley(foot)).abs() < 0.03, "{foot} is {} above the ground", foot.y - valley(foot));
        }
    }
}

#[test]
fn every_mode_puts_the_same_tiles_in_the_same_places() {
    let jittered = TilesLayer {
        jitter_position: Vec3::splat(0.1),
        jitter_rotation: Vec3::splat(0.2),
        jitter_scale: 0.1,
        ..tiles(vec![block([1.0, 0.5, 2.0])])
    };
    let build = |mode| {
        let layer = Layer {
            placing: Placing { mirror: true, across: 1.0, ..Placing::default() },
            ..Layer::new(TilesLayer { mode, ..jittered.clone() })
        };
        Style { layers: vec![layer], ..Style::default() }
            .build_with(&line(10.0), &Options { collision: true, ..Options::default() })
    };
    let rigid = build(TileMode::Rigid).watertight();
    assert!((8.0..12.0).contains(&rigid.volume) && rigid.volume != 10.0);
    assert!(rigid.positions().zip(build(TileMode::Bend).positions()).all(|(a, b)| a.abs_diff_eq(b, 1e-4)));
    let (instanced, live) = (build(TileMode::MultiMesh).plan, build(TileMode::Scenes).plan);
    assert_eq!(
        instanced.instances.batches.iter().map(|batch| (batch.mirrored, batch.transforms.len())).collect::<Vec<_>>(),
        [(false, 5), (true, 5)]
    );
    assert!(
        instanced
            .instances
            .batches
            .iter()
            .flat_map(|batch| &batch.transforms)
            .all(|transform| transform.matrix3.determinant() > 0.0)
    );
    assert_eq!(live.instances.scenes.len(), 10);
    for plan in [instanced, live] {
        assert!(plan.chunks[0].surfaces.is_empty());
        let [own, merged] =
            [&plan.chunks[0], &rigid.plan.chunks[0]].map(|chunk| chunk.collision_faces(&chunk.whole(0)));
        assert_eq!(own, merged);
    }
}

#[test]
fn a_model_wider_than_its_turn_is_narrowed_not_turned_inside_out() {
    let built = deformed(block([12.0, 1.0, 1.0]), 0.0, Interval::UNIT).build(&arc(TAU, 48)).watertight();
    built.assert_warns("tighter than the model is wide");
    assert!(built.positions().all(|position| (0.3..11.01).contains(&position.with_y(0.0).length())));
}

#[test]
fn bad_templates_are_named() {
    let refused = |layer, text| tiled(layer).build(&line(100.0)).assert_refused(text);
    refused(tiles(vec![]), "no templates");
    refused(tiles(vec![template_of(&[], Axis::PlusZ)]), "template: it has no mesh");
    refused(tiles(vec![Template { weight: 0.0, ..block([1.0; 3]) }]), "weight of every template is zero");
    refused(tiles(vec![block([1.0, 1.0, 0.0])]), "template: it has no length");
    refused(tiles(vec![block([1.0, f32::NAN, 1.0])]), "template: a vertex");
    refused(tiles(vec![Template { scale: -1.0, ..block([1.0; 3]) }]), "template: scale is -1");
    refused(
        TilesLayer { tile_length: 1e-5, ..tiles(vec![block([1.0; 3])]) },
        "tile_length is 0.00001, which makes 10000000 tiles",
    );
    let one_good = tiled(tiles(vec![template_of(&[], Axis::PlusZ), block([1.0; 3])])).build(&line(3.0)).watertight();
    assert!(one_good.plan.placements.iter().all(|placement| placement.template == 1));
}

#[test]
fn random_models_on_random_curves_are_watertight() {
    for_seeds(|rng| {
        let model = block([between(rng, 0.05, 0.2), between(rng, 0.05, 0.2), between(rng, 0.5, 3.0)]);
        let mut style = if rng.bool() {
            deformed(model, rng.f64(), Interval::new(0.1, 0.7))
        } else {
            tiled(TilesLayer { keep_size: false, ..tiles(vec![model]) })
        };
        style.curve_type = [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear][rng.usize(..3)];
        let course = random_course(rng);
        let plan = style.plan_with(&course, &Options { trim: TrimFractions::default(), ..random_options(rng) });
        let is_troubled = plan.warnings.iter().any(|warning| warning.cause.contains("turn"));
        if is_troubled {
            splineworks_testkit::checker::decode(plan)
        } else {
            splineworks_testkit::checker::decode(plan).watertight()
        };
    });
}

#[test]
fn long_thin_faces_keep_their_area_when_bent() {
    for_seeds(|rng| {
        let batten = |rng: &mut fastrand::Rng| {
            let (mut raw, turn) = (raw_box([0.01, 0.004, 9.0]), glam::Quat::from_rotation_y(between(rng, -0.3, 0.3)));
            let shift = Vec3::new(between(rng, -1.0, 1.0), rng.f32(), between(rng, -0.5, 0.5));
            raw.positions.iter_mut().for_each(|position| *position = turn * *position + shift);
            raw
        };
        let battens: Vec<RawSurface> = (0..4).map(|_| batten(rng)).collect();
        let bends = course(&[[0., 0., 0.], [between(rng, 5.0, 15.0), 2., -20.], [0., 0., -40.]]);
        tiled(tiles(vec![template_of(&battens, Axis::MinusZ)])).build(&bends).watertight();
    });
}

#[test]
fn a_model_with_a_depth_for_each_vertex_is_bent_as_exactly() {
    let on_tube = |(step, side): (u16, u16)| {
        let (across, z) = (Vec2::from_angle(f32::from(side % 16) * TAU / 16.0), f32::from(step) / 16.0);
        (0.5 * across).extend(z + if step % 16 == 0 { 0.0 } else { 0.02 * across.dot(Vec2::new(1.0, 0.3)) })
    };
    let quad =
        |at: u16| [(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)].map(|(step, side)| (at / 16 + step, at % 16 + side));
    let tube = RawSurface { positions: (0..256).flat_map(quad).map(on_tube).collect(), ..RawSurface::default() };
    let built = tiled(tiles(vec![template_of(&[tube], Axis::MinusZ)])).build(&arc(TAU, 180)).watertight();
    for position in built.positions() {
        assert_near(Vec2::new(position.with_y(0.0).length() - 5.0, position.y - 0.5).length(), 0.5, 2e-4);
    }
}
