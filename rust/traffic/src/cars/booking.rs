//! When a driver books its next passage, and what it does when it cannot.

use splineworks_path::Interval;
use splineworks_roads::Light;

use super::changing::LEAST_CHANGE;
use super::courses::{Claim, Occupant};
use super::driver::{Driver, HeldClaim, Pending, Stand};
use super::driving::{WAITING_SPEED, stopping_distance};
use super::passage::{CLAIM_LAG, Outlook, Passage};
use super::{Cars, Surroundings};
use crate::routes::Changes;

/// A driver books this many seconds and metres before it would have to brake.
const BOOKING_SECONDS: f64 = 0.5;
const BOOKING_METRES: f64 = 2.0;
/// One that has priority books this many seconds before it arrives, and no fewer metres. That is the gap that others need.
const PRIORITY_SECONDS: f64 = 4.0;
const PRIORITY_METRES: f64 = 10.0;
/// After this many seconds in a queue it takes its turn, whoever has priority.
const PATIENCE: f64 = 12.0;
/// The seconds between its looks for another way, and those that another way must save a wanderer, and a driver with a goal.
const LOOK_SECONDS: f64 = 1.0;
const DETOUR_SECONDS: f64 = 8.0;
const DETOUR_FROM_ROUTE_SECONDS: f64 = 30.0;
/// Seconds. A driver that has stood this long gives back the passages that it has not entered.
const GIVE_BACK_SECONDS: f64 = 3.0;
/// Seconds. One that has stood this long keeps its turn for a place while its light is red, or other arms might take every one.
const KEEPS_TURN_AT_RED: f64 = 45.0;
/// Seconds. One that is holding up others so badly asks for its place at red, and so hurries whoever is in that.
const TAKES_TURN_AT_RED: f64 = 80.0;
/// Metres. It has stopped at a line if it stands this near.
const AT_THE_LINE: f64 = 0.1;

impl Cars {
    pub(super) fn book_ahead(&mut self, driver: &mut Driver, around: Surroundings) {
        if driver.waited > GIVE_BACK_SECONDS && driver.pending.is_none() && !driver.claims.is_empty() {
            self.give_back(driver);
        }
        if let Some(pending) = driver.pending {
            return self.start_when_clear(driver, pending, around);
        }
        let gap = |driver: &Driver| driver.booked_to - driver.odometer;
        let late = stopping_distance(driver.speed, BOOKING_SECONDS) + BOOKING_METRES;
        let early = late.max(PRIORITY_SECONDS * driver.speed).max(PRIORITY_METRES);
        let wanted_bay = driver.wanted_bay.take();
        while gap(driver) < early && self.may_book(driver) {
            driver.urgency = self.urgency(driver);
            self.plan(driver);
            let passage = self.passage(driver.legs.iter().copied(), driver.booked_to);
            let gives_way = self
                .lanes_of(&passage)
                .any(|lane| lane.phase.is_some() || lane.conflicts.iter().any(|conflict| conflict.yields));
            if passage.pieces.is_empty() || (gives_way && gap(driver) > late) {
                return;
            }
            if !self.is_open(driver, &passage, around) {
                driver.wanted_bay = wanted_bay.filter(|_| driver.waited > KEEPS_TURN_AT_RED);
                if let Some(stand) = passage.stand.filter(|_| driver.urgency > TAKES_TURN_AT_RED) {
                    self.wait_for_place(driver, stand);
                }
                return;
            }
            match self.outlook(driver, &passage) {
                Outlook::Clear => self.book(driver, &passage),
                _ if driver.urgency < PATIENCE || driver.speed > WAITING_SPEED => return,
                _ if driver.held_up < driver.next_look => return driver.wanted_bay = wanted_bay,
                outlook => return self.stop_waiting(driver, passage, outlook, around),
            }
        }
    }

    /// The first car of a full bay has been held up as long as whoever waits for a place there. Without this priority inheritance,
    /// each merge downstream would halve a queue's share of the road.
    fn urgency(&self, driver: &Driver) -> f64 {
        let waiting = driver.stand.and_then(|stand| self.next_in(stand));
        let own = driver.held_up.min(PATIENCE + driver.waited);
        waiting.map_or(own, |other| other.urgency.max(own))
    }

    fn may_book(&self, driver: &Driver) -> bool {
        let Some(stand) = driver.stand else { return driver.rests_at() > driver.booked_to };
        let is_last_bay =
            stand.bay + 1 == self.courses[stand.course].bays.len() && driver.last_leg().course == stand.course;
        let can_still_change =
            driver.wanted_lane.is_some() && is_last_bay && driver.booked_to - driver.odometer > LEAST_CHANGE;
        driver.rests_at() > driver.booked_to && !can_still_change && self.is_first_in(driver, stand)
    }

