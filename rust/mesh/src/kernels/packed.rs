//! Godot's packed surface format, version 2, uncompressed.
//!
//! The vertex buffer holds all positions, then each vertex's octahedral normal and tangent.
//! The attribute buffer interleaves colour, UV, UV2 and CUSTOM0, of those present.

use std::ops::{Add, Range};

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};
use splineworks_path::Bounds;

use super::piece::Counts;
use crate::mesh::{Mesh, Vertex, VertexAttributes};
use crate::simd::{WideVec3, WideWriter, gather};

/// The flag that the engine sets on surfaces in this format.
pub const FORMAT_VERSION: u64 = 1 << 35;
/// The greatest 16-bit value, which stands for 1.
const UNIT: f32 = 65535.0;
/// A tangent's y carries the handedness in its sign, so it must not round to zero.
const MIN_TANGENT_Y: f32 = 1.0 / 32767.0;
/// Three floats.
const POSITION_BYTES: usize = 12;
/// A normal and a tangent, of two 16-bit numbers each.
const DIRECTION_BYTES: usize = 8;
/// The shader takes this tangent to mean a compressed mesh; all ones is the same direction.
const RESERVED_TANGENT: u32 = 0xFFFF_0000;

/// The sizes of one surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    pub vertices: usize,
    pub triangles: usize,
    pub has_colors: bool,
    pub has_uv2: bool,
    /// Distances along the spline are stored as the two floats of CUSTOM0.
    pub has_distances: bool,
}

/// One surface's vertex, attribute and index bytes, each aligned to four.
pub struct Buffers<B> {
    pub vertices: B,
    pub attributes: B,
    pub indices: B,
}

impl Layout {
    /// The engine's format flags.
    pub fn format(&self) -> u64 {
        const VERTEX_NORMAL_TANGENT_UV_INDEX: u64 = 0b1_0000_0001_0111;
        const CUSTOM0_AS_TWO_FLOATS: u64 = 1 << 6 | 5 << 13;
        let optional = u64::from(self.has_colors) << 3 | u64::from(self.has_uv2) << 5;
        FORMAT_VERSION
            | VERTEX_NORMAL_TANGENT_UV_INDEX
            | optional
            | (u64::from(self.has_distances) * CUSTOM0_AS_TWO_FLOATS)
    }

    pub fn byte_sizes(&self) -> Buffers<usize> {
        Buffers {
            vertices: (POSITION_BYTES + DIRECTION_BYTES) * self.vertices,
            attributes: 4 * self.attribute_words() * self.vertices,
            indices: 3 * self.index_bytes() * self.triangles,
        }
    }

    pub(crate) fn has_only_uvs(&self) -> bool {
        self.attribute_words() == 2
    }

    fn index_bytes(&self) -> usize {
        if self.vertices <= 1 << 16 { 2 } else { 4 }
    }

    fn attribute_words(&self) -> usize {
        usize::from(self.has_colors) + 2 + 2 * (usize::from(self.has_uv2) + usize::from(self.has_distances))
    }

    pub(crate) fn target<'a>(&self, buffers: Buffers<&'a mut [u8]>) -> Target<'a> {
        let (positions, frames) = buffers.vertices.split_at_mut(POSITION_BYTES * self.vertices);
        Target {
            layout: *self,
            first_vertex: 0,
            positions: cast_slice_mut(positions),
            frames: cast_slice_mut(frames),
            attributes: cast_slice_mut(buffers.attributes),
            indices: self.indices(buffers.indices),
        }
    }

    fn indices<'a>(&self, bytes: &'a mut [u8]) -> Indices<'a> {
        match self.index_bytes() {
            2 => Indices::Narrow(cast_slice_mut(bytes)),
            _ => Indices::Wide(cast_slice_mut(bytes)),
        }
    }

    pub fn encode_triangles(&self, triangles: &[[u32; 3]]) -> Vec<u8> {
        let indices = triangles.as_flattened();
        match self.index_bytes() {
            2 => indices.iter().flat_map(|&index| (index as u16).to_ne_bytes()).collect(),
            _ => cast_slice(indices).to_vec(),
        }
    }

    pub fn decode_triangles(&self, bytes: &[u8]) -> Vec<[u32; 3]> {
        match self.index_bytes() {
            2 => cast_slice::<u8, [u16; 3]>(bytes).iter().map(|triangle| triangle.map(u32::from)).collect(),
            _ => cast_slice(bytes).to_vec(),
        }
    }

    pub fn decode(&self, buffers: Buffers<&[u8]>) -> Mesh {
        let (positions, frames) = buffers.vertices.split_at(POSITION_BYTES * self.vertices);
        let attributes = cast_slice::<u8, u32>(buffers.attributes).chunks_exact(self.attribute_words());
        let vertices =
            (cast_slice::<u8, Vec3>(positions).iter().zip(cast_slice::<u8, [u32; 2]>(frames)).zip(attributes))
                .map(|((&position, &[normal, tangent]), attributes)| {
                    let unpack = |word: u32| Vec2::new((word & 0xFFFF) as f32, (word >> 16) as f32) / UNIT * 2.0 - 1.0;
                    let (color, uvs) = attributes.split_at(usize::from(self.has_colors));
                    let tangent = unpack(tangent);
                    let uvs = cast_slice::<u32, Vec2>(uvs);
                    Vertex {
                        position,
                        normal: decode_octahedral(unpack(normal)),
                        tangent: decode_octahedral(Vec2::new(tangent.x, tangent.y.abs() * 2.0 - 1.0)),
                        handedness: tangent.y.signum(),
                        uv: uvs[0],
                        uv2: if self.has_uv2 { uvs[1] } else { Vec2::ZERO },
                        attributes: VertexAttributes {
                            color: color.first().map_or(VertexAttributes::NONE.color, |color| color.to_ne_bytes()),
                            along: if self.has_distances { uvs[uvs.len() - 1] } else { Vec2::ZERO },
                        },
                    }
                })
                .collect();
        Mesh { vertices, triangles: self.decode_triangles(buffers.indices), has_colors: self.has_colors }
    }
}

