//! Where the control points hide a road's lanes. A lane tapers away round the point that hides it, and the lanes outside it move in.

use super::path::Path;
use crate::interval::Interval;
use crate::points::ControlPoints;
use crate::problem::{Problem, Warnings};

/// One for each bit of a mask.
pub const MAX_LANES: usize = 32;
/// Metres along the road for each metre that an edge moves.
const TAPER_RATE: f32 = 8.0;
/// A taper takes at most this fraction of the leg on each side of its point.
const MAX_TAPER_FRACTION: f64 = 0.45;

/// The straight steps in which a taper is drawn, at least.
const TAPER_STEPS: u32 = 8;

/// What a path needs to know of its lanes. With none of them hidden, they are centred on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LaneWidths {
    /// For each lane from the left, how far the left edge and the right edge move in when it is hidden.
    pub lanes: [[f32; 2]; MAX_LANES],
    pub count: usize,
}

impl LaneWidths {
    /// The left and the right edge of the road, as distances to the right of the path.
    pub(super) fn edges(&self, hidden: u32) -> [f32; 2] {
        let lanes = &self.lanes[..self.count];
        let half = 0.5 * lanes.as_flattened().iter().sum::<f32>();
        let gone = lanes.iter().enumerate().filter(|(lane, _)| hidden >> lane & 1 == 1);
        gone.fold([-half, half], |[left, right], (_, moves)| [left + moves[0], right - moves[1]])
    }

    /// A mask that leaves a road.
    fn checked(&self, given: u32, point: usize, warnings: &mut Warnings) -> u32 {
        let all = u32::MAX >> (MAX_LANES - self.count);
        if given & !all != 0 {
            let lane = (given & !all).trailing_zeros();
            warnings.add(Problem::at(
                point,
                format!("hidden_lanes hides lane {lane}, but the last is lane {}.", self.count - 1),
            ));
        }
        if given & all != all {
            return given & all;
        }
        warnings.add(Problem::at(point, format!("hidden_lanes hides every lane, so lane {} is kept.", self.count / 2)));
        all & !(1 << (self.count / 2))
    }
}

/// The lanes that are hidden at a distance. Between two keys that differ is a taper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LaneKey {
    pub distance: f64,
    pub hidden: u32,
}

/// A length of road whose hidden lanes change from one mask to another. They may be the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Taper {
    pub range: Interval,
    pub hidden: [u32; 2],
}

/// A length of road with the same lanes, from the middle of one taper to the middle of the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LaneRun {
    pub range: Interval,
    pub hidden: u32,
}

impl Taper {
    pub fn changes_lanes(&self) -> bool {
        self.hidden[0] != self.hidden[1]
    }

    /// The fraction of its width that a lane has at a distance.
    pub fn openness(&self, lane: usize, distance: f64) -> f64 {
        let [from, to] = self.hidden.map(|hidden| f64::from(!hidden >> lane & 1));
        if from == to {
            return from;
        }
        let t = ((distance - self.range.start) / self.range.length()).clamp(0.0, 1.0);
        from + (to - from) * t * t * (3.0 - 2.0 * t)
    }

    pub fn hidden_at(&self, distance: f64) -> u32 {
        self.hidden[usize::from(self.changes_lanes() && distance >= self.range.middle())]
    }
}

