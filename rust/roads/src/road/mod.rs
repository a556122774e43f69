//! A spline as a network sees it: a strip in the network's space, whose up is +Y.

mod back_edge;
mod deck_line;
mod lanes;
mod mouth_fingerprints;
mod roadside;
mod sampling;
mod sections;

use std::sync::Arc;

pub use deck_line::DeckLine;
pub(crate) use deck_line::nearest_on;
use glam::{Affine3A, DVec2, DVec3, Vec2};
pub use lanes::Link;
use mouth_fingerprints::MouthFingerprints;
pub use roadside::{Mouth, Roadside, RoadsideStrip, Tiling};
pub(crate) use sections::MAX_REACH;
pub use sections::{RoadSection, Strip};
use splineworks_layers::{
    Deck, Formation, GroundLayer, GroundMode, LaneRow, Layer, MarkingsLayer, Rails, RoadsideLayer, Roof, Style,
};
use splineworks_mesh::{Content, Fingerprint, Options};
use splineworks_path::limits::Budget;
use splineworks_path::{
    Attribute, Bounds, Bvh, Interval, Limits, MAX_SIZE, Problem, Result, Ring, SegmentedPath, Side, Warnings,
};

use crate::flat::{by_place, on_map};

const MAX_RINGS: usize = 100_000;
/// Only a road that spins on the spot needs more rings than these, and so many more for each metre.
const SPARE_RINGS: f64 = 1000.0;
const RINGS_PER_METRE: f64 = 20.0;
/// Lengths along a road are in its own units, and so are only roughly metres if it is scaled.
const SCALES: std::ops::RangeInclusive<f32> = 0.2..=5.0;
const MAX_WIDTH: f64 = 200.0;
/// Anything shorter or narrower than these, in metres, is no road.
const LEAST_LENGTH: f64 = 0.01;
/// Metres. Traffic sweeps a car along each lane, which takes time and memory.
const MAX_LENGTH: f64 = 250e3;
const LEAST_WIDTH: f32 = 1e-3;
/// A ring that is within this many metres and radians of the last says nothing new of a road's shape.
const LEAST_STEP: f32 = 0.2;
const LEAST_TURN: f32 = 0.05;
/// The boxes of steps are grown by this many metres, which covers their rounding to 32 bits.
const BOX_MARGIN: f32 = 0.1;
/// A slope is measured over at least this many metres, so that an upright road's is finite.
const LEAST_RUN: f64 = 0.1;
/// A cross-section within this many metres of the end of a range is left out, since it would make a sliver.
const STATION_MARGIN: f64 = 0.1;
/// A road whose `conform` gives it less than this fraction of its fill is a bridge.
const LEAST_FILL: f32 = 0.5;

/// The host's name for a road.
pub type RoadKey = u64;

/// All that a network needs of a spline.
#[derive(Clone)]
pub struct RoadSource {
    pub spline_path: Arc<SegmentedPath>,
    pub style: Arc<Style>,
    /// If not, it joins nothing, and the network only keeps it out of the roads.
    pub is_road: bool,
    /// From the spline's space to the network's.
    pub transform: Affine3A,
    pub options: Options,
    /// For each of the spline's bodies, the network's body that is like it.
    pub bodies: Vec<u8>,
    /// A preview or a bake stands in for its mesh.
    pub is_off: bool,
    /// Orders roads that lie in one place. Unlike a key, it is the same when their scene is opened again.
    pub tie_breaker: u32,
}

impl PartialEq for RoadSource {
    fn eq(&self, other: &Self) -> bool {
        self.spline_path.has_same_segments(&other.spline_path)
            && (self.is_road, self.tie_breaker) == (other.is_road, other.tie_breaker)
            && self.style.fingerprint() == other.style.fingerprint()
            && (self.transform, self.options, &self.bodies, self.is_off)
                == (other.transform, other.options, &other.bodies, other.is_off)
    }
}

/// A ring of the deck, and the index of the path's segment that it is on.
#[derive(Clone, Copy)]
struct DeckRing {
    segment: usize,
    ring: Ring,
}

