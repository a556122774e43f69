//! The one kind of piece that every path is measured into.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec3A, Vec4};

use super::rotation::{level_up, rolled, transported};
use crate::bounds::Bounds;
use crate::ends::End;
use crate::points::precision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpanKind {
    Straight = 0,
    /// Gets as many rings as the tolerance needs.
    Curve = 1,
    /// Gets a ring at each `Continuity::Step`, and no others.
    Stepped = 2,
}

/// How a span meets the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuity {
    /// The tangent is continuous.
    Smooth = 0,
    /// The tangent is continuous, and a stepped curve has a ring here.
    Step = 4,
    /// The tangent jumps.
    Kink = 8,
}

/// A line, or a piece of curve so gentle that the cubic Hermite curve between its ends, parameterised by arc length,
/// can replace it. Finding a place by distance therefore needs no iteration.
///
/// The fields are in the order of `SpanRows`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// The distance along the path at which the span starts.
    pub start: f64,
    pub length: f64,
    pub from: DVec3,
    pub to: DVec3,

    forward: [Vec3; 2],
    /// The `peak_turn` of a `Curve`, which every layer needs. Zero for other kinds.
    pub(crate) curve_turn: f32,
    /// The sum of its `SpanKind`, its `Continuity` and `LEVEL`.
    flags: u32,

    up: [Vec3; 2],
    /// Roll from start to end, beyond parallel transport.
    pub twist: f32,
    /// Roll gained at once in the kink where this span starts.
    pub(crate) kink_roll: f32,
}

pub(super) const KIND_FLAGS: u32 = SpanKind::Curve as u32 | SpanKind::Stepped as u32;
pub(super) const CONTINUITY_FLAGS: u32 = Continuity::Step as u32 | Continuity::Kink as u32;
pub(super) const LEVEL: u32 = 16;

/// A span's cubic, as its chord and how far the velocity at each end differs from the chord.
struct Hermite {
    chord: Vec3A,
    a: Vec3A,
    b: Vec3A,
}

impl Span {
    /// A span that has no frames yet.
    #[inline(always)]
    pub(super) fn new(start: f64, length: f64, [from, to]: [DVec3; 2], forward: [Vec3A; 2], kind: SpanKind) -> Self {
        let forward = forward.map(Vec3::from);
        let mut span = Self { start, length, from, to, forward, flags: kind as u32, ..Self::zeroed() };
        if kind == SpanKind::Curve {
            span.curve_turn = span.peak_turn();
        }
        span
    }

    #[inline(always)]
    pub fn forward(&self, end: End) -> Vec3A {
        self.vector(offset_of!(Self, forward), end)
    }

    #[inline(always)]
    pub fn up(&self, end: End) -> Vec3A {
        self.vector(offset_of!(Self, up), end)
    }

    /// One of a pair of vectors, in one load. That takes in the float after it, which a `Vec3A` ignores.
    #[inline(always)]
    fn vector(&self, pair_offset: usize, end: End) -> Vec3A {
        let floats: &[f32] = bytemuck::cast_slice(std::slice::from_ref(self));
        Vec3A::from_vec4(Vec4::from_slice(&floats[pair_offset / 4 + end.pick(0, 3)..]))
    }

    #[inline(always)]
    pub(crate) fn set_up(&mut self, end: End, up: Vec3A) {
        self.up[end] = up.into();
    }

    #[inline(always)]
    pub fn kind(&self) -> SpanKind {
        match self.flags & KIND_FLAGS {
            0 => SpanKind::Straight,
            1 => SpanKind::Curve,
            _ => SpanKind::Stepped,
        }
    }

    #[inline(always)]
    pub fn continuity(&self) -> Continuity {
        match self.flags & CONTINUITY_FLAGS {
            0 => Continuity::Smooth,
            4 => Continuity::Step,
            _ => Continuity::Kink,
        }
    }

    #[inline(always)]
    pub(super) fn set_continuity(&mut self, continuity: Continuity) {
        self.flags = self.flags & !CONTINUITY_FLAGS | continuity as u32;
    }

    /// Whether the side axis is horizontal all along.
    #[inline(always)]
    fn is_level(&self) -> bool {
        self.flags & LEVEL != 0
    }

    #[inline(always)]
    pub(crate) fn set_level(&mut self, is_level: bool) {
        self.flags = if is_level { self.flags | LEVEL } else { self.flags & !LEVEL };
    }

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
        Hermite { chord, a: self.forward(End::Start) * length - chord, b: self.forward(End::End) * length - chord }
    }

    #[inline(always)]
    pub fn position(&self, fraction: f64) -> DVec3 {
        let on_chord = self.from + (self.to - self.from) * fraction;
        if self.kind() == SpanKind::Straight {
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
            return (self.from, self.forward(End::Start), self.up(End::Start));
        }
        if fraction == 1.0 {
            return (self.to, self.forward(End::End), self.up(End::End));
        }
        let u = fraction as f32;
        let velocity = if self.kind() == SpanKind::Straight {
            self.forward(End::Start)
        } else {
            let Hermite { chord, a, b } = self.hermite();
            chord + a * ((1.0 - u) * (1.0 - 3.0 * u)) - b * (u * (2.0 - 3.0 * u))
        };
        let forward =
            if self.kind() == SpanKind::Straight { velocity } else { velocity.normalize_or(self.forward(End::Start)) };
        let up = if self.is_level() {
            level_up(velocity) * self.up(End::Start).y.signum()
        } else {
            rolled(transported(self.up(End::Start), self.forward(End::Start), forward), forward, self.twist * u)
        };
        (self.position(fraction), forward, up)
    }

    /// The curvature vector, which points to the bend's centre and is one over its radius long.
    pub fn curvature(&self, fraction: f64) -> Vec3A {
        if self.kind() == SpanKind::Straight {
            return Vec3A::ZERO;
        }
        let Hermite { a, b, .. } = self.hermite();
        let u = fraction as f32;
        (a * (6.0 * u - 4.0) + b * (6.0 * u - 2.0)) / (self.length * self.length) as f32
    }

    /// The magnitude of the curvature, corrected to match the span's true turn, so that an arc's is exact.
    pub(crate) fn bend(&self, fraction: f64) -> f32 {
        let (inward, gap) = (self.forward(End::End) - self.forward(End::Start)).normalize_and_length();
        let mean = inward * (2.0 * (0.5 * gap).min(1.0).asin() / self.length as f32);
        let change = (self.curvature(1.0) - self.curvature(0.0)).reject_from_normalized(self.pose(0.5).1);
        (mean + change * (fraction as f32 - 0.5)).length()
    }

    /// The angle that the span would turn if all of it bent as hard as its tightest part.
    #[inline]
    pub fn peak_turn(&self) -> f32 {
        if self.kind() == SpanKind::Straight {
            return 0.0;
        }
        let Hermite { a, b, .. } = self.hermite();
        (a + a + b).length_squared().max((a + b + b).length_squared()).sqrt() * (2.0 / self.length as f32)
    }
}
