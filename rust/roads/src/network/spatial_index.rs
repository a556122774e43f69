//! The broad phase: an R-tree that finds the stretches of road that are near each other on the map.

use std::collections::BTreeMap;

use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeObject};
use splineworks_path::Interval;

use crate::road::{Road, RoadKey};

/// The metres of road that one box holds.
const CELL_LENGTH: f64 = 40.0;
/// One road that is heaped on another would make more pairs of cells than there is time for.
pub(super) const MAX_PAIRS: usize = 20_000;

/// A range of distances on a road.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cell {
    pub road: RoadKey,
    pub range: Interval,
}

type BoxedCell = GeomWithData<Rectangle<[f64; 2]>, Cell>;

/// For each pair of cells that may touch, the range on the one road and on the other.
pub(super) type CellPairs = Vec<[Interval; 2]>;

pub(super) struct NearRoad {
    pub road: RoadKey,
    /// The distance to one of its boxes.
    pub least_distance: f64,
}

#[derive(Default)]
pub(super) struct SpatialIndex(RTree<BoxedCell>);

fn grown(envelope: AABB<[f64; 2]>, by: f64) -> AABB<[f64; 2]> {
    AABB::from_corners(envelope.lower().map(|low| low - by), envelope.upper().map(|high| high + by))
}

fn cells(road: &Road) -> impl Iterator<Item = BoxedCell> {
    let count = (road.length() / CELL_LENGTH).ceil().min(0.25 * MAX_PAIRS as f64);
    (0..count as u32).map(move |cell| {
        let range = Interval::from_fn(|end| road.range.after_steps(end.pick(cell, cell + 1).into(), count));
        let sections = road.sections_over(range);
        let corners: Vec<_> = sections.iter().flat_map(|section| section.segment()).map(|at| at.to_array()).collect();
        let envelope = grown(AABB::from_points(&corners), road.verge_width);
        BoxedCell::new(Rectangle::from_aabb(envelope), Cell { road: road.key, range })
    })
}

impl SpatialIndex {
    pub fn extend<'a>(&mut self, roads: impl Iterator<Item = &'a Road>) {
        if self.0.size() == 0 {
            self.0 = RTree::bulk_load(roads.flat_map(cells).collect());
            return;
        }
        for cell in roads.flat_map(cells) {
            self.0.insert(cell);
        }
    }

    pub fn remove(&mut self, road: &Road) {
        for cell in cells(road) {
            self.0.remove(&cell);
        }
    }

    /// The roads that may come within `reach` of one, itself included. A list stops just past `MAX_PAIRS`.
    pub fn beside(&self, road: &Road, reach: f64) -> BTreeMap<RoadKey, CellPairs> {
        let mut found = BTreeMap::<_, CellPairs>::new();
        for own in cells(road) {
            for other in self.0.locate_in_envelope_intersecting(grown(own.envelope(), reach)) {
                let pairs = found.entry(other.data.road).or_default();
                // Two cells of one road find each other twice.
                let is_repeat = other.data.road == road.key && other.data.range.start < own.data.range.start;
                if !is_repeat && pairs.len() <= MAX_PAIRS {
                    pairs.push([own.data.range, other.data.range]);
                }
            }
        }
        found
    }

    /// The cells that may come within `reach` of a shape.
    pub fn near(&self, shape: &[DVec2], reach: f64) -> impl Iterator<Item = Cell> {
        let corners: Vec<_> = shape.iter().map(DVec2::to_array).collect();
        let envelope = grown(AABB::from_points(&corners), reach);
        self.0.locate_in_envelope_intersecting(envelope).map(|cell| cell.data)
    }

    /// The nearest first. A road comes once for each of its cells.
    pub fn nearest(&self, point: DVec2) -> impl Iterator<Item = NearRoad> {
        let cells = self.0.nearest_neighbor_iter_with_distance_2(point.to_array());
        cells.map(|(cell, squared)| NearRoad { road: cell.data.road, least_distance: squared.sqrt() })
    }
}
