//! A height map at ever coarser levels, none of which rises above the one before. So no level shows through a road.

use glam::IVec2;

use crate::adapter::{TerrainAdapter, between};
use crate::heights::Heights;

/// The edges that leave a vertex, in a grid whose cells are cut from +X to +Z.
const EDGES: [IVec2; 6] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y, IVec2::new(1, -1), IVec2::new(-1, 1)];
/// A level is worked out in blocks of this many vertices each way.
const BLOCK: i32 = 128;

/// The heights of a rectangle of one level's vertices. Those outside the map, and holes, are NaN.
pub(crate) struct Region {
    pub ends: [IVec2; 2],
    pub heights: Vec<f32>,
}

/// Vertices are counted from the map's first. Level 0 is the terrain itself, and each has every other vertex of the one before.
#[derive(Default)]
pub(crate) struct Pyramid {
    /// From level 1 on.
    levels: Vec<Region>,
    cells: IVec2,
}

impl Region {
    fn index(&self, vertex: IVec2) -> usize {
        let within = vertex - self.ends[0];
        within.y as usize * (self.ends[1].x - self.ends[0].x + 1) as usize + within.x as usize
    }

    pub fn at(&self, vertex: IVec2) -> f32 {
        if vertex == vertex.clamp(self.ends[0], self.ends[1]) { self.heights[self.index(vertex)] } else { f32::NAN }
    }

    /// A vertex of the next level, lowered until none of its edges passes over a vertex that they skip.
    fn lowered(&self, coarse: IVec2, last: IVec2) -> f32 {
        let vertex = (2 * coarse).min(last);
        let own = self.at(vertex);
        if own.is_nan() {
            return EDGES.iter().fold(f32::NAN, |lowest, &edge| lowest.min(self.at(vertex + edge)));
        }
        let excess = |edge: IVec2| own.midpoint(self.at(vertex + 2 * edge)) - self.at(vertex + edge);
        own - EDGES.into_iter().map(excess).fold(0.0, f32::max)
    }
}

impl Pyramid {
    pub fn new(terrain: &dyn TerrainAdapter, top: usize) -> Self {
        let ends = terrain.grid().ends;
        let mut pyramid = Self { levels: Vec::new(), cells: ends[1] - ends[0] };
        for level in 1..=top {
            let last = pyramid.last(level);
            pyramid.levels.push(Region {
                ends: [IVec2::ZERO, last],
                heights: vec![0.0; (last + 1).as_u64vec2().element_product() as usize],
            });
        }
        pyramid.update(terrain, [IVec2::ZERO, pyramid.cells]);
        pyramid
    }

    pub fn top(&self) -> usize {
        self.levels.len()
    }

    pub fn last(&self, level: usize) -> IVec2 {
        (self.cells + (1 << level) - 1) >> level as i32
    }

    /// The vertices of a level that depend on some of level 0.
    pub fn affected(level: usize, [first, last]: [IVec2; 2]) -> [IVec2; 2] {
        [(first >> level as i32) - 2, (last >> level as i32) + 3]
    }

    /// Follows a change to some vertices of the terrain.
    pub fn update(&mut self, terrain: &dyn TerrainAdapter, changed: [IVec2; 2]) {
        for level in 1..=self.top() {
            let [first, last] = Self::affected(level, changed).map(|end| end.clamp(IVec2::ZERO, self.last(level)));
            for block in between([IVec2::ZERO, (last - first) / BLOCK]) {
                let ends = [first + block * BLOCK, (first + (block + 1) * BLOCK - 1).min(last)];
                let (finer, finer_last) =
                    (self.region(terrain, level - 1, [2 * ends[0] - 3, 2 * ends[1] + 2]), self.last(level - 1));
                let own = &mut self.levels[level - 1];
                for vertex in between(ends) {
                    let index = own.index(vertex);
                    own.heights[index] = finer.lowered(vertex, finer_last);
                }
            }
        }
    }

    pub fn region(&self, terrain: &dyn TerrainAdapter, level: usize, ends: [IVec2; 2]) -> Region {
        let heights = match level.checked_sub(1) {
            Some(index) => between(ends).map(|vertex| self.levels[index].at(vertex)).collect(),
            None => {
                let (mut heights, origin) = (Heights::new(terrain), terrain.grid().ends[0]);
                between(ends).map(|vertex| heights.at_vertex(origin + vertex)).collect()
            }
        };
        Region { ends, heights }
    }
}
