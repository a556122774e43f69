//! The way from the end of one bay to the start of the next, and what may keep a car out of it.

use splineworks_path::Interval;

use super::Cars;
use super::courses::{Bay, Claim, CourseId, Occupant};
use super::driver::{Driver, Leg, Stand};
use super::layout::BAY_MARGIN;
use crate::lanes::Lane;

/// Metres. A claim lasts this far behind a car, since its heading there still depends on the lane.
pub(super) const CLAIM_LAG: f64 = 1.0;
/// In metres a second, for guessing how long another car will take.
const PASSING_SPEED: f64 = 5.0;
/// Seconds. A car that has stood this long in a passage is parked, or has something in its way.
const STALLED: f64 = 8.0;

/// A cycle of more full bays than this is not looked for.
const MAX_CYCLE: usize = 16;

pub(super) struct Passage {
    /// Each leg, with the distances on it.
    pub pieces: Vec<(Leg, Interval)>,
    /// None if it leads to no bay.
    pub stand: Option<Stand>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outlook {
    Clear,
    /// Others have claims on it, for about this many seconds.
    Busy(f64),
    /// Its bay has no place.
    Full,
    /// Something stands in it.
    Blocked,
}

impl Passage {
    /// About how long it takes.
    pub fn seconds(&self) -> f64 {
        self.pieces.iter().map(|(_, range)| range.length()).sum::<f64>() / PASSING_SPEED
    }
}

impl Cars {
    pub(super) fn bay(&self, Stand { course, bay, .. }: Stand) -> &Bay {
        &self.courses[course].bays[bay]
    }

    /// Along some legs, from an odometer.
    pub(super) fn passage(&self, legs: impl Iterator<Item = Leg>, from: f64) -> Passage {
        let mut pieces = Vec::new();
        for leg in legs.filter(|leg| leg.end() > from) {
            let (bays, start) = (&self.courses[leg.course].bays, (from - leg.origin).max(0.0));
            let bay = bays.iter().position(|bay| leg.origin + bay.range.start > from);
            pieces.push((leg, Interval::new(start, bay.map_or(leg.length, |bay| bays[bay].range.start))));
            if let Some(bay) = bay {
                return Passage { pieces, stand: Some(Stand { course: leg.course, bay, origin: leg.origin }) };
            }
        }
        Passage { pieces, stand: None }
    }

    pub(super) fn lanes_of<'a>(&'a self, passage: &'a Passage) -> impl Iterator<Item = &'a Lane> {
        passage.pieces.iter().map(|(leg, _)| self.courses.lane(leg.course))
    }

    pub(super) fn outlook(&self, driver: &Driver, passage: &Passage) -> Outlook {
        match self.traffic_in(passage, u64::MAX) {
            Outlook::Blocked => Outlook::Blocked,
            _ if passage.stand.is_some_and(|stand| !self.has_place(driver, stand)) => Outlook::Full,
            outlook => outlook,
        }
    }

    /// What the obstacles in a passage make of it, and the claims that came before a ticket.
    pub(super) fn traffic_in(&self, passage: &Passage, ticket: u64) -> Outlook {
        let mut delay = None::<f64>;
        for &(leg, range) in &passage.pieces {
            let course = &self.courses[leg.course];
            if course.obstacles.iter().any(|&obstacle| range.contains(obstacle)) {
                return Outlook::Blocked;
            }
            for clash in course.clashes.iter().filter(|clash| clash.own.overlaps(range)) {
                for claim in self.courses[clash.other].claims.iter().filter(|claim| claim.ticket < ticket) {
                    let Some(other) = self.other(claim.holder.car) else { continue };
                    let at = other.odometer - claim.holder.origin;
                    if !claim.range.overlaps(clash.theirs) || at - CLAIM_LAG >= clash.theirs.end {
                        continue;
                    }
                    if other.pending.is_none() && other.waited > STALLED {
                        return Outlook::Blocked;
                    }
                    let own =
                        other.pending.map_or(0.0, |pending| pending.delay) + (clash.theirs.end - at) / PASSING_SPEED;
                    delay = Some(delay.map_or(own, |delay| delay.max(own)));
                }
            }
        }
        delay.map_or(Outlook::Clear, Outlook::Busy)
    }

