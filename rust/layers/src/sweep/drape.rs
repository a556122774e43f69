//! Drapes a section on the ground. Only a section that scales with the path's width is draped.

use glam::{Vec2, Vec3, Vec3A};
use splineworks_mesh::Lifts;
use splineworks_path::{Alignment, Attribute, HeightGrid, Path, Ring};

use super::CrossSection;

/// Slopes across the strip (x) and along it (y). Steeper ground may turn a triangle away from its normals.
const MAX_GENTLE_SLOPE: Vec2 = Vec2::new(0.7, 0.3);

pub(crate) struct Drape<'a> {
    path: &'a Path,
    next: Option<&'a Path>,
    alignment: Alignment,
}

/// The ground under a ring.
struct GroundUnder<'a> {
    heights: &'a HeightGrid,
    distance: f64,
    width: f32,
}

impl<'a> Drape<'a> {
    pub fn new(path: &'a Path, next: Option<&'a Path>, alignment: Alignment) -> Self {
        Self { path, next, alignment }
    }

    pub fn is_active(&self) -> bool {
        self.alignment.drawn_width.is_some()
            && [Some(self.path), self.next].iter().flatten().any(|path| path.heights.is_some())
    }

    #[inline]
    fn under(&self, ring: &Ring) -> Option<GroundUnder<'a>> {
        let (path, distance) = match self.next {
            Some(next) if ring.is(Ring::BORROWED) => (next, next.cuts.range.start),
            _ => (self.path, ring.distance),
        };
        self.alignment.drawn_width?;
        let heights = path.heights.as_ref()?;
        // Both ends of a loop must come out the same, bit for bit.
        let distance = path.wrap(distance);
        Some(GroundUnder { heights, distance, width: path.channels[Attribute::Width].at(distance).value })
    }

    /// The fraction of the width, from the middle, at which a point of the section lies.
    fn across(&self, point: Vec2, width: f32) -> f32 {
        let Alignment { offset, across, drawn_width, .. } = self.alignment;
        across + point.x / drawn_width.unwrap_or(width) + if offset.x == 0.0 { 0.0 } else { offset.x / width }
    }

    #[inline]
    pub fn position(&self, ring: &Ring, point: Vec2) -> Vec3A {
        match self.under(ring) {
            Some(GroundUnder { heights, distance, width }) => {
                ring.position(point) + heights.up * heights.lift(distance, self.across(point, width))
            }
            None => ring.position(point),
        }
    }

    /// The lift of each point on each ring. None if no ring is draped.
    pub fn lifts(&self, rings: &[Ring], points: &[Vec2]) -> Option<Lifts> {
        if !self.is_active() {
            return None;
        }
        let mut lifts = None;
        let mut first = 0;
        for run in rings.chunk_by(|ring, next| ring.is(Ring::BORROWED) == next.is(Ring::BORROWED)) {
            let grounds: Vec<GroundUnder> = run.iter().map_while(|ring| self.under(ring)).collect();
            if let Some(GroundUnder { heights, .. }) = grounds.first() {
                let lifts = lifts.get_or_insert_with(|| Lifts::new(heights.up, rings.len(), points.len()));
                self.lift_run(&grounds, points, first, lifts);
            }
            first += run.len();
        }
        lifts
    }

    /// Sets the lifts of the rings from `first_ring` on, which lie on one grid.
    fn lift_run(&self, grounds: &[GroundUnder], points: &[Vec2], first_ring: usize, lifts: &mut Lifts) {
        let distances: Vec<f64> = grounds.iter().map(|ground| ground.distance).collect();
        let profiles = grounds[0].heights.profiles(&distances);
        let mut first = 0;
        for alike in grounds.chunk_by(|ground, next| ground.width == next.width) {
            let width = alike[0].width;
            for (number, &point) in points.iter().enumerate() {
                let out = lifts.of_point_mut(number, first_ring + first);
                profiles.sample(first..first + alike.len(), self.across(point, width), width, out);
            }
            first += alike.len();
        }
    }
}

/// For each ring, whether the ground from there to the next is too rough to be left to the kernel.
pub(super) fn rough_rows(
    lifts: &Lifts,
    rings: &[Ring],
    &CrossSection { ref points, extent, .. }: &CrossSection,
) -> Vec<bool> {
    let least_advance = |[from, to]: &[Ring; 2]| {
        let step = |start: Vec3, end: Vec3| (end - start).dot(from.forward);
        step(from.origin, to.origin) - Vec2::new(step(from.x, to.x), step(from.y, to.y)).abs().dot(extent)
    };
    let advances: Vec<f32> = rings.array_windows().map(|row| MAX_GENTLE_SLOPE.y * least_advance(row)).collect();
    let scales: Vec<f32> = rings.iter().map(|ring| MAX_GENTLE_SLOPE.x * ring.x.length()).collect();
    let rows = advances.len();
    let mut are_rough = vec![false; rows];
    for point in 0..points.len() {
        let neighbour = (point + 1) % points.len();
        let [heights, across, along] = lifts.of_point(point as u32);
        let [beside, ..] = lifts.of_point(neighbour as u32);
        let [heights, across, along, beside] = [heights, across, along, beside].map(|field| &field[..=rows]);
        let gap = (points[point].x - points[neighbour].x).abs();
        let is_steep = |ring: usize| {
            (across[ring].abs() > MAX_GENTLE_SLOPE.x)
                | (along[ring].abs() > MAX_GENTLE_SLOPE.y)
                | ((beside[ring] - heights[ring]).abs() > scales[..=rows][ring] * gap)
        };
        for row in 0..rows {
            are_rough[row] |=
                is_steep(row) | is_steep(row + 1) | ((heights[row + 1] - heights[row]).abs() > advances[row]);
        }
    }
    are_rough
}
