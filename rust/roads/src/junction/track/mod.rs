//! The track in a junction: its centre lines, and the toes at which trains pass from one to another.
//!
//! A turnout is a set of points. Its toe is where the branches part, its blades are the rails that swing, and its frog is
//! where two rails cross. A diamond is where two tracks cross without joining.

mod rails;
mod sleepers;

use std::sync::Arc;

use glam::{DVec2, DVec3};
pub use rails::Blade;
use splineworks_path::{End, Interval, Side, step_at};

use super::{Approach, Contact, JunctionMesh, Touch, TrimmedRoad};
use crate::flat::{self, LineSegment, at_height, on_map};
use crate::road::{Road, RoadKey};

/// The longest step of a centre line, in metres.
const STEP: f64 = 1.0;
/// Ends that are within this many metres of each other share a toe.
const SAME_TOE: f64 = 1.5;
/// The cosine of 30 degrees. Track that ends on other track at a wider angle is not joined to it.
const ALONG_COS: f64 = 0.866;
/// The metres over which an end is bent to lie along what it joins, and at which branches are told apart.
const EASING: f64 = 25.0;
/// The sine of 3 degrees. Tracks that cross at less only lie on each other.
const LEAST_CROSSING_SIN: f64 = 0.05;
/// Steps whose starts are further apart than three steps cannot cross. In square metres.
const NEAR_STEPS_SQUARED: f64 = 9.0 * STEP * STEP;
/// Even a track of no length is eased over this many metres, which keeps the fractions finite.
const LEAST_EASING: f64 = 1e-3;
/// A meeting within this many metres of a centre line's range is on that line.
const RANGE_MARGIN: f64 = 0.5;

/// A track, and a way along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DirectedTrack {
    road: RoadKey,
    forward: bool,
}

/// One way for a turnout to lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwitchPosition {
    /// A turnout is named after a track that starts from it, so that its setting outlasts edits.
    pub switch: DirectedTrack,
    /// The way that trains take.
    pub(crate) branch: DirectedTrack,
}

/// A place on a centre line, at the height of its path.
#[derive(Clone, Copy)]
pub struct TrackStation {
    pub distance: f64,
    pub centre: DVec3,
    pub right: DVec3,
}

/// That of one part of a track.
pub struct CentreLine {
    pub road: Arc<Road>,
    /// At least two.
    pub stations: Vec<TrackStation>,
}

/// A centre line as it leaves a toe.
#[derive(Clone, Copy)]
pub struct TrackLeg {
    /// Its index among the centre lines.
    pub line: usize,
    pub distance: f64,
    pub forward: bool,
    /// Its track ends here.
    pub is_end: bool,
}

/// A train can pass from any leg on one side to any on the other.
pub struct Toe {
    pub position: DVec3,
    /// Each from left to right, looking away from the toe. Neither is empty.
    pub sides: [Vec<TrackLeg>; 2],
}

#[derive(Default)]
pub struct Trackwork {
    pub centre_lines: Vec<CentreLine>,
    pub toes: Vec<Toe>,
    /// Some track ends on another at too wide an angle.
    pub is_skew: bool,
}

/// Where two tracks cross.
pub struct Diamond {
    pub position: DVec3,
    pub legs: [TrackLeg; 4],
}

/// The meetings at one place, which may make a toe.
struct ToeSite {
    centre: DVec3,
    ends: Vec<TrackLeg>,
    /// A track that runs through.
    host: Option<TrackLeg>,
}

/// One step of a line that runs beside a centre line.
struct OffsetStep {
    segment: LineSegment,
    distances: Interval,
}

/// Where a line beside one centre line crosses a line beside another.
struct Crossing {
    /// The distance on each centre line.
    ours: f64,
    theirs: f64,
    /// Of the angle from the one to the other.
    sine: f64,
}

impl CentreLine {
    fn new(TrimmedRoad { road, extent, .. }: &TrimmedRoad) -> Self {
        let count = (extent.length() / STEP).ceil().max(1.0);
        let station = |step: u32| {
            let section = road.section(extent.after_steps(step.into(), count));
            let right = (section.edges[Side::Right] - section.edges[Side::Left]).normalize_or(DVec3::X);
            TrackStation { distance: section.distance, centre: section.middle - DVec3::Y * road.lift(), right }
        };
        Self { road: road.clone(), stations: (0..=count as u32).map(station).collect() }
    }

    pub fn range(&self) -> Interval {
        Interval::from_fn(|end| self.stations[end.index_in(&self.stations)].distance)
    }

    pub fn at(&self, distance: f64) -> TrackStation {
        let (step, fraction) = step_at(&self.stations, |station| station.distance, distance);
        let [from, to] = step.map(|station| self.stations[station]);
        TrackStation {
            distance,
            centre: from.centre.lerp(to.centre, fraction),
            right: from.right.lerp(to.right, fraction),
        }
    }