pub struct Road {
    pub key: RoadKey,
    pub source: RoadSource,
    /// It is worked out once, for all the junctions that the road is in.
    pub style_fingerprint: Fingerprint,
    pub deck: Deck,
    pub roof: Option<Roof>,
    roadside_layers: Vec<RoadsideLayer>,
    pub markings: Option<MarkingsLayer>,
    pub rails: Option<Rails>,
    /// For traffic that keeps right, and left. Track has none.
    lane_rows: [LaneRow<'static>; 2],
    /// The distances that the spline's own trim leaves.
    pub range: Interval,
    pub is_loop: bool,
    pub has_colors: bool,
    /// At least two, in order.
    pub sections: Vec<RoadSection>,
    /// One for each cross-section.
    rings: Vec<DeckRing>,
    /// How far verges, pavements and rails stand out from the deck.
    pub reach: f64,
    /// How far the verges alone do.
    pub verge_width: f64,
    /// Where it cannot be cut square: at corners, tight turns and seams. In order, and none overlap.
    uncuttable: Vec<Interval>,
    /// Over the steps from cross-section to cross-section, on the map.
    index: Bvh,
    pub(crate) mouth_fingerprints: MouthFingerprints,
}

impl Road {
    /// None if it has no length.
    pub fn new(key: RoadKey, source: RoadSource) -> Result<Option<Self>> {
        let RoadSource { spline_path, style, options, transform, .. } = &source;
        let range = options.trim.kept().map(|fraction| fraction.clamp(0.0, 1.0) * spline_path.length());
        let path = match spline_path.paths().next() {
            Some(path) if range.length() > LEAST_LENGTH => path,
            _ => return Ok(None),
        };
        let deck = style.deck(path)?;
        let roadside_layers = style.roadside_layers(path);
        if deck.points[deck.points.len() - 1].x - deck.points[0].x < LEAST_WIDTH {
            return Err(Problem::new("its cross_section has no width, so it joins nothing."));
        }
        let rings = deck_rings(spline_path, &deck, range)?;
        let sections: Vec<RoadSection> = rings.iter().map(|ring| RoadSection::at(&source, &deck, ring)).collect();
        let is_sane = |section: &RoadSection| {
            section.middle.abs().max_element() < MAX_SIZE
                && section.edges[Side::Left].distance(section.edges[Side::Right]) <= MAX_WIDTH
        };
        let scales = [transform.x_axis, transform.y_axis, transform.z_axis].map(|axis| axis.length());
        let is_to_scale = scales.iter().all(|scale| SCALES.contains(scale)) && transform.inverse().is_finite();
        if sections.len() < 2 || !sections.iter().all(is_sane) || !is_to_scale {
            return Err(Problem::new(format!(
                "it is over {MAX_WIDTH} m wide, over {MAX_SIZE} m away, or scaled outside {SCALES:?}, so it joins nothing."
            )));
        }
        if RoadSection::length_through(&sections) > MAX_LENGTH {
            return Err(Problem::new(format!("it is over {} km long, so it joins nothing.", MAX_LENGTH / 1e3)));
        }
        let has_colors = spline_path.paths().any(|path| !path.colors.is_empty());
        let mut road = Self {
            key,
            style_fingerprint: style.fingerprint(),
            markings: style.markings().and_then(|markings| markings.checked(&mut Warnings::default()).ok()),
            rails: style.rails(),
            roof: style.roof(path, &deck),
            lane_rows: [false, true]
                .map(|keeps_left| style.lane_row(keeps_left != (transform.matrix3.determinant() < 0.0)).into_owned()),
            is_loop: spline_path.is_closed() && range == spline_path.range(),
            has_colors,
            index: index_of_steps(&sections),
            mouth_fingerprints: MouthFingerprints::default(),
            reach: 0.0,
            verge_width: 0.0,
            uncuttable: Vec::new(),
            source,
            deck,
            roadside_layers,
            range,
            sections,
            rings,
        };
        // The slopes of two beds may run into each other.
        if !road.is_track() {
            road.reach = road.measure_reach(&road.roadside_layers);
            road.verge_width = road.measure_reach(&[]);
        }
        road.uncuttable = road.find_uncuttable();
        Ok(Some(road))
    }

    pub fn is_track(&self) -> bool {
        self.source.style.is_track
    }

    /// The height of the middle of its surface above its path.
    pub fn lift(&self) -> f64 {
        self.deck.lift()
    }

    /// How far its rails stand above its surface.
    pub fn rail_height(&self) -> f64 {
        self.rails.map_or(0.0, |rails| rails.top - self.lift())
    }

