//! Brings the lanes up to date with a network. A fresh build is an update in which every road is new.
//!
//! First the groups of the touched roads and their new junctions are made. Then the edges of the graph are found again,
//! for those groups and for any that lead into them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use splineworks_path::{End, Interval};
use splineworks_roads::{ArmLane, Junction, JunctionKey, Road, RoadKey, RoadNetwork, TrackLeg, Trackwork, Turn};

use super::group::{GroupKey, LaneGroup, Port};
use super::{Lane, LaneId, LaneNode, Lanes, LinkedGroup};

/// What a road's lanes were made from.
pub(super) struct RoadRecord {
    slot: u32,
    road: Arc<Road>,
    gaps: Vec<Interval>,
    keeps_left: bool,
    /// In order.
    junctions: Vec<JunctionKey>,
}

/// The groups whose edges may be out of date.
#[derive(Default)]
struct Unlinked<'a> {
    roads: BTreeSet<RoadKey>,
    junctions: BTreeMap<JunctionKey, &'a Junction>,
}

impl Lanes {
    pub fn new(network: &RoadNetwork) -> Self {
        let mut lanes = Self::default();
        lanes.update(network, network.roads().into_iter().map(|(road, _)| road.key));
        lanes
    }

    /// Exactly what [`Lanes::new`] gives, but it shares with these lanes whatever the edits since have not touched.
    #[must_use]
    pub fn updated(&self, network: &RoadNetwork) -> Self {
        let Some(touched) = network.roads_touched_since(self.version) else { return Self::new(network) };
        let mut lanes = self.clone();
        lanes.update(network, touched.into_iter());
        lanes
    }

    fn update(&mut self, network: &RoadNetwork, touched: impl Iterator<Item = RoadKey>) {
        let mut unlinked = Unlinked::default();
        for key in touched {
            self.update_road(network, key, &mut unlinked);
        }
        for key in unlinked.roads {
            self.link_road(network, key);
        }
        for (key, junction) in unlinked.junctions {
            self.link_junction(key, junction);
        }
        self.version = network.version();
        self.bans = Arc::default();
    }

    fn update_road<'a>(&mut self, network: &'a RoadNetwork, key: RoadKey, unlinked: &mut Unlinked<'a>) {
        let old = self.roads.remove(&key);
        let junctions = network.junctions_on(key);
        for &junction in old.iter().flat_map(|old| &old.junctions) {
            if !junctions.contains_key(&junction)
                && let Some(&slot) = self.numbering.get(&GroupKey::Junction(junction))
            {
                self.remove_group(slot);
            }
        }
        let Some((road, gaps)) = network.road(key) else {
            if let Some(old) = old {
                self.remove_group(old.slot);
            }
            return;
        };
        for (&junction_key, &junction) in &junctions {
            let is_known = old.as_ref().is_some_and(|old| old.junctions.binary_search(&junction_key).is_ok());
            if !is_known && self.numbering.get(&GroupKey::Junction(junction_key)).is_none() {
                self.insert_group(LaneGroup::of_junction(junction_key, junction));
                unlinked.junctions.insert(junction_key, junction);
            }
        }

