//! A ground that several shapers share, and that the user's tools and saves work on.

use glam::{Affine3A, IVec2, Vec3};
use splineworks_layers::GroundLayer;
use splineworks_terrain::{Earthwork, Grid, HEIGHTS, Stamps, TerrainAdapter, TileBox, Tiles, differing_tiles};
use splineworks_testkit::checker::WORKERS;
use splineworks_testkit::land::{Land, earthworks, grounded};
use splineworks_testkit::streets::{Streets, flat, road};

pub fn level_land() -> Land {
    Land::new(1.0, |_| 1.0)
}

/// A road along X, whose bed is 0.25 m below it.
pub fn bank(height: f32, z: f32) -> Vec<Earthwork> {
    let style = grounded(flat(8.0), GroundLayer { depth: 0.25, texture: 3, ..GroundLayer::default() });
    earthworks(&Streets::of(vec![road(style, &[[-50., height, z], [50., height, z]])]))
}

/// Shaper 1 has stamped a bank through the origin, and has taken its changes.
fn stamped() -> (Stamps, Land) {
    let (mut stamps, mut land) = (Stamps::default(), level_land());
    stamps.join(1);
    stamps.set_works(1, land.grid(), bank(4.0, 0.0)).unwrap();
    stamps.stamp_in_place(&mut land, &WORKERS);
    stamps.take_changes(1);
    assert_eq!(land.at(0.0, 0.0), 3.75);
    (stamps, land)
}

#[test]
fn shapers_hear_of_each_others_stamps_and_take_only_their_own_away() {
    let (mut stamps, mut land) = stamped();
    let first_alone = land.clone();
    stamps.join(1);
    stamps.join(2);
    assert_eq!([1, 2].map(|key| stamps.has_works_of(key)), [true, false]);
    assert_eq!([1, 2].map(|key| stamps.has_changes(key)), [false, true]);

    stamps.set_works(2, land.grid(), bank(6.0, 60.0)).unwrap();
    stamps.stamp_in_place(&mut land, &WORKERS);
    assert_eq!([0.0, 60.0].map(|z| land.at(0.0, z)), [3.75, 5.75]);
    let changes = stamps.take_changes(1);
    assert!(changes.tiles == differing_tiles(&first_alone, &land) && !changes.has_new_own);
    assert!(!stamps.beds_of(2).unwrap().tiles().contains(&IVec2::NEG_ONE));

    for (key, expected) in [(2, first_alone), (1, level_land())] {
        stamps.leave(key, land.grid());
        stamps.stamp_in_place(&mut land, &WORKERS);
        assert!(land == expected);
    }
    assert!(!stamps.has_beds());
}

#[test]
fn a_shaper_of_another_scale_is_refused_and_changes_nothing() {
    let (mut stamps, mut land) = stamped();
    let before = land.clone();
    let doubled = Grid { scale: Vec3::splat(2.0), ..land.grid() };
    stamps.join(2);
    assert!(stamps.set_works(2, doubled, bank(6.0, 60.0)).is_err() && !stamps.has_works_of(2));
    stamps.leave(2, doubled);
    stamps.stamp_in_place(&mut land, &WORKERS);
    assert!(land == before && !stamps.has_changes(1));
}

#[test]
fn lifted_stamps_stay_off_while_a_brush_works() {
    let (mut stamps, mut land) = stamped();
    stamps.lift(&mut land);
    stamps.stamp_in_place(&mut land, &WORKERS);
    assert!(land == level_land());

    // The very height of the stamp, which would be taken for the stamp if that were remembered.
    land.raise(5, 0, 2.75);
    let sculpted = land.clone();
    stamps.end_lift();
    stamps.stamp_in_place(&mut land, &WORKERS);
    assert_eq!(land.at(0.0, 0.0), 3.75);
    stamps.uncover(&mut land);
    assert!(land == sculpted);
}

