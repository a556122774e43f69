//! The lanes of a road: those of each link between two junctions, and a U-turn at each dead end.

use std::f64::consts::PI;

use glam::DVec3;
use splineworks_path::{End, Interval, Polyline, Taper};
use splineworks_roads::flat::eased;
use splineworks_roads::{Conflict, Link, Road};

use super::group::{GroupKey, Lane, LaneGroup, Port};

/// A U-turn takes at most this fraction of its link, so that there is room for one at each end.
const MAX_U_TURN_FRACTION: f64 = 0.45;
/// The fraction of its room that a U-turn may use, which keeps it off the very end of the road.
const U_TURN_DEPTH: f64 = 0.8;
const U_TURN_STEPS: u32 = 16;

/// Metres. A taper keeps this far from the ends of its link.
const LEAST_PIECE: f64 = 2.0;

/// The lanes of one direction at one place: for each, its number in the road, and its index in the group.
type Front = Vec<(usize, usize)>;

/// The first and the last lanes of one direction of a link.
struct Fronts([Front; 2]);

impl LaneGroup {
    pub fn of_road(road: &Road, gaps: &[Interval], keeps_left: bool) -> Self {
        let mut group = Self::empty(GroupKey::Road { place: road.place(), key: road.key });
        let tapers = road.tapers();
        for link in road.links(gaps) {
            group.add_link(road, link, &tapers, keeps_left);
        }
        group
    }

    fn add_link(&mut self, road: &Road, Link { mut range, mouths }: Link, tapers: &[Taper], keeps_left: bool) {
        let is_ring = road.is_loop && mouths == [None; 2];
        let is_two_way = |end: End| !road.lane_counts(road.hidden_lanes(range.at(end))).contains(&0);
        let has_u_turn = End::BOTH.map(|end| mouths[end].is_none() && !is_ring && is_two_way(end));
        let (length, masks) =
            (range.length(), End::BOTH.map(|end| road.hidden_lanes(mouths[end].unwrap_or(range.at(end)))));
        for end in End::BOTH.into_iter().filter(|&end| has_u_turn[end]) {
            let room = road.section(range.at(end)).half_width().min(MAX_U_TURN_FRACTION * length);
            *range.at_mut(end) -= end.outward() * room;
        }
        let pieces = pieces(range, masks, tapers);

        // By the end that they set out from.
        let ways = End::BOTH.map(|from| self.add_direction(road, &pieces, from == End::Start, keeps_left));
        for (from, Fronts(fronts)) in End::BOTH.into_iter().zip(&ways) {
            for (front, mouth) in fronts.iter().zip([mouths[from], mouths[from.opposite()]]) {
                let ports = front
                    .iter()
                    .filter_map(|&(lane, index)| Some((Port::Mouth { distance_bits: mouth?.to_bits(), lane }, index)));
                self.ports.extend(ports);
            }
            if is_ring {
                self.join(&fronts[End::End], &fronts[End::Start]);
            }
        }
        for end in [End::End, End::Start].into_iter().filter(|&end| has_u_turn[end]) {
            let room = end.outward() * (road.range.at(end) - range.at(end)).abs();
            let leaving = &ways[end].0[End::Start];
            for (place, &(from_lane, arriving)) in ways[end.opposite()].0[End::End].iter().enumerate() {
                let Some(&(to_lane, next)) = leaving.get(place).or(leaving.last()) else { continue };
                let index = self.lanes.len();
                self.lanes[arriving].runs_on_to.push(index);
                self.lanes.push(Lane {
                    line: u_turn(road, range.at(end), room, [from_lane, to_lane]),
                    runs_on_to: vec![next],
                    siblings: index..index + 1,
                    ..Lane::default()
                });
            }
        }
    }

