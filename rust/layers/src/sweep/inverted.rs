//! Finds where a turn is so tight that the whole section is inside out, which no repair can save.

use glam::{Vec3, Vec3A};
use splineworks_mesh::{face_normal, joined, quad};
use splineworks_path::Ring;

use super::folds::Grid;
use super::{Cap, CrossSection};

/// A solid beside the path that its repair leaves with less than this fraction of its volume is a mere sliver.
const LEAST_VOLUME: f32 = 0.03;

/// A run of rings, with both ends included.
pub(super) struct RingSpan {
    pub first: usize,
    pub last: usize,
}

/// The runs that the repair leaves inside out, or collapsed to a sliver, judged by their signed volume. A section
/// that lies on the path always advances with it, and is given up only if the whole run is inside out.
pub(super) fn ranges(grid: &Grid, shape: &CrossSection, rings: &[Ring], lies_beside: bool) -> Vec<RingSpan> {
    let Some(cap) = &shape.cap else { return Vec::new() };
    // Two rings alone are both pinned, so they can run backwards with nothing moved.
    if grid.first_fold.is_none() && rings.len() != 2 {
        return Vec::new();
    }
    let solid = Solid { grid, shape, cap };
    let full_volume = |row: usize| solid.area(row).length() * (rings[row + 1].distance - rings[row].distance) as f32;
    let least = if lies_beside { LEAST_VOLUME } else { 0.0 };
    if joined(rings).map(|row| solid.volume(row) - least * full_volume(row)).sum::<f32>() <= 0.0 {
        return solid.pooled_ends(rings.len() - 1);
    }
    let is_collapsed = |row: usize| solid.volume(row) < solid.area(row).length() * shape.radius;
    let mut found: Vec<RingSpan> = Vec::new();
    for row in joined(rings).filter(|&row| lies_beside && solid.runs_backwards(row)) {
        let done = found.last().map_or(0, |span| span.last);
        if row >= done {
            let first = (done..row).rev().take_while(|&row| grid.has_moved(row) && is_collapsed(row)).last();
            let last = (row + 2..rings.len()).take_while(|&ring| grid.has_moved(ring) && is_collapsed(ring - 1)).last();
            found.push(RingSpan { first: first.unwrap_or(row), last: last.unwrap_or(row + 1) });
        }
    }
    found
}

struct Solid<'a> {
    grid: &'a Grid,
    shape: &'a CrossSection,
    cap: &'a Cap,
}

impl Solid<'_> {
    fn points(&self) -> std::ops::Range<u32> {
        0..self.shape.points.len() as u32
    }

    /// The area of the section at a ring, as a vector that faces along the path.
    fn area(&self, ring: usize) -> Vec3 {
        let part = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|point| self.shape.points[point as usize]);
            face_normal(triangle.map(|point| self.grid.at(ring, point).into())) * (b - a).perp_dot(c - a).signum()
        };
        0.5 * self.cap.triangles.iter().map(part).sum::<Vec3>()
    }

    fn middle(&self, ring: usize) -> Vec3 {
        Vec3::from(self.points().map(|point| self.grid.at(ring, point)).sum::<Vec3A>()) / self.points().len() as f32
    }

    fn runs_backwards(&self, row: usize) -> bool {
        let step = self.middle(row + 1) - self.middle(row);
        let areas = [self.area(row), self.area(row + 1)];
        let least = -0.01 * areas[0].length().max(areas[1].length()) * step.length();
        step.length() > self.shape.radius && areas.iter().any(|area| area.dot(step) < least)
    }

    /// The signed volume between a ring and the next. Of the two ways to split twisted quads, it takes the lesser.
    fn volume(&self, row: usize) -> f32 {
        let apex = self.middle(row);
        let sides = |parity: usize| -> f32 {
            let triangles = self.grid.quads(self.shape, row).flat_map(|(entries, _)| quad(entries, parity));
            let corners = triangles.map(|triangle| triangle.map(|entry| Vec3::from(self.grid.position(entry))));
            corners.map(|corners| face_normal(corners).dot(corners[0] - apex)).sum()
        };
        sides(0).min(sides(1)) / 6.0 + self.area(row + 1).dot(self.middle(row + 1) - apex) / 3.0
    }

    /// The runs of rings that have collapsed onto the first ring or the `last`. All the rings, if there are no such
    /// runs or they meet.
    fn pooled_ends(&self, last: usize) -> Vec<RingSpan> {
        let joins = |ring, end| self.points().any(|point| self.grid.at(ring, point) == self.grid.at(end, point));
        let from = (0..last).take_while(|&ring| joins(ring, 0)).last().unwrap_or(0);
        let to = (1..=last).rev().take_while(|&ring| joins(ring, last)).last().unwrap_or(last);
        let ends = [RingSpan { first: 0, last: from }, RingSpan { first: to, last }];
        let ends: Vec<_> = ends.into_iter().filter(|span| span.first < span.last).collect();
        if from < to && !ends.is_empty() { ends } else { vec![RingSpan { first: 0, last }] }
    }
}
