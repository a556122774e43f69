//! The imported network: builds the graph from a file's ways, and answers the importer's questions about it.

use std::cell::OnceCell;
use std::ops::Deref;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use splineworks_path::{Problem, Result};
use splineworks_roads::flat::at_height;
use splineworks_roads::{JunctionView, RoadKey};

use crate::graph::{Graph, Line, Vertex};
use crate::limits::{self, MAX_POINTS, MAX_REACH};
use crate::omissions::Omissions;
use crate::projection::{self, Projection};
use crate::restrictions::{self, Arm, Controls, Placed, PlacedArm, Restriction, Restrictions};
use crate::source::{Node, Source, Way};
use crate::street::Street;
use crate::{LatLon, Watch, clearance, heights, overlaps};

/// In metres, the longest gap between two samples of the ground along a road.
const PROBE_SPACING: f64 = 15.0;
/// In metres, the least radius of a turning circle or a small roundabout.
const MIN_CIRCLE_RADIUS: f64 = 6.0;
/// The radius of a turning circle or a small roundabout, in widths of its widest road.
const CIRCLE_IN_WIDTHS: f64 = 1.1;
/// In metres. A line that never gets further than this from its start is dropped.
const MIN_LINE_EXTENT: f64 = 0.05;
/// In radians. A roundabout that turns by less is only a scrap of one, at the edge of the map.
const LEAST_TURNING: f64 = 1.0;

/// A turning circle or a small roundabout.
#[derive(Clone, Copy, Debug)]
pub struct Circle {
    pub position: DVec3,
    pub radius: f64,
}

struct CircleSite {
    vertex: usize,
    radius: f64,
}

/// Builds a graph from ways, with one vertex for each node however many ways share it.
#[derive(Default)]
struct GraphBuilder {
    graph: Graph,
    vertex_of_node: FxHashMap<i64, usize>,
    /// By vertex.
    circle_radii: FxHashMap<usize, f64>,
    lights: Vec<usize>,
}

impl GraphBuilder {
    fn add_way(&mut self, way: &Way, nodes: &FxHashMap<i64, Node>, projection: &Projection) -> Result<()> {
        // An extract lacks the nodes beyond its edge, so a way may fall into several runs.
        for run in way.nodes.split(|id| !nodes.contains_key(id)).filter(|run| run.len() > 1) {
            let mut vertices = Vec::with_capacity(run.len());
            for &id in run {
                let node = nodes[&id];
                let place = projection.place(node.degrees, MAX_REACH).ok_or_else(|| too_far(node.degrees))?;
                let vertex = *self.vertex_of_node.entry(id).or_insert(self.graph.vertices.len());
                if vertex == self.graph.vertices.len() {
                    self.lights.extend(node.has_lights.then_some(vertex));
                    self.graph.vertices.push(Vertex { place, height: node.height.into(), id: Some(id), degree: 0 });
                }
                if node.is_circle {
                    let radius = self.circle_radii.entry(vertex).or_insert(MIN_CIRCLE_RADIUS);
                    *radius = radius.max(CIRCLE_IN_WIDTHS * way.traits.width);
                }
                vertices.push(vertex);
            }
            for &end in vertices.array_windows::<2>().flatten() {
                self.graph.vertices[end].degree += 1;
            }
            self.graph.lines.push(Line { vertices, ways: vec![way.id], tags: way.tags.clone(), traits: way.traits });
        }
        Ok(())
    }
}

pub struct Map {
    pub origin: LatLon,
    pub credit: String,
    /// Its traffic drives on the left, to go by its tags and its roundabouts.
    pub keeps_left: bool,
    omissions: Omissions,
    lights: Vec<usize>,
    graph: Graph,
    heights: Vec<f64>,
    circles: Vec<CircleSite>,
    restrictions: Restrictions,
}

