//! The graph of lanes.
//!
//! Users know a lane by its number, from zero, in an order that depends only on where the roads are. One edit can
//! shift every number, so nothing here stores one. Lanes refer to each other by [`LaneId`], which lasts, and a number
//! is counted up when it is asked for.

mod bans;
mod box_tree;
mod group;
mod nearest;
mod roads;
mod slots;
mod tracks;
mod updating;

use std::ops::{Index, Range};
use std::sync::Arc;

use bans::Bans;
pub(crate) use bans::Trail;
use glam::{DVec3, Vec3};
use group::{GroupKey, LaneGroup};
pub(crate) use group::{Lane, LaneId};
use nearest::LaneIndex;
pub(crate) use nearest::NearSpot;
use slots::Slots;
use splineworks_path::{Id, Polyline};
use splineworks_roads::{Phase, RoadKey, SumTree};
use updating::RoadRecord;

/// The arrowheads that show a lane's direction, in metres.
const ARROW_SPACING: f64 = 12.0;
const ARROW_LENGTH: f64 = 0.8;
const ARROW_HALF_WIDTH: f64 = 0.35;
const MAX_ARROWS_ON_A_LANE: f64 = 100.0;

/// A distance along a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub lane: LaneId,
    pub distance: f64,
}

/// A group of lanes, and its edges in the graph. An edit next door changes only the edges.
#[derive(Clone)]
struct LinkedGroup {
    group: Arc<LaneGroup>,
    /// One for each lane.
    nodes: Arc<[LaneNode]>,
}

/// All that a search for a route reads of a lane. It is copied into one place, since cache misses set a search's speed.
pub(crate) struct LaneNode {
    /// The lanes that start where this one ends.
    pub successors: Vec<LaneId>,
    pub siblings: Range<usize>,
    pub length: f64,
    pub end: DVec3,
}

/// A clone shares all its parts with the original, so it is cheap.
#[derive(Clone, Default)]
pub struct Lanes {
    /// That of the network, when these were made.
    version: Id,
    groups: Slots<LinkedGroup>,
    /// The slot of each group, in the order of the lanes' numbers. It adds up their counts of lanes.
    numbering: SumTree<GroupKey, u32, usize>,
    roads: SumTree<RoadKey, Arc<RoadRecord>, ()>,
    index: LaneIndex,
    bans: Arc<Bans>,
}

impl Index<LaneId> for Lanes {
    type Output = Lane;

    #[inline]
    fn index(&self, lane: LaneId) -> &Lane {
        &self.groups[lane.slot].group.lanes[lane.index()]
    }
}

impl Lanes {
    pub fn count(&self) -> usize {
        self.numbering.total()
    }

    pub fn is_track(&self, lane: usize) -> bool {
        self[self.id_of(lane)].is_track()
    }

    /// Whether it crosses a junction.
    pub fn is_turn(&self, lane: usize) -> bool {
        self[self.id_of(lane)].is_turn()
    }

    pub fn line(&self, lane: usize) -> &Polyline {
        &self[self.id_of(lane)].line
    }

    /// The lanes that start where this one ends.
    pub fn next(&self, lane: usize) -> Vec<usize> {
        self.successors(self.id_of(lane)).iter().map(|&next| self.number_of(next)).collect()
    }

    /// The lanes that cross or join this one, and go first.
    pub fn yields_to(&self, lane: usize) -> impl Iterator<Item = usize> {
        let id = self.id_of(lane);
        let first_of_group = lane - id.index();
        self[id]
            .conflicts
            .iter()
            .filter(|conflict| conflict.yields)
            .map(move |conflict| first_of_group + conflict.other)
    }

    pub fn nearest(&self, point: DVec3) -> Option<usize> {
        Some(self.number_of(self.nearest_lane(point)?))
    }

    /// Lines that show every lane, with arrowheads along it.
    pub fn arrows(&self) -> Vec<[Vec3; 2]> {
        let mut segments: Vec<[DVec3; 2]> = Vec::new();
        for line in (0..self.count()).map(|lane| self.line(lane)) {
            segments.extend(line.points.array_windows().copied());
            let count = (line.length() / ARROW_SPACING).ceil().min(MAX_ARROWS_ON_A_LANE);
            for arrow in 0..count as u32 {
                let distance = line.length() * (f64::from(arrow) + 0.75) / count;
                let tip = line.at(distance);
                let ahead = line.direction(distance);
                for aside in [-ARROW_HALF_WIDTH, ARROW_HALF_WIDTH] {
                    segments.push([tip, tip - ARROW_LENGTH * ahead + aside * ahead.cross(DVec3::Y)]);
                }
            }
        }
        segments.into_iter().map(|segment| segment.map(|end| end.as_vec3())).collect()
    }

    /// That of a lane through a junction, or of the junction that a lane leads into.
    pub fn phase(&self, lane: usize) -> Option<Phase> {
        let id = self.id_of(lane);
        self[id].phase.or_else(|| self.successors(id).iter().find_map(|&next| self[next].phase))
    }

    /// Those of its lanes that an earlier or a later version of it does not have.
    pub(crate) fn missing_from(&self, other: &Self) -> Vec<LaneId> {
        let is_missing = |(slot, linked): &(u32, &LinkedGroup)| {
            other.groups.get(*slot).is_none_or(|theirs| !Arc::ptr_eq(&linked.group, &theirs.group))
        };
        let groups = self.groups.unshared(&other.groups).filter(is_missing);
        groups
            .flat_map(|(slot, linked)| (0..linked.group.lanes.len()).map(move |index| LaneId::new(slot, index)))
            .collect()
    }

    pub(crate) fn successors(&self, lane: LaneId) -> &[LaneId] {
        &self.node(lane).successors
    }

    #[inline]
    pub(crate) fn node(&self, lane: LaneId) -> &LaneNode {
        &self.groups[lane.slot].nodes[lane.index()]
    }

    fn id_of(&self, number: usize) -> LaneId {
        let (&slot, first) = self.numbering.find(|count| count > number).expect("a lane's number is below the count");
        LaneId::new(slot, number - first)
    }

    pub(crate) fn number_of(&self, lane: LaneId) -> usize {
        self.numbering.sum_before(&self.groups[lane.slot].group.key) + lane.index()
    }
}
