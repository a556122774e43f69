//! Chooses the fillers: the shapes that a junction paves besides its roads. One that would lie on any other stretch of
//! road is left out. For elbows and tapers, the verges of both count too.

use std::sync::Arc;

use glam::DVec2;
use splineworks_path::Interval;

use super::meeting::{HEADROOM, STRIP_INSET};
use super::{JunctionKey, RoadNetwork};
use crate::flat;
use crate::junction::{Contact, Fillers, Touch, TrimmedRoad};
use crate::road::{Road, RoadSection, Strip};

/// How far a filler may be from its own roads, in metres.
const FILLER_REACH: f64 = 15.0;
/// A junction's own gaps are lengthened by this many metres, so that a filler which ends at a mouth is not refused.
const MOUTH_MARGIN: f64 = 0.002;

/// A shape that a junction may pave.
#[derive(Clone, Copy)]
struct Filler<'a> {
    shape: &'a [DVec2],
    height: f64,
    /// Of the verge that would run round it. None beside track, whose bed may run into anything.
    verge_width: Option<f64>,
}

/// What a filler lies on.
#[derive(Default)]
struct Overlaps {
    is_on_carriageway: bool,
    /// The steps of road that it overlaps when each has its verges.
    strips: Vec<Strip>,
}

impl Filler<'_> {
    fn overlaps_carriageway(&self, step: &[RoadSection; 2]) -> bool {
        self.is_level_with(step, 2.0 * HEADROOM) && flat::overlap(self.shape, &step[0].quad_to(&step[1]))
    }

    fn overlaps_with_verges(&self, road: &Road, step: &[RoadSection; 2]) -> bool {
        let Some(verge_width) = self.verge_width else { return false };
        !road.is_track()
            && verge_width + road.verge_width > 0.0
            && self.is_level_with(step, HEADROOM)
            && flat::are_near(self.shape, &step[0].strip_to(&step[1], road.verge_width - STRIP_INSET), verge_width)
    }

    fn is_level_with(&self, [from, to]: &[RoadSection; 2], headroom: f64) -> bool {
        Interval::new(from.middle.y, to.middle.y).ordered().grown(headroom).contains_half_open(self.height)
    }
}

impl RoadNetwork {
    /// No traffic passes where a bridge is left out, so that contact becomes a graze.
    pub(super) fn fillers(&self, parts: &[TrimmedRoad], contacts: &mut [Arc<Contact>]) -> Fillers {
        let mut fillers = Fillers::default();
        for index in 0..contacts.len() {
            let contact = &contacts[index];
            let roads = contact.approaches.map(|approach| &*self.entries[&approach.road].road);
            let has_track = roads.iter().any(|road| road.is_track());
            let verge_width = if has_track { None } else { Some(roads[0].verge_width.max(roads[1].verge_width)) };
            let overlaps = |shape| self.overlaps(Filler { shape, height: contact.centre.y, verge_width }, parts);
            let fits = |shape| {
                let Overlaps { is_on_carriageway, strips } = overlaps(shape);
                !is_on_carriageway && strips.is_empty()
            };
            if contact.taper.iter().all(|shape| fits(shape)) {
                fillers.shapes.extend_from_slice(&contact.taper);
            }
            // A third road would run on where the elbow is.
            let is_here = |other: &&Arc<Contact>| other.centre.distance(contact.centre) < 0.5 * contact.size;
            if contacts.iter().filter(is_here).count() == 1 && fits(&contact.elbow) {
                fillers.shapes.push(contact.elbow.clone());
            }
            // Verges must not cost two roads their junction, so a bridge stays and its verge gives way.
            let Overlaps { is_on_carriageway, strips } = overlaps(&contact.bridge);
            if !strips.iter().any(|strip| runs_beside(strip, contact, roads)) {
                fillers.obstacles.extend(strips);
            }
            if is_on_carriageway {
                Arc::make_mut(&mut contacts[index]).touch = Touch::Graze;
            } else {
                fillers.shapes.push(contact.bridge.clone());
            }
        }
        fillers.obstacles.extend(self.in_way_of_borrowed_verges(parts));
        fillers
    }

