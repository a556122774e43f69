//! Roads, terrain, chunks and collision.

use std::collections::HashSet;

use glam::{Vec2, Vec3};
use splineworks_layers::{CurveType, Layer, Placing, RoadLayer, Style, SweepLayer};
use splineworks_mesh::{MaterialId, Options};
use splineworks_path::{Attribute, ControlPoints, Path, Terrain, Warnings};
use splineworks_pipes::Pipe;
use splineworks_testkit::checker::{Built, check};
use splineworks_testkit::random::*;
use splineworks_testkit::roads::*;
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::square;

const STRAIGHT: [[f32; 3]; 2] = [[0., 0., 0.], [0., 0., -40.]];

fn slab() -> Style {
    paved(RoadLayer { thickness: 0.5, ..RoadLayer::default() })
}

fn build_on(style: &Style, path: &Path) -> Built {
    check(style.plan_along(path, &Options::default()))
}

#[test]
fn by_default_there_is_only_a_top_with_alternating_diagonals() {
    let built = road().build(&course(&STRAIGHT));
    assert_eq!((built.mesh.vertices.len(), built.mesh.triangles.len(), built.area), (10, 8, 160.0));
    assert!(
        built
            .mesh
            .vertices
            .iter()
            .all(|vertex| vertex.uv == Vec2::new(vertex.position.x + 2.0, -vertex.position.z) / 4.0)
    );
    let uses = |index| built.mesh.triangles.as_flattened().iter().filter(|&&used| used == index).count();
    assert_eq!([1, 2, 3].map(uses), [4, 2, 4]);
}

#[test]
fn undersides_slabs_and_skirts() {
    let line = course(&STRAIGHT);
    let sheet = paved(RoadLayer { bottom_material: Some(MaterialId(7)), ..RoadLayer::default() }).build(&line);
    let underside = &sheet.plan.chunks[0].surfaces[1];
    assert!(
        underside.material == MaterialId(7)
            && underside.plain_mesh().vertices.iter().all(|vertex| vertex.normal == Vec3::NEG_Y)
    );
    assert_eq!(sheet.area, 320.0);
    assert_near(slab().build(&line).watertight().volume, 80.0, 1e-4);
    let crowned = paved(RoadLayer { thickness: 0.5, crown: 0.3, width_subdivisions: 99, ..RoadLayer::default() });
    assert_near(crowned.build(&line).watertight().volume, 80.0 + 160.0 * 0.3 * 2.0 / 3.0, 0.01);
    let skirted = paved(RoadLayer { skirt_depth: 1.5, ..RoadLayer::default() }).build(&line);
    assert_eq!(skirted.area, 160.0 + 120.0);
    assert!(
        skirted
            .mesh
            .vertices
            .iter()
            .filter(|vertex| vertex.position.y < 0.0)
            .all(|vertex| vertex.normal.x * vertex.position.x > 1.99)
    );
}

#[test]
fn kerb_walls_and_overhangs_face_their_own_way() {
    let kerbed = [
        [-0.1, 0.2, -0.2],
        [0.02, 0.2, -0.1],
        [0., 0., 0.],
        [1., 0., 1.],
        [1., 0.2, 1.1],
        [1., 0.2, 0.],
        [1.1, 0.2, 0.1],
    ];
    for cross_section in [kerbed.map(Vec3::from).to_vec(), kerbed.into_iter().rev().map(Vec3::from).collect()] {
        let built = paved(RoadLayer { cross_section, thickness: 0.1, ..RoadLayer::default() })
            .build(&course(&STRAIGHT))
            .watertight();
        assert!(built.mesh.vertices.iter().any(|vertex| vertex.position.x == 2.0 && vertex.normal.x < -0.999));
        assert!(
            built
                .mesh
                .vertices
                .iter()
                .any(|vertex| vertex.position.x == -2.0 && vertex.normal.x > 0.9 && vertex.normal.y < -0.3)
        );
    }
}

