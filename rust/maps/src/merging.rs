//! A street is often many ways. Those with the same tags that run on from each other become one line.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Line};

/// An edit costs in proportion to its spline's length.
const MAX_VERTICES: usize = 256;
/// No more lines than this are compared at one node.
const MAX_CHOICES: usize = 8;
/// The cosines of the sharpest turn that runs on where there is no other way, and where there is.
const RUNS_ON: [f64; 2] = [-0.2, 0.7];

impl Graph {
    pub fn merge(&mut self) {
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
        let steps = [[line.vertices[line.vertices.len() - 2], next.vertices[0]], [next.vertices[0], next.vertices[1]]];
        let [arriving, leaving] = steps.map(|ends| self.segment(ends)).map(|[a, b]| (b - a).normalize_or_zero());
        let least = RUNS_ON[usize::from(self.vertices[next.vertices[0]].arms > 2)];
        Some(arriving.dot(leaving)).filter(|&cos| cos > least && line.tags == next.tags && !next.is_ring())
    }
}
