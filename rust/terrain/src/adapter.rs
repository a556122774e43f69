//! What the earthworks need of a terrain: a grid, and square tiles of numbers on it.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;
use splineworks_path::{MAX_SIZE, Problem, Result};

/// The vertices along a tile's side. The terrain addons' own undo works in multiples of this.
pub const TILE: usize = 16;
pub(super) const AREA: usize = TILE * TILE;
/// In metres.
const CELL_SIZES: std::ops::RangeInclusive<f32> = 1e-3..=1e3;
/// The sine of the angle by which a terrain's axes may be tilted or skewed, to allow for rounding in its transform.
const MAX_TILT: f32 = 1e-4;
/// The fraction by which rounding may change a grid's scale when the terrain is turned: about 16 steps of an `f32`.
const SCALE_ROUNDING: f32 = 2e-6;

/// One number for each vertex of a tile, row by row.
pub type Cells = [u32; AREA];

/// A set of tiles, by their coordinates.
pub type Tiles = FxHashSet<IVec2>;

/// A rectangle of tiles that includes both corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileBox {
    pub first: IVec2,
    pub last: IVec2,
}

impl TileBox {
    pub const EVERYWHERE: Self = Self { first: IVec2::MIN, last: IVec2::MAX };

    /// The tiles that lie wholly within the vertices from `start` up to, but not including, `end`.
    pub fn inside(start: IVec2, end: IVec2) -> Self {
        Self { first: Grid::tile_of(start.saturating_add(IVec2::splat(TILE as i32 - 1))), last: Grid::tile_of(end) - 1 }
    }

    pub fn contains(self, tile: IVec2) -> bool {
        tile.cmpge(self.first).all() && tile.cmple(self.last).all()
    }
}

/// Identifies one of a terrain's images. Scenes saved by 0.2.0 hold these numbers.
pub type Map = u32;
/// The height map, whose cells are the bits of `f32`s. A vertex that is off the map is NaN.
pub const HEIGHTS: Map = 0;

/// What a stamp does at a vertex, besides changing its height.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Treatment {
    pub texture: u8,
    /// How much of the texture shows, out of 255.
    pub paint: u8,
    /// Foliage is removed.
    pub is_cleared: bool,
    pub is_hole: bool,
}

/// One piece of foliage.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Plant {
    /// In cells.
    pub place: Vec2,
    /// In the terrain's units.
    pub height: f32,
    /// Everything else that the terrain stores for the plant. This identifies a plant within its tile.
    pub rest: [u32; 16],
}

impl Plant {
    pub fn tile(&self) -> IVec2 {
        (self.place / TILE as f32).floor().as_ivec2()
    }
}

/// Where a terrain's vertices are. The grid's space is in metres, with vertex (0, 0) at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub to_world: Affine3A,
    /// The metres in a step along X and along Z, and in a unit of height.
    pub scale: Vec3,
    /// The first vertex and the last.
    pub ends: [IVec2; 2],
}

impl Grid {
    /// `transform` takes (column, height, row) to the world.
    pub fn new(transform: Affine3A, ends: [IVec2; 2]) -> Result<Self> {
        let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
        let scale = Vec3::from(axes.map(|axis| axis.length()));
        let [x, y, z] = axes.map(|axis| axis.normalize());
        let is_near = transform.translation.abs().cmplt(Vec3::splat(MAX_SIZE as f32).into()).all();
        if !is_near || !scale.to_array().iter().all(|size| CELL_SIZES.contains(size)) {
            return Err(Problem::new(format!("is scaled outside {CELL_SIZES:?}, or is over {MAX_SIZE} m away")));
        }
        if y.y < 0.0 || [x.y, z.y, y.x, y.z, x.dot(z)].iter().any(|tilt| tilt.abs() > MAX_TILT) {
            return Err(Problem::new("is tilted or skewed"));
        }
        Ok(Self { to_world: Affine3A::from_cols(x, y, z, transform.translation), scale, ends })
    }

    /// With the scale of an earlier grid, if the two differ only by rounding.
    #[must_use]
    pub fn steadied(self, earlier: Option<Self>) -> Self {
        match earlier {
            Some(Self { scale, .. }) if (self.scale / scale).abs_diff_eq(Vec3::ONE, SCALE_ROUNDING) => {
                Self { scale, ..self }
            }
            _ => self,
        }
    }

