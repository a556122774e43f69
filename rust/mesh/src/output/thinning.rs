//! Simplifies a band by skipping rings and columns (Douglas-Peucker), for collision and for levels of detail.

use glam::{FloatExt, Vec3A};
use splineworks_path::{Ring, thin};

use crate::kernels::Band;
use crate::simplify::Lod;

/// A floor under a section's scale, so that dividing a tolerance by it stays finite.
const MIN_SCALE: f32 = 1e-6;

impl Band {
    /// Fewer triangles over the band's own vertices. The rings at the ends of each run stay whole, so no crack opens.
    pub(crate) fn thinned(&self, tolerance: f32) -> Lod {
        let rings = self.rings();
        let stride = self.section.columns.len();
        let scale = rings.iter().map(|ring| ring.x.length().max(ring.y.length())).fold(MIN_SCALE, f32::max);
        let (sides, side_error) = self.kept_sides(0.5 * tolerance / scale);
        let spare = 0.5 * tolerance - side_error * scale;
        let mut lod = Lod::default();
        let mut first = 0;
        for run in rings.chunk_by(|_, next| !next.is(Ring::DETACHED)) {
            let ends = [first, first + run.len() - 1];
            // Rings get half the tolerance whatever the sides need, so that all of a shape's surfaces keep the same ones.
            let (rows, ring_error) = thin(ends, 0.5 * tolerance, |row, ring| self.ring_error(row, ring));
            let mut back: Vec<Vec<usize>> = sides.iter().map(|&[left, right]| (left..=right).collect()).collect();
            let mut front = Vec::new();
            for (index, &row) in rows.iter().enumerate() {
                let next = rows.get(index + 1).map(|next| next[1]);
                let twist = [Some(row[0]), next]
                    .into_iter()
                    .flatten()
                    .map(|other| twist([&rings[row[1]], &rings[other]]))
                    .fold(0.0, f32::max);
                for (&side @ [left, right], back) in sides.iter().zip(&mut back) {
                    front.clear();
                    if let Some(next) = next
                        && right > left + 1
                    {
                        let error = self.keep_columns([row[0], row[1], next], twist, side, spare, &mut front);
                        lod.error = lod.error.max(ring_error + error);
                    } else {
                        front.extend(left..=right);
                    }
                    stitch(&mut lod.triangles, row.map(|ring| ring * stride), [back, &front]);
                    std::mem::swap(back, &mut front);
                }
            }
            (lod.error, first) = (lod.error.max(ring_error), first + run.len());
        }
        Lod { error: lod.error + side_error * scale, ..lod }
    }

    /// An estimate of how far a point of `ring` can lie from the quads that join the two rings of `row`.
    fn ring_error(&self, row: [usize; 2], ring: usize) -> f32 {
        let [from, to] = row.map(|end| &self.rings()[end]);
        let own = &self.rings()[ring];
        let extent = self.section.extent;
        let fraction = ((own.distance - from.distance) / (to.distance - from.distance)) as f32;
        let start = from.axes();
        let end = to.axes();
        let own = own.axes();
        let [origin, x, y] = [0, 1, 2].map(|axis| start[axis].lerp(end[axis], fraction).distance(own[axis]));
        let columns = 0..if self.lifts.is_some() { self.section.columns.len() } else { 0 };
        let bump = |column| {
            (self.lift(row[0], column).lerp(self.lift(row[1], column), fraction) - self.lift(ring, column)).abs()
        };
        let warp = self.section.morph.as_ref().map_or(0.0, |morph| {
            morph.warp
                * (morph.weight(to.distance) - morph.weight(from.distance))
                * own[1].length().max(own[2].length())
        });
        origin
            + warp
            + x * extent.x
            + y * extent.y
            + 0.5 * twist([from, to]) * extent.max_element()
            + columns.map(bump).fold(0.0, f32::max)
    }

    /// Adds to `kept` the columns of a flat side that the middle one of three rings needs. Returns the error of
    /// skipping the rest, which comes from the ground's bumps and from the fold of the wider quads.
    fn keep_columns(
        &self,
        [before, ring, after]: [usize; 3],
        twist: f32,
        side: [usize; 2],
        tolerance: f32,
        kept: &mut Vec<usize>,
    ) -> f32 {
        let gap =
            |from: usize, to: usize| self.section.columns[from].position.distance(self.section.columns[to].position);
        let fold = 0.25 * twist * gap(side[0], side[1]);
        if self.lifts.is_none() && fold <= tolerance {
            kept.extend(side);
            return fold;
        }
        let (parts, error) = thin(side, tolerance, |[left, right], column| {
            let fraction = (gap(left, column) / gap(left, right)).min(1.0);
            let tilt = |ring| self.lift(ring, right) - self.lift(ring, left);
            let wring = (tilt(before) - tilt(ring)).abs().max((tilt(after) - tilt(ring)).abs());
            let bump = self.lift(ring, left) + tilt(ring) * fraction - self.lift(ring, column);
            bump.abs() + (twist * gap(left, right) + wring) * fraction * (1.0 - fraction)
        });
        kept.extend([side[0]].into_iter().chain(parts.iter().map(|part| part[1])));
        error
    }

    /// The first and last column of each side of the simplified section, and the greatest error of any.
    fn kept_sides(&self, tolerance: f32) -> (Vec<[usize; 2]>, f32) {
        let position = |column: usize| self.section.columns[column].position;
        if self.section.morph.is_some() {
            // A column that adds nothing to one shape is a corner of the other.
            return (self.section.edges.iter().map(|&edge| [edge as usize, edge as usize + 1]).collect(), 0.0);
        }
        let mut sides = Vec::new();
        let mut worst = 0.0f32;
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
                        let [from, to] = ends.map(position);
                        let point = position(column);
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

/// How far a unit of the section's x rises from one ring to the other. A twisted quad folds along its diagonal.
#[inline]
fn twist([from, to]: [&Ring; 2]) -> f32 {
    let rise = Vec3A::from(to.x - from.x);
    let up = Vec3A::from(from.y + to.y);
    rise.dot(up.normalize_or_zero()).abs()
}

/// Triangulates between the kept columns of two rings, whose first vertices are `firsts`.
fn stitch(triangles: &mut Vec<[u32; 3]>, firsts: [usize; 2], [mut back, mut front]: [&[usize]; 2]) {
    while back.len() + front.len() > 2 {
        let advances_back = front.len() == 1 || (back.len() > 1 && back[0] + back[1] <= front[0] + front[1]);
        let next = if advances_back { firsts[0] + back[1] } else { firsts[1] + front[1] };
        triangles.push([firsts[0] + back[0], next, firsts[1] + front[0]].map(|index| index as u32));
        if advances_back { back = &back[1..] } else { front = &front[1..] }
    }
}
