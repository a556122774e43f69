//! Fills an outline by constrained Delaunay triangulation. No side of it is split, so kerbs and mouths meet it exactly.

use glam::{DVec2, I64Vec2, Vec2, Vec3};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};
use splineworks_mesh::{Mesh, Vertex, face_normal};

use super::heights::Heights;
use crate::flat::{self, on_map};

const MAX_INNER_POINTS: f64 = 20_000.0;
/// An inner point this near to a side would make a sliver. It is a distance in steps of the grid, squared.
const CROWDED_SQUARED: f64 = 0.2;

/// A staggered grid with steps this many times as long has triangles that fit the same circles as a square grid's.
const STAGGERED_STEP: f64 = 1.13;

type Cdt = ConstrainedDelaunayTriangulation<Point2<f64>>;

/// The points of the loops come first, in order. Then come those inside.
pub struct Paving {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// Points in one place on the map are one vertex to the triangulation.
struct Welding {
    /// For each point.
    vertex_of: Vec<usize>,
    /// For each vertex.
    first_point: Vec<usize>,
}

impl Welding {
    fn new(positions: &[Vec3]) -> Self {
        let mut known = FxHashMap::with_capacity_and_hasher(positions.len(), FxBuildHasher);
        let mut vertex_of = Vec::with_capacity(positions.len());
        let mut first_point = Vec::with_capacity(positions.len());
        for (point, position) in positions.iter().enumerate() {
            // Adding zero turns -0 into 0.
            let bits = [position.x, position.z].map(|axis| (axis + 0.0).to_bits());
            let vertex = *known.entry(bits).or_insert(first_point.len());
            if vertex == first_point.len() {
                first_point.push(point);
            }
            vertex_of.push(vertex);
        }
        Self { vertex_of, first_point }
    }
}

impl Paving {
    /// None if the loops cross.
    pub(super) fn new(loops: &[Vec<Vec3>], heights: &Heights) -> Option<Self> {
        let flats: Vec<Vec<DVec2>> = loops.iter().map(|edge| edge.iter().map(|&at| on_map(at)).collect()).collect();
        let mut positions: Vec<Vec3> = loops.concat();
        positions.extend(lattice(&flats, heights.spacing).into_iter().map(|point| heights.at(point).as_vec3()));
        let Welding { vertex_of, first_point } = Welding::new(&positions);

        let mut sides = Vec::new();
        let mut start = 0;
        for count in loops.iter().map(Vec::len) {
            sides.extend((0..count).map(|point| [point, (point + 1) % count].map(|point| vertex_of[start + point])));
            start += count;
        }
        sides.retain(|[from, to]| from != to);

        let origin = on_map(*positions.first()?);
        let vertices = first_point.iter().map(|&point| Point2::from((on_map(positions[point]) - origin).to_array()));
        let mut crosses = false;
        let cdt = Cdt::try_bulk_load_cdt(vertices.collect(), sides.clone(), |_| crosses = true).ok()?;
        if crosses || cdt.num_vertices() != first_point.len() {
            return None;
        }
        Some(Self { positions, triangles: inside_triangles(&cdt, &sides, &first_point)? })
    }

    /// From loops on the map. If they cross, their convex hull is paved.
    pub(super) fn plain(loops: &[Vec<DVec2>], heights: &Heights) -> Option<Self> {
        let raised = |edge: &Vec<DVec2>| -> Vec<Vec3> {
            let points = flat::divided(&flat::closed(edge), heights.spacing);
            points[1..].iter().map(|&point| heights.at(point).as_vec3()).collect()
        };
        if loops.is_empty() {
            return None;
        }
        Self::new(&Vec::from_iter(loops.iter().map(raised)), heights)
            .or_else(|| Self::new(&[raised(&splineworks_path::convex_hull(loops.iter().flatten().copied()))], heights))
    }

