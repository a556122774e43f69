//! Turn restrictions that run through several junctions, as lines along the drives that they ban.

use glam::DVec3;
use splineworks_path::Polyline;

use crate::graph::{Line, Neighbours};
use crate::rules::Group;

/// In metres. A line starts and ends this far from its junctions, or halfway to the next.
const REACH: f64 = 30.0;

/// Each part is a list of the graph's vertices.
pub(crate) struct BannedRoute {
    /// From the first junction backward, and from the last one onward.
    stretches: [Vec<usize>; 2],
    via: Vec<usize>,
}

impl BannedRoute {
    /// `edges` lead away from both ends of the `ways`. With `is_only`, every other way off them is banned. None if they do not
    /// lead from the one edge to the other.
    pub fn all_of(edges: [[usize; 2]; 2], ways: &[&Line], is_only: bool, neighbours: &Neighbours) -> Option<Vec<Self>> {
        let [from, to] = edges;
        let via = chained(from[0], ways).filter(|via| via.last() == Some(&to[0]))?;
        let ban = |via: &[usize], exit: [usize; 2]| Self {
            stretches: [from, exit].map(|edge| stretch(edge, neighbours)),
            via: via.to_vec(),
        };
        if !is_only {
            return Some(vec![ban(&via, to)]);
        }
        let whole = [&[from[1]], &via[..], &[to[1]]].concat();
        let mut all = Vec::new();
        for (index, &[before, fork, after]) in whole.array_windows().enumerate() {
            let exits = neighbours[fork].iter().filter(|exit| exit.group == Group::Roads);
            let others = exits.filter(|exit| exit.vertex != before && exit.vertex != after);
            all.extend(others.map(|exit| ban(&via[..=index], [fork, exit.vertex])));
        }
        Some(all)
    }

    pub fn line(&self, position: impl Fn(usize) -> DVec3) -> Vec<DVec3> {
        let [start, end] = self.stretches.each_ref().map(|stretch| {
            let line = Polyline::new(stretch.iter().copied().map(&position));
            line.at(REACH.min(0.5 * line.length()))
        });
        [start].into_iter().chain(self.via.iter().copied().map(&position)).chain([end]).collect()
    }
}

/// The vertices of ways that follow each other from a vertex, whichever way each is drawn.
fn chained(start: usize, ways: &[&Line]) -> Option<Vec<usize>> {
    let mut vertices = vec![start];
    for way in ways {
        if way.vertices.first() == vertices.last() {
            vertices.extend(&way.vertices[1..]);
        } else if way.vertices.last() == vertices.last() {
            vertices.extend(way.vertices.iter().rev().skip(1));
        } else {
            return None;
        }
    }
    Some(vertices)
}

/// From an edge on to the next junction, or as far as is needed.
fn stretch(edge: [usize; 2], neighbours: &Neighbours) -> Vec<usize> {
    let (mut vertices, mut length) = (edge.to_vec(), 0.0);
    while let [.., before, last] = vertices[..]
        && let [one, other] = neighbours[last][..]
        && length < 2.0 * REACH
    {
        let next = if one.vertex == before { other } else { one };
        vertices.push(next.vertex);
        length += next.length;
    }
    vertices
}
