//! Straightens out a line beside the path, which runs backwards on the inside of a tight turn.

use glam::{Vec2, Vec3A};

use super::ring::Ring;

/// The inside of a turn must advance by this share of the path's own advance.
const MIN_ADVANCE: f32 = 0.02;
/// How far from a fold, in reaches of the section, its repair may move points.
pub const REPAIR_REACH: f32 = 5.0;

/// Neighbouring rings, and the one place that a point has on all of them.
#[derive(Clone, Copy)]
pub struct Pool {
    pub first: usize,
    pub last: usize,
    pub place: Vec3A,
}

/// Pools rings until a point advances from each pool to the next. A pool sits where the edges that enter and
/// leave it would meet, which keeps the legs their full width. The first and last ring stay put.
pub fn pools(rings: &[Ring], reach: f32, position: impl Fn(usize) -> Vec3A) -> Vec<Pool> {
    let (last_ring, forward) = (rings.len() - 1, |ring: usize| Vec3A::from(rings[ring].forward));
    let mut pools: Vec<Pool> = Vec::with_capacity(rings.len());
    for ring in 0..rings.len() {
        let mut pool = Pool { first: ring, last: ring, place: position(ring) };
        while let Some(&Pool { first, last, place: before }) = pools.last() {
            let heading = forward(last) + forward(pool.first);
            let pace = (rings[pool.first].distance - rings[last].distance) as f32;
            let is_twin = rings[pool.first].is(Ring::DETACHED);
            let advances =
                (pool.place - before).dot(heading) > MIN_ADVANCE * pace.min(reach) + 2e-6 * before.abs().max_element();
            if (advances && !is_twin) || (first == 0 && ring == last_ring) {
                break;
            }
            pools.pop();
            let ends = [first, ring].map(|ring| (position(ring), forward(ring)));
            let place = match (first, ring) {
                (0, _) => ends[0].0,
                _ if ring == last_ring || ends[0].0 == ends[1].0 => ends[1].0,
                _ => meeting_point(ends, REPAIR_REACH * reach),
            };
            pool = Pool { first, last: ring, place };
        }
        pools.push(pool);
    }
    pools
}

/// Where two lines, each a point and a direction, come closest; or between the points if that is too far.
pub(super) fn meeting_point([(from, entering), (to, leaving)]: [(Vec3A, Vec3A); 2], max_shift: f32) -> Vec3A {
    let (gap, cos) = (to - from, entering.dot(leaving));
    let shifts = Vec2::new(gap.dot(entering) - cos * gap.dot(leaving), cos * gap.dot(entering) - gap.dot(leaving))
        / (1.0 - cos * cos);
    let middle = 0.5 * (from + to);
    let meets = shifts.abs().cmplt(Vec2::splat(max_shift.min(4.0 * gap.length()))).all();
    if meets { middle + 0.5 * (entering * shifts.x + leaving * shifts.y) } else { middle }
}
