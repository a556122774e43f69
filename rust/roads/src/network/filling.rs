//! Chooses the shapes that a junction adds to its roads. One that would lie on any other stretch of road is left out.

use std::sync::Arc;

use glam::DVec2;
use splineworks_path::Interval;

use crate::flat;

use super::meeting::HEADROOM;
use super::{JunctionKey, RoadNetwork};
use crate::junction::{Contact, Part, Touch};
use crate::road::Road;

/// How far such a shape may be from its own roads.
const REACH: f64 = 15.0;

impl RoadNetwork {
    /// No traffic passes where a bridge is left out, so that contact becomes a graze.
    pub(super) fn fillers(&self, parts: &[Part], contacts: &mut [Arc<Contact>]) -> Vec<Vec<DVec2>> {
        let mut fillers = Vec::new();
        for index in 0..contacts.len() {
            let contact = &contacts[index];
            let mut add = |shapes: &[Vec<DVec2>]| {
                let fits = |shape: &Vec<DVec2>| shape.is_empty() || !self.covers_a_road(shape, contact.centre.y, parts);
                shapes.iter().all(fits).then(|| fillers.extend_from_slice(shapes))
            };
            add(&contact.taper);
            // A third road would run on where the elbow is.
            let is_beside = |other: &&Arc<Contact>| other.centre.distance(contact.centre) < 0.5 * contact.size;
            if contacts.iter().filter(is_beside).count() == 1 {
                add(std::slice::from_ref(&contact.elbow));
            }
            if add(std::slice::from_ref(&contact.bridge)).is_none() {
                Arc::make_mut(&mut contacts[index]).touch = Touch::Graze;
            }
        }
        fillers
    }

    fn covers_a_road(&self, shape: &[DVec2], height: f64, parts: &[Part]) -> bool {
        self.spatial_index.under(shape).any(|(key, range)| {
            let road = &self.entries[&key].road;
            let own = parts.iter().filter(|part| part.road.key == key);
            let laps = |part: &Part| {
                [-1.0, 0.0, 1.0]
                    .map(|lap| lap * road.length() * f64::from(road.is_loop))
                    .map(|by| part.opening.shifted(by).grown(0.002))
            };
            range.without(&Interval::merged(own.flat_map(laps).collect())).any(|range| {
                road.sections_over(range).array_windows().any(|[from, to]| {
                    let quad = from.quad_to(to);
                    let heights = Interval::new(from.middle.y, to.middle.y).ordered();
                    let is_level = heights.grown(2.0 * HEADROOM).contains_half_open(height);
                    is_level && flat::overlap(shape, &quad)
                })
            })
        })
    }

    /// The junctions whose fillers a road may be in the way of.
    pub(super) fn filled_near(&self, road: &Road) -> Vec<JunctionKey> {
        let mut places = Vec::new();
        for (other, ranges) in self.spatial_index.beside(road, REACH) {
            let Some(entry) = self.entries.get(&other) else { continue };
            let filled = entry.trims.iter().filter(|trim| trim.contacts.iter().any(|it| !it.bridge.is_empty()));
            let is_near = |extent: Interval| entry.road.is_loop || ranges.iter().any(|[_, its]| its.touches(extent));
            places.extend(filled.filter(|trim| is_near(trim.extent)).filter_map(|trim| trim.junction));
        }
        places
    }
}
