//! The Terrain3D addon.

use glam::{Affine3A, IVec2, Vec2, Vec3};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_path::{Problem, Result};
use splineworks_terrain::{
    Cells, Grid, HEIGHTS, Map, Plant, TILE, TerrainAdapter, TerrainAdapterMut, TileBox, Treatment,
};

use super::map_image::MapImage;
use super::{EngineTerrain, Upload, lacks, try_call};
use crate::convert::vector2i;

/// The addon's number for the map of textures and holes.
const CONTROL: Map = 1;
const ALL_MAPS: i32 = 3;
const AUTO_TEXTURE: u32 = 1;
const HOLE: u32 = 1 << 2;
/// Where the control map's blend, overlay texture and base texture start.
const BLEND: u32 = 14;
const OVERLAY: u32 = 22;
const BASE: u32 = 27;
const PAINT: u32 = u32::MAX << BLEND | AUTO_TEXTURE;
/// The vertices along the side of one batch of foliage.
const BATCH: i32 = 32;

/// The versions whose calls are known. They differ in how collision and foliage are rebuilt.
#[derive(Clone, Copy)]
enum Version {
    V1_0,
    V1_1,
}

pub struct Terrain3D {
    node: Gd<Node>,
    data: Gd<Object>,
    version: Version,
    /// By their locations. The addon's undo puts other regions in the place of these.
    regions: VarDictionary,
    /// The locations of the regions that are not deleted.
    locations: FxHashSet<IVec2>,
    grid: Grid,
    region_size: i32,
    /// The regions that have been written, and the range of their new heights.
    written: FxHashMap<IVec2, [f32; 2]>,
    /// None if no foliage has changed. True if a batch has gone, which the addon notices only in a rebuild.
    replanted: Option<bool>,
}

impl Version {
    fn of(node: &Gd<Node>) -> Result<Self> {
        let version = node.get("version").to_string();
        match version.split('.').collect::<Vec<_>>()[..] {
            ["1", "0", ..] => Ok(Self::V1_0),
            ["1", "1", ..] => Ok(Self::V1_1),
            _ => Err(Problem::new(format!("is Terrain3D {version}, and only 1.0 and 1.1 are known"))),
        }
    }

    fn rebuild_collision(self, collision: &Gd<Object>) {
        match self {
            Self::V1_0 => try_call(collision, "update", vslice![true]),
            Self::V1_1 => try_call(collision, "update", vslice![Vector2i::MAX, true]),
        };
    }

    fn update_foliage(self, instancer: &Gd<Object>, rebuilds: bool) {
        match self {
            Self::V1_0 => try_call(instancer, "update_mmis", vslice![rebuilds]),
            Self::V1_1 => try_call(instancer, "update_mmis", vslice![-1, Vector2i::MAX, rebuilds]),
        };
    }
}

impl Terrain3D {
    pub fn open(node: &Gd<Node>) -> Result<Self> {
        let version = Version::of(node)?;
        let data: Gd<Object> = node.get("data").try_to().map_err(|_| lacks("data"))?;
        let regions: VarDictionary = try_call(&data, "get_regions_all", &[]).try_to().unwrap_or_default();
        let locations: Array<Vector2i> = try_call(&data, "get_region_locations", &[]).try_to().unwrap_or_default();
        let locations: FxHashSet<IVec2> = locations.iter_shared().map(|at| IVec2::new(at.x, at.y)).collect();
        let (region_size, spacing): (i32, f32) = (node.get("region_size").to(), node.get("vertex_spacing").to());
        let first = locations.iter().copied().reduce(IVec2::min).ok_or_else(|| lacks("regions"))?;
        let last = locations.iter().copied().fold(first, IVec2::max);
        let ends = [first * region_size, (last + 1) * region_size - 1];
        Ok(Self {
            node: node.clone(),
            data,
            version,
            regions: regions.duplicate_shallow(),
            locations,
            grid: Grid::new(Affine3A::from_scale(Vec3::new(spacing, 1.0, spacing)), ends)?,
            region_size,
            written: FxHashMap::default(),
            replanted: None,
        })
    }

    /// A tile's region, and its first vertex there.
    fn locate(&self, tile: IVec2) -> (IVec2, IVec2) {
        let (vertex, size) = (tile * TILE as i32, IVec2::splat(self.region_size));
        (vertex.div_euclid(size), vertex.rem_euclid(size))
    }

    fn region(&self, location: IVec2) -> Option<Gd<Object>> {
        self.regions.get_or_nil(vector2i(*self.locations.get(&location)?)).try_to().ok()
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
        let (location, first) = self.locate(tile);
        let batch: VarArray = batches.get_or_nil(vector2i(first / BATCH)).try_to().unwrap_or_default();
        let transforms = batch.get(0).and_then(|all| all.try_to::<AnyArray>().ok());
        let colors: PackedColorArray = batch.get(1).and_then(|all| all.try_to().ok()).unwrap_or_default();
        let transforms = transforms.iter().flat_map(|all| all.iter_shared()).filter_map(|each| each.try_to().ok());
        let plants = transforms.zip(colors.as_slice()).map(|(Transform3D { basis, origin }, color)| {
            let place = Vec2::new(origin.x, origin.z) / self.grid.scale.x + (location * self.region_size).as_vec2();
            let rows = basis.rows.map(|row| row.to_array());
            let numbers = [&[origin.x, origin.z], rows.as_flattened(), &[color.r, color.g, color.b, color.a]].concat();
            let rest = std::array::from_fn(|index| numbers.get(index).map_or(mesh as u32, |number| number.to_bits()));
            Plant { place, height: origin.y, rest }
        });
        plants.partition(|plant| (plant.place / TILE as f32).floor().as_ivec2() == tile)
    }
}

