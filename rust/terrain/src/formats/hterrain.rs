//! The images of the HTerrain addon. A map's number is 256 times its channel, plus its index in that channel.

use glam::{Affine3A, IVec2, Vec3};

use crate::adapter::{Grid, Map, TILE, TerrainAdapter, TileBox, Tiles, Treatment, between};
use crate::heights::Heights;

pub const NORMALS: Map = map(1, 0);

const SPLAT: u32 = 2;
const TINT: u32 = 3;
const GRASS: u32 = 4;
const SPLAT_INDEX: u32 = 6;
const SPLAT_WEIGHT: u32 = 7;
/// A tint's alpha is zero in a hole.
const ALPHA: u32 = 0xff << 24;
/// The side of the squares that the undo of a brush writes.
const UNDO_CHUNK: i32 = 64;

pub const fn map(channel: u32, index: u32) -> Map {
    channel << 8 | index
}

pub fn channel_of(map: Map) -> u32 {
    map >> 8
}

pub fn index_of(map: Map) -> u32 {
    map & 0xff
}

pub fn is_paint(map: Map) -> bool {
    [SPLAT, TINT, GRASS, SPLAT_INDEX, SPLAT_WEIGHT].contains(&channel_of(map))
}

pub fn bit_fields(map: Map) -> &'static [u32] {
    if channel_of(map) == TINT { &[ALPHA, !ALPHA] } else { &[u32::MAX] }
}

/// From (column, height, row) to the space of the terrain's node. It repeats the addon's `get_internal_transform`, which
/// works only in the tree.
pub fn cells_to_node(size: IVec2, map_scale: Vec3, is_centered: bool) -> Affine3A {
    let inset = if is_centered { 0.5 * (size.x - 1) as f32 } else { 0.0 };
    Affine3A::from_scale(map_scale) * Affine3A::from_translation(Vec3::new(-inset, 0.0, -inset))
}

/// How the terrain's shader chooses its textures.
#[derive(Clone, Copy)]
pub enum Splatting {
    /// Each byte of a splat map is the weight of one texture.
    Weights { texture_count: u32 },
    /// One map names three textures for each pixel, and another has the weights of the first two.
    Indexed,
}

impl Splatting {
    pub fn new(is_indexed: bool, maps: impl Iterator<Item = Map>) -> Self {
        if is_indexed {
            return Self::Indexed;
        }
        Self::Weights { texture_count: 4 * maps.filter(|&map| channel_of(map) == SPLAT).count() as u32 }
    }

    pub fn treat(self, map: Map, cell: u32, Treatment { texture, paint, is_cleared, is_hole }: Treatment) -> u32 {
        let texture = u32::from(texture);
        // An indexed texture always has the same one of a pixel's three slots.
        let slot = texture % 3;
        match (channel_of(map), self) {
            (SPLAT, Self::Weights { texture_count }) if texture < texture_count => {
                blend_towards(cell, texture.checked_sub(4 * index_of(map)), paint)
            }
            (SPLAT_INDEX, Self::Indexed) if paint > 0 => cell & !(0xff << (8 * slot)) | texture << (8 * slot),
            (SPLAT_WEIGHT, Self::Indexed) => blend_towards(cell, (slot < 2).then_some(slot), paint),
            (TINT, _) if is_hole => cell & !ALPHA,
            (GRASS, _) if is_cleared || is_hole => cell & !0xff,
            _ => cell,
        }
    }
}

/// Each byte goes a fraction of the way to 255 if it is the chosen one, and to 0 if not.
fn blend_towards(cell: u32, chosen: Option<u32>, fraction: u8) -> u32 {
    let bytes = cell.to_le_bytes().map(u32::from);
    u32::from_le_bytes(std::array::from_fn(|byte| {
        let goal = if chosen == Some(byte as u32) { 255 } else { 0 };
        ((bytes[byte] * u32::from(255 - fraction) + goal * u32::from(fraction) + 127) / 255) as u8
    }))
}

/// A square of pixels, row by row.
pub struct Patch {
    pub first: IVec2,
    pub cells: Vec<u32>,
}

/// The normal map over each tile and one pixel round it, by central differences.
pub fn normals<'a>(terrain: &'a dyn TerrainAdapter, tiles: &'a Tiles) -> impl Iterator<Item = Patch> {
    let Grid { ends, scale, .. } = terrain.grid();
    let mut heights = Heights::new(terrain);
    tiles.iter().map(move |&tile| {
        let first = tile * TILE as i32 - 1;
        let last = (tile + 1) * TILE as i32;
        let normal = |vertex: IVec2| {
            let [left, right, back, ahead] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y]
                .map(|step| heights.at_vertex((vertex + step).clamp(ends[0], ends[1])));
            let normal = Vec3::new(left - right, ahead - back, 2.0 * scale.y).normalize_or(Vec3::Z);
            u32::from_le_bytes((normal * 127.5 + 128.0).extend(255.0).to_array().map(|byte| byte as u8))
        };
        Patch { first, cells: between([first, last]).map(normal).collect() }
    })
}

/// A rectangle of pixels, as the addon's signals and calls name one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelRect {
    pub position: IVec2,
    pub size: IVec2,
}

impl PixelRect {
    /// The box of some tiles and of the normals round them, within a map. The whole map if no tile is on it.
    pub fn around(tiles: &Tiles, map_size: IVec2) -> Self {
        let mut start = map_size;
        let mut end = IVec2::ZERO;
        for &tile in tiles {
            start = start.min(tile * TILE as i32 - 1).max(IVec2::ZERO);
            end = end.max((tile + 1) * TILE as i32 + 1).min(map_size);
        }
        if start.cmplt(end).all() {
            Self { position: start, size: end - start }
        } else {
            Self { position: IVec2::ZERO, size: map_size }
        }
    }

    /// Its tiles, if it is one of the squares that a brush's undo writes.
    pub fn as_undo_chunk(self) -> Option<TileBox> {
        let is_chunk = self.size == IVec2::splat(UNDO_CHUNK) && self.position % UNDO_CHUNK == IVec2::ZERO;
        is_chunk.then(|| TileBox::inside(self.position, self.position + UNDO_CHUNK))
    }
}
