//! Fittings, junctions, supports, bundles, cables and routes.

use std::f64::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3, Vec3A};
use splineworks_mesh::{Attachments, Inline, InlineModel, Options, PlacementKind};
use splineworks_path::{ControlPoints, CornerStyle};
use splineworks_pipes::{EndPiece, FittingStyle, Kit, Pipe};
use splineworks_testkit::checker::{Built, check};
use splineworks_testkit::kits::branch_of;
use splineworks_testkit::random::{between, for_seeds, random_course, random_options};
use splineworks_testkit::support::*;

use crate::level::joined;

const STYLES: [FittingStyle; 3] = [FittingStyle::Flanged, FittingStyle::Soldered, FittingStyle::Moulded];

fn run() -> ControlPoints {
    course(&[[0.0; 3], [3.0, 0.0, 0.0], [6.0, 0.0, 0.0]])
}

fn fitted(pipe: &Pipe, course: &ControlPoints, attachments: &Attachments) -> Built {
    check(pipe.plan(&pipe.path(course), attachments, &Options::default()))
}

fn distances(built: &Built, kind: PlacementKind) -> Vec<f64> {
    built
        .plan
        .placements
        .iter()
        .filter(|placement| placement.kind == kind)
        .map(|placement| placement.distance)
        .collect()
}

fn branches(point: usize, arms: &[(Vec3, f32)]) -> Attachments {
    let branches = arms
        .iter()
        .map(|&(direction, radius)| branch_of(&Pipe { radius: radius.into(), ..Pipe::default() }, point, direction));
    Attachments { branches: branches.collect(), ..Attachments::default() }
}

/// The footings that a floor at `height` gives.
fn on_floor(pipe: &Pipe, course: &ControlPoints, height: f32) -> Attachments {
    let hit =
        |[from, to]: [Vec3; 2]| (to.y < height).then(|| [from.lerp(to, (from.y - height) / (from.y - to.y)), Vec3::Y]);
    let sites = pipe.support_sites(&pipe.path(course), Affine3A::IDENTITY).unwrap();
    Attachments {
        footings: sites.iter().filter_map(|site| site.footing(site.rays.map(hit))).collect(),
        ..Attachments::default()
    }
}

#[test]
fn every_generated_fitting_is_sound() {
    for (style, sides) in STYLES.into_iter().flat_map(|style| [3, 7, 16].map(|sides| (style, sides))) {
        let end_pieces = [EndPiece::WallPlate, EndPiece::BlindFlange];
        let pipe =
            Pipe { sides, end_pieces, support_spacing: 2.0, kit: Kit { style, ..Kit::default() }, ..Pipe::default() };
        let line = course(&[0.0, 2.0, 4.0, 6.0, 8.0].map(|x| [x, 0.0, 0.0]));
        let inlines = [(1, InlineModel::Valve), (2, InlineModel::Gauge)].map(|(point, model)| Inline {
            point,
            model,
            up: Vec3::Y,
            back: Vec3::Z,
        });
        let attachments = Attachments {
            inlines: inlines.into(),
            footings: on_floor(&pipe, &line, -1.0).footings,
            ..branches(3, &[(Vec3::Y, 0.05), (Vec3::new(1.0, 0.0, 1.0), 0.15)])
        };
        let built = fitted(&pipe, &line, &attachments).watertight();
        assert_eq!(distances(&built, PlacementKind::End), [0.0, 8.0]);
        assert_eq!(distances(&built, PlacementKind::Inline), [2.0, 4.0]);
        assert_eq!(distances(&built, PlacementKind::Support), [1.0, 3.0, 5.0, 7.0]);
        assert_eq!(distances(&built, PlacementKind::Connector), []);
        assert_near(built.positions().map(|position| position.y).fold(0.0, f32::min), -1.0, 1e-5);
    }
}

#[test]
fn the_outer_radius_is_as_far_as_the_mesh_reaches() {
    for (style, connectors_enabled) in STYLES.into_iter().flat_map(|style| [(style, true), (style, false)]) {
        let pipe = Pipe { connectors_enabled, kit: Kit { style, ..Kit::default() }, ..Pipe::default() };
        let built = fitted(&pipe, &run(), &Attachments::default());
        let widest = built.positions().map(|position| position.y.abs().max(position.z.abs())).fold(0.0, f32::max);
        assert!((pipe.outer_radius().unwrap() - widest).abs() < 1e-5, "{style:?}: {widest}");
    }
}