    /// In a taper, a lane that opens sets out from its neighbour, and one that closes gives way and ends in it.
    fn add_direction(&mut self, road: &Road, pieces: &[Taper], forward: bool, keeps_left: bool) -> Fronts {
        let mut fronts: Option<[Front; 2]> = None;
        for step in 0..pieces.len() {
            let Taper { mut range, mut hidden } = pieces[if forward { step } else { pieces.len() - 1 - step }];
            if !forward {
                (range, hidden) = (Interval::new(range.end, range.start), [hidden[1], hidden[0]]);
            }
            let open = hidden.map(|hidden| road.lanes_going(forward, hidden, keeps_left));
            let lanes = road.lanes_going(forward, hidden[0] & hidden[1], keeps_left);
            let first = self.lanes.len();
            let ends_of = |lane: usize| {
                open.each_ref()
                    .map(|open| open.iter().copied().min_by_key(|other| other.abs_diff(lane)).unwrap_or(lane))
            };
            for (index, &lane) in (first..).zip(&lanes) {
                let [from, to] = ends_of(lane);
                let across = |distance: f64| {
                    let fraction = eased((distance - range.start) / (range.end - range.start));
                    Interval::new(road.across(from, distance), road.across(to, distance)).lerp(fraction)
                };
                let sharing = |end: End| {
                    (first..)
                        .zip(&lanes)
                        .filter(move |&(other, &its)| other != index && ends_of(its)[end] == [from, to][end])
                };
                let line =
                    Polyline::new(if from == to { road.line(range, across) } else { finely(road, range, across) });
                let conflict = |(other, _)| Conflict { other, yields: lane != to };
                let speed_limit = road.lane_row(keeps_left).0[lane].speed_limit;
                self.lanes.push(Lane {
                    speed_limit: (speed_limit > 0.0).then_some(speed_limit),
                    siblings: if open[0] == open[1] { first..first + lanes.len() } else { index..index + 1 },
                    conflicts: sharing(End::End).map(conflict).collect(),
                    line,
                    ..Lane::default()
                });
            }
            let [entry, exit] =
                End::BOTH.map(|end| lanes.iter().map(|&lane| ends_of(lane)[end]).zip(first..).collect::<Front>());
            fronts = Some(match fronts {
                Some([start, behind]) => {
                    self.join(&behind, &entry);
                    [start, exit]
                }
                None => [entry, exit],
            });
        }
        Fronts(fronts.unwrap_or_default())
    }

    fn join(&mut self, behind: &Front, ahead: &Front) {
        for &(lane, index) in behind {
            self.lanes[index]
                .runs_on_to
                .extend(ahead.iter().filter(|&&(other, _)| other == lane).map(|&(_, next)| next));
        }
    }
}

/// A link in lengths that either keep their lanes or taper. The first and the last keep those that the link has at its ends, so
/// that a junction meets one lane at each port.
fn pieces(range: Interval, masks: [u32; 2], tapers: &[Taper]) -> Vec<Taper> {
    let inner = range.grown(-LEAST_PIECE.min(0.25 * range.length()));
    let later = &tapers[tapers.partition_point(|taper| taper.range.middle() < range.start)..];
    let mut changes: Vec<Taper> = Vec::new();
    for taper in later.iter().take_while(|taper| taper.range.middle() <= range.end) {
        let hidden = [changes.last().map_or(masks[0], |last| last.hidden[1]), taper.hidden[1]];
        if taper.range.overlaps(inner) {
            changes.push(Taper { range: taper.range.intersection(inner), hidden });
        }
    }
    match changes.last_mut() {
        Some(last) => last.hidden[1] = masks[1],
        None if masks[0] != masks[1] => changes.push(Taper { range: inner, hidden: masks }),
        None => {}
    }
    let (mut pieces, mut start) = (Vec::new(), range.start);
    for change in changes {
        pieces
            .extend([Taper { range: Interval::new(start, change.range.start), hidden: [change.hidden[0]; 2] }, change]);
        start = change.range.end;
    }
    pieces.push(Taper { range: Interval::new(start, range.end), hidden: [masks[1]; 2] });
    pieces
}

/// As `Road::line`, in even steps, for a line that crosses the road.
fn finely(road: &Road, range: Interval, across: impl Fn(f64) -> f64) -> Vec<DVec3> {
    let distances = (0..=U_TURN_STEPS).map(|step| range.after_steps(step.into(), U_TURN_STEPS.into()));
    distances.map(|distance| road.point(distance, across(distance))).collect()
}

/// Half an ellipse from one lane to another. It starts at a distance, and turns within `room` of that.
fn u_turn(road: &Road, distance: f64, room: f64, lanes: [usize; 2]) -> Polyline {
    let [from, to] = lanes.map(|lane| road.across(lane, distance));
    let radius = (to - from).abs() * road.section(distance).half_width();
    let depth = radius.min(U_TURN_DEPTH * room.abs()).copysign(room);
    let point = |step: u32| {
        let (sin, cos) = (PI * f64::from(step) / f64::from(U_TURN_STEPS)).sin_cos();
        road.point(distance + depth * sin, from.midpoint(to) + 0.5 * (from - to) * cos)
    };
    Polyline::new((0..=U_TURN_STEPS).map(point))
}
