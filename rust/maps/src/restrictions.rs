//! Turn restrictions: from a file's ways, to the arms of the junctions that its streets make.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_roads::{JunctionKind, JunctionView, RoadKey};

use crate::graph::Line;
use crate::source::Relation;

/// The furthest that a junction's middle may be from a restriction's node.
const REACH: f64 = 80.0;

/// A turn that is banned, or with `is_only` the one that is not.
pub(crate) struct Restriction {
    /// From and to: a way, and the step by which that leaves the turn.
    pub arms: [(i64, [usize; 2]); 2],
    pub is_only: bool,
}

/// The same, in space.
pub(crate) struct Placed {
    pub position: DVec3,
    pub arms: [(RoadKey, DVec3); 2],
    pub is_only: bool,
}

impl Restriction {
    /// None if some of it is not on the map.
    pub fn of(relation: &Relation, ways: &FxHashMap<i64, &Line>, nodes: &FxHashMap<i64, usize>) -> Option<Self> {
        let ends = |line: &&Line| [line.vertices[0], line.vertices[line.vertices.len() - 1]];
        let via = relation.via_ways.iter().filter_map(|way| ways.get(way)).flat_map(ends);
        let via: FxHashSet<usize> = via.chain(relation.via_node.and_then(|node| nodes.get(&node).copied())).collect();
        let [from, to] = relation.ways.map(|way| {
            let vertices = &ways.get(&way)?.vertices;
            let steps = [[vertices[0], vertices[1]], [vertices[vertices.len() - 1], vertices[vertices.len() - 2]]];
            Some((way, steps.into_iter().find(|step| via.contains(&step[0]))?))
        });
        Some(Self { arms: [from?, to?], is_only: relation.is_only })
    }
}

/// For each junction that has any, its position and its banned turns.
pub(crate) fn banned(restrictions: &[Placed], junctions: &[JunctionView]) -> Vec<(DVec3, Vec<[usize; 2]>)> {
    let (mut on_road, mut banned) =
        (FxHashMap::<RoadKey, Vec<usize>>::default(), BTreeMap::<usize, BTreeSet<_>>::new());
    for (index, junction) in junctions.iter().enumerate().filter(|(_, junction)| junction.kind == JunctionKind::Road) {
        junction.arms.iter().for_each(|arm| on_road.entry(arm.0).or_default().push(index));
    }
    for Placed { position, arms, is_only } in restrictions {
        let gap = |index: &usize| junctions[*index].position.distance(*position);
        let near = arms.iter().filter_map(|arm| on_road.get(&arm.0)).flatten().copied().filter(|it| gap(it) < REACH);
        let Some(index) = near.min_by(|a, b| gap(a).total_cmp(&gap(b))) else { continue };
        let own = &junctions[index].arms;
        // A short way may lie wholly inside the junction, and then what runs on from it stands for it.
        let [from, to] = arms.map(|(road, direction)| {
            let merit = |arm: &usize| own[*arm].2.dot(direction) + if own[*arm].0 == road { 0.8 } else { 0.0 };
            (0..own.len()).filter(|arm| merit(arm) > 0.8).max_by(|a, b| merit(a).total_cmp(&merit(b)))
        });
        let Some((from, to)) = from.zip(to) else { continue };
        let turns = (0..own.len()).filter(|&arm| arm != from && (arm == to) != *is_only).map(|arm| [from, arm]);
        banned.entry(index).or_default().extend(turns);
    }
    let some = banned.into_iter().filter(|(_, turns)| !turns.is_empty());
    some.map(|(index, turns)| (junctions[index].position, turns.into_iter().collect())).collect()
}
