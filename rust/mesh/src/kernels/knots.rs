//! The bend kernel for a model whose vertices are not in rings. A frame for each slice would be one for nearly each
//! vertex, so there are frames at a few knots only, with cubic Hermite interpolation between them.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};
use splineworks_path::Bounds;

use super::bend::{Jacobian, SliceFrame, write_directions};
use super::packed::Target;
use crate::models::{Model, Slice};
use crate::simd::{TripleBounds, Triples, WideVec3, WideWriter, load};

#[derive(Debug)]
pub struct Knots {
    /// Each knot's z, descending. The model's first and last slice are knots, so their frames are exact.
    pub depths: Vec<f32>,
    pub frames: Vec<SliceFrame>,
}

/// The part of a model from one knot to the next.
struct KnotSpan {
    vertices: Range<usize>,
    /// The origin, x and y as cubics in the z past the knot, with their coefficients from the constant up.
    cubics: [[Vec3A; 4]; 3],
}

impl Knots {
    #[inline(always)]
    fn span(&self, knot: usize, model: &Model) -> KnotSpan {
        let first_at = |knot: usize| {
            let slice = self.depths.get(knot).map(|&z| model.slices.partition_point(|slice| slice.z > z));
            slice.map_or(model.mesh.vertices.len(), |slice| model.slices[slice].vertices.start)
        };
        let next = (knot + 1).min(self.depths.len() - 1);
        let per_step = if next == knot { 0.0 } else { (self.depths[next] - self.depths[knot]).recip() };
        let cubic = |axis: usize| {
            let (from, to) = (&self.frames[knot], &self.frames[next]);
            let rates = [from.per_z[axis], to.per_z[axis]].map(Vec3A::from);
            let start = Vec3A::from(from.axes[axis]);
            let chord = (Vec3A::from(to.axes[axis]) - start) * per_step;
            let third = rates[0] + rates[1] - 2.0 * chord;
            [start, rates[0], (chord - rates[0] - third) * per_step, third * (per_step * per_step)]
        };
        KnotSpan { vertices: first_at(knot)..first_at(knot + 1), cubics: [cubic(0), cubic(1), cubic(2)] }
    }

    /// The frame of each of the model's slices.
    pub(crate) fn per_slice(&self, model: &Model) -> Vec<SliceFrame> {
        let frame = |&Slice { z, .. }: &Slice| {
            let knot = self.depths.partition_point(|&depth| depth >= z) - 1;
            let t = z - self.depths[knot];
            let cubics = self.span(knot, model).cubics;
            SliceFrame {
                axes: cubics.map(|[a, b, c, d]| Vec3::from(a + (b + (c + d * t) * t) * t)),
                per_z: cubics.map(|[_, b, c, d]| Vec3::from(b + (c * 2.0 + d * (3.0 * t)) * t)),
            }
        };
        model.slices.iter().map(frame).collect()
    }

    /// Writes the positions, normals and tangents.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(&self, simd: S, model: &Model, sign: f32, target: &mut Target) -> Bounds {
        let triples = Triples::new(simd);
        let mut bounds = TripleBounds::new(simd);
        let [xs, ys, zs] = &model.tripled;
        for (knot, &depth) in self.depths.iter().enumerate() {
            let KnotSpan { vertices: range, cubics } = self.span(knot, model);
            let mut terms = [[S::f32s::splat(simd, 0.0); 4]; 3];
            for (term, &cubic) in terms.as_flattened_mut().iter_mut().zip(cubics.as_flattened()) {
                *term = triples.of(cubic);
            }
            let (mut at, end) = (3 * range.start, 3 * range.end);
            let mut writer = WideWriter(&mut target.positions[at..]);
            while at < end {
                let (t, mut axes) = (load(simd, zs, at) - depth, [terms[0][0]; 3]);
                for (axis, &[a, b, c, d]) in axes.iter_mut().zip(&terms) {
                    *axis = a + (b + (c + d * t) * t) * t;
                }
                let positions = axes[0] + axes[1] * load(simd, xs, at) + axes[2] * load(simd, ys, at);
                bounds.include_first(simd, positions, end - at);
                writer.write(positions, Triples::<S>::STEP);
                at += Triples::<S>::STEP;
            }

            let mut writer = WideWriter(&mut target.frames.as_flattened_mut()[2 * range.start..]);
            for first in range.step_by(S::f32s::LEN) {
                let (t, zero) = (load(simd, &model.depths, first) - depth, WideVec3::<S>::splat(simd, Vec3A::ZERO));
                let (mut axes, mut per_z) = ([zero; 3], [zero; 3]);
                for (axis, &[a, b, c, d]) in cubics.iter().enumerate() {
                    let (b, c, last) = (
                        WideVec3::<S>::splat(simd, b),
                        WideVec3::<S>::splat(simd, c),
                        WideVec3::<S>::splat(simd, d) * t,
                    );
                    axes[axis] = WideVec3::<S>::splat(simd, a) + (b + (c + last) * t) * t;
                    per_z[axis] = b + (c * 2.0 + last * 3.0) * t;
                }
                let jacobian = Jacobian { x: axes[1], y: axes[2], facing: axes[1].cross(axes[2]), per_z, sign };
                write_directions(simd, model.fields.load(simd, first), jacobian, &mut writer);
            }
        }
        bounds.finish()
    }
}
