//! How draping moves each point of a sweep: a shear along the world's up, which normals and tangents follow.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec3A};
use splineworks_path::Ring;

use super::section::Column;
use crate::mesh::Vertex;
use crate::simd::{MAX_WIDTH, WideVec3, load, store_transposed};

/// What the ground does to one point of a ring.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lift {
    pub height: f32,
    /// The rise for each metre to the right and along the path.
    pub slope: Vec2,
}

impl Lift {
    pub fn apply(self, up: Vec3A, ring: &Ring, vertex: &mut Vertex) {
        let gradient =
            ring.square_axes().0[0].normalize_or_zero() * self.slope.x + Vec3A::from(ring.forward) * self.slope.y;
        let normal = Vec3A::from(vertex.normal);
        let tangent = Vec3A::from(vertex.tangent);
        vertex.position += Vec3::from(up * self.height);
        vertex.normal = (normal * (1.0 + up.dot(gradient)) - gradient * up.dot(normal)).normalize_or(normal).into();
        vertex.tangent = (tangent + up * gradient.dot(tangent)).normalize_or(tangent).into();
    }
}

/// A lift for each point of a section on each ring. They are stored point by point, so that a kernel loads many rings.
#[derive(Debug)]
pub struct Lifts {
    pub up: Vec3A,
    stride: usize,
    /// The heights, and the two slopes.
    fields: [Vec<f32>; 3],
}

impl Lifts {
    pub fn new(up: Vec3A, rings: usize, points: usize) -> Self {
        let stride = rings + MAX_WIDTH;
        Self { up, stride, fields: [(); 3].map(|()| vec![0.0; stride * points]) }
    }

    /// As `of_point`, from one ring on.
    #[inline]
    pub fn of_point_mut(&mut self, point: usize, first_ring: usize) -> [&mut [f32]; 3] {
        let first = point * self.stride + first_ring;
        self.fields.each_mut().map(|field| &mut field[first..])
    }

    #[inline(always)]
    pub fn height(&self, ring: usize, point: u32) -> f32 {
        self.fields[0][point as usize * self.stride + ring]
    }

    pub fn at(&self, ring: usize, point: u32) -> Lift {
        let [height, across, along] = self.of_point(point).map(|field| field[ring]);
        Lift { height, slope: Vec2::new(across, along) }
    }

    /// One point's heights, slopes across and slopes along, each indexed by ring.
    #[inline(always)]
    pub fn of_point(&self, point: u32) -> [&[f32]; 3] {
        let [heights, across, along] = &self.fields;
        let first = point as usize * self.stride;
        [&heights[first..], &across[first..], &along[first..]]
    }

    /// Shears one point's normal and tangent as `Lift::apply` does, with a ring in each lane. `axes`: right, forward.
    #[inline(always)]
    pub(crate) fn tilt<S: Simd>(
        &self,
        simd: S,
        first_ring: usize,
        point: u32,
        axes: [WideVec3<S>; 2],
        [normal, tangent]: [WideVec3<S>; 2],
    ) -> [WideVec3<S>; 2] {
        let [_, across, along] = self.of_point(point);
        let up = WideVec3::<S>::splat(simd, self.up);
        let gradient = axes[0] * load(simd, across, first_ring) + axes[1] * load(simd, along, first_ring);
        [normal * (up.dot(gradient) + 1.0) - gradient * up.dot(normal), tangent + up * gradient.dot(tangent)]
    }
}

/// How far draping moves each vertex of a band, for one block of rings at a time.
pub(super) struct Offsets<'a, S: Simd> {
    lifts: &'a Lifts,
    columns: &'a [Column],
    /// Three for each column, with a ring in each lane.
    by_column: Vec<S::f32s>,
    by_ring: Vec<f32>,
}

impl<'a, S: Simd> Offsets<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, lifts: &'a Lifts, columns: &'a [Column]) -> Self {
        let (count, width) = (3 * columns.len(), S::f32s::LEN);
        let by_column = vec![S::f32s::splat(simd, 0.0); count.next_multiple_of(width)];
        Self { lifts, columns, by_column, by_ring: vec![0.0; width * (count + 1)] }
    }

    /// Laid out as positions are, and padded by a vector.
    #[inline(always)]
    pub fn of_block(&mut self, simd: S, first_ring: usize) -> &[f32] {
        let up = self.lifts.up;
        for (column, offset) in self.columns.iter().zip(self.by_column.as_chunks_mut().0) {
            let [heights, ..] = self.lifts.of_point(column.point);
            let heights = load(simd, heights, first_ring);
            *offset = [heights * up.x, heights * up.y, heights * up.z];
        }
        store_transposed(&self.by_column, 3 * self.columns.len(), bytemuck::cast_slice_mut(&mut self.by_ring));
        &self.by_ring
    }
}
