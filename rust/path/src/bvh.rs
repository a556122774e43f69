//! A bounding volume hierarchy, for finding the nearest of many things.

use glam::{DVec3, Vec3A};

use crate::bounds::Bounds;

/// The boxes in depth-first order. A node over `n` items takes `2n - 1` entries, and halves them.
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
    /// Each visit returns the reach that is still of interest.
    pub fn search(&self, point: DVec3, mut reach: f64, visit: &mut impl FnMut(usize) -> f64) {
        self.descend(0, &self.items, point.as_vec3a(), &mut reach, visit);
    }

    fn descend(&self, node: usize, items: &[u32], point: Vec3A, reach: &mut f64, visit: &mut impl FnMut(usize) -> f64) {
        if let &[item] = items {
            *reach = visit(item as usize);
            return;
        }
        let (left, right) = items.split_at(items.len() / 2);
        let mut halves = [(node + 1, left), (node + 2 * left.len(), right)]
            .map(|(node, items)| (self.nodes[node].distance_squared(point), node, items));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (gap_squared, node, items) in halves {
            // The gap is rounded to 32 bits, and the reach is not.
            if f64::from(gap_squared) <= *reach * *reach * (1.0 + 1e-6) {
                self.descend(node, items, point, reach, visit);
            }
        }
    }
}

fn split(leaves: &mut [(Bounds, u32)], nodes: &mut Vec<Bounds>) {
    let bounds = leaves.iter().fold(Bounds::EMPTY, |all, (bounds, _)| all.union(*bounds));
    nodes.push(bounds);
    if leaves.len() > 1 {
        let (axis, half) = (bounds.size().max_position(), leaves.len() / 2);
        let middle = |(bounds, _): &(Bounds, u32)| bounds.min[axis] + bounds.max[axis];
        leaves.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
        split(&mut leaves[..half], nodes);
        split(&mut leaves[half..], nodes);
    }
}