fn mesh_of(plant: &Plant) -> i32 {
    plant.rest[15] as i32
}

fn instance_of(plant: &Plant) -> (Transform3D, Color) {
    let [x, z, ref basis @ .., r, g, b, a, _] = plant.rest.map(f32::from_bits);
    let rows = std::array::from_fn(|row| Vector3::new(basis[3 * row], basis[3 * row + 1], basis[3 * row + 2]));
    (Transform3D::new(Basis { rows }, Vector3::new(x, plant.height, z)), Color::from_rgba(r, g, b, a))
}

impl TerrainAdapter for Terrain3D {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        let (location, first) = self.locate(tile);
        self.image(map, location)?.read(first)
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
        let (location, first) = self.locate(tile);
        if let Some(mut image) = self.image(map, location) {
            image.write(first, cells);
        }
        let [low, high] = self.mark_written(location);
        if map == HEIGHTS {
            for height in cells.iter().copied().map(f32::from_bits) {
                (*low, *high) = (low.min(height), high.max(height));
            }
        }
    }

    fn as_stored(&self, map: Map, tile: IVec2, cells: &Cells) -> Cells {
        self.image(map, self.locate(tile).0).map_or(*cells, |image| image.as_stored(cells))
    }

    fn paint_maps(&self) -> Vec<Map> {
        vec![CONTROL]
    }

    fn treat(&self, map: Map, cell: u32, Treatment { texture, paint, is_hole, .. }: Treatment) -> u32 {
        let (texture, is_automatic) = (u32::from(texture), cell & AUTO_TEXTURE != 0);
        let strongest = cell >> if (cell >> BLEND) as u8 > 127 { OVERLAY } else { BASE } & 31;
        let painted =
            |base: u32, blend: u8| cell & !PAINT | base << BASE | texture << OVERLAY | u32::from(blend) << BLEND;
        let hole = if is_hole { HOLE } else { 0 };
        match paint {
            _ if map == HEIGHTS => cell,
            0 => cell | hole,
            // Nothing can be blended with a texture that only the shader knows.
            ..128 if is_automatic => cell | hole,
            ..=254 if !is_automatic => painted(strongest, paint) | hole,
            _ => painted(texture, 0) | hole,
        }
    }

    fn bit_fields(&self, map: Map) -> &'static [u32] {
        if map == CONTROL { &[PAINT, HOLE, !(PAINT | HOLE)] } else { &[u32::MAX] }
    }

    fn plants(&self, tile: IVec2) -> Vec<Plant> {
        let foliage = self.foliage(self.locate(tile).0);
        let meshes = foliage.iter_shared().filter_map(|(mesh, all)| Some((mesh.try_to().ok()?, all.try_to().ok()?)));
        meshes.flat_map(|(mesh, batches)| self.batch(tile, mesh, &batches).0).collect()
    }

    fn set_plants(&mut self, tile: IVec2, plants: &[Plant]) {
        let (location, first) = self.locate(tile);
        let (mut foliage, key) = (self.foliage(location), vector2i(first / BATCH));
        let known = foliage.keys_array().iter_shared().filter_map(|mesh| mesh.try_to().ok()).collect::<Vec<i32>>();
        for mesh in known.into_iter().chain(plants.iter().map(mesh_of)).collect::<std::collections::BTreeSet<_>>() {
            let mut batches: VarDictionary = foliage.get_or_nil(mesh).try_to().unwrap_or_default();
            let (_, others) = self.batch(tile, mesh, &batches);
            let all = others.iter().chain(plants.iter().filter(|plant| mesh_of(plant) == mesh));
            let (transforms, colors): (Vec<_>, Vec<_>) = all.map(instance_of).unzip();
            let is_gone = transforms.is_empty() && batches.remove(key).is_some();
            if !transforms.is_empty() {
                let (transforms, colors) = (Array::from(&transforms[..]), PackedColorArray::from(&colors[..]));
                batches.set(key, &varray![&transforms, &colors, true]);
                foliage.set(mesh, &batches);
            }
            self.replanted = Some(is_gone || self.replanted == Some(true));
        }
        self.mark_written(location);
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
        other.as_kind::<Self>().is_some_and(|other| self.locations == other.locations && self.regions == other.regions)
    }

    fn collision_layer(&self) -> u32 {
        self.node.get("collision_layer").try_to().unwrap_or(0)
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
            if let Ok(collision) = node.get("collision").try_to() {
                version.rebuild_collision(&collision);
            }
            if let (Ok(instancer), Some(rebuilds)) = (node.get("instancer").try_to(), replanted) {
                version.update_foliage(&instancer, rebuilds);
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
            let mut regions = self.locations.iter().filter_map(|&location| self.region(location));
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
        let start = self.locations.iter().find(holds)? * self.region_size;
        Some(TileBox::inside(start, start + self.region_size))
    }

    /// Its tools stay with the last terrain while a navigation region is selected.
    fn has_brushes_for(&self, selected: &Gd<Node>) -> bool {
        *selected == self.node || selected.is_class("NavigationRegion3D")
    }
}
