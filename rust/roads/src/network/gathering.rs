//! Gathers the trims that contacts link into junctions.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::flat::by_place;
use rustc_hash::FxHashMap;
use splineworks_path::{Id, Problem, Side};

use super::trims::Trim;
use super::{Entry, JunctionKey, RoadNetwork, Trouble};
use crate::junction::{Junction, Part};
use crate::road::RoadKey;

/// The work on one junction can grow with the square of each of these.
const MAX_ARMS: usize = 24;
const MAX_PAVED_LENGTH: f64 = 2000.0;
/// The width of every ring in it, added up.
const MAX_SECTION_LENGTH: f64 = 25_000.0;
/// A narrower ring is no less work.
const LEAST_SECTION_LENGTH: f64 = 6.0;

impl RoadNetwork {
    /// Adds the roads of the `dissolved` junctions to those `touched`. Returns the roads whose openings have changed.
    pub(super) fn make_junctions(
        &mut self,
        touched: &mut BTreeSet<RoadKey>,
        mut dissolved: Vec<JunctionKey>,
    ) -> Vec<RoadKey> {
        for key in touched.iter() {
            dissolved.extend(self.entries.get_mut(key).map(Entry::trim_again).unwrap_or_default());
        }
        for place in dissolved {
            self.view_numbering.remove(place);
            let junction = self.junctions.remove(&place).or_else(|| self.tangles.remove(&place));
            for key in junction.iter().flat_map(|junction| junction.roads()).map(|road| road.key) {
                let trims = self.entries.get_mut(&key).into_iter().flat_map(|entry| &mut entry.trims);
                trims.for_each(|trim| _ = trim.junction.take_if(|own| *own == place));
                touched.insert(key);
            }
        }
        for &key in touched.iter() {
            for trim in 0..self.entries.get(&key).map_or(0, |entry| entry.trims.len()) {
                if self.entries[&key].trims[trim].junction.is_none() {
                    self.make_junction((key, trim));
                }
            }
        }
        let has_changed = |key: &RoadKey| {
            let Some(entry) = self.entries.get_mut(key) else { return true };
            let is_made = |trim: &&Trim| trim.junction.is_some_and(|place| self.junctions.contains_key(&place));
            let openings: Vec<_> = entry.trims.iter().filter(is_made).map(|trim| trim.opening).collect();
            std::mem::replace(&mut entry.openings, openings) != entry.openings
        };
        touched.iter().copied().filter(has_changed).collect()
    }

    /// Gathers all the trims that contacts link to one.
    fn make_junction(&mut self, first: (RoadKey, usize)) {
        let (mut members, mut pending, mut contacts) = (BTreeSet::from([first]), vec![first], FxHashMap::default());
        while let Some((key, trim)) = pending.pop() {
            for contact in &self.entries[&key].trims[trim].contacts {
                contacts.insert(contact.id, contact.clone());
                for (index, approach) in contact.approaches.iter().enumerate() {
                    let member = (approach.road, self.entries[&approach.road].trim_of[&(contact.id, index)]);
                    pending.extend(members.insert(member).then_some(member));
                }
            }
        }
        let part = |(key, trim): &(RoadKey, usize)| {
            let Trim { opening, extent, .. } = self.entries[key].trims[*trim];
            Part { road: self.entries[key].road.clone(), opening, extent }
        };
        let (parts, mut contacts): (Vec<_>, Vec<_>) =
            (members.iter().map(part).collect(), contacts.into_values().collect());
        // Two may have one centre, and their order shows in the last bits of the heights.
        contacts.sort_by_key(|contact| {
            (
                by_place(contact.centre),
                contact.approaches.map(|it| it.distance.to_bits()),
                contact.approaches.map(|it| it.road),
            )
        });
        let fillers = self.fillers(&parts, &mut contacts);
        let junction = Junction::new(parts, contacts, fillers, &self.usual_rules(), self.rules.keeps_left);
        let start = junction.parts[0].road.section(junction.parts[0].extent.start).edges[Side::Left];
        let place = JunctionKey { centre: by_place(junction.centre), start: by_place(start), id: Id::unique() };
        for (key, trim) in members {
            self.entries.entry(key).and_modify(|entry| entry.trims[trim].junction = Some(place));
        }
        let length: f64 = junction.parts.iter().map(|part| part.extent.length()).sum();
        let sections = || junction.parts.iter().flat_map(|part| part.road.sections_over(part.extent));
        let is_too_large = junction.arms.len() > MAX_ARMS
            || length > MAX_PAVED_LENGTH
            || sections().map(|section| (2.0 * section.half_width()).max(LEAST_SECTION_LENGTH)).sum::<f64>()
                > MAX_SECTION_LENGTH;
        let junction = Arc::new(junction);
        if is_too_large {
            self.tangles.insert(place, junction);
        } else {
            self.view_numbering.insert(place, &junction);
            self.junctions.insert(place, junction);
        }
    }

    pub(super) fn tangles(&self) -> impl Iterator<Item = Trouble> {
        self.tangles.values().map(|junction| {
            let cause = format!(
                "their junctions run together into one of over {MAX_ARMS} arms or {MAX_PAVED_LENGTH} m of road, or of too many rings, so they are not joined. Move them apart, or lower kerb_radius."
            );
            Trouble::new(junction.roads().map(|road| road.key), Problem::new(cause))
        })
    }
}
