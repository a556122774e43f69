//! Coarser index lists over a surface's vertices. Every piece keeps its borders, so no cracks open.

use optimesh::simplifier::{SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_LOCK_BORDER, SimplifyTarget, VertexData, simplify};

use super::chunk::Surface;
use crate::kernels::Piece;
use crate::mesh::{Mesh, Vertex};
use crate::workers::Workers;

/// How far each level may stray, in metres.
const TOLERANCES: [f32; 6] = [0.002, 0.008, 0.032, 0.128, 0.5, 2.0];
/// Metres. The error that the full mesh counts as, so that every level's is above zero.
const FULL_MESH_ERROR: f32 = 1e-6;
/// Each level reports at least this many times the error of the one before, so that no two have the same.
const MIN_ERROR_GROWTH: f32 = 1.01;
/// A surface with more triangles than this is worth waking threads for.
const MANY_TRIANGLES: usize = 5000;
/// A level is kept if it has at most this fraction of the triangles of the one before.
const MAX_KEPT_FRACTION: f64 = 0.75;
/// The simplifier reports a mean distance, and the greatest can be this many times more.
const MEAN_TO_GREATEST: f32 = 3.0;

#[derive(Clone, Debug, Default)]
pub struct Lod {
    /// How far this level strays from the full mesh, in metres.
    pub error: f32,
    pub triangles: Vec<[u32; 3]>,
}

pub(super) fn of(surface: &Surface, workers: &Workers) -> Vec<Lod> {
    let by_piece =
        workers.map(surface.pieces.iter().collect(), surface.layout.triangles > MANY_TRIANGLES, |piece| match piece {
            Piece::Swept(band) if !band.is_faceted => {
                TOLERANCES.map(|tolerance| band.thinned(tolerance.min(band.max_stray)))
            }
            _ => {
                let mesh = piece.mesh();
                TOLERANCES.map(|tolerance| simplified(&mesh, tolerance))
            }
        });
    let mut lods: Vec<Lod> = Vec::new();
    for level in 0..TOLERANCES.len() {
        let (finer_error, finer_count) =
            lods.last().map_or((FULL_MESH_ERROR, surface.layout.triangles), |lod| (lod.error, lod.triangles.len()));
        let mut lod = Lod { error: MIN_ERROR_GROWTH * finer_error, triangles: Vec::new() };
        let mut first = 0;
        for (piece, levels) in surface.pieces.iter().zip(&by_piece) {
            lod.error = lod.error.max(levels[level].error);
            lod.triangles.extend(levels[level].triangles.iter().map(|triangle| triangle.map(|index| index + first)));
            first += piece.counts().vertices as u32;
        }
        if !lod.triangles.is_empty() && lod.triangles.len() as f64 <= MAX_KEPT_FRACTION * finer_count as f64 {
            lods.push(lod);
        }
    }
    lods
}

/// Edge collapse by quadric error, as in meshoptimizer, with the borders locked.
fn simplified(mesh: &Mesh, tolerance: f32) -> Lod {
    let vertices = VertexData {
        positions: bytemuck::cast_slice(&mesh.vertices),
        count: mesh.vertices.len(),
        stride: size_of::<Vertex>(),
    };
    let target = SimplifyTarget {
        target_index_count: 0,
        target_error: tolerance / MEAN_TO_GREATEST,
        options: SIMPLIFY_LOCK_BORDER | SIMPLIFY_ERROR_ABSOLUTE,
    };
    let mut triangles = vec![[0; 3]; mesh.triangles.len()];
    let (count, error) = simplify(triangles.as_flattened_mut(), mesh.triangles.as_flattened(), &vertices, &target);
    triangles.truncate(count / 3);
    triangles.shrink_to_fit();
    Lod { error: error * MEAN_TO_GREATEST, triangles }
}
