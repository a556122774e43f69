//! Surfaces of revolution about the Z axis, from which fittings are built.

use glam::{Affine3A, Vec2, Vec3};
use splineworks_layers::unit_circle;
use splineworks_mesh::{Mesh, Vertex, box_uv};

/// Revolves an outline of (radius, z) points that runs with the outside on its right. Sharp corners of the outline are
/// shaded as edges. With six `sides` or fewer the faces are flat too, as on a nut.
pub(super) fn lathe(outline: &[[f32; 2]], sides: usize) -> Mesh {
    const SMOOTH_COS: f32 = 0.85;
    let circle: Vec<Vec2> = unit_circle(sides).collect();
    let points: Vec<Vec2> = outline.iter().copied().map(Vec2::from).collect();
    let outward: Vec<Vec2> = points.windows(2).map(|pair| -(pair[1] - pair[0]).normalize().perp()).collect();
    // Faces that run smoothly into each other share one circumference, so that their texture does too.
    let mut widest: Vec<f32> = Vec::new();
    for run in outward.chunk_by(|a, b| a.dot(*b) > SMOOTH_COS) {
        let radius = points[widest.len()..=widest.len() + run.len()].iter().map(|point| point.x).fold(0.0, f32::max);
        widest.resize(widest.len() + run.len(), radius);
    }
    let mut mesh = Mesh::default();
    let mut travelled = 0.0;
    for (index, (pair, &own)) in points.windows(2).zip(&outward).enumerate() {
        let first = mesh.vertices.len() as u32;
        let length = pair[0].distance(pair[1]);
        let circumference = std::f32::consts::TAU * widest[index];
        for (end, point) in pair.iter().enumerate() {
            let neighbour = if end == 0 { index.wrapping_sub(1) } else { index + 1 };
            let neighbour = outward.get(neighbour).filter(|other| other.dot(own) > SMOOTH_COS);
            let normal = neighbour.map_or(own, |&other| (own + other).normalize());
            for side in 0..=sides {
                let radial = circle[side % sides];
                // A face that looks along the axis is mapped flat, since a strip would pinch there.
                let uv = if own.x.abs() < 0.3 {
                    radial * point.x * Vec2::new(own.y.signum(), -1.0)
                } else {
                    Vec2::new(circumference * side as f32 / sides as f32, -travelled - length * end as f32)
                };
                mesh.vertices.push(Vertex::new(
                    (radial * point.x + 0.0).extend(point.y),
                    (radial * normal.x).extend(normal.y),
                    uv,
                ));
            }
        }
        let stride = sides as u32 + 1;
        for a in first..first + sides as u32 {
            mesh.triangles.extend([[a, a + stride, a + 1], [a + 1, a + stride, a + stride + 1]]);
        }
        travelled += length;
    }
    mesh.derive_tangents();
    mesh.repair(sides <= 6);
    mesh.weld();
    mesh
}

/// As `lathe`, but round any convex shape. `ring` gives its corners for a radius of the outline.
pub(super) fn lofted(outline: &[[f32; 2]], ring: impl Fn(f32) -> Vec<Vec2>) -> Mesh {
    let rings: Vec<Vec<Vec3>> =
        outline.iter().map(|&[radius, z]| ring(radius).iter().map(|corner| corner.extend(z)).collect()).collect();
    let mut mesh = Mesh::default();
    for [near, far] in rings.array_windows() {
        for side in 0..near.len() {
            let next = (side + 1) % near.len();
            for corners in [[near[side], far[side], near[next]], [near[next], far[side], far[next]]] {
                let normal = splineworks_mesh::face_normal(corners).normalize_or_zero();
                if normal != Vec3::ZERO {
                    mesh.push(corners.map(|corner| Vertex::new(corner, normal, box_uv(corner, normal))));
                }
            }
        }
    }
    mesh.derive_tangents();
    mesh
}

/// Copies of `part`, evenly spaced on a circle round the Z axis.
pub(super) fn radial_array(part: &Mesh, count: usize, radius: f32, phase: f32) -> Mesh {
    let mut mesh = Mesh::default();
    for index in 0..count {
        let turn = Affine3A::from_rotation_z(std::f32::consts::TAU * (index as f32 + phase) / count as f32);
        mesh.append(&part.clone().transformed(turn * Affine3A::from_translation(Vec3::NEG_Y * radius)));
    }
    mesh
}
