//! Packs rectangles that are measured in metres into one lightmap image.

use glam::{UVec2, Vec2};

use crate::kernels::Rect;

/// Texels between boxes. Godot's baker fills one of them with a box's edge, and filtering needs one more beside each box,
/// or a neighbour's light shows along the edge. The engine adds its own gutter round the whole image.
const GUTTER: u32 = 3;
/// Texels are made larger until the image fits this, where the gutters allow.
const MAX_SIZE: u32 = 8192;
/// The widths that are tried, as multiples of the narrowest that could make a square.
const WIDTHS: [f32; 4] = [1.0, 1.2, 1.5, 2.0];

pub(super) struct Atlas {
    /// In texels.
    pub image: UVec2,
    pub places: Vec<Rect>,
}

impl Atlas {
    /// Packs the sizes that `boxes` gives for a texel size, and returns the texel size that was needed. `longest` is the
    /// longest side of any box, in metres.
    pub fn new(mut texel_size: f32, longest: f32, mut boxes: impl FnMut(f32) -> Vec<UVec2>) -> (Self, f32) {
        texel_size = texel_size.max(longest / (MAX_SIZE - 1) as f32);
        loop {
            let atlas = Self::pack(&boxes(texel_size));
            if atlas.image.max_element() <= MAX_SIZE || texel_size >= longest {
                return (atlas, texel_size);
            }
            texel_size *= 1.25;
        }
    }

    /// Shelf packing, tallest box first, at whichever of a few widths gives the smallest image.
    pub fn pack(boxes: &[UVec2]) -> Self {
        let area: u64 = boxes.iter().map(|size| (size + GUTTER).as_u64vec2().element_product()).sum();
        let narrowest = boxes.iter().map(|size| size.x).fold(area.isqrt() as u32, u32::max);
        let mut order: Vec<usize> = (0..boxes.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse((boxes[index].y, boxes[index].x)));
        let width = |factor: f32| ((narrowest as f32 * factor) as u32).min(MAX_SIZE).max(narrowest);
        let image_area = |&width: &u32| shelve(boxes, &order, width, |_, _| {}).as_u64vec2().element_product();
        let best = WIDTHS.map(width).into_iter().min_by_key(image_area).unwrap_or(narrowest);
        let mut places = vec![Rect::default(); boxes.len()];
        let image = shelve(boxes, &order, best, |index, corner| {
            places[index] = Rect { corner: corner.as_vec2(), size: boxes[index].as_vec2() };
        });
        Self { image, places }
    }
}

/// Gives `place` each box's index and corner, and returns the size of the image.
fn shelve(boxes: &[UVec2], order: &[usize], width: u32, mut place: impl FnMut(usize, UVec2)) -> UVec2 {
    let mut next = UVec2::ZERO;
    let mut image = UVec2::ONE;
    for &index in order {
        if next.x + boxes[index].x > width {
            next = UVec2::new(0, image.y + GUTTER);
        }
        place(index, next);
        image = image.max(next + boxes[index]);
        next.x += boxes[index].x + GUTTER;
    }
    image
}

/// A box's size in texels. It is rounded up, so that even the smallest box has one.
pub(super) fn in_texels(size: Vec2, texel_size: f32) -> UVec2 {
    (size / texel_size).ceil().as_uvec2().max(UVec2::ONE)
}
