//! Finds the junction that each of the user's markers overrides.

use std::collections::BTreeSet;

use glam::DVec3;

use super::{MAX_RADIUS, Town};
use crate::flat::on_map;
use crate::junction::JunctionRules;
use crate::road::RoadKey;

#[derive(Clone, Debug)]
pub struct Marker {
    /// What warnings call it.
    pub name: String,
    pub position: DVec3,
    /// A negative kerb radius is the network's.
    pub rules: JunctionRules,
}

/// A marker's rules, at the place where they apply.
#[derive(Clone, PartialEq)]
pub(super) struct Site {
    pub position: DVec3,
    /// Contacts that are this near are the same junction.
    pub reach: f64,
    pub rules: JunctionRules,
    pub is_dead_end: bool,
}

impl Town {
    /// Returns the roads whose contacts may have other rules now.
    pub(super) fn place_markers(&mut self, markers: &[Marker]) -> BTreeSet<RoadKey> {
        let mut sites: Vec<Site> = Vec::new();
        for Marker { name, position, rules } in markers.iter().filter(|marker| marker.position.is_finite()) {
            let mut radius = |property: &str, value: f64| {
                let radius = self.warnings.clamp(&format!("{name}: {property}"), value, 0.0, MAX_RADIUS);
                radius.map_err(|problem| self.warnings.add(problem)).unwrap_or_default()
            };
            let own = if rules.kerb_radius < 0.0 { self.rules.kerb_radius } else { rules.kerb_radius };
            let (kerb_radius, roundabout_radius) =
                (radius("kerb_radius", own), radius("roundabout_radius", rules.roundabout_radius));
            match self.site_near(*position, JunctionRules { kerb_radius, roundabout_radius, ..rules.clone() }) {
                None => self.warnings.say(format!("{name} has no junction to override.")),
                Some(site) if sites.iter().any(|other| other.position.distance(site.position) <= other.reach) => {
                    self.warnings
                        .say(format!("{name} is ignored, because another marker overrides the same junction."));
                }
                Some(site) => sites.push(site),
            }
        }
        let old = std::mem::replace(&mut self.sites, sites);
        let only_in = |ours: &[Site], theirs: &[Site]| {
            ours.iter().filter(|site| !theirs.contains(site)).cloned().collect::<Vec<_>>()
        };
        let changed = if old == self.sites {
            Vec::new()
        } else {
            [only_in(&old, &self.sites), only_in(&self.sites, &old)].concat()
        };
        let roads = changed
            .iter()
            .flat_map(|site| self.atlas.nearest(on_map(site.position)).take_while(|near| near.1 <= site.reach));
        roads.map(|near| near.0).collect()
    }

    /// With a roundabout, a dead end counts as a junction.
    fn site_near(&self, point: DVec3, rules: JunctionRules) -> Option<Site> {
        let (mut best, mut seen) = (None::<(f64, DVec3, f64, _)>, BTreeSet::new());
        for (key, least) in self.atlas.nearest(on_map(point)).filter(|near| seen.insert(near.0)) {
            if best.is_some_and(|best| best.0 < least) {
                break;
            }
            let (entry, road) = (&self.entries[&key], &self.entries[&key].road);
            let contacts = || entry.unmarked.iter();
            let is_free =
                |&end: &usize| !contacts().flat_map(|it| &it.parties).any(|it| it.road == key && it.end == Some(end));
            let ends = (0..2).filter(|_| rules.roundabout_radius > 0.0 && !road.is_loop).filter(is_free);
            let ends = ends.map(|end| (road.rib(road.range[end]).middle, 0.01, true));
            for (position, reach, is_dead_end) in
                contacts().map(|contact| (contact.centre, contact.size, false)).chain(ends)
            {
                let rank = |position: DVec3| (position.distance(point), position.to_array());
                if best.is_none_or(|best| rank(position) < rank(best.1)) {
                    best = Some((position.distance(point), position, reach, is_dead_end));
                }
            }
        }
        best.map(|(_, position, reach, is_dead_end)| Site { position, reach, rules, is_dead_end })
    }
}