    /// How often it may meet another: once for each id that both are joined at. None unless both have such ids.
    pub fn meetings_with(&self, other: &Self) -> Option<usize> {
        let [ours, theirs] = [self, other].map(|road| &road.source.style.joins);
        if ours.is_empty() || theirs.is_empty() {
            return None;
        }
        let matches = |id: &i64| theirs.partition_point(|each| each <= id) - theirs.partition_point(|each| each < id);
        let pairs: usize = ours.iter().map(matches).sum();
        // On one road, each id matches itself, and each true pair is counted from both sides.
        Some(if self.key == other.key { (pairs - ours.len()) / 2 } else { pairs })
    }

    pub fn length(&self) -> f64 {
        self.range.length()
    }

    /// A sort key that depends on nothing but where the road is.
    pub fn place(&self) -> [[i64; 3]; 3] {
        [0.0, 0.5, 1.0].map(|fraction| by_place(self.section(self.range.lerp(fraction)).edges[Side::Left]))
    }

    /// A sort key for roads that nothing else tells apart.
    pub fn rank(&self) -> (u32, RoadKey) {
        (self.source.tie_breaker, self.key)
    }

    /// Its left is the network's right.
    pub fn is_mirrored(&self) -> bool {
        self.source.transform.matrix3.determinant() < 0.0
    }

    /// The same place within its range: round a loop, or else clamped.
    pub fn wrap(&self, distance: f64) -> f64 {
        if self.is_loop { distance.rem_euclid(self.range.end) } else { self.range.clamp(distance) }
    }

    /// The signed length from one distance to another, the shorter way round.
    pub fn between(&self, from: f64, to: f64) -> f64 {
        let laps = if self.is_loop { ((to - from) / self.length()).round() } else { 0.0 };
        to - from - laps * self.length()
    }

    /// Rise for each metre forward, and to the right.
    pub fn slopes(&self, distance: f64) -> DVec2 {
        let rise = |[from, to]: [DVec3; 2]| (to.y - from.y) / on_map(from).distance(on_map(to)).max(LEAST_RUN);
        let forward = rise([-1.0, 1.0].map(|by| self.section(distance + by).middle));
        DVec2::new(forward, rise(self.section(distance).edges))
    }

    /// The ends of a range, and the distances of the cross-sections between that are not right beside them.
    pub fn stations(&self, range: Interval) -> impl Iterator<Item = f64> {
        let laps: &[f64] = if self.is_loop { &[-1.0, 0.0, 1.0] } else { &[0.0] };
        let inside = range.grown(-STATION_MARGIN);
        let inner = laps.iter().map(|lap| lap * self.length()).flat_map(move |lap| {
            let first = self.sections.partition_point(|section| section.distance + lap < inside.start);
            let distances = self.sections[first..].iter().map(move |section| section.distance + lap);
            distances.take_while(move |&distance| distance < inside.end)
        });
        [range.start].into_iter().chain(inner).chain([range.end])
    }

    pub fn sections_over(&self, range: Interval) -> Vec<RoadSection> {
        self.stations(range).map(|distance| self.section(distance)).collect()
    }

    /// The points at a fraction of the width, from one distance to another, which may be behind it.
    pub fn line(&self, range: Interval, across: impl Fn(f64) -> f64) -> Vec<DVec3> {
        let mut points: Vec<DVec3> =
            self.stations(range.ordered()).map(|distance| self.point(distance, across(distance))).collect();
        if range.end < range.start {
            points.reverse();
        }
        points
    }

    /// The steps that may come within `reach` of a point. Those that stand on edge or hang upside down meet nothing.
    pub fn steps_near(&self, point: DVec2, reach: f64, mut visit: impl FnMut(&[RoadSection; 2])) {
        self.index.search(point.extend(0.0), reach, &mut |step| {
            let sections = [self.sections[step], self.sections[step + 1]];
            if sections.iter().all(|section| section.is_level) {
                visit(&sections);
            }
            reach
        });
    }

    /// The range round a distance in which it cannot be cut, if there is one.
    pub fn uncuttable_at(&self, distance: f64) -> Option<Interval> {
        let wrapped = self.wrap(distance);
        let zone = self.uncuttable.get(self.uncuttable.partition_point(|zone| zone.end <= wrapped))?;
        (zone.start < wrapped).then(|| zone.map(|end| end + distance - wrapped))
    }

    /// The network's physics body for one of the spline's, if that collides.
    pub fn body(&self, own: u8, collide: bool) -> Option<u8> {
        if !collide || !self.source.options.collision {
            return None;
        }
        Some(self.source.bodies.get(usize::from(own)).copied().unwrap_or(0))
    }

