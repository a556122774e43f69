//! Splits a mesh into patches that each lie flat without folding over themselves.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::mesh::{Mesh, face_normal};

/// The cosine of 55 degrees: a triangle that faces further from its chart would get too few texels.
const MIN_FACING: f32 = 0.57;
/// Each new triangle is tested against all of its chart's others.
const MAX_TRIANGLES: usize = 512;

/// A patch seen from in front, in metres, with its corner at the origin and no taller than wide.
pub(super) struct Chart {
    pub triangles: Vec<([u32; 3], [Vec2; 3])>,
    pub size: Vec2,
}

/// A chart takes no triangle that lies wholly beyond `reach` of its first.
pub(super) fn of(mesh: &Mesh, reach: f32) -> Vec<Chart> {
    let corners = |index: usize| mesh.positions(mesh.triangles[index]);
    let edges = |index: usize| {
        let [a, b, c] = corners(index).map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        [[a, b], [b, c], [c, a]]
    };
    let count = mesh.triangles.len();
    let owners: FxHashMap<_, _> = (0..count).flat_map(|index| edges(index).map(|edge| (edge, index))).collect();
    let normals: Vec<Vec3> = (0..count).map(|index| face_normal(corners(index)).normalize_or(Vec3::Y)).collect();

    let (mut charts, mut is_taken, mut boxes) = (Vec::new(), vec![false; count], Vec::new());
    for seed in 0..count {
        if is_taken[seed] {
            continue;
        }
        let (origin, normal) = (corners(seed)[0], normals[seed]);
        let (x, y) = normal.any_orthonormal_pair();
        let (mut triangles, mut queue) = (Vec::<([u32; 3], [Vec2; 3])>::new(), VecDeque::from([seed]));
        boxes.clear();
        while let Some(index) = queue.pop_front().filter(|_| triangles.len() < MAX_TRIANGLES) {
            if is_taken[index] || (index != seed && normals[index].dot(normal) < MIN_FACING) {
                continue;
            }
            let flat = corners(index).map(|corner| Vec2::new((corner - origin).dot(x), (corner - origin).dot(y)));
            let [low, high] = extent(flat.into_iter());
            let is_near = |other: &[Vec2; 2]| (low.cmplt(other[1]) & high.cmpgt(other[0])).all();
            if flat.iter().all(|point| point.length() > reach)
                || boxes.iter().zip(&triangles).any(|(extent, other)| is_near(extent) && overlap(flat, other.1))
            {
                continue;
            }
            is_taken[index] = true;
            boxes.push([low, high]);
            triangles.push((mesh.triangles[index], flat));
            queue.extend(edges(index).iter().filter_map(|&[from, to]| owners.get(&[to, from])));
        }
        charts.push(Chart::squared_up(triangles));
    }
    charts
}

impl Chart {
    /// Turns the triangles so that their box is smallest, trying the edges of the first few.
    fn squared_up(mut triangles: Vec<([u32; 3], [Vec2; 3])>) -> Self {
        let turned =
            |turn: Vec2| extent(triangles.iter().flat_map(|triangle| triangle.1).map(|point| turn.rotate(point)));
        let edges = triangles.iter().take(3).flat_map(|&(_, [a, b, c])| [b - a, c - b, a - c]);
        let turns = edges.map(|edge| edge.normalize_or(Vec2::X) * Vec2::new(1.0, -1.0));
        let boxes = turns.map(|turn| (turn, turned(turn)[1] - turned(turn)[0]));
        let smallest = boxes.min_by(|a, b| a.1.element_product().total_cmp(&b.1.element_product()));
        let turn = smallest.map_or(Vec2::X, |(turn, size)| if size.y > size.x { turn.perp() } else { turn });
        let [low, high] = turned(turn);
        triangles.iter_mut().flat_map(|triangle| &mut triangle.1).for_each(|point| *point = turn.rotate(*point) - low);
        Self { triangles, size: high - low }
    }
}

fn extent(points: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    points.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[low, high], point| [low.min(point), high.max(point)])
}

/// Whether no edge of either has the other wholly outside it. Touching is not overlapping.
fn overlap(first: [Vec2; 3], second: [Vec2; 3]) -> bool {
    let parts = |[a, b, c]: [Vec2; 3], other: [Vec2; 3]| {
        let inward = (b - a).perp_dot(c - a).signum();
        [(a, b), (b, c), (c, a)].into_iter().any(|(from, to)| {
            other.iter().all(|&point| (to - from).perp_dot(point - from) * inward <= 1e-6 * from.distance_squared(to))
        })
    };
    !parts(first, second) && !parts(second, first)
}

/// The mesh with UV2s, given a place in an image for each of its charts.
pub(super) fn placed(mesh: &Mesh, charts: &[Chart], places: &[[Vec2; 2]], image: Vec2) -> Mesh {
    let mut unwrapped = Mesh { has_colors: mesh.has_colors, ..Mesh::default() };
    for (chart, &[corner, size]) in charts.iter().zip(places) {
        let scale = size / chart.size.max(Vec2::splat(f32::MIN_POSITIVE));
        for (triangle, flat) in &chart.triangles {
            let mut vertices = mesh.corners(*triangle);
            vertices.iter_mut().zip(flat).for_each(|(vertex, &point)| vertex.uv2 = (corner + point * scale) / image);
            unwrapped.push(vertices);
        }
    }
    unwrapped.weld();
    unwrapped
}
