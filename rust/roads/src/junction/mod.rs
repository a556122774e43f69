//! One junction: the surface that takes the place of some parts of roads, and the ways across it.
//!
//! Its outline is the union of those parts, with a ball rolled round it for kerbs. So acute arms, and junctions
//! that run into each other, need no rules of their own.

mod arm_names;
mod attributes;
mod contact;
mod corners;
mod fingerprint;
mod gores;
mod heights;
mod kerb;
mod lane_lines;
mod lights;
mod markings;
mod meshing;
mod outline;
mod passing;
mod paving;
mod roadsides;
mod track;
mod trajectory;
mod turns;

use std::sync::{Arc, OnceLock};

pub use arm_names::{ArmName, ArmRef};
pub(crate) use contact::KerbRadii;
pub use contact::{Approach, Contact, Control, JunctionRules, MarkerRules, Touch};
use glam::{DVec2, DVec3};
use heights::Heights;
pub use lights::{Light, LightPost, Phase};
pub(crate) use markings::CROSSING_ROOM;
pub use meshing::JunctionMesh;
use outline::Outline;
pub(crate) use passing::Sides;
use paving::Paving;
use splineworks_path::{End, Interval, Side};
pub use track::{Blade, DirectedTrack, SwitchPosition, TrackLeg, Trackwork};
pub use turns::{ArmLane, Conflict, Turn};

use crate::flat::{self, by_place, on_map};
use crate::road::{DeckLine, Mouth, Road, RoadSection, Strip};

/// In choosing the main road, a metre of half-width counts as four lanes, and a straight line as eight.
const RANK_PER_HALF_WIDTH: f64 = 4.0;
const RANK_OF_STRAIGHTNESS: f64 = 8.0;
/// What two arms gain by being one road that runs through.
const RANK_OF_RUNNING_THROUGH: f64 = 2.5;
/// What two arms gain by being a drawn roundabout.
const RANK_OF_A_RING: f64 = 500.0;
/// Two arms rank as the lesser, and this fraction of what the greater has over that.
const SHARE_OF_GREATER_ARM: f64 = 0.3;
const MAX_ARM_ADVANTAGE: f64 = 20.0;
/// Metres. A one-way loop that is longer than this is a circuit, and not a roundabout.
const MAX_RING_LENGTH: f64 = 400.0;
/// Track ranks below any road.
const TRACK_PENALTY: f64 = 1000.0;
/// A roundabout's ring is this many half-widths of its widest road across, and no fewer than these metres.
const RING_HALF_WIDTHS: f64 = 1.5;
const LEAST_RING_WIDTH: f64 = 5.0;
/// A smaller island is paved over, on a roundabout and on a turning circle. These are radii, in metres.
const LEAST_ISLAND: f64 = 1.0;
const LEAST_TURNING_ISLAND: f64 = 5.0;
/// Metres. What is further above or below a junction is on another level.
const HOLDS_HEIGHT: f64 = 4.0;
/// Bearings start this many radians before north, so that what points due north is first, however it is rounded.
const BEARING_BIAS: f64 = 0.01;

/// A road, and the part of it that is trimmed away for a junction to take its place.
#[derive(Clone)]
pub struct TrimmedRoad {
    pub road: Arc<Road>,
    /// What the road's own mesh leaves out. An end is infinite where the road does not run on.
    pub gap: Interval,
    /// What the junction paves of that.
    pub extent: Interval,
}

impl TrimmedRoad {
    pub fn deck_line(&self) -> DeckLine {
        DeckLine::new(self.road.sections_over(self.extent))
    }
}

/// A road that leaves a junction.
pub struct Arm {
    /// Its index among the junction's parts.
    pub part: usize,
    pub road: Arc<Road>,
    /// The road's distances grow away from the junction.
    pub leaves_forward: bool,
    /// At its mouth, where the road's own mesh starts.
    pub section: RoadSection,
    /// The lanes that are hidden there.
    hidden_lanes: u32,
}

/// What a junction has besides its roads.
#[derive(Default)]
pub struct Fillers {
    /// Convex shapes that are paved as well.
    pub shapes: Vec<Vec<DVec2>>,
    /// Other roads that the verge round those shapes would lie on. It is narrowed to keep off them.
    pub obstacles: Vec<Strip>,
}

