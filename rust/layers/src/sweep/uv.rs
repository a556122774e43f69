//! Texture coordinates for sweeps.

use glam::Vec2;
use splineworks_mesh::{VMap, content};
use splineworks_path::{Interval, Path, Result, problem};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvRules {
    /// 0 to 1 around and along, in place of metres.
    pub normalized: bool,
    pub scale: Vec2,
    /// Added after `scale`, so it is in repeats and not in metres.
    pub offset: Vec2,
}

content!(UvRules { normalized, scale, offset });

impl Default for UvRules {
    fn default() -> Self {
        Self { normalized: false, scale: Vec2::ONE, offset: Vec2::ZERO }
    }
}

impl UvRules {
    pub fn check(&self) -> Result<()> {
        problem::finite("uv_scale", &self.scale.to_array())?;
        problem::finite("uv_offset", &self.offset.to_array())
    }

    pub(crate) fn u(&self, around: f32, perimeter: f32) -> f32 {
        (if self.normalized { around / perimeter } else { around }) * self.scale.x + self.offset.x
    }

    /// Maps distance to V. `range` is the layer's extent before trimming. On a whole loop, and in each independent
    /// chunk, the rate is rounded to whole repeats so that the ends meet.
    pub fn v(&self, path: &Path, range: Interval) -> VMap {
        let length = range.length();
        let scale = f64::from(self.scale.y);
        let (start, covered) = if self.normalized {
            (range.start, length)
        } else {
            (path.cuts.range.start - path.cuts.texture_start, path.cuts.length())
        };
        let mut per_metre = if self.normalized { scale / length } else { scale };
        let meets_itself = path.closed && length >= path.length() && !self.normalized;
        if (meets_itself || path.cuts.is_independent) && scale != 0.0 {
            per_metre = (per_metre.abs() * covered).round().max(1.0).copysign(per_metre) / covered;
        }
        VMap {
            per_metre,
            offset: f64::from(self.offset.y) - start * per_metre,
            per_lead: if self.normalized { 0.0 } else { per_metre as f32 },
        }
    }
}
