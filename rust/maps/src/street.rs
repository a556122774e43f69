//! Simplifies a line into a spline: straight legs, joined by arcs that stay close to the corners between them.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use splineworks_layers::Lane;
use splineworks_path::thin;
use splineworks_roads::flat::{fraction_nearest, on_map};

use crate::graph::{Graph, Line};
use crate::rules::Group;
use crate::tags::WayAttributes;

/// In metres, how far a spline may deviate from its line vertically.
const VERTICAL_TOLERANCE: f64 = 0.06;
/// In metres, how far a railway may deviate sideways.
const RAIL_TOLERANCE: f64 = 0.15;
/// In road widths, how far a road may deviate sideways.
const ROAD_TOLERANCE: f64 = 0.1;
/// In road widths, how far a sharp corner may deviate so that its inner pavement has room.
const SHARP_TOLERANCE: f64 = 0.4;
/// In metres, the room that is wanted between the centre of a corner's arc and the inner kerb.
const PAVEMENT_ROOM: f64 = 2.2;
const MAX_RADIUS: f64 = 5000.0;
const MAX_NAME_CHARS: usize = 80;
/// The least cosine of half a turn, which keeps a full reversal from dividing by zero.
const MIN_HALF_COS: f64 = 1e-3;
/// Keeps ratios that vanish on a straight from being divided by.
const MIN_DIVISOR: f64 = 1e-12;

/// One spline with rounded corners.
pub struct Street<'a> {
    /// A single line of text, never empty.
    pub name: String,
    pub tags: &'a BTreeMap<String, String>,
    pub traits: WayAttributes,
    pub origin: DVec3,
    /// Relative to `origin`.
    pub points: Vec<Vec3>,
    /// The corner radius at each point.
    pub radii: Vec<f32>,
    pub closed: bool,
    /// The ids of the nodes where the street ends or meets another, once for each time that it passes them.
    pub joins: Vec<i64>,
}

impl<'a> Street<'a> {
    /// From its left. Empty if its lane counts say it all.
    pub fn lanes(&self, keeps_left: bool) -> Vec<Lane> {
        if self.traits.group == Group::Roads {
            crate::lanes::row(self.tags, &self.traits, keeps_left)
        } else {
            Vec::new()
        }
    }

    pub(crate) fn new(line: &'a Line, graph: &Graph, all: Vec<DVec3>) -> Self {
        let tolerance =
            if line.traits.group == Group::Railways { RAIL_TOLERANCE } else { ROAD_TOLERANCE * line.traits.width };
        let mut points = simplified(&all, 0.3 * tolerance);
        let seam = [line.vertices[line.vertices.len() - 2], line.vertices[0], line.vertices[1]];
        let closed = line.is_ring() && points.len() > 3 && graph.is_gentle(seam);
        if closed {
            points.pop();
        }
        // Rounded to `f32`, so that the points are relative to where the engine will really put the spline.
        let origin = points[0].as_vec3().as_dvec3();
        Self {
            name: name(line),
            tags: &line.tags,
            traits: line.traits,
            origin,
            radii: radii(&points, closed, tolerance, line.traits.width),
            points: points.iter().map(|point| (point - origin).as_vec3()).collect(),
            closed,
            joins: joins(if closed { &line.vertices[1..] } else { &line.vertices }, graph),
        }
    }
}

fn name(line: &Line) -> String {
    for key in ["name", "ref", "highway", "railway"] {
        let Some(text) = line.tags.get(key) else { continue };
        let is_separator = |character: char| character.is_control() || character.is_whitespace();
        let words: Vec<_> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
        if !words.is_empty() {
            return words.join(" ").chars().take(MAX_NAME_CHARS).collect();
        }
    }
    "way".into()
}

fn joins(vertices: &[usize], graph: &Graph) -> Vec<i64> {
    let mut ids = Vec::new();
    for (index, &vertex) in vertices.iter().enumerate() {
        let vertex = graph.vertices[vertex];
        if index == 0 || index + 1 == vertices.len() || vertex.degree > 2 {
            ids.extend(vertex.id);
        }
    }
    ids
}

/// Douglas-Peucker simplification, with `tolerance` sideways and [`VERTICAL_TOLERANCE`] up and down.
fn simplified(points: &[DVec3], tolerance: f64) -> Vec<DVec3> {
    let tolerances = DVec3::new(tolerance, VERTICAL_TOLERANCE, tolerance);
    let error = |[from, to]: [usize; 2], point: usize| {
        let fraction = fraction_nearest(on_map(points[point]), [from, to].map(|end| on_map(points[end])));
        ((points[point] - points[from].lerp(points[to], fraction)) / tolerances).length() as f32
    };
    let (legs, _) = thin([0, points.len() - 1], 1.0, error);
    [0].into_iter().chain(legs.iter().map(|&[_, to]| to)).map(|point| points[point]).collect()
}

/// The arc that would round a corner if its legs were long enough.
#[derive(Clone, Copy)]
struct Fillet {
    /// How far from the corner the arc starts.
    setback: f64,
    /// The tangent of half the turn, which is the setback for a radius of 1.
    half_tan: f64,
}

impl Fillet {
    /// For the end of an open line, which is not rounded.
    const NONE: Self = Self { setback: 0.0, half_tan: 1.0 };

    /// `back` and `ahead` are the directions from the corner to its neighbours.
    fn new([back, ahead]: [DVec3; 2], tolerance: f64, width: f64) -> Self {
        let inward = (back + ahead).normalize_or_zero();
        let half_cos = (0.5 * (back - ahead).length()).clamp(MIN_HALF_COS, 1.0);
        let half_tan = (1.0 - half_cos * half_cos).sqrt() / half_cos;
        // How far an arc of radius 1 passes from the corner.
        let deviation = (1.0 / half_cos - 1.0).max(MIN_DIVISOR);
        let within_tolerance =
            (tolerance / inward.with_y(0.0).length()).min(VERTICAL_TOLERANCE / inward.y.abs()) / deviation;
        let for_pavement = (0.5 * width + PAVEMENT_ROOM).min(SHARP_TOLERANCE * width / deviation);
        Self { setback: within_tolerance.max(for_pavement).min(MAX_RADIUS) * half_tan, half_tan }
    }
}

/// Each corner's radius: that of its fillet, reduced to fit between the neighbouring corners.
fn radii(points: &[DVec3], closed: bool, tolerance: f64, width: f64) -> Vec<f32> {
    let beside = |index: usize| [index + points.len() - 1, index + 1].map(|other| other % points.len());
    let fillet = |index: usize| {
        let is_corner = closed || (index > 0 && index + 1 < points.len());
        if !is_corner {
            return Fillet::NONE;
        }
        Fillet::new(beside(index).map(|other| (points[other] - points[index]).normalize_or_zero()), tolerance, width)
    };
    let fillets: Vec<Fillet> = (0..points.len()).map(fillet).collect();
    let radius = |index: usize| {
        let Fillet { setback, half_tan } = fillets[index];
        // A corner gets what its neighbour leaves of their leg, and at least the part that would give both one radius.
        let room = |other: usize| {
            let leg = points[index].distance(points[other]);
            let neighbour = fillets[other];
            (leg - neighbour.setback).max(leg * half_tan / (half_tan + neighbour.half_tan).max(MIN_DIVISOR)).min(leg)
        };
        (0.97 * beside(index).map(room).into_iter().fold(setback, f64::min) / half_tan.max(MIN_DIVISOR)) as f32
    };
    (0..points.len()).map(radius).collect()
}
