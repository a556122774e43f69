//! Fills the runs between a pipe's elbows and junctions with a kit's straights, and closes its ends with the kit's cap.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use splineworks_mesh::{Bent, Content, DistanceMap, Model, Piece, PlacementKind, Seam, SliceFrame, shared_cache};
use splineworks_path::{Attribute, End, Interval, Result};

use super::fitter::{Fitter, Occupied, facing};
use super::fittings::GeneratedModel;
use super::models::FittingModel;
use crate::pieces::{Bar, angle_between, choose};

/// In radii: a shorter run is left empty, and a straight that is this near to its place is not stretched.
const NEGLIGIBLE: f32 = 4e-4;
/// In metres. A run's ends are looked at from this far inside, since there may be a kink at either.
const INSIDE: f64 = 1e-6;
/// The most lengths that a straight is cut into, to bend it.
const MAX_STEPS: f32 = 64.0;

/// A part of one strand that no fitting has taken.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub range: Interval,
    /// What its ends must match.
    pub seams: [Option<Seam>; 2],
}

/// What a run's pieces are laid along.
#[derive(Clone, Copy)]
enum Axis {
    /// A frame, and the distance that it is at.
    Line(Affine3A, f64),
    /// A strand of the path.
    Curve(Vec2),
}

/// Where one bar goes. Each pair is for the lesser distance and the greater.
struct Berth {
    axis: Axis,
    range: Interval,
    radii: [f32; 2],
    /// From the frame's +X towards its +Y, to a corner of the pipe.
    corners: [f32; 2],
}

