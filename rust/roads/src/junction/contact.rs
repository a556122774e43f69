//! A place where two roads touch, or one touches itself.

use glam::{DVec2, DVec3};
use splineworks_path::{End, Id, Interval};

use super::ArmRef;
use crate::road::{Road, RoadKey};

/// The sharpest that the nose between two roads is made, unless the radius is set lower still.
const NOSE_RADIUS: f64 = 0.5;
/// What a kerb's radius has over the width of the pavement that it carries.
const BACK_RADIUS: f64 = 0.15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Control {
    /// The lesser arms give way.
    #[default]
    GiveWay,
    /// The same, with stop lines.
    Stop,
    /// The same, with no lines.
    Unmarked,
}

/// How a junction is made.
#[derive(Clone, Debug, PartialEq)]
pub struct JunctionRules {
    pub enabled: bool,
    pub kerb_radius: f64,
    /// Zero is no roundabout.
    pub roundabout_radius: f64,
    pub control: Control,
    /// Arms whose markings ask for a crossing get one.
    pub crossings: bool,
    /// From one arm to another.
    pub banned_turns: Vec<[ArmRef; 2]>,
}

impl Default for JunctionRules {
    fn default() -> Self {
        Self {
            enabled: true,
            kerb_radius: 4.0,
            roundabout_radius: 0.0,
            control: Control::GiveWay,
            crossings: true,
            banned_turns: Vec::new(),
        }
    }
}

impl JunctionRules {
    /// Where any road is track, there are no round kerbs, roundabouts or crossings for people.
    pub(crate) fn between<'a>(self, roads: impl IntoIterator<Item = &'a Road>) -> Self {
        match roads.into_iter().any(Road::is_track) {
            true => Self { kerb_radius: 0.0, roundabout_radius: 0.0, crossings: false, ..self },
            false => self,
        }
    }

    /// For a kerb that carries something this wide.
    pub(crate) fn radii(&self, reach: f64) -> KerbRadii {
        let least = NOSE_RADIUS.min(self.kerb_radius).max(if reach > 0.0 { reach + BACK_RADIUS } else { 0.01 });
        KerbRadii { least, best: least.max(self.kerb_radius) }
    }
}

/// The sharpest that a kerb may be, and how round it is where there is room.
#[derive(Clone, Copy)]
pub(crate) struct KerbRadii {
    pub least: f64,
    pub best: f64,
}

/// One road's part in a contact.
#[derive(Clone, Copy, Debug)]
pub struct Approach {
    pub road: RoadKey,
    pub distance: f64,
    /// The end of the road that is here, if any. What it overshoots by is dropped.
    pub end: Option<End>,
    /// The distances between which even the sharpest kerbs need its place.
    pub needs: Interval,
    /// The same for kerbs of the radius that was asked for.
    pub wants: Interval,
    /// How much more it could use, for a crossing and to ease its slope.
    pub apron: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Meeting,
    /// The roads overlap, but traffic does not pass from one to the other.
    Graze,
    /// A lone end, which has a turning circle.
    DeadEnd,
}

#[derive(Clone, Debug)]
pub struct Contact {
    pub id: Id,
    pub approaches: [Approach; 2],
    pub touch: Touch,
    pub centre: DVec3,
    /// Closes the gap between an end and the other road. It is convex, as these others are.
    pub bridge: Vec<DVec2>,
    /// Blends the widths of two ends.
    pub taper: Vec<Vec<DVec2>>,
    /// The round outside of a bend that two ends make.
    pub elbow: Vec<DVec2>,
    /// Half of each road's width, added up.
    pub size: f64,
    /// If a marker overrides the network's.
    pub rules: Option<(JunctionRules, DVec3)>,
}
