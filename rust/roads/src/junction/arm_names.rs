//! Says which arm of a junction is meant, in a way that holds when other roads come and go.

use glam::DVec2;

use super::Junction;
use crate::road::RoadKey;

/// How far an arm may have swung, in degrees, and still be the one that was named.
const MAX_SWING: f64 = 90.0;
/// How far an arm of another road may be from it, in degrees. Splitting or joining roads leaves such an arm.
const MAX_SWING_OF_ANOTHER_ROAD: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArmName {
    pub road: RoadKey,
    /// The way that it leaves the junction, on the map.
    pub direction: DVec2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArmRef {
    /// Its place, clockwise from -Z. Adding a road can give that to another arm.
    Number(usize),
    Name(ArmName),
}

impl ArmRef {
    /// Its number among a junction's arms. None if it is gone.
    pub fn find_in(self, arms: &[ArmName]) -> Option<usize> {
        let name = match self {
            Self::Number(number) => return (number < arms.len()).then_some(number),
            Self::Name(name) => name,
        };
        let misfit = |arm: &ArmName| {
            let swing = name.direction.angle_to(arm.direction).abs().to_degrees();
            if arm.road == name.road { swing } else { swing + MAX_SWING - MAX_SWING_OF_ANOTHER_ROAD }
        };
        let fitting = arms.iter().map(misfit).enumerate().filter(|&(_, misfit)| misfit < MAX_SWING);
        fitting.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(number, _)| number)
    }
}

impl Junction {
    pub fn arm_names(&self) -> Vec<ArmName> {
        self.arms.iter().map(|arm| ArmName { road: arm.road.key, direction: arm.outward() }).collect()
    }

    pub(super) fn is_banned(&self, from: usize, to: usize) -> bool {
        if self.rules.banned_turns.is_empty() {
            return false;
        }
        let arms = self.arm_names();
        self.rules.banned_turns.iter().any(|turn| turn.map(|arm| arm.find_in(&arms)) == [Some(from), Some(to)])
    }
}
