//! Where a pipe's connectors stand.

use splineworks_path::{MITRE_LIMIT, Path};

/// The distances of connectors `length` long on a pipe of `radius`: both ends of every straight, and of
/// the pipe. With a `spacing`, straights are divided evenly into parts no longer than it.
pub(super) fn distances(path: &Path, radius: f64, length: f64, spacing: f64) -> Vec<f64> {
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
    let apart = length.clamp(1e-3 * radius, radius);
    let mut distances = Vec::with_capacity(2 * path.straights.len() + 2);
    // Only an even spacing needs a connector where a straight crosses a seam.
    for (&whole, own) in path.straights.iter().zip(path.own_straights()) {
        let straight = if spacing > 0.0 { own } else { whole };
        let (first, last) = (straight.start + setback(straight.start), straight.end - setback(straight.end));
        if last - first >= apart {
            let parts = if spacing > 0.0 { ((last - first) / spacing - 1e-6).ceil().max(1.0) } else { 1.0 };
            distances
                .extend((0..parts as usize).map(|part| first + (last - first) * part as f64 / parts).chain([last]));
        } else {
            distances.push(straight.clamp(0.5 * (first + last)))
        }
    }
    if !path.closed {
        distances.retain(|&distance| distance >= apart && distance <= total - apart);
        distances.insert(0, 0.0);
        distances.extend((total >= apart).then_some(total));
    }
    distances.dedup_by(|next, kept| *next - *kept < apart);
    if path.closed && distances.len() > 1 && distances[0] + total - distances[distances.len() - 1] < apart {
        distances.pop();
    }
    distances
}
