//! The sweep kernel, which writes what `Band::mesh` holds.
//!
//! Normals and tangents are computed with a ring in each SIMD lane, so that no lane is wasted and a flat face is done
//! once. Positions, UVs and indices are computed in the order that they are stored in.

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec3A};
use splineworks_path::{Bounds, Ring};

use super::band::Band;
use super::lifts::Lifts;
use super::packed::{Target, encode_normals, encode_tangents};
use super::section::Column;
use crate::simd::{MAX_WIDTH, TripleBounds, Triples, WideVec3, WideWriter, load};

/// Even, so that the diagonals keep alternating, and few enough to stay in the fastest cache.
const MAX_COPIED_ROWS: usize = 32;

/// The first `count` numbers of each list, as vectors that start `step` apart.
#[inline(always)]
fn in_steps<S: Simd, const N: usize>(simd: S, lists: &[Vec<f32>; N], count: usize, step: usize) -> Vec<[S::f32s; N]> {
    let mut steps = vec![[S::f32s::splat(simd, 0.0); N]; count.div_ceil(step)];
    for (index, vectors) in steps.iter_mut().enumerate() {
        for (vector, list) in vectors.iter_mut().zip(lists) {
            *vector = load(simd, list, index * step);
        }
    }
    steps
}

impl Band {
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        let section = &*self.section;
        let width = S::f32s::LEN;
        let columns = section.columns.len();
        let triples = Triples::new(simd);
        let mut bounds = TripleBounds::new(simd);
        let is_v = S::f32s::from_fn(simd, |lane| (lane % 2) as f32);
        let tripled = in_steps(simd, &section.tripled, 3 * columns, Triples::<S>::STEP);
        let paired = in_steps(simd, &section.paired, 2 * columns, width);
        // UVs that are interleaved with other attributes wait here, a block of rings at a time.
        let has_only_uvs = target.layout.has_only_uvs();
        let mut waiting = vec![Vec2::ZERO; if has_only_uvs { 0 } else { width * (columns + 1) }];

