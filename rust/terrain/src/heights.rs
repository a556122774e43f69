//! Samples a terrain's height at any position, and casts rays against it. Tiles are cached as they are read.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i32x8};
use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use rustc_hash::FxHashMap;
use splineworks_path::wide::{Floats, LANES, Vectors, best_level};

use crate::adapter::{Cells, Grid, HEIGHTS, TILE, TerrainAdapter};
use crate::window::Window;

/// How many tiles are kept: 16 MB.
const MAX_TILES: usize = 1 << 14;
/// How many blocks of positions share one look at where they lie.
const BATCH: usize = 8;
/// In cells. A position this far past the last vertex, or into a hole, still counts as on the ground.
const EDGE_TOLERANCE: f32 = 1e-3;
/// A ray that would need this many steps is not cast.
const MAX_RAY_STEPS: f32 = 1e6;
/// Enough halvings to exhaust the precision of an `f32`.
const BISECTIONS: usize = 24;

/// Of a cell, row by row.
const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

/// The four vertices round a position, and how much each counts.
struct Stencil {
    first: IVec2,
    /// Row by row.
    weights: [f32; 4],
}

/// Barycentric weights if cells are split along a diagonal, and otherwise bilinear ones.
#[inline(always)]
fn stencil(place: Vec2, has_diagonals: bool) -> Stencil {
    // Truncation, because `floor` is a library call on baseline x86-64.
    let cut = place.as_ivec2();
    let first = cut.saturating_sub(IVec2::from(cut.as_vec2().cmpgt(place)));
    let Vec2 { x, y } = place - first.as_vec2();
    let far = if has_diagonals { (x + y - 1.0).max(0.0) } else { x * y };
    Stencil { first, weights: [1.0 - x - y + far, x - far, y - far, far] }
}

/// Interpolates between the four vertices round a position in cells. A vertex with next to no weight may be NaN.
pub(super) fn blend(place: Vec2, has_diagonals: bool, mut value: impl FnMut(IVec2) -> f32) -> f32 {
    let Stencil { first, weights } = stencil(place, has_diagonals);
    let mut sum = 0.0;
    let mut total = 0.0;
    for (corner, weight) in CORNERS.into_iter().zip(weights) {
        let value = value(first.saturating_add(corner));
        if !value.is_nan() || weight > EDGE_TOLERANCE {
            sum += weight * value;
            total += weight;
        }
    }
    sum / total
}

#[derive(Clone, Copy)]
struct RecentTile {
    tile: IVec2,
    /// Into `Heights::tiles`.
    index: usize,
}

/// One point along a ray.
#[derive(Clone, Copy)]
struct RaySample {
    fraction: f32,
    /// Above the ground. NaN where there is none.
    altitude: f32,
}

impl RaySample {
    fn straddles_ground_with(self, other: Self) -> bool {
        self.altitude * other.altitude <= 0.0
    }
}

pub struct Heights<'a> {
    terrain: &'a dyn TerrainAdapter,
    grid: Grid,
    to_grid: Affine3A,
    has_diagonals: bool,
    tiles: Vec<Cells>,
    indices: FxHashMap<IVec2, usize>,
    /// A direct-mapped cache in front of `indices`.
    recent: [Option<RecentTile>; 4],
}

impl<'a> Heights<'a> {
    pub fn new(terrain: &'a dyn TerrainAdapter) -> Self {
        let grid = terrain.grid();
        Self {
            terrain,
            grid,
            to_grid: grid.to_world.inverse(),
            has_diagonals: terrain.has_fixed_diagonals(),
            tiles: Vec::new(),
            indices: FxHashMap::default(),
            recent: [None; 4],
        }
    }

    #[inline(never)]
    fn load(&mut self, tile: IVec2) -> usize {
        if self.tiles.len() == MAX_TILES {
            self.tiles = Vec::new();
            self.indices = FxHashMap::default();
            self.recent = [None; 4];
        }
        self.indices.insert(tile, self.tiles.len());
        self.tiles.push(self.read(tile));
        self.tiles.len() - 1
    }