pub struct Junction {
    pub parts: Vec<TrimmedRoad>,
    /// Never empty. In an order that depends only on where they are.
    pub contacts: Vec<Arc<Contact>>,
    fillers: Fillers,
    /// Clockwise from -Z, as seen from above.
    pub arms: Vec<Arm>,
    pub centre: DVec3,
    pub rules: JunctionRules,
    pub keeps_left: bool,
    shape: OnceLock<JunctionShape>,
    turns: OnceLock<Vec<Turn>>,
    trackwork: OnceLock<Trackwork>,
}

struct JunctionShape {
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

    /// The road's distance at some metres into the junction from the mouth.
    fn distance_inside(&self, metres: f64) -> f64 {
        self.section.distance + if self.leaves_forward { -metres } else { metres }
    }

    /// The lanes that leave the junction or enter it, from the middle of the road outward.
    fn lanes(&self, leaving: bool, keeps_left: bool) -> Vec<usize> {
        self.road.lanes_going(leaving == self.leaves_forward, self.hidden_lanes, keeps_left)
    }

    fn is_on_ring(&self) -> bool {
        is_ring(&self.road)
    }

    /// A wider road with more lanes ranks higher.
    fn rank(&self) -> f64 {
        let size = (RANK_PER_HALF_WIDTH * self.section.half_width()).round()
            + self.road.lane_counts(self.hidden_lanes).iter().sum::<usize>() as f64;
        if self.road.is_track() { size - TRACK_PENALTY } else { size }
    }
}

