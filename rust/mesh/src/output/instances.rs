//! Models that the host draws as instances or live scenes, in place of merging them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use splineworks_path::Result;
use splineworks_path::limits::check_scenes;

use super::chunk::Chunk;
use super::plan::Planner;
use crate::kernels::{Bent, Piece};
use crate::mesh::VertexAttributes;
use crate::models::{Asset, Template};

#[derive(Clone, Debug, Default)]
pub struct Instances {
    pub batches: Vec<Batch>,
    pub scenes: Vec<LiveScene>,
}

impl Instances {
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty() && self.scenes.is_empty()
    }
}

/// The instances of one model in one chunk.
#[derive(Clone, Debug)]
pub struct Batch {
    pub asset: Arc<Asset>,
    /// Instances cannot mirror, so a mirrored batch has a mirrored mesh.
    pub mirrored: bool,
    pub transforms: Vec<Affine3A>,
    /// One for each transform, unless there are neither colours nor distances.
    pub marks: Vec<VertexAttributes>,
    pub has_colors: bool,
    pub has_distances: bool,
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
        let mut chunk = Chunk::default();
        for part in &self.asset.parts {
            chunk.push(part.material, Piece::Bent(Bent::rigid(part.model.clone(), mirror(self.mirrored))));
        }
        chunk
    }
}

impl Planner<'_> {
    /// Refuses, before anything is made, what would not fit within the limits.
    pub fn check_room(&self, triangles: usize, scenes: usize) -> Result<()> {
        check_scenes(scenes + self.instances.scenes.len())?;
        self.budget(triangles).check(1.0)
    }

    #[inline]
    pub fn add_instance(&mut self, asset: &Arc<Asset>, transform: Affine3A, distance: f64) {
        let chunk = self.chunk_at(distance);
        let mirrored = transform.matrix3.determinant() < 0.0;
        let attributes = if self.writes_attributes() { Some(self.attribute_finder(distance)(distance)) } else { None };
        let batches = &mut self.instances.batches;
        let mut in_chunk = (0..batches.len()).rev().take_while(|&index| batches[index].chunk == chunk);
        let known =
            in_chunk.find(|&index| Arc::ptr_eq(&batches[index].asset, asset) && batches[index].mirrored == mirrored);
        let index = known.unwrap_or(batches.len());
        if known.is_none() {
            batches.push(Batch {
                asset: asset.clone(),
                mirrored,
                transforms: Vec::new(),
                marks: Vec::new(),
                has_colors: !self.path.colors.is_empty(),
                has_distances: self.options.write_distance,
                chunk,
            });
        }
        batches[index].transforms.push(if mirrored { transform * mirror(true) } else { transform });
        batches[index].marks.extend(attributes);
    }

    pub fn add_scene(&mut self, template: &Template, transform: Affine3A) {
        self.instances
            .scenes
            .push(LiveScene { source: template.source, transform: transform * template.pose.transform() });
    }
}