    /// Holes are NaN.
    fn read(&self, tile: IVec2) -> Cells {
        let mut heights = self.terrain.read(HEIGHTS, tile).unwrap_or([f32::NAN.to_bits(); _]);
        if let Some((map, bit)) = self.terrain.hole_bit()
            && let Some(flags) = self.terrain.read(map, tile)
        {
            for (height, flags) in heights.iter_mut().zip(flags) {
                if flags & bit != 0 {
                    *height = f32::NAN.to_bits();
                }
            }
        }
        heights
    }

    /// In metres, in the grid's space. NaN off the map and in holes.
    pub fn at_vertex(&mut self, vertex: IVec2) -> f32 {
        if vertex.clamp(self.grid.ends[0], self.grid.ends[1]) != vertex {
            return f32::NAN;
        }
        f32::from_bits(self.tile(Grid::tile_of(vertex))[Grid::index_of(vertex)]) * self.grid.scale.y
    }

    #[inline(always)]
    fn tile(&mut self, tile: IVec2) -> &Cells {
        // Neighbouring tiles get different slots, so a road that runs along a border needs no hashing.
        let slot = (tile.x & 1 | (tile.y & 1) << 1) as usize;
        let index = match self.recent[slot] {
            Some(recent) if recent.tile == tile => recent.index,
            _ => {
                let index = match self.indices.get(&tile) {
                    Some(&index) => index,
                    None => self.load(tile),
                };
                self.recent[slot] = Some(RecentTile { tile, index });
                index
            }
        };
        &self.tiles[index]
    }

    /// The height of the ground above or below a position, both in world space. NaN if there is no ground.
    #[inline(always)]
    pub fn at(&mut self, position: Vec3) -> f32 {
        let place = self.to_grid.transform_point3a(position.into()).xz() / self.grid.cell();
        let Stencil { first, weights } = stencil(place, self.has_diagonals);
        let height = Vec4::from(self.corners(first)).dot(weights.into());
        if height.is_nan() {
            return blend(place, self.has_diagonals, |vertex| self.at_vertex(vertex))
                + self.grid.to_world.translation.y;
        }
        height * self.grid.scale.y + self.grid.to_world.translation.y
    }

    /// The heights at a cell's corners, row by row, in the terrain's units. NaN unless the whole cell is on the map.
    #[inline(always)]
    fn corners(&mut self, first: IVec2) -> [f32; 4] {
        let [low, high] = self.grid.ends;
        if first.x < low.x || first.y < low.y || first.x >= high.x || first.y >= high.y {
            return [f32::NAN; 4];
        }
        let within = first & (TILE as i32 - 1);
        if within.x == TILE as i32 - 1 || within.y == TILE as i32 - 1 {
            return self.corners_across_tiles(first);
        }
        let index = Grid::index_of(first);
        let cells = self.tile(Grid::tile_of(first));
        [cells[index], cells[index + 1], cells[index + TILE], cells[index + TILE + 1]].map(f32::from_bits)
    }

    #[inline(never)]
    fn corners_across_tiles(&mut self, first: IVec2) -> [f32; 4] {
        let mut heights = [0.0; 4];
        for (height, vertex) in heights.iter_mut().zip(CORNERS.map(|corner| first + corner)) {
            *height = f32::from_bits(self.tile(Grid::tile_of(vertex))[Grid::index_of(vertex)]);
        }
        heights
    }

    /// As `at` for each. Quickest if each is near the one before.
    pub fn at_each(&mut self, positions: &[Vec3]) -> Vec<f32> {
        let mut heights = Vec::with_capacity(positions.len());
        let mut window = Window::new();
        for batch in positions.as_chunks().0.chunks(BATCH) {
            dispatch!(best_level(), simd => self.add_batch(simd, batch, &mut window, &mut heights));
        }
        heights.extend(positions[heights.len()..].iter().map(|&position| self.at(position)));
        heights
    }

