//! Stripes of paint, which lie just above a road.

use glam::{Vec2, Vec3};
use splineworks_path::{Interval, Side, step_at};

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
    pub edges: [Vec3; 2],
}

/// The lengths of a broken line's dashes, and of the gaps between them.
#[derive(Clone, Copy)]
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

impl Mesh {
    /// Paints a range of the stripe through some rows. UVs are in metres.
    pub fn paint(&mut self, rows: &[Row], range: Interval) {
        let at = |distance: f64| {
            let ([before, after], fraction) = step_at(rows, |row| row.distance, distance);
            let edges = Side::BOTH.map(|side| rows[before].edges[side].lerp(rows[after].edges[side], fraction as f32));
            Row { distance, edges }
        };
        let inner = &rows[rows.partition_point(|row| row.distance < range.start + MIN_QUAD_LENGTH)..];
        let inner = inner.iter().copied().take_while(|row| row.distance < range.end - MIN_QUAD_LENGTH);
        let mut behind = at(range.start);
        let mut is_joined = false;
        for ahead in inner.chain([at(range.end)]) {
            let forward = Side::BOTH.map(|side| ahead.edges[side] - behind.edges[side]);
            let normals = [(behind, Side::Left), (ahead, Side::Right)].map(|(row, side)| {
                let [left, right] = row.edges;
                (right - left).cross(forward[side]).normalize_or_zero()
            });
            // Inside a tight turn, an edge runs backwards.
            let is_sound = normals[0].dot(normals[1]) > MAX_FOLD_COS
                && forward[Side::Left].dot(forward[Side::Right]) > 0.0
                && (!is_joined || normals[0].dot(self.vertices[self.vertices.len() - 1].normal) > MAX_FOLD_COS);
            if is_sound {
                if !is_joined {
                    self.add_row(&behind, normals[0], range.start);
                }
                let last = self.add_row(&ahead, normals[1], range.start);
                self.triangles.extend([[last - 2, last, last - 1], [last - 1, last, last + 1]]);
            }
            (behind, is_joined) = (ahead, is_sound);
        }
    }

    fn add_row(&mut self, &Row { distance, edges }: &Row, normal: Vec3, start: f64) -> u32 {
        let (tangent, width) = (edges[1] - edges[0]).normalize_and_length();
        for (edge, u) in edges.into_iter().zip([0.0, width]) {
            let vertex = Vertex::new(edge + normal * PAINT_CLEARANCE, normal, Vec2::new(u, (start - distance) as f32));
            self.vertices.push(Vertex { tangent, attributes: VertexAttributes::at(distance), ..vertex });
        }
        self.vertices.len() as u32 - 2
    }
}
