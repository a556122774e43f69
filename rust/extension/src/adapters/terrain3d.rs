//! The Terrain3D addon.

use std::collections::BTreeSet;

use glam::{Affine3A, IVec2, Vec3};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_path::Result;
use splineworks_terrain::terrain3d::{self, CONTROL, HOLE, Instance, RegionLayout, TileAddress, Version};
use splineworks_terrain::{Cells, Grid, HEIGHTS, Map, Plant, TerrainAdapter, TerrainAdapterMut, TileBox, Treatment};

use super::map_image::MapImage;
use super::{EngineTerrain, Upload, lacks, try_call};
use crate::control::world_transform;
use crate::convert::{affine, color, transform, vec4, vector2i};

const ALL_MAPS: i32 = 3;

pub struct Terrain3D {
    node: Gd<Node>,
    data: Gd<Object>,
    version: Version,
    /// By their locations. The addon's undo puts other regions in the place of these.
    regions: VarDictionary,
    layout: RegionLayout,
    grid: Grid,
    /// The regions that have been written, and the range of their new heights.
    written: FxHashMap<IVec2, [f32; 2]>,
    /// None if no foliage has changed. True if a batch has gone, which the addon notices only in a rebuild.
    replanted: Option<bool>,
}

impl Terrain3D {
    pub fn open(node: &Gd<Node>) -> Result<Self> {
        let version = Version::parse(&node.get("version").to_string())?;
        let data: Gd<Object> = node.get("data").try_to().map_err(|_| lacks("data"))?;
        let regions: VarDictionary = try_call(&data, "get_regions_all", &[]).try_to().unwrap_or_default();
        let locations: Array<Vector2i> = try_call(&data, "get_region_locations", &[]).try_to().unwrap_or_default();
        let layout = RegionLayout {
            locations: locations.iter_shared().map(|at| IVec2::new(at.x, at.y)).collect(),
            size: node.get("region_size").to(),
            spacing: node.get("vertex_spacing").to(),
        };
        Ok(Self {
            node: node.clone(),
            data,
            version,
            regions: regions.duplicate_shallow(),
            grid: layout.grid()?,
            layout,
            written: FxHashMap::default(),
            replanted: None,
        })
    }

    fn region(&self, location: IVec2) -> Option<Gd<Object>> {
        self.regions.get_or_nil(vector2i(*self.layout.locations.get(&location)?)).try_to().ok()
    }

    fn image(&self, map: Map, location: IVec2) -> Option<MapImage> {
        MapImage::of(&try_call(&self.region(location)?, "get_map", vslice![map]), map)
    }

    /// Returns the lowest and highest of the region's new heights.
    fn mark_written(&mut self, location: IVec2) -> &mut [f32; 2] {
        self.written.entry(location).or_insert([f32::MAX, f32::MIN])
    }

    /// For each mesh, its batches by their places in the region.
    fn foliage(&self, location: IVec2) -> VarDictionary {
        self.region(location).and_then(|region| region.get("instances").try_to().ok()).unwrap_or_default()
    }

    /// The plants of one mesh in a tile's batch: those in the tile, and the others.
    fn batch(&self, tile: IVec2, mesh: i32, batches: &VarDictionary) -> (Vec<Plant>, Vec<Plant>) {
        let address = self.layout.locate(tile);
        let batch: VarArray = batches.get_or_nil(vector2i(address.batch)).try_to().unwrap_or_default();
        let transforms = batch.get(0).and_then(|all| all.try_to::<AnyArray>().ok());
        let colors: PackedColorArray = batch.get(1).and_then(|all| all.try_to().ok()).unwrap_or_default();
        let transforms = transforms.iter().flat_map(|all| all.iter_shared()).filter_map(|each| each.try_to().ok());
        let plants = transforms.zip(colors.as_slice()).map(|(transform, &color)| {
            self.layout.plant(address.region, Instance { mesh, transform: affine(transform), color: vec4(color) })
        });
        plants.partition(|plant| plant.tile() == tile)
    }
}

impl TerrainAdapter for Terrain3D {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        let TileAddress { region, first, .. } = self.layout.locate(tile);
        self.image(map, region)?.read(first)
    }

    fn hole_bit(&self) -> Option<(Map, u32)> {
        Some((CONTROL, HOLE))
    }

    fn has_fixed_diagonals(&self) -> bool {
        false
    }
}

impl TerrainAdapterMut for Terrain3D {
    fn write(&mut self, map: Map, tile: IVec2, cells: &Cells) {
        let TileAddress { region, first, .. } = self.layout.locate(tile);
        if let Some(mut image) = self.image(map, region) {
            image.write(first, cells);
        }
        let [low, high] = self.mark_written(region);
        if map == HEIGHTS {
            for height in cells.iter().copied().map(f32::from_bits) {
                (*low, *high) = (low.min(height), high.max(height));
            }
        }
    }

    fn as_stored(&self, map: Map, tile: IVec2, cells: &Cells) -> Cells {
        self.image(map, self.layout.locate(tile).region).map_or(*cells, |image| image.as_stored(cells))
    }

    fn paint_maps(&self) -> Vec<Map> {
        vec![CONTROL]
    }

    fn treat(&self, map: Map, cell: u32, treatment: Treatment) -> u32 {
        terrain3d::treat(map, cell, treatment)
    }

