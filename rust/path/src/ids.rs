//! Stable ids, and reordering a list to match a list of ids.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

/// Unique within the process. `Id::unique` never returns the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u64);

impl Id {
    pub fn unique() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

/// Rearranges `items` to have the `wanted` ids, and returns the items left over.
///
/// For each id that is missing, `make` gets its index and an unwanted item to recycle, while there are any.
pub fn realign<T>(
    items: &mut Vec<T>,
    id_of: impl Fn(&T) -> Id,
    wanted: &[Id],
    mut make: impl FnMut(usize, Option<T>) -> T,
) -> Vec<T> {
    let is_same = |&(item, &id): &(&T, &Id)| id_of(item) == id;
    let head = items.iter().zip(wanted).take_while(is_same).count();
    let tail = items[head..].iter().rev().zip(wanted[head..].iter().rev()).take_while(is_same).count();
    let replaced = head..items.len() - tail;
    let wanted = &wanted[head..wanted.len() - tail];

    let mut places: FxHashMap<Id, usize> = wanted.iter().copied().zip(0..).collect();
    let mut kept: Vec<Option<T>> = wanted.iter().map(|_| None).collect();
    let mut spare = Vec::new();
    // One splice, whose new items are made after its old ones are taken, need not move the items that follow.
    let made = RefCell::new(Vec::new().into_iter());
    let mut splice = items.splice(replaced, std::iter::from_fn(|| made.borrow_mut().next()));
    for item in &mut splice {
        match places.remove(&id_of(&item)) {
            Some(place) => kept[place] = Some(item),
            None => spare.push(item),
        }
    }
    let mut spare = spare.into_iter();
    let mut middle = Vec::with_capacity(kept.len());
    for (item, index) in kept.into_iter().zip(head..) {
        middle.push(match item {
            Some(item) => item,
            None => make(index, spare.next()),
        });
    }
    made.replace(middle.into_iter());
    drop(splice);
    spare.collect()
}
