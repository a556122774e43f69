//! Sweeps that scale, twist and change their profile.

use std::f64::consts::PI;

use glam::{Vec2, Vec3};
use splineworks_layers::{Graph, GraphPoint, Layer, Outline, Style, SweepLayer, unit_circle};
use splineworks_mesh::Options;
use splineworks_path::Interval;
use splineworks_testkit::checker::Built;
use splineworks_testkit::models::line;
use splineworks_testkit::ordinary::{level_course, style_of};
use splineworks_testkit::random::{between, for_seeds, random_graph};
use splineworks_testkit::roads::circle;
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::{outline, square, styled};

fn linear(first: f64, last: f64) -> Graph {
    let slopes = [last - first; 2];
    Graph { points: vec![GraphPoint { at: 0.0, value: first, slopes }, GraphPoint { at: 1.0, value: last, slopes }] }
}

fn round(radius: f32, sides: usize) -> Outline {
    Outline { polygon: unit_circle(sides).map(|point| point * radius).collect(), ..Outline::default() }
}

fn finely(sweep: SweepLayer) -> Style {
    Style { tolerance: 1e-3, ..styled(sweep) }
}

/// Each normal of a wall is that of the surface on which `field` is zero.
#[track_caller]
fn assert_normals(built: &Built, field: impl Fn(Vec3) -> f32) {
    for vertex in built.mesh.vertices.iter().filter(|vertex| vertex.normal.z.abs() < 0.99) {
        let inside = vertex.position
            - vertex.normal.cross(Vec3::Z).normalize()
                * 0.01
                * vertex.normal.cross(Vec3::Z).dot(vertex.position).signum();
        let gradient = Vec3::from(Vec3::AXES.map(|axis| field(inside + axis * 1e-3) - field(inside - axis * 1e-3)));
        assert!(gradient.normalize().dot(vertex.normal) > 0.999, "{vertex:?} against {}", gradient.normalize());
    }
}

#[test]
fn a_wedge_narrows_in_one_direction_only() {
    let wedge = SweepLayer { scales: [linear(1.0, 0.0), Graph::default()], ..SweepLayer::new(square(1.0)) };
    let built = finely(wedge).build(&line(4.0)).watertight();
    assert_near(built.volume, 8.0, 0.01);
    assert!(built.positions().all(|at| at.y.abs() == 1.0));
    let slope = Vec3::new(4.0, 0.0, -1.0).normalize();
    assert!(
        built
            .mesh
            .vertices
            .iter()
            .filter(|vertex| vertex.normal.x > 0.5)
            .all(|vertex| vertex.normal.distance(slope) < 1e-3)
    );
}

#[test]
fn a_curved_scale_gives_the_volume_of_its_solid_of_revolution() {
    // The parabola 1 + 4t(1 - t), whose square has the mean 43/15.
    let point = |at, slope| GraphPoint { at, value: 1.0, slopes: [slope; 2] };
    let bulge = Graph { points: vec![point(0.0, 4.0), point(1.0, -4.0)] };
    let barrel = SweepLayer { scales: [bulge.clone(), bulge], ..SweepLayer::new(round(0.5, 32)) };
    let built = finely(barrel).build(&line(3.0)).watertight();
    assert_near(built.volume, 3.0 * polygon_area(0.5, 32) * 43.0 / 15.0, 0.012);
    assert_normals(&built, |at| at.truncate().length() - 0.5 * (1.0 - 4.0 * at.z / 3.0 * (1.0 + at.z / 3.0)));
}

#[test]
fn a_twist_keeps_the_volume_and_raises_the_right_side() {
    let twisted = SweepLayer {
        twist: linear(0.0, 0.5),
        ..SweepLayer::new(outline(&[[-1., -0.5], [1., -0.5], [1., 0.5], [-1., 0.5]]))
    };
    for (other_side, sense) in [(false, 1.0), (true, -1.0)] {
        let mut style = finely(twisted.clone());
        style.layers[0].placing.other_side = other_side;
        let built = style.build(&line(8.0)).watertight();
        assert_near(built.volume, 16.0, 0.02);
        let untwisted = |at: Vec3| Vec2::from_angle(sense * at.z / 8.0 * PI as f32).rotate(at.truncate());
        assert!(built.positions().all(|at| untwisted(at).abs().distance(Vec2::new(1.0, 0.5)) < 1e-4));
        assert_normals(&built, |at| (untwisted(at).abs() - Vec2::new(1.0, 0.5)).max_element());
    }
}

