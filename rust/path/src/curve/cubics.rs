//! Cubics from point to point: Catmull-Rom, or Beziers with the user's handles.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::DVec3;

use super::Traced;
use super::builder::{Curve, CurvePoint, MIN_SPEED, SpanBuilder};
use super::headings::{Heading, steered};
use super::pieces::{CurvePoints, Pieces, WideCurve};
use super::span::{Continuity, Span, SpanKind};
use crate::interval::Interval;
use crate::limits::check_steps;
use crate::points::{Attribute, CleanPoints};
use crate::problem::Result;
use crate::wide::{DoubleVectors, Doubles, LANES, best_level, gather};

/// A velocity runs along a chord if its sideways part, as a fraction of the chord, squares to less than this.
const COLLINEAR_SQUARED: f64 = 1e-12;

struct Cubic {
    start: DVec3,
    /// The coefficients of t, t² and t³.
    terms: [DVec3; 3],
}

impl Curve for Cubic {
    const NEEDS_EVEN_SPEED: bool = true;

    #[inline]
    fn position(&self, t: f64) -> DVec3 {
        self.start + (self.terms[0] + (self.terms[1] + self.terms[2] * t) * t) * t
    }

    #[inline]
    fn velocity(&self, t: f64) -> DVec3 {
        self.terms[0] + (self.terms[1] * 2.0 + self.terms[2] * (3.0 * t)) * t
    }
}

/// The headings of each leg of a centripetal Catmull-Rom curve, which has no cusps however unevenly the points are
/// spaced (Yuksel, Schaefer and Keyser, "Parameterization and applications of Catmull-Rom curves").
pub(super) fn catmull_rom(points: &CleanPoints) -> impl Fn(usize) -> [Heading; 2] {
    let legs = points.legs();
    #[derive(Clone, Copy)]
    struct Leg {
        knot_interval: f64,
        /// The chord over the knot interval.
        mean_velocity: DVec3,
    }
    let paces: Vec<Leg> = (0..legs)
        .map(|leg| {
            let chord = points.chord(leg);
            let knot_interval = chord.length().sqrt();
            Leg { knot_interval, mean_velocity: chord * knot_interval.recip() }
        })
        .collect();
    let velocity_at = |index: usize| {
        let (before, after) = match (points.closed, index) {
            (false, 0) => return paces[0].mean_velocity,
            (false, _) if index == legs => return paces[legs - 1].mean_velocity,
            (true, 0) => (paces[legs - 1], paces[0]),
            _ => (paces[index - 1], paces[index]),
        };
        let weight = before.knot_interval / (before.knot_interval + after.knot_interval);
        before.mean_velocity + (after.mean_velocity - before.mean_velocity) * weight
    };
    // Each point's direction and speed, in a short loop that lets the processor overlap their square roots.
    let headings: Vec<Heading> = (0..points.len()).map(|index| Heading::of(velocity_at(index))).collect();
    move |leg| {
        points.leg(leg).map(|end| Heading { speed: headings[end].speed * paces[leg].knot_interval, ..headings[end] })
    }
}

/// Consecutive legs that are drawn together.
pub(super) struct Legs<'a> {
    pub points: &'a CleanPoints<'a>,
    pub range: Range<usize>,
    /// Of each in turn.
    pub headings: [[Heading; 2]; LANES],
}

impl Legs<'_> {
    /// Draws the legs one at a time, and lists the distance at which each ends.
    #[inline]
    pub fn add_each(
        &self,
        builder: &mut SpanBuilder,
        anchors: &mut Vec<f64>,
        add_leg: impl Fn(&mut SpanBuilder, &CleanPoints, usize, [Heading; 2]),
    ) {
        for (leg, headings) in self.range.clone().zip(self.headings) {
            add_leg(builder, self.points, leg, headings);
            anchors.push(builder.distance);
        }
    }
}

/// Traces a curve through every point. `add` draws some legs, and lists the distance at which each ends.
#[inline]
pub(super) fn trace(
    points: &CleanPoints,
    automatic: impl Fn(usize) -> [Heading; 2],
    add: fn(&mut SpanBuilder, &Legs, &mut Vec<f64>),
) -> Result<Traced> {
    let count = points.len();
    let legs = points.legs();
    let is_steered = points.given.has_handles() || points.given.varies(Attribute::Sharp);
    let mut builder = SpanBuilder::new(points.position(0), legs + legs / 8);
    let mut anchors = Vec::with_capacity(count + 1);
    anchors.push(0.0);
    let mut block = Legs { points, range: 0..0, headings: Default::default() };
    for first in (0..legs).step_by(LANES) {
        block.range = first..legs.min(first + LANES);
        for (leg, headings) in block.range.clone().zip(&mut block.headings) {
            *headings = automatic(leg);
            if is_steered || leg == 0 || leg + 1 == legs {
                *headings = steered(points, leg, *headings);
            }
        }
        add(&mut builder, &block, &mut anchors);
        check_steps(builder.spans.len() as f64)?;
    }
    anchors.truncate(count);
    let spans = builder.finish(points.closed);
    Ok(Traced { straights: straight_runs(&spans), spans, anchors })
}

