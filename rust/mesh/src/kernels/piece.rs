//! The units that surfaces are made of. Each knows its size before it is filled.

use std::borrow::Cow;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use splineworks_path::Bounds;

use super::band::Band;
use super::bend::Bent;
use super::packed::Target;
use crate::mesh::Mesh;

/// The size of a piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counts {
    pub vertices: usize,
    pub triangles: usize,
}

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
    pub(crate) fn counts(&self) -> Counts {
        let of = |mesh: &Mesh| Counts { vertices: mesh.vertices.len(), triangles: mesh.triangles.len() };
        match self {
            Self::Swept(band) => band.counts(),
            Self::Bent(bent) => of(&bent.model.mesh),
            Self::Plain(mesh) => of(mesh),
        }
    }

    pub(crate) fn has_colors(&self) -> bool {
        match self {
            Self::Swept(_) => false,
            Self::Bent(bent) => bent.model.mesh.has_colors,
            Self::Plain(mesh) => mesh.has_colors,
        }
    }

    /// The vertices that the kernels would write, computed one at a time.
    pub(crate) fn mesh(&self) -> Cow<'_, Mesh> {
        match self {
            Self::Swept(band) => Cow::Owned(band.mesh()),
            Self::Bent(bent) => Cow::Owned(bent.mesh()),
            Self::Plain(mesh) => Cow::Borrowed(mesh),
        }
    }

    pub(crate) fn fill(&self, level: Level, target: &mut Target) -> Bounds {
        match self {
            Self::Swept(band) if band.is_faceted => dispatch!(level, simd => band.fill_facets(simd, target)),
            Self::Swept(band) => dispatch!(level, simd => band.fill(simd, target)),
            Self::Bent(bent) => dispatch!(level, simd => bent.fill(simd, target)),
            Self::Plain(mesh) => dispatch!(level, simd => target.write_mesh(simd, mesh)),
        }
    }
}
