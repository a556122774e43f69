//! Where fractions of a whole spline's length fall on one of its segments.

use splineworks_path::{End, Interval, Path};

/// One segment among the others of its spline.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The distances along the spline at which the segment starts and ends.
    pub on_spline: Interval,
    /// The length of the whole spline.
    pub total: f64,
    /// For each end that is a seam with another segment, how near a distance must be to count as on the seam.
    pub seams: [Option<f64>; 2],
}

/// A part of a spline that a plan depends on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// Of the whole spline's length.
    pub fractions: Interval,
    /// Where those fell on the segment's path.
    pub distances: Interval,
}

impl Position {
    pub fn alone(path: &Path) -> Self {
        Self { on_spline: path.range(), total: path.length(), seams: [None; 2] }
    }

    /// Turns fractions of the spline into distances on the segment's path, whose own `range` is given. A distance past
    /// a seam is infinite, so that most edits elsewhere leave it the same.
    pub fn extent(&self, fractions: Interval, range: Interval) -> Interval {
        if fractions == Interval::UNIT {
            return Interval::from_fn(|end| {
                if self.seams[end].is_some() { Interval::EVERYTHING.at(end) } else { range.at(end) }
            });
        }
        fractions.map(|fraction| {
            let distance = fraction * self.total;
            let past = [self.on_spline.start - distance, distance - self.on_spline.end];
            let at_end = End::BOTH.into_iter().find_map(|end| match self.seams[end] {
                Some(margin) if past[end] > margin => Some(Interval::EVERYTHING.at(end)),
                margin => (past[end] >= -margin.unwrap_or(0.0)).then_some(range.at(end)),
            });
            at_end.unwrap_or(distance - self.on_spline.start + range.start)
        })
    }
}
