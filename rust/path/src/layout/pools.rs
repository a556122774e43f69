//! Removes the folds of an offset curve, which runs backwards on the inside of a tight turn.

use glam::{Vec2, Vec3A};

use super::ring::Ring;

/// The inside of a turn must advance by this fraction of the path's own advance.
const MIN_ADVANCE: f32 = 0.02;
/// As a fraction of the largest coordinate: a smaller advance may be only `f32` rounding.
const RELATIVE_ROUNDING: f32 = 2e-6;
/// How far from a fold, in reaches of the section, its repair may move points.
pub const REPAIR_REACH: f32 = 5.0;

/// A run of rings on which one point of the section is collapsed to a single place.
#[derive(Clone, Copy)]
pub struct Pool {
    pub first: usize,
    pub last: usize,
    pub place: Vec3A,
}

/// Merges neighbouring rings until a point advances from each pool to the next, in the manner of the
/// pool-adjacent-violators algorithm.
///
/// A pool sits where the edges that enter and leave it would meet, which keeps the legs their full width. The first and
/// last ring do not move.
pub fn pools(rings: &[Ring], reach: f32, position: impl Fn(usize) -> Vec3A) -> Vec<Pool> {
    let last_ring = rings.len() - 1;
    let forward = |ring: usize| Vec3A::from(rings[ring].forward);
    let mut pools: Vec<Pool> = Vec::with_capacity(rings.len());
    for ring in 0..rings.len() {
        let mut pool = Pool { first: ring, last: ring, place: position(ring) };
        while let Some(&Pool { first, last, place: before }) = pools.last() {
            let heading = forward(last) + forward(pool.first);
            let step = (rings[pool.first].distance - rings[last].distance) as f32;
            let is_detached = rings[pool.first].is(Ring::DETACHED);
            let advances = (pool.place - before).dot(heading)
                > MIN_ADVANCE * step.min(reach) + RELATIVE_ROUNDING * before.abs().max_element();
            if (advances && !is_detached) || (first == 0 && ring == last_ring) {
                break;
            }
            pools.pop();
            let [entering, leaving] =
                [first, ring].map(|ring| Ray { origin: position(ring), direction: forward(ring) });
            let place = if first == 0 {
                entering.origin
            } else if ring == last_ring || entering.origin == leaving.origin {
                leaving.origin
            } else {
                meeting_point(entering, leaving, REPAIR_REACH * reach)
            };
            pool = Pool { first, last: ring, place };
        }
        pools.push(pool);
    }
    pools
}

#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: Vec3A,
    /// A unit vector.
    pub direction: Vec3A,
}

/// Where the lines of two rays come closest, or midway between their origins if that place is too far away.
pub(super) fn meeting_point(entering: Ray, leaving: Ray, max_shift: f32) -> Vec3A {
    let Ray { origin: from, direction: entering } = entering;
    let Ray { origin: to, direction: leaving } = leaving;
    let gap = to - from;
    let cos = entering.dot(leaving);
    let shifts = Vec2::new(gap.dot(entering) - cos * gap.dot(leaving), cos * gap.dot(entering) - gap.dot(leaving))
        / (1.0 - cos * cos);
    let middle = 0.5 * (from + to);
    let meets = shifts.abs().cmplt(Vec2::splat(max_shift.min(4.0 * gap.length()))).all();
    if meets { middle + 0.5 * (entering * shifts.x + leaving * shifts.y) } else { middle }
}
