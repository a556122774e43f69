//! How the ground rises and falls across a draped strip.

use glam::{Vec2, Vec3A};

use super::path::Frame;
use crate::curve::rolled;

/// A grid of heights above the strip that the path's frames would make by themselves.
#[derive(Clone, Debug)]
pub(crate) struct HeightGrid {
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

impl HeightGrid {
    pub fn lift(&self, distance: f64, across: f32) -> f32 {
        let ((row, along), (column, over)) = (locate(&self.rows, distance), locate(&self.columns, across.into()));
        let on_row = |row: usize| {
            let pair = &self.lifts[row * self.columns.len() + column..];
            pair[0] * (1.0 - over) + pair[1] * over
        };
        on_row(row) * (1.0 - along) + on_row(row + 1) * along
    }

    /// The rise for each metre to the right and along the path.
    pub fn gradient(&self, distance: f64, across: f32, width: f32) -> Vec2 {
        let window = |marks: &[f64], at: f64| {
            let (first, last) = (marks[0], marks[marks.len() - 1]);
            let half = 0.5 * (last - first) / marks.len() as f64;
            let at = at.clamp(first, last);
            [(at - half).max(first), (at + half).min(last)]
        };
        let ([left, right], [back, ahead]) =
            (window(&self.columns, across.into()).map(|at| at as f32), window(&self.rows, distance));
        Vec2::new(
            (self.lift(distance, right) - self.lift(distance, left)) / ((right - left) * width),
            (self.lift(ahead, across) - self.lift(back, across)) / (ahead - back) as f32,
        )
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
