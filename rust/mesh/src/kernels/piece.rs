//! The units that surfaces are made of. Each knows its size before it is filled.

use std::borrow::Cow;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use splineworks_path::Bounds;

use super::band::{Band, MovedRings};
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

    /// The transform must only turn and move it.
    pub(crate) fn moved(&self, by: glam::Affine3A, rings: &mut MovedRings) -> Self {
        match self {
            _ if by == glam::Affine3A::IDENTITY => self.clone(),
            Self::Swept(band) if band.lifts.is_none() && band.pinned_ends.is_none() => {
                Self::Swept(band.moved(by, rings))
            }
            Self::Bent(bent) => Self::Bent(bent.moved(by)),
            _ => self.mesh().into_owned().transformed(by).into(),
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
