//! A model that is unwrapped once, for all its copies of about one size.

use std::sync::{Arc, Mutex};

use glam::{Affine3A, UVec2, Vec3};

use super::atlas::{Atlas, in_texels};
use super::charts::{self, Chart};
use crate::cache::Content;
use crate::kernels::Bent;
use crate::models::Model;
use crate::shared_cache;
use crate::workers::locked;

/// Copies whose scales differ by less than about this ratio share one unwrapping.
const STEP: f32 = 1.2;
/// Scales are clamped between these, so that their logarithms are finite.
const MIN_SCALE: f32 = 1e-6;
const MAX_SCALE: f32 = 1e6;

pub(super) struct SharedUnwrap {
    model: Arc<Model>,
    charts: Vec<Chart>,
    pub area: f32,
    pub longest_side: f32,
    /// For the texel size that was last asked for.
    placed: Mutex<Option<(f32, Placed)>>,
}

/// A model whose UV2s run from 0 to 1 over a box of texels.
#[derive(Clone)]
pub(super) struct Placed {
    pub model: Arc<Model>,
    pub size: UVec2,
}

impl SharedUnwrap {
    pub fn of(bent: &Bent) -> Arc<Self> {
        let frame = bent.frames()[bent.frames().len() / 2];
        let scale = Vec3::from([frame.axes[1], frame.axes[2], frame.per_z[0]].map(Vec3::length));
        let steps = scale.map(|scale| scale.clamp(MIN_SCALE, MAX_SCALE).log(STEP).round() + 0.0);
        shared_cache::get_or_make("lightmap charts", (bent.model.fingerprint, steps).fingerprint(), || {
            let scaled = bent.model.mesh.clone().transformed(Affine3A::from_scale(steps.map(|steps| STEP.powf(steps))));
            let charts = charts::of(&scaled, f32::INFINITY);
            let (model, area, longest_side) = (bent.model.clone(), scaled.area(), charts::longest_side(&charts));
            (Arc::new(Self { model, charts, area, longest_side, placed: Mutex::default() }), 2 * scaled.triangles.len())
        })
    }

    pub fn placed(&self, texel_size: f32) -> Placed {
        let mut known = locked(&self.placed);
        known.take_if(|(known_size, _)| *known_size != texel_size);
        known.get_or_insert_with(|| (texel_size, self.place(texel_size))).1.clone()
    }

    fn place(&self, texel_size: f32) -> Placed {
        let Atlas { image, places } =
            Atlas::pack(&Vec::from_iter(self.charts.iter().map(|chart| in_texels(chart.size, texel_size))));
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
        Placed { model: Arc::new(Model::new(mesh)), size: image }
    }
}
