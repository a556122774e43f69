//! Catenaries: the curves of a cable that hangs between its points under its own weight.

use glam::DVec3;

use super::builder::{Curve, SpanBuilder};
use super::headings::{Heading, steered};
use super::{Traced, cubics};
use crate::limits::Budget;
use crate::points::CleanPoints;
use crate::problem::{Result, Warnings};

/// The least horizontal extent of a leg, as a fraction of its chord. A vertical catenary has no solution.
const MIN_REACH: f64 = 1e-4;
/// A rest length may be short by this fraction without a warning, since the points are rounded to 32 bits.
const SHORTFALL_TOLERANCE: f64 = 1e-6;
/// A cable with less spare length than this fraction is taut.
const MIN_SLACK: f64 = 1e-9;
/// A catenary with less than this half sweep of hyperbolic angle is drawn as a line.
const MIN_HALF_SWEEP: f64 = 1e-4;
/// In hyperbolic angle: the solver has converged when its step is smaller.
const SOLVER_TOLERANCE: f64 = 1e-9;
/// In hyperbolic angle: keeps the solver away from zero, where both equations divide by it.
const MIN_GUESS: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slack {
    /// How far the middle of a level span drops, as a fraction of its length.
    Sag(f64),
    /// The length of all spans together, divided among them in proportion to their chords.
    Length(f64),
}

impl Slack {
    pub const MAX_SAG: f64 = 10.0;
}

/// The height is `scale * cosh(angle)`, as the hyperbolic angle runs evenly from `first` to `first + sweep`.
struct Catenary {
    start: DVec3,
    /// The horizontal part of the chord.
    level: DVec3,
    up: DVec3,
    scale: f64,
    first: f64,
    first_cosh: f64,
    sweep: f64,
}

/// One `exp` is several times quicker than `sinh` and `cosh`.
#[inline(always)]
fn sinh_cosh(angle: f64) -> (f64, f64) {
    let half_exp = 0.5 * angle.exp();
    (half_exp - 0.25 / half_exp, half_exp + 0.25 / half_exp)
}

impl Curve for Catenary {
    #[inline]
    fn position(&self, t: f64) -> DVec3 {
        let (_, cosh) = sinh_cosh(self.first + t * self.sweep);
        self.start + self.level * t + self.up * (self.scale * (cosh - self.first_cosh))
    }

    #[inline]
    fn velocity(&self, t: f64) -> DVec3 {
        let (sinh, _) = sinh_cosh(self.first + t * self.sweep);
        self.level + self.up * (self.scale * self.sweep * sinh)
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
        && length < taut * (1.0 - SHORTFALL_TOLERANCE)
    {
        warnings
            .warn("rest_length is shorter than the distance through the points, so the cable is stretched straight.");
    }
    let up = -points.given.gravity.as_dvec3().normalize_or(DVec3::NEG_Y);
    let mut builder = SpanBuilder::new(points.position(0), points.legs() * steps);
    let mut anchors = vec![0.0];
    for leg in 0..points.legs() {
        let [start, end] = ends(leg);
        let chord = start.distance(end);
        let rise = (end - start).dot(up);
        let level = end - start - up * rise;
        let reach = level.length().max(MIN_REACH * chord);
        let half_sweep = match slack {
            Slack::Sag(sag) if sag == 0.0 || reach <= MIN_REACH * chord => 0.0,
            Slack::Sag(sag) => solve(|half| (0.5 * half).sinh().powi(2) / half, sag, 4.0 * sag),
            Slack::Length(length) if length <= taut * (1.0 + MIN_SLACK) => 0.0,
            Slack::Length(length) => {
                let ratio = ((chord * length / taut).powi(2) - rise * rise).sqrt() / reach;
                solve(|half| half.sinh() / half, ratio, (6.0 * (ratio - 1.0).max(0.0)).sqrt())
            }
        };
        if points.has_handles(leg) {
            cubics::add_leg(&mut builder, points, leg, steered(points, leg, [Heading::of(end - start); 2]));
        } else if half_sweep < MIN_HALF_SWEEP {
            builder.line_to(end);
        } else {
            let scale = 0.5 * reach / half_sweep;
            let first = (0.5 * rise / (scale * half_sweep.sinh())).asinh() - half_sweep;
            let (_, first_cosh) = sinh_cosh(first);
            builder
                .follow(&Catenary { start, level, up, scale, first, first_cosh, sweep: 2.0 * half_sweep }, Some(steps));
        }
        anchors.push(builder.distance);
    }
    anchors.truncate(points.len());
    Ok(Traced { spans: builder.finish(points.closed), anchors, straights: Vec::new() })
}

/// Where a function that grows about exponentially reaches `target`, by the secant method on its logarithm.
fn solve(function: impl Fn(f64) -> f64, target: f64, guess: f64) -> f64 {
    #[derive(Clone, Copy)]
    struct Trial {
        at: f64,
        error: f64,
    }
    let trial = |at: f64| Trial { at, error: (function(at) / target).ln() };
    let guess = guess.clamp(MIN_GUESS, 4.0);
    let mut older = trial(guess);
    let mut newer = trial(1.01 * guess);
    for _ in 0..32 {
        let step = newer.error * (newer.at - older.at) / (newer.error - older.error);
        if !step.is_finite() || step.abs() < SOLVER_TOLERANCE {
            break;
        }
        older = newer;
        newer = trial((newer.at - step).clamp(0.1 * newer.at, 48.0));
    }
    newer.at
}