#[test]
fn junctions_are_named_by_their_branches() {
    let (square, slant) = ((Vec3::Y, 0.1), (Vec3::new(1.0, 1.0, 0.0), 0.1));
    for (template, arms) in [vec![square], vec![square, (Vec3::NEG_Y, 0.1)], vec![slant]].into_iter().enumerate() {
        let built = fitted(&Pipe::default(), &run(), &branches(1, &arms)).watertight();
        let junctions: Vec<_> =
            built.plan.placements.iter().filter(|placement| placement.kind == PlacementKind::Junction).collect();
        assert_eq!((junctions.len(), junctions[0].template), (1, template as i64));
        assert_eq!(junctions[0].transform.translation, Vec3A::X * 3.0);
    }
}

#[test]
fn no_flange_is_buried_in_a_junction() {
    let pipe = Pipe::default();
    let parts = joined(&pipe, &run(), &[(&pipe, 2, Vec3::Y * 2.0)]);
    assert_eq!([0, 1].map(|part| distances(&parts[part], PlacementKind::Connector)), [[0.0], [2.0]]);
    assert!(parts[1].positions().all(|position| position.y > 0.11));
}

#[test]
fn a_branch_along_its_host_is_named() {
    let pipe = Pipe::default();
    joined(&pipe, &run(), &[(&pipe, 1, Vec3::new(2.0, 0.1, 0.0))])
        .remove(1)
        .watertight()
        .assert_warns("along its host");
}

#[test]
fn connectors_divide_long_straights_evenly() {
    let built = Pipe { connector_spacing: 2.5, ..Pipe::default() }.build(&run());
    assert_eq!(distances(&built, PlacementKind::Connector), [0.0, 2.0, 4.0, 6.0]);
    Pipe { connector_spacing: 1e-9, ..Pipe::default() }.build(&run()).assert_refused("over the limit");
}

#[test]
fn supports_keep_clear_of_fittings_and_need_a_surface() {
    let pipe = Pipe { support_spacing: 6.0, ..Pipe::default() };
    let valve = Inline { point: 1, model: InlineModel::Valve, up: Vec3::Y, back: Vec3::Z };
    let built = fitted(&pipe, &run(), &Attachments { inlines: vec![valve], ..on_floor(&pipe, &run(), -1.0) });
    assert_near(distances(&built, PlacementKind::Support)[0], 3.45, 1e-6);
    assert_eq!(on_floor(&pipe, &run(), -2.5).footings, []);
}

#[test]
fn a_valve_hides_a_slight_bend_but_not_a_corner() {
    let inlines = vec![Inline { point: 1, model: InlineModel::Valve, up: Vec3::Y, back: Vec3::Z }];
    let attachments = Attachments { inlines, ..Attachments::default() };
    for (aside, warnings) in [(0.005, 0), (0.5, 1)] {
        let (pipe, row) = (Pipe::default(), course(&[[0.0; 3], [2.0, 0.0, aside], [4.0, 0.0, 0.0]]));
        let plan = pipe.plan(&pipe.path(&row), &attachments, &Default::default());
        assert_eq!(plan.warnings.iter().count(), warnings);
    }
}

