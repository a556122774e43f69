//! Lets a baked lightmap find a spline's chunks when a scene is loaded.

use godot::prelude::*;
use splineworks_path::limits::MAX_CHUNKS;

use super::slot::Slot;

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
