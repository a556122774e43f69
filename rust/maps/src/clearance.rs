//! Raises bridges and sinks tunnels until they clear what they cross, with ramps along all that leads to them.

use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use splineworks_path::End;

use crate::graph::{Graph, Neighbour, Neighbours};
use crate::overlaps::{Deck, Overlap};
use crate::rules::Group;

/// The grade that a ramp adds to a road and to a railway.
const ROAD_RAMP: f64 = 0.06;
const RAILWAY_RAMP: f64 = 0.03;
/// A ramp also lifts the road that it passes over, if the two are joined nearby, and then another round is needed.
const ROUNDS: i32 = 5;
/// Each round's ramps are steeper by this factor, or two such roads would rise together without end.
const STEEPENING: f64 = 2.0;
/// Moves are whole millimetres, so that a heap can order them.
const MILLIMETRES_PER_METRE: f64 = 1e3;
const MILLIMETRE: f64 = 1e-3;
/// In millimetres. A ramp ends once it has faded to this.
const NEGLIGIBLE_MOVE: i64 = 10;

/// Returns the heights with room made at the overlaps, as far as a fixed number of rounds can make it.
pub(crate) fn separate(graph: &Graph, overlaps: Vec<Overlap>, mut heights: Vec<f64>) -> Vec<f64> {
    let mut neighbours = graph.neighbours();
    let (beside, mut stacked): (Vec<_>, Vec<_>) = overlaps.into_iter().partition(Overlap::is_side_by_side);
    // Roads that run side by side rise and fall together.
    for Overlap { lower, upper, .. } in beside {
        let ends = [lower.nearest_vertex(), upper.nearest_vertex()];
        let length = 0.5 * graph.length(ends);
        for end in End::BOTH {
            neighbours[ends[end]].push(Neighbour { vertex: ends[end.opposite()], length, group: Group::Roads });
        }
    }
    for round in 0..ROUNDS {
        // Roads whose edges overlap, but which do not cross, are not worth a steep ramp.
        stacked.retain(|overlap| overlap.crosses || round == 0);
        for mover in [Deck::Lower, Deck::Upper] {
            make_room(&stacked, mover, STEEPENING.powi(round), &neighbours, &mut heights);
        }
    }
    heights
}

/// Sinks the lower roads or raises the upper ones. Moves fade along the roads, and spread as in Dijkstra's algorithm:
/// largest first, so each vertex takes the largest move that reaches it.
fn make_room(overlaps: &[Overlap], mover: Deck, steepness: f64, neighbours: &Neighbours, heights: &mut [f64]) {
    let mut pending = BinaryHeap::new();
    for overlap in overlaps.iter().filter(|overlap| overlap.mover == mover) {
        let shortfall = overlap.gap - (overlap.upper.height(heights) - overlap.lower.height(heights));
        let size = (MILLIMETRES_PER_METRE * shortfall) as i64;
        let point = match mover {
            Deck::Lower => overlap.lower,
            Deck::Upper => overlap.upper,
        };
        pending.extend(point.ends.map(|vertex| (size, vertex)));
    }
    let mut moves = FxHashMap::default();
    while let Some((size, vertex)) = pending.pop()
        && size > NEGLIGIBLE_MOVE
    {
        let Entry::Vacant(entry) = moves.entry(vertex) else { continue };
        entry.insert(size);
        for next in &neighbours[vertex] {
            let ramp = if next.group == Group::Railways { RAILWAY_RAMP } else { ROAD_RAMP };
            let fade = (MILLIMETRES_PER_METRE * next.length * steepness * ramp) as i64;
            pending.push((size - fade, next.vertex));
        }
    }
    let unit = match mover {
        Deck::Lower => -MILLIMETRE,
        Deck::Upper => MILLIMETRE,
    };
    for (vertex, size) in moves {
        heights[vertex] += unit * size as f64;
    }
}