impl Map {
    pub(crate) fn new(
        Source { rules, nodes, mut ways, relations, credit, mut omissions, has_ids, .. }: Source,
        watch: &Watch,
    ) -> Result<Self> {
        ways.sort_by_key(|way| way.id);
        ways.dedup_by_key(|way| way.id);
        let used = ways.iter().flat_map(|way| &way.nodes).filter_map(|id| nodes.get(id));
        let given = rules.origin.map(|origin| DVec2::new(origin.latitude, origin.longitude));
        let origin = given.unwrap_or_else(|| projection::middle(used.map(|node| node.degrees)));
        let projection = Projection::at(origin);
        let mut builder = GraphBuilder::default();
        for way in &mut ways {
            way.nodes.dedup();
            if !way.nodes.iter().all(|id| nodes.contains_key(id)) {
                omissions.add("ways use nodes that it lacks, so they are cut short");
            }
            builder.add_way(way, &nodes, &projection)?;
            watch.check()?;
        }
        let GraphBuilder { mut graph, vertex_of_node, circle_radii, lights } = builder;
        let count = graph.lines.len();
        graph.lines.retain(|line| {
            let start = graph.vertices[line.vertices[0]].place;
            line.vertices.iter().any(|&vertex| graph.vertices[vertex].place.distance(start) > MIN_LINE_EXTENT)
        });
        omissions.add_many(count - graph.lines.len(), "ways have no length");
        if graph.lines.is_empty() {
            let causes = omissions.sentences().join(" ");
            return Err(Problem::new(format!("it has no lines of the kinds that were asked for. {causes:.500}")));
        }
        // If most nodes have no height, the few that do say nothing about the rest.
        if 2 * graph.vertices.iter().filter(|vertex| vertex.height.is_finite()).count() < graph.vertices.len() {
            for vertex in &mut graph.vertices {
                vertex.height = f64::NAN;
            }
        }
        let length: f64 = graph.edges().map(|edge| graph.length(edge.ends)).sum();
        limits::check((length / 1000.0) as usize, MAX_POINTS / 100, "kilometres of road")?;
        let by_way: FxHashMap<i64, &Line> = graph.lines.iter().map(|line| (line.ways[0], line)).collect();
        let (mut restrictions, neighbours) = (Restrictions::default(), OnceCell::new());
        for relation in &relations {
            if let Err(cause) = restrictions.add(relation, &graph, &by_way, &vertex_of_node, &neighbours) {
                omissions.add(cause);
            }
            watch.check()?;
        }
        if !has_ids {
            graph.node_where_lines_meet(watch)?;
        }
        let mut circles: Vec<_> =
            circle_radii.into_iter().map(|(vertex, radius)| CircleSite { vertex, radius }).collect();
        // Only dead ends and junctions get a circle.
        let count = circles.len();
        circles.retain(|circle| graph.vertices[circle.vertex].degree != 2);
        omissions.add_many(count - circles.len(), "turning circles are part of the way along a road");
        circles.sort_by_key(|circle| circle.vertex);
        graph.merge();
        graph.divide(PROBE_SPACING);
        Ok(Self {
            origin: LatLon { latitude: origin.x, longitude: origin.y },
            credit,
            keeps_left: keeps_left(&graph),
            omissions,
            lights,
            heights: vec![0.0; graph.vertices.len()],
            graph,
            circles,
            restrictions,
        })
    }

    /// The positions at which [`Map::raise`] needs the height of the ground.
    pub fn probes(&self) -> impl Iterator<Item = DVec3> {
        self.graph.vertices.iter().map(|vertex| at_height(vertex.place, 0.0))
    }

    /// Gives the roads their heights, from the `ground` at each probe or else from the file. NaN means no ground.
    pub fn raise(&mut self, ground: Option<&[f64]>, watch: &Watch) -> Result<()> {
        let overlaps = overlaps::find(&self.graph, watch)?;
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
        self.circles.iter().map(|&CircleSite { vertex, radius }| Circle { position: self.position(vertex), radius })
    }

    /// What was left out, and why. `controls` may add to it.
    pub fn warnings(&self) -> Vec<String> {
        self.omissions.sentences()
    }

    /// A line along each drive that is banned as a whole.
    pub fn banned_routes(&self) -> impl Iterator<Item = Vec<DVec3>> {
        self.restrictions.routes.iter().map(|route| route.line(|vertex| self.position(vertex)))
    }

    /// Whether `controls` will ask for the junctions.
    pub fn has_controls(&self) -> bool {
        !self.restrictions.turns.is_empty() || !self.lights.is_empty()
    }

    /// The banned turns and the lights of each junction that has any. `roads` has a key for each street, and `junctions` is
    /// called only if the file has such things.
    pub fn controls<J: Deref<Target = [JunctionView]>>(
        &mut self,
        roads: &[RoadKey],
        junctions: impl FnOnce() -> J,
    ) -> Vec<Controls> {
        if !self.has_controls() {
            return Vec::new();
        }
        let lines = self.graph.lines.iter().zip(roads);
        let keys: FxHashMap<i64, RoadKey> =
            lines.flat_map(|(line, &key)| line.ways.iter().map(move |&way| (way, key))).collect();
        let place_arm = |Arm { way, edge: [from, to] }| PlacedArm {
            road: keys[&way],
            direction: (self.position(to) - self.position(from)).normalize_or_zero(),
        };
        let place = |&Restriction { arms, is_only }: &Restriction| Placed {
            position: self.position(arms[0].edge[0]),
            far_end: self.position(arms[1].edge[0]),
            arms: arms.map(place_arm),
            is_only,
        };
        let placed: Vec<_> = self.restrictions.turns.iter().map(place).collect();
        let lights: Vec<DVec3> = self.lights.iter().map(|&vertex| self.position(vertex)).collect();
        restrictions::controls(&placed, &lights, &junctions(), &mut self.omissions)
    }
}

/// Roundabouts are driven clockwise where traffic keeps left. With none, the `driving_side` tags decide.
fn keeps_left(graph: &Graph) -> bool {
    let (mut turning, mut votes) = (0.0, 0);
    for line in &graph.lines {
        if line.tags.get("junction").is_some_and(|kind| kind == "roundabout") {
            let steps: Vec<DVec2> =
                line.vertices.array_windows().map(|&ends| graph.segment(ends)).map(|[from, to]| to - from).collect();
            turning +=
                steps.array_windows().map(|[a, b]| a.angle_to(*b)).filter(|angle| angle.is_finite()).sum::<f64>();
        }
        votes += line.tags.get("driving_side").map_or(0, |side| if side == "left" { 1 } else { -1 });
    }
    if turning.abs() > LEAST_TURNING { turning < 0.0 } else { votes > 0 }
}

fn too_far(degrees: DVec2) -> Problem {
    let DVec2 { x: latitude, y: longitude } = degrees;
    let reach = MAX_REACH / 1000.0;
    Problem::new(format!("its point at latitude {latitude}, longitude {longitude} is over {reach} km from the origin."))
}
