//! Finds where fences, walls and piers would stand in a road that their own spline has no junction with.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, FloatExt};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;
use splineworks_layers::StandingLine;
use splineworks_mesh::{Clearing, ClearingKind, Workers, scale_of};
use splineworks_path::{Bounds, Interval, MAX_SIZE, Problem, Side, Warnings};

use super::{NetworkWarning, RoadNetwork};
use crate::flat::on_map;
use crate::road::{MAX_REACH, Road, RoadKey, RoadSection, RoadSource, nearest_on};

/// Metres. What is lower than this above a road lies on it, as paint does.
const FLUSH: f64 = 0.05;
/// Metres. What starts higher than this above a road passes over it.
const HEADROOM: f64 = 2.0;
/// Metres. What comes no further into a road stands on its edge.
const EDGE: f64 = 0.15;
/// Metres. A way that is no wider gets a gate of any size.
const GATE_WIDTH: f64 = 5.0;
/// A gap is widened until its gate keeps this fraction of its length.
const LEAST_GATE: f64 = 0.8;
/// A line that crosses at a slant takes this many times as long over it, at most. One that takes longer runs along it.
const MAX_SLANT: f64 = 3.0;
/// Metres. Less than this of a layer is not left between two gaps.
const LEAST_REMNANT: f64 = 0.1;
/// The metres that a culvert stands out of the foot of the fill, which a terrain's cells blur.
const CULVERT_PROJECTION: f64 = 1.0;

/// One spline is compared with at most this many steps of road, which takes about a tenth of a second.
const MAX_COMPARISONS: usize = 5_000_000;
/// This many are worth waking threads for.
const MANY_SPLINES: usize = 16;

/// A spline with layers to keep clear.
struct Standing {
    source: RoadSource,
    lines: Vec<StandingLine>,
    bounds: Rectangle<[f64; 2]>,
    clearings: Vec<Clearing>,
    /// The roads that it may stand in.
    near: BTreeSet<RoadKey>,
}

/// What is found for one spline, as `Standing` keeps it.
struct Survey {
    near: BTreeSet<RoadKey>,
    /// None if they would take too long to find.
    clearings: Option<Vec<Clearing>>,
}

#[derive(Default)]
pub(super) struct Clearings {
    standing: FxHashMap<RoadKey, Standing>,
    index: RTree<GeomWithData<Rectangle<[f64; 2]>, RoadKey>>,
    /// For each road, the splines that have it in their `near`.
    dependants: FxHashMap<RoadKey, BTreeSet<RoadKey>>,
    /// Those that are new, have changed, or have gone with their clearings.
    stale: BTreeSet<RoadKey>,
    /// Those whose clearings would take too long to find.
    tangled: BTreeSet<RoadKey>,
}

impl Clearings {
    pub fn of(&self, key: RoadKey) -> Vec<Clearing> {
        self.standing.get(&key).map(|standing| standing.clearings.clone()).unwrap_or_default()
    }

    pub fn replace(&mut self, key: RoadKey, source: Option<&RoadSource>) {
        if source.is_some() && self.standing.get(&key).map(|standing| &standing.source) == source {
            return;
        }
        self.set_near(key, BTreeSet::new());
        self.tangled.remove(&key);
        let old = self.standing.remove(&key);
        if let Some(old) = &old {
            self.index.remove(&GeomWithData::new(old.bounds, key));
            self.stale.extend((!old.clearings.is_empty()).then_some(key));
        }
        if let Some(new) = source.and_then(Standing::new) {
            self.index.insert(GeomWithData::new(new.bounds, key));
            // The old clearings are kept, to tell later whether they have changed.
            self.standing.insert(key, Standing { clearings: old.map(|old| old.clearings).unwrap_or_default(), ..new });
            self.stale.insert(key);
        }
    }

    /// True if the spline's clearings differ.
    fn adopt(&mut self, key: RoadKey, Survey { near, clearings }: Survey) -> bool {
        self.set_near(key, near);
        if clearings.is_some() {
            self.tangled.remove(&key);
        } else {
            self.tangled.insert(key);
        }
        let standing = self.standing.get_mut(&key).expect("it was just surveyed");
        std::mem::replace(&mut standing.clearings, clearings.unwrap_or_default()) != standing.clearings
    }

    pub fn warnings(&self) -> impl Iterator<Item = NetworkWarning> {
        let cause = "it lies in a heap with some road, so it is not kept clear of any.";
        self.tangled.iter().map(move |&key| NetworkWarning { roads: vec![key], problem: Problem::new(cause) })
    }

