//! A plain triangle mesh, for shapes that no kernel makes: caps, repairs and source models.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;

/// The squared sine of the angle to the normal within which U's direction is too short to give a tangent.
const MIN_TANGENT_SINE_SQUARED: f32 = 1e-8;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// Along +U.
    pub tangent: Vec3,
    /// 1 where normal × tangent points along -V, otherwise -1.
    pub handedness: f32,
    pub uv: Vec2,
    pub uv2: Vec2,
    pub attributes: VertexAttributes,
}

/// What a vertex takes from the place on the path where it lies.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct VertexAttributes {
    pub color: [u8; 4],
    /// Metres along the spline, and the fraction of its length. Until a piece is added to a plan, x is metres along
    /// its segment's path.
    pub along: Vec2,
}

impl VertexAttributes {
    pub const NONE: Self = Self { color: [255; 4], along: Vec2::ZERO };

    pub fn at(distance: f64) -> Self {
        Self { along: Vec2::new(distance as f32, 0.0), ..Self::NONE }
    }

    /// These attributes with their colour multiplied by a vertex's own.
    #[inline]
    pub(crate) fn tinted(self, own: [u8; 4]) -> Self {
        let product = |channel: usize| ((u16::from(self.color[channel]) * u16::from(own[channel]) + 127) / 255) as u8;
        Self { color: std::array::from_fn(product), ..self }
    }
}

impl Vertex {
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self {
            position,
            normal,
            tangent: Vec3::X,
            handedness: 1.0,
            uv,
            uv2: Vec2::ZERO,
            attributes: VertexAttributes::NONE,
        }
    }

    /// With U and V in each other's place, and the tangent to match.
    #[must_use]
    pub fn with_swapped_uv(self) -> Self {
        let tangent = self.tangent.cross(self.normal) * self.handedness;
        Self { uv: Vec2::new(self.uv.y, self.uv.x), tangent, handedness: -self.handedness, ..self }
    }

    /// Sets the tangent and handedness from the directions in which U and V grow, by Gram-Schmidt against the normal.
    pub fn aim_tangent(&mut self, [along_u, along_v]: [Vec3; 2]) {
        let in_plane = along_u.normalize_or_zero().reject_from_normalized(self.normal);
        self.tangent = if in_plane.length_squared() > MIN_TANGENT_SINE_SQUARED {
            in_plane.normalize()
        } else {
            self.normal.any_orthonormal_vector()
        };
        self.handedness = if self.normal.cross(self.tangent).dot(along_v) > 0.0 { -1.0 } else { 1.0 };
    }
}

/// The host's name for a material. The default is no material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MaterialId(pub u64);

/// Front faces are clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    pub has_colors: bool,
}

/// Points out of the front face, with a length of twice the area. Computed in f64, so that slivers get a true normal.
pub fn face_normal(corners: [Vec3; 3]) -> Vec3 {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    (c - a).cross(b - a).as_vec3()
}

/// The directions in which U and V grow over a triangle, or zero where its UVs have no area.
pub(crate) fn uv_directions([a, b, c]: &[Vertex; 3]) -> [Vec3; 2] {
    let edges = [b, c].map(|corner| corner.position.as_dvec3() - a.position.as_dvec3());
    let uvs = [b, c].map(|corner| corner.uv.as_dvec2() - a.uv.as_dvec2());
    let area = uvs[0].perp_dot(uvs[1]);
    let sign = if area == 0.0 { 0.0 } else { area.signum() };
    [(edges[0] * uvs[1].y - edges[1] * uvs[0].y) * sign, (edges[1] * uvs[0].x - edges[0] * uvs[1].x) * sign]
        .map(|direction| direction.as_vec3())
}

impl Mesh {
    pub fn corners(&self, triangle: [u32; 3]) -> [Vertex; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }

    pub fn positions(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.vertices[index as usize].position)
    }

    pub(crate) fn area(&self) -> f32 {
        self.triangles.iter().map(|&triangle| 0.5 * face_normal(self.positions(triangle)).length()).sum()
    }

    pub fn push(&mut self, corners: [Vertex; 3]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.triangles.push([first, first + 1, first + 2]);
    }

    pub fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| index + first)));
        self.has_colors |= other.has_colors;
    }

    /// A mirroring transform leaves the faces pointing outward.
    #[must_use]
    pub fn transformed(mut self, transform: Affine3A) -> Self {
        let basis = transform.matrix3;
        let mirror = transform.matrix3.determinant().signum();
        let cofactors = glam::Mat3A::from_cols(
            basis.y_axis.cross(basis.z_axis),
            basis.z_axis.cross(basis.x_axis),
            basis.x_axis.cross(basis.y_axis),
        );
        for vertex in &mut self.vertices {
            vertex.position = transform.transform_point3(vertex.position);
            vertex.normal = (cofactors * vertex.normal * mirror).normalize_or_zero();
            vertex.tangent = (basis * vertex.tangent).normalize_or_zero();
            vertex.handedness *= mirror;
        }
        if mirror < 0.0 {
            for triangle in &mut self.triangles {
                triangle.swap(1, 2);
            }
        }
        self
    }

    pub(crate) fn drop_unused(&mut self) {
        let old = std::mem::take(&mut self.vertices);
        let mut moved = vec![u32::MAX; old.len()];
        for index in self.triangles.as_flattened_mut() {
            let new = &mut moved[*index as usize];
            if *new == u32::MAX {
                *new = self.vertices.len() as u32;
                self.vertices.push(old[*index as usize]);
            }
            *index = *new;
        }
    }

    /// Merges vertices that are equal bit for bit, and drops those that no triangle uses.
    pub fn weld(&mut self) {
        let mut firsts = FxHashMap::default();
        for index in self.triangles.as_flattened_mut() {
            *index = *firsts.entry(bytemuck::bytes_of(&self.vertices[*index as usize])).or_insert(*index);
        }
        self.drop_unused();
    }

    /// Replaces the tangents with ones that follow the UVs, averaged over vertices that are otherwise equal.
    pub fn derive_tangents(&mut self) {
        let mut split = Self { has_colors: self.has_colors, ..Self::default() };
        for &triangle in &self.triangles {
            let mut corners = self.corners(triangle);
            let directions = uv_directions(&corners);
            for corner in &mut corners {
                corner.aim_tangent(directions);
                // Only the handedness is kept, so that welding splits vertices where the UVs are mirrored.
                corner.tangent = Vec3::ZERO;
            }
            split.push(corners);
        }
        split.weld();
        let mut sums = vec![Vec3::ZERO; split.vertices.len()];
        for &triangle in &split.triangles {
            let along_u = uv_directions(&split.corners(triangle))[0].normalize_or_zero();
            for index in triangle {
                sums[index as usize] += along_u;
            }
        }
        for (vertex, sum) in split.vertices.iter_mut().zip(sums) {
            let handedness = vertex.handedness;
            vertex.aim_tangent([sum, Vec3::ZERO]);
            vertex.handedness = handedness;
        }
        *self = split;
    }
}
