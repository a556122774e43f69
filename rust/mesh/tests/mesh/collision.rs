//! Collision with fewer triangles than the mesh.

use glam::{Vec2, Vec3, Vec3Swizzles};
use splineworks_layers::{RoadLayer, Style};
use splineworks_mesh::{Chunk, Mesh, Options, Plan, Vertex};
use splineworks_path::Terrain;
use splineworks_testkit::checker::{Built, check};
use splineworks_testkit::random::{for_seeds, random_course};
use splineworks_testkit::roads::{drape, hills, paved};
use splineworks_testkit::support::*;

fn solid(collision_tolerance: f64) -> Options {
    Options { collision: true, collision_tolerance, ..Options::default() }
}

fn faces(chunk: &Chunk) -> Vec<Vec3> {
    chunk.collision_faces(&chunk.whole(0))
}

/// The height of the triangle that is above or below a place.
fn height(faces: &[Vec3], place: Vec2) -> Option<f32> {
    faces.as_chunks().0.iter().find_map(|&[a, b, c]| {
        let weights =
            Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (from.xz() - place).perp_dot(to.xz() - place)));
        let weights = weights / weights.element_sum();
        (weights.min_element() >= 0.0).then(|| weights.dot(Vec3::new(a.y, b.y, c.y)))
    })
}

#[test]
fn a_winding_road_strays_no_further_than_the_tolerance() {
    let style = Style { width: 12.0, ..paved(RoadLayer { width_subdivisions: 8, ..RoadLayer::default() }) };
    let way = course(&[[0., 0., 0.], [40., 5., -30.], [10., 9., -80.], [60., 2., -130.]]);
    let on_ground = drape(&style, &way, Terrain::default(), |place| 0.2 * hills(0.3 * place));
    for (path, most) in [(style.path(&way), 0.6), (on_ground, 0.7)] {
        let [exact, coarse] = [0.0, 0.01].map(|tolerance| faces(&style.plan_along(&path, &solid(tolerance)).chunks[0]));
        assert!((coarse.len() as f64) < most * exact.len() as f64, "{} of {}", coarse.len(), exact.len());
        for &[a, b, c] in exact.as_chunks().0 {
            let inner = 0.9 * a + 0.05 * (b + c);
            // At its edge, a road may be narrower by the tolerance.
            height(&coarse, inner.xz()).into_iter().for_each(|height| assert_near(height, inner.y.into(), 0.011));
        }
        let area = |faces: &[Vec3]| {
            faces.as_chunks().0.iter().map(|&[a, b, c]| f64::from((b - a).cross(c - a).length())).sum::<f64>()
        };
        assert_near(area(&coarse) / area(&exact), 1.0, 1e-3);
    }
}

#[test]
fn a_solid_stays_closed_across_its_chunks() {
    for_seeds(|rng| {
        let options = Options { division: chunks(3.0), ..solid(0.05) };
        let Built { plan, .. } = check(bare_pipe().plan_with(&random_course(rng), &options));
        let vertices: Vec<Vertex> =
            plan.chunks.iter().flat_map(faces).map(|at| Vertex::new(at, Vec3::Y, Vec2::ZERO)).collect();
        let triangles =
            (0..vertices.len() as u32 / 3).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect();
        let mesh = Mesh { vertices, triangles, has_colors: false };
        assert_eq!(Built { plan: Plan::default(), mesh, volume: 0.0, area: 0.0 }.open_edges(), 0);
    });
}

#[test]
fn collision_batches_hold_each_triangle_once() {
    let plan =
        splineworks_pipes::Pipe::default().plan_with(&course(&[[0.; 3], [3., 0., 0.], [3., 3., 0.]]), &solid(0.01));
    let (chunk, collision_batches) = (&plan.chunks[0], plan.chunks[0].collision_batches(100));
    assert!(collision_batches.len() > 1);
    assert_eq!(
        collision_batches.iter().flat_map(|batch| chunk.collision_faces(batch)).collect::<Vec<_>>(),
        faces(chunk)
    );
}

#[test]
fn a_chunk_whose_collision_overlaps_further_has_another_fingerprint() {
    let overlapping = |overlap: f32| {
        let mut chunk = Chunk::default();
        chunk.extend_collision(Vec3::ZERO, Vec3::X, overlap);
        chunk.fingerprint()
    };
    assert_ne!(overlapping(0.005), overlapping(0.01));
}
