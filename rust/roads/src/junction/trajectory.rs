//! A smooth line over a junction from one mouth to another, which never leaves the road.
//!
//! Dijkstra's algorithm finds which parts of roads to follow. Cubic Béziers then round the joints between those, as
//! widely as the kerbs allow.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use pathfinding::prelude::{build_path, dijkstra_all};
use splineworks_path::{End, Interval, Polyline};

use super::{Approach, Arm, Junction, Touch, kerb};
use crate::flat::{self, LineSegment, at_height, on_map};

/// The longest and the shortest step of a trajectory, in metres.
pub(super) const STEP: f64 = 0.75;
const LEAST_STEP: f64 = 0.15;
/// Roads that meet a one-way road within this many metres of each other meet each other too.
const ONE_WAY_SLACK: f64 = 3.0;
/// Mouths that are closer than this many metres are first tried with one curve.
const ONE_CURVE: f64 = 60.0;
/// The search counts in centimetres, and a change of road is as bad as five metres.
const COST_PER_METRE: f64 = 100.0;
const COST_OF_CHANGING_ROAD: u64 = 500;
/// A curve keeps this fraction of a lane's width from the kerbs, up to a limit in metres.
const CLEARANCE_FRACTION: f64 = 0.3;
const MAX_CLEARANCE: f64 = 1.2;
/// Where no curve fits, this fraction of the clearance will do.
const TIGHT_SQUEEZE: f64 = 0.1;
/// The cosine of 37 degrees. A curve that turns more from one step to the next has a cusp.
const SMOOTH_COS: f64 = 0.8;
/// The factors on the length of a Bézier's handles that are tried, in order.
const FULLNESSES: [f64; 3] = [1.0, 1.35, 0.6];
/// One curve may take the place of this many joints.
const MAX_JOINTS_CUT: usize = 3;
/// Traffic goes round a turning circle at this fraction of its radius.
const TURNING_CIRCLE_FRACTION: f64 = 0.65;
/// How far the chords of the way round an island may stray from its circle, in metres.
const RING_SAG: f64 = 0.005;

/// How much of each of two lines the curve between them takes.
#[derive(Clone, Copy)]
enum Cut {
    /// Of what there is to spare. It suits roads that overlap long before they meet.
    Fraction(f64),
    Metres(f64),
}

/// The widest first.
const CUTS: [Cut; 11] = [
    Cut::Fraction(0.9),
    Cut::Fraction(0.75),
    Cut::Fraction(0.6),
    Cut::Fraction(0.45),
    Cut::Metres(24.0),
    Cut::Metres(12.0),
    Cut::Metres(9.0),
    Cut::Metres(6.5),
    Cut::Metres(4.5),
    Cut::Metres(3.0),
    Cut::Metres(1.5),
];

/// A drive along one part, from one distance to another, which may be behind it.
#[derive(Clone, Copy)]
pub(super) struct PartRun {
    part: usize,
    range: Interval,
}

/// Where a trajectory starts or ends.
#[derive(Clone, Copy)]
pub(super) struct MouthPoint<'a> {
    pub arm: &'a Arm,
    /// A fraction of the road's width, from its left.
    pub across: f64,
    pub lane_width: f64,
}

/// A node of the search: a place on a part where an arm or another part joins it.
#[derive(Clone, Copy)]
struct Node {
    part: usize,
    distance: f64,
}

#[derive(Clone, Copy)]
struct Ray {
    origin: DVec2,
    direction: DVec2,
}

/// A trajectory whose joints are not yet rounded.
struct Guide {
    /// At zero height.
    lines: Vec<Polyline>,
    /// Between each two lines, a way from one to the next for when no curve fits.
    joints: Vec<LineSegment>,
}

/// A curve from one line of a guide to a later one.
struct Fillet {
    leaves_at: f64,
    points: Vec<DVec2>,
    next_line: usize,
    joins_at: f64,
}

impl<'a> MouthPoint<'a> {
    pub fn in_lane(arm: &'a Arm, lane: usize) -> Self {
        let distance = arm.section.distance;
        Self { arm, across: arm.road.across(lane, distance), lane_width: arm.road.lane_width(lane, distance) }
    }

    fn position(&self) -> DVec3 {
        self.arm.road.point(self.arm.section.distance, self.across)
    }
}

impl Ray {
    fn on(line: &Polyline, distance: f64) -> Self {
        Self { origin: on_map(line.at(distance)), direction: on_map(line.direction(distance)) }
    }
}

