//! One ground's stamps: the heights and paint that splines lay over the user's own. Each `SplineTerrain` that targets
//! the ground is a *shaper*, and gives it a list of `Earthwork`s.

use std::collections::BTreeMap;

use splineworks_mesh::Workers;
use splineworks_path::{Problem, Result};

use crate::adapter::{Grid, Map, TerrainAdapter, TerrainAdapterMut, TileBox, Tiles, differing_tiles};
use crate::covered::Covered;
use crate::stamper::{Earthwork, Stamper};

/// Shapers whose cell sizes differ by no more than this can share a ground, in metres.
const SCALE_TOLERANCE: f32 = 1e-4;

/// Identifies a shaper, which in the engine is a `SplineTerrain`.
pub type ShaperKey = u64;

/// What has happened to a ground since a shaper last asked.
#[derive(Default)]
pub struct Changes {
    /// The tiles whose shaped ground differs.
    pub tiles: Tiles,
    /// The user's own ground may differ, though no tile is listed.
    pub is_own_unknown: bool,
    /// The user's own ground differs, so what is draped on it must look again.
    pub has_new_own: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty() && !self.is_own_unknown
    }
}

struct Shaper {
    /// In the grid's space. None until it has given any.
    works: Option<Vec<Earthwork>>,
    changes: Changes,
}

/// Every call must be given the same terrain, until `move_to_new_images` names another.
#[derive(Default)]
pub struct Stamps {
    stamper: Stamper,
    /// Empty if the stamps go into a copy.
    covered: Covered,
    shapers: BTreeMap<ShaperKey, Shaper>,
    /// The tiles that the next stamp must shape.
    stale: Tiles,
    /// The terrain's own tools are at work, so it shows no stamps.
    is_lifted: bool,
}

impl Stamps {
    /// Does nothing to a shaper that has joined already.
    pub fn join(&mut self, key: ShaperKey) {
        let changes = Changes { is_own_unknown: true, has_new_own: true, ..Changes::default() };
        self.shapers.entry(key).or_insert(Shaper { works: None, changes });
    }

    /// The next stamp takes the shaper's stamps away.
    pub fn leave(&mut self, key: ShaperKey, grid: Grid) {
        // Removing works cannot exceed a limit.
        _ = self.set_works(key, grid, Vec::new());
        self.shapers.remove(&key);
    }

    pub fn has_works_of(&self, key: ShaperKey) -> bool {
        self.shapers.get(&key).is_some_and(|shaper| shaper.works.is_some())
    }

    pub fn has_beds(&self) -> bool {
        !self.stamper.is_empty()
    }

    /// One shaper's beds alone. None if it has given no works.
    pub fn beds_of(&self, key: ShaperKey) -> Option<Stamper> {
        Stamper::with_works(self.stamper.grid()?, self.shapers.get(&key)?.works.as_ref()?).ok()
    }

    /// The grid to place works on. It keeps the scale of the last beds if only rounding has changed that, so that turning a
    /// terrain together with its roads leaves every bed as it is.
    pub fn steady_grid(&self, grid: Grid) -> Grid {
        grid.steadied(self.stamper.grid())
    }

    /// `grid` is that of the shaper's own target. If it fails, the old works stay.
    pub fn set_works(&mut self, key: ShaperKey, mut grid: Grid, works: Vec<Earthwork>) -> Result<()> {
        let others = self.shapers.iter().filter(|(other, _)| **other != key);
        let others: Vec<&Earthwork> = others.filter_map(|(_, other)| other.works.as_ref()).flatten().collect();
        if !others.is_empty()
            && let Some(theirs) = self.stamper.grid()
        {
            if works.is_empty() {
                grid = theirs;
            } else if theirs.scale.abs_diff_eq(grid.scale, SCALE_TOLERANCE) {
                grid.scale = theirs.scale;
            } else {
                return Err(Problem::new(
                    "The target shares its data with a terrain of another scale, so it is not shaped. Give it data of its own.",
                ));
            }
        }
        self.stale.extend(self.stamper.lay(grid, others.into_iter().chain(&works))?);
        if let Some(shaper) = self.shapers.get_mut(&key) {
            shaper.works = Some(works);
        }
        Ok(())
    }

    /// Notes the user's edits to a terrain that holds no stamps, by comparing it with how it was.
    pub fn find_edits(&mut self, old: &dyn TerrainAdapter, new: &dyn TerrainAdapter) {
        let edited = differing_tiles(old, new);
        for Shaper { changes, .. } in self.shapers.values_mut() {
            changes.has_new_own |= !edited.is_empty();
            changes.tiles.extend(&edited);
        }
        self.stale.extend(edited);
    }

