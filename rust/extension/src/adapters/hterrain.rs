//! The HTerrain addon.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, IVec2, Vec3};
use godot::classes::{ResourceSaver, Texture2D, Window};
use godot::global::Error;
use godot::prelude::*;
use splineworks_path::Result;
use splineworks_terrain::{
    Cells, Grid, HEIGHTS, Heights, Map, TILE, TerrainAdapter, TerrainAdapterMut, TileBox, Treatment,
};

use super::map_image::MapImage;
use super::{EngineTerrain, Upload, lacks, try_call};
use crate::control::world_transform;
use crate::convert::{affine, vec3};

/// A map is 256 times its channel, plus its index in that.
const NORMALS: u32 = 1;
const SPLAT: u32 = 2;
const TINT: u32 = 3;
const GRASS: u32 = 4;
const SPLAT_INDEX: u32 = 6;
const SPLAT_WEIGHT: u32 = 7;
const ALPHA: u32 = 0xff << 24;

/// The side of the squares that the undo of a brush writes.
const UNDO_CHUNK: i32 = 64;
/// The scripts of its dialogs that only read the ground, and should see it shaped.
const READING_DIALOGS: [&str; 2] = ["generate_mesh_dialog.gd", "export_image_dialog.gd"];

pub struct HTerrain {
    node: Gd<Node>,
    data: Gd<Resource>,
    /// The addon's own objects, each with an image and a texture.
    maps: BTreeMap<Map, Gd<Object>>,
    grid: Grid,
    is_indexed: bool,
    splat_count: u32,
    written: BTreeMap<Map, BTreeSet<[i32; 2]>>,
}

/// Goes by methods, because the addon is GDScript and older versions give its class no global name.
pub fn is_hterrain(node: &Gd<Node>) -> bool {
    ["get_internal_transform", "get_data", "update_collider"].iter().all(|&method| node.has_method(method))
}

/// The map and the tiles that a `region_changed` signal names, if the region is one that a brush's undo writes.
pub fn undo_chunk(pixels: Rect2i, channel: u32, index: u32) -> Option<(Map, TileBox)> {
    let start = IVec2::new(pixels.position.x, pixels.position.y);
    let is_chunk = pixels.size == Vector2i::splat(UNDO_CHUNK) && start % UNDO_CHUNK == IVec2::ZERO;
    is_chunk.then(|| (channel << 8 | index, TileBox::inside(start, start + UNDO_CHUNK)))
}

fn maps_of(data: &Gd<Resource>) -> BTreeMap<Map, Gd<Object>> {
    let items = |list: Variant| list.try_to::<AnyArray>().map_or(Vec::new(), |list| list.iter_shared().collect());
    let mut maps = BTreeMap::new();
    for (of_channel, channel) in items(data.get("_maps")).into_iter().zip(0..) {
        for (map, index) in items(of_channel).into_iter().zip(0..256) {
            maps.extend(map.try_to().ok().map(|map| (channel << 8 | index, map)));
        }
    }
    maps
}

fn image_of(maps: &BTreeMap<Map, Gd<Object>>, map: Map) -> Option<MapImage> {
    let mut holder = maps.get(&map)?.clone();
    // A game keeps most maps only as textures.
    if holder.get("image").is_nil() {
        let image = holder.get("texture").try_to::<Gd<Texture2D>>().ok()?.get_image()?;
        holder.set("image", &image.to_variant());
    }
    MapImage::of(&holder.get("image"), map)
}

/// Each byte goes a fraction of the way to 255 if it is the chosen one, and to 0 if not.
fn blend_towards(cell: u32, chosen: Option<u32>, fraction: u8) -> u32 {
    let bytes = cell.to_le_bytes().map(u32::from);
    u32::from_le_bytes(std::array::from_fn(|byte| {
        let goal = if chosen == Some(byte as u32) { 255 } else { 0 };
        ((bytes[byte] * u32::from(255 - fraction) + goal * u32::from(fraction) + 127) / 255) as u8
    }))
}

impl HTerrain {
    pub fn open(node: &Gd<Node>) -> Result<Self> {
        let data: Gd<Resource> = try_call(node, "get_data", &[]).try_to().map_err(|_| lacks("data"))?;
        let maps = maps_of(&data);
        let size = image_of(&maps, HEIGHTS).ok_or_else(|| lacks("height map of 32-bit floats"))?.size;

        // Repeats the addon's `get_internal_transform`, which works only in the tree.
        let placed = node.clone().try_cast::<Node3D>().map_err(|_| lacks("transform"))?;
        let scale = node.get("map_scale").try_to().map_or(Vec3::ONE, vec3);
        let inset = if node.get("centered").booleanize() { 0.5 * (size.x - 1) as f32 } else { 0.0 };
        let corner = Affine3A::from_translation(Vec3::new(-inset, 0.0, -inset));
        let transform = affine(world_transform(&placed)) * Affine3A::from_scale(scale) * corner;

        Ok(Self {
            node: node.clone(),
            data,
            grid: Grid::new(transform, [IVec2::ZERO, size - 1])?,
            is_indexed: try_call(node, "is_using_indexed_splatmap", &[]).booleanize(),
            splat_count: maps.keys().filter(|&map| map >> 8 == SPLAT).count() as u32,
            maps,
            written: BTreeMap::new(),
        })
    }

    /// None once the terrain has been resized, since its tiles are then in other places.
    fn image(&self, map: Map) -> Option<MapImage> {
        image_of(&self.maps, map).filter(|image| image.size == self.grid.ends[1] + 1)
    }
}

