//! Where the control points hide layers.

use super::path::{Path, margin};

impl Path {
    /// From each point that hides any of these layers to the next. On a loop, the first may start below zero.
    pub fn hidden_legs(&self, layers: u32) -> impl Iterator<Item = [f64; 2]> {
        let hiding = self.hidden.iter().enumerate().filter(move |(_, hidden)| *hidden & layers != 0);
        let lap_end = self.closed.then(|| self.anchors[0] + self.length());
        let legs = hiding.filter_map(move |(point, _)| {
            Some([self.anchors[point], self.anchors.get(point + 1).copied().or(lap_end)?])
        });
        legs.filter(|[from, to]| from < to)
    }

    /// The same legs, joined where they meet, and parted at a loop's seam.
    pub fn gaps(&self, layers: u32) -> Vec<[f64; 2]> {
        let mut gaps: Vec<[f64; 2]> = self.hidden_legs(layers).collect();
        if let Some([from, _]) = gaps.first_mut().filter(|[from, _]| *from < 0.0) {
            let before_the_seam = [std::mem::take(from) + self.length(), self.length()];
            gaps.push(before_the_seam);
        }
        gaps.dedup_by(|next, kept| {
            let meets = next[0] - kept[1] < margin(self, next[0]);
            kept[1] = if meets { next[1] } else { kept[1] };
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

/// What the sorted `gaps` leave of a range.
pub fn without([from, to]: [f64; 2], gaps: &[[f64; 2]]) -> impl Iterator<Item = [f64; 2]> {
    let starts = [from].into_iter().chain(gaps.iter().map(move |gap| gap[1].max(from)));
    let ends = gaps.iter().map(move |gap| gap[0].min(to)).chain([to]);
    starts.zip(ends).filter(|(start, end)| start < end).map(<[f64; 2]>::from)
}

/// The same ranges in order, with those that overlap made one.
pub fn joined(mut ranges: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
    ranges.dedup_by(|next, kept| {
        let overlaps = next[0] <= kept[1];
        kept[1] = if overlaps { kept[1].max(next[1]) } else { kept[1] };
        overlaps
    });
    ranges
}
