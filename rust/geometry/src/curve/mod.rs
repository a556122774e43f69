//! Lines, arcs, cubics and catenaries through control points, measured into spans in 64 bits.

mod builder;
mod catenary;
mod corners;
mod cubics;
mod rotation;
mod span;

pub(crate) use builder::SpanBuilder;
pub(crate) use catenary::Slack;
pub use corners::CornerStyle;
pub(crate) use corners::Corners;
pub(crate) use rotation::{any_up, first_up, level_up, roll_between, rolled, transported};
pub(crate) use span::{Continuity, Span, SpanKind};

use crate::limits::Budget;
use crate::points::CleanPoints;
use crate::problem::{Result, Warnings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CurveKind {
    CatmullRom,
    Legs(Corners),
    /// With the number of steps in each span.
    Hanging(Slack, usize),
}

pub(crate) struct Traced {
    pub spans: Vec<Span>,
    /// The distance of each clean point.
    pub anchors: Vec<f64>,
    pub straights: Vec<[f64; 2]>,
}

impl CurveKind {
    /// Points that have handles follow those instead.
    pub fn trace(self, points: &CleanPoints, budget: &Budget, warnings: &mut Warnings) -> Result<Traced> {
        match self {
            _ if !points.given.handles.is_empty() => cubics::with_handles(points),
            Self::CatmullRom => cubics::catmull_rom(points),
            Self::Hanging(slack, steps) => catenary::trace(points, slack, steps, budget, warnings),
            Self::Legs(corners) => corners::trace(points, &corners, budget, warnings),
        }
    }
}
