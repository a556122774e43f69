//! Fills planned surfaces into buffers that the caller lends.

use super::lanes::best_level;
use super::packed::{Bounds, Buffers};
use super::plan::Surface;
use crate::mesh::Mesh;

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

impl Surface {
    /// The surface worked out one vertex at a time, without the kernels or the packed format.
    pub fn plain_mesh(&self) -> Mesh {
        let mut mesh = Mesh::default();
        self.pieces.iter().for_each(|piece| mesh.append(&piece.mesh()));
        mesh
    }
}
