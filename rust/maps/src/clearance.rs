//! Raises bridges and sinks tunnels until they clear what they cross, with ramps along all that leads to them.

use splineworks_path::End;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Neighbours};
use crate::overlaps::{Overlap, height_at};
use crate::rules::Group;

/// The grade that a ramp adds to a road and to a railway.
const ROAD_RAMP: f64 = 0.06;
const RAILWAY_RAMP: f64 = 0.03;
/// A ramp lifts what it passes over too, if that is near along the roads, and then another round is needed.
const ROUNDS: i32 = 5;
/// Each is steeper, or two such roads would rise together without end.
const STEEPENING: f64 = 2.0;

impl Overlap {
    fn lack(&self, heights: &[f64]) -> f64 {
        self.gap - (height_at(heights, self.spots[1]) - height_at(heights, self.spots[0]))
    }
}

pub(crate) fn separate(graph: &Graph, overlaps: Vec<Overlap>, mut heights: Vec<f64>) -> Vec<f64> {
    let mut neighbours = graph.neighbours();
    let (beside, mut apart): (Vec<_>, Vec<_>) = overlaps.into_iter().partition(|overlap| overlap.gap == 0.0);
    // Roads that run side by side rise and fall together.
    for Overlap { spots, .. } in beside {
        let ends = spots.map(|(ends, fraction)| ends[if fraction > 0.5 { End::End } else { End::Start }]);
        for end in End::BOTH {
            neighbours[ends[end]].push((ends[end.opposite()], 0.5 * graph.length(ends), Group::Roads));
        }
    }
    for (round, mover) in (0..ROUNDS).flat_map(|round| [(round, 0), (round, 1)]) {
        // Roads that only overlap are not worth a steep ramp.
        apart.retain(|overlap| overlap.crosses || round == 0);
        make_room(&apart, mover, STEEPENING.powi(round), &neighbours, &mut heights);
    }
    heights
}

/// Sinks the lower roads or raises the upper. The moves, in millimetres, fade along the roads.
fn make_room(overlaps: &[Overlap], mover: usize, steepness: f64, neighbours: &Neighbours, heights: &mut [f64]) {
    let lacks = overlaps.iter().filter(|it| it.mover == mover).map(|it| (it, (1e3 * it.lack(heights)) as i64));
    let mut pending: BinaryHeap<_> = lacks.flat_map(|(it, lack)| it.spots[mover].0.map(|end| (lack, end))).collect();
    let mut moves = FxHashMap::default();
    while let Some((size, vertex)) = pending.pop().filter(|next| next.0 > 10) {
        moves.entry(vertex).or_insert_with(|| {
            let ramp = |group| if group == Group::Railways { RAILWAY_RAMP } else { ROAD_RAMP };
            let fade = |length: f64, group| (1e3 * length * steepness * ramp(group)) as i64;
            pending.extend(neighbours[vertex].iter().map(|&(next, length, group)| (size - fade(length, group), next)));
            size
        });
    }
    moves.into_iter().for_each(|(vertex, size)| heights[vertex] += [-1e-3, 1e-3][mover] * size as f64);
}
