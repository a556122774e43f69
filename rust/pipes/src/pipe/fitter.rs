//! Puts fittings on a pipe, and keeps them clear of each other.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use splineworks_mesh::{
    AssetPart, Inline, InlineModel, MaterialId, PipeSection, Placement, PlacementKind, Planner, Seam,
};
use splineworks_path::{Attribute, End, Interval, MAX_SIZE, Path, Result, any_up};

use super::connectors::{self, Connectors};
use super::fittings::{Fitting, GeneratedModel};
use super::models::FittingModel;
use super::strands::Lay;
use super::tolerances::{MIN_FEATURE, MIN_LENGTH, MIN_VISIBLE_SIZE, PARALLEL_SIN_SQUARED};
use super::{EndPiece, Pipe, Tube};

/// The cosine of 2 degrees. A valve hides a smaller bend, such as that of points which were clicked in a row.
const VALVE_BEND_COS: f32 = 0.9994;

/// A range of distances in which something else takes the place of the tube.
#[derive(Clone, Copy)]
pub(super) struct Break {
    /// None if it is on every strand.
    pub strand: Option<usize>,
    pub range: Interval,
    /// What the tube must match at each end.
    pub seams: [Option<Seam>; 2],
}

/// A range of distances that a fitting has taken.
pub(super) struct Occupied {
    /// None if the range is taken on every strand.
    pub strand: Option<usize>,
    pub range: Interval,
}

/// Plans the tubes and fittings of one path.
pub(super) struct Fitter<'a, 'b> {
    pub pipe: &'a Pipe,
    pub path: &'a Path,
    pub tube: &'a Tube,
    pub lay: Option<Arc<Lay>>,
    pub planner: &'a mut Planner<'b>,
    pub occupied: Vec<Occupied>,
    pub breaks: Vec<Break>,
    /// Those of a kit's straights.
    pub flanges: Connectors,
}

/// A frame whose -Z is `forward`, with its +Y as near to `up` as can be.
pub(super) fn facing(origin: Vec3A, forward: Vec3A, up: Vec3A) -> Affine3A {
    let perpendicular = up.reject_from_normalized(forward);
    let up =
        if perpendicular.length_squared() > PARALLEL_SIN_SQUARED { perpendicular.normalize() } else { any_up(forward) };
    Affine3A::from_cols(forward.cross(up), up, -forward, origin)
}

