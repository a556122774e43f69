//! Profiles, simplifying and layers.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use splineworks_layers::{CurveType, Layer, Outline, Placing, Style, SweepLayer, UvRules};
use splineworks_path::{Attribute, ControlPoints, FrameMode, Interval};
use splineworks_testkit::random::*;
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::*;

const STRAIGHT: [[f32; 3]; 2] = [[0., 0., 0.], [0., 0., -10.]];

fn extruded(outline: Outline) -> Style {
    Style { curve_type: CurveType::Linear, ..swept(outline) }
}

#[test]
fn every_spelling_of_a_profile_makes_the_same_solid() {
    let ell = [[0., 0.], [2., 0.], [2., 1.], [1., 1.], [1., 3.], [0., 3.]];
    let expected = swept(outline(&ell)).build(&course(&STRAIGHT)).watertight();
    assert_near(expected.volume, 40.0, 1e-5);
    assert!(expected.positions().any(|position| position == Vec3::new(1.0, 3.0, 0.0)));
    let reversed = [[0., 0.], [0., 3.], [1., 3.], [1., 1.], [2., 1.], [2., 0.]];
    let padded = [[0., 0.], [1., 0.], [2., 0.], [2., 0.], [2., 1.], [1., 1.], [1., 3.], [0., 3.], [0., 1.], [0., 0.]];
    for spelling in [&reversed[..], &padded] {
        assert_eq!(swept(outline(spelling)).build(&course(&STRAIGHT)).mesh, expected.mesh);
    }
}

#[test]
fn holes_in_line_with_each_other_are_capped_without_cracks() {
    let hole = |x: f32, y: f32| square(0.5).polygon.iter().map(|&point| point + Vec2::new(x, y)).collect();
    let holes = (0..9).map(|index| hole((index % 3 * 2 - 2) as f32, (index / 3 * 2 - 2) as f32)).collect();
    assert_near(swept(Outline { holes, ..square(3.0) }).build(&course(&STRAIGHT)).watertight().volume, 270.0, 1e-4);
}

#[test]
fn an_open_profile_faces_up_unless_flipped() {
    let ribbon = Outline { is_open: true, ..outline(&[[-1., 0.], [1., 0.]]) };
    for (flip_faces, facing) in [(false, 1.0), (true, -1.0)] {
        let built = styled(SweepLayer { flip_faces, ..SweepLayer::new(ribbon.clone()) }).build(&course(&STRAIGHT));
        assert_eq!(built.face_normals().map(|normal| normal.y).collect::<Vec<_>>(), [facing; 2]);
    }
    let tunnel = styled(SweepLayer { flip_faces: true, ..SweepLayer::new(square(1.0)) }).build(&course(&STRAIGHT));
    assert_eq!((tunnel.open_edges(), tunnel.volume.round()), (0, -40.0));
}

#[test]
fn edges_are_hard_beyond_smooth_degrees() {
    let round = Outline {
        polygon: (0..16).map(|side| Vec2::from_angle(TAU * side as f32 / 16.0)).collect(),
        ..Outline::default()
    };
    let wall = SweepLayer { caps: [false; 2], ..SweepLayer::new(round) };
    let vertices = |sweep| styled(sweep).build(&course(&STRAIGHT)).mesh.vertices.len();
    assert_eq!((vertices(wall.clone()), vertices(SweepLayer { smooth_degrees: 20.0, ..wall.clone() })), (34, 64));
    let flat =
        styled(SweepLayer { flat_shading: true, ..wall }).build(&course(&[[0., 0., 0.], [9., 0., 0.], [12., 3., 9.]]));
    for (triangle, normal) in flat.mesh.triangles.iter().zip(flat.face_normals()) {
        assert!(flat.mesh.corners(*triangle).iter().all(|corner| corner.normal.as_dvec3().dot(normal) > 0.9999));
    }
}

