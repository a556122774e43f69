//! A slab: values that keep their numbers while others come and go. Its pages are copied on write.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// A clone copies one pointer for each page, and a write copies one page.
const PAGE_SIZE: usize = 64;

#[derive(Clone)]
pub(super) struct Slots<T> {
    pages: Vec<Arc<[Option<T>; PAGE_SIZE]>>,
    vacant: Vec<u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), vacant: Vec::new() }
    }
}

impl<T: Clone> Slots<T> {
    /// Returns the value's slot. The one that was emptied last is filled first.
    pub fn insert(&mut self, value: T) -> u32 {
        if self.vacant.is_empty() {
            let first = self.pages.len() * PAGE_SIZE;
            self.vacant.extend((first as u32..(first + PAGE_SIZE) as u32).rev());
            self.pages.push(Arc::new(std::array::from_fn(|_| None)));
        }
        let slot = self.vacant.pop().expect("a new page has room");
        *self.entry(slot) = Some(value);
        slot
    }

    pub fn remove(&mut self, slot: u32) -> T {
        self.vacant.push(slot);
        self.entry(slot).take().expect("the slot is in use")
    }

    /// Those in the pages that it does not share with a clone.
    pub fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u32, &'a T)> {
        let is_own = |&(number, page): &(usize, &Arc<_>)| {
            other.pages.get(number).is_none_or(|theirs| !Arc::ptr_eq(page, theirs))
        };
        let slots = self
            .pages
            .iter()
            .enumerate()
            .filter(is_own)
            .flat_map(|(number, page)| ((number * PAGE_SIZE) as u32..).zip(page.iter()));
        slots.filter_map(|(slot, value)| Some((slot, value.as_ref()?)))
    }

    pub fn get(&self, slot: u32) -> Option<&T> {
        self.pages.get(slot as usize / PAGE_SIZE)?[slot as usize % PAGE_SIZE].as_ref()
    }

    fn entry(&mut self, slot: u32) -> &mut Option<T> {
        &mut Arc::make_mut(&mut self.pages[slot as usize / PAGE_SIZE])[slot as usize % PAGE_SIZE]
    }
}

impl<T> Index<u32> for Slots<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        self.pages[slot as usize / PAGE_SIZE][slot as usize % PAGE_SIZE].as_ref().expect("the slot is in use")
    }
}

impl<T: Clone> IndexMut<u32> for Slots<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        self.entry(slot).as_mut().expect("the slot is in use")
    }
}
