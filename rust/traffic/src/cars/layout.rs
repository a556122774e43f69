//! Finds where lanes clash, by sweeping a car along each. The bays are what is left.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use splineworks_path::{Interval, Polyline};
use splineworks_roads::flat::on_map;

use super::courses::{Bay, Clash, CourseId, Courses};
use super::driving::BRAKING;
use crate::lanes::{LaneId, Lanes};
use crate::parameters::LEAST_WHEELBASE;

/// Half the length and half the width of a car of 4 by 1.7 m, with a margin.
const HALF_CAR: DVec2 = DVec2::new(2.05, 0.95);
/// Metres. Lanes that differ by more in height pass over each other.
const HEADROOM: f64 = 2.5;
/// The metres of lane that one footprint stands for, and the cosine of the most that a car turns in those.
const STEPS: Interval = Interval::new(0.06, 2.0);
const STEP_COS: f64 = 0.9982;
/// A lane gets only so many steps under this many metres. One that is upright, or jagged all along, would have nothing else.
const MAX_SHORT_STEPS: usize = 2_000;
const SHORT_STEP: f64 = 0.4;
/// Metres. No two footprints that are further apart can touch.
pub(super) const CLASH_REACH: f64 = 6.5;
/// A long lane is searched in this many parts, each against only the footprints that are near it.
const FAN_OUT: usize = 16;
/// What one lane may spend on finding its clashes. Only a tangle that no car could drive needs more.
const SPARE_COMPARISONS: usize = 3_000_000;
const COMPARISONS_PER_FOOTPRINT: usize = 200;
/// Metres. Cars that are this near along one drive are kept apart by following each other. Bays are no nearer, so that the
/// first car in one never keeps the last out of the one before.
pub(super) const CAR_SPACING: f64 = 6.5;
/// Metres. A car comes this far into its bay, so that it is surely out of the passage.
pub(super) const BAY_MARGIN: f64 = 0.3;
/// Sideways, in metres a second each second.
const CORNERING: f64 = 4.5;
/// The metres between the points from which a bend is measured.
const BEND_SPAN: f64 = 2.5;
/// In radians a metre. Nobody slows for a gentler bend.
const LEAST_CURVATURE: f64 = 5e-4;

/// The rectangle that a car covers while its middle is in a range of a lane.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    range: Interval,
    centre: DVec3,
    heading: DVec2,
}

/// A distance at which the square of the speed is limited, for the bend there or for those beyond it.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub distance: f64,
    pub squared_speed: f64,
}

impl Footprint {
    /// By the separating axis theorem.
    fn touches(&self, other: &Self) -> bool {
        let apart = on_map(other.centre - self.centre);
        let reach = |print: &Self, axis: DVec2| {
            (HALF_CAR.x + 0.5 * print.range.length()) * print.heading.dot(axis).abs()
                + HALF_CAR.y * print.heading.perp_dot(axis).abs()
        };
        let axes = [self.heading.perp(), other.heading.perp(), self.heading, other.heading];
        (other.centre.y - self.centre.y).abs() < HEADROOM
            && axes.into_iter().all(|axis| apart.dot(axis).abs() < reach(self, axis) + reach(other, axis))
    }
}

fn footprints(line: &Polyline) -> Arc<[Footprint]> {
    let heading = |at: f64| {
        let [rear, front] = [-0.5, 0.5].map(|side| line.extended(at + side * LEAST_WHEELBASE));
        on_map(front - rear).normalize_or(DVec2::Y)
    };
    let (mut all, mut from, mut short_ones) = (Vec::new(), 0.0, 0);
    while all.is_empty() || from < line.length() {
        let (first, mut step) = (heading(from), STEPS.end);
        let least = if short_ones < MAX_SHORT_STEPS { STEPS.start } else { STEPS.end };
        while step > least && [0.5, 1.0].iter().any(|part| first.dot(heading(from + part * step)) < STEP_COS) {
            step *= 0.5;
        }
        let range = Interval::new(from, line.length().min(from + step));
        all.push(Footprint { range, centre: line.at(range.middle()), heading: heading(range.middle()) });
        from += step;
        short_ones += usize::from(step < SHORT_STEP);
    }
    all.into()
}