        let keeps_left = network.keeps_left();
        // Junctions bend track, so its lanes can change although its gaps have not.
        let is_same = |old: &RoadRecord| {
            !road.is_track() && Arc::ptr_eq(&old.road, road) && old.gaps == gaps && old.keeps_left == keeps_left
        };
        let slot = match old {
            Some(old) if is_same(&old) => old.slot,
            _ => {
                let group = if road.is_track() {
                    let trackworks: Vec<&Trackwork> = junctions.values().map(|junction| junction.trackwork()).collect();
                    let centre_lines = trackworks.iter().flat_map(|trackwork| &trackwork.centre_lines);
                    unlinked.roads.extend(centre_lines.map(|line| line.road.key));
                    LaneGroup::of_track(road, &trackworks)
                } else {
                    LaneGroup::of_road(road, gaps, keeps_left)
                };
                unlinked.junctions.extend(&junctions);
                match old {
                    Some(old) => self.replace_group(old.slot, group),
                    None => self.insert_group(group),
                }
            }
        };
        unlinked.roads.insert(key);
        let junctions = junctions.into_keys().collect();
        let record = RoadRecord { slot, road: road.clone(), gaps: gaps.to_vec(), keeps_left, junctions };
        self.roads.insert(key, Arc::new(record), ());
    }

    /// Returns its slot. It has no edges until it is linked.
    fn insert_group(&mut self, group: LaneGroup) -> u32 {
        let group = Arc::new(group);
        let slot = self.groups.insert(LinkedGroup { group: group.clone(), nodes: Arc::default() });
        self.numbering.insert(group.key, slot, group.lanes.len());
        self.index.insert(slot, &group);
        slot
    }

    /// Returns the same slot.
    fn replace_group(&mut self, slot: u32, group: LaneGroup) -> u32 {
        let group = Arc::new(group);
        let old = std::mem::replace(&mut self.groups[slot].group, group.clone());
        self.numbering.remove(&old.key);
        self.numbering.insert(group.key, slot, group.lanes.len());
        self.index.replace(slot, &old, &group);
        slot
    }

    fn remove_group(&mut self, slot: u32) {
        let group = self.groups.remove(slot).group;
        self.numbering.remove(&group.key);
        self.index.remove(slot, &group);
    }

    /// Finds what follows each lane of a road: a U-turn, the turns of a junction, or the track beyond a toe.
    fn link_road(&mut self, network: &RoadNetwork, key: RoadKey) {
        let slot = self.roads.get(&key).expect("a road has lanes before it is linked").slot;
        let group = &self.groups[slot].group;
        let runs_on = |lane: &super::Lane| lane.runs_on_to.iter().map(|&index| LaneId::new(slot, index)).collect();
        let mut successors: Vec<Vec<LaneId>> = group.lanes.iter().map(runs_on).collect();
        for (junction_key, junction) in network.junctions_on(key) {
            let junction_slot = self.slot_of_junction(junction_key);
            for (index, turn) in junction.turns().iter().enumerate() {
                let (road, port) = port_of(junction, turn, End::Start);
                if road == key
                    && let Some(&entering) = group.ports.get(&port)
                {
                    successors[entering].push(LaneId::new(junction_slot, index));
                }
            }
            self.link_toes(key, junction.trackwork(), &mut successors);
        }
        self.link(slot, successors);
    }

    /// `successors` has a list for each of the group's lanes.
    fn link(&mut self, slot: u32, successors: Vec<Vec<LaneId>>) {
        let LinkedGroup { group, nodes } = &mut self.groups[slot];
        let node = |(lane, successors): (&Lane, _)| LaneNode {
            successors,
            siblings: lane.siblings.clone(),
            length: lane.line.length(),
            end: lane.line.end(),
        };
        *nodes = group.lanes.iter().zip(successors).map(node).collect();
    }

    /// A train that arrives at a toe on one side can leave by any leg of the other.
    fn link_toes(&self, track: RoadKey, trackwork: &Trackwork, successors: &mut [Vec<LaneId>]) {
        let lane_leaving = |leg: &TrackLeg| {
            let road = trackwork.road_of(leg);
            self.lane_at(road.key, Port::of_leg(road, leg))
        };
        for toe in &trackwork.toes {
            let [first, second] = &toe.sides;
            for (near_side, far_side) in [(first, second), (second, first)] {
                for leg in near_side.iter().filter(|leg| trackwork.road_of(leg).key == track) {
                    if let Some(leaving) = lane_leaving(leg)
                        && let Some(arriving) = self[leaving].reverse
                    {
                        successors[arriving] = far_side.iter().filter_map(lane_leaving).collect();
                    }
                }
            }
        }
    }

    /// Finds the lane that each turn leads onto.
    fn link_junction(&mut self, key: JunctionKey, junction: &Junction) {
        let slot = self.slot_of_junction(key);
        let exit = |turn: &Turn| {
            let (road, port) = port_of(junction, turn, End::End);
            Vec::from_iter(self.lane_at(road, port))
        };
        let successors = junction.turns().iter().map(exit).collect();
        self.link(slot, successors);
    }

    fn slot_of_junction(&self, key: JunctionKey) -> u32 {
        *self.numbering.get(&GroupKey::Junction(key)).expect("a junction has lanes before it is linked")
    }

    fn lane_at(&self, road: RoadKey, port: Port) -> Option<LaneId> {
        let slot = self.roads.get(&road)?.slot;
        Some(LaneId::new(slot, *self.groups[slot].group.ports.get(&port)?))
    }
}

/// The road at one end of a turn, and where on that road it joins.
fn port_of(junction: &Junction, turn: &Turn, end: End) -> (RoadKey, Port) {
    let ArmLane { arm, lane } = turn.ends[end];
    let arm = &junction.arms[arm];
    (arm.road.key, Port::Mouth { distance_bits: arm.section.distance.to_bits(), lane })
}