    fn set_near(&mut self, key: RoadKey, near: BTreeSet<RoadKey>) {
        let Some(standing) = self.standing.get_mut(&key) else { return };
        for road in std::mem::replace(&mut standing.near, near) {
            if self.dependants.get_mut(&road).is_some_and(|all| all.remove(&key) && all.is_empty()) {
                self.dependants.remove(&road);
            }
        }
        for &road in &standing.near {
            self.dependants.entry(road).or_default().insert(key);
        }
    }
}

impl RoadNetwork {
    /// `moved` are the roads whose shapes or contacts have changed. Returns the splines whose clearings now differ.
    pub(super) fn find_clearings(&mut self, moved: &BTreeSet<RoadKey>, workers: &Workers) -> Vec<RoadKey> {
        let mut stale = std::mem::take(&mut self.clearings.stale);
        stale.extend(moved.iter().filter_map(|road| self.clearings.dependants.get(road)).flatten());
        if !self.clearings.standing.keys().all(|key| stale.contains(key)) {
            for entry in moved.iter().filter_map(|road| self.entries.get(road)) {
                let road = &entry.road;
                let corners: Vec<_> =
                    road.sections.iter().flat_map(RoadSection::segment).map(|at| at.to_array()).collect();
                let near = self.clearings.index.locate_in_envelope_intersecting(AABB::from_points(&corners));
                stale.extend(near.map(|standing| standing.data).filter(|&key| self.may_stand_in(key, road.key)));
            }
        }
        stale.extend(moved.iter().filter(|key| self.clearings.standing.contains_key(key)));
        let is_many = stale.len() >= MANY_SPLINES;
        let mut changed = Vec::new();
        for (key, found) in workers.map(Vec::from_iter(stale), is_many, |key| (key, self.survey(key))) {
            if found.is_none_or(|found| self.clearings.adopt(key, found)) {
                changed.push(key);
            }
        }
        changed
    }

    /// A junction makes room for all but piers.
    fn may_stand_in(&self, key: RoadKey, road: RoadKey) -> bool {
        let has_piers = || self.clearings.standing[&key].lines.iter().any(|line| line.pier_radius.is_some());
        key != road && (has_piers() || !self.are_joined(key, road))
    }

    fn are_joined(&self, key: RoadKey, other: RoadKey) -> bool {
        let contacts = self.entries.get(&key).into_iter().flat_map(|entry| &entry.contacts);
        contacts.flat_map(|contact| &contact.approaches).any(|approach| approach.road == other)
    }

    /// None if the spline is gone, or has nothing to keep clear.
    fn survey(&self, key: RoadKey) -> Option<Survey> {
        let standing = self.clearings.standing.get(&key)?;
        let corners = [standing.bounds.lower(), standing.bounds.upper()].map(DVec2::from);
        let mut near: BTreeSet<RoadKey> = self.spatial_index.near(&corners, 0.0).map(|cell| cell.road).collect();
        near.retain(|&road| self.may_stand_in(key, road));
        let (mut found, mut comparisons) = (Vec::new(), 0);
        for line in &standing.lines {
            let blocks = |&&road: &&RoadKey| line.pier_radius.is_some() || !self.are_joined(key, road);
            let roads: BTreeSet<RoadKey> = near.iter().filter(blocks).copied().collect();
            if roads.is_empty() {
                continue;
            }
            let Some(crossings) = self.crossings_of(&standing.source, line, &roads, &mut comparisons) else {
                return Some(Survey { near, clearings: None });
            };
            found.extend(clearings_at(crossings, &standing.source, line));
        }
        Some(Survey { near, clearings: Some(found) })
    }

    /// None once there have been too many `comparisons`.
    fn crossings_of(
        &self,
        source: &RoadSource,
        line: &StandingLine,
        roads: &BTreeSet<RoadKey>,
        comparisons: &mut usize,
    ) -> Option<Vec<Crossings>> {
        let mut crossings: FxHashMap<RoadKey, Crossings> = FxHashMap::default();
        for step in steps(source, line) {
            let corners: Vec<DVec2> = step.sides.iter().flatten().map(|&at| on_map(at)).collect();
            let near: BTreeSet<RoadKey> = self.spatial_index.near(&corners, MAX_REACH).map(|cell| cell.road).collect();
            for road in near.intersection(roads) {
                *comparisons += crossings.entry(*road).or_default().add(&step, line, &self.entries[road].road);
            }
            if *comparisons > MAX_COMPARISONS {
                return None;
            }
        }
        Some(crossings.into_values().collect())
    }
}

