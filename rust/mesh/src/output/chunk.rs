//! One mesh's worth of pieces, and the optional work on them that is done only if they are to be shown.

use glam::UVec2;

use super::collision::ChunkEnd;
use super::lightmap;
use super::lods::{self, Lod};
use super::rig::Skin;
use crate::kernels::{Layout, Piece};
use crate::mesh::{MaterialId, Mesh};
use crate::workers::Workers;

#[derive(Clone, Debug)]
pub struct Surface {
    pub material: MaterialId,
    pub layout: Layout,
    /// From fine to coarse.
    pub lods: Vec<Lod>,
    /// Empty unless it is animated.
    pub skin: Skin,
    pub(crate) pieces: Vec<Piece>,
}

impl Surface {
    pub(super) fn new(material: MaterialId) -> Self {
        Self { material, layout: Layout::default(), lods: Vec::new(), skin: Skin::default(), pieces: Vec::new() }
    }

    pub(super) fn push(&mut self, piece: Piece) {
        let (vertices, triangles) = piece.counts();
        self.layout.vertices += vertices;
        self.layout.triangles += triangles;
        self.layout.has_colors |= piece.has_colors();
        self.pieces.push(piece);
    }

    /// The surface worked out one vertex at a time, without the kernels or the packed format.
    pub fn plain_mesh(&self) -> Mesh {
        let mut mesh = Mesh::default();
        self.pieces.iter().for_each(|piece| mesh.append(&piece.mesh()));
        mesh
    }
}

/// What `Chunk::finish` adds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Finish {
    /// With one, there are UV2s for a lightmap.
    pub texel_size: Option<f64>,
    /// The UV2s follow the path, which is far quicker than finding flat patches.
    pub strips: bool,
    pub lods: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub surfaces: Vec<Surface>,
    /// The size of image that the UV2s were laid out for, or zero.
    pub lightmap_size: UVec2,
    /// How many its surfaces' skins move with.
    pub bones: usize,
    /// Each with the number of its body.
    pub(crate) solids: Vec<(u8, Piece)>,
    /// How far the collision may stray from the mesh.
    pub(super) collision_tolerance: f32,
    pub finish: Finish,
    pub(super) ends: Vec<ChunkEnd>,
}

impl Chunk {
    pub(super) fn push(&mut self, material: MaterialId, piece: Piece) {
        self.surface(material).push(piece);
    }

    pub(super) fn surface(&mut self, material: MaterialId) -> &mut Surface {
        let index = self.surfaces.iter().position(|surface| surface.material == material).unwrap_or_else(|| {
            self.surfaces.push(Surface::new(material));
            self.surfaces.len() - 1
        });
        &mut self.surfaces[index]
    }

    /// With a body, it collides too.
    pub fn add(&mut self, material: MaterialId, piece: Piece, body: Option<u8>) {
        if piece.counts().1 > 0 {
            self.solids.extend(body.map(|body| (body, piece.clone())));
            self.push(material, piece);
        }
    }

    /// Takes another's pieces, and gives its bodies new numbers.
    pub fn absorb(&mut self, other: Self, body: impl Fn(u8) -> u8) {
        self.solids.extend(other.solids.into_iter().map(|(own, piece)| (body(own), piece)));
        for Surface { material, pieces, .. } in other.surfaces {
            pieces.into_iter().for_each(|piece| self.push(material, piece));
        }
    }

    /// Does what the options asked for beyond the plain mesh. It can take far longer than filling.
    pub fn finish(&mut self, workers: &Workers) {
        let Finish { texel_size, strips, lods } = std::mem::take(&mut self.finish);
        if let Some(texel_size) = texel_size.filter(|_| !self.surfaces.is_empty()) {
            self.lightmap_size = lightmap::unwrap(&mut self.surfaces, texel_size as f32, strips);
        }
        if lods {
            self.surfaces.iter_mut().for_each(|surface| surface.lods = lods::of(surface, workers));
        }
    }

    /// Whether `finish` has anything to do.
    pub fn is_unfinished(&self) -> bool {
        self.finish != Finish::default()
    }

    pub fn triangle_count(&self) -> usize {
        self.surfaces.iter().map(|surface| surface.layout.triangles).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.surfaces.is_empty() && self.solids.is_empty()
    }
}
