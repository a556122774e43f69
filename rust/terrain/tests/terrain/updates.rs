//! What `auto_update`, `apply()` and `restore()` make of an update, and which splines hear of it.

use glam::{IVec2, Vec3};
use splineworks_terrain::StampGoal::{Apply, Follow, Restore};
use splineworks_terrain::{LaterChanges, ShapeState, TerrainAdapter, Tiles, may_lie_over};

use crate::stamps::level_land;

#[test]
fn apply_and_restore_overrule_everything() {
    for state in [ShapeState::NotYet, ShapeState::Shaped, ShapeState::Restored("road")] {
        assert!(state.takes_splines(Apply, false, true, || "road"));
        assert!(!state.takes_splines(Restore, true, false, || "moved road"));
    }
    assert_eq!([Follow, Apply, Restore].map(|goal| goal.is_signalled(false)), [false, true, false]);
    assert_eq!([Follow, Apply, Restore].map(|goal| goal.is_signalled(true)), [true, true, false]);
}

#[test]
fn without_auto_update_only_a_scene_that_was_saved_shaped_takes_its_splines_and_only_once() {
    assert!(!ShapeState::NotYet.takes_splines(Follow, false, false, || "road"));
    assert!(ShapeState::Shaped.takes_splines(Follow, false, false, || "road"));
    assert!(!ShapeState::Shaped.takes_splines(Follow, false, true, || "road"));
    assert!(!ShapeState::Restored("road").takes_splines(Follow, false, true, || "moved road"));
}

#[test]
fn restored_ground_stays_until_a_spline_changes() {
    assert!(!ShapeState::Restored("road").takes_splines(Follow, true, true, || "road"));
    assert!(ShapeState::Restored("road").takes_splines(Follow, true, true, || "moved road"));
}

#[test]
fn changes_to_an_old_ground_are_sculpting_only_if_nothing_would_have_stamped_them() {
    assert_eq!([Follow, Apply].map(|goal| goal.later_changes(true)), [LaterChanges::AreRefused; 2]);
    assert_eq!([Restore.later_changes(true), Follow.later_changes(false)], [LaterChanges::AreSculpting; 2]);
}

#[test]
fn a_spline_may_lie_over_ground_between_and_beside_its_points() {
    let changed = level_land().grid().world_bounds(&Tiles::from_iter([IVec2::ZERO])).unwrap();
    let along_x = |z: f32| [Vec3::new(-900.0, 500.0, z), Vec3::new(900.0, 500.0, z)];
    assert_eq!([-110.0, -90.0, 110.0, 130.0].map(|z| may_lie_over(&along_x(z), changed)), [false, true, true, false]);
    assert!(!may_lie_over(&[], changed));
}
