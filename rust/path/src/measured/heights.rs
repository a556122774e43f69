//! How the ground rises and falls across a draped strip.

use glam::{Vec2, Vec3A};

use super::path::Frame;
use crate::curve::rolled;
use crate::interval::Interval;
use crate::tolerance::MIN_DIVISOR;

/// A grid of heights above the strip that the path's frames would make by themselves, interpolated bilinearly.
#[derive(Clone, Debug)]
pub struct HeightGrid {
    /// The world's up in the path's space.
    pub up: Vec3A,
    /// Distances along the path.
    pub rows: Vec<f64>,
    /// Fractions of the width, from the middle to the right.
    pub columns: Vec<f64>,
    /// Row by row.
    pub lifts: Vec<f32>,
}

/// A place between two neighbouring rows, or columns.
#[derive(Clone, Copy)]
struct GridPosition {
    index: usize,
    /// How far towards the next row or column.
    fraction: f32,
}

fn locate(marks: &[f64], at: f64) -> GridPosition {
    let index = marks.partition_point(|&mark| mark <= at).clamp(1, marks.len() - 1) - 1;
    let fraction = ((at - marks[index]) / (marks[index + 1] - marks[index]).max(MIN_DIVISOR)).clamp(0.0, 1.0) as f32;
    GridPosition { index, fraction }
}

/// The interval, about one cell wide, over which the slope at a place is taken as a finite difference.
fn window(marks: &[f64], at: f64) -> Interval {
    let (first, last) = (marks[0], marks[marks.len() - 1]);
    let half = 0.5 * (last - first) / marks.len() as f64;
    Interval::around(at.clamp(first, last), half).intersection(Interval::new(first, last))
}

#[inline(always)]
fn mix(from: f32, to: f32, fraction: f32) -> f32 {
    from * (1.0 - fraction) + to * fraction
}

/// A place across the strip, found once for any number of distances.
#[derive(Clone, Copy)]
pub struct Across {
    centre: GridPosition,
    /// The ends of the window over which the slope is taken.
    left: GridPosition,
    right: GridPosition,
    /// One over that window's width.
    per_window: f32,
}

/// A cursor over the ground's cross-section at one distance. Small moves are quickest.
pub struct Traverse<'a> {
    grid: &'a HeightGrid,
    row: usize,
    /// For each column, the lift and its rise for each metre along the path.
    columns: Vec<Vec2>,
}

impl Traverse<'_> {
    pub fn move_to(&mut self, distance: f64) {
        let HeightGrid { rows, lifts, .. } = self.grid;
        let count = self.columns.len();
        let Interval { start: back, end: ahead } = window(rows, distance);
        let near = self.row.saturating_sub(2)..(self.row + 6).min(rows.len());
        let near = if rows[near.start] <= back && ahead < rows[near.end - 1] { near } else { 0..rows.len() };
        let locate_row = |distance: f64| {
            let GridPosition { index, fraction } = locate(&rows[near.clone()], distance);
            GridPosition { index: near.start + index, fraction }
        };
        let lifts_at = |row: GridPosition| {
            let (from, to) = lifts[row.index * count..][..2 * count].split_at(count);
            from.iter().zip(to).map(move |(&from, &to)| mix(from, to, row.fraction))
        };
        let here = locate_row(distance);
        self.row = here.index;
        let window_ends = lifts_at(locate_row(back)).zip(lifts_at(locate_row(ahead)));
        let per_metre = ((ahead - back) as f32).recip();
        for ((column, lift), (back, ahead)) in self.columns.iter_mut().zip(lifts_at(here)).zip(window_ends) {
            *column = Vec2::new(lift, (ahead - back) * per_metre);
        }
    }

    /// The lift, and its rise for each width to the right and each metre along the path.
    #[inline(always)]
    pub fn at(&self, across: &Across) -> (f32, Vec2) {
        let blend = |GridPosition { index, fraction }| {
            self.columns[index] * (1.0 - fraction) + self.columns[index + 1] * fraction
        };
        let own = blend(across.centre);
        let (left, right) = (blend(across.left), blend(across.right));
        (own.x, Vec2::new((right.x - left.x) * across.per_window, own.y))
    }
}

impl HeightGrid {
    pub fn lift(&self, distance: f64, across: f32) -> f32 {
        let row = locate(&self.rows, distance);
        let column = locate(&self.columns, across.into());
        let on_column = |column: usize| {
            let lifts = &self.lifts[row.index * self.columns.len() + column..];
            mix(lifts[0], lifts[self.columns.len()], row.fraction)
        };
        mix(on_column(column.index), on_column(column.index + 1), column.fraction)
    }

    /// The rise for each metre along the path.
    pub(crate) fn climb(&self, distance: f64, across: f32) -> f32 {
        let Interval { start: back, end: ahead } = window(&self.rows, distance);
        (self.lift(ahead, across) - self.lift(back, across)) / (ahead - back) as f32
    }

    pub fn across(&self, across: f32) -> Across {
        let Interval { start: left, end: right } = window(&self.columns, across.into());
        let per_window = ((right - left) as f32).recip();
        let [centre, left, right] = [across.into(), left, right].map(|place| locate(&self.columns, place));
        Across { centre, left, right, per_window }
    }

    pub fn traverse(&self) -> Traverse<'_> {
        Traverse { grid: self, row: 0, columns: vec![Vec2::ZERO; self.columns.len()] }
    }

    /// Tilts and lifts a frame so that the part `half_width` either side of `x` rests on the ground.
    pub fn settled(&self, mut frame: Frame, distance: f64, x: f32, half_width: f32) -> Frame {
        let half_width = half_width.max(0.05 * frame.width());
        let [left, middle, right] = [x - half_width, x, x + half_width].map(|x| self.lift(distance, x / frame.width()));
        let level = frame.right();
        let rise = self.up * ((right - left) / (2.0 * half_width));
        frame.up = rolled(frame.up, frame.forward, rise.dot(frame.up).atan2(1.0 + rise.dot(level)));
        let lift = if half_width > 0.25 * frame.width() { middle.max(0.5 * (left + right)) } else { middle };
        frame.position += ((level - frame.right()) * x + self.up * lift).as_dvec3();
        frame
    }
}
