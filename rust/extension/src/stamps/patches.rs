//! A large height map's shaped copy, in square patches. The engine takes a shape's heights only whole, so an edit then
//! gives it only the patches that changed.
//!
//! Each patch needs a place of its own, and so a shape owner. The engine updates only the collider's first, which is left empty.

use glam::IVec2;
use godot::classes::{CollisionObject3D, CollisionShape3D, HeightMapShape3D};
use godot::prelude::*;
use splineworks_terrain::{TILE, Tiles};

use super::shape_owner::ShapeOwner;
use crate::adapters::HeightMap;
use crate::physics::reveal_new_shapes;

/// The cells from one patch to the next.
const STEP: i32 = 256;
/// The vertices along a patch. It overlaps the next by a cell, so that no ray slips between them. Jolt takes only square
/// height maps, so those past the map's edge are holes.
const SIDE: i32 = STEP + 2;

struct Patch {
    first_vertex: IVec2,
    shape: Gd<HeightMapShape3D>,
}

/// Where the patches are, and what their collider was like when they last followed it.
struct Placing {
    body: InstanceId,
    owners: Vec<u32>,
    collider: Option<(Transform3D, bool)>,
}

/// Dropping it gives the body the user's shape back.
pub struct Patches {
    collider: InstanceId,
    size: IVec2,
    pub heights: PackedFloat32Array,
    patches: Vec<Patch>,
    placing: Option<Placing>,
}

impl Patch {
    fn has_tile(&self, tile: IVec2) -> bool {
        let first = tile * TILE as i32 - self.first_vertex;
        first.cmplt(IVec2::splat(SIDE)).all() && (first + TILE as i32).cmpgt(IVec2::ZERO).all()
    }

    fn fill(&mut self, heights: &[f32], size: IVec2) {
        let mut own = vec![f32::NAN; (SIDE * SIDE) as usize];
        let within = (size - self.first_vertex).min(IVec2::splat(SIDE));
        let rows = heights.chunks(size.x as usize).skip(self.first_vertex.y as usize);
        for (own, row) in own.chunks_mut(SIDE as usize).zip(rows) {
            own[..within.x as usize].copy_from_slice(&row[self.first_vertex.x as usize..][..within.x as usize]);
        }
        self.shape.set_map_data(&PackedFloat32Array::from(own));
    }
}

impl Patches {
    /// They have no heights until they are given all.
    pub fn new(collider: InstanceId, own: &Gd<HeightMapShape3D>, size: IVec2) -> Self {
        let firsts = |side: i32| (0..side - 1).step_by(STEP as usize);
        let patch =
            |first_vertex: IVec2| Patch { first_vertex, shape: HeightMap::blank_shape(own, IVec2::splat(SIDE)) };
        let patches = firsts(size.y).flat_map(|z| firsts(size.x).map(move |x| IVec2::new(x, z))).map(patch).collect();
        Self { collider, size, heights: PackedFloat32Array::new(), patches, placing: None }
    }

    /// `changed` is None if any height may have.
    pub fn set_heights(&mut self, heights: PackedFloat32Array, changed: Option<&Tiles>) {
        for patch in &mut self.patches {
            if changed.is_none_or(|tiles| tiles.iter().any(|&tile| patch.has_tile(tile))) {
                patch.fill(heights.as_slice(), self.size);
            }
        }
        self.heights = heights;
        self.follow_collider();
    }

    /// Puts them in the collider's body, where it is, and switches them off with it. The engine reports none of that.
    pub fn follow_collider(&mut self) {
        let is_in_place = |placing: &Placing| {
            ShapeOwner::of(self.collider)
                .is_some_and(|owner| owner.body.instance_id() == placing.body && owner.is_empty())
        };
        if !self.placing.as_ref().is_some_and(is_in_place) {
            self.remove_from_body();
        }
        let collider = Gd::<CollisionShape3D>::try_from_instance_id(self.collider).ok();
        let Some((mut owner, collider)) = ShapeOwner::of(self.collider).zip(collider) else { return };
        let placing = self.placing.get_or_insert_with(|| {
            owner.set_shape(None);
            let add = |patch: &Patch| {
                let id = owner.body.create_shape_owner(&collider);
                owner.body.shape_owner_add_shape(id, &patch.shape);
                id
            };
            let owners = self.patches.iter().map(add).collect();
            Placing { body: owner.body.instance_id(), owners, collider: None }
        });
        let now @ (transform, is_disabled) = (collider.get_transform(), collider.is_disabled());
        if placing.collider.replace(now) != Some(now) {
            for (patch, &id) in self.patches.iter().zip(&placing.owners) {
                let offset = (2 * patch.first_vertex + SIDE - self.size).as_vec2() / 2.0;
                owner
                    .body
                    .shape_owner_set_transform(id, transform.translated_local(Vector3::new(offset.x, 0.0, offset.y)));
                owner.body.shape_owner_set_disabled(id, is_disabled);
            }
            if owner.body.is_class("PhysicsBody3D") {
                reveal_new_shapes(&owner.body);
            }
        }
    }

    fn remove_from_body(&mut self) {
        if let Some(Placing { body, owners, .. }) = self.placing.take()
            && let Ok(mut body) = Gd::<CollisionObject3D>::try_from_instance_id(body)
        {
            owners.into_iter().rev().for_each(|owner| body.remove_shape_owner(owner));
        }
    }
}

impl Drop for Patches {
    fn drop(&mut self) {
        self.remove_from_body();
        if let Some(mut owner) = ShapeOwner::of(self.collider).filter(ShapeOwner::is_empty) {
            owner.restore();
        }
    }
}
