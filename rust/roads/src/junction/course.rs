//! A smooth way over a junction from one mouth to another, which never leaves the road.

use std::f64::consts::TAU;

use crate::flat::{self, LineSegment, at_height, on_map};
use glam::DVec2;
use pathfinding::prelude::{build_path, dijkstra_all};
use splineworks_path::{End, Interval, Line};

use super::{Arm, Junction, Touch};

/// The longest step of a course.
pub(super) const STEP: f64 = 0.75;
/// Roads that meet a one-way road this close together meet each other.
const SLACK: f64 = 3.0;
/// Mouths that are closer than this are first tried with one curve.
const ONE_CURVE: f64 = 60.0;

/// How much of each leg a curve between two may take: fractions of it, and then metres.
const CUTS: [f64; 11] = [0.9, 0.75, 0.6, 0.45, 24.0, 12.0, 9.0, 6.5, 4.5, 3.0, 1.5];

/// Along one part, from one distance to another.
pub type Leg = (usize, Interval);

/// A place on a part where an arm or another part joins it.
#[derive(Clone, Copy)]
struct Stop {
    part: usize,
    distance: f64,
}

impl Junction {
    /// The arms' mouths, and then both sides of each meeting.
    fn stops(&self) -> Vec<Stop> {
        let meetings = self.contacts.iter().filter(|contact| contact.touch == Touch::Meeting);
        let on_parts = meetings.flat_map(|contact| contact.approaches).map(|approach| {
            let placed = self.parts.iter().enumerate().filter(|(_, part)| part.road.key == approach.road);
            let placed = placed.map(|(index, part)| {
                let middle = part.extent.middle();
                let distance = middle + part.road.between(middle, approach.distance);
                let within = part.extent.clamp(distance);
                ((distance - within).abs(), Stop { part: index, distance: within })
            });
            placed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Stop { part: 0, distance: 0.0 }, |placed| placed.1)
        });
        self.arms.iter().map(|arm| Stop { part: arm.part, distance: arm.section.distance }).chain(on_parts).collect()
    }

    /// For each arm, the shortest way to it from this one. A `legal` way obeys one-way roads.
    pub(super) fn ways_from(&self, arm: usize, legal: bool) -> Vec<Option<Vec<Leg>>> {
        let (stops, arms) = (self.stops(), self.arms.len());
        // A part that is a whole loop can be followed past its seam.
        let step = |from: Stop, to: Stop| {
            let (part, direct) = (&self.parts[from.part], to.distance - from.distance);
            let is_ring = part.road.is_loop && part.opening.start.is_infinite();
            let round = is_ring.then(|| direct - part.road.length().copysign(direct));
            let allowed = |by: &f64| !legal || by.abs() < SLACK || part.road.lanes[usize::from(*by < 0.0)] > 0;
            [direct].into_iter().chain(round).filter(allowed).min_by(|a, b| a.abs().total_cmp(&b.abs()))
        };
        let across = |stop: usize| (stop >= arms).then(|| arms + ((stop - arms) ^ 1));
        let reached = dijkstra_all(&arm, |&from| {
            let stops = &stops;
            let along = (0..stops.len()).filter(move |&to| to != from && stops[to].part == stops[from].part);
            let along =
                along.filter_map(move |to| Some((to, 1 + (100.0 * step(stops[from], stops[to])?.abs()) as u64)));
            along.chain(across(from).map(|to| (to, 500)))
        });
        let legs = |goal: usize| {
            let mut legs = vec![(stops[arm].part, Interval::point(stops[arm].distance))];
            for &[from, to] in build_path(&goal, &reached).array_windows() {
                match legs.last_mut().zip(step(stops[from], stops[to])).filter(|_| across(from) != Some(to)) {
                    Some(((_, range), by)) => range.end += by,
                    None => legs.push((stops[to].part, Interval::point(stops[to].distance))),
                }
            }
            legs
        };
        (0..arms).map(|goal| reached.contains_key(&goal).then(|| legs(goal))).collect()
    }

    /// From a fraction of one arm's width to a fraction of another's. With no legs it turns back, or goes round the island.
    pub(super) fn course(&self, ends: [(&Arm, f64); 2], legs: &[Leg]) -> Line {
        let [start, end] = ends.map(|(arm, across)| arm.road.point(arm.section.distance, across));
        let lane_width = |(arm, _): (&Arm, f64)| {
            2.0 * arm.section.half_width() / (arm.road.lanes[0] + arm.road.lanes[1]).max(1) as f64
        };
        let clearance = (0.3 * lane_width(ends[End::Start]).min(lane_width(ends[End::End]))).min(1.2);
        let rays = [[on_map(start), -ends[End::Start].0.outward()], [on_map(end), ends[End::End].0.outward()]];
        let (lines, centres) = match () {
            () if self.is_roundabout() => self.round_island(ends, rays),
            () if legs.is_empty() => self.turning_back(ends),
            () => self.along_legs(ends, legs),
        };
        let is_short = legs.len() > 1 && !self.is_roundabout() && start.distance(end) < ONE_CURVE;
        let direct = is_short.then(|| self.curve(rays, clearance)).flatten();
        let points = flat::divided(&direct.unwrap_or_else(|| self.joined(&lines, &centres, clearance)), STEP);
        let inner = points.iter().skip(1).take(points.len().saturating_sub(2));
        Line::new([start].into_iter().chain(inner.map(|&point| self.shape().heights.at(point))).chain([end]))
    }

    /// A line on each leg, and between each two, the places on their centre lines at which they meet.
    fn along_legs(&self, ends: [(&Arm, f64); 2], legs: &[Leg]) -> (Vec<Line>, Vec<LineSegment>) {
        let line = |(index, &(part, range)): (usize, &Leg)| {
            let road = &self.parts[part].road;
            let inner = road
                .lanes_going(range.start <= range.end, self.keeps_left)
                .first()
                .map_or(0.5, |&lane| road.across(lane));
            let across = match index {
                _ if legs.len() == 1 => Interval::new(ends[End::Start].1, ends[End::End].1),
                0 => Interval::point(ends[End::Start].1),
                _ if index + 1 == legs.len() => Interval::point(ends[End::End].1),
                _ => Interval::point(inner),
            };
            let count = (range.length().abs() / STEP).ceil().max(1.0);
            let point = |fraction: f64| road.point(range.lerp(fraction), across.lerp(flat::eased(fraction)));
            Line::new((0..=count as u32).map(|step| point(f64::from(step) / count).with_y(0.0)))
        };
        let centre = |(part, range): Leg, end: End| self.parts[part].road.section(range.at(end)).centre();
        let centres =
            legs.array_windows().map(|&[before, after]| [centre(before, End::End), centre(after, End::Start)]);
        (legs.iter().enumerate().map(line).collect(), centres.collect())
    }

    fn turning_back(&self, ends: [(&Arm, f64); 2]) -> (Vec<Line>, Vec<LineSegment>) {
        let (arm, extent) = (ends[End::Start].0, self.parts[ends[End::Start].0.part].extent);
        let depth = (2.0 * arm.section.half_width()).min(0.5 * extent.length());
        let [mouth, inside] = [0.0, depth].map(|by| arm.section.distance + if arm.leaves_forward { -by } else { by });
        self.along_legs(ends, &[(arm.part, Interval::new(mouth, inside)), (arm.part, Interval::new(inside, mouth))])
    }

    /// In to the ring, round it, and out.
    fn round_island(&self, ends: [(&Arm, f64); 2], rays: [LineSegment; 2]) -> (Vec<Line>, Vec<LineSegment>) {
        let (centre, outer, island) = (on_map(self.centre), self.rules.roundabout_radius, self.island_radius());
        let radius = if island > 0.0 { outer.midpoint(island) } else { 0.65 * outer };
        let [entry, mut exit] = ends.map(|(arm, across)| {
            let inner = self.parts[arm.part].extent.at(End::ahead(arm.leaves_forward).opposite());
            let line: Vec<DVec2> =
                arm.road.line(Interval::new(arm.section.distance, inner), across).into_iter().map(on_map).collect();
            let mut points = flat::divided(&line, STEP);
            let nearest =
                (0..points.len()).min_by_key(|&point| (points[point].distance(centre).max(radius) * 100.0) as u64);
            points.truncate(nearest.unwrap_or(0) + 1);
            points
        });
        exit.reverse();
        let ring = [entry[entry.len() - 1], exit[0]].map(|point| (point - centre).normalize_or(-rays[0][1]));
        let way = if self.keeps_left { -1.0 } else { 1.0 };
        let angle = way * (way * ring[0].angle_to(ring[1])).rem_euclid(TAU);
        let arc: Vec<DVec2> = flat::arc(centre, centre + ring[0] * radius, angle, 0.005).collect();
        let centres = vec![[arc[0]; 2], [arc[arc.len() - 1]; 2]];
        ([entry, arc, exit].map(|line| Line::new(line.into_iter().map(|point| at_height(point, 0.0)))).into(), centres)
    }

    /// Rounds each joint as widely as the road allows.
    fn joined(&self, lines: &[Line], centres: &[LineSegment], clearance: f64) -> Vec<DVec2> {
        let ray = |line: &Line, distance: f64| [line.at(distance), line.direction(distance)].map(on_map);
        let (mut points, mut on, mut from, last) = (Vec::new(), 0, 0.0, lines.len() - 1);
        while on < last {
            let before = &lines[on];
            let join = |(next, cut, fraction): (usize, f64, f64)| {
                let spare = [before.length() - from, lines[next].length() * if next == last { 1.0 } else { 0.5 }];
                // The longest cuts are fractions of what there is, for roads that overlap long before they meet.
                let [leave, join] = spare.map(|spare| if cut < 1.0 { spare * cut } else { spare.min(cut) });
                let rays = [ray(before, before.length() - leave), ray(&lines[next], join)];
                let is_far = cut < 1.0 && (self.is_roundabout() || rays[0][0].distance(rays[1][0]) > 0.5 * ONE_CURVE);
                Some((before.length() - leave, (!is_far).then(|| self.curve(rays, clearance * fraction))??, next, join))
            };
            // A short leg between two others may be cut out, but not the way round an island.
            let furthest = if self.is_roundabout() { on + 1 } else { last.min(on + 3) };
            let tries =
                |fraction: f64| (on + 1..=furthest).rev().flat_map(move |next| CUTS.map(|cut| (next, cut, fraction)));
            let found = tries(1.0).chain(tries(0.1)).find_map(join);
            let (leave, curve, next, join) = found.unwrap_or((before.length(), centres[on].to_vec(), on + 1, 0.0));
            points.extend(before.between(Interval::new(from, leave)).map(on_map).chain(curve));
            (on, from) = (next, join);
        }
        let last = &lines[last];
        points.extend(last.between(Interval::new(from, last.length())).map(on_map));
        super::kerb::thinned(points, 0.15)
    }

    /// A cubic between two places and headings, if there is one that stays on the road.
    fn curve(&self, [[start, leaving], [end, arriving]]: [LineSegment; 2], clearance: f64) -> Option<Vec<DVec2>> {
        let outline = &self.shape().outline;
        [1.0, 1.35, 0.6].into_iter().find_map(|fullness| {
            let points = cubic([[start, leaving], [end, arriving]], fullness);
            let is_smooth = points
                .array_windows()
                .all(|&[a, b, c]| (b - a).normalize_or_zero().dot((c - b).normalize_or_zero()) > 0.8);
            (is_smooth && points[1..points.len() - 1].iter().all(|&point| outline.holds(point, clearance)))
                .then_some(points)
        })
    }
}

