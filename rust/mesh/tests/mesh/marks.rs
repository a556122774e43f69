//! Colours and distances on the vertices.

use glam::{Vec2, Vec3, Vec4};
use splineworks_layers::{DeformLayer, Layer, Placing, RoadLayer, Style, TileMode, TilesLayer};
use splineworks_mesh::{Finish, Options, TrimFractions};
use splineworks_path::{Attribute, ControlPoints, Division};
use splineworks_pipes::Pipe;
use splineworks_testkit::checker::{Built, check};
use splineworks_testkit::live::Live;
use splineworks_testkit::models::{block, tiles};
use splineworks_testkit::roads::{circle, paved};
use splineworks_testkit::support::*;

fn writing(chunk_length: f64) -> Options {
    Options { write_distance: true, division: chunks(chunk_length), ..Options::default() }
}

/// 20 m along -Z: red, then green at 5 m, then blue.
fn painted() -> ControlPoints {
    let colors = vec![Vec4::new(1., 0., 0., 1.), Vec4::new(0., 1., 0., 1.), Vec4::new(0., 0., 1., 1.)];
    ControlPoints { colors, ..course(&[[0., 0., 0.], [0., 0., -5.], [0., 0., -20.]]) }
}

#[track_caller]
fn assert_marked(built: &Built) {
    assert!(!built.mesh.vertices.is_empty());
    for vertex in &built.mesh.vertices {
        let distance = (-vertex.position.z).clamp(0.0, 20.0);
        assert!(vertex.attributes.along.abs_diff_eq(Vec2::new(distance, distance / 20.0), 1e-3), "{vertex:?}");
        let (red, blue) = ((1.0 - distance / 5.0).max(0.0), ((distance - 5.0) / 15.0).max(0.0));
        let color = Vec4::from(vertex.attributes.color.map(f32::from));
        assert!(color.abs_diff_eq(Vec4::new(red, 1.0 - red - blue, blue, 1.0) * 255.0, 1.0), "{vertex:?}");
    }
}

#[test]
fn every_vertex_of_a_pipe_has_its_colour_and_distance() {
    let pipe = Pipe { connector_spacing: 3.0, ..Pipe::default() };
    let lightmapped = Options { finish: Finish { texel_size: Some(0.2), lods: true }, ..writing(0.0) };
    for options in [
        writing(0.0),
        writing(6.0),
        Options { trim: TrimFractions { start: 0.1, end: 0.2 }, ..writing(0.0) },
        lightmapped,
    ] {
        let built = pipe.build_with(&painted(), &options);
        assert_marked(&built);
        assert!(built.mesh.vertices.iter().any(|vertex| vertex.attributes.color == [0, 255, 0, 255]));
    }
}

#[test]
fn every_vertex_of_each_kind_of_layer_has_them() {
    let tiled = |mode, own_line| Layer::new(TilesLayer { mode, own_line, ..tiles(vec![block([0.5, 0.5, 2.0])]) });
    for layer in [
        Layer::new(RoadLayer { thickness: 0.3, ..RoadLayer::default() }),
        Layer::new(RoadLayer { flat_shading: true, ..RoadLayer::default() }),
        Layer::new(DeformLayer { template: block([1.0; 3]), slide: 0.0 }),
        tiled(TileMode::Bend, false),
        tiled(TileMode::Bend, true),
        tiled(TileMode::Rigid, false),
    ] {
        let layers = vec![Layer { placing: Placing { across: 1.0, mirror: true, ..Placing::default() }, ..layer }];
        assert_marked(&Style { layers, ..Style::default() }.build_with(&painted(), &writing(7.0)));
    }
    let instanced = Style { layers: vec![tiled(TileMode::MultiMesh, false)], ..Style::default() };
    let batch = &instanced.plan_with(&painted(), &writing(0.0)).instances.batches[0];
    assert_eq!(
        (batch.marks.len(), batch.marks[2].color, batch.marks[2].along),
        (10, [0, 255, 0, 255], Vec2::new(5.0, 0.25))
    );
}

#[test]
fn nothing_is_written_unless_it_is_asked_for() {
    let layout = |points| bare_pipe().plan_with(&points, &Options::default()).chunks[0].surfaces[0].layout;
    let (white, colored) = (layout(ControlPoints { colors: vec![Vec4::ONE; 3], ..painted() }), layout(painted()));
    assert_eq!(
        [white.has_colors, white.has_distances, colored.has_colors, colored.has_distances],
        [false, false, true, false]
    );
}

#[test]
fn a_loop_runs_from_zero_to_its_length_and_its_colours_meet() {
    let mut points = circle(20.0).with(Attribute::Width, [3.0]);
    points.set_color(0, Vec4::W);
    let built = paved(RoadLayer::default()).build_with(&points, &writing(0.0));
    let [first, last] =
        [built.mesh.vertices[0].attributes, built.mesh.vertices[built.mesh.vertices.len() - 1].attributes];
    assert_eq!((first.along.y, last.along.y, first.color, last.color), (0.0, 1.0, [0, 0, 0, 255], [0, 0, 0, 255]));
}

#[test]
fn distances_run_on_through_independent_chunks_and_follow_edits() {
    let options = Options { division: Division { chunk_length: 20.0, is_independent: true }, ..writing(0.0) };
    let mut points = ControlPoints::through((0..60).map(|step| Vec3::NEG_Z * 5.0 * step as f32).collect::<Vec<_>>());
    let mut live = Live::new(bare_pipe(), options);
    live.show(&points);
    points.positions[0].z = 7.0;
    live.show(&points);
    for vertex in check(live.plan()).mesh.vertices {
        assert!(
            vertex.attributes.along.abs_diff_eq(Vec2::new(1.0, 1.0 / 302.0) * (7.0 - vertex.position.z), 1e-3),
            "{vertex:?}"
        );
    }
}
