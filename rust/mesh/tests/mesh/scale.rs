//! Levels of detail, threads and limits.

use glam::Vec3;
use splineworks_layers::{Layer, RoadLayer, Style, TilesLayer};
use splineworks_mesh::{Buffers, Finish, Mesh, Options, Workers, fill};
use splineworks_path::{Attribute, CornerStyle, Limits, Warnings};
use splineworks_pipes::Pipe;
use splineworks_testkit::checker::{Built, decode_surface};
use splineworks_testkit::models::ball;
use splineworks_testkit::scale::*;
use splineworks_testkit::support::*;

fn with_lods(chunk_length: f64) -> Options {
    Options { division: chunks(chunk_length), finish: Finish { lods: true, ..Finish::default() }, ..Options::default() }
}

fn distance_to_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a);
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal.normalize()).abs();
    }
    let nearest = |(from, to): (Vec3, Vec3)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
    };
    edges.into_iter().map(|edge| point.distance(nearest(edge))).fold(f32::MAX, f32::min)
}

/// Checks each level's error against the true distance. Returns the mesh with each chunk at another level.
fn mixed_levels(built: Built) -> Built {
    let mut mixed = Mesh::default();
    for (index, surface) in built.plan.chunks.iter().flat_map(|chunk| &chunk.surfaces).enumerate() {
        let mesh = decode_surface(surface);
        assert!(surface.lods.len() >= 2, "{} levels", surface.lods.len());
        assert!(surface.lods.is_sorted_by(|a, b| a.error < b.error && a.triangles.len() > b.triangles.len()));
        for lod in &surface.lods {
            let gap = |point| {
                lod.triangles
                    .iter()
                    .map(|&triangle| distance_to_triangle(point, mesh.positions(triangle)))
                    .fold(f32::MAX, f32::min)
            };
            let worst = mesh.vertices.iter().step_by(3).map(|vertex| gap(vertex.position)).fold(0.0, f32::max);
            assert!(worst <= lod.error + 1e-5, "it strays {worst}, and claims {}", lod.error);
        }
        mixed.append(&Mesh { triangles: surface.lods[index % surface.lods.len()].triangles.clone(), ..mesh });
    }
    assert!(mixed.triangles.len() < built.mesh.triangles.len() * 2 / 3);
    Built { mesh: mixed, ..built }
}

#[test]
fn lods_of_sweeps_are_honest_and_leave_no_cracks() {
    mixed_levels(Pipe { wall_thickness: 0.02, ..bare_pipe() }.build_with(&stairs(10), &with_lods(6.0))).watertight();
    let slab = Layer::new(RoadLayer { thickness: 0.3, crown: 0.1, ..RoadLayer::default() });
    let bends = course(&[[0.0; 3], [30.0, 2.0, 9.0], [60.0, 0.0, -9.0], [90.0, 3.0, 0.0]])
        .with(Attribute::Bank, [0.0, 0.3, 0.0, 0.3]);
    mixed_levels(
        Style { layers: vec![slab], tolerance: 0.002, ..Style::default() }.build_with(&bends, &with_lods(34.0)),
    )
    .watertight();
}

#[test]
fn lods_of_models_are_honest() {
    let tiles = Layer::new(TilesLayer { templates: vec![ball()], ..TilesLayer::default() });
    let bend = course(&[[0.0; 3], [3.0, 0.0, 1.0], [6.0, 0.0, 0.0]]);
    mixed_levels(Style { layers: vec![tiles], ..Style::default() }.build_with(&bend, &with_lods(3.3))).watertight();
}

#[test]
fn any_number_of_threads_writes_the_same_bytes() {
    let pipe = Pipe { corner_style: CornerStyle::Mitre, sides: 40, ..bare_pipe() };
    let plan = pipe.plan_with(&stairs(1500), &Options::default());
    let surface = &plan.chunks[0].surfaces[0];
    assert!(decode_surface(surface).vertices.len() > 100_000);
    let results = [1, 2, 5].map(|count| {
        let (sizes, workers) = (surface.layout.byte_sizes(), Workers::new(count));
        let [mut vertices, mut attributes, mut indices] =
            [sizes.vertices, sizes.attributes, sizes.indices].map(|size| vec![count as u8; size]);
        let bounds = fill(
            vec![(surface, Buffers { vertices: &mut vertices, attributes: &mut attributes, indices: &mut indices })],
            &workers,
        );
        workers.stop();
        (bounds, vertices, attributes, indices)
    });
    assert!(results[0] == results[1] && results[0] == results[2]);
}

#[test]
fn input_past_the_limit_is_refused_while_measuring() {
    let refusal =
        Pipe { sides: 64, ..bare_pipe() }.measure(&stairs(200_000), &Limits::default(), &mut Warnings::default());
    assert!(refusal.unwrap_err().cause.contains("over the limit"));
}