#[test]
fn a_save_uncovers_only_its_tiles_and_the_terrain_may_go_back_to_a_copy() {
    for goes_back in [false, true] {
        let (mut stamps, mut land) = stamped();
        let before = land.clone();
        stamps.uncover_for_save(&mut land, TileBox { first: IVec2::ZERO, last: IVec2::MAX });
        assert_eq!([-5.0, 5.0].map(|x| land.at(x, 1.0)), [3.75, 1.0]);
        if goes_back {
            land = before.clone();
        }
        stamps.stamp_in_place(&mut land, &WORKERS);
        assert!(land == before);
        assert!(differing_tiles(&stamps.beneath(&land), &level_land()).is_empty());
    }
}

#[test]
fn an_unannounced_edit_is_stamped_over_once_it_is_expected() {
    let (mut stamps, mut land) = stamped();
    land.raise(5, 0, 1.0);
    stamps.expect_edits();
    assert!(stamps.has_new_own(1));
    stamps.stamp_in_place(&mut land, &WORKERS);
    assert_eq!(land.at(5.0, 0.0), 3.75);
    stamps.uncover(&mut land);
    assert_eq!(land.at(5.0, 0.0), 4.75);
}

#[test]
fn what_an_undo_wrote_is_the_users_even_if_it_equals_the_stamp() {
    let (mut stamps, mut land) = stamped();
    stamps.forget(HEIGHTS, TileBox { first: IVec2::ZERO, last: IVec2::ZERO });
    stamps.uncover(&mut land);
    assert_eq!([-5.0, 5.0].map(|x| land.at(x, 1.0)), [1.0, 3.75]);
}

#[test]
fn new_images_get_the_stamps_and_the_old_get_the_ground_back() {
    let other = Land::new(1.0, |_| 2.0);
    for (mut new, own) in [(other.clone(), other), (stamped().1, level_land())] {
        let (mut stamps, mut old) = stamped();
        stamps.move_to_new_images(&mut old, &mut new);
        assert!(old == level_land() && new == own && stamps.take_changes(1).is_own_unknown);
        stamps.stamp_in_place(&mut new, &WORKERS);
        assert_eq!(new.at(0.0, 0.0), 3.75);
    }
}

#[test]
fn a_copy_follows_edits_far_from_any_bed() {
    let (mut stamps, old) = (Stamps::default(), level_land());
    let (mut copy, mut new) = (old.clone(), old.clone());
    stamps.join(1);
    stamps.set_works(1, old.grid(), bank(4.0, 0.0)).unwrap();
    stamps.stamp_copy(&old, &mut copy, &WORKERS);
    stamps.take_changes(1);
    stamps.find_edits(&old, &new);
    assert!(!stamps.has_changes(1) && !stamps.has_new_own(1));

    new.raise(0, 90, 1.0);
    stamps.find_edits(&old, &new);
    stamps.stamp_copy(&new, &mut copy, &WORKERS);
    assert_eq!([0.0, 90.0].map(|z| copy.at(0.0, z)), [3.75, 2.0]);
    let changes = stamps.take_changes(1);
    assert!(changes.has_new_own && changes.tiles == Tiles::from_iter([IVec2::new(0, 5)]));
}

#[test]
fn turning_a_grid_keeps_its_scale_and_scaling_it_does_not() {
    let ends = level_land().grid().ends;
    let turned = |scale: f32, angle: f32| {
        Grid::new(Affine3A::from_rotation_y(angle) * Affine3A::from_scale(Vec3::splat(scale)), ends).unwrap()
    };
    for scale in [0.01, 1.0 / 3.0, 1.0, 700.0] {
        let (mut stamps, first) = (Stamps::default(), turned(scale, 0.0));
        stamps.set_works(1, first, Vec::new()).unwrap();
        let grids: Vec<Grid> = (0..600).map(|step| turned(scale, 0.01 * step as f32)).collect();
        assert!(grids.iter().any(|grid| grid.scale != first.scale));
        assert!(grids.iter().all(|&grid| stamps.steady_grid(grid) == Grid { scale: first.scale, ..grid }));
        let larger = turned(1.0001 * scale, 0.0);
        assert_eq!(stamps.steady_grid(larger), larger);
    }
}
