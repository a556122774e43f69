//! Repairs the triangles of a mesh that a tight turn has squeezed, or turned from their vertices' normals.

use glam::{Vec3, Vec3A};
use rustc_hash::FxHashMap;
use splineworks_path::precision;

use crate::mesh::{Mesh, Vertex, VertexAttributes, face_normal, uv_directions};

/// A triangle whose height is less than this share of its length is a line.
const NEEDLE: f32 = 1e-6;
/// Splitting a neighbour can make another needle.
const MAX_PASSES: usize = 8;

/// Whether a triangle's normals and tangents suit its face and its UVs.
pub(crate) fn is_lit_truly(corners: &[Vertex; 3]) -> bool {
    let normal = face_normal(corners.map(|corner| corner.position)).normalize_or_zero();
    let [along_u, along_v] = uv_directions(corners).map(Vec3::normalize_or_zero);
    let follows_uvs = |corner: &Vertex| {
        corner.tangent.dot(along_u) > 0.2
            && is_mirrored(corners) == (corner.handedness < 0.0)
            && follows_v(corner, along_v.into())
    };
    corners.iter().all(|corner| corner.normal.dot(normal) > 0.2 && (along_u == Vec3::ZERO || follows_uvs(corner)))
}

/// Where UVs are sheared, a tangent can be near enough to U while its binormal is against V.
fn follows_v(corner: &Vertex, along_v: Vec3A) -> bool {
    Vec3A::from(corner.normal).cross(corner.tangent.into()).dot(along_v) * corner.handedness <= 0.0
}

fn is_mirrored(corners: &[Vertex; 3]) -> bool {
    let [b, c] = [1, 2].map(|corner| corners[corner].uv.as_dvec2() - corners[0].uv.as_dvec2());
    b.perp_dot(c) < 0.0
}

/// A triangle lit by its own face.
fn facet(corners @ [mut lit, b, c]: [Vertex; 3]) -> [Vertex; 3] {
    lit.normal = face_normal([lit.position, b.position, c.position]).normalize_or(lit.normal);
    lit.aim_tangent(uv_directions(&corners));
    lit.handedness = if is_mirrored(&corners) { -1.0 } else { 1.0 };
    let Vertex { normal, tangent, handedness, .. } = lit;
    [lit, Vertex { normal, tangent, handedness, ..b }, Vertex { normal, tangent, handedness, ..c }]
}

fn turns([a, b, c]: [u32; 3]) -> [[u32; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]]
}

impl Mesh {
    /// Triangles that their vertices would light wrongly, or with `flat` all of them, get vertices of their own.
    pub fn mend(&mut self, flat: bool) {
        self.remove_collapsed();
        for triangle in std::mem::take(&mut self.triangles) {
            match self.corners(triangle) {
                corners if !flat && is_lit_truly(&corners) => self.triangles.push(triangle),
                corners => self.push(facet(corners)),
            }
        }
        self.drop_unused();
    }

    /// Shaded flat. It must have no collapsed triangles.
    pub(crate) fn faceted(&self) -> Self {
        let mut faceted = Self { has_colors: self.has_colors, ..Self::default() };
        self.triangles.iter().for_each(|&triangle| faceted.push(facet(self.corners(triangle))));
        faceted
    }

    /// The same, but quicker where most meshes need nothing.
    pub fn mend_if_needed(&mut self, flat: bool) {
        let is_sound = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| &self.vertices[index as usize]);
            let [first, second] = [b, c].map(|corner| Vec3A::from(corner.position) - Vec3A::from(a.position));
            let (face, longest) = (second.cross(first), first.length_squared().max(second.length_squared()));
            let least = (0.5 * face.length()).max(100.0 * NEEDLE * longest);
            let is_mirrored = (b.uv - a.uv).perp_dot(c.uv - a.uv) < 0.0;
            let along_v = (second * (b.uv.x - a.uv.x) - first * (c.uv.x - a.uv.x)) * a.handedness;
            [a, b, c].iter().all(|it| face.dot(it.normal.into()) > least && is_mirrored == (it.handedness < 0.0))
                && follows_v(a, along_v)
        };
        if flat || !self.triangles.iter().all(is_sound) {
            self.mend(flat);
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
        (0..self.triangles.len()).for_each(|triangle| self.widen_if_needle(triangle));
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
        turns(self.triangles[triangle]).into_iter().find(|&turn| {
            let [a, b, middle] = self.positions(turn);
            (middle - a).dot(b - middle) > 0.0 && face_normal([a, b, middle]).length() <= NEEDLE * a.distance_squared(b)
        })
    }

    /// A needle whose neighbour is in another piece must keep its sides. It becomes a tiny fin behind the surface.
    fn widen_if_needle(&mut self, triangle: usize) {
        let Some(needle @ [a, b, middle]) = self.as_needle(triangle) else { return };
        let ([start, end, vertex], tip) = (self.corners(needle), self.vertices.len() as u32);
        let (along, length) = (end.position - start.position).normalize_and_length();
        let inward = (-vertex.normal).reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
        let depth = (1e-3 * length).max(4.0 * precision(vertex.position.as_dvec3()) as f32);
        self.vertices.push(Vertex { position: vertex.position + inward * depth, ..vertex });
        self.triangles[triangle] = [a, b, tip];
        self.triangles.extend([[b, middle, tip], [middle, a, tip]]);
    }

    /// A needle and the neighbour across its long side become that neighbour, split at the needle's middle corner.
    /// False if there were none.
    fn dissolve_needles(&mut self) -> bool {
        let key = |ends: [Vec3; 2]| ends.map(|end| (end + 0.0).to_array().map(f32::to_bits));
        let mut needles = FxHashMap::default();
        for index in 0..self.triangles.len() {
            let needle = self.as_needle(index).map(|needle| self.positions(needle));
            needles.extend(needle.map(|[a, b, middle]| (key([b, a]), (index, middle))));
        }
        if needles.is_empty() {
            return false;
        }
        let mut is_changed = vec![false; self.triangles.len()];
        for other in 0..self.triangles.len() {
            for [from, to, apex] in turns(self.triangles[other]) {
                let [start, end, _] = self.corners([from, to, apex]);
                let Some(&(needle, middle)) = needles.get(&key([start.position, end.position])) else { continue };
                if is_changed[needle] || is_changed[other] {
                    continue;
                }
                let (split, fraction) = (
                    self.vertices.len() as u32,
                    start.position.distance(middle) / start.position.distance(end.position),
                );
                let mark = VertexAttributes { along: start.mark.along.lerp(end.mark.along, fraction), ..start.mark };
                self.vertices.push(Vertex { position: middle, uv: start.uv.lerp(end.uv, fraction), mark, ..start });
                (self.triangles[other], self.triangles[needle]) = ([from, split, apex], [split, to, apex]);
                (is_changed[needle], is_changed[other]) = (true, true);
            }
        }
        self.drop_points();
        is_changed.contains(&true)
    }
}
