//! A shaped copy of a height map, which stands in for the user's shape inside its body.
//!
//! Physics and navigation take a body's shapes from its shape owners, and a scene saves the `CollisionShape3D`'s. So
//! the one can have the copy while the other keeps the user's own.

use godot::classes::HeightMapShape3D;
use godot::prelude::*;
use splineworks_terrain::Stamps;

use super::patches::Patches;
use super::shape_owner::ShapeOwner;
use crate::adapters::{EngineTerrain, HeightMap, Upload};
use crate::workers::POOL;

/// A map with more vertices along a side takes too long to upload whole.
const MAX_WHOLE_SIDE: i32 = 1025;

/// Dropping it gives the body the user's shape back.
pub enum ShapedCopy {
    Whole(WholeCopy),
    Patched(Patches),
}

pub struct WholeCopy {
    shape: Gd<HeightMapShape3D>,
    collider: InstanceId,
}

impl ShapedCopy {
    /// Shapes the copy, which is made if there is none.
    pub fn stamp(copy: &mut Option<Self>, own: &HeightMap, stamps: &mut Stamps) -> Option<Upload> {
        if own.size.max_element() > MAX_WHOLE_SIDE {
            Self::stamp_patches(copy, own, stamps);
            return None;
        }
        let mut heights = match copy {
            Some(Self::Whole(copy)) => own.with_shape(copy.shape.clone()),
            _ => own.copy(),
        };
        stamps.stamp_copy(own, &mut heights, &POOL);
        let (fill, shape, collider) = (heights.take_upload(Vec::new()), heights.shape, own.node());
        copy.get_or_insert_with(|| Self::Whole(WholeCopy { shape: shape.clone(), collider }));
        Some(Box::new(move || {
            fill();
            if let Some(mut owner) = ShapeOwner::of(collider).filter(|owner| !owner.has(&shape)) {
                owner.set_shape(Some(shape.upcast()));
            }
        }))
    }

    /// The patches are nobody else's, so filling them runs none of the user's code.
    fn stamp_patches(copy: &mut Option<Self>, own: &HeightMap, stamps: &mut Stamps) {
        let is_new = copy.is_none();
        let copy = copy.get_or_insert_with(|| Self::Patched(Patches::new(own.node(), &own.shape, own.size)));
        let Self::Patched(patches) = copy else { return };
        // Taken, so that writing to them does not copy them.
        let mut shaped =
            own.with_heights(if is_new { own.heights.clone() } else { std::mem::take(&mut patches.heights) });
        let changed = stamps.stamp_copy(own, &mut shaped, &POOL);
        patches.set_heights(shaped.heights, if is_new { None } else { Some(&changed) });
    }

    pub fn heights(&self) -> PackedFloat32Array {
        match self {
            Self::Whole(copy) => copy.shape.get_map_data(),
            Self::Patched(patches) => patches.heights.clone(),
        }
    }

    /// False once the collider has moved to another body, which then has the user's shape. Patches follow it there.
    pub fn is_in_body(&self) -> bool {
        match self {
            Self::Whole(WholeCopy { shape, collider }) => {
                ShapeOwner::of(*collider).is_none_or(|owner| owner.has(shape))
            }
            Self::Patched(_) => true,
        }
    }
}

impl Drop for WholeCopy {
    fn drop(&mut self) {
        if let Some(mut owner) = ShapeOwner::of(self.collider).filter(|owner| owner.has(&self.shape)) {
            owner.restore();
        }
    }
}
