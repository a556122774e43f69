//! Lines, arcs, smooth curves and catenaries through control points, measured into spans in 64 bits.

mod builder;
mod cable;
mod catenary;
mod corners;
mod cubics;
mod elbows;
mod fillets;
mod headings;
mod pieces;
mod polyline;
mod rotation;
mod smooth;
mod span;
mod span_block;
pub(crate) mod wide_rotation;

pub(crate) use builder::SpanBuilder;
pub use catenary::Slack;
pub use corners::{CornerStyle, Corners};
pub use elbows::{Elbow, Elbows};
pub use rotation::{any_up, nearest_turn};
pub(crate) use rotation::{first_up, level_up, roll_between, rolled, transported};
pub use span::{Continuity, Span, SpanKind};
pub(crate) use span_block::{Poses, SpanBlock};

use glam::Vec3;

use crate::interval::Interval;
use crate::limits::Budget;
use crate::points::CleanPoints;
use crate::problem::{Result, Warnings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CurveKind {
    CatmullRom,
    Smooth,
    Legs(Corners),
    /// With the number of steps in each span.
    Hanging(Slack, usize),
}

pub(crate) struct Traced {
    pub spans: Vec<Span>,
    /// The distance of each clean point.
    pub anchors: Vec<f64>,
    pub straights: Vec<Interval>,
}

impl CurveKind {
    /// The Bezier handles, in and out, that match each given point's automatic tangents. Zero for legs and catenaries.
    pub(crate) fn automatic_handles(self, points: &CleanPoints) -> Vec<[Vec3; 2]> {
        let mut handles = vec![[Vec3::ZERO; 2]; points.given.positions.len()];
        let automatic: &dyn Fn(usize) -> _ = match self {
            Self::CatmullRom => &cubics::catmull_rom(points),
            Self::Smooth => &smooth::headings(points),
            Self::Legs(_) | Self::Hanging(..) => return handles,
        };
        for leg in 0..points.legs() {
            let [out, into] = headings::steered(points, leg, automatic(leg)).map(|heading| heading.velocity() / 3.0);
            let [from, to] = points.leg_ends(leg);
            handles[from][1] = out.as_vec3();
            handles[to][0] = -into.as_vec3();
        }
        handles
    }

    pub(crate) fn trace(self, points: &CleanPoints, budget: &Budget, warnings: &mut Warnings) -> Result<Traced> {
        match self {
            _ if points.given.is_curve3d => cubics::trace(points, |_| Default::default(), cubics::add_legs),
            Self::CatmullRom => cubics::trace(points, cubics::catmull_rom(points), cubics::add_legs),
            Self::Smooth => cubics::trace(points, smooth::headings(points), smooth::add_legs),
            Self::Hanging(slack, steps) => match &points.given.cable {
                Some(shape) => cable::trace(points, shape, budget),
                None => catenary::trace(points, slack, steps, budget, warnings),
            },
            Self::Legs(corners) => corners::trace(points, &corners, budget, warnings),
        }
    }
}

#[cfg(test)]
mod tests;
