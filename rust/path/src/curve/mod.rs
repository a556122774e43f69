//! Lines, arcs, smooth curves and catenaries through control points, measured into spans in 64 bits.

mod builder;
mod catenary;
mod corners;
mod cubics;
mod headings;
mod rotation;
mod smooth;
mod span;

pub(crate) use builder::SpanBuilder;
pub use catenary::Slack;
pub use corners::CornerStyle;
pub use corners::Corners;
pub use rotation::nearest_turn;
pub use rotation::{any_up, first_up, level_up, roll_between, rolled, transported};
pub use span::{Continuity, Span, SpanKind};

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

pub struct Traced {
    pub spans: Vec<Span>,
    /// The distance of each clean point.
    pub anchors: Vec<f64>,
    pub straights: Vec<Interval>,
}

impl CurveKind {
    /// The handles that would hold each given point's legs as they are. Only a curve through every point has any.
    pub fn automatic_handles(self, points: &CleanPoints) -> Vec<[Vec3; 2]> {
        let mut handles = vec![[Vec3::ZERO; 2]; points.given.positions.len()];
        let automatic: &dyn Fn(usize) -> _ = match self {
            Self::CatmullRom => &cubics::catmull_rom(points),
            Self::Smooth => &smooth::headings(points),
            Self::Legs(_) | Self::Hanging(..) => return handles,
        };
        for leg in 0..points.legs() {
            let [out, into] =
                headings::steered(points, leg, automatic(leg)).map(|(direction, speed)| direction * speed / 3.0);
            let [from, to] = points.leg_ends(leg);
            (handles[from][1], handles[to][0]) = (out.as_vec3(), -into.as_vec3());
        }
        handles
    }

    pub fn trace(self, points: &CleanPoints, budget: &Budget, warnings: &mut Warnings) -> Result<Traced> {
        match self {
            _ if points.given.is_curve3d => cubics::trace(points, |_| Default::default(), cubics::add_leg),
            Self::CatmullRom => cubics::trace(points, cubics::catmull_rom(points), cubics::add_leg),
            Self::Smooth => cubics::trace(points, smooth::headings(points), smooth::add_leg),
            Self::Hanging(slack, steps) => catenary::trace(points, slack, steps, budget, warnings),
            Self::Legs(corners) => corners::trace(points, &corners, budget, warnings),
        }
    }
}
