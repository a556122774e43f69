//! Finds the model for each of a pipe's fittings: the user's, or else a generated one.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use splineworks_mesh::{Asset, PipeSection, Template};
use splineworks_path::{Bounds, Result, Warnings, problem};

use super::fitter::facing;
use super::fittings::{Fitting, GeneratedModel, Pattern, Texture};
use super::{Pipe, Tube};
use crate::pieces::Measured;

/// The cosine of 2.5 degrees: a port that is nearer than this to the pipe's direction is in line with it.
const IN_LINE_COS: f32 = 0.999;
/// In radii: what is further than this from a model's axis is no flange.
const STANDS_OUT: f32 = 2.1;

/// A model that is ready to be placed.
pub(super) struct FittingModel<'a> {
    /// A live scene may have no mesh.
    pub asset: Option<Arc<Asset>>,
    pub live: Option<&'a Template>,
    /// From the asset's space to the fitting's.
    pub transform: Affine3A,
}

impl<'a> FittingModel<'a> {
    pub fn merged(asset: Arc<Asset>) -> Self {
        Self { asset: Some(asset), live: None, transform: Affine3A::IDENTITY }
    }

    pub fn of(template: &'a Template, scale: f64, is_live: bool) -> Result<Self> {
        let (asset, template_scale) = if is_live {
            template.checked_live()?
        } else {
            template.checked().map(|(asset, scale)| (Some(asset), scale))?
        };
        let transform = Affine3A::from_scale(Vec3::splat(template_scale * scale as f32));
        Ok(Self { asset: asset.cloned(), live: is_live.then_some(template), transform })
    }

    /// A model with a port at each end, scaled to a pipe and laid along it. With `turns_up`, what stands out from
    /// it is turned up, as a handwheel is. None if it has no such ports.
    fn measured(template: &'a Template, radius: f32, is_live: bool, turns_up: bool) -> Option<Result<Self>> {
        let measured = Measured::of_template(template);
        let [back, front] = measured.run()?;
        let middle = back.position.midpoint(front.position);
        let vertices = template.asset.iter().flat_map(|asset| &asset.parts).flat_map(|part| &part.model.mesh.vertices);
        let offsets = vertices.map(|vertex| (vertex.position - middle).reject_from_normalized(front.outward));
        let standing_out = offsets.filter(|offset| offset.length() > STANDS_OUT * back.radius).sum::<Vec3>();
        let up = standing_out.try_normalize().filter(|_| turns_up && template.pose.roll == 0.0).unwrap_or(Vec3::Y);
        let scale = Affine3A::from_scale(Vec3::splat(radius / back.radius));
        let transform = scale * facing(middle.into(), front.outward.into(), up.into()).inverse();
        Some(Self::of(template, 1.0, is_live).map(|model| Self { transform, ..model }))
    }

    /// Moves a ring onto the pipe if its origin is elsewhere, as at the corner of a grid's cell.
    /// A solid part may be meant to stand beside the pipe, unless it is a connector.
    fn threaded(mut self, template: &Template, fitting: Fitting) -> Self {
        let measured = Measured::of_template(template);
        if let Some([back, front]) = measured.run().filter(|_| template.pose.pivot == Vec3::ZERO)
            && back.miss(Vec3::ZERO) > back.radius
            && (back.is_open || fitting == Fitting::Connector)
        {
            let middle = back.position.midpoint(front.position);
            self.transform *= facing(middle.into(), front.outward.into(), glam::Vec3A::Y).inverse();
        }
        self
    }

    /// How far behind and ahead of its origin a pipe enters and leaves it. None unless it has a port at each of those.
    pub fn ports_in_line(&self) -> Option<[f32; 2]> {
        let measured = Measured::of(self.asset.as_ref()?);
        let [back, ahead] = [Vec3::Z, Vec3::NEG_Z].map(|way| {
            let faces = |outward: Vec3| self.transform.transform_vector3(outward).normalize().dot(way) > IN_LINE_COS;
            let port = measured.run()?.into_iter().find(|port| faces(port.outward))?;
            Some(self.transform.transform_point3(port.position).dot(way))
        });
        Some([back?, ahead?]).filter(|[back, ahead]| back + ahead > 0.0)
    }

