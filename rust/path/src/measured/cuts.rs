//! The part of a measured path that a segment owns. The path runs on past each cut, so that neighbours agree there.

use super::path::Path;
use crate::ends::End;
use crate::interval::Interval;

/// In metres: neighbouring segments measure a seam separately, and their distances differ by less than this.
const ROUNDING: f64 = 1e-6;

/// For each end of an independent segment, the control point at which it meets a neighbour, if it has one.
pub(crate) type Pins = [Option<usize>; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cuts {
    /// The distances that are the segment's own.
    pub range: Interval,
    /// For each end, whether another segment joins there.
    pub seams: [bool; 2],
    /// The segment is laid out alone: textures and tiles fit its own length.
    pub is_independent: bool,
    /// The texture distance at the segment's start.
    pub texture_start: f64,
    /// A random seed that differs from one independent segment to the next.
    pub seed: u64,
}

impl Cuts {
    pub fn length(&self) -> f64 {
        self.range.length()
    }

    /// Whether a distance belongs to this segment. A seam belongs to the segment that starts there.
    pub fn owns(&self, distance: f64) -> bool {
        !(self.seams[End::Start] && distance < self.range.start - ROUNDING
            || self.seams[End::End] && distance >= self.range.end - ROUNDING)
    }

    /// How far textures have run at a distance.
    pub fn texture_distance(&self, distance: f64) -> f64 {
        distance - self.range.start + self.texture_start
    }
}

impl Path {
    /// The straight sections, clipped at the seams if the segment is independent.
    pub fn own_straights(&self) -> impl Iterator<Item = Interval> + Clone {
        let Cuts { range, is_independent, .. } = self.cuts;
        self.straights.iter().map(move |&straight| {
            if is_independent && straight.overlaps(range) { straight.intersection(range) } else { straight }
        })
    }
}