    /// A verge blends round a corner into a road that has a narrower one, and so reaches further than that road does.
    fn in_way_of_borrowed_verges(&self, parts: &[TrimmedRoad]) -> Vec<Strip> {
        let mut strips = Vec::new();
        for (part, verge_width) in borrowers(parts) {
            for [from, to] in part.road.sections_over(part.extent).array_windows() {
                let filler = Filler { shape: &from.quad_to(to), height: from.middle.y, verge_width: Some(verge_width) };
                strips.extend(self.overlaps(filler, parts).strips);
            }
        }
        // In an order that does not depend on the index's.
        strips.sort_by_key(|strip| strip.map(|corner| corner.to_array().map(f64::to_bits)));
        strips.dedup();
        strips
    }

    /// With any road at about its height, other than the junction's own `parts`.
    fn overlaps(&self, filler: Filler, parts: &[TrimmedRoad]) -> Overlaps {
        let mut overlaps = Overlaps::default();
        if filler.shape.is_empty() {
            return overlaps;
        }
        let verge_width = filler.verge_width.unwrap_or(0.0);
        for cell in self.spatial_index.near(filler.shape, verge_width) {
            let road = &self.entries[&cell.road].road;
            let lap = if road.is_loop { road.length() } else { 0.0 };
            let mut own_gaps = Vec::new();
            for part in parts.iter().filter(|part| part.road.key == cell.road) {
                own_gaps.extend([-lap, 0.0, lap].map(|by| part.gap.shifted(by).grown(MOUTH_MARGIN)));
            }
            let own_gaps = Interval::merged(own_gaps);
            for range in cell.range.without(&own_gaps) {
                for step in road.sections_over(range).array_windows() {
                    // The junction's verge stops at a mouth, so it cannot reach the road just outside.
                    let around = Interval::new(step[0].distance, step[1].distance).grown(verge_width);
                    let is_at_mouth = own_gaps.iter().any(|gap| gap.touches(around));
                    if !is_at_mouth && filler.overlaps_with_verges(road, step) {
                        overlaps.strips.push(step[0].strip_to(&step[1], road.verge_width));
                    }
                    overlaps.is_on_carriageway |= filler.overlaps_carriageway(step);
                }
            }
        }
        overlaps
    }

    /// The junctions whose fillers a road may be in the way of.
    pub(super) fn filled_near(&self, road: &Road) -> Vec<JunctionKey> {
        let mut junctions = Vec::new();
        for (other, cell_pairs) in self.spatial_index.beside(road, FILLER_REACH) {
            let Some(entry) = self.entries.get(&other) else { continue };
            for trim in &entry.trims {
                let has_filler = trim.contacts.iter().any(|contact| !contact.bridge.is_empty());
                let junction = trim.junction.and_then(|key| self.junctions.get(&key));
                let has_filler = has_filler || junction.is_some_and(|it| borrowers(&it.parts).next().is_some());
                if has_filler && (entry.road.is_loop || cell_pairs.iter().any(|[_, its]| its.touches(trim.extent))) {
                    junctions.extend(trim.junction);
                }
            }
        }
        junctions
    }
}

/// The parts whose verges are narrower than another's, each with the widest.
fn borrowers(parts: &[TrimmedRoad]) -> impl Iterator<Item = (&TrimmedRoad, f64)> {
    let roads = || parts.iter().filter(|part| !part.road.is_track());
    let widest = roads().map(|part| part.road.verge_width).fold(0.0, f64::max);
    roads().filter(move |part| part.road.verge_width < widest).map(move |part| (part, widest))
}

/// Whether a strip lies on the verges that a contact's roads have anyway, as it does along a dual carriageway.
fn runs_beside(strip: &Strip, contact: &Contact, roads: [&Road; 2]) -> bool {
    roads.iter().zip(&contact.approaches).any(|(road, approach)| {
        let section = road.section(approach.distance);
        flat::touches(strip, section.widened(section.half_width() + road.verge_width))
    })
}
