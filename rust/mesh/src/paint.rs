//! Stripes of paint, which lie just above a road.

use glam::{Vec2, Vec3};
use splineworks_path::step_at;

use crate::mesh::{Mesh, Vertex, VertexAttributes};

/// A little more than the default tolerance, by which a surface may stray from the shape that paint follows.
const LIFT: f32 = 0.012;

/// A stripe's left and right edge at a distance along it.
#[derive(Clone, Copy)]
pub struct Row {
    pub distance: f64,
    pub edges: [Vec3; 2],
}

/// As many dashes as come nearest, with half a gap at each end. With no gap there is one unbroken line.
pub fn dashes([from, to]: [f64; 2], [dash, gap]: [f64; 2]) -> impl ExactSizeIterator<Item = [f64; 2]> {
    let count = if gap > 0.0 { ((to - from) / (dash + gap)).round().max(1.0) } else { 1.0 };
    let (period, bare) = ((to - from) / count, 0.5 * gap / (dash + gap));
    (0..count as usize).map(move |index| [bare, 1.0 - bare].map(|fraction| from + period * (index as f64 + fraction)))
}

impl Mesh {
    /// Paints a range of the stripe through some rows. UVs are in metres.
    pub fn paint(&mut self, rows: &[Row], [from, to]: [f64; 2]) {
        const SHORTEST: f64 = 0.01;
        let at = |distance: f64| {
            let ([before, after], fraction) = step_at(rows, |row| row.distance, distance);
            let edges = [0, 1].map(|edge| rows[before].edges[edge].lerp(rows[after].edges[edge], fraction as f32));
            Row { distance, edges }
        };
        let inner = &rows[rows.partition_point(|row| row.distance < from + SHORTEST)..];
        let inner = inner.iter().copied().take_while(|row| row.distance < to - SHORTEST);
        let (mut behind, mut is_joined) = (at(from), false);
        for ahead in inner.chain([at(to)]) {
            let forward = [0, 1].map(|edge| ahead.edges[edge] - behind.edges[edge]);
            let normals = [0, 1].map(|edge| {
                let [left, right] = [behind, ahead][edge].edges;
                (right - left).cross(forward[edge]).normalize_or_zero()
            });
            // Inside a tight turn, an edge runs backwards.
            let is_sound = normals[0].dot(normals[1]) > 0.5 && forward[0].dot(forward[1]) > 0.0;
            let is_sound =
                is_sound && (!is_joined || normals[0].dot(self.vertices[self.vertices.len() - 1].normal) > 0.5);
            if is_sound {
                if !is_joined {
                    self.add_row(&behind, normals[0], from);
                }
                let last = self.add_row(&ahead, normals[1], from);
                self.triangles.extend([[last - 2, last, last - 1], [last - 1, last, last + 1]]);
            }
            (behind, is_joined) = (ahead, is_sound);
        }
    }

    fn add_row(&mut self, &Row { distance, edges }: &Row, normal: Vec3, start: f64) -> u32 {
        let (tangent, width) = (edges[1] - edges[0]).normalize_and_length();
        for (edge, u) in edges.into_iter().zip([0.0, width]) {
            let vertex = Vertex::new(edge + normal * LIFT, normal, Vec2::new(u, (start - distance) as f32));
            self.vertices.push(Vertex { tangent, mark: VertexAttributes::at(distance), ..vertex });
        }
        self.vertices.len() as u32 - 2
    }
}
