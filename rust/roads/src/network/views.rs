//! A network's junctions as scripts see them. Each turnout and diamond is one, even where several share a bed.

use glam::DVec3;
use splineworks_path::{End, Problem};

use super::{JunctionKey, NetworkWarning, RoadNetwork};
use crate::flat::at_height;
use crate::junction::{Arm, Control, Junction, LightPost, SwitchPosition, TrackLeg, Trackwork, bearing};
use crate::road::{Road, RoadKey};
use crate::sum_tree::{Sum, SumTree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JunctionKind {
    Road,
    Turnout,
    Diamond,
    LevelCrossing,
}

#[derive(Debug, PartialEq)]
pub struct JunctionView {
    pub position: DVec3,
    pub kind: JunctionKind,
    /// The number of the mesh that it is in.
    pub mesh: usize,
    pub arms: Vec<ArmView>,
    /// For each arm that is a branch of a turnout, how the turnout lies to send trains that way.
    pub lies: Vec<Option<SwitchPosition>>,
    /// How a turnout lies until it is set.
    pub usual: Option<SwitchPosition>,
}

/// A road or a track that leaves a junction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArmView {
    pub road: RoadKey,
    /// Of its mouth, along that road.
    pub distance: f64,
    /// Level, and away from the junction.
    pub direction: DVec3,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    meshes: usize,
    views: usize,
}

impl Sum for Counts {
    fn plus(self, other: Self) -> Self {
        Self { meshes: self.meshes + other.meshes, views: self.views + other.views }
    }
}

/// Counts the views of each junction, so that one can be found by its number without making those before it.
#[derive(Default)]
pub(super) struct ViewNumbering(SumTree<JunctionKey, JunctionKey, Counts>);

impl ViewNumbering {
    pub fn insert(&mut self, key: JunctionKey, junction: &Junction) {
        let views = if junction.roads().any(Road::is_track) { views(junction, 0).len() } else { 1 };
        self.0.insert(key, key, Counts { meshes: 1, views });
    }

    pub fn remove(&mut self, key: JunctionKey) {
        self.0.remove(&key);
    }
}

impl RoadNetwork {
    /// The one that has this number among `views`.
    pub fn view(&self, number: usize) -> Option<JunctionView> {
        let (key, before) = self.view_numbering.0.find(|counts| counts.views > number)?;
        views(&self.junctions[key], before.meshes).into_iter().nth(number - before.views)
    }

    /// The number of the view that a place is on. Where several share a surface, it is the nearest.
    pub fn view_at(&self, position: DVec3) -> Option<usize> {
        let (key, junction) = self.junctions.iter().find(|(_, junction)| junction.holds(position))?;
        let gaps = views(junction, 0).into_iter().map(|view| view.position.distance(position));
        let (own, _) = gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(self.view_numbering.0.sum_before(key).views + own)
    }

    pub fn light_posts(&self) -> impl Iterator<Item = LightPost> {
        let lit = self.junctions.values().filter(|junction| junction.rules.control == Control::Lights);
        lit.flat_map(|junction| junction.light_posts())
    }

    /// From north to south.
    pub fn views(&self) -> impl Iterator<Item = JunctionView> {
        self.junctions.values().enumerate().flat_map(|(mesh, junction)| views(junction, mesh))
    }

    pub(super) fn skew_tracks(&self) -> impl Iterator<Item = NetworkWarning> {
        self.junctions.values().filter(|junction| junction.trackwork().is_skew).map(|junction| {
            let cause = "one track ends on another at over 30 degrees, so no train can pass. Draw it along the other.";
            NetworkWarning::new(junction.roads().map(|road| road.key), Problem::new(cause))
        })
    }
}

/// An arm of a turnout or a diamond.
struct TrackArm {
    leg: TrackLeg,
    lie: Option<SwitchPosition>,
}

/// That of its roads if it has any, then its turnouts, then its diamonds.
fn views(junction: &Junction, mesh: usize) -> Vec<JunctionView> {
    let mut views = Vec::new();
    if !junction.roads().all(Road::is_track) {
        let kind = if junction.is_level_crossing() { JunctionKind::LevelCrossing } else { JunctionKind::Road };
        let arm = |arm: &Arm| ArmView {
            road: arm.road.key,
            distance: arm.road.wrap(arm.section.distance),
            direction: at_height(arm.outward(), 0.0),
        };
        let arms = junction.arms.iter().map(arm).collect();
        views.push(JunctionView { position: junction.centre, kind, mesh, arms, lies: Vec::new(), usual: None });
    }
    let trackwork = junction.trackwork();
    for toe in &trackwork.toes {
        let [first, second] = &toe.sides;
        for (branches, stems) in [(first, second), (second, first)] {
            let lies = trackwork.lies(branches);
            let Some(&usual) = lies.get(trackwork.usual(branches)) else { continue };
            let mut arms: Vec<_> =
                branches.iter().zip(lies).map(|(&leg, lie)| TrackArm { leg, lie: Some(lie) }).collect();
            arms.push(TrackArm { leg: stems[trackwork.usual(stems)], lie: None });
            views.push(track_view(trackwork, toe.position, mesh, arms, Some(usual)));
        }
    }
    for diamond in trackwork.diamonds() {
        let arms = diamond.legs.map(|leg| TrackArm { leg, lie: None });
        views.push(track_view(trackwork, diamond.position, mesh, arms.into(), None));
    }
    views
}

/// A turnout has a `usual` lie, and a diamond has none.
fn track_view(
    trackwork: &Trackwork,
    position: DVec3,
    mesh: usize,
    mut arms: Vec<TrackArm>,
    usual: Option<SwitchPosition>,
) -> JunctionView {
    arms.sort_by(|a, b| bearing(trackwork.chord(a.leg)).total_cmp(&bearing(trackwork.chord(b.leg))));
    let describe = |&TrackArm { leg, .. }: &TrackArm| {
        let line = &trackwork.centre_lines[leg.line];
        let mouth = line.road.wrap(line.range().at(End::ahead(leg.forward)));
        ArmView { road: line.road.key, distance: mouth, direction: at_height(trackwork.chord(leg), 0.0) }
    };
    JunctionView {
        position,
        kind: if usual.is_some() { JunctionKind::Turnout } else { JunctionKind::Diamond },
        mesh,
        arms: arms.iter().map(describe).collect(),
        lies: arms.iter().map(|arm| arm.lie).collect(),
        usual,
    }
}
