//! Where a pipe's connectors stand.

use splineworks_path::{Interval, MITRE_LIMIT, Path};

use super::tolerances::MIN_FEATURE;

/// In spacings. Rounding must not add a connector to a straight that is a whole number of spacings long.
const SPACING_TOLERANCE: f64 = 1e-6;

/// The connectors that a pipe has been given, which brackets must keep clear of.
#[derive(Default)]
pub(super) struct Connectors {
    /// In increasing order.
    pub distances: Vec<f64>,
    pub half_length: f64,
}

impl Connectors {
    pub fn with(mut self, others: Self) -> Self {
        self.distances.extend(others.distances);
        self.distances.sort_by(f64::total_cmp);
        Self { half_length: self.half_length.max(others.half_length), ..self }
    }
}

/// The distances of connectors `length` long on a pipe of `radius`: at both ends of every straight, and of the pipe.
/// With a `spacing`, straights are also divided evenly into parts no longer than that. An assembled pipe has `runs` in
/// place of its straights.
pub(super) fn distances(path: &Path, runs: Option<&[Interval]>, radius: f64, length: f64, spacing: f64) -> Vec<f64> {
    let total = path.length();
    // In a mitre, a connector stands back far enough to clear the other leg's.
    let setback = |distance: f64| {
        let span = path.span_at(path.wrap(distance));
        let cos = if path.spans[span].start == path.wrap(distance) { path.kink_cos(span) } else { 1.0 };
        match f64::from(cos) {
            cos if cos >= 1.0 || cos < f64::from(MITRE_LIMIT) => 0.0,
            cos => 1.7 * radius * ((1.0 - cos) / (1.0 + cos)).sqrt() + 0.5 * length,
        }
    };
    let min_gap = length.clamp(MIN_FEATURE * radius, radius);
    let mut distances = Vec::with_capacity(2 * path.straights.len() + 2);
    // Only an even spacing needs a connector where a straight crosses a seam.
    let straights = match runs {
        Some(runs) => runs.to_vec(),
        None if spacing > 0.0 => path.own_straights().collect(),
        None => path.straights.clone(),
    };
    for straight in straights {
        let first = straight.start + setback(straight.start);
        let last = straight.end - setback(straight.end);
        if last - first >= min_gap {
            let parts =
                if spacing > 0.0 { ((last - first) / spacing - SPACING_TOLERANCE).ceil().max(1.0) } else { 1.0 };
            distances
                .extend((0..parts as usize).map(|part| first + (last - first) * part as f64 / parts).chain([last]));
        } else {
            distances.push(straight.clamp(0.5 * (first + last)))
        }
    }
    if !path.closed && runs.is_none() {
        distances.retain(|&distance| distance >= min_gap && distance <= total - min_gap);
        distances.insert(0, 0.0);
        if total >= min_gap {
            distances.push(total);
        }
    }
    distances.dedup_by(|next, kept| *next - *kept < min_gap);
    if path.closed && distances.len() > 1 && distances[0] + total - distances[distances.len() - 1] < min_gap {
        distances.pop();
    }
    distances
}

/// From each control point to the next. A cable has these in place of straights.
pub(super) fn spans(path: &Path) -> Vec<Interval> {
    let ends: Vec<f64> = path.anchors.iter().copied().chain([path.length()]).collect();
    ends.array_windows().map(|&[start, end]| Interval::new(start, end)).filter(|span| span.has_length()).collect()
}
