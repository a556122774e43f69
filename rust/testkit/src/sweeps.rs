//! Short ways to state a profile and sweep it.

use glam::Vec2;
use splineworks_layers::{Layer, Outline, Style, SweepLayer};

pub fn polygon(points: &[[f32; 2]]) -> Vec<Vec2> {
    points.iter().copied().map(Vec2::from).collect()
}

pub fn outline(points: &[[f32; 2]]) -> Outline {
    Outline { polygon: polygon(points), ..Outline::default() }
}

pub fn square(half: f32) -> Outline {
    outline(&[[-half, -half], [half, -half], [half, half], [-half, half]])
}

pub fn styled(sweep: SweepLayer) -> Style {
    Style { layers: vec![Layer::new(sweep)], ..Style::default() }
}

pub fn swept(outline: Outline) -> Style {
    styled(SweepLayer::new(outline))
}
