//! Copies tiles out of and into an image that is stored row by row.

use std::ops::Range;

use glam::IVec2;

use crate::adapter::{AREA, Cells, TILE};

const OFF_MAP: Cells = [f32::NAN.to_bits(); AREA];

/// The part of a tile's row that lies inside a map, as indices into each.
struct Row {
    in_tile: Range<usize>,
    in_map: Range<usize>,
}

/// The rows of the tile that starts at `first`, clipped to a map of `size`.
fn rows(size: IVec2, first: IVec2) -> impl Iterator<Item = Row> {
    let low = first.max(IVec2::ZERO);
    let high = (first + TILE as i32).min(size);
    let span = move |start: IVec2, width: usize| {
        let start = start.y as usize * width + start.x as usize;
        start..start + (high.x - low.x) as usize
    };
    let ys = if low.x < high.x { low.y..high.y } else { 0..0 };
    ys.map(move |y| Row { in_tile: span(low.with_y(y) - first, TILE), in_map: span(low.with_y(y), size.x as usize) })
}

/// Whether any of the tile that starts at `first` is inside a map of `size`.
pub fn is_on_map(size: IVec2, first: IVec2) -> bool {
    rows(size, first).next().is_some()
}

/// None if the whole tile is outside the map. Cells outside it are NaN.
pub fn read_heights(heights: &[f32], size: IVec2, tile: IVec2) -> Option<Cells> {
    let first = tile * TILE as i32;
    if !is_on_map(size, first) {
        return None;
    }
    let mut cells = OFF_MAP;
    for row in rows(size, first) {
        let (from, to) = (bytemuck::cast_slice(&heights[row.in_map]), &mut cells[row.in_tile]);
        // A copy of a known length needs no call, so the processor waits for many rows at once.
        match (from.first_chunk::<TILE>(), to.first_chunk_mut()) {
            (Some(from), Some(to)) => *to = *from,
            _ => to.copy_from_slice(from),
        }
    }
    Some(cells)
}

/// Cells outside the map are left out.
pub fn write_heights(heights: &mut [f32], size: IVec2, tile: IVec2, cells: &Cells) {
    for row in rows(size, tile * TILE as i32) {
        heights[row.in_map].copy_from_slice(bytemuck::cast_slice(&cells[row.in_tile]));
    }
}

/// The tile that starts at `first`, with each pixel as one little-endian number. Cells outside the image have the bits
/// of NaN. None if the image's bytes end before a row.
pub fn unpack(image: &[u8], pixel_bytes: usize, size: IVec2, first: IVec2) -> Option<Cells> {
    let mut cells = OFF_MAP;
    for row in rows(size, first) {
        let pixels = image.get(row.in_map.start * pixel_bytes..)?.chunks_exact(pixel_bytes);
        for (cell, bytes) in cells[row.in_tile].iter_mut().zip(pixels) {
            *cell = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
        }
    }
    Some(cells)
}

/// The low bytes of each cell, as an image holds them.
pub fn pack(cells: &[u32], pixel_bytes: usize) -> Vec<u8> {
    cells.iter().flat_map(|cell| cell.to_le_bytes().into_iter().take(pixel_bytes)).collect()
}
