//! Stable ids, and keeping a list of things in step with a list of their ids.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

/// Names one thing that was made. The default names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u64);

impl Id {
    pub fn unique() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

/// Rearranges `items` to have the `wanted` ids. For each that is missing, `make` gets its index and the next of
/// the items that are no longer wanted. Returns those that are left over.
pub fn realign<T>(
    items: &mut Vec<T>,
    id_of: impl Fn(&T) -> Id,
    wanted: &[Id],
    mut make: impl FnMut(usize, Option<T>) -> T,
) -> Vec<T> {
    let is_same = |&(item, &id): &(&T, &Id)| id_of(item) == id;
    let head = items.iter().zip(wanted).take_while(is_same).count();
    let tail = items[head..].iter().rev().zip(wanted[head..].iter().rev()).take_while(is_same).count();
    let (replaced, wanted) = (head..items.len() - tail, &wanted[head..wanted.len() - tail]);

    let mut places: FxHashMap<Id, usize> = wanted.iter().copied().zip(0..).collect();
    let (mut kept, mut spare): (Vec<Option<T>>, _) = (wanted.iter().map(|_| None).collect(), Vec::new());
    for item in items.drain(replaced) {
        match places.remove(&id_of(&item)) {
            Some(place) => kept[place] = Some(item),
            None => spare.push(item),
        }
    }
    let mut spare = spare.into_iter();
    let middle = kept.into_iter().zip(head..).map(|(item, index)| item.unwrap_or_else(|| make(index, spare.next())));
    items.splice(head..head, middle.collect::<Vec<_>>());
    spare.collect()
}
