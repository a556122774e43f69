//! The bend kernel: a model carried by a frame for each of its slices, or by one for all of them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec2, Vec3, Vec3A};
use splineworks_path::{Bounds, Ring};

use super::knots::Knots;
use super::packed::{Target, encode_normals, encode_tangents};
use crate::mesh::{Mesh, Vertex, VertexAttributes};
use crate::models::Model;
use crate::simd::{TripleBounds, Triples, WideVec3, WideWriter, load};

/// Maps one slice's (x, y) into space.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SliceFrame {
    /// The origin and the x and y axes.
    pub axes: [Vec3; 3],
    /// How each of those changes for a unit of the model's z.
    pub per_z: [Vec3; 3],
}

#[derive(Clone, Debug)]
pub enum Frames {
    Rigid(SliceFrame),
    PerSlice(Arc<Vec<SliceFrame>>),
    Knots(Arc<Knots>),
}

/// Takes a model's z to a distance along the path.
#[derive(Clone, Copy, Debug, Default)]
pub struct DistanceMap {
    /// The distance at which z is zero.
    pub at_origin: f64,
    /// What a unit of z adds to that.
    pub per_z: f64,
}

#[derive(Clone, Debug)]
pub struct Bent {
    pub model: Arc<Model>,
    pub frames: Frames,
    /// The frames mirror the model, so its triangles are turned to keep facing outward.
    pub mirrored: bool,
    /// The path has no kinks, so the frames change gradually from slice to slice.
    pub is_smooth: bool,
    pub distances: DistanceMap,
    /// One for each slice, once it is marked.
    pub marks: Option<Arc<Vec<VertexAttributes>>>,
    /// The corner and size of the part of a lightmap that the model's own UV2s are fitted to.
    pub atlas: [Vec2; 2],
}

impl Bent {
    pub fn rigid(model: Arc<Model>, transform: Affine3A) -> Self {
        let Affine3A { matrix3: basis, translation } = transform;
        let axes = [translation, basis.x_axis, basis.y_axis].map(Vec3::from);
        let frame = SliceFrame { axes, per_z: [basis.z_axis.into(), Vec3::ZERO, Vec3::ZERO] };
        let mirrored = basis.determinant() < 0.0;
        let (distances, marks, atlas) = Default::default();
        Self { model, frames: Frames::Rigid(frame), mirrored, is_smooth: true, distances, marks, atlas }
    }

    pub fn distance(&self, slice: usize) -> f64 {
        self.distances.at_origin + self.distances.per_z * f64::from(self.model.slices[slice].0)
    }

    /// The vertices of each slice, and its mark.
    #[inline(always)]
    fn marked_slices(&self) -> impl Iterator<Item = (Range<usize>, VertexAttributes)> {
        let mark = |slice: usize| {
            self.marks.as_ref().map_or_else(|| VertexAttributes::at(self.distance(slice)), |marks| marks[slice])
        };
        self.model.slices.iter().enumerate().map(move |(slice, (_, vertices))| (vertices.clone(), mark(slice)))
    }

    pub fn frames(&self) -> &[SliceFrame] {
        match &self.frames {
            Frames::Rigid(frame) => std::slice::from_ref(frame),
            Frames::PerSlice(frames) => frames,
            Frames::Knots(knots) => &knots.frames,
        }
    }

