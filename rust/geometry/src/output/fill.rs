//! Fills planned surfaces into buffers that the caller lends.

use super::chunk::Surface;
use super::lanes::best_level;
use super::packed::{Bounds, Buffers};

/// Fills each surface's buffers, sized by its layout, and returns each surface's bounds.
pub fn fill(jobs: Vec<(&Surface, Buffers<&mut [u8]>)>) -> Vec<Bounds> {
    let level = best_level();
    jobs.into_iter()
        .map(|(surface, buffers)| {
            let mut rest = surface.layout.target(buffers);
            surface.pieces.iter().fold(Bounds::EMPTY, |bounds, piece| {
                let (vertices, triangles) = piece.counts();
                bounds.union(piece.fill(level, &mut rest.take(vertices, triangles)))
            })
        })
        .collect()
}
