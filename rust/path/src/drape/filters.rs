//! Filters for a line of ground heights. `run` is the horizontal distance to each height.

use crate::tolerance::MIN_RUN;

/// Keeps bridging linear in the length of the path.
const MAX_BRIDGE_STEPS: usize = 400;
/// The chords that are tried in all columns together. Past it, they start from only some of the steps.
const MAX_CHORDS: usize = 100_000_000;
/// The chords are counted from one in this many steps.
const COUNTING_STRIDE: usize = 16;
/// In metres: a narrower half window would divide rounding error by almost nothing.
const MIN_HALF_WINDOW: f64 = 1e-6;

/// Raises every dip to the highest chord of at most `length` that crosses it. `columns` lines share `MAX_CHORDS`.
pub(super) fn bridge(heights: &mut [f64], run: &[f64], length: f64, columns: usize) {
    let ground = heights.to_vec();
    let in_reach = |from: usize| {
        let ahead = &run[from + 1..run.len().min(from + 1 + MAX_BRIDGE_STEPS)];
        &ahead[..ahead.partition_point(|at| at - run[from] <= length)]
    };
    let chords: usize = (0..run.len()).step_by(COUNTING_STRIDE).map(|from| in_reach(from).len()).sum();
    let stride = 1 + chords.saturating_mul(COUNTING_STRIDE * columns) / MAX_CHORDS;
    for from in (0..ground.len()).step_by(stride) {
        let start = run[from];
        let foot = ground[from];
        let ahead = in_reach(from);
        // The steepest chord, or the longest of those. Comparing products spares a division at each step.
        let mut best_rise = f64::MIN;
        let mut best_span = 1.0;
        let mut best_step = 0;
        for (step, (at, height)) in ahead.iter().zip(&ground[from + 1..]).enumerate() {
            let rise = height - foot;
            let span = (at - start).max(MIN_RUN);
            if rise * best_span >= best_rise * span {
                best_rise = rise;
                best_span = span;
                best_step = step;
            }
        }
        let slope = best_rise / best_span;
        for (height, at) in heights[from + 1..].iter_mut().zip(&ahead[..best_step]) {
            *height = height.max(foot + slope * (at - start));
        }
    }
}

/// Builds ramps up to whatever is too steep, in one pass each way. Heights only rise, so nothing is buried.
pub(super) fn limit_slope(heights: &mut [f64], run: &[f64], max_slope: f64) {
    let steps = (1..heights.len()).map(|step| (step - 1, step));
    for (from, to) in steps.clone().chain(steps.rev().map(|(back, ahead)| (ahead, back))) {
        heights[to] = heights[to].max(heights[from] - max_slope * (run[to] - run[from]).abs());
    }
}

/// A box filter `length` wide, by prefix sums of area. The window narrows towards the ends, which do not move.
pub(super) fn smooth(heights: &mut [f64], run: &[f64], length: f64) {
    let ground = heights.to_vec();
    let last = run.len() - 1;
    let mut areas = vec![0.0; run.len()];
    for step in 1..=last {
        areas[step] = areas[step - 1] + 0.5 * (ground[step - 1] + ground[step]) * (run[step] - run[step - 1]);
    }
    let area_to = |at: f64| {
        let step = run.partition_point(|&mark| mark <= at).clamp(1, last) - 1;
        let into = at - run[step];
        let slope = (ground[step + 1] - ground[step]) / (run[step + 1] - run[step]).max(MIN_RUN);
        areas[step] + into * (ground[step] + 0.5 * slope * into)
    };
    for (height, &at) in heights.iter_mut().zip(run) {
        let half = (0.5 * length).min(at - run[0]).min(run[last] - at);
        if half > MIN_HALF_WINDOW {
            *height = (area_to(at + half) - area_to(at - half)) / (2.0 * half);
        }
    }
}