impl Junction {
    pub fn new(
        mut parts: Vec<TrimmedRoad>,
        contacts: Vec<Arc<Contact>>,
        fillers: Fillers,
        usual: &JunctionRules,
        keeps_left: bool,
    ) -> Self {
        parts.sort_by_cached_key(|part| {
            (part.extent.ends().map(|end| by_place(part.road.section(end).edges[Side::Left])), part.road.rank())
        });
        let marker = contacts.iter().find_map(|contact| contact.marker.as_ref());
        let rules =
            marker.map_or(usual, |marker| &marker.rules).clone().suited_to(parts.iter().map(|part| &*part.road));
        let centre = match marker {
            Some(marker) if rules.roundabout_radius > 0.0 => marker.position,
            _ => mean_centre(&contacts),
        };
        let mut arms = Vec::new();
        for (index, TrimmedRoad { road, gap, .. }) in parts.iter().enumerate() {
            for end in End::BOTH {
                if gap.at(end).is_finite() {
                    let section = road.section(gap.at(end));
                    arms.push(Arm {
                        part: index,
                        road: road.clone(),
                        leaves_forward: end == End::End,
                        section,
                        hidden_lanes: road.hidden_lanes(section.distance),
                    });
                }
            }
        }
        let bearing_of = |arm: &Arm| bearing(arm.section.centre() - on_map(centre));
        arms.sort_by(|a, b| bearing_of(a).total_cmp(&bearing_of(b)));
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

    /// An arm's mouth, with only what the junction is to carry round its corners.
    fn own_part_of<'a>(&self, arm: &'a Arm, known: Option<Mouth<'a>>) -> Mouth<'a> {
        let mouth = known.unwrap_or_else(|| arm.road.mouth(arm.section.distance, arm.leaves_forward));
        if self.sides(arm.part) == Sides::TurnCorners {
            return mouth;
        }
        Mouth { roadsides: Default::default(), tilings: Default::default(), ..mouth }
    }

    fn shape(&self) -> &JunctionShape {
        self.shape.get_or_init(|| JunctionShape { outline: Outline::new(self), heights: Heights::new(self) })
    }

    /// Its top, and the lines along which that meets the ground, with the road on their left.
    pub fn surface(&self, max_spacing: f64) -> Option<(Paving, Vec<Vec<DVec3>>)> {
        let JunctionShape { outline, heights } = self.shape();
        let heights = &heights.with_max_spacing(max_spacing);
        let raised = |kerb: &[DVec2]| -> Vec<DVec3> {
            flat::divided(kerb, heights.spacing).into_iter().map(|point| heights.at(point)).collect()
        };
        let mut kerbs: Vec<Vec<DVec3>> = if outline.kerbs.is_some() {
            outline.all_kerbs().map(|kerb| raised(&kerb.points)).collect()
        } else {
            outline.plain.iter().map(|edge| raised(&flat::closed(edge))).collect()
        };
        kerbs.retain(|kerb| kerb.len() > 1);
        let loops: Vec<_> = outline.loops.iter().filter(|edge| edge.len() > 2).cloned().collect();
        Some((Paving::plain(&loops, heights)?, kerbs))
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

    /// The two arms that have priority: the widest road, running as straight as can be. A roundabout has none, unless it is a drawn
    /// ring that runs on past this junction.
    fn main_arms(&self) -> Option<[usize; 2]> {
        if self.is_roundabout() || self.holds_ring() {
            return None;
        }
        let pairs = (0..self.arms.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let merit = |pair: &[usize; 2]| {
            let [a, b] = pair.map(|arm| &self.arms[arm]);
            let straightness = (-RANK_OF_STRAIGHTNESS * a.outward().dot(b.outward())).round();
            let size =
                a.rank().min(b.rank()) + SHARE_OF_GREATER_ARM * (a.rank() - b.rank()).abs().min(MAX_ARM_ADVANTAGE);
            let is_ring = a.road.key == b.road.key && a.is_on_ring();
            let through =
                if is_ring { RANK_OF_A_RING } else { f64::from(u8::from(a.part == b.part)) * RANK_OF_RUNNING_THROUGH };
            size + straightness + through
        };
        pairs.max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }

    /// The road whose surface it has.
    pub fn main_road(&self) -> &Road {
        if let Some([arm, _]) = self.main_arms() {
            return &self.arms[arm].road;
        }
        let widest = self.arms.iter().max_by(|a, b| a.rank().total_cmp(&b.rank()));
        widest.map_or(&self.parts[0].road, |arm| &arm.road)
    }

    /// Whether the whole of a drawn roundabout is inside it.
    fn holds_ring(&self) -> bool {
        self.roads().any(is_ring) && !self.arms.iter().any(Arm::is_on_ring)
    }

    /// Whether a place is on it, or on an island inside it.
    pub fn holds(&self, position: DVec3) -> bool {
        let (point, reach) = (on_map(position), self.parts.iter().map(|part| part.extent.length()).sum::<f64>());
        let widest = self.contacts.iter().map(|contact| contact.size).fold(self.rules.roundabout_radius, f64::max);
        if point.distance(on_map(self.centre)) > reach + widest {
            return false;
        }
        let JunctionShape { outline, heights } = self.shape();
        outline.loops.iter().any(|edge| flat::encloses(edge, point))
            && (heights.at(point).y - position.y).abs() < HOLDS_HEIGHT
    }

    fn is_roundabout(&self) -> bool {
        self.rules.roundabout_radius > 0.0
    }

    /// The radius of a roundabout's island, or zero. A turning circle is all road unless it is very wide.
    fn island_radius(&self) -> f64 {
        let widest =
            self.parts.iter().map(|part| part.road.section(part.extent.start).half_width()).fold(0.0, f64::max);
        let island = self.rules.roundabout_radius - (RING_HALF_WIDTHS * widest).max(LEAST_RING_WIDTH);
        let least = if self.arms.len() > 1 { LEAST_ISLAND } else { LEAST_TURNING_ISLAND };
        if island >= least { island } else { 0.0 }
    }
}

fn is_ring(road: &Road) -> bool {
    road.is_loop && road.length() < MAX_RING_LENGTH && road.is_one_way()
}

/// In radians, clockwise from -Z.
pub(crate) fn bearing(direction: DVec2) -> f64 {
    (direction.x.atan2(direction.y) + BEARING_BIAS).rem_euclid(std::f64::consts::TAU)
}

/// Grazes count only where there is nothing else.
fn mean_centre(contacts: &[Arc<Contact>]) -> DVec3 {
    let has_meetings = contacts.iter().any(|contact| contact.touch != Touch::Graze);
    let counted = || contacts.iter().filter(|contact| !has_meetings || contact.touch != Touch::Graze);
    counted().map(|contact| contact.centre).sum::<DVec3>() / counted().count() as f64
}
