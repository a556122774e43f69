//! The undo of stamps that were made permanent.

use splineworks_terrain::{PermanentStamps, Revision, Stamper, TerrainAdapter};
use splineworks_testkit::checker::WORKERS;
use splineworks_testkit::land::Land;

use crate::stamps::{bank, level_land};

fn show(stamps: &mut PermanentStamps, revision: Revision, land: &mut Land) {
    assert!(!stamps.shows(revision));
    stamps.show(revision, land, &WORKERS);
    assert!(stamps.shows(revision));
}

fn commit(stamps: &mut PermanentStamps, land: &mut Land, height: f32) -> usize {
    let index = stamps.add(Stamper::with_works(land.grid(), &bank(height, 0.0)).unwrap());
    stamps.set_done(index, true);
    show(stamps, Revision::Current, land);
    assert_eq!(land.at(0.0, 0.0), height - 0.25);
    index
}

#[test]
fn unsaved_stamps_that_overlap_come_out_whole_and_go_back_with_their_sculpting() {
    let (mut stamps, mut land) = (PermanentStamps::default(), level_land());
    commit(&mut stamps, &mut land, 4.0);
    commit(&mut stamps, &mut land, 6.0);
    show(&mut stamps, Revision::LastSaved, &mut land);
    assert!(land == level_land());

    show(&mut stamps, Revision::Current, &mut land);
    land.raise(5, 0, 0.5);
    let edited = land.clone();
    show(&mut stamps, Revision::LastSaved, &mut land);
    show(&mut stamps, Revision::Current, &mut land);
    assert!(land == edited);
}

#[test]
fn an_undo_after_a_save_is_unsaved() {
    let (mut stamps, mut land) = (PermanentStamps::default(), level_land());
    let action = commit(&mut stamps, &mut land, 4.0);
    assert!(stamps.has_unsaved());
    stamps.mark_saved();
    assert!(!stamps.has_unsaved() && stamps.shows(Revision::LastSaved));
    let saved = land.clone();

    stamps.set_done(action, false);
    show(&mut stamps, Revision::Current, &mut land);
    assert!(stamps.has_unsaved() && land == level_land());
    show(&mut stamps, Revision::LastSaved, &mut land);
    assert!(land == saved);
}
