//! Measuring only the end of a path whose start has not changed.

use super::path::Path;
use crate::points::{Attribute, CleanPoints, ControlPoints};

/// A path that was measured by the same rules, and its course.
pub struct Earlier<'a> {
    pub path: Path,
    pub course: &'a ControlPoints,
}

impl Earlier<'_> {
    /// The path, and how many of its first points are the same now. None if a change anywhere could move all of it.
    pub(super) fn shared_with(self, points: &CleanPoints) -> Option<(Path, usize)> {
        let (old, new) = (self.course, points.given);
        let is_local = !old.closed
            && !new.closed
            && old.handles.is_empty()
            && points.len() == new.positions.len()
            && old.start_direction == new.start_direction
            && !new.varies(Attribute::Bank);
        let pairs = old.positions.iter().zip(&new.positions).enumerate();
        let shared = pairs
            .take_while(|&(point, (a, b))| {
                bytemuck::bytes_of(a) == bytemuck::bytes_of(b)
                    && Attribute::ALL.iter().all(|&each| old.value(each, point) == new.value(each, point))
            })
            .count();
        (is_local && !self.path.reverses && self.path.channels.is_unit()).then_some((self.path, shared))
    }
}
