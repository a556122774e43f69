//! Splits a mesh into charts: patches that project onto a plane without overlapping themselves.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::kernels::Rect;
use crate::mesh::{Mesh, face_normal};

/// The cosine of 55 degrees: a triangle that faces further from its chart would get too few texels.
const MIN_FACING: f32 = 0.57;
/// Limits a chart, since each new triangle is tested against all of its others.
const MAX_TRIANGLES: usize = 512;
/// A fraction of an edge's length. A triangle that crosses the edge by less only touches it.
const TOUCHING: f32 = 1e-6;

struct FlatTriangle {
    indices: [u32; 3],
    /// The corners on the chart's plane.
    points: [Vec2; 3],
}

/// A patch seen from in front, in metres, with its corner at the origin and no taller than wide.
pub(super) struct Chart {
    triangles: Vec<FlatTriangle>,
    pub size: Vec2,
}

/// Grows each chart breadth first from a seed triangle, and projects it onto the seed's plane. A chart takes no
/// triangle that lies wholly beyond `reach` of its seed.
pub(super) fn of(mesh: &Mesh, reach: f32) -> Vec<Chart> {
    let corners = |index: usize| mesh.positions(mesh.triangles[index]);
    let edges = |index: usize| {
        let [a, b, c] = corners(index).map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        [[a, b], [b, c], [c, a]]
    };
    let count = mesh.triangles.len();
    // In a double-sided model, an edge runs the same way in two triangles: one in front, and its neighbour's back.
    let mut owners: FxHashMap<_, [usize; 2]> = FxHashMap::default();
    for index in 0..count {
        for edge in edges(index) {
            owners.entry(edge).or_insert([index; 2])[1] = index;
        }
    }
    let normals: Vec<Vec3> = (0..count).map(|index| face_normal(corners(index)).normalize_or(Vec3::Y)).collect();

    let mut charts = Vec::new();
    let mut is_taken = vec![false; count];
    let mut boxes = Vec::new();
    for seed in 0..count {
        if is_taken[seed] {
            continue;
        }
        let origin = corners(seed)[0];
        let normal = normals[seed];
        let (x, y) = normal.any_orthonormal_pair();
        let mut triangles = Vec::<FlatTriangle>::new();
        let mut queue = VecDeque::from([seed]);
        boxes.clear();
        while triangles.len() < MAX_TRIANGLES
            && let Some(index) = queue.pop_front()
        {
            if is_taken[index] || (index != seed && normals[index].dot(normal) < MIN_FACING) {
                continue;
            }
            let flat = corners(index).map(|corner| Vec2::new((corner - origin).dot(x), (corner - origin).dot(y)));
            let [low, high] = extent(flat.into_iter());
            let is_near = |other: &[Vec2; 2]| (low.cmplt(other[1]) & high.cmpgt(other[0])).all();
            if flat.iter().all(|point| point.length() > reach)
                || boxes.iter().zip(&triangles).any(|(extent, other)| is_near(extent) && overlap(flat, other.points))
            {
                continue;
            }
            is_taken[index] = true;
            boxes.push([low, high]);
            triangles.push(FlatTriangle { indices: mesh.triangles[index], points: flat });
            queue.extend(edges(index).iter().filter_map(|&[from, to]| owners.get(&[to, from])).flatten());
        }
        charts.push(Chart::aligned(triangles));
    }
    charts
}

impl Chart {
    /// Aligns the chart with whichever edge of its first three triangles gives the smallest bounding box.
    fn aligned(mut triangles: Vec<FlatTriangle>) -> Self {
        let turned =
            |turn: Vec2| extent(triangles.iter().flat_map(|triangle| triangle.points).map(|point| turn.rotate(point)));
        let edges = triangles.iter().take(3).flat_map(|&FlatTriangle { points: [a, b, c], .. }| [b - a, c - b, a - c]);
        let turns = edges.map(|edge| edge.normalize_or(Vec2::X) * Vec2::new(1.0, -1.0));
        let boxes = turns.map(|turn| (turn, turned(turn)[1] - turned(turn)[0]));
        let smallest = boxes.min_by(|a, b| a.1.element_product().total_cmp(&b.1.element_product()));
        let turn = smallest.map_or(Vec2::X, |(turn, size)| if size.y > size.x { turn.perp() } else { turn });
        let [low, high] = turned(turn);
        for point in triangles.iter_mut().flat_map(|triangle| &mut triangle.points) {
            *point = turn.rotate(*point) - low;
        }
        Self { triangles, size: high - low }
    }
}

pub(super) fn longest_side(charts: &[Chart]) -> f32 {
    charts.iter().map(|chart| chart.size.x).fold(0.0, f32::max)
}

fn extent(points: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    points.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[low, high], point| [low.min(point), high.max(point)])
}

/// The separating axis test for two triangles. Touching is not overlapping.
fn overlap(first: [Vec2; 3], second: [Vec2; 3]) -> bool {
    let separates = |[a, b, c]: [Vec2; 3], other: [Vec2; 3]| {
        let inward = (b - a).perp_dot(c - a).signum();
        [(a, b), (b, c), (c, a)].into_iter().any(|(from, to)| {
            other
                .iter()
                .all(|&point| (to - from).perp_dot(point - from) * inward <= TOUCHING * from.distance_squared(to))
        })
    };
    !separates(first, second) && !separates(second, first)
}

/// The mesh with UV2s, given a place in an image for each of its charts.
pub(super) fn placed(mesh: &Mesh, charts: &[Chart], places: &[Rect], image: Vec2) -> Mesh {
    let mut unwrapped = Mesh { has_colors: mesh.has_colors, ..Mesh::default() };
    for (chart, &Rect { corner, size }) in charts.iter().zip(places) {
        let scale = size / chart.size.max(Vec2::splat(f32::MIN_POSITIVE));
        for triangle in &chart.triangles {
            let mut vertices = mesh.corners(triangle.indices);
            for (vertex, point) in vertices.iter_mut().zip(triangle.points) {
                vertex.uv2 = (corner + point * scale) / image;
            }
            unwrapped.push(vertices);
        }
    }
    unwrapped.weld();
    unwrapped
}
