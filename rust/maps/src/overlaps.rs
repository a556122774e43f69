//! Finds where roads overlap when seen from above. There they must either clear each other, or be at one height.

use pathfinding::prelude::dijkstra_reach;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_path::Result;
use splineworks_roads::flat;

use crate::graph::{Edge, EdgePoint, Graph, Neighbours};
use crate::limits;
use crate::rules::Group;
use crate::source::SAME_LEVEL;
use crate::tags::Structure;
use crate::watch::Watch;

/// In metres, the clearance over a road, a railway and a path. Each is measured from surface to surface, so it includes
/// a deck or a roof.
const OVER_ROAD: f64 = 6.0;
const OVER_RAIL: f64 = 7.0;
const OVER_PATH: f64 = 3.5;
/// In metres along the roads. Crossing edges that are joined by a shorter route are on one ramp, and need no clearance.
const SAME_RAMP_CROSSING: f64 = 30.0;
/// In metres along the roads. Edges that overlap without crossing are on one ramp if joined by a shorter route.
const SAME_RAMP_ALONG: f64 = 90.0;
/// In metres. Kerbs that are nearer than this share a junction.
const MARGIN: f64 = 1.0;
/// The cosine of about 45 degrees. Edges that are more nearly parallel run alongside each other.
const ALONGSIDE_COS: f64 = 0.7;
/// Dijkstra's algorithm needs costs that are totally ordered, so lengths are in whole centimetres.
const CENTIMETRES_PER_METRE: f64 = 100.0;
/// A limit on the edges that are visited, so that a dense tangle is refused in good time.
const MAX_EFFORT: usize = 50_000_000;

/// One of the two roads at an overlap.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Deck {
    Lower,
    Upper,
}

#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    pub lower: EdgePoint,
    pub upper: EdgePoint,
    /// How far apart in height the two must be. Zero if they run side by side.
    pub gap: f64,
    /// The one that moves to make the gap.
    pub mover: Deck,
    /// The centre lines cross, and not only the sides.
    pub crosses: bool,
    /// The indices of the mover's line and of the other.
    lines: [usize; 2],
}

impl Overlap {
    pub fn is_side_by_side(&self) -> bool {
        self.gap == 0.0
    }
}

/// Tests each edge against those near it in an R-tree.
pub(crate) fn find(graph: &Graph, watch: &Watch) -> Result<Vec<Overlap>> {
    let bounds = |edge: Edge| {
        let [from, to] = graph.segment(edge.ends);
        let margin = 0.5 * (edge.traits.width + MARGIN);
        AABB::from_corners((from.min(to) - margin).to_array(), (from.max(to) + margin).to_array())
    };
    let index = RTree::bulk_load(
        graph.edges().map(|edge| GeomWithData::new(Rectangle::from_aabb(bounds(edge)), edge)).collect(),
    );
    let neighbours = graph.neighbours();
    // Of two edges, the one further from ground level moves. The rest of the key makes each pair count only once.
    let rank = |edge: Edge| (edge.traits.level.abs(), edge.traits.level, edge.ends);
    let mut overlaps = Vec::new();
    let mut effort = 0;
    for edge in graph.edges() {
        let near =
            if edge.traits.level == 0 { FxHashMap::default() } else { distances_from(edge.ends[0], &neighbours) };
        effort += near.keys().map(|&vertex| neighbours[vertex].len()).sum::<usize>();
        for other in index.locate_in_envelope_intersecting(bounds(edge)).map(|entry| entry.data) {
            effort += 2;
            if rank(edge) > rank(other) {
                let route_length =
                    other.ends.iter().filter_map(|end| near.get(end).copied()).fold(f64::INFINITY, f64::min);
                overlaps.extend(between(graph, edge, other, route_length));
            }
        }
        limits::check(effort.max(10 * overlaps.len()) / 10, MAX_EFFORT / 10, "places where roads lie on each other")?;
        watch.check()?;
    }
    Ok(reconciled(overlaps))
}

