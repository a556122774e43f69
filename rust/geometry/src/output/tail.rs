//! Planning only the last chunks of a mesh whose start has not changed.

use super::plan::{Options, Plan};

/// A chunk that the host is showing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    pub fingerprint: Option<u64>,
    pub triangles: usize,
}

/// The number of shown chunks that stand, and a plan of those after them. None if all must be planned.
///
/// The shown chunks were planned with no warning or live scene, by the same recipe and options, on a path that was the
/// same up to `unchanged`. Planning starts two chunks early: the first has a false end, and if the second
/// comes out as it is shown, neither that end nor the change has reached through it.
pub fn plan_tail(
    shown: &[Shown],
    unchanged: f64,
    options: &Options,
    plan: impl FnOnce(&Options) -> Plan,
) -> Option<(usize, Plan)> {
    if options.chunk_length <= 0.0 || options.trim != [0.0; 2] {
        return None;
    }
    let kept = (unchanged / options.chunk_length) as usize;
    let (skipped_chunks, mut options) = (kept.checked_sub(2)?, *options);
    let witness = shown.get(kept - 1)?.fingerprint?;
    let spent = shown[..skipped_chunks].iter().map(|chunk| chunk.triangles).sum();
    (options.skipped_chunks, options.limits.triangles) = (skipped_chunks, options.limits.triangles.checked_sub(spent)?);
    let mut plan = plan(&options);
    if !plan.warnings.is_empty()
        || !plan.refusals.is_empty()
        || plan.chunks.len() < 3
        || plan.chunks[1].fingerprint() != witness
    {
        return None;
    }
    plan.chunks.drain(..2);
    plan.placements.retain(|placement| placement.distance >= kept as f64 * options.chunk_length);
    Some((kept, plan))
}
