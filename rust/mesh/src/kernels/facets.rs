//! The sweep kernel for flat shading, in which each triangle has vertices of its own.

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};
use splineworks_path::Bounds;

use super::band::{Band, joined};
use super::packed::{Target, encode_normals, encode_tangents};
use crate::simd::{MAX_WIDTH, gather};

/// Few enough vertices to stay in the cache between the passes over them.
const BLOCK_VERTICES: usize = 256;

/// By a quad's diagonal, then by triangle: which of the two rings has its edge across, and which column its edge along.
const EDGES: [[[usize; 2]; 2]; 2] = [[[0, 0], [1, 1]], [[0, 1], [1, 0]]];

/// The two sides of a triangle that are not its diagonal, and how U and V grow along them.
#[derive(Clone, Copy)]
struct Sides {
    across: Vec3,
    along: Vec3,
    /// U across, V across and V along.
    uvs: Vec3,
}

impl Band {
    /// Whether UVs change both across and along every face, as the kernel needs to derive tangents from them.
    pub fn has_textured_faces(&self) -> bool {
        let u = |column: u32| self.section.columns[column as usize].u;
        let rings = self.rings();
        let advances = |row: usize| self.v.at(&rings[row + 1]) != self.v.at(&rings[row]);
        self.section.edges.iter().all(|&edge| u(edge) != u(edge + 1)) && joined(rings).all(advances)
    }

    #[inline(always)]
    pub(crate) fn fill_facets<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        let section = &*self.section;
        let mut bounds = Bounds::EMPTY;
        let mut sides = Vec::new();
        let columns = section.columns.len();
        for part in self.parts(BLOCK_VERTICES) {
            let positions = part.positions();
            let uvs = part.uvs();
            let mut target = target.take(part.counts());
            for &position in &positions {
                bounds.include(position.into());
            }
            sides.clear();
            for row in joined(part.rings()) {
                let first = row * columns;
                let pattern = &section.rows[row % 2];
                let ring_attributes = [part.attributes_at(row), part.attributes_at(row + 1)];
                let positions = &positions[first..];
                let uvs = &uvs[first..];
                let done = 3 * sides.len();
                let out: &mut [Vec3] = cast_slice_mut(&mut target.positions[3 * done..]);
                for (out, &index) in out.iter_mut().zip(pattern) {
                    *out = positions[index as usize];
                }
                let attributes =
                    |&index: &u32| (uvs[index as usize], ring_attributes[usize::from(index as usize >= columns)]);
                target.write_attributes(done, pattern.iter().map(attributes));
                for (number, &edge) in section.edges.iter().enumerate() {
                    for [ring, column] in EDGES[(row + number) % 2] {
                        let left = edge as usize + ring * columns;
                        let back = edge as usize + column;
                        let across = uvs[left + 1][0] - uvs[left][0];
                        let along = uvs[back + columns][0] - uvs[back][0];
                        sides.push(Sides {
                            across: positions[left + 1] - positions[left],
                            along: positions[back + columns] - positions[back],
                            uvs: across.extend(along.y),
                        });
                    }
                }
            }
            for (sides, out) in sides.chunks(S::f32s::LEN).zip(target.frames.chunks_mut(3 * S::f32s::LEN)) {
                write_face_directions(simd, sides, out.as_chunks_mut().0);
            }
            target.indices.count_up(target.first_vertex);
        }
        bounds
    }

    /// The UV and UV2 of each column of each ring.
    fn uvs(&self) -> Vec<[Vec2; 2]> {
        let columns = &self.section.columns;
        let mut uvs = Vec::with_capacity(self.range.len() * self.section.columns.len());
        for ring in self.rings() {
            let v = self.v.at(ring);
            let lean = ring.square_axes().1 * self.v.per_lead;
            uvs.extend(columns.iter().enumerate().map(|(number, column)| {
                [Vec2::new(column.u, v + lean.dot(self.point(ring, number))), self.uv2(ring, number)]
            }));
        }
        uvs
    }
}

/// Writes the flat normal and tangent of each corner, for up to one triangle in each lane.
#[inline(always)]
fn write_face_directions<S: Simd>(simd: S, sides: &[Sides], out: &mut [[[u32; 2]; 3]]) {
    let across = gather(simd, sides, |it| it.across);
    let along = gather(simd, sides, |it| it.along);
    let uvs = gather(simd, sides, |it| it.uvs);
    let one = S::f32s::splat(simd, 1.0);
    let handedness = one.copysign(uvs.x * uvs.z);
    let tangent = across * (uvs.z * handedness) - along * (uvs.y * handedness);
    let (mut normals, mut tangents) = ([0; MAX_WIDTH], [0; MAX_WIDTH]);
    encode_normals(simd, along.cross(across)).store_slice(&mut normals[..S::u32s::LEN]);
    encode_tangents(simd, tangent, handedness).store_slice(&mut tangents[..S::u32s::LEN]);
    for ((out, normal), tangent) in out.iter_mut().zip(normals).zip(tangents) {
        *out = [[normal, tangent]; 3];
    }
}
