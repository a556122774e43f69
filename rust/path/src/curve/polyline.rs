//! Traces a polyline that turns at every point, a block of legs at a time. `corners::trace_turns` is the scalar
//! reference, and takes all other polylines.

use fearless_simd::prelude::*;

use super::Traced;
use super::builder::{NewSpans, SpanBuilder};
use super::span::SpanKind;
use crate::interval::Interval;
use crate::points::CleanPoints;
use crate::wide::{DoubleVectors, LANES};

/// A turn with a smaller sine than this is rounding in the user's coordinates.
pub(super) const COLLINEAR_SIN: f64 = 2e-4;

/// None if the path runs straight through a point.
#[inline(always)]
pub(super) fn trace<S: Simd>(simd: S, points: &CleanPoints) -> Option<Traced> {
    let legs = points.legs();
    let mut builder = SpanBuilder::new(points.position(0), legs);
    let mut earlier_chords = DoubleVectors::splat_double(simd, glam::DVec3::ZERO);
    for first in (0..legs).step_by(LANES) {
        let count = (legs - first).min(LANES);
        let [start, end] = points.leg_positions(simd, first);
        let chord = end - start;
        let before = chord.of_lane_before(earlier_chords);
        earlier_chords = chord;
        let (along, length_squared) = (before.dot(chord), chord.length_squared());
        let is_straight = along.simd_gt(0.0)
            & (before.length_squared() * length_squared).simd_le(along * (1.0 + COLLINEAR_SIN * COLLINEAR_SIN) * along);
        let length = length_squared.sqrt();
        let spans = NewSpans::without_frames(end, [(chord * length.recip()).narrowed(); 2], length);
        let all_turn = is_straight.to_bitmask().trailing_zeros() as usize >= count;
        if !(all_turn && builder.push_block(simd, &spans, count, SpanKind::Straight)) {
            return None;
        }
    }
    let straights: Vec<_> = builder.spans.iter().map(|span| Interval::new(span.start, span.end())).collect();
    let mut anchors = Vec::with_capacity(legs + 1);
    anchors.extend(straights.iter().map(|leg| leg.start));
    if !points.closed {
        anchors.push(builder.distance);
    }
    Some(Traced { spans: builder.finish(points.closed), anchors, straights })
}
