//! Holds the beds of the splines on a terrain, and shapes tiles to them. Only the tiles near a bed that was added or
//! removed need shaping again.

mod areas;
mod junctions;
pub mod strips;

use std::sync::Arc;

use glam::{Affine3A, IVec2};
use rustc_hash::FxHashMap;
use splineworks_mesh::{Cache, Fingerprint, Workers};
use splineworks_path::{Problem, Result};
use splineworks_roads::Junctions;
use strips::Strip;

use crate::adapter::{
    AREA, Cells, Grid, HEIGHTS, TerrainAdapter, TerrainAdapterMut, Tiles, Treatment, between, write_if_different,
};
use crate::bed::Bed;
use crate::shaping::{self, Shaped};

/// The most that all beds may cost, by [`Bed::cost`]: about 250 km of road on cells of a metre.
const MAX_BUDGET: f64 = 2e7;
/// A small terrain has a smaller budget, since more beds could only lie in a heap, where no slope can be culled.
const BUDGET_PER_TILE: f64 = 2000.0;
const MIN_BUDGET: f64 = 1.5e6;
/// With this many tiles, threads are worth waking.
const MANY_TILES: usize = 32;
/// Tiles are read, shaped and written this many at a time, so that they are still in the processor's cache.
const BATCH: usize = 512;

/// Something that shapes the ground.
pub enum Earthwork {
    Strip(Strip),
    /// With the transform from the junctions' space to the grid's.
    Junctions(Junctions, Affine3A),
}

#[derive(Default)]
pub struct Stamper {
    grid: Option<Grid>,
    /// The beds that were made from each segment or junction.
    sources: Cache<Arc<[Fingerprint]>>,
    beds: Cache<Arc<Bed>>,
}

/// Gathers the beds of a new stamp, reusing those of the last stamp where their inputs are unchanged.
pub(super) struct StampCache<'a> {
    pub grid: Grid,
    old: &'a Stamper,
    new: Stamper,
    /// The beds so far of the source that is being laid.
    added: Vec<Fingerprint>,
    /// How much more cost this terrain can take.
    budget: f64,
}

impl StampCache<'_> {
    /// Lays the beds of one segment or junction. `add_all` is called only if the last stamp had no such source.
    pub fn lay(&mut self, source: Fingerprint, add_all: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let old = self.old;
        match old.sources.get(source) {
            Some(beds) => {
                for &bed in beds.iter() {
                    self.keep(bed, old.beds.get(bed).expect("a source's beds are kept with it").clone())?;
                }
            }
            None => add_all(self)?,
        }
        self.new.sources.insert(source, self.added.drain(..).collect());
        Ok(())
    }

    /// `make` is called only if the last stamp had no such bed.
    pub fn add(&mut self, fingerprint: Fingerprint, make: impl FnOnce(&Grid) -> Bed) -> Result<()> {
        let bed = self.old.beds.get(fingerprint).cloned().unwrap_or_else(|| Arc::new(make(&self.grid)));
        self.keep(fingerprint, bed)
    }

    fn keep(&mut self, fingerprint: Fingerprint, bed: Arc<Bed>) -> Result<()> {
        let cost = bed.cost(&self.grid);
        self.budget -= cost;
        if self.budget < 0.0 {
            return Err(Problem::new(
                "The ground layers reach too many cells, so nothing is written. Lower their slope_reach, or use larger cells.",
            ));
        }
        if cost > 0.0 {
            self.added.push(fingerprint);
            self.new.beds.insert(fingerprint, bed);
        }
        Ok(())
    }
}

/// Where a stamper finds the user's own ground, and puts the shaped ground.
pub(super) trait Canvas {
    fn own_heights(&self, tile: IVec2) -> Option<Cells>;

    /// Whether the terrain has paint or foliage. If not, treatments need not be worked out.
    fn has_paint(&self) -> bool;

    /// Writes a tile, and returns whether it changed. `stamp` is None where no bed reaches the tile.
    fn show(&mut self, tile: IVec2, own_heights: &Cells, stamp: Option<&Stamp>) -> bool;
}

/// What the beds make of one tile.
pub(super) struct Stamp {
    /// In the terrain's units.
    heights: Cells,
    pub treatments: [Treatment; AREA],
}

impl Stamp {
    /// A vertex that has not moved keeps its exact bits, and so does a hole that the user made.
    fn new(own: &Cells, shaped: &Shaped, scale: f32) -> Self {
        let heights = std::array::from_fn(|index| {
            let old = f32::from_bits(own[index]);
            let new = shaped.heights[index] / scale;
            if shaped.heights[index] == old * scale || !(old + new).is_finite() { own[index] } else { new.to_bits() }
        });
        Self { heights, treatments: shaped.treatments }
    }

    /// The heights to write, including the holes if the terrain keeps those in its height map.
    pub fn heights_for(&self, terrain: &dyn TerrainAdapterMut) -> Cells {
        let mut heights = self.heights;
        for (height, &treatment) in heights.iter_mut().zip(&self.treatments) {
            if treatment.is_hole {
                *height = terrain.treat(HEIGHTS, *height, treatment);
            }
        }
        heights
    }
}

/// Leaves the user's ground as it is, and shapes a copy of its heights.
struct OnCopy<'a> {
    own: &'a dyn TerrainAdapter,
    copy: &'a mut dyn TerrainAdapterMut,
}

