//! A simulated cable: from each point to the next, a clamped quadratic B-spline.

use glam::DVec3;

use super::Traced;
use super::builder::{Curve, SpanBuilder};
use crate::limits::Budget;
use crate::points::{CableShape, CleanPoints};
use crate::problem::Result;

/// A quadratic Bezier, in powers of `t`.
struct Parabola([DVec3; 3]);

impl Curve for Parabola {
    #[inline]
    fn position(&self, t: f64) -> DVec3 {
        self.0[0] + (self.0[1] + self.0[2] * t) * t
    }

    #[inline]
    fn velocity(&self, t: f64) -> DVec3 {
        self.0[1] + self.0[2] * (2.0 * t)
    }
}

pub(super) fn trace(points: &CleanPoints, cable: &CableShape, budget: &Budget) -> Result<Traced> {
    let pieces: usize = cable.spans.iter().map(Vec::len).sum();
    budget.check(pieces as f64)?;
    let mut builder = SpanBuilder::new(points.position(0), 2 * pieces);
    let mut anchors = vec![0.0];
    for leg in 0..points.legs() {
        let [mut from, end] = points.leg(leg).map(|point| points.position(point));
        let inner = cable.spans.get(points.leg_ends(leg)[0]).map_or(&[][..], Vec::as_slice);
        for (index, control) in inner.iter().map(|control| control.as_dvec3()).enumerate() {
            let to = inner.get(index + 1).map_or(end, |next| control.midpoint(next.as_dvec3()));
            builder.follow(&Parabola([from, 2.0 * (control - from), from - 2.0 * control + to]), None);
            from = to;
        }
        if inner.is_empty() {
            builder.line_to(end);
        }
        anchors.push(builder.distance);
    }
    anchors.truncate(points.len());
    Ok(Traced { spans: builder.finish(points.closed), anchors, straights: Vec::new() })
}