pub(crate) enum Indices<'a> {
    Narrow(&'a mut [u16]),
    Wide(&'a mut [u32]),
}

impl Indices<'_> {
    /// Copies the `earlier` indices to position `at`, with `offset` added.
    #[inline(always)]
    pub fn repeat(&mut self, earlier: Range<usize>, at: usize, offset: u32) {
        #[inline(always)]
        fn repeat<T: Copy + Add<Output = T>>(indices: &mut [T], earlier: Range<usize>, at: usize, offset: T) {
            let (written, rest) = indices.split_at_mut(at);
            for (out, &index) in rest.iter_mut().zip(&written[earlier]) {
                *out = index + offset;
            }
        }
        match self {
            Self::Narrow(indices) => repeat(indices, earlier, at, offset as u16),
            Self::Wide(indices) => repeat(indices, earlier, at, offset),
        }
    }

    /// Fills the buffer with `first`, `first + 1` and so on.
    #[inline(always)]
    pub fn count_up(&mut self, first: u32) {
        match self {
            Self::Narrow(out) => {
                for (index, out) in out.iter_mut().enumerate() {
                    *out = (first + index as u32) as u16;
                }
            }
            Self::Wide(out) => {
                for (index, out) in out.iter_mut().enumerate() {
                    *out = first + index as u32;
                }
            }
        }
    }

    /// Writes `pattern` from position `at`, with `offset` added.
    #[inline(always)]
    pub fn write(&mut self, at: usize, pattern: &[u32], offset: u32) {
        match self {
            Self::Narrow(out) => {
                for (out, index) in out[at..at + pattern.len()].iter_mut().zip(pattern) {
                    *out = (index + offset) as u16;
                }
            }
            Self::Wide(out) => {
                for (out, index) in out[at..at + pattern.len()].iter_mut().zip(pattern) {
                    *out = index + offset;
                }
            }
        }
    }
}

/// The part of a surface's buffers that one piece fills.
pub(crate) struct Target<'a> {
    pub layout: Layout,
    pub first_vertex: u32,
    pub positions: &'a mut [f32],
    /// Each vertex's encoded normal and tangent.
    pub frames: &'a mut [[u32; 2]],
    pub attributes: &'a mut [u32],
    pub indices: Indices<'a>,
}

