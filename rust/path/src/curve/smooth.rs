//! A curve through every point whose curvature never jumps (Yuksel, "A Class of C2 Interpolating Splines", 2020).
//!
//! Each point is the vertex of a parabola through its neighbours. A leg blends the parabolas of its two ends.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::builder::{Curve, CurvePoint, SpanBuilder};
use super::cubics::{self, Legs, runs_along};
use super::headings::Heading;
use super::span::SpanKind;
use crate::points::CleanPoints;

/// A span's curvature is linear, so it takes this many to follow a leg's closely.
const SPANS_IN_A_LEG: u32 = 16;

struct Blend {
    start: DVec3,
    chord: DVec3,
    /// Each parabola leaves the chord by t(1 - t) times this.
    bulges: [DVec3; 2],
}

impl Curve for Blend {
    const NEEDS_EVEN_SPEED: bool = true;

    fn position(&self, t: f64) -> DVec3 {
        self.start + self.chord * t + self.bulges[0].lerp(self.bulges[1], 0.5 - 0.5 * (PI * t).cos()) * (t * (1.0 - t))
    }

    fn velocity(&self, t: f64) -> DVec3 {
        let [first, second] = self.bulges;
        let (sin, cos) = (PI * t).sin_cos();
        self.chord
            + first.lerp(second, 0.5 - 0.5 * cos) * (1.0 - 2.0 * t)
            + (second - first) * (0.5 * PI * sin * t * (1.0 - t))
    }
}

/// The headings of each leg's parabolas. An open path has no curvature at its ends.
pub(super) fn headings(points: &CleanPoints) -> impl Fn(usize) -> [Heading; 2] {
    let velocities_at = |point: usize| {
        let (before, after) = match (points.closed, point) {
            (false, 0) => return [points.chord(0); 2],
            (false, _) if point == points.legs() => return [points.chord(point - 1); 2],
            _ => (points.chord((point + points.len() - 1) % points.len()), points.chord(point)),
        };
        let t = vertex_parameter(before, after);
        let velocity = before * ((1.0 - t) / t) + after * (t / (1.0 - t));
        [velocity * t, velocity * (1.0 - t)]
    };
    let velocities: Vec<[DVec3; 2]> = (0..points.len()).map(velocities_at).collect();
    move |leg| [velocities[leg][1], velocities[points.leg(leg)[1]][0]].map(Heading::of)
}

/// The parameter at which a parabola through three points must pass the middle one to have its vertex there.
/// Found by bisection.
fn vertex_parameter(before: DVec3, after: DVec3) -> f64 {
    let first = before.length_squared();
    let both = before.dot(after);
    let second = after.length_squared();
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let t = f64::midpoint(low, high);
        let s = 1.0 - t;
        // Velocity dot acceleration changes sign at the vertex.
        let is_past = second * t * t * t + both * t * s * (s - t) > first * s * s * s;
        if is_past { high = t } else { low = t }
    }
    f64::midpoint(low, high)
}

pub(super) fn add_legs(builder: &mut SpanBuilder, legs: &Legs, anchors: &mut Vec<f64>) {
    legs.add_each(builder, anchors, add_leg);
}

/// With both its handles set, a leg is the Bezier that they draw.
fn add_leg(builder: &mut SpanBuilder, points: &CleanPoints, leg: usize, ends: [Heading; 2]) {
    let chord = points.chord(leg);
    let [first, last] = ends.map(Heading::velocity);
    if !points.leg_handles(leg).contains(&Vec3::ZERO) || runs_along(first, chord) && runs_along(last, chord) {
        return cubics::add_leg(builder, points, leg, ends);
    }
    let curve = Blend { start: points.position(leg), chord, bulges: [first - chord, chord - last] };
    let mut from = CurvePoint::on(&curve, 0.0);
    for step in 1..=SPANS_IN_A_LEG {
        let to = CurvePoint::on(&curve, f64::from(step) / f64::from(SPANS_IN_A_LEG));
        builder.cover(&curve, &from, &to, SpanKind::Curve);
        from = to;
    }
}
