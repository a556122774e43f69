//! A file's roads, on the flat.

use std::ops::Deref;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use splineworks_path::{Problem, Result};
use splineworks_roads::flat::at_height;
use splineworks_roads::{JunctionView, RoadKey};

use crate::graph::{Graph, Line, Vertex};
use crate::limits::{self, MAX_POINTS, MAX_REACH};
use crate::projection::{self, Projection};
use crate::restrictions::{self, Placed, Restriction};
use crate::shaping::Street;
use crate::source::{Source, Way};
use crate::{LatLon, clearance, heights, overlaps};

/// The ground is looked at this often along a road.
const SPACING: f64 = 15.0;
/// The radius of a turning circle or a small roundabout: the least, and in widths of its road.
const LEAST_CIRCLE: f64 = 6.0;
const CIRCLE_IN_WIDTHS: f64 = 1.1;

/// A turning circle or a small roundabout.
#[derive(Clone, Copy, Debug)]
pub struct Circle {
    pub position: DVec3,
    pub radius: f64,
}

pub struct Map {
    pub origin: LatLon,
    pub credit: String,
    graph: Graph,
    heights: Vec<f64>,
    circles: Vec<(usize, f64)>,
    restrictions: Vec<Restriction>,
}

impl Map {
    pub(crate) fn new(Source { rules, nodes, mut ways, relations, credit, .. }: Source) -> Result<Self> {
        ways.sort_by_key(|way| way.id);
        ways.dedup_by_key(|way| way.id);
        let used = ways.iter().flat_map(|way| &way.nodes).filter_map(|id| nodes.get(id));
        let given = rules.origin.map(|origin| DVec2::new(origin.latitude, origin.longitude));
        let origin = given.unwrap_or_else(|| projection::middle(used.map(|node| node.degrees)));
        let (projection, mut graph, mut numbers) = (Projection::at(origin), Graph::default(), FxHashMap::default());
        let mut circles = FxHashMap::<usize, f64>::default();
        for Way { id: way, nodes: ids, tags, traits } in &mut ways {
            ids.dedup();
            // An extract lacks the nodes beyond its edge.
            for run in ids.split(|id| !nodes.contains_key(id)).filter(|run| run.len() > 1) {
                let mut vertices = Vec::with_capacity(run.len());
                for (&id, node) in run.iter().map(|id| (id, nodes[id])) {
                    let place = projection.place(node.degrees, MAX_REACH).ok_or_else(|| too_far(node.degrees))?;
                    let number = *numbers.entry(id).or_insert(graph.vertices.len());
                    let vertex = Vertex { place, height: node.height.into(), id: Some(id), arms: 0 };
                    graph.vertices.extend((number == graph.vertices.len()).then_some(vertex));
                    if node.is_circle {
                        let radius = circles.entry(number).or_insert(LEAST_CIRCLE);
                        *radius = radius.max(CIRCLE_IN_WIDTHS * traits.width);
                    }
                    vertices.push(number);
                }
                vertices.array_windows::<2>().flatten().for_each(|&end| graph.vertices[end].arms += 1);
                graph.lines.push(Line { vertices, ways: vec![*way], tags: tags.clone(), traits: *traits });
            }
        }
        graph.lines.retain(|line| {
            line.vertices
                .iter()
                .any(|&it| graph.vertices[it].place.distance(graph.vertices[line.vertices[0]].place) > 0.05)
        });
        if graph.lines.is_empty() {
            return Err(Problem::new("it has no lines of the kinds that were asked for, or lacks their nodes."));
        }
        // A few spot heights say nothing of the rest of a town.
        if 2 * graph.vertices.iter().filter(|vertex| vertex.height.is_finite()).count() < graph.vertices.len() {
            graph.vertices.iter_mut().for_each(|vertex| vertex.height = f64::NAN);
        }
        let length: f64 = graph.steps().map(|(ends, _)| graph.length(ends)).sum();
        limits::check((length / 1000.0) as usize, MAX_POINTS / 100, "kilometres of road")?;
        let by_way: FxHashMap<i64, &Line> = graph.lines.iter().map(|line| (line.ways[0], line)).collect();
        let restrictions = relations.iter().filter_map(|it| Restriction::of(it, &by_way, &numbers)).collect();
        let mut circles: Vec<_> = circles.into_iter().filter(|circle| graph.vertices[circle.0].arms != 2).collect();
        circles.sort_by_key(|circle| circle.0);
        graph.merge();
        graph.divide(SPACING);
        Ok(Self {
            origin: LatLon { latitude: origin.x, longitude: origin.y },
            credit,
            heights: vec![0.0; graph.vertices.len()],
            graph,
            circles,
            restrictions,
        })
    }

    /// Where the height of the ground is wanted.
    pub fn probes(&self) -> impl Iterator<Item = DVec3> {
        self.graph.vertices.iter().map(|vertex| at_height(vertex.place, 0.0))
    }

    /// Gives the roads their heights: the `ground` at each probe, or with none the file's. NaN is no ground.
    pub fn raise(&mut self, ground: Option<&[f64]>) -> Result<()> {
        let overlaps = overlaps::find(&self.graph)?;
        let heights = heights::solve(&self.graph, &overlaps, ground);
        self.heights = clearance::separate(&self.graph, overlaps, heights);
        Ok(())
    }

    fn position(&self, vertex: usize) -> DVec3 {
        at_height(self.graph.vertices[vertex].place, self.heights[vertex])
    }

    pub fn street_count(&self) -> usize {
        self.graph.lines.len()
    }

    pub fn street(&self, index: usize) -> Street<'_> {
        let line = &self.graph.lines[index];
        Street::new(line, &self.graph, line.vertices.iter().map(|&vertex| self.position(vertex)).collect())
    }

    pub fn circles(&self) -> impl Iterator<Item = Circle> {
        self.circles.iter().map(|&(vertex, radius)| Circle { position: self.position(vertex), radius })
    }

    /// For each junction that has any, its position and its banned turns. `roads` has a key for each street.
    pub fn banned_turns<J: Deref<Target = [JunctionView]>>(
        &self,
        roads: &[RoadKey],
        junctions: impl FnOnce() -> J,
    ) -> Vec<(DVec3, Vec<[usize; 2]>)> {
        let lines = self.graph.lines.iter().zip(roads);
        let keys: FxHashMap<i64, RoadKey> =
            lines.flat_map(|(line, &key)| line.ways.iter().map(move |&way| (way, key))).collect();
        let arm = |(way, [from, to]): (i64, [usize; 2])| {
            (keys[&way], (self.position(to) - self.position(from)).normalize_or_zero())
        };
        let placed = |&Restriction { arms, is_only }: &Restriction| Placed {
            position: self.position(arms[0].1[0]),
            arms: arms.map(arm),
            is_only,
        };
        match self.restrictions.iter().map(placed).collect::<Vec<_>>() {
            none if none.is_empty() => Vec::new(),
            some => restrictions::banned(&some, &junctions()),
        }
    }
}

fn too_far(degrees: DVec2) -> Problem {
    let (latitude, longitude, reach) = (degrees.x, degrees.y, MAX_REACH / 1000.0);
    Problem::new(format!("its point at latitude {latitude}, longitude {longitude} is over {reach} km from the origin."))
}
