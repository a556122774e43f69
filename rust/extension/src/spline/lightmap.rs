//! Lets a baked lightmap find a spline's chunks when a scene is loaded.

use godot::prelude::*;

use super::Spline;

/// Saved with a lightmapped spline, because a lightmap looks for its chunks before they can be built.
const CHUNK_COUNT: &str = "_splineworks_chunk_count";

impl Spline {
    pub(super) fn save_chunk_count(&self) {
        let (count, is_lightmapped) =
            (self.summary.borrow().meshes.len(), self.shape().input.snapshot.options.finish.texel_size.is_some());
        self.node().set_meta(
            CHUNK_COUNT,
            &if count > 1 && is_lightmapped { (count as i64).to_variant() } else { Variant::nil() },
        );
    }

    pub(super) fn saved_chunk_count(&self) -> usize {
        let count = self.node().get_meta_ex(CHUNK_COUNT).default(&1.to_variant()).done();
        count.try_to::<i64>().map_or(1, |count| count.clamp(1, 10_000) as usize)
    }

    /// Gives a lightmap that enters the tree with the spline the meshes that it will look for.
    pub(super) fn reserve_chunks(&self) {
        let (mut node, mut output) = (self.node(), self.output.borrow_mut());
        let was_building = self.is_building.replace(true);
        output.assign_mesh(&mut node);
        if !self.has_built() && node.has_meta(CHUNK_COUNT) {
            output.resize(self.saved_chunk_count());
            output.settle_children(&node);
        }
        self.is_building.set(was_building);
    }
}
