//! Puts fittings on a pipe, and keeps them clear of each other.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use splineworks_mesh::{Asset, Inline, InlineModel, MaterialId, Placement, PlacementKind, Planner, Template};
use splineworks_path::{Attribute, End, Interval, MAX_SIZE, Path, Result, Warnings, any_up, problem};

use super::connectors::{self, Connectors};
use super::fittings::{Fitting, GeneratedModel, Pattern};
use super::tolerances::{MIN_FEATURE, MIN_LENGTH, MIN_VISIBLE_SIZE, PARALLEL_SIN_SQUARED};
use super::{EndPiece, Pipe, Tube};

/// A model that is ready to be placed.
pub(super) struct FittingModel<'a> {
    /// A live scene may have no mesh.
    asset: Option<Arc<Asset>>,
    live: Option<&'a Template>,
    scale: f32,
}

impl<'a> FittingModel<'a> {
    fn of(template: &'a Template, scale: f64, is_live: bool) -> Result<Self> {
        let (asset, template_scale) = if is_live {
            template.checked_live()?
        } else {
            template.checked().map(|(asset, scale)| (Some(asset), scale))?
        };
        Ok(Self { asset: asset.cloned(), live: is_live.then_some(template), scale: template_scale * scale as f32 })
    }

    /// The furthest that the model reaches along X or Y.
    fn outer_radius(&self) -> f32 {
        let sides = |asset: &Arc<Asset>| asset.bounds.max.max(-asset.bounds.min).truncate().max_element();
        self.asset.as_ref().map_or(0.0, sides) * self.scale
    }

    /// The model's least and greatest z.
    fn depths(&self) -> [f32; 2] {
        self.asset.as_ref().map_or([0.0; 2], |asset| [asset.bounds.min.z, asset.bounds.max.z].map(|z| z * self.scale))
    }

    pub fn length(&self) -> f32 {
        self.depths()[1] - self.depths()[0]
    }
}

impl Pipe {
    /// From the centre line of one pipe to the outside of its connectors: the closest that it can run to a wall.
    pub fn outer_radius(&self) -> Result<f32> {
        let tube = self.tube(&mut Warnings::default())?;
        let connector_radius = match self.fitting(&tube, Fitting::Connector, tube.radius) {
            Ok(connector) if self.connectors_enabled => connector.outer_radius(),
            _ => 0.0,
        };
        Ok(connector_radius.max(tube.radius))
    }

