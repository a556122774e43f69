//! The kinds of terrain that can be read in bulk and reshaped. Each is a small adapter to the terrain crate's `TerrainAdapterMut`.

mod height_map;
mod hterrain;
mod map_image;
mod terrain3d;

use std::any::Any;

use glam::{Affine3A, Vec3};
use godot::classes::{CollisionObject3D, CollisionShape3D, PhysicsServer3D, Window};
use godot::prelude::*;
pub use height_map::HeightMap;
use splineworks_path::{Problem, Result};
use splineworks_terrain::{TerrainAdapterMut, TileBox};

use crate::control::relative_transform;
use crate::convert::affine;
use crate::physics::shape_owners;

/// Hands what has been written to the engine. The user's code may run during it, so no lock may be held.
pub type Upload = Box<dyn FnOnce()>;

/// A terrain's images as they were when it was opened. If the terrain puts others in their place, this keeps the old.
pub trait EngineTerrain: TerrainAdapterMut + Any {
    /// The node that it was opened from.
    fn node(&self) -> InstanceId;

    /// What stamps belong to. Terrains that have the same show the same stamps.
    fn key(&self) -> InstanceId;

    /// The object that says when the user has changed the ground, and its signal.
    fn edit_signal(&self) -> (InstanceId, &'static str);

    fn has_same_images(&self, other: &dyn EngineTerrain) -> bool;

    /// Whether a later adapter of the same images has other heights. Only one that keeps a snapshot of them can tell.
    fn was_edited_into(&self, _later: &dyn EngineTerrain) -> bool {
        false
    }

    fn collision_layer(&self) -> u32;

    /// From a node's space to that of the grid, given the grid's scale. It must stay exactly the same when the node and
    /// the terrain move together.
    fn to_grid(&self, node: &Gd<Node3D>, scale: Vec3) -> Affine3A;

    /// Brings the images that follow from the heights up to date with what has been written.
    fn derive_images(&mut self) {}

    /// `nodes` are all the terrains that show these images.
    fn take_upload(&mut self, nodes: Vec<InstanceId>) -> Upload;

    /// What has been written since the last upload is the user's own ground, and is to be saved with their scene.
    fn mark_unsaved(&mut self);

    /// Writes the ground's own files, if it has any. False if that fails.
    fn save(&self) -> bool;

    /// The tiles that would be in the file if this resource were saved.
    fn tiles_in(&self, _resource: InstanceId) -> Option<TileBox> {
        None
    }

    /// Whether the terrain's brushes work while this node is selected in the editor.
    fn has_brushes_for(&self, _selected: &Gd<Node>) -> bool {
        false
    }

    /// Whether a dialog that is open while its brushes work may change the ground, or copy it for an undo.
    fn may_be_rewritten_by(&self, _dialog: &Gd<Window>) -> bool {
        false
    }
}

impl dyn EngineTerrain {
    fn as_kind<Kind: EngineTerrain>(&self) -> Option<&Kind> {
        (self as &dyn Any).downcast_ref()
    }

    pub fn as_height_map(&self) -> Option<&HeightMap> {
        self.as_kind()
    }

    /// Opens the terrain's node again, to get its current images.
    pub fn reopen(&self) -> Option<Box<dyn EngineTerrain>> {
        open(&Gd::try_from_instance_id(self.node()).ok()?)?.ok()
    }
}

/// None if the node is no kind of terrain. A problem's text is meant to follow the node's name.
pub fn open(node: &Gd<Node>) -> Option<Result<Box<dyn EngineTerrain>>> {
    fn boxed(adapter: Result<impl EngineTerrain + 'static>) -> Option<Result<Box<dyn EngineTerrain>>> {
        Some(adapter.map(|adapter| Box::new(adapter) as _))
    }
    match node.clone().try_cast() {
        Ok(collider) => boxed(HeightMap::open(&collider)),
        Err(_) if node.is_class("Terrain3D") => boxed(terrain3d::Terrain3D::open(node)),
        Err(_) if hterrain::is_hterrain(node) => boxed(hterrain::HTerrain::open(node)),
        Err(_) => None,
    }
}

/// A body's colliders, if all its shapes are height maps that can be read.
pub fn height_maps_of(body: &Gd<CollisionObject3D>) -> Option<Vec<Gd<Node>>> {
    let (mut maps, mut shapes) = (Vec::<Gd<Node>>::new(), 0);
    for owner in shape_owners(body) {
        let collider = body.shape_owner_get_owner(owner)?.try_cast::<CollisionShape3D>().ok()?;
        shapes += body.shape_owner_get_shape_count(owner);
        // A shaped map's patches all belong to its collider.
        if !maps.contains(&collider.clone().upcast()) {
            HeightMap::open(&collider).ok()?;
            maps.push(collider.upcast());
        }
    }
    (shapes == PhysicsServer3D::singleton().body_get_shape_count(body.get_rid())).then_some(maps)
}

/// Whether a collider is a terrain's own.
pub fn is_body_of(collider: &Gd<Node>, terrain: &Gd<Node>) -> bool {
    if terrain.is_class("CollisionShape3D") {
        return terrain.get_parent().as_ref() == Some(collider);
    }
    collider == terrain
        || collider.get_parent().as_ref() == Some(terrain) && collider.get_owner().as_ref() == Some(terrain)
}

/// From a node's space to that of a terrain's node.
fn to_terrain_node(node: &Gd<Node3D>, terrain: InstanceId) -> Affine3A {
    Gd::<Node3D>::try_from_instance_id(terrain)
        .map_or(Affine3A::NAN, |terrain| affine(relative_transform(node, &terrain)))
}

/// The editor saves a resource's own file only once a property has been set by name.
fn mark_unsaved(mut resource: Gd<Resource>) {
    let is_local = resource.is_local_to_scene();
    resource.set("resource_local_to_scene", &is_local.to_variant());
}

fn lacks(what: &'static str) -> Problem {
    Problem::new(format!("has no {what}"))
}

/// Nil if the call fails, as it may on another version of an addon. The engine then says why.
fn try_call(object: &Gd<impl Inherits<Object>>, method: &str, arguments: &[Variant]) -> Variant {
    if !object.is_instance_valid() {
        return Variant::nil();
    }
    object.clone().upcast().try_call(method, arguments).unwrap_or_default()
}