impl Junction {
    /// The arms' mouths, and then both sides of each meeting.
    fn nodes(&self) -> Vec<Node> {
        let mouths = self.arms.iter().map(|arm| Node { part: arm.part, distance: arm.section.distance });
        let meetings = self.contacts.iter().filter(|contact| contact.touch == Touch::Meeting);
        mouths.chain(meetings.flat_map(|contact| &contact.approaches).map(|approach| self.node_of(approach))).collect()
    }

    /// A road may have several parts here, so this takes the nearest.
    fn node_of(&self, approach: &Approach) -> Node {
        let mut nearest = Node { part: 0, distance: 0.0 };
        let mut least_miss = f64::INFINITY;
        for (index, part) in self.parts.iter().enumerate().filter(|(_, part)| part.road.key == approach.road) {
            let middle = part.extent.middle();
            let distance = middle + part.road.between(middle, approach.distance);
            let within = part.extent.clamp(distance);
            if (distance - within).abs() < least_miss {
                least_miss = (distance - within).abs();
                nearest = Node { part: index, distance: within };
            }
        }
        nearest
    }

    /// The signed length of the shortest drive between two nodes on one part. None if there is no way.
    fn drive_between(&self, from: Node, to: Node, obeys_one_way: bool) -> Option<f64> {
        let part = &self.parts[from.part];
        let direct = to.distance - from.distance;
        // A part that is a whole loop can be followed past its seam.
        let is_ring = part.road.is_loop && part.gap.start.is_infinite();
        let other_way = is_ring.then(|| direct - part.road.length().copysign(direct));
        let is_allowed = |by: &f64| {
            !obeys_one_way || by.abs() < ONE_WAY_SLACK || part.road.lane_counts(0)[usize::from(*by < 0.0)] > 0
        };
        [direct].into_iter().chain(other_way).filter(is_allowed).min_by(|a, b| a.abs().total_cmp(&b.abs()))
    }

    /// For each arm, the shortest way to it from this one.
    pub(super) fn ways_from(&self, arm: usize, obeys_one_way: bool) -> Vec<Option<Vec<PartRun>>> {
        let nodes = &self.nodes();
        let arm_count = self.arms.len();
        // After the mouths, the nodes come in pairs.
        let other_side = |node: usize| (node >= arm_count).then(|| arm_count + ((node - arm_count) ^ 1));
        let reached = dijkstra_all(&arm, |&from| {
            let on_same_part = (0..nodes.len()).filter(move |&to| to != from && nodes[to].part == nodes[from].part);
            let drives = on_same_part.filter_map(move |to| {
                let length = self.drive_between(nodes[from], nodes[to], obeys_one_way)?.abs();
                Some((to, 1 + (COST_PER_METRE * length) as u64))
            });
            drives.chain(other_side(from).map(|to| (to, COST_OF_CHANGING_ROAD)))
        });
        let run_from = |node: usize| PartRun { part: nodes[node].part, range: Interval::point(nodes[node].distance) };
        let runs_to = |goal: usize| {
            let mut runs = vec![run_from(arm)];
            for &[from, to] in build_path(&goal, &reached).array_windows() {
                if other_side(from) != Some(to)
                    && let Some(by) = self.drive_between(nodes[from], nodes[to], obeys_one_way)
                    && let Some(run) = runs.last_mut()
                {
                    run.range.end += by;
                } else {
                    runs.push(run_from(to));
                }
            }
            runs
        };
        (0..arm_count).map(|goal| reached.contains_key(&goal).then(|| runs_to(goal))).collect()
    }

    /// With no runs it turns back. On a roundabout it goes round the island, whatever they are.
    pub(super) fn trajectory(&self, ends: [MouthPoint; 2], runs: &[PartRun]) -> Polyline {
        let [from, to] = ends;
        let start = from.position();
        let end = to.position();
        let clearance = (CLEARANCE_FRACTION * from.lane_width.min(to.lane_width)).min(MAX_CLEARANCE);

        let mut one_curve = None;
        if runs.len() > 1 && !self.is_roundabout() && start.distance(end) < ONE_CURVE {
            let entering = Ray { origin: on_map(start), direction: -from.arm.outward() };
            let leaving = Ray { origin: on_map(end), direction: to.arm.outward() };
            one_curve = self.curve(entering, leaving, clearance);
        }
        let points = one_curve.unwrap_or_else(|| self.filleted(&self.guide(ends, runs), clearance));
        let points = flat::divided(&points, STEP);
        let inner = points.iter().skip(1).take(points.len().saturating_sub(2));
        Polyline::new([start].into_iter().chain(inner.map(|&point| self.shape().heights.at(point))).chain([end]))
    }