/// As `add_leg` for each.
pub(super) fn add_legs(builder: &mut SpanBuilder, legs: &Legs, anchors: &mut Vec<f64>) {
    let count = legs.range.len();
    if dispatch!(best_level(), simd => measure_legs(simd, legs).add(simd, builder, count, SpanKind::Curve)) {
        return anchors.extend(builder.spans[builder.spans.len() - count..].iter().map(Span::end));
    }
    legs.add_each(builder, anchors, add_leg);
}

/// The coefficients of t, t² and t³.
struct WideCubic<S: Simd>([DoubleVectors<S>; 3]);

impl<S: Simd> WideCurve<S> for WideCubic<S> {
    const NEEDS_EVEN_SPEED: bool = true;

    #[inline(always)]
    fn speed(&self, t: Doubles<S>) -> Doubles<S> {
        (self.0[0] + (self.0[1] * 2.0 + self.0[2] * (t * 3.0)) * t).length_squared().sqrt()
    }
}

#[inline(always)]
fn measure_legs<S: Simd>(simd: S, Legs { points, range, headings }: &Legs) -> Pieces<S> {
    let [start, end] = points.leg_positions(simd, range.start);
    let [x, y, z, speed, end_x, end_y, end_z, end_speed] = gather(simd, |lane| {
        let [Heading { direction: first, speed }, last] = headings[lane];
        [first.x, first.y, first.z, speed, last.direction.x, last.direction.y, last.direction.z, last.speed]
    });
    let from =
        CurvePoints { t: Doubles::splat(simd, 0.0), position: start, forward: DoubleVectors::new(x, y, z), speed };
    let forward = DoubleVectors::new(end_x, end_y, end_z);
    let to = CurvePoints { t: Doubles::splat(simd, 1.0), position: end, forward, speed: end_speed };
    let (chord, first, last) = (end - start, from.forward * speed, to.forward * end_speed);
    let curve = WideCubic([first, chord * 3.0 - first * 2.0 - last, first + last - chord * 2.0]);
    let mut pieces = Pieces::measure(&curve, &from, &to);
    // A leg that may be straight is left to `add_leg`.
    let square = chord.length_squared();
    let sideways = first.cross(chord).length_squared().max(last.cross(chord).length_squared());
    pieces.gentle_lanes &= sideways.simd_ge(square * COLLINEAR_SQUARED * square).to_bitmask();
    pieces
}

/// Draws a leg as one cubic Hermite curve.
#[inline(always)]
pub(super) fn add_leg(builder: &mut SpanBuilder, points: &CleanPoints, leg: usize, ends: [Heading; 2]) {
    let [start, end] = points.leg(leg).map(|point| points.position(point));
    let chord = end - start;
    let [first, last] = ends.map(Heading::velocity);
    if runs_along(first, chord) && runs_along(last, chord) {
        return builder.line_to(end);
    }
    let curve = Cubic { start, terms: [first, chord * 3.0 - first * 2.0 - last, first + last - chord * 2.0] };
    let sample = |t, position, Heading { direction: forward, speed }| {
        if speed > MIN_SPEED { CurvePoint { t, position, forward, speed } } else { CurvePoint::on(&curve, t) }
    };
    builder.cover(&curve, &sample(0.0, start, ends[0]), &sample(1.0, end, ends[1]), SpanKind::Curve);
}

/// Whether a cubic with this end velocity can stay on its chord without turning back.
#[inline]
pub(super) fn runs_along(velocity: DVec3, chord: DVec3) -> bool {
    let along = velocity.dot(chord);
    let square = chord.length_squared();
    velocity.cross(chord).length_squared() < COLLINEAR_SQUARED * square * square
        && (0.0..=3.0 * square).contains(&along)
}

fn straight_runs(spans: &[Span]) -> Vec<Interval> {
    spans
        .chunk_by(|a, b| a.kind() == b.kind() && b.continuity() != Continuity::Kink)
        .filter(|run| run[0].kind() == SpanKind::Straight)
        .map(|run| Interval::new(run[0].start, run[run.len() - 1].end()))
        .collect()
}
