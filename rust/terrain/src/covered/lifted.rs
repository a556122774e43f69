//! Takes stamps out of a terrain for a while, and puts them back with all that the user has done on top of them.

use glam::IVec2;

use super::{Covered, CoveredTile};
use crate::adapter::{Plant, TerrainAdapterMut, TileBox};

pub struct Lifted {
    /// The roles are swapped: `own` is what the terrain held before the lift, and `stamped` is what the lift wrote.
    cells: Covered,
    plants: Vec<LiftedPlants>,
}

struct LiftedPlants {
    tile: IVec2,
    before: Vec<Plant>,
    after: Vec<Plant>,
}

impl Lifted {
    pub fn new(terrain: &mut dyn TerrainAdapterMut, covered: &Covered) -> Self {
        let cells_before: Vec<_> =
            covered.tiles.keys().map(|&(map, tile)| (map, tile, terrain.read(map, tile))).collect();
        let plants_before: Vec<_> = covered.tiles().into_iter().map(|tile| (tile, terrain.plants(tile))).collect();
        covered.clone().uncover(terrain, TileBox::EVERYWHERE);

        let mut cells = Covered::default();
        for (map, tile, before) in cells_before {
            if let (Some(own), Some(stamped)) = (before, terrain.read(map, tile)) {
                cells.tiles.insert((map, tile), Box::new(CoveredTile { own, stamped }));
            }
        }
        let plants =
            plants_before.into_iter().map(|(tile, before)| LiftedPlants { tile, before, after: terrain.plants(tile) });
        Self { cells, plants: plants.filter(|plants| plants.before != plants.after).collect() }
    }

    /// Restores the stamps, except where something else has been written since the lift.
    pub fn put_back(self, terrain: &mut dyn TerrainAdapterMut) {
        for &(map, tile) in self.cells.tiles.keys() {
            if let Some(cells) = self.cells.own(terrain, map, tile) {
                terrain.write(map, tile, &cells);
            }
        }
        for LiftedPlants { tile, before, after } in self.plants {
            if terrain.plants(tile) == after {
                terrain.set_plants(tile, &before);
            }
        }
    }
}
