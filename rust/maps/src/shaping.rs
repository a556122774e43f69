//! The points of one line's spline: straight legs, and arcs that stay close to the corners between them.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use splineworks_path::thin;
use splineworks_roads::flat::{fraction_nearest, on_map};

use crate::graph::{Graph, Line};
use crate::rules::Group;
use crate::tags::Traits;

/// How far a spline may stray up or down, and a railway sideways. A road may by a fraction of its width.
const RISE: f64 = 0.06;
const RAIL_STRAY: f64 = 0.15;
const ROAD_STRAY: f64 = 0.1;
/// A sharp corner may stray by this share of the width, so that the inner pavement has room.
const SHARP_STRAY: f64 = 0.4;
const PAVEMENT_ROOM: f64 = 2.2;
const MAX_RADIUS: f64 = 5000.0;
const MAX_NAME: usize = 80;

/// One spline, whose curve is rounded.
pub struct Street<'a> {
    /// On one line, and never empty.
    pub name: String,
    pub tags: &'a BTreeMap<String, String>,
    pub traits: Traits,
    pub origin: DVec3,
    /// From the origin.
    pub points: Vec<Vec3>,
    pub radii: Vec<f32>,
    pub closed: bool,
    /// The nodes at which it ends or meets anything, each as often as it comes there.
    pub joins: Vec<i64>,
}

impl<'a> Street<'a> {
    pub(crate) fn new(line: &'a Line, graph: &Graph, all: Vec<DVec3>) -> Self {
        let stray = if line.traits.group == Group::Railways { RAIL_STRAY } else { ROAD_STRAY * line.traits.width };
        let mut points = thinned(&all, 0.3 * stray);
        let seam = [line.vertices[line.vertices.len() - 2], line.vertices[0], line.vertices[1]];
        let closed = line.is_ring() && points.len() > 3 && graph.is_gentle(seam);
        points.truncate(points.len() - usize::from(closed));
        let own = &line.vertices[usize::from(closed)..];
        let is_join = |&(index, &vertex): &(usize, &usize)| {
            index == 0 || index + 1 == own.len() || graph.vertices[vertex].arms > 2
        };
        let name = ["name", "ref", "highway", "railway"].into_iter().filter_map(|key| line.tags.get(key));
        let words = |name: &String| {
            name.split(|it: char| it.is_control() || it.is_whitespace())
                .filter(|it| !it.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        };
        Self {
            name: name
                .map(words)
                .find(|name| !name.is_empty())
                .map_or("way".into(), |it| it.chars().take(MAX_NAME).collect()),
            tags: &line.tags,
            traits: line.traits,
            origin: points[0].as_vec3().as_dvec3(),
            radii: radii(&points, closed, stray, line.traits.width),
            points: points.iter().map(|point| (point - points[0].as_vec3().as_dvec3()).as_vec3()).collect(),
            closed,
            joins: own
                .iter()
                .enumerate()
                .filter(is_join)
                .filter_map(|(_, &vertex)| graph.vertices[vertex].id)
                .collect(),
        }
    }
}

fn thinned(points: &[DVec3], stray: f64) -> Vec<DVec3> {
    let error = |[from, to]: [usize; 2], point: usize| {
        let fraction = fraction_nearest(on_map(points[point]), [from, to].map(|end| on_map(points[end])));
        ((points[point] - points[from].lerp(points[to], fraction)) / DVec3::new(stray, RISE, stray)).length() as f32
    };
    let (parts, _) = thin([0, points.len() - 1], 1.0, error);
    [0].into_iter().chain(parts.iter().map(|part| part[1])).map(|point| points[point]).collect()
}

/// Each is the largest that strays little and fits between its neighbours.
fn radii(points: &[DVec3], closed: bool, stray: f64, width: f64) -> Vec<f32> {
    let beside = |index: usize| [index + points.len() - 1, index + 1].map(|other| other % points.len());
    // How far back from each corner its arc would start, and that for a radius of 1.
    let wish = |index: usize| {
        let [back, ahead] = beside(index).map(|other| (points[other] - points[index]).normalize_or_zero());
        let (inward, half_cos) = ((back + ahead).normalize_or_zero(), (0.5 * (back - ahead).length()).clamp(1e-3, 1.0));
        let (slope, bulge) = ((1.0 - half_cos * half_cos).sqrt() / half_cos, (1.0 / half_cos - 1.0).max(1e-12));
        let gentle = (stray / inward.with_y(0.0).length()).min(RISE / inward.y.abs()) / bulge;
        let roomy = (0.5 * width + PAVEMENT_ROOM).min(SHARP_STRAY * width / bulge);
        let is_corner = closed || index > 0 && index + 1 < points.len();
        if is_corner { (gentle.max(roomy).min(MAX_RADIUS) * slope, slope) } else { (0.0, 1.0) }
    };
    let wishes: Vec<(f64, f64)> = (0..points.len()).map(wish).collect();
    let radius = |(index, &(setback, slope)): (usize, &(f64, f64))| {
        let room = |other: usize| {
            let (leg, rival) = (points[index].distance(points[other]), wishes[other]);
            (leg - rival.0).max(leg * slope / (slope + rival.1).max(1e-12)).min(leg)
        };
        (0.97 * beside(index).map(room).into_iter().fold(setback, f64::min) / slope.max(1e-12)) as f32
    };
    wishes.iter().enumerate().map(radius).collect()
}
