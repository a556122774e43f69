//! Finds the lanes near a point. Each few steps of a lane have a box in a bounding volume hierarchy.

use std::collections::BTreeSet;

use glam::DVec3;
use splineworks_path::{Bounds, Interval, Polyline};

use super::box_tree::BoxTree;
use super::{LaneGroup, LaneId, Lanes, Spot};

const STEPS_IN_A_BOX: usize = 16;
/// Boxes are grown by this many metres, which covers their rounding to 32 bits.
const BOX_MARGIN: f32 = 0.1;
/// Lanes that are within this many metres of being the nearest are as good a place to start or stop.
const AS_NEAR: f64 = 0.75;
/// A point that is this many metres from the origin is near to nothing.
const MAX_DISTANCE: f64 = 1e9;

/// A place on a lane, and how far it is from the point that was asked about.
#[derive(Clone, Copy)]
pub(crate) struct NearSpot {
    pub spot: Spot,
    pub gap: f64,
}

/// The steps of a lane that one box holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Steps {
    lane: LaneId,
    first: usize,
}

#[derive(Clone, Default)]
pub(super) struct LaneIndex(BoxTree<Steps>);

impl LaneIndex {
    pub fn insert(&mut self, slot: u32, group: &LaneGroup) {
        for (steps, bounds) in boxes(slot, group) {
            self.0.insert(steps, bounds);
        }
    }

    pub fn remove(&mut self, slot: u32, group: &LaneGroup) {
        for (steps, bounds) in boxes(slot, group) {
            self.0.remove(steps, bounds);
        }
    }

    /// Leaves alone the boxes that are the same in both groups, as most of a long road's are when one junction moves.
    pub fn replace(&mut self, slot: u32, old: &LaneGroup, new: &LaneGroup) {
        let old = boxes(slot, old);
        let new = boxes(slot, new);
        let has = |boxes: &[(Steps, Bounds)], steps: Steps, bounds: Bounds| {
            boxes.binary_search_by_key(&steps, |&(steps, _)| steps).is_ok_and(|index| boxes[index] == (steps, bounds))
        };
        for &(steps, bounds) in &old {
            if !has(&new, steps, bounds) {
                self.0.remove(steps, bounds);
            }
        }
        for &(steps, bounds) in &new {
            if !has(&old, steps, bounds) {
                self.0.insert(steps, bounds);
            }
        }
    }
}

/// In order of their lanes and steps.
fn boxes(slot: u32, group: &LaneGroup) -> Vec<(Steps, Bounds)> {
    let mut boxes = Vec::with_capacity(group.lanes.len());
    for (index, lane) in group.lanes.iter().enumerate() {
        let points = &lane.line.points;
        for first in (0..points.len().max(2) - 1).step_by(STEPS_IN_A_BOX) {
            let mut bounds = Bounds::EMPTY;
            for point in points[first..].iter().take(STEPS_IN_A_BOX + 1) {
                bounds = bounds.union(Bounds::around(point.as_vec3a(), point.as_vec3a(), BOX_MARGIN));
            }
            boxes.push((Steps { lane: LaneId::new(slot, index), first }, bounds));
        }
    }
    boxes
}

impl Lanes {
    pub(crate) fn nearest_lane(&self, point: DVec3) -> Option<LaneId> {
        Some(self.spots_near(point, None).first()?.spot.lane)
    }

    /// The places on roads that are within reach of a point. A winding lane may have several.
    pub(crate) fn spots_within(&self, point: DVec3, reach: f64) -> Vec<Spot> {
        self.chosen_spots_within(point, reach, |_| true)
    }

    fn chosen_spots_within(&self, point: DVec3, reach: f64, is_chosen: impl Fn(LaneId) -> bool) -> Vec<Spot> {
        let mut spots = Vec::new();
        if point.length() < MAX_DISTANCE {
            self.index.0.search(point, &mut |Steps { lane, first }| {
                if is_chosen(lane) && !self[lane].is_track() {
                    let line = &self[lane].line;
                    let steps = first..(first + STEPS_IN_A_BOX).min(line.points.len() - 1);
                    let (gap, distance) = line.nearest(steps, point);
                    if gap < reach {
                        spots.push(Spot { lane, distance });
                    }
                }
                reach
            });
        }
        spots
    }

    /// The lanes of roads that come within reach of a line, and some that come almost as near.
    pub(crate) fn roads_near(&self, line: &Polyline, reach: f64) -> Vec<LaneId> {
        let (whole, steps) = (Interval::new(0.0, line.length()), (line.length() / (2.0 * reach)).ceil().max(1.0));
        let points = (0..steps as u32).map(|step| line.at(whole.after_steps(f64::from(step) + 0.5, steps)));
        let radius = reach + 0.5 * line.length() / steps;
        let mut lanes = BTreeSet::new();
        for point in points {
            let new = self.chosen_spots_within(point, radius, |lane| !lanes.contains(&lane));
            lanes.extend(new.iter().map(|spot| spot.lane));
        }
        lanes.into_iter().collect()
    }

    /// The place near a position whose lane best runs the way of a heading.
    pub(crate) fn snap(&self, position: DVec3, heading: DVec3, on_track: bool) -> Option<Spot> {
        let misfit =
            |NearSpot { spot, gap }: &NearSpot| gap - self[spot.lane].line.direction(spot.distance).dot(heading);
        let spots = self.spots_near(position, Some(on_track));
        Some(spots.into_iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?.spot)
    }

    /// The nearest place on a lane, then those on other lanes that are about as near. With `on_track`, only tracks or
    /// only roads count.
    pub(crate) fn spots_near(&self, point: DVec3, on_track: Option<bool>) -> Vec<NearSpot> {
        let mut found = Vec::new();
        let mut least_gap = f64::INFINITY;
        if point.length() < MAX_DISTANCE {
            self.index.0.search(point, &mut |Steps { lane, first }| {
                if on_track.is_none_or(|wanted| wanted == self[lane].is_track()) {
                    let line = &self[lane].line;
                    let steps = first..(first + STEPS_IN_A_BOX).min(line.points.len() - 1);
                    let (gap, distance) = line.nearest(steps, point);
                    found.push(NearSpot { spot: Spot { lane, distance }, gap });
                    least_gap = least_gap.min(gap);
                }
                least_gap + AS_NEAR
            });
        }
        found.retain(|near| near.gap <= least_gap + AS_NEAR);
        // Ties go by the lanes' numbers and then by distance, so that earlier edits cannot show through the slots.
        let rank = |near: &NearSpot| (&self.groups[near.spot.lane.slot].group.key, near.spot.lane.index());
        found.sort_by(|a, b| {
            rank(a).cmp(&rank(b)).then(a.gap.total_cmp(&b.gap)).then(a.spot.distance.total_cmp(&b.spot.distance))
        });
        found.dedup_by_key(|near| near.spot.lane);
        found.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        found
    }
}
