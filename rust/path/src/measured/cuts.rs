//! Where a segment lies on its path, which runs on past each cut so that neighbours agree there.

use super::path::Path;

/// Neighbours measure the same place apart, and get distances that differ by less than this.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cuts {
    /// The distances that are the segment's own.
    pub range: [f64; 2],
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
        self.range[1] - self.range[0]
    }

    /// What stands on a seam belongs to the segment that starts there.
    pub fn owns(&self, distance: f64) -> bool {
        !(self.seams[0] && distance < self.range[0] - ROUNDING || self.seams[1] && distance >= self.range[1] - ROUNDING)
    }

    /// How far textures have run at a distance.
    pub fn texture_distance(&self, distance: f64) -> f64 {
        distance - self.range[0] + self.lead
    }
}

impl Path {
    /// Its straights, parted at the seams if it is laid out alone.
    pub fn own_straights(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        let Cuts { range: [from, to], is_independent, .. } = self.cuts;
        self.straights.iter().map(move |&[start, end]| match is_independent && start < to && end > from {
            true => [start.max(from), end.min(to)],
            false => [start, end],
        })
    }
}
