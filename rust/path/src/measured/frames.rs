//! Gives each span its up vectors: rotation-minimising frames, or level ones whose side axis is horizontal.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};

use super::cuts::Cuts;
use super::path::{Kinks, MITRE_LIMIT, Path};
use crate::curve::wide_rotation as wide;
use crate::curve::{
    Continuity, Span, SpanBlock, SpanKind, any_up, first_up, level_up, roll_between, rolled, transported,
};
use crate::ends::End;
use crate::wide::{Floats, LANES, Vectors, best_level, first_lanes, has_false};

/// Within 17.5 degrees of vertical, a level frame would spin at the slightest turn.
const STEEP: f32 = 0.954;
/// A path that leaves a steep section this far past sideways (a sine) is looping the loop, and stays inverted.
const STAYS_INVERTED: f32 = 0.26;
/// A path stays inverted after a kink only this far past sideways (a sine), since a kink cannot spread any roll.
const STAYS_INVERTED_AT_KINK: f32 = 0.7;
/// In radians: a smaller roll is rounding, and adding it would cost a span its `level` flag.
const MIN_ROLL: f32 = 1e-6;
/// In radians: frames that agree this closely at a seam are left alone.
const MIN_SEAM_ROLL: f32 = 1e-5;
/// In metres: keeps the rate of roll finite on a segment with no length.
const MIN_SEGMENT_LENGTH: f64 = 1e-6;

/// Rotation-minimising frames, by parallel transport. A loop's leftover roll is spread evenly by distance, to close it.
pub(super) fn transport(spans: &mut [Span], closed: bool, start_up: Vec3) {
    let mut forward = spans[0].forward(End::Start);
    let mut up = first_up(start_up, forward);
    for span in spans.iter_mut() {
        transport_across(span, &mut forward, &mut up);
    }
    if closed {
        let arrived = transported(up, forward, spans[0].forward(End::Start));
        spread_roll(
            spans,
            0,
            spans.len(),
            roll_between(arrived, spans[0].up(End::Start), spans[0].forward(End::Start)),
        );
    }
}

/// Rolls the frames so that at each seam they depend only on the direction there, and so match the next segment's.
pub(super) fn pin(path: &mut Path) {
    let Cuts { range, seams, .. } = path.cuts;
    let needed = |end: End| {
        if !seams[end] {
            return None;
        }
        let frame = path.frame_at(range.at(end));
        Some(roll_between(frame.up, any_up(frame.forward), frame.forward))
    };
    let first = needed(End::Start).unwrap_or(0.0);
    let gain = needed(End::End).map_or(0.0, |last| (last - first + PI).rem_euclid(TAU) - PI);
    if first.abs().max(gain.abs()) > MIN_SEAM_ROLL {
        let roll =
            |distance: f64| first + gain * ((distance - range.start) / range.length().max(MIN_SEGMENT_LENGTH)) as f32;
        for span in &mut path.spans {
            add_roll(span, [span.start, span.end()].map(roll));
        }
    }
}

/// Sets a span's ups from the frame that arrives, and advances that frame to the span's end.
#[inline]
fn transport_across(span: &mut Span, forward: &mut Vec3A, up: &mut Vec3A) {
    if span.forward(End::Start) != *forward {
        *up = transported(*up, *forward, span.forward(End::Start));
    }
    span.set_up(End::Start, *up);
    if span.kind() != SpanKind::Straight {
        *up = transported(*up, span.forward(End::Start), span.forward(End::End));
    }
    span.set_up(End::End, *up);
    *forward = span.forward(End::End);
}

/// Level frames, all rolled by the one angle that brings the first nearest to `start_up`.
pub(super) fn level(spans: &mut [Span], closed: bool, start_up: Vec3) -> Kinks {
    let kinks = dispatch!(best_level(), simd => level_in_blocks(simd, spans, closed)).unwrap_or_else(|| {
        keep_level(spans, closed, true);
        Kinks::of(spans)
    });
    roll_to_start(spans, start_up);
    kinks
}

