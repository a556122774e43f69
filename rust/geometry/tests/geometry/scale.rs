//! Levels of detail, threads, and updates that reuse the start of a path.

use glam::Vec3;
use splineworks_geometry::{
    Attribute, Buffers, ControlPoints, CornerStyle, Earlier, Finish, Layer, Limits, Mesh, Options, Pipe, RoadLayer,
    Shown, Style, TilesLayer, Warnings, Workers, fill, plan_tail,
};

use crate::checker::{Built, decode_surface};
use crate::models::ball;
use crate::random::{between, for_seeds};
use crate::support::*;

fn stairs(count: usize) -> ControlPoints {
    let corners = (0..count)
        .map(|point| 2.0 * Vec3::new(point.div_ceil(3) as f32, ((point + 1) / 3) as f32, -((point / 3) as f32)));
    ControlPoints::through(corners.collect::<Vec<_>>())
}

fn with_lods(chunk_length: f64) -> Options {
    Options { chunk_length, finish: Finish { lods: true, ..Finish::default() }, ..Options::default() }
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
fn an_update_from_the_tail_equals_a_full_build() {
    let tails = std::sync::atomic::AtomicUsize::new(0);
    for_seeds(|rng| {
        let corner_style = [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre][rng.usize(..3)];
        let pipe = Pipe {
            corner_style,
            sides: 4,
            corner_radius: between(rng, 0.2, 1.5).into(),
            connectors_enabled: rng.bool(),
            ..Pipe::default()
        };
        let options = Options { chunk_length: between(rng, 0.5, 6.0).into(), ..Options::default() };
        let (old, mut new) = (stairs(20), stairs(20));
        let (point, shift) = (rng.usize(8..20), Vec3::new(rng.f32(), rng.f32(), -rng.f32()));
        match rng.u8(..4) {
            0 => new.positions.push(old.positions[19] + shift * 3.0),
            1 => new.positions.push(old.positions[19] + (old.positions[19] - old.positions[18])),
            2 => new.positions.truncate(point),
            _ => new.positions[point] += shift,
        }
        let (before, full) = (pipe.plan_with(&old, &options), pipe.plan_with(&new, &options));
        let earlier = Earlier { path: pipe.path(&old), course: &old };
        let path = pipe.measure_after(&new, Some(earlier), &Limits::default(), &mut Warnings::default()).unwrap();
        let prints =
            |chunks: &[splineworks_geometry::Chunk]| chunks.iter().map(|chunk| chunk.fingerprint()).collect::<Vec<_>>();
        assert!(path.unchanged() > 0.0);
        assert_eq!(prints(&pipe.plan_along(&path, &options).chunks), prints(&full.chunks));

        let shown: Vec<Shown> =
            prints(&before.chunks).into_iter().map(|print| Shown { fingerprint: Some(print), triangles: 0 }).collect();
        if let Some((kept, tail)) =
            plan_tail(&shown, path.unchanged(), &options, |options| pipe.plan_along(&path, options))
        {
            assert_eq!([prints(&before.chunks[..kept]), prints(&tail.chunks)].concat(), prints(&full.chunks));
            assert!(full.placements.ends_with(&tail.placements));
            tails.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        }
    });
    assert!(tails.into_inner() > 75);
}

#[test]
fn input_past_the_limit_is_refused_while_measuring() {
    let refusal =
        Pipe { sides: 64, ..bare_pipe() }.measure(&stairs(200_000), &Limits::default(), &mut Warnings::default());
    assert!(refusal.unwrap_err().cause.contains("over the limit"));
}
