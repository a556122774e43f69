//! Finds the junction that each of the user's markers overrides.

use std::collections::BTreeSet;

use glam::DVec3;
use splineworks_path::End;

use super::spatial_index::NearRoad;
use super::{Entry, MAX_RADIUS, RoadNetwork};
use crate::flat::on_map;
use crate::junction::{ArmName, Contact, JunctionRules};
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
    /// A negative kerb radius stands for the network's.
    pub rules: JunctionRules,
}

/// A marker's rules, at the contact or dead end that they apply to.
#[derive(Clone, PartialEq)]
pub(super) struct Site {
    pub position: DVec3,
    /// Contacts that are this near are the same junction.
    pub reach: f64,
    pub rules: JunctionRules,
    pub is_dead_end: bool,
}

/// A place that a marker could apply to.
#[derive(Clone, Copy)]
struct Candidate {
    position: DVec3,
    size: f64,
    is_dead_end: bool,
    /// A road that is there.
    road: RoadKey,
}

#[derive(Clone, Copy)]
pub(super) enum MarkerOutcome {
    /// The position of its site, and a road that is there.
    Placed {
        position: DVec3,
        road: RoadKey,
    },
    OutOfReach,
    /// An earlier marker has its junction.
    Overruled,
}

impl RoadNetwork {
    /// Where the junction of one of the last update's markers is, or why it overrides none.
    pub fn marked_place(&self, marker: usize) -> Result<DVec3, &'static str> {
        match self.marker_outcomes.get(marker) {
            Some(MarkerOutcome::Placed { position, .. }) => Ok(*position),
            Some(MarkerOutcome::Overruled) => Err("is ignored, because another marker overrides the same junction."),
            _ => Err("has no junction to override within its reach."),
        }
    }

    /// The arms of a marker's junction. None if it has no junction, or has switched that off.
    pub fn marked_arms(&self, marker: usize) -> Option<Vec<ArmName>> {
        let MarkerOutcome::Placed { position, road } = *self.marker_outcomes.get(marker)? else { return None };
        let is_marked = |contact: &Contact| contact.marker.as_ref().is_some_and(|marker| marker.position == position);
        let trims = self.entries.get(&road)?.trims.iter();
        let mut junctions = trims.filter_map(|trim| self.junctions.get(&trim.junction?));
        Some(junctions.find(|junction| junction.contacts.iter().any(|contact| is_marked(contact)))?.arm_names())
    }

    /// Returns the roads whose contacts may have other rules now.
    pub(super) fn place_markers(&mut self, markers: &[Marker]) -> BTreeSet<RoadKey> {
        let old_sites = std::mem::take(&mut self.sites);
        self.marker_outcomes.clear();
        for (index, marker) in markers.iter().enumerate() {
            let outcome = self.place_marker(marker);
            self.marker_outcomes.push(outcome);
            if let Err(cause) = self.marked_place(index) {
                self.warnings.warn(format!("{} {cause}", marker.name));
            }
        }

        let mut roads = BTreeSet::new();
        if old_sites != self.sites {
            let gone = old_sites.iter().filter(|site| !self.sites.contains(site));
            let new = self.sites.iter().filter(|site| !old_sites.contains(site));
            for site in gone.chain(new) {
                let nearest = self.spatial_index.nearest(on_map(site.position));
                roads.extend(nearest.take_while(|near| near.least_distance <= site.reach).map(|near| near.road));
            }
        }
        roads
    }

    /// Adds its site, if it gets one.
    fn place_marker(&mut self, marker: &Marker) -> MarkerOutcome {
        let kerb_radius =
            if marker.rules.kerb_radius < 0.0 { self.rules.kerb_radius } else { marker.rules.kerb_radius };
        let rules = JunctionRules {
            kerb_radius: self.checked_radius(marker, "kerb_radius", kerb_radius),
            roundabout_radius: self.checked_radius(marker, "roundabout_radius", marker.rules.roundabout_radius),
            ..marker.rules.clone()
        };
        // A roundabout on a dead end is a turning circle.
        let takes_dead_ends = rules.roundabout_radius > 0.0;
        let Some(Candidate { position, size, is_dead_end, road }) = self.nearest_candidate(marker, takes_dead_ends)
        else {
            return MarkerOutcome::OutOfReach;
        };
        if self.sites.iter().any(|other| other.position.distance(position) <= other.reach) {
            return MarkerOutcome::Overruled;
        }
        self.sites.push(Site { position, reach: size, rules, is_dead_end });
        MarkerOutcome::Placed { position, road }
    }

    fn checked_radius(&mut self, marker: &Marker, property: &str, radius: f64) -> f64 {
        match self.warnings.clamp(&format!("{}: {property}", marker.name), radius, 0.0, MAX_RADIUS) {
            Ok(radius) => radius,
            Err(problem) => {
                self.warnings.add(problem);
                0.0
            }
        }
    }

    fn nearest_candidate(&self, marker: &Marker, takes_dead_ends: bool) -> Option<Candidate> {
        if !marker.position.is_finite() || marker.reach.is_nan() {
            return None;
        }
        let distance_to = |candidate: Candidate| candidate.position.distance(marker.position);
        // Ties go by position, so that the order in which roads were added does not show.
        let rank = |candidate: Candidate| (distance_to(candidate), candidate.position.to_array());
        let mut best: Option<Candidate> = None;
        let mut seen = BTreeSet::new();
        for NearRoad { road, least_distance } in self.spatial_index.nearest(on_map(marker.position)) {
            if least_distance > best.map_or(marker.reach, distance_to) {
                break;
            }
            if !seen.insert(road) {
                continue;
            }
            for candidate in self.entries[&road].candidates(takes_dead_ends) {
                if distance_to(candidate) <= marker.reach && best.is_none_or(|best| rank(candidate) < rank(best)) {
                    best = Some(candidate);
                }
            }
        }
        best
    }
}

impl Entry {
    fn candidates(&self, with_dead_ends: bool) -> Vec<Candidate> {
        let road = self.road.key;
        let mut candidates = Vec::new();
        for contact in &self.unmarked {
            candidates.push(Candidate { position: contact.centre, size: contact.size, is_dead_end: false, road });
        }
        if with_dead_ends && !self.road.is_loop {
            for end in End::BOTH {
                let mut approaches = self.unmarked.iter().flat_map(|contact| &contact.approaches);
                if !approaches.any(|approach| approach.road == road && approach.end == Some(end)) {
                    let position = self.road.section(self.road.range.at(end)).middle;
                    candidates.push(Candidate { position, size: DEAD_END_SIZE, is_dead_end: true, road });
                }
            }
        }
        candidates
    }
}
