//! A model together with the user's settings for it.

use std::sync::Arc;

use glam::Vec3;
use splineworks_path::{Problem, Result, Warnings, problem};

use super::asset::{Asset, Axis, Pose};
use crate::content;

/// In the model's units. A model that is shorter along its forward axis is flat, and cannot be fitted to a length.
const MIN_LENGTH: f64 = 1e-6;

/// An asset, and how it is to be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    /// What warnings call it.
    pub name: String,
    pub asset: Result<Arc<Asset>>,
    pub scale: f64,
    pub weight: f64,
    /// The length of path that the model fills before scaling, which its bounds may overhang. Zero takes its bounds.
    pub length: f64,
    /// The host's id for the source scene, from which it makes live copies.
    pub source: u64,
    /// Differs when the source has changed in a way that only its live copies show.
    pub source_version: u32,
    /// How the asset was moved and turned. Live copies are treated alike.
    pub pose: Pose,
    /// It may be lengthened or shortened to fit.
    pub stretches: bool,
    /// Why there can be no live copies.
    pub not_live: Option<Problem>,
}

content!(Template { name, asset, scale, weight, length, source, source_version, pose, stretches, not_live });

impl Template {
    pub fn new(name: impl Into<String>, asset: Result<Arc<Asset>>) -> Self {
        Self {
            name: name.into(),
            asset,
            scale: 1.0,
            weight: 1.0,
            length: 0.0,
            source: 0,
            pose: Pose::default(),
            stretches: true,
            source_version: 0,
            not_live: None,
        }
    }

    /// The asset, if any, and the scale for a live copy, which needs no mesh.
    pub fn checked_live(&self) -> Result<(Option<&Arc<Asset>>, f32)> {
        let Pose { pivot, roll, .. } = self.pose;
        problem::finite("pivot or roll", &pivot.extend(roll).to_array())
            .map_err(|problem| problem.within(&self.name))?;
        match (&self.not_live, &self.asset) {
            (Some(problem), _) => Err(problem.clone().within(&self.name)),
            (None, Err(_)) if self.source != 0 => {
                Ok((None, problem::positive("scale", self.scale).map_err(|problem| problem.within(&self.name))? as f32))
            }
            _ => self.checked().map(|(asset, scale)| (Some(asset), scale)),
        }
    }

    /// The length of path that the model fills, before scaling.
    pub fn own_length(&self) -> Result<f64> {
        /// The most times that a model may be longer than its `length`. More would wrap round a loop again and again.
        const MAX_OVERHANG: f64 = 16.0;
        let bounds = self.asset.as_ref().map_or(0.0, |asset| f64::from(asset.bounds.size().z));
        let length = match self.length {
            0.0 if bounds < MIN_LENGTH => {
                Err(Problem::new("it has no length along its forward axis. Choose another axis, or set its length."))
            }
            0.0 => Ok(bounds),
            length if length > 0.0 && length < bounds / MAX_OVERHANG => {
                Err(Problem::new(format!("its length of {length} is far less than its model's {bounds}.")))
            }
            length => problem::positive("length", length),
        };
        length.map_err(|problem| problem.within(&self.name))
    }

    /// Whether the model seems to run along X, with neither an axis nor a length chosen: a wall, a track or a tunnel. A
    /// plank or a sleeper is as long in X, but is slender and lies flat.
    pub fn lies_sideways(&self) -> bool {
        /// Metres.
        const WIDEST_PLANK: f32 = 0.45;
        let size = self.asset.as_ref().map_or(Vec3::ZERO, |asset| Vec3::from(asset.bounds.size()) * self.scale as f32);
        let is_plank = size.z < WIDEST_PLANK && size.y < 1.2 * size.z;
        self.pose.axis == Axis::default()
            && self.length == 0.0
            && size.x > (1.5 * size.z).max(0.45 * size.y)
            && !is_plank
    }

    pub fn check_axis(&self, warnings: &mut Warnings) {
        if self.lies_sideways() {
            let cause = "it is long in X, so it stands across the path. Put it in a SplineTemplate with a forward_axis of +X, or with a length if that is meant.";
            warnings.add(Problem::new(cause).within(&self.name));
        }
    }

    /// The asset and its scale, or why it cannot be used.
    pub fn checked(&self) -> Result<(&Arc<Asset>, f32)> {
        let checked = self
            .asset
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|asset| Ok((asset, problem::positive("scale", self.scale)? as f32)));
        checked.map_err(|problem| problem.within(&self.name))
    }
}