impl TerrainAdapter for HTerrain {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        self.image(map)?.read(tile * TILE as i32)
    }

    fn has_fixed_diagonals(&self) -> bool {
        false
    }
}

impl TerrainAdapterMut for HTerrain {
    fn write(&mut self, map: Map, tile: IVec2, cells: &Cells) {
        if let Some(mut image) = self.image(map) {
            image.write(tile * TILE as i32, cells);
            self.written.entry(map).or_default().insert(tile.into());
        }
    }

    fn paint_maps(&self) -> Vec<Map> {
        let is_paint = |map: &Map| [SPLAT, TINT, GRASS, SPLAT_INDEX, SPLAT_WEIGHT].contains(&(map >> 8));
        self.maps.keys().copied().filter(is_paint).collect()
    }

    fn treat(&self, map: Map, cell: u32, Treatment { texture, paint, is_cleared, is_hole }: Treatment) -> u32 {
        // An indexed texture always has the same one of a pixel's three places.
        let (texture, place) = (u32::from(texture), u32::from(texture % 3));
        match map >> 8 {
            SPLAT if !self.is_indexed && texture < 4 * self.splat_count => {
                blend_towards(cell, texture.checked_sub(4 * (map & 0xff)), paint)
            }
            SPLAT_INDEX if self.is_indexed && paint > 0 => cell & !(0xff << (8 * place)) | texture << (8 * place),
            SPLAT_WEIGHT if self.is_indexed => blend_towards(cell, (place < 2).then_some(place), paint),
            TINT if is_hole => cell & !ALPHA,
            GRASS if is_cleared || is_hole => cell & !0xff,
            _ => cell,
        }
    }

    fn bit_fields(&self, map: Map) -> &'static [u32] {
        if map >> 8 == TINT { &[ALPHA, !ALPHA] } else { &[u32::MAX] }
    }
}

impl EngineTerrain for HTerrain {
    fn node(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    fn key(&self) -> InstanceId {
        self.data.instance_id()
    }

    fn edit_signal(&self) -> (InstanceId, &'static str) {
        (self.data.instance_id(), "changed")
    }

    fn has_same_images(&self, other: &dyn EngineTerrain) -> bool {
        other.as_kind::<Self>().is_some_and(|other| self.maps == other.maps && self.grid.ends == other.grid.ends)
    }

    fn collision_layer(&self) -> u32 {
        let is_enabled = self.node.get("collision_enabled").booleanize();
        if is_enabled { self.node.get("collision_layer").try_to().unwrap_or(0) } else { 0 }
    }

    /// Writes the normals. The addon makes them only in the editor, and there some frames later.
    fn derive_images(&mut self) {
        let Some(tiles) = self.written.get(&HEIGHTS).cloned() else { return };
        let Some(mut normals) = self.image(NORMALS << 8) else { return };
        let (mut heights, Grid { ends, scale, .. }) = (Heights::new(self), self.grid);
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
    }

    fn take_upload(&mut self, nodes: Vec<InstanceId>) -> Upload {
        self.derive_images();
        let (data, current) = (self.data.clone(), maps_of(&self.data));
        let whole = Rect2i::from_components(0, 0, self.grid.ends[1].x + 1, self.grid.ends[1].y + 1);
        let mut changes = Vec::new();
        for (map, tiles) in std::mem::take(&mut self.written) {
            let tiles = tiles.iter().map(|&[x, y]| Rect2i::from_components(x, y, 1, 1));
            let Rect2i { position, size } = tiles.reduce(Rect2i::merge).unwrap_or_default();
            let pixels = Rect2i::new(position * TILE as i32, size * TILE as i32).grow(1).intersect(whole);
            // Removing a grass layer gives the later ones other numbers.
            let now = current.iter().find(|(_, holder)| Some(*holder) == self.maps.get(&map));
            changes.extend(now.map(|(&map, _)| (map, pixels.unwrap_or(whole))));
        }
        Box::new(move || {
            for &(map, pixels) in &changes {
                try_call(&data, "notify_region_change", vslice![pixels, map >> 8, map & 0xff]);
            }
            if changes.iter().any(|&(map, _)| map == HEIGHTS) {
                nodes.into_iter().for_each(update_collider);
            }
        })
    }

    fn mark_unsaved(&mut self) {
        super::mark_unsaved(self.data.clone());
    }

    fn save(&self) -> bool {
        self.data.is_built_in() || ResourceSaver::singleton().save(&self.data) == Error::OK
    }

    /// The addon writes its heights first, and then its other images by a way that cannot be watched.
    fn tiles_in(&self, resource: InstanceId) -> Option<TileBox> {
        let heights = self.maps.get(&HEIGHTS)?.get("image").object_id();
        (resource == self.data.instance_id() || Some(resource) == heights).then_some(TileBox::EVERYWHERE)
    }

    fn has_brushes_for(&self, selected: &Gd<Node>) -> bool {
        let is_grass_layer = !selected.get("layer_index").is_nil() && selected.get_parent() == Some(self.node.clone());
        *selected == self.node || is_grass_layer
    }

    fn may_be_rewritten_by(&self, dialog: &Gd<Window>) -> bool {
        let script = dialog.get_script().map(|script| script.get_path().get_file().to_string());
        script.is_none_or(|script| !READING_DIALOGS.contains(&script.as_str()))
    }
}

fn update_collider(node: InstanceId) {
    if let Ok(node) = Gd::<Node>::try_from_instance_id(node)
        && node.get("collision_enabled").booleanize()
        && !node.get("data").is_nil()
    {
        try_call(&node, "update_collider", &[]);
    }
}