impl<'a> Target<'a> {
    /// Splits off room for the next piece.
    pub fn take(&mut self, Counts { vertices, triangles }: Counts) -> Target<'a> {
        fn front<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            let (front, rest) = std::mem::take(slice).split_at_mut(count);
            *slice = rest;
            front
        }
        let first_vertex = self.first_vertex;
        self.first_vertex += vertices as u32;
        Target {
            layout: self.layout,
            first_vertex,
            positions: front(&mut self.positions, 3 * vertices),
            frames: front(&mut self.frames, vertices),
            attributes: front(&mut self.attributes, self.layout.attribute_words() * vertices),
            indices: match &mut self.indices {
                Indices::Narrow(indices) => Indices::Narrow(front(indices, 3 * triangles)),
                Indices::Wide(indices) => Indices::Wide(front(indices, 3 * triangles)),
            },
        }
    }

    /// Writes the UV, UV2, colour and distance of each vertex from `first` on, as far as the layout has them.
    #[inline(always)]
    pub fn write_attributes(&mut self, first: usize, vertices: impl Iterator<Item = ([Vec2; 2], VertexAttributes)>) {
        /// Each layout has a loop of its own, with no branch in it.
        #[inline(always)]
        fn write<const WORDS: usize>(
            out: &mut [u32],
            has_uv2: bool,
            vertices: impl Iterator<Item = ([Vec2; 2], VertexAttributes)>,
        ) {
            for (out, ([uv, uv2], attributes)) in out.as_chunks_mut::<WORDS>().0.iter_mut().zip(vertices) {
                let (color, pairs) = out.split_at_mut(WORDS % 2);
                color.fill(u32::from_ne_bytes(attributes.color));
                pairs.copy_from_slice(
                    &cast_slice(&[uv, if has_uv2 { uv2 } else { attributes.along }, attributes.along])[..pairs.len()],
                );
            }
        }
        let words = self.layout.attribute_words();
        let has_uv2 = self.layout.has_uv2;
        let out = &mut self.attributes[words * first..];
        match words {
            2 => write::<2>(out, has_uv2, vertices),
            3 => write::<3>(out, has_uv2, vertices),
            4 => write::<4>(out, has_uv2, vertices),
            5 => write::<5>(out, has_uv2, vertices),
            6 => write::<6>(out, has_uv2, vertices),
            _ => write::<7>(out, has_uv2, vertices),
        }
    }

    #[inline(always)]
    pub fn write_mesh<S: Simd>(&mut self, simd: S, mesh: &Mesh) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        let width = S::f32s::LEN;
        for (position, vertex) in self.positions.chunks_exact_mut(3).zip(&mesh.vertices) {
            vertex.position.write_to_slice(position);
            bounds.include(vertex.position.into());
        }
        let mut frames = WideWriter::<u32>(self.frames.as_flattened_mut());
        for vertices in mesh.vertices.chunks(width) {
            let normals = encode_normals(simd, gather(simd, vertices, |vertex| vertex.normal));
            let handedness = S::f32s::from_fn(simd, |lane| vertices.get(lane).map_or(1.0, |it| it.handedness));
            let tangents = encode_tangents(simd, gather(simd, vertices, |vertex| vertex.tangent), handedness);
            let (low, high) = normals.interleave(tangents);
            frames.write(low, width);
            frames.write(high, width);
        }
        self.write_attributes(0, mesh.vertices.iter().map(|vertex| ([vertex.uv, vertex.uv2], vertex.attributes)));
        self.indices.write(0, mesh.triangles.as_flattened(), self.first_vertex);
        bounds
    }
}

fn decode_octahedral(flat: Vec2) -> Vec3 {
    let z = 1.0 - flat.abs().element_sum();
    (flat - flat.signum() * (-z).max(0.0)).extend(z).normalize()
}

/// Octahedral encoding: maps a direction of any length to the square from -1 to 1.
#[inline(always)]
fn encode_octahedral<S: Simd>(simd: S, WideVec3::<S> { x, y, z }: WideVec3<S>) -> [S::f32s; 2] {
    let flat_x = x.abs();
    let flat_y = y.abs();
    let back = (-z).max(0.0);
    let scale = S::f32s::splat(simd, 1.0) / (flat_x + flat_y + z.abs()).max(f32::MIN_POSITIVE);
    // Where z is negative the lower half folds outward, and 1 - |y| equals |x| + |z|.
    [(flat_x + back).copysign(x) * scale, (flat_y + back).copysign(y) * scale]
}

/// Packs two numbers from -1 to 1 into 16 bits each.
#[inline(always)]
fn pack<S: Simd>(x: S::f32s, y: S::f32s) -> S::u32s {
    const HALF: f32 = 0.5 * UNIT;
    ((x * HALF + HALF).to_int::<S::i32s>() | ((y * HALF + HALF).to_int::<S::i32s>() << 16)).bitcast()
}

#[inline(always)]
pub(crate) fn encode_normals<S: Simd>(simd: S, normals: WideVec3<S>) -> S::u32s {
    let [x, y] = encode_octahedral(simd, normals);
    pack::<S>(x, y)
}

#[inline(always)]
pub(crate) fn encode_tangents<S: Simd>(simd: S, tangents: WideVec3<S>, handedness: S::f32s) -> S::u32s {
    let [x, y] = encode_octahedral(simd, tangents);
    let packed = pack::<S>(x, (y * 0.5 + 0.5).max(MIN_TANGENT_Y) * handedness);
    packed.simd_eq(RESERVED_TANGENT).select(S::u32s::splat(simd, u32::MAX), packed)
}
