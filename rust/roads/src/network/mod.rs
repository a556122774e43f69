//! A network of roads: where they touch, and the junctions that they make there.
//!
//! A change to one road is followed only as far as it has any effect. Whatever the changes were, the result is the
//! same as that of a fresh network.
//!
//! The steps of an update: `spatial_index` pairs up nearby roads, `meeting` finds where they touch, `clearance` makes
//! contacts there, `trims` merges those along each road, and `gathering` joins the trims into junctions.
//! Last, `clearings` keeps other splines out of the roads.

mod blocks;
mod build;
mod clearance;
mod clearings;
mod filling;
mod gathering;
mod history;
mod meeting;
mod sites;
mod spatial_index;
mod trims;
mod views;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use build::{Junctions, NetworkBuild};
use clearings::Clearings;
use history::History;
use meeting::RoadPair;
use rustc_hash::FxHashMap;
pub use sites::Marker;
use sites::{MarkerOutcome, Site};
use spatial_index::{CellPairs, SpatialIndex};
use splineworks_mesh::{Attachments, Passing, Workers};
use splineworks_path::{Id, Interval, Problem, Result, Warnings};
use trims::Trim;
use views::ViewNumbering;
pub use views::{ArmView, JunctionKind, JunctionView};

use crate::junction::{Contact, Junction, JunctionRules};
use crate::road::{Road, RoadKey, RoadSource};

/// The greatest snap distance, kerb radius or roundabout radius, in metres.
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
pub struct NetworkWarning {
    pub roads: Vec<RoadKey>,
    pub problem: Problem,
}

/// A road, and what the network has found out about it.
struct Entry {
    road: Arc<Road>,
    contacts: Vec<Arc<Contact>>,
    /// The contacts that it would have with no markers. Markers choose among these, so that no earlier choice can sway them.
    unmarked: Vec<Arc<Contact>>,
    /// In order along the road.
    trims: Vec<Trim>,
    /// The index of the trim that an approach is in, by its contact's id and its number in that contact.
    trim_of: FxHashMap<(Id, usize), usize>,
    /// The gaps of the trims whose junctions are made.
    gaps: Vec<Interval>,
    passing: Passing,
}

/// What was found between two roads, or between one road and itself.
struct PairContacts {
    /// The lesser first.
    roads: [RoadKey; 2],
    marked: Result<Vec<Arc<Contact>>>,
    unmarked: Vec<Arc<Contact>>,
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
    marker_outcomes: Vec<MarkerOutcome>,
    junctions: BTreeMap<JunctionKey, Arc<Junction>>,
    view_numbering: ViewNumbering,
    /// Junctions that are too large to make.
    tangles: BTreeMap<JunctionKey, Arc<Junction>>,
    /// By the two roads that have them. One road's own are under its key twice.
    problems: BTreeMap<[RoadKey; 2], Problem>,
    clearings: Clearings,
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
        let usual = NetworkRules::default();
        let rules = NetworkRules {
            snap_distance: self.checked_setting("snap_distance", rules.snap_distance, usual.snap_distance),
            kerb_radius: self.checked_setting("kerb_radius", rules.kerb_radius, usual.kerb_radius),
            ..rules
        };
        let has_new_rules = rules != self.rules;
        self.rules = rules;
        changes.retain_mut(|(key, source)| {
            self.clearings.replace(*key, source.as_ref());
            if source.take_if(|source| !source.is_road).is_some() {
                return self.entries.contains_key(key) || self.problems.contains_key(&[*key; 2]);
            }
            source.is_none() || self.entries.get(key).map(|entry| &entry.road.source) != source.as_ref()
        });
        // A stale road's contacts must be found again. A touched road's trims must be worked out again.
        let mut stale: BTreeSet<RoadKey> = changes.iter().map(|&(key, _)| key).collect();
        let mut touched = BTreeSet::new();
        if has_new_rules {
            stale.extend(self.entries.keys());
        }

