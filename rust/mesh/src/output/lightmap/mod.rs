//! Gives a chunk a second set of UVs, in which no two triangles overlap.

mod atlas;
mod charts;
mod shared;
mod strips;

use std::sync::Arc;

use atlas::{Atlas, in_texels};
use charts::Chart;
use glam::{UVec2, Vec2};
use shared::SharedUnwrap;
use strips::Unrolled;

use super::chunk::Surface;
use crate::kernels::{Bent, Layout, Piece, Rect};
use crate::mesh::Mesh;

/// Texels. Charts are not cut shorter than this, since each cut is a seam.
const MIN_CHART_LENGTH: f32 = 128.0;

/// Room that is kept for groups of models which come and go with their surroundings, as brackets do. So the rest of a
/// baked lightmap stays valid.
#[derive(Clone, Debug, Default)]
pub(crate) struct Berths {
    pub count: usize,
    /// A usual group, which sets the size of each berth.
    pub sample: Vec<Bent>,
}

/// A piece that has been flattened, but has no place in the image yet.
enum Flattened {
    Charts(Arc<Mesh>, Vec<Chart>),
    Strips(Unrolled),
    Instance(Bent, Arc<SharedUnwrap>),
}

struct FlatPiece {
    /// The index of the surface that the piece came from.
    surface: usize,
    flat: Flattened,
}

/// Rewrites the surfaces, which share one image, and returns that image's size in texels.
pub(super) fn unwrap(surfaces: &mut [Surface], berths: &Berths, texel_size: f32) -> UVec2 {
    let (guests, pieces): (Vec<_>, Vec<_>) =
        flatten(surfaces, texel_size).into_iter().partition(|piece| piece.flat.berth().is_some());
    let sample: Vec<_> = berths.sample.iter().map(SharedUnwrap::of).collect();
    let longest = pieces.iter().map(|piece| piece.flat.longest_side()).fold(0.0, f32::max);
    let (Atlas { image, places }, texel_size) = Atlas::new(texel_size, longest, |texel_size| {
        let berth = Atlas::pack(&Vec::from_iter(sample.iter().map(|model| model.placed(texel_size).size))).image;
        let mut boxes = vec![berth; berths.count];
        for piece in &pieces {
            piece.flat.add_boxes(texel_size, &mut boxes);
        }
        boxes
    });

    let (berth_places, mut places) = places.split_at(berths.count);
    for FlatPiece { surface, flat } in pieces {
        let own = places.split_off(..flat.box_count()).unwrap_or_default();
        surfaces[surface].push(flat.placed(own, image.as_vec2(), texel_size));
    }
    add_to_berths(surfaces, guests, berth_places, image.as_vec2(), texel_size);
    image
}

/// Each group is packed by itself, and scaled to its berth.
fn add_to_berths(surfaces: &mut [Surface], guests: Vec<FlatPiece>, berths: &[Rect], image: Vec2, texel_size: f32) {
    let mut groups: Vec<Vec<FlatPiece>> = berths.iter().map(|_| Vec::new()).collect();
    for piece in guests {
        groups[piece.flat.berth().unwrap_or(0)].push(piece);
    }
    for (group, berth) in groups.into_iter().zip(berths) {
        let mut boxes = Vec::new();
        group.iter().for_each(|piece| piece.flat.add_boxes(texel_size, &mut boxes));
        let own = Atlas::pack(&boxes);
        let scale = (berth.size / own.image.as_vec2()).min(Vec2::ONE);
        for (FlatPiece { surface, flat }, Rect { corner, size }) in group.into_iter().zip(own.places) {
            let place = Rect { corner: berth.corner + corner * scale, size: size * scale };
            surfaces[surface].push(flat.placed(&[place], image, texel_size));
        }
    }
}

/// Takes the pieces out of the surfaces and flattens them.
fn flatten(surfaces: &mut [Surface], texel_size: f32) -> Vec<FlatPiece> {
    let mut pieces = Vec::new();
    for (index, surface) in surfaces.iter_mut().enumerate() {
        surface.layout = Layout { vertices: 0, triangles: 0, has_uv2: true, ..surface.layout };
        for piece in std::mem::take(&mut surface.pieces) {
            let flat = match piece {
                Piece::Plain(mesh) => Flattened::Charts(mesh, Vec::new()),
                Piece::Swept(band) => Flattened::Strips(Unrolled::new(band)),
                Piece::Bent(bent) => {
                    let model = SharedUnwrap::of(&bent);
                    Flattened::Instance(bent, model)
                }
            };
            pieces.push(FlatPiece { surface: index, flat });
        }
    }
    // What is much longer than the image's side would leave most of it empty.
    let area: f32 = pieces.iter().filter(|piece| piece.flat.berth().is_none()).map(|piece| piece.flat.area()).sum();
    let reach = (0.5 * area.sqrt()).max(MIN_CHART_LENGTH * texel_size);
    let mut cut = Vec::with_capacity(pieces.len());
    for FlatPiece { surface, flat } in pieces {
        match flat {
            Flattened::Charts(mesh, _) => {
                let charts = charts::of(&mesh, reach);
                cut.push(FlatPiece { surface, flat: Flattened::Charts(mesh, charts) });
            }
            Flattened::Strips(unrolled) => {
                for part in unrolled.split(reach) {
                    cut.push(FlatPiece { surface, flat: Flattened::Strips(part) });
                }
            }
            Flattened::Instance(..) => cut.push(FlatPiece { surface, flat }),
        }
    }
    cut
}

impl Flattened {
    fn berth(&self) -> Option<usize> {
        match self {
            Self::Instance(bent, _) => bent.berth,
            _ => None,
        }
    }

    /// In square metres.
    fn area(&self) -> f32 {
        match self {
            Self::Charts(mesh, _) => mesh.area(),
            Self::Strips(unrolled) => unrolled.sizes().map(Vec2::element_product).sum(),
            Self::Instance(_, model) => model.area,
        }
    }

    /// Of any one chart or strip, in metres.
    fn longest_side(&self) -> f32 {
        match self {
            Self::Charts(_, charts) => charts::longest_side(charts),
            Self::Strips(unrolled) => unrolled.sizes().map(Vec2::max_element).fold(0.0, f32::max),
            Self::Instance(_, model) => model.longest_side,
        }
    }

    fn add_boxes(&self, texel_size: f32, boxes: &mut Vec<UVec2>) {
        match self {
            Self::Charts(_, charts) => boxes.extend(charts.iter().map(|chart| in_texels(chart.size, texel_size))),
            Self::Strips(unrolled) => boxes.extend(unrolled.sizes().map(|size| in_texels(size, texel_size))),
            Self::Instance(_, model) => boxes.push(model.placed(texel_size).size),
        }
    }

    fn box_count(&self) -> usize {
        match self {
            Self::Charts(_, charts) => charts.len(),
            Self::Strips(unrolled) => unrolled.sizes().count(),
            Self::Instance(..) => 1,
        }
    }

    /// The piece with UV2s, given a place in an image for each of its boxes.
    fn placed(self, places: &[Rect], image: Vec2, texel_size: f32) -> Piece {
        match self {
            Self::Charts(mesh, charts) => charts::placed(&mesh, &charts, places, image).into(),
            Self::Strips(unrolled) => Piece::Swept(unrolled.placed(places, image)),
            Self::Instance(bent, model) => {
                let uv2_rect = Rect { corner: places[0].corner / image, size: places[0].size / image };
                Piece::Bent(Bent { model: model.placed(texel_size).model, uv2_rect, ..bent })
            }
        }
    }
}
