//! The distance along a path that is closest to a point.

use glam::DVec3;

use super::path::Path;
use crate::curve::{Span, SpanKind};

impl Path {
    /// With `around`, a distance and a window, only the stretch within that window of it is searched.
    pub fn closest_distance(&self, point: DVec3, around: Option<(f64, f64)>) -> f64 {
        let length = self.length();
        let mut stretches = vec![[0.0, length]];
        if let Some((near, window)) = around.filter(|&(_, window)| window < length) {
            let (near, window) = (self.wrap(near), window.max(0.0));
            let laps: &[f64] = if self.closed { &[0.0, -length, length] } else { &[0.0] };
            stretches =
                laps.iter().map(|lap| [(near + lap - window).max(0.0), (near + lap + window).min(length)]).collect();
        }
        let (mut best_gap, mut best) = (f64::INFINITY, stretches[0][0]);
        for [from, to] in stretches.into_iter().filter(|[from, to]| from <= to) {
            for span in &self.spans[self.span_at(from)..=self.span_at(to)] {
                let reach = best_gap + span.length;
                if span.from.distance_squared(point) > reach * reach {
                    continue;
                }
                let fraction = closest_fraction(span, point).clamp(span.fraction(from), span.fraction(to));
                let gap = span.position(fraction).distance(point);
                if gap < best_gap {
                    (best_gap, best) = (gap, span.start + fraction * span.length);
                }
            }
        }
        self.wrap(best)
    }
}

fn closest_fraction(span: &Span, point: DVec3) -> f64 {
    let chord = span.to - span.from;
    let mut fraction = ((point - span.from).dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
    if span.kind != SpanKind::Straight {
        for _ in 0..3 {
            let (position, forward, _) = span.pose(fraction);
            let offset = point - position;
            // Newton's step, damped near the centre of the bend, where every place is as close.
            let stiffness = (1.0 - offset.dot(span.curvature(fraction).as_dvec3())).max(0.1);
            fraction = (fraction + offset.dot(forward.as_dvec3()) / (span.length * stiffness)).clamp(0.0, 1.0);
        }
    }
    fraction
}
