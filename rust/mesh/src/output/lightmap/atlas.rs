//! Packs rectangles that are measured in metres into one lightmap image.

use glam::{UVec2, Vec2};

use crate::kernels::Rect;

/// Texels round each box, so that filtering does not reach its neighbours.
pub(super) const PADDING: u32 = 2;
/// Texels are made larger until the image fits this, where padding allows.
const MAX_SIZE: u32 = 8192;

pub(super) struct Atlas {
    /// In texels.
    pub image: UVec2,
    /// Each box in texels, without its padding.
    pub places: Vec<Rect>,
}

impl Atlas {
    /// Packs the padded sizes that `boxes` gives for a texel size, and returns the texel size that was needed.
    /// `longest` is the longest side of any box, in metres.
    pub fn new(mut texel_size: f32, longest: f32, mut boxes: impl FnMut(f32) -> Vec<UVec2>) -> (Self, f32) {
        texel_size = texel_size.max(longest / (MAX_SIZE - 2 * PADDING) as f32);
        loop {
            let atlas = Self::pack(boxes(texel_size));
            if atlas.image.max_element() <= MAX_SIZE || texel_size >= longest {
                return (atlas, texel_size);
            }
            texel_size *= 1.25;
        }
    }

    /// Shelf packing, tallest box first, into an image that is about square.
    pub fn pack(boxes: Vec<UVec2>) -> Self {
        let area: u64 = boxes.iter().map(|size| size.as_u64vec2().element_product()).sum();
        let width = boxes.iter().map(|size| size.x).fold(area.isqrt() as u32, u32::max);
        let mut order: Vec<usize> = (0..boxes.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse((boxes[index].y, boxes[index].x)));
        let mut places = vec![Rect::default(); boxes.len()];
        let mut next = UVec2::ZERO;
        let mut image = UVec2::ONE;
        for index in order {
            if next.x + boxes[index].x > width {
                next = UVec2::new(0, image.y);
            }
            places[index] = Rect { corner: (next + PADDING).as_vec2(), size: (boxes[index] - 2 * PADDING).as_vec2() };
            image = image.max(next + boxes[index]);
            next.x += boxes[index].x;
        }
        Self { image, places }
    }
}

/// A box's size in texels, with padding. It is rounded up, so that even the smallest box has a texel.
pub(super) fn padded(size: Vec2, texel_size: f32) -> UVec2 {
    (size / texel_size).ceil().as_uvec2().max(UVec2::ONE) + 2 * PADDING
}
