//! Finds where two roads touch: where they cross, where an end reaches the other, and where they only overlap.

use glam::DVec2;
use splineworks_path::{End, Interval, Problem, Result};

use crate::flat;

use super::sites::Site;
use super::spatial_index::{MAX_PAIRS, Ranges};
use crate::junction::{Contact, JunctionRules, Touch};
use crate::road::{Road, RoadSection, nearest_on};

/// Roads that differ in height by more than this pass over each other.
pub(super) const HEADROOM: f64 = 1.5;
/// Overlaps are looked for at least this often along a road.
const LONGEST_STEP: f64 = 5.0;
/// A road cannot meet itself within this many of its half-widths.
const LEAST_LOOP: f64 = 7.0;
/// Roads whose verges overlap for more metres than this run side by side on purpose, and are not paved together.
const MAX_VERGE_OVERLAP: f64 = 100.0;
/// A contact's distances are rounded to this many steps a metre. A hair's difference would otherwise move a mouth, and
/// so rebuild its road.
const DISTANCE_STEPS: f64 = 1024.0;
const MAX_CONTACTS: usize = 1000;
/// In tests of one step against another, of which a close one counts for many. It is about a tenth of a second.
const MAX_EFFORT: usize = 20_000_000;

pub(super) struct Pair<'a> {
    /// They may be the same.
    pub roads: [&'a Road; 2],
    pub snap: f64,
    pub usual: &'a JunctionRules,
    pub sites: &'a [Site],
}

/// A place on each road.
#[derive(Clone, Copy)]
pub(super) struct Seed {
    pub distances: [f64; 2],
    pub touch: Touch,
    /// It is a graze in which the carriageways stay apart.
    pub is_at_verges: bool,
}

