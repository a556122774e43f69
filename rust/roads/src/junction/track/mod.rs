//! The track in a junction: its centre lines, and the toes at which trains pass from one to another.

mod rails;
mod sleepers;

use std::sync::Arc;

use glam::{DVec2, DVec3};
pub use rails::Blade;

use super::{Approach, Contact, Made, Part, Touch};
use crate::flat::{self, at_height, on_map};
use crate::road::{Road, RoadKey};
use splineworks_path::{End, Interval, Side, step_at};

/// The longest step of a centre line.
const STEP: f64 = 1.0;
/// Ends that are this near to each other share a toe.
const SAME_TOE: f64 = 1.5;
/// The cosine of 30 degrees. Track that ends on other track at a wider angle is not joined to it.
const ALONG: f64 = 0.866;
/// The length over which an end is bent to lie along what it joins, and at which branches are told apart.
const EASING: f64 = 25.0;
/// The sine of 3 degrees. Tracks that cross at less only lie on each other.
const LEAST_CROSSING: f64 = 0.05;

/// A turnout's name: a track that ends at it, and which end.
pub type SwitchKey = (RoadKey, bool);

/// One way for a turnout to lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lie {
    pub switch: SwitchKey,
    /// The track that trains take, and whether along it.
    pub(crate) branch: (RoadKey, bool),
}

/// A place on a centre line, at the height of its path.
#[derive(Clone, Copy)]
pub struct Station {
    pub distance: f64,
    pub centre: DVec3,
    pub right: DVec3,
}

pub struct Course {
    pub road: Arc<Road>,
    /// At least two.
    pub stations: Vec<Station>,
}

/// A course as it leaves a toe.
#[derive(Clone, Copy)]
pub struct Leg {
    pub course: usize,
    pub distance: f64,
    pub forward: bool,
    /// Its track ends here.
    pub is_end: bool,
}

/// A train can pass from any leg on one side to any on the other.
pub struct Toe {
    pub position: DVec3,
    /// Each from left to right, looking away from the toe. Neither is empty.
    pub sides: [Vec<Leg>; 2],
}

#[derive(Default)]
pub struct Trackwork {
    pub courses: Vec<Course>,
    pub toes: Vec<Toe>,
    /// Some track ends on another at too wide an angle.
    pub is_skew: bool,
}

/// Where a line beside one course crosses a line beside another.
struct Crossing {
    /// The distance on each course.
    ours: f64,
    theirs: f64,
    /// Of the angle from the one to the other.
    sine: f64,
}

impl Course {
    fn new(Part { road, extent, .. }: &Part) -> Self {
        let count = (extent.length() / STEP).ceil().max(1.0);
        let station = |step: u32| {
            let section = road.section(extent.after_steps(step.into(), count));
            let right = (section.edges[Side::Right] - section.edges[Side::Left]).normalize_or(DVec3::X);
            Station { distance: section.distance, centre: section.middle - DVec3::Y * road.lift(), right }
        };
        Self { road: road.clone(), stations: (0..=count as u32).map(station).collect() }
    }

    pub fn range(&self) -> Interval {
        Interval::from_fn(|end| self.stations[end.index_in(&self.stations)].distance)
    }

    pub fn at(&self, distance: f64) -> Station {
        let (step, fraction) = step_at(&self.stations, |station| station.distance, distance);
        let [from, to] = step.map(|station| self.stations[station]);
        Station { distance, centre: from.centre.lerp(to.centre, fraction), right: from.right.lerp(to.right, fraction) }
    }

    /// The steps of a line that is some way to its right, with the distances of their ends.
    fn steps(&self, aside: f64) -> impl Iterator<Item = (flat::LineSegment, Interval)> + Clone {
        let step = move |ends: &[Station; 2]| {
            (ends.map(|it| on_map(it.centre + it.right * aside)), Interval::from_fn(|end| ends[end].distance))
        };
        self.stations.array_windows().map(step)
    }

