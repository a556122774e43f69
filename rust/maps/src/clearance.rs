//! Raises bridges and sinks tunnels until they clear what they cross, with ramps along all that leads to them.

use std::collections::BinaryHeap;

use pathfinding::prelude::dijkstra_reach;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;
use splineworks_geometry::{Result, flat};

use crate::graph::Graph;
use crate::limits;
use crate::rules::Group;
use crate::tags::{Structure, Traits};

/// From surface to surface, so with room for a deck or a roof.
const OVER_ROAD: f64 = 6.0;
const OVER_RAIL: f64 = 7.0;
const OVER_PATH: f64 = 3.5;
/// The grade that a ramp adds to a road and to a railway.
const RAMPS: [f64; 2] = [0.06, 0.03];
/// Two places that are less than this apart along the roads are one ramp: if they cross, and if they only overlap.
const SAME_RAMP: [f64; 2] = [30.0, 90.0];
/// A ramp lifts what it passes over too, if that is near along the roads, and then another round is needed.
const ROUNDS: usize = 12;
const MAX_EFFORT: usize = 30_000_000;

/// A step, and how far along it.
type Spot = ([usize; 2], f64);

struct Crossing {
    /// Lower and upper.
    spots: [Spot; 2],
    gap: f64,
    /// Which of the two gives way.
    mover: usize,
}

/// For each vertex, its neighbours, with the length and the ramp of the step to each.
type Neighbours = Vec<Vec<(usize, f64, f64)>>;

pub(crate) fn separate(graph: &Graph, heights: &mut [f64]) -> Result<()> {
    let mut neighbours: Neighbours = vec![Vec::new(); heights.len()];
    for (ends @ [a, b], traits) in graph.steps() {
        let (length, ramp) = (graph.length(ends), RAMPS[usize::from(traits.group == Group::Railways)]);
        [[a, b], [b, a]].into_iter().for_each(|[from, to]| neighbours[from].push((to, length, ramp)));
    }
    let crossings = crossings(graph, &neighbours)?;
    for mover in (0..2 * ROUNDS).map(|round| round % 2) {
        let height = |([from, to], share): Spot| heights[from] + (heights[to] - heights[from]) * share;
        let lack = |it: &Crossing| it.gap - (height(it.spots[1]) - height(it.spots[0]));
        let lacking = crossings.iter().filter(|it| it.mover == mover && lack(it) > 0.01);
        let seeds = lacking.flat_map(|it| it.spots[mover].0.map(|end| (((lack(it) * 1e3).ceil()) as i64, end)));
        for (vertex, millimetres) in spread(seeds.collect(), &neighbours) {
            heights[vertex] += [-1e-3, 1e-3][mover] * millimetres as f64;
        }
    }
    Ok(())
}

/// Lets some moves, in millimetres, fade along the roads.
fn spread(mut pending: BinaryHeap<(i64, usize)>, neighbours: &Neighbours) -> FxHashMap<usize, i64> {
    let mut moves = FxHashMap::default();
    while let Some((size, vertex)) = pending.pop().filter(|next| next.0 > 0) {
        moves.entry(vertex).or_insert_with(|| {
            pending.extend(
                neighbours[vertex].iter().map(|(next, length, ramp)| (size - (1e3 * length * ramp) as i64, *next)),
            );
            size
        });
    }
    moves
}

fn crossings(graph: &Graph, neighbours: &Neighbours) -> Result<Vec<Crossing>> {
    let around = |ends: [usize; 2], traits: &Traits| {
        let ([from, to], margin) = (graph.segment(ends), 0.5 * traits.width);
        AABB::from_corners((from.min(to) - margin).to_array(), (from.max(to) + margin).to_array())
    };
    let cell = |step: ([usize; 2], &Traits)| {
        GeomWithData::new(Rectangle::from_aabb(around(step.0, step.1)), (step.0, *step.1))
    };
    let (all, mut crossings, mut effort) = (RTree::bulk_load(graph.steps().map(cell).collect()), Vec::new(), 0);
    for (ends, own) in graph.steps().filter(|step| step.1.level != 0) {
        let onward =
            |&vertex: &usize| neighbours[vertex].iter().map(|(next, length, _)| (*next, (100.0 * length) as u32));
        let reached = dijkstra_reach(&ends[0], onward).map(|it| (it.node, f64::from(it.total_cost) / 100.0));
        let near: FxHashMap<usize, f64> = reached.take_while(|it| it.1 < SAME_RAMP[1]).collect();
        effort += near.keys().map(|&vertex| neighbours[vertex].len()).sum::<usize>();
        for (others, other) in all.locate_in_envelope_intersecting(around(ends, own)).map(|cell| &cell.data) {
            effort += 10;
            // Of the two, the one that is further from the ground's level gives way.
            if (own.level.abs(), own.level) <= (other.level.abs(), other.level) {
                continue;
            }
            let [ours, theirs] = [ends, *others].map(|ends| graph.segment(ends));
            let crossing = flat::crossing(ours, theirs);
            let shares = crossing.unwrap_or_else(|| flat::nearest_shares(ours, theirs));
            let apart = ours[0].lerp(ours[1], shares[0]).distance(theirs[0].lerp(theirs[1], shares[1]));
            let is_one_ramp = others
                .iter()
                .filter_map(|end| near.get(end))
                .any(|&way| way < SAME_RAMP[usize::from(crossing.is_none())]);
            let is_built = [own, other].iter().any(|traits| traits.structure != Structure::Ground);
            if apart < 0.5 * (own.width + other.width) && !is_one_ramp && (is_built || crossing.is_some()) {
                let (mover, mut spots) =
                    (usize::from(own.level > other.level), [(ends, shares[0]), (*others, shares[1])]);
                spots.rotate_left(mover);
                let gap = match [own, other][mover].group {
                    Group::Roads => OVER_ROAD,
                    Group::Railways => OVER_RAIL,
                    Group::Paths => OVER_PATH,
                };
                crossings.push(Crossing { spots, gap, mover });
            }
        }
        limits::check(effort / 10, MAX_EFFORT / 10, "places where bridges or tunnels meet other roads")?;
    }
    Ok(crossings)
}
