//! The sweep kernel, which writes what `Band::mesh` holds.
//!
//! Directions are worked out with a ring in each lane, so that no lane is wasted and a flat face
//! is done once. Positions, UVs and indices are worked out in the order that they are stored in.

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::band::Band;
use crate::layout::Ring;
use crate::output::lanes::{Lanes3, MAX_LANES, TripleBounds, Triples, load, store_wide};
use crate::output::packed::{Bounds, Target, encode_normals, encode_tangents};

/// One column's packed normal and tangent on each ring of a block.
type Directions = [[u32; 2]; MAX_LANES];

impl Band {
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        let (section, lanes) = (&*self.section, S::f32s::LEN);
        let columns = section.columns.len();
        let (triples, mut bounds) = (Triples::new(simd), TripleBounds::new(simd));
        let is_v = S::f32s::from_fn(simd, |lane| (lane % 2) as f32);
        let mut directions: Vec<Directions> = vec![[[0; 2]; MAX_LANES]; columns];
        let uvs: &mut [f32] = cast_slice_mut(target.attributes);
        let [xs, ys] = section.tripled.each_ref().map(|values| &values[..3 * columns + lanes]);
        let [us, v_xs, v_ys] = section.paired.each_ref().map(|values| &values[..2 * columns + lanes]);

        for (block, rings) in self.rings().chunks(lanes).enumerate() {
            let leans = self.directions(simd, rings, &mut directions);
            for (lane, ring) in rings.iter().enumerate().take(MAX_LANES) {
                let first = (block * lanes + lane) * columns;
                for (out, column) in target.frames[first..first + columns].iter_mut().zip(&directions) {
                    *out = column[lane];
                }

                let [origin, x, y] = ring.axes();
                let [origin, x, y] = [triples.of(origin), triples.of(x), triples.of(y)];
                let mut at = 0;
                while at < 3 * columns {
                    let positions = origin + x * load(simd, xs, at) + y * load(simd, ys, at);
                    bounds.include(positions);
                    store_wide(target.positions, 3 * first + at, positions);
                    at += Triples::<S>::STEP;
                }

                let (v, lean) = (is_v * self.v.at(ring), [leans[0][lane], leans[1][lane]]);
                let mut at = 0;
                while at < 2 * columns {
                    let lead = load(simd, v_xs, at) * lean[0] + load(simd, v_ys, at) * lean[1];
                    store_wide(uvs, 2 * first + at, load(simd, us, at) + v + lead);
                    at += lanes;
                }
            }
        }
        for (written, row) in self.joined().enumerate() {
            let pattern = &section.rows[row % 2];
            target.indices.write_wide(
                simd,
                written * pattern.len(),
                pattern,
                target.first_vertex + (row * columns) as u32,
            );
        }
        bounds.finish()
    }

    /// Fills `out` for up to a ring a lane, and returns what a unit of x and of y adds to V on each.
    #[inline(always)]
    fn directions<S: Simd>(&self, simd: S, rings: &[Ring], out: &mut [Directions]) -> [S::f32s; 2] {
        let (x, y) = (Lanes3::gather(simd, rings, |ring| ring.x), Lanes3::gather(simd, rings, |ring| ring.y));
        let forward = Lanes3::gather(simd, rings, |ring| ring.forward);
        let lean = [x.dot(forward), y.dot(forward)];
        let (right, up) = (x.plus(forward.times(-lean[0])), y.plus(forward.times(-lean[1])));
        let (outward, backward) = ([forward.cross(right), forward.cross(up)], right.cross(up));
        let flowing = if self.flows { rings } else { &[] };
        let flow_x = Lanes3::gather(simd, flowing, |ring| ring.flow.map(|velocity| velocity.x).into());
        let flow_y = Lanes3::gather(simd, flowing, |ring| ring.flow.map(|velocity| velocity.y).into());
        let (mut face, mut level, mut slopes) = ((Vec2::NAN, 0.0), x, x);
        let (mut normals, mut tangents) = (S::u32s::splat(simd, 0), S::u32s::splat(simd, 0));
        for (column, out) in self.section.columns.iter().zip(out) {
            let (along, point) = (column.along, column.position);
            if face != (along, column.u_sign) {
                face = (along, column.u_sign);
                let tangent = right.times(along.x * column.u_sign).plus(up.times(along.y * column.u_sign));
                tangents = encode_tangents(simd, tangent, S::f32s::splat(simd, column.u_sign * self.v.sign()));
                level = outward[0].times(along.x).plus(outward[1].times(along.y));
                if self.flows {
                    slopes = flow_x.times(along.y).plus(flow_y.times(-along.x));
                } else {
                    normals = encode_normals(simd, level);
                }
            }
            if self.flows {
                let slope = slopes.x + slopes.y * point.x + slopes.z * point.y;
                normals = encode_normals(simd, level.plus(backward.times(slope)));
            }
            let ((low, high), lanes) = (normals.interleave(tangents), S::u32s::LEN);
            low.store_slice(&mut out.as_flattened_mut()[..lanes]);
            high.store_slice(&mut out.as_flattened_mut()[lanes..2 * lanes]);
        }
        [lean[0] * self.v.per_lead, lean[1] * self.v.per_lead]
    }
}
