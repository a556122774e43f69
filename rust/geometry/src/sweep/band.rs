//! The sweep kernel: one section at each of a run of rings.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3A};

use super::section::{Column, Section};
use super::uv::VMap;
use crate::layout::Ring;
use crate::mesh::{Mesh, Vertex};
use crate::output::lanes::{Lanes3, store_pairs, store_position};
use crate::output::packed::{Bounds, Target, encode_lanes};

#[derive(Clone, Debug)]
pub(crate) struct Band {
    pub section: Arc<Section>,
    pub all_rings: Arc<Vec<Ring>>,
    pub range: Range<usize>,
    pub v: VMap,
    rows: usize,
}

impl Band {
    pub fn new(section: Arc<Section>, all_rings: Arc<Vec<Ring>>, range: Range<usize>, v: VMap) -> Self {
        let rows = joined(&all_rings[range.clone()]).count();
        Self { section, all_rings, range, v, rows }
    }

    pub fn rings(&self) -> &[Ring] {
        &self.all_rings[self.range.clone()]
    }

    pub fn counts(&self) -> (usize, usize) {
        (self.range.len() * self.section.columns.len(), 2 * self.rows * self.section.edges.len())
    }

    pub fn mesh(&self) -> Mesh {
        let (section, mut mesh) = (&*self.section, Mesh::default());
        mesh.vertices.reserve_exact(self.counts().0);
        for ring in self.rings() {
            mesh.vertices.extend(section.columns.iter().map(|column| vertex(ring, column, &self.v)));
        }
        for row in joined(self.rings()) {
            let first = (row * section.columns.len()) as u32;
            mesh.triangles.extend(
                section.rows[row % 2]
                    .as_chunks()
                    .0
                    .iter()
                    .map(|triangle: &[u32; 3]| triangle.map(|index| first + index)),
            );
        }
        mesh
    }

    /// Writes what `mesh` holds, many columns at a time.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        let (section, rings) = (&*self.section, self.rings());
        let columns = section.columns.len();
        let uvs: &mut [[u32; 2]] = cast_slice_mut(target.attributes);
        let mut bounds = Bounds::EMPTY;
        for (index, ring) in rings.iter().enumerate() {
            let (first, axes) = (index * columns, ring.axes());
            for (offset, column) in section.columns.iter().enumerate() {
                let position = Ring::place(axes, column.position);
                bounds.include(position);
                store_position(target.positions, first + offset, position);
            }

            let ([right, up], lean) = ring.square_axes();
            let forward = Vec3A::from(ring.forward);
            let across = [Lanes3::splat(simd, right), Lanes3::splat(simd, up)];
            let outward = [Lanes3::splat(simd, forward.cross(right)), Lanes3::splat(simd, forward.cross(up))];
            let backward = Lanes3::splat(simd, right.cross(up));
            let (v, v_lean, [drift, by_x, by_y]) = (self.v.at(ring), lean * self.v.per_lead, ring.flow);
            for offset in (0..columns).step_by(S::f32s::LEN) {
                let [x, y, along_x, along_y, u, u_sign] = section.fields.load(simd, offset);
                let slide = [x * by_x.x + y * by_y.x + drift.x, x * by_x.y + y * by_y.y + drift.y];
                let slope = slide[0] * along_y - slide[1] * along_x;
                let normal = outward[0].times(along_x).plus(outward[1].times(along_y)).plus(backward.times(slope));
                let tangent = across[0].times(along_x * u_sign).plus(across[1].times(along_y * u_sign));
                let [normal, tangent] = encode_lanes(simd, normal, tangent, u_sign * self.v.sign());
                store_pairs::<S>(target.frames, first + offset, normal, tangent);
                store_pairs::<S>(uvs, first + offset, u.bitcast(), (x * v_lean.x + y * v_lean.y + v).bitcast());
            }
        }
        for (written, row) in joined(rings).enumerate() {
            let pattern = &section.rows[row % 2];
            target.indices.write(written * pattern.len(), pattern, target.first_vertex + (row * columns) as u32);
        }
        bounds
    }
}

/// The rings that quads join to the next.
#[inline(always)]
pub(super) fn joined(rings: &[Ring]) -> impl Iterator<Item = usize> {
    (1..rings.len()).filter(|&next| !rings[next].is(Ring::DETACHED)).map(|next| next - 1)
}

/// The normal is the cross product of the surface's own derivatives, so it follows tapers and twists.
fn vertex(ring: &Ring, column: &Column, v: &VMap) -> Vertex {
    let (([right, up], lean), point) = (ring.square_axes(), column.position);
    let slide = ring.flow[0] + ring.flow[1] * point.x + ring.flow[2] * point.y;
    let along_path = Vec3A::from(ring.forward) + right * slide.x + up * slide.y;
    let around = (right * column.along.x + up * column.along.y).normalize_or(Vec3A::X);
    let uv = Vec2::new(column.u, v.at(ring) + lean.dot(point) * v.per_lead);
    Vertex {
        tangent: (around * column.u_sign).into(),
        handedness: column.u_sign * v.sign(),
        ..Vertex::new(ring.position(point).into(), along_path.cross(around).normalize_or(Vec3A::Y).into(), uv)
    }
}
