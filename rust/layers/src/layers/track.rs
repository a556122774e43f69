//! Finds the bed, the sleepers and the rails among a railway's layers.

use glam::{Vec2, Vec3};

use super::deck::DeckSource;
use super::{Layer, RoadLayer, Role, Style, SweepLayer, TilesLayer};

/// Metres from the path. A mirrored sweep that is further out is not a rail, and lines the side instead.
pub(super) const MAX_HALF_GAUGE: f32 = 1.2;
/// Metres. A sweep that is this far above or below the path is no part of the track.
const MAX_HEIGHT: f32 = 10.0;
/// Metres. The points of a bed that are this near to its highest make up its level top.
const LEVEL_TOP: f32 = 0.01;

struct TrackSweep<'a> {
    /// The layer's index in its style.
    index: usize,
    layer: &'a Layer,
    sweep: &'a SweepLayer,
}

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
    fn sweeps(&self) -> impl Iterator<Item = TrackSweep<'_>> {
        self.layers.iter().enumerate().filter_map(|(index, layer)| match layer.kind.role() {
            Role::Sweep(sweep) if self.is_track && top_of(sweep).abs() < MAX_HEIGHT => {
                Some(TrackSweep { index, layer, sweep })
            }
            _ => None,
        })
    }

    /// The first central sweep that has a level top, as a road as wide as that top.
    pub(super) fn bed(&self) -> Option<DeckSource<'_>> {
        self.sweeps().filter(|each| each.layer.placing.is_central()).find_map(|TrackSweep { layer, sweep, .. }| {
            let points = sweep.outline.polygon.iter().copied();
            let top = top_of(sweep);
            let half =
                points.clone().filter(|point| point.y > top - LEVEL_TOP).map(|point| point.x.abs()).fold(0.0, f32::max);
            let foot = points.max_by(|a, b| a.x.abs().total_cmp(&b.x.abs()))?;
            let section = [(-foot.x.abs(), foot.y), (-half, top), (half, top), (foot.x.abs(), foot.y)];
            let road = RoadLayer {
                cross_section: section.map(|(x, y)| Vec3::new(0.5 + 0.5 * x / half, y, x)).into(),
                width_subdivisions: 0,
                texture_length: 1.0,
                top_material: sweep.material,
                ..RoadLayer::default()
            };
            (0.2..10.0).contains(&half).then_some(DeckSource { layer, road, fixed_width: Some(2.0 * half) })
        })
    }

    /// The first mirrored sweep that is near the middle.
    pub fn rails(&self) -> Option<Rails> {
        self.sweeps().find_map(|TrackSweep { index, layer, sweep }| {
            let Vec2 { x, y } = layer.placing.offset;
            let is_rail =
                layer.placing.mirror && layer.placing.across == 0.5 && (0.1..MAX_HALF_GAUGE).contains(&x.abs());
            let half_gauge = x.abs().into();
            let foot = y.into();
            let top = (y + top_of(sweep)).into();
            (is_rail && y.abs() < MAX_HEIGHT).then_some(Rails { layer: index, half_gauge, foot, top, is_left: x < 0.0 })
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
