//! Migrates ground that 0.2.0 saved: stamped heights in the terrain, and a *base* in the scene that undoes them.
//!
//! Every number in a base is 32 bits and little-endian. The *stamp version* is a number that pairs a base with its terrain.
//!
//! | Part | Numbers |
//! |---|---|
//! | Header | The version, the size (2), the stamp version (2), the number of tiles, the number of plants |
//! | Each tile | The map, the tile (2), the user's cells (256), and those XOR the stamped ones (256) |
//! | Each plant | The tile (2), and a `MovedPlant` |

use bytemuck::{Pod, Zeroable};
use glam::IVec2;
use splineworks_path::{Problem, Result};

use super::plants::MovedPlant;
use super::{Covered, CoveredTile, write_if_different};
use crate::adapter::{Cells, HEIGHTS, TerrainAdapter, TerrainAdapterMut, TileBox};

const VERSION: u32 = 1;
/// The limit on a tile's coordinates: far beyond any terrain, and far from overflowing.
const MAX_TILE: u32 = 1 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    version: u32,
    size: [u32; 2],
    stamp_version: [u32; 2],
    tile_count: u32,
    plant_count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SavedTile {
    map: u32,
    tile: IVec2,
    own: Cells,
    difference: Cells,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SavedPlant {
    tile: IVec2,
    moved: MovedPlant,
}

fn records<T: Pod>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
}

pub struct StoredBase {
    /// The size that the terrain reported when the base was saved.
    pub size: [u32; 2],
    /// The same number was put in the terrain's metadata, along with the stamps that this base undoes.
    pub stamp_version: u64,
    covered: Covered,
}

/// How a terrain's heights compare with a stored base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    /// The heights are the user's own already.
    Unstamped,
    Stamped,
    /// Some tile is neither. It was sculpted after its stamp, or is from another save.
    Changed,
}

impl StoredBase {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Problem::new("is damaged");
        let Header { version, size, stamp_version, tile_count, plant_count } =
            records(bytes).next().ok_or_else(damaged)?;
        let length = (tile_count as usize).saturating_mul(size_of::<SavedTile>());
        let (tiles, plants) = bytes[size_of::<Header>()..].split_at_checked(length).ok_or_else(damaged)?;
        if version != VERSION || plants.len() != (plant_count as usize).saturating_mul(size_of::<SavedPlant>()) {
            return Err(damaged());
        }
        let mut covered = Covered::default();
        for SavedTile { map, tile, own, difference } in records(tiles) {
            let stamped = std::array::from_fn(|index| own[index] ^ difference[index]);
            covered.tiles.insert((map, tile), Box::new(CoveredTile { own, stamped }));
        }
        for SavedPlant { tile, moved } in records(plants) {
            covered.plants.entry(tile).or_default().push(moved);
        }
        if covered.tiles().iter().any(|tile| tile.x.unsigned_abs().max(tile.y.unsigned_abs()) >= MAX_TILE) {
            return Err(damaged());
        }
        Ok(Self { size, stamp_version: bytemuck::cast(stamp_version), covered })
    }

    /// `rounding` is the fraction of a height that saving it may have lost.
    pub fn compare(&self, terrain: &dyn TerrainAdapter, rounding: f32) -> Agreement {
        let heights = self.covered.tiles.iter().filter(|((map, _), _)| *map == HEIGHTS);
        let agreements =
            heights.filter_map(|(&(map, tile), covered)| Some(covered.compare(&terrain.read(map, tile)?, rounding)));
        // A road that lies exactly on the ground has only painted it.
        agreements.max().unwrap_or(Agreement::Stamped)
    }

    /// Writes the user's own ground, as the `restore()` of 0.2.0 would have.
    pub fn recover(mut self, terrain: &mut dyn TerrainAdapterMut, rounding: f32) {
        let mut heights = Vec::new();
        for (&(map, tile), covered) in self.covered.tiles.iter().filter(|((map, _), _)| *map == HEIGHTS) {
            heights.extend(terrain.read(map, tile).map(|now| (tile, covered.recovered_heights(&now, rounding))));
        }
        self.covered.uncover(terrain, TileBox::EVERYWHERE);
        for (tile, own) in heights {
            write_if_different(terrain, HEIGHTS, tile, &own);
        }
    }
}

fn is_same_height(now: u32, was: u32, rounding: f32) -> bool {
    let height = f32::from_bits(now);
    let earlier = f32::from_bits(was);
    now == was || (height - earlier).abs() <= rounding * earlier.abs() || (height.is_nan() && earlier.is_nan())
}

impl CoveredTile {
    fn compare(&self, now: &Cells, rounding: f32) -> Agreement {
        let stamped_cells = || (0..now.len()).filter(|&index| self.own[index] != self.stamped[index]);
        let holds = |cells: &Cells| stamped_cells().all(|index| is_same_height(now[index], cells[index], rounding));
        match (holds(&self.own), holds(&self.stamped)) {
            (true, _) => Agreement::Unstamped,
            (false, true) => Agreement::Stamped,
            (false, false) => Agreement::Changed,
        }
    }

    /// In this format, what was sculpted on a stamp raises or lowers the ground beneath it by as much.
    fn recovered_heights(&self, now: &Cells, rounding: f32) -> Cells {
        let is_unstamped = self.compare(now, rounding) == Agreement::Unstamped;
        std::array::from_fn(|index| {
            let own = self.own[index];
            let stamped = self.stamped[index];
            let now = now[index];
            if own == stamped {
                now
            } else if is_unstamped || is_same_height(now, stamped, rounding) || f32::from_bits(stamped).is_nan() {
                own
            } else {
                (f32::from_bits(own) + (f32::from_bits(now) - f32::from_bits(stamped))).to_bits()
            }
        })
    }
}
