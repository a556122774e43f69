//! The HTerrain addon.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec2, Vec3};
use godot::classes::{Engine, Texture2D};
use godot::prelude::*;
use splineworks_geometry::{Cells, Field, Grid, HEIGHTS, Heights, Map, Problem, Result, TILE, Treatment};

use super::picture::Picture;
use super::{Adapter, ask, lacks};
use crate::convert::affine;

/// A map is 256 times its channel, plus its index in that.
const NORMALS: u32 = 1;
const SPLAT: u32 = 2;
const TINT: u32 = 3;
const GRASS: u32 = 4;
const SPLAT_INDEX: u32 = 6;
const SPLAT_WEIGHT: u32 = 7;
const ALPHA: u32 = 0xff << 24;

pub struct HTerrain {
    node: Gd<Node>,
    data: Gd<Resource>,
    grid: Grid,
    is_indexed: bool,
    splat_count: u32,
    written: BTreeMap<Map, BTreeSet<[i32; 2]>>,
}

/// It is GDScript, and its class has had a global name only lately.
pub fn is_one(node: &Gd<Node>) -> bool {
    ["get_internal_transform", "get_data", "update_collider"].iter().all(|&method| node.has_method(method))
}

fn count(data: &Gd<Resource>, channel: u32) -> u32 {
    ask(data, "get_map_count", vslice![channel]).try_to().unwrap_or(0)
}

fn picture(data: &Gd<Resource>, map: Map) -> Option<Picture> {
    let (channel, index) = (map >> 8, map & 0xff);
    let mut image = (index < count(data, channel)).then(|| ask(data, "get_image", vslice![channel, index]))?;
    // A game keeps most maps only as textures.
    if image.is_nil() {
        let texture: Gd<Texture2D> = ask(data, "get_texture", vslice![channel, index]).try_to().ok()?;
        image = texture.get_image()?.to_variant();
        let maps: AnyArray = data.get("_maps").try_to::<AnyArray>().ok()?.get(channel as usize)?.try_to().ok()?;
        maps.get(index as usize)?.try_to::<Gd<Object>>().ok()?.set("image", &image);
    }
    Picture::of(&image, map)
}

/// Each byte goes a share of the way to 255 if it is the chosen one, and to 0 if not.
fn towards(cell: u32, chosen: Option<u32>, share: u8) -> u32 {
    let bytes = cell.to_le_bytes().map(u32::from);
    u32::from_le_bytes(std::array::from_fn(|byte| {
        let goal = if chosen == Some(byte as u32) { 255 } else { 0 };
        ((bytes[byte] * u32::from(255 - share) + goal * u32::from(share) + 127) / 255) as u8
    }))
}

impl HTerrain {
    pub fn open(node: &Gd<Node>) -> Result<Self> {
        let data: Gd<Resource> = ask(node, "get_data", &[]).try_to().map_err(|_| lacks("data"))?;
        let size = picture(&data, HEIGHTS).ok_or_else(|| lacks("height map of 32-bit floats"))?.size();
        let transform = node.is_inside_tree().then(|| ask(node, "get_internal_transform", &[]).try_to().ok());
        let transform = transform.flatten().ok_or_else(|| Problem::new("is not in the tree"))?;
        let grid = Grid::new(affine(transform), [IVec2::ZERO, size - 1])?;
        let (is_indexed, splat_count) = (ask(node, "is_using_indexed_splatmap", &[]).booleanize(), count(&data, SPLAT));
        Ok(Self { node: node.clone(), data, grid, is_indexed, splat_count, written: BTreeMap::new() })
    }

