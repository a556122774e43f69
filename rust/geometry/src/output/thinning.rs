//! A band with rings and sides skipped, for drawing at a distance.

use glam::{Vec2, Vec3A};

use super::lods::Lod;
use crate::kernels::Band;
use crate::layout::Ring;
use crate::line::thin;

impl Band {
    /// The rings at which it meets anything else stay whole.
    pub fn thinned(&self, tolerance: f32) -> Lod {
        let (rings, stride) = (self.rings(), self.section.columns.len());
        let scale = rings.iter().map(|ring| ring.x.length().max(ring.y.length())).fold(1e-6, f32::max);
        let (sides, side_error) = self.kept_sides(0.5 * tolerance / scale);
        let (mut triangles, mut ring_error, mut first) = (Vec::new(), 0.0f32, 0);
        for run in rings.chunk_by(|_, next| !next.is(Ring::DETACHED)) {
            let (rows, error) = thin([0, run.len() - 1], 0.5 * tolerance, |[from, to], ring| {
                stray([&run[from], &run[to]], &run[ring], self.section.extent)
            });
            for &row in &rows {
                for &[left, right] in &sides {
                    let columns = row.map(|ring| {
                        let step = if ring == 0 || ring == run.len() - 1 { 1 } else { right - left };
                        (left..=right).step_by(step).collect()
                    });
                    zip(&mut triangles, row.map(|ring| (first + ring) * stride), columns);
                }
            }
            (ring_error, first) = (ring_error.max(error), first + run.len());
        }
        Lod { error: ring_error + side_error * scale, triangles }
    }

    /// The first and last column of each face that remains, and how far the faces stray.
    fn kept_sides(&self, tolerance: f32) -> (Vec<[usize; 2]>, f32) {
        let position = |column: usize| self.section.columns[column].position;
        let (mut sides, mut worst) = (Vec::new(), 0.0f32);
        for strip in self.section.edges.chunk_by(|a, b| a + 1 == *b) {
            let first = strip[0] as usize;
            // A loop stays at least a triangle.
            let parts = if position(first) == position(first + strip.len()) {
                strip.len().min(3 + usize::from(strip.len() % 4 == 0))
            } else {
                1
            };
            for part in 0..parts {
                let (kept, error) =
                    thin([part, part + 1].map(|end| first + strip.len() * end / parts), tolerance, |ends, column| {
                        let ([from, to], point) = (ends.map(position), position(column));
                        point.distance(
                            from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)),
                        )
                    });
                sides.extend(kept);
                worst = worst.max(error);
            }
        }
        (sides, worst)
    }
}

/// The most that a point of a ring can lie from the quads between two others.
fn stray([from, to]: [&Ring; 2], ring: &Ring, extent: Vec2) -> f32 {
    let share = ((ring.distance - from.distance) / (to.distance - from.distance)) as f32;
    let (start, end, own) = (from.axes(), to.axes(), ring.axes());
    let [origin, x, y] = [0, 1, 2].map(|axis| start[axis].lerp(end[axis], share).distance(own[axis]));
    // A twisted quad folds along its diagonal.
    let twist = (end[1] - start[1]).dot(own[2].normalize_or(Vec3A::ZERO)).abs();
    origin + x * extent.x + y * extent.y + 0.5 * twist * extent.max_element()
}

/// Joins some columns of one ring, which starts at `firsts[0]`, to some of a later one.
fn zip(triangles: &mut Vec<[u32; 3]>, firsts: [usize; 2], [back, front]: [Vec<usize>; 2]) {
    let (mut back, mut front) = (&back[..], &front[..]);
    while back.len() + front.len() > 2 {
        let advances_back = front.len() == 1 || (back.len() > 1 && back[0] + back[1] <= front[0] + front[1]);
        let next = if advances_back { firsts[0] + back[1] } else { firsts[1] + front[1] };
        triangles.push([firsts[0] + back[0], next, firsts[1] + front[0]].map(|index| index as u32));
        if advances_back { back = &back[1..] } else { front = &front[1..] }
    }
}
