//! The curves that round a corner between two straight legs.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::DVec3;

use super::builder::{Curve, CurvePoint, SpanBuilder};
use super::pieces::{CurvePoints, Pieces, WideCurve};
use super::span::SpanKind;
use crate::wide::{DoubleVectors, Doubles, LANES};

/// A quadratic Bezier whose middle control point is the corner.
pub(super) struct Quadratic {
    pub handle: DVec3,
    /// From the start to the corner.
    pub before: DVec3,
    /// From the corner to the end.
    pub after: DVec3,
    /// The length of both `before` and `after`.
    pub setback: f64,
    /// The cosine of the turn.
    pub cos: f64,
}

impl Curve for Quadratic {
    #[inline]
    fn position(&self, t: f64) -> DVec3 {
        self.handle + self.after * (t * t) - self.before * ((1.0 - t) * (1.0 - t))
    }

    #[inline]
    fn velocity(&self, t: f64) -> DVec3 {
        self.after * (2.0 * t) + self.before * (2.0 - 2.0 * t)
    }

    #[inline]
    fn speed(&self, t: f64) -> f64 {
        2.0 * self.setback * (1.0 - 2.0 * (1.0 - self.cos) * t * (1.0 - t)).sqrt()
    }
}

impl<S: Simd> WideCurve<S> for Quadratic {
    const NEEDS_EVEN_SPEED: bool = false;

    #[inline(always)]
    fn speed(&self, t: Doubles<S>) -> Doubles<S> {
        (t * (2.0 * (1.0 - self.cos)) * (t - 1.0) + 1.0).sqrt() * (2.0 * self.setback)
    }
}

impl Quadratic {
    /// As `SpanBuilder::follow`, a block of steps at a time.
    #[inline(always)]
    pub fn add_steps<S: Simd>(&self, simd: S, builder: &mut SpanBuilder, steps: usize) {
        let lanes = Doubles::from_fn(simd, |lane| lane as f64);
        for first in (0..steps).step_by(LANES) {
            let from = self.points(simd, (lanes + first as f64) / steps as f64);
            let to = self.points(simd, (lanes + (first + 1) as f64) / steps as f64);
            let count = (steps - first).min(LANES);
            if !Pieces::measure(self, &from, &to).add(simd, builder, count, SpanKind::Stepped) {
                self.cover_steps(builder, first..first + count, steps);
            }
        }
        builder.at_step = true;
    }

    #[inline(never)]
    fn cover_steps(&self, builder: &mut SpanBuilder, range: Range<usize>, steps: usize) {
        let point = |step: usize| CurvePoint::on(self, step as f64 / steps as f64);
        let mut from = point(range.start);
        for step in range {
            let to = point(step + 1);
            builder.at_step = true;
            builder.cover(self, &from, &to, SpanKind::Stepped);
            from = to;
        }
    }

    #[inline(always)]
    fn points<S: Simd>(&self, simd: S, t: Doubles<S>) -> CurvePoints<S> {
        let before = DoubleVectors::splat_double(simd, self.before);
        let after = DoubleVectors::splat_double(simd, self.after);
        let (rest, speed) = (-t + 1.0, WideCurve::speed(self, t));
        let position = DoubleVectors::splat_double(simd, self.handle) + after * (t * t) - before * (rest * rest);
        CurvePoints { t, position, forward: (after * (t * 2.0) + before * (rest * 2.0)) * speed.recip(), speed }
    }
}

/// A circular arc.
pub(super) struct Arc {
    pub start: DVec3,
    /// The tangent at the start, one radius long.
    pub ahead: DVec3,
    /// From the start to the centre.
    pub inward: DVec3,
    pub angle: f64,
    pub length: f64,
}

impl Curve for Arc {
    fn position(&self, t: f64) -> DVec3 {
        let (sin, cos) = (t * self.angle).sin_cos();
        self.start + self.ahead * sin + self.inward * (1.0 - cos)
    }

    fn velocity(&self, t: f64) -> DVec3 {
        let (sin, cos) = (t * self.angle).sin_cos();
        (self.ahead * cos + self.inward * sin) * self.angle
    }

    fn speed(&self, _t: f64) -> f64 {
        self.length
    }
}
