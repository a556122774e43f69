//! The triangles that a chunk gives the physics engine, whose cost follows their number.

use std::ops::Range;

use glam::Vec3;
use splineworks_path::{Bounds, precision};

use super::chunk::Chunk;
use crate::kernels::Piece;

/// A sweep's collision strays by no more than this share of the section's size, whatever the tolerance.
const MAX_STRAY: f32 = 0.1;

/// Where the path enters or leaves a chunk that collides.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ChunkEnd {
    pub position: Vec3,
    /// Towards the neighbouring chunk, or zero without one.
    pub outward: Vec3,
    /// How far the collision runs on, besides what its own rounding needs.
    pub overlap: f32,
}

/// Some of a chunk's pieces, which make one shape of a body.
#[derive(Clone, Debug)]
pub struct CollisionBatch {
    pub body: u8,
    solids: Range<usize>,
}

impl Piece {
    fn add_faces(&self, tolerance: f32, faces: &mut Vec<Vec3>) {
        let mut add = |positions: Vec<Vec3>, triangles: &[[u32; 3]]| {
            faces.extend(triangles.as_flattened().iter().map(|&index| positions[index as usize]));
        };
        match self {
            Self::Swept(band) if tolerance == 0.0 => add(band.positions(), &band.triangles()),
            Self::Swept(band) => {
                let scale = band.rings().iter().map(|ring| ring.y.length_squared()).fold(f32::MAX, f32::min).sqrt();
                let size = scale * band.section.extent.max_element();
                let thinned = Some(band.thinned(tolerance.min(MAX_STRAY * size)).triangles);
                let triangles = thinned.filter(|thinned| thinned.len() < band.counts().1);
                add(band.positions(), &triangles.unwrap_or_else(|| band.triangles()));
            }
            Self::Bent(bent) => add(bent.positions(), &bent.turned_triangles(&bent.model.mesh.triangles)),
            Self::Plain(mesh) => add(mesh.vertices.iter().map(|vertex| vertex.position).collect(), &mesh.triangles),
        }
    }
}

impl Chunk {
    /// Makes the collision near a position run on into a neighbour.
    pub fn reach_out(&mut self, position: Vec3, outward: Vec3, overlap: f32) {
        self.ends.push(ChunkEnd { position, outward, overlap });
    }

    /// All of it that collides in a body.
    pub fn whole(&self, body: u8) -> CollisionBatch {
        CollisionBatch { body, solids: 0..self.solids.len() }
    }

    /// All that collides, in batches of up to this many triangles. No piece is parted, so they add no seam to roll over.
    pub fn collision_batches(&self, triangles: usize) -> Vec<CollisionBatch> {
        let (mut collision_batches, mut room) = (Vec::<CollisionBatch>::new(), 0);
        for (index, (body, piece)) in self.solids.iter().enumerate() {
            match collision_batches.last_mut().filter(|last| last.body == *body && piece.counts().1 <= room) {
                Some(last) => last.solids.end += 1,
                None => {
                    collision_batches.push(CollisionBatch { body: *body, solids: index..index + 1 });
                    room = triangles;
                }
            }
            room = room.saturating_sub(piece.counts().1);
        }
        collision_batches
    }

    /// Three corners for each triangle. Neighbours share their corners exactly.
    pub fn collision_faces(&self, batch: &CollisionBatch) -> Vec<Vec3> {
        let (solids, mut faces) = (self.solids[batch.solids.clone()].iter(), Vec::new());
        solids
            .filter(|solid| solid.0 == batch.body)
            .for_each(|solid| solid.1.add_faces(self.collision_tolerance, &mut faces));
        faces
    }

    /// The same, stretched by a hair into its neighbours. Jolt rounds each shape's corners to 21 bits of its own
    /// bounds, so shapes that only touch leave cracks that rays slip through.
    pub fn overlapping_collision_faces(&self, batch: &CollisionBatch) -> Vec<Vec3> {
        let mut faces = self.collision_faces(batch);
        if self.ends.iter().any(|end| end.outward != Vec3::ZERO) {
            let (low, high) = faces.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
            let overlap = 2e-6 * (high - low).max_element() + precision(low.abs().max(high.abs()).as_dvec3()) as f32;
            for corner in &mut faces {
                let gap = |end: &&ChunkEnd| corner.distance_squared(end.position);
                let end = self.ends.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).copied().unwrap_or_default();
                *corner += (overlap + end.overlap) * end.outward;
            }
        }
        faces
    }

    /// About where the models that collide are. They need not be among its surfaces.
    pub fn solid_models(&self) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for (_, piece) in &self.solids {
            if let Piece::Bent(bent) = piece {
                bounds.include(bent.frames()[0].axes[0].into());
            }
        }
        bounds
    }

    /// Before any are skipped.
    pub(crate) fn collision_triangle_count(&self) -> usize {
        self.solids.iter().map(|(_, piece)| piece.counts().1).sum()
    }

    /// A bit for each body that it collides in.
    pub fn bodies(&self) -> u64 {
        self.solids.iter().fold(0, |bodies, (body, _)| bodies | 1 << body)
    }

    pub fn collides_in(&self, body: u8) -> bool {
        self.solids.iter().any(|solid| solid.0 == body)
    }

    pub fn has_collision(&self) -> bool {
        !self.solids.is_empty()
    }
}
