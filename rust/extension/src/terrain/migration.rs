//! Carries out the `Migration` of a scene that 0.2.0 saved.

use std::cell::RefCell;

use godot::classes::file_access::CompressionMode;
use godot::prelude::*;
use splineworks_path::Result;
use splineworks_terrain::{HeightStorage, LaterChanges, Migration, OldTerrain};

use crate::adapters::EngineTerrain;
use crate::stamps;

const STAMP_VERSION: &str = "_splineworks_seal";
/// Five times what the longest road that could be stamped needs.
const MAX_BYTES: usize = 1 << 30;

/// With the object whose metadata has the stamp version.
fn read(terrain: &dyn EngineTerrain) -> Option<(OldTerrain, Gd<Object>)> {
    let node = Gd::<Object>::try_from_instance_id(terrain.node()).ok()?;
    let (storage, versioned) = if let Some(map) = terrain.as_height_map() {
        (HeightStorage::HeightMap { is_in_scene: map.shape.is_built_in() }, map.shape.clone().upcast())
    } else if node.is_class("Terrain3D") {
        (HeightStorage::Terrain3D { has_half_floats: node.get("save_16_bit").booleanize() }, node)
    } else {
        (HeightStorage::HTerrain, node)
    };
    let version = versioned.has_meta(STAMP_VERSION).then(|| versioned.get_meta(STAMP_VERSION));
    let stamp_version = version.map(|version| version.try_to::<i64>().unwrap_or_default() as u64);
    Some((OldTerrain { storage, grid: terrain.grid(), stamp_version }, versioned))
}

fn set_stamp_version(mut versioned: Gd<Object>, version: Option<u64>) {
    versioned.set_meta(STAMP_VERSION, &version.map(|version| (version as i64).to_variant()).unwrap_or_default());
}

/// Empty if the bytes are damaged.
fn gunzip(bytes: &[u8]) -> Vec<u8> {
    PackedByteArray::from(bytes).decompress_dynamic(Some(MAX_BYTES), CompressionMode::GZIP).unwrap_or_default().to_vec()
}

/// True if a base has just met its terrain. Then 0.2.0 had left the ground shaped.
pub fn run(migration: &RefCell<Migration>, terrain: Box<dyn EngineTerrain>, changes: LaterChanges) -> Result<bool> {
    let Some((old, versioned)) = read(&*terrain) else { return Ok(false) };
    if !migration.borrow().is_due(&old) {
        return Ok(false);
    }
    let base = stamps::read_own(&*terrain, |own| migration.borrow().base_to_recover(&old, own, changes, gunzip))?;
    if let Some(base) = base {
        // Handlers of the terrain's signals may start another migration of it.
        set_stamp_version(versioned, None);
        stamps::edit_own(terrain, |own| base.recover(own, old.rounding()));
    }
    migration.borrow_mut().mark_recovered(&old);
    Ok(true)
}

/// Call just before the scene is saved.
pub fn save_ground(migration: &RefCell<Migration>, terrain: &dyn EngineTerrain) {
    if migration.borrow().has_unsaved_ground() && terrain.save() {
        migration.borrow_mut().mark_ground_saved();
    }
}

/// Takes a ground whose base is lost as it is.
pub fn dismiss(migration: &RefCell<Migration>, terrain: &mut dyn EngineTerrain) {
    if let Some((old, versioned)) = read(terrain)
        && migration.borrow().is_due(&old)
    {
        migration.borrow_mut().dismiss(&old);
        set_stamp_version(versioned, None);
        terrain.mark_unsaved();
    }
}

pub fn undo_dismissal(migration: &RefCell<Migration>, terrain: &mut dyn EngineTerrain) {
    if let Some((_, versioned)) = read(terrain) {
        let version = migration.borrow_mut().undo_dismissal();
        set_stamp_version(versioned, version);
        terrain.mark_unsaved();
    }
}
