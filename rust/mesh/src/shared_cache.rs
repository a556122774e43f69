//! What all splines share, such as the models of fittings.
//!
//! No one build can say what is no longer used. So the cache goes by generations, and drops whatever nothing has asked
//! for during a whole one. Every kind of thing is in the same cache, or a kind that is seldom made would hold on to its
//! dead models for hours.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::cache::Fingerprint;
use crate::workers::locked;

/// A generation lasts until at least this many triangles have been made.
const GENERATION: usize = 100_000;
/// What each entry costs besides its triangles.
const OVERHEAD: usize = 50;

/// The `kind` of thing that was made from these contents before, or else a new one. `make` also returns how many triangles
/// its result holds. No lock is held while it runs.
pub fn get_or_make<T: Clone + Send + 'static>(
    kind: &'static str,
    contents: Fingerprint,
    make: impl FnOnce() -> (T, usize),
) -> T {
    static SHARED: Mutex<Generations> = Mutex::new(Generations::new());
    if let Some(known) = locked(&SHARED).get((kind, contents)) {
        return known;
    }
    let (made, triangles) = make();
    locked(&SHARED).insert((kind, contents), made.clone(), triangles);
    made
}

type Key = (&'static str, Fingerprint);

struct Entry {
    value: Box<dyn Any + Send>,
    triangles: usize,
}

struct Generations {
    current: BTreeMap<Key, Entry>,
    previous: BTreeMap<Key, Entry>,
    /// The triangles in `current` that are new, and those that came from `previous`.
    made: usize,
    reused: usize,
}

impl Generations {
    const fn new() -> Self {
        Self { current: BTreeMap::new(), previous: BTreeMap::new(), made: 0, reused: 0 }
    }

    fn get<T: Clone + 'static>(&mut self, key: Key) -> Option<T> {
        if let Some(entry) = self.previous.remove(&key) {
            self.reused += entry.triangles;
            self.current.insert(key, entry);
        }
        self.current.get(&key)?.value.downcast_ref().cloned()
    }

    fn insert(&mut self, key: Key, value: impl Any + Send, triangles: usize) {
        // A heavy kit makes heavy models, so its generations must be longer.
        if self.made > GENERATION.max(self.reused) {
            *self = Self { previous: std::mem::take(&mut self.current), ..Self::new() };
        }
        let triangles = triangles + OVERHEAD;
        self.made += triangles;
        self.current.insert(key, Entry { value: Box::new(value), triangles });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cache::Content;

    fn key(kind: &'static str, number: usize) -> Key {
        (kind, number.fingerprint())
    }

    #[test]
    fn kinds_are_kept_apart_but_age_together() {
        let mut cache = Generations::new();
        cache.insert(key("rare", 0), 'r', 0);
        cache.insert(key("common", 0), 'c', GENERATION);
        assert_eq!(["rare", "common"].map(|kind| cache.get(key(kind, 0))), [Some('r'), Some('c')]);
        for number in 1..=2 {
            cache.insert(key("common", number), 'c', GENERATION);
        }
        assert_eq!(cache.get::<char>(key("rare", 0)), None);
    }

    #[test]
    fn a_heavy_kit_stays_while_it_is_used_and_its_dead_models_do_not() {
        let mut cache = Generations::new();
        cache.insert(key("kit", 0), 'k', 10 * GENERATION);
        for edit in 0..1000 {
            assert_eq!(cache.get(key("kit", 0)), Some('k'), "edit {edit}");
            cache.insert(key("elbow", edit), 'e', GENERATION);
        }
        assert!(cache.current.len() + cache.previous.len() <= 23);
    }
}