    /// Positions that are far apart, or by a hole or an edge, are read one by one.
    #[inline(always)]
    fn add_batch<S: Simd>(&mut self, simd: S, batch: &[[Vec3; LANES]], window: &mut Window, heights: &mut Vec<f32>) {
        let mut places = [[Floats::splat(simd, 0.0); 2]; BATCH];
        let (mut low, mut high) = ([i32x8::splat(simd, i32::MAX); 2], [i32x8::splat(simd, i32::MIN); 2]);
        for (place, block) in places.iter_mut().zip(batch) {
            *place = self.places(simd, block);
            for axis in 0..2 {
                let cell = place[axis].floor().to_int_precise::<i32x8<S>>();
                (low[axis], high[axis]) = (low[axis].min(cell), high[axis].max(cell));
            }
        }
        let low = IVec2::new(low[0].reduce_min(), low[1].reduce_min());
        let high = IVec2::new(high[0].reduce_max(), high[1].reduce_max());
        let is_on_map = low.cmpge(self.grid.ends[0]).all() && high.cmplt(self.grid.ends[1]).all();
        let is_covered = is_on_map && window.cover([low, high + 1], |tile| self.read(tile));
        for (&place, block) in places.iter().zip(batch) {
            let blended =
                if is_covered { self.blend_block(simd, window, place) } else { Floats::splat(simd, f32::NAN) };
            if blended.simd_eq(blended).all_true() {
                heights.extend((blended * self.grid.scale.y + self.grid.to_world.translation.y).to_array());
            } else {
                heights.extend(block.iter().map(|&position| self.at(position)));
            }
        }
    }

    /// The columns and the rows of some positions, in cells.
    #[inline(always)]
    fn places<S: Simd>(&self, simd: S, positions: &[Vec3; LANES]) -> [Floats<S>; 2] {
        let (world, to_grid) = (Vectors::load(simd, positions), self.to_grid);
        let place = Vectors::splat(simd, to_grid.x_axis) * world.x
            + Vectors::splat(simd, to_grid.y_axis) * world.y
            + Vectors::splat(simd, to_grid.z_axis) * world.z
            + Vectors::splat(simd, to_grid.translation);
        [place.x / self.grid.scale.x, place.z / self.grid.scale.z]
    }

    /// In the terrain's units.
    #[inline(always)]
    fn blend_block<S: Simd>(&self, simd: S, window: &Window, [column, row]: [Floats<S>; 2]) -> Floats<S> {
        let (x, y) = (column - column.floor(), row - row.floor());
        let far = if self.has_diagonals { (x + y - 1.0).max(0.0) } else { x * y };
        let (columns, rows) = (column.floor().to_int::<i32x8<S>>(), row.floor().to_int::<i32x8<S>>());
        let ((a, b), (c, d)) = (window.pairs_at(simd, columns, rows), window.pairs_at(simd, columns, rows + 1));
        (a * (-x + 1.0 - y + far) + c * (y - far)) + (b * (x - far) + d * far)
    }

    /// Where a line in world space first crosses the ground, and the normal there. Marches in steps of half a cell and
    /// then bisects, so a crossing that is thinner than one step can be missed.
    pub fn cast(&mut self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let [start, end] = [from, to].map(|end| self.to_grid.transform_point3(end).xz() / self.grid.cell());
        // The slab method clips the line to the map.
        let [low, high] =
            [self.grid.ends[0] - 1, self.grid.ends[1] + 1].map(|edge| (edge.as_vec2() - start) / (end - start));
        let enters = low.min(high).max_element().max(0.0);
        let leaves = low.max(high).min_element().min(1.0);
        let steps = (2.0 * start.distance(end) * (leaves - enters)).ceil().max(1.0);
        if enters > leaves || steps >= MAX_RAY_STEPS {
            return None;
        }
        let mut sample = |fraction: f32| {
            let position = from.lerp(to, fraction);
            RaySample { fraction, altitude: position.y - self.at(position) }
        };
        let mut back = sample(enters);
        for step in 1..=steps as u32 {
            let mut ahead = sample(enters + (leaves - enters) * step as f32 / steps);
            if back.straddles_ground_with(ahead) {
                for _ in 0..BISECTIONS {
                    let middle = sample(back.fraction.midpoint(ahead.fraction));
                    if back.straddles_ground_with(middle) {
                        ahead = middle;
                    } else {
                        back = middle;
                    }
                }
                return Some(self.surface_at(from.lerp(to, ahead.fraction)));
            }
            back = ahead;
        }
        None
    }

    /// The point on the ground under a position, and its normal by forward differences.
    fn surface_at(&mut self, position: Vec3) -> [Vec3; 2] {
        let height = self.at(position);
        let step = 0.1 * self.grid.cell().min_element();
        let [x, z] = [Vec3::X, Vec3::Z].map(|axis| height - self.at(position + axis * step));
        [position.with_y(height), Vec3::new(x, step, z).normalize_or(Vec3::Y)]
    }
}
