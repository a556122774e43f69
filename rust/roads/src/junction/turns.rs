//! The lanes that cross a junction, and who gives way to whom.

use std::f64::consts::PI;

use splineworks_layers::Lane;
use splineworks_path::{End, Interval, Polyline};

use super::trajectory::{MouthPoint, PartRun, STEP};
use super::{Control, Junction};
use crate::flat::on_map;

/// A turn of less than 45 degrees is straight on, unless another exit is straighter.
const STRAIGHT: f64 = 0.25 * PI;
/// A sharper turn doubles back.
const SHARPEST_TURN: f64 = 0.85 * PI;
const SHARPEST_ONE_WAY_TURN: f64 = 0.75 * PI;
/// Two cars whose lanes come closer than this many metres cannot pass there.
const CAR_WIDTH: f64 = 2.2;
/// Where lanes are narrower than that, a car counts as this fraction of their spacing, down to a limit in metres.
const NARROW_FRACTION: f64 = 0.8;
const LEAST_CAR_WIDTH: f64 = 0.5;
/// Turns whose ends would allow a car less than this many metres share a lane there.
const SAME_LANE: f64 = 0.1;

/// A lane at a mouth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ArmLane {
    pub arm: usize,
    /// Its number in the arm's road.
    pub lane: usize,
}

pub struct Turn {
    /// Where it comes from, and where it leads.
    pub ends: [ArmLane; 2],
    pub line: Polyline,
    pub conflicts: Vec<Conflict>,
    /// Traffic must come to rest before it.
    pub has_stop_line: bool,
    precedence: Precedence,
}

impl Turn {
    pub(super) fn crosses_traffic(&self) -> bool {
        self.precedence.crosses_traffic
    }
}

/// The lesser goes first. The fields are compared in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    is_from_minor_road: bool,
    crosses_traffic: bool,
    is_merging: bool,
}

/// Another turn that crosses or joins this one.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    /// Its index among the junction's turns.
    pub other: usize,
    /// This one gives way.
    pub yields: bool,
}

/// An arm that traffic may leave by.
struct Exit {
    arm: usize,
    /// Of the turn to it. Positive is towards the driver's own kerb.
    angle: f64,
    runs: Vec<PartRun>,
}

impl Junction {
    pub fn turns(&self) -> &[Turn] {
        self.turns.get_or_init(|| {
            let mut turns: Vec<Turn> = (0..self.arms.len()).flat_map(|arm| self.turns_from(arm)).collect();
            self.add_conflicts(&mut turns);
            turns
        })
    }

    fn add_conflicts(&self, turns: &mut [Turn]) {
        for second in 0..turns.len() {
            for first in 0..second {
                // Cars that come from one lane follow each other.
                if turns[first].ends[End::Start] == turns[second].ends[End::Start] {
                    continue;
                }
                let Some([on_first, on_second]) = close_ranges(&turns[first].line, &turns[second].line) else {
                    continue;
                };
                let yields = self.first_yields(&turns[first], &turns[second], on_first.start < on_second.start);
                turns[first].conflicts.push(Conflict { other: second, yields });
                turns[second].conflicts.push(Conflict { other: first, yields: !yields });
            }
        }
    }

    /// From the far side to the kerb side. Traffic turns back only at a roundabout, or where it has no other way.
    fn exits(&self, from: usize) -> Vec<Exit> {
        let kerbward = if self.keeps_left { 1.0 } else { -1.0 };
        let has_lanes_out = |arm: usize| !self.arms[arm].lanes(true, self.keeps_left).is_empty();
        let mut exits = Vec::new();
        for (arm, runs) in self.ways_from(from, true).into_iter().enumerate() {
            let is_reachable = runs.is_some() || self.is_roundabout();
            if is_reachable && arm != from && !self.is_banned(from, arm) && has_lanes_out(arm) {
                let angle = kerbward * (-self.arms[from].outward()).angle_to(self.arms[arm].outward());
                exits.push(Exit { arm, angle, runs: runs.unwrap_or_default() });
            }
        }
        // A ramp only merges, and nothing turns back into one.
        let is_lawful = |exit: &Exit| {
            let ends = [&self.arms[from], &self.arms[exit.arm]];
            let most = if ends.iter().any(|arm| arm.road.is_one_way()) { SHARPEST_ONE_WAY_TURN } else { SHARPEST_TURN };
            let is_direct = ends[0].part != ends[1].part && exit.runs.len() <= 2 && !self.holds_ring();
            let is_too_sharp = is_direct && exit.angle.abs() > most;
            !is_too_sharp && !self.crosses_median(ends[0], ends[1])
        };
        if !self.is_roundabout() && exits.iter().any(is_lawful) {
            exits.retain(is_lawful);
        }
        if (exits.is_empty() || self.is_roundabout()) && has_lanes_out(from) {
            exits.push(Exit { arm: from, angle: -PI, runs: Vec::new() });
        }
        exits.sort_by(|a, b| a.angle.total_cmp(&b.angle));
        exits
    }

