//! The sweep kernel, which writes what `Band::mesh` holds, a block of rings at a time.
//!
//! Positions and UVs are computed in the order that they are stored in. Normals and tangents are in `directions.rs`.

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use glam::Vec2;
use splineworks_path::{Bounds, Ring, RingBlock};

use super::band::Band;
use super::directions::Directions;
use super::lifts::Offsets;
use super::packed::Target;
use crate::simd::{TripleBounds, Triples, load, store_clipped};

/// Even, so that the diagonals keep alternating, and few enough to stay in the fastest cache.
const MAX_COPIED_ROWS: usize = 32;
/// An axis that leans along the path by less than this is square to it, but for rounding.
const MIN_LEAN: f32 = 1e-6;

impl Band {
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        let width = S::f32s::LEN;
        let columns = self.section.columns.len();
        let mut bounds = TripleBounds::new(simd);
        let steps = self.position_steps(simd, &self.section.tripled);
        let morph = self.section.morph.as_ref().map(|morph| (morph, self.position_steps(simd, &morph.tripled)));
        let mut morphed = Vec::new();
        let mut directions = Directions::new(simd, self);
        let mut offsets = self.lifts.as_deref().map(|lifts| Offsets::new(simd, lifts, &self.section.columns));
        // UVs that are interleaved with other attributes wait here.
        let has_only_uvs = target.layout.has_only_uvs();
        let mut waiting = vec![Vec2::ZERO; if has_only_uvs { 0 } else { width * (columns + 1) }];

