//! Frames for a duct, which may lie on any of its sides but never on an edge.

use std::f32::consts::FRAC_PI_2;

use super::frames::{add_roll, is_steep, spread_roll};
use crate::curve::Span;

/// Takes the whole quarter turns out of the twist that level frames have in each riser. A loop keeps enough in its last
/// riser to close.
pub(super) fn untwist_risers(spans: &mut [Span], closed: bool) {
    let last_level = spans.iter().rposition(|span| !is_steep(span)).unwrap_or(0);
    let last_riser_end = spans[..last_level].iter().rposition(is_steep).map(|span| span + 1);
    let mut roll = 0.0;
    let mut first = 0;
    while first < spans.len() {
        let is_riser = is_steep(&spans[first]);
        let end = first + spans[first..].iter().take_while(|span| is_steep(span) == is_riser).count();
        if roll != 0.0 {
            spans[first..end].iter_mut().for_each(|span| add_roll(span, [roll; 2]));
        }
        if is_riser && Some(end) <= last_riser_end {
            let twist: f32 = spans[first..end].iter().map(|span| span.twist).sum();
            let closes = closed && Some(end) == last_riser_end;
            let undone = if closes { -roll } else { -(twist / FRAC_PI_2).round() * FRAC_PI_2 };
            spread_roll(spans, first, end - first, undone);
            roll += undone;
        }
        first = end;
    }
}