/// Replaces any frames by level ones that are never upside down, even after looping the loop.
pub(super) fn upright(spans: &mut [Span], closed: bool, start_up: Vec3) {
    clear_frames(spans);
    keep_level(spans, closed, false);
    roll_to_start(spans, start_up);
}

fn roll_to_start(spans: &mut [Span], start_up: Vec3) {
    let forward = spans[0].forward(End::Start);
    let roll = roll_between(spans[0].up(End::Start), first_up(start_up, forward), forward);
    if start_up != Vec3::ZERO && roll.abs() > MIN_ROLL {
        for span in spans {
            add_roll(span, [roll; 2]);
        }
    }
}

/// What `keep_level` does to a path that is nowhere steep or upside down, on which no frame depends on another. None,
/// and no frame is set, if the path may be of another kind.
#[inline(always)]
fn level_in_blocks<S: Simd>(simd: S, spans: &mut [Span], closed: bool) -> Option<Kinks> {
    let (zero, one) = (Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
    let (mut least_cos, mut greatest_roll) = (one, zero);
    let arrival = if closed { spans[spans.len() - 1].forward(End::End) } else { spans[0].forward(End::Start) };
    let mut earlier_forward = Vectors::splat(simd, arrival);
    let mut earlier_up = wide::level_up(earlier_forward);
    for first in (0..spans.len()).step_by(LANES) {
        let mut block = SpanBlock::load(simd, &spans[first..]);
        let [start, end] = block.forward;
        let is_straight = block.is(SpanKind::Straight);
        let start_up = wide::level_up(start);
        (block.up, block.twist, block.kink_roll) = ([start_up; 2], zero, zero);
        if has_false(is_straight) {
            let end_up = wide::level_up(end);
            let twist = wide::roll_between(wide::transported(start_up, start, end), end_up, end);
            (block.up, block.twist) = ([start_up, end_up], is_straight.select(zero, twist));
        }
        let is_kink = block.starts_with(Continuity::Kink) & first_lanes(simd, spans.len() - first);
        if is_kink.any_true() {
            let (arriving, up) = (end.of_lane_before(earlier_forward), block.up[End::End].of_lane_before(earlier_up));
            let roll = wide::roll_between(wide::transported(up, arriving, start), start_up, start);
            block.kink_roll = is_kink.select(roll, zero);
            least_cos = least_cos.min(is_kink.select(arriving.dot(start), one));
            greatest_roll = greatest_roll.max(block.kink_roll.abs());
        }
        let is_steep = start.y.abs().max(end.y.abs()).simd_gt(STEEP);
        if (is_steep | least_cos.simd_lt(MITRE_LIMIT) | greatest_roll.simd_gt(FRAC_PI_2)).any_true() {
            clear_frames(&mut spans[..first]);
            return None;
        }
        block.store_level_frames(&mut spans[first..]);
        (earlier_forward, earlier_up) = (end, block.up[End::End]);
    }
    Some(Kinks { least_cos: least_cos.reduce_min(), greatest_roll: greatest_roll.reduce_max() })
}

fn clear_frames(spans: &mut [Span]) {
    for span in spans {
        (span.twist, span.kink_roll) = (0.0, 0.0);
        span.set_level(false);
    }
}

pub(super) fn is_steep(span: &Span) -> bool {
    span.forward(End::Start).y.abs().max(span.forward(End::End).y.abs()) > STEEP
}

/// Keeps the side axis horizontal. Steep sections are crossed by parallel transport, and take up
/// whatever roll is needed to come out level.
fn keep_level(spans: &mut [Span], closed: bool, may_invert: bool) {
    let Some(first) = spans.iter().position(|span| !is_steep(span)) else {
        return transport(spans, closed, Vec3::ZERO);
    };
    let count = spans.len();
    let mut forward = spans[first].forward(End::Start);
    let mut up = level_up(forward);
    let mut steep_spans = 0;
    // A loop is walked back into its first span, which settles the steep section or kink before that span.
    for step in first..if closed { first + count + 1 } else { count } {
        let index = if step < count { step } else { step - count };
        let span = &mut spans[index];
        if is_steep(span) {
            transport_across(span, &mut forward, &mut up);
            steep_spans += 1;
            continue;
        }
        if steep_spans > 0 || span.continuity() == Continuity::Kink {
            let carried = transported(up, forward, span.forward(End::Start));
            let upright = level_up(span.forward(End::Start));
            let inverted = if step == first + count || !may_invert {
                false
            } else if steep_spans > 0 {
                carried.dot(upright) < -STAYS_INVERTED
            } else if forward.dot(span.forward(End::Start)) < MITRE_LIMIT {
                up.y < 0.0
            } else {
                carried.dot(upright) < -STAYS_INVERTED_AT_KINK
            };
            up = if inverted { -upright } else { upright };
            let roll = roll_between(carried, up, span.forward(End::Start));
            if steep_spans == 0 {
                span.kink_roll = roll;
            } else {
                spread_roll(spans, step - steep_spans, steep_spans, roll);
                steep_spans = 0;
            }
        } else if step == first + count && up.y < 0.0 {
            return spread_roll(spans, first, count, PI);
        }
        let span = &mut spans[index];
        span.set_level(true);
        up = level_up(span.forward(End::Start)) * up.y.signum();
        span.set_up(End::Start, up);
        span.set_up(End::End, up);
        if span.kind() != SpanKind::Straight {
            span.set_up(End::End, level_up(span.forward(End::End)) * up.y.signum());
            span.twist = roll_between(
                transported(up, span.forward(End::Start), span.forward(End::End)),
                span.up(End::End),
                span.forward(End::End),
            );
        }
        forward = span.forward(End::End);
        up = span.up(End::End);
    }
    if !closed {
        transport_backwards(spans, first);
    }
}

/// Carries the frame at the start of span `first` back through all the spans before it.
fn transport_backwards(spans: &mut [Span], first: usize) {
    let mut forward = spans[first].forward(End::Start);
    let mut up = spans[first].up(End::Start);
    for span in spans[..first].iter_mut().rev() {
        span.set_up(End::End, transported(up, forward, span.forward(End::End)));
        span.set_up(End::Start, transported(span.up(End::End), span.forward(End::End), span.forward(End::Start)));
        forward = span.forward(End::Start);
        up = span.up(End::Start);
    }
}

/// Adds a roll that grows evenly from nothing to `roll` over `count` spans, wrapping round a loop.
pub(super) fn spread_roll(spans: &mut [Span], first: usize, count: usize, roll: f32) {
    if roll.abs() < MIN_ROLL {
        return;
    }
    let all = spans.len();
    let indices = (first..first + count).map(|index| index % all);
    let rate = f64::from(roll) / indices.clone().map(|index| spans[index].length).sum::<f64>();
    let mut done = 0.0;
    for index in indices {
        let before = done;
        done += rate * spans[index].length;
        add_roll(&mut spans[index], [before as f32, done as f32]);
    }
}

pub(super) fn add_roll(span: &mut Span, rolls: [f32; 2]) {
    for end in End::BOTH {
        span.set_up(end, rolled(span.up(end), span.forward(end), rolls[end]));
    }
    span.twist += rolls[End::End] - rolls[End::Start];
    span.set_level(false);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{SEEDS, levels, measured};
    use crate::{Corners, CurveKind, FrameMode};

    #[test]
    fn level_frames_in_blocks_are_those_made_one_by_one() {
        let mut compared = 0;
        for seed in SEEDS {
            for curve in [CurveKind::CatmullRom, CurveKind::Legs(Corners::SHARP)] {
                let Path { spans: mut reference, closed, .. } = measured(seed, curve, FrameMode::Level);
                clear_frames(&mut reference);
                let bare = reference.clone();
                keep_level(&mut reference, closed, true);
                for level in levels() {
                    let mut spans = bare.clone();
                    match dispatch!(level, simd => level_in_blocks(simd, &mut spans, closed)) {
                        Some(kinks) => {
                            assert_eq!(kinks, Kinks::of(&spans), "seed {seed}");
                            compared += 1;
                        }
                        None => keep_level(&mut spans, closed, true),
                    }
                    assert_eq!(spans, reference, "seed {seed}");
                }
            }
        }
        assert!(compared > 500);
    }
}
