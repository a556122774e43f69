//! The offset curve that a layer follows beside the path, measured as a path of its own.

use glam::{Vec2, Vec3A};

use super::accuracy::Accuracy;
use super::alignment::Alignment;
use super::pools::{Pool, REPAIR_REACH, Ray, meeting_point, pools};
use super::ring::Ring;
use super::rings::RingLayout;
use crate::ends::End;
use crate::interval::Interval;
use crate::limits::Budget;
use crate::measured::{CORNER_COS, Knot, MITRE_LIMIT, Path, Remap};
use crate::points::Attribute;
use crate::problem::{Problem, Result};

/// The cosine of 8 degrees. A heading that is further from the line to the next knot would make a bulge.
const GENTLE_COS: f32 = 0.99;

pub struct OffsetPath {
    pub path: Path,
    /// Maps distances on the centre line to distances on `path`.
    pub remap: Remap,
    /// The distances on `path` of the centre line's corners, and of those made by trimming the inside of tight turns.
    pub corners: Vec<f64>,
}

impl OffsetPath {
    /// The line takes only the sideways part of the alignment. It is exactly beside the centre line at `marks`.
    pub fn new(
        centre: &Path,
        alignment: &Alignment,
        marks: Interval,
        accuracy: &Accuracy,
        budget: &Budget,
    ) -> Result<Self> {
        let alignment =
            Alignment { offset: alignment.offset * Vec2::X, across: alignment.across, ..Alignment::default() };
        let size = alignment.section_size(centre, 0.0, 0.0);
        let range = centre.range();
        let layout = RingLayout::new(centre, alignment, size, range, 1.0, accuracy);
        let marks = marks
            .ends()
            .into_iter()
            .chain(centre.cuts.range.ends())
            .chain(centre.gap_edges())
            .chain(layout.zone_ends());
        let rings = layout.rings(&layout.stations(range, accuracy, marks, budget)?);
        let mut knots = Vec::with_capacity(rings.len());
        let mut is_corner = Vec::with_capacity(rings.len());
        for solid in rings.chunk_by(|_, next| !next.is(Ring::OPENS)) {
            let mut pools = pools(solid, size.reach, |ring| solid[ring].origin.into());
            if centre.closed && !solid[0].is(Ring::OPENS) && solid.len() == rings.len() {
                join_at_seam(&mut pools, solid, size.reach);
            }
            for Pool { first, last, place } in pools {
                let ends = [&solid[first], &solid[last]];
                let is_end = first == 0 || last + 1 == solid.len();
                is_corner.push(
                    is_end && solid.len() < rings.len()
                        || ends[End::Start].forward.dot(ends[End::End].forward) < CORNER_COS,
                );
                knots.push(Knot {
                    distance: if is_end {
                        ends[if first == 0 { End::Start } else { End::End }].distance
                    } else {
                        ends[End::Start].distance.midpoint(ends[End::End].distance)
                    },
                    position: place.as_dvec3(),
                    forward: ends.map(|ring| heading(&layout, ring)),
                    right: ends.map(|ring| {
                        let ([right, _], _) = ring.square_axes();
                        right.normalize()
                    }),
                });
            }
        }
        for step in 1..knots.len() {
            let chord = (knots[step].position - knots[step - 1].position).normalize_or_zero().as_vec3a();
            if knots[step - 1].forward[1].dot(chord).min(knots[step].forward[0].dot(chord)) < GENTLE_COS
                && chord != Vec3A::ZERO
            {
                knots[step - 1].forward[1] = chord;
                knots[step].forward[0] = chord;
            }
        }
        let (mut path, remap) = centre.retraced(&knots).ok_or_else(|| Problem::new("its own line has no length."))?;
        path.channels.drop_roll();
        let is_reversal = |distance: f64| path.kink_cos(path.span_at(distance)) < MITRE_LIMIT;
        let corners =
            remap.new.iter().zip(is_corner).filter(|&(&distance, is_corner)| is_corner || is_reversal(distance));
        let corners = corners.map(|(&distance, _)| distance).collect();
        Ok(Self { path, remap, corners })
    }
}

/// Moves the first and last pool to one place, if a tight turn across a loop's seam has folded either.
fn join_at_seam(pools: &mut [Pool], rings: &[Ring], reach: f32) {
    if let [first, .., last] = pools
        && first.last + (last.last - last.first) > 0
    {
        let [entering, leaving] = [last.first, first.last]
            .map(|ring| Ray { origin: rings[ring].origin.into(), direction: rings[ring].forward.into() });
        first.place = meeting_point(entering, leaving, REPAIR_REACH * reach);
        last.place = first.place;
    }
}

/// The direction in which a ring's origin moves.
fn heading(layout: &RingLayout, ring: &Ring) -> Vec3A {
    let path = layout.path;
    let ([right, up], _) = ring.square_axes();
    let forward = Vec3A::from(ring.forward);
    let span = &path.spans[path.span_at(ring.distance)];
    let offset = layout.alignment_offset(ring);
    let speed = (1.0 - span.curvature(span.fraction(ring.distance)).dot(offset)).max(0.1);
    let climb = path.heights.as_ref().map_or(Vec3A::ZERO, |heights| {
        let width = path.channels[Attribute::Width].at(ring.distance).value;
        heights.up
            * heights.climb(
                ring.distance,
                (offset.dot(right.normalize()) - path.channels.shift.at(ring.distance).value) / width,
            )
    });
    (forward * speed + right * ring.flow[0].x + up * ring.flow[0].y + climb).normalize_or(forward)
}