    fn guide(&self, ends: [MouthPoint; 2], runs: &[PartRun]) -> Guide {
        if self.is_roundabout() {
            self.round_island(ends)
        } else if runs.is_empty() {
            self.turning_back(ends)
        } else {
            self.along_runs(ends, runs)
        }
    }

    /// A line on each run. Those in the middle take the innermost lane.
    fn along_runs(&self, [from, to]: [MouthPoint; 2], runs: &[PartRun]) -> Guide {
        let mut lines = Vec::with_capacity(runs.len());
        for (index, &PartRun { part, range }) in runs.iter().enumerate() {
            let road = &self.parts[part].road;
            let across = if runs.len() == 1 {
                Interval::new(from.across, to.across)
            } else if index == 0 {
                Interval::point(from.across)
            } else if index + 1 == runs.len() {
                Interval::point(to.across)
            } else {
                let lanes =
                    road.lanes_going(range.start <= range.end, road.hidden_lanes(range.middle()), self.keeps_left);
                Interval::point(lanes.first().map_or(0.5, |&lane| road.across(lane, range.middle())))
            };
            let count = (range.length().abs() / STEP).ceil().max(1.0);
            let point = |fraction: f64| road.point(range.lerp(fraction), across.lerp(flat::eased(fraction)));
            lines.push(Polyline::new((0..=count as u32).map(|step| point(f64::from(step) / count).with_y(0.0))));
        }
        let centre = |run: &PartRun, end: End| self.parts[run.part].road.section(run.range.at(end)).centre();
        let joints = runs.array_windows().map(|[before, after]| [centre(before, End::End), centre(after, End::Start)]);
        Guide { lines, joints: joints.collect() }
    }

    fn turning_back(&self, ends: [MouthPoint; 2]) -> Guide {
        let arm = ends[End::Start].arm;
        let depth = (2.0 * arm.section.half_width()).min(0.5 * self.parts[arm.part].extent.length());
        let [mouth, inside] = [0.0, depth].map(|by| arm.distance_inside(by));
        let ranges = [Interval::new(mouth, inside), Interval::new(inside, mouth)];
        self.along_runs(ends, &ranges.map(|range| PartRun { part: arm.part, range }))
    }

    /// In to the ring, round it, and out.
    fn round_island(&self, ends: [MouthPoint; 2]) -> Guide {
        let centre = on_map(self.centre);
        let outer = self.rules.roundabout_radius;
        let island = self.island_radius();
        let radius = if island > 0.0 { outer.midpoint(island) } else { TURNING_CIRCLE_FRACTION * outer };
        let [entry, mut exit] = ends.map(|MouthPoint { arm, across, .. }| {
            let inner_end = self.parts[arm.part].extent.at(End::ahead(arm.leaves_forward).opposite());
            let line = arm.road.line(Interval::new(arm.section.distance, inner_end), |_| across);
            let mut points = flat::divided(&Vec::from_iter(line.into_iter().map(on_map)), STEP);
            // It stops at the first point that is on the ring, or else the nearest.
            let centimetres_out = |&point: &usize| (points[point].distance(centre).max(radius) * 100.0) as u64;
            let last = (0..points.len()).min_by_key(centimetres_out).unwrap_or(0);
            points.truncate(last + 1);
            points
        });
        exit.reverse();
        let fallback = ends[End::Start].arm.outward();
        let [on, off] = [entry[entry.len() - 1], exit[0]].map(|point| (point - centre).normalize_or(fallback));
        let sense = if self.keeps_left { -1.0 } else { 1.0 };
        let angle = sense * (sense * on.angle_to(off)).rem_euclid(TAU);
        let arc: Vec<DVec2> = flat::arc(centre, centre + on * radius, angle, RING_SAG).collect();
        let joints = vec![[arc[0]; 2], [arc[arc.len() - 1]; 2]];
        let lines = [entry, arc, exit].map(|line| Polyline::new(line.into_iter().map(|point| at_height(point, 0.0))));
        Guide { lines: lines.into(), joints }
    }

