//! Decides how the ground of a scene that 0.2.0 saved is given back. That release wrote stamps into the terrain, stored
//! a *base* that undoes them in the scene, and paired the two by a *stamp version* in the terrain's metadata.

use splineworks_path::{Problem, Result};

use crate::adapter::{Grid, TerrainAdapter};
use crate::covered::stored_base::{Agreement, StoredBase};

/// The fraction of a height that Terrain3D's `save_16_bit` may lose.
const HALF_FLOAT_ROUNDING: f32 = 1.0 / 1024.0;

/// How a terrain's heights were saved.
#[derive(Clone, Copy, PartialEq)]
pub enum HeightStorage {
    /// The stamp version is saved with the heights, so it says for certain which stamps they hold.
    HeightMap {
        is_in_scene: bool,
    },
    Terrain3D {
        has_half_floats: bool,
    },
    HTerrain,
}

/// A terrain as 0.2.0 saw it.
#[derive(Clone, Copy)]
pub struct OldTerrain {
    pub storage: HeightStorage,
    pub grid: Grid,
    pub stamp_version: Option<u64>,
}

impl OldTerrain {
    /// The fraction of a height that saving it may have lost.
    pub fn rounding(&self) -> f32 {
        if self.storage == (HeightStorage::Terrain3D { has_half_floats: true }) { HALF_FLOAT_ROUNDING } else { 0.0 }
    }

    fn is_version_exact(&self) -> bool {
        matches!(self.storage, HeightStorage::HeightMap { .. })
    }

    /// As a base records it. Terrain3D's regions come and go, so its spacing stands for its size.
    fn size(&self) -> [u32; 2] {
        match self.storage {
            HeightStorage::Terrain3D { .. } => [self.grid.scale.x.to_bits(), 0],
            _ => (self.grid.ends[1] + 1).as_uvec2().into(),
        }
    }
}

/// What to do with a terrain that was changed after its last stamp. Nothing shows whether the user sculpted it, or its
/// files were saved with another scene's stamps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaterChanges {
    AreSculpting,
    AreRefused,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    /// The base has not met its terrain yet, or does not fit it.
    Waiting,
    /// The ground is back in memory. Its own files may still hold the stamps, so the scene goes on saving the base.
    Unsaved,
    #[default]
    Done,
}

#[derive(Default)]
pub struct Migration {
    /// Compressed. An inherited scene sets its parent's and then its own, and the terrain's files may be from either.
    bases: Vec<Vec<u8>>,
    progress: Progress,
    /// The stamp version that was dismissed, for the undo.
    dismissed: Option<u64>,
}

impl Migration {
    pub fn add_base(&mut self, compressed: &[u8]) {
        if !compressed.is_empty() {
            self.bases.push(compressed.to_vec());
            self.progress = Progress::Waiting;
        }
    }

    /// None once the scene has no more need of it.
    pub fn base_to_save(&self) -> Option<&[u8]> {
        if self.progress == Progress::Done { None } else { self.bases.last().map(Vec::as_slice) }
    }

    /// Whether the terrain or the scene still has something of 0.2.0 to deal with.
    pub fn is_due(&self, terrain: &OldTerrain) -> bool {
        terrain.stamp_version.is_some() || self.progress == Progress::Waiting
    }

    /// The base that gives the user's ground back, or None if the terrain is known to hold no stamps. `own` has its
    /// heights.
    pub fn base_to_recover(
        &self,
        terrain: &OldTerrain,
        own: &dyn TerrainAdapter,
        later_changes: LaterChanges,
        decompress: fn(&[u8]) -> Vec<u8>,
    ) -> Result<Option<StoredBase>> {
        if terrain.stamp_version.is_none() && terrain.is_version_exact() {
            return Ok(None);
        }
        let base = self.base_for(terrain, decompress)?;
        if !terrain.is_version_exact()
            && later_changes == LaterChanges::AreRefused
            && base.compare(own, terrain.rounding()) == Agreement::Changed
        {
            return Err(refusal(
                "was changed or saved again after the scene was",
                "Call restore() if that was sculpting",
            ));
        }
        Ok(Some(base))
    }

    fn base_for(&self, terrain: &OldTerrain, decompress: fn(&[u8]) -> Vec<u8>) -> Result<StoredBase> {
        let mut cause = "the base that undoes it is missing";
        for compressed in self.bases.iter().rev() {
            cause = match StoredBase::from_bytes(&decompress(compressed)) {
                Err(_) => "the base that undoes it is damaged",
                Ok(base) if base.size != terrain.size() => "its size has changed since",
                Ok(base) if terrain.stamp_version.is_some_and(|version| version != base.stamp_version) => {
                    "this scene's base is from another save"
                }
                Ok(base) => return Ok(base),
            };
        }
        Err(refusal(cause, "Open and save the scene that last shaped it"))
    }

    /// The user's ground is back in memory.
    pub fn mark_recovered(&mut self, terrain: &OldTerrain) {
        let is_in_scene = terrain.storage == HeightStorage::HeightMap { is_in_scene: true };
        self.progress = if is_in_scene { Progress::Done } else { Progress::Unsaved };
    }

    /// Whether the ground's own files must be written before the scene may drop its base.
    pub fn has_unsaved_ground(&self) -> bool {
        self.progress == Progress::Unsaved
    }

    pub fn mark_ground_saved(&mut self) {
        self.progress = Progress::Done;
    }

    /// Takes a ground whose base is lost as it is. The caller removes its stamp version.
    pub fn dismiss(&mut self, terrain: &OldTerrain) {
        self.dismissed = terrain.stamp_version;
        self.progress = Progress::Done;
    }

    /// Returns the stamp version that the terrain gets back.
    pub fn undo_dismissal(&mut self) -> Option<u64> {
        self.progress = if self.bases.is_empty() { Progress::Done } else { Progress::Waiting };
        self.dismissed.take()
    }
}

fn refusal(cause: &str, advice: &str) -> Problem {
    Problem::new(format!(
        "This ground was shaped by Splineworks 0.2.0, and {cause}, so nothing is written. {advice}, or call forget_base() to take the ground as it is."
    ))
}
