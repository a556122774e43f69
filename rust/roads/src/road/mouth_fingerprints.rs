//! Remembers the fingerprints of a road's mouths, so that an edit to one street does not cut all that cross it again.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use splineworks_mesh::{Fingerprint, locked};

/// A junction that is dragged along a road leaves old mouths behind. At this many, all are forgotten.
const MAX_MOUTHS: usize = 1024;

#[derive(PartialEq, Eq, Hash)]
struct MouthKey {
    distance_bits: u64,
    leaves_forward: bool,
}

/// A road never changes once it is measured, so none of these goes stale.
#[derive(Default)]
pub(crate) struct MouthFingerprints(Mutex<FxHashMap<MouthKey, Fingerprint>>);

impl MouthFingerprints {
    pub fn get_or_make(&self, distance: f64, leaves_forward: bool, make: impl FnOnce() -> Fingerprint) -> Fingerprint {
        let key = MouthKey { distance_bits: distance.to_bits(), leaves_forward };
        if let Some(&fingerprint) = locked(&self.0).get(&key) {
            return fingerprint;
        }
        // The lock is not held meanwhile, since other threads mesh other junctions on this road.
        let fingerprint = make();
        let mut known = locked(&self.0);
        if known.len() >= MAX_MOUTHS {
            known.clear();
        }
        known.insert(key, fingerprint);
        fingerprint
    }
}
