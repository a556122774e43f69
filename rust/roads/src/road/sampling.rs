//! A road's shape at any distance, interpolated so that it depends only on what is near.
//!
//! A straight has a cross-section at each end and none between. Interpolating between those would let its far end decide
//! how every point along it is rounded. So a long step is cut into cells at fixed distances, the ends of each cell are
//! snapped to a fine grid, and all that lies in the cell is interpolated between those.

use glam::DVec3;
use splineworks_mesh::ContentHasher;
use splineworks_path::{End, Interval, step_at};

use super::sections::snapped_lerp;
use super::{Road, RoadSection};

/// A step that is longer than this many metres is cut at each multiple of it.
const CELL_LENGTH: f64 = 16.0;

/// The indices of two neighbouring cross-sections.
type Step = [usize; 2];

/// The part of a long step between two multiples of `CELL_LENGTH`.
struct Cell<'a> {
    road: &'a Road,
    step: Step,
    distances: Interval,
}

impl Road {
    /// The cross-section at any distance. On a loop, that may be past an end.
    pub fn section(&self, distance: f64) -> RoadSection {
        let wrapped = self.wrap(distance);
        let (step, fraction) = self.step_at(wrapped);
        let section = if self.is_long(step) {
            Cell::at(self, step, wrapped).section(wrapped)
        } else {
            self.sections[step[End::Start]].towards(&self.sections[step[End::End]], fraction)
        };
        RoadSection { distance, ..section }
    }

    /// The place on the surface that is a fraction of the way from the left edge to the right.
    pub fn point(&self, distance: f64, across: f64) -> DVec3 {
        let wrapped = self.wrap(distance);
        let (step, fraction) = self.step_at(wrapped);
        if self.is_long(step) {
            return Cell::at(self, step, wrapped).point(wrapped, across);
        }
        let [from, to] = step.map(|index| self.source.point(&self.deck, &self.rings[index], across));
        snapped_lerp(from, to, fraction)
    }

    /// Adds all that `section`, `point` and `stations` work from, for distances within a range.
    pub(crate) fn hash_shape(&self, range: Interval, hasher: &mut ContentHasher) {
        if self.is_loop && !self.range.covers(range) {
            hasher.add_numbers(&self.range.ends());
            for index in 0..self.sections.len() {
                self.hash_section(index, hasher);
            }
            return;
        }
        let range = range.clamped_to(self.range);
        hasher.add_numbers(&Vec::from_iter(self.stations(range)));
        let [first, last] = range.ends().map(|distance| self.step_at(distance).0[End::Start]);
        for index in first..=last {
            let step = [index, index + 1];
            if self.is_long(step) {
                let within = range.clamped_to(self.distances_of(step));
                let [first_cell, last_cell] = within.ends().map(cell_number);
                for cell in first_cell..=last_cell {
                    Cell::at(self, step, cell as f64 * CELL_LENGTH).hash(hasher);
                }
            } else {
                self.hash_section(index, hasher);
                self.hash_section(index + 1, hasher);
            }
        }
    }

    fn hash_section(&self, index: usize, hasher: &mut ContentHasher) {
        self.sections[index].hash(hasher);
        for &column in &self.deck.points {
            hasher.add_numbers(&[self.source.position(&self.deck, &self.rings[index], column)]);
        }
    }

    fn step_at(&self, distance: f64) -> (Step, f64) {
        step_at(&self.sections, |section| section.distance, distance)
    }

    fn distances_of(&self, step: Step) -> Interval {
        Interval::from_fn(|end| self.sections[step[end]].distance)
    }

    fn is_long(&self, step: Step) -> bool {
        self.distances_of(step).length() > CELL_LENGTH
    }
}

impl<'a> Cell<'a> {
    /// The cell of a step that is nearest to a distance.
    #[inline(always)]
    fn at(road: &'a Road, step: Step, distance: f64) -> Self {
        let whole = road.distances_of(step);
        let start = cell_number(whole.clamp(distance)) as f64 * CELL_LENGTH;
        Self { road, step, distances: Interval::new(start, start + CELL_LENGTH).clamped_to(whole) }
    }

    fn section(&self, distance: f64) -> RoadSection {
        let [from, to] = self.end_sections();
        from.towards(&to, fraction_of(self.distances, distance))
    }

    /// Bilinear between the deck's columns, so that those are all that `hash` needs.
    fn point(&self, distance: f64, across: f64) -> DVec3 {
        let Road { deck, source, .. } = self.road;
        let x = deck.point(source.own_across(across)).x;
        let (columns, sideways) = step_at(&deck.points, |point| point.x.into(), x.into());
        let [left, right] = columns.map(|column| {
            let [from, to] = self.ends_of_column(column);
            from.lerp(to, fraction_of(self.distances, distance))
        });
        snapped_lerp(left, right, sideways)
    }

    fn hash(&self, hasher: &mut ContentHasher) {
        for section in self.end_sections() {
            section.hash(hasher);
        }
        for column in 0..self.road.deck.points.len() {
            hasher.add_numbers(&self.ends_of_column(column));
        }
    }

    #[inline(always)]
    fn end_sections(&self) -> [RoadSection; 2] {
        let [from, to] = self.step.map(|index| &self.road.sections[index]);
        let start = from.towards(to, self.along_step(End::Start));
        let end = from.towards(to, self.along_step(End::End));
        [RoadSection { distance: self.distances.start, ..start }, RoadSection { distance: self.distances.end, ..end }]
    }

    fn ends_of_column(&self, column: usize) -> [DVec3; 2] {
        let Road { deck, source, rings, .. } = self.road;
        let [from, to] = self.step.map(|index| source.position(deck, &rings[index], deck.points[column]));
        End::BOTH.map(|end| snapped_lerp(from, to, self.along_step(end)))
    }

    /// The fraction of the step at which one of the cell's ends lies.
    fn along_step(&self, end: End) -> f64 {
        fraction_of(self.road.distances_of(self.step), self.distances.at(end))
    }
}

/// By truncation, because `floor` is a library call on baseline x86-64.
fn cell_number(distance: f64) -> i64 {
    (distance / CELL_LENGTH) as i64
}

/// How far through a range a distance is, from 0 to 1.
fn fraction_of(range: Interval, distance: f64) -> f64 {
    if range.has_length() { (range.clamp(distance) - range.start) / range.length() } else { 0.0 }
}
