//! The curves that round a corner between two straight legs.

use glam::DVec3;

use super::builder::Curve;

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
