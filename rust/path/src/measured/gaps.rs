//! Where the control points hide layers.

use super::path::{Path, margin};
use crate::interval::Interval;

impl Path {
    /// From each point that hides any of these layers to the next. On a loop, the first may start below zero.
    pub fn hidden_legs(&self, layers: u32) -> impl Iterator<Item = Interval> {
        let hiding = self.hidden.iter().enumerate().filter(move |(_, hidden)| *hidden & layers != 0);
        let lap_end = self.closed.then(|| self.anchors[0] + self.length());
        let legs = hiding.filter_map(move |(point, _)| {
            Some(Interval::new(self.anchors[point], self.anchors.get(point + 1).copied().or(lap_end)?))
        });
        legs.filter(|leg| leg.has_length())
    }

    /// The ranges in which any of these layers is hidden, merged where they meet, and split at a loop's seam.
    pub fn gaps(&self, layers: u32) -> Vec<Interval> {
        let mut gaps: Vec<Interval> = self.hidden_legs(layers).collect();
        if let Some(first) = gaps.first_mut()
            && first.start < 0.0
        {
            let before_the_seam = Interval::new(first.start + self.length(), self.length());
            first.start = 0.0;
            gaps.push(before_the_seam);
        }
        gaps.dedup_by(|next, kept| {
            let meets = next.start - kept.end < margin(self, next.start);
            if meets {
                kept.end = next.end;
            }
            meets
        });
        gaps
    }

    /// The distances at which any layer stops or starts again.
    pub fn gap_edges(&self) -> impl Iterator<Item = f64> {
        let before = |point: usize| {
            if point == 0 && !self.closed { 0 } else { point.checked_sub(1).unwrap_or(self.hidden.len() - 1) }
        };
        let changes = (0..self.hidden.len()).filter(move |&point| self.hidden[point] != self.hidden[before(point)]);
        changes.map(|point| self.wrap(self.anchors[point]))
    }
}
