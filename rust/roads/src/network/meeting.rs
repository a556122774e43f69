//! The narrow phase: finds where two roads cross, where an end reaches the other road, and where they only overlap.
//!
//! Each of those gives seeds, many for one place. The best seed there grows into a contact, which accounts for the rest.

use splineworks_path::{End, Interval, Problem, Result};

use super::sites::Site;
use super::spatial_index::{CellPairs, MAX_PAIRS};
use crate::flat::{self, LineSegment};
use crate::junction::{Contact, JunctionRules, Touch};
use crate::road::{Road, RoadSection, Strip, nearest_on};

/// Roads that differ in height by more than this many metres pass over each other.
pub(super) const HEADROOM: f64 = 1.5;
/// Overlaps are looked for at least this often along a road, in metres.
const LONGEST_STEP: f64 = 5.0;
const MAX_STEPS_BETWEEN_SECTIONS: f64 = 64.0;
/// A road cannot meet itself within this many of its half-widths.
const LEAST_LOOP: f64 = 7.0;
/// The cosine of 60 degrees. A stretch that turns less cannot run into itself.
const GENTLE_TURN_COS: f64 = 0.5;
/// A contact's distances are rounded to this many steps a metre. A hair's difference would otherwise move a mouth, and
/// so rebuild its road.
const DISTANCE_STEPS: f64 = 1024.0;
/// Metres that are added to the snap distance, so that an end which is exactly that far away snaps.
const SNAP_TOLERANCE: f64 = 1e-3;
/// Centre lines that are within this many metres of each other cross.
const CROSSING_TOLERANCE: f64 = 0.01;
/// Metres that are taken off each side of a strip and of an end, so that roads which lie side by side do not touch.
pub(super) const STRIP_INSET: f64 = 0.02;
const END_INSET: f64 = 0.05;
/// A graze within this many metres of what a contact takes belongs to that contact.
const GRAZE_MARGIN: f64 = 0.5;

/// Roads whose verges overlap for more metres than this run side by side on purpose, and are not paved together.
const MAX_VERGE_OVERLAP: f64 = 100.0;
const MAX_CONTACTS: usize = 1000;
/// Effort is counted in tests of one step's box against another's. This is about a tenth of a second.
const MAX_EFFORT: usize = 20_000_000;
const EFFORT_OF_A_SECTION: usize = 10;
const EFFORT_OF_A_CLOSE_TEST: usize = 50;

pub(super) struct RoadPair<'a> {
    /// They may be the same.
    pub roads: [&'a Road; 2],
    pub snap: f64,
    pub usual: &'a JunctionRules,
    pub sites: &'a [Site],
}

/// A place on each road, from which a contact may grow.
#[derive(Clone, Copy)]
pub(super) struct Seed {
    pub distances: [f64; 2],
    pub touch: Touch,
    /// It is a graze in which the carriageways stay apart.
    pub is_at_verges: bool,
}

/// A short, straight piece of a road.
struct Step {
    from: RoadSection,
    to: RoadSection,
    centre_line: LineSegment,
    half_width: f64,
}

