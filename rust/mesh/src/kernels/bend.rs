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

/// How a model is carried into place.
#[derive(Clone, Debug)]
pub enum Frames {
    /// One frame for the whole model, which is not bent.
    Rigid(SliceFrame),
    PerSlice(Arc<Vec<SliceFrame>>),
    /// A few frames, interpolated for the slices between.
    Knots(Arc<Knots>),
}

/// A rectangle of a texture or a lightmap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub corner: Vec2,
    pub size: Vec2,
}

crate::content!(Rect { corner, size });

/// The vertices that one frame places.
struct FrameVertices {
    range: Range<usize>,
    /// What a unit of their z adds to their position. Zero for a slice, whose frame is already at its z.
    z_axis: Vec3A,
}

/// The derivatives of the bend, which turn normals and tangents.
#[derive(Clone, Copy)]
pub(super) struct Jacobian<S: Simd> {
    pub x: WideVec3<S>,
    pub y: WideVec3<S>,
    /// The cross product of x and y.
    pub facing: WideVec3<S>,
    /// As in `SliceFrame`.
    pub per_z: [WideVec3<S>; 3],
    /// -1 if the bend mirrors the model, otherwise 1.
    pub sign: f32,
}

/// Takes a model's z to a distance along the path.
#[derive(Clone, Copy, Debug, Default)]
pub struct DistanceMap {
    /// The distance at which z is zero.
    pub at_origin: f64,
    /// What a unit of z adds to that.
    pub per_z: f64,
}

/// A model placed along a path.
#[derive(Clone, Debug)]
pub struct Bent {
    pub model: Arc<Model>,
    pub frames: Frames,
    /// The frames mirror the model, so its winding is reversed to keep the triangles facing outward.
    pub mirrored: bool,
    /// The path has no kinks, so the frames change gradually from slice to slice.
    pub is_smooth: bool,
    pub distances: DistanceMap,
    /// One for each slice. Set by the planner, if the mesh has colours or distances.
    pub attributes: Option<Arc<Vec<VertexAttributes>>>,
    /// The part of the lightmap that the model's own UV2s are fitted to, in UV units.
    pub uv2_rect: Rect,
    /// The place that its chunk's lightmap has reserved for it.
    pub berth: Option<usize>,
}

impl Bent {
    pub(crate) fn rigid(model: Arc<Model>, transform: Affine3A) -> Self {
        let Affine3A { matrix3: basis, translation } = transform;
        let axes = [translation, basis.x_axis, basis.y_axis].map(Vec3::from);
        let frame = SliceFrame { axes, per_z: [basis.z_axis.into(), Vec3::ZERO, Vec3::ZERO] };
        let mirrored = basis.determinant() < 0.0;
        Self {
            model,
            frames: Frames::Rigid(frame),
            mirrored,
            is_smooth: true,
            distances: DistanceMap::default(),
            attributes: None,
            uv2_rect: Rect::default(),
            berth: None,
        }
    }

    /// None if it is bent.
    pub(crate) fn rigid_transform(&self) -> Option<Affine3A> {
        let Frames::Rigid(SliceFrame { axes: [origin, x, y], per_z: [z, ..] }) = self.frames else { return None };
        Some(Affine3A::from_cols(x.into(), y.into(), z.into(), origin.into()))
    }

    /// The transform must not mirror it.
    pub(super) fn moved(&self, by: Affine3A) -> Self {
        let moved = |&SliceFrame { axes: [origin, x, y], per_z }: &SliceFrame| SliceFrame {
            axes: [by.transform_point3(origin), by.transform_vector3(x), by.transform_vector3(y)],
            per_z: per_z.map(|rate| by.transform_vector3(rate)),
        };
        let all = || self.frames().iter().map(moved).collect::<Vec<_>>();
        let frames = match &self.frames {
            Frames::Rigid(frame) => Frames::Rigid(moved(frame)),
            Frames::PerSlice(_) => Frames::PerSlice(all().into()),
            Frames::Knots(knots) => Frames::Knots(Knots { depths: knots.depths.clone(), frames: all() }.into()),
        };
        Self { frames, ..self.clone() }
    }

