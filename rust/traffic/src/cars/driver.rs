//! One driver: where it is, the way that it means to go, and what it has booked. All are measured on its odometer.

use std::collections::VecDeque;

use glam::DVec3;
use splineworks_path::Interval;
use splineworks_roads::flat::eased;

use super::CarId;
use super::courses::{CourseId, Courses};
use crate::lanes::{LaneId, Trail};
use crate::parameters::LEAST_WHEELBASE;
use crate::routes::RouteLeg;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pose {
    pub position: DVec3,
    pub heading: DVec3,
}

/// One lane of a drive.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Leg {
    pub course: CourseId,
    /// The odometer at the lane's start.
    pub origin: f64,
    pub length: f64,
    /// Of the drive, as far as this lane.
    pub trail: Trail,
}

/// A place in a bay.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stand {
    pub course: CourseId,
    pub bay: usize,
    /// The odometer at the start of the bay's lane.
    pub origin: f64,
}

/// A claim as its holder knows it.
#[derive(Clone, Copy)]
pub(super) struct HeldClaim {
    pub course: CourseId,
    pub ticket: u64,
    /// The odometer where it begins, and where it is given up.
    pub span: Interval,
}

/// A booking that waits for earlier ones to pass.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub ticket: u64,
    pub stand: Option<Stand>,
    /// The seconds that it expects to wait.
    pub delay: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub position: DVec3,
    /// How far that was from the nearest lane, when it was given.
    pub gap: f64,
    /// On the last lane of the route.
    pub distance: f64,
    /// Known once that lane is among the legs.
    pub odometer: Option<f64>,
}

/// A move to the lane of the first leg, from the one beside it.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub from: CourseId,
    pub span: Interval,
}

#[derive(Default)]
pub(super) struct Driver {
    pub id: CarId,
    /// The metres that its middle has gone.
    pub odometer: f64,
    pub speed: f64,
    pub top_speed: f64,
    pub spacing: f64,
    /// It is on the first. There are none if it is stranded.
    pub legs: VecDeque<Leg>,
    /// The lane beside the last leg that it has yet to move to.
    pub wanted_lane: Option<LaneId>,
    /// What follows the legs, as far as the goal.
    pub route: VecDeque<RouteLeg>,
    /// The leg that it has just left, which its rear may still be on.
    pub behind: Option<Leg>,
    /// The lanes on which others must keep their distance from it.
    pub occupied: Vec<Leg>,
    pub change: Option<Change>,
    /// The furthest bay that it may drive to, and the odometer at the end of that.
    pub stand: Option<Stand>,
    pub booked_to: f64,
    pub claims: Vec<HeldClaim>,
    pub pending: Option<Pending>,
    /// A full bay in which it is waiting for a place.
    pub wanted_bay: Option<(CourseId, usize)>,
    /// With none, it wanders.
    pub goal: Option<Goal>,
    /// The seconds for which it has stood.
    pub waited: f64,
    /// The seconds for which it has queued since it last booked, and after how many it will next look for another way.
    pub held_up: f64,
    pub next_look: f64,
    /// In seconds, how badly it is held up, or else whoever is waiting for its place.
    pub urgency: f64,
    /// For its next choice of way.
    pub seed: u64,
    /// Where it first was.
    pub origin: Pose,
    /// Where it stays, while no road is near.
    pub stranded_at: Option<Pose>,
    pub is_at_end: bool,
    pub has_lost_route: bool,
}

impl Leg {
    pub fn new(courses: &Courses, course: CourseId, origin: f64, trail: Trail) -> Self {
        Self { course, origin, trail, length: courses.line(course).length() }
    }

    pub fn end(&self) -> f64 {
        self.origin + self.length
    }
}

impl Driver {
    pub fn last_leg(&self) -> Leg {
        self.legs[self.legs.len() - 1]
    }

    /// The index of the leg on which its booking ends.
    pub fn last_booked_leg(&self) -> usize {
        self.legs.iter().position(|leg| leg.end() >= self.booked_to).unwrap_or(self.legs.len() - 1)
    }

    /// The odometer at which it will stop of its own accord.
    pub fn rests_at(&self) -> f64 {
        if self.top_speed <= 0.0 {
            self.odometer
        } else {
            self.goal.and_then(|goal| goal.odometer).unwrap_or(f64::INFINITY)
        }
    }

    /// The place that is some way ahead on its drive. Past either end, the drive runs straight on.
    pub fn position(&self, courses: &Courses, ahead: f64) -> DVec3 {
        if let Some(Pose { position, heading }) = self.stranded_at {
            return position + heading * ahead;
        }
        let odometer = self.odometer + ahead;
        let leg = match self.behind {
            Some(behind) if odometer < self.legs[0].origin => behind,
            _ => self.legs.iter().copied().find(|leg| odometer <= leg.end()).unwrap_or(self.last_leg()),
        };
        let (line, distance) = (courses.line(leg.course), odometer - leg.origin);
        let position = line.extended(distance);
        match self.change {
            Some(Change { from, span }) if odometer < span.end => {
                let beside = courses.line(from);
                beside.at(beside.abreast(line, distance)).lerp(position, eased((odometer - span.start) / span.length()))
            }
            _ => position,
        }
    }

    pub fn pose(&self, courses: &Courses) -> Pose {
        let [rear, front] = [-0.5, 0.5].map(|side| self.position(courses, side * LEAST_WHEELBASE));
        Pose { position: self.position(courses, 0.0), heading: (front - rear).normalize_or(DVec3::NEG_Z) }
    }
}
