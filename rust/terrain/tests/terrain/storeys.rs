//! Which of several stacked terrains a spline shapes.

use glam::Vec3;
use splineworks_terrain::is_on_other_storey;

const NO_GROUND: f32 = f32::NAN;

/// Three points, 10 m up.
const ROAD: [Vec3; 3] = [Vec3::new(0.0, 10.0, 0.0), Vec3::new(5.0, 10.0, 0.0), Vec3::new(10.0, 10.0, 0.0)];

#[test]
fn a_spline_belongs_to_the_nearer_terrain_whether_above_or_below() {
    let near = [9.0; 3];
    for far in [[0.0; 3], [20.0; 3]] {
        assert!(is_on_other_storey(&ROAD, &far, &[near.into()]));
        assert!(!is_on_other_storey(&ROAD, &near, &[far.into()]));
    }
}

#[test]
fn terrains_within_two_metres_share_a_storey() {
    assert!(!is_on_other_storey(&ROAD, &[7.0; 3], &[vec![9.0; 3]]));
    assert!(is_on_other_storey(&ROAD, &[6.9; 3], &[vec![9.0; 3]]));
}

#[test]
fn one_point_with_nothing_nearer_keeps_a_spline_on_a_terrain() {
    for other in [vec![9.0, 9.0, 1.0], vec![9.0, NO_GROUND, 9.0], vec![9.0, 9.0]] {
        assert!(!is_on_other_storey(&ROAD, &[0.0; 3], &[other]));
    }
    assert!(!is_on_other_storey(&ROAD, &[0.0; 3], &[]));
}

#[test]
fn different_terrains_may_be_nearer_at_different_points() {
    let others = [vec![9.0, 9.0, NO_GROUND], vec![NO_GROUND, NO_GROUND, 9.0]];
    assert!(is_on_other_storey(&ROAD, &[0.0; 3], &others));
}

#[test]
fn only_points_over_the_terrain_count() {
    assert!(is_on_other_storey(&ROAD, &[NO_GROUND, 0.0, NO_GROUND], &[vec![NO_GROUND, 9.0, NO_GROUND]]));
    assert!(!is_on_other_storey(&ROAD, &[NO_GROUND; 3], &[vec![9.0; 3]]));
    assert!(!is_on_other_storey(&[], &[], &[]));
}
