//! Puts a kit's elbows on a pipe's corners.

use glam::{Affine3A, Vec3, Vec3A};
use splineworks_mesh::{PlacementKind, Seam};
use splineworks_path::{End, Interval, MITRE_LIMIT, Result, SpanKind};

use super::fitter::{Break, Fitter, Occupied};
use super::models::FittingModel;
use crate::pieces::{Bend, Turn, angle_between};

/// The cosine of about a tenth of a degree. Straights take up a slighter kink.
const KINK_COS: f32 = 0.999_998;
/// In metres. A corner's legs are looked at this far from it, since a kink has a frame on each side.
const BESIDE: f64 = 1e-6;
/// In radii: the least stub that a corner has, and what a generated mitre has beyond its joint.
const LEAST_STUB: f64 = 0.02;
const MITRE_STUB: f64 = 0.5;

/// A fillet or a kink.
struct Corner<'a> {
    /// A kink's has no length.
    range: Interval,
    /// The direction that arrives, and the one that leaves.
    legs: [Vec3; 2],
    bend: Option<&'a Bend>,
    /// How much of the path it takes on each side.
    stubs: [f64; 2],
}

impl Corner<'_> {
    fn angle(&self) -> f32 {
        angle_between(self.legs[0], self.legs[1])
    }

    fn tan_half(&self) -> f32 {
        (0.5 * self.angle()).tan()
    }
}

