//! Checks control points, and drops those that repeat.

use bytemuck::cast_slice;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3, Vec3A};

use super::{Attribute, ControlPoints};
use crate::ends::End;
use crate::limits::Limits;
use crate::problem::{self, Problem, Result, Warnings};
use crate::wide::{DoubleVectors, Doubles, Floats, Vectors, gather};

const MAX_COORDINATE: f32 = 1e7;
/// In metres: the precision at the origin.
const ABSOLUTE_PRECISION: f64 = 1e-6;
/// The precision as a fraction of the largest coordinate: about four units in the last place of an `f32`.
const RELATIVE_PRECISION: f64 = 5e-7;

/// The shortest distance that a mesh's 32-bit coordinates hold reliably near `position`.
#[inline]
pub fn precision(position: DVec3) -> f64 {
    ABSOLUTE_PRECISION + RELATIVE_PRECISION * position.abs().max_element()
}

#[inline(always)]
pub(crate) fn wide_precision<S: Simd>(position: DoubleVectors<S>) -> Doubles<S> {
    position.x.abs().max(position.y.abs()).max(position.z.abs()) * RELATIVE_PRECISION + ABSOLUTE_PRECISION
}

/// Control points that are finite, and of which none repeats the one before. A leg runs from each to the next.
pub(crate) struct CleanPoints<'a> {
    pub given: &'a ControlPoints,
    /// Indices of the points that remain.
    pub kept: Vec<u32>,
    /// The first of the points that end a loop by repeating its start, or the number of points.
    pub lap_end: usize,
    pub closed: bool,
}

impl CleanPoints<'_> {
    pub fn len(&self) -> usize {
        self.kept.len()
    }

    pub fn legs(&self) -> usize {
        self.len() - usize::from(!self.closed)
    }

    #[inline]
    pub fn position(&self, index: usize) -> DVec3 {
        self.given.positions[self.kept[index] as usize].as_dvec3()
    }

    /// The start and the end of a block of legs. Lanes past the path's last leg repeat it.
    #[inline(always)]
    pub fn leg_positions<S: Simd>(&self, simd: S, first: usize) -> [DoubleVectors<S>; 2] {
        let positions = &self.given.positions;
        if self.len() == positions.len()
            && let Some((starts, ends)) = positions[first..].first_chunk().zip(positions[first + 1..].first_chunk())
        {
            return [Vectors::load(simd, starts).widened(), Vectors::load(simd, ends).widened()];
        }
        let last = self.legs() - 1;
        let [x, y, z, _, end_x, end_y, end_z, _] = gather::<S, Floats<S>>(
            simd,
            #[inline(always)]
            |lane| {
                let [from, to] = self.leg((first + lane).min(last));
                let (start, end) =
                    (self.given.positions[self.kept[from] as usize], self.given.positions[self.kept[to] as usize]);
                [start.x, start.y, start.z, 0.0, end.x, end.y, end.z, 0.0]
            },
        );
        [Vectors::new(x, y, z).widened(), Vectors::new(end_x, end_y, end_z).widened()]
    }

    /// The given points that a leg leaves from and arrives at: of a repeated point, its last copy and its first.
    pub fn leg_ends(&self, leg: usize) -> [usize; 2] {
        let next = self.kept.get(leg + 1).map_or(self.lap_end, |&point| point as usize);
        [next - 1, next % self.given.positions.len()]
    }

    pub fn value(&self, attribute: Attribute, index: usize) -> f32 {
        self.given.value(attribute, self.kept[index] as usize)
    }

    /// The handles that shape a leg: out of its first point, and into its second.
    pub fn leg_handles(&self, leg: usize) -> [Vec3; 2] {
        self.given.leg_handles(self.leg_ends(leg))
    }

    pub fn has_handles(&self, leg: usize) -> bool {
        !self.given.handles.is_empty() && self.leg_handles(leg) != [Vec3::ZERO; 2]
    }

    /// The points at the start and the end of a leg.
    #[inline]
    pub fn leg(&self, leg: usize) -> [usize; 2] {
        [leg, if leg + 1 == self.len() { 0 } else { leg + 1 }]
    }

    /// The legs before and after a leg, where there are any.
    pub fn legs_beside(&self, leg: usize) -> [Option<usize>; 2] {
        let legs = self.legs();
        let is_inner = [leg > 0, leg + 1 < legs];
        End::BOTH.map(|end| (self.closed || is_inner[end]).then_some((leg + end.pick(legs - 1, 1)) % legs))
    }

    #[inline]
    pub fn chord(&self, leg: usize) -> DVec3 {
        self.position(self.leg(leg)[End::End]) - self.position(leg)
    }

    /// The directions that the path must leave and arrive along. A loop has no ends.
    pub fn end_directions(&self) -> [Option<DVec3>; 2] {
        if self.closed {
            return [None; 2];
        }
        [self.given.start_direction, self.given.end_direction].map(|direction| direction.as_dvec3().try_normalize())
    }
}

