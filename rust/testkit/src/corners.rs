//! Measures how well two legs meet at a corner.

use glam::Vec3;

use crate::checker::Built;

/// How far a point is from the nearest triangle that lies straight along `up` from it.
pub fn gap_along(built: &Built, point: Vec3, up: Vec3) -> f32 {
    let gaps = built.mesh.triangles.iter().filter_map(|&triangle| {
        let [a, b, c] = built.mesh.positions(triangle);
        let [u, v, gap] = (glam::Mat3::from_cols(b - a, c - a, up).inverse() * (point - a)).to_array();
        (u > -1e-3 && v > -1e-3 && u + v < 1.001).then_some(gap.abs())
    });
    gaps.fold(f32::INFINITY, f32::min)
}
