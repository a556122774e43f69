//! Takes stamps out of a terrain for a while, and puts them back with all that the user has done on top of them.

use glam::IVec2;

use super::{Covered, CoveredTile};
use crate::field::{FieldMut, Plant, TileBox};

pub struct Lifted {
    /// With the roles swapped: its own cells are those from before the lift.
    cells: Covered,
    plants: Vec<LiftedPlants>,
}

struct LiftedPlants {
    tile: IVec2,
    before: Vec<Plant>,
    after: Vec<Plant>,
}

impl Lifted {
    pub fn new(field: &mut dyn FieldMut, covered: &Covered) -> Self {
        let cells_before: Vec<_> =
            covered.tiles.keys().map(|&(map, tile)| (map, tile, field.read(map, tile))).collect();
        let plants_before: Vec<_> = covered.tiles().into_iter().map(|tile| (tile, field.plants(tile))).collect();
        covered.clone().uncover(field, TileBox::EVERYWHERE);

        let mut cells = Covered::default();
        for (map, tile, before) in cells_before {
            if let (Some(own), Some(stamped)) = (before, field.read(map, tile)) {
                cells.tiles.insert((map, tile), Box::new(CoveredTile { own, stamped }));
            }
        }
        let plants =
            plants_before.into_iter().map(|(tile, before)| LiftedPlants { tile, before, after: field.plants(tile) });
        Self { cells, plants: plants.filter(|plants| plants.before != plants.after).collect() }
    }

    /// What has been written since the lift stays.
    pub fn put_back(self, field: &mut dyn FieldMut) {
        for &(map, tile) in self.cells.tiles.keys() {
            if let Some(cells) = self.cells.own(field, map, tile) {
                field.write(map, tile, &cells);
            }
        }
        for LiftedPlants { tile, before, after } in self.plants {
            if field.plants(tile) == after {
                field.set_plants(tile, &before);
            }
        }
    }
}