    /// The steps of a line that is `aside` to its right.
    fn steps(&self, aside: f64) -> impl Iterator<Item = OffsetStep> {
        self.stations.array_windows().map(move |ends: &[TrackStation; 2]| OffsetStep {
            segment: ends.map(|station| on_map(station.centre + station.right * aside)),
            distances: Interval::from_fn(|end| ends[end].distance),
        })
    }

    /// Where a line that is `aside` to its right crosses one that is `other_aside` to the right of another.
    fn crossings(&self, aside: f64, other: &Self, other_aside: f64) -> Vec<Crossing> {
        let mut found: Vec<Crossing> = Vec::new();
        for ours in self.steps(aside) {
            for theirs in other.steps(other_aside) {
                if theirs.segment[0].distance_squared(ours.segment[0]) < NEAR_STEPS_SQUARED
                    && let Some(fractions) = flat::crossing(ours.segment, theirs.segment)
                {
                    let crossing = Crossing {
                        ours: ours.distances.lerp(fractions.first),
                        theirs: theirs.distances.lerp(fractions.second),
                        sine: flat::heading(ours.segment).perp_dot(flat::heading(theirs.segment)),
                    };
                    // One at the end of a step is found again at the start of the next.
                    let is_new = found.last().is_none_or(|last| crossing.ours - last.ours > STEP);
                    if is_new && crossing.sine.abs() > LEAST_CROSSING_SIN {
                        found.push(crossing);
                    }
                }
            }
        }
        found
    }

    /// Bends it from one end, so that it leaves a place in a direction. The change fades as a cubic Hermite curve.
    fn ease(&mut self, leg: TrackLeg, place: DVec3, outward: DVec2) {
        let tip = self.at(leg.distance);
        let length = self.range().length().clamp(LEAST_EASING, EASING);
        let sign = End::ahead(leg.forward).outward();
        let turn = at_height(outward - on_map(tip.right).perp().normalize_or_zero() * sign, 0.0);
        for station in &mut self.stations {
            let along = ((station.distance - leg.distance).abs() / length).min(1.0);
            let rest = 1.0 - along;
            let slope = rest * (1.0 - 3.0 * along);
            station.centre += rest * rest * ((place - tip.centre) * (1.0 + 2.0 * along) + turn * length * along);
            station.right = (station.right + turn.cross(DVec3::Y) * sign * slope).normalize_or(station.right);
        }
    }
}

impl Trackwork {
    pub fn new(parts: &[TrimmedRoad], contacts: &[Arc<Contact>]) -> Self {
        let centre_lines = parts.iter().filter(|part| part.road.is_track()).map(CentreLine::new).collect();
        let mut trackwork = Self { centre_lines, ..Self::default() };
        for site in trackwork.toe_sites(contacts) {
            trackwork.add_toe(site);
        }
        trackwork
    }

    fn toe_sites(&self, contacts: &[Arc<Contact>]) -> Vec<ToeSite> {
        let mut sites: Vec<ToeSite> = Vec::new();
        for contact in contacts.iter().filter(|contact| contact.touch == Touch::Meeting) {
            let [Some(first), Some(second)] = contact.approaches.map(|approach| self.leg_of(approach)) else {
                continue;
            };
            if !first.is_end && !second.is_end {
                continue;
            }
            let index =
                sites.iter().position(|site| site.centre.distance(contact.centre) < SAME_TOE).unwrap_or(sites.len());
            if index == sites.len() {
                sites.push(ToeSite { centre: contact.centre, ends: Vec::new(), host: None });
            }
            let site = &mut sites[index];
            for leg in [first, second] {
                if !leg.is_end {
                    site.host.get_or_insert(leg);
                } else if !site.ends.iter().any(|end| end.line == leg.line && end.forward == leg.forward) {
                    site.ends.push(leg);
                }
            }
        }
        sites
    }

    /// None unless the approach is on track.
    fn leg_of(&self, approach: Approach) -> Option<TrackLeg> {
        for (index, line) in self.centre_lines.iter().enumerate().filter(|(_, line)| line.road.key == approach.road) {
            let range = line.range();
            let distance = range.middle() + line.road.between(range.middle(), approach.distance);
            if range.grown(RANGE_MARGIN).contains(distance) {
                return Some(TrackLeg {
                    line: index,
                    distance: approach.end.map_or(distance, |end| range.at(end)),
                    forward: approach.end != Some(End::End),
                    is_end: approach.end.is_some(),
                });
            }
        }
        None
    }

    pub fn road_of(&self, leg: &TrackLeg) -> &Road {
        &self.centre_lines[leg.line].road
    }

