//! The points at which a route may turn, and what the search knows about each.
//!
//! A *place* is a point's integer coordinates, and a *cell* is its record. Cells are stored sparsely, in bricks of
//! 4 x 4 x 4 that are allocated when first reached.

use glam::{IVec3, Vec3A};
use splineworks_path::Bounds;

use super::room::Room;
use crate::solids::Solid;

/// The lattice is made coarser than asked if it would have more steps along an axis.
pub(super) const MAX_STEPS_PER_AXIS: f32 = 400.0;
/// In metres. Coordinates that differ by less are taken as equal, to absorb `f32` rounding.
pub(super) const SAME_COORDINATE: f32 = 1e-5;
const BRICK_CELLS: usize = 64;
/// With more solids than this near a brick, the room's index is quicker than a list.
const LONG_LIST: usize = 48;

/// How many of [`DIRECTIONS`] run along an axis.
pub(super) const AXIS_DIRECTIONS: usize = 6;

/// The steps that a route can take: +X, -X, +Y, -Y, +Z and -Z, and then the twelve diagonals at 45 degrees.
pub(super) const DIRECTIONS: [IVec3; 18] = {
    let mut directions = [IVec3::ZERO; 18];
    let mut direction = 0;
    while direction < 18 {
        let mut steps = [0; 3];
        let axis = if direction < 6 { direction / 2 } else { (direction - 6) / 4 };
        steps[axis] = 1 - 2 * (direction % 2) as i32;
        if direction >= 6 {
            steps[(axis + 1) % 3] = 1 - 2 * ((direction - 6) / 2 % 2) as i32;
        }
        directions[direction] = IVec3::from_array(steps);
        direction += 1;
    }
    directions
};

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// A bit for each direction: whether the step from here has been tested.
    pub tried: u32,
    /// A bit for each direction: whether the step from here is clear.
    pub open: u32,
    /// One more than the index of the cell's first entry in the search's costs, or zero if it has none.
    pub states: u32,
    /// One more than the steps to the goal, or zero if unknown.
    pub goal_distance: u16,
    /// The cost of a step to here, in sixteenths, or zero if unknown.
    pub step_cost: u8,
}

/// How far around a brick, in metres, solids and surfaces are gathered into its lists.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    pub solids: f32,
    pub surfaces: f32,
}

/// What lies near a brick. A list is None if it would be too long to beat the room's index.
struct Brick<'a> {
    solids: Option<Vec<&'a Solid>>,
    surfaces: Option<Vec<&'a Solid>>,
}

pub(super) struct Lattice<'a> {
    room: &'a Room,
    /// The sorted coordinates of the lattice's planes on each axis.
    lines: [Vec<f32>; 3],
    pub size: IVec3,
    margins: Margins,
    /// For each position that a brick can have, one more than its index in `bricks`, or zero if not yet allocated.
    table: Vec<u32>,
    bricks: Vec<Brick<'a>>,
    pub cells: Vec<Cell>,
    /// The cost of the exact intersection tests so far, in search steps.
    pub test_cost: std::cell::Cell<usize>,
}

impl<'a> Lattice<'a> {
    /// Lines are `step` apart, counted from the first of `pins`. Extra lines run through the other pins.
    pub fn new(room: &'a Room, region: Bounds, step: f32, pins: &[Vec3A], margins: Margins) -> Self {
        let lines = [0, 1, 2].map(|axis| {
            let [first, last] = [region.min, region.max].map(|side| ((side[axis] - pins[0][axis]) / step) as i32);
            let even = (first..=last).map(|index| pins[0][axis] + index as f32 * step);
            let is_apart = |line: &f32| pins.iter().all(|pin| (line - pin[axis]).abs() > 0.3 * step);
            let mut lines: Vec<f32> = even.filter(is_apart).chain(pins.iter().map(|pin| pin[axis])).collect();
            lines.sort_by(f32::total_cmp);
            lines.dedup_by(|next, kept| *next - *kept < SAME_COORDINATE);
            lines
        });
        let size = IVec3::from(lines.each_ref().map(|lines| lines.len() as i32));
        let table = vec![0; ((size >> 2i32) + 1).element_product() as usize];
        Self { room, lines, size, margins, table, bricks: Vec::new(), cells: Vec::new(), test_cost: 0.into() }
    }