    /// Where a line that is `aside` to its right crosses one that is `other_aside` to the right of another.
    fn crossings(&self, aside: f64, other: &Self, other_aside: f64) -> Vec<Crossing> {
        let mut found: Vec<Crossing> = Vec::new();
        for ours in self.steps(aside) {
            for theirs in other.steps(other_aside).filter(|it| it.0[0].distance_squared(ours.0[0]) < 9.0 * STEP * STEP)
            {
                let Some(fractions) = flat::crossing(ours.0, theirs.0) else { continue };
                let sine = flat::heading(ours.0).perp_dot(flat::heading(theirs.0));
                let crossing =
                    Crossing { ours: ours.1.lerp(fractions.first), theirs: theirs.1.lerp(fractions.second), sine };
                let is_new = found.last().is_none_or(|last| crossing.ours - last.ours > STEP);
                found.extend((is_new && sine.abs() > LEAST_CROSSING).then_some(crossing));
            }
        }
        found
    }

    /// Bends it from one end, so that it leaves a place in a direction.
    fn ease(&mut self, leg: Leg, place: DVec3, outward: DVec2) {
        let tip = self.at(leg.distance);
        let (length, way) = (self.range().length().clamp(1e-3, EASING), if leg.forward { 1.0 } else { -1.0 });
        let turn = at_height(outward - on_map(tip.right).perp().normalize_or_zero() * way, 0.0);
        for station in &mut self.stations {
            let along = ((station.distance - leg.distance).abs() / length).min(1.0);
            let (rest, slope) = (1.0 - along, (1.0 - along) * (1.0 - 3.0 * along));
            station.centre += rest * rest * ((place - tip.centre) * (1.0 + 2.0 * along) + turn * length * along);
            station.right = (station.right + turn.cross(DVec3::Y) * way * slope).normalize_or(station.right);
        }
    }
}

impl Trackwork {
    pub fn new(parts: &[Part], contacts: &[Arc<Contact>]) -> Self {
        let courses = parts.iter().filter(|part| part.road.is_track()).map(Course::new).collect();
        let (mut work, mut groups) =
            (Self { courses, ..Self::default() }, Vec::<(DVec3, Vec<Leg>, Option<Leg>)>::new());
        for contact in contacts.iter().filter(|contact| contact.touch == Touch::Meeting) {
            let [Some(first), Some(second)] = contact.approaches.map(|approach| work.leg_of(approach)) else {
                continue;
            };
            if !first.is_end && !second.is_end {
                continue;
            }
            let known = groups.iter().position(|group| group.0.distance(contact.centre) < SAME_TOE);
            groups.extend(known.is_none().then(|| (contact.centre, Vec::new(), None)));
            let last = groups.len() - 1;
            let (_, ends, host) = &mut groups[known.unwrap_or(last)];
            for leg in [first, second] {
                let is_known = ends.iter().any(|end| (end.course, end.forward) == (leg.course, leg.forward));
                ends.extend((leg.is_end && !is_known).then_some(leg));
                *host = host.or(Some(leg).filter(|leg| !leg.is_end));
            }
        }
        groups.into_iter().for_each(|(_, ends, host)| work.add_toe(ends, host));
        work
    }

    /// None unless it is track.
    fn leg_of(&self, approach: Approach) -> Option<Leg> {
        self.courses.iter().enumerate().filter(|(_, course)| course.road.key == approach.road).find_map(
            |(index, course)| {
                let range = course.range();
                let middle = range.middle();
                let distance = middle + course.road.between(middle, approach.distance);
                let leg = Leg {
                    course: index,
                    distance: approach.end.map_or(distance, |end| range.at(end)),
                    forward: approach.end != Some(End::End),
                    is_end: approach.end.is_some(),
                };
                range.grown(0.5).contains(distance).then_some(leg)
            },
        )
    }

    pub fn road_of(&self, leg: &Leg) -> &Road {
        &self.courses[leg.course].road
    }

    /// The way that a leg heads, some way along it.
    pub fn heading(&self, leg: Leg, along: f64) -> DVec2 {
        on_map(self.along(leg, along).right).perp().normalize_or(DVec2::Y) * if leg.forward { 1.0 } else { -1.0 }
    }

    /// Its `right` is its course's.
    pub fn along(&self, leg: Leg, along: f64) -> Station {
        self.courses[leg.course].at(leg.distance + if leg.forward { along } else { -along })
    }

