//! A street is often many ways. Those with the same tags that run on from each other become one line.
//! A way that turns sharply at a junction is two arms of that, and so becomes two lines.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Line};

/// An edit costs in proportion to its spline's length.
const MAX_VERTICES: usize = 256;
/// No more lines than this are compared at one node.
const MAX_CHOICES: usize = 8;
/// The cosines of the sharpest turn that runs on where there is no other way, and where there is.
const RUNS_ON_ALONE: f64 = -0.2;
const RUNS_ON_AT_FORK: f64 = 0.7;
/// The same for the turn at which one way is broken, and the most breaks in it.
const BREAKS_ALONE: f64 = -0.6;
const BREAKS_AT_FORK: f64 = 0.4;
const MAX_BREAKS: usize = 16;

impl Graph {
    /// Whether a line may run through the middle one of three vertices.
    pub fn is_gentle(&self, [before, at, after]: [usize; 3]) -> bool {
        let least = if self.vertices[at].arms > 2 { BREAKS_AT_FORK } else { BREAKS_ALONE };
        self.cos([before, at, after]) > least
    }

    fn cos(&self, [before, at, after]: [usize; 3]) -> f64 {
        let [arriving, leaving] = [[before, at], [at, after]].map(|ends| self.segment(ends)).map(|[a, b]| b - a);
        arriving.try_normalize().zip(leaving.try_normalize()).map_or(1.0, |(a, b)| a.dot(b))
    }

    fn break_at_corners(&mut self) {
        for line in std::mem::take(&mut self.lines) {
            let corners = (1..).zip(line.vertices.array_windows()).filter(|(_, three)| !self.is_gentle(**three));
            let corners = corners.map(|corner| corner.0).take(MAX_BREAKS);
            let ends: Vec<usize> = [0].into_iter().chain(corners).chain([line.vertices.len() - 1]).collect();
            for &[from, to] in ends.array_windows() {
                let (vertices, ways, tags) = (line.vertices[from..=to].to_vec(), line.ways.clone(), line.tags.clone());
                self.lines.push(Line { vertices, ways, tags, traits: line.traits });
            }
        }
    }

    pub fn merge(&mut self) {
        self.break_at_corners();
        let (mut starts, count) = (FxHashMap::<usize, Vec<usize>>::default(), self.lines.len());
        self.lines.iter().enumerate().for_each(|(index, line)| starts.entry(line.vertices[0]).or_default().push(index));
        let (mut next, mut is_continuation) = (vec![None; count], vec![false; count]);
        for (index, line) in self.lines.iter().enumerate().filter(|(_, line)| !line.is_ring()) {
            let choices = starts.get(&line.vertices[line.vertices.len() - 1]).into_iter().flatten().take(MAX_CHOICES);
            let free = choices.filter(|&&other| !is_continuation[other]);
            let fitting = free.filter_map(|&other| Some((self.straightness(line, &self.lines[other])?, other)));
            next[index] = fitting.max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1);
            next[index].into_iter().for_each(|other| is_continuation[other] = true);
        }
        let mut parts: Vec<Option<Line>> = self.lines.drain(..).map(Some).collect();
        // What the first round leaves are rings, and the rest of streets that were too long.
        for mut index in (0..count).filter(|&index| !is_continuation[index]).chain(0..count) {
            let Some(mut line) = parts[index].take() else { continue };
            while line.vertices.len() < MAX_VERTICES
                && !line.is_ring()
                && let Some(other) = next[index]
                && let Some(part) = parts[other].take()
            {
                line.vertices.extend(&part.vertices[1..]);
                line.ways.extend(part.ways);
                index = other;
            }
            self.lines.push(line);
        }
    }

    /// None unless the one can run on into the other.
    fn straightness(&self, line: &Line, next: &Line) -> Option<f64> {
        let cos = self.cos([line.vertices[line.vertices.len() - 2], next.vertices[0], next.vertices[1]]);
        let least = if self.vertices[next.vertices[0]].arms > 2 { RUNS_ON_AT_FORK } else { RUNS_ON_ALONE };
        Some(cos).filter(|&cos| cos > least && line.tags == next.tags && !next.is_ring())
    }
}
