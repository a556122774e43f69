//! Which lines are painted between lanes.

use super::{Lane, LaneKind, LaneRow};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// Between lanes that run the same way.
    Lane,
    /// Between one lane each way, where drivers may overtake.
    BrokenCentre,
    Centre,
    Median,
    /// Beside a shoulder or a cycle lane.
    Edge,
    Parking,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LaneLine {
    pub boundary: usize,
    pub kind: LineKind,
    /// -1 or 1 if it stands clear of a kerb, to the left or to the right. Otherwise zero.
    pub inset: f64,
}

impl LaneRow<'_> {
    /// From left to right.
    pub fn lines(&self, hidden: u32) -> Vec<LaneLine> {
        let open: Vec<usize> = self.open(hidden).collect();
        let driven = open.iter().filter(|&&lane| self.0[lane].is_driven()).count();
        let line = |&[left, right]: &[usize; 2]| {
            let lanes @ [on_left, on_right] = [&self.0[left], &self.0[right]];
            let has = |kind: LaneKind| lanes.iter().any(|lane| lane.kind == kind);
            let kind = match lanes.map(Lane::is_driven) {
                [true, true] if on_left.backward == on_right.backward => LineKind::Lane,
                [true, true] if driven == 2 => LineKind::BrokenCentre,
                [true, true] => LineKind::Centre,
                [false, false] if !has(LaneKind::Cycle) => return None,
                _ if has(LaneKind::Median) => LineKind::Median,
                _ if has(LaneKind::Parking) => LineKind::Parking,
                _ => LineKind::Edge,
            };
            // A lane that is tapering away between the two belongs with the one that it is like.
            let belongs_left = |lane: &Lane| {
                kind != LineKind::Lane
                    && lane.kind == on_left.kind
                    && (!lane.is_driven() || lane.backward == on_left.backward)
            };
            let boundary = (left + 1..right).find(|&lane| !belongs_left(&self.0[lane])).unwrap_or(right);
            let inset = f64::from(i8::from(on_left.height > 0.0) - i8::from(on_right.height > 0.0));
            Some(LaneLine { boundary, kind, inset })
        };
        open.array_windows().filter_map(line).collect()
    }
}
