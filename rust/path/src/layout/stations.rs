//! The distances along a path at which a mesh needs a ring.

use glam::{DVec3, Vec2, Vec3, Vec3A, Vec4};

use crate::curve::{Continuity, Span, SpanKind};
use crate::ends::End;
use crate::interval::Interval;
use crate::limits::Budget;
use crate::measured::{Path, Station, margin};
use crate::points::{Attribute, precision};
use crate::problem::Result;

/// In radians: the turn between rings on a curve, when `max_turn` is zero.
const DEFAULT_TURN: f32 = 5.0 * std::f32::consts::PI / 180.0;
/// In radians: the least twist between rings, so that a tiny tolerance cannot ask for endless rings.
const MIN_TWIST: f32 = 1e-3;
/// Caps the rings spent on keeping a taper's texture straight. No road or rail needs more.
const MAX_SKEW_STEPS: f32 = 256.0;

/// How closely a mesh must follow its path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// In metres: how far the mesh may stray from the true shape.
    pub tolerance: f32,
    /// The most that the path turns between rings, in radians. Zero skips no ring.
    pub max_turn: f32,
    /// The greatest distance between rings. Zero has no limit.
    pub max_length: f64,
}

/// The size of what is carried along the path, which decides what a turn or a twist costs.
#[derive(Clone, Copy, Debug)]
pub struct SectionSize {
    /// The greatest distance from the path.
    pub reach: f32,
    /// The longest edge across the path.
    pub edge: f32,
    /// How far the mesh moves for a unit change of size, and of width.
    pub response: Vec2,
    /// How much the longest edge grows for a unit change of size, and of width.
    pub taper: Vec2,
    /// The half-width that rests on the ground.
    pub footprint: f32,
}

impl Accuracy {
    fn step_turn(&self) -> f32 {
        if self.max_turn > 0.0 { self.max_turn.max(DEFAULT_TURN / 5.0) } else { DEFAULT_TURN }
    }

    /// The most roll between rings that keeps within the tolerance. A twisted quad errs in two ways: by folding along
    /// its diagonal, and by cutting across the arcs of its corners.
    pub(super) fn max_twist(&self, section_size: &SectionSize) -> f32 {
        let by_fold = 4.0 * self.tolerance / section_size.edge;
        let by_arc = (8.0 * self.tolerance / section_size.reach).sqrt();
        by_fold.min(by_arc).min(self.max_turn.max(DEFAULT_TURN)).max(MIN_TWIST)
    }
}

/// A part of one span in which every channel is one cubic.
struct Cell {
    from: f64,
    to: f64,
    /// How far the true shape bulges from a straight run between the ends.
    bulge: f32,
    turn: f32,
    twist: f32,
    /// How far a taper would bend a texture's lines along a quad's diagonal, as a fraction of what is allowed.
    skew: f32,
    /// The shifts that size and width cause at each end.
    shifts: [Vec2; 2],
}

/// The rings skipped since the last one kept. Each narrows the slopes that a straight run from
/// there may have, so testing the next takes constant time (the swinging door method).
struct Run {
    distance: f64,
    position: DVec3,
    forward: Vec3A,
    up: Vec3A,
    shift: Vec2,
    twist: f32,
    skew: f32,
    /// The bulge of the newest cell.
    bulge: f32,
    /// The bounds on the slope of a straight run, for sideways offset, upward offset, size and width.
    min_slope: Vec4,
    max_slope: Vec4,
}

struct Placer<'a> {
    path: &'a Path,
    accuracy: &'a Accuracy,
    section_size: &'a SectionSize,
    max_twist: f32,
    min_cos: f32,
}

