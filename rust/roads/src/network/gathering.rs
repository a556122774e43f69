//! Gathers trims into junctions. Contacts link trims, and each connected component is one junction.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use splineworks_mesh::Passing;
use splineworks_path::{Id, Problem, Side};

use super::trims::Trim;
use super::{JunctionKey, NetworkWarning, RoadNetwork};
use crate::flat::by_place;
use crate::junction::{Contact, Junction, Sides, TrimmedRoad};
use crate::road::{RoadKey, RoadSection};

/// The work on one junction can grow with the square of each of these three. The lengths are in metres.
const MAX_ARMS: usize = 24;
const MAX_PAVED_LENGTH: f64 = 2000.0;
const MAX_TOTAL_SECTION_WIDTH: f64 = 25_000.0;
/// A narrower cross-section is no less work, so it counts as this many metres wide.
const LEAST_SECTION_WIDTH: f64 = 6.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TrimRef {
    road: RoadKey,
    index: usize,
}

/// The trims that make one junction, and the contacts that link them.
struct Component {
    trims: BTreeSet<TrimRef>,
    contacts: Vec<Arc<Contact>>,
}

impl RoadNetwork {
    /// Makes the junctions of the `touched` roads again where their trims have changed, and those that are `dissolved`.
    /// The other roads of those junctions are added to `touched`. Returns the roads whose gaps have changed.
    pub(super) fn make_junctions(
        &mut self,
        touched: &mut BTreeSet<RoadKey>,
        mut dissolved: Vec<JunctionKey>,
    ) -> Vec<RoadKey> {
        for key in touched.iter() {
            if let Some(entry) = self.entries.get_mut(key) {
                dissolved.extend(entry.trim_again());
            }
        }
        for junction in dissolved {
            self.dissolve(junction, touched);
        }
        for &road in touched.iter() {
            for index in 0..self.entries.get(&road).map_or(0, |entry| entry.trims.len()) {
                if self.entries[&road].trims[index].junction.is_none() {
                    self.make_junction(TrimRef { road, index });
                }
            }
        }
        let mut changed = Vec::new();
        for &road in touched.iter() {
            if self.update_gaps(road) {
                changed.push(road);
            }
        }
        changed
    }

    fn dissolve(&mut self, key: JunctionKey, touched: &mut BTreeSet<RoadKey>) {
        let Some(junction) = self.junctions.remove(&key).or_else(|| self.tangles.remove(&key)) else { return };
        self.view_numbering.remove(key);
        for road in junction.roads() {
            touched.insert(road.key);
            let Some(entry) = self.entries.get_mut(&road.key) else { continue };
            for trim in &mut entry.trims {
                if trim.junction == Some(key) {
                    trim.junction = None;
                }
            }
        }
    }

    /// True if they have changed, or the road is gone.
    fn update_gaps(&mut self, road: RoadKey) -> bool {
        let Some(entry) = self.entries.get_mut(&road) else { return true };
        let (mut gaps, mut passing) = (Vec::new(), Passing::default());
        for Trim { gap, junction, .. } in &entry.trims {
            let Some(junction) = junction.and_then(|key| self.junctions.get(&key)) else { continue };
            gaps.push(*gap);
            let Some(part) = junction.parts.iter().position(|part| part.road.key == road && part.gap == *gap) else {
                continue;
            };
            passing.middle.extend(junction.closed_median(part).map(|_| *gap));
            passing.roofed.extend(junction.has_roof().then_some(*gap));
            match junction.sides(part) {
                Sides::TurnCorners => {}
                Sides::RunOn => passing.sides.push(*gap),
                Sides::Stop => passing.stops.push(*gap),
            }
        }
        let has_changed = gaps != entry.gaps || passing != entry.passing;
        (entry.gaps, entry.passing) = (gaps, passing);
        has_changed
    }

    fn make_junction(&mut self, first: TrimRef) {
        let Component { trims, mut contacts } = self.component_of(first);
        let part = |trim: &TrimRef| {
            let entry = &self.entries[&trim.road];
            let Trim { gap, extent, .. } = entry.trims[trim.index];
            TrimmedRoad { road: entry.road.clone(), gap, extent }
        };
        let parts: Vec<TrimmedRoad> = trims.iter().map(part).collect();
        // Two may have one centre, and their order shows in the last bits of the heights.
        contacts.sort_by_key(|contact| {
            let distances = contact.approaches.map(|approach| approach.distance.to_bits());
            (
                by_place(contact.centre),
                distances,
                contact.approaches.map(|approach| self.entries[&approach.road].road.rank()),
            )
        });
        let fillers = self.fillers(&parts, &mut contacts);
        let junction = Arc::new(Junction::new(parts, contacts, fillers, &self.usual_rules(), self.rules.keeps_left));

        let start = junction.parts[0].road.section(junction.parts[0].extent.start).edges[Side::Left];
        let key = JunctionKey { centre: by_place(junction.centre), start: by_place(start), id: Id::unique() };
        for TrimRef { road, index } in trims {
            self.entries.get_mut(&road).expect("a trim is on a known road").trims[index].junction = Some(key);
        }
        if is_too_large(&junction) {
            self.tangles.insert(key, junction);
        } else {
            self.view_numbering.insert(key, &junction);
            self.junctions.insert(key, junction);
        }
    }

    /// A flood fill from one trim.
    fn component_of(&self, first: TrimRef) -> Component {
        let mut trims = BTreeSet::from([first]);
        let mut contacts = FxHashMap::default();
        let mut pending = vec![first];
        while let Some(TrimRef { road, index }) = pending.pop() {
            for contact in &self.entries[&road].trims[index].contacts {
                contacts.insert(contact.id, contact.clone());
                for (number, approach) in contact.approaches.iter().enumerate() {
                    let index = self.entries[&approach.road].trim_of[&(contact.id, number)];
                    let linked = TrimRef { road: approach.road, index };
                    if trims.insert(linked) {
                        pending.push(linked);
                    }
                }
            }
        }
        Component { trims, contacts: contacts.into_values().collect() }
    }

    pub(super) fn tangles(&self) -> impl Iterator<Item = NetworkWarning> {
        self.tangles.values().map(|junction| {
            let cause = format!(
                "their junctions run together into one of over {MAX_ARMS} arms or {MAX_PAVED_LENGTH} m of road, or of too many rings, so they are not joined. Move them apart, or lower kerb_radius."
            );
            NetworkWarning::new(junction.roads().map(|road| road.key), Problem::new(cause))
        })
    }
}

fn is_too_large(junction: &Junction) -> bool {
    let path_length: f64 = junction.parts.iter().map(|part| part.extent.length()).sum();
    if junction.arms.len() > MAX_ARMS || path_length > MAX_PAVED_LENGTH {
        return true;
    }
    let parts = Vec::from_iter(junction.parts.iter().map(|part| part.road.sections_over(part.extent)));
    let deck_length: f64 = parts.iter().map(|sections| RoadSection::length_through(sections)).sum();
    let widths = parts.iter().flatten().map(|section| (2.0 * section.half_width()).max(LEAST_SECTION_WIDTH));
    deck_length > MAX_PAVED_LENGTH || widths.sum::<f64>() > MAX_TOTAL_SECTION_WIDTH
}
