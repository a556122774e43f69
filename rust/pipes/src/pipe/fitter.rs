//! Puts fittings on a pipe, and keeps them clear of each other.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use splineworks_mesh::{Asset, Inline, InlineModel, MaterialId, Placement, PlacementKind, Planner, Template};
use splineworks_path::{Attribute, End, Interval, MAX_SIZE, Path, Result, Warnings, any_up, problem};

use super::fittings::{Fitting, GeneratedModel, Pattern};
use super::{EndPiece, Pipe, Tube, connectors};

/// A model that is ready to be placed.
pub(super) struct FittingModel<'a> {
    /// A live scene may have no mesh.
    asset: Option<Arc<Asset>>,
    live: Option<&'a Template>,
    scale: f32,
}

impl<'a> FittingModel<'a> {
    fn of(template: &'a Template, scale: f64, is_live: bool) -> Result<Self> {
        let (asset, own) = if is_live {
            template.checked_live()?
        } else {
            template.checked().map(|(asset, scale)| (Some(asset), scale))?
        };
        Ok(Self { asset: asset.cloned(), live: is_live.then_some(template), scale: own * scale as f32 })
    }

    /// The furthest that it reaches to any side.
    fn outer_radius(&self) -> f32 {
        let sides = |asset: &Arc<Asset>| asset.bounds.max.max(-asset.bounds.min).truncate().max_element();
        self.asset.as_ref().map_or(0.0, sides) * self.scale
    }

    /// The least and greatest z that it reaches.
    pub fn depths(&self) -> [f32; 2] {
        self.asset.as_ref().map_or([0.0; 2], |asset| [asset.bounds.min.z, asset.bounds.max.z].map(|z| z * self.scale))
    }

    pub fn length(&self) -> f32 {
        self.depths()[1] - self.depths()[0]
    }
}

impl Pipe {
    /// From the middle of one pipe to the outside of its connectors: how far from a wall it can run.
    pub fn outer_radius(&self) -> Result<f32> {
        let tube = self.tube(&mut Warnings::default())?;
        let connector = self.fitting(&tube, Fitting::Connector, tube.radius).ok().filter(|_| self.connectors_enabled);
        Ok(connector.map_or(0.0, |connector| connector.outer_radius()).max(tube.radius))
    }

