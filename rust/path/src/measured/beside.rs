//! Places beside a path. At a sharp corner a rider's follow the mitre, as the mesh does, so that they never jump.

use glam::{Vec2, Vec3A};

use super::path::{Frame, MITRE_LIMIT, Path};
use crate::curve::Continuity;
use crate::ends::End;

/// A place eases into a mitre over this many times the gap that the mitre closes on its side.
const EASING_GAPS: f64 = 2.0;
/// In offsets, the longest easing: the tangent of half the sharpest mitre, times `EASING_GAPS`.
const MAX_EASING: f64 = 7.5;

/// The start of a span that turns, and how far along the path that is from some distance.
#[derive(Clone, Copy)]
struct Kink {
    span: usize,
    gap: f64,
}

impl Path {
    /// A point on the strip: `across` is 0 at the left edge and 1 at the right.
    pub fn point_across(&self, distance: f64, across: f32) -> Vec3A {
        let distance = self.wrap(distance);
        let across = if across.is_finite() { across - 0.5 } else { 0.0 };
        let frame = self.frame(self.span_at(distance), distance);
        let lift = self.heights.as_ref().map_or(Vec3A::ZERO, |heights| heights.up * heights.lift(distance, across));
        frame.position.as_vec3a() + frame.right() * (across * frame.width() + frame.shift()) + lift
    }

    /// What must be added to an offset in the frame, right and up, for it to pass smoothly round the kinks nearby.
    pub(crate) fn mitre_shift(&self, distance: f64, offset: Vec2) -> Vec3A {
        if self.kinks.least_cos >= 1.0 || offset == Vec2::ZERO {
            return Vec3A::ZERO;
        }
        let longest = MAX_EASING * f64::from(offset.length());
        let kinks = End::BOTH.map(|side| self.nearest_kink(distance, side, longest));
        let room = kinks.iter().map(|kink| kink.map_or(longest, |kink| kink.gap)).sum::<f64>().min(longest);
        let mut shift = Vec3A::ZERO;
        for side in End::BOTH {
            let Some(Kink { span, gap }) = kinks[side] else { continue };
            let to_mitre = self.ways_to_mitre(span, offset)[side.opposite()];
            let easing = (EASING_GAPS * f64::from(to_mitre.length())).min(room);
            if gap < easing {
                shift += to_mitre * (1.0 - gap / easing) as f32;
            }
        }
        shift
    }

    /// From the offset as it arrives at a kink, and as it leaves, to where the two meet.
    fn ways_to_mitre(&self, span: usize, offset: Vec2) -> [Vec3A; 2] {
        let before = self.span_before(span);
        let frames = [self.frame(before, self.spans[before].end()), self.frame(span, self.spans[span].start)];
        let places = frames.map(|frame| frame.right() * offset.x + frame.up * offset.y);
        let [Frame { forward: arriving, .. }, Frame { forward: leaving, .. }] = frames;
        let mut mitre = places[0].midpoint(places[1]);
        let cos = arriving.dot(leaving);
        if cos >= MITRE_LIMIT {
            mitre -= (arriving * places[0].dot(leaving) + leaving * places[1].dot(arriving)) * (0.5 / (1.0 + cos));
        }
        places.map(|place| mitre - place)
    }

    /// The first kink within `reach` of a distance, behind it for `End::Start` and otherwise ahead.
    fn nearest_kink(&self, distance: f64, side: End, reach: f64) -> Option<Kink> {
        let (own, count) = (self.span_at(distance) as isize, self.spans.len() as isize);
        for step in 0..count {
            let index = side.pick(own - step, own + step + 1);
            let span = index.rem_euclid(count) as usize;
            let gap = (self.spans[span].start + index.div_euclid(count) as f64 * self.length() - distance).abs();
            if gap > reach || !(self.closed || (0..count).contains(&index)) {
                break;
            }
            if self.spans[span].continuity() == Continuity::Kink {
                return Some(Kink { span, gap });
            }
        }
        None
    }
}
