//! Stripes of paint, which lie just above a road.

use glam::{Vec2, Vec3A};
use splineworks_path::{Interval, Side};

use crate::mesh::{Mesh, Vertex, VertexAttributes};

/// Metres above the road. A little more than the default tolerance, by which the road's triangles may stray.
const PAINT_CLEARANCE: f32 = 0.012;
/// Metres. A row this near to an end of the painted range is skipped, since it would make a sliver.
const MIN_QUAD_LENGTH: f64 = 0.01;
/// The cosine of 60 degrees. A quad whose normals differ by more is folded, and is left out.
const MAX_FOLD_COS: f32 = 0.5;

/// A stripe's left and right edge at a distance along it.
#[derive(Clone, Copy)]
pub struct Row {
    pub distance: f64,
    pub edges: [Vec3A; 2],
}

impl Row {
    #[inline(always)]
    fn across(&self) -> Vec3A {
        self.edges[Side::Right] - self.edges[Side::Left]
    }
}

/// The lengths of a broken line's dashes, and of the gaps between them.
#[derive(Clone, Copy, PartialEq)]
pub struct DashPattern {
    pub dash: f64,
    pub gap: f64,
}

impl DashPattern {
    pub const UNBROKEN: Self = Self { dash: 1.0, gap: 0.0 };
}

/// A whole number of dashes, scaled to fit the range with half a gap at each end. With no gap there is one line.
pub fn dashes(range: Interval, DashPattern { dash, gap }: DashPattern) -> impl ExactSizeIterator<Item = Interval> {
    let count = if gap > 0.0 { (range.length() / (dash + gap)).round().max(1.0) } else { 1.0 };
    let period = range.length() / count;
    let half_gap = 0.5 * gap / (dash + gap);
    (0..count as usize).map(move |index| {
        Interval::new(half_gap, 1.0 - half_gap).map(|fraction| range.start + period * (index as f64 + fraction))
    })
}

/// Rows in order, along which ranges are painted in order.
pub struct Stripe<'a> {
    /// From the last one that lies before what was painted last.
    rows: &'a [Row],
}

impl<'a> Stripe<'a> {
    pub fn new(rows: &'a [Row]) -> Self {
        Self { rows }
    }

    /// The edges at a distance that is no less than any before it.
    #[inline(always)]
    fn advance_to(&mut self, distance: f64) -> Row {
        while self.rows.len() > 2 && self.rows[1].distance <= distance {
            self.rows = &self.rows[1..];
        }
        let (before, after) = (&self.rows[0], &self.rows[1.min(self.rows.len() - 1)]);
        let length = (after.distance - before.distance).max(f64::MIN_POSITIVE);
        let fraction = ((distance - before.distance) / length).clamp(0.0, 1.0) as f32;
        let edge = |side: Side| before.edges[side].lerp(after.edges[side], fraction);
        Row { distance, edges: [edge(Side::Left), edge(Side::Right)] }
    }

    /// Adds the paint of a range to a mesh. UVs are in metres.
    pub fn paint(&mut self, range: Interval, mesh: &mut Mesh) {
        let mut behind = self.advance_to(range.start);
        let later = self.rows.iter().skip_while(|row| row.distance < range.start + MIN_QUAD_LENGTH);
        let inner = later.take_while(|row| row.distance < range.end - MIN_QUAD_LENGTH);
        let end = self.advance_to(range.end);
        let mut is_joined = false;
        for ahead in inner.chain([&end]) {
            is_joined = mesh.paint_quad([&behind, ahead], is_joined, range.start);
            behind = *ahead;
        }
    }
}

impl Mesh {
    /// `is_joined` if the first row is the last that was added. False, and nothing is added, if the quad is folded.
    #[inline(always)]
    fn paint_quad(&mut self, [behind, ahead]: [&Row; 2], is_joined: bool, start: f64) -> bool {
        let forward = |side: Side| ahead.edges[side] - behind.edges[side];
        let normal = |row: &Row, side: Side| row.across().cross(forward(side)).normalize_or_zero();
        let normals = [normal(behind, Side::Left), normal(ahead, Side::Right)];
        // Inside a tight turn, an edge runs backwards.
        let is_sound = normals[0].dot(normals[1]) > MAX_FOLD_COS
            && forward(Side::Left).dot(forward(Side::Right)) > 0.0
            && (!is_joined || normals[0].dot(self.vertices[self.vertices.len() - 1].normal.into()) > MAX_FOLD_COS);
        if is_sound {
            if !is_joined {
                self.add_row(behind, normals[0], start);
            }
            let last = self.add_row(ahead, normals[1], start);
            self.triangles.extend_from_slice(&[[last - 2, last, last - 1], [last - 1, last, last + 1]]);
        }
        is_sound
    }

    #[inline(always)]
    fn add_row(&mut self, row: &Row, normal: Vec3A, start: f64) -> u32 {
        let (tangent, width) = row.across().normalize_and_length();
        for (edge, u) in [(row.edges[Side::Left], 0.0), (row.edges[Side::Right], width)] {
            let uv = Vec2::new(u, (start - row.distance) as f32);
            let vertex = Vertex::new((edge + normal * PAINT_CLEARANCE).into(), normal.into(), uv);
            self.vertices.push(Vertex {
                tangent: tangent.into(),
                attributes: VertexAttributes::at(row.distance),
                ..vertex
            });
        }
        self.vertices.len() as u32 - 2
    }
}
