//! Decides which rings a mesh can do without.

use glam::{DVec3, Vec2, Vec3A, Vec4};

use super::accuracy::{Accuracy, Tolerances};
use super::cell::Cell;
use crate::curve::Span;
use crate::ends::End;

/// The rings skipped since the last one kept. Each narrows the slopes that a straight run from
/// there may have, so testing the next takes constant time (the swinging door method).
pub(super) struct Run {
    distance: f64,
    position: DVec3,
    forward: Vec3A,
    up: Vec3A,
    shift: Vec2,
    twist: f32,
    skew: f32,
    /// The bulge of the newest cell.
    bulge: f32,
    /// The bounds on the slope of a straight run, for sideways offset, upward offset, size and width.
    min_slope: Vec4,
    max_slope: Vec4,
}

impl Run {
    #[inline]
    pub fn new(span: &Span, cell: &Cell) -> Self {
        let (position, forward, up) = span.pose(span.fraction(cell.from));
        Self {
            distance: cell.from,
            position,
            forward,
            up,
            shift: cell.shifts[End::Start],
            twist: cell.twist,
            skew: cell.skew,
            bulge: cell.bulge,
            min_slope: Vec4::NEG_INFINITY,
            max_slope: Vec4::INFINITY,
        }
    }

    /// Whether the ring at the start of `cell` can be skipped. If so, the run takes the cell in.
    #[inline]
    pub fn extend(&mut self, span: &Span, cell: &Cell, limits: &Tolerances) -> bool {
        let Accuracy { tolerance, max_turn, max_length } = limits.accuracy;
        let turned = span.forward(End::Start).dot(self.forward).min(span.forward(End::End).dot(self.forward));
        if turned < limits.min_cos || max_turn == 0.0 || (max_length > 0.0 && cell.to - self.distance > max_length) {
            return false;
        }
        let twist = self.twist + cell.twist + if cell.from == span.start { span.kink_roll.abs() } else { 0.0 };
        let slack = 0.5 * (tolerance - cell.bulge.max(self.bulge) - twist * limits.section_size.reach);
        if slack <= 0.0 || self.skew + cell.skew > 1.0 {
            return false;
        }
        let right = self.forward.cross(self.up);
        let deviation = |distance: f64, shift: Vec2| {
            let offset = (span.position(span.fraction(distance)) - self.position).as_vec3a();
            let shift = shift - self.shift;
            Vec4::new(offset.dot(right), offset.dot(self.up), shift.x, shift.y)
        };
        let per_metre = |distance: f64| ((distance - self.distance) as f32).recip();
        let skipped = deviation(cell.from, cell.shifts[End::Start]);
        let min_slope = self.min_slope.max((skipped - slack) * per_metre(cell.from));
        let max_slope = self.max_slope.min((skipped + slack) * per_metre(cell.from));
        let slope = deviation(cell.to, cell.shifts[End::End]) * per_metre(cell.to);
        let fits = (slope.cmpge(min_slope) & slope.cmple(max_slope)).all();
        if fits {
            self.min_slope = min_slope;
            self.max_slope = max_slope;
            self.twist = twist;
            self.skew += cell.skew;
            self.bulge = cell.bulge;
        }
        fits
    }
}
