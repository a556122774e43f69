//! A model that is unwrapped once, for all its copies of about one size.

use std::sync::Arc;

use glam::{Affine3A, IVec3, UVec2, Vec3};

use super::atlas::{Atlas, padded};
use super::charts::{self, Chart};
use crate::kernels::Bent;
use crate::models::Model;

/// Copies whose scales differ by less than about this ratio share one unwrapping.
const STEP: f32 = 1.2;
/// Scales are clamped between these, so that their logarithms are finite.
const MIN_SCALE: f32 = 1e-6;
const MAX_SCALE: f32 = 1e6;

/// Equal for copies that can share one unwrapping.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct SharingKey {
    fingerprint: u64,
    /// The scale on each axis, as a power of `STEP`.
    scale_steps: IVec3,
}

pub(super) struct SharedUnwrap {
    model: Arc<Model>,
    pub charts: Vec<Chart>,
    pub area: f32,
}

impl SharedUnwrap {
    pub fn key(bent: &Bent) -> SharingKey {
        let frame = bent.frames()[bent.frames().len() / 2];
        let scale = Vec3::from([frame.axes[1], frame.axes[2], frame.per_z[0]].map(Vec3::length));
        let scale_steps = scale.map(|scale| scale.clamp(MIN_SCALE, MAX_SCALE).log(STEP).round()).as_ivec3();
        SharingKey { fingerprint: bent.model.fingerprint, scale_steps }
    }

    pub fn new(bent: &Bent) -> Self {
        let scale = Self::key(bent).scale_steps.as_vec3().map(|steps| STEP.powf(steps));
        let scaled = bent.model.mesh.clone().transformed(Affine3A::from_scale(scale));
        Self { model: bent.model.clone(), charts: charts::of(&scaled, f32::INFINITY), area: scaled.area() }
    }

    fn atlas(&self, texel_size: f32) -> Atlas {
        Atlas::pack(self.charts.iter().map(|chart| padded(chart.size, texel_size)).collect())
    }

    /// The box that each copy takes. Its charts bring their own padding.
    pub fn size(&self, texel_size: f32) -> UVec2 {
        self.atlas(texel_size).image
    }

    /// The model with UV2s from 0 to 1 over the box of [`Self::size`].
    pub fn model(&self, texel_size: f32) -> Arc<Model> {
        let Atlas { image, places } = self.atlas(texel_size);
        let mut mesh = charts::placed(&self.model.mesh, &self.charts, &places, image.as_vec2());
        // Each slice must stay, even if no triangle uses it, since a copy has a frame for each.
        let mut depths: Vec<f32> = mesh.vertices.iter().map(|vertex| vertex.position.z + 0.0).collect();
        depths.sort_by(f32::total_cmp);
        let lost = self
            .model
            .slices
            .iter()
            .filter(|slice| depths.binary_search_by(|z| z.total_cmp(&(slice.z + 0.0))).is_err());
        mesh.vertices.extend(lost.map(|slice| self.model.mesh.vertices[slice.vertices.start]));
        Arc::new(Model::new(mesh))
    }
}