#[test]
fn width_and_bank_blend_by_distance() {
    let course = course(&STRAIGHT).with(Attribute::Width, [2.0, 10.0]).with(Attribute::Bank, [0.0, 0.4]);
    let path = road().path(&course);
    assert_near(path.frame_at(10.0).width(), 4.0, 1e-5);
    assert_near(path.point_across(20.0, 1.0).y, 3.0 * 0.2f64.sin(), 1e-5);
    assert_near(road().build(&course).area, 240.0, 0.5);
}

#[test]
fn auto_bank_raises_the_outer_edge() {
    let (style, turn) = (Style { auto_bank: 1.0, ..slab() }, circle(30.0));
    style.build(&turn).watertight();
    for distance in [0.0, 20.0, 111.0] {
        let frame = style.path(&turn).frame_at(distance);
        assert_near(frame.up.dot(-frame.position.as_vec3a().normalize()).asin(), (1.0f64 / 3.0).atan(), 0.005);
    }
}

#[test]
fn the_inner_edge_of_a_tight_turn_collapses_and_never_flips() {
    let quarter = course(&[[-10., 0., 0.], [-0.5, 0., 0.], [0., 0., 0.5], [0., 0., 10.]]);
    let hairpin = course(&[[-10., 0., 0.], [0., 0., 0.], [0.5, 0., 1.], [0., 0., 2.], [-10., 0., 2.]]);
    for course in [quarter, hairpin] {
        for (curve_type, width_subdivisions) in [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear]
            .into_iter()
            .flat_map(|curve| [(curve, 0), (curve, 8)])
        {
            let built =
                Style { curve_type, ..paved(RoadLayer { width_subdivisions, ..RoadLayer::default() }) }.build(&course);
            assert!(built.face_normals().all(|normal| normal.y > 0.999), "{curve_type:?} {width_subdivisions}");
            Style { curve_type, ..slab() }.build(&course).watertight();
        }
    }
    let rounded = Style { curve_type: CurveType::Rounded, corner_radius: 0.5, ..road() }.build(&course(&[
        [-10., 0., 0.],
        [0., 0., 0.],
        [0., 0., 10.],
    ]));
    assert!(rounded.positions().any(|position| position.abs_diff_eq(Vec3::new(-2.0, 0.0, 2.0), 1e-3)));
    assert_near(rounded.area, 80.0 - 6.25 * (1.0 - std::f64::consts::FRAC_PI_4), 0.02);
}

#[test]
fn random_flat_roads_never_flip() {
    for_seeds(|rng| {
        let mut course = ControlPoints::through(
            random_course(rng).positions.iter().map(|position| position.with_y(0.0)).collect::<Vec<_>>(),
        );
        course.positions.push(Vec3::X * 40.0);
        let curve_type = [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear][rng.usize(..3)];
        let layer = RoadLayer { width_subdivisions: rng.i64(0..6), ..RoadLayer::default() };
        let built = Style { curve_type, ..paved(layer) }.build_with(&course, &random_options(rng));
        assert!(built.face_normals().all(|normal| normal.y > 0.0));
    });
}

#[test]
fn random_slabs_on_hills_are_sound() {
    for_seeds(|rng| {
        let mut course = random_course(rng);
        course.positions.iter_mut().for_each(|position| *position *= Vec3::new(4.0, 0.5, 4.0));
        course.positions.push(Vec3::X * 200.0);
        let style = Style {
            curve_type: [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear][rng.usize(..3)],
            ..slab()
        };
        let terrain = Terrain {
            level_across: rng.u8(..4) == 0,
            smoothing: f64::from(rng.u8(..2)) * 5.0,
            spacing: 2.0,
            ..Terrain::default()
        };
        check(style.plan_along(&drape(&style, &course, terrain, hills), &random_options(rng))).watertight();
    });
}

#[test]
fn a_loop_names_each_pinched_point_once() {
    let course = closed(&[[0.0, 0.0, 0.0], [40.0, 5.0, 40.0], [40.0, 5.0, 0.0], [0.0, 0.0, 40.0]]);
    slab().build(&course).assert_warns("Points 0, 1, 2, 3: ");
}

