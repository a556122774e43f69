//! Outlines that touch themselves.

use fastrand::Rng;
use glam::Vec2;
use splineworks_geometry::Outline;

use crate::models::line;
use crate::random::for_seeds;
use crate::support::*;
use crate::sweeps::{outline, polygon, square, swept};

#[test]
fn touching_is_not_crossing() {
    let holed = |hole: &[[f32; 2]]| Outline { holes: vec![polygon(hole)], ..square(2.0) };
    let keyhole = [[0., 0.], [3., 0.], [3., 3.], [0., 3.], [0., 1.], [1., 1.], [1., 2.], [2., 2.], [2., 1.], [0., 1.]];
    for (shape, area) in [
        (outline(&[[0., 0.], [2., 0.], [2., 2.], [1., 0.], [0., 2.]]), 2.0),
        (outline(&[[0., 0.], [1., 0.], [1., 1.], [2., 1.], [2., 2.], [1., 2.], [1., 1.], [0., 1.]]), 2.0),
        (outline(&[[0., 0.], [3., 0.], [3., 1.], [2., 1.], [2., 0.], [1., 0.], [1., 1.], [0., 1.]]), 2.0),
        (outline(&[[0., 0.], [1., 0.], [1., 1.], [1., 3.], [1., 1.], [0., 1.]]), 1.0),
        (outline(&keyhole), 8.0),
        (holed(&[[2., 0.], [0., 1.], [0., -1.]]), 14.0),
        (holed(&[[2., 0.], [0., 2.], [-2., 0.], [0., -2.]]), 8.0),
        (holed(&[[2., 0.], [2., 1.], [0., 1.], [0., 0.]]), 14.0),
    ] {
        for (turn, side) in [(0.0, 1.0), (0.0, -1.0), (0.7, 1.0), (4.0, -1.0)] {
            let moved = |points: &Vec<Vec2>| {
                points.iter().map(|point| Vec2::from_angle(turn).rotate(point * Vec2::new(side, 1.0))).collect()
            };
            let shape = Outline {
                polygon: moved(&shape.polygon),
                holes: shape.holes.iter().map(moved).collect(),
                is_open: false,
            };
            assert_near(swept(shape).build(&line(1.0)).watertight().volume, area, 1e-4);
        }
    }
}

#[test]
fn crossing_at_a_shared_point_is_still_crossing() {
    for shape in [
        &[[0., 0.], [1., 1.], [3., 2.], [3., 0.], [1., 1.], [0., 2.]][..],
        &[[0., 0.], [4., 0.], [4., 2.], [2., 0.], [1., -1.], [0., -1.]],
        &[[0., 0.], [1., 0.], [1., 1.], [0., 0.], [1., 0.], [1., 1.]],
    ] {
        swept(outline(shape)).build(&line(1.0)).assert_refused("crosses itself");
    }
}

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

#[test]
fn random_combs_have_their_area() {
    for_seeds(|rng| {
        let (shape, area) = comb(rng, 2.0);
        assert_near(swept(shape).build(&line(1.0)).watertight().volume, area, 1e-4);
    });
}
