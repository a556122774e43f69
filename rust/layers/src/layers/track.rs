//! Finds the bed, the sleepers and the rails among a railway's layers.

use glam::{Vec2, Vec3};

use super::{Layer, RoadLayer, Role, Style, SweepLayer, TilesLayer};

pub(super) const MAX_HALF_GAUGE: f32 = 1.2;

#[derive(Clone, Copy)]
pub struct Rails {
    pub layer: usize,
    /// From the path to the middle of a rail.
    pub half_gauge: f64,
    /// The heights above the path of the profile's origin, and of its top.
    pub foot: f64,
    pub top: f64,
    /// The layer's own copy is the left rail.
    pub is_left: bool,
}

fn top_of(sweep: &SweepLayer) -> f32 {
    sweep.outline.polygon.iter().map(|point| point.y).fold(f32::MIN, f32::max)
}

impl Style {
    fn sweeps(&self) -> impl Iterator<Item = (usize, &Layer, &SweepLayer)> {
        self.layers.iter().enumerate().filter_map(|(index, layer)| match layer.kind.role() {
            Role::Sweep(sweep) if self.is_track && top_of(sweep).abs() < 10.0 => Some((index, layer, sweep)),
            _ => None,
        })
    }

    /// The first central sweep that has a level top, as a road as wide as that top.
    pub(super) fn bed(&self) -> Option<(&Layer, RoadLayer, Option<f32>)> {
        self.sweeps().filter(|(_, layer, _)| layer.placing.is_central()).find_map(|(_, layer, sweep)| {
            let (points, top) = (sweep.outline.polygon.iter().copied(), top_of(sweep));
            let half =
                points.clone().filter(|point| point.y > top - 0.01).map(|point| point.x.abs()).fold(0.0, f32::max);
            let foot = points.max_by(|a, b| a.x.abs().total_cmp(&b.x.abs()))?;
            let section = [(-foot.x.abs(), foot.y), (-half, top), (half, top), (foot.x.abs(), foot.y)];
            let road = RoadLayer {
                cross_section: section.map(|(x, y)| Vec3::new(0.5 + 0.5 * x / half, y, x)).into(),
                width_subdivisions: 0,
                texture_length: 1.0,
                top_material: sweep.material,
                ..RoadLayer::default()
            };
            (0.2..10.0).contains(&half).then_some((layer, road, Some(2.0 * half)))
        })
    }

    /// The first mirrored sweep that is near the middle.
    pub fn rails(&self) -> Option<Rails> {
        self.sweeps().find_map(|(index, layer, sweep)| {
            let Vec2 { x, y } = layer.placing.offset;
            let is_rail =
                layer.placing.mirror && layer.placing.across == 0.5 && (0.1..MAX_HALF_GAUGE).contains(&x.abs());
            let (half_gauge, foot, top) = (x.abs().into(), y.into(), (y + top_of(sweep)).into());
            (is_rail && y.abs() < 10.0).then_some(Rails { layer: index, half_gauge, foot, top, is_left: x < 0.0 })
        })
    }

    /// The first central tiles.
    pub fn sleepers(&self) -> Option<(&Layer, &TilesLayer)> {
        self.layers.iter().find_map(|layer| match layer.kind.role() {
            Role::Tiles(tiles) if layer.placing.is_central() => Some((layer, tiles)),
            _ => None,
        })
    }
}