    fn turns_from(&self, from: usize) -> Vec<Turn> {
        let entering = self.arms[from].lanes(false, self.keeps_left);
        if entering.is_empty() {
            return Vec::new();
        }
        let exits = self.exits(from);
        let main_arms = self.main_arms();
        let is_main = |arm: usize| main_arms.is_some_and(|main| main.contains(&arm));
        // The main road runs straight on, even past a ramp that leaves it along a tangent.
        let crookedness = |exit: &Exit| {
            if is_main(from) && is_main(exit.arm) { 0.25 * exit.angle.abs() - 0.1 } else { exit.angle.abs() }
        };
        let straightest = (0..exits.len()).min_by(|&a, &b| crookedness(&exits[a]).total_cmp(&crookedness(&exits[b])));
        let straight = straightest.filter(|&exit| exits[exit].angle.abs() < STRAIGHT || exits.len() == 1);

        let has_stop_line = self.rules.control == Control::Stop
            && !is_main(from)
            && !main_arms.is_some_and(|main| self.is_ramp(&self.arms[from], main));
        let mut turns = Vec::new();
        for (index, (exit, dealt)) in exits.iter().zip(self.deal(from, &entering, &exits, straight)).enumerate() {
            let leaving = self.arms[exit.arm].lanes(true, self.keeps_left);
            let merges = main_arms.filter(|_| Some(index) == straight && !is_main(from) && is_main(exit.arm));
            let is_kerbward = match merges {
                Some(main) => self.joins_from_kerb(from, main, exit.arm),
                None => straight.map_or(exit.angle > 0.0, |straight| index > straight),
            };
            let crosses_traffic = !is_kerbward && Some(index) != straight && !(is_main(from) && is_main(exit.arm));
            // A lane that is dropped merges inward. On the only way on, one that is gained opens from the outermost.
            let gains_lanes = exits.len() == 1 && merges.is_none() && !dealt.is_empty();
            let turn_count = if gains_lanes { dealt.len().max(leaving.len()) } else { dealt.len() };
            let is_same_road = self.arms[from].part == self.arms[exit.arm].part && from != exit.arm;
            for turn in 0..turn_count {
                let pick = |lanes: &[usize]| {
                    let last = lanes.len() - 1;
                    lanes[if is_kerbward { last - turn.min(last) } else { turn.min(last) }]
                };
                let own = pick(&dealt);
                let nearest = leaving.iter().copied().min_by_key(|lane| lane.abs_diff(own));
                let lane = nearest.filter(|_| is_same_road && turn < dealt.len()).unwrap_or_else(|| pick(&leaving));
                let ends = [ArmLane { arm: from, lane: own }, ArmLane { arm: exit.arm, lane }];
                let points = ends.map(|ArmLane { arm, lane }| MouthPoint::in_lane(&self.arms[arm], lane));
                let precedence = Precedence {
                    is_from_minor_road: !is_main(from),
                    crosses_traffic,
                    is_merging: if is_same_road { lane != own } else { turn >= leaving.len() },
                };
                turns.push(Turn {
                    ends,
                    line: self.trajectory(points, &exit.runs),
                    conflicts: Vec::new(),
                    has_stop_line,
                    precedence,
                });
            }
        }
        turns
    }