impl ControlPoints {
    pub(crate) fn clean(&self, limits: &Limits, warnings: &mut Warnings) -> Result<CleanPoints<'_>> {
        limits.check_points(self.positions.len())?;
        self.check_numbers()?;
        let mut kept: Vec<u32> = Vec::with_capacity(self.positions.len());
        let mut repeated = Vec::new();
        if !self.may_repeat() {
            kept.extend(0..self.positions.len() as u32);
        }
        for point in kept.len()..self.positions.len() {
            match kept.last() {
                Some(&last) if self.is_repeat(last as usize, point) => {
                    if !self.tilts_between(point - 1, point) {
                        repeated.push(point);
                    }
                }
                _ => kept.push(point as u32),
            }
        }
        // Ending a loop on its first point is a common way to write one, and no mistake.
        let mut lap_end = self.positions.len();
        while self.closed && kept.len() > 1 && self.is_repeat(kept[kept.len() - 1] as usize, 0) {
            lap_end = kept.pop().map_or(lap_end, |point| point as usize);
        }
        if kept.len() < 2 {
            return Err(match self.positions.len() {
                0 | 1 => Problem::new(
                    "A path needs at least two points. Add Node3D or SplinePoint children and move them apart, or fill in the points property.",
                ),
                _ => Problem::at(1, "every point repeats the first, and a path needs two different points."),
            });
        }
        if !repeated.is_empty() {
            warnings.add(Problem { cause: "repeats the point before it, and is skipped.".into(), points: repeated });
        }
        let closed = self.closed && (kept.len() > 2 || self.is_curve3d);
        if closed != self.closed {
            warnings.warn("A closed path needs at least three different points; it is left open.");
        }
        Ok(CleanPoints { given: self, kept, lap_end, closed })
    }

    /// A quick test that is true whenever `is_repeat` is for two points in a row, and seldom otherwise.
    fn may_repeat(&self) -> bool {
        let coordinates: &[f32] = cast_slice(&self.positions);
        let largest =
            f32::from_bits(coordinates.iter().map(|coordinate| coordinate.abs().to_bits()).max().unwrap_or(0));
        let reach = Vec3A::splat(4.0 * precision(DVec3::splat(largest.into())) as f32);
        self.positions.array_windows().any(|&[from, to]| (Vec3A::from(to) - Vec3A::from(from)).abs().cmple(reach).all())
    }

    #[inline(always)]
    pub(crate) fn is_repeat(&self, from: usize, to: usize) -> bool {
        let (a, b) = (self.positions[from].as_dvec3(), self.positions[to].as_dvec3());
        let makes_a_loop = || self.is_curve3d && self.handle(from)[1].cross(self.handle(to)[0]) != Vec3::ZERO;
        (b - a).abs().max_element() <= 2.0 * precision(a) && !makes_a_loop()
    }

    /// Whether two points of a `Curve3D` differ in tilt. Repeating a point is how such a curve makes its tilt jump.
    pub(crate) fn tilts_between(&self, from: usize, to: usize) -> bool {
        self.is_curve3d && self.value(Attribute::Bank, from) != self.value(Attribute::Bank, to)
    }

    /// The handles that leave one point and arrive at another.
    pub(crate) fn leg_handles(&self, [from, to]: [usize; 2]) -> [Vec3; 2] {
        let into = self.handle(to)[0];
        // Either copy of a loop's first point may hold the handle that closes it.
        let closes = into == Vec3::ZERO && self.closed && to + 1 == self.positions.len() && self.is_repeat(to, 0);
        [self.handle(from)[1], if closes { self.handle(0)[0] } else { into }]
    }

    fn check_numbers(&self) -> Result<()> {
        let in_range = |vector: &Vec3| vector.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
        // A fold has no early exit, so the compiler can vectorise it.
        let coordinates: &[f32] = cast_slice(&self.positions);
        let all_in_range = coordinates.iter().fold(true, |all, coordinate| all & (coordinate.abs() <= MAX_COORDINATE));
        if !all_in_range && let Some(point) = self.positions.iter().position(|position| !in_range(position)) {
            return Err(Problem::at(
                point,
                if self.positions[point].is_finite() {
                    "its position is more than 10,000 km from the node, too far for a mesh."
                } else {
                    "its position is not finite (NaN or infinity)."
                },
            ));
        }
        if let Some(point) = self.handles.iter().position(|handles| !handles.iter().all(in_range)) {
            return Err(Problem::at(point, "a handle is not finite (NaN or infinity), or is absurdly long."));
        }
        let values = Attribute::ALL.map(|attribute| (attribute.name(), &self.values[attribute as usize][..], 1));
        let vectors = [("its rotation", cast_slice(&self.ups), 3), ("its color", cast_slice(&self.colors), 4)];
        for (name, numbers, stride) in vectors.into_iter().chain(values) {
            if numbers.iter().fold(true, |all, number| all & (number.abs() <= problem::MAX_SIZE as f32)) {
                continue;
            }
            for (point, numbers) in numbers.chunks(stride).enumerate() {
                problem::finite(name, numbers).map_err(|problem| Problem::at(point, problem.cause))?;
            }
        }
        problem::finite("start_direction", &self.start_direction.to_array())?;
        problem::finite("start_up", &self.start_up.to_array())?;
        problem::finite("end_direction", &self.end_direction.to_array())
    }
}
