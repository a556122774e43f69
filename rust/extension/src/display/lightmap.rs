//! Lets a baked lightmap find a spline's chunks when a scene is loaded, and tells whether it still fits them.

use glam::{DVec2, DVec3};
use godot::classes::ArrayMesh;
use godot::classes::mesh::ArrayType;
use godot::obj::IndexEnum;
use godot::prelude::*;
use splineworks_path::limits::MAX_CHUNKS;

use super::slot::Slot;
use crate::convert::{vec2, vec3};

/// Saved with a lightmapped spline, because a lightmap looks for its chunks before they can be built.
const CHUNK_COUNT: &str = "_splineworks_chunk_count";

pub fn save_chunk_count(node: &mut Gd<Node>, count: usize) {
    node.set_meta(CHUNK_COUNT, &if count > 1 { (count as i64).to_variant() } else { Variant::nil() });
}

pub fn saved_chunk_count(node: &Gd<impl Inherits<Node>>) -> usize {
    let count = node.upcast_ref().get_meta_ex(CHUNK_COUNT).default(&1.to_variant()).done();
    count.try_to::<i64>().map_or(1, |count| count.clamp(1, MAX_CHUNKS as i64) as usize)
}

/// A lightmap finds each chunk by the name that it will have in a fresh build.
pub(super) fn name_in_order(slots: &[Slot]) {
    let is_misnamed =
        |&(index, slot): &(usize, &Slot)| slot.instance().is_some_and(|node| node.get_name() != &*Slot::name(index));
    let misnamed: Vec<_> = slots.iter().enumerate().filter(is_misnamed).collect();
    // The names must all be free before any is taken.
    for suffix in ["Moved", ""] {
        for &(index, slot) in &misnamed {
            if let Some(mut instance) = slot.instance() {
                instance.set_name(&(Slot::name(index) + suffix));
            }
        }
    }
}

/// The number of lightmapped vertices, their mean position and their mean UV2. A hash would differ between machines, which
/// round differently.
pub fn signature(meshes: &[Gd<ArrayMesh>]) -> PackedFloat64Array {
    let (mut count, mut position, mut uv) = (0.0, DVec3::ZERO, DVec2::ZERO);
    for mesh in meshes {
        for arrays in (0..mesh.get_surface_count()).map(|surface| mesh.surface_get_arrays(surface)) {
            let array = |kind: ArrayType| arrays.get(kind.to_index()).unwrap_or_default();
            let positions: PackedVector3Array = array(ArrayType::VERTEX).try_to().unwrap_or_default();
            let uvs: PackedVector2Array = array(ArrayType::TEX_UV2).try_to().unwrap_or_default();
            for (&own_position, &own_uv) in positions.as_slice().iter().zip(uvs.as_slice()) {
                count += 1.0;
                position += vec3(own_position).as_dvec3();
                uv += vec2(own_uv).as_dvec2();
            }
        }
    }
    let (position, uv) = (position / f64::max(count, 1.0), uv / f64::max(count, 1.0));
    PackedFloat64Array::from(&[count, position.x, position.y, position.z, uv.x, uv.y])
}

/// Whether two signatures are the same, but for rounding.
pub fn is_same(own: &PackedFloat64Array, baked: &PackedFloat64Array) -> bool {
    const ROUNDING: f64 = 2e-6;
    let is_near = |(own, baked): (&f64, &f64)| (own - baked).abs() <= ROUNDING * (1.0 + own.abs());
    own.len() == baked.len() && own.as_slice().iter().zip(baked.as_slice()).all(is_near)
}