    pub fn place_of(&self, pin: Vec3A) -> IVec3 {
        let line = |axis: usize| self.lines[axis].partition_point(|&line| line < pin[axis] - SAME_COORDINATE) as i32;
        IVec3::new(line(0), line(1), line(2))
    }

    #[inline(always)]
    pub fn position(&self, place: IVec3) -> Vec3A {
        Vec3A::new(self.lines[0][place.x as usize], self.lines[1][place.y as usize], self.lines[2][place.z as usize])
    }

    #[inline(always)]
    pub fn contains(&self, place: IVec3) -> bool {
        place.as_uvec3().cmplt(self.size.as_uvec3()).all()
    }

    /// The index of a place's cell, which is allocated if need be.
    #[inline(always)]
    pub fn cell(&mut self, place: IVec3) -> usize {
        let brick = place >> 2i32;
        let bricks = (self.size >> 2i32) + 1;
        let within = place & 3;
        let entry = ((brick.z * bricks.y + brick.y) * bricks.x + brick.x) as usize;
        if self.table[entry] == 0 {
            self.table[entry] = self.add_brick(brick << 2);
        }
        (self.table[entry] as usize - 1) * BRICK_CELLS + (within.z * 16 + within.y * 4 + within.x) as usize
    }

    #[inline(never)]
    fn add_brick(&mut self, first: IVec3) -> u32 {
        let [low, high] = [first - 1, first + 4].map(|place| self.position(place.clamp(IVec3::ZERO, self.size - 1)));
        let tight = Bounds::around(low, high, self.margins.solids);
        let wide = Bounds::around(low, high, self.margins.surfaces);
        let if_short = |list: Vec<&'a Solid>| (list.len() < LONG_LIST).then_some(list);
        // Equal margins mean that the route hugs nothing, and will not ask about surfaces.
        let max_surfaces = if wide == tight { 0 } else { LONG_LIST };
        self.bricks.push(Brick {
            solids: if_short(self.room.near(&tight).take(LONG_LIST).collect()),
            surfaces: if_short(self.room.surfaces_near(&wide).take(max_surfaces).collect()),
        });
        self.cells.resize(BRICK_CELLS * self.bricks.len(), Cell::default());
        self.bricks.len() as u32
    }

    /// Whether a box touches no solid. The box must lie within `margins.solids` of the cell and its neighbours.
    #[inline(always)]
    pub fn is_clear(&self, cell: usize, bounds: &Bounds) -> bool {
        match &self.bricks[cell / BRICK_CELLS].solids {
            Some(list) => !list.iter().any(|solid| self.touches(solid, bounds)),
            None => !self.room.near(bounds).any(|solid| self.touches(solid, bounds)),
        }
    }

    /// Whether a box touches a surface. The box must lie within `margins.surfaces` of the cell and its neighbours.
    #[inline(always)]
    pub fn touches_surface(&self, cell: usize, bounds: &Bounds) -> bool {
        match &self.bricks[cell / BRICK_CELLS].surfaces {
            Some(list) => list.iter().any(|solid| self.touches(solid, bounds)),
            None => self.room.surfaces_near(bounds).any(|solid| self.touches(solid, bounds)),
        }
    }

    #[inline(always)]
    fn touches(&self, solid: &Solid, bounds: &Bounds) -> bool {
        if !solid.bounds.touches(bounds) {
            return false;
        }
        self.test_cost.update(|test_cost| test_cost + solid.test_cost());
        solid.touches(bounds)
    }
}
