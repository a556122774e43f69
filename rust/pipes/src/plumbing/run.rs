//! One pipe of a fill, and the sizes that its parts are planned with.

use glam::{Vec3, Vec3A};
use splineworks_path::CornerStyle;

use crate::pipe::{Kit, Pipe};

/// In pipe radii, how far from its centre line a leg's flanges and the insides of its corners reach.
pub(super) const OUTER_RADIUS: f32 = 1.65;
/// In pipe radii, the radius of a bend.
pub(super) const CORNER_RADIUS: f32 = 2.0;
/// In pipe radii, the shortest leg between two corners.
pub(super) const MIN_LEG: f32 = 5.2;
/// In pipe radii, the straight from a wall to the first corner.
pub(super) const STUB: f32 = 3.6;
/// In pipe radii, the radius of a wall plate, and the most that one stands out from its wall.
pub(super) const PLATE_RADIUS: f32 = 2.6;
/// In the host's radii, from a tap to the end of its junction's arm.
pub(super) const JUNCTION_ARM: f32 = 3.6;

impl Kit {
    /// How many times as much room its pieces need as the sizes above allow. It is at least 1.
    pub fn bulk(&self) -> f32 {
        let pieces = self.piece_set();
        if pieces.is_empty() {
            return 1.0;
        }
        let corner = pieces.right_angle_reach().unwrap_or(CORNER_RADIUS);
        let needs =
            [pieces.outer_radius() / OUTER_RADIUS, 2.0 * corner / MIN_LEG, pieces.junction_reach() / JUNCTION_ARM];
        needs.into_iter().fold(1.0, f32::max)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunEnd {
    Surface,
    /// The index of an earlier run, and of the stop on it where this one joins.
    Joined(usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopKind {
    /// An end or a corner.
    Turn,
    /// A place for a later branch. Taps exist from the start, so that adding pipes changes no earlier pipe's points.
    Tap,
    /// With the direction in which the valve stands up.
    Valve(Vec3),
    /// With the direction in which the gauge stands up.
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
    /// Includes both ends, even an end that is a stop of another run.
    pub stops: Vec<Stop>,
    pub ends: [RunEnd; 2],
    pub radius: f32,
    /// An index into the fill's kits, followed by the outlets' own.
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

    /// The pipe settings that the run's clearances were planned for.
    pub fn pipe(&self) -> Pipe {
        let radius = f64::from(self.radius);
        Pipe {
            radius,
            sides: if radius < 0.06 { 10 } else { 16 },
            corner_style: CornerStyle::Arc,
            corner_radius: f64::from(CORNER_RADIUS) * radius,
            corner_steps: 6,
            connector_spacing: (24.0 * radius).max(3.0),
            support_spacing: self.support_spacing.into(),
            support_reach: self.support_reach.into(),
            ..Pipe::default()
        }
    }
}
