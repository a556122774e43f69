//! Turn restrictions: from a file's ways, to the arms of the junctions that its streets make.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::FxHashMap;
use splineworks_roads::{ArmView, JunctionKind, JunctionView, RoadKey};

use crate::banned_routes::BannedRoute;
use crate::graph::{Graph, Line, Neighbours};
use crate::omissions::Omissions;
use crate::source::Relation;

/// In metres, the furthest that a junction's middle may be from a restriction's node.
const REACH: f64 = 80.0;
/// In metres. Two nodes that are joined by a shorter way are in one junction.
const ONE_JUNCTION: f64 = 25.0;
/// In metres, the furthest that a junction's middle may be from its traffic light.
const LIGHT_REACH: f64 = 35.0;
/// A junction's arm matches if it is the restriction's own road and within a right angle of its direction, or any road
/// within the angle that has this cosine.
const MATCH_COS: f64 = 0.8;

/// Each banned route holds its own copy of its nodes.
const MAX_ROUTES: usize = 10_000;
const MAX_VIA_NODES: usize = 500;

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
    /// Where the turn starts, and where it ends.
    pub position: DVec3,
    pub far_end: DVec3,
    /// From and to.
    pub arms: [PlacedArm; 2],
    pub is_only: bool,
}

/// What a junction has, besides its roads.
pub struct Controls {
    pub position: DVec3,
    /// Each is from one arm to another.
    pub banned_turns: Vec<[usize; 2]>,
    pub has_lights: bool,
}

/// What a file's relations ban.
#[derive(Default)]
pub(crate) struct Restrictions {
    pub turns: Vec<Restriction>,
    pub routes: Vec<BannedRoute>,
}

impl Restrictions {
    /// Adds what a relation means: at a single junction, if that closes no legal way. Fails with why it cannot.
    pub fn add(
        &mut self,
        relation: &Relation,
        graph: &Graph,
        ways: &FxHashMap<i64, &Line>,
        nodes: &FxHashMap<i64, usize>,
        neighbours: &OnceCell<Neighbours>,
    ) -> Result<(), &'static str> {
        const OFF_MAP: &str = "turn restrictions are not wholly on the imported roads";
        let arm = |way: i64, at: &dyn Fn(usize) -> bool| {
            let vertices = &ways.get(&way)?.vertices;
            let edges = [[vertices[vertices.len() - 1], vertices[vertices.len() - 2]], [vertices[0], vertices[1]]];
            Some(Arm { way, edge: edges.into_iter().find(|edge| at(edge[0]))? })
        };
        let via: Vec<&Line> =
            relation.via_ways.iter().map(|way| ways.get(way).copied()).collect::<Option<_>>().ok_or(OFF_MAP)?;
        let via_node = relation.via_node.and_then(|node| nodes.get(&node).copied());
        let is_via = |vertex: usize| {
            Some(vertex) == via_node
                || via.iter().any(|line| [line.vertices.first(), line.vertices.last()].contains(&Some(&vertex)))
        };
        let on_via = |vertex: usize| relation.via_ways.iter().find_map(|&way| arm(way, &|end| end == vertex));
        let length: f64 =
            via.iter().flat_map(|line| line.vertices.array_windows()).map(|&ends| graph.length(ends)).sum();
        if relation.ways.iter().any(Vec::is_empty) {
            return Err(OFF_MAP);
        }
        for (&from, &to) in relation.ways[0].iter().flat_map(|from| relation.ways[1].iter().map(move |to| (from, to))) {
            let (from, to) = arm(from, &is_via).zip(arm(to, &is_via)).ok_or(OFF_MAP)?;
            let [first, last] = [from, to].map(|arm| on_via(arm.edge[0]));
            // Whether the ways between meet others anywhere but at one end.
            let forks_but_at = |end: usize| {
                via.iter()
                    .flat_map(|line| &line.vertices)
                    .any(|&vertex| vertex != end && graph.vertices[vertex].degree > 2)
            };
            let arms = match first.zip(last) {
                Some((_, last)) if !forks_but_at(to.edge[0]) => [last, to],
                Some((first, _)) if !forks_but_at(from.edge[0]) => [from, first],
                Some(_) if length > ONE_JUNCTION => {
                    if self.routes.len() >= MAX_ROUTES
                        || via.iter().map(|line| line.vertices.len()).sum::<usize>() > MAX_VIA_NODES
                    {
                        return Err("turn restrictions run through several junctions, and are too long or too many");
                    }
                    let neighbours = neighbours.get_or_init(|| graph.neighbours());
                    let routes = BannedRoute::all_of([from.edge, to.edge], &via, relation.is_only, neighbours);
                    self.routes.extend(routes.ok_or("turn restrictions have via ways that do not follow each other")?);
                    continue;
                }
                _ => [from, to],
            };
            self.turns.push(Restriction { arms, is_only: relation.is_only });
        }
        Ok(())
    }
}