    /// The way that a leg heads, some way along it.
    pub fn heading(&self, leg: TrackLeg, along: f64) -> DVec2 {
        on_map(self.along(leg, along).right).perp().normalize_or(DVec2::Y) * if leg.forward { 1.0 } else { -1.0 }
    }

    /// The place some way along a leg. Its `right` is the centre line's, whichever way the leg runs.
    pub fn along(&self, leg: TrackLeg, along: f64) -> TrackStation {
        self.centre_lines[leg.line].at(leg.distance + if leg.forward { along } else { -along })
    }

    /// How far a leg runs in the junction.
    pub fn room(&self, leg: TrackLeg) -> f64 {
        (self.centre_lines[leg.line].range().at(End::ahead(leg.forward)) - leg.distance).abs()
    }

    /// The direction from its toe to a place far enough along it to tell it from others.
    pub fn chord(&self, leg: TrackLeg) -> DVec2 {
        let beyond = (EASING - self.room(leg)).max(0.0);
        let far = on_map(self.along(leg, EASING).centre) + self.heading(leg, EASING) * beyond;
        flat::heading([on_map(self.along(leg, 0.0).centre), far])
    }

    fn add_toe(&mut self, ToeSite { ends: mut legs, host, .. }: ToeSite) {
        // With no host, the end that most others run on from keeps its line.
        let followers = |own: &&TrackLeg| {
            legs.iter().filter(|leg| self.heading(**leg, 0.0).dot(self.heading(**own, 0.0)) < -ALONG_COS).count()
        };
        let Some(anchor) = host.or_else(|| legs.iter().max_by_key(followers).copied()) else { return };
        let position = self.along(anchor, 0.0).centre;
        let axis = self.heading(anchor, 0.0);
        if let Some(host) = host {
            legs.extend([true, false].map(|forward| TrackLeg { forward, ..host }));
        }
        let on_side = |sign: f64| -> Vec<TrackLeg> {
            legs.iter().copied().filter(|&leg| sign * self.heading(leg, 0.0).dot(axis) > ALONG_COS).collect()
        };
        let mut sides = [1.0, -1.0].map(on_side);
        self.is_skew |= sides[0].len() + sides[1].len() < legs.len();
        if sides[1].is_empty() || sides.iter().flatten().all(|leg| !leg.is_end) {
            return;
        }
        for (side, outward) in sides.iter_mut().zip([axis, -axis]) {
            for &leg in side.iter().filter(|leg| leg.is_end) {
                self.centre_lines[leg.line].ease(leg, position, outward);
            }
            side.sort_by(|&a, &b| self.chord(a).perp_dot(outward).total_cmp(&self.chord(b).perp_dot(outward)));
        }
        self.toes.push(Toe { position, sides });
    }

    /// For each leg of a side, how the turnout lies for it. Empty unless there is a choice.
    pub fn lies(&self, side: &[TrackLeg]) -> Vec<SwitchPosition> {
        if side.len() < 2 {
            return Vec::new();
        }
        let branch = |leg: &TrackLeg| DirectedTrack { road: self.road_of(leg).key, forward: leg.forward };
        let Some(switch) = side.iter().filter(|leg| leg.is_end).map(branch).min() else { return Vec::new() };
        side.iter().map(|leg| SwitchPosition { switch, branch: branch(leg) }).collect()
    }

    /// The leg that a turnout lies for until it is set: the track that runs through, or else the straightest.
    pub fn usual(&self, side: &[TrackLeg]) -> usize {
        let merit = |leg: TrackLeg| self.chord(leg).dot(self.heading(leg, 0.0)) - f64::from(u8::from(leg.is_end));
        (0..side.len()).max_by(|&a, &b| merit(side[a]).total_cmp(&merit(side[b]))).unwrap_or(0)
    }

    pub fn diamonds(&self) -> Vec<Diamond> {
        let mut diamonds = Vec::new();
        for second in 0..self.centre_lines.len() {
            for first in 0..second {
                for Crossing { ours, theirs, .. } in
                    self.centre_lines[first].crossings(0.0, &self.centre_lines[second], 0.0)
                {
                    let leg = |line, distance, forward| TrackLeg { line, distance, forward, is_end: false };
                    let legs = [
                        leg(first, ours, true),
                        leg(first, ours, false),
                        leg(second, theirs, true),
                        leg(second, theirs, false),
                    ];
                    // A crossing at the very end of a track is a toe.
                    if legs.iter().all(|&leg| self.room(leg) > SAME_TOE) {
                        diamonds.push(Diamond { position: self.along(legs[0], 0.0).centre, legs });
                    }
                }
            }
        }
        diamonds
    }

    pub(super) fn add_to(&self, made: &mut JunctionMesh) {
        self.add_rails(made);
        self.add_sleepers(made);
    }
}