    /// Those that `carried` goes by.
    fn carriers(&self) -> Cow<'_, [SliceFrame]> {
        match &self.frames {
            Frames::Knots(knots) => knots.per_slice(&self.model).into(),
            _ => self.frames().into(),
        }
    }

    /// The vertices that a frame carries, and the axis for their z: none where the frame is already at it.
    #[inline(always)]
    fn carried(&self, index: usize) -> (Range<usize>, Vec3A) {
        match &self.frames {
            Frames::Rigid(frame) => (0..self.model.mesh.vertices.len(), frame.per_z[0].into()),
            _ => (self.model.slices[index].1.clone(), Vec3A::ZERO),
        }
    }

    fn sign(&self) -> f32 {
        if self.mirrored { -1.0 } else { 1.0 }
    }

    pub fn turned_triangles(&self, triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
        triangles.iter().map(|&[a, b, c]| if self.mirrored { [a, c, b] } else { [a, b, c] }).collect()
    }

    pub fn positions(&self) -> Vec<Vec3> {
        let mut positions = Vec::with_capacity(self.model.mesh.vertices.len());
        for (index, frame) in self.carriers().iter().enumerate() {
            let ((range, depth), axes) = (self.carried(index), frame.axes.map(Vec3A::from));
            let place = |vertex: &Vertex| Ring::place(axes, vertex.position.truncate()) + depth * vertex.position.z;
            positions.extend(self.model.mesh.vertices[range].iter().map(place).map(Vec3::from));
        }
        positions
    }

    /// Tangents go by the map's derivatives, and normals by their cofactors.
    pub fn mesh(&self) -> Mesh {
        let source = &self.model.mesh;
        let mut mesh =
            Mesh { vertices: source.vertices.clone(), triangles: self.turned_triangles(&source.triangles), ..*source };
        for (index, frame) in self.carriers().iter().enumerate() {
            let ((range, depth), axes, per_z) =
                (self.carried(index), frame.axes.map(Vec3A::from), frame.per_z.map(Vec3A::from));
            for vertex in &mut mesh.vertices[range] {
                let (point, normal, tangent) =
                    (vertex.position.truncate(), vertex.normal * self.sign(), vertex.tangent);
                let [x, y, z] = [axes[1], axes[2], Ring::place(per_z, point)];
                vertex.position = (Ring::place(axes, point) + depth * vertex.position.z).into();
                vertex.normal = (y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z)
                    .normalize_or(Vec3A::Y)
                    .into();
                vertex.tangent = (x * tangent.x + y * tangent.y + z * tangent.z).normalize_or(Vec3A::X).into();
                vertex.handedness *= self.sign();
                vertex.uv2 = self.atlas[0] + self.atlas[1] * vertex.uv2;
            }
        }
        for (range, mark) in self.marked_slices() {
            mesh.vertices[range].iter_mut().for_each(|vertex| vertex.mark = mark.over(vertex.mark.color));
        }
        mesh
    }

    /// Writes what `mesh` holds, many vertices at a time.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        self.fill_attributes(target);
        let triangles = &self.model.mesh.triangles;
        let turned = self.mirrored.then(|| self.turned_triangles(triangles));
        target.indices.write(0, turned.as_ref().unwrap_or(triangles).as_flattened(), target.first_vertex);
        match &self.frames {
            Frames::Knots(knots) => knots.fill(simd, &self.model, self.sign(), target),
            _ => self.fill_slices(simd, target),
        }
    }

    #[inline(always)]
    fn fill_slices<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        let (model, sign) = (&*self.model, self.sign());
        let (triples, mut bounds) = (Triples::new(simd), TripleBounds::new(simd));
        let (frames, [xs, ys, zs]) = (target.frames.as_flattened_mut(), &model.tripled);
        for (index, frame) in self.frames().iter().enumerate() {
            let ((range, depth), axes) = (self.carried(index), frame.axes.map(Vec3A::from));
            let [origin, x, y, z] = [triples.of(axes[0]), triples.of(axes[1]), triples.of(axes[2]), triples.of(depth)];
            // The last step may run into the next slice, whose vertices this frame must not add to the bounds.
            let (mut at, end) = (3 * range.start, 3 * range.end);
            let mut writer = WideWriter(&mut target.positions[at..]);
            while at < end {
                let positions = origin + x * load(simd, xs, at) + y * load(simd, ys, at) + z * load(simd, zs, at);
                bounds.include_first(simd, positions, end - at);
                writer.write(positions, Triples::<S>::STEP);
                at += Triples::<S>::STEP;
            }

            let (x, y, facing) = (
                WideVec3::splat(simd, axes[1]),
                WideVec3::splat(simd, axes[2]),
                WideVec3::splat(simd, axes[1].cross(axes[2])),
            );
            let per_z = &frame.per_z;
            let per_z = [
                WideVec3::splat(simd, per_z[0].into()),
                WideVec3::splat(simd, per_z[1].into()),
                WideVec3::splat(simd, per_z[2].into()),
            ];
            let mut writer = WideWriter(&mut frames[2 * range.start..]);
            for first in range.step_by(S::f32s::LEN) {
                write_directions(simd, model.fields.load(simd, first), ([x, y, facing], per_z, sign), &mut writer);
            }
        }
        bounds.finish()
    }

    #[inline(always)]
    fn fill_attributes(&self, target: &mut Target) {
        let model = &*self.model;
        if target.layout.has_only_uvs() {
            target.attributes.copy_from_slice(bytemuck::cast_slice(&model.uvs));
        } else {
            for (range, mark) in self.marked_slices() {
                let ([corner, size], pairs) =
                    (self.atlas, model.uvs[range.clone()].iter().zip(&model.uv2s[range.clone()]));
                let (first, uvs) = (range.start, pairs.map(|(&uv, &uv2)| [uv, corner + size * uv2]));
                match model.mesh.has_colors {
                    true => target.write_attributes(
                        first,
                        uvs.zip(model.mesh.vertices[range].iter().map(|own| mark.over(own.mark.color))),
                    ),
                    false => target.write_attributes(first, uvs.map(|uvs| (uvs, mark))),
                }
            }
        }
    }
}

/// Writes the normals and tangents of a vector of a model's vertices. The axes are x, y and their cross product.
#[inline(always)]
pub(super) fn write_directions<S: Simd>(
    simd: S,
    fields: [S::f32s; 9],
    ([x, y, facing], per_z, sign): ([WideVec3<S>; 3], [WideVec3<S>; 3], f32),
    writer: &mut WideWriter<u32>,
) {
    let [across, up, normal_x, normal_y, normal_z, tangent_x, tangent_y, tangent_z, handedness] = fields;
    let z = per_z[0].plus(per_z[1].times(across)).plus(per_z[2].times(up));
    let sideways = y.times(normal_x * sign).plus(x.times(normal_y * -sign));
    let normal = sideways.cross(z).plus(facing.times(normal_z * sign));
    let tangent = x.times(tangent_x).plus(y.times(tangent_y)).plus(z.times(tangent_z));
    let (low, high) = encode_normals(simd, normal).interleave(encode_tangents(simd, tangent, handedness * sign));
    writer.write(low, S::u32s::LEN);
    writer.write(high, S::u32s::LEN);
}
