//! An ordered map that keeps running totals, and whose copies share what they have in common.
//!
//! It is a treap (Seidel and Aragon) with path copying. Each node holds the sum of its subtree, so with counts it is an
//! order statistic tree. A clone takes constant time. A change, a look-up or a running total takes logarithmic time.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use splineworks_path::random::mix;

/// What a [`SumTree`] adds up. The default is zero.
pub trait Sum: Copy + Default {
    #[must_use]
    fn plus(self, other: Self) -> Self;
}

impl Sum for () {
    fn plus(self, (): Self) {}
}

impl Sum for usize {
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

type Subtree<K, V, S> = Option<Arc<Node<K, V, S>>>;

#[derive(Clone)]
struct Node<K, V, S> {
    key: K,
    value: V,
    amount: S,
    /// Its own amount and those of all the nodes beneath it.
    total: S,
    /// No less than its children's. It is a hash of the key, which keeps the tree balanced.
    priority: u64,
    left: Subtree<K, V, S>,
    right: Subtree<K, V, S>,
}

#[derive(Clone)]
pub struct SumTree<K, V, S> {
    root: Subtree<K, V, S>,
}

impl<K, V, S> Default for SumTree<K, V, S> {
    fn default() -> Self {
        Self { root: None }
    }
}

impl<K: Clone + Ord + Hash, V: Clone, S: Sum> SumTree<K, V, S> {
    /// The key must not be in the tree already.
    pub fn insert(&mut self, key: K, value: V, amount: S) {
        let priority = mix([FxBuildHasher.hash_one(&key)]);
        insert(&mut self.root, Node { key, value, amount, total: amount, priority, left: None, right: None });
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        remove(&mut self.root, key)
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let mut node = self.root.as_ref()?;
        loop {
            node = match key.cmp(&node.key) {
                Ordering::Less => node.left.as_ref()?,
                Ordering::Equal => return Some(&node.value),
                Ordering::Greater => node.right.as_ref()?,
            };
        }
    }

    pub fn total(&self) -> S {
        total(&self.root)
    }

    /// The sum of the entries with lesser keys.
    pub fn sum_before(&self, key: &K) -> S {
        let mut sum = S::default();
        let mut subtree = &self.root;
        while let Some(node) = subtree {
            if node.key < *key {
                sum = sum.plus(total(&node.left)).plus(node.amount);
                subtree = &node.right;
            } else {
                subtree = &node.left;
            }
        }
        sum
    }

    /// The first value that brings the running total to where it `is_enough`, and the sum of the entries before it.
    pub fn find(&self, is_enough: impl Fn(S) -> bool) -> Option<(&V, S)> {
        let mut passed = S::default();
        let mut node = self.root.as_ref()?;
        loop {
            let before = passed.plus(total(&node.left));
            if is_enough(before) {
                node = node.left.as_ref()?;
            } else if is_enough(before.plus(node.amount)) {
                return Some((&node.value, before));
            } else {
                passed = before.plus(node.amount);
                node = node.right.as_ref()?;
            }
        }
    }
}

impl<K, V, S: Sum> Node<K, V, S> {
    fn add_up(&mut self) {
        self.total = total(&self.left).plus(self.amount).plus(total(&self.right));
    }
}

fn total<K, V, S: Sum>(subtree: &Subtree<K, V, S>) -> S {
    subtree.as_ref().map_or_else(S::default, |node| node.total)
}

fn insert<K: Clone + Ord, V: Clone, S: Sum>(subtree: &mut Subtree<K, V, S>, mut new: Node<K, V, S>) {
    match subtree {
        Some(top) if top.priority >= new.priority => {
            let top = Arc::make_mut(top);
            top.total = top.total.plus(new.amount);
            insert(if new.key < top.key { &mut top.left } else { &mut top.right }, new);
        }
        _ => {
            [new.left, new.right] = split(subtree.take(), &new.key);
            new.add_up();
            *subtree = Some(Arc::new(new));
        }
    }
}

fn remove<K: Clone + Ord, V: Clone, S: Sum>(subtree: &mut Subtree<K, V, S>, key: &K) -> Option<V> {
    let top = Arc::make_mut(subtree.as_mut()?);
    let removed = match key.cmp(&top.key) {
        Ordering::Less => remove(&mut top.left, key),
        Ordering::Greater => remove(&mut top.right, key),
        Ordering::Equal => {
            let Node { value, left, right, .. } = Arc::unwrap_or_clone(subtree.take()?);
            *subtree = join(left, right);
            return Some(value);
        }
    };
    top.add_up();
    removed
}

/// The entries that come before a key, and the rest.
fn split<K: Clone + Ord, V: Clone, S: Sum>(subtree: Subtree<K, V, S>, key: &K) -> [Subtree<K, V, S>; 2] {
    let Some(mut shared) = subtree else { return [None, None] };
    let top = Arc::make_mut(&mut shared);
    if top.key < *key {
        let [before, rest] = split(top.right.take(), key);
        top.right = before;
        top.add_up();
        [Some(shared), rest]
    } else {
        let [before, rest] = split(top.left.take(), key);
        top.left = rest;
        top.add_up();
        [before, Some(shared)]
    }
}

/// Every key of `left` must come before every key of `right`.
fn join<K: Clone, V: Clone, S: Sum>(left: Subtree<K, V, S>, right: Subtree<K, V, S>) -> Subtree<K, V, S> {
    match (left, right) {
        (None, only) | (only, None) => only,
        (Some(mut left), Some(right)) if left.priority >= right.priority => {
            let top = Arc::make_mut(&mut left);
            top.right = join(top.right.take(), Some(right));
            top.add_up();
            Some(left)
        }
        (left, Some(mut right)) => {
            let top = Arc::make_mut(&mut right);
            top.left = join(left, top.left.take());
            top.add_up();
            Some(right)
        }
    }
}
