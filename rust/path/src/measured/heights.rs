//! How the ground rises and falls across a draped strip.

use std::ops::Range;

use glam::{Mat4, Vec3A, Vec4};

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
#[derive(Clone, Copy, Default)]
struct GridPosition {
    index: usize,
    /// How far towards the next row or column.
    fraction: f32,
}

/// The rows that give the lifts at a distance, and their rise by a central difference.
#[derive(Clone, Copy, Default)]
struct Stencil {
    back: GridPosition,
    own: GridPosition,
    ahead: GridPosition,
    per_metre: f32,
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

#[cold]
#[inline(never)]
fn padded(few: &[f32]) -> Vec4 {
    let mut four = [0.0; 4];
    four[..few.len()].copy_from_slice(few);
    four.into()
}

/// Writes the four rows of a square as columns, which start `stride` apart.
#[inline(always)]
fn store_transposed([a, b, c, d]: [Vec4; 4], out: &mut [f32], stride: usize) {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    for (index, column) in [x_axis, y_axis, z_axis, w_axis].into_iter().enumerate() {
        column.write_to_slice(&mut out[index * stride..][..4]);
    }
}

/// The ground along each of a grid's columns, at some distances.
pub struct Profiles<'a> {
    grid: &'a HeightGrid,
    stride: usize,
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
            let column = |index: usize| &<[f32]>::as_ref(values)[index * self.stride..][range.clone()];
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
        let (stride, columns) = (distances.len().next_multiple_of(4), self.columns.len());
        let mut lifts = vec![0.0; stride * columns.next_multiple_of(4)];
        let mut climbs = vec![0.0; lifts.len()];
        let mut near = [0; 3];
        let mut stencils = [Stencil::default(); 4];
        // Four columns at four distances are blended along their rows, and then transposed.
        for (four, first) in distances.chunks(4).zip((0..).step_by(4)) {
            for (stencil, &distance) in stencils.iter_mut().zip(four) {
                let Interval { start: back, end: ahead } = window(&self.rows, distance);
                *stencil = Stencil {
                    back: locate_near(&self.rows, &mut near[0], back),
                    own: locate_near(&self.rows, &mut near[1], distance),
                    ahead: locate_near(&self.rows, &mut near[2], ahead),
                    per_metre: ((ahead - back) as f32).recip(),
                };
            }
            for column in (0..columns).step_by(4) {
                let (mut own_lifts, mut own_climbs) = ([Vec4::ZERO; 4], [Vec4::ZERO; 4]);
                for (index, &Stencil { back, own, ahead, per_metre }) in stencils.iter().enumerate() {
                    own_lifts[index] = self.four_lifts(own, column);
                    own_climbs[index] = (self.four_lifts(ahead, column) - self.four_lifts(back, column)) * per_metre;
                }
                store_transposed(own_lifts, &mut lifts[column * stride + first..], stride);
                store_transposed(own_climbs, &mut climbs[column * stride + first..], stride);
            }
        }
        Profiles { grid: self, stride, lifts, climbs }
    }

    /// The lifts between two rows, from a column on. Those past the last column mean nothing.
    #[inline(always)]
    fn four_lifts(&self, row: GridPosition, column: usize) -> Vec4 {
        let from = |first: usize| match self.lifts.get(first..first + 4) {
            Some(four) => bytemuck::pod_read_unaligned(bytemuck::cast_slice(four)),
            None => padded(&self.lifts[first..]),
        };
        let first = row.index * self.columns.len() + column;
        from(first) * (1.0 - row.fraction) + from(first + self.columns.len()) * row.fraction
    }

    /// Tilts and lifts a frame so that the part `half_width` either side of `x` rests on the ground.
    pub fn settled(&self, mut frame: Frame, distance: f64, x: f32, half_width: f32) -> Frame {
        let half_width = half_width.max(0.05 * frame.width());
        let [left, middle, right] =
            [x - half_width, x, x + half_width].map(|x| self.lift(distance, (x - frame.shift()) / frame.width()));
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
