//! A cross-section made ready for the kernel: one column for each vertex of a ring.

use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use splineworks_path::Interval;

use super::morph::Morph;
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
    /// Set if the columns change along the path.
    pub morph: Option<Morph>,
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
        let (mut columns, edges) = columns_of(points, None, strips, hard_cos);
        for column in &mut columns {
            column.along = column.along.normalize_or(Vec2::X);
        }
        Self::with_columns(points, columns, edges)
    }

    /// As `new`, with points that move from the first of the `shapes` to the last over a range of distances.
    pub fn morphing(
        shapes @ [first, last]: [&[Vec2]; 2],
        strips: &[Vec<Corner>],
        hard_cos: f32,
        range: Interval,
    ) -> Self {
        let (columns, edges) = columns_of(first, Some(last), strips, hard_cos);
        let morph = Morph::new(&columns, &columns_of(last, Some(first), strips, hard_cos).0, &edges, range);
        Self { morph: Some(morph), ..Self::with_columns(&shapes.concat(), columns, edges) }
    }

    /// From columns that are already made. If it has `last` ones, it turns into those over their range of distances.
    pub fn of_columns(columns: Vec<Column>, edges: Vec<u32>, last: Option<(&[Column], Interval)>) -> Self {
        let morph = last.map(|(last, range)| Morph::new(&columns, last, &edges, range));
        let all = columns.iter().chain(last.into_iter().flat_map(|(last, _)| last));
        let points: Vec<Vec2> = all.map(|column| column.position).collect();
        Self { morph, ..Self::with_columns(&points, columns, edges) }
    }

    fn with_columns(points: &[Vec2], columns: Vec<Column>, edges: Vec<u32>) -> Self {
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
        Self { columns, edges, extent, morph: None, faces, column_faces, tripled, paired, rows }
    }
}

/// The columns, whose directions are as long as their edges, and the `edges`. A corner that is hard in the `other` shape
/// gets two columns as well.
fn columns_of(
    points: &[Vec2],
    other: Option<&[Vec2]>,
    strips: &[Vec<Corner>],
    hard_cos: f32,
) -> (Vec<Column>, Vec<u32>) {
    let mut columns = Vec::with_capacity(2 * points.len());
    let mut edges = Vec::with_capacity(points.len());
    for strip in strips {
        let count = strip.len() - 1;
        let is_loop = strip[0].point == strip[count].point;
        let side = |points: &[Vec2], index: usize| {
            let [from, to] = [strip[index], strip[index + 1]];
            Edge { step: points[to.point as usize] - points[from.point as usize], u_sign: (to.u - from.u).signum() }
        };
        let is_smooth = |points: &[Vec2], corner: usize| {
            let [a, b] = [corner + count - 1, corner].map(|index| side(points, index % count));
            (is_loop || !corner.is_multiple_of(count))
                && a.step.normalize().dot(b.step.normalize()) >= hard_cos.max(SHARPEST_SMOOTH_COS) - COS_ROUNDING
                && a.u_sign == b.u_sign
        };
        let mut starts_smooth = is_smooth(points, 0);
        for index in 0..count {
            let own = side(points, index);
            let column = |corner: Corner, neighbour: Option<usize>| Column {
                position: points[corner.point as usize],
                // Weighted by length, so that a wide face stays flat beside a small fillet.
                along: neighbour.map_or(own.step, |neighbour| own.step + side(points, neighbour % count).step),
                u: corner.u,
                u_sign: own.u_sign,
                point: corner.point,
            };
            if index == 0 || !starts_smooth || other.is_some_and(|other| !is_smooth(other, index)) {
                columns.push(column(strip[index], starts_smooth.then_some(index + count - 1)));
            }
            edges.push(columns.len() as u32 - 1);
            starts_smooth = is_smooth(points, index + 1);
            columns.push(column(strip[index + 1], starts_smooth.then_some(index + 1)));
        }
    }
    (columns, edges)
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
        self.morph.hash(state);
    }
}

/// The triangles between columns a and b of two rings. Diagonals alternate with `parity`, so that
/// twisted quads fold both ways and no bias shows in shading or volume.
pub fn quad([a0, b0, a1, b1]: [u32; 4], parity: usize) -> [[u32; 3]; 2] {
    if parity.is_multiple_of(2) { [[a0, b0, a1], [b0, b1, a1]] } else { [[a0, b0, b1], [a0, b1, a1]] }
}
