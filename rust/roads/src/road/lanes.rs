//! A road's lanes, as its network sees them. They keep the spline's own numbers, even if it is mirrored.

use splineworks_layers::{Lane, LaneRow};
use splineworks_path::{End, Interval, Taper};

use super::Road;

/// A part of a road that junctions leave.
#[derive(Clone, Copy)]
pub struct Link {
    pub range: Interval,
    /// At each end that has a junction, the mouth's distance as that junction knows it. On a loop it may be a lap off.
    pub mouths: [Option<f64>; 2],
}

impl Road {
    pub fn lane_row(&self, keeps_left: bool) -> &LaneRow<'static> {
        &self.lane_rows[usize::from(keeps_left)]
    }

    /// The one that holds a distance, which on a loop may be past an end. Its range is on that lap.
    pub fn taper_at(&self, distance: f64) -> Taper {
        let (path, on_path) = self.source.spline_path.locate(self.wrap(distance)).expect("a road has a path");
        let taper = path.taper_at(on_path);
        Taper { range: taper.range.shifted(distance - on_path), ..taper }
    }

    /// Those in which some lane opens or closes, in order. On a loop they are repeated for a second lap.
    pub fn tapers(&self) -> Vec<Taper> {
        let mut tapers = Vec::new();
        for segment in &self.source.spline_path.segments {
            let path = segment.path();
            let own = path.tapers().filter(|taper| taper.changes_lanes() && taper.range.overlaps(path.cuts.range));
            tapers.extend(own.map(|taper| Taper { range: taper.range.shifted(segment.offset()), ..taper }));
        }
        if self.is_loop {
            let lap = tapers.iter().map(|taper| Taper { range: taper.range.shifted(self.length()), ..*taper });
            tapers.extend(lap.collect::<Vec<_>>());
        }
        tapers.dedup_by(|next, kept| next.range.start < kept.range.end);
        tapers
    }

    pub fn hidden_lanes(&self, distance: f64) -> u32 {
        self.taper_at(distance).hidden_at(distance)
    }

    /// How many are driven forward, and backward.
    pub fn lane_counts(&self, hidden: u32) -> [usize; 2] {
        let row = self.lane_row(false);
        let runs = |lane: &Lane, backward: bool| lane.is_driven() && lane.backward == backward;
        [false, true].map(|backward| row.open(hidden).filter(|&lane| runs(&row.0[lane], backward)).count())
    }

    pub fn is_one_way(&self) -> bool {
        let [forward, backward] = self.lane_counts(0);
        (forward == 0) != (backward == 0)
    }

    /// The lanes that are driven forward or backward, from the middle of the road to the kerb.
    pub fn lanes_going(&self, forward: bool, hidden: u32, keeps_left: bool) -> Vec<usize> {
        let row = self.lane_row(keeps_left);
        let runs = |&lane: &usize| row.0[lane].is_driven() && row.0[lane].backward != forward;
        let lanes = row.open(hidden).filter(runs);
        if (forward == keeps_left) != self.is_mirrored() { lanes.rev().collect() } else { lanes.collect() }
    }

    /// The fraction of the width, from the network's left, at a boundary between lanes.
    pub fn boundary(&self, boundary: usize, distance: f64) -> f64 {
        self.source.own_across(self.lane_row(false).boundary(boundary, &self.taper_at(distance), distance))
    }

    /// The same at the middle of a lane.
    pub fn across(&self, lane: usize, distance: f64) -> f64 {
        self.boundary(lane, distance).midpoint(self.boundary(lane + 1, distance))
    }

    pub fn lane_width(&self, lane: usize, distance: f64) -> f64 {
        2.0 * self.section(distance).half_width()
            * (self.boundary(lane + 1, distance) - self.boundary(lane, distance)).abs()
    }

    pub fn links(&self, gaps: &[Interval]) -> Vec<Link> {
        let mut links = Vec::new();
        if !self.is_loop || gaps.is_empty() {
            for range in self.range.without(gaps) {
                let mouths = End::BOTH.map(|end| (range.at(end) != self.range.at(end)).then_some(range.at(end)));
                links.push(Link { range, mouths });
            }
            return links;
        }
        for (index, gap) in gaps.iter().enumerate() {
            let from = gap.end;
            let to = gaps[(index + 1) % gaps.len()].start;
            let lap = if index + 1 == gaps.len() { self.length() } else { 0.0 };
            if from.is_finite() {
                let start = self.wrap(from);
                links.push(Link {
                    range: Interval::new(start, start + to + lap - from),
                    mouths: [Some(from), Some(to)],
                });
            }
        }
        links
    }
}
