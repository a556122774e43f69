//! Measures lines and curves into spans.

use glam::{DVec3, Vec3A};

use super::span::{Continuity, Span, SpanKind};
use crate::ends::End;
use crate::points::precision;

/// The cosine of 8 degrees: how far a span's ends may point from its chord.
const GENTLE: f64 = 0.990_268;
/// Ends the halving at a cusp, where no piece is gentle.
const MAX_HALVINGS: u32 = 9;
/// Directions closer than this, in radians, differ only by rounding.
const KINK: f32 = 1e-4;

pub(super) trait Curve {
    /// Whether uneven speed bends the curve away from a span's cubic enough to matter.
    const NEEDS_EVEN_SPEED: bool = false;

    fn position(&self, t: f64) -> DVec3;
    fn velocity(&self, t: f64) -> DVec3;

    #[inline]
    fn speed(&self, t: f64) -> f64 {
        self.velocity(t).length()
    }
}

#[derive(Clone, Copy)]
pub(super) struct CurvePoint {
    pub t: f64,
    pub position: DVec3,
    pub forward: DVec3,
    pub speed: f64,
}

impl CurvePoint {
    #[inline(always)]
    pub fn on(curve: &impl Curve, t: f64) -> Self {
        let (velocity, speed) = (curve.velocity(t), curve.speed(t));
        let forward = if speed > 1e-12 {
            velocity * speed.recip()
        } else {
            // A zero-length handle stops the curve, but it still has a direction close by.
            curve.velocity(t + (0.5 - t).signum() * 1e-6).normalize_or_zero()
        };
        Self { t, position: curve.position(t), forward, speed }
    }
}

pub(crate) struct SpanBuilder {
    pub spans: Vec<Span>,
    pub distance: f64,
    position: DVec3,
    forward: Vec3A,
    at_step: bool,
    /// Kept only for its allocation.
    marks: Vec<CurvePoint>,
}

impl SpanBuilder {
    pub fn new(start: DVec3, expected_spans: usize) -> Self {
        Self {
            spans: Vec::with_capacity(expected_spans),
            distance: 0.0,
            position: start,
            forward: Vec3A::ZERO,
            at_step: false,
            marks: Vec::new(),
        }
    }

    #[inline]
    pub fn line_to(&mut self, to: DVec3) {
        let chord = to - self.position;
        let length = chord.length();
        self.line_along(to, chord * length.recip(), length);
    }

    /// For a caller that knows the direction, which a short line's rounded ends would blur.
    #[inline(always)]
    pub fn line_along(&mut self, to: DVec3, direction: DVec3, length: f64) {
        self.push(to, [direction.as_vec3a(); 2], length, SpanKind::Straight);
    }

    /// One step, with a ring at each end, between known directions. It is straight if they do not
    /// suit its chord. Returns its span, unless it is too short to have one.
    pub fn step_to(&mut self, to: DVec3, forward: [Vec3A; 2]) -> Option<&mut Span> {
        let (chord, count) = (to - self.position, self.spans.len());
        let direction = chord.normalize_or_zero().as_vec3a();
        let forward = if forward.iter().all(|forward| forward.dot(direction) > 0.1) { forward } else { [direction; 2] };
        let [a, b] = forward.map(|forward| forward - direction);
        let slack = (2.0 * (a.length_squared() + b.length_squared()) - a.dot(b)) / 30.0;
        self.at_step = true;
        self.push(to, forward, chord.length() * (1.0 + f64::from(slack)), SpanKind::Stepped);
        self.spans.get_mut(count)
    }

    /// Follows `curve` from 0 to 1. With `steps`, rings go at that many even steps of its parameter.
    #[inline(always)]
    pub(super) fn follow(&mut self, curve: &impl Curve, steps: Option<usize>) {
        let (kind, count) = steps.map_or((SpanKind::Curve, 1), |steps| (SpanKind::Stepped, steps));
        // All the marks first: a loop this short lets the processor overlap their square roots.
        let mut marks = std::mem::take(&mut self.marks);
        marks.clear();
        marks.extend((0..count + 1).map(|step| CurvePoint::on(curve, step as f64 / count as f64)));
        for [from, to] in marks.array_windows() {
            self.at_step |= steps.is_some();
            self.cover(curve, from, to, kind);
        }
        self.marks = marks;
        self.at_step |= steps.is_some();
    }

