//! Imports the user's models: fills in missing normals, UVs and tangents, and turns each to face along the path.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};
use splineworks_path::{Bounds, Problem, Result, problem};

use super::model::Model;
use crate::cache::{Content, ContentHasher};
use crate::content;
use crate::mesh::{MaterialId, Mesh, Vertex, VertexAttributes, face_normal};

/// A source triangle whose height is at most about this fraction of its length is degenerate, and is dropped.
const DEGENERATE: f32 = 1e-7;
/// The cosine of about 45 degrees. If any given tangent is nearer than this to its normal, all are derived afresh.
const MAX_TANGENT_COS: f32 = 0.7;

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

/// How a model is moved and turned before it is used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub axis: Axis,
    /// The place in the model that becomes its origin.
    pub pivot: Vec3,
    /// About the direction of travel, in radians. A positive one raises the right side.
    pub roll: f32,
}

content!(Pose { axis, pivot, roll });

impl From<Axis> for Pose {
    fn from(axis: Axis) -> Self {
        Self { axis, ..Self::default() }
    }
}

impl Pose {
    /// From the model's own space to its asset's.
    pub fn transform(self) -> Affine3A {
        Affine3A::from_rotation_z(self.roll) * self.axis.rotation() * Affine3A::from_translation(-self.pivot)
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

/// The triangles of an asset that have one material.
#[derive(Clone, Debug)]
pub struct AssetPart {
    pub material: MaterialId,
    pub model: Arc<Model>,
}

/// A whole model facing -Z, with one part for each material.
#[derive(Debug)]
pub struct Asset {
    pub parts: Vec<AssetPart>,
    pub bounds: Bounds,
    /// Where the artist has marked a pipe's ports. Each one's -Z points out of the model.
    pub port_markers: Vec<Affine3A>,
}

impl Content for Asset {
    fn write(&self, hasher: &mut ContentHasher) {
        hasher.add(&self.parts.len());
        for part in &self.parts {
            hasher.add(&(part.material, part.model.fingerprint));
        }
        self.port_markers.write(hasher);
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint()
    }
}

impl Asset {
    pub fn new(surfaces: &[RawSurface], pose: impl Into<Pose>) -> Result<Self> {
        let pose: Pose = pose.into();
        problem::finite("its pivot", &pose.pivot.to_array())?;
        problem::finite("its roll", &[pose.roll])?;
        let mut meshes: Vec<(MaterialId, Mesh)> = Vec::new();
        for surface in surfaces {
            let mesh = surface.mesh(pose.transform() * surface.transform)?;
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
        for vertex in meshes.iter().flat_map(|(_, mesh)| &mesh.vertices) {
            bounds.include(vertex.position.into());
        }
        let parts = meshes
            .into_iter()
            .map(|(material, mesh)| AssetPart { material, model: Arc::new(Model::new(mesh)) })
            .collect();
        Self { parts, bounds, port_markers: Vec::new() }
    }

    /// A copy with each part's mesh changed.
    #[must_use]
    pub fn map(&self, mut change: impl FnMut(Mesh) -> Mesh) -> Self {
        Self::from_meshes(self.parts.iter().map(|part| (part.material, change(part.model.mesh.clone()))).collect())
    }

    #[inline]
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
                attributes: self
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
        let in_order: Vec<u32>;
        let indices = if self.indices.is_empty() {
            in_order = (0..count as u32).collect();
            &in_order
        } else {
            &self.indices
        };
        let triangles = indices.as_chunks().0.to_vec();
        let given = Mesh { vertices: vertices.collect(), triangles, has_colors: !self.colors.is_empty() }
            .transformed(transform);
        for vertex in &given.vertices {
            problem::finite("a vertex of its mesh", &vertex.position.to_array())?;
        }

        let mut mesh = Mesh { has_colors: given.has_colors, ..Mesh::default() };
        for &triangle in &given.triangles {
            let mut corners = given.corners(triangle);
            let [a, b, c] = corners.map(|corner| corner.position);
            let normal = face_normal([a, b, c]);
            if normal.length() <= DEGENERATE * (b - a).length_squared().max((c - a).length_squared()) {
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
            |vertex: &Vertex| vertex.tangent != Vec3::ZERO && vertex.tangent.dot(vertex.normal).abs() < MAX_TANGENT_COS;
        if has_uvs && mesh.vertices.iter().all(has_tangent) {
            mesh.weld();
        } else {
            mesh.derive_tangents();
        }
        Ok(mesh)
    }
}

/// Box mapping: projects along the axis nearest to the normal, at one repeat a metre.
pub fn box_uv(position: Vec3, normal: Vec3) -> Vec2 {
    match normal.abs().max_position() {
        0 => Vec2::new(-position.z * normal.x.signum(), -position.y),
        1 => Vec2::new(position.x * normal.y.signum(), position.z),
        _ => Vec2::new(position.x * normal.z.signum(), -position.y),
    }
}