    /// The least and the greatest X and Z, in the world, at which a change to some tiles can show.
    pub fn world_bounds(&self, tiles: &Tiles) -> Option<[Vec2; 2]> {
        let first = tiles.iter().copied().reduce(IVec2::min)?;
        let last = tiles.iter().copied().reduce(IVec2::max)?;
        let [low, high] = [first, last + 1].map(|tile| (tile * TILE as i32).as_vec2() * self.cell());
        let corners = [low, low.with_x(high.x), high.with_x(low.x), high]
            .map(|corner| self.to_world.transform_point3(corner.extend(0.0).xzy()).xz());
        let margin = self.cell().length();
        Some([corners.into_iter().reduce(Vec2::min)? - margin, corners.into_iter().reduce(Vec2::max)? + margin])
    }

    /// Whether a bed in grid space covers the same vertices on both grids.
    pub(super) fn has_same_cells(&self, other: &Self) -> bool {
        self.scale == other.scale && self.ends == other.ends
    }

    #[inline]
    pub(super) fn cell(&self) -> Vec2 {
        self.scale.xz()
    }

    #[inline]
    pub(super) fn tile_of(vertex: IVec2) -> IVec2 {
        vertex >> TILE.ilog2()
    }

    #[inline]
    pub(super) fn index_of(vertex: IVec2) -> usize {
        let within = vertex & (TILE as i32 - 1);
        within.y as usize * TILE + within.x as usize
    }

    /// The first and last tile that a box in grid space touches. If there are none, the last comes before the first.
    pub(super) fn tiles_over(&self, [low, high]: [Vec2; 2]) -> [IVec2; 2] {
        let [first, last] = [(low / self.cell()).floor(), (high / self.cell()).ceil()].map(|end| end.as_ivec2());
        [first.max(self.ends[0]), last.min(self.ends[1])].map(Self::tile_of)
    }
}

/// Every point of a rectangle, row by row, with both corners included.
pub(super) fn between([first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

/// A terrain that can be read. The defaults suit one that has nothing but heights.
pub trait TerrainAdapter {
    fn grid(&self) -> Grid;

    /// None if the terrain has no such tile.
    fn read(&self, map: Map, tile: IVec2) -> Option<Cells>;

    /// The map that records holes, and the bit of its cells that marks one.
    fn hole_bit(&self) -> Option<(Map, u32)> {
        None
    }

    /// Whether every cell is split from (x + 1, z) to (x, z + 1). If not, heights are blended bilinearly.
    fn has_fixed_diagonals(&self) -> bool {
        true
    }
}

/// A terrain that can be written too. The defaults suit one that has nothing but heights.
pub trait TerrainAdapterMut: TerrainAdapter {
    fn write(&mut self, map: Map, tile: IVec2, cells: &Cells);

    /// What `read` would give after these cells were written, which differs if the map has less precision.
    fn as_stored(&self, _map: Map, _tile: IVec2, cells: &Cells) -> Cells {
        *cells
    }

    /// The terrain's maps other than the heights.
    fn paint_maps(&self) -> Vec<Map> {
        Vec::new()
    }

    /// What a treatment makes of one vertex of a map.
    fn treat(&self, _map: Map, cell: u32, treatment: Treatment) -> u32 {
        if treatment.is_hole { f32::NAN.to_bits() } else { cell }
    }

    /// Masks for the groups of bits in a map's cells that the user can change independently.
    fn bit_fields(&self, _map: Map) -> &'static [u32] {
        &[u32::MAX]
    }

    fn plants(&self, _tile: IVec2) -> Vec<Plant> {
        Vec::new()
    }

    fn set_plants(&mut self, _tile: IVec2, _plants: &[Plant]) {}
}

/// The tiles whose heights differ between two terrains of the same size.
pub fn differing_tiles(old: &dyn TerrainAdapter, new: &dyn TerrainAdapter) -> Tiles {
    let all = between(new.grid().ends.map(Grid::tile_of));
    all.filter(|&tile| old.read(HEIGHTS, tile) != new.read(HEIGHTS, tile)).collect()
}

/// Returns whether anything was written.
pub(super) fn write_if_different(terrain: &mut dyn TerrainAdapterMut, map: Map, tile: IVec2, cells: &Cells) -> bool {
    let differs = terrain.read(map, tile).as_ref() != Some(cells);
    if differs {
        terrain.write(map, tile, cells);
    }
    differs
}