    /// How far a leg runs in the junction.
    pub fn room(&self, leg: Leg) -> f64 {
        (self.courses[leg.course].range().at(End::ahead(leg.forward)) - leg.distance).abs()
    }

    /// From its toe to a place far enough along it to tell it from others.
    pub fn chord(&self, leg: Leg) -> DVec2 {
        let beyond = (EASING - self.room(leg)).max(0.0);
        let far = on_map(self.along(leg, EASING).centre) + self.heading(leg, EASING) * beyond;
        flat::heading([on_map(self.along(leg, 0.0).centre), far])
    }

    fn add_toe(&mut self, mut legs: Vec<Leg>, host: Option<Leg>) {
        // With no host, the end that most others run on from keeps its line.
        let followers = |own: &&Leg| {
            legs.iter().filter(|leg| self.heading(**leg, 0.0).dot(self.heading(**own, 0.0)) < -ALONG).count()
        };
        let Some(anchor) = host.or_else(|| legs.iter().max_by_key(followers).copied()) else { return };
        let (position, axis) = (self.along(anchor, 0.0).centre, self.heading(anchor, 0.0));
        legs.extend(host.into_iter().flat_map(|host| [true, false].map(|forward| Leg { forward, ..host })));
        let on_side = |way: f64| {
            legs.iter().copied().filter(|&leg| way * self.heading(leg, 0.0).dot(axis) > ALONG).collect::<Vec<_>>()
        };
        let mut sides = [1.0, -1.0].map(on_side);
        self.is_skew |= sides[0].len() + sides[1].len() < legs.len();
        if sides[1].is_empty() || sides.iter().flatten().all(|leg| !leg.is_end) {
            return;
        }
        for (side, outward) in sides.iter_mut().zip([axis, -axis]) {
            side.iter().filter(|leg| leg.is_end).for_each(|&leg| self.courses[leg.course].ease(leg, position, outward));
            side.sort_by(|&a, &b| self.chord(a).perp_dot(outward).total_cmp(&self.chord(b).perp_dot(outward)));
        }
        self.toes.push(Toe { position, sides });
    }

    /// For each leg of a side, how the turnout lies for it. Empty unless there is a choice.
    pub fn lies(&self, side: &[Leg]) -> Vec<Lie> {
        let branch = |leg: &Leg| (self.courses[leg.course].road.key, leg.forward);
        let switch = side.iter().filter(|leg| leg.is_end && side.len() > 1).map(branch).min();
        side.iter().filter_map(|leg| Some(Lie { switch: switch?, branch: branch(leg) })).collect()
    }

    /// The leg that a turnout lies for until it is set: the track that runs through, or else the straightest.
    pub fn usual(&self, side: &[Leg]) -> usize {
        let merit = |leg: Leg| self.chord(leg).dot(self.heading(leg, 0.0)) - f64::from(u8::from(leg.is_end));
        (0..side.len()).max_by(|&a, &b| merit(side[a]).total_cmp(&merit(side[b]))).unwrap_or(0)
    }

    /// Where two tracks cross, with the four legs there.
    pub fn diamonds(&self) -> Vec<(DVec3, [Leg; 4])> {
        let mut diamonds = Vec::new();
        for courses in (0..self.courses.len()).flat_map(|second| (0..second).map(move |first| [first, second])) {
            for crossing in self.courses[courses[0]].crossings(0.0, &self.courses[courses[1]], 0.0) {
                let distances = [crossing.ours, crossing.theirs];
                let leg = |leg: usize| Leg {
                    course: courses[leg / 2],
                    distance: distances[leg / 2],
                    forward: leg.is_multiple_of(2),
                    is_end: false,
                };
                let legs: [Leg; 4] = std::array::from_fn(leg);
                diamonds.extend(
                    legs.iter().all(|&leg| self.room(leg) > SAME_TOE).then(|| (self.along(legs[0], 0.0).centre, legs)),
                );
            }
        }
        diamonds
    }

    pub(super) fn add_to(&self, made: &mut Made) {
        self.add_rails(made);
        self.add_sleepers(made);
    }
}
