//! The HTerrain addon.

use std::collections::BTreeMap;

use glam::{Affine3A, IVec2, Vec3};
use godot::classes::{ResourceSaver, Texture2D, Window};
use godot::global::Error;
use godot::prelude::*;
use splineworks_path::Result;
use splineworks_terrain::hterrain::{self, NORMALS, PixelRect, Splatting};
use splineworks_terrain::{
    Cells, Grid, HEIGHTS, Map, TILE, TerrainAdapter, TerrainAdapterMut, TileBox, Tiles, Treatment,
};

use super::map_image::MapImage;
use super::{EngineTerrain, Upload, lacks, to_terrain_node, try_call};
use crate::control::world_transform;
use crate::convert::{affine, vec3, vector2i};

/// The scripts of its dialogs that only read the ground, and should see it shaped.
const READING_DIALOGS: [&str; 2] = ["generate_mesh_dialog.gd", "export_image_dialog.gd"];

pub struct HTerrain {
    node: Gd<Node>,
    data: Gd<Resource>,
    /// The addon's own objects, each with an image and a texture.
    maps: BTreeMap<Map, Gd<Object>>,
    grid: Grid,
    cells_to_node: Affine3A,
    splatting: Splatting,
    written: BTreeMap<Map, Tiles>,
}

/// Goes by methods, because the addon is GDScript and older versions give its class no global name.
pub fn is_hterrain(node: &Gd<Node>) -> bool {
    ["get_internal_transform", "get_data", "update_collider"].iter().all(|&method| node.has_method(method))
}

fn maps_of(data: &Gd<Resource>) -> BTreeMap<Map, Gd<Object>> {
    let items = |list: Variant| list.try_to::<AnyArray>().map_or(Vec::new(), |list| list.iter_shared().collect());
    let mut maps = BTreeMap::new();
    for (of_channel, channel) in items(data.get("_maps")).into_iter().zip(0..) {
        for (map, index) in items(of_channel).into_iter().zip(0..256) {
            maps.extend(map.try_to().ok().map(|map| (hterrain::map(channel, index), map)));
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

impl HTerrain {
    pub fn open(node: &Gd<Node>) -> Result<Self> {
        let data: Gd<Resource> = try_call(node, "get_data", &[]).try_to().map_err(|_| lacks("data"))?;
        let maps = maps_of(&data);
        let size = image_of(&maps, HEIGHTS).ok_or_else(|| lacks("height map of 32-bit floats"))?.size;
        let placed = node.clone().try_cast::<Node3D>().map_err(|_| lacks("transform"))?;
        let scale = node.get("map_scale").try_to().map_or(Vec3::ONE, vec3);
        let cells_to_node = hterrain::cells_to_node(size, scale, node.get("centered").booleanize());
        let is_indexed = try_call(node, "is_using_indexed_splatmap", &[]).booleanize();
        Ok(Self {
            node: node.clone(),
            data,
            grid: Grid::new(affine(world_transform(&placed)) * cells_to_node, [IVec2::ZERO, size - 1])?,
            cells_to_node,
            splatting: Splatting::new(is_indexed, maps.keys().copied()),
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
            self.written.entry(map).or_default().insert(tile);
        }
    }

    fn paint_maps(&self) -> Vec<Map> {
        self.maps.keys().copied().filter(|&map| hterrain::is_paint(map)).collect()
    }

    fn treat(&self, map: Map, cell: u32, treatment: Treatment) -> u32 {
        self.splatting.treat(map, cell, treatment)
    }

    fn bit_fields(&self, map: Map) -> &'static [u32] {
        hterrain::bit_fields(map)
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

    fn to_grid(&self, node: &Gd<Node3D>, scale: Vec3) -> Affine3A {
        Affine3A::from_scale(scale) * self.cells_to_node.inverse() * to_terrain_node(node, self.node())
    }

    /// Writes the normals. The addon makes them only in the editor, and there some frames later.
    fn derive_images(&mut self) {
        let Some(tiles) = self.written.get(&HEIGHTS).cloned() else { return };
        let Some(mut normals) = self.image(NORMALS) else { return };
        for patch in hterrain::normals(self, &tiles) {
            normals.write(patch.first, &patch.cells);
        }
        self.written.insert(NORMALS, tiles);
    }

    fn take_upload(&mut self, nodes: Vec<InstanceId>) -> Upload {
        self.derive_images();
        let (data, current) = (self.data.clone(), maps_of(&self.data));
        let mut changes = Vec::new();
        for (map, tiles) in std::mem::take(&mut self.written) {
            let PixelRect { position, size } = PixelRect::around(&tiles, self.grid.ends[1] + 1);
            // Removing a grass layer gives the later ones other numbers.
            let now = current.iter().find(|(_, holder)| Some(*holder) == self.maps.get(&map));
            changes.extend(now.map(|(&map, _)| (map, Rect2i::new(vector2i(position), vector2i(size)))));
        }
        Box::new(move || {
            for &(map, pixels) in &changes {
                let (channel, index) = (hterrain::channel_of(map), hterrain::index_of(map));
                try_call(&data, "notify_region_change", vslice![pixels, channel, index]);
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