impl<'a> Fitter<'a, '_> {
    pub(super) fn add_run(&mut self, strand: usize, Run { range, seams }: Run) -> Result<()> {
        let pieces = &self.tube.pieces;
        let Some(usual) = pieces.straights.first().map(|alike| &alike[0]) else { return self.add_tube(strand, range) };
        if range.length() < f64::from(NEGLIGIBLE * self.tube.radius) {
            return Ok(());
        }
        let offset = self.tube.strands[strand];
        let mut axis = Axis::Curve(offset);
        if self.is_straight(range) {
            let middle = self.frame_on(axis, range.middle());
            axis = Axis::Line(facing(middle.translation, -middle.z_axis, Vec3A::Y), range.middle());
        }
        let matched = |end: End, near: f32| {
            let frame = self.frame_on(axis, range.grown(-INSIDE).at(end));
            seams[end].map(|seam| nearest_alike(angle_in(frame, seam), near, usual.symmetry))
        };
        let first =
            matched(End::Start, usual.seam_angle).or(matched(End::End, usual.seam_angle)).unwrap_or(usual.seam_angle);
        // Where the two ends do not line up corner to corner, the straights twist to take that up.
        let twist = matched(End::End, first).map_or(0.0, |last| last - first);
        let corner_at = |distance: f64| first + twist * ((distance - range.start) / range.length()) as f32;

        let mut joints = vec![range.start];
        if self.path.channels[Attribute::Size].distances().next().is_some() {
            let inner = range.grown(-f64::from(self.tube.radius));
            joints.extend(self.path.anchors.iter().filter(|&&anchor| inner.contains(anchor)));
        }
        joints.push(range.end);
        for &[from, to] in joints.array_windows() {
            let (part, radii) = (Interval::new(from, to), [from, to].map(|distance| self.radius_at(distance)));
            let reducer = pieces.reducer_for(radii).map(|bar| (bar, f64::from(bar.length * radii[0].max(radii[1]))));
            let Some((bar, length)) = reducer.filter(|_| radii[0].min(radii[1]) > NEGLIGIBLE * self.tube.radius) else {
                self.add_straights(strand, axis, part, None, &corner_at)?;
                continue;
            };
            // A reducer takes the whole of a part that has no room for straights beside it.
            let middle =
                if part.length() > 2.0 * length { Interval::around(part.middle(), 0.5 * length) } else { part };
            self.add_straights(strand, axis, Interval::new(from, middle.start), Some(radii[0]), &corner_at)?;
            self.add_bar(
                bar,
                &Berth { axis, range: middle, radii, corners: middle.ends().map(corner_at) },
                Some(PlacementKind::Straight),
            )?;
            self.add_straights(strand, axis, Interval::new(middle.end, to), Some(radii[1]), &corner_at)?;
            // A bracket there would have the size that the path has, and not the pieces'.
            self.occupied.push(Occupied { strand: Some(strand), range: part });
        }
        Ok(())
    }

    /// Without a `radius`, they follow the path's.
    fn add_straights(
        &mut self,
        strand: usize,
        axis: Axis,
        range: Interval,
        radius: Option<f32>,
        corner_at: &impl Fn(f64) -> f32,
    ) -> Result<()> {
        let (groups, least) = (&self.tube.pieces.straights, NEGLIGIBLE * self.tube.radius);
        if range.length() < least.into() {
            return Ok(());
        }
        let usual = radius.unwrap_or_else(|| self.radius_at(range.start).max(self.radius_at(range.end)));
        let unit = f64::from(usual.max(0.01 * self.tube.radius));
        self.planner
            .budget(groups[0][0].asset.triangle_count())
            .check(range.length() / unit / f64::from(groups[0][0].length))?;
        let choice = choose(groups, range.length() / unit);
        let mut start = range.start;
        for bar in choice.each(self.path.cuts.seed ^ (range.length() / unit) as u64 ^ (strand as u64) << 32) {
            let own = Interval::new(
                start,
                start + unit * f64::from(bar.length) * if bar.stretches { choice.stretch } else { 1.0 },
            );
            let radii = own.ends().map(|end| radius.unwrap_or_else(|| self.radius_at(end)).max(least));
            self.add_bar(
                bar,
                &Berth { axis, range: own, radii, corners: own.ends().map(corner_at) },
                Some(PlacementKind::Straight),
            )?;
            if bar.has_flanges() {
                self.flanges.distances.extend(own.ends());
                self.flanges.half_length = self.flanges.half_length.max(unit * f64::from(bar.deepest_flange()));
            }
            start = own.end;
        }
        if choice.rest > NEGLIGIBLE.into() { self.add_tube(strand, Interval::new(start, range.end)) } else { Ok(()) }
    }

    /// Adds a kit's reducer, which runs `length` forward from the origin of a frame. That is at a junction's `distance`.
    pub(super) fn add_reducer(
        &mut self,
        bar: &Bar,
        frame: Affine3A,
        length: f32,
        radii: [f32; 2],
        seam: Option<Seam>,
        distance: f64,
    ) -> Result<()> {
        let corner = seam.map_or(-FRAC_PI_2, |seam| angle_in(frame, seam));
        let range = Interval::around(distance, 0.5 * f64::from(length));
        self.add_bar(bar, &Berth { axis: Axis::Line(frame, range.start), range, radii, corners: [corner; 2] }, None)
    }

    /// Closes a port that faces along a frame: with the kit's cap, or else with a disc if its edge is bare.
    pub(super) fn add_cap(&mut self, frame: Affine3A, radius: f32, seam: Option<Seam>, distance: f64) -> Result<()> {
        let pieces = &self.tube.pieces;
        let (model, own_corner) = match &pieces.cap {
            Some(cap) => (FittingModel::merged(cap.asset.clone()), cap.seam_angle),
            None if pieces.sample.is_some_and(|(port, _)| port.is_bare) => {
                (self.pipe.generated(self.tube, &self.tube.section, GeneratedModel::Lid, 1.0, 0.0), -FRAC_PI_2)
            }
            None => return Ok(()),
        };
        let roll = seam.map_or(0.0, |seam| nearest_alike(angle_in(frame, seam) - own_corner, 0.0, seam.symmetry));
        self.add(
            &model,
            frame * Affine3A::from_rotation_z(roll) * Affine3A::from_scale(Vec3::splat(radius)),
            distance,
            true,
        )
    }

    /// How the straight at a free end of a run is turned.
    pub(super) fn seam_at(&self, strand: usize, run: Run, end: End) -> Option<Seam> {
        let Some(usual) = self.tube.pieces.straights.first().map(|alike| &alike[0]) else {
            return Some(Seam {
                corner: -Vec3::from(self.path.frame_at(run.range.at(end)).up),
                symmetry: self.tube.sides,
            });
        };
        let frame_at = |end: End| {
            let frame = self.frame_on(Axis::Curve(self.tube.strands[strand]), run.range.grown(-INSIDE).at(end));
            if self.is_straight(run.range) { facing(frame.translation, -frame.z_axis, Vec3A::Y) } else { frame }
        };
        let angle = run.seams[end.opposite()].map_or(usual.seam_angle, |seam| angle_in(frame_at(end.opposite()), seam));
        Some(Seam {
            corner: frame_at(end).transform_vector3(Vec2::from_angle(angle).extend(0.0)),
            symmetry: usual.symmetry,
        })
    }

    /// A rigid frame.
    #[inline]
    fn frame_on(&self, axis: Axis, distance: f64) -> Affine3A {
        match axis {
            Axis::Line(frame, at) => {
                Affine3A { translation: frame.translation - frame.z_axis * (distance - at) as f32, ..frame }
            }
            Axis::Curve(offset) => {
                self.path.frame_at(distance).transform() * Affine3A::from_translation(offset.extend(0.0))
            }
        }
    }

    fn add_bar(&mut self, bar: &Bar, berth: &Berth, placement: Option<PlacementKind>) -> Result<()> {
        let distance = self.path.wrap(berth.range.middle());
        if !self.shows(distance) {
            return Ok(());
        }
        let laid = Laid::new(bar, berth);
        if let Some(kind) = placement {
            let frame = self.frame_on(berth.axis, berth.range.middle())
                * Affine3A::from_rotation_z(laid.rolls[0].midpoint(laid.rolls[1]));
            self.add_placement(kind, frame, distance, bar.index as i64);
        }
        let chunk = self.planner.chunk_at(distance);
        let rigid = laid.rigid(self);
        let steps = if rigid.is_some() { 1 } else { self.steps_for(berth) };
        for part in &bar.asset.parts {
            let piece = match rigid {
                Some(transform) => self.planner.rigid(&part.model, transform, distance),
                None => {
                    let model = if steps > 1 { self.subdivided(bar, &part.model, steps)? } else { part.model.clone() };
                    let frames = model.slices.iter().map(|slice| laid.slice_frame(self, -slice.z)).collect();
                    let distances = DistanceMap {
                        at_origin: laid.start,
                        per_z: -laid.way * berth.range.length() / f64::from(bar.length),
                    };
                    let bent = Bent::by_slices(model, frames, distances);
                    if laid.may_fold() { bent.into_repaired_piece() } else { Piece::Bent(bent) }
                }
            };
            self.planner.add(chunk, self.material_of(part), piece, true)?;
        }
        Ok(())
    }

    /// Into how many lengths a bar must be cut, to follow its berth as closely as a generated tube would.
    fn steps_for(&self, &Berth { axis, range, .. }: &Berth) -> usize {
        if matches!(axis, Axis::Line(..)) {
            return 1;
        }
        let backs =
            [0.0, 0.25, 0.5, 0.75, 1.0].map(|fraction| Vec3::from(self.frame_on(axis, range.lerp(fraction)).z_axis));
        let sharpest = backs.array_windows().map(|&[from, to]| angle_between(from, to)).fold(0.0, f32::max);
        // Powers of two, so that most share a few models.
        ((4.0 * sharpest / self.pipe.accuracy(self.tube).max_turn).ceil().min(MAX_STEPS) as usize).next_power_of_two()
    }

    fn subdivided(&self, bar: &Bar, model: &Model, steps: usize) -> Result<Arc<Model>> {
        let budget = splineworks_path::limits::Budget::new(self.planner.budget(1).limits, 1);
        shared_cache::get_or_make(
            "subdivided bar",
            ((model.fingerprint, steps), budget.limits.triangles).fingerprint(),
            || {
                let cut = model.subdivided(&bar.asset.bounds, steps, &budget).map(Arc::new);
                let triangles = cut.as_ref().map_or(0, |model| model.mesh.triangles.len());
                (cut, triangles)
            },
        )
    }
}

