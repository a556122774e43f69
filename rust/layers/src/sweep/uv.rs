//! Texture coordinates for sweeps. They are worked out with U round the section and V along the path, and swapped last.

use glam::{Vec2, Vec2Swizzles};
use splineworks_mesh::{Rect, VMap, content};
use splineworks_path::{Interval, MAX_SIZE, Path, Problem, Result, problem};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UvMode {
    /// In metres.
    #[default]
    TrueScale,
    /// 0 to 1 around and along.
    Normalized,
    /// Whole repeats around, and as many to a metre along.
    FitAround,
}

content!(enum UvMode);

/// `scale`, `offset` and `region` are in the texture's own axes, after any swap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvRules {
    pub mode: UvMode,
    pub scale: Vec2,
    /// Added after `scale`, so it is in repeats and not in metres.
    pub offset: Vec2,
    /// U runs along the path.
    pub is_swapped: bool,
    /// The part of a trim sheet to stay in. It goes once round the section, and repeats along the path.
    pub region: Option<Rect>,
}

content!(UvRules { mode, scale, offset, is_swapped, region });

impl Default for UvRules {
    fn default() -> Self {
        Self { mode: UvMode::TrueScale, scale: Vec2::ONE, offset: Vec2::ZERO, is_swapped: false, region: None }
    }
}

impl UvRules {
    pub fn check(&self) -> Result<()> {
        problem::finite("uv_scale", &self.scale.to_array())?;
        problem::finite("uv_offset", &self.offset.to_array())?;
        let Some(Rect { corner, size }) = self.region else { return Ok(()) };
        problem::finite("uv_region", bytemuck::cast_slice(&[corner, size]))?;
        if size.min_element() <= 0.0 {
            return Err(Problem::new("uv_region needs a width and a height above zero, or both at zero to be off."));
        }
        Ok(())
    }

    /// Turns a pair in the texture's axes into one for around and along, or back.
    pub fn oriented(&self, pair: Vec2) -> Vec2 {
        if self.is_swapped { pair.yx() } else { pair }
    }

    /// The region, as ranges around and along.
    pub fn strip(&self) -> Option<Rect> {
        self.region.map(|Rect { corner, size }| Rect { corner: self.oriented(corner), size: self.oriented(size) })
    }

    /// The repeats in a metre, around and along, on a section with this perimeter. A normalized texture's rate along
    /// depends on the path instead.
    pub fn rates(&self, perimeter: f32) -> Vec2 {
        let scale = self.oriented(self.scale);
        let repeats = match (self.strip(), self.mode) {
            (Some(strip), _) => strip.size.x,
            (None, UvMode::TrueScale) => return scale,
            (None, UvMode::Normalized) => scale.x,
            (None, UvMode::FitAround) => (perimeter * scale.x.abs()).round().max(1.0).copysign(scale.x),
        };
        let stretch = if scale.x == 0.0 { scale.y } else { scale.y / scale.x.abs() };
        Vec2::new(repeats, repeats.abs() * stretch.clamp(-MAX_SIZE as f32, MAX_SIZE as f32)) / perimeter
    }

    pub(crate) fn u(&self, around: f32, perimeter: f32) -> f32 {
        let (scale, offset) = (self.oriented(self.scale).x, self.oriented(self.offset).x);
        match (self.strip(), self.mode) {
            (Some(strip), _) => strip.corner.x + strip.size.x * (around / perimeter),
            (None, UvMode::TrueScale) => around * scale + offset,
            (None, UvMode::Normalized) => around / perimeter * scale + offset,
            (None, UvMode::FitAround) => around / perimeter * (self.rates(perimeter).x * perimeter).round() + offset,
        }
    }

    /// Maps distance to V. `range` is the layer's extent before trimming. On a whole loop, and in each independent
    /// chunk, the rate is rounded to whole repeats so that the ends meet.
    pub fn v(&self, path: &Path, range: Interval, perimeter: f32) -> VMap {
        let length = range.length();
        let is_normalized = self.mode == UvMode::Normalized;
        // A strip that runs the whole length of its sheet tiles by itself.
        let window = self.strip().filter(|strip| strip.size.y < 1.0);
        let window = window.map(|strip| Interval::new(0.0, strip.size.y.into()).shifted(strip.corner.y.into()));
        let repeat = window.map_or(1.0, Interval::length);
        let (start, covered, mut per_metre) = if is_normalized {
            (range.start, length, f64::from(self.oriented(self.scale).y) * repeat / length)
        } else {
            (path.cuts.range.start - path.cuts.texture_start, path.cuts.length(), self.rates(perimeter).y.into())
        };
        let meets_itself = path.closed && length >= path.length() && !is_normalized;
        if (meets_itself || path.cuts.is_independent) && per_metre != 0.0 {
            per_metre = (per_metre.abs() * covered / repeat).round().max(1.0).copysign(per_metre) * repeat / covered;
        }
        VMap {
            per_metre,
            offset: f64::from(self.oriented(self.offset).y) - start * per_metre,
            per_lead: if is_normalized || window.is_some() { 0.0 } else { per_metre as f32 },
            window,
            is_swapped: self.is_swapped,
        }
    }

    /// The scale and the offset that give a cap's UVs. `reach` is the greatest |x| or |y| of its points.
    pub(crate) fn on_cap(&self, reach: f32, perimeter: f32) -> (Vec2, Vec2) {
        match (self.region, self.mode) {
            (Some(Rect { corner, size }), _) => {
                let rate = self.rates(perimeter).x.min(size.min_element() / (2.0 * reach));
                (Vec2::splat(rate), corner + 0.5 * size)
            }
            (None, UvMode::Normalized) => (self.scale / (2.0 * reach), self.offset + 0.5 * self.scale),
            (None, _) => (self.oriented(self.rates(perimeter)), self.offset),
        }
    }
}
