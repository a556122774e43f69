//! Finds where a turn has swallowed a whole section, so that no repair can save it.

use glam::{Vec3, Vec3A};
use splineworks_mesh::{face_normal, joined, quad};
use splineworks_path::Ring;

use super::folds::Grid;
use super::{Cap, CrossSection};

/// A solid beside the path that its repair leaves with less than this share of its volume is a mere sliver.
const LEAST_VOLUME: f32 = 0.03;

/// The first and last ring of each stretch that the repair leaves inside out, or worn down to a sliver. A section
/// that lies on the path always advances with it, and is given up only if the whole run is inside out.
pub(super) fn stretches(grid: &Grid, shape: &CrossSection, rings: &[Ring], lies_beside: bool) -> Vec<[usize; 2]> {
    // Two rings alone are both pinned, so they can run backwards with nothing moved.
    let Some(cap) = shape.cap.as_ref().filter(|_| grid.first_fold.is_some() || rings.len() == 2) else {
        return Vec::new();
    };
    let solid = Solid { grid, shape, cap };
    let unworn = |row: usize| solid.area(row).length() * (rings[row + 1].distance - rings[row].distance) as f32;
    let least = if lies_beside { LEAST_VOLUME } else { 0.0 };
    if joined(rings).map(|row| solid.volume(row) - least * unworn(row)).sum::<f32>() <= 0.0 {
        return solid.pooled_ends(rings.len() - 1);
    }
    let is_worn = |row: usize| solid.volume(row) < solid.area(row).length() * shape.radius;
    let mut found: Vec<[usize; 2]> = Vec::new();
    for row in joined(rings).filter(|&row| lies_beside && solid.runs_backwards(row)) {
        let done = found.last().map_or(0, |last| last[1]);
        if row >= done {
            let first = (done..row).rev().take_while(|&row| grid.has_moved(row) && is_worn(row)).last();
            let last = (row + 2..rings.len()).take_while(|&ring| grid.has_moved(ring) && is_worn(ring - 1)).last();
            found.push([first.unwrap_or(row), last.unwrap_or(row + 1)]);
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

    /// As a vector that faces along the path.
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
        let (step, areas) = (self.middle(row + 1) - self.middle(row), [self.area(row), self.area(row + 1)]);
        let least = -0.01 * areas[0].length().max(areas[1].length()) * step.length();
        step.length() > self.shape.radius && areas.iter().any(|area| area.dot(step) < least)
    }

    /// A twisted row holds less with its quads split one way than the other. This is the lesser.
    fn volume(&self, row: usize) -> f32 {
        let apex = self.middle(row);
        let sides = |parity: usize| -> f32 {
            let triangles = self.grid.quads(self.shape, row).flat_map(|(entries, _)| quad(entries, parity));
            let corners = triangles.map(|triangle| triangle.map(|entry| Vec3::from(self.grid.position(entry))));
            corners.map(|corners| face_normal(corners).dot(corners[0] - apex)).sum()
        };
        sides(0).min(sides(1)) / 6.0 + self.area(row + 1).dot(self.middle(row + 1) - apex) / 3.0
    }

    /// The rings that have collapsed onto the first or the last, where they flatten what lies between. Failing
    /// those, all of them.
    fn pooled_ends(&self, last: usize) -> Vec<[usize; 2]> {
        let joins = |ring, end| self.points().any(|point| self.grid.at(ring, point) == self.grid.at(end, point));
        let from = (0..last).take_while(|&ring| joins(ring, 0)).last().unwrap_or(0);
        let to = (1..=last).rev().take_while(|&ring| joins(ring, last)).last().unwrap_or(last);
        let ends: Vec<_> = [[0, from], [to, last]].into_iter().filter(|[first, last]| first < last).collect();
        if from < to && !ends.is_empty() { ends } else { vec![[0, last]] }
    }
}
