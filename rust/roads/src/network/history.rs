//! Which roads the latest edits touched, so that what is derived from a network can catch up without starting again.

use std::collections::{BTreeSet, VecDeque};

use splineworks_path::Id;

use crate::road::RoadKey;

/// Even the smallest network remembers this many touched roads.
const LEAST_REMEMBERED: usize = 256;

struct Edit {
    version_before: Id,
    roads: Vec<RoadKey>,
}

#[derive(Default)]
pub(super) struct History {
    version: Id,
    /// The oldest first.
    edits: VecDeque<Edit>,
    /// The lengths of their lists, added up.
    remembered: usize,
}

impl History {
    pub fn version(&self) -> Id {
        self.version
    }

    /// Starts a new version. Edits that add up to more roads than the network has are forgotten, since to catch up
    /// from before those is no quicker than to start again.
    pub fn record(&mut self, roads: Vec<RoadKey>, road_count: usize) {
        self.remembered += roads.len();
        self.edits.push_back(Edit { version_before: self.version, roads });
        self.version = Id::unique();
        while self.remembered > road_count.max(LEAST_REMEMBERED)
            && let Some(oldest) = self.edits.pop_front()
        {
            self.remembered -= oldest.roads.len();
        }
    }

    /// None if the version is forgotten, or is another network's.
    pub fn touched_since(&self, version: Id) -> Option<BTreeSet<RoadKey>> {
        if version == self.version {
            return Some(BTreeSet::new());
        }
        let first = self.edits.iter().rposition(|edit| edit.version_before == version)?;
        Some(self.edits.range(first..).flat_map(|edit| &edit.roads).copied().collect())
    }
}
