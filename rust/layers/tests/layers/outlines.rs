//! Outlines that touch themselves.

use glam::Vec2;
use splineworks_layers::Outline;
use splineworks_testkit::models::line;
use splineworks_testkit::outlines::*;
use splineworks_testkit::random::for_seeds;
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::{outline, polygon, square, swept};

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

#[test]
fn random_combs_have_their_area() {
    for_seeds(|rng| {
        let (shape, area) = comb(rng, 2.0);
        assert_near(swept(shape).build(&line(1.0)).watertight().volume, area, 1e-4);
    });
}
