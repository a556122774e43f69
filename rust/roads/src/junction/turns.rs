//! The lanes that cross a junction, and who gives way to whom.

use std::f64::consts::PI;

use crate::flat::on_map;
use splineworks_path::{End, Interval, Line};

use super::Junction;
use super::course::{Leg, STEP};

/// A turn of less than 45 degrees is straight on, unless another exit is straighter.
const STRAIGHT: f64 = 0.25 * PI;
/// Two cars whose lanes come closer than this cannot pass there.
const CAR_WIDTH: f64 = 2.2;

pub struct Turn {
    /// The arm and the lane of its road that it comes from, and those that it leads to.
    pub ends: [(usize, usize); 2],
    pub line: Line,
    pub conflicts: Vec<Conflict>,
    /// The lesser goes first.
    precedence: u8,
}

/// Another turn that crosses or joins this one.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub other: usize,
    /// How far along the other it is out of this one's way.
    pub cleared_at: f64,
    pub yields: bool,
}

/// An arm that traffic may leave by, and the angle towards its own kerb that takes it there.
struct Exit {
    arm: usize,
    angle: f64,
    legs: Vec<Leg>,
}

impl Junction {
    pub fn turns(&self) -> &[Turn] {
        self.turns.get_or_init(|| {
            let mut turns: Vec<Turn> = (0..self.arms.len()).flat_map(|arm| self.turns_from(arm)).collect();
            for (first, second) in (0..turns.len()).flat_map(|second| (0..second).map(move |first| (first, second))) {
                let pair = [&turns[first], &turns[second]];
                let share_a_lane = pair[0].ends[End::Start] == pair[1].ends[End::Start];
                let Some([on_first, on_second]) = clash(pair).filter(|_| !share_a_lane) else { continue };
                let yields = self.first_yields(pair, on_first.start < on_second.start);
                turns[first].conflicts.push(Conflict { other: second, cleared_at: on_second.end, yields });
                turns[second].conflicts.push(Conflict { other: first, cleared_at: on_first.end, yields: !yields });
            }
            turns
        })
    }

    /// From the far side to the kerb side. Traffic turns back only where it has no other way.
    fn exits(&self, from: usize) -> Vec<Exit> {
        let kerbward = if self.keeps_left { 1.0 } else { -1.0 };
        let ways = self.ways_from(from, true).into_iter().enumerate();
        let exits = ways.filter_map(|(arm, legs)| {
            let angle = kerbward * (-self.arms[from].outward()).angle_to(self.arms[arm].outward());
            let legs = legs.or_else(|| self.is_roundabout().then(Vec::new))?;
            (arm != from && !self.is_banned(from, arm)).then_some(Exit { arm, angle, legs })
        });
        let has_lanes = |exit: &Exit| !self.arms[exit.arm].lanes(true, self.keeps_left).is_empty();
        let mut exits: Vec<Exit> = exits.filter(has_lanes).collect();
        if exits.is_empty() || self.is_roundabout() {
            exits.extend(Some(Exit { arm: from, angle: -PI, legs: Vec::new() }).filter(has_lanes));
        }
        exits.sort_by(|a, b| a.angle.total_cmp(&b.angle));
        exits
    }

    fn turns_from(&self, from: usize) -> Vec<Turn> {
        let (entering, mut turns) = (self.arms[from].lanes(false, self.keeps_left), Vec::new());
        let exits = if entering.is_empty() { Vec::new() } else { self.exits(from) };
        let straightest = (0..exits.len()).min_by(|&a, &b| exits[a].angle.abs().total_cmp(&exits[b].angle.abs()));
        let straight = straightest.filter(|&exit| exits[exit].angle.abs() < STRAIGHT || exits.len() == 1);
        let main = self.main_arms().unwrap_or([usize::MAX; 2]);
        for (index, exit) in exits.iter().enumerate() {
            let (leaving, count) = (self.arms[exit.arm].lanes(true, self.keeps_left), entering.len());
            // Exits are dealt the lanes in order, so that those from one arm never cross.
            let dealt = match straight {
                Some(straight) if index == straight => 0..count,
                Some(straight) if index < straight => 0..1,
                Some(_) => count - 1..count,
                None => index * count / exits.len()..((index + 1) * count).div_ceil(exits.len()),
            };
            let is_kerbward = straight.map_or(exit.angle > 0.0, |straight| index > straight);
            // A lane that is dropped merges inward. On the only way on, one that is gained opens from the outermost.
            let links = if exits.len() == 1 { dealt.len().max(leaving.len()) } else { dealt.len() };
            for link in 0..links {
                let [entry, onto] = [dealt.len(), leaving.len()]
                    .map(|lanes| if is_kerbward { lanes - 1 - link.min(lanes - 1) } else { link.min(lanes - 1) });
                let ends = [(from, entering[dealt.start + entry]), (exit.arm, leaving[onto])];
                let across = ends.map(|(arm, lane)| (&self.arms[arm], self.arms[arm].road.across(lane)));
                let crosses_traffic =
                    !is_kerbward && Some(index) != straight && !(main.contains(&from) && main.contains(&exit.arm));
                let precedence = 4 * u8::from(!main.contains(&from))
                    + 2 * u8::from(crosses_traffic)
                    + u8::from(link >= leaving.len());
                turns.push(Turn { ends, line: self.course(across, &exit.legs), conflicts: Vec::new(), precedence });
            }
        }
        turns
    }

    /// `is_first_nearer`: the first has less far to go than the second before they come close.
    fn first_yields(&self, [first, second]: [&Turn; 2], is_first_nearer: bool) -> bool {
        if self.is_roundabout() {
            return is_first_nearer;
        }
        // Equals give way to what comes from their kerb side.
        let [own, other] = [first, second].map(|turn| self.arms[turn.ends[End::Start].0].outward());
        let from_the_kerb_side = (own.perp_dot(other) > 0.0) != self.keeps_left;
        (first.precedence, from_the_kerb_side) > (second.precedence, false)
    }
}

/// For each of two turns, the first and last distance at which it is close to the other.
fn clash(turns: [&Turn; 2]) -> Option<[Interval; 2]> {
    // Lanes that run side by side on a narrow road must not count.
    let tips = turns.map(|turn| [0.0, f64::MAX].map(|distance| turn.line.at(distance)));
    let side_by_side = tips[0]
        .into_iter()
        .flat_map(|a| tips[1].map(|b| (a, b)))
        .map(|(a, b)| Some(0.8 * a.distance(b)).filter(|&gap| gap > 0.1).unwrap_or(CAR_WIDTH));
    let width = side_by_side.fold(CAR_WIDTH, f64::min).max(0.5);
    let ([first, second], mut found) = (turns.map(|turn| &turn.line), None::<[Interval; 2]>);
    for (&point, &on_first) in first.points.iter().zip(&first.distances) {
        let mut other = 0;
        while let Some((&near, &on_second)) = second.points.get(other).zip(second.distances.get(other)) {
            let gap = on_map(point).distance(on_map(near)) - width;
            if gap < 0.0 {
                let [along_first, along_second] = found.get_or_insert([on_first, on_second].map(Interval::point));
                along_first.end = on_first;
                *along_second = along_second.union(Interval::point(on_second));
            }
            other += ((gap / STEP) as usize).max(1);
        }
    }
    found
}
