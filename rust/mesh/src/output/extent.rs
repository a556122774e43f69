//! Where fractions of a whole spline's length fall on one of its segments.

use splineworks_path::Path;

/// One segment among the others of its spline.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// Where it starts and ends on the spline.
    pub ends: [f64; 2],
    pub total: f64,
    /// For each end that is a seam, how close to it counts as on it.
    pub seams: [Option<f64>; 2],
}

impl Position {
    pub fn alone(path: &Path) -> Self {
        Self { ends: [0.0, path.length()], total: path.length(), seams: [None; 2] }
    }

    /// The distances on the segment's path. One that lies past a seam is infinite, so most edits leave it the same.
    pub fn extent(&self, fractions: [f64; 2], range: [f64; 2]) -> [f64; 2] {
        const BEYOND: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        if fractions == [0.0, 1.0] {
            return [0, 1].map(|end| if self.seams[end].is_some() { BEYOND[end] } else { range[end] });
        }
        fractions.map(|fraction| {
            let distance = fraction * self.total;
            let past = [self.ends[0] - distance, distance - self.ends[1]];
            let at_end = (0..2).find_map(|end| match self.seams[end] {
                Some(margin) if past[end] > margin => Some(BEYOND[end]),
                margin => (past[end] >= -margin.unwrap_or(0.0)).then_some(range[end]),
            });
            at_end.unwrap_or(distance - self.ends[0] + range[0])
        })
    }
}
