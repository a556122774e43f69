//! Finds where a sweep would run backwards, and collapses it there instead.

use std::ops::Range;

use glam::{Mat4, Vec2, Vec3A};

use super::CrossSection;
use crate::kernels::{joined, quad};
use crate::layout::Ring;
use crate::mesh::face_normal;

/// The inside of a turn must advance by this share of the path's own advance.
const MIN_ADVANCE: f32 = 0.02;
/// With less than this share, its triangles may be slivers that face another way than their vertices.
const SOUND_ADVANCE: f32 = 0.25;
/// How far from a fold, in reaches of the section, its repair may move points.
const REPAIR_REACH: f32 = 5.0;

/// The runs of rings that need repair, each with sound rings at its ends where it can.
pub(super) fn troubled_runs(rings: &[Ring], shape: &CrossSection, reach: f32, has_mitres: bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let margin = f64::from(REPAIR_REACH * reach);
    for row in joined(rings) {
        let (from, to) = (&rings[row], &rings[row + 1]);
        if is_sound(from, to, shape) && (!has_mitres || texture_advances(from, to, shape)) {
            continue;
        }
        let first = rings[..row].partition_point(|ring| ring.distance < rings[row].distance - margin).saturating_sub(1);
        let beyond = rings.partition_point(|ring| ring.distance <= rings[row + 1].distance + margin);
        let end = (beyond + 1).min(rings.len());
        match runs.last_mut() {
            Some(run) if first < run.end => run.end = end,
            _ => runs.push(first..end),
        }
    }
    runs
}

/// Whether every point of the section surely moves forward, and not much further sideways.
#[inline(always)]
fn is_sound(from: &Ring, to: &Ring, shape: &CrossSection) -> bool {
    let ([origin, x, y], next) = (from.axes(), to.axes());
    let heading = Vec3A::from(from.forward) + Vec3A::from(to.forward);
    // With a vector in each element, their dot products take no more work than one.
    let rows = Mat4::from_cols(
        (next[0] - origin).extend(0.0),
        (next[1] - x).extend(0.0),
        (next[2] - y).extend(0.0),
        heading.extend(0.0),
    )
    .transpose();
    let [along, lag_x, lag_y, heading_squared] =
        (rows.x_axis * heading.x + rows.y_axis * heading.y + rows.z_axis * heading.z).to_array();
    let [step_squared, swing_x, swing_y, _] =
        (rows.x_axis * rows.x_axis + rows.y_axis * rows.y_axis + rows.z_axis * rows.z_axis).to_array();
    let (lag, advance) = (Vec2::new(lag_x, lag_y), along * (1.0 - SOUND_ADVANCE) - 2e-6 * origin.abs().max_element());
    let advances = lag.abs().dot(shape.extent) < advance
        || lag.length_squared() * shape.radius * shape.radius < advance * advance.abs();
    advances
        && Vec2::new(swing_x, swing_y).dot(shape.extent * shape.extent) < 4.0 * step_squared
        && along * along > 2.0 * step_squared
        && heading_squared > 3.2
        && (from.flags | to.flags) & Ring::PINCHED == 0
}

/// V follows a ring's lean, which on a curve into a mitre can run back while the mesh runs on.
fn texture_advances(from: &Ring, to: &Ring, shape: &CrossSection) -> bool {
    let lag = to.square_axes().1 - from.square_axes().1;
    lag.abs().dot(shape.extent).min(lag.length() * shape.radius)
        < (to.distance - from.distance) as f32 + to.lead - from.lead
}

/// The position of each of a shape's points on each of a run of rings.
pub(super) struct Grid {
    positions: Vec<Vec3A>,
    /// Entries that have collapsed together point to one of them.
    leaders: Vec<u32>,
    moved: Vec<bool>,
    /// The ends of a solid stay put, since caps and other pieces join there.
    pinned: Vec<bool>,
    points: usize,
    /// The first ring at which something collapsed.
    pub first_fold: Option<usize>,
}

impl Grid {
    pub fn new(rings: &[Ring], shape: &CrossSection, reach: f32, position: impl Fn(&Ring, Vec2) -> Vec3A) -> Self {
        let (points, position) = (shape.points.len(), &position);
        let positions: Vec<_> =
            rings.iter().flat_map(|ring| shape.points.iter().map(move |&point| position(ring, point))).collect();
        let count = positions.len();
        let mut grid = Self {
            positions,
            leaders: (0..count as u32).collect(),
            moved: vec![false; count],
            pinned: vec![false; count],
            points,
            first_fold: None,
        };
        let mut first = 0;
        for solid in rings.chunk_by(|_, next| !next.is(Ring::OPENS)) {
            (0..points).for_each(|point| grid.collapse_column(solid, first, point, reach));
            first += solid.len();
        }
        if grid.first_fold.is_some() {
            grid.collapse_flipped(rings, shape);
        }
        grid
    }

    pub fn at(&self, ring: usize, point: u32) -> Vec3A {
        self.positions[self.leader(ring * self.points + point as usize)]
    }

    fn leader(&self, mut entry: usize) -> usize {
        while self.leaders[entry] as usize != entry {
            entry = self.leaders[entry] as usize;
        }
        entry
    }

