//! What cars know of each lane, and who is using it. A lane is worked out only when a car first comes near.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use splineworks_path::{Interval, Polyline};

use super::CarId;
use super::layout::{Bend, Footprint};
use crate::lanes::{Lane, LaneId, Lanes};

pub(super) type CourseId = u32;

#[derive(Clone, Copy)]
pub(super) struct Occupant {
    pub car: CarId,
    /// Its odometer at the lane's start.
    pub origin: f64,
}

/// The right to drive a range of a lane.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub holder: Occupant,
    pub range: Interval,
    pub ticket: u64,
}

/// A car in one range of this lane may touch a car in a range of another.
#[derive(Clone, Copy)]
pub(super) struct Clash {
    pub own: Interval,
    pub other: CourseId,
    pub theirs: Interval,
}

pub(super) struct Bay {
    /// Of the middles of the cars that stand in it.
    pub range: Interval,
    /// Those that have a place in it, and have not booked their way out. Some are still on their way.
    pub queue: Vec<Occupant>,
    /// The car that has waited longest for a place.
    pub next_in: Option<CarId>,
}

/// The lanes from the end of one lane to a bay.
pub(super) type Way = Vec<LaneId>;

pub(super) struct Course {
    pub lane: LaneId,
    pub footprints: Option<Arc<[Footprint]>>,
    /// Whether the next three are known.
    pub is_laid_out: bool,
    pub clashes: Vec<Clash>,
    pub bays: Vec<Bay>,
    pub bends: Vec<Bend>,
    /// From its start to its end.
    pub occupants: Vec<Occupant>,
    pub claims: Vec<Claim>,
    pub obstacles: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Courses {
    pub lanes: Arc<Lanes>,
    ids: FxHashMap<LaneId, CourseId>,
    all: Vec<Course>,
    /// These two depend on lanes far away, so any edit clears them.
    pub ways: FxHashMap<LaneId, Arc<[Way]>>,
    pub reaches: FxHashMap<LaneId, usize>,
}

impl Course {
    pub fn new(lane: LaneId) -> Self {
        let (clashes, bays, bends, occupants, claims, obstacles) = Default::default();
        Self { lane, footprints: None, is_laid_out: false, clashes, bays, bends, occupants, claims, obstacles }
    }
}

impl Courses {
    pub fn known(&self, lane: LaneId) -> Option<CourseId> {
        self.ids.get(&lane).copied()
    }

    pub fn id_of(&mut self, lane: LaneId) -> CourseId {
        *self.ids.entry(lane).or_insert_with(|| {
            self.all.push(Course::new(lane));
            self.all.len() as CourseId - 1
        })
    }

    pub fn lane(&self, course: CourseId) -> &Lane {
        &self.lanes[self[course].lane]
    }

    pub fn line(&self, course: CourseId) -> &Polyline {
        &self.lane(course).line
    }
}

impl Index<CourseId> for Courses {
    type Output = Course;

    #[inline]
    fn index(&self, course: CourseId) -> &Course {
        &self.all[course as usize]
    }
}

impl IndexMut<CourseId> for Courses {
    #[inline]
    fn index_mut(&mut self, course: CourseId) -> &mut Course {
        &mut self.all[course as usize]
    }
}
