//! Gives back the ground of a scene that 0.2.0 saved. That release wrote stamps into the terrain, stored what undoes them
//! in the property `_base`, and paired the two by a *stamp version* in the terrain's metadata.

use std::cell::{Cell, RefCell};

use godot::classes::file_access::CompressionMode;
use godot::prelude::*;
use splineworks_path::{Problem, Result};
use splineworks_terrain::{Agreement, StoredBase};

use crate::adapters::EngineTerrain;
use crate::stamps;

const STAMP_VERSION: &str = "_splineworks_seal";
/// Five times what the longest road that could be stamped needs.
const MAX_BYTES: usize = 1 << 30;
/// The fraction of a height that Terrain3D's `save_16_bit` may lose.
const HALF_FLOAT_ROUNDING: f32 = 1.0 / 1024.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    /// The base has not met its terrain yet, or does not fit it.
    Waiting,
    /// The ground is back in memory. Its own files may still hold the stamps, so the scene goes on saving the base.
    Unsaved,
    #[default]
    Done,
}

/// What to do with a terrain that was changed after its last stamp. Nothing shows whether the user sculpted it, or its
/// files were saved with another scene's stamps.
#[derive(Clone, Copy, PartialEq)]
pub enum LaterChanges {
    AreSculpting,
    AreRefused,
}

#[derive(Default)]
pub struct Migration {
    /// In gzip. An inherited scene sets its parent's and then its own, and the terrain's files may be from either.
    bases: RefCell<Vec<PackedByteArray>>,
    progress: Cell<Progress>,
    /// The stamp version that `dismiss` took away, for its undo.
    dismissed: Cell<Option<u64>>,
}

/// How 0.2.0 saw a terrain.
struct OldTerrain {
    /// What has the stamp version.
    versioned: Gd<Object>,
    /// The stamp version is saved with the heights, so it says for certain which stamps they hold.
    is_version_exact: bool,
    size: [u32; 2],
    rounding: f32,
}

impl OldTerrain {
    fn of(terrain: &dyn EngineTerrain) -> Option<Self> {
        let (node, grid) = (Gd::<Object>::try_from_instance_id(terrain.node()).ok()?, terrain.grid());
        let size = (grid.ends[1] + 1).as_uvec2().into();
        Some(if let Some(map) = terrain.as_height_map() {
            Self { versioned: map.shape.clone().upcast(), is_version_exact: true, size, rounding: 0.0 }
        } else if node.is_class("Terrain3D") {
            let rounding = if node.get("save_16_bit").booleanize() { HALF_FLOAT_ROUNDING } else { 0.0 };
            Self { versioned: node, is_version_exact: false, size: [grid.scale.x.to_bits(), 0], rounding }
        } else {
            Self { versioned: node, is_version_exact: false, size, rounding: 0.0 }
        })
    }

    fn stamp_version(&self) -> Option<u64> {
        self.versioned
            .has_meta(STAMP_VERSION)
            .then(|| self.versioned.get_meta(STAMP_VERSION).try_to::<i64>().unwrap_or_default() as u64)
    }

    fn set_stamp_version(&mut self, stamp_version: Option<u64>) {
        self.versioned.set_meta(
            STAMP_VERSION,
            &stamp_version.map(|stamp_version| (stamp_version as i64).to_variant()).unwrap_or_default(),
        );
    }
}

fn refusal(cause: &str, advice: &str) -> Problem {
    Problem::new(format!(
        "This ground was shaped by Splineworks 0.2.0, and {cause}, so nothing is written. {advice}, or call forget_base() to take the ground as it is."
    ))
}

impl Migration {
    pub fn add_base(&self, saved: PackedByteArray) {
        if !saved.is_empty() {
            self.bases.borrow_mut().push(saved);
            self.progress.set(Progress::Waiting);
        }
    }

    /// None once the scene has no more need of it.
    pub fn base_to_save(&self) -> Option<PackedByteArray> {
        if self.progress.get() == Progress::Done { None } else { self.bases.borrow().last().cloned() }
    }

    /// True if a base has just met its terrain. Then 0.2.0 had left the ground shaped.
    pub fn run(&self, terrain: &dyn EngineTerrain, later_changes: LaterChanges) -> Result<bool> {
        let Some(mut old) = OldTerrain::of(terrain) else { return Ok(false) };
        if old.stamp_version().is_none() && self.progress.get() != Progress::Waiting {
            return Ok(false);
        }
        if old.stamp_version().is_some() || !old.is_version_exact {
            let base = self.base_for(&old)?;
            let Some(fresh) = terrain.reopen() else { return Ok(false) };
            let is_changed = stamps::read_own(terrain, |own| base.compare(own, old.rounding)) == Agreement::Changed;
            if is_changed && !old.is_version_exact && later_changes == LaterChanges::AreRefused {
                return Err(refusal(
                    "was changed or saved again after the scene was",
                    "Call restore() if that was sculpting",
                ));
            }
            // Handlers of the terrain's signals may start another migration of it.
            old.set_stamp_version(None);
            stamps::edit_own(fresh, |terrain| base.recover(terrain, old.rounding));
        }
        let is_in_scene = terrain.as_height_map().is_some_and(|map| map.shape.is_built_in());
        self.progress.set(if is_in_scene { Progress::Done } else { Progress::Unsaved });
        Ok(true)
    }

    fn base_for(&self, old: &OldTerrain) -> Result<StoredBase> {
        let mut cause = "the base that undoes it is missing";
        for saved in self.bases.borrow().iter().rev() {
            let bytes = saved.decompress_dynamic(Some(MAX_BYTES), CompressionMode::GZIP).unwrap_or_default();
            cause = match StoredBase::from_bytes(bytes.as_slice()) {
                Err(_) => "the base that undoes it is damaged",
                Ok(base) if base.size != old.size => "its size has changed since",
                Ok(base) if old.stamp_version().is_some_and(|stamp_version| stamp_version != base.stamp_version) => {
                    "this scene's base is from another save"
                }
                Ok(base) => return Ok(base),
            };
        }
        Err(refusal(cause, "Open and save the scene that last shaped it"))
    }

    /// Call just before the scene is saved.
    pub fn save_ground(&self, terrain: &dyn EngineTerrain) {
        if self.progress.get() == Progress::Unsaved && terrain.save() {
            self.progress.set(Progress::Done);
        }
    }

    /// Takes a ground whose base is lost as it is.
    pub fn dismiss(&self, terrain: &mut dyn EngineTerrain) {
        let Some(mut old) = OldTerrain::of(terrain) else { return };
        if old.stamp_version().is_some() || self.progress.get() == Progress::Waiting {
            self.dismissed.set(old.stamp_version());
            self.progress.set(Progress::Done);
            old.set_stamp_version(None);
            terrain.mark_unsaved();
        }
    }

    pub fn undo_dismissal(&self, terrain: &mut dyn EngineTerrain) {
        if let Some(mut old) = OldTerrain::of(terrain) {
            old.set_stamp_version(self.dismissed.take());
            self.progress.set(if self.bases.borrow().is_empty() { Progress::Done } else { Progress::Waiting });
            terrain.mark_unsaved();
        }
    }
}