    /// Its UVs are the map's, with this many repeats to a metre.
    pub fn mesh(&self, per_metre: f32) -> Mesh {
        // Whole repeats are taken off, to keep the UVs small and so precise.
        let corner = (Vec2::new(self.positions[0].x, self.positions[0].z) * per_metre).floor();
        let vertex = |&at: &Vec3| Vertex::new(at, Vec3::ZERO, Vec2::new(at.x, at.z) * per_metre - corner);
        let mut mesh = Mesh { vertices: self.positions.iter().map(vertex).collect(), ..Mesh::default() };
        for &triangle in &self.triangles {
            let normal = face_normal(mesh.positions(triangle));
            for index in triangle {
                mesh.vertices[index as usize].normal += normal;
            }
        }
        for vertex in &mut mesh.vertices {
            set_normal(vertex, vertex.normal.normalize_or(Vec3::Y));
        }
        Mesh { triangles: self.triangles.clone(), ..mesh }
    }
}

/// A flood fill from the left of each side. None if it leaks to the right of one.
fn inside_triangles(cdt: &Cdt, sides: &[[usize; 2]], first_point: &[usize]) -> Option<Vec<[u32; 3]>> {
    let edge_of = |side: &[usize; 2]| {
        let [from, to] = side.map(FixedVertexHandle::from_index);
        cdt.get_edge_from_neighbors(from, to)
    };
    let boundary: Vec<_> = sides.iter().map(edge_of).collect::<Option<_>>()?;
    let mut is_inside = vec![false; cdt.num_all_faces()];
    let mut triangles = Vec::new();
    let mut pending = boundary.clone();
    while let Some(edge) = pending.pop() {
        let face = edge.face().as_inner()?;
        if is_inside[face.index()] {
            continue;
        }
        is_inside[face.index()] = true;
        let [a, b, c] = face.vertices().map(|vertex| first_point[vertex.index()] as u32);
        // The engine's front faces are clockwise.
        triangles.push([a, c, b]);
        pending.extend(face.adjacent_edges().iter().filter(|side| !side.is_constraint_edge()).map(|side| side.rev()));
    }
    let leaks = boundary.iter().any(|edge| is_inside[edge.rev().face().index()]);
    (!leaks).then_some(triangles)
}

/// Gives a vertex of paving its normal, and the tangent that goes with that.
pub(super) fn set_normal(vertex: &mut Vertex, normal: Vec3) {
    vertex.normal = normal;
    vertex.aim_tangent([Vec3::X, Vec3::Z]);
}

/// The points of a grid that are inside the loops and not close to them, by a scanline fill. Each row is half a step on from
/// the last. A square grid needs more points, and its corners lie on one circle, which is slow to triangulate.
fn lattice(loops: &[Vec<DVec2>], spacing: f64) -> Vec<DVec2> {
    if spacing.is_infinite() {
        return Vec::new();
    }
    let area = loops.iter().map(|edge| flat::area(edge)).sum::<f64>().abs();
    let spacing = (STAGGERED_STEP * spacing).max((area / MAX_INNER_POINTS).sqrt());
    let mut crossings: Vec<(i64, f64)> = Vec::new();
    let mut crowded = FxHashSet::default();
    for side in loops.iter().flat_map(|edge| flat::sides(edge)) {
        let side @ [from, to] = side.map(|end| DVec2::new(end.x - 0.5 * end.y, end.y) / spacing);
        for row in from.min(to).y.floor() as i64..=from.max(to).y.ceil() as i64 {
            crossings.extend(flat::passing(side, row as f64).map(|x| (row, x)));
        }
        // Any point within half a step of a side is a corner of a cell that the side passes through.
        let steps = from.distance(to).ceil().max(1.0);
        for step in 0..=steps as u32 {
            let cell = from.lerp(to, f64::from(step) / steps).floor();
            for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| cell + corner) {
                if flat::nearest(corner, side).distance_squared(corner) < CROWDED_SQUARED {
                    crowded.insert(corner.as_i64vec2());
                }
            }
        }
    }
    crossings.sort_by(|(row, x), (other_row, other_x)| row.cmp(other_row).then(x.total_cmp(other_x)));

    let mut points = Vec::new();
    let (spans, _) = crossings.as_chunks();
    for &[(row, from), (_, to)] in spans {
        for column in from.ceil() as i64..=to.floor() as i64 {
            let point = I64Vec2::new(column, row);
            if !crowded.contains(&point) {
                points.push(DVec2::new(column as f64 + 0.5 * row as f64, row as f64) * spacing);
            }
        }
    }
    points
}