impl RoadPair<'_> {
    pub fn is_one_road(&self) -> bool {
        self.roads[0].key == self.roads[1].key
    }

    pub fn are_tracks(&self) -> bool {
        self.roads.iter().all(|road| road.is_track())
    }

    pub fn contacts(mut self, mut cell_pairs: CellPairs) -> Result<Vec<Contact>> {
        if cell_pairs.len() > MAX_PAIRS {
            return Err(too_tangled());
        }
        // Which of the two was edited must not show.
        let [first, second] = self.roads.map(|road| (road.place(), road.rank()));
        if second < first {
            self.roads.reverse();
            for pair in &mut cell_pairs {
                pair.reverse();
            }
        }
        cell_pairs.sort_by(|a, b| a[0].start.total_cmp(&b[0].start).then(a[1].start.total_cmp(&b[1].start)));

        let mut effort = 0;
        let mut overlaps = Vec::new();
        for &ranges in &cell_pairs {
            self.add_overlaps(ranges, &mut overlaps, &mut effort)?;
        }
        let (at_verges, overlaps) = overlaps.into_iter().partition(|seed| seed.is_at_verges);
        let mut seeds = self.seeds(overlaps);
        // Imported roads say how often they meet. The seeds at which they are nearest, to 10 cm, are those meetings.
        let mut meetings_left = self.roads[0].meetings_with(self.roads[1]);
        if meetings_left.is_some() {
            seeds.sort_by_cached_key(|seed| (seed.touch == Touch::Graze, (10.0 * self.separation(seed)) as u64));
        }
        seeds.extend(self.turning_circles());

        let mut contacts = Vec::new();
        for mut seed in seeds {
            let known = contacts.iter().rev().position(|contact| self.accounts_for(contact, seed));
            spend(&mut effort, known.unwrap_or(contacts.len()))?;
            if known.is_some() {
                continue;
            }
            if let Some(left) = &mut meetings_left {
                if seed.touch != Touch::DeadEnd && *left > 0 {
                    seed.touch = Touch::Meeting;
                    *left -= 1;
                } else if seed.touch == Touch::Meeting {
                    if self.separation(&seed) > CROSSING_TOLERANCE {
                        continue;
                    }
                    seed.touch = Touch::Graze;
                }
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

    /// The overlaps and the ends that touch, the best first.
    fn seeds(&self, overlaps: Vec<Seed>) -> Vec<Seed> {
        let (crossings, grazes): (Vec<Seed>, _) = overlaps.into_iter().partition(|seed| seed.touch == Touch::Meeting);
        let ends = self.end_touches();
        // A branch that leaves along a tangent may cross its host a little, which says nothing of where it starts.
        if self.are_tracks() { [ends, crossings, grazes].concat() } else { [crossings, ends, grazes].concat() }
    }

    /// How far apart the two centre lines are at a seed.
    fn separation(&self, seed: &Seed) -> f64 {
        self.roads[0].section(seed.distances[0]).centre().distance(self.roads[1].section(seed.distances[1]).centre())
    }

    /// Whether a seed is only another sign of a contact that is known.
    fn accounts_for(&self, contact: &Contact, seed: Seed) -> bool {
        let holds = |road: usize, distance: f64| {
            let approach = &contact.approaches[road];
            let offset = self.roads[road].between(approach.distance, distance);
            if seed.touch == Touch::Graze {
                approach.needs.grown(GRAZE_MARGIN).contains(approach.distance + offset)
            } else {
                offset.abs() < 0.5 * contact.size + self.snap || approach.end == Some(End::ahead(offset > 0.0))
            }
        };
        let [first, second] = seed.distances;
        (holds(0, first) && holds(1, second)) || (self.is_one_road() && holds(0, second) && holds(1, first))
    }

    /// False for two places on one road that are too near along it to be a meeting.
    fn are_separate_passes(&self, first: &RoadSection, second: &RoadSection) -> bool {
        !self.is_one_road()
            || self.roads[0].between(first.distance, second.distance).abs() > LEAST_LOOP * first.half_width()
    }

    /// Tests each step in a range of the one road against each step in a range of the other.
    fn add_overlaps(&self, ranges: [Interval; 2], seeds: &mut Vec<Seed>, effort: &mut usize) -> Result<()> {
        let [first, second] = [0, 1].map(|road| self.roads[road].sections_over(ranges[road]));
        spend(effort, EFFORT_OF_A_SECTION * (first.len() + second.len()))?;
        // Most of a road's pairs with itself are neighbours on a gentle run.
        let runs_on = |section: &RoadSection| section.forward().dot(first[0].forward()) > GENTLE_TURN_COS;
        if self.is_one_road() && ranges[1].start <= ranges[0].end && first.iter().chain(&second).all(runs_on) {
            return Ok(());
        }
        let first_steps = level_steps(&first);
        let second_steps = level_steps(&second);
        spend(effort, EFFORT_OF_A_SECTION * (first_steps.len() + second_steps.len()))?;
        let verges: f64 = self.verge_widths().iter().sum();
        for a in &first_steps {
            for b in &second_steps {
                spend(effort, 1)?;
                let is_apart = box_gap(a.centre_line, b.centre_line) > a.half_width + b.half_width + verges;
                if !is_apart && self.are_separate_passes(&a.from, &b.to) {
                    *effort += EFFORT_OF_A_CLOSE_TEST;
                    seeds.extend(self.overlap_of(a, b));
                }
            }
        }
        Ok(())
    }

    fn overlap_of(&self, a: &Step, b: &Step) -> Option<Seed> {
        let crossing = flat::crossing(a.centre_line, b.centre_line);
        let fractions = crossing.unwrap_or_else(|| flat::nearest_fractions(a.centre_line, b.centre_line));
        let on_a = a.from.towards(&a.to, fractions.first);
        let on_b = b.from.towards(&b.to, fractions.second);
        if !self.are_separate_passes(&on_a, &on_b) || (on_a.middle.y - on_b.middle.y).abs() >= HEADROOM {
            return None;
        }
        let graze = Seed { distances: [on_a.distance, on_b.distance], touch: Touch::Graze, is_at_verges: false };
        let verges = self.verge_widths();
        if crossing.is_some() {
            Some(Seed { touch: Touch::Meeting, ..graze })
        } else if flat::overlap(&a.strip(0.0), &b.strip(0.0)) {
            Some(graze)
        } else if verges != [0.0; 2] && flat::overlap(&a.strip(verges[0]), &b.strip(verges[1])) {
            Some(Seed { is_at_verges: true, ..graze })
        } else {
            None
        }
    }

    fn end_touches(&self) -> Vec<Seed> {
        let mut seeds = Vec::new();
        for own in 0..2 {
            if !self.roads[own].is_loop {
                seeds.extend(End::BOTH.into_iter().filter_map(|end| self.end_touch(own, end)));
            }
        }
        seeds
    }

    /// Where an end of one road lies on the other, or within the snap distance of it.
    fn end_touch(&self, own: usize, end: End) -> Option<Seed> {
        let tip = self.roads[own].section(self.roads[own].range.at(end));
        let other = self.roads[1 - own];
        let gap_to = |section: &RoadSection| section.centre().distance(tip.centre());
        let rank = |section: &RoadSection| (gap_to(section), section.distance);
        let mut nearest: Option<RoadSection> = None;
        other.steps_near(tip.centre(), tip.half_width() + self.snap, |step| {
            let section = nearest_on(step, tip.centre());
            let quad = step[0].quad_to(&step[1]);
            let touches = flat::is_near(&quad, tip.centre(), self.snap + SNAP_TOLERANCE)
                || flat::touches(&quad, tip.widened(tip.half_width() - END_INSET));
            let is_level = tip.is_level && (section.middle.y - tip.middle.y).abs() < HEADROOM;
            let is_nearer = nearest.is_none_or(|known| rank(&section) < rank(&known));
            if touches && is_level && is_nearer && self.are_separate_passes(&tip, &section) {
                nearest = Some(section);
            }
        });
        let section = nearest?;
        let gap = gap_to(&section);

        let mut along = 0.0;
        if self.are_tracks() {
            // Track must reach the other's centre line, and not merely its bed.
            if gap > self.snap + SNAP_TOLERANCE {
                return None;
            }
        } else {
            // An end that stops short runs on to the middle of the other road, as straight as it can in a short way.
            let ahead = [tip.centre(), tip.centre() + tip.forward() * end.outward()];
            if let Some(crossing) = flat::line_crossing(ahead, [section.centre(), section.centre() + section.forward()])
                && crossing.first >= 0.0
            {
                along = crossing.second.clamp(-2.0 * gap, 2.0 * gap);
            }
        }
        let mut distances = [other.wrap(section.distance + along); 2];
        distances[own] = tip.distance;
        Some(Seed { distances, touch: Touch::Meeting, is_at_verges: false })
    }

    /// A dead end that has a marker is a contact of its road with itself.
    fn turning_circles(&self) -> Vec<Seed> {
        if !self.is_one_road() {
            return Vec::new();
        }
        let road = self.roads[0];
        let is_marked =
            |&end: &f64| self.sites.iter().any(|site| site.is_dead_end && site.position == road.section(end).middle);
        let ends = road.range.ends().into_iter().filter(is_marked);
        ends.map(|end| Seed { distances: [end; 2], touch: Touch::DeadEnd, is_at_verges: false }).collect()
    }
}

impl Step {
    fn strip(&self, verge_width: f64) -> Strip {
        self.from.strip_to(&self.to, verge_width - STRIP_INSET)
    }
}

/// Leaves out what stands on edge or hangs upside down.
fn level_steps(sections: &[RoadSection]) -> Vec<Step> {
    let mut steps = Vec::new();
    for [start, end] in sections.array_windows() {
        if !start.is_level || !end.is_level {
            continue;
        }
        let count = ((end.distance - start.distance) / LONGEST_STEP).ceil().clamp(1.0, MAX_STEPS_BETWEEN_SECTIONS);
        for step in 0..count as u32 {
            let [from, to] = [step, step + 1].map(|step| start.towards(end, f64::from(step) / count));
            let half_width = from.half_width().max(to.half_width());
            steps.push(Step { from, to, centre_line: [from.centre(), to.centre()], half_width });
        }
    }
    steps
}

/// The gap between the boxes of two segments, on the axis where it is widest. Negative if the boxes overlap.
fn box_gap([a, b]: LineSegment, [c, d]: LineSegment) -> f64 {
    (a.min(b) - c.max(d)).max(c.min(d) - a.max(b)).max_element()
}

fn spend(effort: &mut usize, more: usize) -> Result<()> {
    *effort += more;
    if *effort > MAX_EFFORT { Err(too_tangled()) } else { Ok(()) }
}

fn too_tangled() -> Problem {
    Problem::new(format!("they touch over {MAX_CONTACTS} times or lie in a heap, so they are not joined."))
}