impl<'a> Fitter<'a, '_> {
    /// Corners that a junction has taken are left to it.
    pub(super) fn add_elbows(&mut self) -> Result<()> {
        let taken: Vec<_> = (0..self.tube.strands.len()).map(|strand| self.gaps(strand)).collect();
        for corner in self.corners() {
            for (strand, gaps) in taken.iter().enumerate() {
                let middle = corner.range.middle();
                let next = gaps.partition_point(|gap| gap.range.end < middle);
                let free = Interval::new(
                    next.checked_sub(1).map_or(f64::NEG_INFINITY, |before| gaps[before].range.end),
                    gaps.get(next).map_or(f64::INFINITY, |gap| gap.range.start),
                );
                if free.contains(middle) {
                    self.add_elbow(&corner, strand, free)?;
                }
            }
        }
        Ok(())
    }

    /// In order, each with as much of its stubs as there is room for.
    fn corners(&self) -> Vec<Corner<'a>> {
        let path = self.path;
        let kinks = path.kinks_sharper_than(KINK_COS).map(|span| Interval::point(path.spans[span].start));
        let ends =
            path.straights.iter().skip(1).map(|straight| straight.start).chain(path.closed.then(|| path.length()));
        let between = path.straights.iter().zip(ends).map(|(before, end)| Interval::new(before.end, end));
        let is_fillet = |range: &Interval| {
            range.has_length() && path.spans[path.span_at(range.middle())].kind() == SpanKind::Stepped
        };
        let mut ranges: Vec<Interval> = between.filter(is_fillet).chain(kinks).collect();
        ranges.sort_by(|a, b| a.start.total_cmp(&b.start));
        ranges.dedup_by(|next, kept| next.end <= kept.end && next.start < kept.end);
        let mut corners: Vec<Corner> = ranges.into_iter().map(|range| self.corner(range)).collect();

        let count = corners.len();
        for index in 0..count {
            let lap = if index + 1 == count { path.length() } else { 0.0 };
            if index + 1 < count || path.closed {
                let next = (index + 1) % count;
                let room = corners[next].range.start + lap - corners[index].range.end;
                let share = (room / (corners[index].stubs[End::End] + corners[next].stubs[End::Start])).clamp(0.0, 1.0);
                corners[index].stubs[End::End] *= share;
                corners[next].stubs[End::Start] *= share;
            }
        }
        corners
    }

    fn corner(&self, range: Interval) -> Corner<'a> {
        let legs = range.grown(BESIDE).ends().map(|distance| Vec3::from(self.path.frame_at(distance).forward));
        let mut corner = Corner { range, legs, bend: None, stubs: [0.0; 2] };
        let pieces = &self.tube.pieces;
        let nearest = pieces.elbows(1.0).nearest(corner.angle()).map(|(index, _)| &pieces.bends[index]);
        corner.bend =
            nearest.filter(|bend| bend.is_mitre() != range.has_length() && legs[0].dot(legs[1]) > MITRE_LIMIT);
        let radius = self.radius_at(range.middle());
        let own = corner
            .bend
            .map_or([MITRE_STUB * f64::from(u8::from(!range.has_length())); 2], |bend| bend.stubs().map(f64::from));
        // The inside of a mitre, in the innermost pipe of a bundle, takes this much of each leg.
        let is_mitre = !range.has_length() && legs[0].dot(legs[1]) > MITRE_LIMIT;
        let joint = if is_mitre { (radius + self.spread_into(&corner)) * corner.tan_half() } else { 0.0 };
        corner.stubs = own.map(|stub| stub * f64::from(radius) + f64::from(joint));
        corner
    }

    /// How far one strand lies towards the inside of a corner.
    fn inset(&self, corner: &Corner, strand: usize) -> f32 {
        let frame = self.path.frame_at(corner.range.start - BESIDE);
        let offset = frame.right() * self.tube.strands[strand].x + frame.up * self.tube.strands[strand].y;
        offset.dot(Vec3A::from(corner.legs[1]).reject_from_normalized(frame.forward).normalize_or_zero())
    }

    fn spread_into(&self, corner: &Corner) -> f32 {
        if self.tube.strands.len() == 1 { 0.0 } else { self.inset(corner, 0).abs() }
    }

    /// `free` is what the junctions leave round the corner.
    fn add_elbow(&mut self, corner: &Corner, strand: usize, free: Interval) -> Result<()> {
        let (radius, offset) = (self.tube.radius, self.tube.strands[strand]);
        let inset = if self.tube.strands.len() == 1 { 0.0 } else { self.inset(corner, strand) };
        let unneeded =
            if corner.range.has_length() { 0.0 } else { (self.spread_into(corner) - inset) * corner.tan_half() };
        let stubs = corner.stubs.map(|stub| (stub - f64::from(unneeded)).max(stub.min(LEAST_STUB * f64::from(radius))));
        let mut range = Interval::from_fn(|end| corner.range.at(end) + end.outward() * stubs[end]).clamped_to(free);
        if !self.path.closed {
            range = range.clamped_to(self.path.range());
        }
        let distance = corner.range.middle();

        let arc_radius =
            if corner.range.has_length() { corner.range.length() as f32 / corner.angle() - inset } else { 0.0 };
        // From the strand's own corner to where the path's fillet or kink is.
        let setback = if corner.range.has_length() { arc_radius } else { -inset } * corner.tan_half();
        let turn = Turn {
            angle: corner.angle(),
            radius: arc_radius / radius,
            arms: End::BOTH
                .map(|end| (setback + (end.outward() * (range.at(end) - corner.range.at(end))) as f32) / radius),
            sizes: range.ends().map(|end| self.radius_at(end) / radius),
        };
        let on_straights = End::BOTH.map(|end| Interval::new(range.at(end), corner.range.at(end)).ordered());
        let fits = |bend: &&Bend| {
            bend.can_make(&turn)
                && range.covers(corner.range)
                && on_straights.iter().all(|&stub| self.is_straight(stub))
        };
        let bend = corner.bend.filter(fits);
        let inward = corner.legs[1].reject_from_normalized(corner.legs[0]).try_normalize();
        let Some((bend, inward)) = bend.zip(inward) else {
            self.breaks.push(Break { strand: Some(strand), range, seams: [None; 2] });
            return self.add_tube(strand, range);
        };

        let entry = self.frame(range.start.min(corner.range.start - BESIDE), offset).translation;
        let axes = glam::Mat3::from_cols(inward, inward.cross(corner.legs[0]), -corner.legs[0]);
        let seams = bend.seams(&turn).map(|seam| Some(Seam { corner: axes * seam.corner, ..seam }));
        self.breaks.push(Break { strand: Some(strand), range, seams });
        self.occupied.push(Occupied { strand: Some(strand), range });
        if self.shows(self.path.wrap(distance)) {
            let place = Vec3::from(entry) + corner.legs[0] * turn.arms[End::Start] * radius;
            let distance = self.path.wrap(distance);
            self.add_placement(PlacementKind::Elbow, self.frame(distance, offset), distance, bend.index as i64);
            self.add(
                &FittingModel::merged(bend.made_for(&turn)),
                Affine3A::from_mat3_translation(axes * radius, place),
                distance,
                true,
            )?;
        }
        Ok(())
    }
}
