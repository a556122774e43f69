//! Straight steps through points, asked by distance.

use glam::DVec3;

use crate::interval::Interval;

/// A longer stretch is halved instead of searched, which bounds the work.
const MAX_SEARCH: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Never empty.
    pub points: Vec<DVec3>,
    pub distances: Vec<f64>,
}

/// The step of some rising distances that holds one, and how far into that step it is.
pub fn step_at<T>(items: &[T], distance_of: impl Fn(&T) -> f64, distance: f64) -> ([usize; 2], f64) {
    let next = items.partition_point(|item| distance_of(item) <= distance).max(1).min(items.len() - 1);
    let step = [next.saturating_sub(1), next];
    let [from, to] = step.map(|item| distance_of(&items[item]));
    (step, ((distance - from) / (to - from).max(1e-12)).clamp(0.0, 1.0))
}

impl Line {
    pub fn new(points: impl IntoIterator<Item = DVec3>) -> Self {
        let mut points: Vec<DVec3> = points.into_iter().collect();
        points.dedup_by(|next, kept| next.distance_squared(*kept) < 1e-6);
        let steps = points.array_windows().scan(0.0, |sum, [from, to]| {
            *sum += from.distance(*to);
            Some(*sum)
        });
        Self { distances: [0.0].into_iter().chain(steps).collect(), points }
    }

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    pub fn at(&self, distance: f64) -> DVec3 {
        let ([from, to], fraction) = step_at(&self.distances, |&each| each, distance);
        self.points[from].lerp(self.points[to], fraction)
    }

    pub fn direction(&self, distance: f64) -> DVec3 {
        let ([from, to], _) = step_at(&self.distances, |&each| each, distance);
        (self.points[to] - self.points[from]).normalize_or(DVec3::NEG_Z)
    }

    /// From the nearer end straight on to a distance that is past it. Zero for any other.
    pub fn overrun(&self, distance: f64) -> DVec3 {
        self.direction(distance) * (distance - distance.clamp(0.0, self.length()))
    }

    pub fn between(&self, range: Interval) -> impl Iterator<Item = DVec3> {
        let first = self.distances.partition_point(|&each| each <= range.start);
        let inner = (first..self.points.len()).take_while(move |&point| self.distances[point] < range.end);
        [self.at(range.start)].into_iter().chain(inner.map(|point| self.points[point])).chain([self.at(range.end)])
    }

    /// How near some of its steps come to a point, and at what distance.
    pub fn nearest(&self, steps: std::ops::Range<usize>, point: DVec3) -> (f64, f64) {
        let on_step = |step: usize| {
            let (start, length) = (self.points[step], self.distances[step + 1] - self.distances[step]);
            let direction = (self.points[step + 1] - start) / length;
            let along = (point - start).dot(direction).clamp(0.0, length);
            (point.distance(start + direction * along), self.distances[step] + along)
        };
        steps.map(on_step).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((point.distance(self.points[0]), 0.0))
    }
}

/// Splits a stretch until no item strays too far from the part that skips it (Douglas and Peucker).
/// Returns the parts in order, and the furthest that any item strays.
pub fn thin(whole: [usize; 2], tolerance: f32, stray: impl Fn([usize; 2], usize) -> f32) -> (Vec<[usize; 2]>, f32) {
    let (mut kept, mut pending, mut worst) = (Vec::new(), vec![whole], 0.0f32);
    while let Some(part @ [from, to]) = pending.pop() {
        let middle = from.midpoint(to);
        if to - from > MAX_SEARCH && stray(part, middle) > tolerance {
            pending.extend([[middle, to], [from, middle]]);
            continue;
        }
        match (from + 1..to).map(|item| (item, stray(part, item))).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((item, error)) if error > tolerance => {
                let split = if to - from > MAX_SEARCH { middle } else { item };
                pending.extend([[split, to], [from, split]]);
            }
            furthest => {
                worst = furthest.map_or(worst, |(_, error)| worst.max(error));
                kept.extend((from < to).then_some(part));
            }
        }
    }
    (kept, worst)
}
