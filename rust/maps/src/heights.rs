//! The height of every vertex. Each is pulled towards its ground, and towards its neighbours, so a bridge or a
//! tunnel, which has no ground, runs evenly between its ends.

use crate::graph::Graph;
use crate::overlaps::{Overlap, Spot, height_at};
use crate::rules::Group;
use crate::tags::Structure;

/// The lengths over which a road and a railway even out a terrain.
const ROAD_SMOOTHING: f64 = 5.0;
const RAILWAY_SMOOTHING: f64 = 40.0;
/// The pull, for each metre, of a height from the file, and of the guess for what is tied to no ground at all.
const FIRM: f64 = 1e3;
const FAINT: f64 = 1e-9;
/// How far such a bridge is above the terrain, or such a tunnel below.
const LOOSE_GAP: f64 = 8.0;
/// The stiffness that holds two roads which lie on each other at one height.
const SIDE_BY_SIDE: f64 = 10.0;
const MAX_ROUNDS: usize = 400;

pub(crate) fn solve(graph: &Graph, overlaps: &[Overlap], ground: Option<&[f64]>) -> Vec<f64> {
    // For each vertex, the sum of its pulls and of the heights that they pull to.
    let (mut pulls, mut goals) = (vec![FAINT; graph.vertices.len()], vec![0.0; graph.vertices.len()]);
    for (ends, traits) in graph.steps() {
        for end in ends {
            let smoothing = if traits.group == Group::Railways { RAILWAY_SMOOTHING } else { ROAD_SMOOTHING };
            let (pull, goal) = match (ground, traits.structure) {
                (None, _) => (FIRM, graph.vertices[end].height),
                (Some(ground), Structure::Ground) => (smoothing.powi(-2), ground[end]),
                (Some(ground), _) => (FAINT, ground[end] + LOOSE_GAP * f64::from(traits.level)),
            };
            if goal.abs() < 1e5 {
                pulls[end] += 0.5 * pull * graph.length(ends);
                goals[end] += 0.5 * pull * graph.length(ends) * goal;
            }
        }
    }
    let along = graph.steps().map(|(ends, _)| ([(ends, 0.0), (ends, 1.0)], graph.length(ends).recip()));
    let across = overlaps.iter().filter(|overlap| overlap.gap == 0.0).map(|overlap| (overlap.spots, SIDE_BY_SIDE));
    let ties: Vec<([Spot; 2], f64)> = along.chain(across).collect();
    balance(&pulls, goals, &ties)
}

/// What each vertex adds to the height of one spot above another.
fn fractions([(ours, first), (theirs, second)]: [Spot; 2]) -> impl Iterator<Item = (usize, f64)> {
    [(ours[0], 1.0 - first), (ours[1], first), (theirs[0], second - 1.0), (theirs[1], -second)].into_iter()
}

/// Conjugate gradients, scaled by the diagonal.
fn balance(pulls: &[f64], mut residual: Vec<f64>, ties: &[([Spot; 2], f64)]) -> Vec<f64> {
    let force = |heights: &[f64]| {
        let mut forces: Vec<f64> = heights.iter().zip(pulls).map(|(height, pull)| height * pull).collect();
        for &(spots, stiffness) in ties {
            let tension = stiffness * (height_at(heights, spots[0]) - height_at(heights, spots[1]));
            fractions(spots).for_each(|(vertex, fraction)| forces[vertex] += fraction * tension);
        }
        forces
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut diagonal = pulls.to_vec();
    for &(spots, stiffness) in ties {
        fractions(spots).for_each(|(vertex, fraction)| diagonal[vertex] += fraction * fraction * stiffness);
    }
    let mut heights: Vec<f64> = residual.iter().zip(pulls).map(|(goal, pull)| goal / pull).collect();
    residual.iter_mut().zip(force(&heights)).for_each(|(residual, force)| *residual -= force);
    let (mut direction, mut last) = (vec![0.0; pulls.len()], 1.0);
    for _ in 0..MAX_ROUNDS {
        let scaled: Vec<f64> = residual.iter().zip(&diagonal).map(|(residual, weight)| residual / weight).collect();
        if scaled.iter().all(|step| step.abs() < 1e-5) {
            break;
        }
        let size = dot(&residual, &scaled);
        direction.iter_mut().zip(scaled).for_each(|(old, new)| *old = new + *old * size / last);
        let forces = force(&direction);
        let stride = size / dot(&direction, &forces);
        heights.iter_mut().zip(&direction).for_each(|(height, step)| *height += stride * step);
        residual.iter_mut().zip(forces).for_each(|(residual, force)| *residual -= stride * force);
        last = size;
    }
    heights
}
