//! Moves a model's vertices by any function of their positions, and turns their normals and tangents to match.

use glam::{DMat3, DVec3, Vec3};
use splineworks_mesh::{Asset, Mesh};

use super::welded::weld;

/// The function is differentiated this far from a vertex towards the middle of one of its triangles, as a fraction of the
/// way. So a vertex on a crease takes the slope of its own side.
const INSET: f64 = 0.02;
/// The step of the central differences, as a fraction of the same way.
const STEP: f64 = 1e-4;
/// In radii. Vertices that end up closer are welded, so that a part that is squashed flat leaves no slivers.
const SQUASHED: f32 = 5e-4;

pub(super) fn warped(asset: &Asset, warp: impl Fn(DVec3) -> DVec3) -> Asset {
    asset.map(|mut mesh: Mesh| {
        let mut inward = vec![Vec3::ZERO; mesh.vertices.len()];
        for &triangle in &mesh.triangles {
            let corners = mesh.positions(triangle);
            for (index, corner) in triangle.into_iter().zip(corners) {
                inward[index as usize] = corners.iter().sum::<Vec3>() / 3.0 - corner;
            }
        }
        for (vertex, inward) in mesh.vertices.iter_mut().zip(inward) {
            let (position, inward) = (vertex.position.as_dvec3(), inward.as_dvec3());
            let (inside, step) = (position + inward * INSET, STEP * inward.length());
            let [x, y, z] =
                DVec3::AXES.map(|axis| (warp(inside + axis * step) - warp(inside - axis * step)) / (2.0 * step));
            let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
            vertex.position = warp(position).as_vec3();
            vertex.normal = (cofactors * vertex.normal.as_dvec3()).as_vec3().normalize_or(vertex.normal);
            let tangent = (DMat3::from_cols(x, y, z) * vertex.tangent.as_dvec3()).as_vec3();
            vertex.tangent =
                tangent.reject_from_normalized(vertex.normal).normalize_or(vertex.normal.any_orthonormal_vector());
        }
        let (points, indices) = weld(&Vec::from_iter(mesh.vertices.iter().map(|vertex| vertex.position)), SQUASHED);
        for (vertex, index) in mesh.vertices.iter_mut().zip(indices) {
            vertex.position = points[index as usize];
        }
        mesh.repair(false);
        mesh
    })
}

/// Rounds to a fine grid, so that places which differ only by rounding share one warped model.
pub(crate) fn snapped(value: f32) -> f32 {
    const GRID: f32 = 16_384.0;
    (value * GRID).round() / GRID + 0.0
}
