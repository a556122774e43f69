//! Finds the parts of roads that are near each other on the map.

use std::collections::BTreeMap;

use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeObject};
use splineworks_path::Interval;

use crate::road::{Road, RoadKey};

const CELL_LENGTH: f64 = 40.0;
/// One road that is heaped on another would make more pairs than there is time for.
pub(super) const MAX_PAIRS: usize = 20_000;

type Cell = GeomWithData<Rectangle<[f64; 2]>, (RoadKey, Interval)>;

/// For each pair of cells, the range of distances on the one road and on the other.
pub(super) type Ranges = Vec<[Interval; 2]>;

#[derive(Default)]
pub(super) struct SpatialIndex(RTree<Cell>);

fn cells(road: &Road) -> impl Iterator<Item = Cell> {
    let count = (road.length() / CELL_LENGTH).ceil().min(0.25 * MAX_PAIRS as f64);
    (0..count as u32).map(move |cell| {
        let range = Interval::from_fn(|end| road.range.after_steps(end.pick(cell, cell + 1).into(), count));
        let corners: Vec<_> =
            road.sections_over(range).iter().flat_map(|section| section.segment().map(|it| it.to_array())).collect();
        let carriageway = AABB::from_points(&corners);
        let low = DVec2::from(carriageway.lower()) - road.verge_width;
        let high = DVec2::from(carriageway.upper()) + road.verge_width;
        Cell::new(Rectangle::from_corners(low.to_array(), high.to_array()), (road.key, range))
    })
}

impl SpatialIndex {
    pub fn extend<'a>(&mut self, roads: impl Iterator<Item = &'a Road>) {
        match self.0.size() {
            0 => self.0 = RTree::bulk_load(roads.flat_map(cells).collect()),
            _ => roads.flat_map(cells).for_each(|cell| self.0.insert(cell)),
        }
    }

    pub fn remove(&mut self, road: &Road) {
        cells(road).for_each(|cell| _ = self.0.remove(&cell));
    }

    /// The roads that may come within `reach` of one, itself included. A list stops just past `MAX_PAIRS`.
    pub fn beside(&self, road: &Road, reach: f64) -> BTreeMap<RoadKey, Ranges> {
        let mut found = BTreeMap::<_, Ranges>::new();
        for cell in cells(road) {
            let [low, high] = [cell.envelope().lower(), cell.envelope().upper()].map(DVec2::from);
            let around = AABB::from_corners((low - reach).to_array(), (high + reach).to_array());
            for &Cell { data: (other, range), .. } in self.0.locate_in_envelope_intersecting(around) {
                let ranges = found.entry(other).or_default();
                let is_repeat = other == road.key && range.start < cell.data.1.start;
                ranges.extend((!is_repeat && ranges.len() <= MAX_PAIRS).then_some([cell.data.1, range]));
            }
        }
        found
    }

    /// The ranges of roads that may lie under a shape.
    pub fn under(&self, shape: &[DVec2]) -> impl Iterator<Item = (RoadKey, Interval)> {
        let corners: Vec<_> = shape.iter().map(DVec2::to_array).collect();
        self.0.locate_in_envelope_intersecting(AABB::from_points(&corners)).map(|cell| cell.data)
    }

    /// Roads, the nearest first and some more than once, each with a distance that it is no nearer than.
    pub fn nearest(&self, point: DVec2) -> impl Iterator<Item = (RoadKey, f64)> {
        self.0
            .nearest_neighbor_iter_with_distance_2(point.to_array())
            .map(|(cell, square)| (cell.data.0, square.sqrt()))
    }
}
