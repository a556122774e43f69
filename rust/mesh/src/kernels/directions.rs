//! A sweep's normals and tangents, computed with a ring in each SIMD lane, so that a flat face is done only once.

use fearless_simd::prelude::*;
use splineworks_path::RingBlock;

use super::band::{Band, VMap};
use super::packed::{Target, encode_normals, encode_tangents};
use super::section::{Column, Face};
use crate::simd::{WideVec3, store_transposed};

/// The encoded directions of a band, for one block of rings at a time.
pub(super) struct Directions<'a, S: Simd> {
    simd: S,
    band: &'a Band,
    /// For the block's first half and its second, each column's normal and tangent on each ring.
    columns: [Vec<S::u64s>; 2],
    /// Each face's normals and tangents.
    faces: Vec<[S::u32s; 2]>,
}

/// A block's axes, made perpendicular to the path.
struct Axes<S: Simd> {
    right: WideVec3<S>,
    up: WideVec3<S>,
    forward: WideVec3<S>,
    /// The normal of a face that runs to the right, and of one that runs up.
    outward: [WideVec3<S>; 2],
}

impl<S: Simd> Axes<S> {
    #[inline(always)]
    fn of(&RingBlock { x, y, forward, .. }: &RingBlock<S::f32s>) -> Self {
        let (right, up) = (x - forward * x.dot(forward), y - forward * y.dot(forward));
        Self { right, up, forward, outward: [forward.cross(right), forward.cross(up)] }
    }

    #[inline(always)]
    fn tangent(&self, Face { along, u_sign }: Face) -> WideVec3<S> {
        self.right * (along.x * u_sign) + self.up * (along.y * u_sign)
    }

    #[inline(always)]
    fn normal(&self, Face { along, .. }: Face) -> WideVec3<S> {
        self.outward[0] * along.x + self.outward[1] * along.y
    }

    /// The normal of a section that grows or turns.
    #[inline(always)]
    fn flowing_normal(&self, rings: &RingBlock<S::f32s>, column: &Column) -> WideVec3<S> {
        let slopes = rings.flow_x * column.along.y - rings.flow_y * column.along.x;
        let slope = slopes.x + slopes.y * column.position.x + slopes.z * column.position.y;
        self.normal(column.face()) + self.right.cross(self.up) * slope
    }
}

