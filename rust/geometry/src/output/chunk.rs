//! One mesh's worth of pieces, and the optional work on them that is done only if they are to be shown.

use glam::{UVec2, Vec3};

use super::lods::Lod;
use super::{lightmap, lods};
use crate::kernels::{Layout, Piece};
use crate::mesh::{MaterialId, Mesh};
use crate::points::precision;
use crate::workers::Workers;

#[derive(Clone, Debug)]
pub struct Surface {
    pub material: MaterialId,
    pub layout: Layout,
    /// From fine to coarse.
    pub lods: Vec<Lod>,
    pub(crate) pieces: Vec<Piece>,
}

impl Surface {
    pub(super) fn new(material: MaterialId) -> Self {
        Self { material, layout: Layout::default(), lods: Vec::new(), pieces: Vec::new() }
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
    pub lods: bool,
}

/// Where the path enters or leaves a chunk that collides.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct End {
    pub position: Vec3,
    /// Towards the neighbouring chunk, or zero without one.
    pub outward: Vec3,
    /// How far the collision runs on, besides what its own rounding needs.
    pub overlap: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub surfaces: Vec<Surface>,
    /// The size of image that the UV2s were laid out for, or zero.
    pub lightmap_size: UVec2,
    /// Each with the number of its body.
    pub(crate) solids: Vec<(u8, Piece)>,
    pub(crate) finish: Finish,
    pub(super) ends: Vec<End>,
}

impl Chunk {
    pub(super) fn push(&mut self, material: MaterialId, piece: Piece) {
        let index = self.surfaces.iter().position(|surface| surface.material == material).unwrap_or_else(|| {
            self.surfaces.push(Surface::new(material));
            self.surfaces.len() - 1
        });
        self.surfaces[index].push(piece);
    }

    /// With a body, it collides too.
    pub(crate) fn add(&mut self, material: MaterialId, piece: Piece, body: Option<u8>) {
        if piece.counts().1 > 0 {
            self.solids.extend(body.map(|body| (body, piece.clone())));
            self.push(material, piece);
        }
    }

    /// Takes another's pieces, and gives its bodies new numbers.
    pub(crate) fn absorb(&mut self, other: Self, body: impl Fn(u8) -> u8) {
        self.solids.extend(other.solids.into_iter().map(|(own, piece)| (body(own), piece)));
        for Surface { material, pieces, .. } in other.surfaces {
            pieces.into_iter().for_each(|piece| self.push(material, piece));
        }
    }

    /// Makes the collision near a position run on into a neighbour.
    pub(crate) fn reach_out(&mut self, position: Vec3, outward: Vec3, overlap: f32) {
        self.ends.push(End { position, outward, overlap });
    }

    /// Does what the options asked for beyond the plain mesh. It can take far longer than filling.
    pub fn finish(&mut self, workers: &Workers) {
        let Finish { texel_size, lods } = std::mem::take(&mut self.finish);
        if let Some(texel_size) = texel_size.filter(|_| !self.surfaces.is_empty()) {
            let mut meshes: Vec<Mesh> = self.surfaces.iter().map(Surface::plain_mesh).collect();
            self.lightmap_size = lightmap::unwrap(&mut meshes, texel_size as f32);
            for (surface, mesh) in self.surfaces.iter_mut().zip(meshes) {
                surface.layout = Layout { vertices: 0, triangles: 0, has_uv2: true, ..surface.layout };
                surface.pieces.clear();
                surface.push(mesh.into());
            }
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

    /// Three corners for each triangle of one body. Neighbours share their corners exactly.
    pub fn collision_faces(&self, body: u8) -> Vec<Vec3> {
        let mut faces = Vec::with_capacity(3 * self.collision_triangle_count());
        for mesh in self.solids.iter().filter(|solid| solid.0 == body).map(|solid| solid.1.mesh()) {
            faces.extend(mesh.triangles.iter().flat_map(|&triangle| mesh.positions(triangle)));
        }
        faces
    }

    /// The same, stretched by a hair into its neighbours. Jolt rounds each shape's corners to 21 bits of its own
    /// bounds, so shapes that only touch leave cracks that rays slip through.
    pub fn overlapping_collision_faces(&self, body: u8) -> Vec<Vec3> {
        let mut faces = self.collision_faces(body);
        if self.ends.iter().any(|end| end.outward != Vec3::ZERO) {
            let (low, high) = faces.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
            let overlap = 2e-6 * (high - low).max_element() + precision(low.abs().max(high.abs()).as_dvec3()) as f32;
            for corner in &mut faces {
                let gap = |end: &&End| corner.distance_squared(end.position);
                let end = self.ends.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).copied().unwrap_or_default();
                *corner += (overlap + end.overlap) * end.outward;
            }
        }
        faces
    }

    pub(crate) fn collision_triangle_count(&self) -> usize {
        self.solids.iter().map(|(_, piece)| piece.counts().1).sum()
    }

    /// A bit for each body that it collides in.
    pub(crate) fn bodies(&self) -> u64 {
        self.solids.iter().fold(0, |bodies, (body, _)| bodies | 1 << body)
    }

    pub fn collides_in(&self, body: u8) -> bool {
        self.solids.iter().any(|solid| solid.0 == body)
    }

    pub fn has_collision(&self) -> bool {
        !self.solids.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.surfaces.is_empty() && self.solids.is_empty()
    }
}