impl Pair<'_> {
    pub fn is_one_road(&self) -> bool {
        self.roads[0].key == self.roads[1].key
    }

    pub fn contacts(mut self, mut ranges: Ranges) -> Result<Vec<Contact>> {
        if ranges.len() > MAX_PAIRS {
            return Err(too_tangled());
        }
        // Which of the two was edited must not show.
        let [first, second] = self.roads.map(|road| (road.place(), road.key));
        if second < first {
            self.roads.reverse();
            ranges.iter_mut().for_each(|pair| pair.reverse());
        }
        ranges.sort_by(|a, b| a[0].start.total_cmp(&b[0].start).then(a[1].start.total_cmp(&b[1].start)));
        let (mut seeds, mut effort) = (Vec::new(), 0);
        ranges.iter().try_for_each(|&ranges| self.add_overlaps(ranges, &mut seeds, &mut effort))?;
        let (at_verges, seeds): (Vec<Seed>, Vec<Seed>) = seeds.into_iter().partition(|seed| seed.is_at_verges);
        let (crossings, grazes): (Vec<Seed>, _) = seeds.into_iter().partition(|seed| seed.touch == Touch::Meeting);
        // A branch that leaves along a tangent may cross its host a little, which says nothing of where it starts.
        let mut seeds = if self.are_tracks() {
            [self.end_touches(), crossings, grazes]
        } else {
            [crossings, self.end_touches(), grazes]
        }
        .concat();
        let (mut contacts, mut meetings_left) = (Vec::<Contact>::new(), self.roads[0].meetings_with(self.roads[1]));
        if meetings_left.is_some() {
            seeds.sort_by_cached_key(|seed| (seed.touch == Touch::Graze, (10.0 * self.gap(seed)) as u64));
        }
        for mut seed in seeds.into_iter().chain(self.turning_circles()) {
            let known = contacts.iter().rev().position(|contact| self.accounts_for(contact, seed));
            spend(&mut effort, known.unwrap_or(contacts.len()))?;
            if known.is_some() {
                continue;
            }
            match &mut meetings_left {
                Some(left) if seed.touch != Touch::DeadEnd && *left > 0 => {
                    (seed.touch, *left) = (Touch::Meeting, *left - 1)
                }
                Some(_) if seed.touch == Touch::Meeting && self.gap(&seed) > 0.01 => continue,
                Some(_) if seed.touch == Touch::Meeting => seed.touch = Touch::Graze,
                _ => {}
            }
            contacts.push(self.contact(self.rounded(seed))?);
            if contacts.len() > MAX_CONTACTS {
                return Err(too_tangled());
            }
        }
        self.add_verge_contacts(at_verges, &mut contacts);
        Ok(contacts)
    }

    /// These come last and never fail, so that they cannot cost two roads a real junction.
    fn add_verge_contacts(&self, seeds: Vec<Seed>, contacts: &mut Vec<Contact>) {
        for seed in seeds {
            if contacts.iter().rev().any(|contact| self.accounts_for(contact, seed)) {
                continue;
            }
            let Ok(contact) = self.contact(self.rounded(seed)) else { return };
            let is_long = contact.approaches.iter().any(|approach| approach.needs.length() > MAX_VERGE_OVERLAP);
            if is_long || contacts.len() >= MAX_CONTACTS {
                return;
            }
            contacts.push(contact);
        }
    }

    fn rounded(&self, seed: Seed) -> Seed {
        let distances = seed.distances.map(|distance| (distance * DISTANCE_STEPS).round() / DISTANCE_STEPS);
        Seed { distances: [0, 1].map(|road| self.roads[road].wrap(distances[road])), ..seed }
    }

    /// The bed of a track may run into anything, so beside track no verge counts.
    fn verge_widths(&self) -> [f64; 2] {
        if self.roads.iter().any(|road| road.is_track()) { [0.0; 2] } else { self.roads.map(|road| road.verge_width) }
    }

    pub fn are_tracks(&self) -> bool {
        self.roads.iter().all(|road| road.is_track())
    }

    /// Between the two centre lines.
    fn gap(&self, seed: &Seed) -> f64 {
        self.roads[0].section(seed.distances[0]).centre().distance(self.roads[1].section(seed.distances[1]).centre())
    }

    fn accounts_for(&self, contact: &Contact, seed: Seed) -> bool {
        let holds = |approach: usize, distance: f64| {
            let own = contact.approaches[approach];
            let by = self.roads[approach].between(own.distance, distance);
            match seed.touch {
                Touch::Graze => own.needs.grown(0.5).contains(own.distance + by),
                _ => by.abs() < 0.5 * contact.size + self.snap || own.end == Some(End::ahead(by > 0.0)),
            }
        };
        let is_at = |order: [usize; 2]| (0..2).all(|approach| holds(approach, seed.distances[order[approach]]));
        is_at([0, 1]) || self.is_one_road() && is_at([1, 0])
    }

    fn is_far_enough_round(&self, [first, second]: [&RoadSection; 2]) -> bool {
        !self.is_one_road()
            || self.roads[0].between(first.distance, second.distance).abs() > LEAST_LOOP * first.half_width()
    }

    fn add_overlaps(&self, ranges: [Interval; 2], seeds: &mut Vec<Seed>, effort: &mut usize) -> Result<()> {
        let [first, second] = [0, 1].map(|road| self.roads[road].sections_over(ranges[road]));
        spend(effort, 10 * (first.len() + second.len()))?;
        // Most of a road's pairs with itself are neighbours on a gentle run.
        let runs_on = |section: &RoadSection| section.forward().dot(first[0].forward()) > 0.5;
        if self.is_one_road() && ranges[1].start <= ranges[0].end && first.iter().chain(&second).all(runs_on) {
            return Ok(());
        }
        let steps = |sections: &[RoadSection]| -> Vec<_> {
            let level = sections.array_windows().filter(|[from, to]: &&[RoadSection; 2]| from.is_level && to.is_level);
            let short = level.flat_map(|[from, to]| {
                let count = ((to.distance - from.distance) / LONGEST_STEP).ceil().clamp(1.0, 64.0);
                (0..count as u32).map(move |step| [step, step + 1].map(|end| from.towards(to, f64::from(end) / count)))
            });
            short
                .map(|[from, to]| ([from, to], [from.centre(), to.centre()], from.half_width().max(to.half_width())))
                .collect()
        };
        let (first, second) = (steps(&first), steps(&second));
        spend(effort, 10 * (first.len() + second.len()))?;
        let verges = self.verge_widths();
        for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
            spend(effort, 1)?;
            let apart = (a.1[0].min(a.1[1]) - b.1[0].max(b.1[1])).max(b.1[0].min(b.1[1]) - a.1[0].max(a.1[1]));
            if apart.max_element() > a.2 + b.2 + (verges[0] + verges[1])
                || !self.is_far_enough_round([&a.0[0], &b.0[1]])
            {
                continue;
            }
            *effort += 50;
            let crossing = flat::crossing(a.1, b.1);
            let fractions = crossing.unwrap_or_else(|| flat::nearest_fractions(a.1, b.1));
            let sections = [a.0[0].towards(&a.0[1], fractions.first), b.0[0].towards(&b.0[1], fractions.second)];
            let rise = (sections[0].middle.y - sections[1].middle.y).abs();
            let (touch, is_at_verges) = match crossing {
                _ if !self.is_far_enough_round([&sections[0], &sections[1]]) => continue,
                _ if rise >= HEADROOM => continue,
                Some(_) => (Touch::Meeting, false),
                None if strips_overlap([&a.0, &b.0], [0.0; 2]) => (Touch::Graze, false),
                None if verges != [0.0; 2] && strips_overlap([&a.0, &b.0], verges) => (Touch::Graze, true),
                _ => continue,
            };
            seeds.push(Seed { distances: sections.map(|section| section.distance), touch, is_at_verges });
        }
        Ok(())
    }

    fn end_touches(&self) -> Vec<Seed> {
        let mut seeds = Vec::new();
        let open_roads = (0..2).filter(|&own| !self.roads[own].is_loop);
        for (own, end) in open_roads.flat_map(|own| End::BOTH.map(|end| (own, end))) {
            let (tip, other) = (self.roads[own].section(self.roads[own].range.at(end)), self.roads[1 - own]);
            let mut nearest: Option<(f64, RoadSection)> = None;
            other.steps_near(tip.centre(), tip.half_width() + self.snap, |step| {
                let (section, quad) = (nearest_on(step, tip.centre()), step[0].quad_to(&step[1]));
                let gap = section.centre().distance(tip.centre());
                let touches = flat::is_near(&quad, tip.centre(), self.snap + 1e-3)
                    || flat::touches(&quad, tip.widened(tip.half_width() - 0.05));
                let is_level = tip.is_level && (section.middle.y - tip.middle.y).abs() < HEADROOM;
                let is_nearer = nearest.is_none_or(|known| (gap, section.distance) < (known.0, known.1.distance));
                if touches && is_level && is_nearer && self.is_far_enough_round([&tip, &section]) {
                    nearest = Some((gap, section));
                }
            });
            let Some((gap, section)) = nearest.filter(|near| !self.are_tracks() || near.0 <= self.snap + 1e-3) else {
                continue;
            };
            // An end that stops short runs on to the middle of the other road, as straight as it can within a short way.
            let ahead = [tip.centre(), tip.centre() + tip.forward() * end.outward()];
            let crossing = flat::line_crossing(ahead, [section.centre(), section.centre() + section.forward()]);
            let along = crossing
                .filter(|fractions| fractions.first >= 0.0 && !self.are_tracks())
                .map_or(0.0, |fractions| fractions.second.clamp(-2.0 * gap, 2.0 * gap));
            let mut distances = [other.wrap(section.distance + along); 2];
            distances[own] = tip.distance;
            seeds.push(Seed { distances, touch: Touch::Meeting, is_at_verges: false });
        }
        seeds
    }

    fn turning_circles(&self) -> impl Iterator<Item = Seed> {
        let is_marked = |&end: &f64| {
            self.sites.iter().any(|site| site.is_dead_end && site.position == self.roads[0].section(end).middle)
        };
        let ends = self.roads[0].range.ends().into_iter().filter(|_| self.is_one_road()).filter(is_marked);
        ends.map(|end| Seed { distances: [end; 2], touch: Touch::DeadEnd, is_at_verges: false })
            .collect::<Vec<_>>()
            .into_iter()
    }
}

/// Roads that lie exactly side by side do not.
fn strips_overlap(steps: [&[RoadSection; 2]; 2], verges: [f64; 2]) -> bool {
    let [first, second]: [[DVec2; 4]; 2] = [0, 1].map(|road| {
        let [from, to] = steps[road].map(|section| section.widened(section.half_width() + verges[road] - 0.02));
        [from[0], from[1], to[1], to[0]]
    });
    flat::overlap(&first, &second)
}

fn spend(effort: &mut usize, more: usize) -> Result<()> {
    *effort += more;
    if *effort > MAX_EFFORT { Err(too_tangled()) } else { Ok(()) }
}

fn too_tangled() -> Problem {
    Problem::new(format!("they touch over {MAX_CONTACTS} times or lie in a heap, so they are not joined."))
}
