//! Measures a block of pieces of curve at once. `SpanBuilder::cover` is the scalar reference, and takes the blocks in
//! which a piece must be subdivided.

use fearless_simd::prelude::*;

use super::builder::{
    GENTLE_COS, LOBATTO_NODE, MAX_SPEED_ERROR, MIN_SPEED, NewSpans, RELATIVE_SPEED_ERROR, SpanBuilder,
};
use super::span::SpanKind;
use crate::wide::{DoubleVectors, Doubles};

/// A curve in each lane, as `Curve`.
pub(super) trait WideCurve<S: Simd> {
    const NEEDS_EVEN_SPEED: bool;

    fn speed(&self, t: Doubles<S>) -> Doubles<S>;
}

/// As `CurvePoint`.
#[derive(Clone, Copy)]
pub(super) struct CurvePoints<S: Simd> {
    pub t: Doubles<S>,
    pub position: DoubleVectors<S>,
    pub forward: DoubleVectors<S>,
    pub speed: Doubles<S>,
}

pub(super) struct Pieces<S: Simd> {
    /// A bit for each piece that is gentle enough to be one span.
    pub gentle_lanes: u64,
    spans: NewSpans<S>,
}

impl<S: Simd> Pieces<S> {
    #[inline(always)]
    pub fn measure<C: WideCurve<S>>(curve: &C, from: &CurvePoints<S>, to: &CurvePoints<S>) -> Self {
        let range = to.t - from.t;
        let inner = [curve.speed(from.t + range * LOBATTO_NODE), curve.speed(to.t - range * LOBATTO_NODE)];
        let length = range * (from.speed + to.speed + (inner[0] + inner[1]) * 5.0) * (1.0 / 12.0);
        let chord = to.position - from.position;
        let chord_squared = chord.length_squared();
        let along = from.forward.dot(chord).min(to.forward.dot(chord));
        let mut is_gentle = (along * along.abs()).simd_ge(chord_squared * (GENTLE_COS * GENTLE_COS))
            & chord_squared.simd_ge(length * (GENTLE_COS * GENTLE_COS) * length)
            & from.speed.min(to.speed).simd_gt(MIN_SPEED);
        if C::NEEDS_EVEN_SPEED {
            let unevenness = (from.speed - inner[1]).abs().max((to.speed - inner[0]).abs()) * range;
            let allowed = (length * RELATIVE_SPEED_ERROR).min(MAX_SPEED_ERROR);
            let deflection_squared = chord_squared - along * along;
            is_gentle &= (deflection_squared * unevenness * unevenness).simd_le(allowed * allowed * chord_squared);
        }
        let spans = NewSpans::without_frames(to.position, [from.forward.narrowed(), to.forward.narrowed()], length);
        Self { gentle_lanes: is_gentle.to_bitmask(), spans }
    }

    /// Adds the first `count` pieces as one span each. False, and nothing is added, if any cannot be one.
    #[inline(always)]
    pub fn add(&self, simd: S, builder: &mut SpanBuilder, count: usize, kind: SpanKind) -> bool {
        self.gentle_lanes.trailing_ones() as usize >= count && builder.push_block(simd, &self.spans, count, kind)
    }
}
