//! The shortest legal drive between two places.

use glam::DVec3;
use pathfinding::prelude::astar;
use splineworks_path::{Interval, Line};
use splineworks_roads::flat::eased;

use crate::lanes::{LaneId, Lanes, NearSpot};

/// The length of road that a change of lane takes where there is that much, and the least that it can do with.
const USUAL_CHANGE: f64 = 30.0;
const LEAST_CHANGE: f64 = 4.0;

/// A part of a drive. It starts beside `lane` if `joined` is another lane, and moves over.
#[derive(Clone, Copy, Debug)]
pub(super) struct RouteLeg {
    pub lane: LaneId,
    pub joined: LaneId,
    /// Distances on `lane`.
    pub range: Interval,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Start,
    /// At the end of a lane, having come onto its road by another. The flag says that the drive started there.
    Through([LaneId; 2], bool),
    Arrived([LaneId; 2], bool),
}

impl Lanes {
    /// By rail if `from` is nearest to track. None if there is no way.
    pub fn route(&self, from: DVec3, to: DVec3) -> Option<Line> {
        let legs = self.legs(&self.spots_near(from, Some(self[self.nearest_lane(from)?].is_track())), to)?;
        let points = legs.iter().flat_map(|leg| {
            let over = if leg.lane == leg.joined { leg.range.start } else { leg.range.start + leg.changing() };
            let steps = (over - leg.range.start).ceil() as u32;
            let changing = (0..steps).map(move |step| self.position(leg, leg.range.start + f64::from(step)));
            changing.chain(self[leg.lane].line.between(Interval::new(over, leg.range.end)))
        });
        Some(Line::new(points))
    }

    pub(super) fn whole(&self, lane: LaneId) -> RouteLeg {
        RouteLeg { lane, joined: lane, range: Interval::new(0.0, self[lane].line.length()) }
    }

    /// The distance on one lane that is beside a distance on its sibling.
    pub(super) fn beside(&self, distance: f64, [from, to]: [LaneId; 2]) -> f64 {
        distance * self[to].line.length() / self[from].line.length().max(1e-9)
    }

    pub(super) fn position(&self, leg: &RouteLeg, distance: f64) -> DVec3 {
        let own = self[leg.lane].line.at(distance);
        if leg.lane == leg.joined {
            return own;
        }
        let old = self[leg.joined].line.at(self.beside(distance, [leg.lane, leg.joined]));
        old.lerp(own, eased((distance - leg.range.start) / leg.changing()))
    }

    /// `starts` are with their gaps, which count as length.
    pub(super) fn legs(&self, starts: &[NearSpot], to: DVec3) -> Option<Vec<RouteLeg>> {
        let goals = self.spots_near(to, Some(self[starts.first()?.spot.lane].is_track()));
        let find = |spots: &[NearSpot], lane: LaneId| spots.iter().copied().find(|spot| spot.spot.lane == lane);
        let leg = |node: Node| {
            let (Node::Through([joined, lane], is_first) | Node::Arrived([joined, lane], is_first)) = node else {
                return None;
            };
            let (before, start) =
                if is_first { find(starts, joined).map(|it| (it.gap, it.spot.distance))? } else { (0.0, 0.0) };
            let (after, end) = match node {
                Node::Arrived(..) => find(&goals, lane).map(|goal| (goal.gap, goal.spot.distance))?,
                _ => (0.0, self[lane].line.length()),
            };
            let (start, changes) = (self.beside(start, [joined, lane]), joined.index().abs_diff(lane.index()) as f64);
            let cost = before + after + end - start + 3.0 * changes;
            (end - start >= changes * LEAST_CHANGE - 1e-6)
                .then_some((RouteLeg { lane, joined, range: Interval::new(start, end.max(start)) }, cost))
        };
        let onward = |&node: &Node| {
            let joined: Vec<LaneId> = match node {
                Node::Start => starts.iter().map(|start| start.spot.lane).collect(),
                Node::Through([_, lane], _) => self.successors(lane).to_vec(),
                Node::Arrived(..) => Vec::new(),
            };
            let lanes = joined
                .into_iter()
                .flat_map(|joined| self[joined].siblings.clone().map(move |lane| [joined, joined.with_index(lane)]));
            let nodes = lanes
                .flat_map(move |lanes| [Node::Through, Node::Arrived].map(|kind| kind(lanes, node == Node::Start)));
            nodes.filter_map(|node| Some((node, (100.0 * leg(node)?.1).ceil() as u64)))
        };
        let slack = goals.last()?.gap;
        let at_least = |node: &Node| match *node {
            Node::Through([_, lane], _) => (100.0 * (self[lane].line.at(f64::MAX).distance(to) - slack)) as u64,
            _ => 0,
        };
        let (nodes, _) = astar(&Node::Start, onward, at_least, |node| matches!(node, Node::Arrived(..)))?;
        Some(nodes.into_iter().filter_map(leg).map(|leg| leg.0).collect())
    }
}

impl RouteLeg {
    /// The length over which it moves across from the lane that it joined.
    pub fn changing(&self) -> f64 {
        self.range.length().clamp(1e-6, USUAL_CHANGE)
    }
}
