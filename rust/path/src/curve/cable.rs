//! A simulated cable: from each point to the next, a clamped quadratic B-spline.

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use super::Traced;
use super::builder::{Curve, SpanBuilder};
use crate::ends::End;
use crate::limits::Budget;
use crate::points::{CableShape, CleanPoints};
use crate::problem::Result;

/// The cosine of 60 degrees. Spans that leave a point closer together are rounded over it.
const NARROW_COS: f32 = 0.5;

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
    let inner_of = |leg: usize| cable.spans.get(points.leg_ends(leg)[0]).map_or(&[][..], Vec::as_slice);
    let mut anchors = vec![0.0];
    for leg in 0..points.legs() {
        let [mut from, end] = points.leg(leg).map(|point| points.position(point));
        let mut inner = Cow::Borrowed(inner_of(leg));
        for (side, other) in End::BOTH.into_iter().zip(points.legs_beside(leg)) {
            let beyond = other.and_then(|other| side.pick(inner_of(other).last(), inner_of(other).first()));
            if let Some((&own, &beyond)) = side.pick(inner.first(), inner.last()).zip(beyond)
                && let Some(eased) = over_a_saddle(side.pick(from, end).as_vec3(), own, beyond)
            {
                let index = side.index_in(&inner);
                inner.to_mut()[index] = eased;
            }
        }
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

/// A span's nearest control point, moved so that it runs on smoothly into the next span. None if a mitre will do.
fn over_a_saddle(pin: Vec3, own: Vec3, beyond: Vec3) -> Option<Vec3> {
    let [out, back] = [own, beyond].map(|control| (control - pin).normalize_or_zero());
    let across = (out - back).try_normalize().filter(|_| out.dot(back) > NARROW_COS)?;
    Some(pin + across * (0.5 * own.distance(pin)))
}
