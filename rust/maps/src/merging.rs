//! Merges ways into streets, greedily. Ways with the same tags that continue one another become one line. A way that
//! turns sharply is first split in two, since at a junction it is really two arms.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Line};

/// Lines stop growing at this length, since editing a spline costs in proportion to its length.
const MAX_VERTICES: usize = 256;
/// No more lines than this are compared at one node.
const MAX_CHOICES: usize = 8;
/// The cosine of the sharpest turn across which two ways are merged, where only those two meet.
const MERGE_COS: f64 = -0.2;
/// The cosine of the sharpest turn across which two ways are merged at a junction.
const JUNCTION_MERGE_COS: f64 = 0.7;
/// The cosine of the turn at which a way is split, away from any junction.
const SPLIT_COS: f64 = -0.6;
/// The cosine of the turn at which a way is split at a junction.
const JUNCTION_SPLIT_COS: f64 = 0.4;
const MAX_SPLITS_PER_WAY: usize = 16;

impl Graph {
    /// Whether a line may run through the middle one of three vertices.
    pub fn is_gentle(&self, [before, at, after]: [usize; 3]) -> bool {
        let min_cos = if self.vertices[at].degree > 2 { JUNCTION_SPLIT_COS } else { SPLIT_COS };
        self.turn_cos([before, at, after]) > min_cos
    }

    /// The cosine of the turn at the middle one of three vertices.
    fn turn_cos(&self, [before, at, after]: [usize; 3]) -> f64 {
        let [arriving, leaving] = [[before, at], [at, after]].map(|ends| self.segment(ends)).map(|[a, b]| b - a);
        arriving.try_normalize().zip(leaving.try_normalize()).map_or(1.0, |(a, b)| a.dot(b))
    }

    fn split_at_corners(&mut self) {
        for line in std::mem::take(&mut self.lines) {
            let corners = (1..).zip(line.vertices.array_windows()).filter(|(_, three)| !self.is_gentle(**three));
            let corners = corners.map(|(index, _)| index).take(MAX_SPLITS_PER_WAY);
            let ends: Vec<usize> = [0].into_iter().chain(corners).chain([line.vertices.len() - 1]).collect();
            for &[from, to] in ends.array_windows() {
                let vertices = line.vertices[from..=to].to_vec();
                self.lines.push(Line {
                    vertices,
                    ways: line.ways.clone(),
                    tags: line.tags.clone(),
                    traits: line.traits,
                });
            }
        }
    }

    pub fn merge(&mut self) {
        self.split_at_corners();
        let count = self.lines.len();
        let mut starts = FxHashMap::<usize, Vec<usize>>::default();
        for (index, line) in self.lines.iter().enumerate() {
            starts.entry(line.vertices[0]).or_default().push(index);
        }
        let mut next = vec![None; count];
        let mut is_continuation = vec![false; count];
        for (index, line) in self.lines.iter().enumerate().filter(|(_, line)| !line.is_ring()) {
            let choices = starts.get(&line.vertices[line.vertices.len() - 1]).into_iter().flatten().take(MAX_CHOICES);
            let free = choices.filter(|&&other| !is_continuation[other]);
            let fitting = free.filter_map(|&other| Some((self.straightness(line, &self.lines[other])?, other)));
            if let Some((_, straightest)) = fitting.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
                next[index] = Some(straightest);
                is_continuation[straightest] = true;
            }
        }
        let mut parts: Vec<Option<Line>> = self.lines.drain(..).map(Some).collect();
        // Lines that continue nothing go first. That leaves rings, and the rest of any street that grew too long.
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

    /// The cosine of the turn from `line` into `next`. None if the two may not be merged.
    fn straightness(&self, line: &Line, next: &Line) -> Option<f64> {
        let cos = self.turn_cos([line.vertices[line.vertices.len() - 2], next.vertices[0], next.vertices[1]]);
        let min_cos = if self.vertices[next.vertices[0]].degree > 2 { JUNCTION_MERGE_COS } else { MERGE_COS };
        (cos > min_cos
            && line.traits == next.traits
            && crate::tags::are_alike([&line.tags, &next.tags])
            && !next.is_ring())
        .then_some(cos)
    }
}