#[test]
fn bad_profiles_name_the_cause_and_place() {
    let far_hole = vec![polygon(&[[5., 5.], [6., 5.], [6., 6.]])];
    for (outline, text) in [
        (outline(&[[0., 0.], [1., 1.], [1., 0.], [0., 1.]]), "crosses itself: the edge from point 0 to 1"),
        (outline(&[[0., 0.], [1., 1.], [0., 0.]]), "three distinct points"),
        (outline(&[[0., 0.], [1., 1.], [2., 2.]]), "three distinct points"),
        (outline(&[]), "three distinct points"),
        (outline(&[[0., 0.], [1., f32::NAN], [1., 0.]]), "Point 1 of the profile's polygon is not finite"),
        (Outline { holes: far_hole, ..square(1.0) }, "Hole 0 of the profile lies outside"),
        (
            Outline { holes: vec![square(0.8).polygon, square(0.2).polygon], ..square(1.0) },
            "Hole 1 of the profile lies inside",
        ),
    ] {
        swept(outline).build(&course(&STRAIGHT)).assert_refused(text);
    }
}

#[test]
fn a_square_along_a_thousand_collinear_points_is_twelve_triangles() {
    for direction in [Vec3::X, Vec3::new(0.37, 0.11, -0.53)] {
        let line = ControlPoints::through((0..1000).map(|step| direction * step as f32).collect::<Vec<_>>());
        for curve_type in [CurveType::Linear, CurveType::Rounded, CurveType::CatmullRom] {
            assert_eq!(Style { curve_type, ..swept(square(0.5)) }.build(&line).watertight().mesh.triangles.len(), 12);
        }
    }
}

#[test]
fn a_slight_kink_between_long_legs_survives() {
    let (sin, cos) = 4f32.to_radians().sin_cos();
    let built = extruded(square(0.1))
        .build(&course(&[[-100., 0., 0.], [0., 0., 0.], [100. * cos, 0., 100. * sin]]))
        .watertight();
    assert_eq!(built.mesh.triangles.len(), 20);
}

#[test]
fn skipping_rings_stays_within_tolerance() {
    let arc = ControlPoints::through(
        (0..2000).map(|step| Vec2::from_angle(step as f32 * 1e-3).extend(0.0) * 50.0).collect::<Vec<_>>(),
    );
    let ribbon = Outline { is_open: true, ..outline(&[[-0.01, 0.], [0.01, 0.]]) };
    for (curve_type, tolerance) in [(CurveType::Linear, 0.01), (CurveType::CatmullRom, 0.01), (CurveType::Linear, 1.0)]
    {
        let built = Style { curve_type, tolerance, ..swept(ribbon.clone()) }.build(&arc);
        assert!((46..200).contains(&built.mesh.triangles.len()), "{}", built.mesh.triangles.len());
        for pair in built.mesh.vertices.windows(3) {
            assert_near(pair[0].position.midpoint(pair[2].position).length(), 50.0, tolerance);
        }
    }
    assert_eq!(Style { simplify_degrees: 0.0, ..extruded(ribbon) }.build(&arc).mesh.vertices.len(), 4000);
}

#[test]
fn max_segment_length_forces_rings_even_into_mitres() {
    let forced = Style { max_segment_length: 0.25, ..extruded(square(0.5)) };
    assert_eq!(forced.build(&course(&STRAIGHT)).watertight().mesh.triangles.len(), 40 * 8 + 4);
    let built = forced.build(&course(&[[0., 0., 0.], [5., 0., 0.], [5., 0., 5.]])).watertight();
    assert_near(built.volume, 10.0, 1e-4);
    assert_eq!(built.warnings(), [""; 0]);
    Style { max_segment_length: 1e-9, ..forced }.build(&course(&STRAIGHT)).assert_refused("over the limit");
}

#[test]
fn size_keeps_the_rings_that_it_needs() {
    let bulge = course(&[[0., 0., 0.], [5., 0., 0.], [10., 0., 0.]]).with(Attribute::Size, [1.0, 3.0, 1.0]);
    let (built, path) = (extruded(square(0.5)).build(&bulge).watertight(), extruded(square(0.5)).path(&bulge));
    let volume: f32 = (0..1000).map(|step| path.frame_at(0.005 + f64::from(step) * 0.01).size().powi(2) * 0.01).sum();
    assert_near(built.volume / f64::from(volume), 1.0, 0.01);
}

