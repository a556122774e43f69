//! The one kind of piece that every path is measured into.

use glam::{DVec3, Vec3A};

use super::rotation::{level_up, rolled, transported};
use crate::bounds::Bounds;
use crate::ends::End;
use crate::points::precision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpanKind {
    Straight,
    /// Gets as many rings as the tolerance needs.
    Curve,
    /// Gets a ring at each `Continuity::Step`, and no others.
    Stepped,
}

/// How a span meets the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuity {
    /// The tangent is continuous.
    Smooth,
    /// The tangent is continuous, and a stepped curve has a ring here.
    Step,
    /// The tangent jumps.
    Kink,
}

/// A line, or a piece of curve so gentle that the cubic Hermite curve between its ends, parameterised by arc length,
/// can replace it. Finding a place by distance therefore needs no iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The distance along the path at which the span starts.
    pub start: f64,
    pub length: f64,
    pub from: DVec3,
    pub to: DVec3,
    pub forward: [Vec3A; 2],
    pub up: [Vec3A; 2],
    /// Roll from start to end, beyond parallel transport.
    pub twist: f32,
    /// Roll gained at once in the kink where this span starts.
    pub(crate) kink_roll: f32,
    pub kind: SpanKind,
    pub continuity: Continuity,
    /// The side axis is horizontal all along.
    pub level: bool,
}

/// A span's cubic, as its chord and how far the velocity at each end differs from the chord.
struct Hermite {
    chord: Vec3A,
    a: Vec3A,
    b: Vec3A,
}

impl Span {
    #[inline]
    pub fn end(&self) -> f64 {
        self.start + self.length
    }

    #[inline]
    pub fn fraction(&self, distance: f64) -> f64 {
        if distance <= self.start {
            0.0
        } else if distance >= self.end() {
            1.0
        } else {
            (distance - self.start) / self.length
        }
    }

    #[inline]
    fn hermite(&self) -> Hermite {
        let chord = (self.to - self.from).as_vec3a();
        let length = self.length as f32;
        Hermite { chord, a: self.forward[End::Start] * length - chord, b: self.forward[End::End] * length - chord }
    }

    #[inline(always)]
    pub fn position(&self, fraction: f64) -> DVec3 {
        let on_chord = self.from + (self.to - self.from) * fraction;
        if self.kind == SpanKind::Straight {
            return on_chord;
        }
        let Hermite { a, b, .. } = self.hermite();
        let u = fraction as f32;
        on_chord + ((a * (1.0 - u) - b * u) * (u * (1.0 - u))).as_dvec3()
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let Hermite { a, b, .. } = self.hermite();
        let rounding = precision(self.from.abs().max(self.to.abs())) as f32;
        Bounds::around(self.from.as_vec3a(), self.to.as_vec3a(), 0.25 * a.abs().max(b.abs()).max_element() + rounding)
    }

    /// Position, forward and up.
    #[inline(always)]
    pub fn pose(&self, fraction: f64) -> (DVec3, Vec3A, Vec3A) {
        if fraction == 0.0 {
            return (self.from, self.forward[End::Start], self.up[End::Start]);
        }
        if fraction == 1.0 {
            return (self.to, self.forward[End::End], self.up[End::End]);
        }
        let u = fraction as f32;
        let velocity = if self.kind == SpanKind::Straight {
            self.forward[End::Start]
        } else {
            let Hermite { chord, a, b } = self.hermite();
            chord + a * ((1.0 - u) * (1.0 - 3.0 * u)) - b * (u * (2.0 - 3.0 * u))
        };
        let forward =
            if self.kind == SpanKind::Straight { velocity } else { velocity.normalize_or(self.forward[End::Start]) };
        let up = if self.level {
            level_up(velocity) * self.up[End::Start].y.signum()
        } else {
            rolled(transported(self.up[End::Start], self.forward[End::Start], forward), forward, self.twist * u)
        };
        (self.position(fraction), forward, up)
    }

    /// The curvature vector, which points to the bend's centre and is one over its radius long.
    pub fn curvature(&self, fraction: f64) -> Vec3A {
        if self.kind == SpanKind::Straight {
            return Vec3A::ZERO;
        }
        let Hermite { a, b, .. } = self.hermite();
        let u = fraction as f32;
        (a * (6.0 * u - 4.0) + b * (6.0 * u - 2.0)) / (self.length * self.length) as f32
    }

    /// The magnitude of the curvature, corrected to match the span's true turn, so that an arc's is exact.
    pub(crate) fn bend(&self, fraction: f64) -> f32 {
        let (inward, gap) = (self.forward[End::End] - self.forward[End::Start]).normalize_and_length();
        let mean = inward * (2.0 * (0.5 * gap).min(1.0).asin() / self.length as f32);
        let change = (self.curvature(1.0) - self.curvature(0.0)).reject_from_normalized(self.pose(0.5).1);
        (mean + change * (fraction as f32 - 0.5)).length()
    }

    /// The angle that the span would turn if all of it bent as hard as its tightest part.
    #[inline]
    pub fn peak_turn(&self) -> f32 {
        if self.kind == SpanKind::Straight {
            return 0.0;
        }
        let Hermite { a, b, .. } = self.hermite();
        (a + a + b).length_squared().max((a + b + b).length_squared()).sqrt() * (2.0 / self.length as f32)
    }
}
