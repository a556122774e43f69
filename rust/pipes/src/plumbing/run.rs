//! One pipe of a fill, and the room that it takes.

use glam::{Vec3, Vec3A};
use splineworks_path::{Bounds, CornerStyle};

use crate::pipe::Pipe;

/// These are all in radii. Flanges and the insides of corners are within the outer radius of a leg.
pub(super) const OUTER_RADIUS: f32 = 1.65;
pub(super) const CORNER: f32 = 2.0;
/// The shortest leg between two corners.
pub(super) const LEG: f32 = 5.2;
/// From a wall to the first corner.
pub(super) const STUB: f32 = 3.6;
/// The radius of a wall plate, and the most that it stands out.
pub(super) const PLATE: f32 = 2.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunEnd {
    Surface,
    /// The numbers of an earlier run, and of one of its stops.
    Joined(usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopKind {
    /// An end or a corner.
    Turn,
    /// A place for a later branch. It is there from the start, so that more pipes change none of the points.
    Tap,
    /// These two with their up.
    Valve(Vec3),
    Gauge(Vec3),
}

/// A control point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    pub position: Vec3,
    pub kind: StopKind,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// Both ends included, even one that is another's stop.
    pub stops: Vec<Stop>,
    pub ends: [RunEnd; 2],
    pub radius: f32,
    /// The number of one of the fill's kits, or of an outlet after those.
    pub kit: usize,
    /// Zero if no brackets would be clear.
    pub support_spacing: f32,
    pub support_reach: f32,
}

impl Run {
    pub fn positions(&self) -> Vec<Vec3> {
        self.stops.iter().map(|stop| stop.position).collect()
    }

    pub(super) fn turns(&self) -> Vec<Vec3A> {
        self.stops.iter().filter(|stop| stop.kind == StopKind::Turn).map(|stop| stop.position.into()).collect()
    }

    /// The settings that its shape was planned for.
    pub fn pipe(&self) -> Pipe {
        let radius = f64::from(self.radius);
        Pipe {
            radius,
            sides: if radius < 0.06 { 10 } else { 16 },
            corner_style: CornerStyle::Arc,
            corner_radius: f64::from(CORNER) * radius,
            corner_steps: 6,
            connector_spacing: (24.0 * radius).max(3.0),
            support_spacing: self.support_spacing.into(),
            support_reach: self.support_reach.into(),
            ..Pipe::default()
        }
    }
}

/// A box that is `half_width` round a line along an axis, and no longer than it.
pub(super) fn sleeve(from: Vec3A, to: Vec3A, half_width: f32) -> Bounds {
    let margin = (1.0 - (to - from).normalize_or_zero().abs().round()) * half_width;
    Bounds { min: from.min(to) - margin, max: from.max(to) + margin }
}

/// The axis from one point to another.
pub(super) fn way(from: Vec3A, to: Vec3A) -> Vec3A {
    let axis = (to - from).abs().max_position();
    Vec3A::AXES[axis] * (to - from)[axis].signum() + 0.0
}

pub(super) const WAYS: [Vec3A; 6] = [Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y, Vec3A::Z, Vec3A::NEG_Z];

pub(super) fn square_to(way: Vec3A) -> impl Iterator<Item = Vec3A> {
    WAYS.into_iter().filter(move |other| other.dot(way) == 0.0)
}
