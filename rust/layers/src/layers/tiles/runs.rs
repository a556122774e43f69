//! Divides a layer into runs: the stretches between its gaps, corner pieces and joints, which tiles fill one by one.

use splineworks_path::{End, Interval, MITRE_LIMIT, margin};

use super::slots::{MIN_RUN, Spacing};
use super::{LayerContext, TilesLayer};

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub range: Interval,
    pub spacing: Spacing,
    /// Whether the layer starts or stops at each end.
    pub is_free: [bool; 2],
    /// A post at its end is its own. Otherwise the next run, the next segment or the start of a loop has that post.
    pub has_last_post: bool,
    /// A corner piece comes just before it.
    pub follows_corner: bool,
}

/// In order. Tiles should meet at `joints`, and `corners` are the ranges that corner pieces take.
pub(super) fn runs(
    layer: &TilesLayer,
    context: &LayerContext,
    joints: &[f64],
    corners: &[Interval],
    nominal: f64,
) -> Vec<Run> {
    let LayerContext { path, extent, reach, .. } = *context;
    let parts: Vec<Interval> = reach.without(&gaps(layer, context)).collect();
    let goes_round = path.closed
        && parts.first().zip(parts.last()).is_some_and(|(first, last)| first.start <= 0.0 && last.end >= path.length());
    let mut runs = Vec::new();
    for part in &parts {
        let whole = part.clamped_to(extent);
        let is_at_seam = [whole.start <= 0.0, whole.end >= path.length()].map(|is_at_end| is_at_end && goes_round);
        let is_shared = |end: End| is_at_seam[end] && parts.len() > 1;
        let first = corners.partition_point(|corner| corner.end <= whole.start);
        let corners = &corners[first..corners.partition_point(|corner| corner.start < whole.end).max(first)];
        for range in
            whole.without(corners).filter(|range| corners.is_empty() || range.length() > margin(path, range.start))
        {
            let continues = End::BOTH.map(|end| part.at(end) != range.at(end) || is_shared(end));
            let runs_on = continues[End::End] && range.end == whole.end;
            let spacing = match (layer.keep_size && !layer.is_posts() && layer.count == 0, runs_on) {
                (false, _) => Spacing::Fitted,
                (true, false) => Spacing::Packed,
                (true, true) => Spacing::Spread,
            };
            let shortest = (layer.keeps_lengths() && spacing == Spacing::Fitted).then_some(MIN_RUN * nominal);
            for &[start, end] in breaks(layer, context, range, within(joints, range), shortest).array_windows() {
                let is_free =
                    [start == range.start && !continues[End::Start], end == range.end && !continues[End::End]];
                runs.push(Run {
                    range: Interval::new(start, end),
                    spacing,
                    is_free,
                    has_last_post: layer.is_posts() && is_free[End::End] && !is_at_seam[End::End],
                    follows_corner: start == range.start && start != whole.start,
                });
            }
        }
    }
    runs
}

/// The sorted `joints` that are strictly inside a range.
pub(super) fn within(joints: &[f64], range: Interval) -> &[f64] {
    let first = joints.partition_point(|&joint| joint <= range.start);
    &joints[first..joints.partition_point(|&joint| joint < range.end).max(first)]
}

/// Sparse tiles keep their rhythm across a junction, so their runs go on into it by half a slot.
fn gaps(layer: &TilesLayer, context: &LayerContext) -> Vec<Interval> {
    if !layer.is_sparse() {
        return context.gaps();
    }
    let overlap = 0.5 * layer.tile_length;
    let narrowed = |gap: &Interval| {
        let middle = context.path.range().clamp(gap.middle());
        Interval::new((gap.start + overlap).min(middle), (gap.end - overlap).max(middle))
    };
    let junction_gaps: Vec<Interval> = context.junction_gaps.iter().map(narrowed).collect();
    LayerContext { junction_gaps: &junction_gaps, ..*context }.gaps()
}

/// The ends of a range, and the joints at which one run must end and another start. With a `shortest` run, all are.
fn breaks(
    layer: &TilesLayer,
    context: &LayerContext,
    range: Interval,
    joints: &[f64],
    shortest: Option<f64>,
) -> Vec<f64> {
    let path = context.path;
    let has_posts = context.has_posts();
    let mut breaks = vec![range.start];
    for &joint in joints {
        // A tile that was bent round a reversal would be split and left open.
        let is_reversal = layer.has_own_line() && path.kink_cos(path.span_at(joint)) < MITRE_LIMIT;
        let shortest = if has_posts || is_reversal { Some(margin(path, joint)) } else { shortest };
        if shortest.is_some_and(|shortest| (joint - breaks[breaks.len() - 1]).min(range.end - joint) > shortest) {
            breaks.push(joint);
        }
    }
    breaks.push(range.end);
    breaks
}

/// Shares a number of tiles among runs by their lengths. Each gets at least one, if there are enough.
pub(super) fn shares(runs: &[Run], count: usize) -> Vec<usize> {
    let total: f64 = runs.iter().map(|run| run.range.length()).sum();
    let least = usize::from(count >= runs.len());
    let (mut passed, mut given) = (0.0, 0);
    let share = |(index, run): (usize, &Run)| {
        passed += run.range.length();
        let most = count - least * (runs.len() - 1 - index);
        let due = ((count as f64 * passed / total).round() as usize).clamp(given + least, most);
        due - std::mem::replace(&mut given, due)
    };
    runs.iter().enumerate().map(share).collect()
}