/// The distance along the roads to each vertex that is near enough to be on the same ramp, by Dijkstra's algorithm.
fn distances_from(start: usize, neighbours: &Neighbours) -> FxHashMap<usize, f64> {
    let onward = |&vertex: &usize| {
        neighbours[vertex].iter().map(|next| (next.vertex, (CENTIMETRES_PER_METRE * next.length) as u32))
    };
    dijkstra_reach(&start, onward)
        .map(|reached| (reached.node, f64::from(reached.total_cost) / CENTIMETRES_PER_METRE))
        .take_while(|&(_, distance)| distance < SAME_RAMP_ALONG)
        .collect()
}

/// Two lines cannot be both level and apart. If they cross anywhere they are apart. Otherwise, if they are side by side
/// anywhere, they stay level wherever they overlap.
fn reconciled(mut overlaps: Vec<Overlap>) -> Vec<Overlap> {
    let mut beside = FxHashSet::default();
    let mut crossing = FxHashSet::default();
    for overlap in &overlaps {
        if overlap.is_side_by_side() {
            beside.insert(overlap.lines);
        } else if overlap.crosses {
            crossing.insert(overlap.lines);
        }
    }
    overlaps.retain(|overlap| !overlap.is_side_by_side() || !crossing.contains(&overlap.lines));
    for overlap in &mut overlaps {
        if beside.contains(&overlap.lines) && !crossing.contains(&overlap.lines) {
            overlap.gap = 0.0;
        }
    }
    overlaps
}

/// The overlap of two edges, if they have one. `route_length` is the distance from one to the other along the roads.
fn between(graph: &Graph, moving: Edge, fixed: Edge, route_length: f64) -> Option<Overlap> {
    let ours = graph.segment(moving.ends);
    let theirs = graph.segment(fixed.ends);
    let crossing = flat::crossing(ours, theirs);
    let fractions = crossing.unwrap_or_else(|| flat::nearest_fractions(ours, theirs));
    let apart = ours[0].lerp(ours[1], fractions.first).distance(theirs[0].lerp(theirs[1], fractions.second));
    if apart > 0.5 * (moving.traits.width + fixed.traits.width) + MARGIN {
        return None;
    }

    let crosses = crossing.is_some();
    let moving_point = EdgePoint { ends: moving.ends, fraction: fractions.first };
    let fixed_point = EdgePoint { ends: fixed.ends, fraction: fractions.second };
    let (mover, lower, upper) = if moving.traits.level > fixed.traits.level {
        (Deck::Upper, fixed_point, moving_point)
    } else {
        (Deck::Lower, moving_point, fixed_point)
    };

    let has_structure = moving.traits.structure != Structure::Ground || fixed.traits.structure != Structure::Ground;
    let is_same_ramp = route_length < if crosses { SAME_RAMP_CROSSING } else { SAME_RAMP_ALONG };
    let needs_clearance = moving.traits.level != fixed.traits.level && !is_same_ramp && (has_structure || crosses);
    let gap = if needs_clearance {
        let beneath = if mover == Deck::Lower { moving } else { fixed };
        match beneath.traits.group {
            Group::Roads => OVER_ROAD,
            Group::Railways => OVER_RAIL,
            Group::Paths => OVER_PATH,
        }
    } else {
        let cos = (ours[1] - ours[0]).normalize_or_zero().dot((theirs[1] - theirs[0]).normalize_or_zero());
        // Edges that merely meet end to end are not side by side.
        let is_midway = fractions.both().iter().any(|fraction| (0.01..0.99).contains(fraction));
        let is_beside = cos.abs() > ALONGSIDE_COS && is_midway && moving.traits.group == fixed.traits.group;
        let heights = [moving_point, fixed_point].map(|point| graph.height_at(point));
        if !is_beside || (heights[0] - heights[1]).abs() > SAME_LEVEL {
            return None;
        }
        0.0
    };
    Some(Overlap { lower, upper, gap, mover, crosses, lines: [moving.line, fixed.line] })
}
