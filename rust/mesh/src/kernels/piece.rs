//! The units that surfaces are made of. Each knows its size before it is filled.

use std::borrow::Cow;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use splineworks_path::Bounds;

use super::band::Band;
use super::bend::Bent;
use super::packed::Target;
use crate::mesh::Mesh;

#[derive(Clone, Debug)]
pub enum Piece {
    Swept(Band),
    Bent(Bent),
    Plain(Arc<Mesh>),
}

impl From<Mesh> for Piece {
    fn from(mesh: Mesh) -> Self {
        Self::Plain(Arc::new(mesh))
    }
}

impl Piece {
    /// Vertices and triangles.
    pub fn counts(&self) -> (usize, usize) {
        match self {
            Self::Swept(band) => band.counts(),
            Self::Bent(bent) => (bent.model.mesh.vertices.len(), bent.model.mesh.triangles.len()),
            Self::Plain(mesh) => (mesh.vertices.len(), mesh.triangles.len()),
        }
    }

    pub fn has_colors(&self) -> bool {
        match self {
            Self::Swept(_) => false,
            Self::Bent(bent) => bent.model.mesh.has_colors,
            Self::Plain(mesh) => mesh.has_colors,
        }
    }

    /// The same vertices as the kernels write, worked out one at a time.
    pub fn mesh(&self) -> Cow<'_, Mesh> {
        match self {
            Self::Swept(band) => Cow::Owned(band.mesh()),
            Self::Bent(bent) => Cow::Owned(bent.mesh()),
            Self::Plain(mesh) => Cow::Borrowed(mesh),
        }
    }

    pub fn fill(&self, level: Level, target: &mut Target) -> Bounds {
        match self {
            Self::Swept(band) if band.is_faceted => dispatch!(level, simd => band.fill_facets(simd, target)),
            Self::Swept(band) => dispatch!(level, simd => band.fill(simd, target)),
            Self::Bent(bent) => dispatch!(level, simd => bent.fill(simd, target)),
            Self::Plain(mesh) => dispatch!(level, simd => target.write_mesh(simd, mesh)),
        }
    }
}
