//! Polylines: lookup by arc length, and simplification.

use glam::DVec3;

use crate::interval::Interval;
use crate::tolerance::MIN_DIVISOR;

/// `thin` halves a run of more items than this instead of splitting at its worst, which avoids quadratic time.
const MAX_SEARCH: usize = 64;
/// In square metres: points within a millimetre are merged, so that every step has a direction.
const MERGE_DISTANCE_SQUARED: f64 = 1e-6;

/// A polyline, with the arc length at each point.
#[derive(Clone, Debug, Default)]
pub struct Polyline {
    /// Never empty.
    pub points: Vec<DVec3>,
    pub distances: Vec<f64>,
}

/// The indices of the two items on either side of `distance`, and the fraction of the way from one to the other.
/// The items must be sorted by distance.
pub fn step_at<T>(items: &[T], distance_of: impl Fn(&T) -> f64, distance: f64) -> ([usize; 2], f64) {
    let next = items.partition_point(|item| distance_of(item) <= distance).max(1).min(items.len() - 1);
    let step = [next.saturating_sub(1), next];
    let [from, to] = step.map(|item| distance_of(&items[item]));
    (step, ((distance - from) / (to - from).max(MIN_DIVISOR)).clamp(0.0, 1.0))
}

impl Polyline {
    pub fn new(points: impl IntoIterator<Item = DVec3>) -> Self {
        let mut points: Vec<DVec3> = points.into_iter().collect();
        points.dedup_by(|next, kept| next.distance_squared(*kept) < MERGE_DISTANCE_SQUARED);
        let mut distances = Vec::with_capacity(points.len());
        let mut length = 0.0;
        distances.push(length);
        for [from, to] in points.array_windows() {
            length += from.distance(*to);
            distances.push(length);
        }
        Self { points, distances }
    }

    #[inline]
    pub fn end(&self) -> DVec3 {
        self.points[self.points.len() - 1]
    }

    #[inline]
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

    /// What to add to `at` to extrapolate straight past an end. Zero for a distance on the line.
    fn overrun(&self, distance: f64) -> DVec3 {
        self.direction(distance) * (distance - distance.clamp(0.0, self.length()))
    }

    /// As `at`, but past either end it runs straight on.
    pub fn extended(&self, distance: f64) -> DVec3 {
        if (0.0..=self.length()).contains(&distance) {
            self.at(distance)
        } else {
            self.at(distance) + self.overrun(distance)
        }
    }

    /// The distance on this line that is level with a distance on another, which runs beside it. A few projections refine a guess.
    pub fn abreast(&self, other: &Self, distance: f64) -> f64 {
        let (point, guess) = (other.at(distance), distance * self.length() / other.length().max(MIN_DIVISOR));
        (0..3).fold(guess, |own, _| (own + (point - self.at(own)).dot(self.direction(own))).clamp(0.0, self.length()))
    }

    pub fn between(&self, range: Interval) -> impl Iterator<Item = DVec3> {
        let first = self.distances.partition_point(|&each| each <= range.start);
        let inner = (first..self.points.len()).take_while(move |&point| self.distances[point] < range.end);
        [self.at(range.start)].into_iter().chain(inner.map(|point| self.points[point])).chain([self.at(range.end)])
    }

    /// The gap from a point to the nearest of `steps`, and the distance along the line at which that gap is found.
    pub fn nearest(&self, steps: std::ops::Range<usize>, point: DVec3) -> (f64, f64) {
        let on_step = |step: usize| {
            let start = self.points[step];
            let length = self.distances[step + 1] - self.distances[step];
            let direction = (self.points[step + 1] - start) / length;
            let along = (point - start).dot(direction).clamp(0.0, length);
            (point.distance(start + direction * along), self.distances[step] + along)
        };
        steps.map(on_step).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((point.distance(self.points[0]), 0.0))
    }
}

/// Douglas-Peucker simplification of the items from one index to another.
///
/// `stray` gives an item's error if a part skips it. Returns the parts in order, and the largest error of any skipped
/// item, which is at most `tolerance`.
pub fn thin(whole: [usize; 2], tolerance: f32, stray: impl Fn([usize; 2], usize) -> f32) -> (Vec<[usize; 2]>, f32) {
    let mut kept = Vec::new();
    let mut pending = vec![whole];
    let mut worst = 0.0f32;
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
                if let Some((_, error)) = furthest {
                    worst = worst.max(error);
                }
                if from < to {
                    kept.push(part);
                }
            }
        }
    }
    (kept, worst)
}
