//! How the ground rises and falls across a draped strip.

use std::ops::Range;

use glam::Vec3A;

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
    between(marks, marks.partition_point(|&mark| mark <= at).clamp(1, marks.len() - 1) - 1, at)
}

/// Like `locate`, but in constant time if the answer is the hint `near` or the next. Updates the hint.
#[inline(always)]
fn locate_near(marks: &[f64], near: &mut usize, at: f64) -> GridPosition {
    *near += usize::from(*near + 2 < marks.len() && marks[*near + 1] <= at);
    if !(marks[*near]..marks[*near + 1]).contains(&at) {
        *near = locate(marks, at).index;
    }
    between(marks, *near, at)
}

#[inline(always)]
fn between(marks: &[f64], index: usize, at: f64) -> GridPosition {
    let fraction = ((at - marks[index]) / (marks[index + 1] - marks[index]).max(MIN_DIVISOR)).clamp(0.0, 1.0) as f32;
    GridPosition { index, fraction }
}

/// The interval, about one cell wide, over which the slope at a place is taken as a finite difference.
#[inline]
fn window(marks: &[f64], at: f64) -> Interval {
    let (first, last) = (marks[0], marks[marks.len() - 1]);
    let half = 0.5 * (last - first) / marks.len() as f64;
    Interval::around(at.clamp(first, last), half).intersection(Interval::new(first, last))
}

#[inline(always)]
fn mix(from: f32, to: f32, fraction: f32) -> f32 {
    from * (1.0 - fraction) + to * fraction
}

/// The ground along each of a grid's columns, at some distances.
pub struct Profiles<'a> {
    grid: &'a HeightGrid,
    count: usize,
    /// Column by column.
    lifts: Vec<f32>,
    /// The rise of each lift for each metre along the path.
    climbs: Vec<f32>,
}

impl Profiles<'_> {
    /// Writes the lift at a fraction of the width for a range of the distances, and its rise for each metre to the right
    /// and along the path.
    pub fn sample(&self, range: Range<usize>, across: f32, width: f32, [lifts, rightward, onward]: [&mut [f32]; 3]) {
        let columns = &self.grid.columns;
        let Interval { start: left, end: right } = window(columns, across.into());
        let (per_window, per_metre) = (((right - left) as f32).recip(), width.recip());
        let [centre, left, right] = [across.into(), left, right].map(|place| locate(columns, place));
        let blended = |values, GridPosition { index, fraction }| {
            let column = |index: usize| &<[f32]>::as_ref(values)[index * self.count..][range.clone()];
            column(index).iter().zip(column(index + 1)).map(move |(&from, &to)| mix(from, to, fraction))
        };
        for (out, lift) in lifts.iter_mut().zip(blended(&self.lifts[..], centre)) {
            *out = lift;
        }
        for (out, (left, right)) in
            rightward.iter_mut().zip(blended(&self.lifts, left).zip(blended(&self.lifts, right)))
        {
            *out = (right - left) * per_window * per_metre;
        }
        for (out, climb) in onward.iter_mut().zip(blended(&self.climbs, centre)) {
            *out = climb;
        }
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

    /// Quickest if the distances are in order and close together.
    pub fn profiles(&self, distances: &[f64]) -> Profiles<'_> {
        let (count, columns) = (distances.len(), self.columns.len());
        let mut lifts = vec![0.0; count * columns];
        let mut climbs = lifts.clone();
        let mut near = [0; 3];
        for (index, &distance) in distances.iter().enumerate() {
            let Interval { start: back, end: ahead } = window(&self.rows, distance);
            let mut row_at = |cursor: usize, distance: f64| {
                let row = locate_near(&self.rows, &mut near[cursor], distance);
                let (from, to) = self.lifts[row.index * columns..][..2 * columns].split_at(columns);
                from.iter().zip(to).map(move |(&from, &to)| mix(from, to, row.fraction))
            };
            let window_ends = row_at(0, back).zip(row_at(1, ahead));
            let per_metre = ((ahead - back) as f32).recip();
            for (column, (lift, (back, ahead))) in row_at(2, distance).zip(window_ends).enumerate() {
                lifts[column * count + index] = lift;
                climbs[column * count + index] = (ahead - back) * per_metre;
            }
        }
        Profiles { grid: self, count, lifts, climbs }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn profiles_hold_the_lifts_that_are_found_one_by_one() {
        let rows: Vec<f64> = (0..50).map(|row| row as f64 + 0.9 * chance([row])).collect();
        let lifts = (0..200).map(|index| chance([index, 1]) as f32).collect();
        let grid = HeightGrid { up: Vec3A::Y, rows: rows.clone(), columns: vec![-0.5, 0.0, 0.1, 0.5], lifts };
        let scattered = (0..50).map(|index| 52.0 * chance([index, 2]) - 1.0);
        let distances: Vec<f64> = rows.into_iter().chain(scattered).collect();
        for across in [-0.7, -0.5, 0.05, 0.3] {
            let mut fields = [[0.0; 100]; 3];
            grid.profiles(&distances).sample(0..100, across, 4.0, fields.each_mut().map(|field| &mut field[..]));
            let [lifts, rightward, onward] = fields;
            let Interval { start: left, end: right } = window(&grid.columns, across.into());
            for (index, &distance) in distances.iter().enumerate() {
                let rise = grid.lift(distance, right as f32) - grid.lift(distance, left as f32);
                assert_eq!(lifts[index], grid.lift(distance, across));
                assert!((rightward[index] - rise / (4.0 * (right - left) as f32)).abs() < 1e-5);
                assert!((onward[index] - grid.climb(distance, across)).abs() < 1e-5);
            }
        }
    }
}