fn clearings_at(crossings: Vec<Crossings>, source: &RoadSource, line: &StandingLine) -> Vec<Clearing> {
    let breadth = f64::from(line.section[1].x - line.section[0].x);
    let mut blocked: Vec<Blocked> = crossings.into_iter().flat_map(|each| each.blocked(breadth)).collect();
    blocked.sort_by(|a, b| a.range.start.total_cmp(&b.range.start).then(a.range.end.total_cmp(&b.range.end)));
    let spline_path = &source.spline_path;
    if let [first, .., last] = &mut blocked[..]
        && spline_path.is_closed()
        && first.range.start + spline_path.length() - last.range.end < LEAST_REMNANT
    {
        first.join(Blocked { range: last.range.shifted(-spline_path.length()), ..*last });
        blocked.pop();
    }
    blocked.dedup_by(|next, kept| {
        let is_close = next.range.start - kept.range.end < LEAST_REMNANT;
        if is_close {
            kept.join(*next);
        }
        is_close
    });
    // What lies wholly in a road was put there on purpose: a roadblock, or a barrier down the middle.
    blocked.retain(|each| line.pier_radius.is_some() || each.range.length() < spline_path.length() - LEAST_REMNANT);
    let mut clearings = Vec::new();
    for Blocked { range, width, is_buried } in blocked {
        let kind = match line.pier_radius {
            Some(_) => ClearingKind::Span,
            None if is_buried => ClearingKind::Gateway,
            None if width <= GATE_WIDTH && range.length() <= MAX_SLANT * width => ClearingKind::Gateway,
            None => ClearingKind::Gap,
        };
        let for_gate = 0.5 * (LEAST_GATE * line.gate_length).min(GATE_WIDTH) - 0.5 * range.length();
        let range = range.grown(for_gate.max(line.pier_radius.unwrap_or(0.0).into()));
        clearings.extend(line.copies.iter().map(|copy| Clearing {
            layer: copy.layer,
            mirrored: copy.mirrored,
            range,
            kind,
        }));
    }
    clearings
}

impl Standing {
    /// None if it has nothing to keep clear.
    fn new(source: &RoadSource) -> Option<Self> {
        let first = source.spline_path.paths().next()?;
        let lines = source.style.standing_lines(first, source.is_road);
        let mut bounds = Bounds::EMPTY;
        for path in source.spline_path.paths() {
            let reach = lines.iter().map(|line| line.reach(path)).reduce(f32::max)?;
            let own = path.bounds();
            bounds = bounds.union(Bounds::around(own.min, own.max, reach));
        }
        let Bounds { min, max } = bounds.transformed(source.transform);
        let corners = [min, max].map(|corner| on_map(corner.as_dvec3()).to_array());
        if !corners.as_flattened().iter().all(|axis| axis.abs() < MAX_SIZE) {
            return None;
        }
        let bounds = Rectangle::from_aabb(AABB::from_points(&corners));
        Some(Self { source: source.clone(), lines, bounds, clearings: Vec::new(), near: BTreeSet::new() })
    }
}

/// A straight part of a line, in the network's space.
struct Step {
    range: Interval,
    /// The start and end of its left side, and of its right.
    sides: [[DVec3; 2]; 2],
    /// From the line to the bottom and top of what stands on it.
    heights: Interval,
}

fn steps(source: &RoadSource, line: &StandingLine) -> Vec<Step> {
    let Ok(accuracy) = source.style.accuracy(&mut Warnings::default()) else { return Vec::new() };
    let scale = f64::from(scale_of(source.transform));
    let heights = Interval::new(line.section[0].y.into(), line.section[1].y.into()).map(|height| height * scale);
    let mut steps = Vec::new();
    for segment in source.spline_path.segments.iter().filter(|segment| !segment.is_empty()) {
        let path = segment.path();
        for [(start, from), (end, to)] in line.trace(path, path.cuts.range, &accuracy).array_windows() {
            let side = |side: usize| [from[side], to[side]].map(|at| source.transform.transform_point3(at).as_dvec3());
            let range = Interval::new(*start, *end).shifted(segment.offset());
            if range.has_length() {
                steps.push(Step { range, sides: [side(0), side(1)], heights });
            }
        }
    }
    steps
}

/// A range of a line, and the width of the widest road that it is in there.
#[derive(Clone, Copy)]
struct Blocked {
    range: Interval,
    width: f64,
    /// It is under a road's fill, and needs a culvert.
    is_buried: bool,
}

