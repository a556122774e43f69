//! Outlines that are hard to triangulate.

use fastrand::Rng;
use glam::Vec2;
use splineworks_layers::Outline;

/// Teeth on a base line, some of which come down to it or run along it.
pub fn comb(rng: &mut Rng, size: f32) -> (Outline, f64) {
    let heights: Vec<f32> =
        (0..rng.usize(3..9)).map(|tooth| if tooth == 1 { 1.0 } else { f32::from(rng.u8(..3)) }).collect();
    let top = heights.iter().enumerate().map(|(tooth, &height)| Vec2::new(tooth as f32, height));
    let corners = top.chain([Vec2::X * (heights.len() - 1) as f32, Vec2::ZERO]);
    let (turn, unit) = (Vec2::from_angle(f32::from(rng.u8(..2)) * 6.0 * rng.f32()), size / heights.len() as f32);
    let area: f32 = heights.windows(2).map(|pair| pair[0].midpoint(pair[1]) * unit * unit).sum();
    (Outline { polygon: corners.map(|corner| turn.rotate(corner * unit)).collect(), ..Outline::default() }, area.into())
}
