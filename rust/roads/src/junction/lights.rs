//! Traffic lights. Arms whose traffic can go together share a phase, and the phases take turns.

use glam::{DVec2, DVec3};
use splineworks_path::{End, Side};

use super::turns::Turn;
use super::{Control, Junction};
use crate::flat::{at_height, right_of};

/// The seconds of each phase: green, amber, and then red for everyone while the junction clears.
const GREEN: f64 = 15.0;
const AMBER: f64 = 3.0;
const ALL_RED: f64 = 2.0;
/// With many phases the greens are cut short, so that each comes round within this many seconds.
const MAX_CYCLE: f64 = 70.0;
const LEAST_GREEN: f64 = 3.0;
/// The cosine of 45 degrees. Arms that face each other within that may turn across each other in one phase.
const FACING_COS: f64 = 0.7;
/// Metres from the edge of the road to a light's post.
const POST_SETBACK: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Light {
    Red,
    Amber,
    Green,
}

/// One of a junction's phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phase {
    index: usize,
    count: usize,
}

/// Where an arm's light stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightPost {
    pub foot: DVec3,
    /// Towards the traffic that it is for.
    pub facing: DVec2,
    pub phase: Phase,
}

impl Phase {
    /// At a time in seconds.
    pub fn light(self, clock: f64) -> Light {
        let green = (MAX_CYCLE / self.count as f64 - AMBER - ALL_RED).clamp(LEAST_GREEN, GREEN);
        let length = green + AMBER + ALL_RED;
        match (clock - self.index as f64 * length).rem_euclid(self.count as f64 * length) {
            since if since < green => Light::Green,
            since if since < green + AMBER => Light::Amber,
            _ => Light::Red,
        }
    }
}

impl Junction {
    /// For each arm that traffic enters by, if there are lights. They are found by colouring the graph of conflicts greedily.
    pub fn phases(&self) -> Vec<Option<Phase>> {
        if self.rules.control != Control::Lights {
            return vec![None; self.arms.len()];
        }
        let turns = self.turns();
        let from = |arm: usize| turns.iter().filter(move |turn| turn.ends[End::Start].arm == arm);
        let go_together = |first: usize, second: usize| {
            let are_facing = self.arms[first].outward().dot(self.arms[second].outward()) < -FACING_COS;
            let can_wait =
                |turn: &Turn, other: &Turn| are_facing && (turn.crosses_traffic() || other.crosses_traffic());
            from(first).all(|turn| {
                let others = turn.conflicts.iter().map(|conflict| &turns[conflict.other]);
                others.filter(|other| other.ends[End::Start].arm == second).all(|other| can_wait(turn, other))
            })
        };
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut arms: Vec<usize> = (0..self.arms.len()).filter(|&arm| from(arm).next().is_some()).collect();
        arms.sort_by_key(|arm| !self.main_arms().is_some_and(|main| main.contains(arm)));
        for arm in arms {
            match groups.iter_mut().find(|group| group.iter().all(|&other| go_together(arm, other))) {
                Some(group) => group.push(arm),
                None => groups.push(vec![arm]),
            }
        }
        let phase = |arm: usize| {
            Some(Phase { index: groups.iter().position(|group| group.contains(&arm))?, count: groups.len().max(2) })
        };
        (0..self.arms.len()).map(phase).collect()
    }

    /// Each is at the kerb of its arm's entering lanes.
    pub fn light_posts(&self) -> Vec<LightPost> {
        let post = |(arm, phase): (&super::Arm, Option<Phase>)| {
            let side = Side::Left.flipped_if(arm.leaves_forward == self.keeps_left);
            let aside = right_of(arm.section.forward()) * side.pick(-POST_SETBACK, POST_SETBACK);
            Some(LightPost {
                foot: arm.section.edges[side] + at_height(aside, 0.0),
                facing: arm.outward(),
                phase: phase?,
            })
        };
        self.arms.iter().zip(self.phases()).filter_map(post).collect()
    }
}
