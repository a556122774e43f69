//! Where a segment lies on its path, which runs on past each cut so that neighbours agree there.

use super::path::Path;
use crate::ends::End;
use crate::interval::Interval;

/// Neighbours measure the same place apart, and get distances that differ by less than this.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cuts {
    /// The distances that are the segment's own.
    pub range: Interval,
    /// Whether another segment comes before it, and after it.
    pub seams: [bool; 2],
    /// It is laid out alone: textures and tiles fit its own length.
    pub is_independent: bool,
    /// The distance that textures have run when the segment starts.
    pub lead: f64,
    /// Differs from one independent segment to the next.
    pub seed: u64,
}

impl Cuts {
    pub fn length(&self) -> f64 {
        self.range.length()
    }

    /// What stands on a seam belongs to the segment that starts there.
    pub fn owns(&self, distance: f64) -> bool {
        !(self.seams[End::Start] && distance < self.range.start - ROUNDING
            || self.seams[End::End] && distance >= self.range.end - ROUNDING)
    }

    /// How far textures have run at a distance.
    pub fn texture_distance(&self, distance: f64) -> f64 {
        distance - self.range.start + self.lead
    }
}

impl Path {
    /// Its straights, parted at the seams if it is laid out alone.
    pub fn own_straights(&self) -> impl Iterator<Item = Interval> + Clone {
        let Cuts { range, is_independent, .. } = self.cuts;
        self.straights.iter().map(move |&straight| match is_independent && straight.overlaps(range) {
            true => straight.intersection(range),
            false => straight,
        })
    }
}
