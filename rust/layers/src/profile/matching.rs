//! Gives two profiles the same points, so that one can turn into the other.

use glam::Vec2;
use splineworks_path::{Problem, Result};

use super::{Profile, cap};

/// Two profiles with the same contours, whose points correspond.
#[derive(Clone, Debug)]
pub(crate) struct Matched {
    pub first: Profile,
    pub last: Vec<Vec2>,
}

impl Matched {
    pub fn new(first: &Profile, last: &Profile) -> Result<Self> {
        if first.is_open != last.is_open || first.contours.len() != last.contours.len() {
            return Err(Problem::new("profile and end_profile must both be open, or both closed with as many holes."));
        }
        let mut shapes = [Vec::new(), Vec::new()];
        let mut contours = Vec::new();
        for (from, to) in first.contours().zip(last.contours()) {
            let (from, to) = if from.len() >= to.len() {
                let to = resampled(&to, &from, first.is_open);
                (from, to)
            } else {
                (resampled(&from, &to, first.is_open), to)
            };
            contours.push((shapes[0].len() as u32..).take(from.len()).collect());
            shapes[0].extend(from);
            shapes[1].extend(to);
        }
        let [points, last] = shapes;
        let cap = if first.is_open { Vec::new() } else { cap::triangulate(&points, &contours)? };
        Ok(Self { first: Profile { points, contours, is_open: first.is_open, cap }, last })
    }

    /// The clockwise triangles that fill the shape at a weight from 0 to 1. One that is tangled gets the first shape's.
    pub fn cap_at(&self, weight: f32) -> Vec<[u32; 3]> {
        let points: Vec<Vec2> =
            self.first.points.iter().zip(&self.last).map(|(from, to)| from.lerp(*to, weight)).collect();
        cap::triangulate(&points, &self.first.contours).unwrap_or_else(|_| self.first.cap.clone())
    }
}

/// The fraction of the way round at which each point is, and then 1 for a closed contour's first point again.
fn fractions(points: &[Vec2], is_open: bool) -> Vec<f32> {
    let mut around = vec![0.0];
    for index in 1..points.len() + usize::from(!is_open) {
        around.push(around[index - 1] + points[index - 1].distance(points[index % points.len()]));
    }
    around.iter().map(|length| length / around[around.len() - 1]).collect()
}

/// The contour with `few` points, with more on its sides so that it has one for each of `many`.
fn resampled(few: &[Vec2], many: &[Vec2], is_open: bool) -> Vec<Vec2> {
    let count = many.len();
    let (own, theirs) = (fractions(few, is_open), fractions(many, is_open));
    let last = theirs.len() - 1;
    let [few_unit, many_unit] = [few, many].map(in_unit_square);
    // How far round each point is from the one at `start`, which is paired with the first of the few.
    let around = |start: usize, step: usize| match start + step {
        index if index <= last => theirs[index] - theirs[start],
        index => 1.0 + theirs[index - last] - theirs[start],
    };
    let partners = |start: usize| {
        let mut steps = vec![0];
        for (corner, &fraction) in own.iter().enumerate().skip(1) {
            let (mut step, most) = (steps[corner - 1] + 1, last - (own.len() - 1 - corner));
            while step < most && around(start, step).midpoint(around(start, step + 1)) < fraction {
                step += 1;
            }
            steps.push(step);
        }
        steps
    };
    let cost = |start: usize| -> f32 {
        let pairs = few_unit.iter().zip(partners(start));
        pairs.map(|(point, step)| point.distance_squared(many_unit[(start + step) % count])).sum()
    };
    let starts = (0..if is_open { 1 } else { count }).map(|start| (cost(start), start));
    let start = starts.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, start)| start);
    let mut points = vec![few[few.len() - 1]; count];
    for (corner, &[from, to]) in partners(start).array_windows().enumerate() {
        for step in from..to {
            let fraction = (around(start, step) - around(start, from)) / (around(start, to) - around(start, from));
            let side = few[(corner + 1) % few.len()] - few[corner];
            points[(start + step) % count] = few[corner] + side * fraction.max(0.0);
        }
    }
    points
}

fn in_unit_square(points: &[Vec2]) -> Vec<Vec2> {
    let (low, high) =
        points.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    points.iter().map(|point| (point - low) / (high - low).max(Vec2::splat(f32::MIN_POSITIVE))).collect()
}
