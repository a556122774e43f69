//! When the ground of a scene of 0.2.0 is given back, and when it is left alone.

use splineworks_terrain::LaterChanges::{AreRefused, AreSculpting};
use splineworks_terrain::{
    HeightStorage, LaterChanges, Migration, OldTerrain, Stamper, TerrainAdapter, stamp_for_good,
};
use splineworks_testkit::checker::WORKERS;
use splineworks_testkit::land::{Land, stored_base};

use crate::stamps::{bank, level_land};

const IN_SCENE: HeightStorage = HeightStorage::HeightMap { is_in_scene: true };
const IN_FILE: HeightStorage = HeightStorage::HeightMap { is_in_scene: false };

/// Stamped land, and its base, whose stamp version is 7.
fn saved_level() -> (Land, Vec<u8>) {
    let mut land = level_land();
    let beds = Stamper::with_works(land.grid(), &bank(4.0, 0.0)).unwrap();
    stamp_for_good(&mut land, &beds, &WORKERS);
    let base = stored_base(&level_land(), &land);
    (land, base)
}

/// A base whose header has another number in one place.
fn with_number(base: &[u8], index: usize, number: u32) -> Vec<u8> {
    let mut base = base.to_vec();
    base[4 * index..][..4].copy_from_slice(&number.to_le_bytes());
    base
}

fn with_bases(bases: &[&[u8]]) -> Migration {
    let mut migration = Migration::default();
    bases.iter().for_each(|base| migration.add_base(base));
    migration
}

/// Its size is that of the bases.
fn old(storage: HeightStorage, stamp_version: Option<u64>) -> OldTerrain {
    let mut grid = level_land().grid();
    grid.ends = grid.ends.map(|end| end + 96);
    OldTerrain { storage, grid, stamp_version }
}

/// The stamp version of the base that is chosen, or the refusal.
fn choice(bases: &[&[u8]], terrain: OldTerrain, land: &Land, changes: LaterChanges) -> Result<Option<u64>, String> {
    let base = with_bases(bases).base_to_recover(&terrain, land, changes, <[u8]>::to_vec);
    base.map(|base| base.map(|base| base.stamp_version)).map_err(|problem| problem.to_string())
}

#[test]
fn the_stamp_version_chooses_among_inherited_bases() {
    let (land, parent) = saved_level();
    let child = with_number(&parent, 3, 8);
    let chosen = |storage, version| choice(&[&parent, &child], old(storage, version), &land, AreRefused);
    assert_eq!(chosen(IN_FILE, Some(7)), Ok(Some(7)));
    assert_eq!(chosen(IN_FILE, Some(8)), Ok(Some(8)));
    assert_eq!(chosen(IN_FILE, None), Ok(None), "another scene has given it back");
    assert_eq!(chosen(HeightStorage::HTerrain, None), Ok(Some(8)), "its files may still hold the stamps");
}

#[test]
fn a_base_that_does_not_fit_is_refused_with_the_cause() {
    let (land, base) = saved_level();
    for (bytes, cause) in [
        (Vec::new(), "is missing"),
        (base[..100].to_vec(), "is damaged"),
        (with_number(&base, 1, 65), "size has changed"),
        (with_number(&base, 3, 8), "another save"),
    ] {
        assert!(choice(&[&bytes], old(IN_FILE, Some(7)), &land, AreSculpting).unwrap_err().contains(cause));
    }
}

#[test]
fn later_changes_are_refused_only_where_the_version_cannot_vouch_for_them() {
    let (mut land, base) = saved_level();
    land.raise(5, 0, 0.002);
    let is_taken = |base: &[u8], storage, changes| choice(&[base], old(storage, Some(7)), &land, changes).is_ok();
    assert!(is_taken(&base, IN_FILE, AreRefused));
    assert!(is_taken(&base, HeightStorage::HTerrain, AreSculpting));
    assert!(!is_taken(&base, HeightStorage::HTerrain, AreRefused));

    let by_spacing = with_number(&with_number(&base, 1, 1f32.to_bits()), 2, 0);
    for has_half_floats in [false, true] {
        assert_eq!(is_taken(&by_spacing, HeightStorage::Terrain3D { has_half_floats }, AreRefused), has_half_floats);
    }
}

#[test]
fn a_scene_keeps_its_base_until_the_ground_is_saved() {
    for (storage, kept) in [(IN_SCENE, None), (IN_FILE, Some(&[2][..])), (HeightStorage::HTerrain, Some(&[2][..]))] {
        let (mut migration, terrain) = (with_bases(&[&[1], &[2], &[]]), old(storage, None));
        assert!(migration.is_due(&terrain) && !migration.has_unsaved_ground());
        migration.mark_recovered(&terrain);
        assert!(!migration.is_due(&terrain));
        assert_eq!((migration.base_to_save(), migration.has_unsaved_ground()), (kept, kept.is_some()));
        migration.mark_ground_saved();
        assert_eq!(migration.base_to_save(), None);
    }
}

#[test]
fn a_dismissal_can_be_undone() {
    let mut migration = with_bases(&[&[1]]);
    migration.dismiss(&old(IN_FILE, Some(9)));
    assert!(migration.base_to_save().is_none() && !migration.is_due(&old(IN_FILE, None)));
    assert_eq!(migration.undo_dismissal(), Some(9));
    assert!(migration.base_to_save().is_some() && migration.is_due(&old(IN_FILE, None)));
}