    /// Whether lights, trains and stop lines let it in. Of junctions with no bay between them, the first one's light counts.
    fn is_open(&self, driver: &Driver, passage: &Passage, around: Surroundings) -> bool {
        let has_stopped = driver.speed < WAITING_SPEED && driver.booked_to - driver.odometer < AT_THE_LINE;
        let is_inside = driver.stand.is_none() && self.courses.lane(driver.legs[0].course).is_turn();
        let light = self.lanes_of(passage).find_map(|lane| lane.phase).map(|phase| phase.light(around.clock));
        is_inside
            || (light.is_none_or(|light| light == Light::Green)
                && (has_stopped || !self.lanes_of(passage).any(|lane| lane.has_stop_line))
                && !self.is_shut(passage, around))
    }

    /// Whether it has a level crossing that a train has shut.
    fn is_shut(&self, passage: &Passage, around: Surroundings) -> bool {
        self.lanes_of(passage).filter_map(|lane| lane.crossing).any(|crossing| around.trains.shuts(crossing))
    }

    /// Takes its turn at the passage that it wants, or at one that it would be through much sooner.
    fn stop_waiting(&mut self, driver: &mut Driver, passage: Passage, outlook: Outlook, around: Surroundings) {
        driver.next_look = driver.held_up + LOOK_SECONDS;
        if driver.stand.is_none() {
            self.book(driver, &passage);
            return;
        }
        // What has been full for so long may well be full as long again.
        let expected = if let Outlook::Busy(seconds) = outlook { seconds } else { driver.waited };
        let saving = if driver.goal.is_some() { DETOUR_FROM_ROUTE_SECONDS } else { DETOUR_SECONDS };
        if let Some(detour) = self.find_detour(driver, expected + passage.seconds() - saving, around) {
            driver.legs.truncate(driver.last_booked_leg());
            driver.legs.extend(detour.pieces.iter().map(|&(leg, _)| leg));
            let (last, entry) = (driver.legs.len() - 1, detour.pieces[detour.pieces.len() - 1].1.end);
            self.route_again(driver, last, entry, Changes::ByDriver);
            self.queue_for(driver, &detour);
        } else if matches!(outlook, Outlook::Busy(_)) {
            self.queue_for(driver, &passage);
        } else if let Some(stand) = passage.stand.filter(|_| outlook == Outlook::Full) {
            let way_out = if self.waits_for(stand, driver) { self.find_way_out(driver) } else { None };
            self.wait_for_place(driver, way_out.unwrap_or(stand));
        }
    }

    /// A bay that it could go to, and that is not waiting for it. Without a turn for a place there, others might take every one.
    fn find_way_out(&mut self, driver: &Driver) -> Option<Stand> {
        self.other_passages(driver)
            .iter()
            .filter_map(|passage| passage.stand)
            .find(|&stand| !self.waits_for(stand, driver))
    }

    /// Every passage that it could take next.
    fn other_passages(&mut self, driver: &Driver) -> Vec<Passage> {
        let own = driver.legs[driver.last_booked_leg()];
        let mut passages = Vec::new();
        for way in self.courses.ways_after(own).iter() {
            let legs: Vec<_> = [own].into_iter().chain(self.courses.legs_after(own, way)).collect();
            passages.push(self.passage(legs.into_iter(), driver.booked_to));
        }
        passages.retain(|passage| passage.pieces.first().is_some_and(|&(leg, _)| leg == own));
        passages
    }

    /// The passage that it would be through soonest, if that is within some seconds.
    fn find_detour(&mut self, driver: &Driver, mut within: f64, around: Surroundings) -> Option<Passage> {
        let mut best = None;
        for passage in self.other_passages(driver) {
            let delay = match self.outlook(driver, &passage) {
                Outlook::Clear => passage.seconds(),
                Outlook::Busy(seconds) => seconds + passage.seconds(),
                Outlook::Full | Outlook::Blocked => continue,
            };
            if delay < within && self.is_open(driver, &passage, around) {
                (within, best) = (delay, Some(passage));
            }
        }
        best
    }

    /// Claims a passage, and a place in its bay. Returns its ticket.
    fn claim(&mut self, driver: &mut Driver, passage: &Passage) -> u64 {
        self.next_ticket += 1;
        let ticket = self.next_ticket;
        for &(leg, range) in &passage.pieces {
            let lag = if range.end < leg.length { 0.0 } else { CLAIM_LAG };
            self.courses[leg.course].claims.push(Claim {
                holder: Occupant { car: driver.id, origin: leg.origin },
                range,
                ticket,
            });
            let span = Interval::new(range.start, range.end + lag).shifted(leg.origin);
            driver.claims.push(HeldClaim { course: leg.course, ticket, span });
        }
        if let Some(stand) = passage.stand {
            self.join_queue(driver, stand);
        }
        ticket
    }