#[test]
fn the_curves_run_over_the_layer_and_not_over_what_a_trim_leaves() {
    let mut style = styled(SweepLayer { scales: [Graph::default(), linear(1.0, 3.0)], ..SweepLayer::new(square(0.5)) });
    style.layers[0].placing.ratios = Interval::new(0.5, 1.0);
    let mut options = Options::default();
    options.trim.end = 0.25;
    assert_near(style.build_with(&line(8.0), &options).watertight().volume, 2.0 * 1.5, 1e-4);
}

#[test]
fn a_square_turns_into_a_circle_with_no_twist() {
    for (from, to) in [(square(1.0), round(1.0, 24)), (round(1.0, 24), square(1.0))] {
        let ends_round = to.polygon.len() > 4;
        let built =
            finely(SweepLayer { end_outline: Some(to), ..SweepLayer::new(from) }).build(&line(4.0)).watertight();
        let at_end = |z: f32| built.positions().filter(move |at| (at.z - z).abs() < 1e-5).map(Vec3::truncate);
        let [square_z, round_z] = if ends_round { [0.0, -4.0] } else { [-4.0, 0.0] };
        assert!(at_end(square_z).all(|at| (at.abs().max_element() - 1.0).abs() < 1e-5));
        assert!(at_end(round_z).all(|at| (at.length() - 1.0).abs() < 1e-5));
        // Any twist would give it a waist.
        assert_near(built.volume, 4.0 * 0.5 * (4.0 + polygon_area(1.0, 24)), 0.05);
    }
}

#[test]
fn a_frustum_has_the_volume_and_the_normals_of_its_closed_form() {
    let built = styled(SweepLayer { end_outline: Some(square(0.5)), ..SweepLayer::new(square(1.0)) })
        .build(&line(3.0))
        .watertight();
    assert_near(built.volume, 4.0 + 2.0 + 1.0, 1e-4);
    assert_normals(&built, |at| at.truncate().abs().max_element() - 1.0 - at.z / 6.0);
}

#[test]
fn a_loop_closes_on_itself_if_its_ends_are_equal_and_is_capped_if_not() {
    for turns in [1.0, 0.3] {
        let ring = styled(SweepLayer { twist: linear(0.0, turns), ..SweepLayer::new(square(0.5)) });
        let built = ring.build(&circle(10.0)).watertight();
        assert_eq!(
            built.face_normals().any(
                |normal| normal.y.abs() < 1e-6 && normal.normalize().x.abs().min(normal.normalize().z.abs()) < 1e-5
            ),
            turns != 1.0
        );
    }
}

#[test]
fn profiles_that_cannot_be_matched_and_broken_curves_are_named() {
    let open = Outline { is_open: true, ..square(1.0) };
    let refused = |sweep, text| styled(sweep).build(&line(3.0)).assert_refused(text);
    refused(SweepLayer { end_outline: Some(open), ..SweepLayer::new(square(1.0)) }, "both be open");
    refused(SweepLayer { end_outline: Some(Outline::default()), ..SweepLayer::new(square(1.0)) }, "end_profile");
    refused(SweepLayer { twist: linear(0.0, f64::NAN), ..SweepLayer::new(square(1.0)) }, "twist");
    refused(SweepLayer { twist: linear(0.0, 1e6), ..SweepLayer::new(square(1.0)) }, "triangles");
}

#[test]
fn any_shaped_sweep_is_watertight() {
    for_seeds(|rng| {
        let is_hollow = rng.u8(..4) == 0;
        let mut profile = || {
            let mut outline = round(between(rng, 0.1, 0.5), rng.usize(3..14));
            outline.holes.extend(is_hollow.then(|| round(0.04, rng.usize(3..9)).polygon));
            outline
        };
        let (from, to) = (profile(), profile());
        let sweep = SweepLayer {
            end_outline: rng.bool().then_some(to),
            scales: [random_graph(rng, 0.0, 2.0), random_graph(rng, 0.2, 2.0)],
            twist: random_graph(rng, -1.0, 1.0),
            flat_shading: rng.u8(..4) == 0,
            upright: rng.bool(),
            ..SweepLayer::new(from)
        };
        let mut layer = Layer::new(sweep);
        layer.placing.other_side = rng.bool();
        let mut options = Options::default();
        options.trim.end = if rng.bool() { 0.3 } else { 0.0 };
        options.division = chunks(if rng.bool() { 7.0 } else { 0.0 });
        style_of(rng, layer).build_with(&level_course(rng, 1.5), &options).watertight();
    });
}
