//! Runs of control points: copying one out, and finding the one that an edit has changed.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use glam::{Vec3, Vec4};
use rustc_hash::FxBuildHasher;

use super::{Attribute, ControlPoints};

/// The lengths of the prefix and the suffix of the points that an edit left unchanged. They do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Change {
    pub head: usize,
    pub tail: usize,
}

impl ControlPoints {
    /// Wraps an index that runs past either end of a loop.
    #[inline]
    pub(crate) fn wrapped(&self, index: isize) -> usize {
        let count = self.positions.len() as isize;
        (if (0..count).contains(&index) { index } else { index.rem_euclid(count) }) as usize
    }

    /// An open run of the points, which on a loop may go round the seam.
    pub(crate) fn window(&self, range: Range<isize>) -> Self {
        fn part<T: Copy>(list: &[T], indices: impl Iterator<Item = usize>) -> Vec<T> {
            if list.is_empty() { Vec::new() } else { indices.map(|index| list[index]).collect() }
        }
        let indices = || range.clone().map(|index| self.wrapped(index));
        let at_end = |is_end: bool, vector: Vec3| if is_end && !self.closed { vector } else { Vec3::ZERO };
        // All-default lists are emptied, so that a window compares equal whatever the points outside it set.
        fn if_set<T: PartialEq>(values: Vec<T>, unset: T) -> Vec<T> {
            if values.iter().all(|value| *value == unset) { Vec::new() } else { values }
        }
        let values = Attribute::ALL
            .map(|attribute| if_set(part(&self.values[attribute as usize], indices()), attribute.unset()));
        Self {
            positions: part(&self.positions, indices()),
            values,
            ups: part(&self.ups, indices()),
            hidden: if_set(part(&self.hidden, indices()), 0),
            hidden_lanes: if_set(part(&self.hidden_lanes, indices()), 0),
            colors: if_set(part(&self.colors, indices()), Vec4::ONE),
            handles: if_set(part(&self.handles, indices()), [Vec3::ZERO; 2]),
            is_curve3d: self.is_curve3d,
            closed: false,
            start_direction: at_end(range.start == 0, self.start_direction),
            end_direction: at_end(range.end == self.positions.len() as isize, self.end_direction),
            start_up: at_end(range.start == 0, self.start_up),
            gravity: self.gravity,
            cable: None,
        }
    }

    pub(crate) fn change_from(&self, old: &Self) -> Change {
        let old_count = old.positions.len();
        let count = self.positions.len();
        let shared = old_count.min(count);
        if shared == 0 || self.settings() != old.settings() {
            return Change::default();
        }
        let (mut head, mut tail) = (shared, shared);
        for (new, old) in self.lists().zip(old.lists()).filter(|(new, old)| new.len() + old.len() > 0) {
            let stride = (new.len() / count).max(old.len() / old_count);
            head = head.min(common_prefix(new, old) / stride);
            tail = tail.min(common_suffix(new, old) / stride);
        }
        Change { head, tail: tail.min(shared - head) }
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = FxBuildHasher.build_hasher();
        for list in self.lists() {
            list.hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// Lists are compared in blocks of this many numbers first, which is far quicker than one by one.
const BLOCK: usize = 256;

fn common_prefix(new: &[u32], old: &[u32]) -> usize {
    let same = BLOCK * new.chunks_exact(BLOCK).zip(old.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    same + new[same..].iter().zip(&old[same..]).take_while(|(a, b)| a == b).count()
}

fn common_suffix(new: &[u32], old: &[u32]) -> usize {
    let same = BLOCK * new.rchunks_exact(BLOCK).zip(old.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let rest = new.iter().rev().zip(old.iter().rev()).skip(same);
    same + rest.take_while(|(a, b)| a == b).count()
}