    /// A model with a frame for each of its slices. The frames must not mirror it.
    pub fn by_slices(model: Arc<Model>, frames: Vec<SliceFrame>, distances: DistanceMap) -> Self {
        Self { frames: Frames::PerSlice(Arc::new(frames)), distances, ..Self::rigid(model, Affine3A::IDENTITY) }
    }

    pub(crate) fn distance(&self, slice: usize) -> f64 {
        self.distances.at_origin + self.distances.per_z * f64::from(self.model.slices[slice].z)
    }

    #[inline(always)]
    fn attributes_at(&self, slice: usize) -> VertexAttributes {
        match &self.attributes {
            Some(attributes) => attributes[slice],
            None => VertexAttributes::at(self.distance(slice)),
        }
    }

    pub(crate) fn frames(&self) -> &[SliceFrame] {
        match &self.frames {
            Frames::Rigid(frame) => std::slice::from_ref(frame),
            Frames::PerSlice(frames) => frames,
            Frames::Knots(knots) => &knots.frames,
        }
    }

    /// The frames with any knots interpolated, so that a model that bends has one for each slice.
    fn expanded_frames(&self) -> Cow<'_, [SliceFrame]> {
        match &self.frames {
            Frames::Knots(knots) => knots.per_slice(&self.model).into(),
            _ => self.frames().into(),
        }
    }

    /// `index` counts through `expanded_frames`.
    #[inline(always)]
    fn vertices_of_frame(&self, index: usize) -> FrameVertices {
        match &self.frames {
            Frames::Rigid(frame) => {
                FrameVertices { range: 0..self.model.mesh.vertices.len(), z_axis: frame.per_z[0].into() }
            }
            _ => FrameVertices { range: self.model.slices[index].vertices.clone(), z_axis: Vec3A::ZERO },
        }
    }

    fn sign(&self) -> f32 {
        if self.mirrored { -1.0 } else { 1.0 }
    }

    pub(crate) fn oriented_triangles(&self, triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
        triangles.iter().map(|&[a, b, c]| if self.mirrored { [a, c, b] } else { [a, b, c] }).collect()
    }

    pub(crate) fn positions(&self) -> Vec<Vec3> {
        let mut positions = Vec::with_capacity(self.model.mesh.vertices.len());
        for (index, frame) in self.expanded_frames().iter().enumerate() {
            let FrameVertices { range, z_axis } = self.vertices_of_frame(index);
            let axes = frame.axes.map(Vec3A::from);
            let place = |vertex: &Vertex| Ring::place(axes, vertex.position.truncate()) + z_axis * vertex.position.z;
            positions.extend(self.model.mesh.vertices[range].iter().map(place).map(Vec3::from));
        }
        positions
    }

    /// The scalar reference for `fill`. Tangents are turned by the bend's Jacobian, and normals by its cofactor matrix.
    pub(crate) fn mesh(&self) -> Mesh {
        let source = &self.model.mesh;
        let mut mesh = Mesh {
            vertices: source.vertices.clone(),
            triangles: self.oriented_triangles(&source.triangles),
            ..*source
        };
        for (index, frame) in self.expanded_frames().iter().enumerate() {
            let FrameVertices { range, z_axis } = self.vertices_of_frame(index);
            let axes = frame.axes.map(Vec3A::from);
            let per_z = frame.per_z.map(Vec3A::from);
            for vertex in &mut mesh.vertices[range] {
                let point = vertex.position.truncate();
                let normal = vertex.normal * self.sign();
                let tangent = vertex.tangent;
                let [x, y, z] = [axes[1], axes[2], Ring::place(per_z, point)];
                vertex.position = (Ring::place(axes, point) + z_axis * vertex.position.z).into();
                vertex.normal = (y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z)
                    .normalize_or(Vec3A::Y)
                    .into();
                vertex.tangent = (x * tangent.x + y * tangent.y + z * tangent.z).normalize_or(Vec3A::X).into();
                vertex.handedness *= self.sign();
                vertex.uv2 = self.uv2_rect.corner + self.uv2_rect.size * vertex.uv2;
            }
        }
        for (index, slice) in self.model.slices.iter().enumerate() {
            let attributes = self.attributes_at(index);
            for vertex in &mut mesh.vertices[slice.vertices.clone()] {
                vertex.attributes = attributes.tinted(vertex.attributes.color);
            }
        }
        mesh
    }

    /// Writes what `mesh` holds, many vertices at a time.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        self.fill_attributes(target);
        let triangles = &self.model.mesh.triangles;
        let turned = self.mirrored.then(|| self.oriented_triangles(triangles));
        target.indices.write(0, turned.as_ref().unwrap_or(triangles).as_flattened(), target.first_vertex);
        match &self.frames {
            Frames::Knots(knots) => knots.fill(simd, &self.model, self.sign(), target),
            _ => self.fill_slices(simd, target),
        }
    }

    #[inline(always)]
    fn fill_slices<S: Simd>(&self, simd: S, target: &mut Target) -> Bounds {
        let model = &*self.model;
        let sign = self.sign();
        let triples = Triples::new(simd);
        let mut bounds = TripleBounds::new(simd);
        let frames = target.frames.as_flattened_mut();
        let [xs, ys, zs] = &model.tripled;
        for (index, frame) in self.frames().iter().enumerate() {
            let FrameVertices { range, z_axis } = self.vertices_of_frame(index);
            let axes = frame.axes.map(Vec3A::from);
            let [origin, x, y, z] = [triples.of(axes[0]), triples.of(axes[1]), triples.of(axes[2]), triples.of(z_axis)];
            // The last step may run into the next slice, whose vertices this frame must not add to the bounds.
            let mut at = 3 * range.start;
            let end = 3 * range.end;
            let mut writer = WideWriter(&mut target.positions[at..]);
            while at < end {
                let positions = origin + x * load(simd, xs, at) + y * load(simd, ys, at) + z * load(simd, zs, at);
                bounds.include_first(simd, positions, end - at);
                writer.write(positions, Triples::<S>::STEP);
                at += Triples::<S>::STEP;
            }

            let x = WideVec3::<S>::splat(simd, axes[1]);
            let y = WideVec3::<S>::splat(simd, axes[2]);
            let facing = WideVec3::<S>::splat(simd, axes[1].cross(axes[2]));
            let per_z = &frame.per_z;
            let per_z = [
                WideVec3::<S>::splat(simd, per_z[0].into()),
                WideVec3::<S>::splat(simd, per_z[1].into()),
                WideVec3::<S>::splat(simd, per_z[2].into()),
            ];
            let mut writer = WideWriter(&mut frames[2 * range.start..]);
            for first in range.step_by(S::f32s::LEN) {
                write_directions(
                    simd,
                    model.fields.load(simd, first),
                    Jacobian { x, y, facing, per_z, sign },
                    &mut writer,
                );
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
            for (index, slice) in model.slices.iter().enumerate() {
                let range = slice.vertices.clone();
                let attributes = self.attributes_at(index);
                let Rect { corner, size } = self.uv2_rect;
                let first = range.start;
                let pairs = model.uvs[range.clone()].iter().zip(&model.uv2s[range.clone()]);
                let uvs = pairs.map(|(&uv, &uv2)| [uv, corner + size * uv2]);
                match model.mesh.has_colors {
                    true => target.write_attributes(
                        first,
                        uvs.zip(model.mesh.vertices[range].iter().map(|own| attributes.tinted(own.attributes.color))),
                    ),
                    false => target.write_attributes(first, uvs.map(|uvs| (uvs, attributes))),
                }
            }
        }
    }
}

/// Writes the normals and tangents of as many of a model's vertices as a vector has lanes.
#[inline(always)]
pub(super) fn write_directions<S: Simd>(
    simd: S,
    fields: [S::f32s; 9],
    Jacobian { x, y, facing, per_z, sign }: Jacobian<S>,
    writer: &mut WideWriter<u32>,
) {
    let [across, up, normal_x, normal_y, normal_z, tangent_x, tangent_y, tangent_z, handedness] = fields;
    let z = per_z[0] + per_z[1] * across + per_z[2] * up;
    let sideways = y * (normal_x * sign) - x * (normal_y * sign);
    let normal = sideways.cross(z) + facing * (normal_z * sign);
    let tangent = x * tangent_x + y * tangent_y + z * tangent_z;
    let (low, high) = encode_normals(simd, normal).interleave(encode_tangents(simd, tangent, handedness * sign));
    writer.write(low, S::u32s::LEN);
    writer.write(high, S::u32s::LEN);
}
