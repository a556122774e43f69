//! One junction: the surface that takes the place of some parts of roads, and the ways across it.
//!
//! Its outline is the union of those parts, with a ball rolled round it for kerbs. So acute arms, and junctions
//! that run into each other, need no rules of their own.

mod arm_names;
mod contact;
mod corners;
mod course;
mod fingerprint;
mod heights;
mod kerb;
mod markings;
mod meshing;
mod outline;
mod paving;
mod track;
mod turns;

use std::sync::{Arc, OnceLock};

pub use arm_names::{ArmName, ArmRef};
pub(crate) use contact::KerbRadii;
pub use contact::{Approach, Contact, Touch};
pub use contact::{Control, JunctionRules};
use glam::{DVec2, DVec3};
use heights::Heights;
pub(crate) use markings::CROSSING_ROOM;
pub use meshing::Made;
use outline::Outline;
use paving::Paving;
use splineworks_path::{End, Interval, Side};
pub use track::{Blade, Lie};
pub use track::{Leg, SwitchKey, Trackwork};
pub use turns::{Conflict, Turn};

use crate::flat::{self, by_place, on_map};
use crate::road::{Road, RoadSection};

/// The part of a road that a junction takes.
#[derive(Clone)]
pub struct Part {
    pub road: Arc<Road>,
    /// Infinite where the road does not run on.
    pub opening: Interval,
    /// What is paved of that.
    pub extent: Interval,
}

/// A road that leaves a junction.
pub struct Arm {
    pub part: usize,
    pub road: Arc<Road>,
    /// The way that the road's distances grow is out of the junction.
    pub leaves_forward: bool,
    /// At its mouth, where the road's own mesh starts.
    pub section: RoadSection,
}

pub struct Junction {
    pub parts: Vec<Part>,
    /// Never empty. In an order that depends only on where they are.
    pub contacts: Vec<Arc<Contact>>,
    /// Convex shapes that are paved as well.
    fillers: Vec<Vec<DVec2>>,
    /// Clockwise from -Z, as seen from above.
    pub arms: Vec<Arm>,
    pub centre: DVec3,
    pub rules: JunctionRules,
    pub keeps_left: bool,
    shape: OnceLock<Shape>,
    turns: OnceLock<Vec<Turn>>,
    trackwork: OnceLock<Trackwork>,
}

struct Shape {
    outline: Outline,
    heights: Heights,
}

impl Arm {
    pub fn outward(&self) -> DVec2 {
        self.section.forward() * if self.leaves_forward { 1.0 } else { -1.0 }
    }

    /// Right and left, looking outward.
    fn edges(&self) -> [DVec2; 2] {
        let [left, right] = self.section.segment();
        if self.leaves_forward { [right, left] } else { [left, right] }
    }

    /// From the middle of the road outward.
    fn lanes(&self, leaving: bool, keeps_left: bool) -> Vec<usize> {
        self.road.lanes_going(leaving == self.leaves_forward, keeps_left)
    }

    /// The greater road has the greater rank.
    fn rank(&self) -> f64 {
        let size = (4.0 * self.section.half_width()).round() + (self.road.lanes[0] + self.road.lanes[1]) as f64;
        if self.road.is_track() { size - 1000.0 } else { size }
    }
}

impl Junction {
    pub fn new(
        mut parts: Vec<Part>,
        contacts: Vec<Arc<Contact>>,
        fillers: Vec<Vec<DVec2>>,
        usual: &JunctionRules,
        keeps_left: bool,
    ) -> Self {
        parts.sort_by_cached_key(|part| {
            part.extent.ends().map(|end| by_place(part.road.section(end).edges[Side::Left]))
        });
        let (rules, site) = contacts.iter().find_map(|contact| contact.rules.clone()).unzip();
        let (rules, mean) = (
            rules.unwrap_or_else(|| usual.clone()).between(parts.iter().map(|part| &*part.road)),
            mean_centre(&contacts),
        );
        let centre = site.filter(|_| rules.roundabout_radius > 0.0).unwrap_or(mean);
        let mut arms = Vec::new();
        for (index, Part { road, opening, .. }) in parts.iter().enumerate() {
            for end in End::BOTH.into_iter().filter(|&end| opening.at(end).is_finite()) {
                arms.push(Arm {
                    part: index,
                    road: road.clone(),
                    leaves_forward: end == End::End,
                    section: road.section(opening.at(end)),
                });
            }
        }
        let way = |arm: &Arm| bearing(arm.section.centre() - on_map(centre));
        arms.sort_by(|a, b| way(a).total_cmp(&way(b)));
        Self {
            parts,
            contacts,
            fillers,
            arms,
            centre,
            rules,
            keeps_left,
            shape: OnceLock::new(),
            turns: OnceLock::new(),
            trackwork: OnceLock::new(),
        }
    }

    fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| Shape { outline: Outline::new(self), heights: Heights::new(self) })
    }

    /// Its top, and the lines along which that meets the ground, with the road on their left.
    pub fn surface(&self) -> Option<(Paving, Vec<Vec<DVec3>>)> {
        let Shape { outline, heights } = self.shape();
        let kerbs: Vec<Vec<DVec2>> = match &outline.kerbs {
            Some(loops) => loops.iter().flatten().map(|kerb| kerb.points.clone()).collect(),
            None => outline.plain.iter().map(|edge| [&edge[..], &edge[..1]].concat()).collect(),
        };
        let raised =
            |kerb: &Vec<DVec2>| flat::divided(kerb, heights.spacing).into_iter().map(|at| heights.at(at)).collect();
        let loops: Vec<_> = outline.loops.iter().filter(|edge| edge.len() > 2).cloned().collect();
        Some((
            Paving::plain(&loops, heights)?,
            kerbs.iter().map(raised).filter(|kerb: &Vec<_>| kerb.len() > 1).collect(),
        ))
    }

    pub fn trackwork(&self) -> &Trackwork {
        self.trackwork.get_or_init(|| Trackwork::new(&self.parts, &self.contacts))
    }

    pub fn is_level_crossing(&self) -> bool {
        self.roads().any(Road::is_track) && !self.roads().all(Road::is_track)
    }

    pub fn roads(&self) -> impl Iterator<Item = &Road> {
        self.parts.iter().map(|part| &*part.road)
    }

    /// The two arms that have priority: the greatest road, running as straight as can be.
    fn main_arms(&self) -> Option<[usize; 2]> {
        let pairs = (0..self.arms.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let merit = |pair: &[usize; 2]| {
            let [a, b] = pair.map(|arm| &self.arms[arm]);
            let straightness = (-8.0 * a.outward().dot(b.outward())).round();
            a.rank().min(b.rank()) + straightness + if a.part == b.part { 2.5 } else { 0.0 }
        };
        pairs.max_by(|a, b| merit(a).total_cmp(&merit(b))).filter(|_| !self.is_roundabout())
    }

    /// The road whose surface it has.
    fn main_road(&self) -> &Road {
        let greatest = || self.arms.iter().max_by(|a, b| a.rank().total_cmp(&b.rank()));
        self.main_arms().map(|arms| &self.arms[arms[0]]).or_else(greatest).map_or(&self.parts[0].road, |arm| &arm.road)
    }

    fn is_roundabout(&self) -> bool {
        self.rules.roundabout_radius > 0.0
    }

    /// The radius of a roundabout's island, or zero. A turning circle is all road unless it is very wide.
    fn island_radius(&self) -> f64 {
        let widest =
            self.parts.iter().map(|part| part.road.section(part.extent.start).half_width()).fold(0.0, f64::max);
        let island = self.rules.roundabout_radius - (1.5 * widest).max(5.0);
        if island >= if self.arms.len() > 1 { 1.0 } else { 5.0 } { island } else { 0.0 }
    }
}

/// Clockwise from -Z. What points straight along that is the first, whichever way it is rounded.
pub(crate) fn bearing(way: DVec2) -> f64 {
    (way.x.atan2(way.y) + 0.01).rem_euclid(std::f64::consts::TAU)
}

fn mean_centre(contacts: &[Arc<Contact>]) -> DVec3 {
    let has_meetings = contacts.iter().any(|contact| contact.touch != Touch::Graze);
    let counted = || contacts.iter().filter(|contact| !has_meetings || contact.touch != Touch::Graze);
    counted().map(|contact| contact.centre).sum::<DVec3>() / counted().count() as f64
}
