//! The parts of one road that junctions take. Contacts too close together for their kerbs share one.

use splineworks_path::{End, Interval};
use std::sync::Arc;

use super::{Entry, JunctionKey};
use crate::junction::{Approach, Contact};
use crate::road::Road;

/// The least length of road that is left between two junctions, and beyond one.
const LEAST_LINK: f64 = 2.0;
const LEAST_STUB: f64 = 0.5;

pub(super) struct Trim {
    /// Infinite where the road does not run on.
    pub opening: Interval,
    /// What is paved of that.
    pub extent: Interval,
    pub contacts: Vec<Arc<Contact>>,
    pub junction: Option<JunctionKey>,
}

/// Approaches that are close together. Each has its contact, and its number in that.
struct Group {
    members: Vec<(Approach, Arc<Contact>, usize)>,
    wants: Interval,
}

impl Entry {
    /// Works out the trims from the contacts. Returns the junctions of those that are no longer the same.
    pub fn trim_again(&mut self) -> Vec<JunctionKey> {
        let (groups, mut old) = (groups(&self.road, &self.contacts), std::mem::take(&mut self.trims));
        self.trim_of.clear();
        for (index, group) in groups.iter().enumerate() {
            let opening = Interval::from_fn(|end| mouth(&self.road, &groups, index, end));
            let contacts: Vec<Arc<Contact>> = group.members.iter().map(|member| member.1.clone()).collect();
            self.trim_of.extend(group.members.iter().map(|(_, contact, approach)| ((contact.id, *approach), index)));
            let place = old.partition_point(|trim| trim.opening.start < opening.start);
            let same = old.get_mut(place).filter(|trim| {
                trim.opening == opening && trim.contacts.iter().map(|it| it.id).eq(contacts.iter().map(|it| it.id))
            });
            let (extent, junction) = (group.extent(&self.road, opening), same.and_then(|trim| trim.junction.take()));
            self.trims.push(Trim { opening, extent, contacts, junction });
        }
        old.into_iter().filter_map(|trim| trim.junction).collect()
    }
}

fn groups(road: &Road, contacts: &[Arc<Contact>]) -> Vec<Group> {
    let enabled = contacts.iter().filter(|contact| contact.rules.as_ref().is_none_or(|rules| rules.0.enabled));
    let approaches =
        enabled.flat_map(|contact| (0..2).map(|index| (contact.approaches[index], contact.clone(), index)));
    let mut groups: Vec<Group> = (approaches.filter(|member| member.0.road == road.key))
        .map(|member| Group { wants: member.0.wants, members: vec![member] })
        .collect();
    groups.sort_by(|a, b| a.wants.start.total_cmp(&b.wants.start));
    groups.dedup_by(|next, kept| kept.take_if_near(next, 0.0));
    while road.is_loop
        && let [first, .., last] = &mut groups[..]
        && last.take_if_near(first, road.length())
    {
        groups.remove(0);
    }
    groups
}

impl Group {
    /// `lap` is added to the other's distances.
    fn take_if_near(&mut self, next: &mut Self, lap: f64) -> bool {
        let is_near = next.wants.start + lap - self.wants.end < LEAST_LINK;
        if is_near {
            self.wants = self.wants.union(next.wants.shifted(lap));
            self.members.append(&mut next.members);
        }
        is_near
    }

    fn approaches(&self) -> impl Iterator<Item = &Approach> {
        self.members.iter().map(|member| &member.0)
    }

    fn extent(&self, road: &Road, opening: Interval) -> Interval {
        let extent = Interval::from_fn(|end| match opening.at(end) {
            mouth if mouth.is_finite() => mouth,
            _ if self.approaches().any(|approach| approach.end == Some(end)) => self
                .approaches()
                .map(|approach| approach.distance)
                .reduce(|a, b| end.outermost(a, b))
                .unwrap_or_default(),
            _ => road.range.at(end),
        });
        Interval::new(extent.start, extent.end.max(extent.start))
    }
}

/// Where a group's road starts again, before it or after it.
fn mouth(road: &Road, groups: &[Group], index: usize, end: End) -> f64 {
    // Distances are negated before a group, so that outward is always more.
    let (group, way) = (&groups[index], end.outward());
    let wanted = way * group.wants.at(end);
    let beside = (index + end.pick(groups.len() - 1, 1)) % groups.len();
    let is_outermost = index == end.index_in(groups);
    let furthest = match (is_outermost, road.is_loop) {
        (true, false) => way * road.range.at(end) - LEAST_STUB,
        (laps, _) => {
            let next = way * groups[beside].wants.at(end.opposite()) + if laps { road.length() } else { 0.0 };
            0.5 * (wanted + next - LEAST_LINK)
        }
    };
    let needed = match is_outermost && !road.is_loop {
        true => group.approaches().map(|approach| way * approach.needs.at(end)).fold(f64::MIN, f64::max),
        false => wanted,
    };
    if furthest < needed {
        return way * f64::INFINITY;
    }
    let aprons = group
        .approaches()
        .map(|approach| approach.apron - (wanted - way * approach.wants.at(end)).rem_euclid(road.length()));
    let mouth = (wanted + aprons.fold(0.0, f64::max)).min(furthest);
    way * road.uncuttable_at(way * mouth).map_or(mouth, |zone| (way * zone.at(end.opposite())).max(needed))
}
