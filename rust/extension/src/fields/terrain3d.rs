//! The Terrain3D addon. Its regions are looked up each time, since its undo replaces them.

use glam::{Affine3A, IVec2, Vec2, Vec3};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_geometry::{Cells, Field, Grid, HEIGHTS, Map, Plant, Result, TILE, Treatment};

use super::picture::Picture;
use super::{Adapter, ask, lacks};

/// Its own number for the map of textures and holes.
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

pub struct Terrain3D {
    node: Gd<Node>,
    data: Gd<Object>,
    grid: Grid,
    region_size: i32,
    /// The regions that have been written, and the range of their new heights.
    written: FxHashMap<IVec2, [f32; 2]>,
    /// None if no foliage has changed. True if a batch has gone, which the addon notices only in a rebuild.
    replanted: Option<bool>,
}

fn vector2i(vector: IVec2) -> Vector2i {
    Vector2i::new(vector.x, vector.y)
}

impl Terrain3D {
    pub fn open(node: &Gd<Node>) -> Result<Self> {
        let data: Gd<Object> = node.get("data").try_to().map_err(|_| lacks("data"))?;
        let locations: Array<Vector2i> = ask(&data, "get_region_locations", &[]).try_to().unwrap_or_default();
        let (region_size, spacing): (i32, f32) = (node.get("region_size").to(), node.get("vertex_spacing").to());
        let corners = locations.iter_shared().map(|at| IVec2::new(at.x, at.y) * region_size);
        let ends =
            corners.map(|first| [first, first + region_size - 1]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let grid =
            Grid::new(Affine3A::from_scale(Vec3::new(spacing, 1.0, spacing)), ends.ok_or_else(|| lacks("regions"))?)?;
        Ok(Self { node: node.clone(), data, grid, region_size, written: FxHashMap::default(), replanted: None })
    }

    /// A tile's region, and its first vertex there.
    fn locate(&self, tile: IVec2) -> (IVec2, IVec2) {
        let (vertex, size) = (tile * TILE as i32, IVec2::splat(self.region_size));
        (vertex.div_euclid(size), vertex.rem_euclid(size))
    }

    fn region(&self, location: IVec2) -> Option<Gd<Object>> {
        let region: Gd<Object> = ask(&self.data, "get_region", vslice![vector2i(location)]).try_to().ok()?;
        (!region.get("deleted").booleanize()).then_some(region)
    }

    fn picture(&self, map: Map, location: IVec2) -> Option<Picture> {
        Picture::of(&ask(&self.region(location)?, "get_map", vslice![map]), map)
    }

    fn note(&mut self, location: IVec2) -> &mut [f32; 2] {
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

impl Field for Terrain3D {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        let (location, first) = self.locate(tile);
        self.picture(map, location)?.read(first)
    }

    fn write(&mut self, map: Map, tile: IVec2, cells: &Cells) {
        let (location, first) = self.locate(tile);
        self.picture(map, location).iter_mut().for_each(|picture| picture.write(first, cells));
        let range = self.note(location);
        for height in cells.iter().filter(|_| map == HEIGHTS).map(|&cell| f32::from_bits(cell)) {
            *range = [range[0].min(height), range[1].max(height)];
        }
    }

    fn maps(&self) -> Vec<Map> {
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

    fn parts(&self, _map: Map) -> &'static [u32] {
        &[PAINT, HOLE, !(PAINT | HOLE)]
    }

    fn hole_bit(&self) -> Option<(Map, u32)> {
        Some((CONTROL, HOLE))
    }

    fn has_fixed_diagonals(&self) -> bool {
        false
    }

    fn rounding(&self) -> f32 {
        if self.node.get("save_16_bit").booleanize() { 1.0 / 1024.0 } else { 0.0 }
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
            let others = self.batch(tile, mesh, &batches).1;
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
        self.note(location);
    }
}

impl Adapter for Terrain3D {
    fn data(&self) -> (InstanceId, &'static str) {
        (self.data.instance_id_unchecked(), "maps_changed")
    }

    fn saved(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    fn size(&self) -> [u32; 2] {
        [self.grid.scale.x.to_bits(), 0]
    }

    fn collision_layer(&self) -> u32 {
        self.node.get("collision_layer").try_to().unwrap_or(0)
    }

    fn upload(&mut self) {
        let written = std::mem::take(&mut self.written).into_iter();
        let mut regions: Vec<_> = written.filter_map(|(at, range)| Some((self.region(at)?, range))).collect();
        if regions.is_empty() {
            return;
        }
        for (region, [low, high]) in &mut regions {
            ["modified", "edited"].into_iter().for_each(|flag| region.set(flag, &true.to_variant()));
            if low <= high {
                ask(region, "update_heights", vslice![Vector2::new(*low, *high)]);
            }
        }
        ask(&self.data, "calc_height_range", &[]);
        ask(&self.data, "update_maps", vslice![ALL_MAPS, false]);
        // Its brushes keep no copy for their undo of a region that is marked.
        regions.iter_mut().for_each(|(region, _)| region.set("edited", &false.to_variant()));
        let is_live = self.node.is_instance_valid() && self.node.is_inside_tree();
        let part = |name| is_live.then(|| self.node.get(name).try_to::<Gd<Object>>().ok()).flatten();
        part("collision").iter().for_each(|collision| drop(ask(collision, "update", vslice![true])));
        if let Some((instancer, rebuilds)) = part("instancer").zip(self.replanted.take()) {
            ask(&instancer, "update_mmis", vslice![rebuilds]);
        }
    }
}
