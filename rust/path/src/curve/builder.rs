//! Flattens lines and curves into spans by adaptive subdivision, and measures their arc length.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::{DVec3, Vec3A};

use super::span::{Continuity, Span, SpanKind};
use super::span_block::SpanBlock;
use crate::ends::End;
use crate::points::{precision, wide_precision};
use crate::wide::{DoubleVectors, Doubles, Floats, LANES, Vectors, narrowed, widened};

/// The cosine of 8 degrees: the most that a span's end tangents may differ from its chord.
pub(super) const GENTLE_COS: f64 = 0.990_268;
/// Stops the subdivision at a cusp, where no piece is ever flat enough.
const MAX_HALVINGS: u32 = 9;
/// In radians: directions closer than this differ only by rounding, and make no kink.
const MIN_KINK_ANGLE: f32 = 1e-4;
/// A step is a straight span if the cosine between its chord and an end tangent is no more than this.
const MIN_STEP_COS: f32 = 0.1;
/// In metres for each unit of `t`: below this speed, a velocity has no reliable direction.
pub(super) const MIN_SPEED: f64 = 1e-12;
/// In units of `t`: how far from a stationary point its direction is sampled instead.
const TANGENT_NUDGE: f64 = 1e-6;
/// The error that uneven speed may cause in a span, as a fraction of its length.
pub(super) const RELATIVE_SPEED_ERROR: f64 = 2e-3;
/// In metres: caps the error that uneven speed may cause in a long span.
pub(super) const MAX_SPEED_ERROR: f64 = 1e-2;
/// How far the inner nodes of four-point Gauss-Lobatto quadrature are from the ends of a unit interval.
pub(super) const LOBATTO_NODE: f64 = 0.276_393_202_250_021;

/// A parametric curve, with `t` from 0 to 1.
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
        let velocity = curve.velocity(t);
        let speed = curve.speed(t);
        let forward = if speed > MIN_SPEED {
            velocity * speed.recip()
        } else {
            // A zero-length handle stops the curve, but it still has a direction close by.
            curve.velocity(t + (0.5 - t).signum() * TANGENT_NUDGE).normalize_or_zero()
        };
        Self { t, position: curve.position(t), forward, speed }
    }
}

/// What `SpanBuilder::push` is given, for a block of spans.
#[derive(Clone, Copy)]
pub(super) struct NewSpans<S: Simd> {
    pub to: DoubleVectors<S>,
    pub forward: [Vectors<S>; 2],
    pub length: Doubles<S>,
    up: [Vectors<S>; 2],
    twist: Floats<S>,
}

impl<S: Simd> NewSpans<S> {
    #[inline(always)]
    pub fn without_frames(to: DoubleVectors<S>, forward: [Vectors<S>; 2], length: Doubles<S>) -> Self {
        let zero = Floats::splat(length.token(), 0.0);
        Self { to, forward, length, up: [Vectors::new(zero, zero, zero); 2], twist: zero }
    }
}

pub(crate) struct SpanBuilder {
    pub spans: Vec<Span>,
    pub distance: f64,
    position: DVec3,
    forward: Vec3A,
    /// The next span starts on a step, and so gets a ring.
    pub(super) at_step: bool,
    /// Scratch space for `follow`, kept to reuse its allocation.
    samples: Vec<CurvePoint>,
}

