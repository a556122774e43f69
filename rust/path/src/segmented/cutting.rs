//! Chooses the control points at which independent chunks meet.
//!
//! This is content-defined chunking by local maxima. Each point's rank is a hash of its position, and a point that
//! outranks all others within about half a chunk is a cut. So cuts depend on no history, and an edit moves only
//! nearby ones.

use glam::DVec3;

use crate::points::{Change, ControlPoints};
use crate::random::mix;

/// One chunk's length in fixed point, in which sums are exact in any order.
const CHUNK: u64 = 1 << 20;
/// A peak outranks all within this distance, which makes chunks as long as asked on average.
const PEAK_REACH: u64 = CHUNK * 4 / 7;
/// A point keeps its rank while it is dragged within a cell, of which a chunk spans this many.
const CELLS: f64 = 16.0;
/// The cosine of 20 degrees. A seam on a sharper turn would split a fold that must be repaired in one piece.
const GENTLE_TURN: f64 = 0.94;
/// The sine of 60 degrees. On a steeper path, level frames define up poorly.
const GENTLE_SLOPE: f64 = 0.866;
/// Caps the length of a leg, in chunks, so that fixed-point sums cannot overflow.
const MAX_CHUNKS_IN_A_LEG: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cut {
    pub point: usize,
    /// The point outranks its neighbours, or is an end. Other cuts only divide a long gap between two peaks.
    pub is_peak: bool,
}

/// How many cuts at the start, and at the end, survived an edit.
pub(super) struct KeptCuts {
    pub head: usize,
    pub tail: usize,
}

/// Updates the cuts that were made for `old_count` points. They start with the first point and end with the last, which
/// on a loop is the first again.
pub(super) fn recut(
    cuts: &mut Vec<Cut>,
    old_count: usize,
    points: &ControlPoints,
    change: Change,
    length: f64,
) -> KeptCuts {
    let count = points.positions.len();
    // A peak is still valid if another peak lies between it and the change.
    let before = cuts.partition_point(|cut| cut.point < change.head);
    let head =
        cuts[..before].iter().enumerate().rev().filter(|(_, cut)| cut.is_peak).nth(1).map_or(0, |(index, _)| index + 1);
    let after = cuts.partition_point(|cut| cut.point < old_count - change.tail);
    let tail = cuts[after..]
        .iter()
        .zip(after..)
        .filter(|(cut, _)| cut.is_peak)
        .nth(1)
        .map_or(0, |(_, index)| cuts.len() - index);
    let tail = if points.closed && change.head == 0 { 0 } else { tail };

    let replaced = head.saturating_sub(1)..cuts.len() - tail.saturating_sub(1);
    let first_kept = cuts.len() - tail;
    for cut in &mut cuts[first_kept..] {
        cut.point = cut.point + count - old_count;
    }
    let first = if head > 0 { cuts[head - 1].point } else { 0 };
    let last = if tail > 0 { cuts[first_kept].point } else { count - usize::from(!points.closed) };
    cuts.splice(replaced, between(points, first, last, length));
    KeptCuts { head, tail }
}

/// The cuts from one peak to another, both included.
fn between(points: &ControlPoints, first: usize, last: usize, length: f64) -> Vec<Cut> {
    let index = |step: usize| points.wrapped((first + step) as isize);
    let position = |step: usize| points.positions[index(step)].as_dvec3();
    let count = last - first;
    let mut distances = vec![0; count + 1];
    let mut ranks = vec![u64::MAX; count + 1];
    for step in 1..=count {
        let leg = position(step) - position(step - 1);
        let chunks = if points.is_repeat(index(step - 1), index(step)) { 0.0 } else { leg.length() / length };
        distances[step] = distances[step - 1] + (chunks.min(MAX_CHUNKS_IN_A_LEG) * CHUNK as f64) as u64;
        if step < count {
            ranks[step] = rank(position(step), [leg, position(step + 1) - position(step)], length);
        }
    }
    let is_peak = |&step: &usize| {
        let is_near = |other: &usize| distances[*other].abs_diff(distances[step]) <= PEAK_REACH;
        (0..step).rev().take_while(is_near).all(|other| ranks[other] < ranks[step])
            && (step + 1..=count).take_while(is_near).all(|other| ranks[other] <= ranks[step])
    };

    let mut cuts = vec![Cut { point: first, is_peak: true }];
    let mut from = 0;
    for peak in (1..count).filter(is_peak).chain([count]) {
        let gap = distances[peak] - distances[from];
        let spacing = gap / ((gap + CHUNK / 2) / CHUNK).max(1);
        for step in from + 1..peak {
            if distances[step] - distances[from] >= spacing && distances[peak] - distances[step] > CHUNK / 2 {
                cuts.push(Cut { point: first + step, is_peak: false });
                from = step;
            }
        }
        cuts.push(Cut { point: first + peak, is_peak: true });
        from = peak;
    }
    cuts
}

/// From the highest bits down: whether the path is gentle here, a hash of the point's grid cell, and a hash of its
/// exact position to break ties. Always below `u64::MAX`, which is the rank of an end.
fn rank(position: DVec3, legs: [DVec3; 2], length: f64) -> u64 {
    let [before, after] = legs.map(DVec3::normalize_or_zero);
    let is_gentle = before.dot(after) > GENTLE_TURN && after.y.abs() < GENTLE_SLOPE;
    let cell = (position * (CELLS / length)).to_array().map(|axis| axis as i64 as u64);
    u64::from(is_gentle) << 62 | mix(cell) >> 34 << 32 | mix(position.to_array().map(f64::to_bits)) >> 32
}
