//! Spans that hang between their points, as a segmented path does.

use glam::DVec3;

use super::builder::{Curve, SpanBuilder};
use super::headings::{heading, steered};
use super::{Traced, cubics};
use crate::limits::Budget;
use crate::points::CleanPoints;
use crate::problem::{Result, Warnings};

/// The fraction of its chord that a span is taken to reach sideways at least.
const MIN_REACH: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slack {
    /// How far the middle of a level span drops, as a fraction of its length.
    Sag(f64),
    /// The length of all spans together, which they share by their chords.
    Length(f64),
}

/// Its height is `scale * cosh(angle)`, as the angle runs evenly from `first` through `sweep`.
struct Catenary {
    start: DVec3,
    level: DVec3,
    up: DVec3,
    scale: f64,
    first: f64,
    sweep: f64,
}

impl Curve for Catenary {
    fn position(&self, t: f64) -> DVec3 {
        let half = 0.5 * t * self.sweep;
        self.start + self.level * t + self.up * (2.0 * self.scale * (self.first + half).sinh() * half.sinh())
    }

    fn velocity(&self, t: f64) -> DVec3 {
        self.level + self.up * (self.scale * self.sweep * (self.first + t * self.sweep).sinh())
    }
}

/// Every span has the same number of rings, so that a moving cable keeps its topology.
pub(super) fn trace(
    points: &CleanPoints,
    slack: Slack,
    steps: usize,
    budget: &Budget,
    warnings: &mut Warnings,
) -> Result<Traced> {
    budget.check((points.legs() * steps) as f64)?;
    let ends = |leg: usize| [leg, (leg + 1) % points.len()].map(|point| points.position(point));
    let taut: f64 = (0..points.legs()).map(ends).map(|[start, end]| start.distance(end)).sum();
    if let Slack::Length(length) = slack
        && length < taut * (1.0 - 1e-6)
    {
        warnings
            .say("rest_length is shorter than the distance through the points, so the cable is stretched straight.");
    }
    let up = -points.given.gravity.as_dvec3().normalize_or(DVec3::NEG_Y);
    let (mut builder, mut anchors) = (SpanBuilder::new(points.position(0), points.legs() * steps), vec![0.0]);
    for leg in 0..points.legs() {
        let [start, end] = ends(leg);
        let (chord, rise) = (start.distance(end), (end - start).dot(up));
        let level = end - start - up * rise;
        let reach = level.length().max(MIN_REACH * chord);
        let half_sweep = match slack {
            Slack::Sag(_) if reach <= MIN_REACH * chord => 0.0,
            Slack::Sag(sag) => solve(|half| (0.5 * half).sinh().powi(2) / half, sag, 4.0 * sag),
            Slack::Length(length) if length <= taut * (1.0 + 1e-9) => 0.0,
            Slack::Length(length) => {
                let ratio = ((chord * length / taut).powi(2) - rise * rise).sqrt() / reach;
                solve(|half| half.sinh() / half, ratio, (6.0 * (ratio - 1.0).max(0.0)).sqrt())
            }
        };
        if points.has_handles(leg) {
            cubics::add_leg(&mut builder, points, leg, steered(points, leg, [heading(end - start); 2]));
        } else if half_sweep < 1e-4 {
            builder.line_to(end);
        } else {
            let scale = 0.5 * reach / half_sweep;
            let first = (0.5 * rise / (scale * half_sweep.sinh())).asinh() - half_sweep;
            builder.follow(&Catenary { start, level, up, scale, first, sweep: 2.0 * half_sweep }, Some(steps));
        }
        anchors.push(builder.distance);
    }
    anchors.truncate(points.len());
    Ok(Traced { spans: builder.finish(points.closed), anchors, straights: Vec::new() })
}

/// Where a function that grows about exponentially reaches `target`, by the secant method on its logarithm.
fn solve(function: impl Fn(f64) -> f64, target: f64, guess: f64) -> f64 {
    let miss = |at: f64| (at, (function(at) / target).ln());
    let (mut older, mut newer) = (miss(guess.clamp(1e-5, 4.0)), miss(1.01 * guess.clamp(1e-5, 4.0)));
    for _ in 0..32 {
        let step = newer.1 * (newer.0 - older.0) / (newer.1 - older.1);
        if !step.is_finite() || step.abs() < 1e-9 {
            break;
        }
        (older, newer) = (newer, miss((newer.0 - step).clamp(0.1 * newer.0, 48.0)));
    }
    newer.0
}
