//! A base as it is saved. Every number is 32 bits and little-endian.
//!
//! | Part | Numbers |
//! |---|---|
//! | Header | The version, the size (2), the seal (2), the number of records, the number of plants |
//! | Each record | The map, the tile (2), the base (256), and that XOR what is shown (256) |
//! | Each plant | The tile (2), and a `Moved` |

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::base::{Base, Record};
use super::field::Cells;
use super::plants::Moved;
use crate::problem::{Problem, Result};

const VERSION: u32 = 1;
/// Far beyond any terrain, and far from overflowing.
const MAX_TILE: u32 = 1 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    version: u32,
    size: [u32; 2],
    seal: [u32; 2],
    counts: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SavedRecord {
    map: u32,
    tile: IVec2,
    base: Cells,
    difference: Cells,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SavedPlant {
    tile: IVec2,
    moved: Moved,
}

fn xor(a: &Cells, b: &Cells) -> Cells {
    std::array::from_fn(|index| a[index] ^ b[index])
}

fn each<T: Pod>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
}

impl Base {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut records: Vec<SavedRecord> = (self.records.iter())
            .map(|(&(map, tile), Record { base, shown })| SavedRecord {
                map,
                tile,
                base: **base,
                difference: xor(base, shown),
            })
            .collect();
        records.sort_by_cached_key(|record| (record.map, record.tile.y, record.tile.x));
        let plants =
            self.plants.iter().flat_map(|(&tile, all)| all.iter().map(move |&moved| SavedPlant { tile, moved }));
        let mut plants: Vec<SavedPlant> = plants.collect();
        plants.sort_by_key(|plant| (plant.tile.y, plant.tile.x));
        let counts = [records.len(), plants.len()].map(|count| count as u32);
        let header = Header { version: VERSION, size: self.size, seal: bytemuck::cast(self.seal), counts };
        [bytemuck::bytes_of(&header), bytemuck::cast_slice(&records), bytemuck::cast_slice(&plants)].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Problem::new("is damaged");
        let Header { version, size, seal, counts } = each(bytes).next().ok_or_else(damaged)?;
        if version != VERSION {
            return Err(Problem::new(format!("has format {version}, which needs a newer Splineworks")));
        }
        let length = (counts[0] as usize).saturating_mul(size_of::<SavedRecord>());
        let (records, plants) = bytes[size_of::<Header>()..].split_at_checked(length).ok_or_else(damaged)?;
        let mut whole = Self::of_size(size);
        whole.seal = bytemuck::cast(seal);
        for SavedRecord { map, tile, base, difference } in each(records) {
            whole
                .records
                .insert((map, tile), Record { base: Arc::new(base), shown: Box::new(xor(&base, &difference)) });
        }
        each(plants).for_each(|SavedPlant { tile, moved }| whole.plants.entry(tile).or_default().push(moved));
        let is_whole = plants.len() == (counts[1] as usize).saturating_mul(size_of::<SavedPlant>());
        let is_near = whole.tiles().all(|tile| tile.x.unsigned_abs().max(tile.y.unsigned_abs()) < MAX_TILE);
        (is_whole && is_near).then_some(whole).ok_or_else(damaged)
    }
}
