//! The lanes of a railway: one each way, from each toe or end to the next.

use glam::DVec3;
use splineworks_path::{End, Interval, Polyline};
use splineworks_roads::{Road, TrackLeg, Trackwork};

use super::group::{Branch, GroupKey, Lane, LaneGroup, Port};

/// A cross-section within this many metres of a junction's own centre line is left out, as a repeat of its end.
const LAID_MARGIN: f64 = 0.01;

impl Port {
    pub fn of_leg(road: &Road, leg: &TrackLeg) -> Self {
        Self::Toe { distance_bits: road.wrap(leg.distance).to_bits(), forward: leg.forward }
    }
}

#[derive(Clone, Copy)]
struct TrackPoint {
    distance: f64,
    position: DVec3,
}

/// What its junctions make of one track.
#[derive(Default)]
struct Layout {
    /// The distances of its toes.
    cuts: Vec<f64>,
    /// Where it starts and ends, if that is at a toe.
    ends: [Option<f64>; 2],
    /// The ranges of distance in which junctions lay it, bent to meet other track.
    laid: Vec<Interval>,
    laid_points: Vec<TrackPoint>,
}

impl Layout {
    fn new(road: &Road, trackworks: &[&Trackwork]) -> Self {
        let mut layout = Self::default();
        for trackwork in trackworks {
            for line in trackwork.centre_lines.iter().filter(|line| line.road.key == road.key) {
                layout.laid.push(line.range());
                for station in &line.stations {
                    let distance = road.wrap(station.distance);
                    layout.laid_points.push(TrackPoint { distance, position: station.centre });
                }
            }
            for leg in trackwork.toes.iter().flat_map(|toe| &toe.sides).flatten() {
                if trackwork.road_of(leg).key != road.key {
                    continue;
                }
                layout.cuts.push(road.wrap(leg.distance));
                if leg.is_end {
                    layout.ends[End::ahead(leg.forward).opposite()].get_or_insert(leg.distance);
                }
            }
        }
        layout
    }

    /// It is measured by the track's own distances. A loop's runs for several laps, so that a lane can pass the seam.
    fn centre_line(&self, road: &Road) -> Polyline {
        let is_laid = |distance: f64| {
            let holds =
                |range: &Interval| road.between(range.middle(), distance).abs() <= 0.5 * range.length() + LAID_MARGIN;
            self.laid.iter().any(holds)
        };
        let mut points = self.laid_points.clone();
        for distance in road.stations(road.range).filter(|&distance| !is_laid(distance)) {
            points.push(TrackPoint { distance, position: road.point(distance, 0.5) - DVec3::Y * road.lift() });
        }
        points.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let laps: &[f64] = if road.is_loop { &[-1.0, 0.0, 1.0, 2.0] } else { &[0.0] };
        let mut line = Polyline::default();
        for lap in laps {
            line.distances.extend(points.iter().map(|point| point.distance + lap * road.length()));
            line.points.extend(points.iter().map(|point| point.position));
        }
        line
    }
}

impl LaneGroup {
    /// `trackworks` are those of the junctions that the track is in, from north to south.
    pub fn of_track(road: &Road, trackworks: &[&Trackwork]) -> Self {
        let layout = Layout::new(road, trackworks);
        let centre_line = layout.centre_line(road);
        let mut cuts = layout.cuts;
        if !road.is_loop {
            let range = Interval::from_fn(|end| layout.ends[end].unwrap_or(road.range.at(end)));
            cuts.retain(|&cut| range.contains_half_open(cut));
            cuts.extend(range.ends());
        }
        let is_ring = cuts.is_empty();
        if is_ring {
            cuts.push(0.0);
        }
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();

        let mut group = Self::empty(GroupKey::Track { place: road.place(), key: road.key });
        for &[from, to] in cuts.array_windows() {
            group.add_run(centre_line.between(Interval::new(from, to)).collect(), [from, to], is_ring);
        }
        if road.is_loop {
            let [from, to] = [cuts[cuts.len() - 1], cuts[0]];
            group.add_run(centre_line.between(Interval::new(from, to + road.length())).collect(), [from, to], is_ring);
        }
        for trackwork in trackworks {
            group.mark_branches(road, trackwork);
        }
        group
    }

    /// Adds the two lanes between two cuts.
    fn add_run(&mut self, mut points: Vec<DVec3>, cuts: [f64; 2], is_ring: bool) {
        let indices = [self.lanes.len(), self.lanes.len() + 1];
        for from in End::BOTH {
            let index = indices[from];
            self.ports.insert(Port::Toe { distance_bits: cuts[from].to_bits(), forward: from == End::Start }, index);
            self.lanes.push(Lane {
                line: Polyline::new(points.iter().copied()),
                runs_on_to: Vec::from_iter(is_ring.then_some(index)),
                siblings: index..index + 1,
                reverse: Some(indices[from.opposite()]),
                ..Lane::default()
            });
            points.reverse();
        }
    }

    fn mark_branches(&mut self, road: &Road, trackwork: &Trackwork) {
        for side in trackwork.toes.iter().flat_map(|toe| &toe.sides) {
            for (number, (leg, lie)) in side.iter().zip(trackwork.lies(side)).enumerate() {
                if trackwork.road_of(leg).key == road.key
                    && let Some(&index) = self.ports.get(&Port::of_leg(road, leg))
                {
                    self.lanes[index].branch = Some(Branch { lie, is_usual: number == trackwork.usual(side) });
                }
            }
        }
    }
}
