//! One mesh's worth of pieces, and the optional work on them that is done only if they are to be shown.

use glam::UVec2;
use splineworks_path::{Result, Warnings};

use super::collision::{ChunkEnd, Collider};
use super::lightmap;
use super::lods;
use super::rig::Skin;
use crate::kernels::{Counts, Layout, Piece};
use crate::mesh::{MaterialId, Mesh};
use crate::simplify::Lod;
use crate::workers::Workers;

#[derive(Clone, Debug)]
pub struct Surface {
    pub material: MaterialId,
    pub layout: Layout,
    /// From fine to coarse.
    pub lods: Vec<Lod>,
    /// Empty unless the mesh is animated.
    pub skin: Skin,
    pub(crate) pieces: Vec<Piece>,
}

impl Surface {
    pub(super) fn new(material: MaterialId) -> Self {
        Self { material, layout: Layout::default(), lods: Vec::new(), skin: Skin::default(), pieces: Vec::new() }
    }

    pub(super) fn push(&mut self, piece: Piece) {
        let Counts { vertices, triangles } = piece.counts();
        self.layout.vertices += vertices;
        self.layout.triangles += triangles;
        self.layout.has_colors |= piece.has_colors();
        self.pieces.push(piece);
    }

    /// The surface worked out one vertex at a time, without the kernels or the packed format.
    pub fn plain_mesh(&self) -> Mesh {
        let mut mesh = Mesh::default();
        for piece in &self.pieces {
            mesh.append(&piece.mesh());
        }
        mesh
    }
}

/// What `Chunk::finish` adds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Finish {
    /// The size of a lightmap's texel in metres. Without one, there are no UV2s.
    pub texel_size: Option<f64>,
    pub lods: bool,
}

impl Finish {
    pub fn checked_texel_size(metres: f64, warnings: &mut Warnings) -> Result<f64> {
        warnings.clamp("lightmap_texel_size", metres, 1e-3, 1e3)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub surfaces: Vec<Surface>,
    /// The size of image that the UV2s were laid out for, or zero.
    pub lightmap_size: UVec2,
    /// How many bones the surfaces' skins refer to.
    pub bones: usize,
    pub(super) colliders: Vec<Collider>,
    /// How far the collision may stray from the mesh.
    pub(super) collision_tolerance: f32,
    pub finish: Finish,
    pub(super) berths: lightmap::Berths,
    pub(super) ends: Vec<ChunkEnd>,
}

impl Chunk {
    pub(super) fn push(&mut self, material: MaterialId, piece: Piece) {
        self.surface(material).push(piece);
    }

    pub(super) fn surface(&mut self, material: MaterialId) -> &mut Surface {
        if let Some(index) = self.surfaces.iter().position(|surface| surface.material == material) {
            return &mut self.surfaces[index];
        }
        let index = self.surfaces.len();
        self.surfaces.push(Surface::new(material));
        &mut self.surfaces[index]
    }

    /// Adds a piece to draw. With a `body`, the piece also collides in that body.
    pub fn add(&mut self, material: MaterialId, piece: Piece, body: Option<u8>) {
        if piece.counts().triangles > 0 {
            if let Some(body) = body {
                self.colliders.push(Collider { body, piece: piece.clone() });
            }
            self.push(material, piece);
        }
    }

    /// Takes another chunk's pieces, with their bodies renumbered by `body`.
    pub fn absorb(&mut self, other: Self, body: impl Fn(u8) -> u8) {
        self.colliders
            .extend(other.colliders.into_iter().map(|collider| Collider { body: body(collider.body), ..collider }));
        for Surface { material, pieces, .. } in other.surfaces {
            for piece in pieces {
                self.push(material, piece);
            }
        }
    }

    /// Makes the lightmap UVs and levels of detail that were asked for. This can take far longer than filling.
    pub fn finish(&mut self, workers: &Workers) {
        let Finish { texel_size, lods } = std::mem::take(&mut self.finish);
        if let Some(texel_size) = texel_size
            && !self.surfaces.is_empty()
        {
            self.lightmap_size = lightmap::unwrap(&mut self.surfaces, &self.berths, texel_size as f32);
        }
        if lods {
            for surface in &mut self.surfaces {
                surface.lods = lods::of(surface, workers);
            }
        }
    }

    /// Uses the UV2s that its plain meshes came with, which were laid out for an image of this size.
    pub fn keep_own_uv2(&mut self, lightmap_size: UVec2) {
        self.lightmap_size = lightmap_size;
        for surface in &mut self.surfaces {
            surface.layout.has_uv2 = true;
        }
    }

    /// Frees what the surfaces are filled from. Their sizes and the collision stay.
    pub fn drop_pieces(&mut self) {
        for surface in &mut self.surfaces {
            surface.pieces = Vec::new();
        }
    }

    /// Whether `finish` has anything to do.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.finish != Finish::default()
    }

    pub fn triangle_count(&self) -> usize {
        self.surfaces.iter().map(|surface| surface.layout.triangles).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.surfaces.is_empty() && self.colliders.is_empty()
    }
}