        for (block, rings) in self.rings().chunks(width).enumerate() {
            let frames = &mut target.frames[block * width * columns..][..rings.len() * columns];
            let leans = self.fill_directions(simd, self.range.start + block * width, rings, frames);
            for (lane, ring) in rings.iter().enumerate().take(MAX_WIDTH) {
                let first = (block * width + lane) * columns;
                let [origin, x, y] = ring.axes();
                let [origin, x, y] = [triples.of(origin), triples.of(x), triples.of(y)];
                let mut writer = WideWriter(&mut target.positions[3 * first..]);
                for &[xs, ys] in &tripled {
                    let positions = origin + x * xs + y * ys;
                    bounds.include(positions);
                    writer.write(positions, Triples::<S>::STEP);
                }

                let (v, lean) = (is_v * self.v.at(ring), [leans[0][lane], leans[1][lane]]);
                let mut writer = WideWriter::<f32>(match has_only_uvs {
                    true => cast_slice_mut(&mut target.attributes[2 * first..]),
                    false => cast_slice_mut(&mut waiting[lane * columns..]),
                });
                for &[us, xs, ys] in &paired {
                    writer.write(us + v + (xs * lean[0] + ys * lean[1]), width);
                }
            }
            for (uvs, ring) in waiting.chunks(columns).take(rings.len()).zip(block * width..) {
                let attributes = self.attributes_at(ring);
                match &self.unwrap {
                    Some(unwrap) => {
                        let (shift, pairs) = (unwrap.shift(&self.rings()[ring]), uvs.iter().zip(&unwrap.columns));
                        target
                            .write_attributes(ring * columns, pairs.map(|(&uv, &uv2)| ([uv, uv2 + shift], attributes)));
                    }
                    None => {
                        target.write_attributes(ring * columns, uvs.iter().map(|&uv| ([uv, Vec2::ZERO], attributes)))
                    }
                }
            }
        }
        self.fill_indices(target);
        self.lifts.as_ref().map_or(bounds.finish(), |lifts| self.apply_lifts(lifts, cast_slice_mut(target.positions)))
    }

    /// Adds the draping lifts to the positions, and returns their new bounds.
    #[inline(always)]
    fn apply_lifts(&self, lifts: &Lifts, positions: &mut [Vec3]) -> Bounds {
        let columns = &self.section.columns;
        let mut bounds = Bounds::EMPTY;
        for (positions, ring) in positions.chunks_exact_mut(columns.len()).zip(self.range.clone()) {
            for (position, column) in positions.iter_mut().zip(columns) {
                let raised = Vec3A::from(*position) + lifts.up * lifts.height(ring, column.point);
                *position = raised.into();
                bounds.include(raised);
            }
        }
        bounds
    }

    /// Two rows of each unbroken run are computed, and the rest are copied from earlier rows with an offset.
    #[inline(always)]
    fn fill_indices(&self, target: &mut Target) {
        let patterns = &self.section.rows;
        let columns = self.section.columns.len();
        let length = patterns[0].len();
        let mut at = 0;
        let mut first = 0;
        for run in self.joining_rings().chunk_by(|_, next| !next.is(Ring::DETACHED)) {
            let (rows, mut done) = (run.len() - 1, 0);
            while done < rows {
                let count = if done < 2 {
                    let row = first + done;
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
            (at, first) = (at + rows * length, first + run.len());
        }
    }

    /// Writes the normals and tangents of up to one ring in each lane. Returns what a unit of x and of y adds to V.
    #[inline(always)]
    fn fill_directions<S: Simd>(
        &self,
        simd: S,
        first_ring: usize,
        rings: &[Ring],
        out: &mut [[u32; 2]],
    ) -> [S::f32s; 2] {
        let x = WideVec3::gather(simd, rings, |ring| ring.x);
        let y = WideVec3::gather(simd, rings, |ring| ring.y);
        let forward = WideVec3::gather(simd, rings, |ring| ring.forward);
        let lean = [x.dot(forward), y.dot(forward)];
        let right = x.plus(forward.times(-lean[0]));
        let up = y.plus(forward.times(-lean[1]));
        let outward = [forward.cross(right), forward.cross(up)];
        let backward = right.cross(up);
        let flowing = if self.flows { rings } else { &[] };
        let flow_x = WideVec3::gather(simd, flowing, |ring| ring.flow.map(|velocity| velocity.x).into());
        let flow_y = WideVec3::gather(simd, flowing, |ring| ring.flow.map(|velocity| velocity.y).into());
        let axes = [right.times(S::f32s::splat(simd, 1.0) / right.dot(right).sqrt()), forward];
        let mut face = (Vec2::NAN, 0.0);
        let mut level = x;
        let mut slopes = x;
        let mut tangent = x;
        let mut handedness = x.x;
        let mut normals = S::u32s::splat(simd, 0);
        let mut tangents = S::u32s::splat(simd, 0);
        let columns = &self.section.columns;
        for (index, column @ &Column { along, position: point, .. }) in columns.iter().enumerate() {
            if face != (along, column.u_sign) {
                face = (along, column.u_sign);
                tangent = right.times(along.x * column.u_sign).plus(up.times(along.y * column.u_sign));
                handedness = S::f32s::splat(simd, column.u_sign * self.v.sign());
                tangents = encode_tangents(simd, tangent, handedness);
                level = outward[0].times(along.x).plus(outward[1].times(along.y));
                if self.flows {
                    slopes = flow_x.times(along.y).plus(flow_y.times(-along.x));
                } else {
                    normals = encode_normals(simd, level);
                }
            }
            let normal = match self.flows {
                true => level.plus(backward.times(slopes.x + slopes.y * point.x + slopes.z * point.y)),
                false => level,
            };
            if let Some(lifts) = &self.lifts {
                let [normal, tangent] = lifts.tilt(simd, first_ring, column.point, axes, [normal, tangent]);
                (normals, tangents) = (encode_normals(simd, normal), encode_tangents(simd, tangent, handedness));
            } else if self.flows {
                normals = encode_normals(simd, normal);
            }
            let ((low, high), width) = (normals.interleave(tangents), S::u32s::LEN);
            let mut pairs = [[0; 2]; MAX_WIDTH];
            low.store_slice(&mut pairs.as_flattened_mut()[..width]);
            high.store_slice(&mut pairs.as_flattened_mut()[width..2 * width]);
            let mut rest = &mut *out;
            for &pair in &pairs[..width] {
                let Some((ring, later)) = rest.split_at_mut_checked(columns.len()) else { break };
                (ring[index], rest) = (pair, later);
            }
        }
        [lean[0] * self.v.per_lead, lean[1] * self.v.per_lead]
    }
}
