//! Squares of an image's pixels, each as one number.

use glam::IVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use splineworks_terrain::{Cells, HEIGHTS, Map, TILE};

pub struct Picture {
    image: Gd<Image>,
    size: IVec2,
    /// Of a cell's number.
    pixel_bytes: usize,
}

/// For each row of a square that is in a map: its index in the square, its index in the map, and its length.
pub fn rows(size: IVec2, first: IVec2, side: usize) -> impl Iterator<Item = [usize; 3]> {
    let (low, high) = (first.max(IVec2::ZERO), (first + side as i32).min(size));
    let index = |at: IVec2, width: usize| at.y as usize * width + at.x as usize;
    (low.y..high.y).filter(move |_| low.x < high.x).map(move |y| {
        [index(low.with_y(y) - first, side), index(low.with_y(y), size.x as usize), (high.x - low.x) as usize]
    })
}

impl Picture {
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

    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// Terrain3D turns its heights into half floats for as long as it takes to save them in 16 bits.
    fn has_half_floats(&self) -> bool {
        self.image.get_format() == Format::RH
    }

    /// None if it is all outside. Any of it that is reads as NaN does.
    pub fn read(&self, first: IVec2) -> Option<Cells> {
        rows(self.size, first, TILE).next()?;
        if self.has_half_floats() {
            return widened(self.image.get_region(Rect2i::from_components(
                first.x,
                first.y,
                TILE as i32,
                TILE as i32,
            ))?);
        }
        let (data, mut cells) = (self.image.get_data(), [f32::NAN.to_bits(); _]);
        for [cell, pixel, count] in rows(self.size, first, TILE) {
            let pixels = data.as_slice().get(pixel * self.pixel_bytes..)?.chunks_exact(self.pixel_bytes);
            for (cell, bytes) in cells[cell..cell + count].iter_mut().zip(pixels) {
                *cell = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
            }
        }
        Some(cells)
    }

    /// In place, since the terrain holds this very image.
    pub fn write(&mut self, first: IVec2, cells: &[u32]) {
        if let Some(patch) = self.patch(cells) {
            self.image.blit_rect(
                &patch,
                Rect2i::new(Vector2i::ZERO, patch.get_size()),
                Vector2i::new(first.x, first.y),
            );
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

/// One tile of half floats, as whole ones.
fn widened(mut tile: Gd<Image>) -> Option<Cells> {
    tile.convert(Format::RF);
    bytemuck::try_pod_read_unaligned(tile.get_data().as_slice()).ok()
}