    fn has_turn(&self, driver: &Driver, stand: Stand) -> bool {
        self.next_in(stand).is_none_or(|other| (other.urgency, other.waited) < (driver.urgency, driver.waited))
    }

    fn has_place(&self, driver: &Driver, stand: Stand) -> bool {
        self.has_turn(driver, stand)
            && self.back_of_queue(stand, f64::NEG_INFINITY, driver.spacing) >= self.bay(stand).range.start + BAY_MARGIN
    }

    /// How far along a bay's lane a car could come from a distance, even if nobody left the bay.
    pub(super) fn back_of_queue(&self, stand: Stand, from: f64, spacing: f64) -> f64 {
        let bay = self.bay(stand);
        let standing = |&Occupant { car, origin }: &Occupant| {
            let other = self.other(car)?;
            Some([other.odometer - origin, other.rests_at() - origin, other.spacing.max(spacing)])
        };
        let obstacles = self.courses[stand.course].obstacles.iter().filter(|&&obstacle| bay.range.contains(obstacle));
        let mut ahead: Vec<[f64; 3]> =
            bay.queue.iter().filter_map(standing).chain(obstacles.map(|&at| [at, at, spacing])).collect();
        ahead.retain(|&[at, ..]| at > from);
        ahead.sort_by(|a, b| b[0].total_cmp(&a[0]));
        ahead.into_iter().fold(bay.range.end, |free, [_, rests_at, spacing]| free.min(rests_at) - spacing)
    }

    pub(super) fn is_first_in(&self, driver: &Driver, stand: Stand) -> bool {
        let own = driver.odometer - stand.origin;
        let is_ahead = |&other: &Occupant| (self.distance_of(other), other.car) > (own, driver.id);
        let is_in_way = |&obstacle: &f64| obstacle > own && obstacle < self.bay(stand).range.end;
        !self.bay(stand).queue.iter().any(is_ahead) && !self.courses[stand.course].obstacles.iter().any(is_in_way)
    }

    /// Whether a car that has booked its way out of a bay has yet to pass a distance in it.
    pub(super) fn is_overtaken(&self, stand: Stand, distance: f64) -> bool {
        let is_exit = |claim: &&Claim| claim.range.start > distance;
        self.courses[stand.course].claims.iter().filter(is_exit).any(|claim| self.distance_of(claim.holder) < distance)
    }

    /// The driver that is next to have a place in a bay.
    pub(super) fn next_in(&self, stand: Stand) -> Option<&Driver> {
        self.other(self.bay(stand).next_in?).filter(|other| other.wanted_bay == Some((stand.course, stand.bay)))
    }

    /// Whether a bay's first car wants a place in a bay whose first car does too, and so on round to the driver's own.
    pub(super) fn waits_for(&self, Stand { course, bay, .. }: Stand, driver: &Driver) -> bool {
        let wanted_from = |&(course, bay): &(CourseId, usize)| {
            self.courses[course].bays[bay].queue.iter().find_map(|other| self.other(other.car)?.wanted_bay)
        };
        let own = driver.stand.map(|stand| (stand.course, stand.bay));
        std::iter::successors(Some((course, bay)), wanted_from).take(MAX_CYCLE).any(|bay| Some(bay) == own)
    }

    pub(super) fn wait_for_place(&mut self, driver: &mut Driver, stand: Stand) {
        if self.has_turn(driver, stand) {
            self.courses[stand.course].bays[stand.bay].next_in = Some(driver.id);
        }
        driver.wanted_bay = Some((stand.course, stand.bay));
    }
}
