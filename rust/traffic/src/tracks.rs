//! The lanes of a railway: one each way, from each toe or end to the next.

use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_path::{End, Interval, Line};
use splineworks_roads::{Leg, Road, RoadKey, RoadNetwork, Trackwork};

use crate::lanes::{Lane, Lanes};

/// A track where it leaves a toe: the bits of the distance, and whether forward.
type Port = (RoadKey, u64, bool);

fn port(work: &Trackwork, leg: &Leg) -> Port {
    let road = &work.courses[leg.course].road;
    (road.key, road.wrap(leg.distance).to_bits(), leg.forward)
}

/// What junctions make of one track.
#[derive(Default)]
struct Changes {
    cuts: Vec<f64>,
    /// Where it starts and ends, if that is at a toe.
    ends: [Option<f64>; 2],
    /// The ranges of distances that they lay, and the points there.
    ranges: Vec<Interval>,
    points: Vec<(f64, DVec3)>,
}

impl Lanes {
    pub(super) fn add_tracks(&mut self, road_network: &RoadNetwork) {
        let (junctions, mut changes) = (road_network.junctions().0, FxHashMap::<RoadKey, Changes>::default());
        let works = || junctions.iter().map(|(_, junction)| junction.trackwork());
        for work in works() {
            for course in &work.courses {
                let (own, road) = (changes.entry(course.road.key).or_default(), &course.road);
                own.ranges.push(course.range());
                own.points.extend(course.stations.iter().map(|station| (road.wrap(station.distance), station.centre)));
            }
            for leg in work.toes.iter().flat_map(|toe| &toe.sides).flatten() {
                let road = &work.courses[leg.course].road;
                let own = changes.entry(road.key).or_default();
                own.cuts.push(road.wrap(leg.distance));
                let behind = End::ahead(leg.forward).opposite();
                own.ends[behind] = own.ends[behind].or(leg.is_end.then_some(leg.distance));
            }
        }
        let mut leaving = FxHashMap::<Port, usize>::default();
        for (road, _) in road_network.roads().into_iter().filter(|(road, _)| road.is_track()) {
            self.add_track(road, changes.remove(&road.key).unwrap_or_default(), &mut leaving);
        }
        for (work, toe) in works().flat_map(|work| work.toes.iter().map(move |toe| (work, toe))) {
            let lane_of = |leg: &Leg| leaving.get(&port(work, leg)).copied();
            for (own, others) in [(0, 1), (1, 0)].map(|(own, other)| (&toe.sides[own], &toe.sides[other])) {
                for (number, (leg, lie)) in own.iter().zip(work.lies(own)).enumerate() {
                    lane_of(leg)
                        .into_iter()
                        .for_each(|lane| self.all[lane].lie = Some((lie, number == work.usual(own))));
                }
                for arriving in
                    own.iter().filter_map(lane_of).filter_map(|lane| self.all[lane].reverse).collect::<Vec<_>>()
                {
                    self.all[arriving].next = others.iter().filter_map(lane_of).collect();
                }
            }
        }
    }

    fn add_track(
        &mut self,
        road: &Road,
        Changes { mut cuts, ends, ranges, mut points }: Changes,
        leaving: &mut FxHashMap<Port, usize>,
    ) {
        let is_laid = |distance: f64| {
            ranges.iter().any(|range| road.between(range.middle(), distance).abs() <= 0.5 * range.length() + 0.01)
        };
        let free = road.stations(road.range).filter(|&distance| !is_laid(distance));
        points.extend(free.map(|distance| (distance, road.point(distance, 0.5) - DVec3::Y * road.lift())));
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        if road.is_loop {
            points = [-1.0, 0.0, 1.0, 2.0]
                .iter()
                .flat_map(|lap| points.iter().map(move |it| (it.0 + lap * road.length(), it.1)))
                .collect();
        } else {
            let range = Interval::from_fn(|end| ends[end].unwrap_or(road.range.at(end)));
            cuts.retain(|&cut| range.contains_half_open(cut));
            cuts.extend(range.ends());
        }
        let is_ring = cuts.is_empty();
        cuts.extend(is_ring.then_some(0.0));
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let whole =
            Line { distances: points.iter().map(|it| it.0).collect(), points: points.iter().map(|it| it.1).collect() };
        let round = road.is_loop.then(|| ([cuts[cuts.len() - 1], cuts[0]], road.length()));
        for ([from, to], lap) in cuts.array_windows().map(|&run| (run, 0.0)).chain(round) {
            let (first, mut points) =
                (self.all.len(), whole.between(Interval::new(from, to + lap)).collect::<Vec<_>>());
            for (lane, reverse, start) in [(first, first + 1, from), (first + 1, first, to)] {
                leaving.insert((road.key, start.to_bits(), lane == first), lane);
                let (line, next) = (Line::new(points.iter().copied()), is_ring.then_some(lane).into_iter().collect());
                self.all.push(Lane { line, next, siblings: lane..lane + 1, reverse: Some(reverse), ..Lane::default() });
                points.reverse();
            }
        }
    }
}
