//! Models as people export them, made whole and turned to face along the path.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};
use splineworks_path::{Bounds, Problem, Result, Warnings, problem};

use super::model::Model;
use crate::cache::{Content, ContentHasher};
use crate::content;
use crate::mesh::{MaterialId, Mesh, Vertex, VertexAttributes, face_normal};

/// The model's axis that is turned onto the direction of travel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Axis {
    #[default]
    PlusZ,
    MinusZ,
    PlusX,
    MinusX,
    PlusY,
    MinusY,
}

content!(enum Axis);

impl Axis {
    /// The rotation that takes this axis to -Z. +Y stays up; where it is the axis, +Z is up.
    pub fn rotation(self) -> Affine3A {
        let rotation = match self {
            Self::PlusZ => Mat3::from_rotation_y(PI),
            Self::MinusZ => Mat3::IDENTITY,
            Self::PlusX => Mat3::from_rotation_y(FRAC_PI_2),
            Self::MinusX => Mat3::from_rotation_y(-FRAC_PI_2),
            Self::PlusY => Mat3::from_rotation_x(-FRAC_PI_2),
            Self::MinusY => Mat3::from_rotation_y(PI) * Mat3::from_rotation_x(-FRAC_PI_2),
        };
        Affine3A::from_mat3(Mat3::from_cols_array(&rotation.to_cols_array().map(f32::round)))
    }
}

/// One surface of a source model. Only the positions are needed; any other list may be empty.
#[derive(Clone, Debug, Default)]
pub struct RawSurface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<[u8; 4]>,
    pub indices: Vec<u32>,
    pub transform: Affine3A,
    pub material: MaterialId,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub material: MaterialId,
    pub model: Arc<Model>,
}

/// A whole model facing -Z, with one part for each material.
#[derive(Debug)]
pub struct Asset {
    pub parts: Vec<Part>,
    pub bounds: Bounds,
}

impl Content for Asset {
    fn write(&self, hasher: &mut ContentHasher) {
        hasher.add(&self.parts.len());
        self.parts.iter().for_each(|part| hasher.add(&(part.material, part.model.fingerprint)));
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint()
    }
}

impl Asset {
    pub fn new(surfaces: &[RawSurface], axis: Axis) -> Result<Self> {
        let mut meshes: Vec<(MaterialId, Mesh)> = Vec::new();
        for surface in surfaces {
            let mesh = surface.mesh(axis.rotation() * surface.transform)?;
            match meshes.iter_mut().find(|(material, _)| *material == surface.material) {
                Some((_, merged)) => merged.append(&mesh),
                None if mesh.triangles.is_empty() => {}
                None => meshes.push((surface.material, mesh)),
            }
        }
        if meshes.is_empty() {
            return Err(Problem::new("it has no mesh with triangles."));
        }
        Ok(Self::from_meshes(meshes))
    }

    pub fn from_meshes(meshes: Vec<(MaterialId, Mesh)>) -> Self {
        let mut bounds = Bounds::EMPTY;
        meshes.iter().flat_map(|(_, mesh)| &mesh.vertices).for_each(|vertex| bounds.include(vertex.position.into()));
        let parts =
            meshes.into_iter().map(|(material, mesh)| Part { material, model: Arc::new(Model::new(mesh)) }).collect();
        Self { parts, bounds }
    }

    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.model.mesh.triangles.len()).sum()
    }
}

impl RawSurface {
    /// Rewrites a triangle strip as a list.
    pub fn unroll_strip(&mut self) {
        if self.indices.is_empty() {
            self.indices = (0..self.positions.len() as u32).collect();
        }
        let triangles = self.indices.windows(3).enumerate();
        self.indices = triangles.flat_map(|(step, strip)| [strip[step % 2], strip[1 - step % 2], strip[2]]).collect();
    }

