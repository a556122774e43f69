//! Gives lines that were drawn without ids a shared vertex wherever they cross, or one ends on another.

use glam::DVec2;
use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree};
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_path::Result;
use splineworks_roads::flat;

use crate::graph::{Edge, EdgePoint, Graph, Vertex};
use crate::limits::{self, MAX_POINTS};
use crate::source::SAME_LEVEL;
use crate::watch::Watch;

/// Metres. An end that is this near to another line is on it.
const SNAP: f64 = 1.0;
/// A limit on the pairs of edges that are compared, so that a dense tangle is refused in good time.
const MAX_EFFORT: usize = 20_000_000;

/// By a line and the two vertices of one of its edges: how far along that edge each new vertex lies, and its number.
type Splits = FxHashMap<(usize, [usize; 2]), Vec<(f64, usize)>>;

impl Graph {
    /// From the file, or NaN.
    pub fn height_at(&self, point: EdgePoint) -> f64 {
        let [from, to] = point.ends.map(|end| self.vertices[end].height);
        from + (to - from) * point.fraction
    }

    pub fn node_where_lines_meet(&mut self, watch: &Watch) -> Result<()> {
        let entry = |edge: Edge| self.segment(edge.ends).map(|end| end.to_array());
        let index = RTree::bulk_load(
            self.edges().map(|edge| GeomWithData::new(Line::new(entry(edge)[0], entry(edge)[1]), edge)).collect(),
        );
        // For each edge of each line, the vertices to put in it and their fractions.
        let mut splits = Splits::default();
        let (mut added, mut moved, mut effort) = (Vec::new(), FxHashMap::default(), 0);
        let mut met = FxHashSet::default();
        for edge in self.edges() {
            let ours = self.segment(edge.ends);
            let bounds =
                AABB::from_corners((ours[0].min(ours[1]) - SNAP).to_array(), (ours[0].max(ours[1]) + SNAP).to_array());
            for other in index.locate_in_envelope_intersecting(bounds).map(|entry| entry.data) {
                effort += 1;
                if other.line == edge.line
                    || other.traits.level != edge.traits.level
                    || other.ends.iter().any(|end| edge.ends.contains(end))
                {
                    continue;
                }
                let theirs = self.segment(other.ends);
                let are_level = |ours: f64, theirs: f64| {
                    let [own, other] = [(edge, ours), (other, theirs)]
                        .map(|(Edge { ends, .. }, fraction)| self.height_at(EdgePoint { ends, fraction }));
                    (own - other).abs() < SAME_LEVEL || (own - other).is_nan()
                };
                for (end, vertex) in
                    edge.ends.into_iter().enumerate().filter(|&(_, vertex)| self.is_loose_on(vertex, theirs))
                {
                    let fraction = flat::fraction_nearest(ours[end], theirs);
                    if are_level(end as f64, fraction) && met.insert(vertex) {
                        moved.insert(vertex, theirs[0].lerp(theirs[1], fraction));
                        splits.entry((other.line, other.ends)).or_default().push((fraction, vertex));
                        met.extend(other.ends.into_iter().filter(|&end| self.is_loose_on(end, ours)));
                    }
                }
                let is_an_end =
                    |edge: Edge, other: [DVec2; 2]| edge.ends.iter().any(|&end| self.is_loose_on(end, other));
                if let Some(at) = flat::crossing(ours, theirs).filter(|_| edge.line < other.line)
                    && at.both().iter().all(|fraction| (0.0..1.0).contains(fraction))
                    && !is_an_end(edge, theirs)
                    && !is_an_end(other, ours)
                    && are_level(at.first, at.second)
                {
                    let (vertex, height) = (
                        self.vertices.len() + added.len(),
                        self.height_at(EdgePoint { ends: edge.ends, fraction: at.first }),
                    );
                    added.push(Vertex {
                        place: ours[0].lerp(ours[1], at.first),
                        height,
                        id: Some(i64::MIN + vertex as i64),
                        degree: 0,
                    });
                    splits.entry((edge.line, edge.ends)).or_default().push((at.first, vertex));
                    splits.entry((other.line, other.ends)).or_default().push((at.second, vertex));
                }
            }
            limits::check(
                effort.max(added.len() * (MAX_EFFORT / MAX_POINTS)),
                MAX_EFFORT,
                "places where lines lie on each other",
            )?;
            watch.check()?;
        }
        drop(index);
        self.vertices.extend(added);
        for (vertex, place) in moved {
            self.vertices[vertex].place = place;
        }
        self.split_edges(splits);
        Ok(())
    }

    /// Whether a vertex is a dead end that lies on a segment.
    fn is_loose_on(&self, vertex: usize, segment: [DVec2; 2]) -> bool {
        let Vertex { place, degree, .. } = self.vertices[vertex];
        degree == 1 && flat::nearest(place, segment).distance(place) < SNAP
    }

    fn split_edges(&mut self, mut splits: Splits) {
        for (index, line) in self.lines.iter_mut().enumerate() {
            let mut vertices = vec![line.vertices[0]];
            for &ends in line.vertices.array_windows() {
                let mut inner = splits.remove(&(index, ends)).unwrap_or_default();
                inner.sort_by(|a, b| a.0.total_cmp(&b.0));
                for (_, vertex) in inner {
                    self.vertices[vertex].degree += 2;
                    vertices.push(vertex);
                }
                vertices.push(ends[1]);
            }
            line.vertices = vertices;
        }
    }
}