impl Canvas for OnCopy<'_> {
    fn own_heights(&self, tile: IVec2) -> Option<Cells> {
        self.own.read(HEIGHTS, tile)
    }

    fn has_paint(&self) -> bool {
        false
    }

    fn show(&mut self, tile: IVec2, own_heights: &Cells, stamp: Option<&Stamp>) -> bool {
        let heights = stamp.map_or(*own_heights, |stamp| stamp.heights_for(self.copy));
        write_if_different(self.copy, HEIGHTS, tile, &heights)
    }
}

struct TileBeds<'a> {
    tile: IVec2,
    beds: Vec<&'a Bed>,
}

impl Stamper {
    pub fn with_works(grid: Grid, works: &[Earthwork]) -> Result<Self> {
        let mut stamper = Self::default();
        stamper.lay(grid, works)?;
        Ok(stamper)
    }

    /// Replaces the beds with those of `works`, and returns the tiles that need shaping again. On failure, the old
    /// beds are kept.
    pub fn lay<'a>(&mut self, grid: Grid, works: impl IntoIterator<Item = &'a Earthwork>) -> Result<Tiles> {
        let nothing = Self::default();
        let reusable = if self.grid.is_some_and(|old| old.has_same_cells(&grid)) { &*self } else { &nothing };
        let tiles = (grid.ends[1] - grid.ends[0]).as_dvec2().element_product() / AREA as f64;
        let budget = (tiles * BUDGET_PER_TILE).clamp(MIN_BUDGET, MAX_BUDGET);
        let new = Self { grid: Some(grid), ..Self::default() };
        let mut cache = StampCache { grid, old: reusable, new, added: Vec::new(), budget };
        for work in works {
            match work {
                Earthwork::Strip(strip) => strip.lay(&mut cache)?,
                Earthwork::Junctions(all, to_grid) => {
                    for (id, junction) in all.0.iter() {
                        junctions::lay(*id, junction, *to_grid, &mut cache)?;
                    }
                }
            }
        }
        let new = cache.new;
        let is_kept = |fingerprint| reusable.beds.has(fingerprint) && new.beds.has(fingerprint);
        let added_or_removed =
            self.beds.iter().chain(new.beds.iter()).filter(|(fingerprint, _)| !is_kept(*fingerprint));
        let stale = added_or_removed.flat_map(|(_, bed)| between(bed.tiles)).collect();
        *self = new;
        Ok(stale)
    }

    /// The grid that the beds were laid on.
    pub fn grid(&self) -> Option<Grid> {
        self.grid
    }

    pub fn is_empty(&self) -> bool {
        self.beds.is_empty()
    }

    /// Every tile that a bed reaches.
    pub fn tiles(&self) -> Tiles {
        self.beds.iter().flat_map(|(_, bed)| between(bed.tiles)).collect()
    }

    /// Shapes some tiles of a copy of the user's ground. Returns those that have changed.
    pub fn stamp_copy(
        &self,
        own: &dyn TerrainAdapter,
        copy: &mut dyn TerrainAdapterMut,
        tiles: &Tiles,
        workers: &Workers,
    ) -> Tiles {
        self.stamp(&own.grid(), &mut OnCopy { own, copy }, tiles, workers)
    }

    /// Returns those of the tiles that have changed.
    pub(super) fn stamp(&self, grid: &Grid, canvas: &mut dyn Canvas, tiles: &Tiles, workers: &Workers) -> Tiles {
        let grid = self.grid.as_ref().unwrap_or(grid);
        let has_paint = canvas.has_paint();
        let mut changed = Tiles::default();
        for batch in self.beds_by_tile(tiles).chunks(BATCH) {
            let jobs = batch
                .iter()
                .filter_map(|TileBeds { tile, beds }| Some((*tile, beds, Box::new(canvas.own_heights(*tile)?))));
            let stamps = workers.map(jobs.collect(), batch.len() > MANY_TILES, |(tile, beds, own)| {
                let metres = own.map(|height| f32::from_bits(height) * grid.scale.y);
                let shaped = shaping::shape(grid, tile, &metres, beds, has_paint);
                (tile, shaped.map(|shaped| Box::new(Stamp::new(&own, &shaped, grid.scale.y))), own)
            });
            for (tile, stamp, own) in stamps {
                if canvas.show(tile, &own, stamp.as_deref()) {
                    changed.insert(tile);
                }
            }
        }
        changed
    }

    /// Each tile with the beds that reach it, row by row.
    fn beds_by_tile(&self, tiles: &Tiles) -> Vec<TileBeds<'_>> {
        let first = tiles.iter().copied().fold(IVec2::MAX, IVec2::min);
        let last = tiles.iter().copied().fold(IVec2::MIN, IVec2::max);
        let overlap = |bed: &Bed| between([bed.tiles[0].max(first), bed.tiles[1].min(last)]);
        let mut beds: Vec<_> = self.beds.iter().filter(|(_, bed)| overlap(bed).next().is_some()).collect();
        // Where two beds tie, the same one must win each time.
        beds.sort_unstable_by_key(|(fingerprint, _)| *fingerprint);

        let mut by_tile: FxHashMap<IVec2, Vec<&Bed>> = tiles.iter().map(|&tile| (tile, Vec::new())).collect();
        for (_, bed) in beds {
            for tile in overlap(bed) {
                if let Some(near) = by_tile.get_mut(&tile) {
                    near.push(bed);
                }
            }
        }
        let mut rows: Vec<_> = by_tile.into_iter().map(|(tile, beds)| TileBeds { tile, beds }).collect();
        rows.sort_unstable_by_key(|TileBeds { tile, .. }| (tile.y, tile.x));
        rows
    }
}