/// The stations over a range, both ends included. The inner ones do not move when the ends do.
pub(crate) fn stations(
    path: &Path,
    range: Interval,
    accuracy: &Accuracy,
    section_size: &SectionSize,
    budget: &Budget,
) -> Result<Vec<Station>> {
    let placer = Placer {
        path,
        accuracy,
        section_size,
        max_twist: accuracy.max_twist(section_size),
        min_cos: accuracy.max_turn.min(1.0).cos(),
    };
    let inner = Interval::new(range.start + margin(path, range.start), range.end - margin(path, range.end));
    let first = path.span_at(inner.start.min(range.middle()));
    let last = path.span_at(inner.end).max(first);
    let mut stations = Vec::with_capacity(2 * (last - first + 1));
    stations.push(Station { distance: range.start.max(path.spans[first].start), span: first as u32 });

    let mut keys = &path.channels.keys[path.channels.keys.partition_point(|&key| key < path.spans[first].start)..];
    let mut run: Option<Run> = None;
    let mut was_stepped = false;
    for (span, index) in path.spans[first..=last].iter().zip(first as u32..) {
        let keep = |stations: &mut Vec<Station>, distance: f64| {
            if distance > inner.start && distance < inner.end {
                stations.push(Station { distance, span: index });
            }
        };
        let is_stepped = span.kind == SpanKind::Stepped;
        if is_stepped && accuracy.max_length == 0.0 {
            if span.continuity != Continuity::Smooth || !was_stepped {
                keep(&mut stations, span.start);
            }
            run = None;
            was_stepped = true;
            continue;
        }
        was_stepped = is_stepped;

        // A run is worth starting only if the next ring could be skipped.
        let next = path.spans.get(index as usize + 1);
        let turns_away = next.is_some_and(|next| next.forward[End::End].dot(span.forward[End::Start]) < placer.min_cos);
        let is_plain_leg = span.kind == SpanKind::Straight && span.twist == 0.0 && keys.is_empty();
        if turns_away && is_plain_leg && run.is_none() && accuracy.max_length == 0.0 {
            keep(&mut stations, span.start);
            continue;
        }
        let mut start = span.start;
        while start < span.end() {
            let end = next_key(&mut keys, start, span).unwrap_or(span.end());
            let cell = placer.cell(span, start, end);
            let steps = placer.steps(span, &cell);
            if steps > 1.0 {
                budget.check(stations.len() as f64 + steps)?;
                let length = (end - start) / steps;
                // A long span may be asked for many short ranges, so only the steps near the range are visited.
                let [low, high] =
                    if steps > 64.0 { inner.ends().map(|end| (end - start) / length) } else { [0.0, steps] };
                for step in low as u32..(high + 2.0).min(steps) as u32 {
                    keep(&mut stations, start + length * f64::from(step));
                }
                run = None;
            } else {
                let is_skipped = match &mut run {
                    Some(run) if !is_stepped => placer.extend(run, span, &cell),
                    _ => false,
                };
                if !is_skipped {
                    keep(&mut stations, start);
                    let is_whole = start == span.start && end == span.end();
                    run = if turns_away && is_whole { None } else { Some(Run::new(span, &cell)) };
                }
            }
            start = end;
        }
    }
    stations.push(Station { distance: range.end.min(path.spans[last].end()), span: last as u32 });
    budget.check(stations.len() as f64 - 1.0)?;
    Ok(stations)
}

/// Drops the keys up to `after`, and returns the next one if it lies well inside the span.
#[inline]
fn next_key(keys: &mut &[f64], after: f64, span: &Span) -> Option<f64> {
    if keys.is_empty() {
        return None;
    }
    let margin = 8.0 * precision(span.to.abs().max(span.from.abs()));
    while keys.first().is_some_and(|&key| key < after + margin) {
        *keys = &keys[1..];
    }
    keys.first().copied().filter(|&key| key < span.end() - margin)
}