    /// The user's model for a pipe of this radius, or else the generated one.
    fn fitting(&self, tube: &Tube, fitting: Fitting, radius: f32) -> Result<FittingModel<'_>> {
        match (self.connector.as_ref().filter(|_| fitting == Fitting::Connector), self.kit.model(fitting)) {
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

pub(super) struct Fitter<'a, 'b> {
    pub pipe: &'a Pipe,
    pub path: &'a Path,
    pub tube: &'a Tube,
    pub planner: &'a mut Planner<'b>,
    /// The stretches that fittings have taken: of one strand, or of all.
    pub taken: Vec<(Option<usize>, Interval)>,
}

/// A frame whose -Z is `forward`, with its +Y as near to `up` as can be.
pub(super) fn facing(origin: Vec3A, forward: Vec3A, up: Vec3A) -> Affine3A {
    let square = up.reject_from_normalized(forward);
    let up = if square.length_squared() > 1e-6 { square.normalize() } else { any_up(forward) };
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

    /// None if it cannot be used, which is reported.
    fn usable(&mut self, model: Result<FittingModel<'a>>) -> Option<FittingModel<'a>> {
        model.map_err(|refusal| self.planner.refusals.add(refusal)).ok()
    }

    pub fn fitting(&mut self, fitting: Fitting, radius: f32) -> Option<FittingModel<'a>> {
        self.usable(self.pipe.fitting(self.tube, fitting, radius))
    }

    pub fn shows(&self, distance: f64) -> bool {
        self.planner.shows(distance) && self.path.channels[Attribute::Size].at(distance).value >= 1e-3
    }

    pub fn body_material(&self) -> MaterialId {
        Some(self.pipe.kit.palette.body).filter(|&body| body != MaterialId::default()).unwrap_or(self.pipe.material)
    }

    pub fn add(&mut self, ready: &FittingModel, transform: Affine3A, distance: f64, collide: bool) -> Result<()> {
        let transform = transform * Affine3A::from_scale(Vec3::splat(ready.scale));
        if let Some(template) = ready.live {
            self.planner.check_room(0, 1)?;
            self.planner.add_scene(template, transform);
            return Ok(());
        }
        for part in ready.asset.iter().flat_map(|asset| &asset.parts) {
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
        let ready = match part {
            GeneratedModel::Fitting(fitting) if self.pipe.kit.model(fitting).is_some() => self.fitting(fitting, radius),
            // Made at nearly the right length, so that its texture is hardly stretched and few are made.
            _ => Some(self.generated(part, radius, (0.25 * (4.0 * length.max(1e-6).log2()).round()).exp2())),
        };
        let Some(ready) = ready else { return Ok(()) };
        let stretch = Affine3A::from_scale(Vec3::ONE.with_z(length / ready.length().max(1e-6)));
        self.add(
            &ready,
            frame * stretch * Affine3A::from_translation(Vec3::NEG_Z * ready.depths()[1]),
            distance,
            part == GeneratedModel::Sleeve,
        )
    }

    /// How far a connector on a pipe of this radius reaches either way.
    pub fn collar(&mut self, radius: f32) -> f32 {
        let connector = self.pipe.connectors_enabled.then(|| self.fitting(Fitting::Connector, radius)).flatten();
        connector.map_or(0.0, |connector| 0.5 * connector.length())
    }

    pub fn note(&mut self, kind: PlacementKind, transform: Affine3A, distance: f64, template: i64) {
        self.planner.placements.push(Placement { kind, transform, distance, template });
    }

    /// Whether nothing is within `reach` of a distance, on one strand or on any.
    pub fn is_free(&self, strand: Option<usize>, distance: f64, reach: f64) -> bool {
        let laps: &[f64] = if self.path.closed { &[0.0, -1.0, 1.0] } else { &[0.0] };
        let is_in = |stretch: Interval| {
            laps.iter().any(|lap| stretch.grown(reach).contains_half_open(distance + lap * self.path.length()))
        };
        !self
            .taken
            .iter()
            .any(|&(taken, stretch)| (taken.is_none() || strand.is_none() || taken == strand) && is_in(stretch))
    }

    pub fn add_end(&mut self, end: End, piece: EndPiece) -> Result<()> {
        let fitting = match piece {
            EndPiece::Open => return Ok(()),
            EndPiece::BlindFlange => Fitting::BlindFlange,
            EndPiece::WallPlate => Fitting::WallPlate,
        };
        let distance = self.path.range().at(end);
        let Some(ready) = self.fitting(fitting, self.tube.radius) else { return Ok(()) };
        let reach = f64::from(ready.depths()[1].max(1e-3 * self.tube.radius));
        let outward = Affine3A::from_scale(end.pick(Vec3::new(-1.0, 1.0, -1.0), Vec3::ONE));
        for (index, &strand) in self.tube.strands.iter().enumerate() {
            if self.shows(distance) && self.is_free(Some(index), distance, 0.0) {
                let frame = self.frame(distance, strand);
                self.note(PlacementKind::End, frame, distance, piece as i64);
                self.add(&ready, frame * outward, distance, false)?;
            }
        }
        self.taken.push((None, Interval::around(distance, reach)));
        Ok(())
    }

    pub fn add_inline(&mut self, inline: &'a Inline) -> Result<()> {
        let (ready, template) = match &inline.model {
            InlineModel::Valve => (self.fitting(Fitting::Valve, self.tube.radius), 1),
            InlineModel::Gauge => (self.fitting(Fitting::Gauge, self.tube.radius), 2),
            InlineModel::Own { template, is_live } => (self.usable(FittingModel::of(template, 1.0, *is_live)), 0),
        };
        let Some((ready, distance)) = ready.zip(self.path.point_distance(inline.point)) else { return Ok(()) };
        let [front, back] =
            ready.depths().map(|depth| f64::from(depth * self.path.channels[Attribute::Size].at(distance).value));
        let stretch = Interval::new(distance - back, distance - front);
        self.taken.push((None, stretch));
        let is_straight = |straight: &Interval| straight.covers(stretch.intersection(self.path.range()));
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
            self.note(PlacementKind::Inline, transform, distance, template);
            self.add(&ready, transform, distance, false)?;
        }
        Ok(())
    }

    /// Returns their distances, and how far each reaches either way.
    pub fn add_connectors(&mut self) -> Result<(Vec<f64>, f64)> {
        let Some(ready) = self.fitting(Fitting::Connector, self.tube.radius) else { return Ok((Vec::new(), 0.0)) };
        let spacing = self.planner.warnings.clamp("connector_spacing", self.pipe.connector_spacing, 0.0, MAX_SIZE)?;
        let budget = self
            .planner
            .budget(ready.asset.as_ref().map_or(1, |asset| asset.triangle_count()) * self.tube.strands.len());
        if spacing > 0.0 {
            budget.check(self.path.straights.iter().map(|straight| (straight.length() / spacing).floor()).sum())?;
        }
        let length = f64::from(ready.length());
        let mut distances = connectors::distances(self.path, self.tube.reach().into(), length, spacing);
        distances.retain(|&distance| self.shows(distance));
        budget.check(distances.len() as f64)?;
        for &distance in &distances {
            for (index, &strand) in self.tube.strands.iter().enumerate() {
                if self.is_free(Some(index), distance, 0.5 * length) {
                    let frame = self.frame(distance, strand);
                    self.note(PlacementKind::Connector, frame, distance, 0);
                    self.add(&ready, frame, distance, false)?;
                }
            }
        }
        Ok((distances, 0.5 * length))
    }
}
