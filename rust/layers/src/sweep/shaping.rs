//! Scales, twists and displaces a sweep's section along its length, by changing its rings.

use std::f64::consts::TAU;

use glam::{DVec2, Mat2, Vec2};
use splineworks_path::limits::Budget;
use splineworks_path::{Interval, MAX_SIZE, Result, Ring, RingLayout, margin};

use super::{Graph, Sweep};

/// A section that was any thinner would lose its faces to rounding.
const MIN_SCALE: f64 = 1e-3;
/// A crease has a ring on each side, this many of the path's margins away, so that it is shaded as a hard edge.
const CREASE_MARGINS: f64 = 1.5;
/// However near to flat its faces are, a section whose shape changes gets this many rows, since its normals turn.
const LEAST_MORPH_ROWS: f64 = 4.0;

pub struct Shaping {
    /// The distances over which the graphs run.
    pub(crate) range: Interval,
    pub(crate) scales: [Graph; 2],
    /// In turns. A positive one raises the right side.
    pub(crate) twist: Graph,
    pub(crate) is_mirrored: bool,
}

/// Takes a sweep off its path, by an amount that changes along it.
pub trait Displacement: Send + Sync {
    /// The distances in a range at which it needs rings.
    fn marks(&self, range: Interval, budget: &Budget) -> Result<Vec<f64>>;

    fn apply(&self, ring: &mut Ring);
}

/// A map from the section to a ring's plane, and how much it changes in a metre.
struct Deformation {
    matrix: Mat2,
    rate: Mat2,
}

impl Shaping {
    pub(super) fn greatest_scale(&self) -> f32 {
        let greatest = self.scales.iter().map(|graph| graph.upper_bound().unwrap_or(1.0)).fold(MIN_SCALE, f64::max);
        greatest.min(MAX_SIZE) as f32
    }

    fn at(&self, distance: f64) -> Deformation {
        let length = self.range.length();
        let fraction = ((distance - self.range.start) / length).clamp(0.0, 1.0);
        let [x, y] = self.scales.each_ref().map(|graph| match graph.at(fraction) {
            Some((scale, slope)) if scale > MIN_SCALE => (scale.min(MAX_SIZE), slope / length),
            Some((_, slope)) if fraction == 0.0 || fraction == 1.0 => (MIN_SCALE, slope / length),
            Some(_) => (MIN_SCALE, 0.0),
            None => (1.0, 0.0),
        });
        let (turns, turn_slope) = self.twist.at(fraction).unwrap_or_default();
        let sense = if self.is_mirrored { -TAU } else { TAU };
        // Without its whole turns, a loop ends on the very ring that it starts with.
        let right = DVec2::from_angle(sense * turns.rem_euclid(1.0));
        let (up, spin) = (right.perp(), sense * turn_slope / length);
        Deformation {
            matrix: Mat2::from_cols((right * x.0).as_vec2(), (up * y.0).as_vec2()),
            rate: Mat2::from_cols(
                (right * x.1 + up * (x.0 * spin)).as_vec2(),
                (up * y.1 - right * (y.0 * spin)).as_vec2(),
            ),
        }
    }

    pub(super) fn apply(&self, ring: &mut Ring) {
        let Deformation { matrix, rate } = self.at(ring.distance);
        let axis = |column: Vec2| ring.x * column.x + ring.y * column.y;
        (ring.x, ring.y) = (axis(matrix.x_axis), axis(matrix.y_axis));
        let inverse = matrix.inverse();
        let flow = inverse * (Mat2::from_cols(ring.flow[1], ring.flow[2]) * matrix + rate);
        ring.flow = [inverse * ring.flow[0], flow.x_axis, flow.y_axis];
    }
}

impl Sweep {
    pub(super) fn is_shaped(&self) -> bool {
        self.shaping.is_some() || self.displacement.is_some() || self.shape.morph().is_some()
    }

    /// Whether it can close on itself round a loop.
    pub(super) fn has_equal_ends(&self) -> bool {
        let is_equal =
            |shaping: &Shaping| shaping.at(shaping.range.start).matrix == shaping.at(shaping.range.end).matrix;
        self.shape.morph().is_none() && self.shaping.as_ref().is_none_or(is_equal)
    }

    /// The distances at which a change of shape needs rings, to stay within the tolerance.
    pub(super) fn shaping_marks(&self, layout: &RingLayout, range: Interval, budget: &Budget) -> Result<Vec<f64>> {
        let mut marks = match &self.displacement {
            Some(displacement) => displacement.marks(range, budget)?,
            None => Vec::new(),
        };
        let mut divide = |part: Interval, rows: f64| {
            let rows = rows.ceil().max(1.0);
            budget.check(marks.len() as f64 + rows)?;
            marks.extend((0..=rows as u32).map(|row| part.after_steps(row.into(), rows)));
            Ok(())
        };
        let tolerance = f64::from(self.accuracy.tolerance);
        let size = layout.section_size;
        if let Some(morph) = self.shape.morph() {
            let warp = f64::from(morph.warp * size.footprint / self.shape.radius);
            divide(morph.range, (warp / tolerance).max(LEAST_MORPH_ROWS))?;
        }
        let Some(shaping) = &self.shaping else { return Ok(marks) };
        let on_path = |fractions: Interval| fractions.map(|fraction| shaping.range.lerp(fraction));
        let per_scale = f64::from(size.footprint / shaping.greatest_scale());
        // Scaling in one direction alone twists the faces that are neither level nor upright.
        let slant = if shaping.scales[0] == shaping.scales[1] { 0.0 } else { self.shape.greatest_slant() };
        let by_bend = |bend: f64| (bend / (8.0 * tolerance)).sqrt();
        for cubic in shaping.scales.iter().flat_map(Graph::cubics) {
            let [slope, bend] = cubic.derivative_bounds();
            divide(on_path(cubic.range), by_bend(bend * per_scale).max(slope * f64::from(slant) / (4.0 * tolerance)))?;
        }
        for cubic in shaping.twist.cubics() {
            let [slope, bend] = cubic.derivative_bounds().map(|turns| TAU * turns);
            let by_twist = slope / f64::from(self.accuracy.max_twist(&size));
            divide(on_path(cubic.range), by_twist.max(by_bend(bend * f64::from(size.footprint))))?;
        }
        for crease in shaping.scales.iter().chain([&shaping.twist]).flat_map(Graph::creases) {
            if crease > 0.0 && crease < 1.0 {
                let distance = shaping.range.lerp(crease);
                let beside = Interval::around(distance, CREASE_MARGINS * margin(layout.path, distance));
                marks.extend(beside.ends());
            }
        }
        marks.retain(|&mark| range.contains(mark));
        Ok(marks)
    }
}
