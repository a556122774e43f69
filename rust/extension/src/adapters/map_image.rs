//! Squares of an image's pixels, each as one number.

use glam::IVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use splineworks_terrain::{Cells, HEIGHTS, Map, TILE, pixels};

use crate::convert::vector2i;

pub struct MapImage {
    image: Gd<Image>,
    pub size: IVec2,
    /// How many bytes of a cell's number a pixel holds.
    pixel_bytes: usize,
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
        if !pixels::is_on_map(self.size, first) {
            return None;
        }
        if self.has_half_floats() {
            let tile = Rect2i::new(vector2i(first), Vector2i::splat(TILE as i32));
            return widened(self.image.get_region(tile)?);
        }
        pixels::unpack(self.image.get_data().as_slice(), self.pixel_bytes, self.size, first)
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
        let bytes = pixels::pack(cells, self.pixel_bytes);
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
