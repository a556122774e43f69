//! Keeps a terrain in step with the splines on it. Only the tiles near a bed that has come or gone are shaped again.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use glam::{Affine3A, IVec2, Vec2, Vec3Swizzles};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::base::Base;
use super::bed::Bed;
use super::field::{AREA, Cells, Field, Grid, HEIGHTS, Map, TILE, Treatment, between};
use super::junctions;
use super::shaping::{self, Shaped};
use super::strips::Strip;
use crate::problem::{Problem, Result};
use crate::random::mix;
use crate::town::Junctions;
use crate::workers::Workers;

/// About 250 km of road on cells of a metre.
const MAX_COST: f64 = 2e7;
/// A small terrain takes less, since more could only lie in a heap, where no slope can be skipped.
const COST_OF_A_TILE: f64 = 2000.0;
const LEAST_COST: f64 = 1.5e6;
/// With this many tiles, threads are worth waking.
const MANY_TILES: usize = 32;
/// Tiles are read, shaped and written this many at a time, so that they are still in the processor's cache.
const BATCH: usize = 512;

/// Something that shapes the ground.
pub enum Work {
    Strip(Strip),
    /// With the transform from their space to the world.
    Junctions(Junctions, Affine3A),
}

/// The beds that were made from one part of a work.
#[derive(Clone)]
struct Source {
    /// Its address is in the key, so nothing else may be given that.
    _kept_alive: Arc<dyn Any>,
    beds: Arc<[u64]>,
}

#[derive(Default)]
pub struct Stamper {
    grid: Option<Grid>,
    sources: FxHashMap<u64, Source>,
    /// By their fingerprints.
    beds: FxHashMap<u64, Arc<Bed>>,
}

/// Gathers the beds of a stamp, taking what it can from the last.
pub(super) struct Yard<'a> {
    pub grid: Grid,
    old: &'a Stamper,
    new: Stamper,
    /// Those of the source that is being laid.
    added: Vec<u64>,
    /// What is left of the cost that this terrain may take.
    allowance: f64,
}