    /// Pools neighbouring rings until this point advances from each pool to the next. A pool sits
    /// where the edges that enter and leave it would meet, which keeps the legs their full width.
    fn collapse_column(&mut self, rings: &[Ring], first_ring: usize, point: usize, reach: f32) {
        let entry = |ring: usize| (first_ring + ring) * self.points + point;
        let (last_ring, forward) = (rings.len() - 1, |ring: usize| Vec3A::from(rings[ring].forward));
        let mut pools: Vec<(usize, usize, Vec3A)> = Vec::with_capacity(rings.len());
        for ring in 0..rings.len() {
            let mut pool = (ring, ring, self.positions[entry(ring)]);
            while let Some(&(first, last, before)) = pools.last() {
                let heading = forward(last) + forward(pool.0);
                let pace = (rings[pool.0].distance - rings[last].distance) as f32;
                let is_twin = rings[pool.0].is(Ring::DETACHED);
                let advances =
                    (pool.2 - before).dot(heading) > MIN_ADVANCE * pace.min(reach) + 2e-6 * before.abs().max_element();
                if (advances && !is_twin) || (first == 0 && ring == last_ring) {
                    break;
                }
                pools.pop();
                let ends = [first, ring].map(|ring| (self.positions[entry(ring)], forward(ring)));
                let place = match (first, ring) {
                    (0, _) => ends[0].0,
                    _ if ring == last_ring || ends[0].0 == ends[1].0 => ends[1].0,
                    _ => meeting_point(ends, REPAIR_REACH * reach),
                };
                pool = (first, ring, place);
            }
            pools.push(pool);
        }
        for (first, last, place) in pools {
            let leader = entry(first);
            let moved = (first..=last).any(|ring| self.positions[entry(ring)] != place);
            (first..=last).for_each(|ring| self.leaders[entry(ring)] = leader as u32);
            self.positions[leader] = place;
            self.moved[leader] = moved;
            self.pinned[leader] = first == 0 || last == last_ring;
            if moved {
                self.first_fold = Some(self.first_fold.unwrap_or(usize::MAX).min(first_ring + (first + last) / 2));
            }
        }
    }

    /// In a hairpin, neighbouring pools can still face a triangle the wrong way. Merging a pool
    /// with its nearest neighbour in that triangle removes it, and opens no hole.
    fn collapse_flipped(&mut self, rings: &[Ring], shape: &CrossSection) {
        const MAX_PASSES: usize = 16;
        for _ in 0..MAX_PASSES {
            let mut changed = false;
            for (section, row) in
                shape.surfaces.iter().flat_map(|surface| joined(rings).map(move |row| (&surface.section, row)))
            {
                for &column in &section.edges {
                    let [a, b] = [0, 1].map(|side| section.columns[(column + side) as usize]);
                    let side = b.position - a.position;
                    let outward = [row, row + 1].map(|ring| {
                        let [_, x, y] = rings[ring].axes();
                        Vec3A::from(rings[ring].forward).cross(x * side.x + y * side.y)
                    });
                    let entries = [(row, a), (row, b), (row + 1, a), (row + 1, b)]
                        .map(|(ring, column)| (ring * self.points) as u32 + column.point);
                    for triangle in [0, 1].into_iter().flat_map(|parity| quad(entries, parity)) {
                        changed |= self.collapse_if_flipped(triangle, outward[0] + outward[1]);
                    }
                }
            }
            if !changed {
                break;
            }
        }
    }

    fn collapse_if_flipped(&mut self, triangle: [u32; 3], outward: Vec3A) -> bool {
        let corners = triangle.map(|entry| self.leader(entry as usize));
        if !corners.iter().any(|&corner| self.moved[corner]) {
            return false;
        }
        let normal = Vec3A::from(face_normal(corners.map(|corner| self.positions[corner].into())));
        let sides = [[0, 1], [1, 2], [2, 0]].map(|side| side.map(|corner| corners[corner]));
        let length = |[a, b]: [usize; 2]| self.positions[a].distance_squared(self.positions[b]);
        let longest = sides.into_iter().map(length).fold(0.0, f32::max);
        let is_flipped = normal.dot(outward) < -0.5 * normal.length() * outward.length();
        if sides.into_iter().any(|side| length(side) == 0.0) || !(is_flipped || normal.length() < 1e-5 * longest) {
            return false;
        }
        let shortest = sides
            .into_iter()
            .filter(|&[a, b]| (self.moved[a] || self.moved[b]) && !(self.pinned[a] && self.pinned[b]))
            .min_by(|&a, &b| length(a).total_cmp(&length(b)));
        let Some([a, b]) = shortest else { return false };
        let (follower, leader) = if self.pinned[b] || (self.moved[a] && !self.pinned[a]) { (a, b) } else { (b, a) };
        self.moved[leader] = true;
        self.leaders[follower] = leader as u32;
        true
    }
}

/// Where two lines, each a point and a direction, come closest; or between the points if that is too far.
fn meeting_point([(from, entering), (to, leaving)]: [(Vec3A, Vec3A); 2], max_shift: f32) -> Vec3A {
    let (gap, cos) = (to - from, entering.dot(leaving));
    let shifts = Vec2::new(gap.dot(entering) - cos * gap.dot(leaving), cos * gap.dot(entering) - gap.dot(leaving))
        / (1.0 - cos * cos);
    let middle = 0.5 * (from + to);
    let meets = shifts.abs().cmplt(Vec2::splat(max_shift.min(4.0 * gap.length()))).all();
    if meets { middle + 0.5 * (entering * shifts.x + leaving * shifts.y) } else { middle }
}
