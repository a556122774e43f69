//! Finds where a sweep would fold back on itself inside a tight turn, and collapses its vertices there instead.

use std::cell::Cell;
use std::ops::Range;

use glam::{Mat4, Vec2, Vec3A};
use splineworks_mesh::{Lifts, face_normal, joined, quad};
use splineworks_path::{Pool, REPAIR_REACH, Ring, pools};

use super::CrossSection;
use super::drape::rough_rows;
use super::screening::suspect_rows;

/// Where the inside of a turn advances by less than this fraction of what the path does, slivers may face backwards.
pub(super) const SOUND_ADVANCE: f32 = 0.25;
/// A fraction of a ring's greatest coordinate: how much of an advance may be only rounding.
pub(super) const ADVANCE_ROUNDING: f32 = 2e-6;
/// A triangle whose height is less than this fraction of its length is a sliver, and is collapsed.
const SLIVER: f32 = 1e-5;

/// The runs of rings that need repair, each with sound rings at its ends where it can.
pub(super) fn runs_to_repair(
    rings: &[Ring],
    lifts: Option<&Lifts>,
    shape: &CrossSection,
    reach: f32,
    is_askew: bool,
) -> Vec<Range<usize>> {
    let are_rough = lifts.map(|lifts| rough_rows(lifts, rings, shape)).unwrap_or_default();
    let mut runs: Vec<Range<usize>> = Vec::new();
    let margin = f64::from(REPAIR_REACH * reach);
    let mut suspects = suspect_rows(rings, shape, is_askew);
    if are_rough.contains(&true) {
        suspects.extend((0..are_rough.len()).filter(|&row| are_rough[row]));
        suspects.sort_unstable();
    }
    for row in suspects.into_iter().filter(|&row| !rings[row + 1].is(Ring::DETACHED)) {
        let from = &rings[row];
        let to = &rings[row + 1];
        if is_sound(from, to, shape)
            && (!is_askew || is_sound_askew(from, to, shape))
            && are_rough.get(row) != Some(&true)
        {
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
pub(super) fn is_sound(from: &Ring, to: &Ring, shape: &CrossSection) -> bool {
    let [origin, x, y] = from.axes();
    let next = to.axes();
    let heading = Vec3A::from(from.forward) + Vec3A::from(to.forward);
    // With a vector in each SIMD lane, four dot products take no more work than one.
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
    let lag = Vec2::new(lag_x, lag_y);
    let advance = along * (1.0 - SOUND_ADVANCE) - ADVANCE_ROUNDING * origin.abs().max_element();
    let advances = lag.abs().dot(shape.extent) < advance
        || lag.length_squared() * shape.radius * shape.radius < advance * advance.abs();
    advances
        && Vec2::new(swing_x, swing_y).dot(shape.extent * shape.extent) < 4.0 * step_squared
        && along * along > 2.0 * step_squared
        && heading_squared > 3.2
        && (from.flags | to.flags) & Ring::PINCHED == 0
}

/// The further test for rings that lean, or lie beside the path: whether V advances and no edge is turned over.
pub(super) fn is_sound_askew(from: &Ring, to: &Ring, shape: &CrossSection) -> bool {
    let [(from_axes, from_lean), (to_axes, to_lean)] = [from, to].map(Ring::square_axes);
    let worst = |lag: Vec2| lag.abs().dot(shape.extent).min(lag.length() * shape.radius);
    // V follows the lean, which on a curve into a mitre can run back while the mesh runs on.
    let texture_advance = (to.distance - from.distance) as f32 + to.lead - from.lead - worst(to_lean - from_lean);
    // An edge that leans far is turned over by a small step to the side.
    let keeps_facing = |(ring, axes, lean): (&Ring, [Vec3A; 2], Vec2)| {
        let forward = Vec3A::from(ring.forward);
        let steps = [0, 1, 2].map(|axis| to.axes()[axis] - from.axes()[axis]);
        let [origin, x, y] = steps.map(|step| step.reject_from_normalized(forward).length());
        let advance = steps[0].dot(forward) - worst(Vec2::new(steps[1].dot(forward), steps[2].dot(forward)));
        let slide = ring.flow[0].length() + worst(Vec2::new(ring.flow[1].length(), ring.flow[2].length()));
        let slope = (lean / Vec2::from(axes.map(Vec3A::length))).length() + slide * axes[0].length();
        advance.min(texture_advance) > 2.0 * slope * (origin + worst(Vec2::new(x, y)))
    };
    [(from, from_axes, from_lean), (to, to_axes, to_lean)].into_iter().all(keeps_facing)
}

/// The position of each of a section's points on each of a run of rings, with folds collapsed.
pub(super) struct Grid {
    positions: Vec<Vec3A>,
    /// A union-find forest: entries that have collapsed together have one root, which holds their position.
    parents: Vec<Cell<u32>>,
    moved: Vec<bool>,
    /// The ends of a solid stay put, since caps and other pieces join there.
    pinned: Vec<bool>,
    points: usize,
    /// The first ring at which something collapsed.
    pub first_fold: Option<usize>,
}

impl Grid {
    pub fn new(rings: &[Ring], shape: &CrossSection, reach: f32, position: impl Fn(usize, u32) -> Vec3A) -> Self {
        let points = shape.points.len();
        let position = &position;
        let positions: Vec<_> =
            (0..rings.len()).flat_map(|ring| (0..points as u32).map(move |point| position(ring, point))).collect();
        let count = positions.len();
        let mut grid = Self {
            positions,
            parents: (0..count as u32).map(Cell::new).collect(),
            moved: vec![false; count],
            pinned: vec![false; count],
            points,
            first_fold: None,
        };
        let mut first = 0;
        for solid in rings.chunk_by(|_, next| !next.is(Ring::OPENS)) {
            for point in 0..points {
                grid.collapse_column(solid, first, point, reach);
            }
            first += solid.len();
        }
        if grid.first_fold.is_some() {
            grid.collapse_flipped(rings, shape);
        }
        grid
    }

    pub fn at(&self, ring: usize, point: u32) -> Vec3A {
        self.position((ring * self.points) as u32 + point)
    }

    pub fn position(&self, entry: u32) -> Vec3A {
        self.positions[self.root(entry as usize)]
    }

    pub fn has_moved(&self, ring: usize) -> bool {
        (0..self.points).any(|point| self.moved[self.root(ring * self.points + point)])
    }

    /// The entries at the corners of each quad of a row, and the edge of the section that it sweeps.
    pub fn quads<'a>(&self, shape: &'a CrossSection, row: usize) -> impl Iterator<Item = ([u32; 4], Vec2)> + use<'a> {
        let points = self.points;
        shape.surfaces.iter().map(|surface| &surface.section).flat_map(move |section| {
            section.edges.iter().map(move |&column| {
                let [a, b] = [0, 1].map(|side| section.columns[(column + side) as usize]);
                let corners = [(row, a), (row, b), (row + 1, a), (row + 1, b)];
                (corners.map(|(ring, column)| (ring * points) as u32 + column.point), b.position - a.position)
            })
        })
    }

    /// Union-find with path halving, or a long run of collapses would be walked again for each entry.
    fn root(&self, mut entry: usize) -> usize {
        while self.parents[entry].get() as usize != entry {
            self.parents[entry].set(self.parents[self.parents[entry].get() as usize].get());
            entry = self.parents[entry].get() as usize;
        }
        entry
    }

    fn collapse_column(&mut self, rings: &[Ring], first_ring: usize, point: usize, reach: f32) {
        let entry = |ring: usize| (first_ring + ring) * self.points + point;
        for Pool { first, last, place } in pools(rings, reach, |ring| self.positions[entry(ring)]) {
            let root = entry(first);
            let moved = (first..=last).any(|ring| self.positions[entry(ring)] != place);
            for ring in first..=last {
                self.parents[entry(ring)].set(root as u32);
            }
            self.positions[root] = place;
            self.moved[root] = moved;
            self.pinned[root] = first == 0 || last + 1 == rings.len();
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
            for row in joined(rings) {
                for (entries, side) in self.quads(shape, row) {
                    let outward = [row, row + 1].map(|ring| {
                        let [_, x, y] = rings[ring].axes();
                        Vec3A::from(rings[ring].forward).cross(x * side.x + y * side.y)
                    });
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
        let corners = triangle.map(|entry| self.root(entry as usize));
        if !corners.iter().any(|&corner| self.moved[corner]) {
            return false;
        }
        let normal = Vec3A::from(face_normal(corners.map(|corner| self.positions[corner].into())));
        let sides = [[0, 1], [1, 2], [2, 0]].map(|side| side.map(|corner| corners[corner]));
        let length = |[a, b]: [usize; 2]| self.positions[a].distance_squared(self.positions[b]);
        let longest = sides.into_iter().map(length).fold(0.0, f32::max);
        let is_flipped = normal.dot(outward) < -0.5 * normal.length() * outward.length();
        if sides.into_iter().any(|side| length(side) == 0.0) || !(is_flipped || normal.length() < SLIVER * longest) {
            return false;
        }
        let shortest = sides
            .into_iter()
            .filter(|&[a, b]| (self.moved[a] || self.moved[b]) && !(self.pinned[a] && self.pinned[b]))
            .min_by(|&a, &b| length(a).total_cmp(&length(b)));
        let Some([a, b]) = shortest else { return false };
        let (child, root) = if self.pinned[b] || (self.moved[a] && !self.pinned[a]) { (a, b) } else { (b, a) };
        self.moved[root] = true;
        self.parents[child].set(root as u32);
        true
    }
}
