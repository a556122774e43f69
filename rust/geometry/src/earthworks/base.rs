//! The user's own ground, wherever a stamp covers it.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::Arc;

use glam::IVec2;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::field::{Cells, Field, HEIGHTS, Map};
use super::plants::Moved;
use crate::random::mix;

/// How many earlier states of a tile are recognised.
const REMEMBERED: usize = 24;

pub(super) type Key = (Map, IVec2);

#[derive(Clone)]
pub(super) struct Record {
    pub base: Arc<Cells>,
    /// What was last written in its place.
    pub shown: Box<Cells>,
}

#[derive(Clone, Default)]
pub struct Base {
    /// The terrain's own account of its size, when this was taken from it.
    pub size: [u32; 2],
    /// Changes with every write. The terrain keeps a copy, which shows whether the two belong together.
    pub seal: u64,
    pub(super) records: FxHashMap<Key, Record>,
    pub(super) plants: FxHashMap<IVec2, Vec<Moved>>,
    /// The hash of each earlier state of a tile, and the base that was under it. A terrain's own undo can bring an
    /// old stamp back, which would otherwise pass for sculpting.
    past: FxHashMap<Key, VecDeque<(u64, Arc<Cells>)>>,
}

fn hash(cells: &Cells) -> u64 {
    FxBuildHasher.hash_one(bytemuck::bytes_of(cells))
}

impl Base {
    pub fn of_size(size: [u32; 2]) -> Self {
        Self { size, ..Self::default() }
    }

    /// Nothing is stamped.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.plants.is_empty()
    }

    /// Those that may hold a stamp.
    pub(super) fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.records.keys().chain(self.past.keys()).map(|key| key.1).chain(self.plants.keys().copied())
    }

    pub(super) fn knows(&self, key: Key) -> bool {
        self.records.contains_key(&key) || self.past.contains_key(&key)
    }

    /// The base under a tile as it is `now`, with whatever the user has done to it since it was stamped.
    pub(super) fn under(&self, field: &dyn Field, key: Key, now: &Cells) -> Cells {
        let record = self.records.get(&key);
        if let Some(record) = record.filter(|record| *record.shown == *now) {
            return *record.base;
        }
        let recalled = self.past.get(&key).and_then(|past| {
            let wanted = hash(now);
            past.iter().find(|state| state.0 == wanted)
        });
        match (recalled, record) {
            (Some((_, base)), _) => **base,
            (None, None) => *now,
            (None, Some(record)) if key.0 == HEIGHTS => record.sculpted(now, field.rounding()),
            (None, Some(record)) => record.painted(now, field.parts(key.0)),
        }
    }

    /// Writes a tile, and keeps its base if that differs. True if the tile has changed.
    pub(super) fn stamp(&mut self, field: &mut dyn Field, key: Key, [now, base, shown]: [&Cells; 3]) -> bool {
        let old = self.records.get(&key);
        if old.map_or([base, base], |old| [&*old.base, &*old.shown]) == [base, shown] && now == shown {
            return false;
        }
        let past = self.past.entry(key).or_default();
        let same = past.front().map(|state| &state.1).filter(|last| ***last == *base);
        let base = same.cloned().unwrap_or_else(|| Arc::new(*base));
        for state in [now, shown].map(hash) {
            past.retain(|known| known.0 != state);
            past.truncate(REMEMBERED - 1);
            past.push_front((state, base.clone()));
            self.seal = mix([self.seal, state]);
        }
        match *base == *shown {
            true => self.records.remove(&key),
            false => self.records.insert(key, Record { base, shown: Box::new(*shown) }),
        };
        let has_changed = now != shown;
        if has_changed {
            field.write(key.0, key.1, shown);
        }
        has_changed
    }
}

impl Record {
    /// The base rises or falls as far as the ground has.
    fn sculpted(&self, now: &Cells, rounding: f32) -> Cells {
        let is_still = |now: u32, was: u32| {
            let [height, earlier] = [now, was].map(f32::from_bits);
            now == was || (height - earlier).abs() <= rounding * earlier.abs() || height.is_nan() && earlier.is_nan()
        };
        // The terrain was saved without the stamp.
        let cells = || self.base.iter().zip(&*self.shown).zip(now);
        if cells().all(|((&base, &shown), &now)| base == shown || is_still(now, base) && !is_still(now, shown)) {
            return *now;
        }
        std::array::from_fn(|index| {
            let (base, shown, now) = (self.base[index], self.shown[index], now[index]);
            match [base, shown, now].map(f32::from_bits) {
                _ if base == shown => now,
                [_, hole, _] if is_still(now, shown) || hole.is_nan() => base,
                [base, shown, now] => (base + (now - shown)).to_bits(),
            }
        })
    }

    /// What the user has painted over takes the base's place.
    fn painted(&self, now: &Cells, parts: &[u32]) -> Cells {
        std::array::from_fn(|index| {
            let changes = now[index] ^ self.shown[index];
            let theirs = parts.iter().filter(|&part| changes & part != 0).fold(0, |all, part| all | part);
            self.base[index] & !theirs | now[index] & theirs
        })
    }
}