fn bends(line: &Polyline, footprints: &[Footprint]) -> Vec<Bend> {
    let mut bends: Vec<Bend> = Vec::new();
    for Footprint { range, centre, .. } in footprints.iter().rev() {
        let distance = range.middle();
        let [before, after] = [-BEND_SPAN, BEND_SPAN].map(|by| line.extended(distance + by));
        let curvature = on_map(before + after - 2.0 * centre).length() / (BEND_SPAN * BEND_SPAN);
        let for_later =
            bends.last().map_or(f64::INFINITY, |next| next.squared_speed + 2.0 * BRAKING * (next.distance - distance));
        if curvature > LEAST_CURVATURE && CORNERING / curvature < for_later {
            bends.push(Bend { distance, squared_speed: CORNERING / curvature });
        }
    }
    bends.reverse();
    bends
}

/// The metres from the end of one lane to the start of another, if that is under `CAR_SPACING`.
fn way_between(lanes: &Lanes, from: LaneId, to: LaneId) -> Option<f64> {
    let within = |&lane: &LaneId| {
        lanes.successors(lane).iter().map(move |&next| (next, if next == to { 0.0 } else { lanes.node(next).length }))
    };
    let mut open: Vec<(LaneId, f64)> = within(&from).collect();
    let (mut seen, mut least) = (Vec::new(), None::<f64>);
    while let Some((lane, metres)) = open.pop() {
        if lane == to {
            least = Some(least.map_or(metres, |least| least.min(metres)));
        } else if metres < CAR_SPACING && !seen.contains(&lane) {
            seen.push(lane);
            open.extend(within(&lane).map(|(next, length)| (next, metres + length)));
        }
    }
    least
}

impl Courses {
    pub fn laid_out(&mut self, lane: LaneId) -> CourseId {
        let course = self.id_of(lane);
        if !self[course].is_laid_out {
            self.lay_out(course);
        }
        course
    }

    fn footprints(&mut self, course: CourseId) -> Arc<[Footprint]> {
        let known = self[course].footprints.clone().unwrap_or_else(|| footprints(self.line(course)));
        self[course].footprints.insert(known).clone()
    }

    fn lay_out(&mut self, course: CourseId) {
        let (lanes, lane, own) = (self.lanes.clone(), self[course].lane, self.footprints(course));
        let (line, mut search, mut is_entered) = (&lanes[lane].line, ClashSearch::new(&own), false);
        for other in lanes.roads_near(line, CLASH_REACH) {
            let [after, before] = [way_between(&lanes, lane, other), way_between(&lanes, other, lane)];
            let lengths = [lane, other].map(|lane| lanes.node(lane).length);
            let follows = |ours: f64, theirs: f64| {
                (other == lane && (ours - theirs).abs() < CAR_SPACING)
                    || after.is_some_and(|between| lengths[0] - ours + between + theirs < CAR_SPACING)
                    || before.is_some_and(|between| lengths[1] - theirs + between + ours < CAR_SPACING)
            };
            is_entered |= before.is_some();
            let other = self.id_of(other);
            search.compare(&own, &self.footprints(other), other, &follows);
        }
        let clashes = search.clashes;
        let margin = |is_joined: bool| if is_joined { 0.5 * CAR_SPACING } else { 0.0 };
        let room = Interval::new(margin(is_entered), line.length() - margin(!lanes.successors(lane).is_empty()));
        let mut bays: Vec<Bay> = Vec::new();
        if !lanes[lane].is_turn() && room.has_length() {
            for free in room.without(&Interval::merged(clashes.iter().map(|clash| clash.own).collect())) {
                let start = bays.last().map_or(free.start, |last| free.start.max(last.range.end + CAR_SPACING));
                if free.end - start >= BAY_MARGIN {
                    bays.push(Bay { range: Interval::new(start, free.end), queue: Vec::new(), next_in: None });
                }
            }
        }
        let course = &mut self[course];
        (course.clashes, course.bays, course.bends, course.is_laid_out) = (clashes, bays, bends(line, &own), true);
    }
}

