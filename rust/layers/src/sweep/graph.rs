//! A value that varies from 0 to 1 along a layer, as a Godot `Curve` gives it: a cubic Hermite spline.

use splineworks_mesh::content;
use splineworks_path::{Interval, Result, problem};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GraphPoint {
    pub at: f64,
    pub value: f64,
    /// Arriving and leaving.
    pub slopes: [f64; 2],
}

content!(GraphPoint { at, value, slopes });

/// Its points are in order. It is level before the first and after the last. With none, it is not in use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub points: Vec<GraphPoint>,
}

content!(Graph { points });

/// The part of a graph between two of its points.
pub(super) struct Cubic {
    pub range: Interval,
    /// The control values of a Bezier curve.
    values: [f64; 4],
}

impl Cubic {
    fn between([from, to]: &[GraphPoint; 2]) -> Self {
        let third = (to.at - from.at) / 3.0;
        let values = [from.value, from.value + third * from.slopes[1], to.value - third * to.slopes[0], to.value];
        Self { range: Interval::new(from.at, to.at), values }
    }

    /// The value and its slope, by de Casteljau's algorithm.
    fn at(&self, at: f64) -> (f64, f64) {
        let t = (at - self.range.start) / self.range.length();
        let lerp = |from: f64, to: f64| from * (1.0 - t) + to * t;
        let [a, b, c, d] = self.values;
        let [left, right] = [lerp(lerp(a, b), lerp(b, c)), lerp(lerp(b, c), lerp(c, d))];
        (lerp(left, right), 3.0 * (right - left) / self.range.length())
    }

    /// Bounds on the first and second derivative, taking the whole range as one.
    pub fn derivative_bounds(&self) -> [f64; 2] {
        let [a, b, c, d] = self.values;
        let steepest = (b - a).abs().max((c - b).abs()).max((d - c).abs());
        [3.0 * steepest, 6.0 * (a - 2.0 * b + c).abs().max((b - 2.0 * c + d).abs())]
    }
}

impl Graph {
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    pub(crate) fn check(&self, name: &str) -> Result<()> {
        let numbers =
            |point: &GraphPoint| [point.at, point.value, point.slopes[0], point.slopes[1]].map(|number| number as f32);
        self.points.iter().try_for_each(|point| problem::finite(name, &numbers(point)))
    }

    /// The value and its slope. None if it has no points.
    pub(super) fn at(&self, at: f64) -> Option<(f64, f64)> {
        let (first, last) = self.points.first().zip(self.points.last())?;
        let next = self.points.partition_point(|point| point.at < at).max(1);
        Some(match self.points[next - 1..].first_chunk() {
            _ if at < first.at => (first.value, 0.0),
            Some(pair @ [from, to]) if from.at < to.at => Cubic::between(pair).at(at),
            Some([_, to]) => (to.value, 0.0),
            None => (last.value, 0.0),
        })
    }

    pub(super) fn cubics(&self) -> impl Iterator<Item = Cubic> {
        self.points.array_windows().map(Cubic::between).filter(|cubic| cubic.range.has_length())
    }

    /// The places at which its slope jumps.
    pub(super) fn creases(&self) -> impl Iterator<Item = f64> {
        let slopes = |index: usize, point: &GraphPoint| {
            [
                if index == 0 { 0.0 } else { point.slopes[0] },
                if index + 1 == self.points.len() { 0.0 } else { point.slopes[1] },
            ]
        };
        let points = self.points.iter().enumerate();
        points
            .filter(move |&(index, point)| slopes(index, point)[0] != slopes(index, point)[1])
            .map(|(_, point)| point.at)
    }

    /// No value is greater.
    pub(super) fn upper_bound(&self) -> Option<f64> {
        self.cubics().flat_map(|cubic| cubic.values).chain(self.points.iter().map(|point| point.value)).reduce(f64::max)
    }
}
