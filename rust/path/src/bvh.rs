//! A bounding volume hierarchy, for finding the nearest of many things.

use glam::{DVec3, Vec3A};

use crate::bounds::Bounds;

/// A box's squared distance is rounded to 32 bits but the search radius is not, so the radius gets a relative margin.
const ROUNDING_MARGIN: f64 = 1e-6;

/// A binary tree of boxes, each split at the median of its longest axis.
///
/// Nodes are stored depth first. A subtree over `n` items takes `2n - 1` entries, so no child indices are needed.
#[derive(Clone, Debug)]
pub struct Bvh {
    nodes: Vec<Bounds>,
    items: Vec<u32>,
}

impl Bvh {
    /// There must be at least one box.
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut leaves: Vec<(Bounds, u32)> = boxes.zip(0..).collect();
        let mut nodes = Vec::with_capacity(2 * leaves.len());
        split(&mut leaves, &mut nodes);
        Self { nodes, items: leaves.into_iter().map(|(_, item)| item).collect() }
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes[0]
    }

    /// Visits the items whose boxes are within `reach` of a point, roughly the nearest first.
    /// Each visit returns the new search radius, so that a close hit prunes the rest.
    pub fn search(&self, point: DVec3, mut reach: f64, visit: &mut impl FnMut(usize) -> f64) {
        self.descend(0, &self.items, point.as_vec3a(), &mut reach, visit);
    }

    fn descend(&self, node: usize, items: &[u32], point: Vec3A, reach: &mut f64, visit: &mut impl FnMut(usize) -> f64) {
        if let &[item] = items {
            *reach = visit(item as usize);
            return;
        }
        let (left, right) = items.split_at(items.len() / 2);
        let child = |node: usize, items| Child { node, items, gap_squared: self.nodes[node].distance_squared(point) };
        let mut children = [child(node + 1, left), child(node + 2 * left.len(), right)];
        if children[1].gap_squared < children[0].gap_squared {
            children.swap(0, 1);
        }
        for Child { node, items, gap_squared } in children {
            if f64::from(gap_squared) <= *reach * *reach * (1.0 + ROUNDING_MARGIN) {
                self.descend(node, items, point, reach, visit);
            }
        }
    }
}

/// A subtree that a search may enter.
struct Child<'a> {
    node: usize,
    items: &'a [u32],
    /// From the search's point to the subtree's box.
    gap_squared: f32,
}

fn split(leaves: &mut [(Bounds, u32)], nodes: &mut Vec<Bounds>) {
    let bounds = leaves.iter().fold(Bounds::EMPTY, |all, (bounds, _)| all.union(*bounds));
    nodes.push(bounds);
    if leaves.len() > 1 {
        let axis = bounds.size().max_position();
        let half = leaves.len() / 2;
        let middle = |(bounds, _): &(Bounds, u32)| bounds.min[axis] + bounds.max[axis];
        leaves.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
        split(&mut leaves[..half], nodes);
        split(&mut leaves[half..], nodes);
    }
}
