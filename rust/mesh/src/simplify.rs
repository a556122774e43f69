//! Edge collapse by quadric error, as in meshoptimizer, with the borders locked so that no cracks open.

use optimesh::simplifier::{SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_LOCK_BORDER, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE};
use optimesh::simplifier::{SimplifyTarget, VertexData, simplify};

use crate::mesh::{Mesh, Vertex};

/// The simplifier reports a mean distance, and the greatest can be this many times more.
const MEAN_TO_GREATEST: f32 = 3.0;

/// So small a piece, such as a cap, is nearly all border.
const FEW_TRIANGLES: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Lod {
    /// How far this level strays from the full mesh, in metres.
    pub error: f32,
    pub triangles: Vec<[u32; 3]>,
}

/// With `is_distant`, hard edges may be lost, and so may small parts such as bolts.
pub(crate) fn simplified(mesh: &Mesh, tolerance: f32, is_distant: bool) -> Lod {
    if !is_distant && mesh.triangles.len() <= FEW_TRIANGLES {
        return Lod { error: 0.0, triangles: mesh.triangles.clone() };
    }
    let vertices = VertexData {
        positions: bytemuck::cast_slice(&mesh.vertices),
        count: mesh.vertices.len(),
        stride: size_of::<Vertex>(),
    };
    let liberties = if is_distant { SIMPLIFY_PRUNE | SIMPLIFY_PERMISSIVE } else { 0 };
    let target = SimplifyTarget {
        target_index_count: 0,
        target_error: tolerance / MEAN_TO_GREATEST,
        options: SIMPLIFY_LOCK_BORDER | SIMPLIFY_ERROR_ABSOLUTE | liberties,
    };
    let mut triangles = vec![[0; 3]; mesh.triangles.len()];
    let (count, error) = simplify(triangles.as_flattened_mut(), mesh.triangles.as_flattened(), &vertices, &target);
    triangles.truncate(count / 3);
    triangles.shrink_to_fit();
    Lod { error: error * MEAN_TO_GREATEST, triangles }
}