#[test]
fn texture_stays_square_through_a_mitre() {
    let sweep = SweepLayer {
        caps: [false; 2],
        uv: UvRules { scale: Vec2::splat(2.0), ..UvRules::default() },
        ..SweepLayer::new(square(0.5))
    };
    let built = Style { curve_type: CurveType::Linear, ..styled(sweep) }.build(&course(&[
        [0., 0., 0.],
        [3., 0., 0.],
        [3., 0., 3.],
    ]));
    for [a, b, _] in built.mesh.triangles.iter().map(|&triangle| built.mesh.corners(triangle)) {
        assert_near(a.uv.distance(b.uv), 2.0 * f64::from(a.position.distance(b.position)), 1e-4);
    }
}

#[test]
fn placing_moves_mirrors_and_shortens_a_layer() {
    let wedge = SweepLayer::new(outline(&[[0., 0.], [1., 0.], [1., 1.]]));
    let placing = Placing {
        offset: Vec2::new(0.5, 2.0),
        across: 1.0,
        mirror: true,
        ratios: Interval::new(0.2, 0.6),
        ..Placing::default()
    };
    let broken = Layer { name: "Layer 1".into(), ..Layer::new(SweepLayer::new(outline(&[]))) };
    let style = Style { layers: vec![Layer { placing, ..Layer::new(wedge) }, broken], ..Style::default() };
    let built = style.build(&course(&STRAIGHT)).watertight();
    built.assert_warns("Layer 1: There is too little");
    assert_near(built.volume, 4.0, 1e-5);
    for corner in [Vec3::new(3.5, 3.0, -2.0), Vec3::new(-3.5, 3.0, -6.0), Vec3::new(-2.5, 2.0, -6.0)] {
        assert!(built.positions().any(|position| position.abs_diff_eq(corner, 1e-5)), "{corner}");
    }
}

#[test]
fn random_profiles_on_random_paths_are_sound() {
    for_seeds(|rng| {
        let (corners, scale) = (rng.usize(5..14), between(rng, 0.05, 0.5));
        let mut polygon: Vec<Vec2> = (0..corners)
            .map(|corner| {
                Vec2::from_angle(TAU * (corner as f32 + 0.5 * rng.f32()) / corners as f32)
                    * scale
                    * between(rng, 0.4, 1.0)
            })
            .collect();
        if rng.bool() {
            polygon.reverse();
        }
        let holes = if rng.bool() { vec![square(0.1 * scale).polygon] } else { Vec::new() };
        let sweep = SweepLayer {
            flat_shading: rng.u8(..8) == 0,
            ..SweepLayer::new(Outline { polygon, holes, is_open: false })
        };
        let placing =
            Placing { offset: Vec2::X * between(rng, 0.0, 0.3), mirror: rng.u8(..4) == 0, ..Placing::default() };
        let style = Style {
            layers: vec![Layer { placing, ..Layer::new(sweep) }],
            curve_type: [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear][rng.usize(..3)],
            frame_mode: [FrameMode::Level, FrameMode::Transport, FrameMode::PointUp][rng.usize(..3)],
            max_segment_length: if rng.u8(..4) == 0 { 0.7 } else { 0.0 },
            ..Style::default()
        };
        style.build_with(&random_course(rng), &random_options(rng)).watertight();
    });
}

#[test]
fn a_reversal_ends_even_a_profile_that_is_smooth_at_any_angle() {
    let sweep = SweepLayer { smooth_degrees: 180.0, ..SweepLayer::new(square(0.5)) };
    let style = Style { curve_type: CurveType::Linear, frame_mode: FrameMode::Transport, ..styled(sweep) };
    for back in [[1.0, 0.0, 0.0], [1.0, 0.0, 0.5]] {
        let built = style.build(&course(&[[0.0; 3], [5.0, 0.0, 0.0], back]));
        built.assert_warns("reversal");
        assert_near(built.watertight().volume, 5.0 + f64::from(back[2]).hypot(4.0), 1e-4);
    }
}