/// A bar in its berth. Each pair is for its first port and its second.
struct Laid<'a> {
    bar: &'a Bar,
    axis: Axis,
    /// Its berth, short of any kink at either end.
    within: Interval,
    /// The distance of its first port.
    start: f64,
    /// -1 if it runs against the path, as a reducer that widens does.
    way: f64,
    /// What it is stretched to, in its own units.
    length: f32,
    /// Metres in each of those along it, and across it at each port.
    unit: f32,
    scales: [f32; 2],
    rolls: [f32; 2],
}

impl<'a> Laid<'a> {
    fn new(bar: &'a Bar, &Berth { axis, range, mut radii, mut corners }: &Berth) -> Self {
        let is_reversed = bar.far_radius < 1.0 - 0.01 && radii[0] < radii[1];
        if is_reversed {
            radii.reverse();
            corners = [corners[1], corners[0]].map(|angle| 0.5 * TAU - angle);
        }
        let first_roll = nearest_alike(corners[0] - bar.seam_angle, 0.0, bar.symmetry);
        let unit = radii[0].max(radii[1]);
        Self {
            bar,
            axis,
            within: range.grown(-INSIDE.min(0.5 * range.length())),
            start: if is_reversed { range.end } else { range.start },
            way: if is_reversed { -1.0 } else { 1.0 },
            length: range.length() as f32 / unit,
            unit,
            scales: [radii[0], radii[1] / bar.far_radius],
            rolls: [first_roll, first_roll + corners[1] - corners[0]],
        }
    }

