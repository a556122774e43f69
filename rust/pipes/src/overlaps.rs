//! Whether two pipes run into each other. Each is a row of capsules.

use glam::{Affine3A, Vec3A};
use splineworks_mesh::scale_of;
use splineworks_path::limits::Budget;
use splineworks_path::{Bounds, Bvh, Interval, Limits, RingLayout, SegmentedPath, Warnings};

use crate::Pipe;

/// What comes no further into a pipe than this fraction of its radius only rests against it.
const TOUCHING: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    pub ends: [Vec3A; 2],
    pub radius: f32,
}

impl Pipe {
    /// Capsules along each strand, outside the ranges that are `left_out`. None reaches past an open end.
    pub fn capsules(&self, spline_path: &SegmentedPath, left_out: &[Interval], transform: Affine3A) -> Vec<Capsule> {
        let Ok(tube) = self.tube(&mut Warnings::default()) else { return Vec::new() };
        let (accuracy, budget) = (self.accuracy(&tube), Budget::new(Limits::default(), 1));
        let inset = if spline_path.is_closed() { 0.0 } else { f64::from(tube.radius).min(0.49 * spline_path.length()) };
        let parts: Vec<Interval> = spline_path.range().grown(-inset).without(left_out).collect();
        let mut capsules = Vec::new();
        for segment in spline_path.segments.iter().filter(|segment| !segment.is_empty()) {
            let path = segment.path();
            let lay = self.lay(&tube, path);
            let ranges = parts.iter().map(|part| part.clamped_to(segment.range()).shifted(-segment.offset()));
            for range in ranges.filter(|range| range.length() > segment.margin) {
                for strand in 0..tube.strands.len() {
                    let (alignment, displacement) = tube.course(strand, &lay);
                    let size = alignment.section_size(path, tube.radius, 0.0);
                    let layout = RingLayout::new(path, alignment, size, range, 1.0, &accuracy);
                    let marks = displacement.iter().flat_map(|each| each.marks(range, &budget).unwrap_or_default());
                    let mut rings =
                        layout.rings(&layout.stations(range, &accuracy, marks, &budget).unwrap_or_default());
                    if let Some(displacement) = displacement {
                        rings.reshape(|ring| displacement.apply(ring));
                    }
                    capsules.extend(rings.array_windows().filter(|[from, to]| from.origin != to.origin).map(|pair| {
                        let size =
                            pair.map(|ring| ring.square_axes().0[0].length()).into_iter().fold(f32::MAX, f32::min);
                        Capsule {
                            ends: pair.map(|ring| transform.transform_point3a(ring.origin.into())),
                            radius: (1.0 - TOUCHING) * tube.radius * size * scale_of(transform),
                        }
                    }));
                }
            }
        }
        capsules.retain(|capsule| capsule.ends.iter().all(|end| end.is_finite()) && capsule.radius.is_normal());
        capsules
    }
}

impl Capsule {
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.ends[0], self.ends[1], self.radius)
    }

    /// By the closest points of two segments: each is clamped to its own in turn.
    fn touches(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|capsule| capsule.ends[1] - capsule.ends[0]);
        let between = other.ends[0] - self.ends[0];
        let normal = own.cross(theirs);
        let unclamped = between.cross(theirs).dot(normal) / normal.length_squared().max(f32::MIN_POSITIVE);
        let nearest = |offset: Vec3A, way: Vec3A| way * (offset.dot(way) / way.length_squared()).clamp(0.0, 1.0);
        let on_theirs = between + nearest(own * unclamped.clamp(0.0, 1.0) - between, theirs);
        on_theirs.distance(nearest(on_theirs, own)) < self.radius + other.radius
    }
}

pub fn overlap(own: &[Capsule], others: &[Capsule]) -> bool {
    if others.is_empty() {
        return false;
    }
    let index = Bvh::new(others.iter().map(Capsule::bounds));
    own.iter().any(|capsule| {
        let [from, to] = capsule.ends;
        let (reach, mut touches) = (f64::from(0.5 * from.distance(to) + capsule.radius), false);
        index.search(from.midpoint(to).as_dvec3(), reach, &mut |other| {
            touches |= capsule.touches(&others[other]);
            if touches { 0.0 } else { reach }
        });
        touches
    })
}
