//! Between Godot's value types and those of the engine-free crates.

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec4};
use godot::classes::{Curve3D, Material};
use godot::prelude::*;
use splineworks_layers::UvMode;
use splineworks_mesh::{MaterialId, Rect};
use splineworks_path::{Polyline, Warnings};

pub fn vec2(vector: Vector2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

pub fn vec3(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn vector2(vector: Vec2) -> Vector2 {
    Vector2::new(vector.x, vector.y)
}

pub fn vector2i(vector: IVec2) -> Vector2i {
    Vector2i::new(vector.x, vector.y)
}

pub fn vector3(vector: impl Into<Vec3>) -> Vector3 {
    Vector3::from_array(vector.into().to_array())
}

pub fn vec4(color: Color) -> Vec4 {
    Vec4::new(color.r, color.g, color.b, color.a)
}

pub fn color(color: Vec4) -> Color {
    Color::from_rgba(color.x, color.y, color.z, color.w)
}

/// A transform in row-major order, as a `MultiMesh`'s buffer holds it.
pub fn rows(transform: Affine3A) -> [f32; 12] {
    let rows = glam::Mat4::from(transform).transpose();
    bytemuck::cast([rows.x_axis, rows.y_axis, rows.z_axis])
}

pub fn vec2s(array: &PackedVector2Array) -> Vec<Vec2> {
    array.as_slice().iter().copied().map(vec2).collect()
}

pub fn vec3s(array: &PackedVector3Array) -> Vec<Vec3> {
    let vectors = array.as_slice();
    const { assert!(size_of::<Vector3>() == size_of::<Vec3>() && align_of::<Vector3>() == align_of::<Vec3>()) };
    // SAFETY: both types are `repr(C)`, with three floats. One copy of the whole is several times as fast as a loop.
    unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), vectors.len()) }.to_vec()
}

pub fn packed_vector3s(vectors: &[Vec3]) -> PackedVector3Array {
    vectors.iter().copied().map(vector3).collect()
}

pub fn affine(transform: Transform3D) -> Affine3A {
    let [x, y, z] = transform.basis.to_cols().map(|axis| vec3(axis).into());
    Affine3A::from_cols(x, y, z, vec3(transform.origin).into())
}

pub fn transform(affine: Affine3A) -> Transform3D {
    let [x, y, z, origin] = affine.to_cols_array_2d().map(Vector3::from_array);
    Transform3D::from_cols(x, y, z, origin)
}

/// Whoever asks for an id keeps the material alive for as long as the id is in use.
pub fn material_id(material: Option<&Gd<Material>>) -> MaterialId {
    MaterialId(material.map_or(0, |material| material.instance_id().to_i64() as u64))
}

pub fn material(id: MaterialId) -> Option<Gd<Material>> {
    object(id.0)
}

pub fn object<T: GodotClass>(id: u64) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id as i64)?).ok()
}

/// The value that an enum property's number stands for. The first is the default.
pub fn choice<T: Copy>(name: &str, number: i32, choices: &[T], warnings: &mut Warnings) -> T {
    usize::try_from(number).ok().and_then(|index| choices.get(index).copied()).unwrap_or_else(|| {
        warnings.warn(format!("{name} is {number}, which is none of its choices; the default is used."));
        choices[0]
    })
}

pub fn uv_mode(number: i32, warnings: &mut Warnings) -> UvMode {
    choice("uv_mode", number, &[UvMode::TrueScale, UvMode::Normalized, UvMode::FitAround], warnings)
}

pub fn uv_region(region: Rect2) -> Option<Rect> {
    (region.size != Vector2::ZERO).then(|| Rect { corner: vec2(region.position), size: vec2(region.size) })
}

/// The error message, which is empty on success.
pub fn error_message<T>(outcome: splineworks_path::Result<T>) -> GString {
    outcome.err().map(|problem| GString::from(&problem.to_string())).unwrap_or_default()
}

/// A smooth curve through a line's points. Its handles are short, so that it stays near the polyline.
pub fn lane_curve(line: &Polyline) -> Gd<Curve3D> {
    let (mut curve, points) = (Curve3D::new_gd(), &line.points);
    for (index, &point) in points.iter().enumerate() {
        let back = points[index.saturating_sub(1)] - point;
        let ahead = points[(index + 1).min(points.len() - 1)] - point;
        let third = (ahead - back).normalize_or_zero() / 3.0;
        let [into, out] = [-back.length().min(1.0), ahead.length().min(1.0)].map(|by| vector3((third * by).as_vec3()));
        curve.add_point_ex(vector3(point.as_vec3())).in_(into).out(out).done();
    }
    curve
}

pub fn lane_numbers(lanes: impl Iterator<Item = usize>) -> PackedInt32Array {
    lanes.map(|lane| lane as i32).collect()
}