#[test]
fn a_bundle_has_concentric_corners_and_its_innermost_has_the_radius() {
    let elbow = course(&[[0.0; 3], [6.0, 0.0, 0.0], [6.0, 0.0, 6.0]]);
    for corner_style in [CornerStyle::Arc, CornerStyle::Bezier] {
        let pipe = Pipe { parallel_count: 3, parallel_spacing: 1.0, corner_style, ..bare_pipe() };
        assert_near(pipe.path(&elbow).length(), 2.0 * 4.7 + 1.3 * FRAC_PI_2, 1e-5);
        let built = pipe.build(&elbow).watertight();
        assert_eq!(built.warnings(), [""; 0]);
        for position in built.positions().filter(|position| position.x > 4.7 && position.z < 1.3) {
            let radius = (position - Vec3::new(4.7, position.y, 1.3)).length();
            assert_near(f32::hypot(radius - 0.3 - (radius - 0.3).round(), position.y), 0.1, 1e-4);
        }
    }
    // Turning up, they all have the same radius.
    let riser = Pipe { parallel_count: 3, corner_style: CornerStyle::Arc, ..bare_pipe() }.path(&course(&[
        [0.0; 3],
        [6.0, 0.0, 0.0],
        [6.0, 6.0, 0.0],
    ]));
    assert_near(riser.length(), 2.0 * 5.7 + 0.3 * FRAC_PI_2, 1e-5);
}

#[test]
fn a_cable_hangs_as_a_catenary() {
    let (cable, span) = (Pipe { sag: 0.1, ..bare_pipe() }, course(&[[0.0; 3], [10.0, 0.0, 0.0]]));
    let path = cable.path(&span);
    // The catenary a cosh(x / a) that drops 1 m in 5 has this a.
    let scale = 12.663_243_6_f64;
    assert_near(path.length(), 2.0 * scale * (5.0 / scale).sinh(), 1e-5);
    assert_near(path.frame_at(0.5 * path.length()).position.y, -1.0, 1e-5);
    let sideways = cable.path(&ControlPoints { gravity: Vec3::Z, ..span.clone() });
    assert_near(sideways.frame_at(0.5 * path.length()).position.z, 1.0, 1e-5);
    assert_near(cable.path(&course(&[[0.0; 3], [0.0, 4.0, 0.0]])).length(), 4.0, 1e-9);
    cable.build(&span).watertight();
}

#[test]
fn a_hose_keeps_its_length_and_topology_until_it_is_taut() {
    let hose = Pipe { rest_length: 8.0, radius: 0.02, ..bare_pipe() };
    for end in [[6.0, 0.0, 0.0], [3.0, 4.0, 1.0], [1.0, -2.0, 0.0], [7.9, 1.0, 0.0]] {
        assert_near(hose.path(&course(&[[0.0; 3], end])).length(), 8.0, 1e-3);
        assert_eq!(hose.build(&course(&[[0.0; 3], end])).watertight().mesh.triangles.len(), 16 * 32 + 28);
    }
    hose.build(&course(&[[0.0; 3], [0.0, 2.0, 0.0]])).watertight();
    let stretched = hose.build(&course(&[[0.0; 3], [9.0, 0.0, 0.0]]));
    stretched.assert_warns("rest_length is shorter");
    assert_eq!(stretched.mesh.triangles.len(), 60);
}

#[test]
fn random_pipework_is_sound() {
    for_seeds(|rng| {
        let pipe = Pipe {
            sides: rng.i64(3..9),
            parallel_count: rng.i64(1..4),
            parallel_angle: 6.0 * rng.f64(),
            sag: if rng.u8(..3) == 0 { 0.4 * rng.f64() } else { 0.0 },
            support_spacing: 3.0,
            connectors_enabled: false,
            kit: Kit { style: STYLES[rng.usize(..3)], ..Kit::default() },
            ..Pipe::default()
        };
        let course = random_course(rng);
        let arm = (Vec3::from([(); 3].map(|()| between(rng, -1.0, 1.0))), between(rng, 0.02, 0.2));
        let attachments =
            Attachments { footings: on_floor(&pipe, &course, -1.0).footings, ..branches(rng.usize(..3), &[arm]) };
        assert!(check(pipe.plan(&pipe.path(&course), &attachments, &random_options(rng))).area > 0.0);
    });
}

#[test]
fn a_valve_on_a_corner_is_named() {
    let inlines = vec![Inline { point: 1, model: InlineModel::Valve, up: Vec3::Y, back: Vec3::Z }];
    let elbow = course(&[[0.0; 3], [3.0, 0.0, 0.0], [3.0, 0.0, 3.0]]);
    fitted(&Pipe::default(), &elbow, &Attachments { inlines, ..Attachments::default() })
        .assert_warns("Point 1: a valve");
}
