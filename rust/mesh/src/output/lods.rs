//! Coarser index lists over a surface's vertices. Every piece keeps its borders, so no cracks open.

use optimesh::simplifier::{SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_LOCK_BORDER, SimplifyTarget, VertexData, simplify};

use super::chunk::Surface;
use crate::kernels::Piece;
use crate::mesh::{Mesh, Vertex};
use crate::workers::Workers;

/// How far each level may stray, in metres.
const TOLERANCES: [f32; 6] = [0.002, 0.008, 0.032, 0.128, 0.5, 2.0];
/// A level is kept if it has at most this share of the triangles of the one before.
const WORTHWHILE: f64 = 0.75;
/// The simplifier reports a mean distance, and the greatest can be this many times more.
const MEAN_TO_GREATEST: f32 = 3.0;

#[derive(Clone, Debug, Default)]
pub struct Lod {
    /// How far it strays from the full mesh.
    pub error: f32,
    pub triangles: Vec<[u32; 3]>,
}

pub(super) fn of(surface: &Surface, workers: &Workers) -> Vec<Lod> {
    let by_piece = workers.map(surface.pieces.iter().collect(), surface.layout.triangles > 5000, |piece| match piece {
        Piece::Swept(band) if !band.is_faceted => TOLERANCES.map(|tolerance| band.thinned(tolerance)),
        _ => {
            let mesh = piece.mesh();
            TOLERANCES.map(|tolerance| simplified(&mesh, tolerance))
        }
    });
    let mut lods: Vec<Lod> = Vec::new();
    for level in 0..TOLERANCES.len() {
        let (finer_error, finer_count) =
            lods.last().map_or((1e-6, surface.layout.triangles), |lod| (lod.error, lod.triangles.len()));
        let (mut lod, mut first) = (Lod { error: 1.01 * finer_error, triangles: Vec::new() }, 0);
        for (piece, levels) in surface.pieces.iter().zip(&by_piece) {
            lod.error = lod.error.max(levels[level].error);
            lod.triangles.extend(levels[level].triangles.iter().map(|triangle| triangle.map(|index| index + first)));
            first += piece.counts().0 as u32;
        }
        if !lod.triangles.is_empty() && lod.triangles.len() as f64 <= WORTHWHILE * finer_count as f64 {
            lods.push(lod);
        }
    }
    lods
}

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