#[test]
fn chunks_share_their_boundaries_and_texture() {
    let options = Options { division: chunks(25.0), collision: true, ..Options::default() };
    let (whole, built) = (slab().build(&circle(30.0)), slab().build_with(&circle(30.0), &options).watertight());
    assert_eq!(built.plan.chunks.len(), 8);
    assert_near(built.area / whole.area, 1.0, 1e-4);
    let vertices = &built.mesh.vertices;
    for (a, b) in
        vertices.iter().flat_map(|a| vertices.iter().map(move |b| (a, b))).filter(|(a, b)| a.position == b.position)
    {
        assert_near(a.uv.y - b.uv.y, (a.uv.y - b.uv.y).round().into(), 1e-4);
    }
    let bits = |position: Vec3| position.to_array().map(f32::to_bits);
    let faces: Vec<Vec3> = built.plan.chunks.iter().flat_map(|chunk| chunk.collision_faces(&chunk.whole(0))).collect();
    assert_eq!(faces.len(), 3 * built.mesh.triangles.len());
    assert_eq!(faces.into_iter().map(bits).collect::<HashSet<_>>(), built.positions().map(bits).collect());

    let tiny = Pipe::default().build_with(&circle(30.0), &Options { division: chunks(1e-9), ..options }).watertight();
    tiny.assert_warns("chunk_length is");
    assert_eq!(tiny.plan.chunks.len(), 100);
}

#[test]
fn every_column_lies_on_the_ground() {
    let winding = course(&[[0., 9., 0.], [20., 0., -20.], [0., 3., -45.]]).with(Attribute::Width, [3.0, 4.0, 5.0]);
    for (course, curve_type) in
        [(winding.clone(), CurveType::CatmullRom), (winding, CurveType::Linear), (circle(20.0), CurveType::CatmullRom)]
    {
        let style = Style { curve_type, ..road() };
        let path = drape(&style, &course, Terrain { offset: 0.1, ..Terrain::default() }, hills);
        for position in build_on(&style, &path).positions() {
            assert_near(position.y - hills(position), 0.1, if curve_type == CurveType::Linear { 0.15 } else { 1e-3 });
        }
        for (distance, across) in [(3.3, 0.0), (15.1, 0.5), (44.7, 1.0)] {
            let point = path.point_across(distance, across);
            assert_near(point.y - hills(point.into()), 0.1, 0.02);
        }
    }
}

#[test]
fn frames_and_other_layers_follow_the_slope() {
    let rail =
        Layer { placing: Placing { across: 1.0, ..Placing::default() }, ..Layer::new(SweepLayer::new(square(0.01))) };
    let style = Style { layers: vec![rail], ..Style::default() };
    let path = drape(&style, &course(&STRAIGHT), Terrain::default(), |at| 0.5 * at.x - 0.25 * at.z);
    assert!(path.frame_at(9.0).up.abs_diff_eq(Vec3::new(-0.5, 1.0, 0.25).normalize().into(), 1e-3));
    assert_near(path.length(), 1700f64.sqrt(), 1e-4);
    assert!(
        build_on(&style, &path)
            .watertight()
            .positions()
            .all(|at| (at.y - 1.0 + 0.25 * at.z).abs() < 0.02 && (at.x - 2.0).abs() < 0.02)
    );

    let level =
        drape(&road(), &course(&STRAIGHT), Terrain { level_across: true, ..Terrain::default() }, |at| 0.5 * at.x);
    assert!(build_on(&road(), &level).positions().all(|position| (position.y - 1.0).abs() < 1e-5));
}

#[test]
fn no_ground_and_no_conform_keep_the_paths_height() {
    let high = course(&[[0., 5., 0.], [0., 5., -20.], [0., 5., -40.]]);
    let height_at = |path: &Path, z: f64| path.frame_at(path.closest_distance([0.0, 2.5, z].into())).position.y;
    let gap = drape(&road(), &high, Terrain::default(), |at| if at.z < -20.0 { f32::NAN } else { 0.0 });
    build_on(&road(), &gap);
    assert_eq!([height_at(&gap, -5.0), height_at(&gap, -35.0)], [0.0, 5.0]);
    let bridge = drape(&road(), &high.with(Attribute::Conform, [1.0, 0.0, 0.0]), Terrain::default(), |_| 0.0);
    assert!(
        bridge.frame_at(0.0).position.y == 0.0
            && height_at(&bridge, -30.0) == 5.0
            && (1.0..4.0).contains(&height_at(&bridge, -10.0))
    );
}