/// At a `fullness` of 1 it is near to a circle's arc, where one would fit.
fn cubic([[start, leaving], [end, arriving]]: [LineSegment; 2], fullness: f64) -> Vec<DVec2> {
    let (chord, half_turn) = (start.distance(end), 0.5 * leaving.angle_to(arriving).abs());
    let even = chord * 2.0 / (3.0 * (1.0 + half_turn.cos()));
    let corner = flat::line_crossing([start, start + leaving], [end, end - arriving]);
    let corner =
        corner.map(flat::Fractions::both).filter(|legs| legs.iter().all(|&leg| leg > 0.0 && leg < 3.0 * chord));
    let [first, last] = corner.map_or([even; 2], |legs| legs.map(|leg| even * 2.0 * leg / (legs[0] + legs[1])));
    let controls = [start, start + leaving * first * fullness, end - arriving * last * fullness, end];
    let count = ((chord + first + last) / (1.5 * STEP)).max(12.0 * half_turn).ceil().max(2.0);
    let point = |t: f64| {
        let [a, b, c] = [0, 1, 2].map(|index| controls[index].lerp(controls[index + 1], t));
        a.lerp(b, t).lerp(b.lerp(c, t), t)
    };
    (0..=count as u32).map(|step| point(f64::from(step) / count)).collect()
}
