//! The wanted ways on the flat, with a vertex for each node and more between.

use glam::DVec2;
use splineworks_path::End;

use crate::rules::Group;
use crate::tags::{Tags, Traits};

#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    /// East and north.
    pub place: DVec2,
    /// The file's, or NaN.
    pub height: f64,
    /// None if it is between nodes.
    pub id: Option<i64>,
    /// How many steps of lines end at it.
    pub arms: u32,
}

#[derive(Clone)]
pub(crate) struct Line {
    /// At least two. A ring ends with its first.
    pub vertices: Vec<usize>,
    pub ways: Vec<i64>,
    pub tags: Tags,
    pub traits: Traits,
}

impl Line {
    pub fn is_ring(&self) -> bool {
        self.vertices.first() == self.vertices.last()
    }
}

/// For each vertex, where its steps lead, with their lengths and what they are of.
pub(crate) type Neighbours = Vec<Vec<(usize, f64, Group)>>;

#[derive(Default)]
pub(crate) struct Graph {
    pub vertices: Vec<Vertex>,
    pub lines: Vec<Line>,
}

impl Graph {
    pub fn steps(&self) -> impl Iterator<Item = ([usize; 2], &Traits)> {
        self.lines.iter().flat_map(|line| line.vertices.array_windows().map(|&ends| (ends, &line.traits)))
    }

    pub fn neighbours(&self) -> Neighbours {
        let mut neighbours = vec![Vec::new(); self.vertices.len()];
        for (ends, traits) in self.steps() {
            for end in End::BOTH {
                neighbours[ends[end]].push((ends[end.opposite()], self.length(ends), traits.group));
            }
        }
        neighbours
    }

    pub fn segment(&self, ends: [usize; 2]) -> [DVec2; 2] {
        ends.map(|end| self.vertices[end].place)
    }

    /// Never zero.
    pub fn length(&self, ends: [usize; 2]) -> f64 {
        self.vertices[ends[0]].place.distance(self.vertices[ends[1]].place).max(0.1)
    }

    /// Leaves no step longer than `spacing`.
    pub fn divide(&mut self, spacing: f64) {
        for line in &mut self.lines {
            let mut divided = vec![line.vertices[0]];
            for &ends in line.vertices.array_windows() {
                let [from, to] = ends.map(|end: usize| self.vertices[end].place);
                let count = (from.distance(to) / spacing).ceil();
                for place in (1..count as u32).map(|step| from.lerp(to, f64::from(step) / count)) {
                    divided.push(self.vertices.len());
                    self.vertices.push(Vertex { place, height: f64::NAN, id: None, arms: 2 });
                }
                divided.push(ends[1]);
            }
            line.vertices = divided;
        }
    }
}
