//! Squares of an image's pixels, each as one number.

use std::ops::Range;

use glam::IVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use splineworks_terrain::{Cells, HEIGHTS, Map, TILE};

use crate::convert::vector2i;

pub struct MapImage {
    image: Gd<Image>,
    pub size: IVec2,
    /// How many bytes of a cell's number a pixel holds.
    pixel_bytes: usize,
}

/// The part of a tile's row that lies inside a map, as indices into each.
pub struct Row {
    pub in_tile: Range<usize>,
    pub in_map: Range<usize>,
}

/// The rows of the tile that starts at `first`, clipped to a map of `size`.
pub fn rows(size: IVec2, first: IVec2) -> impl Iterator<Item = Row> {
    let (low, high) = (first.max(IVec2::ZERO), (first + TILE as i32).min(size));
    let span = move |start: IVec2, width: usize| {
        let start = start.y as usize * width + start.x as usize;
        start..start + (high.x - low.x) as usize
    };
    let ys = if low.x < high.x { low.y..high.y } else { 0..0 };
    ys.map(move |y| Row { in_tile: span(low.with_y(y) - first, TILE), in_map: span(low.with_y(y), size.x as usize) })
}

impl MapImage {
    /// None unless it is an image of up to four plain bytes a pixel, and heights are floats.
    pub fn of(image: &Variant, map: Map) -> Option<Self> {
        let image: Gd<Image> = image.try_to().ok()?;
        let pixel_bytes = match image.get_format() {
            Format::RF | Format::RH => 4,
            _ if map == HEIGHTS => return None,
            Format::RGBA8 => 4,
            Format::RGB8 => 3,
            Format::RG8 => 2,
            Format::L8 | Format::R8 => 1,
            _ => return None,
        };
        Some(Self { size: IVec2::new(image.get_width(), image.get_height()), image, pixel_bytes })
    }

    /// Terrain3D turns its heights into half floats for as long as it takes to save them in 16 bits.
    fn has_half_floats(&self) -> bool {
        self.image.get_format() == Format::RH
    }

    /// None if the whole tile is outside the image. Cells outside it have the bits of NaN.
    pub fn read(&self, first: IVec2) -> Option<Cells> {
        rows(self.size, first).next()?;
        if self.has_half_floats() {
            let tile = Rect2i::new(vector2i(first), Vector2i::splat(TILE as i32));
            return widened(self.image.get_region(tile)?);
        }
        let (data, mut cells) = (self.image.get_data(), [f32::NAN.to_bits(); _]);
        for row in rows(self.size, first) {
            let pixels = data.as_slice().get(row.in_map.start * self.pixel_bytes..)?.chunks_exact(self.pixel_bytes);
            for (cell, bytes) in cells[row.in_tile].iter_mut().zip(pixels) {
                *cell = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
            }
        }
        Some(cells)
    }

    /// Writes in place, since the terrain holds this very image.
    pub fn write(&mut self, first: IVec2, cells: &[u32]) {
        if let Some(patch) = self.patch(cells) {
            self.image.blit_rect(&patch, Rect2i::new(Vector2i::ZERO, patch.get_size()), vector2i(first));
        }
    }

    /// What these cells would read as, once written.
    pub fn as_stored(&self, cells: &Cells) -> Cells {
        if self.has_half_floats() { self.patch(cells).and_then(widened).unwrap_or(*cells) } else { *cells }
    }

    /// A square of cells in this image's format.
    fn patch(&self, cells: &[u32]) -> Option<Gd<Image>> {
        let side = cells.len().isqrt() as i32;
        let bytes: Vec<u8> =
            cells.iter().flat_map(|cell| cell.to_le_bytes().into_iter().take(self.pixel_bytes)).collect();
        let format = if self.has_half_floats() { Format::RF } else { self.image.get_format() };
        let mut patch = Image::create_from_data(side, side, false, format, &bytes.as_slice().into())?;
        patch.convert(self.image.get_format());
        Some(patch)
    }
}

/// One tile of half floats, as 32-bit floats.
fn widened(mut tile: Gd<Image>) -> Option<Cells> {
    tile.convert(Format::RF);
    bytemuck::try_pod_read_unaligned(tile.get_data().as_slice()).ok()
}
