//! Repairs triangles that a tight turn has made degenerate, or turned away from their vertices' normals.

use glam::{Vec3, Vec3A};
use rustc_hash::FxHashMap;
use splineworks_path::precision;

use crate::mesh::{Mesh, Vertex, VertexAttributes, face_normal, uv_directions};

/// The cosine of about 78 degrees: the furthest that a normal may be from its face's, or a tangent from U.
const MIN_SHADING_COS: f32 = 0.2;
/// How far a needle that cannot be removed is widened, as a fraction of its length.
const FIN_DEPTH: f32 = 1e-3;
/// A triangle whose height is less than this fraction of its length is a needle: it has collapsed to a line.
const NEEDLE: f32 = 1e-6;
/// Splitting a neighbour can make another needle.
const MAX_PASSES: usize = 8;

/// Whether a triangle's normals and tangents suit its face and its UVs.
pub(crate) fn has_valid_shading(corners: &[Vertex; 3]) -> bool {
    let normal = face_normal(corners.map(|corner| corner.position)).normalize_or_zero();
    let [along_u, along_v] = uv_directions(corners).map(Vec3::normalize_or_zero);
    let follows_uvs = |corner: &Vertex| {
        corner.tangent.dot(along_u) > MIN_SHADING_COS
            && is_mirrored(corners) == (corner.handedness < 0.0)
            && follows_v(corner, along_v.into())
    };
    corners
        .iter()
        .all(|corner| corner.normal.dot(normal) > MIN_SHADING_COS && (along_u == Vec3::ZERO || follows_uvs(corner)))
}

/// Where UVs are sheared, a tangent can be near enough to U while its binormal is against V.
fn follows_v(corner: &Vertex, along_v: Vec3A) -> bool {
    Vec3A::from(corner.normal).cross(corner.tangent.into()).dot(along_v) * corner.handedness <= 0.0
}

fn is_mirrored(corners: &[Vertex; 3]) -> bool {
    let [b, c] = [1, 2].map(|corner| corners[corner].uv.as_dvec2() - corners[0].uv.as_dvec2());
    b.perp_dot(c) < 0.0
}

/// The triangle shaded flat: every corner gets the face's normal and tangent.
fn facet(corners @ [mut lit, b, c]: [Vertex; 3]) -> [Vertex; 3] {
    lit.normal = face_normal([lit.position, b.position, c.position]).normalize_or(lit.normal);
    lit.aim_tangent(uv_directions(&corners));
    lit.handedness = if is_mirrored(&corners) { -1.0 } else { 1.0 };
    let Vertex { normal, tangent, handedness, .. } = lit;
    [lit, Vertex { normal, tangent, handedness, ..b }, Vertex { normal, tangent, handedness, ..c }]
}

/// The triangle starting from each of its corners, with the same winding.
fn rotations([a, b, c]: [u32; 3]) -> [[u32; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]]
}

impl Mesh {
    /// Removes degenerate triangles, and shades flat those that their vertices would light wrongly: with `flat`, all.
    pub fn repair(&mut self, flat: bool) {
        self.remove_collapsed();
        for triangle in std::mem::take(&mut self.triangles) {
            match self.corners(triangle) {
                corners if !flat && has_valid_shading(&corners) => self.triangles.push(triangle),
                corners => self.push(facet(corners)),
            }
        }
        self.drop_unused();
    }

    /// A flat-shaded copy. The mesh must have no degenerate triangles.
    pub(crate) fn faceted(&self) -> Self {
        let mut faceted = Self { has_colors: self.has_colors, ..Self::default() };
        for &triangle in &self.triangles {
            faceted.push(facet(self.corners(triangle)));
        }
        faceted
    }

