//! Takes the jitter out of GPS tracks, and whatever only retraces them.

use glam::{DVec2, DVec3};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

use crate::omissions::Omissions;
use crate::projection::earth_centred;
use crate::source::Node;

/// Fixes within this many metres of each other are one point.
const JITTER: f64 = 8.0;
/// In metres. A turn back after less than this is a stray fix, or the drift of a receiver that stands still.
const STRAY: f64 = 40.0;

/// A walk turns back where the ways before and after it are within the angle that has this cosine.
const TURNING_BACK_COS: f64 = 0.9;
/// No more points than this are searched for one that is `STRAY` away.
const MAX_SEARCH: usize = 64;

type Step = GeomWithData<Line<[f64; 3]>, [Node; 2]>;

/// The tracks of a file so far.
#[derive(Default)]
pub(crate) struct Walked(RTree<Step>);

fn place(node: &Node) -> DVec3 {
    earth_centred(node.degrees)
}

impl Walked {
    /// Returns the lines that a track adds.
    pub fn add(&mut self, fixes: &[Node], omissions: &mut Omissions) -> Vec<Vec<Node>> {
        let points = clustered(fixes);
        let ends: Vec<usize> =
            [0].into_iter().chain(turning_points(&points)).chain(points.len().checked_sub(1)).collect();
        let mut lines = Vec::new();
        for &[first, last] in ends.array_windows() {
            self.add_new_parts(&smoothed(&points[first..=last]), &mut lines, omissions);
        }
        lines.retain(|line| line.len() > 1);
        lines
    }

    /// The place on an earlier step that a point retraces.
    fn retraced(&self, point: Node) -> Option<Node> {
        let at = place(&point).to_array();
        let step = self.0.nearest_neighbor(at)?;
        let [from, nearest, to] = [step.geom().from, step.geom().nearest_point(&at), step.geom().to].map(DVec3::from);
        let fraction = from.distance(nearest) / from.distance(to).max(f64::MIN_POSITIVE);
        let [first, second] = step.data;
        let height = first.height + (second.height - first.height) * fraction as f32;
        let is_above = f64::from((height - point.height).abs()) > JITTER;
        (nearest.distance(at.into()) < JITTER && !is_above).then(|| Node {
            degrees: first.degrees.lerp(second.degrees, fraction),
            height,
            ..point
        })
    }

    fn add_new_parts(&mut self, points: &[Node], lines: &mut Vec<Vec<Node>>, omissions: &mut Omissions) {
        let (mut is_old, mut known) = (Vec::new(), 0);
        let step = |index: usize| {
            Step::new(
                Line::new(place(&points[index]).into(), place(&points[index + 1]).into()),
                [points[index], points[index + 1]],
            )
        };
        for (index, pair @ &[from, to]) in points.array_windows().enumerate() {
            // The steps just behind a point are not ones that it retraces.
            while known < index
                && (index - known > MAX_SEARCH || place(&points[known + 1]).distance(place(&from)) > 2.0 * JITTER)
            {
                self.0.insert(step(known));
                known += 1;
            }
            is_old.push([from, mean(pair), to].into_iter().all(|point| self.retraced(point).is_some()));
        }
        let (mut first, mut line) = (0, Vec::from_iter(points.first().copied()));
        for run in is_old.chunk_by(|a, b| a == b) {
            let part = &points[first..=first + run.len()];
            first += run.len();
            let length: f64 = part.array_windows().map(|[from, to]| place(from).distance(place(to))).sum();
            if run[0] && (length > STRAY || run.len() == is_old.len()) {
                omissions.add("stretches of track retrace another");
                line.pop();
                line.extend(self.retraced(part[0]));
                lines.push(std::mem::replace(&mut line, Vec::from_iter(self.retraced(part[run.len()]))));
            } else {
                line.extend(&part[1..]);
            }
        }
        lines.push(line);
        (known..is_old.len()).filter(|&index| !is_old[index]).for_each(|index| self.0.insert(step(index)));
    }
}

/// Averages each cluster of fixes into a point.
fn clustered(mut fixes: &[Node]) -> Vec<Node> {
    let mut points = Vec::new();
    while let Some(start) = fixes.first().map(place) {
        let (cluster, later) =
            fixes.split_at(fixes.iter().take_while(|fix| place(fix).distance(start) < JITTER).count());
        points.push(mean(cluster));
        fixes = later;
    }
    points
}

/// Where a walk turns and goes back for longer than a receiver strays.
fn turning_points(points: &[Node]) -> Vec<usize> {
    let places: Vec<DVec3> = points.iter().map(place).collect();
    let way_back = |index: usize| {
        let away = |other: &DVec3| Some(other - places[index]).filter(|way| way.length() > STRAY).map(DVec3::normalize);
        let before = places[..index].iter().rev().take(MAX_SEARCH).find_map(away)?;
        let after = places[index..].iter().take(MAX_SEARCH).find_map(away)?;
        (before.dot(after) > TURNING_BACK_COS).then_some((index, before))
    };
    let near: Vec<(usize, DVec3)> = (0..points.len()).filter_map(way_back).collect();
    let furthest = |run: &[(usize, DVec3)]| {
        run.iter().map(|&(index, _)| index).min_by(|&a, &b| (places[a] - places[b]).dot(run[0].1).total_cmp(&0.0))
    };
    near.chunk_by(|a, b| a.0 + 1 == b.0 && a.1.dot(b.1) > 0.0).filter_map(furthest).collect()
}

/// Drops spikes, and smooths what is left with a 1-2-1 filter.
fn smoothed(points: &[Node]) -> Vec<Node> {
    let mut kept: Vec<Node> = Vec::new();
    for &point in points {
        while let [.., before, tip] = kept[..]
            && is_spike(before, tip, point)
        {
            kept.pop();
        }
        kept.push(point);
    }
    let filtered = |(index, &own): (usize, &Node)| match kept.get(index.wrapping_sub(1)).zip(kept.get(index + 1)) {
        Some((&before, &after)) if earth_centred(before.degrees).distance(earth_centred(after.degrees)) < STRAY => {
            mean(&[own, own, before, after])
        }
        _ => own,
    };
    kept.iter().enumerate().map(filtered).collect()
}

/// Whether `tip` has a short leg, and either turns back or nearly coincides with a neighbour.
fn is_spike(before: Node, tip: Node, after: Node) -> bool {
    let arriving = earth_centred(tip.degrees) - earth_centred(before.degrees);
    let leaving = earth_centred(after.degrees) - earth_centred(tip.degrees);
    let shorter = arriving.length().min(leaving.length());
    let turns_back = arriving.dot(leaving) <= -0.1 * shorter * shorter;
    shorter <= STRAY && (turns_back || shorter <= 0.5 * JITTER)
}

fn mean(nodes: &[Node]) -> Node {
    // A fix across the date line would drag the mean round the world.
    let offsets = nodes.iter().map(|node| node.degrees - nodes[0].degrees).filter(|offset| offset.y.abs() < 180.0);
    let heights = || nodes.iter().map(|node| node.height).filter(|height| height.is_finite());
    Node {
        degrees: nodes[0].degrees + offsets.sum::<DVec2>() / nodes.len() as f64,
        height: heights().sum::<f32>() / heights().count() as f32,
        is_circle: false,
        has_lights: false,
    }
}
