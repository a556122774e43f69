//! Divides a length into even slots.

use splineworks_path::Interval;

/// A fraction of a tile's length. Tiles do not meet at a corner that would leave a shorter run on either side.
pub(super) const MIN_RUN: f64 = 0.4;
/// A fraction of a tile, added so that rounding does not lose one that fits exactly.
const COUNT_ROUNDING: f64 = 1e-5;

/// A place where two slots must meet.
#[derive(Clone, Copy)]
struct Joint {
    distance: f64,
    tiles_before: usize,
}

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
        Spacing::Packed => (fitting + COUNT_ROUNDING).floor(),
        Spacing::Spread => (fitting + COUNT_ROUNDING).floor().max(1.0),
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
    let mut joints = vec![Joint { distance: range.start, tiles_before: 0 }];
    for &corner in corners {
        let tiles_before = ((corner - range.start) / nominal).round() as usize;
        let last = joints[joints.len() - 1];
        let has_room = (corner - last.distance).min(range.end - corner) > MIN_RUN * nominal;
        if tiles_before > last.tiles_before && tiles_before < total && has_room {
            joints.push(Joint { distance: corner, tiles_before });
        }
    }
    joints.push(Joint { distance: range.end, tiles_before: total });
    let mut slots = Vec::with_capacity(total);
    for [from, to] in joints.array_windows() {
        let count = to.tiles_before - from.tiles_before;
        let at = |tile: usize| Interval::new(from.distance, to.distance).after_steps(tile as f64, count as f64);
        slots.extend((0..count).map(|tile| Interval::new(at(tile), at(tile + 1))));
    }
    slots
}
