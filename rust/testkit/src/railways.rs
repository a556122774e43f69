//! A railway's style, and the sizes that its tests compare with.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use splineworks_layers::{CurveType, Layer, Outline, Placing, Style, SweepLayer, TileMode, TilesLayer};
use splineworks_mesh::{Asset, Axis, MaterialId, RawSurface, Template};

pub const BALLAST: MaterialId = MaterialId(1);

pub const STEEL: MaterialId = MaterialId(2);

pub const TIMBER: MaterialId = MaterialId(3);

pub const HALF_GAUGE: f64 = 0.75;

pub fn railway() -> Style {
    let sweep = |material, corners: [[f32; 2]; 4]| {
        let polygon = corners.map(Vec2::from).into();
        Layer::new(SweepLayer { material, ..SweepLayer::new(Outline { polygon, ..Outline::default() }) })
    };
    let positions = [[-1.25, 0., -0.1], [1.25, 0., -0.1], [1.25, 0., 0.1], [-1.25, 0., 0.1]].map(Vec3::from).into();
    let board = RawSurface { positions, indices: vec![0, 1, 2, 0, 2, 3], material: TIMBER, ..RawSurface::default() };
    let templates = vec![Template::new("sleeper", Asset::new(&[board], Axis::default()).map(Arc::new))];
    let sleepers =
        Layer::new(TilesLayer { templates, mode: TileMode::Rigid, tile_length: 0.6, ..TilesLayer::default() });
    let at = |x: f64, y| Placing { offset: Vec2::new(x as f32, y), mirror: x != 0.0, ..Placing::default() };
    let layers = vec![
        sweep(BALLAST, [[-2.1, 0.], [2.1, 0.], [1.5, 0.25], [-1.5, 0.25]]),
        Layer { placing: at(0.0, 0.3), ..sleepers },
        Layer {
            placing: at(-HALF_GAUGE, 0.3),
            ..sweep(STEEL, [[-0.036, 0.], [0.036, 0.], [0.036, 0.2], [-0.036, 0.2]])
        },
    ];
    Style { layers, is_track: true, curve_type: CurveType::Rounded, corner_radius: 190.0, ..Style::default() }
}
