//! What scripts may ask of a spline.

use std::sync::Arc;

use godot::classes::{ArrayMesh, Material};
use godot::prelude::*;
use splineworks_geometry::{Path, PlacementKind};

use super::Spline;
use crate::convert;

impl Spline {
    /// The path as it is now, whether or not the mesh has caught up.
    pub fn path(&self) -> Option<Arc<Path>> {
        self.shape().measured().path.clone()
    }

    pub fn sample(&self, distance: f64) -> Transform3D {
        self.path().map_or(Transform3D::IDENTITY, |path| convert::transform(path.frame_at(distance).transform()))
    }

    pub fn closest_distance(&self, point: Vector3, near: f64, window: f64) -> f64 {
        let around = (near >= 0.0).then_some((near, window));
        self.path().map_or(0.0, |path| path.closest_distance(convert::vec3(point).as_dvec3(), around))
    }

    pub fn counts(&self) -> (i64, i64) {
        let output = self.output.borrow();
        (output.vertex_count as i64, output.triangle_count as i64)
    }

    pub fn chunk_meshes(&self) -> Array<Gd<ArrayMesh>> {
        self.output.borrow().meshes()
    }

    pub fn placements(&self) -> Array<VarDictionary> {
        let output = self.output.borrow();
        let placements = output.placements.iter().map(|placement| {
            let kind = match placement.kind {
                PlacementKind::Connector => "connector",
                PlacementKind::Tile => "tile",
            };
            vdict! {
                "kind" => kind,
                "transform" => convert::transform(placement.transform),
                "distance" => placement.distance,
                "template" => placement.template as i64,
            }
        });
        placements.collect()
    }

    /// The path's warnings are current. The mesh's are those of its last build.
    pub fn warnings(&self) -> PackedStringArray {
        let shape = self.shape();
        let mut warnings = shape.source_warnings();
        warnings.extend(&shape.measured().warnings);
        warnings.extend(&self.build_warnings.borrow());
        let control_points = self.control_points.borrow();
        let label = |point: usize| match control_points.nodes().nth(point).filter(|_| shape.from_children) {
            Some(node) => format!("{point} ({})", node.get_name()),
            None => point.to_string(),
        };
        warnings.iter().map(|problem| GString::from(&problem.describe(label))).collect()
    }

    /// Catches the surface overrides that the engine would drop while there is no mesh, as on loading.
    pub fn property_set(&self, property: &StringName, value: &Variant) {
        if value.get_type() != VariantType::OBJECT && !value.is_nil() {
            return;
        }
        if let Some(surface) =
            property.to_string().strip_prefix("surface_material_override/").and_then(|index| index.parse().ok())
        {
            self.output.borrow_mut().remember_override(surface, value.try_to::<Gd<Material>>().ok());
        }
    }
}