    /// Runs [`Self::repair`] only if `flat` is set or a quick test finds a suspect triangle.
    pub fn repair_if_needed(&mut self, flat: bool) {
        let is_sound = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| &self.vertices[index as usize]);
            let [first, second] = [b, c].map(|corner| Vec3A::from(corner.position) - Vec3A::from(a.position));
            let face = second.cross(first);
            let longest = first.length_squared().max(second.length_squared());
            let least = (0.5 * face.length()).max(100.0 * NEEDLE * longest);
            let is_mirrored = (b.uv - a.uv).perp_dot(c.uv - a.uv) < 0.0;
            let along_v = (second * (b.uv.x - a.uv.x) - first * (c.uv.x - a.uv.x)) * a.handedness;
            [a, b, c].iter().all(|it| face.dot(it.normal.into()) > least && is_mirrored == (it.handedness < 0.0))
                && follows_v(a, along_v)
        };
        if flat || !self.triangles.iter().all(is_sound) {
            self.repair(flat);
        }
    }

    /// Removes the triangles that have shrunk to a line or a point, and opens no crack.
    pub(crate) fn remove_collapsed(&mut self) {
        self.drop_points();
        for _ in 0..MAX_PASSES {
            if !self.dissolve_needles() {
                break;
            }
        }
        for triangle in 0..self.triangles.len() {
            self.widen_if_needle(triangle);
        }
    }

    /// Drops the triangles that have two corners in one place.
    fn drop_points(&mut self) {
        self.triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
            a != b && b != c && c != a
        });
    }

    /// If the triangle is a needle, the ends of its long side and then its middle corner.
    fn as_needle(&self, triangle: usize) -> Option<[u32; 3]> {
        rotations(self.triangles[triangle]).into_iter().find(|&rotation| {
            let [a, b, middle] = self.positions(rotation);
            (middle - a).dot(b - middle) > 0.0 && face_normal([a, b, middle]).length() <= NEEDLE * a.distance_squared(b)
        })
    }

    /// A needle whose neighbour is in another piece must keep its edges, so it becomes a tiny fin behind the surface.
    fn widen_if_needle(&mut self, triangle: usize) {
        let Some(needle @ [a, b, middle]) = self.as_needle(triangle) else { return };
        let [start, end, vertex] = self.corners(needle);
        let tip = self.vertices.len() as u32;
        let (along, length) = (end.position - start.position).normalize_and_length();
        let inward = (-vertex.normal).reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
        let depth = (FIN_DEPTH * length).max(4.0 * precision(vertex.position.as_dvec3()) as f32);
        self.vertices.push(Vertex { position: vertex.position + inward * depth, ..vertex });
        self.triangles[triangle] = [a, b, tip];
        self.triangles.extend([[b, middle, tip], [middle, a, tip]]);
    }

    /// A needle and the neighbour across its long side become that neighbour, split at the needle's middle corner.
    /// Returns whether any needle was dissolved.
    fn dissolve_needles(&mut self) -> bool {
        // Adding zero turns -0 into +0, so that equal positions have equal bits.
        let key = |ends: [Vec3; 2]| ends.map(|end| (end + 0.0).to_array().map(f32::to_bits));
        let mut needles = FxHashMap::default();
        for index in 0..self.triangles.len() {
            if let Some(needle) = self.as_needle(index) {
                let [a, b, middle] = self.positions(needle);
                needles.insert(key([b, a]), (index, middle));
            }
        }
        if needles.is_empty() {
            return false;
        }
        let mut is_changed = vec![false; self.triangles.len()];
        for other in 0..self.triangles.len() {
            for [from, to, apex] in rotations(self.triangles[other]) {
                let [start, end, _] = self.corners([from, to, apex]);
                let Some(&(needle, middle)) = needles.get(&key([start.position, end.position])) else { continue };
                if is_changed[needle] || is_changed[other] {
                    continue;
                }
                let split = self.vertices.len() as u32;
                let fraction = start.position.distance(middle) / start.position.distance(end.position);
                let attributes = VertexAttributes {
                    along: start.attributes.along.lerp(end.attributes.along, fraction),
                    ..start.attributes
                };
                self.vertices.push(Vertex {
                    position: middle,
                    uv: start.uv.lerp(end.uv, fraction),
                    attributes,
                    ..start
                });
                (self.triangles[other], self.triangles[needle]) = ([from, split, apex], [split, to, apex]);
                (is_changed[needle], is_changed[other]) = (true, true);
            }
        }
        self.drop_points();
        is_changed.contains(&true)
    }
}