    /// The user's model for a pipe of this radius, or else the generated one.
    fn fitting(&self, tube: &Tube, fitting: Fitting, radius: f32) -> Result<FittingModel<'_>> {
        let own = if fitting == Fitting::Connector { self.connector.as_ref() } else { None };
        match (own, self.kit.model(fitting)) {
            (Some(own), _) => FittingModel::of(own, (radius / tube.radius).into(), false),
            (None, Some(shared)) => {
                let reference = problem::positive("the kit's reference_radius", self.kit.reference_radius)?;
                FittingModel::of(shared, f64::from(radius) / reference, self.kit.is_live)
            }
            (None, None) => {
                Ok(self.generated(tube, GeneratedModel::Fitting(fitting), radius, tube.bore * (radius / tube.radius)))
            }
        }
    }

    fn generated(&self, tube: &Tube, part: GeneratedModel, radius: f32, measure: f32) -> FittingModel<'static> {
        let pattern = Pattern { style: self.kit.style, palette: self.kit.palette, sides: tube.sides, radius, measure };
        FittingModel { asset: Some(pattern.asset(part)), live: None, scale: 1.0 }
    }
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
    pub planner: &'a mut Planner<'b>,
    pub occupied: Vec<Occupied>,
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
    pub fn frame(&self, distance: f64, strand: Vec2) -> Affine3A {
        let frame = self.path.frame_at(distance);
        frame.transform()
            * Affine3A::from_translation(strand.extend(0.0))
            * Affine3A::from_scale(Vec3::splat(frame.size()))
    }

    pub fn generated(&self, part: GeneratedModel, radius: f32, measure: f32) -> FittingModel<'a> {
        self.pipe.generated(self.tube, part, radius, measure)
    }

    /// Reports a model that cannot be used, and returns None for it.
    fn usable(&mut self, model: Result<FittingModel<'a>>) -> Option<FittingModel<'a>> {
        match model {
            Ok(model) => Some(model),
            Err(refusal) => {
                self.planner.refusals.add(refusal);
                None
            }
        }
    }

    pub fn fitting(&mut self, fitting: Fitting, radius: f32) -> Option<FittingModel<'a>> {
        self.usable(self.pipe.fitting(self.tube, fitting, radius))
    }

    /// None if connectors are turned off, or their model cannot be used.
    pub fn connector(&mut self, radius: f32) -> Option<FittingModel<'a>> {
        if self.pipe.connectors_enabled { self.fitting(Fitting::Connector, radius) } else { None }
    }

    /// Whether a fitting at this distance is to be drawn.
    pub fn shows(&self, distance: f64) -> bool {
        self.planner.shows(distance) && self.path.channels[Attribute::Size].at(distance).value >= MIN_VISIBLE_SIZE
    }

    pub fn body_material(&self) -> MaterialId {
        let body = self.pipe.kit.palette.body;
        if body == MaterialId::default() { self.pipe.material } else { body }
    }

    pub fn add(&mut self, model: &FittingModel, transform: Affine3A, distance: f64, collide: bool) -> Result<()> {
        let transform = transform * Affine3A::from_scale(Vec3::splat(model.scale));
        if let Some(template) = model.live {
            self.planner.check_room(0, 1)?;
            self.planner.add_scene(template, transform);
            return Ok(());
        }
        for part in model.asset.iter().flat_map(|asset| &asset.parts) {
            let material = if part.material == MaterialId::default() { self.body_material() } else { part.material };
            self.planner.add(
                self.planner.chunk_at(distance),
                material,
                self.planner.rigid(&part.model, transform, distance),
                collide,
            )?;
        }
        Ok(())
    }

    /// Adds a part that runs `length` forward from the origin of `frame`.
    pub fn add_stretched(
        &mut self,
        part: GeneratedModel,
        radius: f32,
        frame: Affine3A,
        length: f32,
        distance: f64,
    ) -> Result<()> {
        let model = match part {
            GeneratedModel::Fitting(fitting) if self.pipe.kit.model(fitting).is_some() => self.fitting(fitting, radius),
            // Lengths are rounded to quarter octaves, so that textures are hardly stretched and few models are made.
            _ => Some(self.generated(part, radius, (0.25 * (4.0 * length.max(MIN_LENGTH).log2()).round()).exp2())),
        };
        let Some(model) = model else { return Ok(()) };
        let scale = Affine3A::from_scale(Vec3::ONE.with_z(length / model.length().max(MIN_LENGTH)));
        self.add(
            &model,
            frame * scale * Affine3A::from_translation(Vec3::NEG_Z * model.depths()[1]),
            distance,
            part == GeneratedModel::Sleeve,
        )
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
        let laps: &[f64] = if self.path.closed { &[0.0, -1.0, 1.0] } else { &[0.0] };
        let is_near = |range: Interval| {
            laps.iter().any(|lap| range.grown(reach).contains_half_open(distance + lap * self.path.length()))
        };
        let shares_strand = |other: Option<usize>| other.is_none() || strand.is_none() || other == strand;
        !self.occupied.iter().any(|occupied| shares_strand(occupied.strand) && is_near(occupied.range))
    }

    pub fn add_end(&mut self, end: End, piece: EndPiece) -> Result<()> {
        let fitting = match piece {
            EndPiece::Open => return Ok(()),
            EndPiece::BlindFlange => Fitting::BlindFlange,
            EndPiece::WallPlate => Fitting::WallPlate,
        };
        let distance = self.path.range().at(end);
        let Some(model) = self.fitting(fitting, self.tube.radius) else { return Ok(()) };
        let reach = f64::from(model.depths()[1].max(MIN_FEATURE as f32 * self.tube.radius));
        let outward = Affine3A::from_scale(end.pick(Vec3::new(-1.0, 1.0, -1.0), Vec3::ONE));
        for (index, &strand) in self.tube.strands.iter().enumerate() {
            if self.shows(distance) && self.is_free(Some(index), distance, 0.0) {
                let frame = self.frame(distance, strand);
                self.add_placement(PlacementKind::End, frame, distance, piece as i64);
                self.add(&model, frame * outward, distance, false)?;
            }
        }
        self.occupied.push(Occupied { strand: None, range: Interval::around(distance, reach) });
        Ok(())
    }

    pub fn add_inline(&mut self, inline: &'a Inline) -> Result<()> {
        let (model, template) = match &inline.model {
            InlineModel::Valve => (self.fitting(Fitting::Valve, self.tube.radius), 1),
            InlineModel::Gauge => (self.fitting(Fitting::Gauge, self.tube.radius), 2),
            InlineModel::Own { template, is_live } => (self.usable(FittingModel::of(template, 1.0, *is_live)), 0),
        };
        let Some((model, distance)) = model.zip(self.path.point_distance(inline.point)) else { return Ok(()) };
        let [front, back] =
            model.depths().map(|depth| f64::from(depth * self.path.channels[Attribute::Size].at(distance).value));
        let range = Interval::new(distance - back, distance - front);
        self.occupied.push(Occupied { strand: None, range });
        let is_straight = |straight: &Interval| straight.covers(range.intersection(self.path.range()));
        if inline.model == InlineModel::Valve
            && self.path.cuts.owns(distance)
            && !self.pipe.hangs()
            && !self.path.straights.iter().any(is_straight)
        {
            self.planner
                .warnings
                .at(inline.point, "a valve needs a straight run. Give it a point of its own, further from the corner.");
        }
        if !self.shows(distance) {
            return Ok(());
        }
        for &strand in &self.tube.strands {
            let frame = self.frame(distance, strand);
            let (backward, size) = frame.z_axis.normalize_and_length();
            // Where the point's up runs along the pipe, its +Z says how the fitting is turned.
            let up = [inline.up, inline.back]
                .map(|axis| Vec3A::from(axis).normalize_or_zero())
                .into_iter()
                .find(|axis| axis.cross(backward).length() > 0.2);
            let transform = facing(frame.translation, -backward, up.unwrap_or(frame.y_axis))
                * Affine3A::from_scale(Vec3::splat(size));
            self.add_placement(PlacementKind::Inline, transform, distance, template);
            self.add(&model, transform, distance, false)?;
        }
        Ok(())
    }

    pub fn add_connectors(&mut self) -> Result<Connectors> {
        let Some(model) = self.connector(self.tube.radius) else { return Ok(Connectors::default()) };
        let spacing = self.planner.warnings.clamp("connector_spacing", self.pipe.connector_spacing, 0.0, MAX_SIZE)?;
        let budget = self
            .planner
            .budget(model.asset.as_ref().map_or(1, |asset| asset.triangle_count()) * self.tube.strands.len());
        if spacing > 0.0 {
            budget.check(self.path.straights.iter().map(|straight| (straight.length() / spacing).floor()).sum())?;
        }
        let length = f64::from(model.length());
        let mut distances = connectors::distances(self.path, self.tube.reach().into(), length, spacing);
        distances.retain(|&distance| self.shows(distance));
        budget.check(distances.len() as f64)?;
        for &distance in &distances {
            for (index, &strand) in self.tube.strands.iter().enumerate() {
                if self.is_free(Some(index), distance, 0.5 * length) {
                    let frame = self.frame(distance, strand);
                    self.add_placement(PlacementKind::Connector, frame, distance, 0);
                    self.add(&model, frame, distance, false)?;
                }
            }
        }
        Ok(Connectors { distances, half_length: 0.5 * length })
    }
}
