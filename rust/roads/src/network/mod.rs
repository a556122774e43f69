//! A network of roads: where they touch, and the junctions that they make there.
//!
//! A change to one road is followed only as far as it has any effect. Whatever the changes were, the result is the
//! same as that of a fresh network.

mod clearing;
mod filling;
mod gathering;
mod history;
mod meeting;
mod showing;
mod sites;
mod spatial_index;
mod trims;
mod views;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use history::History;
use meeting::Pair;
use rustc_hash::FxHashMap;
pub use showing::{Junctions, NetworkBuild};
pub use sites::Marker;
use sites::{Marking, Site};
use spatial_index::{Ranges, SpatialIndex};
use trims::Trim;
use views::ViewNumbering;
pub use views::{JunctionKind, JunctionView};

use crate::junction::{Contact, Junction, JunctionRules};
use crate::road::{Road, RoadKey, RoadSource};
use splineworks_mesh::Attachments;
use splineworks_mesh::Workers;
use splineworks_path::Id;
use splineworks_path::{Interval, Problem, Warnings};

const MAX_RADIUS: f64 = 100.0;
/// With this many roads to compare, threads are worth waking.
const MANY_ROADS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetworkRules {
    pub snap_distance: f64,
    pub kerb_radius: f64,
    pub keeps_left: bool,
}

impl Default for NetworkRules {
    fn default() -> Self {
        Self { snap_distance: 1.0, kerb_radius: 4.0, keeps_left: false }
    }
}

/// What is wrong, and with which roads.
#[derive(Clone, Debug, PartialEq)]
pub struct Trouble {
    pub roads: Vec<RoadKey>,
    pub problem: Problem,
}

struct Entry {
    road: Arc<Road>,
    contacts: Vec<Arc<Contact>>,
    /// Those that it would have with no markers. Markers choose among these, so that no earlier choice can sway them.
    unmarked: Vec<Arc<Contact>>,
    /// In order along the road.
    trims: Vec<Trim>,
    /// The trim that each approach to a contact is in.
    trim_of: FxHashMap<(Id, usize), usize>,
    /// Those of the trims whose junctions are made.
    openings: Vec<Interval>,
}

/// Names a junction until it is made again, and sorts junctions from north to south.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JunctionKey {
    centre: [i64; 3],
    /// Where its first road starts, since a marker can give two junctions the same centre.
    start: [i64; 3],
    id: Id,
}

#[derive(Default)]
pub struct RoadNetwork {
    rules: NetworkRules,
    entries: FxHashMap<RoadKey, Entry>,
    spatial_index: SpatialIndex,
    sites: Vec<Site>,
    /// One for each marker.
    markings: Vec<Marking>,
    junctions: BTreeMap<JunctionKey, Arc<Junction>>,
    view_numbering: ViewNumbering,
    /// Those that are too large to make.
    tangles: BTreeMap<JunctionKey, Arc<Junction>>,
    /// By the two roads that have them. One road's own are under its key twice.
    problems: BTreeMap<[RoadKey; 2], Problem>,
    warnings: Warnings,
    history: History,
}

impl RoadNetwork {
    /// Takes in the roads that are new, have changed or are gone. Returns those whose `attachments` have changed.
    pub fn update(
        &mut self,
        rules: NetworkRules,
        markers: &[Marker],
        mut changes: Vec<(RoadKey, Option<RoadSource>)>,
        workers: &Workers,
    ) -> Vec<RoadKey> {
        self.warnings = Warnings::default();
        let mut within = |name, value, usual| {
            self.warnings.clamp(name, value, 0.0, MAX_RADIUS).unwrap_or_else(|problem| {
                self.warnings.add(problem);
                usual
            })
        };
        let rules = NetworkRules {
            snap_distance: within("snap_distance", rules.snap_distance, NetworkRules::default().snap_distance),
            kerb_radius: within("kerb_radius", rules.kerb_radius, NetworkRules::default().kerb_radius),
            ..rules
        };
        let is_new = std::mem::replace(&mut self.rules, rules) != rules;
        changes.retain(|(key, source)| {
            source.is_none() || self.entries.get(key).map(|it| &it.road.source) != source.as_ref()
        });
        let mut stale: BTreeSet<RoadKey> = changes.iter().map(|change| change.0).collect();
        stale.extend(is_new.then(|| self.entries.keys()).into_iter().flatten());

        let mut touched = BTreeSet::new();
        self.forget_contacts(&stale, &mut touched);
        let dissolved = self.replace_roads(changes);
        self.find_contacts(&stale, &mut touched, workers);
        let overridden = self.place_markers(markers);
        self.forget_contacts(&overridden, &mut touched);
        self.find_contacts(&overridden, &mut touched, workers);
        let mut changed = self.make_junctions(&mut touched, dissolved);
        if !touched.is_empty() {
            self.history.record(touched.into_iter().collect(), self.entries.len());
        }
        changed.extend(is_new.then(|| self.entries.keys()).into_iter().flatten());
        changed
    }