    fn book(&mut self, driver: &mut Driver, passage: &Passage) {
        self.claim(driver, passage);
        self.set_off(driver, passage);
    }

    /// Books a passage that it may enter only when the earlier claims on it are gone.
    fn queue_for(&mut self, driver: &mut Driver, passage: &Passage) {
        driver.pending = Some(Pending { ticket: self.claim(driver, passage), stand: passage.stand, delay: 0.0 });
    }

    fn start_when_clear(&mut self, driver: &mut Driver, pending: Pending, around: Surroundings) {
        let passage = self.passage(driver.legs.iter().copied(), driver.booked_to);
        let is_shut = self.is_shut(&passage, around);
        match self.traffic_in(&passage, pending.ticket) {
            _ if is_shut || driver.top_speed <= 0.0 => self.call_off(driver),
            Outlook::Clear => {
                driver.pending = None;
                self.set_off(driver, &passage);
            }
            Outlook::Busy(delay) => driver.pending = Some(Pending { delay, ..pending }),
            Outlook::Full | Outlook::Blocked => self.call_off(driver),
        }
    }

    /// It is now sure to leave its bay, so its place there is free.
    fn set_off(&mut self, driver: &mut Driver, passage: &Passage) {
        self.leave_stand(driver);
        let (leg, range) = passage.pieces[passage.pieces.len() - 1];
        driver.booked_to = leg.origin + passage.stand.map_or(range.end, |stand| self.bay(stand).range.end);
        (driver.stand, driver.waited, driver.held_up, driver.next_look) = (passage.stand, 0.0, 0.0, 0.0);
    }

    pub(super) fn call_off(&mut self, driver: &mut Driver) {
        let Some(Pending { ticket, stand, .. }) = driver.pending.take() else { return };
        self.release(driver, |claim| claim.ticket == ticket);
        if let Some(stand) = stand {
            self.leave_queue(driver, stand);
        }
    }

    /// Takes a place in the first bay that it has not left, in place of all that it has booked beyond.
    fn give_back(&mut self, driver: &mut Driver) {
        let bays = driver.legs.iter().flat_map(|leg| {
            (0..self.courses[leg.course].bays.len()).map(|bay| Stand { course: leg.course, bay, origin: leg.origin })
        });
        let ends = bays.map(|stand| (stand, stand.origin + self.bay(stand).range.end));
        let first = { ends }.find(|&(_, end)| end >= driver.odometer).filter(|&(_, end)| end < driver.booked_to);
        if let Some((stand, end)) = first {
            self.release(driver, |claim| claim.span.start > end - CLAIM_LAG && claim.span.end > end);
            self.leave_stand(driver);
            self.take_stand(driver, stand);
        }
    }

    /// Keeps others out of the place where it has been put down.
    pub(super) fn claim_own_place(&mut self, driver: &mut Driver) {
        let leg = driver.legs[0];
        let range = Interval::around(driver.odometer - leg.origin, 0.5 * CLAIM_LAG);
        self.claim(driver, &Passage { pieces: vec![(leg, range)], stand: None });
    }

    pub(super) fn release(&mut self, driver: &mut Driver, is_released: impl Fn(&HeldClaim) -> bool) {
        for held in driver.claims.extract_if(.., |claim| is_released(claim)) {
            let claims = &mut self.courses[held.course].claims;
            // A passage may take one lane twice, and the first of its claims there is the first to go.
            if let Some(index) = claims.iter().position(|claim| claim.ticket == held.ticket) {
                claims.remove(index);
            }
        }
    }

    pub(super) fn take_stand(&mut self, driver: &mut Driver, stand: Stand) {
        self.join_queue(driver, stand);
        (driver.stand, driver.booked_to) = (Some(stand), stand.origin + self.bay(stand).range.end);
    }

    pub(super) fn leave_stand(&mut self, driver: &mut Driver) {
        if let Some(stand) = driver.stand.take() {
            self.leave_queue(driver, stand);
        }
    }

    fn join_queue(&mut self, driver: &Driver, Stand { course, bay, origin }: Stand) {
        self.courses[course].bays[bay].queue.push(Occupant { car: driver.id, origin });
    }

    fn leave_queue(&mut self, driver: &Driver, Stand { course, bay, origin }: Stand) {
        self.courses[course].bays[bay].queue.retain(|other| (other.car, other.origin) != (driver.id, origin));
    }
}
