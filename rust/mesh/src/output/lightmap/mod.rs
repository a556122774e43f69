//! Gives a chunk a second set of UVs, in which no two triangles overlap.

mod atlas;
mod charts;
mod stencil;
mod strips;

use std::sync::Arc;

use atlas::{Atlas, PADDING, padded};
use charts::Chart;
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;
use stencil::Stencil;
use strips::Unrolled;

use super::chunk::Surface;
use crate::kernels::{Bent, Layout, Piece};
use crate::mesh::Mesh;

/// A piece on its way into the image.
enum Sheet {
    Patches(Arc<Mesh>, Vec<Chart>),
    Strips(Unrolled),
    /// With the number of its stencil.
    Copy(Bent, usize),
}

/// Rewrites the surfaces, which share one image, and returns that image's size in texels. Without `strips` all is cut
/// into flat patches. Saved lightmaps depend on both layouts, so neither may change.
pub(super) fn unwrap(surfaces: &mut [Surface], texel_size: f32, strips: bool) -> UVec2 {
    let (sheets, stencils) = sheets(surfaces, texel_size, strips);
    let charts = stencils.iter().flat_map(|stencil| &stencil.charts).map(|chart| chart.size);
    let longest = sheets.iter().flat_map(|(_, sheet)| sheet.sizes()).chain(charts).map(Vec2::max_element);
    let (Atlas { image, places }, texel_size) = Atlas::new(texel_size, longest.fold(0.0, f32::max), |texel_size| {
        let instances: Vec<UVec2> = stencils.iter().map(|stencil| stencil.size(texel_size)).collect();
        let boxes = |(_, sheet): &(usize, Sheet)| match sheet {
            Sheet::Copy(_, stencil) => vec![instances[*stencil]],
            _ => sheet.sizes().into_iter().map(|size| padded(size, texel_size)).collect(),
        };
        sheets.iter().flat_map(boxes).collect()
    });

    let models: Vec<_> = stencils.iter().map(|stencil| stencil.model(texel_size)).collect();
    let (mut places, size) = (&places[..], image.as_vec2());
    for (surface, sheet) in sheets {
        let own = places.split_off(..sheet.box_count()).unwrap_or_default();
        surfaces[surface].push(match sheet {
            Sheet::Patches(mesh, charts) => charts::placed(&mesh, &charts, own, size).into(),
            Sheet::Strips(unrolled) => Piece::Swept(unrolled.placed(own, size)),
            Sheet::Copy(bent, stencil) => {
                let atlas = [own[0][0] - PADDING as f32, own[0][1] + 2.0 * PADDING as f32].map(|texels| texels / size);
                Piece::Bent(Bent { model: models[stencil].clone(), atlas, ..bent })
            }
        });
    }
    image
}

/// Takes the pieces out of the surfaces. Each comes with the number of its surface.
fn sheets(surfaces: &mut [Surface], texel_size: f32, strips: bool) -> (Vec<(usize, Sheet)>, Vec<Stencil>) {
    let (mut sheets, mut stencils, mut numbers, mut area) = (Vec::new(), Vec::new(), FxHashMap::default(), 0.0);
    for (index, surface) in surfaces.iter_mut().enumerate() {
        if !strips {
            surface.pieces = vec![surface.plain_mesh().into()];
        }
        surface.layout = Layout { vertices: 0, triangles: 0, has_uv2: true, ..surface.layout };
        for piece in std::mem::take(&mut surface.pieces) {
            let (own_area, sheet) = match piece {
                Piece::Plain(mesh) => (mesh.area(), Sheet::Patches(mesh, Vec::new())),
                Piece::Swept(band) => {
                    let unrolled = Unrolled::new(band);
                    let area = unrolled.sizes().map(Vec2::element_product).sum();
                    (area, Sheet::Strips(unrolled))
                }
                Piece::Bent(bent) => {
                    let number = *numbers.entry(Stencil::key(&bent)).or_insert(stencils.len());
                    stencils.extend((number == stencils.len()).then(|| Stencil::new(&bent)));
                    (stencils[number].area, Sheet::Copy(bent, number))
                }
            };
            area += own_area;
            sheets.push((index, sheet));
        }
    }
    // What is much longer than the image's side would leave most of it empty.
    let reach = (0.5 * area.sqrt()).max(16.0 * texel_size);
    let cut = |(surface, sheet): (usize, Sheet)| match sheet {
        Sheet::Patches(mesh, _) => vec![(surface, Sheet::Patches(mesh.clone(), charts::of(&mesh, reach)))],
        Sheet::Strips(unrolled) => {
            unrolled.parted(reach).into_iter().map(|part| (surface, Sheet::Strips(part))).collect()
        }
        copy => vec![(surface, copy)],
    };
    (sheets.into_iter().flat_map(cut).collect(), stencils)
}

impl Sheet {
    /// Those of its boxes that are measured in metres.
    fn sizes(&self) -> Vec<Vec2> {
        match self {
            Self::Patches(_, charts) => charts.iter().map(|chart| chart.size).collect(),
            Self::Strips(unrolled) => unrolled.sizes().collect(),
            Self::Copy(..) => Vec::new(),
        }
    }

    fn box_count(&self) -> usize {
        if matches!(self, Self::Copy(..)) { 1 } else { self.sizes().len() }
    }
}
