//! A cross-section made ready for the kernel: one column for each vertex of a ring.

use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::simd::padded;

/// The cosine of about 154 degrees. A sharper turn is always a hard edge, since its two sides nearly cancel.
const SHARPEST_SMOOTH_COS: f32 = -0.9;
/// Taken off a cosine, so that rounding does not harden a corner of exactly the smoothing angle.
const COS_ROUNDING: f32 = 1e-5;

/// One vertex of a cross-section. A hard edge or a texture seam has two in the same place.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Column {
    pub position: Vec2,
    /// The outline's direction, with the outside on its right.
    pub along: Vec2,
    pub u: f32,
    /// 1 where U grows along the outline, otherwise -1.
    pub u_sign: f32,
    /// Columns at the same corner of the outline share this number.
    pub point: u32,
}

impl Column {
    #[inline(always)]
    pub(super) fn face(&self) -> Face {
        Face { along: self.along, u_sign: self.u_sign }
    }
}

/// What decides a column's normal and tangent. Parallel sides of a section have the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Face {
    pub along: Vec2,
    pub u_sign: f32,
}

/// One corner of a strip.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub point: u32,
    pub u: f32,
}

impl Corner {
    /// A strip through the numbered points, with `u` made from the distance round it.
    pub fn measured(points: &[Vec2], strip: impl Iterator<Item = u32>, u: impl Fn(f32) -> f32) -> Vec<Self> {
        let mut corners = Vec::with_capacity(strip.size_hint().0);
        let mut around = 0.0;
        let mut previous = None;
        for point in strip {
            let position = points[point as usize];
            if let Some(previous) = previous {
                around += position.distance(previous);
            }
            previous = Some(position);
            corners.push(Self { point, u: u(around) });
        }
        corners
    }
}

/// The step from one corner of a strip to the next.
#[derive(Clone, Copy)]
struct Edge {
    step: Vec2,
    u_sign: f32,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub columns: Vec<Column>,
    /// The first of each two neighbouring columns that a face joins.
    pub edges: Vec<u32>,
    /// How far the whole shape reaches from its origin, other surfaces included.
    pub extent: Vec2,
    pub(super) faces: Vec<Face>,
    /// The index of each column's face.
    pub(super) column_faces: Vec<u32>,
    /// Each column's x, and its y, three times over: once for each coordinate of its position.
    pub(crate) tripled: [Vec<f32>; 2],
    /// Each column's (u, 0), (0, x) and (0, y), of which its UV is a sum.
    pub(crate) paired: [Vec<f32>; 3],
    /// The indices of one row of quads, for even and odd rows.
    pub(crate) rows: [Vec<u32>; 2],
}

impl Section {
    /// Each strip runs with the outside on its right, and is a loop if it ends on its first point.
    /// A corner whose turn has a cosine below `hard_cos` gets a column for each side.
    pub fn new(points: &[Vec2], strips: &[Vec<Corner>], hard_cos: f32) -> Self {
        let mut columns = Vec::with_capacity(2 * points.len());
        let mut edges = Vec::with_capacity(points.len());
        for strip in strips {
            let sides: Vec<Edge> = strip
                .windows(2)
                .map(|pair| {
                    let step = points[pair[1].point as usize] - points[pair[0].point as usize];
                    Edge { step, u_sign: (pair[1].u - pair[0].u).signum() }
                })
                .collect();
            let count = sides.len();
            let is_loop = strip[0].point == strip[strip.len() - 1].point;
            let is_smooth = |a: Edge, b: Edge| {
                a.step.normalize().dot(b.step.normalize()) >= hard_cos.max(SHARPEST_SMOOTH_COS) - COS_ROUNDING
                    && a.u_sign == b.u_sign
            };
            for (index, &side) in sides.iter().enumerate() {
                let column = |corner: Corner, neighbour: Option<Edge>| Column {
                    position: points[corner.point as usize],
                    // Weighted by length, so that a wide face stays flat beside a small fillet.
                    along: neighbour.map_or(side.step, |neighbour| side.step + neighbour.step).normalize_or(Vec2::X),
                    u: corner.u,
                    u_sign: side.u_sign,
                    point: corner.point,
                };
                let neighbour = |other: usize, exists: bool| {
                    let other = sides[other % count];
                    if exists && is_smooth(side, other) { Some(other) } else { None }
                };
                let before = neighbour(index + count - 1, is_loop || index > 0);
                if index == 0 || before.is_none() {
                    columns.push(column(strip[index], before));
                }
                edges.push(columns.len() as u32 - 1);
                columns.push(column(strip[index + 1], neighbour(index + 1, is_loop || index + 1 < count)));
            }
        }
        let tripled = [0, 1].map(|axis| padded(columns.iter().map(|column| [column.position[axis]; 3])));
        let pairs: [fn(&Column) -> [f32; 2]; 3] =
            [|column| [column.u, 0.0], |column| [0.0, column.position.x], |column| [0.0, column.position.y]];
        let paired = pairs.map(|pair| padded(columns.iter().map(pair)));
        let stride = columns.len() as u32;
        let rows = [0, 1].map(|row| {
            let mut indices = Vec::with_capacity(6 * edges.len());
            for (edge, &a) in edges.iter().enumerate() {
                indices.extend(quad([a, a + 1, a + stride, a + 1 + stride], row + edge).as_flattened());
            }
            indices
        });
        let extent = points.iter().fold(Vec2::ZERO, |extent, point| extent.max(point.abs()));
        let (faces, column_faces) = distinct_faces(&columns);
        Self { columns, edges, extent, faces, column_faces, tripled, paired, rows }
    }
}

/// The faces, and the index of each column's.
fn distinct_faces(columns: &[Column]) -> (Vec<Face>, Vec<u32>) {
    /// Looking only this far back keeps the time linear.
    const RECENT: usize = 16;
    let mut faces: Vec<Face> = Vec::with_capacity(columns.len());
    let mut index_of = |face: Face| {
        let known = (0..faces.len()).rev().take(RECENT).find(|&index| faces[index] == face);
        known.unwrap_or_else(|| {
            faces.push(face);
            faces.len() - 1
        }) as u32
    };
    let indices = columns.iter().map(|column| index_of(column.face())).collect();
    (faces, indices)
}

impl Hash for Section {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(bytemuck::cast_slice(&self.columns));
        self.edges.hash(state);
    }
}

/// The triangles between columns a and b of two rings. Diagonals alternate with `parity`, so that
/// twisted quads fold both ways and no bias shows in shading or volume.
pub fn quad([a0, b0, a1, b1]: [u32; 4], parity: usize) -> [[u32; 3]; 2] {
    if parity.is_multiple_of(2) { [[a0, b0, a1], [b0, b1, a1]] } else { [[a0, b0, b1], [a0, b1, a1]] }
}