    pub fn bounds(&self) -> Bounds {
        let Some(asset) = &self.asset else { return Bounds::around(glam::Vec3A::ZERO, glam::Vec3A::ZERO, 0.0) };
        asset.bounds.transformed(self.transform)
    }

    /// The model's least and greatest z.
    pub fn depths(&self) -> [f32; 2] {
        let Bounds { min, max } = self.bounds();
        [min.z, max.z]
    }

    pub fn length(&self) -> f32 {
        self.bounds().size().z
    }
}

impl Pipe {
    /// From the centre line of one pipe to the outside of its connectors or its pieces: the closest that it can run to a wall.
    pub fn outer_radius(&self) -> Result<f32> {
        let tube = self.tube(&mut Warnings::default())?;
        let sideways = |Bounds { min, max }: Bounds| max.max(-min).truncate().max_element();
        let connector = self.connector_on(&tube, &tube.section, tube.radius).and_then(Result::ok);
        Ok(connector.map_or(0.0, |model| sideways(model.bounds())).max(tube.pieces.outer_radius() * tube.radius))
    }

    /// None if connectors are turned off. A kit's pieces have their own flanges, so none is generated for those.
    pub(super) fn connector_on(
        &self,
        tube: &Tube,
        section: &Arc<PipeSection>,
        radius: f32,
    ) -> Option<Result<FittingModel<'_>>> {
        let has_model = self.connector.is_some() || self.kit.model(Fitting::Connector).is_some();
        (self.connectors_enabled && (has_model || tube.pieces.is_empty()))
            .then(|| self.fitting(tube, section, Fitting::Connector, radius))
    }

    /// For a pipe of this section and radius.
    pub(super) fn fitting(
        &self,
        tube: &Tube,
        section: &Arc<PipeSection>,
        fitting: Fitting,
        radius: f32,
    ) -> Result<FittingModel<'_>> {
        let goes_round_the_pipe =
            matches!(fitting, Fitting::Connector | Fitting::Valve | Fitting::Gauge | Fitting::Clamp);
        let own = if fitting == Fitting::Connector { self.connector.as_ref() } else { None };
        let (template, model) = match (own, self.kit.model(fitting)) {
            (Some(own), _) => (own, FittingModel::of(own, (radius / tube.radius).into(), false)?),
            (None, Some(shared)) => {
                if goes_round_the_pipe
                    && !tube.pieces.is_empty()
                    && let Some(measured) = FittingModel::measured(
                        shared,
                        radius,
                        self.kit.is_live,
                        matches!(fitting, Fitting::Valve | Fitting::Gauge),
                    )
                {
                    return measured;
                }
                let reference = problem::positive("the kit's reference_radius", self.kit.reference_radius)?;
                (shared, FittingModel::of(shared, f64::from(radius) / reference, self.kit.is_live)?)
            }
            (None, None) => return Ok(self.generated(tube, section, GeneratedModel::Fitting(fitting), radius, 0.0)),
        };
        Ok(if goes_round_the_pipe { model.threaded(template, fitting) } else { model })
    }

    pub(super) fn generated(
        &self,
        tube: &Tube,
        section: &Arc<PipeSection>,
        part: GeneratedModel,
        radius: f32,
        measure: f32,
    ) -> FittingModel<'static> {
        let (style, palette, section) = (self.kit.style, self.kit.palette, section.clone());
        FittingModel::merged(
            Pattern { style, palette, section, texture: self.texture(tube), sides: tube.sides, radius, measure }
                .asset(part),
        )
    }

    pub(super) fn texture(&self, tube: &Tube) -> Texture {
        Texture::new(&self.uv, tube.perimeter)
    }
}
