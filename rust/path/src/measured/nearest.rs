//! The distance along a path that is closest to a point.

use glam::DVec3;

use super::path::Path;
use crate::bounds::Bounds;
use crate::bvh::Bvh;
use crate::curve::{Span, SpanKind};
use crate::interval::Interval;

/// The spans in one box of a path's index.
const SPANS_IN_A_BOX: usize = 4;

/// The best that a search has found so far.
pub(crate) struct Nearest {
    pub point: DVec3,
    /// From `point` to the closest place so far.
    pub gap: f64,
    /// That place's distance along the path.
    pub distance: f64,
}

impl Path {
    /// The distance at which the part between the cuts comes closest to a point.
    pub fn closest_distance(&self, point: DVec3) -> f64 {
        let mut nearest = Nearest { point, gap: f64::INFINITY, distance: 0.0 };
        self.search(self.cuts.range, 0.0, &mut nearest);
        self.wrap(nearest.distance)
    }

    /// It may be larger than the path needs.
    pub fn bounds(&self) -> Bounds {
        self.index().bounds()
    }

    pub(crate) fn index(&self) -> &Bvh {
        let bounds = |spans: &[Span]| spans.iter().map(Span::bounds).fold(Bounds::EMPTY, Bounds::union);
        self.index.get_or_init(|| Bvh::new(self.spans.chunks(SPANS_IN_A_BOX).map(bounds)))
    }

    /// Whether the path comes within `gap` of a point, no further than `window` from the distance `near`.
    pub fn passes_within(&self, point: DVec3, gap: f64, near: f64, window: f64) -> bool {
        /// Bounds the search from the centre of a circular path, where every box is equally near.
        const MAX_BOXES: usize = 256;
        let laps: &[f64] = if self.closed { &[0.0, -1.0, 1.0] } else { &[0.0] };
        let passes = |span: &Span| {
            let is_in_window =
                |lap: &f64| (span.start - window..span.end() + window).contains(&(near + lap * self.length()));
            laps.iter().any(is_in_window)
                && span.position(closest_fraction(span, point)).distance_squared(point) < gap * gap
        };
        let mut is_found = false;
        let mut boxes = 0;
        self.index().search(point, gap, &mut |item| {
            is_found = is_found || self.spans_in(item).iter().any(passes);
            boxes += 1;
            if is_found || boxes >= MAX_BOXES { 0.0 } else { gap }
        });
        is_found
    }

    fn spans_in(&self, item: usize) -> &[Span] {
        &self.spans[item * SPANS_IN_A_BOX..self.spans.len().min((item + 1) * SPANS_IN_A_BOX)]
    }

    /// Looks for a nearer place between two distances. `offset` is added to the distance that is found.
    pub(crate) fn search(&self, range: Interval, offset: f64, nearest: &mut Nearest) {
        // The BVH cannot cull by distance along the path, so a partial range is scanned directly.
        if range == self.cuts.range {
            self.index().search(nearest.point, nearest.gap, &mut |item| {
                nearest.try_spans(self.spans_in(item), range, offset);
                nearest.gap
            });
        } else {
            nearest.try_spans(&self.spans[self.span_at(range.start)..=self.span_at(range.end)], range, offset);
        }
    }
}

impl Nearest {
    #[inline]
    fn try_spans(&mut self, spans: &[Span], range: Interval, offset: f64) {
        for span in spans.iter().filter(|span| span.end() >= range.start && span.start <= range.end) {
            let reach = self.gap + span.length;
            if span.from.distance_squared(self.point) <= reach * reach {
                let fraction =
                    closest_fraction(span, self.point).clamp(span.fraction(range.start), span.fraction(range.end));
                let gap = span.position(fraction).distance(self.point);
                let distance = span.start + fraction * span.length + offset;
                // Ties go to the lesser distance, so that the order of the search does not decide them.
                if gap < self.gap || (gap == self.gap && distance < self.distance) {
                    self.gap = gap;
                    self.distance = distance;
                }
            }
        }
    }
}

/// Projects the point onto the chord, then refines that on a curve by Newton's method.
fn closest_fraction(span: &Span, point: DVec3) -> f64 {
    let chord = span.to - span.from;
    let mut fraction = ((point - span.from).dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
    if span.kind() != SpanKind::Straight {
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
