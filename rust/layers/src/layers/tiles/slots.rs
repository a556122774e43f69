//! Divides a length into even slots.

/// How tiles share the length that they have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spacing {
    /// As many as come nearest, fitted to it exactly.
    Fitted,
    /// As many as there is room for, one after another.
    Packed,
    /// As many as there is room for, with what is left shared between them.
    Spread,
}

pub(super) fn count([from, to]: [f64; 2], nominal: f64, spacing: Spacing) -> f64 {
    let fitting = (to - from) / nominal;
    match spacing {
        Spacing::Fitted => fitting.round().max(1.0),
        Spacing::Packed => (fitting + 1e-5).floor(),
        Spacing::Spread => (fitting + 1e-5).floor().max(1.0),
    }
}

/// The distances between which each tile lies. Fitted tiles meet at sharp corners, where
/// the count allows it without making any much too long or short.
pub(super) fn slots([from, to]: [f64; 2], corners: &[f64], nominal: f64, spacing: Spacing) -> Vec<[f64; 2]> {
    let total = count([from, to], nominal, spacing) as usize;
    if spacing != Spacing::Fitted {
        let step = if spacing == Spacing::Spread { (to - from) / total as f64 } else { nominal };
        return (0..total).map(|tile| [tile, tile + 1].map(|end| from + end as f64 * step)).collect();
    }
    let mut joints = vec![(from, 0)];
    for &corner in corners {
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
