//! Measuring only the end of a path whose start has not changed.

use super::Path;
use crate::course::{Clean, Course};

/// A path that was measured by the same rules, and its course.
pub struct Earlier<'a> {
    pub path: Path,
    pub course: &'a Course,
}

impl Earlier<'_> {
    /// The path, and how many of its first points are the same now. None if a change anywhere could move all of it.
    pub(super) fn shared_with(self, points: &Clean) -> Option<(Path, usize)> {
        let (old, new) = (self.course, points.course);
        let is_local = !old.closed
            && !new.closed
            && old.handles.is_empty()
            && points.len() == new.positions.len()
            && old.start_direction == new.start_direction
            && new.details.iter().all(|detail| detail.bank == 0.0);
        let pairs = old.positions.iter().zip(&new.positions).enumerate();
        let shared = pairs
            .take_while(|&(point, (a, b))| {
                bytemuck::bytes_of(a) == bytemuck::bytes_of(b) && old.detail(point) == new.detail(point)
            })
            .count();
        (is_local && !self.path.reverses && self.path.tracks.is_unit()).then_some((self.path, shared))
    }
}
