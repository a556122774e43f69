//! The triangles that a chunk gives the physics engine, whose cost follows their number.

use std::ops::Range;

use glam::Vec3;
use splineworks_path::{Bounds, precision};

use super::chunk::Chunk;
use crate::kernels::Piece;

/// A sweep's collision strays by no more than this fraction of the section's size, whatever the tolerance.
const MAX_STRAY: f32 = 0.1;
/// A fraction of a shape's size: about four steps of the 21-bit grid that Jolt rounds its corners to.
const JOLT_ROUNDING: f32 = 2e-6;

/// A piece that collides.
#[derive(Clone, Debug, Hash)]
pub(super) struct Collider {
    /// The index of the host's physics body.
    pub body: u8,
    pub piece: Piece,
}

/// Where the path enters or leaves a chunk that collides.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ChunkEnd {
    pub position: Vec3,
    /// Towards the neighbouring chunk, or zero without one.
    pub outward: Vec3,
    /// How far the collision extends into the neighbour, besides what rounding needs.
    pub overlap: f32,
}

/// Some of a chunk's pieces, which make one shape of a body.
#[derive(Clone, Debug)]
pub struct CollisionBatch {
    pub body: u8,
    colliders: Range<usize>,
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
                let thinned = band.thinned(tolerance.min(MAX_STRAY * size)).triangles;
                let triangles = if thinned.len() < band.counts().triangles { thinned } else { band.triangles() };
                add(band.positions(), &triangles);
            }
            Self::Bent(bent) => add(bent.positions(), &bent.oriented_triangles(&bent.model.mesh.triangles)),
            Self::Plain(mesh) => add(mesh.vertices.iter().map(|vertex| vertex.position).collect(), &mesh.triangles),
        }
    }
}

/// Sorts triangles by the middles of their boxes. Godot Physics sorts them at each level of its search tree, and takes a
/// sixth less time if they come in order.
fn in_order_along(faces: &[Vec3], axis: usize) -> Vec<Vec3> {
    let triangles: &[[Vec3; 3]] = faces.as_chunks().0;
    let middle = |triangle: &[Vec3; 3]| {
        let [a, b, c] = triangle.map(|corner| corner[axis]);
        a.min(b).min(c) + a.max(b).max(c)
    };
    let mut order: Vec<(f32, u32)> = triangles.iter().map(middle).zip(0..).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    order.iter().map(|&(_, index)| triangles[index as usize]).collect::<Vec<_>>().into_flattened()
}

impl Chunk {
    /// Extends the collision near `position` into a neighbour, by `overlap` in the direction `outward`.
    pub fn extend_collision(&mut self, position: Vec3, outward: Vec3, overlap: f32) {
        self.ends.push(ChunkEnd { position, outward, overlap });
    }

    /// One batch of everything in the chunk that collides in `body`.
    pub fn whole(&self, body: u8) -> CollisionBatch {
        CollisionBatch { body, colliders: 0..self.colliders.len() }
    }

    /// All that collides, in batches of up to this many triangles. A larger piece is a batch of its own: no piece is
    /// split, so batches add no seam for a wheel to catch on.
    pub fn collision_batches(&self, triangles: usize) -> Vec<CollisionBatch> {
        let mut collision_batches = Vec::<CollisionBatch>::new();
        let mut room = 0;
        for (index, Collider { body, piece }) in self.colliders.iter().enumerate() {
            match collision_batches.last_mut().filter(|last| last.body == *body && piece.counts().triangles <= room) {
                Some(last) => last.colliders.end += 1,
                None => {
                    collision_batches.push(CollisionBatch { body: *body, colliders: index..index + 1 });
                    room = triangles;
                }
            }
            room = room.saturating_sub(piece.counts().triangles);
        }
        collision_batches
    }

    /// Three corners for each triangle. Neighbours share their corners exactly.
    pub fn collision_faces(&self, batch: &CollisionBatch) -> Vec<Vec3> {
        let mut faces = Vec::new();
        for collider in &self.colliders[batch.colliders.clone()] {
            if collider.body == batch.body {
                collider.piece.add_faces(self.collision_tolerance, &mut faces);
            }
        }
        faces
    }

    /// [`Self::collision_faces`], extended slightly into the neighbouring chunks. Jolt rounds each shape's corners to
    /// 21 bits of its own bounds, so shapes that only touch leave cracks that rays slip through.
    pub fn overlapping_collision_faces(&self, batch: &CollisionBatch) -> Vec<Vec3> {
        let mut faces = self.collision_faces(batch);
        let bounds = Bounds::of(&faces);
        if self.ends.iter().any(|end| end.outward != Vec3::ZERO) {
            let furthest = bounds.min.abs().max(bounds.max.abs());
            let overlap = JOLT_ROUNDING * bounds.size().max_element() + precision(furthest.as_dvec3()) as f32;
            for corner in &mut faces {
                let gap = |end: &&ChunkEnd| corner.distance_squared(end.position);
                let end = self.ends.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).copied().unwrap_or_default();
                *corner += (overlap + end.overlap) * end.outward;
            }
        }
        in_order_along(&faces, bounds.size().max_position())
    }

    /// Bounds round one point of each model that collides. Instanced models are in no surface's bounds.
    pub fn solid_models(&self) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for Collider { piece, .. } in &self.colliders {
            if let Piece::Bent(bent) = piece {
                bounds.include(bent.frames()[0].axes[0].into());
            }
        }
        bounds
    }

    /// The count before simplification.
    pub(crate) fn collision_triangle_count(&self) -> usize {
        self.colliders.iter().map(|collider| collider.piece.counts().triangles).sum()
    }

    /// A bit for each body that the chunk collides in.
    pub fn bodies(&self) -> u64 {
        self.colliders.iter().fold(0, |bodies, collider| bodies | 1 << collider.body)
    }

    pub fn collides_in(&self, body: u8) -> bool {
        self.colliders.iter().any(|collider| collider.body == body)
    }

    pub fn has_collision(&self) -> bool {
        !self.colliders.is_empty()
    }
}
