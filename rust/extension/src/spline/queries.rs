//! What scripts may ask of a spline.

use std::sync::Arc;

use godot::classes::ArrayMesh;
use godot::prelude::*;
use splineworks_geometry::{Path, Placement, PlacementKind, Problem, Warnings};

use super::Spline;
use super::measuring::Measured;
use super::shape::Shape;
use crate::convert;

/// What the last build made. It is kept apart, so that a live scene's `_ready` can ask during a build.
#[derive(Default)]
pub struct Summary {
    pub meshes: Vec<Gd<ArrayMesh>>,
    /// Vertices and triangles.
    pub counts: (usize, usize),
    pub placements: Vec<Placement>,
    pub warnings: Warnings,
    /// It was built without an answer from the world.
    pub is_provisional: bool,
    pub has_live_scenes: bool,
    /// Why the last search since found no route.
    pub route_problem: Option<Problem>,
}

impl Spline {
    pub(super) fn measured(&self, shape: &Shape) -> Arc<Measured> {
        shape.measured(&self.node().upcast())
    }

    /// The path as it is now, whether or not the mesh has caught up.
    pub fn path(&self) -> Option<Arc<Path>> {
        self.measured(&self.shape()).path.clone()
    }

    pub fn sample(&self, distance: f64) -> Transform3D {
        self.path().map_or(Transform3D::IDENTITY, |path| convert::transform(path.frame_at(distance).transform()))
    }

    pub fn closest_distance(&self, point: Vector3, near: f64, window: f64) -> f64 {
        let around = (near >= 0.0).then_some((near, window));
        self.path().map_or(0.0, |path| path.closest_distance(convert::vec3(point).as_dvec3(), around))
    }

    pub fn counts(&self) -> (i64, i64) {
        let (vertices, triangles) = self.summary.borrow().counts;
        (vertices as i64, triangles as i64)
    }

    pub fn chunk_meshes(&self) -> Array<Gd<ArrayMesh>> {
        self.summary.borrow().meshes.iter().cloned().collect()
    }

    pub fn placements(&self) -> Array<VarDictionary> {
        let summary = self.summary.borrow();
        let placements = summary.placements.iter().map(|placement| {
            let kind = match placement.kind {
                PlacementKind::Connector => "connector",
                PlacementKind::End => "end",
                PlacementKind::Junction => "junction",
                PlacementKind::Support => "support",
                PlacementKind::Inline => "inline",
                PlacementKind::Tile => "tile",
            };
            vdict! {
                "kind" => kind,
                "transform" => convert::transform(placement.transform),
                "distance" => placement.distance,
                "template" => placement.template,
            }
        });
        placements.collect()
    }

    /// The path's warnings are current. The mesh's are those of its last build.
    pub(super) fn problems(&self, shape: &Shape) -> Warnings {
        let mut warnings = shape.source_warnings();
        warnings.extend(&self.measured(shape).warnings);
        warnings.extend(&self.summary.borrow().warnings);
        warnings.extend(&self.shown_fitted.borrow().sources.warnings);
        self.summary.borrow().route_problem.iter().for_each(|problem| warnings.add(problem.clone()));
        warnings
    }

    pub fn warnings(&self) -> PackedStringArray {
        let shape = self.shape();
        let warnings = self.problems(&shape);
        let control_points = self.control_points.borrow();
        let label = |point: usize| {
            let Some(own) = shape.input.own_point(point) else { return "at the junction".into() };
            match control_points.nodes().nth(own).filter(|_| shape.input.from_children) {
                Some(node) => format!("{own} ({})", node.get_name()),
                None => own.to_string(),
            }
        };
        warnings.iter().map(|problem| GString::from(&problem.describe(label))).collect()
    }
}
