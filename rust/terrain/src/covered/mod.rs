//! Stamps in place, for a terrain that draws from the same images that it saves, and keeps the user's own ground.
//!
//! One rule tells stamps from the user's edits. A cell that still holds what was stamped has the user's own value
//! beneath it. Any other value was written by the user, and is their ground as it stands.

pub mod lifted;
mod plants;
pub mod stored_base;

use glam::IVec2;
use plants::MovedPlant;
use rustc_hash::FxHashMap;
use splineworks_mesh::Workers;

use crate::adapter::{
    AREA, Cells, Grid, HEIGHTS, Map, TerrainAdapter, TerrainAdapterMut, TileBox, Tiles, Treatment, write_if_different,
};
use crate::stamper::{Canvas, Stamp, Stamper};

/// One tile of one map that a stamp has changed.
#[derive(Clone)]
struct CoveredTile {
    own: Cells,
    stamped: Cells,
}

/// The user's own ground, wherever a stamp covers it.
#[derive(Clone, Default)]
pub struct Covered {
    tiles: FxHashMap<(Map, IVec2), Box<CoveredTile>>,
    plants: FxHashMap<IVec2, Vec<MovedPlant>>,
}

impl Covered {
    /// The tiles that may hold a stamp.
    pub fn tiles(&self) -> Tiles {
        self.tiles.keys().map(|&(_, tile)| tile).chain(self.plants.keys().copied()).collect()
    }

    /// The terrain as it would be with no stamps.
    pub fn beneath<'a>(&'a self, terrain: &'a dyn TerrainAdapterMut) -> impl TerrainAdapter {
        Beneath { covered: self, terrain }
    }

    /// Shapes some tiles of the terrain itself. Returns those that have changed.
    pub fn stamp(
        &mut self,
        terrain: &mut dyn TerrainAdapterMut,
        stamper: &Stamper,
        tiles: &Tiles,
        workers: &Workers,
    ) -> Tiles {
        let own_plants: Vec<_> = tiles.iter().map(|&tile| (tile, self.own_plants(terrain, tile))).collect();
        let planted = own_plants.iter().filter(|(_, plants)| !plants.is_empty());
        let treatments = planted.map(|&(tile, _)| (tile, [Treatment::default(); AREA])).collect();

        let grid = terrain.grid();
        let mut canvas = InPlace { paint_maps: terrain.paint_maps(), covered: self, terrain, treatments };
        let mut changed = stamper.stamp(&grid, &mut canvas, tiles, workers);

        // A plant stands between vertices that may be in the next tile, so all the ground moves first.
        let treatments = canvas.treatments;
        for (tile, plants) in own_plants {
            self.plants.remove(&tile);
            let Some(treatments) = treatments.get(&tile) else { continue };
            if self.replant(terrain, tile, plants, treatments) {
                changed.insert(tile);
            }
        }
        changed
    }

    /// Writes the user's own ground over the stamps. The stamps are not forgotten, so it does not matter whether the
    /// terrain keeps what is written, or goes back to a copy that it had taken.
    pub fn uncover(&mut self, terrain: &mut dyn TerrainAdapterMut, within: TileBox) {
        for tile in self.tiles().into_iter().filter(|&tile| within.contains(tile)) {
            self.uncover_plants(terrain, tile);
        }
        for &(map, tile) in self.tiles.keys().filter(|(_, tile)| within.contains(*tile)) {
            if let Some(own) = self.own(terrain, map, tile) {
                write_if_different(terrain, map, tile, &own);
            }
        }
    }

    /// Forgets the stamps on tiles that have been overwritten whole with the user's own ground, as by an undo.
    pub fn forget(&mut self, map: Map, within: TileBox) {
        self.tiles.retain(|&(its_map, tile), _| its_map != map || !within.contains(tile));
    }

    /// Whether a terrain is a copy of the stamped one: some tile of its heights is, to the bit, what was stamped.
    pub fn lies_under(&self, terrain: &dyn TerrainAdapterMut) -> bool {
        self.tiles.iter().any(|(&(map, tile), covered)| {
            map == HEIGHTS && terrain.read(map, tile) == Some(terrain.as_stored(map, tile, &covered.stamped))
        })
    }

    /// The user's own cells of one tile, by the module's rule, applied to each bit field separately.
    fn own(&self, terrain: &dyn TerrainAdapterMut, map: Map, tile: IVec2) -> Option<Cells> {
        let now = terrain.read(map, tile)?;
        let Some(covered) = self.tiles.get(&(map, tile)) else { return Some(now) };
        let stamped = terrain.as_stored(map, tile, &covered.stamped);
        let bit_fields = terrain.bit_fields(map);
        Some(std::array::from_fn(|index| {
            let changes = now[index] ^ stamped[index];
            let rewritten = bit_fields.iter().filter(|&bits| changes & bits != 0).fold(0, |all, bits| all | bits);
            (covered.own[index] & !rewritten) | (now[index] & rewritten)
        }))
    }
}