    /// For each exit, the lanes that may take it. A marked lane takes its own turns. The rest are dealt the exits in order, so that
    /// the turns from one arm never cross.
    fn deal(&self, from: usize, entering: &[usize], exits: &[Exit], straight: Option<usize>) -> Vec<Vec<usize>> {
        let road = &self.arms[from].road;
        let [kerbward, across] =
            if self.keeps_left != road.is_mirrored() { [Lane::LEFT, Lane::RIGHT] } else { [Lane::RIGHT, Lane::LEFT] };
        let way = |exit: usize| match straight {
            Some(straight) if exit == straight => Lane::STRAIGHT,
            _ if straight.map_or(exits[exit].angle > 0.0, |straight| exit > straight) => kerbward,
            _ => across,
        };
        // A lane whose turns lead nowhere here counts as unmarked.
        let possible = (0..exits.len()).map(way).fold(0, |all, way| all | way);
        let turns_of = |lane: usize| road.lane_row(self.keeps_left).0[lane].turns & possible;
        let free: Vec<usize> = entering.iter().copied().filter(|&lane| turns_of(lane) == 0).collect();
        let count = free.len();
        let lanes_to = |exit: usize| {
            let is_marked = |lane: usize| turns_of(lane) & way(exit) != 0;
            let share = match straight {
                Some(straight) if exit == straight => 0..count,
                _ if count == 0 || entering.iter().copied().any(is_marked) => 0..0,
                Some(straight) if exit < straight => 0..1,
                Some(_) => count - 1..count,
                None => exit * count / exits.len()..((exit + 1) * count).div_ceil(exits.len()),
            };
            entering.iter().copied().filter(|lane| is_marked(*lane) || free[share.clone()].contains(lane)).collect()
        };
        let mut dealt: Vec<Vec<usize>> = (0..exits.len()).map(lanes_to).collect();
        // An unmarked lane that the marked ones have left no exit takes the nearest.
        for (place, &lane) in entering.iter().enumerate() {
            if !exits.is_empty() && dealt.iter().all(|lanes| !lanes.contains(&lane)) {
                let lanes = &mut dealt[place * exits.len() / entering.len()];
                *lanes = entering.iter().copied().filter(|each| *each == lane || lanes.contains(each)).collect();
            }
        }
        dealt
    }

    /// Whether a ramp comes into the main road from the side of its kerb lane, for traffic that leaves by `exit`.
    fn joins_from_kerb(&self, ramp: usize, main: [usize; 2], exit: usize) -> bool {
        let behind = &self.arms[if main[0] == exit { main[1] } else { main[0] }];
        let to_the_left = (-behind.outward()).perp_dot(self.arms[ramp].section.centre() - behind.section.centre());
        (to_the_left > 0.0) == self.keeps_left
    }

    /// `is_first_nearer`: the first has less far to go than the second before they come close.
    fn first_yields(&self, first: &Turn, second: &Turn, is_first_nearer: bool) -> bool {
        // Traffic that is already on the ring has come further.
        if self.is_roundabout() || self.holds_ring() {
            return is_first_nearer;
        }
        if first.precedence != second.precedence {
            return first.precedence > second.precedence;
        }
        // Equals give way to what comes from their kerb side.
        let [own, other] = [first, second].map(|turn| self.arms[turn.ends[End::Start].arm].outward());
        (own.perp_dot(other) > 0.0) != self.keeps_left
    }
}

/// For each of two turns, the first and last distance at which it is close to the other.
fn close_ranges(first: &Polyline, second: &Polyline) -> Option<[Interval; 2]> {
    let width = car_width(first, second);
    let mut found: Option<[Interval; 2]> = None;
    for (&point, &on_first) in first.points.iter().zip(&first.distances) {
        let mut other = 0;
        while other < second.points.len() {
            let gap = on_map(point).distance(on_map(second.points[other])) - width;
            if gap < 0.0 {
                let on_second = second.distances[other];
                let [along_first, along_second] = found.get_or_insert([on_first, on_second].map(Interval::point));
                along_first.end = on_first;
                *along_second = along_second.union(Interval::point(on_second));
            }
            // As in sphere tracing, the points within `gap` along the line cannot be close.
            other += ((gap / STEP) as usize).max(1);
        }
    }
    found
}

/// It is less on a narrow road, where lanes that run side by side must not conflict.
fn car_width(first: &Polyline, second: &Polyline) -> f64 {
    let tips = |line: &Polyline| [line.at(0.0), line.at(f64::MAX)];
    let mut width = CAR_WIDTH;
    for a in tips(first) {
        for b in tips(second) {
            let room = NARROW_FRACTION * a.distance(b);
            if room > SAME_LANE {
                width = width.min(room);
            }
        }
    }
    width.max(LEAST_CAR_WIDTH)
}
