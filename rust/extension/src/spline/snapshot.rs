//! A node's settings as plain data, and the resources that they were read from.

use std::sync::Arc;

use godot::classes::{Material, Path3D};
use godot::prelude::*;
use splineworks_geometry::{
    Attachments, ControlPoints, Earlier, FrameMode, Limits, Lines, MaterialId, Options, Path, Pipe, Plan, Result,
    Style, Warnings,
};

use super::BodySettings;
use crate::convert;
use crate::inspected::NodeRef;
use crate::world::Ground;

/// How a pipe depends on what is around it.
#[derive(Default)]
pub struct Surroundings {
    pub end_point: NodeRef<Node3D>,
    pub support_mask: u32,
    /// In world space, if the pipe hangs.
    pub gravity: Option<Vector3>,
}

#[expect(clippy::large_enum_variant, reason = "a recipe lives in an Arc")]
pub enum Recipe {
    Pipe(Pipe, Surroundings),
    Style(Style, Option<Ground>),
}

impl Recipe {
    pub fn measure(
        &self,
        course: &ControlPoints,
        earlier: Option<Earlier>,
        limits: &Limits,
        warnings: &mut Warnings,
    ) -> Result<Path> {
        match self {
            Self::Pipe(pipe, _) => pipe.measure_after(course, earlier, limits, warnings),
            Self::Style(styled, _) => styled.measure(course, limits, warnings),
        }
    }

    pub fn plan(&self, path: &Path, attachments: &Attachments, options: &Options) -> Plan {
        match self {
            Self::Pipe(pipe, _) => pipe.plan(path, attachments, options),
            Self::Style(styled, _) => styled.plan(path, options),
        }
    }

    pub fn preview(&self, path: &Path) -> Result<Lines> {
        match self {
            Self::Pipe(pipe, _) => pipe.preview(path),
            Self::Style(styled, _) => styled.preview(path),
        }
    }

    pub fn wants_point_ups(&self) -> bool {
        matches!(self, Self::Style(Style { frame_mode: FrameMode::PointUp, .. }, _))
    }
}

/// The resources that a snapshot depends on, and what was wrong with them.
#[derive(Default)]
pub struct Sources {
    pub watched: Vec<Gd<Resource>>,
    pub warnings: Warnings,
    /// There is no node to hold instances or live scenes.
    pub merges_everything: bool,
    materials: Vec<Gd<Material>>,
}

pub type Signals = Vec<(Gd<Object>, &'static str)>;

impl Sources {
    pub fn signals(&self) -> Signals {
        self.watched.iter().map(|resource| (resource.clone().upcast(), "changed")).collect()
    }

    /// The spline updates when this resource changes.
    pub fn watch(&mut self, resource: &Gd<impl Inherits<Resource>>) {
        let resource = resource.clone().upcast();
        if !self.watched.contains(&resource) {
            self.watched.push(resource);
        }
    }

    /// Keeps the material alive for as long as the snapshot.
    pub fn material(&mut self, material: Option<&Gd<Material>>) -> MaterialId {
        self.materials.extend(material.cloned());
        convert::material_id(material)
    }
}

pub struct Snapshot {
    pub recipe: Arc<Recipe>,
    pub options: Options,
    pub body: BodySettings,
    /// The path when there are no control children and no `source_path`.
    pub course: ControlPoints,
    pub source_path: NodeRef<Path3D>,
    pub sources: Sources,
}

impl Snapshot {
    pub fn rests_on_world(&self) -> bool {
        match &*self.recipe {
            Recipe::Pipe(pipe, _) => pipe.support_spacing != 0.0,
            Recipe::Style(_, ground) => ground.is_some(),
        }
    }

    pub fn pipe(&self) -> Option<(&Pipe, &Surroundings)> {
        match &*self.recipe {
            Recipe::Pipe(pipe, surroundings) => Some((pipe, surroundings)),
            Recipe::Style(..) => None,
        }
    }

    /// Whether a chunked mesh can keep its start from the other's, if its points do.
    pub fn continues(&self, other: &Self) -> bool {
        let same_pipe = self.pipe().zip(other.pipe()).is_some_and(|(new, old)| new.0 == old.0);
        self.options.chunk_length > 0.0 && self.options == other.options && same_pipe && !self.rests_on_world()
    }

    /// The signals that outdate this snapshot.
    pub fn signals(&self) -> Signals {
        let mut signals = self.sources.signals();
        signals.extend(self.source_path.get().map(|path| (path.upcast(), "curve_changed")));
        signals
    }
}
