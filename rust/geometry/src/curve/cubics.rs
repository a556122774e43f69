//! Smooth curves through the points: Catmull-Rom, or Beziers with the user's handles.

use glam::DVec3;

use super::Traced;
use super::builder::{Curve, CurvePoint, SpanBuilder};
use super::span::{Continuity, Span, SpanKind};
use crate::limits::check_steps;
use crate::points::CleanPoints;
use crate::problem::Result;

struct Cubic {
    start: DVec3,
    /// The coefficients of t, t² and t³.
    terms: [DVec3; 3],
}

impl Curve for Cubic {
    const NEEDS_EVEN_SPEED: bool = true;

    #[inline]
    fn position(&self, t: f64) -> DVec3 {
        self.start + (self.terms[0] + (self.terms[1] + self.terms[2] * t) * t) * t
    }

    #[inline]
    fn velocity(&self, t: f64) -> DVec3 {
        self.terms[0] + (self.terms[1] * 2.0 + self.terms[2] * (3.0 * t)) * t
    }
}

/// Centripetal Catmull-Rom, which has no cusps however unevenly the points are spaced
/// (Yuksel, Schaefer and Keyser, "Parameterization and applications of Catmull-Rom curves").
pub(super) fn catmull_rom(points: &CleanPoints) -> Result<Traced> {
    let (count, legs) = (points.len(), points.legs());
    let next = |index: usize| if index + 1 == count { 0 } else { index + 1 };
    // Each leg's knot interval, and its chord over that.
    let paces: Vec<(f64, DVec3)> = (0..legs)
        .map(|leg| {
            let chord = points.position(next(leg)) - points.position(leg);
            let interval = chord.length().sqrt();
            (interval, chord * interval.recip())
        })
        .collect();
    let velocity_at = |index: usize| {
        let (before, after) = match (points.closed, index) {
            (false, 0) => return paces[0].1,
            (false, _) if index == legs => return paces[legs - 1].1,
            (true, 0) => (paces[legs - 1], paces[0]),
            _ => (paces[index - 1], paces[index]),
        };
        before.1 + (after.1 - before.1) * (before.0 / (before.0 + after.0))
    };
    // Each point's direction and speed, in a short loop that lets the processor overlap their square roots.
    let headings: Vec<Heading> = (0..count).map(|index| heading(velocity_at(index))).collect();
    trace(points, |leg| [leg, next(leg)].map(|end| (headings[end].0, headings[end].1 * paces[leg].0)))
}

/// A direction, or zero, and a speed.
type Heading = (DVec3, f64);

#[inline(always)]
fn heading(velocity: DVec3) -> Heading {
    let speed = velocity.length();
    (velocity * speed.max(f64::MIN_POSITIVE).recip(), speed)
}

pub(super) fn with_handles(points: &CleanPoints) -> Result<Traced> {
    trace(points, |leg| {
        let [out, into] = points.given.leg_handles(points.leg_ends(leg));
        [out.as_dvec3() * 3.0, into.as_dvec3() * -3.0].map(heading)
    })
}

/// `headings` gives each leg's at its start and end.
#[inline]
fn trace(points: &CleanPoints, headings: impl Fn(usize) -> [Heading; 2]) -> Result<Traced> {
    let (count, legs) = (points.len(), points.legs());
    let [leaving, arriving] = points.end_directions();
    let mut builder = SpanBuilder::new(points.position(0), legs + legs / 8);
    let mut anchors = Vec::with_capacity(count + 1);
    anchors.push(0.0);
    for leg in 0..legs {
        let (start, end) = (points.position(leg), points.position(if leg + 1 == count { 0 } else { leg + 1 }));
        let chord = end - start;
        let mut ends = headings(leg);
        if let Some(direction) = leaving.filter(|_| leg == 0) {
            ends[0] = (direction, chord.length());
        }
        if let Some(direction) = arriving.filter(|_| leg + 1 == legs) {
            ends[1] = (direction, chord.length());
        }
        let [first, last] = [ends[0].0 * ends[0].1, ends[1].0 * ends[1].1];
        if runs_along(first, chord) && runs_along(last, chord) {
            builder.line_to(end);
        } else {
            let terms = [first, chord * 3.0 - first * 2.0 - last, first + last - chord * 2.0];
            let curve = Cubic { start, terms };
            let mark = |t, position, (forward, speed): Heading| {
                if speed > 1e-12 { CurvePoint { t, position, forward, speed } } else { CurvePoint::on(&curve, t) }
            };
            builder.cover(&curve, &mark(0.0, start, ends[0]), &mark(1.0, end, ends[1]), SpanKind::Curve);
            check_steps(builder.spans.len() as f64)?;
        }
        anchors.push(builder.distance);
    }
    anchors.truncate(count);
    let spans = builder.finish(points.closed);
    Ok(Traced { straights: straight_runs(&spans), spans, anchors })
}

/// Whether a cubic with this end velocity can stay on its chord without turning back.
#[inline]
fn runs_along(velocity: DVec3, chord: DVec3) -> bool {
    let (along, square) = (velocity.dot(chord), chord.length_squared());
    velocity.cross(chord).length_squared() < 1e-12 * square * square && (0.0..=3.0 * square).contains(&along)
}

fn straight_runs(spans: &[Span]) -> Vec<[f64; 2]> {
    spans
        .chunk_by(|a, b| a.kind == b.kind && b.continuity != Continuity::Kink)
        .filter(|run| run[0].kind == SpanKind::Straight)
        .map(|run| [run[0].start, run[run.len() - 1].end()])
        .collect()
}
