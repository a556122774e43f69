//! The imported ways as a graph on the plane. Each line is a polyline of *edges*, and lines share vertices where they
//! meet.

use glam::DVec2;
use splineworks_path::End;

use crate::rules::Group;
use crate::tags::{Tags, WayAttributes};

/// In metres. Edges are taken to be at least this long, since their lengths are divided by.
const MIN_EDGE_LENGTH: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    /// Metres east and north of the origin.
    pub place: DVec2,
    /// The height from the file, or NaN.
    pub height: f64,
    /// The id of the file's node. None for a vertex that was added between nodes.
    pub id: Option<i64>,
    /// How many edges end here.
    pub degree: u32,
}

#[derive(Clone)]
pub(crate) struct Line {
    /// At least two. A ring ends with its first.
    pub vertices: Vec<usize>,
    /// The ids of the ways that were merged into this line.
    pub ways: Vec<i64>,
    pub tags: Tags,
    pub traits: WayAttributes,
}

impl Line {
    pub fn is_ring(&self) -> bool {
        self.vertices.first() == self.vertices.last()
    }
}

/// The far end of an edge.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub vertex: usize,
    pub length: f64,
    pub group: Group,
}

/// The adjacency list of each vertex.
pub(crate) type Neighbours = Vec<Vec<Neighbour>>;

#[derive(Clone, Copy)]
pub(crate) struct Edge<'a> {
    pub ends: [usize; 2],
    /// The index of the line that the edge is part of.
    pub line: usize,
    pub traits: &'a WayAttributes,
}

/// A point part of the way along an edge.
#[derive(Clone, Copy)]
pub(crate) struct EdgePoint {
    pub ends: [usize; 2],
    pub fraction: f64,
}

impl EdgePoint {
    /// Interpolates between the heights of the graph's vertices.
    pub fn height(self, heights: &[f64]) -> f64 {
        let [from, to] = self.ends;
        heights[from] + (heights[to] - heights[from]) * self.fraction
    }

    pub fn nearest_vertex(self) -> usize {
        self.ends[End::ahead(self.fraction > 0.5)]
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    pub vertices: Vec<Vertex>,
    pub lines: Vec<Line>,
}

impl Graph {
    pub fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        let lines = self.lines.iter().enumerate();
        lines.flat_map(|(index, line)| {
            line.vertices.array_windows().map(move |&ends| Edge { ends, line: index, traits: &line.traits })
        })
    }

    pub fn neighbours(&self) -> Neighbours {
        let mut neighbours = vec![Vec::new(); self.vertices.len()];
        for Edge { ends, traits, .. } in self.edges() {
            let length = self.length(ends);
            for end in End::BOTH {
                neighbours[ends[end]].push(Neighbour { vertex: ends[end.opposite()], length, group: traits.group });
            }
        }
        neighbours
    }

    pub fn segment(&self, ends: [usize; 2]) -> [DVec2; 2] {
        ends.map(|end| self.vertices[end].place)
    }

    /// Never zero.
    pub fn length(&self, ends: [usize; 2]) -> f64 {
        self.vertices[ends[0]].place.distance(self.vertices[ends[1]].place).max(MIN_EDGE_LENGTH)
    }

    /// Adds vertices until no edge is longer than `spacing`.
    pub fn divide(&mut self, spacing: f64) {
        for line in &mut self.lines {
            let mut divided = vec![line.vertices[0]];
            for &ends in line.vertices.array_windows() {
                let [from, to] = ends.map(|end: usize| self.vertices[end].place);
                // Formats round coordinates differently, which must not divide a round length differently.
                let count = ((from.distance(to) - MIN_EDGE_LENGTH) / spacing).ceil();
                for place in (1..count as u32).map(|step| from.lerp(to, f64::from(step) / count)) {
                    divided.push(self.vertices.len());
                    self.vertices.push(Vertex { place, height: f64::NAN, id: None, degree: 2 });
                }
                divided.push(ends[1]);
            }
            line.vertices = divided;
        }
    }
}