impl Blocked {
    fn join(&mut self, other: Self) {
        *self = Self {
            range: self.range.union(other.range),
            width: self.width.max(other.width),
            is_buried: self.is_buried || other.is_buried,
        };
    }
}

/// Where one line is in one road.
#[derive(Default)]
struct Crossings {
    /// In the part that is driven on.
    on_deck: Vec<Interval>,
    /// In that, or in its verges and pavements.
    beside: Vec<Interval>,
    width: f64,
    reach: f64,
    /// How much further the road's fill reaches, if the line is in a channel beneath it.
    fill_reach: Option<f64>,
}

impl Crossings {
    /// Returns how many steps of the road it compared.
    fn add(&mut self, step: &Step, line: &StandingLine, road: &Road) -> usize {
        let mut comparisons = 0;
        self.reach = road.reach;
        for &[from, to] in &step.sides {
            let ends = [from, to].map(on_map);
            road.steps_near(ends[0].midpoint(ends[1]), 0.5 * ends[0].distance(ends[1]) + road.reach, |sections| {
                comparisons += 1;
                let Some(beside) = clipped(ends, sections, road.reach) else { return };
                let place = from.lerp(to, beside.middle());
                let section = nearest_on(sections, on_map(place));
                let heights = step.heights.shifted(place.y - section.middle.y);
                let is_clear = heights.end <= FLUSH || (heights.start >= HEADROOM && line.pier_radius.is_none());
                if line.is_in_channel
                    && let Some(reach) = road.fill_reach(section.distance, -heights.start)
                {
                    self.fill_reach = Some(self.fill_reach.unwrap_or(0.0).max(reach));
                } else if is_clear {
                    return;
                }
                let distances =
                    |fractions: Interval| fractions.map(|fraction| step.range.start.lerp(step.range.end, fraction));
                self.beside.push(distances(beside));
                self.on_deck.extend(clipped(ends, sections, -EDGE).map(distances));
                self.width = self.width.max(2.0 * section.half_width());
            });
        }
        comparisons
    }

    /// What only runs along a pavement stays. `breadth` is how far apart the line's two sides are.
    fn blocked(self, breadth: f64) -> Vec<Blocked> {
        let bridge = 0.5 * (MAX_SLANT * breadth + LEAST_REMNANT);
        let merged = |ranges: Vec<Interval>| -> Vec<Interval> {
            let grown = ranges.into_iter().map(|range| range.grown(bridge)).collect();
            Interval::merged(grown).into_iter().map(|range| range.grown(-bridge)).collect()
        };
        let beside = merged(self.beside);
        let widened = |on_deck: Interval| {
            let whole = beside[beside.partition_point(|range| range.end < on_deck.middle()).min(beside.len() - 1)];
            let range = on_deck.grown(MAX_SLANT * (self.reach + EDGE) + breadth).intersection(whole);
            let slant = ((on_deck.length() + 2.0 * EDGE) / self.width).clamp(1.0, MAX_SLANT);
            let range = range.grown(self.fill_reach.map_or(0.0, |reach| slant * reach + CULVERT_PROJECTION));
            Blocked { range, width: self.width, is_buried: self.fill_reach.is_some() }
        };
        merged(self.on_deck).into_iter().map(widened).collect()
    }
}

/// The fractions of a segment that are on a step of road whose edges are moved outward, by Cyrus-Beck clipping.
fn clipped([from, to]: [DVec2; 2], [back, front]: &[RoadSection; 2], outward: f64) -> Option<Interval> {
    let corner = |section: &RoadSection, side: Side| {
        on_map(section.edges[side]) + section.right() * side.outward() * outward.max(-0.5 * section.half_width())
    };
    let quad =
        [corner(back, Side::Left), corner(back, Side::Right), corner(front, Side::Right), corner(front, Side::Left)];
    let winding = (quad[2] - quad[0]).perp_dot(quad[3] - quad[1]);
    let mut fractions = Interval::UNIT;
    for index in 0..4 {
        let side = (quad[(index + 1) % 4] - quad[index]) * winding.signum();
        let [start, end] = [from, to].map(|at| side.perp_dot(at - quad[index]));
        match (start < 0.0, end < 0.0) {
            (true, true) => return None,
            (true, false) => fractions.start = fractions.start.max(start / (start - end)),
            (false, true) => fractions.end = fractions.end.min(start / (start - end)),
            (false, false) => {}
        }
    }
    (winding != 0.0 && fractions.has_length()).then_some(fractions)
}