impl Yard<'_> {
    /// `add_all` is called only if the last stamp had no source with this key.
    pub fn lay(
        &mut self,
        key: impl Hash,
        owner: Arc<dyn Any>,
        add_all: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (key, old) = (mix([FxBuildHasher.hash_one(key)]), self.old);
        match old.sources.get(&key) {
            Some(source) => source.beds.iter().try_for_each(|bed| self.keep(*bed, old.beds[bed].clone()))?,
            None => add_all(self)?,
        }
        self.new.sources.insert(key, Source { _kept_alive: owner, beds: self.added.drain(..).collect() });
        Ok(())
    }

    /// `make` is called only if the last stamp had no such bed.
    pub fn add(&mut self, fingerprint: u64, make: impl FnOnce(&Grid) -> Bed) -> Result<()> {
        let bed = self.old.beds.get(&fingerprint).cloned().unwrap_or_else(|| Arc::new(make(&self.grid)));
        self.keep(fingerprint, bed)
    }

    fn keep(&mut self, fingerprint: u64, bed: Arc<Bed>) -> Result<()> {
        let cost = bed.cost(&self.grid);
        self.allowance -= cost;
        if self.allowance < 0.0 {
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

impl Stamper {
    /// With no works, it gives the base back. `looks_everywhere` finds what the user has sculpted since the last stamp.
    /// Returns the world's X and Z round all that has changed. If it fails, nothing has.
    pub fn update(
        &mut self,
        field: &mut dyn Field,
        base: &mut Base,
        works: &[Work],
        looks_everywhere: bool,
        workers: &Workers,
    ) -> Result<Option<[Vec2; 2]>> {
        let (grid, nothing) = (field.grid(), Self::default());
        let old = if self.grid == Some(grid) { &*self } else { &nothing };
        let tiles = (grid.ends[1] - grid.ends[0]).as_dvec2().element_product() / AREA as f64;
        let allowance = (tiles * COST_OF_A_TILE).clamp(LEAST_COST, MAX_COST);
        let mut yard =
            Yard { grid, old, new: Self { grid: Some(grid), ..Self::default() }, added: Vec::new(), allowance };
        for work in works {
            match work {
                Work::Strip(strip) => strip.lay(&mut yard)?,
                Work::Junctions(all, to_world) => {
                    all.0.iter().try_for_each(|(_, junction)| junctions::lay(junction, *to_world, &mut yard))?
                }
            }
        }
        let new = yard.new;
        let tiles = new.stale_tiles(old, (looks_everywhere || old.grid.is_none()).then_some(base));
        let changed = stamp(field, base, &tiles, workers);
        let corners = changed.into_iter().flat_map(|tile| between([tile, tile + 1]));
        let corners = corners.map(|tile| (tile * TILE as i32).as_vec2() * grid.cell());
        let corners = corners.map(|corner| grid.to_world.transform_point3(corner.extend(0.0).xzy()).xz());
        let margin = grid.cell().length();
        *self = new;
        Ok(corners.map(|at| [at - margin, at + margin]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
    }

    /// Each with the beds that reach it. With a base, they are all that any stamp has reached.
    fn stale_tiles(&self, old: &Self, everything: Option<&Base>) -> Vec<(IVec2, Vec<&Bed>)> {
        let gone = old.beds.iter().filter(|(print, _)| !self.beds.contains_key(print));
        let come = self.beds.iter().filter(|(print, _)| everything.is_some() || !old.beds.contains_key(print));
        let stale = gone.chain(come).flat_map(|(_, bed)| between(bed.tiles));
        let mut tiles: FxHashMap<IVec2, Vec<&Bed>> = FxHashMap::default();
        stale.chain(everything.into_iter().flat_map(Base::tiles)).for_each(|tile| _ = tiles.entry(tile).or_default());

        let [first, last] =
            tiles.keys().fold([IVec2::MAX, IVec2::MIN], |[low, high], &tile| [low.min(tile), high.max(tile)]);
        let overlap = |bed: &Bed| [bed.tiles[0].max(first), bed.tiles[1].min(last)];
        let mut beds: Vec<_> = self.beds.iter().filter(|(_, bed)| between(overlap(bed)).next().is_some()).collect();
        // Where two beds tie, the same one must win each time.
        beds.sort_unstable_by_key(|(print, _)| **print);
        for (_, bed) in beds {
            between(overlap(bed)).for_each(|tile| tiles.get_mut(&tile).into_iter().for_each(|near| near.push(bed)));
        }
        let mut tiles: Vec<_> = tiles.into_iter().collect();
        tiles.sort_unstable_by_key(|(tile, _)| (tile.y, tile.x));
        tiles
    }
}

/// Returns those of the tiles that have changed, or whose base has.
fn stamp(field: &mut dyn Field, base: &mut Base, tiles: &[(IVec2, Vec<&Bed>)], workers: &Workers) -> Vec<IVec2> {
    let (grid, maps, mut changed) = (field.grid(), field.maps(), Vec::new());
    let mut plantings: FxHashMap<_, _> =
        tiles.iter().filter_map(|&(tile, _)| Some((tile, (base.planting(field, tile)?, None)))).collect();
    for batch in tiles.chunks(BATCH) {
        let mut jobs = Vec::with_capacity(batch.len());
        for (tile, beds) in batch {
            let Some(now) = field.read(HEIGHTS, *tile) else { continue };
            jobs.push((*tile, beds, Box::new([now, base.under(field, (HEIGHTS, *tile), &now)])));
        }
        let shaped = workers.map(jobs, batch.len() > MANY_TILES, |(tile, beds, cells)| {
            let metres = cells[1].map(|height| f32::from_bits(height) * grid.scale.y);
            (tile, cells, shaping::shape(&grid, tile, &metres, beds, !maps.is_empty()))
        });
        for (tile, cells, shaped) in shaped {
            let [now, under] = &*cells;
            let shown = shaped.as_ref().map_or(*under, |shaped| heights(field, under, shaped, grid.scale.y));
            let treatments = shaped.as_ref().map(|shaped| &shaped.treatments);
            let mut has_changed = base.stamp(field, (HEIGHTS, tile), [now, under, &shown]);
            maps.iter().for_each(|&map| has_changed |= treat(field, base, (map, tile), treatments));
            changed.extend(has_changed.then_some(tile));
            plantings.entry(tile).and_modify(|planting| planting.1 = treatments.copied());
        }
    }
    for (tile, (planting, treatments)) in plantings {
        changed.extend(base.replant(field, planting, treatments.as_ref()).then_some(tile));
    }
    changed
}

/// In the terrain's units. What has not moved keeps its very bits, and so does a hole of the user's.
fn heights(field: &dyn Field, base: &Cells, Shaped { heights, treatments }: &Shaped, scale: f32) -> Cells {
    let mut cells: Cells = std::array::from_fn(|index| {
        let (own, new) = (f32::from_bits(base[index]), heights[index] / scale);
        if heights[index] == own * scale || !(own + new).is_finite() { base[index] } else { new.to_bits() }
    });
    for (cell, &treatment) in cells.iter_mut().zip(treatments).filter(|(_, treatment)| treatment.is_hole) {
        *cell = field.treat(HEIGHTS, *cell, treatment);
    }
    cells
}

/// True if the tile has changed.
fn treat(field: &mut dyn Field, base: &mut Base, key: (Map, IVec2), treatments: Option<&[Treatment; AREA]>) -> bool {
    let treatments = treatments.filter(|all| **all != [Treatment::default(); AREA]);
    let now = (treatments.is_some() || base.knows(key)).then(|| field.read(key.0, key.1));
    now.flatten().is_some_and(|now| {
        let under = base.under(field, key, &now);
        let shown =
            treatments.map_or(under, |all| std::array::from_fn(|index| field.treat(key.0, under[index], all[index])));
        base.stamp(field, key, [&now, &under, &shown])
    })
}