    /// The addon makes them only in the editor.
    fn write_normals(&mut self) -> Option<()> {
        let (tiles, mut normals) = (self.written.get(&HEIGHTS)?.clone(), picture(&self.data, NORMALS << 8)?);
        let (mut heights, Grid { ends, scale, .. }) = (Heights::new(self, None), self.grid);
        for first in tiles.iter().map(|&tile| IVec2::from(tile) * TILE as i32 - 1) {
            let side = TILE as i32 + 2;
            let normal = |index: i32| {
                let [left, right, back, ahead] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].map(|step| {
                    heights.at_vertex((first + IVec2::new(index % side, index / side) + step).clamp(ends[0], ends[1]))
                });
                let normal = Vec3::new(left - right, ahead - back, 2.0 * scale.y).normalize_or(Vec3::Z);
                u32::from_le_bytes((normal * 127.5 + 128.0).extend(255.0).to_array().map(|byte| byte as u8))
            };
            normals.write(first, &(0..side * side).map(normal).collect::<Vec<_>>());
        }
        self.written.insert(NORMALS << 8, tiles);
        Some(())
    }
}

impl Field for HTerrain {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        picture(&self.data, map)?.read(tile * TILE as i32)
    }

    fn write(&mut self, map: Map, tile: IVec2, cells: &Cells) {
        picture(&self.data, map).iter_mut().for_each(|picture| picture.write(tile * TILE as i32, cells));
        self.written.entry(map).or_default().insert(tile.into());
    }

    fn maps(&self) -> Vec<Map> {
        let channels = [SPLAT, TINT, GRASS, SPLAT_INDEX, SPLAT_WEIGHT].into_iter();
        channels
            .flat_map(|channel| (0..count(&self.data, channel).min(256)).map(move |index| channel << 8 | index))
            .collect()
    }

    fn treat(&self, map: Map, cell: u32, Treatment { texture, paint, is_cleared, is_hole }: Treatment) -> u32 {
        // An indexed texture always has the same one of a pixel's three places.
        let (texture, place) = (u32::from(texture), u32::from(texture % 3));
        match map >> 8 {
            SPLAT if !self.is_indexed && texture < 4 * self.splat_count => {
                towards(cell, texture.checked_sub(4 * (map & 0xff)), paint)
            }
            SPLAT_INDEX if self.is_indexed && paint > 0 => cell & !(0xff << (8 * place)) | texture << (8 * place),
            SPLAT_WEIGHT if self.is_indexed => towards(cell, Some(place).filter(|&place| place < 2), paint),
            TINT if is_hole => cell & !ALPHA,
            GRASS if is_cleared || is_hole => cell & !0xff,
            _ => cell,
        }
    }

    fn parts(&self, map: Map) -> &'static [u32] {
        if map >> 8 == TINT { &[ALPHA, !ALPHA] } else { &[u32::MAX] }
    }

    fn has_fixed_diagonals(&self) -> bool {
        false
    }
}

impl Adapter for HTerrain {
    fn data(&self) -> (InstanceId, &'static str) {
        (self.data.instance_id(), "changed")
    }

    fn saved(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    fn size(&self) -> [u32; 2] {
        (self.grid.ends[1] + 1).as_uvec2().into()
    }

    fn collision_layer(&self) -> u32 {
        self.node
            .get("collision_layer")
            .try_to()
            .ok()
            .filter(|_| self.node.get("collision_enabled").booleanize())
            .unwrap_or(0)
    }

    fn upload(&mut self) {
        if !Engine::singleton().is_editor_hint() {
            self.write_normals();
        }
        let written = std::mem::take(&mut self.written);
        for (map, tiles) in &written {
            let tiles = tiles.iter().map(|&[x, y]| Rect2i::from_components(x, y, 1, 1));
            let Rect2i { position, size } = tiles.reduce(Rect2i::merge).unwrap_or_default();
            let whole = Rect2i::from_components(0, 0, self.grid.ends[1].x + 1, self.grid.ends[1].y + 1);
            let pixels = Rect2i::new(position * TILE as i32, size * TILE as i32).grow(1).intersect(whole);
            ask(&self.data, "notify_region_change", vslice![pixels.unwrap_or(whole), map >> 8, map & 0xff]);
            // Only a property that is set by name makes the editor save a resource's own files.
            let name = self.data.get_name().to_variant();
            self.data.set("resource_name", &name);
        }
        if written.contains_key(&HEIGHTS)
            && self.node.is_instance_valid()
            && self.node.get("collision_enabled").booleanize()
        {
            ask(&self.node, "update_collider", &[]);
        }
    }
}