    fn mesh(&self, transform: Affine3A) -> Result<Mesh> {
        let count = self.positions.len();
        if self.indices.iter().any(|&index| index as usize >= count) {
            return Err(Problem::new("its mesh has an index past its last vertex."));
        }
        let has_uvs = self.uvs.len() == count && self.uvs.iter().all(|uv| uv.is_finite());
        let vertices = (0..count).map(|index| {
            let tangent = self.tangents.get(index).copied().unwrap_or_default();
            Vertex {
                tangent: tangent.truncate(),
                handedness: if tangent.w < 0.0 { -1.0 } else { 1.0 },
                mark: self
                    .colors
                    .get(index)
                    .map_or(VertexAttributes::NONE, |&color| VertexAttributes { color, ..VertexAttributes::NONE }),
                ..Vertex::new(
                    self.positions[index],
                    self.normals.get(index).copied().unwrap_or_default(),
                    if has_uvs { self.uvs[index] } else { Vec2::ZERO },
                )
            }
        });
        let in_order: Vec<u32> = (0..if self.indices.is_empty() { count as u32 } else { 0 }).collect();
        let triangles =
            [&self.indices, &in_order].into_iter().flat_map(|indices| indices.as_chunks().0).copied().collect();
        let given = Mesh { vertices: vertices.collect(), triangles, has_colors: !self.colors.is_empty() }
            .transformed(transform);
        given
            .vertices
            .iter()
            .try_for_each(|vertex| problem::finite("a vertex of its mesh", &vertex.position.to_array()))?;

        let mut mesh = Mesh { has_colors: given.has_colors, ..Mesh::default() };
        for &triangle in &given.triangles {
            let mut corners = given.corners(triangle);
            let [a, b, c] = corners.map(|corner| corner.position);
            let normal = face_normal([a, b, c]);
            if normal.length() <= 1e-7 * (b - a).length_squared().max((c - a).length_squared()) {
                continue;
            }
            for corner in &mut corners {
                if corner.normal == Vec3::ZERO {
                    corner.normal = normal.normalize_or(Vec3::Y);
                }
                if !has_uvs {
                    corner.uv = box_uv(corner.position, normal);
                }
            }
            mesh.push(corners);
        }
        let has_tangent =
            |vertex: &Vertex| vertex.tangent != Vec3::ZERO && vertex.tangent.dot(vertex.normal).abs() < 0.7;
        if has_uvs && mesh.vertices.iter().all(has_tangent) {
            mesh.weld();
        } else {
            mesh.derive_tangents();
        }
        Ok(mesh)
    }
}

/// Projects along the axis that a face looks down most, at one repeat a metre.
pub fn box_uv(position: Vec3, normal: Vec3) -> Vec2 {
    match normal.abs().max_position() {
        0 => Vec2::new(-position.z * normal.x.signum(), -position.y),
        1 => Vec2::new(position.x * normal.y.signum(), position.z),
        _ => Vec2::new(position.x * normal.z.signum(), -position.y),
    }
}

/// An asset, and how it is to be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    /// What warnings call it.
    pub name: String,
    pub asset: Result<Arc<Asset>>,
    pub scale: f64,
    pub weight: f64,
    /// The length that it fills before scaling, where that is less than its bounds. Zero takes its bounds.
    pub length: f64,
    /// The host's name for the source, and the axis that the asset was turned by, for live copies.
    pub source: u64,
    /// Differs when the source has changed in a way that only its live copies show.
    pub source_version: u32,
    pub axis: Axis,
    /// Why there can be no live copies.
    pub not_live: Option<Problem>,
}

content!(Template { name, asset, scale, weight, length, source, source_version, axis, not_live });

impl Template {
    pub fn new(name: impl Into<String>, asset: Result<Arc<Asset>>) -> Self {
        Self {
            name: name.into(),
            asset,
            scale: 1.0,
            weight: 1.0,
            length: 0.0,
            source: 0,
            axis: Axis::default(),
            source_version: 0,
            not_live: None,
        }
    }

    /// As `checked`, for a live copy, which needs no mesh.
    pub fn checked_live(&self) -> Result<(Option<&Arc<Asset>>, f32)> {
        match (&self.not_live, &self.asset) {
            (Some(problem), _) => Err(problem.clone().within(&self.name)),
            (None, Err(_)) if self.source != 0 => {
                Ok((None, problem::positive("scale", self.scale).map_err(|problem| problem.within(&self.name))? as f32))
            }
            _ => self.checked().map(|(asset, scale)| (Some(asset), scale)),
        }
    }

    /// The length that it fills, before scaling.
    pub fn own_length(&self) -> Result<f64> {
        /// More would wrap round a loop again and again.
        const MAX_OVERHANG: f64 = 16.0;
        let bounds = self.asset.as_ref().map_or(0.0, |asset| f64::from(asset.bounds.size().z));
        let length = match self.length {
            0.0 if bounds < 1e-6 => {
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

    /// Whether it looks like a fence panel that runs along X, and nothing has been chosen for it. A plank or a
    /// sleeper is as long in X, but lies flat.
    pub fn lies_sideways(&self) -> bool {
        let size = self.asset.as_ref().map_or(Vec3::ZERO, |asset| asset.bounds.size().into());
        self.axis == Axis::default()
            && self.length == 0.0
            && size.x > (2.5 * size.z).max(0.6 * size.y)
            && size.y > 1.2 * size.z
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
