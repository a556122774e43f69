//! Reads a terrain at any place, a tile at a time.

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::base::Base;
use super::field::{Cells, Field, Grid, HEIGHTS, Map};

/// How many tiles are kept: 16 MB.
const MAX_TILES: usize = 1 << 14;
/// A place this share of a cell past the last vertex counts as on it.
const ROUNDING: f32 = 1e-3;

/// A value between the four vertices round a place, which is in cells. One that has no weight may be missing.
pub(super) fn blend(place: Vec2, has_diagonals: bool, mut value: impl FnMut(IVec2) -> f32) -> f32 {
    let (first, Vec2 { x, y }) = (place.floor().as_ivec2(), place - place.floor());
    let far = if has_diagonals { (x + y - 1.0).max(0.0) } else { x * y };
    let weights = [(IVec2::ZERO, 1.0 - x - y + far), (IVec2::X, x - far), (IVec2::Y, y - far), (IVec2::ONE, far)];
    let (mut sum, mut total) = (0.0, 0.0);
    for (corner, weight) in weights {
        let value = value(first.saturating_add(corner));
        if !value.is_nan() || weight > ROUNDING {
            (sum, total) = (sum + weight * value, total + weight);
        }
    }
    sum / total
}

pub struct Heights<'a> {
    field: &'a dyn Field,
    /// With one, the stamps are seen through.
    base: Option<&'a Base>,
    grid: Grid,
    to_grid: Affine3A,
    has_diagonals: bool,
    tiles: Vec<Cells>,
    numbers: FxHashMap<IVec2, usize>,
    last: Option<(IVec2, usize)>,
}

impl<'a> Heights<'a> {
    pub fn new(field: &'a dyn Field, base: Option<&'a Base>) -> Self {
        let (grid, has_diagonals, (tiles, numbers)) = (field.grid(), field.has_fixed_diagonals(), Default::default());
        Self { field, base, grid, to_grid: grid.to_world.inverse(), has_diagonals, tiles, numbers, last: None }
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        let now = self.field.read(map, tile)?;
        Some(self.base.map_or(now, |base| base.under(self.field, (map, tile), &now)))
    }

    fn load(&mut self, tile: IVec2) -> usize {
        if self.tiles.len() == MAX_TILES {
            (self.tiles, self.numbers) = Default::default();
        }
        let mut heights = self.read(HEIGHTS, tile).unwrap_or([f32::NAN.to_bits(); _]);
        if let Some((flags, bit)) = self.field.hole_bit().and_then(|(map, bit)| Some((self.read(map, tile)?, bit))) {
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
        let tile = Grid::tile_of(vertex);
        let known = self.last.filter(|last| last.0 == tile).map(|last| last.1);
        let number = known.or_else(|| self.numbers.get(&tile).copied()).unwrap_or_else(|| self.load(tile));
        self.last = Some((tile, number));
        f32::from_bits(self.tiles[number][Grid::index_of(vertex)]) * self.grid.scale.y
    }

    /// The world's height of the ground above or below a place in the world. NaN if there is none.
    pub fn at(&mut self, position: Vec3) -> f32 {
        let place = self.to_grid.transform_point3(position).xz() / self.grid.cell();
        blend(place, self.has_diagonals, |vertex| self.at_vertex(vertex)) + self.grid.to_world.translation.y
    }

    /// The first place between two in the world at which a line crosses the ground, and the ground's normal there.
    pub fn cast(&mut self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let [start, end] = [from, to].map(|end| self.to_grid.transform_point3(end).xz() / self.grid.cell());
        let [low, high] =
            [self.grid.ends[0] - 1, self.grid.ends[1] + 1].map(|edge| (edge.as_vec2() - start) / (end - start));
        let (enters, leaves) = (low.min(high).max_element().max(0.0), low.max(high).min_element().min(1.0));
        let steps = Some((2.0 * start.distance(end) * (leaves - enters)).ceil().max(1.0));
        let steps = steps.filter(|&steps| enters <= leaves && steps < 1e6)?;
        let mut above = |share: f32| (share, from.lerp(to, share).y - self.at(from.lerp(to, share)));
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