impl SpanBuilder {
    pub fn new(start: DVec3, expected_spans: usize) -> Self {
        Self {
            spans: Vec::with_capacity(expected_spans),
            distance: 0.0,
            position: start,
            forward: Vec3A::ZERO,
            at_step: false,
            samples: Vec::new(),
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

    /// Adds one span with a ring at each end and the given end tangents, or a straight one if they are far from its
    /// chord. Returns the span, unless the step is too short to have one.
    pub fn step_to(&mut self, to: DVec3, forward: [Vec3A; 2]) -> Option<&mut Span> {
        let chord = to - self.position;
        let count = self.spans.len();
        let direction = chord.normalize_or_zero().as_vec3a();
        let forward =
            if forward.iter().all(|forward| forward.dot(direction) > MIN_STEP_COS) { forward } else { [direction; 2] };
        let [a, b] = forward.map(|forward| forward - direction);
        // How much longer the Hermite cubic is than its chord, to second order in the tangents' deviations.
        let excess = (2.0 * (a.length_squared() + b.length_squared()) - a.dot(b)) / 30.0;
        self.at_step = true;
        self.push(to, forward, chord.length() * (1.0 + f64::from(excess)), SpanKind::Stepped);
        self.spans.get_mut(count)
    }

    /// As `step_to` for each lane, with the spans' frames. False, and nothing is added, if any step would be straight or
    /// is too short.
    #[inline(always)]
    pub fn step_through<S: Simd>(
        &mut self,
        simd: S,
        to: DoubleVectors<S>,
        forward: [Vectors<S>; 2],
        up: [Vectors<S>; 2],
        twist: Floats<S>,
    ) -> bool {
        let chord = to - to.of_lane_before(DoubleVectors::splat_double(simd, self.position));
        let chord_length = chord.length_squared().sqrt();
        let direction = (chord * chord_length.recip()).narrowed();
        let is_gentle =
            forward[0].dot(direction).simd_gt(MIN_STEP_COS) & forward[1].dot(direction).simd_gt(MIN_STEP_COS);
        let (a, b) = (forward[0] - direction, forward[1] - direction);
        let excess = ((a.length_squared() + b.length_squared()) * 2.0 - a.dot(b)) / 30.0;
        let length = chord_length * (widened(excess) + 1.0);
        is_gentle.all_true()
            && self.push_block(simd, &NewSpans { to, forward, length, up, twist }, LANES, SpanKind::Stepped)
    }

    /// Follows `curve` from 0 to 1. With `steps`, rings go at that many even steps of its parameter.
    #[inline(always)]
    pub(super) fn follow(&mut self, curve: &impl Curve, steps: Option<usize>) {
        let kind = if steps.is_some() { SpanKind::Stepped } else { SpanKind::Curve };
        let count = steps.unwrap_or(1);
        // Sample first: a loop this short lets the processor overlap the square roots.
        let mut samples = std::mem::take(&mut self.samples);
        samples.clear();
        samples.extend((0..count + 1).map(|step| CurvePoint::on(curve, step as f64 / count as f64)));
        for [from, to] in samples.array_windows() {
            self.at_step |= steps.is_some();
            self.cover(curve, from, to, kind);
        }
        self.samples = samples;
        self.at_step |= steps.is_some();
    }

    /// Follows `curve` between two of its points, halving until each piece is flat enough for a span.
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

    /// Adds the piece as one span. False if the piece must be subdivided instead.
    #[inline(always)]
    fn try_span<C: Curve>(&mut self, curve: &C, from: &CurvePoint, to: &CurvePoint, kind: SpanKind) -> bool {
        // Arc length by four-point Gauss-Lobatto quadrature, which reuses the speeds at the ends.
        let range = to.t - from.t;
        let inner = [curve.speed(from.t + range * LOBATTO_NODE), curve.speed(to.t - range * LOBATTO_NODE)];
        let length = range * (from.speed + to.speed + 5.0 * (inner[0] + inner[1])) * (1.0 / 12.0);
        let chord = to.position - self.position;
        let chord_squared = chord.length_squared();
        let along = from.forward.dot(chord).min(to.forward.dot(chord));
        if along * along.abs() < GENTLE_COS * GENTLE_COS * chord_squared
            || chord_squared < GENTLE_COS * GENTLE_COS * length * length
        {
            return length <= precision(to.position);
        }
        if C::NEEDS_EVEN_SPEED {
            let unevenness = ((from.speed - inner[1]).abs()).max((to.speed - inner[0]).abs()) * range;
            // The span strays by about an eighth of deflection times unevenness.
            let deflection_squared = chord_squared - along * along;
            let allowed = (RELATIVE_SPEED_ERROR * length).min(MAX_SPEED_ERROR);
            if deflection_squared * unevenness * unevenness > allowed * allowed * chord_squared {
                return false;
            }
        }
        self.push(to.position, [from.forward.as_vec3a(), to.forward.as_vec3a()], length, kind);
        true
    }

    /// A span too short for a mesh to hold is left to the next one to cover.
    #[inline(always)]
    pub(super) fn push(&mut self, to: DVec3, forward: [Vec3A; 2], length: f64, kind: SpanKind) {
        if length <= precision(to) {
            return;
        }
        let mut span = Span::new(self.distance, length, [self.position, to], forward, kind);
        span.set_continuity(continuity_between(self.forward, forward[End::Start], self.at_step));
        self.spans.push(span);
        self.distance += length;
        self.position = to;
        self.forward = forward[End::End];
        self.at_step = false;
    }

    /// As `push` for each of the first `count` lanes. Each `Stepped` span starts a step. False, and nothing is added, if
    /// any is too short.
    #[inline(always)]
    pub(super) fn push_block<S: Simd>(&mut self, simd: S, block: &NewSpans<S>, count: usize, kind: SpanKind) -> bool {
        let NewSpans { to, forward, length, up, twist } = *block;
        let own_lanes = (1 << count) - 1;
        if length.simd_gt(wide_precision(to)).to_bitmask() & own_lanes != own_lanes {
            return false;
        }
        let from = to.of_lane_before(DoubleVectors::splat_double(simd, self.position));
        let turn = forward[End::End].of_lane_before(Vectors::splat(simd, self.forward)) - forward[End::Start];
        let is_kink = turn.length_squared().simd_gt(MIN_KINK_ANGLE * MIN_KINK_ANGLE);
        let no_kink = if kind == SpanKind::Stepped { Continuity::Step } else { Continuity::Smooth };
        let continuity =
            is_kink.select(u32x8::splat(simd, Continuity::Kink as u32), u32x8::splat(simd, no_kink as u32));
        let zero = Floats::splat(simd, 0.0);
        let mut curve_turn = zero;
        if kind == SpanKind::Curve {
            let (chord, length) = ((to - from).narrowed(), narrowed(length));
            let (a, b) = (forward[End::Start] * length - chord, forward[End::End] * length - chord);
            let peak = (a + a + b).length_squared().max((a + b + b).length_squared()).sqrt();
            curve_turn = peak * (Floats::splat(simd, 2.0) / length);
        }
        let first = self.spans.len();
        // The starts are set below.
        let (start, flags) = (Doubles::splat(simd, 0.0), continuity | kind as u32);
        SpanBlock { simd, start, length, from, to, forward, curve_turn, flags, up, twist, kink_roll: zero }
            .append_to(&mut self.spans, count);
        // Summed one by one, so that each span starts exactly where the one before ends.
        let mut distance = self.distance;
        for span in &mut self.spans[first..] {
            span.start = distance;
            distance += span.length;
        }
        let last = &self.spans[first + count - 1];
        (self.distance, self.position, self.forward) = (distance, last.to, last.forward(End::End));
        true
    }

    pub fn finish(mut self, closed: bool) -> Vec<Span> {
        if let Some(first) = self.spans.first_mut() {
            let from = first.from;
            let at_seam = continuity_between(self.forward, first.forward(End::Start), true);
            first.set_continuity(if closed { at_seam } else { Continuity::Step });
            if closed && let Some(last) = self.spans.last_mut() {
                last.to = from;
            }
        }
        self.spans
    }
}

#[inline]
fn continuity_between(before: Vec3A, after: Vec3A, at_step: bool) -> Continuity {
    if before.distance_squared(after) > MIN_KINK_ANGLE * MIN_KINK_ANGLE {
        Continuity::Kink
    } else if at_step {
        Continuity::Step
    } else {
        Continuity::Smooth
    }
}
