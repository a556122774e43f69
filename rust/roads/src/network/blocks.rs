//! The pieces of land that roads enclose: the faces of the network's graph, traced along the backs of its pavements.
//!
//! Each side of each link is a half-edge, walked with the land on the right. A kerb leads from one to the next.

use glam::DVec3;
use rustc_hash::FxHashMap;
use splineworks_path::End;

use super::RoadNetwork;
use crate::flat::{self, by_place, on_map};
use crate::road::{Link, Road, RoadKey};

/// Square metres. A smaller face is no land.
const LEAST_AREA: f64 = 1.0;
/// Metres. Points of an outline that are nearer to each other are one.
const SAME_POINT: f64 = 2e-3;

/// One end of a link, and the way that it is walked there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Gate {
    road: RoadKey,
    mouth_bits: u64,
    forward: bool,
}

struct HalfEdge<'a> {
    road: &'a Road,
    link: Link,
    forward: bool,
}

impl HalfEdge<'_> {
    /// None at a dead end.
    fn gate(&self, end: End) -> Option<Gate> {
        let mouth = self.link.mouths[if self.forward { end } else { end.opposite() }]?;
        Some(Gate { road: self.road.key, mouth_bits: mouth.to_bits(), forward: self.forward })
    }
}

impl RoadNetwork {
    /// Each is clockwise from above, and they are in order from north to south.
    pub fn blocks(&self) -> Vec<Vec<DVec3>> {
        let mut edges = Vec::new();
        for entry in self.entries.values() {
            let links = entry.road.links(&entry.gaps).into_iter();
            edges.extend(
                links.flat_map(|link| [true, false].map(|forward| HalfEdge { road: &entry.road, link, forward })),
            );
        }
        let starts: FxHashMap<Gate, usize> =
            (0..edges.len()).filter_map(|edge| Some((edges[edge].gate(End::Start)?, edge))).collect();
        let (mut faces, mut corners) = (Vec::new(), FxHashMap::default());
        for junction in self.junctions.values() {
            for (arms, points) in junction.back_edges() {
                let Some(arms) = arms else {
                    faces.push(points);
                    continue;
                };
                let [from, to] = End::BOTH.map(|end| {
                    let arm = &junction.arms[arms[end]];
                    let forward = arm.leaves_forward == (end == End::End);
                    Gate { road: arm.road.key, mouth_bits: arm.section.distance.to_bits(), forward }
                });
                corners.insert(from, (points, to));
            }
        }

        let mut is_walked = vec![false; edges.len()];
        for first in 0..edges.len() {
            let (mut face, mut next) = (Vec::new(), Some(first));
            while let Some(number) = next.filter(|&number| !is_walked[number]) {
                is_walked[number] = true;
                let edge @ HalfEdge { road, link, forward } = &edges[number];
                face.extend(road.back_edge(link.range, *forward));
                next = match edge.gate(End::End) {
                    Some(gate) => corners.get(&gate).and_then(|(points, gate)| {
                        face.extend(points);
                        starts.get(gate).copied()
                    }),
                    None if road.is_loop => Some(number),
                    // The two sides of a link are next to each other in the list.
                    None => Some(number ^ 1),
                };
            }
            faces.extend((next == Some(first)).then_some(face));
        }
        let mut blocks: Vec<_> = faces.into_iter().filter_map(tidied).collect();
        blocks.sort_by_key(|block| by_place(block[0]));
        blocks
    }
}

/// From its northernmost point, with no repeats. None for the face that lies outside the roads.
fn tidied(mut face: Vec<DVec3>) -> Option<Vec<DVec3>> {
    face.dedup_by(|next, kept| on_map(*next).distance(on_map(*kept)) < SAME_POINT);
    if on_map(*face.first()?).distance(on_map(*face.last()?)) < SAME_POINT {
        face.pop();
    }
    let first = (0..face.len()).min_by_key(|&point| by_place(face[point]))?;
    face.rotate_left(first);
    (flat::area(&Vec::from_iter(face.iter().copied().map(on_map))) < -LEAST_AREA).then_some(face)
}
