//! The lanes of one road or one junction. A group knows nothing of any other, so an edit elsewhere leaves it valid.

use std::ops::Range;

use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_path::{End, Polyline};
use splineworks_roads::{ArmLane, Conflict, Junction, JunctionKey, Phase, RoadKey, SwitchPosition};

/// Names a lane for as long as its group lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LaneId {
    /// Where its group is kept.
    pub(super) slot: u32,
    index: u32,
}

impl LaneId {
    pub(super) fn new(slot: u32, index: usize) -> Self {
        Self { slot, index: index as u32 }
    }

    /// Its place in its group.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// Another lane of the same group.
    pub fn with_index(self, index: usize) -> Self {
        Self::new(self.slot, index)
    }
}

/// It refers to other lanes by their indices in its own group.
#[derive(Default)]
pub(crate) struct Lane {
    pub line: Polyline,
    /// The lanes that it leads to without a junction: round a ring, through a taper, or into and out of a U-turn.
    pub(super) runs_on_to: Vec<usize>,
    /// In metres a second.
    pub speed_limit: Option<f64>,
    /// With itself, the lanes that run beside it in the same direction.
    pub siblings: Range<usize>,
    /// If it crosses a junction, the arms that it comes from and goes to.
    pub arms: Option<[usize; 2]>,
    pub has_stop_line: bool,
    /// When it may be entered, if its junction has lights.
    pub phase: Option<Phase>,
    pub conflicts: Vec<Conflict>,
    /// The middle of the level crossing that it goes over.
    pub crossing: Option<DVec3>,
    /// On track, the lane that runs the other way.
    pub reverse: Option<usize>,
    /// If it is a branch of a turnout.
    pub branch: Option<Branch>,
}

impl Lane {
    pub fn is_turn(&self) -> bool {
        self.arms.is_some()
    }

    pub fn is_track(&self) -> bool {
        self.reverse.is_some()
    }
}

/// What a lane needs of the turnout that it starts from.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    pub lie: SwitchPosition,
    /// The turnout lies this way until it is set.
    pub is_usual: bool,
}

/// Lanes are numbered in the order of these: roads, then tracks, then junctions, each from north to south.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum GroupKey {
    Road { place: [[i64; 3]; 3], key: RoadKey },
    Track { place: [[i64; 3]; 3], key: RoadKey },
    Junction(JunctionKey),
}

/// Where a junction joins a lane. A road and its junction hold the very same distance, so its bits can be a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Port {
    /// The lane of a road that has this number, at a mouth.
    Mouth { distance_bits: u64, lane: usize },
    /// The lane of a track that leaves a toe.
    Toe { distance_bits: u64, forward: bool },
}

pub(super) struct LaneGroup {
    pub key: GroupKey,
    pub lanes: Vec<Lane>,
    /// The index of the lane at each port. A junction's group has none.
    pub ports: FxHashMap<Port, usize>,
}

impl LaneGroup {
    pub fn empty(key: GroupKey) -> Self {
        Self { key, lanes: Vec::new(), ports: FxHashMap::default() }
    }

    /// A lane for each turn, in the same order.
    pub fn of_junction(key: JunctionKey, junction: &Junction) -> Self {
        let (turns, phases) = (junction.turns(), junction.phases());
        let mut group = Self::empty(GroupKey::Junction(key));
        let speed_limit = |&ArmLane { arm, lane }: &ArmLane| {
            Some(junction.arms[arm].road.lane_row(junction.keeps_left).0[lane].speed_limit).filter(|&limit| limit > 0.0)
        };
        for (index, turn) in turns.iter().enumerate() {
            group.lanes.push(Lane {
                line: turn.line.clone(),
                speed_limit: turn.ends.iter().filter_map(speed_limit).reduce(f64::max),
                siblings: index..index + 1,
                arms: Some(turn.ends.map(|end| end.arm)),
                has_stop_line: turn.has_stop_line,
                phase: phases[turn.ends[End::Start].arm],
                conflicts: turn.conflicts.clone(),
                crossing: junction.is_level_crossing().then_some(junction.centre),
                ..Lane::default()
            });
        }
        group
    }
}