impl<'a, S: Simd> Directions<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, band: &'a Band) -> Self {
        let half = vec![S::u64s::splat(simd, 0); band.section.columns.len().next_multiple_of(S::u64s::LEN)];
        let faces = vec![[S::u32s::splat(simd, 0); 2]; band.section.faces.len()];
        Self { simd, band, columns: [half.clone(), half], faces }
    }

    /// Writes the block of rings that starts with `first_ring`, as far as there is room.
    #[inline(always)]
    pub fn write(&mut self, first_ring: usize, rings: &RingBlock<S::f32s>, target: &mut Target) {
        let axes = Axes::of(rings);
        let count = self.band.section.columns.len();
        match self.band {
            Band { section, .. } if section.morph.is_some() => self.encode_morphing(first_ring, &axes),
            Band { lifts: None, flows: false, .. } => self.encode_steady(&axes),
            Band { lifts: None, v: VMap { is_swapped: false, .. }, .. } => self.encode_flowing(first_ring, &axes),
            _ => self.encode_each_column(first_ring, &axes),
        }
        for (half, columns) in self.columns.iter().enumerate() {
            if let Some(out) = target.frames.get_mut((first_ring + half * S::u64s::LEN) * count..) {
                store_transposed(columns, count, out.as_flattened_mut());
            }
        }
    }

    /// All the columns of a face have the same directions. The other two ways load their rings again, so that this one
    /// does not pay for their flow.
    #[inline(always)]
    fn encode_steady(&mut self, axes: &Axes<S>) {
        let (simd, section) = (self.simd, &self.band.section);
        for (&face, out) in section.faces.iter().zip(&mut self.faces) {
            *out = encoded(simd, [axes.normal(face), axes.tangent(face)], face.u_sign, &self.band.v);
        }
        let [first_half, second_half] = &mut self.columns;
        for (&face, out) in section.column_faces.iter().zip(first_half.iter_mut().zip(second_half)) {
            let [normals, tangents] = self.faces[face as usize];
            (*out.0, *out.1) = paired::<S>(normals, tangents);
        }
    }

    #[inline(always)]
    fn encode_flowing(&mut self, first_ring: usize, axes: &Axes<S>) {
        let (simd, section, v_sign) = (self.simd, &self.band.section, self.band.v.sign());
        let rings = RingBlock::load(simd, &self.band.rings()[first_ring..]);
        for (&face, [_, tangents]) in section.faces.iter().zip(&mut self.faces) {
            *tangents = encode_tangents(simd, axes.tangent(face), S::f32s::splat(simd, face.u_sign * v_sign));
        }
        let [first_half, second_half] = &mut self.columns;
        let columns = section.columns.iter().zip(&section.column_faces);
        for ((column, &face), out) in columns.zip(first_half.iter_mut().zip(second_half)) {
            let [_, tangents] = self.faces[face as usize];
            (*out.0, *out.1) = paired::<S>(encode_normals(simd, axes.flowing_normal(&rings, column)), tangents);
        }
    }

    /// As `Axes::flowing_normal`, for columns that differ from ring to ring. A morphing section is never draped.
    #[inline(always)]
    fn encode_morphing(&mut self, first_ring: usize, axes: &Axes<S>) {
        let (simd, band) = (self.simd, self.band);
        let Some(morph) = &band.section.morph else { return };
        let own = &band.rings()[first_ring..];
        let rings: RingBlock<S::f32s> = RingBlock::load(simd, own);
        let weight = S::f32s::from_fn(simd, |lane| morph.weight(own[lane.min(own.len() - 1)].distance));
        let backward = axes.right.cross(axes.up);
        let [first_half, second_half] = &mut self.columns;
        for ((column, shift), out) in
            band.section.columns.iter().zip(&morph.shifts).zip(first_half.iter_mut().zip(second_half))
        {
            let (x, y) = (weight * shift.position.x + column.position.x, weight * shift.position.y + column.position.y);
            let (along_x, along_y) = (weight * shift.along.x + column.along.x, weight * shift.along.y + column.along.y);
            let drift = shift.position * morph.rate();
            let slide_x = rings.flow_x.x + rings.flow_x.y * x + rings.flow_x.z * y + drift.x;
            let slide_y = rings.flow_y.x + rings.flow_y.y * x + rings.flow_y.z * y + drift.y;
            let normal = axes.outward[0] * along_x
                + axes.outward[1] * along_y
                + backward * (slide_x * along_y - slide_y * along_x);
            let tangent = axes.right * (along_x * column.u_sign) + axes.up * (along_y * column.u_sign);
            let [normals, tangents] = encoded(simd, [normal, tangent], column.u_sign, &band.v);
            (*out.0, *out.1) = paired::<S>(normals, tangents);
        }
    }

    #[inline(always)]
    fn encode_each_column(&mut self, first_ring: usize, axes: &Axes<S>) {
        let (simd, band) = (self.simd, self.band);
        let rings = RingBlock::load(simd, &band.rings()[first_ring..]);
        let unit_axes = [axes.right * axes.right.length_squared().sqrt().recip(), axes.forward];
        let [first_half, second_half] = &mut self.columns;
        for (column, out) in band.section.columns.iter().zip(first_half.iter_mut().zip(second_half)) {
            let mut directions = [axes.flowing_normal(&rings, column), axes.tangent(column.face())];
            if let Some(lifts) = &band.lifts {
                directions = lifts.tilt(simd, band.range.start + first_ring, column.point, unit_axes, directions);
            }
            let [normals, tangents] = encoded(simd, directions, column.u_sign, &band.v);
            (*out.0, *out.1) = paired::<S>(normals, tangents);
        }
    }
}

/// Packs a normal, and the tangent that follows the section. A swap turns that as `Vertex::with_swapped_uv` does.
#[inline(always)]
fn encoded<S: Simd>(simd: S, [normal, mut tangent]: [WideVec3<S>; 2], u_sign: f32, v: &VMap) -> [S::u32s; 2] {
    let mut handedness = u_sign * v.sign();
    if v.is_swapped {
        (tangent, handedness) = (tangent.cross(normal) * handedness, -handedness);
    }
    [encode_normals(simd, normal), encode_tangents(simd, tangent, S::f32s::splat(simd, handedness))]
}

/// The normal and tangent of each ring in the block's first half, and in its second.
#[inline(always)]
fn paired<S: Simd>(normals: S::u32s, tangents: S::u32s) -> (S::u64s, S::u64s) {
    let (first_half, second_half) = normals.interleave(tangents);
    (first_half.bitcast(), second_half.bitcast())
}