impl Placer<'_> {
    #[inline(always)]
    fn cell(&self, span: &Span, from: f64, to: f64) -> Cell {
        let length = (to - from) as f32;
        let fraction = if from == span.start && to == span.end() { 1.0 } else { length / span.length as f32 };
        let turn = if span.kind == SpanKind::Curve { span.peak_turn() * fraction } else { 0.0 };
        let bulge = turn * (length + self.section_size.reach * turn) * 0.125;
        let mut cell =
            Cell { from, to, bulge, turn, twist: span.twist.abs() * fraction, skew: 0.0, shifts: [Vec2::ZERO; 2] };
        if !self.path.channels.keys.is_empty() {
            self.add_channels(&mut cell);
        }
        cell
    }

    fn add_channels(&self, cell: &mut Cell) {
        let channels = &self.path.channels;
        let length = (cell.to - cell.from) as f32;
        // Each vector here holds size, width and roll.
        let weights = self.section_size.response.extend(self.section_size.reach);
        let [(start, start_rate), (end, end_rate)] = [cell.from, cell.to].map(|distance| {
            let samples = [
                channels[Attribute::Size].at(distance),
                channels[Attribute::Width].at(distance),
                channels.roll(distance),
            ];
            (Vec3::from(samples.map(|sample| sample.value)), Vec3::from(samples.map(|sample| sample.rate)))
        });
        let change = end - start;
        let (a, b) = (start_rate * length - change, end_rate * length - change);
        cell.bulge += (a + a + b).abs().max((a + b + b).abs()).dot(weights) * 0.25;
        let fastest = change.abs() + 0.5 * a.abs().max(b.abs());
        cell.twist += fastest.z;
        cell.skew = (0.25 * fastest.truncate().dot(self.section_size.taper) / (2.0 * self.accuracy.tolerance))
            .min(MAX_SKEW_STEPS);
        cell.shifts = [start, end].map(|values| (values * weights).truncate());
    }

    /// How many even steps a cell needs to keep within the accuracy.
    #[inline(always)]
    fn steps(&self, span: &Span, cell: &Cell) -> f64 {
        let Accuracy { tolerance, max_length, .. } = *self.accuracy;
        let length = cell.to - cell.from;
        let step_turn = self.accuracy.step_turn();
        if max_length == 0.0
            && cell.bulge <= tolerance
            && cell.turn <= step_turn
            && cell.twist <= self.max_twist
            && cell.skew <= 1.0
        {
            return 1.0;
        }
        // Most other cells take two, and a branch finds that sooner than a square root and divisions.
        if max_length == 0.0
            && cell.bulge <= 4.0 * tolerance
            && cell.turn <= 2.0 * step_turn
            && cell.twist <= 2.0 * self.max_twist
            && cell.skew <= 2.0
            && length > 16.0 * precision(span.to)
        {
            return 2.0;
        }
        let by_shape =
            (cell.bulge / tolerance).sqrt().max(cell.turn / step_turn).max(cell.twist / self.max_twist).max(cell.skew);
        let by_shape = f64::from(by_shape).min(length / (8.0 * precision(span.to)));
        let by_length = if max_length > 0.0 { length / max_length } else { 0.0 };
        // Truncation, because `ceil` is a library call on baseline x86-64.
        (by_shape.max(by_length) + 0.999_9) as u64 as f64
    }

    /// Whether the ring at the start of `cell` can be skipped. If so, the run takes the cell in.
    #[inline]
    fn extend(&self, run: &mut Run, span: &Span, cell: &Cell) -> bool {
        let Accuracy { tolerance, max_turn, max_length } = *self.accuracy;
        let turned = span.forward[End::Start].dot(run.forward).min(span.forward[End::End].dot(run.forward));
        if turned < self.min_cos || max_turn == 0.0 || (max_length > 0.0 && cell.to - run.distance > max_length) {
            return false;
        }
        let twist = run.twist + cell.twist + if cell.from == span.start { span.kink_roll.abs() } else { 0.0 };
        let slack = 0.5 * (tolerance - cell.bulge.max(run.bulge) - twist * self.section_size.reach);
        if slack <= 0.0 || run.skew + cell.skew > 1.0 {
            return false;
        }
        let right = run.forward.cross(run.up);
        let deviation = |distance: f64, shift: Vec2| {
            let offset = (span.position(span.fraction(distance)) - run.position).as_vec3a();
            let shift = shift - run.shift;
            Vec4::new(offset.dot(right), offset.dot(run.up), shift.x, shift.y)
        };
        let per_metre = |distance: f64| ((distance - run.distance) as f32).recip();
        let skipped = deviation(cell.from, cell.shifts[End::Start]);
        let min_slope = run.min_slope.max((skipped - slack) * per_metre(cell.from));
        let max_slope = run.max_slope.min((skipped + slack) * per_metre(cell.from));
        let slope = deviation(cell.to, cell.shifts[End::End]) * per_metre(cell.to);
        let fits = (slope.cmpge(min_slope) & slope.cmple(max_slope)).all();
        if fits {
            run.min_slope = min_slope;
            run.max_slope = max_slope;
            run.twist = twist;
            run.skew += cell.skew;
            run.bulge = cell.bulge;
        }
        fits
    }
}

impl Run {
    #[inline]
    fn new(span: &Span, cell: &Cell) -> Self {
        let (position, forward, up) = span.pose(span.fraction(cell.from));
        Self {
            distance: cell.from,
            position,
            forward,
            up,
            shift: cell.shifts[End::Start],
            twist: cell.twist,
            skew: cell.skew,
            bulge: cell.bulge,
            min_slope: Vec4::NEG_INFINITY,
            max_slope: Vec4::INFINITY,
        }
    }
}

/// Adds a station at each of the sorted `distances` that has none close by.
pub(crate) fn with_stations_at(
    stations: Vec<Station>,
    path: &Path,
    distances: impl Iterator<Item = f64>,
) -> Vec<Station> {
    let mut distances = distances.peekable();
    if distances.peek().is_none() {
        return stations;
    }
    let mut merged: Vec<Station> = Vec::with_capacity(stations.len() + distances.size_hint().0);
    for station in stations {
        while let Some(distance) = distances.next_if(|&distance| distance < station.distance) {
            let Some(previous) = merged.last() else { continue };
            let clearance = margin(path, distance);
            if distance - previous.distance > clearance && station.distance - distance > clearance {
                merged.push(Station { distance, span: path.span_at(distance) as u32 });
            }
        }
        merged.push(station);
    }
    merged
}