    fn bit_fields(&self, map: Map) -> &'static [u32] {
        terrain3d::bit_fields(map)
    }

    fn plants(&self, tile: IVec2) -> Vec<Plant> {
        let foliage = self.foliage(self.layout.locate(tile).region);
        let meshes = foliage.iter_shared().filter_map(|(mesh, all)| Some((mesh.try_to().ok()?, all.try_to().ok()?)));
        meshes.flat_map(|(mesh, batches)| self.batch(tile, mesh, &batches).0).collect()
    }

    fn set_plants(&mut self, tile: IVec2, plants: &[Plant]) {
        let address = self.layout.locate(tile);
        let (mut foliage, key) = (self.foliage(address.region), vector2i(address.batch));
        let instances: Vec<Instance> = plants.iter().map(Instance::of).collect();
        let mut meshes: BTreeSet<i32> = instances.iter().map(|instance| instance.mesh).collect();
        meshes.extend(foliage.keys_array().iter_shared().filter_map(|mesh| mesh.try_to::<i32>().ok()));
        for mesh in meshes {
            let mut batches: VarDictionary = foliage.get_or_nil(mesh).try_to().unwrap_or_default();
            let (_, others) = self.batch(tile, mesh, &batches);
            let all = others.iter().map(Instance::of).chain(instances.iter().copied().filter(|each| each.mesh == mesh));
            let (transforms, colors): (Vec<_>, Vec<_>) =
                all.map(|each| (transform(each.transform), color(each.color))).unzip();
            let is_gone = transforms.is_empty() && batches.remove(key).is_some();
            if !transforms.is_empty() {
                let (transforms, colors) = (Array::from(&transforms[..]), PackedColorArray::from(&colors[..]));
                batches.set(key, &varray![&transforms, &colors, true]);
                foliage.set(mesh, &batches);
            }
            self.replanted = Some(is_gone || self.replanted == Some(true));
        }
        self.mark_written(address.region);
    }
}

// Regions are changed through their methods. Setting a property by name would have the editor save them with any scene.
impl EngineTerrain for Terrain3D {
    fn node(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    fn key(&self) -> InstanceId {
        self.data.instance_id_unchecked()
    }

    fn edit_signal(&self) -> (InstanceId, &'static str) {
        (self.key(), "maps_changed")
    }

    fn has_same_images(&self, other: &dyn EngineTerrain) -> bool {
        other
            .as_kind::<Self>()
            .is_some_and(|other| self.layout.locations == other.layout.locations && self.regions == other.regions)
    }

    fn collision_layer(&self) -> u32 {
        self.node.get("collision_layer").try_to().unwrap_or(0)
    }

    /// The addon ignores its node's transform, so its grid's space is the world's.
    fn to_grid(&self, node: &Gd<Node3D>, _scale: Vec3) -> Affine3A {
        affine(world_transform(node))
    }

    fn take_upload(&mut self, _nodes: Vec<InstanceId>) -> Upload {
        let written = std::mem::take(&mut self.written).into_iter();
        let regions: Vec<_> = written.filter_map(|(at, range)| Some((self.region(at)?, range))).collect();
        let (node, data, version, replanted) = (self.node(), self.key(), self.version, self.replanted.take());
        if regions.is_empty() {
            return Box::new(|| {});
        }
        Box::new(move || {
            let Ok(data) = Gd::<Object>::try_from_instance_id(data) else { return };
            for (region, [low, high]) in &regions {
                try_call(region, "set_edited", vslice![true]);
                if low <= high {
                    // A wider range would have the addon write the region's file again.
                    let was_modified = region.get("modified");
                    try_call(region, "update_heights", vslice![Vector2::new(*low, *high)]);
                    try_call(region, "set_modified", &[was_modified]);
                }
            }
            try_call(&data, "calc_height_range", &[]);
            try_call(&data, "update_maps", vslice![ALL_MAPS, false]);
            // Its brushes keep no copy for their undo of a region that is marked.
            for (region, _) in &regions {
                try_call(region, "set_edited", vslice![false]);
            }
            let Some(node) = Gd::<Node>::try_from_instance_id(node).ok().filter(|node| node.is_inside_tree()) else {
                return;
            };
            if let Ok(collision) = node.get("collision").try_to::<Gd<Object>>() {
                match version {
                    Version::V1_0 => try_call(&collision, "update", vslice![true]),
                    Version::V1_1 => try_call(&collision, "update", vslice![Vector2i::MAX, true]),
                };
            }
            if let (Ok(instancer), Some(rebuilds)) = (node.get("instancer").try_to::<Gd<Object>>(), replanted) {
                match version {
                    Version::V1_0 => try_call(&instancer, "update_mmis", vslice![rebuilds]),
                    Version::V1_1 => try_call(&instancer, "update_mmis", vslice![-1, Vector2i::MAX, rebuilds]),
                };
            }
        })
    }

    fn mark_unsaved(&mut self) {
        for region in self.written.keys().filter_map(|&location| self.region(location)) {
            try_call(&region, "set_modified", vslice![true]);
        }
    }

    fn save(&self) -> bool {
        let is_saved = || {
            let mut regions = self.layout.locations.iter().filter_map(|&location| self.region(location));
            regions.all(|region| !region.get("modified").booleanize())
        };
        let folder = self.node.get("data_directory");
        if folder.booleanize() && !is_saved() {
            try_call(&self.data, "save_directory", &[folder]);
        }
        is_saved()
    }

    fn tiles_in(&self, resource: InstanceId) -> Option<TileBox> {
        let holds = |location: &&IVec2| self.region(**location).is_some_and(|region| region.instance_id() == resource);
        Some(self.layout.tiles_of(*self.layout.locations.iter().find(holds)?))
    }

    /// Its tools stay with the last terrain while a navigation region is selected.
    fn has_brushes_for(&self, selected: &Gd<Node>) -> bool {
        *selected == self.node || selected.is_class("NavigationRegion3D")
    }
}
