//! The kinds of terrain that can be read in bulk and reshaped. Each is a small adapter to the geometry's `Field`.

mod height_map;
mod hterrain;
mod picture;
mod terrain3d;

use godot::classes::{CollisionObject3D, CollisionShape3D, PhysicsServer3D};
use godot::prelude::*;
use splineworks_geometry::{Field, Problem, Result};

pub trait Adapter: Field {
    /// What holds the heights, and its signal that they have changed.
    fn data(&self) -> (InstanceId, &'static str);

    /// What is saved with the terrain, and keeps its metadata.
    fn saved(&self) -> InstanceId;

    /// If this differs, so does the meaning of a base.
    fn size(&self) -> [u32; 2];

    /// No script can change a height without the signal.
    fn announces_every_edit(&self) -> bool {
        false
    }

    fn collision_layer(&self) -> u32;

    /// Drops any copy that it has of the heights.
    fn reread(&mut self) {}

    /// Hands what has been written to the engine. The user's code may run.
    fn upload(&mut self);
}

/// None if the node is no kind of terrain. A problem reads on from the node's name.
pub fn open(node: &Gd<Node>) -> Option<Result<Box<dyn Adapter>>> {
    fn boxed(adapter: Result<impl Adapter + 'static>) -> Option<Result<Box<dyn Adapter>>> {
        Some(adapter.map(|adapter| Box::new(adapter) as _))
    }
    match node.clone().try_cast() {
        Ok(collider) => boxed(height_map::HeightMap::open(&collider)),
        Err(_) if node.is_class("Terrain3D") => boxed(terrain3d::Terrain3D::open(node)),
        Err(_) if hterrain::is_one(node) => boxed(hterrain::HTerrain::open(node)),
        Err(_) => None,
    }
}

/// The shapes of a body that has none but height maps which can be read.
pub fn height_maps_of(body: &Gd<CollisionObject3D>) -> Option<Vec<Gd<Node>>> {
    let owners = body.clone().get_shape_owners();
    let owners = owners.as_slice().iter().map(|&owner| owner as u32);
    let holder = |owner| body.shape_owner_get_owner(owner)?.try_cast::<CollisionShape3D>().ok();
    let maps =
        owners.map(|owner| holder(owner).filter(|holder| height_map::HeightMap::open(holder).is_ok()).map(Gd::upcast));
    maps.collect::<Option<Vec<_>>>()
        .filter(|maps| maps.len() as i32 == PhysicsServer3D::singleton().body_get_shape_count(body.get_rid()))
}

/// Whether a collider is a terrain's own.
pub fn is_body_of(collider: &Gd<Node>, terrain: &Gd<Node>) -> bool {
    match terrain.is_class("CollisionShape3D") {
        true => terrain.get_parent().as_ref() == Some(collider),
        false => {
            collider == terrain
                || collider.get_parent().as_ref() == Some(terrain) && collider.get_owner().as_ref() == Some(terrain)
        }
    }
}

fn lacks(what: &'static str) -> Problem {
    Problem::new(format!("has no {what}"))
}

/// Nil if the call fails, as it may on another version of an addon. The engine then says why.
fn ask(object: &Gd<impl Inherits<Object>>, method: &str, arguments: &[Variant]) -> Variant {
    let is_there = object.is_instance_valid();
    is_there.then(|| object.clone().upcast().try_call(method, arguments).ok()).flatten().unwrap_or_default()
}
