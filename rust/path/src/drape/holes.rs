//! Fills in where probes found no ground. A missing height is NaN.

use crate::tolerance::MIN_RUN;

/// The widest hole that a path runs straight over, in metres.
pub(super) const MAX_HOLE: f64 = 5.0;

/// Bridges the small holes in a line of heights. `run` is the horizontal distance to each. A line that starts or
/// ends in a hole stays level into it.
pub(super) fn bridge(heights: &mut [f64], run: &[f64]) {
    let mut start = 0;
    while let Some(first) = heights[start..].iter().position(|height| height.is_nan()).map(|skipped| start + skipped) {
        start = first + heights[first..].iter().take_while(|height| height.is_nan()).count();
        let rims = [first.checked_sub(1), (start < heights.len()).then_some(start)];
        let (Some(from), Some(to)) = (rims[0].or(rims[1]), rims[1].or(rims[0])) else { return };
        let widest = if from == to { 0.5 * MAX_HOLE } else { MAX_HOLE };
        if run[start - 1] - run[first] <= widest {
            let slope = (heights[to] - heights[from]) / (run[to] - run[from]).max(MIN_RUN);
            for step in first..start {
                heights[step] = heights[from] + slope * (run[step] - run[from]);
            }
        }
    }
}

/// Fills a row's holes from their neighbours, so that a strip that overhangs the ground's edge keeps its height.
pub(super) fn spread_across(row: &mut [f32]) {
    let steps = (1..row.len()).map(|step| (step - 1, step));
    for (from, to) in steps.clone().chain(steps.rev().map(|(left, right)| (right, left))) {
        if row[to].is_nan() {
            row[to] = row[from];
        }
    }
}
