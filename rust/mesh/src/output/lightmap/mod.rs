//! Gives a chunk a second set of UVs, in which no two triangles overlap.

mod atlas;
mod charts;
mod shared;
mod strips;

use std::sync::Arc;

use atlas::{Atlas, PADDING, padded};
use charts::Chart;
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;
use shared::SharedUnwrap;
use strips::Unrolled;

use super::chunk::Surface;
use crate::kernels::{Bent, Layout, Piece, Rect};
use crate::mesh::Mesh;

/// Texels. Charts are not cut shorter than this, however small the mesh is.
const MIN_CHART_LENGTH: f32 = 16.0;

/// A piece that has been flattened, but has no place in the image yet.
enum Flattened {
    Charts(Arc<Mesh>, Vec<Chart>),
    Strips(Unrolled),
    /// With the index of its `SharedUnwrap`.
    Instance(Bent, usize),
}

struct FlatPiece {
    /// The index of the surface that the piece came from.
    surface: usize,
    flat: Flattened,
}

/// Rewrites the surfaces, which share one image, and returns that image's size in texels. Without `strips` all is cut
/// into flat charts. Saved lightmaps depend on both layouts, so neither may change.
pub(super) fn unwrap(surfaces: &mut [Surface], texel_size: f32, strips: bool) -> UVec2 {
    let (pieces, models) = flatten(surfaces, texel_size, strips);
    let charts = models.iter().flat_map(|model| &model.charts).map(|chart| chart.size);
    let longest = pieces.iter().flat_map(|piece| piece.flat.sizes()).chain(charts).map(Vec2::max_element);
    let (Atlas { image, places }, texel_size) = Atlas::new(texel_size, longest.fold(0.0, f32::max), |texel_size| {
        let model_sizes: Vec<UVec2> = models.iter().map(|model| model.size(texel_size)).collect();
        let boxes = |piece: &FlatPiece| match &piece.flat {
            Flattened::Instance(_, model) => vec![model_sizes[*model]],
            flat => flat.sizes().into_iter().map(|size| padded(size, texel_size)).collect(),
        };
        pieces.iter().flat_map(boxes).collect()
    });

    let models: Vec<_> = models.iter().map(|model| model.model(texel_size)).collect();
    let mut places = &places[..];
    let size = image.as_vec2();
    for FlatPiece { surface, flat } in pieces {
        let own = places.split_off(..flat.box_count()).unwrap_or_default();
        surfaces[surface].push(match flat {
            Flattened::Charts(mesh, charts) => charts::placed(&mesh, &charts, own, size).into(),
            Flattened::Strips(unrolled) => Piece::Swept(unrolled.placed(own, size)),
            Flattened::Instance(bent, model) => {
                // The model's own charts are padded already, so they take the box's padding too.
                let uv2_rect = Rect {
                    corner: (own[0].corner - PADDING as f32) / size,
                    size: (own[0].size + 2.0 * PADDING as f32) / size,
                };
                Piece::Bent(Bent { model: models[model].clone(), uv2_rect, ..bent })
            }
        });
    }
    image
}

/// Takes the pieces out of the surfaces and flattens them. Also returns the models that instances refer to.
fn flatten(surfaces: &mut [Surface], texel_size: f32, strips: bool) -> (Vec<FlatPiece>, Vec<SharedUnwrap>) {
    let mut pieces = Vec::new();
    let mut models = Vec::new();
    let mut model_indices = FxHashMap::default();
    let mut area = 0.0;
    for (index, surface) in surfaces.iter_mut().enumerate() {
        if !strips {
            surface.pieces = vec![surface.plain_mesh().into()];
        }
        surface.layout = Layout { vertices: 0, triangles: 0, has_uv2: true, ..surface.layout };
        for piece in std::mem::take(&mut surface.pieces) {
            let (own_area, flat) = match piece {
                Piece::Plain(mesh) => (mesh.area(), Flattened::Charts(mesh, Vec::new())),
                Piece::Swept(band) => {
                    let unrolled = Unrolled::new(band);
                    let area = unrolled.sizes().map(Vec2::element_product).sum();
                    (area, Flattened::Strips(unrolled))
                }
                Piece::Bent(bent) => {
                    let model = *model_indices.entry(SharedUnwrap::key(&bent)).or_insert(models.len());
                    if model == models.len() {
                        models.push(SharedUnwrap::new(&bent));
                    }
                    (models[model].area, Flattened::Instance(bent, model))
                }
            };
            area += own_area;
            pieces.push(FlatPiece { surface: index, flat });
        }
    }
    // What is much longer than the image's side would leave most of it empty.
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
    (cut, models)
}

impl Flattened {
    /// The sizes of the boxes in metres. An instance has none, since its box is measured in texels.
    fn sizes(&self) -> Vec<Vec2> {
        match self {
            Self::Charts(_, charts) => charts.iter().map(|chart| chart.size).collect(),
            Self::Strips(unrolled) => unrolled.sizes().collect(),
            Self::Instance(..) => Vec::new(),
        }
    }

    fn box_count(&self) -> usize {
        if matches!(self, Self::Instance(..)) { 1 } else { self.sizes().len() }
    }
}
