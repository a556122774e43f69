//! A height map in memory, and short ways to stamp roads on it.

use std::collections::HashMap;

use glam::{Affine3A, IVec2, Vec2, Vec3};
use splineworks_layers::{GroundLayer, Layer, Style};
use splineworks_path::Result;
use splineworks_terrain::{
    Cells, Covered, Earthwork, Grid, HEIGHTS, Heights, Map, Plant, Stamper, Strip, TILE, TerrainAdapter,
    TerrainAdapterMut, Tiles, Treatment,
};

use crate::checker::WORKERS;
use crate::streets::Streets;

/// The texture and its strength in the low two bytes, and the bit `CLEARED`.
pub const SURFACE: Map = 1;

pub const CLEARED: u32 = 1 << 16;

#[derive(Clone, PartialEq)]
pub struct Land {
    pub grid: Grid,
    tiles: HashMap<(Map, IVec2), Cells>,
    pub plants: HashMap<IVec2, Vec<Plant>>,
}

/// Hills 5 m high.
pub fn hills(at: Vec2) -> f32 {
    5.0 * (at.x / 17.0).sin() * (at.y / 23.0).cos()
}

pub fn grounded(mut style: Style, ground: GroundLayer) -> Style {
    style.layers.push(Layer::new(ground));
    style
}

fn vertices(tile: IVec2) -> [IVec2; TILE * TILE] {
    std::array::from_fn(|index| tile * TILE as i32 + IVec2::new((index % TILE) as i32, (index / TILE) as i32))
}

impl Land {
    /// It reaches 96 cells from the origin each way.
    pub fn new(cell: f32, height: impl Fn(Vec2) -> f32) -> Self {
        let ends = [IVec2::splat(-96), IVec2::splat(95)];
        let grid = Grid::new(Affine3A::from_scale(Vec3::new(cell, 1.0, cell)), ends).unwrap();
        let tiles = (-6..6).flat_map(|x| (-6..6).map(move |z| IVec2::new(x, z))).flat_map(|tile| {
            let heights = vertices(tile).map(|vertex| height(vertex.as_vec2() * cell).to_bits());
            [((HEIGHTS, tile), heights), ((SURFACE, tile), [0; _])]
        });
        Self { grid, tiles: tiles.collect(), plants: HashMap::new() }
    }

    pub fn at(&self, x: f32, z: f32) -> f32 {
        Heights::new(self).at(Vec3::new(x, 0.0, z))
    }

    pub fn cell(&mut self, map: Map, x: i32, z: i32) -> &mut u32 {
        let (vertex, side) = (IVec2::new(x, z), IVec2::splat(TILE as i32));
        let within = vertex.rem_euclid(side).as_usizevec2();
        &mut self.tiles.get_mut(&(map, vertex.div_euclid(side))).unwrap()[within.y * TILE + within.x]
    }

    pub fn raise(&mut self, x: i32, z: i32, by: f32) {
        let cell = self.cell(HEIGHTS, x, z);
        *cell = (f32::from_bits(*cell) + by).to_bits();
    }
}

impl TerrainAdapter for Land {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        self.tiles.get(&(map, tile)).copied()
    }
}

impl TerrainAdapterMut for Land {
    fn write(&mut self, map: Map, tile: IVec2, cells: &Cells) {
        self.tiles.insert((map, tile), *cells).expect("it has the tile");
    }

    fn paint_maps(&self) -> Vec<Map> {
        vec![SURFACE]
    }

    fn treat(&self, map: Map, cell: u32, Treatment { texture, paint, is_cleared, is_hole }: Treatment) -> u32 {
        match map {
            SURFACE => cell | u32::from_le_bytes([texture, paint, is_cleared.into(), 0]),
            _ if is_hole => f32::NAN.to_bits(),
            _ => cell,
        }
    }

    fn plants(&self, tile: IVec2) -> Vec<Plant> {
        self.plants.get(&tile).cloned().unwrap_or_default()
    }

    fn set_plants(&mut self, tile: IVec2, plants: &[Plant]) {
        self.plants.insert(tile, plants.to_vec());
    }
}

/// The beds of some streets, on a grid.
pub fn lay(stamper: &mut Stamper, grid: Grid, streets: &Streets) -> Result<Tiles> {
    stamper.lay(grid, &earthworks(streets))
}

pub fn earthworks(streets: &Streets) -> Vec<Earthwork> {
    let road_network = streets.road_network();
    let strips = streets.roads.iter().zip(0..).map(|(road, key)| {
        let attachments = road_network.attachments(key);
        Earthwork::Strip(Strip {
            spline_path: road.spline_path.clone(),
            style: road.style.clone(),
            to_grid: road.transform,
            trim: road.options.trim,
            junction_gaps: attachments.junction_gaps,
            roofed_gaps: attachments.passing.roofed,
        })
    });
    strips.chain([Earthwork::Junctions(road_network.junctions(), Affine3A::IDENTITY)]).collect()
}

/// Land that is stamped in place, as Terrain3D is.
pub struct Site {
    pub land: Land,
    pub covered: Covered,
    pub stamper: Stamper,
}

impl Site {
    pub fn on(land: Land) -> Self {
        Self { land, covered: Covered::default(), stamper: Stamper::default() }
    }

    /// Returns the tiles that have changed.
    pub fn try_stamp(&mut self, streets: &Streets) -> Result<Tiles> {
        let stale = lay(&mut self.stamper, self.land.grid, streets)?;
        Ok(self.covered.stamp(&mut self.land, &self.stamper, &stale, &WORKERS))
    }

    #[track_caller]
    pub fn stamp(&mut self, streets: &Streets) -> &mut Land {
        self.try_stamp(streets).unwrap();
        &mut self.land
    }

    /// After the land has been edited. Returns the tiles that have changed.
    pub fn stamp_again(&mut self) -> Tiles {
        self.covered.stamp(&mut self.land, &self.stamper, &self.stamper.tiles(), &WORKERS)
    }

    #[track_caller]
    pub fn restore(&mut self) -> &mut Land {
        self.stamp(&Streets::default())
    }
}

/// What 0.2.0 stored to undo the stamps on some heights.
pub fn stored_base(own: &Land, stamped: &Land) -> Vec<u8> {
    let mut keys: Vec<_> =
        own.tiles.keys().filter(|key| key.0 == HEIGHTS && own.tiles[key] != stamped.tiles[key]).collect();
    keys.sort_by_key(|(_, tile)| tile.to_array());
    let mut numbers = vec![1, 192, 192, 7, 0, keys.len() as u32, 0];
    for key @ (map, tile) in keys {
        numbers.extend([*map, tile.x as u32, tile.y as u32]);
        numbers.extend(own.tiles[key]);
        numbers.extend(own.tiles[key].iter().zip(stamped.tiles[key]).map(|(own, stamped)| own ^ stamped));
    }
    numbers.into_iter().flat_map(u32::to_le_bytes).collect()
}
