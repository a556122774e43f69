//! Foliage that is placed one by one. It rides on the ground as that moves, and is put aside under a bed.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::base::Base;
use super::field::{AREA, Field, Grid, HEIGHTS, TILE, Treatment};
use super::heights::blend;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Plant {
    /// In cells.
    pub place: Vec2,
    /// In the terrain's units.
    pub height: f32,
    /// All else that the terrain knows of it. No two in a tile have the same, unless they are alike.
    pub rest: [u32; 16],
}

/// A plant where the user put it, and the height that it was moved to. That is NaN if it was cleared.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Moved {
    plant: Plant,
    shown: f32,
}

/// The plants of a tile as they stand, and as the user put them.
pub(super) struct Planting {
    tile: IVec2,
    standing: Vec<Plant>,
    own: Vec<Plant>,
}

impl Base {
    /// How far the stamps have moved the ground.
    fn lift(&self, place: Vec2) -> f32 {
        blend(place, false, |vertex| {
            let (record, index) = (self.records.get(&(HEIGHTS, Grid::tile_of(vertex))), Grid::index_of(vertex));
            let lift = record.map(|record| f32::from_bits(record.shown[index]) - f32::from_bits(record.base[index]));
            lift.filter(|lift| lift.is_finite()).unwrap_or(0.0)
        })
    }

    /// To be taken before the ground moves. None if there are no plants.
    pub(super) fn planting(&self, field: &dyn Field, tile: IVec2) -> Option<Planting> {
        let (standing, moved) = (field.plants(tile), self.plants.get(&tile).map_or(&[][..], Vec::as_slice));
        let mut unseen: FxHashMap<_, Vec<&Moved>> = FxHashMap::default();
        moved.iter().for_each(|moved| unseen.entry(&moved.plant.rest).or_default().push(moved));
        let own = |plant: &Plant| match unseen.get_mut(&plant.rest).and_then(Vec::pop) {
            Some(Moved { plant: own, shown }) if shown.is_nan() || [*shown, own.height].contains(&plant.height) => *own,
            Some(Moved { plant: own, shown }) => Plant { height: own.height + plant.height - shown, ..*own },
            None => Plant { height: plant.height - self.lift(plant.place), ..*plant },
        };
        let mut own: Vec<Plant> = standing.iter().map(own).collect();
        // One that was left standing and is gone, the user has erased.
        let is_aside =
            |moved: &&Moved| moved.shown.is_nan() && unseen.get_mut(&moved.plant.rest).and_then(Vec::pop).is_some();
        own.extend(moved.iter().filter(is_aside).map(|moved| moved.plant));
        (!standing.is_empty() || !moved.is_empty()).then_some(Planting { tile, standing, own })
    }

    /// To be done once all the ground has moved. True if any plant has changed.
    pub(super) fn replant(
        &mut self,
        field: &mut dyn Field,
        planting: Planting,
        treatments: Option<&[Treatment; AREA]>,
    ) -> bool {
        let Planting { tile, standing, own } = planting;
        let moved = own.into_iter().map(|plant| {
            let first = tile * TILE as i32;
            let nearest = Grid::index_of(plant.place.round().as_ivec2().clamp(first, first + TILE as i32 - 1));
            let is_cleared = treatments.is_some_and(|all| all[nearest].is_cleared || all[nearest].is_hole);
            Moved { plant, shown: if is_cleared { f32::NAN } else { plant.height + self.lift(plant.place) } }
        });
        let mut moved: Vec<Moved> = moved.collect();
        let left = moved.iter().filter(|moved| !moved.shown.is_nan());
        let shown: Vec<Plant> = left.map(|moved| Plant { height: moved.shown, ..moved.plant }).collect();
        moved.retain(|moved| moved.shown != moved.plant.height);
        self.plants.remove(&tile);
        self.plants.extend((!moved.is_empty()).then_some((tile, moved)));
        let has_changed = shown != standing;
        if has_changed {
            field.set_plants(tile, &shown);
        }
        has_changed
    }
}
