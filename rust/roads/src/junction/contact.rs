//! A place where two roads touch, or one touches itself.

use glam::{DVec2, DVec3};
use splineworks_path::{End, Id, Interval};

use super::ArmRef;
use crate::road::{Road, RoadKey};

/// The sharpest that the nose between two roads is made, in metres, unless the radius is set lower still.
const NOSE_RADIUS: f64 = 0.5;
/// The metres of radius that are left at the back of a pavement, so that it does not fold over itself on a corner.
const BACK_RADIUS: f64 = 0.15;
/// The radius of a square corner, in metres. A ball of no size would get clear of nothing.
const LEAST_RADIUS: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Control {
    /// The minor arms give way.
    #[default]
    GiveWay,
    /// The minor arms give way, at stop lines.
    Stop,
    /// The minor arms give way, with no lines.
    Unmarked,
    /// The arms take turns, at stop lines.
    Lights,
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
    pub(crate) fn suited_to<'a>(self, roads: impl IntoIterator<Item = &'a Road>) -> Self {
        if roads.into_iter().any(Road::is_track) {
            Self { kerb_radius: 0.0, roundabout_radius: 0.0, crossings: false, ..self }
        } else {
            self
        }
    }

    /// For a kerb that carries verges or pavements which `reach` this far from it.
    pub(crate) fn radii(&self, reach: f64) -> KerbRadii {
        let for_roadside = if reach > 0.0 { reach + BACK_RADIUS } else { LEAST_RADIUS };
        let least = NOSE_RADIUS.min(self.kerb_radius).max(for_roadside);
        KerbRadii { least, best: least.max(self.kerb_radius) }
    }
}

/// The rules of a marker, and the position of the contact or dead end that it was placed on.
#[derive(Clone, Debug)]
pub struct MarkerRules {
    pub rules: JunctionRules,
    pub position: DVec3,
}

/// The sharpest that a kerb may be, and how round it is where there is room.
#[derive(Clone, Copy)]
pub(crate) struct KerbRadii {
    pub least: f64,
    pub best: f64,
}

/// One road's side of a contact.
#[derive(Clone, Copy, Debug)]
pub struct Approach {
    pub road: RoadKey,
    pub distance: f64,
    /// The end of the road that is here, if any. What it overshoots by is dropped.
    pub end: Option<End>,
    /// The range of the road that must be trimmed for even the sharpest kerbs.
    pub needs: Interval,
    /// The range that must be trimmed for kerbs of the radius that was asked for.
    pub wants: Interval,
    /// How much more straight road it could use beyond that, for a crossing and to ease its slope.
    pub apron: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// Traffic can pass from one road to the other.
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
    /// If one road is a footpath or a driveway, the number of the approach whose pavement it crosses.
    pub pavement: Option<usize>,
    /// A convex filler that closes the gap between the two roads.
    pub bridge: Vec<DVec2>,
    /// Convex fillers that blend the widths of two ends.
    pub taper: Vec<Vec<DVec2>>,
    /// A convex filler for the round outside of a bend that two ends make.
    pub elbow: Vec<DVec2>,
    /// Half of each road's width, added up.
    pub size: f64,
    /// If one overrides the network's rules here.
    pub marker: Option<MarkerRules>,
}

impl Contact {
    pub fn is_enabled(&self) -> bool {
        self.marker.as_ref().is_none_or(|marker| marker.rules.enabled)
    }
}
