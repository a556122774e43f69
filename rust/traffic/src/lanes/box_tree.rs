//! A bounding volume hierarchy that can be edited, and whose copies share what they have in common.
//!
//! It is a binary radix tree over the Morton codes of the boxes' centres (Karras's linear BVH), with path copying. Its
//! shape depends only on the boxes, so no series of edits can unbalance it.

use std::sync::Arc;

use glam::{DVec3, Vec3A};
use splineworks_path::Bounds;

/// Distances to boxes are rounded to 32 bits, so a squared reach is lengthened by this factor to miss none.
const ROUNDING_ALLOWANCE: f64 = 1.0 + 1e-6;

#[derive(Clone)]
struct Node<T> {
    bounds: Bounds,
    /// That of any one box beneath it. A branch's boxes agree in all the bits above its `bit`.
    code: u64,
    kind: Kind<T>,
}

#[derive(Clone)]
enum Kind<T> {
    /// The items whose boxes have one code.
    Leaf(Vec<(T, Bounds)>),
    /// One bit of the code chooses the child.
    Branch { bit: u32, children: [Arc<Node<T>>; 2] },
}

#[derive(Clone)]
pub(super) struct BoxTree<T>(Option<Arc<Node<T>>>);

impl<T> Default for BoxTree<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Copy + PartialEq> BoxTree<T> {
    pub fn insert(&mut self, item: T, bounds: Bounds) {
        let code = morton_code(bounds);
        match &mut self.0 {
            Some(root) => insert(root, item, bounds, code),
            None => self.0 = Some(leaf(item, bounds, code)),
        }
    }

    /// `bounds` must be those that it was inserted with.
    pub fn remove(&mut self, item: T, bounds: Bounds) {
        let Some(root) = &mut self.0 else { return };
        if remove(root, item, morton_code(bounds)) {
            self.0 = None;
        }
    }

    /// Visits the items whose boxes are within reach of a point, roughly the nearest first. The reach is endless at
    /// first, and each visit returns what is still of interest.
    pub fn search(&self, point: DVec3, visit: &mut impl FnMut(T) -> f64) {
        let mut reach = f64::INFINITY;
        if let Some(root) = &self.0 {
            search(root, point.as_vec3a(), &mut reach, visit);
        }
    }
}

fn side_of(code: u64, bit: u32) -> usize {
    (code >> bit & 1) as usize
}

fn leaf<T>(item: T, bounds: Bounds, code: u64) -> Arc<Node<T>> {
    Arc::new(Node { bounds, code, kind: Kind::Leaf(vec![(item, bounds)]) })
}

fn insert<T: Copy>(shared: &mut Arc<Node<T>>, item: T, bounds: Bounds, code: u64) {
    let grown = shared.bounds.union(bounds);
    let own_bit = match shared.kind {
        Kind::Leaf(_) => None,
        Kind::Branch { bit, .. } => Some(bit),
    };
    // A code that parts from this node's above its own bit needs a new branch above it.
    if let Some(bit) = (shared.code ^ code).checked_ilog2()
        && Some(bit) > own_bit
    {
        let mut children = [leaf(item, bounds, code), shared.clone()];
        children.rotate_left(side_of(code, bit));
        *shared = Arc::new(Node { bounds: grown, code, kind: Kind::Branch { bit, children } });
        return;
    }
    let node = Arc::make_mut(shared);
    node.bounds = grown;
    match &mut node.kind {
        Kind::Leaf(items) => items.push((item, bounds)),
        Kind::Branch { bit, children } => insert(&mut children[side_of(code, *bit)], item, bounds, code),
    }
}

/// True if that leaves the node empty.
fn remove<T: Copy + PartialEq>(shared: &mut Arc<Node<T>>, item: T, code: u64) -> bool {
    let node = Arc::make_mut(shared);
    match &mut node.kind {
        Kind::Leaf(items) => {
            items.retain(|&(other, _)| other != item);
            node.bounds = items.iter().fold(Bounds::EMPTY, |all, &(_, bounds)| all.union(bounds));
            items.is_empty()
        }
        Kind::Branch { bit, children } => {
            let side = side_of(code, *bit);
            if remove(&mut children[side], item, code) {
                *shared = children[1 - side].clone();
            } else {
                node.bounds = children[0].bounds.union(children[1].bounds);
            }
            false
        }
    }
}

fn search<T: Copy>(node: &Node<T>, point: Vec3A, reach: &mut f64, visit: &mut impl FnMut(T) -> f64) {
    let is_within = |gap_squared: f32, reach: f64| f64::from(gap_squared) <= reach * reach * ROUNDING_ALLOWANCE;
    match &node.kind {
        Kind::Leaf(items) => {
            for &(item, bounds) in items {
                if is_within(bounds.distance_squared(point), *reach) {
                    *reach = visit(item);
                }
            }
        }
        Kind::Branch { children, .. } => {
            let gaps = children.each_ref().map(|child| child.bounds.distance_squared(point));
            let nearer = usize::from(gaps[1] < gaps[0]);
            for side in [nearer, 1 - nearer] {
                if is_within(gaps[side], *reach) {
                    search(&children[side], point, reach, visit);
                }
            }
        }
    }
}

/// The bits of its centre's x and z, in whole metres, interleaved.
fn morton_code(bounds: Bounds) -> u64 {
    let spread = |metres: f32| {
        let mut bits = u64::from((metres as i32).abs_diff(i32::MIN));
        bits = (bits | bits << 16) & 0x0000_FFFF_0000_FFFF;
        bits = (bits | bits << 8) & 0x00FF_00FF_00FF_00FF;
        bits = (bits | bits << 4) & 0x0F0F_0F0F_0F0F_0F0F;
        bits = (bits | bits << 2) & 0x3333_3333_3333_3333;
        (bits | bits << 1) & 0x5555_5555_5555_5555
    };
    let centre = bounds.min.midpoint(bounds.max);
    spread(centre.x) | spread(centre.z) << 1
}