    fn usual_rules(&self) -> JunctionRules {
        JunctionRules { kerb_radius: self.rules.kerb_radius, ..JunctionRules::default() }
    }

    fn forget_contacts(&mut self, stale: &BTreeSet<RoadKey>, touched: &mut BTreeSet<RoadKey>) {
        let entries = stale.iter().filter_map(|key| self.entries.get(key));
        let contacts = entries.flat_map(|entry| entry.contacts.iter().chain(&entry.unmarked));
        let roads: BTreeSet<RoadKey> =
            contacts.flat_map(|contact| contact.approaches.map(|approach| approach.road)).collect();
        for key in &roads {
            let entry = self.entries.get_mut(key).expect("a contact is between known roads");
            for contacts in [&mut entry.contacts, &mut entry.unmarked] {
                contacts.retain(|contact| !contact.approaches.iter().any(|approach| stale.contains(&approach.road)));
            }
        }
        self.problems.retain(|roads, _| !roads.iter().any(|road| stale.contains(road)));
        touched.extend(roads.iter().chain(stale));
    }

    /// Returns the junctions that the old roads were in.
    fn replace_roads(&mut self, changes: Vec<(RoadKey, Option<RoadSource>)>) -> Vec<JunctionKey> {
        let (mut dissolved, mut added) = (Vec::new(), Vec::new());
        for (key, source) in changes {
            let old = self.entries.remove(&key);
            dissolved.extend(old.iter().flat_map(|old| &old.trims).filter_map(|trim| trim.junction));
            dissolved.extend(old.iter().flat_map(|old| self.filled_near(&old.road)));
            old.iter().for_each(|old| self.spatial_index.remove(&old.road));
            match source.map_or(Ok(None), |source| Road::new(key, source)) {
                Ok(road) => added.extend(road.map(|road| (Arc::new(road), old.map(|old| old.openings)))),
                Err(problem) => _ = self.problems.insert([key; 2], problem),
            }
        }
        dissolved.extend(added.iter().flat_map(|added| self.filled_near(&added.0)));
        self.spatial_index.extend(added.iter().map(|added| &*added.0));
        for (road, openings) in added {
            let ((contacts, unmarked, trims, trim_of), openings) = (Default::default(), openings.unwrap_or_default());
            self.entries.insert(road.key, Entry { road, contacts, unmarked, trims, trim_of, openings });
        }
        dissolved
    }

    fn find_contacts(&mut self, stale: &BTreeSet<RoadKey>, touched: &mut BTreeSet<RoadKey>, workers: &Workers) {
        let (usual, snap) = (self.usual_rules(), self.rules.snap_distance);
        let find = |road: &Road| {
            // Of two roads that are both stale, only one looks for the other.
            let beside = self
                .spatial_index
                .beside(road, snap)
                .into_iter()
                .filter(|it| it.0 >= road.key || !stale.contains(&it.0));
            let of_pair = |(other, ranges): (RoadKey, Ranges)| {
                let roads = [road, &self.entries[&other].road];
                let contacts = |sites| {
                    let found = Pair { roads, snap, usual: &usual, sites }.contacts(ranges.clone());
                    found.map(|found| found.into_iter().map(Arc::new).collect::<Vec<_>>())
                };
                let marked = contacts(&self.sites);
                let has_no_marker = |found: &&Vec<Arc<Contact>>| found.iter().all(|contact| contact.rules.is_none());
                let unmarked = match marked.as_ref().ok().filter(has_no_marker) {
                    None if !self.sites.is_empty() => contacts(&[]).ok(),
                    same => same.cloned(),
                };
                ([road.key.min(other), road.key.max(other)], marked, unmarked.unwrap_or_default())
            };
            beside.map(of_pair).collect::<Vec<_>>()
        };
        let roads = stale.iter().filter_map(|key| Some(&*self.entries.get(key)?.road)).collect();
        for (roads, marked, unmarked) in workers.map(roads, stale.len() > MANY_ROADS, find).into_iter().flatten() {
            let marked = marked.map_err(|problem| self.problems.insert(roads, problem)).unwrap_or_default();
            for key in roads.into_iter().take(1 + usize::from(roads[0] != roads[1])) {
                self.entries.entry(key).and_modify(|entry| {
                    entry.contacts.extend_from_slice(&marked);
                    entry.unmarked.extend_from_slice(&unmarked);
                });
                touched.extend((!marked.is_empty()).then_some(key));
            }
        }
    }