struct Beneath<'a> {
    covered: &'a Covered,
    terrain: &'a dyn TerrainAdapterMut,
}

impl TerrainAdapter for Beneath<'_> {
    fn grid(&self) -> Grid {
        self.terrain.grid()
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        self.covered.own(self.terrain, map, tile)
    }

    fn hole_bit(&self) -> Option<(Map, u32)> {
        self.terrain.hole_bit()
    }

    fn has_fixed_diagonals(&self) -> bool {
        self.terrain.has_fixed_diagonals()
    }
}

/// Writes stamps over the user's ground, and records what they cover.
struct InPlace<'a> {
    covered: &'a mut Covered,
    terrain: &'a mut dyn TerrainAdapterMut,
    paint_maps: Vec<Map>,
    /// For each tile that has plants.
    treatments: FxHashMap<IVec2, [Treatment; AREA]>,
}

impl InPlace<'_> {
    /// True if the tile has changed.
    fn cover(&mut self, map: Map, tile: IVec2, own: Cells, stamped: Cells) -> bool {
        if own == stamped {
            self.covered.tiles.remove(&(map, tile));
        } else {
            self.covered.tiles.insert((map, tile), Box::new(CoveredTile { own, stamped }));
        }
        write_if_different(self.terrain, map, tile, &stamped)
    }

    /// True if the tile has changed.
    fn paint(&mut self, map: Map, tile: IVec2, treatments: Option<&[Treatment; AREA]>) -> bool {
        if treatments.is_none() && !self.covered.tiles.contains_key(&(map, tile)) {
            return false;
        }
        let Some(own) = self.covered.own(self.terrain, map, tile) else { return false };
        let painted = match treatments {
            Some(treatments) => std::array::from_fn(|index| self.terrain.treat(map, own[index], treatments[index])),
            None => own,
        };
        self.cover(map, tile, own, painted)
    }
}

impl Canvas for InPlace<'_> {
    fn own_heights(&self, tile: IVec2) -> Option<Cells> {
        self.covered.own(self.terrain, HEIGHTS, tile)
    }

    fn has_paint(&self) -> bool {
        !self.paint_maps.is_empty()
    }

    fn show(&mut self, tile: IVec2, own_heights: &Cells, stamp: Option<&Stamp>) -> bool {
        let heights = stamp.map_or(*own_heights, |stamp| stamp.heights_for(self.terrain));
        let mut has_changed = self.cover(HEIGHTS, tile, *own_heights, heights);
        let treatments = stamp.map(|stamp| &stamp.treatments).filter(|all| **all != [Treatment::default(); AREA]);
        for map in self.paint_maps.clone() {
            has_changed |= self.paint(map, tile, treatments);
        }
        if let (Some(kept), Some(treatments)) = (self.treatments.get_mut(&tile), treatments) {
            *kept = *treatments;
        }
        has_changed
    }
}
