//! The lanes of a road: those of each link between two junctions, and a U-turn at each dead end.

use std::f64::consts::PI;

use splineworks_path::{End, Interval, Polyline};
use splineworks_roads::Road;

use super::group::{GroupKey, Lane, LaneGroup, Port};

/// A U-turn takes at most this fraction of its link, so that there is room for one at each end.
const MAX_U_TURN_FRACTION: f64 = 0.45;
/// The fraction of its room that a U-turn may use, which keeps it off the very end of the road.
const U_TURN_DEPTH: f64 = 0.8;
const U_TURN_STEPS: u32 = 16;

/// A part of a road that junctions leave.
struct Link {
    range: Interval,
    /// At each end that has a junction, the mouth's distance as that junction knows it. On a loop it may be a lap off.
    mouths: [Option<f64>; 2],
}

impl LaneGroup {
    pub fn of_road(road: &Road, gaps: &[Interval], keeps_left: bool) -> Self {
        let mut group = Self::empty(GroupKey::Road { place: road.place(), key: road.key });
        // The lanes of each direction, by the end that they set out from.
        let directions = End::BOTH.map(|from| road.lanes_going(from == End::Start, keeps_left));
        for link in links(road, gaps) {
            group.add_link(road, link, &directions);
        }
        group
    }

    fn add_link(&mut self, road: &Road, Link { mut range, mouths }: Link, directions: &[Vec<usize>; 2]) {
        let is_ring = road.is_loop && mouths == [None; 2];
        let is_two_way = directions.iter().all(|lanes| !lanes.is_empty());
        let has_u_turn = End::BOTH.map(|end| mouths[end].is_none() && !is_ring && is_two_way);
        let length = range.length();
        for end in End::BOTH {
            if has_u_turn[end] {
                let room = road.section(range.at(end)).half_width().min(MAX_U_TURN_FRACTION * length);
                *range.at_mut(end) -= end.outward() * room;
            }
        }

        let first = [self.lanes.len(), self.lanes.len() + directions[End::Start].len()];
        for from in End::BOTH {
            let travelled = Interval::new(range.at(from), range.at(from.opposite()));
            for (index, &lane) in (first[from]..).zip(&directions[from]) {
                for mouth in mouths.into_iter().flatten() {
                    self.ports.insert(Port::Mouth { distance_bits: mouth.to_bits(), lane }, index);
                }
                self.lanes.push(Lane {
                    line: Polyline::new(road.line(travelled, road.across(lane))),
                    runs_on_to: is_ring.then_some(index),
                    siblings: first[from]..first[from] + directions[from].len(),
                    ..Lane::default()
                });
            }
        }

        for end in [End::End, End::Start] {
            if !has_u_turn[end] {
                continue;
            }
            let room = end.outward() * (road.range.at(end) - range.at(end)).abs();
            for (arriving, &from_lane) in directions[end.opposite()].iter().enumerate() {
                let leaving = arriving.min(directions[end].len() - 1);
                let index = self.lanes.len();
                self.lanes[first[end.opposite()] + arriving].runs_on_to = Some(index);
                self.lanes.push(Lane {
                    line: u_turn(road, range.at(end), room, [from_lane, directions[end][leaving]]),
                    runs_on_to: Some(first[end] + leaving),
                    siblings: index..index + 1,
                    ..Lane::default()
                });
            }
        }
    }
}

fn links(road: &Road, gaps: &[Interval]) -> Vec<Link> {
    let mut links = Vec::new();
    if !road.is_loop || gaps.is_empty() {
        for range in road.range.without(gaps) {
            let mouths = End::BOTH.map(|end| (range.at(end) != road.range.at(end)).then_some(range.at(end)));
            links.push(Link { range, mouths });
        }
        return links;
    }
    for (index, gap) in gaps.iter().enumerate() {
        let from = gap.end;
        let to = gaps[(index + 1) % gaps.len()].start;
        let lap = if index + 1 == gaps.len() { road.length() } else { 0.0 };
        if from.is_finite() {
            let start = road.wrap(from);
            links.push(Link { range: Interval::new(start, start + to + lap - from), mouths: [Some(from), Some(to)] });
        }
    }
    links
}

/// Half an ellipse from one lane to another. It starts at a distance, and turns within `room` of that.
fn u_turn(road: &Road, distance: f64, room: f64, lanes: [usize; 2]) -> Polyline {
    let [from, to] = lanes.map(|lane| road.across(lane));
    let radius = (to - from).abs() * road.section(distance).half_width();
    let depth = radius.min(U_TURN_DEPTH * room.abs()).copysign(room);
    let point = |step: u32| {
        let (sin, cos) = (PI * f64::from(step) / f64::from(U_TURN_STEPS)).sin_cos();
        road.point(distance + depth * sin, from.midpoint(to) + 0.5 * (from - to) * cos)
    };
    Polyline::new((0..=U_TURN_STEPS).map(point))
}