    /// What a road's own mesh must allow for.
    pub fn attachments(&self, road: RoadKey) -> Attachments {
        let entry = self.entries.get(&road);
        Attachments {
            openings: entry.map(|entry| entry.openings.clone()).unwrap_or_default(),
            keeps_left: self.rules.keeps_left != entry.is_some_and(|entry| entry.road.is_mirrored()),
            ..Attachments::default()
        }
    }

    pub fn junctions(&self) -> Junctions {
        Junctions(self.junctions.iter().map(|(place, junction)| (place.id, junction.clone())).collect())
    }

    /// The other roads that can be reached from one through junctions.
    pub fn joined_to(&self, road: RoadKey) -> Vec<RoadKey> {
        let contacts = |key: &RoadKey| self.entries.get(key).into_iter().flat_map(|entry| &entry.contacts);
        let beside = |key: &RoadKey| {
            contacts(key).flat_map(|it| it.approaches.map(|approach| approach.road)).collect::<Vec<_>>()
        };
        pathfinding::prelude::bfs_reach(road, beside).skip(1).collect()
    }

    /// Differs after any change.
    pub fn version(&self) -> Id {
        self.history.version()
    }

    /// The roads that have come, gone or changed since a version, and those in any junction that has. None if that
    /// version is too old, or is another network's.
    pub fn roads_touched_since(&self, version: Id) -> Option<BTreeSet<RoadKey>> {
        self.history.touched_since(version)
    }

    /// A road, and the ranges of it that junctions take.
    pub fn road(&self, key: RoadKey) -> Option<(&Arc<Road>, &[Interval])> {
        self.entries.get(&key).map(|entry| (&entry.road, &entry.openings[..]))
    }

    /// The junctions that a road is in.
    pub fn junctions_on(&self, road: RoadKey) -> BTreeMap<JunctionKey, &Junction> {
        let trims = self.entries.get(&road).into_iter().flat_map(|entry| &entry.trims);
        let keys = trims.filter_map(|trim| trim.junction);
        keys.filter_map(|key| Some((key, &**self.junctions.get(&key)?))).collect()
    }

    pub fn keeps_left(&self) -> bool {
        self.rules.keeps_left
    }

    /// Each with its openings, in an order that depends only on where they are.
    pub fn roads(&self) -> Vec<(&Road, &[Interval])> {
        let mut roads: Vec<_> = self.entries.values().map(|entry| (&*entry.road, &entry.openings[..])).collect();
        roads.sort_by_cached_key(|(road, _)| (road.place(), road.key));
        roads
    }

    pub fn troubles(&self) -> Vec<Trouble> {
        let settings = self.warnings.iter().map(|problem| Trouble { roads: Vec::new(), problem: problem.clone() });
        let pairs = self.problems.iter().map(|(roads, problem)| Trouble::new(roads.iter().copied(), problem.clone()));
        settings.chain(pairs).chain(self.tangles()).chain(self.skew_tracks()).collect()
    }
}

impl Trouble {
    fn new(roads: impl Iterator<Item = RoadKey>, problem: Problem) -> Self {
        Self { roads: roads.collect::<BTreeSet<_>>().into_iter().collect(), problem }
    }
}
