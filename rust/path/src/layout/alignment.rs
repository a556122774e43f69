//! Where a layer sits on the path.

use glam::Vec2;

use super::accuracy::SectionSize;
use crate::measured::Path;
use crate::points::Attribute;

/// In metres: the least reach or edge of a section, since the limits on twist divide by both.
const MIN_EXTENT: f32 = 1e-6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Alignment {
    pub offset: Vec2,
    /// A fraction of the width, from the middle to the right.
    pub across: f32,
    /// When set, the section was drawn for this width and stretches with the path's. Otherwise it scales with size.
    pub drawn_width: Option<f32>,
    /// When set, the section's up stays vertical, and the section is lifted straight up by this much.
    pub upright: Option<f32>,
}

impl Alignment {
    /// How far to the right of the path the layer sits, where the path has this width.
    #[inline(always)]
    pub fn sideways(&self, width: f32) -> f32 {
        self.offset.x + self.across * width
    }

    /// How much it moves with the middle of the strip. What stands on the path stays there, as a central barrier must.
    #[inline(always)]
    pub fn share_of_shift(&self) -> f32 {
        if self.drawn_width.is_some() { 1.0 } else { (2.0 * self.across.abs()).min(1.0) }
    }

    /// As `sideways`, at a distance on a path.
    pub fn sideways_at(&self, path: &Path, distance: f64) -> f32 {
        let channels = &path.channels;
        self.sideways(channels[Attribute::Width].at(distance).value)
            + self.share_of_shift() * channels.shift.at(distance).value
    }

    pub fn is_centred(&self) -> bool {
        self.offset.x == 0.0 && self.across == 0.0
    }

    /// The size of a section that reaches `radius` from its origin.
    pub fn section_size(&self, path: &Path, radius: f32, edge: f32) -> SectionSize {
        let size = path.channels[Attribute::Size].max();
        let width = path.channels[Attribute::Width].max();
        let (scale, growth) = match self.drawn_width {
            Some(drawn) => ((width / drawn).max(1.0), Vec2::Y / drawn),
            None => (size, Vec2::X),
        };
        let reach = radius * scale + self.offset.length() + self.across.abs() * width;
        SectionSize {
            reach: reach.max(MIN_EXTENT),
            edge: (edge * scale).max(MIN_EXTENT),
            response: growth * radius + Vec2::Y * self.across.abs(),
            taper: growth * edge,
            footprint: radius * scale,
        }
    }
}
