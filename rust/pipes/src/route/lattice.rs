//! The places at which a route may turn, and what is known of each. They are kept in bricks, made when first reached.

use glam::{IVec3, Vec3A};
use splineworks_path::Bounds;

use super::room::Room;
use super::solids::Solid;

/// The lattice is made coarser than asked if it would have more steps along an axis.
pub(super) const MAX_STEPS: f32 = 400.0;
/// With more solids than this near a brick, the room's index is quicker than a list.
const LONG_LIST: usize = 48;

/// The six along the axes, each beside its opposite, and then the twelve at 45 degrees.
pub(super) const WAYS: [IVec3; 18] = {
    let mut ways = [IVec3::ZERO; 18];
    let mut way = 0;
    while way < 18 {
        let mut steps = [0; 3];
        let axis = if way < 6 { way / 2 } else { (way - 6) / 4 };
        steps[axis] = 1 - 2 * (way % 2) as i32;
        if way >= 6 {
            steps[(axis + 1) % 3] = 1 - 2 * ((way - 6) / 2 % 2) as i32;
        }
        ways[way] = IVec3::from_array(steps);
        way += 1;
    }
    ways
};

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// A bit for each way: whether the step has been tried, and whether it is clear.
    pub tried: u32,
    pub open: u32,
    /// One more than the number of its first state, or zero.
    pub states: u32,
    /// One more than the steps to the goal, or zero if that is not known.
    pub remoteness: u16,
    /// What a step to it costs in sixteenths, or zero if that is not known.
    pub toll: u8,
}

pub(super) struct Lattice<'a> {
    room: &'a Room,
    lines: [Vec<f32>; 3],
    pub size: IVec3,
    /// How far past a brick's places its lists reach.
    margins: [f32; 2],
    /// For each place of a brick, one more than its number, or zero.
    table: Vec<u32>,
    /// The solids near each brick, and the surfaces, unless they are many.
    lists: Vec<[Option<Vec<&'a Solid>>; 2]>,
    pub cells: Vec<Cell>,
    /// That of the exact tests so far.
    pub effort: std::cell::Cell<usize>,
}

impl<'a> Lattice<'a> {
    /// Its lines are `step` apart from the first of `pins`, and run through all of them.
    pub fn new(room: &'a Room, region: Bounds, step: f32, pins: &[Vec3A], margins: [f32; 2]) -> Self {
        let lines = [0, 1, 2].map(|axis| {
            let [first, last] = [region.min, region.max].map(|side| ((side[axis] - pins[0][axis]) / step) as i32);
            let even = (first..=last).map(|index| pins[0][axis] + index as f32 * step);
            let is_apart = |line: &f32| pins.iter().all(|pin| (line - pin[axis]).abs() > 0.3 * step);
            let mut lines: Vec<f32> = even.filter(is_apart).chain(pins.iter().map(|pin| pin[axis])).collect();
            lines.sort_by(f32::total_cmp);
            lines.dedup_by(|next, kept| *next - *kept < 1e-5);
            lines
        });
        let size = IVec3::from(lines.each_ref().map(|lines| lines.len() as i32));
        let table = vec![0; ((size >> 2i32) + 1).element_product() as usize];
        Self { room, lines, size, margins, table, lists: Vec::new(), cells: Vec::new(), effort: 0.into() }
    }

    pub fn place_of(&self, pin: Vec3A) -> IVec3 {
        let line = |axis: usize| self.lines[axis].partition_point(|&line| line < pin[axis] - 1e-5) as i32;
        IVec3::new(line(0), line(1), line(2))
    }

    #[inline(always)]
    pub fn position(&self, place: IVec3) -> Vec3A {
        Vec3A::new(self.lines[0][place.x as usize], self.lines[1][place.y as usize], self.lines[2][place.z as usize])
    }

    #[inline(always)]
    pub fn holds(&self, place: IVec3) -> bool {
        place.as_uvec3().cmplt(self.size.as_uvec3()).all()
    }

    /// The number of a place's cell.
    #[inline(always)]
    pub fn cell(&mut self, place: IVec3) -> usize {
        let (brick, bricks, within) = (place >> 2i32, (self.size >> 2i32) + 1, place & 3);
        let entry = ((brick.z * bricks.y + brick.y) * bricks.x + brick.x) as usize;
        if self.table[entry] == 0 {
            self.table[entry] = self.add_brick(brick << 2);
        }
        (self.table[entry] as usize - 1) * 64 + (within.z * 16 + within.y * 4 + within.x) as usize
    }

    #[inline(never)]
    fn add_brick(&mut self, first: IVec3) -> u32 {
        let [low, high] = [first - 1, first + 4].map(|place| self.position(place.clamp(IVec3::ZERO, self.size - 1)));
        let [tight, wide] = self.margins.map(|margin| Bounds::around(low, high, margin));
        let surfaces = self.room.surfaces_near(&wide).take(if wide == tight { 0 } else { LONG_LIST });
        let lists: [Vec<_>; 2] = [self.room.near(&tight).take(LONG_LIST).collect(), surfaces.collect()];
        self.lists.push(lists.map(|list| (list.len() < LONG_LIST).then_some(list)));
        self.cells.resize(64 * self.lists.len(), Cell::default());
        self.lists.len() as u32
    }

    /// As the room's, for a box within the first margin of a cell and its neighbours.
    #[inline(always)]
    pub fn is_clear(&self, cell: usize, bounds: &Bounds) -> bool {
        match &self.lists[cell / 64][0] {
            Some(list) => !list.iter().any(|solid| self.touches(solid, bounds)),
            None => !self.room.near(bounds).any(|solid| self.touches(solid, bounds)),
        }
    }

    /// The same, within the second.
    #[inline(always)]
    pub fn touches_surface(&self, cell: usize, bounds: &Bounds) -> bool {
        match &self.lists[cell / 64][1] {
            Some(list) => list.iter().any(|solid| self.touches(solid, bounds)),
            None => self.room.surfaces_near(bounds).any(|solid| self.touches(solid, bounds)),
        }
    }

    #[inline(always)]
    fn touches(&self, solid: &Solid, bounds: &Bounds) -> bool {
        solid.bounds.touches(bounds) && {
            self.effort.update(|effort| effort + solid.effort());
            solid.touches(bounds)
        }
    }
}
