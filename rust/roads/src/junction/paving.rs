//! Fills an outline with triangles, and never splits a side of it.

use crate::flat::{self, on_map};
use glam::{DVec2, Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};
use splineworks_mesh::{Mesh, Vertex, face_normal};

use super::heights::Heights;

const MAX_INNER_POINTS: f64 = 20_000.0;

/// The points of the loops come first, in order. Then come those inside.
pub struct Paving {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Paving {
    /// None if the loops cross.
    pub(super) fn new(loops: &[Vec<Vec3>], heights: &Heights) -> Option<Self> {
        let flats: Vec<Vec<DVec2>> = loops.iter().map(|edge| edge.iter().map(|&at| on_map(at)).collect()).collect();
        let mut positions: Vec<Vec3> = loops.concat();
        positions.extend(lattice(&flats, heights.spacing).into_iter().map(|point| heights.at(point).as_vec3()));

        // Points in one place on the map are one to the triangulation.
        let (mut numbers, mut firsts) = (FxHashMap::default(), Vec::with_capacity(positions.len()));
        numbers.reserve(positions.len());
        let mut number = |index: usize| {
            *numbers.entry([positions[index].x, positions[index].z].map(|axis| (axis + 0.0).to_bits())).or_insert_with(
                || {
                    firsts.push(index);
                    firsts.len() - 1
                },
            )
        };
        let (mut sides, mut start) = (Vec::new(), 0);
        for count in loops.iter().map(Vec::len) {
            sides.extend((0..count).map(|point| [point, (point + 1) % count].map(|point| number(start + point))));
            start += count;
        }
        sides.retain(|[from, to]| from != to);
        (start..positions.len()).for_each(|index| _ = number(index));

        let origin = on_map(*positions.first()?);
        let point = |&index: &usize| Point2::from((on_map(positions[index]) - origin).to_array());
        let mut crosses = false;
        let mesh: ConstrainedDelaunayTriangulation<Point2<f64>> = ConstrainedDelaunayTriangulation::try_bulk_load_cdt(
            firsts.iter().map(point).collect(),
            sides.clone(),
            |_| {
                crosses = true;
            },
        )
        .ok()
        .filter(|mesh| !crosses && mesh.num_vertices() == firsts.len())?;

        let edge = |ends: &[usize; 2]| {
            let [from, to] = ends.map(FixedVertexHandle::from_index);
            mesh.get_edge_from_neighbors(from, to)
        };
        let edges: Vec<_> = sides.iter().map(edge).collect::<Option<_>>()?;
        let (mut is_inside, mut triangles, mut pending) =
            (vec![false; mesh.num_all_faces()], Vec::new(), edges.clone());
        while let Some(edge) = pending.pop() {
            let face = edge.face().as_inner()?;
            if !std::mem::replace(&mut is_inside[face.index()], true) {
                let [a, b, c] = face.vertices().map(|vertex| firsts[vertex.index()] as u32);
                triangles.push([a, c, b]);
                pending
                    .extend(face.adjacent_edges().iter().filter(|side| !side.is_constraint_edge()).map(|it| it.rev()));
            }
        }
        edges.iter().all(|edge| !is_inside[edge.rev().face().index()]).then_some(Self { positions, triangles })
    }

    /// Loops on the map, raised to their heights.
    pub(super) fn plain(loops: &[Vec<DVec2>], heights: &Heights) -> Option<Self> {
        let raised = |edge: &Vec<DVec2>| {
            let points = flat::divided(&[&edge[..], &edge[..1]].concat(), heights.spacing);
            points[1..].iter().map(|&point| heights.at(point).as_vec3()).collect::<Vec<_>>()
        };
        let whole = || Self::new(&[raised(&flat::hull(loops.iter().flatten().copied()))], heights);
        Self::new(&loops.iter().map(raised).collect::<Vec<_>>(), heights)
            .or_else(|| loops.first().and_then(|_| whole()))
    }

    /// Its UVs are the map's, with this many repeats to a metre.
    pub fn mesh(&self, per_metre: f32) -> Mesh {
        let corner = (Vec2::new(self.positions[0].x, self.positions[0].z) * per_metre).floor();
        let vertex = |&at: &Vec3| Vertex::new(at, Vec3::ZERO, Vec2::new(at.x, at.z) * per_metre - corner);
        let mut mesh = Mesh { vertices: self.positions.iter().map(vertex).collect(), ..Mesh::default() };
        for &triangle in &self.triangles {
            let normal = face_normal(mesh.positions(triangle));
            triangle.iter().for_each(|&index| mesh.vertices[index as usize].normal += normal);
        }
        mesh.vertices.iter_mut().for_each(|vertex| face(vertex, vertex.normal.normalize_or(Vec3::Y)));
        Mesh { triangles: self.triangles.clone(), ..mesh }
    }
}

/// Gives a vertex of paving its normal, and the tangent that goes with that.
pub(super) fn face(vertex: &mut Vertex, normal: Vec3) {
    vertex.normal = normal;
    vertex.aim_tangent([Vec3::X, Vec3::Z]);
}

/// The points of a grid that are inside the loops, and not close to them.
fn lattice(loops: &[Vec<DVec2>], spacing: f64) -> Vec<DVec2> {
    if spacing.is_infinite() {
        return Vec::new();
    }
    let spacing = spacing.max((loops.iter().map(|edge| flat::area(edge)).sum::<f64>().abs() / MAX_INNER_POINTS).sqrt());
    let (mut crossings, mut crowded) = (Vec::new(), FxHashSet::default());
    for side in loops.iter().flat_map(|edge| flat::sides(edge)).map(|side| side.map(|end| end / spacing)) {
        let [low, high] = [side[0].min(side[1]), side[0].max(side[1])];
        for row in low.y.floor() as i64..=high.y.ceil() as i64 {
            crossings.extend(flat::passing(side, row as f64).map(|x| (row, x)));
        }
        // Any point within half a step of a side is a corner of a cell that the side passes through.
        let steps = side[0].distance(side[1]).ceil().max(1.0);
        for step in 0..=steps as u32 {
            let cell = side[0].lerp(side[1], f64::from(step) / steps).floor();
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| cell + corner).into_iter();
            let near = corners.filter(|&corner| flat::nearest(corner, side).distance_squared(corner) < 0.2);
            crowded.extend(near.map(|corner| corner.as_i64vec2()));
        }
    }
    crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let inside = crossings.as_chunks().0.iter().flat_map(|&[(row, from), (_, to)]| {
        (from.ceil() as i64..=to.floor() as i64).map(move |column| glam::I64Vec2::new(column, row))
    });
    inside.filter(|point| !crowded.contains(point)).map(|point| point.as_dvec2() * spacing).collect()
}
