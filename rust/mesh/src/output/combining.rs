//! Combines the chunks of many splines, to be drawn in few calls: one surface for each material, and instances of each model.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::chunk::{Chunk, Finish};
use crate::kernels::{Bent, MovedRings, Piece};
use crate::mesh::MaterialId;
use crate::models::Model;

/// Copies of a model that have fewer triangles in all are not worth a draw call, and are merged.
const LEAST_INSTANCED_TRIANGLES: usize = 4000;

/// A model as it is instanced. Instances cannot mirror, so a mirrored one has a mesh of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModelKey {
    fingerprint: u64,
    material: MaterialId,
    mirrored: bool,
}

pub struct Copies {
    pub key: ModelKey,
    model: Arc<Model>,
    pub transforms: Vec<Affine3A>,
}

pub struct Combined {
    pub merged: Chunk,
    pub copies: Vec<Copies>,
}

impl Copies {
    fn mirror(&self) -> Affine3A {
        Affine3A::from_scale(Vec3::ONE.with_x(if self.key.mirrored { -1.0 } else { 1.0 }))
    }

    /// The mesh that the transforms place. It has levels of detail once it is finished.
    pub fn mesh(&self) -> Chunk {
        let mut chunk = Chunk { finish: Finish { lods: true, texel_size: None }, ..Chunk::default() };
        chunk.push(self.key.material, Piece::Bent(Bent::rigid(self.model.clone(), self.mirror())));
        chunk
    }
}

impl Piece {
    /// Its model and where that is, if an instance would look the same.
    fn as_instance(&self) -> Option<(&Bent, Affine3A)> {
        let Self::Bent(bent) = self else { return None };
        Some((bent, bent.rigid_transform().filter(|_| bent.attributes.is_none())?))
    }
}

impl Chunk {
    /// False if its vertices hold what is only true of its own spline.
    pub fn can_be_combined(&self) -> bool {
        self.bones == 0 && self.surfaces.iter().all(|surface| !surface.layout.has_uv2 && !surface.layout.has_distances)
    }

    /// A place on it.
    pub fn anchor(&self) -> Vec3 {
        match self.surfaces.first().and_then(|surface| surface.pieces.first()) {
            Some(Piece::Swept(band)) => band.rings()[0].origin,
            Some(Piece::Bent(bent)) => bent.frames()[0].axes[0],
            Some(Piece::Plain(mesh)) => mesh.vertices[0].position,
            None => Vec3::ZERO,
        }
    }

    /// The vertices that cannot be instanced.
    pub fn own_vertex_count(&self) -> usize {
        let pieces = self.surfaces.iter().flat_map(|surface| &surface.pieces);
        pieces.filter(|piece| piece.as_instance().is_none()).map(|piece| piece.counts().vertices).sum()
    }
}

/// Each chunk comes with a transform that only turns and moves it. The merged chunk is still to be finished.
pub fn combine<'a>(members: impl Iterator<Item = (&'a Chunk, Affine3A)>) -> Combined {
    let (mut merged, mut copies, mut numbers) = (Chunk::default(), Vec::<Copies>::new(), FxHashMap::default());
    for (chunk, transform) in members {
        let mut rings = MovedRings::default();
        for surface in &chunk.surfaces {
            merged.finish.lods |= !surface.lods.is_empty();
            for piece in &surface.pieces {
                let Some((bent, own)) = piece.as_instance() else {
                    merged.push(surface.material, piece.moved(transform, &mut rings));
                    merged.surface(surface.material).layout.has_colors |= surface.layout.has_colors;
                    continue;
                };
                let key = ModelKey {
                    fingerprint: bent.model.fingerprint,
                    material: surface.material,
                    mirrored: bent.mirrored,
                };
                let number = *numbers.entry(key).or_insert_with(|| {
                    copies.push(Copies { key, model: bent.model.clone(), transforms: Vec::new() });
                    copies.len() - 1
                });
                let placed = transform * own * copies[number].mirror();
                copies[number].transforms.push(placed);
            }
        }
    }
    for few in copies
        .extract_if(.., |each| each.transforms.len() * each.model.mesh.triangles.len() < LEAST_INSTANCED_TRIANGLES)
    {
        for &transform in &few.transforms {
            merged.push(few.key.material, Piece::Bent(Bent::rigid(few.model.clone(), transform * few.mirror())));
        }
    }
    Combined { merged, copies }
}
