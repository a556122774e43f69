//! The ranges of one road that junctions trim away. Contacts too close together for their kerbs share one trim.

use std::sync::Arc;

use splineworks_path::{End, Interval};

use super::{Entry, JunctionKey};
use crate::junction::{Approach, Contact};
use crate::road::Road;

/// The least length of road, in metres, that is left between two junctions.
const LEAST_LINK: f64 = 2.0;
/// The least length of road, in metres, that is left between a junction and the road's end.
const LEAST_STUB: f64 = 0.5;

pub(super) struct Trim {
    /// What the road's own mesh leaves out. An end is infinite where the road does not run on.
    pub gap: Interval,
    /// What the junction paves of that.
    pub extent: Interval,
    pub contacts: Vec<Arc<Contact>>,
    pub junction: Option<JunctionKey>,
}

/// One of the two approaches to a contact.
struct Member {
    contact: Arc<Contact>,
    approach: usize,
}

/// Approaches on one road that are close enough together to share a trim.
struct Cluster {
    members: Vec<Member>,
    /// What they want of the road between them.
    wants: Interval,
}

impl Entry {
    /// Works out the trims from the contacts. Returns the junctions of the old trims that are no longer the same.
    pub fn trim_again(&mut self) -> Vec<JunctionKey> {
        let clusters = clusters(&self.road, &self.contacts);
        let mut old_trims = std::mem::take(&mut self.trims);
        self.trim_of.clear();
        for (index, cluster) in clusters.iter().enumerate() {
            let gap = Interval::from_fn(|end| mouth(&self.road, &clusters, index, end));
            let contacts: Vec<Arc<Contact>> = cluster.members.iter().map(|member| member.contact.clone()).collect();
            for member in &cluster.members {
                self.trim_of.insert((member.contact.id, member.approach), index);
            }
            let mut junction = None;
            let position = old_trims.partition_point(|trim| trim.gap.start < gap.start);
            if let Some(old) = old_trims.get_mut(position)
                && old.gap == gap
                && old.contacts.iter().map(|contact| contact.id).eq(contacts.iter().map(|contact| contact.id))
            {
                junction = old.junction.take();
            }
            self.trims.push(Trim { gap, extent: cluster.extent(&self.road, gap), contacts, junction });
        }
        old_trims.into_iter().filter_map(|trim| trim.junction).collect()
    }
}

/// In order along the road.
fn clusters(road: &Road, contacts: &[Arc<Contact>]) -> Vec<Cluster> {
    let mut clusters = Vec::new();
    for contact in contacts.iter().filter(|contact| contact.is_enabled()) {
        for (index, approach) in contact.approaches.iter().enumerate() {
            if approach.road == road.key {
                let members = vec![Member { contact: contact.clone(), approach: index }];
                clusters.push(Cluster { members, wants: approach.wants });
            }
        }
    }
    clusters.sort_by(|a, b| a.wants.start.total_cmp(&b.wants.start));
    clusters.dedup_by(|next, kept| kept.absorb_if_near(next, 0.0));
    while road.is_loop
        && let [first, .., last] = &mut clusters[..]
        && last.absorb_if_near(first, road.length())
    {
        clusters.remove(0);
    }
    clusters
}

impl Cluster {
    /// `lap` is added to the other's distances, to carry them past the seam of a loop.
    fn absorb_if_near(&mut self, next: &mut Self, lap: f64) -> bool {
        let is_near = next.wants.start + lap - self.wants.end < LEAST_LINK;
        if is_near {
            self.wants = self.wants.union(next.wants.shifted(lap));
            self.members.append(&mut next.members);
        }
        is_near
    }

    fn approaches(&self) -> impl Iterator<Item = &Approach> {
        self.members.iter().map(|member| &member.contact.approaches[member.approach])
    }

    /// A road that ends in the junction is paved as far as its last meeting. What it overshoots by is dropped.
    fn extent(&self, road: &Road, gap: Interval) -> Interval {
        let extent = Interval::from_fn(|end| {
            if gap.at(end).is_finite() {
                gap.at(end)
            } else if self.approaches().any(|approach| approach.end == Some(end)) {
                let meetings = self.approaches().map(|approach| approach.distance);
                meetings.reduce(|a, b| end.outermost(a, b)).unwrap_or_default()
            } else {
                road.range.at(end)
            }
        });
        Interval::new(extent.start, extent.end.max(extent.start))
    }
}

/// The distance at which the road starts again, before a cluster or after it. Infinite if too little is left.
fn mouth(road: &Road, clusters: &[Cluster], index: usize, end: End) -> f64 {
    // Distances are multiplied by this, so that outward is always more.
    let sign = end.outward();
    let cluster = &clusters[index];
    let wanted = sign * cluster.wants.at(end);
    let is_outermost = index == end.index_in(clusters);

    let needed;
    let furthest;
    if is_outermost && !road.is_loop {
        needed = cluster.approaches().map(|approach| sign * approach.needs.at(end)).fold(f64::MIN, f64::max);
        furthest = sign * road.range.at(end) - LEAST_STUB;
    } else {
        // Two junctions split the spare road between them.
        let neighbour = &clusters[(index + end.pick(clusters.len() - 1, 1)) % clusters.len()];
        let lap = if is_outermost { road.length() } else { 0.0 };
        let neighbour_wanted = sign * neighbour.wants.at(end.opposite()) + lap;
        needed = wanted;
        furthest = 0.5 * (wanted + neighbour_wanted - LEAST_LINK);
    }
    if furthest < needed {
        return sign * f64::INFINITY;
    }

    let apron_past_wanted =
        |approach: &Approach| approach.apron - (wanted - sign * approach.wants.at(end)).rem_euclid(road.length());
    let mouth = (wanted + cluster.approaches().map(apron_past_wanted).fold(0.0, f64::max)).min(furthest);
    match road.uncuttable_at(sign * mouth) {
        Some(zone) => sign * (sign * zone.at(end.opposite())).max(needed),
        None => sign * mouth,
    }
}
