//! A model that is unwrapped once, for all its copies of about one size.

use std::sync::Arc;

use glam::{Affine3A, IVec3, UVec2, Vec3};

use super::atlas::{Atlas, padded};
use super::charts::{self, Chart};
use crate::kernels::Bent;
use crate::models::Model;

/// Copies whose scales differ by less than about this ratio share a stencil.
const STEP: f32 = 1.2;

pub(super) struct Stencil {
    model: Arc<Model>,
    pub charts: Vec<Chart>,
    pub area: f32,
}

impl Stencil {
    /// Equal for copies that can share one.
    pub fn key(bent: &Bent) -> (u64, IVec3) {
        let frame = bent.frames()[bent.frames().len() / 2];
        let scale = Vec3::from([frame.axes[1], frame.axes[2], frame.per_z[0]].map(Vec3::length));
        (bent.model.fingerprint, scale.map(|scale| scale.clamp(1e-6, 1e6).log(STEP).round()).as_ivec3())
    }

    pub fn new(bent: &Bent) -> Self {
        let scale = Self::key(bent).1.as_vec3().map(|steps| STEP.powf(steps));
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

    /// With UV2s that fill that box.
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
            .filter(|slice| depths.binary_search_by(|z| z.total_cmp(&(slice.0 + 0.0))).is_err());
        mesh.vertices.extend(lost.map(|slice| self.model.mesh.vertices[slice.1.start]));
        Arc::new(Model::new(mesh))
    }
}
