//! The graph of lanes. They are numbered from zero, in an order that depends only on where the roads are.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use splineworks_path::{Bounds, Bvh, End, Interval, Line};
use splineworks_roads::{Conflict, Lie, Road, RoadKey, RoadNetwork};

const STEPS_IN_A_BOX: usize = 16;
/// Lanes that are no more than this much further than the nearest are as good a place to start or stop.
const AS_NEAR: f64 = 0.75;

#[derive(Default)]
pub(super) struct Lane {
    pub line: Line,
    pub next: Vec<usize>,
    /// With itself, the lanes that run beside it in the same direction.
    pub siblings: Range<usize>,
    /// Those that start where it does. The numbers of both are the graph's.
    pub forks: Vec<usize>,
    pub conflicts: Vec<Conflict>,
    /// The middle of the level crossing that it goes over.
    pub crossing: Option<DVec3>,
    /// On track, the lane that runs the other way.
    pub reverse: Option<usize>,
    /// How the turnout that it starts from must lie, and whether it does so until it is set.
    pub lie: Option<(Lie, bool)>,
}

/// A distance along a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spot {
    pub lane: usize,
    pub distance: f64,
}

/// A road's lane at a mouth: the bits of the mouth's distance, and the lane's number from the left.
type Port = (RoadKey, u64, usize);

#[derive(Default)]
pub struct Lanes {
    pub(super) all: Vec<Lane>,
    /// Each box's lane and first step.
    boxes: Vec<(usize, usize)>,
    index: Option<Bvh>,
}

impl Lanes {
    pub fn new(road_network: &RoadNetwork) -> Self {
        let (mut lanes, mut ports) = (Self::default(), FxHashMap::<Port, usize>::default());
        for (road, openings) in road_network.roads() {
            for (range, mouths) in links(road, openings) {
                lanes.add_link(road, range, mouths, road_network.keeps_left(), &mut ports);
            }
        }
        lanes.add_tracks(road_network);
        for (_, junction) in &road_network.junctions().0 {
            let first = lanes.all.len();
            for (index, turn) in (first..).zip(junction.turns()) {
                let [from, to] = turn.ends.map(|(arm, lane)| {
                    let arm = &junction.arms[arm];
                    ports.get(&(arm.road.key, arm.section.distance.to_bits(), lane)).copied()
                });
                from.into_iter().for_each(|from| lanes.all[from].next.push(index));
                let forks = (first..)
                    .zip(junction.turns())
                    .filter(|other| other.1.ends[End::Start] == turn.ends[End::Start] && other.0 != index);
                lanes.all.push(Lane {
                    line: turn.line.clone(),
                    next: to.into_iter().collect(),
                    siblings: index..index + 1,
                    forks: forks.map(|other| other.0).collect(),
                    conflicts: turn.conflicts.iter().map(|&it| Conflict { other: first + it.other, ..it }).collect(),
                    crossing: junction.is_level_crossing().then_some(junction.centre),
                    ..Lane::default()
                });
            }
        }
        let starts = |(index, lane): (usize, &Lane)| {
            (0..lane.line.points.len().max(2) - 1).step_by(STEPS_IN_A_BOX).map(move |it| (index, it))
        };
        lanes.boxes = lanes.all.iter().enumerate().flat_map(starts).collect();
        let bounds = |&(lane, first): &(usize, usize)| {
            let points =
                lanes.all[lane].line.points[first..].iter().take(STEPS_IN_A_BOX + 1).map(|point| point.as_vec3a());
            points.fold(Bounds::EMPTY, |all, point| all.union(Bounds::around(point, point, 0.1)))
        };
        lanes.index = (!lanes.boxes.is_empty()).then(|| Bvh::new(lanes.boxes.iter().map(bounds)));
        lanes
    }

