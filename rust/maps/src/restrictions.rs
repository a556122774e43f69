//! Turn restrictions: from a file's ways, to the arms of the junctions that its streets make.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_roads::{ArmView, JunctionKind, JunctionView, RoadKey};

use crate::graph::Line;
use crate::source::Relation;

/// In metres, the furthest that a junction's middle may be from a restriction's node.
const REACH: f64 = 80.0;
/// A junction's arm matches if it is the restriction's own road and within a right angle of its direction, or any road
/// within the angle that has this cosine.
const MATCH_COS: f64 = 0.8;

/// A way that enters or leaves a restricted turn.
#[derive(Clone, Copy)]
pub(crate) struct Arm {
    pub way: i64,
    /// The way's edge at the turn, pointing away from the turn.
    pub edge: [usize; 2],
}

/// A turn that is banned, or with `is_only` the only turn that is allowed.
pub(crate) struct Restriction {
    /// From and to.
    pub arms: [Arm; 2],
    pub is_only: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct PlacedArm {
    pub road: RoadKey,
    /// Away from the turn.
    pub direction: DVec3,
}

/// A restriction in terms of the road network: positions and roads, instead of vertices and ways.
pub(crate) struct Placed {
    pub position: DVec3,
    /// From and to.
    pub arms: [PlacedArm; 2],
    pub is_only: bool,
}

impl Restriction {
    /// None if any part of the relation is not on the map.
    pub fn of(relation: &Relation, ways: &FxHashMap<i64, &Line>, nodes: &FxHashMap<i64, usize>) -> Option<Self> {
        let ends = |line: &&Line| [line.vertices[0], line.vertices[line.vertices.len() - 1]];
        let via = relation.via_ways.iter().filter_map(|way| ways.get(way)).flat_map(ends);
        let via: FxHashSet<usize> = via.chain(relation.via_node.and_then(|node| nodes.get(&node).copied())).collect();
        let [from, to] = relation.ways.map(|way| {
            let vertices = &ways.get(&way)?.vertices;
            let edges = [[vertices[0], vertices[1]], [vertices[vertices.len() - 1], vertices[vertices.len() - 2]]];
            Some(Arm { way, edge: edges.into_iter().find(|edge| via.contains(&edge[0]))? })
        });
        Some(Self { arms: [from?, to?], is_only: relation.is_only })
    }
}

/// The position and the banned turns of each junction that has any.
pub(crate) fn banned(restrictions: &[Placed], junctions: &[JunctionView]) -> Vec<(DVec3, Vec<[usize; 2]>)> {
    let mut on_road = FxHashMap::<RoadKey, Vec<usize>>::default();
    let mut banned = BTreeMap::<usize, BTreeSet<_>>::new();
    for (index, junction) in junctions.iter().enumerate().filter(|(_, junction)| junction.kind == JunctionKind::Road) {
        for arm in &junction.arms {
            on_road.entry(arm.road).or_default().push(index);
        }
    }
    for Placed { position, arms, is_only } in restrictions {
        let gap = |index: &usize| junctions[*index].position.distance(*position);
        let near =
            arms.iter().filter_map(|arm| on_road.get(&arm.road)).flatten().copied().filter(|index| gap(index) < REACH);
        let Some(index) = near.min_by(|a, b| gap(a).total_cmp(&gap(b))) else { continue };
        let junction = &junctions[index];
        let [Some(from), Some(to)] = arms.map(|arm| matching_arm(junction, arm)) else { continue };
        let is_banned = |arm: usize| if *is_only { arm != to } else { arm == to };
        let turns = (0..junction.arms.len()).filter(|&arm| arm != from && is_banned(arm)).map(|arm| [from, arm]);
        banned.entry(index).or_default().extend(turns);
    }
    let restricted = banned.into_iter().filter(|(_, turns)| !turns.is_empty());
    restricted.map(|(index, turns)| (junctions[index].position, turns.into_iter().collect())).collect()
}

/// A short way may lie wholly inside a junction, and then the road that continues it stands in for it.
fn matching_arm(junction: &JunctionView, wanted: PlacedArm) -> Option<usize> {
    let score = |arm: &usize| {
        let ArmView { road, direction, .. } = junction.arms[*arm];
        direction.dot(wanted.direction) + if road == wanted.road { MATCH_COS } else { 0.0 }
    };
    (0..junction.arms.len()).filter(|arm| score(arm) > MATCH_COS).max_by(|a, b| score(a).total_cmp(&score(b)))
}
