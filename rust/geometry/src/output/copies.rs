//! Models that the host draws as instances or live scenes, in place of merging them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::chunk::Chunk;
use super::plan::{Options, Planner};
use crate::kernels::{Bent, Piece};
use crate::models::{Asset, Model, Template};
use crate::problem::{Problem, Result};

const MAX_SCENES: usize = 20_000;

/// Copies of one model in one chunk.
#[derive(Clone, Debug)]
pub struct Batch {
    pub asset: Arc<Asset>,
    /// Instances cannot mirror, so a mirrored batch has a mirrored mesh.
    pub mirrored: bool,
    pub transforms: Vec<Affine3A>,
    chunk: usize,
}

/// One live copy of a source, in the source's own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiveScene {
    pub source: u64,
    pub transform: Affine3A,
}

fn mirror(mirrored: bool) -> Affine3A {
    Affine3A::from_scale(Vec3::new(if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0))
}

impl Batch {
    /// The mesh that the transforms place.
    pub fn mesh(&self) -> Chunk {
        let plan = Planner::run(1.0, &Options::default(), |planner| {
            let piece = |model: &Arc<Model>| Piece::Bent(Bent::rigid(model.clone(), mirror(self.mirrored)));
            self.asset.parts.iter().try_for_each(|part| planner.add(0, part.material, piece(&part.model), false))
        });
        plan.chunks.into_iter().next().unwrap_or_default()
    }
}

impl Planner {
    /// Refuses, before anything is made, what would not fit within the limits.
    pub(crate) fn check_room(&self, triangles: usize, scenes: usize) -> Result<()> {
        let scenes = scenes + self.scenes.len();
        if scenes > MAX_SCENES {
            return Err(Problem::new(format!("{scenes} live scenes are over the limit of {MAX_SCENES}.")));
        }
        self.budget(triangles).check(1.0)
    }

    pub(crate) fn add_instance(&mut self, chunk: usize, asset: &Arc<Asset>, transform: Affine3A) {
        let mirrored = transform.matrix3.determinant() < 0.0;
        let mut in_chunk = self.batches.iter_mut().rev().take_while(|batch| batch.chunk == chunk);
        match in_chunk.find(|batch| Arc::ptr_eq(&batch.asset, asset) && batch.mirrored == mirrored) {
            Some(batch) => batch.transforms.push(transform * mirror(mirrored)),
            None => self.batches.push(Batch {
                asset: asset.clone(),
                mirrored,
                transforms: vec![transform * mirror(mirrored)],
                chunk,
            }),
        }
    }

    pub(crate) fn add_scene(&mut self, template: &Template, transform: Affine3A) {
        self.scenes.push(LiveScene { source: template.source, transform: transform * template.axis.rotation() });
    }
}