impl<'a> Fitter<'a, '_> {
    /// The frame of one pipe of the bundle, scaled by the size there.
    pub fn strand_frame(&self, distance: f64, strand: usize) -> Affine3A {
        let Some(lay) = &self.lay else { return self.frame(distance, self.tube.strands[strand]) };
        let frame = self.path.frame_at(distance);
        let axes = [frame.right(), frame.up];
        let forward = frame.forward + lay.slope(strand, distance, axes, distance < self.path.length());
        let origin = frame.position.as_vec3a() + lay.offset(strand, distance, axes);
        facing(origin, forward.normalize_or(frame.forward), frame.up) * Affine3A::from_scale(Vec3::splat(frame.size()))
    }

    /// The path's frame, moved right and up, and scaled by the size there.
    pub fn frame(&self, distance: f64, offset: Vec2) -> Affine3A {
        let frame = self.path.frame_at(distance);
        frame.transform()
            * Affine3A::from_translation(offset.extend(0.0))
            * Affine3A::from_scale(Vec3::splat(frame.size()))
    }

    pub fn radius_at(&self, distance: f64) -> f32 {
        self.tube.radius * self.path.channels[Attribute::Size].at(self.path.wrap(distance)).value
    }

    /// What a distance is shifted by to lie on each lap that it can reach.
    pub fn laps(&self) -> impl Iterator<Item = f64> + use<> {
        [0.0, -self.path.length(), self.path.length()].into_iter().take(if self.path.closed { 3 } else { 1 })
    }

    /// Whether a range lies within one straight, but for rounding.
    pub fn is_straight(&self, range: Interval) -> bool {
        let slack = MIN_FEATURE * f64::from(self.tube.radius);
        let middle = self.path.wrap(range.middle());
        let straights = &self.path.straights;
        let next = straights.partition_point(|straight| straight.end + slack < middle);
        let own = Interval::around(middle, 0.5 * range.length());
        range.length() < slack || straights[next..].iter().take(2).any(|straight| straight.grown(slack).covers(own))
    }

    /// Reports a model that cannot be used, and returns None for it.
    pub fn usable(&mut self, model: Result<FittingModel<'a>>) -> Option<FittingModel<'a>> {
        match model {
            Ok(model) => Some(model),
            Err(refusal) => {
                self.planner.refusals.add(refusal);
                None
            }
        }
    }

    pub fn fitting(&mut self, fitting: Fitting, radius: f32) -> Option<FittingModel<'a>> {
        self.usable(self.pipe.fitting(self.tube, &self.tube.section, fitting, radius))
    }

    /// None if connectors are turned off, or their model cannot be used.
    pub fn connector(&mut self, radius: f32) -> Option<FittingModel<'a>> {
        self.usable(self.pipe.connector_on(self.tube, &self.tube.section, radius)?)
    }

    /// Whether a fitting at this distance is to be drawn.
    pub fn shows(&self, distance: f64) -> bool {
        self.planner.shows(distance) && self.path.channels[Attribute::Size].at(distance).value >= MIN_VISIBLE_SIZE
    }

    /// A part with no material of its own has that of the kit's fittings, or else the pipe's. The pipe's also
    /// replaces the main material of a kit's pieces.
    pub fn material_of(&self, part: &AssetPart) -> MaterialId {
        if self.tube.pieces.sample.is_some_and(|(_, main)| main == part.material) {
            return self.tube.material;
        }
        let choices = [part.material, self.pipe.kit.palette.body];
        choices.into_iter().find(|&material| material != MaterialId::default()).unwrap_or(self.tube.material)
    }

    pub fn add(&mut self, model: &FittingModel, transform: Affine3A, distance: f64, collide: bool) -> Result<()> {
        let transform = transform * model.transform;
        if let Some(template) = model.live {
            self.planner.check_room(0, 1)?;
            self.planner.add_scene(template, transform);
            return Ok(());
        }
        for part in model.asset.iter().flat_map(|asset| &asset.parts) {
            self.planner.add(
                self.planner.chunk_at(distance),
                self.material_of(part),
                self.planner.rigid(&part.model, transform, distance),
                collide,
            )?;
        }
        Ok(())
    }

    /// A part that runs `length` forward from its origin.
    pub fn stretched(
        &mut self,
        section: &Arc<PipeSection>,
        part: GeneratedModel,
        radius: f32,
        length: f32,
    ) -> Option<FittingModel<'a>> {
        let mut model = match part {
            GeneratedModel::Fitting(fitting) if self.pipe.kit.model(fitting).is_some() => {
                self.fitting(fitting, radius)?
            }
            // Lengths are rounded to quarter octaves, so that textures are hardly stretched and few models are made.
            _ => self.pipe.generated(
                self.tube,
                section,
                part,
                radius,
                (0.25 * (4.0 * length.max(MIN_LENGTH).log2()).round()).exp2(),
            ),
        };
        let scale = Affine3A::from_scale(Vec3::ONE.with_z(length / model.length().max(MIN_LENGTH)));
        model.transform = scale * Affine3A::from_translation(Vec3::NEG_Z * model.depths()[1]) * model.transform;
        Some(model)
    }

    /// Zero if the pipe has no connectors.
    pub fn connector_half_length(&mut self, radius: f32) -> f32 {
        self.connector(radius).map_or(0.0, |connector| 0.5 * connector.length())
    }

    pub fn add_placement(&mut self, kind: PlacementKind, transform: Affine3A, distance: f64, template: i64) {
        self.planner.placements.push(Placement { kind, transform, distance, template });
    }

    /// Whether no fitting is within `reach` of a distance: on one strand, or with None on any.
    pub fn is_free(&self, strand: Option<usize>, distance: f64, reach: f64) -> bool {
        let is_near = |range: Interval| self.laps().any(|lap| range.grown(reach).contains_half_open(distance + lap));
        let shares_strand = |other: Option<usize>| other.is_none() || strand.is_none() || other == strand;
        !self.occupied.iter().any(|occupied| shares_strand(occupied.strand) && is_near(occupied.range))
    }

    pub fn add_end(&mut self, end: End, piece: EndPiece) -> Result<()> {
        let fitting = match piece {
            _ if self.is_capped_by_kit(piece) => return Ok(()),
            EndPiece::Open => return Ok(()),
            EndPiece::BlindFlange => Fitting::BlindFlange,
            EndPiece::WallPlate => Fitting::WallPlate,
        };
        let distance = self.path.range().at(end);
        let Some(model) = self.fitting(fitting, self.tube.radius) else { return Ok(()) };
        let reach = f64::from(model.depths()[1].max(MIN_FEATURE as f32 * self.tube.radius));
        // A duct's is mirrored and not turned, since its profile need not be symmetric.
        let across = if self.tube.section.is_round || self.pipe.kit.model(fitting).is_some() { -1.0 } else { 1.0 };
        let outward = Affine3A::from_scale(end.pick(Vec3::new(across, 1.0, -1.0), Vec3::ONE));
        for strand in 0..self.tube.strands.len() {
            if self.shows(distance) && self.is_free(Some(strand), distance, 0.0) {
                let frame = self.strand_frame(distance, strand);
                self.add_placement(PlacementKind::End, frame, distance, piece as i64);
                self.add(&model, frame * outward, distance, false)?;
            }
        }
        self.occupied.push(Occupied { strand: None, range: Interval::around(distance, reach) });
        Ok(())
    }

    pub fn add_inline(&mut self, inline: &'a Inline) -> Result<()> {
        let (model, template) = match &inline.model {
            InlineModel::ShutValve if self.pipe.kit.model(Fitting::Valve).is_none() => {
                let (tube, part) = (self.tube, GeneratedModel::ShutValve);
                (Some(self.pipe.generated(tube, &tube.section, part, tube.radius, 0.0)), 1)
            }
            InlineModel::Valve | InlineModel::ShutValve => (self.fitting(Fitting::Valve, self.tube.radius), 1),
            InlineModel::Gauge => (self.fitting(Fitting::Gauge, self.tube.radius), 2),
            InlineModel::Own { template, is_live } => (self.usable(FittingModel::of(template, 1.0, *is_live)), 0),
        };
        let Some((model, distance)) = model.zip(self.path.point_distance(inline.point)) else { return Ok(()) };
        if matches!(inline.model, InlineModel::Own { .. }) && self.is_pole(&model) {
            return self.add_pole(&model, inline.point);
        }
        let [front, back] =
            model.depths().map(|depth| f64::from(depth * self.path.channels[Attribute::Size].at(distance).value));
        let range = Interval::new(distance - back, distance - front);
        self.occupied.push(Occupied { strand: None, range });
        let forward = |distance: f64| self.path.frame_at(distance).forward;
        let is_bent = range.ends().iter().any(|&end| forward(end).dot(forward(distance)) < VALVE_BEND_COS);
        if inline.model.is_valve() && self.path.cuts.owns(distance) && !self.pipe.hangs() && is_bent {
            self.planner
                .warnings
                .at(inline.point, "a valve needs a straight run. Give it a point of its own, further from the corner.");
        }
        if !self.shows(distance) {
            return Ok(());
        }
        for strand in 0..self.tube.strands.len() {
            let frame = self.strand_frame(distance, strand);
            let (backward, size) = frame.z_axis.normalize_and_length();
            // Where the point's up runs along the pipe, its +Z says how the fitting is turned.
            let up = [inline.up, inline.back]
                .map(|axis| Vec3A::from(axis).normalize_or_zero())
                .into_iter()
                .find(|axis| axis.cross(backward).length() > 0.2)
                .filter(|_| self.tube.section.is_round || matches!(inline.model, InlineModel::Own { .. }));
            let transform = facing(frame.translation, -backward, up.unwrap_or(frame.y_axis))
                * Affine3A::from_scale(Vec3::splat(size));
            self.add_placement(PlacementKind::Inline, transform, distance, template);
            self.add(&model, transform, distance, inline.model.is_valve())?;
        }
        Ok(())
    }

    /// On an assembled pipe they stand at the ends of its `runs`, and not of the path's straights.
    pub fn add_connectors(&mut self, runs: Option<&[Interval]>) -> Result<Connectors> {
        let Some(model) = self.connector(self.tube.radius) else { return Ok(Connectors::default()) };
        let spacing = self.planner.warnings.clamp("connector_spacing", self.pipe.connector_spacing, 0.0, MAX_SIZE)?;
        let budget = self
            .planner
            .budget(model.asset.as_ref().map_or(1, |asset| asset.triangle_count()) * self.tube.strands.len());
        let spans = (self.pipe.hangs() && spacing > 0.0 && runs.is_none()).then(|| connectors::spans(self.path));
        if spacing > 0.0 {
            budget.check(
                spans
                    .as_ref()
                    .unwrap_or(&self.path.straights)
                    .iter()
                    .map(|part| (part.length() / spacing).floor())
                    .sum(),
            )?;
        }
        let length = f64::from(model.length());
        let mut distances =
            connectors::distances(self.path, runs.or(spans.as_deref()), self.tube.reach().into(), length, spacing);
        distances.retain(|&distance| self.shows(distance));
        budget.check(distances.len() as f64)?;
        for &distance in &distances {
            for strand in 0..self.tube.strands.len() {
                if runs.is_some() || self.is_free(Some(strand), distance, 0.5 * length) {
                    let frame = self.strand_frame(distance, strand);
                    self.add_placement(PlacementKind::Connector, frame, distance, 0);
                    self.add(&model, frame, distance, false)?;
                }
            }
        }
        Ok(Connectors { distances, half_length: 0.5 * length })
    }
}
