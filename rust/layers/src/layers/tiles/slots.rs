//! Divides a length into even slots.

use splineworks_path::Interval;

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

pub(super) fn count(range: Interval, nominal: f64, spacing: Spacing) -> f64 {
    let fitting = range.length() / nominal;
    match spacing {
        Spacing::Fitted => fitting.round().max(1.0),
        Spacing::Packed => (fitting + 1e-5).floor(),
        Spacing::Spread => (fitting + 1e-5).floor().max(1.0),
    }
}

/// The distances between which each tile lies. Fitted tiles meet at sharp corners, where
/// the count allows it without making any much too long or short.
pub(super) fn slots(range: Interval, corners: &[f64], nominal: f64, spacing: Spacing) -> Vec<Interval> {
    let total = count(range, nominal, spacing) as usize;
    if spacing != Spacing::Fitted {
        let step = if spacing == Spacing::Spread { range.length() / total as f64 } else { nominal };
        let at = |tile: usize| range.start + tile as f64 * step;
        return (0..total).map(|tile| Interval::new(at(tile), at(tile + 1))).collect();
    }
    let mut joints = vec![(range.start, 0)];
    for &corner in corners {
        let (tiles, (last, last_tiles)) =
            (((corner - range.start) / nominal).round() as usize, joints[joints.len() - 1]);
        if tiles > last_tiles && tiles < total && (corner - last).min(range.end - corner) > 0.4 * nominal {
            joints.push((corner, tiles));
        }
    }
    joints.push((range.end, total));
    let run = |pair: &[(f64, usize)]| {
        let ((start, first), (end, beyond)) = (pair[0], pair[1]);
        let at =
            move |tile: usize| Interval::new(start, end).after_steps((tile - first) as f64, (beyond - first) as f64);
        (first..beyond).map(move |tile| Interval::new(at(tile), at(tile + 1)))
    };
    joints.windows(2).flat_map(run).collect()
}
