//! Reads the heights under many positions at once, from a copy of the part of the terrain that they are in.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u64x8};
use glam::IVec2;
use splineworks_path::wide::{Floats, LANES};

use crate::adapter::{Cells, Grid, TILE};

/// The tiles along the window's side.
const TILES: usize = 8;
const SIDE: usize = TILES * TILE;
/// Each line ends with its first height again, so that any two neighbours are one load.
const STRIDE: usize = SIDE + 1;

/// A square of heights that wraps round at its edges, as a clipmap's level does. So it follows a path without moving what
/// it holds, and a vertex's index needs no search.
pub(crate) struct Window {
    heights: Box<[f32; SIDE * STRIDE]>,
    /// The tile in each slot.
    tiles: [[Option<IVec2>; TILES]; TILES],
}

impl Window {
    pub fn new() -> Self {
        Self { heights: Box::new([0.0; _]), tiles: Default::default() }
    }

    /// Brings in the vertices from `low` to `high`. False if they do not fit.
    pub fn cover(&mut self, [low, high]: [IVec2; 2], read: impl Fn(IVec2) -> Cells) -> bool {
        let [first, last] = [low, high].map(Grid::tile_of);
        if (last - first).max_element() >= TILES as i32 {
            return false;
        }
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                let (tile, [column, row]) = (IVec2::new(x, y), [x, y].map(|axis| axis as usize % TILES));
                if self.tiles[row][column].replace(tile) != Some(tile) {
                    let lines = self.heights[row * TILE * STRIDE..].chunks_exact_mut(STRIDE);
                    for (line, cells) in lines.zip(read(tile).as_chunks::<TILE>().0) {
                        line[column * TILE..][..TILE].copy_from_slice(bytemuck::cast_slice(cells));
                        line[SIDE] = line[0];
                    }
                }
            }
        }
        true
    }

    /// The height of a covered vertex in each lane, and that of the next in its row.
    #[inline(always)]
    pub fn pairs_at<S: Simd>(&self, simd: S, columns: i32x8<S>, rows: i32x8<S>) -> (Floats<S>, Floats<S>) {
        let (columns, rows) = (columns.to_array(), rows.to_array());
        let mut pairs = [0; LANES];
        for (pair, (column, row)) in pairs.iter_mut().zip(columns.into_iter().zip(rows)) {
            let first = row as usize % SIDE * STRIDE + column as usize % SIDE;
            *pair = bytemuck::cast([self.heights[first], self.heights[first + 1]]);
        }
        let (first_half, second_half) = u64x8::load_array(simd, pairs).split();
        first_half.bitcast::<Floats<S>>().deinterleave(second_half.bitcast::<Floats<S>>())
    }
}
