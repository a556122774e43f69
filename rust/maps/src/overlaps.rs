//! Where lines lie on each other. They must either clear each other there, or be at one height.

use pathfinding::prelude::dijkstra_reach;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_path::Result;
use splineworks_roads::flat;

use crate::graph::Graph;
use crate::limits;
use crate::rules::Group;
use crate::tags::{Structure, Traits};

/// From surface to surface, so with room for a deck or a roof.
const OVER_ROAD: f64 = 6.0;
const OVER_RAIL: f64 = 7.0;
const OVER_PATH: f64 = 3.5;
/// Two places that are less than this apart along the roads are one ramp: if they cross, and if they run together.
const SAME_RAMP_CROSSING: f64 = 30.0;
const SAME_RAMP_ALONG: f64 = 90.0;
/// Kerbs that are nearer than this share a junction.
const MARGIN: f64 = 1.0;
const MAX_EFFORT: usize = 50_000_000;

/// A step, and how far along it.
pub(crate) type Spot = ([usize; 2], f64);

#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    /// Lower and upper.
    pub spots: [Spot; 2],
    /// How far apart they must be. With zero they run side by side.
    pub gap: f64,
    /// Which of the two gives way.
    pub mover: usize,
    /// Their centre lines do.
    pub crosses: bool,
}

pub(crate) fn height_at(heights: &[f64], ([from, to], fraction): Spot) -> f64 {
    heights[from] + (heights[to] - heights[from]) * fraction
}

pub(crate) fn find(graph: &Graph) -> Result<Vec<Overlap>> {
    let around = |ends: [usize; 2], traits: &Traits| {
        let ([from, to], margin) = (graph.segment(ends), 0.5 * (traits.width + MARGIN));
        AABB::from_corners((from.min(to) - margin).to_array(), (from.max(to) + margin).to_array())
    };
    let steps = || {
        graph
            .lines
            .iter()
            .enumerate()
            .flat_map(|(number, line)| line.vertices.array_windows().map(move |&ends| (ends, &line.traits, number)))
    };
    let cell = |step: ([usize; 2], _, _)| GeomWithData::new(Rectangle::from_aabb(around(step.0, step.1)), step);
    let (all, neighbours) = (RTree::bulk_load(steps().map(cell).collect()), graph.neighbours());
    let (mut overlaps, mut effort) = (Vec::new(), 0);
    for (ends, own, line) in steps() {
        let onward = |&vertex: &usize| neighbours[vertex].iter().map(|step| (step.0, (100.0 * step.1) as u32));
        let reached = dijkstra_reach(&ends[0], onward).map(|it| (it.node, f64::from(it.total_cost) / 100.0));
        let near: FxHashMap<usize, f64> = reached.take_while(|it| own.level != 0 && it.1 < SAME_RAMP_ALONG).collect();
        effort += near.keys().map(|&vertex| neighbours[vertex].len()).sum::<usize>();
        for &(others, other, other_line) in
            all.locate_in_envelope_intersecting(around(ends, own)).map(|cell| &cell.data)
        {
            effort += 2;
            // Of the two, the one that is further from the ground's level gives way.
            if (own.level.abs(), own.level, ends) > (other.level.abs(), other.level, others) {
                let way = others.iter().filter_map(|end| near.get(end).copied()).fold(f64::INFINITY, f64::min);
                overlaps.extend(between(graph, [(ends, own), (others, other)], way).map(|it| ([line, other_line], it)));
            }
        }
        limits::check(effort.max(10 * overlaps.len()) / 10, MAX_EFFORT / 10, "places where roads lie on each other")?;
    }
    // Two lines that start side by side cannot part in height for as long as they overlap.
    let beside: FxHashSet<[usize; 2]> = overlaps.iter().filter(|it| it.1.gap == 0.0).map(|it| it.0).collect();
    let crossing: FxHashSet<[usize; 2]> =
        overlaps.iter().filter(|it| it.1.gap > 0.0 && it.1.crosses).map(|it| it.0).collect();
    let settled = |(lines, overlap): ([usize; 2], Overlap)| match beside.contains(&lines) && !crossing.contains(&lines)
    {
        true => Overlap { gap: 0.0, ..overlap },
        false => overlap,
    };
    overlaps.retain(|(lines, overlap)| overlap.gap > 0.0 || !crossing.contains(lines));
    Ok(overlaps.into_iter().map(settled).collect())
}

/// `way` is how far it is from the one to the other along the roads.
fn between(graph: &Graph, steps: [([usize; 2], &Traits); 2], way: f64) -> Option<Overlap> {
    let ([ours, theirs], [own, other]) = (steps.map(|step| graph.segment(step.0)), steps.map(|step| step.1));
    let crossing = flat::crossing(ours, theirs);
    let fractions = crossing.unwrap_or_else(|| flat::nearest_fractions(ours, theirs));
    let apart = ours[0].lerp(ours[1], fractions.first).distance(theirs[0].lerp(theirs[1], fractions.second));
    let (mover, crosses) = (usize::from(own.level > other.level), crossing.is_some());
    let mut spots = [(steps[0].0, fractions.first), (steps[1].0, fractions.second)];
    spots.rotate_left(mover);
    let is_built = [own, other].iter().any(|traits| traits.structure != Structure::Ground);
    let is_along = (ours[1] - ours[0]).normalize_or_zero().dot((theirs[1] - theirs[0]).normalize_or_zero()).abs() > 0.7;
    let same_ramp = if crosses { SAME_RAMP_CROSSING } else { SAME_RAMP_ALONG };
    let gap = match [own, other][mover].group {
        _ if apart > 0.5 * (own.width + other.width) + MARGIN => return None,
        _ if own.level == other.level || way < same_ramp || !(is_built || crosses) => {
            let is_beside = is_along && fractions.both().iter().any(|fraction| (0.01..0.99).contains(fraction));
            (is_beside && own.group == other.group).then_some(0.0)?
        }
        Group::Roads => OVER_ROAD,
        Group::Railways => OVER_RAIL,
        Group::Paths => OVER_PATH,
    };
    Some(Overlap { spots, gap, mover, crosses })
}
