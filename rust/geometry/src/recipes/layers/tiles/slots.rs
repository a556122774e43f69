//! Where tiles go, and which each is.

use crate::recipes::bender::CORNER_COS;
use crate::stretch::Path;

/// A number from 0 to 1 that depends on nothing but its arguments (SplitMix64's finaliser).
pub(super) fn chance(seed: i64, tile: usize, purpose: u64) -> f64 {
    let mix = |mut bits: u64| {
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    };
    let bits = [seed as u64, tile as u64, purpose]
        .into_iter()
        .fold(0u64, |bits, part| mix(bits.wrapping_add(0x9E37_79B9_7F4A_7C15) ^ part));
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

/// The index that `chance` falls on, given running totals of the weights. No index of weight zero is ever hit.
pub(super) fn pick(totals: &[f64], chance: f64) -> usize {
    let total = totals[totals.len() - 1];
    totals.partition_point(|&sum| sum <= chance * total && sum < total)
}

pub(super) fn count([from, to]: [f64; 2], nominal: f64, compress: bool) -> f64 {
    let fitting = (to - from) / nominal;
    if compress { fitting.round().max(1.0) } else { (fitting + 1e-5).floor() }
}

/// The distances between which each tile lies. Compressed tiles meet at sharp corners, where
/// the count allows it without making any much too long or short.
pub(super) fn slots(path: &Path, [from, to]: [f64; 2], nominal: f64, compress: bool) -> Vec<[f64; 2]> {
    let total = count([from, to], nominal, compress) as usize;
    if !compress {
        return (0..total).map(|tile| [tile, tile + 1].map(|end| from + end as f64 * nominal)).collect();
    }
    let mut joints = vec![(from, 0)];
    for corner in
        (0..path.spans.len()).filter(|&span| path.kink_cos(span) < CORNER_COS).map(|span| path.spans[span].start)
    {
        let (tiles, (last, last_tiles)) = (((corner - from) / nominal).round() as usize, joints[joints.len() - 1]);
        if tiles > last_tiles && tiles < total && (corner - last).min(to - corner) > 0.4 * nominal {
            joints.push((corner, tiles));
        }
    }
    joints.push((to, total));
    let run = |pair: &[(f64, usize)]| {
        let ((from, first), (to, beyond)) = (pair[0], pair[1]);
        let at = move |tile: usize| from + (to - from) * (tile - first) as f64 / (beyond - first) as f64;
        (first..beyond).map(move |tile| [at(tile), at(tile + 1)])
    };
    joints.windows(2).flat_map(run).collect()
}