/// A key before the path's start, two for each taper, and one after the path's end. Empty if no lane is hidden.
pub(super) fn keys(path: &Path, points: &ControlPoints, lanes: &LaneWidths, warnings: &mut Warnings) -> Vec<LaneKey> {
    if lanes.count == 0 || points.hidden_lanes.is_empty() {
        return Vec::new();
    }
    let ends = path.anchors.iter().skip(1).copied().chain(path.closed.then(|| path.anchors[0] + path.length()));
    let mut legs = Vec::new();
    for (point, (&start, end)) in path.anchors.iter().zip(ends).enumerate().filter(|(_, (start, end))| *end > **start) {
        legs.push(LaneRun {
            range: Interval::new(start, end),
            hidden: lanes.checked(points.hidden_lanes[point], point, warnings),
        });
    }
    if legs.iter().all(|leg| leg.hidden == 0) {
        return Vec::new();
    }
    if path.closed {
        let shifted = |leg: LaneRun, by: f64| LaneRun { range: leg.range.shifted(by), ..leg };
        let [before, after] = [shifted(legs[legs.len() - 1], -path.length()), shifted(legs[0], path.length())];
        legs.insert(0, before);
        legs.push(after);
    }
    let [first, last] = [legs[0], legs[legs.len() - 1]];
    let mut keys = vec![LaneKey { distance: first.range.start - 1.0, hidden: first.hidden }];
    for [before, after] in legs.array_windows().filter(|[before, after]| before.hidden != after.hidden) {
        let [opening, closing] = [before.hidden & !after.hidden, after.hidden & !before.hidden];
        let [whole, moved] = [[0, 0], [opening, closing]].map(|masks| masks.map(|mask| lanes.edges(mask)));
        let moves = whole.as_flattened().iter().zip(moved.as_flattened()).map(|(from, to)| (to - from).abs());
        let room = MAX_TAPER_FRACTION * before.range.length().min(after.range.length());
        let half = f64::from(0.5 * TAPER_RATE * moves.fold(0.0, f32::max)).min(room);
        keys.push(LaneKey { distance: after.range.start - half, hidden: before.hidden });
        keys.push(LaneKey { distance: after.range.start + half, hidden: after.hidden });
    }
    keys.push(LaneKey { distance: last.range.end + 1.0, hidden: last.hidden });
    keys
}

/// Where a mesh needs rings in the tapers. The edges do not tell, since one lane may open as another closes.
pub(super) fn taper_steps(keys: &[LaneKey]) -> impl Iterator<Item = f64> {
    let tapers = keys.array_windows().map(taper_between).filter(Taper::changes_lanes);
    tapers.flat_map(|taper| (0..=TAPER_STEPS).map(move |step| taper.range.after_steps(step.into(), TAPER_STEPS.into())))
}

impl Path {
    /// Whether a lane opens or closes at a distance, or just before it.
    pub(crate) fn is_tapering(&self, distance: f64) -> bool {
        let margin = super::margin(self, distance);
        let tapers = [distance - margin, distance + margin].map(|near| self.taper_at(near));
        tapers.iter().any(Taper::changes_lanes)
    }

    pub fn has_hidden_lanes(&self) -> bool {
        !self.channels.lane_keys.is_empty()
    }

    /// Those that cover the whole path, in order.
    pub fn tapers(&self) -> impl Iterator<Item = Taper> {
        let whole = Taper { range: self.range(), hidden: [0; 2] };
        let between = self.channels.lane_keys.array_windows().map(taper_between);
        between.chain((!self.has_hidden_lanes()).then_some(whole))
    }

    pub fn taper_at(&self, distance: f64) -> Taper {
        let keys = &self.channels.lane_keys;
        if keys.is_empty() {
            return Taper { range: self.range(), hidden: [0; 2] };
        }
        let next = keys.partition_point(|key| key.distance <= distance).clamp(1, keys.len() - 1);
        taper_between(&[keys[next - 1], keys[next]])
    }

    /// The first starts and the last ends infinitely far away.
    pub fn lane_runs(&self) -> Vec<LaneRun> {
        let mut runs = vec![LaneRun {
            range: Interval::EVERYTHING,
            hidden: self.tapers().next().map_or(0, |first| first.hidden[0]),
        }];
        for Taper { range, hidden: [_, hidden] } in self.tapers().filter(Taper::changes_lanes) {
            let last = runs.len() - 1;
            runs[last].range.end = range.middle();
            runs.push(LaneRun { range: Interval::new(range.middle(), f64::INFINITY), hidden });
        }
        runs
    }
}

fn taper_between([from, to]: &[LaneKey; 2]) -> Taper {
    Taper { range: Interval::new(from.distance, to.distance), hidden: [from.hidden, to.hidden] }
}
