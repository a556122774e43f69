//! Finds the junction that each of the user's markers overrides.

use std::collections::BTreeSet;

use crate::flat::on_map;
use glam::DVec3;
use splineworks_path::End;

use super::{Entry, MAX_RADIUS, RoadNetwork};
use crate::junction::{ArmName, JunctionRules};
use crate::road::RoadKey;

/// A dead end is one point, so only that very point is the same junction. In metres.
const DEAD_END_SIZE: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct Marker {
    /// What warnings call it.
    pub name: String,
    pub position: DVec3,
    /// The furthest that its junction may be.
    pub reach: f64,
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

/// What came of a marker.
#[derive(Clone, Copy)]
pub(super) enum Marking {
    /// The position of its site, and a road that is there.
    Placed(DVec3, RoadKey),
    OutOfReach,
    /// An earlier marker has its junction.
    Overruled,
}

impl RoadNetwork {
    /// Where the junction of one of the last update's markers is, or why it overrides none.
    pub fn marked_place(&self, marker: usize) -> Result<DVec3, &'static str> {
        match self.markings.get(marker) {
            Some(Marking::Placed(position, _)) => Ok(*position),
            Some(Marking::Overruled) => Err("is ignored, because another marker overrides the same junction."),
            _ => Err("has no junction to override within its reach."),
        }
    }

    /// The arms of that junction. None if it has none, or has switched it off.
    pub fn marked_arms(&self, marker: usize) -> Option<Vec<ArmName>> {
        let Marking::Placed(position, road) = *self.markings.get(marker)? else { return None };
        let mut junctions = self.entries.get(&road)?.trims.iter().filter_map(|it| self.junctions.get(&it.junction?));
        let marked = junctions.find(|junction| {
            junction.contacts.iter().any(|contact| contact.rules.as_ref().is_some_and(|(_, site)| *site == position))
        })?;
        Some(marked.arm_names())
    }

    /// Returns the roads whose contacts may have other rules now.
    pub(super) fn place_markers(&mut self, markers: &[Marker]) -> BTreeSet<RoadKey> {
        let mut sites: Vec<Site> = Vec::new();
        self.markings.clear();
        for (index, Marker { name, position, reach, rules }) in markers.iter().enumerate() {
            let mut radius = |property: &str, value: f64| {
                let radius = self.warnings.clamp(&format!("{name}: {property}"), value, 0.0, MAX_RADIUS);
                radius.map_err(|problem| self.warnings.add(problem)).unwrap_or_default()
            };
            let own = if rules.kerb_radius < 0.0 { self.rules.kerb_radius } else { rules.kerb_radius };
            let (kerb_radius, roundabout_radius) =
                (radius("kerb_radius", own), radius("roundabout_radius", rules.roundabout_radius));
            let rules = JunctionRules { kerb_radius, roundabout_radius, ..rules.clone() };
            self.markings.push(match self.site_near(*position, *reach, rules) {
                None => Marking::OutOfReach,
                Some((site, _)) if sites.iter().any(|other| other.position.distance(site.position) <= other.reach) => {
                    Marking::Overruled
                }
                Some((site, road)) => {
                    let marking = Marking::Placed(site.position, road);
                    sites.push(site);
                    marking
                }
            });
            if let Err(cause) = self.marked_place(index) {
                self.warnings.say(format!("{name} {cause}"));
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
            .flat_map(|site| self.spatial_index.nearest(on_map(site.position)).take_while(|near| near.1 <= site.reach));
        roads.map(|near| near.0).collect()
    }

    /// The nearest within `reach`, and a road that is there. With a roundabout, a dead end counts as a junction.
    fn site_near(&self, point: DVec3, reach: f64, rules: JunctionRules) -> Option<(Site, RoadKey)> {
        if !point.is_finite() || reach.is_nan() {
            return None;
        }
        // Ties go by position, so that the order in which roads were added does not show.
        let rank = |position: DVec3| (position.distance(point), position.to_array());
        let (mut best, mut seen) = (None::<(Site, RoadKey)>, BTreeSet::new());
        for (key, least) in self.spatial_index.nearest(on_map(point)).filter(|near| seen.insert(near.0)) {
            if least > best.as_ref().map_or(reach, |(site, _)| site.position.distance(point)) {
                break;
            }
            let Entry { road, unmarked: contacts, .. } = &self.entries[&key];
            let mut consider = |position: DVec3, size: f64, is_dead_end: bool| {
                let is_best = best.as_ref().is_none_or(|(site, _)| rank(position) < rank(site.position));
                if is_best && position.distance(point) <= reach {
                    best = Some((Site { position, reach: size, rules: rules.clone(), is_dead_end }, key));
                }
            };
            for contact in contacts {
                consider(contact.centre, contact.size, false);
            }
            if rules.roundabout_radius > 0.0 && !road.is_loop {
                let approaches = || contacts.iter().flat_map(|contact| &contact.approaches);
                for end in End::BOTH
                    .into_iter()
                    .filter(|&end| !approaches().any(|approach| approach.road == key && approach.end == Some(end)))
                {
                    consider(road.section(road.range.at(end)).middle, DEAD_END_SIZE, true);
                }
            }
        }
        best
    }
}
