//! Chooses the fillers: the shapes that a junction paves besides its roads. One that would lie on any other stretch of
//! road is left out.

use std::sync::Arc;

use glam::DVec2;
use splineworks_path::Interval;

use super::meeting::HEADROOM;
use super::{JunctionKey, RoadNetwork};
use crate::flat;
use crate::junction::{Contact, Part, Touch};
use crate::road::Road;

/// How far a filler may be from its own roads, in metres.
const FILLER_REACH: f64 = 15.0;
/// A junction's own gaps are lengthened by this many metres, so that a filler which ends at a mouth is not refused.
const MOUTH_MARGIN: f64 = 0.002;

impl RoadNetwork {
    /// No traffic passes where a bridge is left out, so that contact becomes a graze.
    pub(super) fn fillers(&self, parts: &[Part], contacts: &mut [Arc<Contact>]) -> Vec<Vec<DVec2>> {
        let mut fillers = Vec::new();
        for index in 0..contacts.len() {
            let contact = &contacts[index];
            let fits = |shape: &Vec<DVec2>| shape.is_empty() || !self.covers_a_road(shape, contact.centre.y, parts);
            if contact.taper.iter().all(fits) {
                fillers.extend_from_slice(&contact.taper);
            }
            // A third road would run on where the elbow is.
            let is_here = |other: &&Arc<Contact>| other.centre.distance(contact.centre) < 0.5 * contact.size;
            if contacts.iter().filter(is_here).count() == 1 && fits(&contact.elbow) {
                fillers.push(contact.elbow.clone());
            }
            if fits(&contact.bridge) {
                fillers.push(contact.bridge.clone());
            } else {
                Arc::make_mut(&mut contacts[index]).touch = Touch::Graze;
            }
        }
        fillers
    }

    /// Whether a shape lies on any road at about its height, other than on the junction's own `parts`.
    fn covers_a_road(&self, shape: &[DVec2], height: f64, parts: &[Part]) -> bool {
        for cell in self.spatial_index.under(shape) {
            let road = &self.entries[&cell.road].road;
            let lap = if road.is_loop { road.length() } else { 0.0 };
            let mut own_gaps = Vec::new();
            for part in parts.iter().filter(|part| part.road.key == cell.road) {
                own_gaps.extend([-lap, 0.0, lap].map(|by| part.gap.shifted(by).grown(MOUTH_MARGIN)));
            }
            for range in cell.range.without(&Interval::merged(own_gaps)) {
                for [from, to] in road.sections_over(range).array_windows() {
                    let heights = Interval::new(from.middle.y, to.middle.y).ordered();
                    let is_level = heights.grown(2.0 * HEADROOM).contains_half_open(height);
                    if is_level && flat::overlap(shape, &from.quad_to(to)) {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// The junctions whose fillers a road may be in the way of.
    pub(super) fn filled_near(&self, road: &Road) -> Vec<JunctionKey> {
        let mut junctions = Vec::new();
        for (other, cell_pairs) in self.spatial_index.beside(road, FILLER_REACH) {
            let Some(entry) = self.entries.get(&other) else { continue };
            for trim in &entry.trims {
                let has_filler = trim.contacts.iter().any(|contact| !contact.bridge.is_empty());
                if has_filler && (entry.road.is_loop || cell_pairs.iter().any(|[_, its]| its.touches(trim.extent))) {
                    junctions.extend(trim.junction);
                }
            }
        }
        junctions
    }
}