        self.forget_contacts(&stale, &mut touched);
        let dissolved = self.replace_roads(changes);
        self.find_contacts(&stale, &mut touched, workers);
        let overridden = self.place_markers(markers);
        self.forget_contacts(&overridden, &mut touched);
        self.find_contacts(&overridden, &mut touched, workers);
        let mut changed = self.make_junctions(&mut touched, dissolved);
        stale.extend(overridden);
        changed.extend(self.find_clearings(&stale, workers));
        if !touched.is_empty() {
            self.history.record(touched.into_iter().collect(), self.entries.len());
        }
        if has_new_rules {
            changed.extend(self.entries.keys());
        }
        changed
    }

    fn checked_setting(&mut self, name: &str, value: f64, usual: f64) -> f64 {
        match self.warnings.clamp(name, value, 0.0, MAX_RADIUS) {
            Ok(value) => value,
            Err(problem) => {
                self.warnings.add(problem);
                usual
            }
        }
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

    /// Returns the junctions that must be made again: those of the old roads, and those with fillers near any of them.
    fn replace_roads(&mut self, changes: Vec<(RoadKey, Option<RoadSource>)>) -> Vec<JunctionKey> {
        let mut dissolved = Vec::new();
        let mut added = Vec::new();
        for (key, source) in changes {
            // The old gaps are kept, to tell later whether they have changed.
            let (mut gaps, mut passing) = Default::default();
            if let Some(old) = self.entries.remove(&key) {
                dissolved.extend(old.trims.iter().filter_map(|trim| trim.junction));
                dissolved.extend(self.filled_near(&old.road));
                self.spatial_index.remove(&old.road);
                (gaps, passing) = (old.gaps, old.passing);
            }
            let Some(source) = source else { continue };
            match Road::new(key, source) {
                Ok(Some(road)) => added.push(Entry::new(road, gaps, passing)),
                Ok(None) => {}
                Err(problem) => {
                    self.problems.insert([key; 2], problem);
                }
            }
        }
        for entry in &added {
            dissolved.extend(self.filled_near(&entry.road));
        }
        self.spatial_index.extend(added.iter().map(|entry| &*entry.road));
        self.entries.extend(added.into_iter().map(|entry| (entry.road.key, entry)));
        dissolved
    }

    fn find_contacts(&mut self, stale: &BTreeSet<RoadKey>, touched: &mut BTreeSet<RoadKey>, workers: &Workers) {
        let find = |road: &Road| {
            let mut found = Vec::new();
            for (other, cell_pairs) in self.spatial_index.beside(road, self.rules.snap_distance) {
                // Of two roads that are both stale, only one looks for the other.
                if other >= road.key || !stale.contains(&other) {
                    found.push(self.contacts_between([road, &self.entries[&other].road], &cell_pairs));
                }
            }
            found
        };
        let stale_roads = stale.iter().filter_map(|key| Some(&*self.entries.get(key)?.road)).collect();
        let found = workers.map(stale_roads, stale.len() > MANY_ROADS, find);
        for PairContacts { roads, marked, unmarked } in found.into_iter().flatten() {
            let marked = match marked {
                Ok(contacts) => contacts,
                Err(problem) => {
                    self.problems.insert(roads, problem);
                    Vec::new()
                }
            };
            let distinct_roads = if roads[0] == roads[1] { &roads[..1] } else { &roads[..] };
            for key in distinct_roads {
                let entry = self.entries.get_mut(key).expect("a contact is between known roads");
                entry.contacts.extend_from_slice(&marked);
                entry.unmarked.extend_from_slice(&unmarked);
                if !marked.is_empty() {
                    touched.insert(*key);
                }
            }
        }
    }

    fn contacts_between(&self, roads: [&Road; 2], cell_pairs: &CellPairs) -> PairContacts {
        let usual = self.usual_rules();
        let contacts_with = |sites: &[Site]| -> Result<Vec<Arc<Contact>>> {
            let pair = RoadPair { roads, snap: self.rules.snap_distance, usual: &usual, sites };
            Ok(pair.contacts(cell_pairs.clone())?.into_iter().map(Arc::new).collect())
        };
        let marked = contacts_with(&self.sites);
        let unmarked = match &marked {
            Ok(contacts) if contacts.iter().all(|contact| contact.marker.is_none()) => contacts.clone(),
            _ if self.sites.is_empty() => Vec::new(),
            _ => contacts_with(&[]).unwrap_or_default(),
        };
        let [first, second] = roads.map(|road| road.key);
        PairContacts { roads: [first.min(second), first.max(second)], marked, unmarked }
    }

    /// What a road's own mesh must allow for.
    pub fn attachments(&self, road: RoadKey) -> Attachments {
        let entry = self.entries.get(&road);
        Attachments {
            junction_gaps: entry.map(|entry| entry.gaps.clone()).unwrap_or_default(),
            passing: entry.map(|entry| entry.passing.clone()).unwrap_or_default(),
            clearings: self.clearings.of(road),
            keeps_left: self.rules.keeps_left != entry.is_some_and(|entry| entry.road.is_mirrored()),
            ..Attachments::default()
        }
    }

    pub fn junctions(&self) -> Junctions {
        Junctions(self.junctions.iter().map(|(key, junction)| (key.id, junction.clone())).collect())
    }

    /// The other roads that can be reached from one through junctions.
    pub fn joined_to(&self, road: RoadKey) -> Vec<RoadKey> {
        let neighbours = |key: &RoadKey| -> Vec<RoadKey> {
            let contacts = self.entries.get(key).into_iter().flat_map(|entry| &entry.contacts);
            contacts.flat_map(|contact| &contact.approaches).map(|approach| approach.road).collect()
        };
        pathfinding::prelude::bfs_reach(road, neighbours).skip(1).collect()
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
        self.entries.get(&key).map(|entry| (&entry.road, &entry.gaps[..]))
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

    /// Each with the gaps that junctions leave in it, in an order that depends only on where they are.
    pub fn roads(&self) -> Vec<(&Road, &[Interval])> {
        let mut roads: Vec<_> = self.entries.values().map(|entry| (&*entry.road, &entry.gaps[..])).collect();
        roads.sort_by_cached_key(|(road, _)| (road.place(), road.rank()));
        roads
    }

    pub fn warnings_by_road(&self) -> Vec<NetworkWarning> {
        let settings =
            self.warnings.iter().map(|problem| NetworkWarning { roads: Vec::new(), problem: problem.clone() });
        let pairs =
            self.problems.iter().map(|(roads, problem)| NetworkWarning::new(roads.iter().copied(), problem.clone()));
        settings.chain(pairs).chain(self.tangles()).chain(self.skew_tracks()).chain(self.clearings.warnings()).collect()
    }
}

impl Entry {
    fn new(road: Road, gaps: Vec<Interval>, passing: Passing) -> Self {
        Self {
            road: Arc::new(road),
            contacts: Vec::new(),
            unmarked: Vec::new(),
            trims: Vec::new(),
            trim_of: FxHashMap::default(),
            gaps,
            passing,
        }
    }
}

impl NetworkWarning {
    fn new(roads: impl Iterator<Item = RoadKey>, problem: Problem) -> Self {
        Self { roads: roads.collect::<BTreeSet<_>>().into_iter().collect(), problem }
    }
}
