//! Divides a spline into segments of whole chunks, each of which carries on the distance and roll of the one before.
//! The mesh is that of one long path, and an edit leaves the segments before it as they were.

use std::sync::Arc;

use super::segment::{Measurer, Probed, Segment, SegmentGeometry};
use crate::ends::End;
use crate::interval::Interval;
use crate::limits::MAX_CHUNKS;
use crate::measured::{Cuts, Path};
use crate::points::{Change, ControlPoints};
use crate::problem::Result;

/// The fewest points in a window.
const WINDOW: usize = 128;
/// The legs at each end of a window whose corners and channels could differ from the whole path's.
const UNSURE_LEGS: usize = 3;

/// Brings the segments up to date. False if the spline must be measured whole.
pub(super) fn divide(
    segments: &mut Vec<Segment>,
    change: Change,
    measurer: &mut Measurer,
    length: f64,
) -> Result<bool> {
    segments.truncate(segments.partition_point(|segment| segment.window.end < change.head as isize));
    measurer.spend(&*segments)?;
    while segments.last().is_none_or(|segment| segment.path().cuts.seams[End::End]) {
        let Some(segment) = next_segment(segments.last(), measurer, length)? else { return Ok(false) };
        measurer.spend([&segment])?;
        if (segment.path().cuts.texture_start + segment.length) / length > MAX_CHUNKS as f64 {
            return Ok(false);
        }
        segments.push(segment);
    }
    Ok(true)
}

/// The index of the straight that holds a distance. A corner counts with the straight before it.
fn leg_at(path: &Path, distance: f64) -> usize {
    path.straights.partition_point(|straight| straight.start <= distance).saturating_sub(1)
}

/// Measures the segment after `before`, doubling its window until that holds a whole chunk clear of the unsure legs.
fn next_segment(before: Option<&Segment>, measurer: &Measurer, length: f64) -> Result<Option<Segment>> {
    let mut first = 0;
    let mut count = WINDOW;
    let mut up = measurer.points.start_up;
    let mut into_leg = 0.0;
    let mut texture_start = 0.0;
    if let Some(before) = before {
        let path = before.path();
        let leg = leg_at(path, path.cuts.range.end);
        let corner = Interval::new(path.straights[leg - UNSURE_LEGS - 1].end, path.straights[leg - UNSURE_LEGS].start);
        first = before.window.start + path.anchors.partition_point(|&at| at < corner.middle()) as isize;
        count = count.max((2.0 * before.window.len() as f64 * length / before.length) as usize);
        up = path.spans[path.span_at(corner.end)].up(End::Start).into();
        into_leg = path.cuts.range.end - path.straights[leg].start;
        texture_start = ((path.cuts.texture_start + before.length) / length).round() * length;
    }
    loop {
        let end = (first + count as isize).min(measurer.points.positions.len() as isize);
        let window = ControlPoints { start_up: up, ..measurer.points.window(first..end) };
        count *= 2;
        let is_last = end == measurer.points.positions.len() as isize;
        let (mut path, warnings) = match measurer.path(&window, first, None) {
            // A window of repeated points has no path, though the spline may have.
            Err(_) if !is_last => return Ok(None),
            measured => measured?,
        };
        let from = match (before, path.straights.get(UNSURE_LEGS)) {
            (None, _) => 0.0,
            (Some(_), Some(straight)) => straight.start + into_leg,
            (Some(_), None) => return Ok(None),
        };
        let sure = path.straights[path.straights.len().saturating_sub(UNSURE_LEGS + 1)].start;
        let to = if is_last { path.length() } else { from + ((sure - from) / length).floor() * length };
        if is_last || (to > from && leg_at(&path, to) > UNSURE_LEGS + 1) {
            path.cuts = Cuts {
                range: Interval::new(from, to),
                seams: [before.is_some(), !is_last],
                texture_start,
                ..path.cuts
            };
            let probed = Probed { warnings, ..Probed::new(Arc::new(path)) };
            return Ok(Some(Segment::new(
                SegmentGeometry { points: Arc::new(window), pins: None, probed },
                first..end,
            )));
        }
    }
}
