//! Foliage that is placed plant by plant. A plant rises and falls with the ground, and is set aside under a bed.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::Covered;
use crate::adapter::{AREA, Grid, HEIGHTS, Plant, TILE, TerrainAdapterMut, Treatment};
use crate::heights::blend;

/// A plant that a stamp has moved or cleared. Scenes saved by 0.2.0 hold this layout.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MovedPlant {
    /// As the user put it.
    own: Plant,
    /// The height that it was moved to, or NaN if it was cleared.
    stamped_height: f32,
}

impl MovedPlant {
    fn is_cleared(&self) -> bool {
        self.stamped_height.is_nan()
    }
}

impl Covered {
    /// How far the stamps have raised the ground.
    fn rise(&self, place: Vec2) -> f32 {
        blend(place, false, |vertex| {
            let Some(tile) = self.tiles.get(&(HEIGHTS, Grid::tile_of(vertex))) else { return 0.0 };
            let index = Grid::index_of(vertex);
            let rise = f32::from_bits(tile.stamped[index]) - f32::from_bits(tile.own[index]);
            if rise.is_finite() { rise } else { 0.0 }
        })
    }

    /// A tile's plants as they would stand with no stamps. Must be called before the ground is stamped again.
    pub(super) fn own_plants(&self, terrain: &dyn TerrainAdapterMut, tile: IVec2) -> Vec<Plant> {
        let moved = self.plants.get(&tile).map_or(&[][..], Vec::as_slice);
        let mut unmatched: FxHashMap<_, Vec<&MovedPlant>> = FxHashMap::default();
        for plant in moved {
            unmatched.entry(&plant.own.rest).or_default().push(plant);
        }

        let mut own = Vec::new();
        for plant in terrain.plants(tile) {
            let matched = unmatched.get_mut(&plant.rest).and_then(Vec::pop);
            own.push(match matched {
                Some(moved) if plant.height == moved.stamped_height || plant.height == moved.own.height => moved.own,
                Some(moved) if moved.is_cleared() => moved.own,
                // A script has put this plant on the stamped ground, so it keeps its height above the ground.
                _ => Plant { height: plant.height - self.rise(plant.place), ..plant },
            });
        }
        // Cleared plants come back. A plant that was left standing and is now missing was erased by the user.
        for plant in moved.iter().filter(|plant| plant.is_cleared()) {
            let matched = unmatched.get_mut(&plant.own.rest).and_then(Vec::pop);
            if matched.is_some() {
                own.push(plant.own);
            }
        }
        own
    }

    /// Stands a tile's plants on the stamped ground. True if any has changed.
    pub(super) fn replant(
        &mut self,
        terrain: &mut dyn TerrainAdapterMut,
        tile: IVec2,
        own: Vec<Plant>,
        treatments: &[Treatment; AREA],
    ) -> bool {
        let first = tile * TILE as i32;
        let mut standing = Vec::new();
        let mut moved = Vec::new();
        for own in own {
            let nearest =
                treatments[Grid::index_of(own.place.round().as_ivec2().clamp(first, first + TILE as i32 - 1))];
            let is_cleared = nearest.is_cleared || nearest.is_hole;
            let height = if is_cleared { f32::NAN } else { own.height + self.rise(own.place) };
            if !is_cleared {
                standing.push(Plant { height, ..own });
            }
            if height != own.height {
                moved.push(MovedPlant { own, stamped_height: height });
            }
        }
        if !moved.is_empty() {
            self.plants.insert(tile, moved);
        }
        set_plants_if_different(terrain, tile, &standing)
    }

    /// Puts a tile's plants where the user put them, and notes that they are there.
    pub(super) fn uncover_plants(&mut self, terrain: &mut dyn TerrainAdapterMut, tile: IVec2) {
        let own = self.own_plants(terrain, tile);
        set_plants_if_different(terrain, tile, &own);
        self.plants.insert(tile, own.into_iter().map(|own| MovedPlant { own, stamped_height: own.height }).collect());
    }
}

fn set_plants_if_different(terrain: &mut dyn TerrainAdapterMut, tile: IVec2, plants: &[Plant]) -> bool {
    let differs = terrain.plants(tile) != plants;
    if differs {
        terrain.set_plants(tile, plants);
    }
    differs
}