    /// The user may have written anywhere to a terrain that is stamped in place.
    pub fn expect_edits(&mut self) {
        self.stale.extend(self.covered.tiles());
        self.stale.extend(self.stamper.tiles());
        for Shaper { changes, .. } in self.shapers.values_mut() {
            changes.is_own_unknown = true;
            changes.has_new_own = true;
        }
    }

    /// The old images get the user's ground back, since a terrain's undo may bring them back in their turn.
    pub fn move_to_new_images(&mut self, old: &mut dyn TerrainAdapterMut, new: &mut dyn TerrainAdapterMut) {
        let mut covered = std::mem::take(&mut self.covered);
        covered.clone().uncover(old, TileBox::EVERYWHERE);
        // Terrain3D copies its regions, stamps and all, to give them another size.
        if covered.lies_under(new) {
            covered.uncover(new, TileBox::EVERYWHERE);
        }
        // Beds are cut off at the terrain's edges, and those may have moved.
        let works = self.shapers.values().filter_map(|shaper| shaper.works.as_ref()).flatten();
        if self.stamper.lay(new.grid(), works).is_err() {
            self.stamper = Stamper::default();
        }
        self.expect_edits();
    }

    /// The terrain's own undo has written these tiles whole, with no stamp.
    pub fn forget(&mut self, map: Map, within: TileBox) {
        self.covered.forget(map, within);
    }

    /// Shapes the tiles that need it, over the user's own ground.
    pub fn stamp_in_place(&mut self, terrain: &mut dyn TerrainAdapterMut, workers: &Workers) {
        let stale = self.take_stale();
        let changed = self.covered.stamp(terrain, &self.stamper, &stale, workers);
        self.note_changed(&changed);
    }

    /// Shapes the tiles that need it, in a copy of the user's own ground. Returns those that it has changed.
    pub fn stamp_copy(
        &mut self,
        own: &dyn TerrainAdapter,
        copy: &mut dyn TerrainAdapterMut,
        workers: &Workers,
    ) -> Tiles {
        let stale = self.take_stale();
        let changed = self.stamper.stamp_copy(own, copy, &stale, workers);
        self.note_changed(&changed);
        changed
    }

    /// While the stamps are lifted, the stale tiles wait.
    fn take_stale(&mut self) -> Tiles {
        if self.is_lifted { Tiles::default() } else { std::mem::take(&mut self.stale) }
    }

    fn note_changed(&mut self, tiles: &Tiles) {
        for shaper in self.shapers.values_mut() {
            shaper.changes.tiles.extend(tiles);
        }
    }

    /// The terrain as it would be with no stamps.
    pub fn beneath<'a>(&'a self, terrain: &'a dyn TerrainAdapterMut) -> impl TerrainAdapter {
        self.covered.beneath(terrain)
    }

    /// Leaves the user's own ground in the terrain's images, until the next stamp.
    pub fn uncover(&mut self, terrain: &mut dyn TerrainAdapterMut) {
        std::mem::take(&mut self.covered).uncover(terrain, TileBox::EVERYWHERE);
        self.stale.extend(self.stamper.tiles());
    }

    /// As `uncover`, for some tiles. The terrain may keep what is written, or go back to a copy that it had taken.
    pub fn uncover_for_save(&mut self, terrain: &mut dyn TerrainAdapterMut, within: TileBox) {
        self.covered.uncover(terrain, within);
        self.stale.extend(self.covered.tiles().into_iter().filter(|&tile| within.contains(tile)));
    }

    /// Nothing is stamped until `end_lift`, so the terrain's brushes see, change and copy the user's own ground alone.
    pub fn lift(&mut self, terrain: &mut dyn TerrainAdapterMut) {
        self.uncover(terrain);
        self.is_lifted = true;
    }

    pub fn end_lift(&mut self) {
        self.is_lifted = false;
    }

    pub fn is_lifted(&self) -> bool {
        self.is_lifted
    }

    pub fn has_changes(&self, key: ShaperKey) -> bool {
        self.shapers.get(&key).is_some_and(|shaper| !shaper.changes.is_empty())
    }

    /// Whether the user's own ground differs since the shaper last took its changes.
    pub fn has_new_own(&self, key: ShaperKey) -> bool {
        self.shapers.get(&key).is_some_and(|shaper| shaper.changes.has_new_own)
    }

    pub fn take_changes(&mut self, key: ShaperKey) -> Changes {
        self.shapers.get_mut(&key).map(|shaper| std::mem::take(&mut shaper.changes)).unwrap_or_default()
    }
}
