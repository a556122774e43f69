//! Pipes to keep clear of, which may have no collision.

use glam::{Affine3A, IVec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::network::Chain;

/// Keeps a pipe that is absurdly long for its radius from filling memory.
const MAX_BOXES: usize = 500_000;

/// Small boxes along each pipe, filed by the cell that their middle is in.
pub(super) struct Obstacles {
    region: Bounds,
    cell: f32,
    cells: FxHashMap<IVec3, Vec<Bounds>>,
    /// The most that any box reaches from its middle.
    reach: f32,
    count: usize,
}

impl Obstacles {
    pub(super) fn new(region: Bounds, cell: f32) -> Self {
        Self { region, cell, cells: FxHashMap::default(), reach: 0.0, count: 0 }
    }

    /// Adds a pipe that reaches `radius` from its path, but for the parts that `is_spared` picks.
    pub(super) fn add(&mut self, chain: &Chain, transform: Affine3A, radius: f32, is_spared: impl Fn(&Bounds) -> bool) {
        for line in chain.centre_lines() {
            let [from, to] = line.map(|end| transform.transform_point3a(end.into()));
            if !self.region.touches(&Bounds::around(from, to, radius)) {
                continue;
            }
            let steps = ((4.0 * from.distance(to) / self.cell).ceil() as usize).clamp(1, MAX_BOXES);
            for step in (0..steps).take(MAX_BOXES - self.count) {
                let [start, end] = [step, step + 1].map(|step| from.lerp(to, step as f32 / steps as f32));
                let bounds = Bounds::around(start, end, radius);
                self.count += 1;
                if !is_spared(&bounds) {
                    self.reach = self.reach.max(0.5 * bounds.size().max_element());
                    self.cells.entry(self.cell_of(start.midpoint(end))).or_default().push(bounds);
                }
            }
        }
    }

    fn cell_of(&self, point: Vec3A) -> IVec3 {
        (point / self.cell).floor().as_ivec3()
    }

    pub(super) fn touch(&self, bounds: &Bounds) -> bool {
        let (low, high) = (self.cell_of(bounds.min - self.reach), self.cell_of(bounds.max + self.reach));
        let touches = |boxes: &Vec<Bounds>| boxes.iter().any(|other| other.touches(bounds));
        if (high.as_dvec3() - low.as_dvec3() + 1.0).element_product() > self.cells.len() as f64 {
            return self.cells.values().any(touches);
        }
        let cells = (low.x..=high.x)
            .flat_map(|x| (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z))));
        cells.filter_map(|cell| self.cells.get(&cell)).any(touches)
    }
}