        for (rings, first_ring) in self.rings().chunks(width).zip((0..).step_by(width)) {
            let first = first_ring * columns;
            let block = RingBlock::load(simd, rings);
            directions.write(first_ring, &block, target);
            let offsets = match &mut offsets {
                Some(offsets) => offsets.of_block(simd, self.range.start + first_ring),
                None => &[],
            };
            let positions = &mut target.positions[3 * first..];
            if let Some((morph, shifts)) = &morph {
                for (index, ring) in rings.iter().enumerate() {
                    let weight = morph.weight(ring.distance);
                    morphed.clear();
                    for (&[x, y], &[shift_x, shift_y]) in steps.iter().zip(shifts) {
                        morphed.push([x + shift_x * weight, y + shift_y * weight]);
                    }
                    let out = &mut positions[3 * index * columns..];
                    self.write_positions(simd, std::slice::from_ref(ring), &morphed, &[], out, &mut bounds);
                }
            } else {
                self.write_positions(simd, rings, &steps, offsets, positions, &mut bounds);
            }
            if has_only_uvs {
                self.write_uvs(simd, &block, rings, cast_slice_mut(&mut target.attributes[2 * first..]));
            } else {
                self.write_uvs(simd, &block, rings, cast_slice_mut(&mut waiting));
                self.write_attributes(first_ring, &waiting[..rings.len() * columns], target);
            }
        }
        self.fill_indices(target);
        let mut bounds = bounds.finish();
        for (vertex, position) in self.pinned() {
            position.write_to_slice(&mut target.positions[3 * vertex..]);
            bounds.include(position.into());
        }
        bounds
    }

    /// The section's tripled x and y, as the vectors that make one ring's positions.
    #[inline(always)]
    fn position_steps<S: Simd>(&self, simd: S, [xs, ys]: &[Vec<f32>; 2]) -> Vec<[S::f32s; 2]> {
        let mut steps = Vec::new();
        for first in (0..3 * self.section.columns.len()).step_by(Triples::<S>::STEP) {
            steps.push([load(simd, xs, first), load(simd, ys, first)]);
        }
        steps
    }

    /// `offsets` is empty unless the band is draped.
    #[inline(always)]
    fn write_positions<S: Simd>(
        &self,
        simd: S,
        rings: &[Ring],
        steps: &[[S::f32s; 2]],
        offsets: &[f32],
        out: &mut [f32],
        bounds: &mut TripleBounds<S>,
    ) {
        let triples = Triples::new(simd);
        let stride = 3 * self.section.columns.len();
        let mut at = 0;
        for ring in rings {
            let [origin, x, y] = triples.of_axes(ring);
            for (step, &[xs, ys]) in steps.iter().enumerate() {
                let first = step * Triples::<S>::STEP;
                let mut positions = origin + x * xs + y * ys;
                if offsets.is_empty() {
                    bounds.include(positions);
                } else {
                    positions += load(simd, offsets, at + first);
                    bounds.include_first(simd, positions, (stride - first).min(Triples::<S>::STEP));
                }
                store_clipped(positions, out, at + first);
            }
            at += stride;
        }
    }

    #[inline(always)]
    fn write_uvs<S: Simd>(&self, simd: S, block: &RingBlock<S::f32s>, rings: &[Ring], out: &mut [f32]) {
        let RingBlock { x, y, forward, lead, .. } = *block;
        let zero = S::f32s::splat(simd, 0.0);
        let (lean_x, lean_y) = (x.dot(forward), y.dot(forward));
        let leans = lean_x.abs().max(lean_y.abs()).simd_gt(MIN_LEAN);
        let per_x = (leans.select(lean_x, zero) * self.v.per_lead).to_array();
        let per_y = (leans.select(lean_y, zero) * self.v.per_lead).to_array();
        let [first_half, second_half] = block.distances::<S>();
        let (per_metre, offset) = (self.v.per_metre, self.v.offset);
        let vs = (first_half * per_metre + offset).narrow(second_half * per_metre + offset) + lead * self.v.per_lead;
        let vs = vs.to_array();
        let swap = usize::from(self.v.is_swapped);
        let is_v = S::f32s::from_fn(simd, |lane| ((lane ^ swap) % 2) as f32);
        let order = S::u8s::from_fn(simd, |byte| ((byte ^ (4 * swap)) % 16) as u8);
        let stride = 2 * self.section.columns.len();
        let [us, xs, ys] = &self.section.paired;
        // A ring's last vector spills into the next ring's room, so those are written first.
        for first in (0..stride.div_ceil(S::f32s::LEN)).rev().map(|step| step * S::f32s::LEN) {
            let us = load(simd, us, first).swizzle_dyn_within_blocks(order);
            let xs = load(simd, xs, first).swizzle_dyn_within_blocks(order);
            let ys = load(simd, ys, first).swizzle_dyn_within_blocks(order);
            let mut at = first;
            for (lane, &v) in vs.as_ref()[..rings.len()].iter().enumerate() {
                let mut uvs = us + is_v * v;
                if leans.any_true() {
                    uvs += xs * per_x.as_ref()[lane] + ys * per_y.as_ref()[lane];
                }
                store_clipped(uvs, out, at);
                at += stride;
            }
        }
        // In a mitre, V follows a column as far as it has moved.
        if let Some(morph) = self.section.morph.as_ref().filter(|_| leans.any_true()) {
            for (lane, (ring, uvs)) in rings.iter().zip(out.chunks_mut(stride)).enumerate() {
                let lean = Vec2::new(per_x.as_ref()[lane], per_y.as_ref()[lane]) * morph.weight(ring.distance);
                for (uv, shift) in uvs.chunks_mut(2).zip(&morph.shifts) {
                    uv[1 ^ swap] += lean.dot(shift.position);
                }
            }
        }
    }

    /// Interleaves a block's UVs with its other attributes.
    #[inline(always)]
    fn write_attributes(&self, first_ring: usize, uvs: &[Vec2], target: &mut Target) {
        let columns = self.section.columns.len();
        for (uvs, ring) in uvs.chunks(columns).zip(first_ring..) {
            let attributes = self.attributes_at(ring);
            match &self.unwrap {
                Some(unwrap) => {
                    let (shift, pairs) = (unwrap.shift(&self.rings()[ring]), uvs.iter().zip(&unwrap.columns));
                    target.write_attributes(ring * columns, pairs.map(|(&uv, &uv2)| ([uv, uv2 + shift], attributes)));
                }
                None => target.write_attributes(ring * columns, uvs.iter().map(|&uv| ([uv, Vec2::ZERO], attributes))),
            }
        }
    }

    /// Two rows of each unbroken run are computed, and the rest are copied from earlier rows with an offset.
    #[inline(always)]
    fn fill_indices(&self, target: &mut Target) {
        let patterns = &self.section.rows;
        let columns = self.section.columns.len();
        let length = patterns[0].len();
        let mut at = 0;
        for run in self.unbroken_runs() {
            let (rows, mut done) = (run.len() - 1, 0);
            while done < rows {
                let count = if done < 2 {
                    let row = run.start + done;
                    target.indices.write(
                        at + done * length,
                        &patterns[row % 2],
                        target.first_vertex + (row * columns) as u32,
                    );
                    1
                } else {
                    let count = done.min(rows - done).min(MAX_COPIED_ROWS);
                    target.indices.repeat(at..at + count * length, at + done * length, (done * columns) as u32);
                    count
                };
                done += count;
            }
            at += rows * length;
        }
    }
}