    /// Rounds each joint as widely as the road allows.
    fn filleted(&self, Guide { lines, joints }: &Guide, clearance: f64) -> Vec<DVec2> {
        let mut points = Vec::new();
        let mut line = 0;
        let mut from = 0.0;
        while line + 1 < lines.len() {
            let fillet = self
                .widest_fillet(lines, line, from, clearance)
                .or_else(|| self.widest_fillet(lines, line, from, clearance * TIGHT_SQUEEZE))
                .unwrap_or_else(|| Fillet {
                    leaves_at: lines[line].length(),
                    points: joints[line].to_vec(),
                    next_line: line + 1,
                    joins_at: 0.0,
                });
            points.extend(lines[line].between(Interval::new(from, fillet.leaves_at)).map(on_map));
            points.extend(fillet.points);
            line = fillet.next_line;
            from = fillet.joins_at;
        }
        points.extend(lines[line].between(Interval::new(from, lines[line].length())).map(on_map));
        kerb::thinned(points, LEAST_STEP)
    }

    /// It leaves `lines[line]` no earlier than the distance `from`.
    fn widest_fillet(&self, lines: &[Polyline], line: usize, from: f64, clearance: f64) -> Option<Fillet> {
        let last = lines.len() - 1;
        // A short line between two others may be cut out, but not the way round an island.
        let furthest = if self.is_roundabout() { line + 1 } else { last.min(line + MAX_JOINTS_CUT) };
        for next_line in (line + 1..=furthest).rev() {
            // Half of the next line is left for the fillet at its other end.
            let spare_after = lines[next_line].length() * if next_line == last { 1.0 } else { 0.5 };
            for cut in CUTS {
                let [before, joins_at] = [lines[line].length() - from, spare_after].map(|spare| match cut {
                    Cut::Fraction(fraction) => spare * fraction,
                    Cut::Metres(metres) => spare.min(metres),
                });
                let leaves_at = lines[line].length() - before;
                let leaving = Ray::on(&lines[line], leaves_at);
                let joining = Ray::on(&lines[next_line], joins_at);
                let is_too_wide = matches!(cut, Cut::Fraction(_))
                    && (self.is_roundabout() || leaving.origin.distance(joining.origin) > 0.5 * ONE_CURVE);
                if !is_too_wide && let Some(points) = self.curve(leaving, joining, clearance) {
                    return Some(Fillet { leaves_at, points, next_line, joins_at });
                }
            }
        }
        None
    }

    /// A Bézier from one ray to another, if there is a smooth one that stays on the road.
    fn curve(&self, start: Ray, end: Ray, clearance: f64) -> Option<Vec<DVec2>> {
        let outline = &self.shape().outline;
        let is_smooth =
            |&[a, b, c]: &[DVec2; 3]| (b - a).normalize_or_zero().dot((c - b).normalize_or_zero()) > SMOOTH_COS;
        FULLNESSES.into_iter().map(|fullness| bezier(start, end, fullness)).find(|points| {
            let inner = &points[1..points.len() - 1];
            points.array_windows().all(is_smooth) && inner.iter().all(|&point| outline.holds(point, clearance))
        })
    }
}

/// A cubic, by de Casteljau's algorithm. At a `fullness` of 1 it is near to a circle's arc, where one would fit.
fn bezier(start: Ray, end: Ray, fullness: f64) -> Vec<DVec2> {
    let chord = start.origin.distance(end.origin);
    let half_turn = 0.5 * start.direction.angle_to(end.direction).abs();
    let arc_handle = chord * 2.0 / (3.0 * (1.0 + half_turn.cos()));
    // Where the tangents meet in a corner, the handle that is further from that is the longer.
    let mut handles = [arc_handle; 2];
    let start_tangent = [start.origin, start.origin + start.direction];
    if let Some(corner) = flat::line_crossing(start_tangent, [end.origin, end.origin - end.direction])
        && corner.both().iter().all(|&to_corner| to_corner > 0.0 && to_corner < 3.0 * chord)
    {
        handles = corner.both().map(|to_corner| arc_handle * 2.0 * to_corner / (corner.first + corner.second));
    }
    let [first, last] = handles;
    let controls = [
        start.origin,
        start.origin + start.direction * first * fullness,
        end.origin - end.direction * last * fullness,
        end.origin,
    ];
    // Enough steps for its length, and for each to turn by about 10 degrees or less.
    let count = ((chord + first + last) / (1.5 * STEP)).max(12.0 * half_turn).ceil().max(2.0);
    let point = |t: f64| {
        let [a, b, c] = [0, 1, 2].map(|index| controls[index].lerp(controls[index + 1], t));
        a.lerp(b, t).lerp(b.lerp(c, t), t)
    };
    (0..=count as u32).map(|step| point(f64::from(step) / count)).collect()
}
