//! How the ground rises and falls across a draped strip.

use glam::{Vec2, Vec3A};

use super::path::Frame;
use crate::curve::rolled;
use crate::interval::Interval;

/// A grid of heights above the strip that the path's frames would make by themselves.
#[derive(Clone, Debug)]
pub struct HeightGrid {
    /// The world's up in the path's space.
    pub up: Vec3A,
    pub rows: Vec<f64>,
    /// Fractions of the width, from the middle to the right.
    pub columns: Vec<f64>,
    pub lifts: Vec<f32>,
}

/// The interval of `marks` that holds `at`, and how far into it that is.
fn locate(marks: &[f64], at: f64) -> (usize, f32) {
    let first = marks.partition_point(|&mark| mark <= at).clamp(1, marks.len() - 1) - 1;
    (first, ((at - marks[first]) / (marks[first + 1] - marks[first]).max(1e-12)).clamp(0.0, 1.0) as f32)
}

/// The interval round a place over which a slope is taken.
fn window(marks: &[f64], at: f64) -> Interval {
    let (first, last) = (marks[0], marks[marks.len() - 1]);
    let (half, at) = (0.5 * (last - first) / marks.len() as f64, at.clamp(first, last));
    Interval::around(at, half).intersection(Interval::new(first, last))
}

#[inline(always)]
fn mix(from: f32, to: f32, fraction: f32) -> f32 {
    from * (1.0 - fraction) + to * fraction
}

/// A place across the strip, found once for any number of distances.
#[derive(Clone, Copy)]
pub struct Across {
    /// The place itself, and the left and right ends of its window.
    places: [(usize, f32); 3],
    per_window: f32,
}

/// The ground across the strip at one distance. It is quickest to move on a little at a time.
pub struct Traverse<'a> {
    grid: &'a HeightGrid,
    row: usize,
    /// For each column, the lift and its rise for each metre along the path.
    columns: Vec<Vec2>,
}

impl Traverse<'_> {
    pub fn move_to(&mut self, distance: f64) {
        let (HeightGrid { rows, lifts, .. }, count) = (self.grid, self.columns.len());
        let Interval { start: back, end: ahead } = window(rows, distance);
        let near = self.row.saturating_sub(2)..(self.row + 6).min(rows.len());
        let near = if rows[near.start] <= back && ahead < rows[near.end - 1] { near } else { 0..rows.len() };
        let mut pairs = |distance: f64| {
            let (row, fraction) = locate(&rows[near.clone()], distance);
            self.row = near.start + row;
            let (from, to) = lifts[self.row * count..][..2 * count].split_at(count);
            from.iter().zip(to).map(move |(&from, &to)| mix(from, to, fraction))
        };
        let (slopes, per_metre) = (pairs(back).zip(pairs(ahead)), ((ahead - back) as f32).recip());
        for ((column, lift), (back, ahead)) in self.columns.iter_mut().zip(pairs(distance)).zip(slopes) {
            *column = Vec2::new(lift, (ahead - back) * per_metre);
        }
    }

    /// The lift, and its rise for each width to the right and each metre along the path.
    #[inline(always)]
    pub fn at(&self, across: &Across) -> (f32, Vec2) {
        let blend = |(column, fraction): (usize, f32)| {
            self.columns[column] * (1.0 - fraction) + self.columns[column + 1] * fraction
        };
        let (own, left, right) = (blend(across.places[0]), blend(across.places[1]), blend(across.places[2]));
        (own.x, Vec2::new((right.x - left.x) * across.per_window, own.y))
    }
}

impl HeightGrid {
    pub fn lift(&self, distance: f64, across: f32) -> f32 {
        let ((row, along), (column, over)) = (locate(&self.rows, distance), locate(&self.columns, across.into()));
        let on_column = |column: usize| {
            let lifts = &self.lifts[row * self.columns.len() + column..];
            mix(lifts[0], lifts[self.columns.len()], along)
        };
        mix(on_column(column), on_column(column + 1), over)
    }

    /// The rise for each metre along the path.
    pub fn climb(&self, distance: f64, across: f32) -> f32 {
        let Interval { start: back, end: ahead } = window(&self.rows, distance);
        (self.lift(ahead, across) - self.lift(back, across)) / (ahead - back) as f32
    }

    pub fn across(&self, across: f32) -> Across {
        let Interval { start: left, end: right } = window(&self.columns, across.into());
        let places = [across.into(), left, right].map(|place| locate(&self.columns, place));
        Across { places, per_window: ((right - left) as f32).recip() }
    }

    pub fn traverse(&self) -> Traverse<'_> {
        Traverse { grid: self, row: 0, columns: vec![Vec2::ZERO; self.columns.len()] }
    }

    /// Tilts and lifts a frame so that the stretch `half_width` either side of `x` rests on the ground.
    pub fn settled(&self, mut frame: Frame, distance: f64, x: f32, half_width: f32) -> Frame {
        let half_width = half_width.max(0.05 * frame.width());
        let [left, middle, right] = [x - half_width, x, x + half_width].map(|x| self.lift(distance, x / frame.width()));
        let (level, rise) = (frame.right(), self.up * ((right - left) / (2.0 * half_width)));
        frame.up = rolled(frame.up, frame.forward, rise.dot(frame.up).atan2(1.0 + rise.dot(level)));
        let lift = if half_width > 0.25 * frame.width() { middle.max(0.5 * (left + right)) } else { middle };
        frame.position += ((level - frame.right()) * x + self.up * lift).as_dvec3();
        frame
    }
}
