//! Eases a line of ground heights. `run` is the horizontal distance to each.

/// Keeps bridging linear in the length of the path.
const MAX_BRIDGE_STEPS: usize = 400;
/// The chords that are tried in all columns together. Past it, they start from only some of the steps.
const MAX_CHORDS: usize = 100_000_000;

/// Raises every dip to the highest chord of at most `length` that crosses it. It is one of `columns` like it.
pub(super) fn bridge(heights: &mut [f64], run: &[f64], length: f64, columns: usize) {
    let (ground, steps) = (heights.to_vec(), run.len() as f64);
    let in_reach = (steps * length / run[run.len() - 1]).min(steps).min(MAX_BRIDGE_STEPS as f64);
    let stride = 1 + (steps * in_reach * columns as f64 / MAX_CHORDS as f64) as usize;
    for from in (0..ground.len()).step_by(stride) {
        let (start, foot) = (run[from], ground[from]);
        let ahead = &run[from + 1..run.len().min(from + 1 + MAX_BRIDGE_STEPS)];
        let ahead = &ahead[..ahead.partition_point(|at| at - start <= length)];
        // The steepest chord, or the longest of those. Comparing products spares a division at each step.
        let (mut rise, mut span, mut steps) = (f64::MIN, 1.0, 0);
        for (step, (at, height)) in ahead.iter().zip(&ground[from + 1..]).enumerate() {
            let chord = (height - foot, (at - start).max(1e-9));
            if chord.0 * span >= rise * chord.1 {
                ((rise, span), steps) = (chord, step);
            }
        }
        let slope = rise / span;
        for (height, at) in heights[from + 1..].iter_mut().zip(&ahead[..steps]) {
            *height = height.max(foot + slope * (at - start));
        }
    }
}

/// Builds ramps up to whatever is too steep. It only raises, so nothing is buried.
pub(super) fn limit_slope(heights: &mut [f64], run: &[f64], max_slope: f64) {
    let steps = (1..heights.len()).map(|step| (step - 1, step));
    for (from, to) in steps.clone().chain(steps.rev().map(|(back, ahead)| (ahead, back))) {
        heights[to] = heights[to].max(heights[from] - max_slope * (run[to] - run[from]).abs());
    }
}

/// Averages over `length`. The window narrows towards the ends, which stay on the ground.
pub(super) fn smooth(heights: &mut [f64], run: &[f64], length: f64) {
    let (ground, last) = (heights.to_vec(), run.len() - 1);
    let mut areas = vec![0.0; run.len()];
    for step in 1..=last {
        areas[step] = areas[step - 1] + 0.5 * (ground[step - 1] + ground[step]) * (run[step] - run[step - 1]);
    }
    let area_to = |at: f64| {
        let step = run.partition_point(|&mark| mark <= at).clamp(1, last) - 1;
        let (into, slope) = (at - run[step], (ground[step + 1] - ground[step]) / (run[step + 1] - run[step]).max(1e-9));
        areas[step] + into * (ground[step] + 0.5 * slope * into)
    };
    for (height, &at) in heights.iter_mut().zip(run) {
        let half = (0.5 * length).min(at - run[0]).min(run[last] - at);
        if half > 1e-6 {
            *height = (area_to(at + half) - area_to(at - half)) / (2.0 * half);
        }
    }
}
