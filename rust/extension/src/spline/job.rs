//! The part of a build that needs no node.

use godot::classes::ArrayMesh;
use godot::prelude::*;
use splineworks_geometry::{Chunk, Plan};

use crate::surfaces::{self, Filled};

/// A chunk that differs from what its slot shows.
pub struct Change {
    pub slot: usize,
    pub chunk: Chunk,
    pub fingerprint: Option<u64>,
    pub surfaces: Vec<Filled>,
}

pub struct Built {
    /// Its chunks have gone to `changes`, or are shown already.
    pub plan: Plan,
    pub chunk_count: usize,
    pub has_collision: bool,
    pub changes: Vec<Change>,
}

impl Built {
    /// Fills the plan's chunks, but for those whose fingerprints are `shown` in their slots.
    pub fn new(mut plan: Plan, shown: &[Option<u64>]) -> Self {
        let mut chunks = std::mem::take(&mut plan.chunks);
        if chunks.is_empty() {
            chunks.push(Chunk::default());
        }
        let (chunk_count, has_collision) = (chunks.len(), chunks.iter().any(Chunk::has_collision));
        let mut changes: Vec<Change> = (chunks.into_iter().enumerate())
            .map(|(slot, chunk)| Change {
                slot,
                fingerprint: (chunk_count > 1).then(|| chunk.fingerprint()),
                chunk,
                surfaces: Vec::new(),
            })
            .filter(|change| change.fingerprint.is_none() || shown.get(change.slot) != Some(&change.fingerprint))
            .collect();
        changes.iter_mut().for_each(|change| change.chunk.finish());
        let filled = surfaces::fill(&changes.iter().map(|change| &change.chunk).collect::<Vec<_>>());
        changes.iter_mut().zip(filled).for_each(|(change, surfaces)| change.surfaces = surfaces);
        Self { plan, chunk_count, has_collision, changes }
    }
}

impl Change {
    pub fn upload(&self, mesh: &mut Gd<ArrayMesh>) {
        let size = self.chunk.lightmap_size.as_ivec2();
        mesh.set_lightmap_size_hint(Vector2i::new(size.x, size.y));
        surfaces::upload(mesh, &self.surfaces);
    }
}