/// The footprints whose centres are within `reach` of a place. As in sphere tracing, it skips as far along the lane as
/// the last one was out of reach.
fn near(mut rest: &[Footprint], place: DVec3, reach: f64) -> impl Iterator<Item = &Footprint> {
    std::iter::from_fn(move || {
        while let [print, later @ ..] = rest {
            let gap = place.distance(print.centre) - reach;
            if gap <= 0.0 {
                rest = later;
                return Some(print);
            }
            rest = &later[later.partition_point(|next| next.range.middle() < print.range.middle() + gap)..];
        }
        None
    })
}

/// The clashes of one lane: one for each unbroken run of its footprints that touch another lane's.
struct ClashSearch {
    clashes: Vec<Clash>,
    /// Once these are spent, footprints that are near each other count as touching, and cars there take turns.
    comparisons_left: usize,
}

impl ClashSearch {
    fn new(own: &[Footprint]) -> Self {
        Self { clashes: Vec::new(), comparisons_left: SPARE_COMPARISONS + COMPARISONS_PER_FOOTPRINT * own.len() }
    }

    fn compare(
        &mut self,
        own: &[Footprint],
        others: &[Footprint],
        other: CourseId,
        follows: &impl Fn(f64, f64) -> bool,
    ) {
        let middle = own[own.len() / 2].centre;
        let radius = own.iter().map(|print| print.centre.distance(middle)).fold(0.0, f64::max);
        let candidates: Vec<Footprint> = near(others, middle, radius + CLASH_REACH).copied().collect();
        if candidates.is_empty() {
            return;
        }
        if self.comparisons_left == 0 {
            let range = |prints: &[Footprint]| prints[0].range.union(prints[prints.len() - 1].range);
            self.add(Clash { own: range(own), other, theirs: range(&candidates) });
        } else if own.len() > FAN_OUT {
            for part in own.chunks(own.len().div_ceil(FAN_OUT).max(FAN_OUT)) {
                self.compare(part, &candidates, other, follows);
            }
        } else {
            self.comparisons_left = self.comparisons_left.saturating_sub(own.len() * candidates.len());
            for print in own {
                for theirs in near(&candidates, print.centre, CLASH_REACH) {
                    if print.touches(theirs) && !follows(print.range.middle(), theirs.range.middle()) {
                        self.add(Clash { own: print.range, other, theirs: theirs.range });
                    }
                }
            }
        }
    }

    fn add(&mut self, clash: Clash) {
        match self.clashes.last_mut().filter(|last| last.other == clash.other && last.own.touches(clash.own)) {
            Some(last) => (last.own, last.theirs) = (last.own.union(clash.own), last.theirs.union(clash.theirs)),
            None => self.clashes.push(clash),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_that_runs_out_of_comparisons_misses_no_clash() {
        let wave = |phase: f64| {
            let point = |step: u32| DVec3::new(step.into(), 0.0, 9.0 * (0.05 * f64::from(step) + phase).sin());
            footprints(&Polyline::new((0..600).map(point)))
        };
        let (own, others) = (wave(0.0), wave(2.0));
        let [exact, hurried] = [usize::MAX, 500].map(|comparisons_left| {
            let mut search = ClashSearch { clashes: Vec::new(), comparisons_left };
            search.compare(&own, &others, 0, &|_, _| false);
            search.clashes
        });
        // The waves cross every 20 pi metres.
        assert_eq!(exact.len(), 10);
        assert!(hurried.len() < exact.len());
        for clash in exact {
            assert!(hurried.iter().any(|wide| wide.own.covers(clash.own) && wide.theirs.covers(clash.theirs)));
        }
    }
}