    /// The unit frame at a depth along it, after stretching.
    #[inline]
    fn frame(&self, fitter: &Fitter, depth: f32) -> Affine3A {
        let distance = self.start + self.way * f64::from(depth * self.unit);
        let inside = self.within.clamp(distance);
        let mut frame = fitter.frame_on(self.axis, inside);
        frame.translation -= frame.z_axis * (distance - inside) as f32;
        frame.matrix3.x_axis *= self.way as f32;
        frame.matrix3.z_axis *= self.way as f32;
        frame
    }

    /// Whether it bends, or twists by more than a tenth of a radian in each radius.
    fn may_fold(&self) -> bool {
        matches!(self.axis, Axis::Curve(_)) || (self.rolls[1] - self.rolls[0]).abs() > 0.1 * self.length
    }

    /// Its transform, unless it must bend, twist or taper, or keep its flanges from stretching.
    fn rigid(&self, fitter: &Fitter) -> Option<Affine3A> {
        let is_even =
            (self.rolls[1] - self.rolls[0]).abs().max((self.scales[1] / self.scales[0] - 1.0).abs()) < NEGLIGIBLE;
        let stretches_evenly = !self.bar.has_flanges() || (self.length - self.bar.length).abs() < 100.0 * NEGLIGIBLE;
        let scale = Vec2::splat(self.scales[0]).extend(self.unit * self.length / self.bar.length);
        (matches!(self.axis, Axis::Line(..)) && is_even && stretches_evenly)
            .then(|| self.frame(fitter, 0.0) * Affine3A::from_rotation_z(self.rolls[0]) * Affine3A::from_scale(scale))
    }

    /// `depth` is from its first port, before stretching.
    #[inline]
    fn slice_frame(&self, fitter: &Fitter, depth: f32) -> SliceFrame {
        /// In its own units: the step over which the path's bend is measured.
        const STEP: f32 = 0.05;
        let at = self.bar.stretched(depth, self.length);
        let frame = self.frame(fitter, at.depth);
        let (growth, twist) = (self.scales[1] - self.scales[0], self.rolls[1] - self.rolls[0]);
        let scale = self.scales[0] + growth * at.progress;
        let turn = Vec2::from_angle(self.rolls[0] + twist * at.progress);
        let axes_in = |frame: &Affine3A| {
            [frame.x_axis * turn.x + frame.y_axis * turn.y, frame.y_axis * turn.x - frame.x_axis * turn.y]
        };
        let [x, y] = axes_in(&frame);
        // The model's z runs against its depth.
        let mut per_z =
            [x * growth + y * scale * twist, y * growth - x * scale * twist].map(|change| -change * at.progress_rate);
        if matches!(self.axis, Axis::Curve(_)) {
            let [behind, ahead] = [-STEP, STEP].map(|step| axes_in(&self.frame(fitter, at.depth + step)));
            for axis in 0..2 {
                per_z[axis] -= (ahead[axis] - behind[axis]) * (scale * at.rate / (2.0 * STEP));
            }
        }
        SliceFrame {
            axes: [frame.translation, x * scale, y * scale].map(Vec3::from),
            per_z: [frame.z_axis * self.unit * at.rate, per_z[0], per_z[1]].map(Vec3::from),
        }
    }
}

/// From a frame's +X towards its +Y, to a seam's corner.
fn angle_in(frame: Affine3A, seam: Seam) -> f32 {
    frame.y_axis.dot(seam.corner.into()).atan2(frame.x_axis.dot(seam.corner.into()))
}

/// The angle nearest to `near` at which a polygon looks as it does at `angle`.
fn nearest_alike(angle: f32, near: f32, symmetry: usize) -> f32 {
    let step = TAU / symmetry as f32;
    angle + ((near - angle) / step).round() * step
}
