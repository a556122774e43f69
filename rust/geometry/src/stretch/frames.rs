//! Gives each span its up vectors.

use std::f32::consts::PI;

use glam::Vec3A;

use super::path::MITRE_LIMIT;
use crate::curve::{Continuity, Span, SpanKind, any_up, level_up, roll_between, rolled, transported};

/// Within 17.5 degrees of vertical, a level frame would spin at the slightest turn.
const STEEP: f32 = 0.954;
/// A path that leaves a steep stretch this close to upside down is in a loop, and stays inverted.
const STAYS_INVERTED: f32 = 0.26;
/// The same for one sharp corner, where there is no stretch to spread the rest over.
const STAYS_INVERTED_AT_KINK: f32 = 0.7;

/// Parallel transport. On a loop, the roll left over at the seam is spread by distance.
pub(super) fn transport(spans: &mut [Span], closed: bool) {
    let mut forward = spans[0].forward[0];
    let mut up = any_up(forward);
    for span in spans.iter_mut() {
        carry(span, &mut forward, &mut up);
    }
    if closed {
        let arrived = transported(up, forward, spans[0].forward[0]);
        spread_roll(spans, 0, spans.len(), roll_between(arrived, spans[0].up[0], spans[0].forward[0]));
    }
}

/// Transport from the end of the first span, which has its frames already.
pub(super) fn carry_on(spans: &mut [Span]) {
    let (mut forward, mut up) = (spans[0].forward[1], spans[0].up[1]);
    spans[1..].iter_mut().for_each(|span| carry(span, &mut forward, &mut up));
}

#[inline]
fn carry(span: &mut Span, forward: &mut Vec3A, up: &mut Vec3A) {
    if span.forward[0] != *forward {
        *up = transported(*up, *forward, span.forward[0]);
    }
    span.up[0] = *up;
    if span.kind != SpanKind::Straight {
        *up = transported(*up, span.forward[0], span.forward[1]);
    }
    span.up[1] = *up;
    *forward = span.forward[1];
}

/// Keeps the side axis horizontal. Steep stretches are crossed by transport, and take up
/// whatever roll is needed to come out level.
pub(super) fn level(spans: &mut [Span], closed: bool) {
    let is_steep = |span: &Span| span.forward[0].y.abs().max(span.forward[1].y.abs()) > STEEP;
    let Some(first) = spans.iter().position(|span| !is_steep(span)) else {
        return transport(spans, closed);
    };
    let count = spans.len();
    let mut forward = spans[first].forward[0];
    let mut up = level_up(forward);
    let mut steep_spans = 0;
    // A loop is walked back into its first span, which settles the stretch or kink before it.
    for step in first..if closed { first + count + 1 } else { count } {
        let index = if step < count { step } else { step - count };
        let span = &mut spans[index];
        if is_steep(span) {
            carry(span, &mut forward, &mut up);
            steep_spans += 1;
            continue;
        }
        if steep_spans > 0 || span.continuity == Continuity::Kink {
            let carried = transported(up, forward, span.forward[0]);
            let upright = level_up(span.forward[0]);
            let inverted = if step == first + count {
                false
            } else if steep_spans > 0 {
                carried.dot(upright) < -STAYS_INVERTED
            } else if forward.dot(span.forward[0]) < MITRE_LIMIT {
                up.y < 0.0
            } else {
                carried.dot(upright) < -STAYS_INVERTED_AT_KINK
            };
            up = if inverted { -upright } else { upright };
            let roll = roll_between(carried, up, span.forward[0]);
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
        span.level = true;
        span.up = [up; 2];
        if span.kind != SpanKind::Straight {
            span.up[1] = level_up(span.forward[1]) * up.y.signum();
            span.twist = roll_between(transported(up, span.forward[0], span.forward[1]), span.up[1], span.forward[1]);
        }
        (forward, up) = (span.forward[1], span.up[1]);
    }
    if !closed {
        let (mut forward, mut up) = (spans[first].forward[0], spans[first].up[0]);
        for span in spans[..first].iter_mut().rev() {
            span.up[1] = transported(up, forward, span.forward[1]);
            span.up[0] = transported(span.up[1], span.forward[1], span.forward[0]);
            (forward, up) = (span.forward[0], span.up[0]);
        }
    }
}

/// Adds a roll that grows evenly from nothing to `roll` over `count` spans, wrapping round a loop.
fn spread_roll(spans: &mut [Span], first: usize, count: usize, roll: f32) {
    if roll.abs() < 1e-6 {
        return;
    }
    let all = spans.len();
    let indices = (first..first + count).map(|index| index % all);
    let rate = f64::from(roll) / indices.clone().map(|index| spans[index].length).sum::<f64>();
    let mut done = 0.0;
    for index in indices {
        let span = &mut spans[index];
        span.up[0] = rolled(span.up[0], span.forward[0], done as f32);
        done += rate * span.length;
        span.up[1] = rolled(span.up[1], span.forward[1], done as f32);
        span.twist += (rate * span.length) as f32;
        span.level = false;
    }
}
