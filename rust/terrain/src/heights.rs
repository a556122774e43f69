//! Reads a terrain at any place, a tile at a time.

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use rustc_hash::FxHashMap;

use crate::adapter::{Cells, Grid, HEIGHTS, TILE, TerrainAdapter};

/// How many tiles are kept: 16 MB.
const MAX_TILES: usize = 1 << 14;
/// A place this share of a cell past the last vertex counts as on it.
const ROUNDING: f32 = 1e-3;

/// The first of the four vertices round a place, and their weights row by row.
#[inline(always)]
fn weights(place: Vec2, has_diagonals: bool) -> (IVec2, [f32; 4]) {
    // Truncation, because `floor` is a library call on baseline x86-64.
    let cut = place.as_ivec2();
    let first = cut.saturating_sub(IVec2::from(cut.as_vec2().cmpgt(place)));
    let Vec2 { x, y } = place - first.as_vec2();
    let far = if has_diagonals { (x + y - 1.0).max(0.0) } else { x * y };
    (first, [1.0 - x - y + far, x - far, y - far, far])
}

/// A value between the four vertices round a place, which is in cells. One that has no weight may be missing.
pub(super) fn blend(place: Vec2, has_diagonals: bool, mut value: impl FnMut(IVec2) -> f32) -> f32 {
    let ((first, weights), mut sum, mut total) = (weights(place, has_diagonals), 0.0, 0.0);
    for (corner, weight) in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().zip(weights) {
        let value = value(first.saturating_add(corner));
        if !value.is_nan() || weight > ROUNDING {
            (sum, total) = (sum + weight * value, total + weight);
        }
    }
    sum / total
}

pub struct Heights<'a> {
    terrain: &'a dyn TerrainAdapter,
    grid: Grid,
    to_grid: Affine3A,
    has_diagonals: bool,
    tiles: Vec<Cells>,
    numbers: FxHashMap<IVec2, usize>,
    recent: [Option<(IVec2, usize)>; 4],
}

impl<'a> Heights<'a> {
    pub fn new(terrain: &'a dyn TerrainAdapter) -> Self {
        let (grid, has_diagonals, (tiles, numbers)) =
            (terrain.grid(), terrain.has_fixed_diagonals(), Default::default());
        Self { terrain, grid, to_grid: grid.to_world.inverse(), has_diagonals, tiles, numbers, recent: [None; 4] }
    }

    #[inline(never)]
    fn load(&mut self, tile: IVec2) -> usize {
        if self.tiles.len() == MAX_TILES {
            (self.tiles, self.numbers, self.recent) = Default::default();
        }
        let mut heights = self.terrain.read(HEIGHTS, tile).unwrap_or([f32::NAN.to_bits(); _]);
        if let Some((flags, bit)) =
            self.terrain.hole_bit().and_then(|(map, bit)| Some((self.terrain.read(map, tile)?, bit)))
        {
            let holes = heights.iter_mut().zip(flags).filter(|(_, flags)| flags & bit != 0);
            holes.for_each(|(height, _)| *height = f32::NAN.to_bits());
        }
        self.numbers.insert(tile, self.tiles.len());
        self.tiles.push(heights);
        self.tiles.len() - 1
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
        // Neighbours have places of their own, so a road that runs along a border looks nothing up.
        let place = (tile.x & 1 | (tile.y & 1) << 1) as usize;
        let known = self.recent[place].filter(|recent| recent.0 == tile).map(|recent| recent.1);
        let number = known.unwrap_or_else(|| {
            let number = self.numbers.get(&tile).copied().unwrap_or_else(|| self.load(tile));
            self.recent[place].insert((tile, number)).1
        });
        &self.tiles[number]
    }

    /// The world's height of the ground above or below a place in the world. NaN if there is none.
    #[inline(always)]
    pub fn at(&mut self, position: Vec3) -> f32 {
        let place = self.to_grid.transform_point3a(position.into()).xz() / self.grid.cell();
        let (first, weights) = weights(place, self.has_diagonals);
        // Most cells lie within one tile, and have no hole.
        let is_on_map = (first.cmpge(self.grid.ends[0]) & first.cmplt(self.grid.ends[1])).all();
        if is_on_map && (first & (TILE as i32 - 1)).max_element() < TILE as i32 - 1 {
            let (index, cells) = (Grid::index_of(first), self.tile(Grid::tile_of(first)));
            let corners = [cells[index], cells[index + 1], cells[index + TILE], cells[index + TILE + 1]];
            let height = Vec4::from(corners.map(f32::from_bits)).dot(weights.into());
            if !height.is_nan() {
                return height * self.grid.scale.y + self.grid.to_world.translation.y;
            }
        }
        blend(place, self.has_diagonals, |vertex| self.at_vertex(vertex)) + self.grid.to_world.translation.y
    }

    pub fn at_each(&mut self, positions: &[Vec3]) -> Vec<f32> {
        positions.iter().map(|&position| self.at(position)).collect()
    }

    /// The first place between two in the world at which a line crosses the ground, and the ground's normal there.
    pub fn cast(&mut self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let [start, end] = [from, to].map(|end| self.to_grid.transform_point3(end).xz() / self.grid.cell());
        let [low, high] =
            [self.grid.ends[0] - 1, self.grid.ends[1] + 1].map(|edge| (edge.as_vec2() - start) / (end - start));
        let (enters, leaves) = (low.min(high).max_element().max(0.0), low.max(high).min_element().min(1.0));
        let steps = Some((2.0 * start.distance(end) * (leaves - enters)).ceil().max(1.0));
        let steps = steps.filter(|&steps| enters <= leaves && steps < 1e6)?;
        let mut above = |fraction: f32| (fraction, from.lerp(to, fraction).y - self.at(from.lerp(to, fraction)));
        let mut back = above(enters);
        for step in 1..=steps as u32 {
            let mut ahead = above(enters + (leaves - enters) * step as f32 / steps);
            if back.1 * ahead.1 <= 0.0 {
                for _ in 0..24 {
                    let middle = above(back.0.midpoint(ahead.0));
                    *(if back.1 * middle.1 <= 0.0 { &mut ahead } else { &mut back }) = middle;
                }
                return Some(self.surface_at(from.lerp(to, ahead.0)));
            }
            back = ahead;
        }
        None
    }

    fn surface_at(&mut self, position: Vec3) -> [Vec3; 2] {
        let (height, step) = (self.at(position), 0.1 * self.grid.cell().min_element());
        let [x, z] = [Vec3::X, Vec3::Z].map(|way| height - self.at(position + way * step));
        [position.with_y(height), Vec3::new(x, step, z).normalize_or(Vec3::Y)]
    }
}
