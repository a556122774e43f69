//! What all splines share, such as the models of fittings.
//!
//! No one build can say what is no longer used, so the cache is emptied when it is full. Every kind of thing is in the
//! same one, or a kind that is seldom made would hold on to its dead models for hours.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::cache::Fingerprint;
use crate::workers::locked;

/// About 80 MB of models.
const MAX_TRIANGLES: usize = 500_000;
/// What each entry costs besides its triangles.
const OVERHEAD: usize = 50;

/// The `kind` of thing that was made from these contents before, or else a new one. `make` also returns how many triangles
/// its result holds. No lock is held while it runs.
pub fn get_or_make<T: Clone + Send + 'static>(
    kind: &'static str,
    contents: Fingerprint,
    make: impl FnOnce() -> (T, usize),
) -> T {
    static SHARED: Mutex<Entries> = Mutex::new(Entries::new());
    if let Some(known) = locked(&SHARED).get((kind, contents)) {
        return known;
    }
    let (made, triangles) = make();
    locked(&SHARED).insert((kind, contents), made.clone(), triangles);
    made
}

type Key = (&'static str, Fingerprint);

struct Entries {
    made: BTreeMap<Key, Box<dyn Any + Send>>,
    triangles: usize,
}

impl Entries {
    const fn new() -> Self {
        Self { made: BTreeMap::new(), triangles: 0 }
    }

    fn get<T: Clone + 'static>(&self, key: Key) -> Option<T> {
        self.made.get(&key)?.downcast_ref().cloned()
    }

    fn insert(&mut self, key: Key, made: impl Any + Send, triangles: usize) {
        if self.triangles > MAX_TRIANGLES {
            *self = Self::new();
        }
        self.triangles += triangles + OVERHEAD;
        self.made.insert(key, Box::new(made));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cache::Content;

    #[test]
    fn kinds_are_kept_apart_but_are_emptied_together() {
        let (mut entries, contents) = (Entries::new(), 1usize.fingerprint());
        entries.insert(("rare", contents), 'r', 0);
        entries.insert(("common", contents), 'c', MAX_TRIANGLES);
        assert_eq!(["rare", "common"].map(|kind| entries.get((kind, contents))), [Some('r'), Some('c')]);
        entries.insert(("common", 2usize.fingerprint()), 'd', 0);
        assert_eq!(entries.get::<char>(("rare", contents)), None);
    }
}
