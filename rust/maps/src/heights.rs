//! Finds the height of every vertex by least squares, as the rest state of a network of springs.
//!
//! Each vertex is pulled towards the ground under it, and towards its neighbours. A bridge or a tunnel is hardly pulled
//! towards the ground at all, so it runs evenly between its ends.

use crate::graph::{Edge, EdgePoint, Graph};
use crate::overlaps::Overlap;
use crate::rules::Group;
use crate::tags::Structure;

/// In metres, the lengths over which a road and a railway even out the terrain.
const ROAD_SMOOTHING: f64 = 5.0;
const RAILWAY_SMOOTHING: f64 = 40.0;
/// The stiffness, for each metre of road, of the pull towards a height from the file.
const FIRM: f64 = 1e3;
/// A stiffness that matters only where nothing else holds a road, and keeps the system from being singular.
const FAINT: f64 = 1e-9;
/// In metres for each level, how far from the terrain a bridge or a tunnel lies if nothing else holds it.
const LEVEL_HEIGHT: f64 = 8.0;
/// The stiffness that holds two overlapping roads at one height.
const SIDE_BY_SIDE: f64 = 10.0;
/// In metres. A height beyond this, like NaN, means that there is none.
const MAX_TARGET: f64 = 1e5;
/// In metres. The solver stops once a Jacobi step would move no vertex this far.
const TOLERANCE: f64 = 1e-5;
const MAX_ITERATIONS: usize = 400;

/// Pulls two points towards the same height.
struct Spring {
    from: EdgePoint,
    to: EdgePoint,
    stiffness: f64,
}

impl Spring {
    /// Each vertex that the spring touches, with its weight in the height of `from` above `to`.
    fn weights(&self) -> [(usize, f64); 4] {
        let Self { from, to, .. } = self;
        [
            (from.ends[0], 1.0 - from.fraction),
            (from.ends[1], from.fraction),
            (to.ends[0], to.fraction - 1.0),
            (to.ends[1], -to.fraction),
        ]
    }
}

/// `ground` has the terrain's height at each vertex. With none, the heights from the file are used.
pub(crate) fn solve(graph: &Graph, overlaps: &[Overlap], ground: Option<&[f64]>) -> Vec<f64> {
    // For each vertex, the total stiffness of its pulls towards fixed heights, and those heights weighted by stiffness.
    let mut pulls = vec![FAINT; graph.vertices.len()];
    let mut loads = vec![0.0; graph.vertices.len()];
    let mut springs = Vec::new();
    for Edge { ends, traits, .. } in graph.edges() {
        let length = graph.length(ends);
        let smoothing = if traits.group == Group::Railways { RAILWAY_SMOOTHING } else { ROAD_SMOOTHING };
        for end in ends {
            let (pull, target) = match (ground, traits.structure) {
                (None, _) => (FIRM, graph.vertices[end].height),
                (Some(ground), Structure::Ground) => (smoothing.powi(-2), ground[end]),
                (Some(ground), _) => (FAINT, ground[end] + LEVEL_HEIGHT * f64::from(traits.level)),
            };
            if target.abs() < MAX_TARGET {
                pulls[end] += 0.5 * pull * length;
                loads[end] += 0.5 * pull * length * target;
            }
        }
        let [from, to] = [0.0, 1.0].map(|fraction| EdgePoint { ends, fraction });
        springs.push(Spring { from, to, stiffness: length.recip() });
    }
    for overlap in overlaps.iter().filter(|overlap| overlap.is_side_by_side()) {
        springs.push(Spring { from: overlap.lower, to: overlap.upper, stiffness: SIDE_BY_SIDE });
    }
    conjugate_gradients(&pulls, &springs, loads)
}

/// The stiffness matrix times `heights`.
fn forces(pulls: &[f64], springs: &[Spring], heights: &[f64]) -> Vec<f64> {
    let mut forces: Vec<f64> = heights.iter().zip(pulls).map(|(height, pull)| height * pull).collect();
    for spring in springs {
        let tension = spring.stiffness * (spring.from.height(heights) - spring.to.height(heights));
        for (vertex, weight) in spring.weights() {
            forces[vertex] += weight * tension;
        }
    }
    forces
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Finds the heights whose forces equal `loads`, by conjugate gradients with a Jacobi preconditioner. If that has not
/// converged within [`MAX_ITERATIONS`], the last estimate is returned.
fn conjugate_gradients(pulls: &[f64], springs: &[Spring], loads: Vec<f64>) -> Vec<f64> {
    let mut diagonal = pulls.to_vec();
    for spring in springs {
        for (vertex, weight) in spring.weights() {
            diagonal[vertex] += weight * weight * spring.stiffness;
        }
    }
    let mut heights: Vec<f64> = loads.iter().zip(pulls).map(|(load, pull)| load / pull).collect();
    let mut residual = loads;
    for (residual, force) in residual.iter_mut().zip(forces(pulls, springs, &heights)) {
        *residual -= force;
    }
    let mut direction = vec![0.0; pulls.len()];
    let mut last_error = 1.0;
    for _ in 0..MAX_ITERATIONS {
        let preconditioned: Vec<f64> =
            residual.iter().zip(&diagonal).map(|(residual, stiffness)| residual / stiffness).collect();
        if preconditioned.iter().all(|step| step.abs() < TOLERANCE) {
            break;
        }
        let error = dot(&residual, &preconditioned);
        for (old, new) in direction.iter_mut().zip(preconditioned) {
            *old = new + *old * error / last_error;
        }
        let response = forces(pulls, springs, &direction);
        let step_length = error / dot(&direction, &response);
        for (height, step) in heights.iter_mut().zip(&direction) {
            *height += step_length * step;
        }
        for (residual, force) in residual.iter_mut().zip(response) {
            *residual -= step_length * force;
        }
        last_error = error;
    }
    heights
}
