//! Texture coordinates for sweeps.

use glam::Vec2;

use crate::kernels::VMap;
use crate::problem::{self, Result};
use crate::stretch::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvRules {
    /// 0 to 1 around and along, in place of metres.
    pub normalized: bool,
    pub scale: Vec2,
    pub offset: Vec2,
}

impl Default for UvRules {
    fn default() -> Self {
        Self { normalized: false, scale: Vec2::ONE, offset: Vec2::ZERO }
    }
}

impl UvRules {
    pub(crate) fn check(&self) -> Result<()> {
        problem::finite("uv_scale", &self.scale.to_array())?;
        problem::finite("uv_offset", &self.offset.to_array())
    }

    pub(crate) fn u(&self, around: f32, perimeter: f32) -> f32 {
        (if self.normalized { around / perimeter } else { around }) * self.scale.x + self.offset.x
    }

    /// `extent` is the stretch that V runs over before any trimming.
    pub(crate) fn v(&self, path: &Path, [from, to]: [f64; 2]) -> VMap {
        let (length, mut per_metre) = (to - from, f64::from(self.scale.y));
        if self.normalized {
            per_metre /= length;
        } else if path.closed && length >= path.length() && per_metre != 0.0 {
            per_metre = (per_metre.abs() * length).round().max(1.0).copysign(per_metre) / length;
        }
        let start = if self.normalized { from } else { 0.0 };
        VMap {
            per_metre,
            offset: f64::from(self.offset.y) - start * per_metre,
            per_lead: if self.normalized { 0.0 } else { per_metre as f32 },
        }
    }
}
