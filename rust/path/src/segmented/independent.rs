//! Divides a spline at control points into segments that do not depend on each other.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cutting::{Cut, recut};
use super::segment::{Measurer, Segment};
use crate::curve::{CornerStyle, Corners, CurveKind};
use crate::ends::End;
use crate::limits::MAX_CHUNKS;
use crate::measured::Pins;
use crate::points::{Attribute, Change};
use crate::problem::Result;

/// The points past a cut that decide the curve on it.
const NEEDED_POINTS: usize = 2;
/// Past this many points and this many chunks, a window looks no further whatever the recipe asks.
const MAX_OVERLAP_POINTS: usize = 32;
const MAX_OVERLAP_CHUNKS: f64 = 8.0;

/// Updates the segments and cuts that were made for `old_count` points. False if there would be too many.
pub(super) fn divide(
    segments: &mut Vec<Segment>,
    cuts: &mut Vec<Cut>,
    old_count: usize,
    change: Change,
    measurer: &mut Measurer,
    length: f64,
) -> Result<bool> {
    let points = measurer.points;
    let count = points.positions.len();
    let kept_cuts = recut(cuts, old_count, points, change, length);
    if cuts.len() > MAX_CHUNKS + 1 {
        return Ok(false);
    }
    // A segment is kept if both its cuts are, and its window touches neither the change nor a loop's seam.
    let head = kept_cuts.head.saturating_sub(1);
    let tail = kept_cuts.tail.saturating_sub(1);
    let is_before = |segment: &Segment| segment.window.start >= 0 && segment.window.end < change.head as isize;
    let is_after = |segment: &Segment| {
        segment.window.start > (old_count - change.tail) as isize && segment.window.end <= old_count as isize
    };
    let middle = head..segments.len() - tail;
    let mut replaced = Replaced::default();
    let mut stale = Vec::new();
    for (index, segment) in segments.iter_mut().enumerate() {
        if index >= middle.end && is_after(segment) {
            segment.shift(count as isize - old_count as isize);
        } else if index >= middle.start || !is_before(segment) {
            replaced.insert((segment.geometry.points.fingerprint(), segment.geometry.pins), segment.clone());
            stale.push(index);
        }
    }
    let mut first_kept = 0;
    for end in stale.iter().copied().chain([segments.len()]) {
        measurer.spend(&segments[first_kept..end])?;
        first_kept = end + 1;
    }

    let new_middle = head..cuts.len() - 1 - tail;
    let mut remake = |index: usize| segment_at(index, cuts, &mut replaced, measurer, length);
    for &index in stale.iter().filter(|&&index| index < middle.start) {
        segments[index] = remake(index)?;
    }
    let made = new_middle.clone().map(&mut remake).collect::<Result<Vec<_>>>()?;
    segments.splice(middle.clone(), made);
    for index in stale.iter().filter_map(|index| Some(index.checked_sub(middle.end)? + new_middle.end)) {
        segments[index] = remake(index)?;
    }
    Ok(true)
}

/// The segments that an edit may have changed, by the fingerprint of their points and their pins.
type Replaced = FxHashMap<(u64, Option<Pins>), Segment>;

/// The segment that starts at a cut. It is measured unless a replaced one has the same points.
fn segment_at(
    index: usize,
    cuts: &[Cut],
    replaced: &mut Replaced,
    measurer: &mut Measurer,
    length: f64,
) -> Result<Segment> {
    let points = measurer.points;
    let last = cuts.len() - 2;
    let ends = [index, index + 1].map(|cut| cuts[cut].point as isize);
    let (window, first, pins) = if last == 0 {
        (points.clone(), 0, [None; 2])
    } else {
        let range = overlapping(ends, measurer, length);
        let seams = [index > 0, index < last].map(|is_inner| is_inner || points.closed);
        let pins = End::BOTH.map(|end| seams[end].then_some((ends[end] - range.start) as usize));
        (Arc::new(points.window(range.clone())), range.start, pins)
    };
    let segment = match replaced.remove(&(window.fingerprint(), Some(pins))) {
        Some(mut segment) if segment.geometry.points == window => {
            segment.shift(first - segment.window.start);
            segment
        }
        _ => measurer.segment(window, first, Some(pins))?,
    };
    measurer.spend([&segment])?;
    Ok(segment)
}

/// The points from one cut to the next, and as many more each way as decide the path at the cuts.
fn overlapping(cuts: [isize; 2], Measurer { points, rules, .. }: &Measurer, length: f64) -> Range<isize> {
    let count = points.positions.len() as isize;
    // A corner may take half a leg, and up to about twice its radius for all but hairpins.
    let corner_reach = |point: usize| match rules.curve {
        CurveKind::Legs(Corners { style: CornerStyle::Arc | CornerStyle::Bezier, radius, spread, .. }) => {
            8.0 * (radius.max(points.value(Attribute::CornerRadius, point).into()) + f64::from(spread.length()))
        }
        _ => 0.0,
    };
    let walk = |from: isize, step: isize| {
        let mut reach = rules.reach + if rules.auto_bank == 0.0 { 0.0 } else { 2.0 * rules.bank_window() };
        let mut at = from;
        let mut last = points.wrapped(from);
        let mut passed = 0;
        let mut distance = 0.0;
        loop {
            reach = reach.max(corner_reach(last));
            let is_far = distance >= reach || (passed >= MAX_OVERLAP_POINTS && distance >= MAX_OVERLAP_CHUNKS * length);
            let is_at_end = if points.closed { (at - from).abs() >= count } else { !(0..count).contains(&(at + step)) };
            if is_at_end || (passed >= NEEDED_POINTS && (is_far || distance.is_nan())) {
                return at;
            }
            at += step;
            let next = points.wrapped(at);
            if !points.is_repeat(last, next) {
                distance += f64::from(points.positions[last].distance(points.positions[next]));
                last = next;
                passed += 1;
            }
        }
    };
    walk(cuts[End::Start], -1)..walk(cuts[End::End], 1) + 1
}
