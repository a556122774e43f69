//! Triangulates a profile by ear clipping, so that the cap's edge is exactly the wall's.

use glam::Vec2;
use rustc_hash::FxHashSet;
use splineworks_path::{Problem, Result};

use super::boundary::{self, Loop};
use super::{epsilon, lies_between, signed_area};

/// Clockwise triangles over `points`. Fails unless the cap and the walls together leave no edge open.
pub(super) fn triangulate(points: &[Vec2], loops: &[Loop]) -> Result<Vec<[u32; 3]>> {
    let refusal = || Problem::new("The profile is too thin or tangled to cap. Move its closest edges further apart.");
    let mut indices: Vec<u32> = Vec::new();
    for island in boundary::islands(points, loops) {
        let corners: Vec<u32> = island.iter().copied().flatten().copied().collect();
        let coordinates: Vec<f64> =
            corners.iter().flat_map(|&point| points[point as usize].as_dvec2().to_array()).collect();
        let mut holes = Vec::new();
        let mut end = 0;
        for contour in &island[..island.len() - 1] {
            end += contour.len();
            holes.push(end);
        }
        indices.extend(
            earcutr::earcut(&coordinates, &holes, 2).map_err(|_| refusal())?.into_iter().map(|corner| corners[corner]),
        );
    }
    let epsilon = epsilon(points);
    let corners = |triangle: [u32; 3]| triangle.map(|point| points[point as usize]);
    let area = |triangle| signed_area(corners(triangle).into_iter());
    let is_flat = |[a, b, c]: [Vec2; 3]| {
        a == b
            || b == c
            || c == a
            || lies_between(a, [b, c], epsilon)
            || lies_between(b, [c, a], epsilon)
            || lies_between(c, [a, b], epsilon)
    };
    let mut pending: Vec<[u32; 3]> = (indices.as_chunks().0.iter())
        .copied()
        .filter(|&triangle| !is_flat(corners(triangle)))
        .map(|[a, b, c]| if area([a, b, c]) > 0.0 { [a, c, b] } else { [a, b, c] })
        .collect();

    // Earcut skips points that it finds in line with their neighbours. A triangle that passes one is split there.
    let walls = || loops.iter().flat_map(boundary::edges);
    let edges = |triangles: &[[u32; 3]]| -> FxHashSet<[u32; 2]> {
        triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).chain(walls()).collect()
    };
    let before = edges(&pending);
    let mut triangles = Vec::with_capacity(pending.len());
    while let Some([a, b, c]) = pending.pop() {
        let split = [[a, b, c], [b, c, a], [c, a, b]]
            .into_iter()
            .filter(|&[a, b, _]| !before.contains(&[b, a]))
            .find_map(|[a, b, c]| {
                let ends = [points[a as usize], points[b as usize]];
                let passed = loops
                    .iter()
                    .flatten()
                    .copied()
                    .find(|&point| point != c && lies_between(points[point as usize], ends, epsilon))?;
                Some([[a, passed, c], [passed, b, c]])
            });
        match split {
            Some(halves) => pending.extend(halves),
            None => triangles.push([a, b, c]),
        }
        if pending.len() + triangles.len() > 4 * points.len() {
            return Err(refusal());
        }
    }
    let after = edges(&triangles);
    if after.iter().all(|&[a, b]| after.contains(&[b, a])) { Ok(triangles) } else { Err(refusal()) }
}
