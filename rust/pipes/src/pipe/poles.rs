//! The poles that a cable hangs from. One stands upright at a point, and carries all the strands.

use splineworks_mesh::{Attachments, InlineModel, PlacementKind};
use splineworks_path::{Result, Warnings};

use super::Pipe;
use super::fitter::{Fitter, facing};
use super::fittings::Fitting;
use super::models::FittingModel;
use super::strands::crossarm;

impl Pipe {
    /// How far above the ground its kit's pole holds it. Zero if there is none.
    pub fn pole_height(&self) -> Result<f32> {
        if !self.hangs() || self.kit.model(Fitting::Pole).is_none() {
            return Ok(0.0);
        }
        let tube = self.tube(&mut Warnings::default())?;
        Ok((-self.fitting(&tube, &tube.section, Fitting::Pole, tube.radius)?.bounds().min.y).max(0.0))
    }
}

impl Fitter<'_, '_> {
    /// Whether a point's own model holds the cable up. On a single cable, a long one is a plug or a sleeve instead.
    pub(super) fn is_pole(&self, model: &FittingModel) -> bool {
        let size = model.bounds().size();
        self.pipe.hangs() && (self.tube.strands.len() > 1 || size.y > 2.0 * size.z)
    }

    /// The kit's pole, at each point that has no model of its own.
    pub(super) fn add_poles(&mut self, attachments: &Attachments) -> Result<()> {
        if !self.pipe.hangs() || self.pipe.kit.model(Fitting::Pole).is_none() {
            return Ok(());
        }
        let Some(pole) = self.fitting(Fitting::Pole, self.tube.radius) else { return Ok(()) };
        let own = attachments.inlines.iter().filter(|inline| matches!(inline.model, InlineModel::Own { .. }));
        let taken: rustc_hash::FxHashSet<usize> = own.map(|inline| inline.point).collect();
        let anchors = &self.path.anchors;
        for point in (0..anchors.len()).filter(|point| !taken.contains(point)) {
            if point == 0 || anchors[point] != anchors[point - 1] {
                self.add_pole(&pole, point)?;
            }
        }
        Ok(())
    }

    pub(super) fn add_pole(&mut self, pole: &FittingModel, point: usize) -> Result<()> {
        let Some(distance) = self.path.point_distance(point).filter(|&distance| self.shows(distance)) else {
            return Ok(());
        };
        let ([right, _], up) = (crossarm(self.path, point), -self.path.gravity);
        let forward = up.cross(right).normalize_or(up.any_orthonormal_vector());
        let transform = facing(self.path.frame_at(distance).position.as_vec3a(), forward, up);
        self.add_placement(PlacementKind::Inline, transform, distance, 0);
        self.add(pole, transform, distance, false)
    }
}
