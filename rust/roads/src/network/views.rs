//! A network's junctions as scripts see them. Each turnout and diamond is one, even where several share a bed.

use crate::flat::at_height;
use glam::DVec3;
use splineworks_path::{End, Problem};

use super::{JunctionKey, RoadNetwork, Trouble};
use crate::junction::{Junction, Leg, Lie, bearing};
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
    /// Each arm's road, the distance of its mouth, and the direction in which it leaves.
    pub arms: Vec<(RoadKey, f64, DVec3)>,
    /// How a turnout lies for each arm that is a branch, and until it is set.
    pub lies: Vec<Option<Lie>>,
    pub usual: Option<Lie>,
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

    /// From north to south.
    pub fn views(&self) -> impl Iterator<Item = JunctionView> {
        self.junctions.values().enumerate().flat_map(|(mesh, junction)| views(junction, mesh))
    }

    pub(super) fn skew_tracks(&self) -> impl Iterator<Item = Trouble> {
        self.junctions.values().filter(|junction| junction.trackwork().is_skew).map(|junction| {
            let cause = "one track ends on another at over 30 degrees, so no train can pass. Draw it along the other.";
            Trouble::new(junction.roads().map(|road| road.key), Problem::new(cause))
        })
    }
}

fn views(junction: &Junction, mesh: usize) -> Vec<JunctionView> {
    let (work, mut views) = (junction.trackwork(), Vec::new());
    if !junction.roads().all(Road::is_track) {
        let arms = junction.arms.iter();
        let arms = arms.map(|arm| (arm.road.key, arm.road.wrap(arm.section.distance), at_height(arm.outward(), 0.0)));
        let kind = if junction.is_level_crossing() { JunctionKind::LevelCrossing } else { JunctionKind::Road };
        views.push(JunctionView {
            position: junction.centre,
            kind,
            mesh,
            arms: arms.collect(),
            lies: Vec::new(),
            usual: None,
        });
    }
    let mut add = |position, kind, mut legs: Vec<(Leg, Option<Lie>)>, usual| {
        legs.sort_by(|a, b| bearing(work.chord(a.0)).total_cmp(&bearing(work.chord(b.0))));
        let arm = |&(leg, _): &(Leg, _)| {
            let course = &work.courses[leg.course];
            (
                course.road.key,
                course.road.wrap(course.range().at(End::ahead(leg.forward))),
                at_height(work.chord(leg), 0.0),
            )
        };
        let (arms, lies) = (legs.iter().map(arm).collect(), legs.iter().map(|leg| leg.1).collect());
        views.push(JunctionView { position, kind, mesh, arms, lies, usual });
    };
    let sides = work.toes.iter().flat_map(|toe| {
        let [first, second] = &toe.sides;
        [(toe, first, second), (toe, second, first)]
    });
    for (toe, branches, others) in sides {
        let lies = work.lies(branches);
        let Some(&usual) = lies.get(work.usual(branches)) else { continue };
        let legs = branches.iter().copied().zip(lies.into_iter().map(Some)).chain([(others[work.usual(others)], None)]);
        add(toe.position, JunctionKind::Turnout, legs.collect(), Some(usual));
    }
    for (position, legs) in work.diamonds() {
        add(position, JunctionKind::Diamond, legs.map(|leg| (leg, None)).into(), None);
    }
    views
}