#[test]
fn small_holes_are_bridged_and_missing_ground_is_named() {
    let low = course(&[[0., -30., 0.], [0., -30., -20.], [0., -30., -40.]]);
    let holes: [fn(Vec3) -> bool; 4] = [
        |at| (at.z + 9.0).abs() < 1.1,
        |at| at.z > -1.5,
        |at| at.x > 0.5,
        |at| at.x.abs() < 1.1 && (at.z + 9.0).abs() < 1.1,
    ];
    for is_hole in holes {
        let path = drape(&road(), &low, Terrain::default(), |at| if is_hole(at) { f32::NAN } else { 1.0 });
        assert!(build_on(&road(), &path).positions().all(|at| (at.y - 1.0).abs() < 1e-4));
    }
    for (conform, expected) in [(1.0, Some(vec![0, 1, 2])), (0.0, None)] {
        let (path, mut warnings) =
            (road().path(&low.clone().with(Attribute::Conform, [conform; 3])), Warnings::default());
        let survey = road().survey(&path, &mut warnings).unwrap();
        survey.drape(&path, Vec3::Y, &vec![f32::NAN; survey.probe_count()], &mut warnings);
        assert_eq!(
            warnings.iter().find(|warning| warning.cause.contains("no ground")).map(|warning| warning.points.clone()),
            expected
        );
    }
}

#[test]
fn a_hill_is_climbed_and_a_ravine_bridged() {
    let ground =
        |at: Vec3| if (-32.0..-29.0).contains(&at.z) { -8.0 } else { 4.0 * (-(at.z + 12.0).powi(2) / 20.0).exp() };
    let heights = |terrain| {
        let built = build_on(&road(), &drape(&road(), &course(&STRAIGHT), terrain, ground));
        let steepest = built.face_normals().map(|normal| normal.y.acos()).fold(0.0, f64::max);
        let (low, high) =
            built.positions().fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at.y), high.max(at.y)));
        (f64::from(low), f64::from(high), steepest)
    };
    assert_eq!(heights(Terrain::default()).0, -8.0);
    let (low, high, _) = heights(Terrain { bridge_length: 6.0, ..Terrain::default() });
    assert!(low > -1e-3 && (high - 4.0).abs() < 1e-3);
    let (_, high, steepest) = heights(Terrain { max_slope: 0.2, ..Terrain::default() });
    assert!(steepest < 0.2001 && high >= 4.0);
    let (low, high, _) = heights(Terrain { smoothing: 8.0, ..Terrain::default() });
    assert!((-3.1..-2.9).contains(&low) && high < 3.5, "{low} {high}");
}

#[test]
fn bad_roads_are_named() {
    let line = course(&STRAIGHT);
    let sectioned = |cross_section| paved(RoadLayer { cross_section, ..RoadLayer::default() }).build(&line);
    sectioned(vec![Vec3::ONE]).assert_refused("cross_section needs at least two");
    sectioned(vec![Vec3::ZERO, Vec3::NAN]).assert_refused("Point 1 of cross_section");
    for width in [0.0, -3.0] {
        Style { width, ..road() }.build(&line).assert_warns("width is");
    }
    road().build(&line.clone().with(Attribute::Width, [0.0, 4.0])).assert_warns("Point 0: its width is zero");
    let dense = Terrain { spacing: 1e-3, ..Terrain::default() };
    let survey =
        Style { terrain: Some(dense), ..road() }.survey(&road().path(&circle(1000.0)), &mut Warnings::default());
    assert!(survey.err().unwrap().to_string().contains("Raise terrain_spacing"));
}
