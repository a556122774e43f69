//! What of a road carries on through a junction by itself: a median past a side road, a pavement past a driveway, or a roof.

use splineworks_layers::{Lane, LaneKind};
use splineworks_path::Side;

use super::{Arm, Junction, TrimmedRoad};

/// The cosine of 45 degrees. A road that leaves another at less is a ramp.
const RAMP_COS: f64 = 0.7;

/// What a road's pavements and rails do at a junction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sides {
    TurnCorners,
    RunOn,
    Stop,
}

impl Junction {
    /// The two arms of a part that runs right through.
    pub(super) fn arms_of(&self, part: usize) -> Option<[&Arm; 2]> {
        let mut own = self.arms.iter().filter(|arm| arm.part == part);
        Some([own.next()?, own.next()?])
    }

    /// The part whose pavement runs on, if all the others are footpaths and driveways that cross it.
    pub(super) fn pavement_part(&self) -> Option<usize> {
        let mut hosts = self.contacts.iter().map(|contact| Some(contact.approaches[contact.pavement?].road));
        let host = hosts.next()??;
        let mut parts = (0..self.parts.len()).filter(|&part| self.parts[part].road.key == host);
        let part = parts.next().filter(|_| parts.next().is_none() && hosts.all(|other| other == Some(host)))?;
        self.arms_of(part).map(|_| part)
    }

    /// The part that runs right through, if every other arm is a ramp of it.
    pub(super) fn host_of_ramps(&self) -> Option<usize> {
        let main = self.main_arms()?;
        let [host, other] = main.map(|arm| self.arms[arm].part);
        let mut others = self.arms.iter().filter(|arm| arm.part != host).peekable();
        (host == other && others.peek().is_some() && others.all(|arm| self.is_ramp(arm, main))).then_some(host)
    }

    /// It has one if all its roads have, and either all of them or none are under the ground.
    pub fn has_roof(&self) -> bool {
        let is_under_roof = |TrimmedRoad { road, extent, .. }: &TrimmedRoad| {
            extent.ends().into_iter().all(|end| road.has_roof_at(end))
                && road.source.style.is_tunnel() == self.parts[0].road.source.style.is_tunnel()
        };
        self.parts.iter().all(is_under_roof)
    }

    pub(crate) fn sides(&self, part: usize) -> Sides {
        match self.pavement_part() {
            Some(host) if host == part => Sides::RunOn,
            Some(_) => Sides::Stop,
            None if self.is_level_crossing() && !self.parts[part].road.is_track() => Sides::Stop,
            None => Sides::TurnCorners,
        }
    }

    /// The side of a part that another road's arm is on, looking along the part, and whether it leaves as a ramp does.
    pub(super) fn beside(&self, part: usize, arm: &Arm) -> (Side, bool) {
        let near = self.parts[part].deck_line().nearest(arm.section.centre());
        let side = Side::Left.flipped_if((arm.section.centre() - near.centre()).dot(near.right()) > 0.0);
        (side, arm.outward().dot(near.forward()).abs() > RAMP_COS)
    }

    /// The median of a part, if it runs on unbroken. It opens for a road that crosses, and for a lane that is marked to turn across it.
    pub(crate) fn closed_median(&self, part: usize) -> Option<usize> {
        let row = self.parts[part].road.lane_row(self.keeps_left);
        let own = self.arms_of(part).filter(|_| !self.is_roundabout())?;
        let median =
            row.open(own[0].hidden_lanes | own[1].hidden_lanes).find(|&lane| row.0[lane].kind == LaneKind::Median)?;
        let across = if self.keeps_left != own[0].road.is_mirrored() { Lane::RIGHT } else { Lane::LEFT };
        let turns_across =
            |arm: &&Arm| arm.lanes(false, self.keeps_left).iter().any(|&lane| row.0[lane].turns & across != 0);
        let others: Vec<_> =
            self.arms.iter().filter(|arm| arm.part != part).map(|arm| (arm.part, self.beside(part, arm))).collect();
        let has_streets = others.iter().any(|&(_, (_, is_ramp))| !is_ramp);
        let is_crossed = others.iter().any(|&(part, (side, is_ramp))| {
            let faces = |&&(_, (other_side, _)): &&(usize, (Side, bool))| other_side != side;
            others.iter().filter(faces).any(|&(other, (_, is_other_ramp))| other == part || !(is_ramp || is_other_ramp))
        });
        let is_turned_across = has_streets && own.iter().any(turns_across);
        (!is_crossed && !is_turned_across).then_some(median)
    }

    /// Whether a turn from one arm to another would run over a median.
    pub(super) fn crosses_median(&self, from: &Arm, to: &Arm) -> bool {
        (0..self.parts.len()).filter_map(|part| Some((part, self.closed_median(part)?))).any(|(part, median)| {
            let is_on = |arm: &Arm, leaving: bool, side: Side| {
                if arm.part != part {
                    return self.beside(part, arm).0 == side;
                }
                let side_of = |lane: usize| Side::Left.flipped_if((lane > median) != arm.road.is_mirrored());
                arm.lanes(leaving, self.keeps_left).into_iter().any(|lane| side_of(lane) == side)
            };
            !Side::BOTH.into_iter().any(|side| is_on(from, false, side) && is_on(to, true, side))
        })
    }
}