    /// Follows `curve` between two of its marks.
    #[inline(always)]
    pub(super) fn cover(&mut self, curve: &impl Curve, from: &CurvePoint, to: &CurvePoint, kind: SpanKind) {
        if !self.try_span(curve, from, to, kind) {
            self.halve(curve, from, to, kind, MAX_HALVINGS);
        }
    }

    #[inline(never)]
    fn halve(&mut self, curve: &impl Curve, from: &CurvePoint, to: &CurvePoint, kind: SpanKind, halvings: u32) {
        if halvings == 0 {
            return self.line_to(to.position);
        }
        let middle = CurvePoint::on(curve, 0.5 * (from.t + to.t));
        for (from, to) in [(from, &middle), (&middle, to)] {
            if !self.try_span(curve, from, to, kind) {
                self.halve(curve, from, to, kind, halvings - 1);
            }
        }
    }

    #[inline(always)]
    fn try_span<C: Curve>(&mut self, curve: &C, from: &CurvePoint, to: &CurvePoint, kind: SpanKind) -> bool {
        // Four-point Gauss-Lobatto, which reuses the speeds at the ends.
        const INNER: f64 = 0.276_393_202_250_021;
        let range = to.t - from.t;
        let inner = [curve.speed(from.t + range * INNER), curve.speed(to.t - range * INNER)];
        let length = range * (from.speed + to.speed + 5.0 * (inner[0] + inner[1])) * (1.0 / 12.0);
        let chord = to.position - self.position;
        let chord_squared = chord.length_squared();
        let along = from.forward.dot(chord).min(to.forward.dot(chord));
        if along * along.abs() < GENTLE * GENTLE * chord_squared || chord_squared < GENTLE * GENTLE * length * length {
            return length <= precision(to.position);
        }
        if C::NEEDS_EVEN_SPEED {
            let unevenness = ((from.speed - inner[1]).abs()).max((to.speed - inner[0]).abs()) * range;
            // The span strays by about an eighth of deflection times unevenness.
            let deflection_squared = chord_squared - along * along;
            let allowed = (2e-3 * length).min(1e-2);
            if deflection_squared * unevenness * unevenness > allowed * allowed * chord_squared {
                return false;
            }
        }
        self.push(to.position, [from.forward.as_vec3a(), to.forward.as_vec3a()], length, kind);
        true
    }

    /// A span too short for a mesh to hold is left to the next one to cover.
    #[inline(always)]
    fn push(&mut self, to: DVec3, forward: [Vec3A; 2], length: f64, kind: SpanKind) {
        if length <= precision(to) {
            return;
        }
        let continuity = continuity_between(self.forward, forward[End::Start], self.at_step);
        self.spans.push(Span {
            start: self.distance,
            length,
            from: self.position,
            to,
            forward,
            up: [Vec3A::Y; 2],
            twist: 0.0,
            kink_roll: 0.0,
            kind,
            continuity,
            level: false,
        });
        self.distance += length;
        self.position = to;
        self.forward = forward[End::End];
        self.at_step = false;
    }

    pub fn finish(mut self, closed: bool) -> Vec<Span> {
        if let Some(&Span { from, forward, .. }) = self.spans.first() {
            self.spans[0].continuity =
                if closed { continuity_between(self.forward, forward[End::Start], true) } else { Continuity::Step };
            if let Some(last) = self.spans.last_mut().filter(|_| closed) {
                last.to = from;
            }
        }
        self.spans
    }
}

#[inline]
fn continuity_between(before: Vec3A, after: Vec3A, at_step: bool) -> Continuity {
    if before.distance_squared(after) > KINK * KINK {
        Continuity::Kink
    } else if at_step {
        Continuity::Step
    } else {
        Continuity::Smooth
    }
}