/// For each junction that has any.
pub(crate) fn controls(
    restrictions: &[Placed],
    lights: &[DVec3],
    junctions: &[JunctionView],
    omissions: &mut Omissions,
) -> Vec<Controls> {
    let mut on_road = FxHashMap::<RoadKey, Vec<usize>>::default();
    let mut banned = BTreeMap::<usize, BTreeSet<_>>::new();
    for (index, junction) in junctions.iter().enumerate().filter(|(_, junction)| junction.kind == JunctionKind::Road) {
        for arm in &junction.arms {
            on_road.entry(arm.road).or_default().push(index);
        }
    }
    for Placed { position, far_end, arms, is_only } in restrictions {
        let gap = |index: &usize| junctions[*index].position.distance(*position);
        let near =
            arms.iter().filter_map(|arm| on_road.get(&arm.road)).flatten().copied().filter(|index| gap(index) < REACH);
        let found = near
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
            .map(|index| (index, arms.map(|arm| matching_arm(&junctions[index], arm))));
        let is_whole = |index: usize| {
            gap(&index).max(junctions[index].position.distance(*far_end)) < ONE_JUNCTION || position == far_end
        };
        let Some((index, [Some(from), Some(to)])) = found.filter(|&(index, _)| is_whole(index)) else {
            omissions.add("turn restrictions fit no one junction");
            continue;
        };
        let junction = &junctions[index];
        let is_banned = |arm: usize| if *is_only { arm != to } else { arm == to };
        let turns = (0..junction.arms.len()).filter(|&arm| arm != from && is_banned(arm)).map(|arm| [from, arm]);
        banned.entry(index).or_default().extend(turns);
    }
    let forks = junctions
        .iter()
        .enumerate()
        .filter(|(_, junction)| junction.kind == JunctionKind::Road && junction.arms.len() > 2);
    let index = RTree::bulk_load(
        forks.map(|(index, junction)| GeomWithData::new(junction.position.to_array(), index)).collect(),
    );
    let mut lit = BTreeSet::new();
    for light in lights {
        match index
            .nearest_neighbor(light.to_array())
            .filter(|near| junctions[near.data].position.distance(*light) < LIGHT_REACH)
        {
            Some(near) => _ = lit.insert(near.data),
            None => omissions.add("traffic signals are at no junction"),
        }
    }
    banned.retain(|_, turns| !turns.is_empty());
    let controlled: BTreeSet<usize> = banned.keys().chain(&lit).copied().collect();
    let controls = |index: usize| Controls {
        position: junctions[index].position,
        banned_turns: banned.remove(&index).into_iter().flatten().collect(),
        has_lights: lit.contains(&index),
    };
    controlled.into_iter().map(controls).collect()
}

/// A short way may lie wholly inside a junction, and then the road that continues it stands in for it.
fn matching_arm(junction: &JunctionView, wanted: PlacedArm) -> Option<usize> {
    let score = |arm: &usize| {
        let ArmView { road, direction, .. } = junction.arms[*arm];
        direction.dot(wanted.direction) + if road == wanted.road { MATCH_COS } else { 0.0 }
    };
    (0..junction.arms.len()).filter(|arm| score(arm) > MATCH_COS).max_by(|a, b| score(a).total_cmp(&score(b)))
}
