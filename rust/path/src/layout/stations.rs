//! The distances along a path at which a mesh needs a ring.

use std::ops::Range;

use super::accuracy::{Accuracy, SectionSize, Tolerances};
use super::cell::Cell;
use super::run::Run;
use crate::curve::{Continuity, Span, SpanKind};
use crate::ends::End;
use crate::interval::Interval;
use crate::limits::Budget;
use crate::measured::{Path, Station, margin};
use crate::points::precision;
use crate::problem::Result;

/// Walks along a path, and keeps the stations that it needs.
struct Placer<'a> {
    path: &'a Path,
    limits: Tolerances,
    budget: &'a Budget,
    /// Only the stations strictly within this range are kept.
    inner: Interval,
    stations: Vec<Station>,
    run: Option<Run>,
}

/// The stations over a range, both ends included. The inner ones do not move when the ends do.
pub(crate) fn stations(
    path: &Path,
    range: Interval,
    accuracy: &Accuracy,
    section_size: &SectionSize,
    budget: &Budget,
) -> Result<Vec<Station>> {
    let inner = Interval::new(range.start + margin(path, range.start), range.end - margin(path, range.end));
    let first = path.span_at(inner.start.min(range.middle()));
    let last = path.span_at(inner.end).max(first);
    let mut stations = Vec::with_capacity(2 * (last - first + 1) + 1);
    stations.push(Station { distance: range.start.max(path.spans[first].start), span: first as u32 });
    let limits = Tolerances::new(*accuracy, *section_size);
    let mut placer = Placer { path, limits, budget, inner, stations, run: None };
    placer.walk(first..last + 1)?;
    let mut stations = placer.stations;
    stations.push(Station { distance: range.end.min(path.spans[last].end()), span: last as u32 });
    budget.check(stations.len() as f64 - 1.0)?;
    Ok(stations)
}

impl Placer<'_> {
    fn walk(&mut self, indices: Range<usize>) -> Result<()> {
        let Path { spans, channels, .. } = self.path;
        let mut keys = &channels.keys[channels.keys.partition_point(|&key| key < spans[indices.start].start)..];
        let has_max_length = self.limits.accuracy.max_length > 0.0;
        let is_plain = channels.keys.is_empty() && !has_max_length;
        let is_plain_leg = |span: &Span| span.kind() == SpanKind::Straight && span.twist == 0.0;
        let mut was_stepped = false;
        for (span, index) in spans[indices.clone()].iter().zip(indices) {
            let is_stepped = span.kind() == SpanKind::Stepped;
            if is_stepped && !has_max_length {
                if span.continuity() != Continuity::Smooth || !was_stepped {
                    self.keep(span.start, index);
                }
                self.run = None;
            } else if is_plain && self.run.is_none() && is_plain_leg(span) && self.turns_away(index) {
                self.keep(span.start, index);
            } else if channels.keys.is_empty() {
                self.place(span, index, &Cell::whole(span, &self.limits.section_size))?;
            } else {
                self.place_between_keys(span, index, &mut keys)?;
            }
            was_stepped = is_stepped;
        }
        Ok(())
    }

    #[inline(never)]
    fn place_between_keys(&mut self, span: &Span, index: usize, keys: &mut &[f64]) -> Result<()> {
        let mut start = span.start;
        while start < span.end() {
            let end = next_key(keys, start, span).unwrap_or(span.end());
            if self.path.has_hidden_lanes() && self.path.is_tapering(start) {
                self.run = None;
            }
            let cell = Cell::with_channels(span, Interval::new(start, end), &self.path.channels, &self.limits);
            self.place(span, index, &cell)?;
            start = end;
        }
        Ok(())
    }

    /// Keeps the stations of a cell, from its start up to its end.
    #[inline(always)]
    fn place(&mut self, span: &Span, index: usize, cell: &Cell) -> Result<()> {
        if cell.fits_in(1.0, &self.limits) {
            self.place_whole(span, index, cell);
        } else if cell.fits_in(2.0, &self.limits) && cell.to - cell.from > 16.0 * precision(span.to) {
            // Most cells take one step or two, and a branch finds that sooner than a square root and divisions.
            self.keep(cell.from, index);
            self.keep(cell.from + 0.5 * (cell.to - cell.from), index);
            self.run = None;
        } else {
            self.divide(span, index, cell)?;
        }
        Ok(())
    }

    /// For a cell that takes one step, whose station may be skipped.
    #[inline(always)]
    fn place_whole(&mut self, span: &Span, index: usize, cell: &Cell) {
        if let Some(run) = &mut self.run
            && span.kind() != SpanKind::Stepped
            && run.extend(span, cell, &self.limits)
        {
            return;
        }
        self.keep(cell.from, index);
        let is_whole_span = cell.from == span.start && cell.to == span.end();
        self.run = if is_whole_span && self.turns_away(index) { None } else { Some(Run::new(span, cell)) };
    }

    /// Whether the path turns too far for the station after a span to be skipped, so that a run is not worth starting.
    #[inline(always)]
    fn turns_away(&self, span: usize) -> bool {
        match self.path.spans.get(span..span + 2) {
            Some([own, next]) => next.forward(End::End).dot(own.forward(End::Start)) < self.limits.min_cos,
            _ => false,
        }
    }

    #[inline(never)]
    fn divide(&mut self, span: &Span, index: usize, cell: &Cell) -> Result<()> {
        /// A long span may be asked for many short ranges, so past this many steps only those near the range are visited.
        const FEW_STEPS: f64 = 64.0;
        let steps = cell.steps(span, &self.limits);
        if steps <= 1.0 {
            self.place_whole(span, index, cell);
            return Ok(());
        }
        self.budget.check(self.stations.len() as f64 + steps)?;
        let length = (cell.to - cell.from) / steps;
        let [low, high] =
            if steps > FEW_STEPS { self.inner.ends().map(|end| (end - cell.from) / length) } else { [0.0, steps] };
        for step in low as u32..(high + 2.0).min(steps) as u32 {
            self.keep(cell.from + length * f64::from(step), index);
        }
        self.run = None;
        Ok(())
    }

    #[inline(always)]
    fn keep(&mut self, distance: f64, span: usize) {
        if distance > self.inner.start && distance < self.inner.end {
            self.stations.push(Station { distance, span: span as u32 });
        }
    }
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

/// Adds a station at each of the sorted `distances` that has none close by.
pub(crate) fn with_stations_at(stations: &[Station], path: &Path, distances: &[f64]) -> Vec<Station> {
    let mut merged: Vec<Station> = Vec::with_capacity(stations.len() + distances.len());
    let mut distances = distances.iter().copied().peekable();
    for &station in stations {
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