    pub fn body_of(&self, slab: &Deck) -> Option<u8> {
        self.body(slab.placing.body, slab.placing.collide)
    }

    /// False where a layer is hidden, or is outside the range that it is placed over.
    fn shows(&self, layer: &Layer, distance: f64) -> bool {
        let Some((path, on_path)) = self.source.spline_path.locate(self.wrap(distance)) else { return false };
        let fraction = self.wrap(distance) / self.source.spline_path.length();
        layer.placing.ratios.contains(fraction) && !path.gaps(layer.mask).iter().any(|gap| gap.contains(on_path))
    }

    pub fn has_roof_at(&self, distance: f64) -> bool {
        self.roof.as_ref().is_some_and(|roof| self.shows(&self.source.style.layers[roof.layer], distance))
    }

    /// How far past its verges its fill reaches, down to ground that is some metres below. None where it has no fill.
    pub fn fill_reach(&self, distance: f64, depth: f64) -> Option<f64> {
        let (path, on_path) = self.source.spline_path.locate(distance)?;
        let fills = |(layer, ground): &(&Layer, &GroundLayer)| {
            ground.mode == GroundMode::CutAndFill && self.shows(layer, distance)
        };
        let (_, ground) = self.source.style.ground_layers().find(fills)?;
        let Formation { shoulder, grading, .. } = self.source.style.formation(ground, path).ok()?;
        let is_bridge = path.channels[Attribute::Conform].at(on_path).value < LEAST_FILL;
        (depth > 0.0 && !is_bridge).then(|| f64::from(shoulder + (depth as f32 / grading.slopes.y).min(grading.reach)))
    }
}

impl RoadSource {
    /// In the network's space, at a fraction of the way from the left edge to the right.
    fn point(&self, deck: &Deck, ring: &DeckRing, across: f64) -> DVec3 {
        self.position(deck, ring, deck.point(self.own_across(across)))
    }

    /// In the network's space, for a place in the deck's section.
    fn position(&self, deck: &Deck, DeckRing { segment, ring }: &DeckRing, place: Vec2) -> DVec3 {
        let position = deck.sweep.position(self.spline_path.segments[*segment].path(), ring, place);
        self.transform.transform_point3a(position).as_dvec3()
    }

    /// A fraction of the width from the network's left, as one from the spline's own left.
    fn own_across(&self, across: f64) -> f64 {
        if self.transform.matrix3.determinant() < 0.0 { 1.0 - across } else { across }
    }
}

/// The rings that the road's own mesh has over a range, without those that crowd each other.
fn deck_rings(spline_path: &SegmentedPath, deck: &Deck, range: Interval) -> Result<Vec<DeckRing>> {
    let mut rings = Vec::new();
    for (index, segment) in spline_path.segments.iter().enumerate() {
        let own_range = range.clamped_to(segment.range()).shifted(-segment.offset());
        if own_range.length() > segment.margin {
            let limits = Limits { triangles: MAX_RINGS, ..Limits::default() };
            let budget = Budget { spent: rings.len(), ..Budget::new(limits, 1) };
            let Ok(own) = deck.sweep.rings(segment.path(), own_range, &budget) else {
                return Err(Problem::new(format!("it has over {MAX_RINGS} rings, so it joins nothing.")));
            };
            rings.extend(own.iter().map(|&ring| DeckRing { segment: index, ring }));
        }
    }
    let Some(&last) = rings.last() else { return Ok(rings) };
    rings.dedup_by(|DeckRing { ring: next, .. }, DeckRing { ring: kept, .. }| {
        next.origin.distance(kept.origin) < LEAST_STEP && next.x.angle_between(kept.x) < LEAST_TURN
    });
    if rings[rings.len() - 1].ring.distance != last.ring.distance {
        rings.push(last);
    }
    if rings.len() as f64 > SPARE_RINGS + RINGS_PER_METRE * range.length() {
        return Err(Problem::new("it twists too much for its length, so it joins nothing."));
    }
    Ok(rings)
}

/// Over the steps from each cross-section to the next, on the map. There must be two sections or more.
fn index_of_steps(sections: &[RoadSection]) -> Bvh {
    Bvh::new(sections.array_windows().map(|[from, to]| {
        let corners = from.quad_to(to).map(|corner| corner.extend(0.0).as_vec3a());
        corners.into_iter().fold(Bounds::EMPTY, |all, corner| all.union(Bounds::around(corner, corner, BOX_MARGIN)))
    }))
}