    /// Adds the lanes between two junctions or ends.
    fn add_link(
        &mut self,
        road: &Road,
        mut range: Interval,
        mouths: [Option<f64>; 2],
        keeps_left: bool,
        ports: &mut FxHashMap<Port, usize>,
    ) {
        // Each way is known by the end that it sets out from.
        let ways = End::BOTH.map(|from| road.lanes_going(from == End::Start, keeps_left));
        let is_ring = road.is_loop && mouths == [None; 2];
        let turns_back =
            End::BOTH.map(|end| mouths[end].is_none() && !is_ring && ways.iter().all(|way| !way.is_empty()));
        let length = range.length();
        for end in End::BOTH.into_iter().filter(|&end| turns_back[end]) {
            let room = road.section(range.at(end)).half_width().min(0.45 * length);
            *range.at_mut(end) -= end.outward() * room;
        }
        let first = [self.all.len(), self.all.len() + ways[End::Start].len()];
        for (way, lanes) in End::BOTH.into_iter().zip(&ways) {
            for (index, &lane) in (first[way]..).zip(lanes) {
                ports.extend(mouths.iter().flatten().map(|mouth| ((road.key, mouth.to_bits(), lane), index)));
                self.all.push(Lane {
                    line: Line::new(
                        road.line(Interval::new(range.at(way), range.at(way.opposite())), road.across(lane)),
                    ),
                    next: is_ring.then_some(index).into_iter().collect(),
                    siblings: first[way]..first[way] + lanes.len(),
                    ..Lane::default()
                });
            }
        }
        for end in [End::End, End::Start].into_iter().filter(|&end| turns_back[end]) {
            let (arriving, leaving) = (end.opposite(), end);
            let room = (road.range.at(end) - range.at(end)).abs();
            for lane in 0..ways[arriving].len() {
                let [from, to] = [first[arriving] + lane, first[leaving] + lane.min(ways[leaving].len() - 1)];
                let index = self.all.len();
                let line = hairpin(
                    road,
                    range.at(end),
                    end.outward() * room,
                    [ways[arriving][lane], ways[leaving][to - first[leaving]]],
                );
                self.all[from].next.push(index);
                self.all.push(Lane { line, next: vec![to], siblings: index..index + 1, ..Lane::default() });
            }
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn is_track(&self, lane: usize) -> bool {
        self.all[lane].reverse.is_some()
    }

    pub fn line(&self, lane: usize) -> &Line {
        &self.all[lane].line
    }

    pub fn next(&self, lane: usize) -> &[usize] {
        &self.all[lane].next
    }

    /// The lanes that cross or join this one, and go first.
    pub fn yields_to(&self, lane: usize) -> impl Iterator<Item = usize> {
        self.all[lane].conflicts.iter().filter(|conflict| conflict.yields).map(|conflict| conflict.other)
    }

    /// Lines that show every lane, with arrowheads along it.
    pub fn arrows(&self) -> Vec<[Vec3; 2]> {
        const APART: f64 = 12.0;
        let mut lines = Vec::new();
        for Lane { line, .. } in &self.all {
            lines.extend(line.points.array_windows().copied());
            let count = (line.length() / APART).ceil().min(100.0);
            for distance in (0..count as u32).map(|head| line.length() * (f64::from(head) + 0.75) / count) {
                let (tip, ahead) = (line.at(distance), line.direction(distance));
                lines.extend([-0.35, 0.35].map(|side| [tip, tip - 0.8 * ahead + side * ahead.cross(DVec3::Y)]));
            }
        }
        lines.into_iter().map(|line: [DVec3; 2]| line.map(|end| end.as_vec3())).collect()
    }

    pub fn nearest(&self, point: DVec3) -> Option<usize> {
        self.spots_near(point, None).first().map(|near| near.1.lane)
    }

    /// The place near a position whose lane best runs the way of a heading.
    pub(super) fn seat(&self, position: DVec3, heading: DVec3, on_track: bool) -> Option<Spot> {
        let misfit = |(gap, spot): &(f64, Spot)| gap - self.line(spot.lane).direction(spot.distance).dot(heading);
        Some(self.spots_near(position, Some(on_track)).into_iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?.1)
    }

    /// The nearest place on a lane, then those on other lanes that are about as near. Each with its gap.
    pub(super) fn spots_near(&self, point: DVec3, on_track: Option<bool>) -> Vec<(f64, Spot)> {
        let (mut found, mut least) = (Vec::new(), f64::INFINITY);
        if let Some(index) = self.index.as_ref().filter(|_| point.length() < 1e9) {
            index.search(point, f64::INFINITY, &mut |item| {
                let ((lane, first), line) = (self.boxes[item], self.line(self.boxes[item].0));
                if on_track.is_some_and(|wanted| wanted != self.is_track(lane)) {
                    return least + AS_NEAR;
                }
                let (gap, distance) = line.nearest(first..(first + STEPS_IN_A_BOX).min(line.points.len() - 1), point);
                found.push((gap, Spot { lane, distance }));
                least = least.min(gap);
                least + AS_NEAR
            });
        }
        found.retain(|near| near.0 <= least + AS_NEAR);
        found.sort_by(|a, b| a.1.lane.cmp(&b.1.lane).then(a.0.total_cmp(&b.0)));
        found.dedup_by_key(|near| near.1.lane);
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }
}

/// The ranges of a road that junctions leave, with the mouth at each end as its junction knows it.
fn links(road: &Road, openings: &[Interval]) -> Vec<(Interval, [Option<f64>; 2])> {
    if !road.is_loop || openings.is_empty() {
        let mouths = |range: Interval| End::BOTH.map(|end| Some(range.at(end)).filter(|&at| at != road.range.at(end)));
        return road.range.without(openings).map(|range| (range, mouths(range))).collect();
    }
    let link = |index: usize| {
        let [from, to] = [openings[index].end, openings[(index + 1) % openings.len()].start];
        let lap = if index + 1 == openings.len() { road.length() } else { 0.0 };
        from.is_finite()
            .then(|| (Interval::new(road.wrap(from), road.wrap(from) + to + lap - from), [Some(from), Some(to)]))
    };
    (0..openings.len()).filter_map(link).collect()
}

/// Half an ellipse from one lane to another. It starts at a distance, and turns within `room` of that.
fn hairpin(road: &Road, distance: f64, room: f64, lanes: [usize; 2]) -> Line {
    const STEPS: u32 = 16;
    let [from, to] = lanes.map(|lane| road.across(lane));
    let depth = ((to - from).abs() * road.section(distance).half_width()).min(0.8 * room.abs()).copysign(room);
    let point = |step: u32| {
        let (sin, cos) = (std::f64::consts::PI * f64::from(step) / f64::from(STEPS)).sin_cos();
        road.point(distance + depth * sin, from.midpoint(to) + 0.5 * (from - to) * cos)
    };
    Line::new((0..=STEPS).map(point))
}
