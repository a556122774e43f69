//! Finding the place on a stretch of road that is nearest to a point on the map.

use glam::DVec2;
use splineworks_path::{Bounds, Bvh};

use super::{BOX_MARGIN, RoadSection};
use crate::flat;

/// The middle of a stretch of deck, ready to be searched from many points.
pub struct DeckLine {
    sections: Vec<RoadSection>,
    /// Over the steps from each cross-section to the next.
    index: Bvh,
}

impl DeckLine {
    /// There must be two sections or more.
    pub(crate) fn new(sections: Vec<RoadSection>) -> Self {
        let boxes = sections.array_windows().map(|step: &[RoadSection; 2]| {
            let [from, to] = step.map(|section| section.centre().extend(0.0).as_vec3a());
            Bounds::around(from, to, BOX_MARGIN)
        });
        Self { index: Bvh::new(boxes), sections }
    }

    /// Of places that are as near as each other, it gives the first.
    pub fn nearest(&self, point: DVec2) -> RoadSection {
        let step_at = |step: usize| [self.sections[step], self.sections[step + 1]];
        let (mut least_squared_gap, mut nearest_step) = (f64::INFINITY, 0);
        self.index.search(point.extend(0.0), f64::INFINITY, &mut |step| {
            let line = step_at(step).map(|section| section.centre());
            let squared_gap = flat::nearest(point, line).distance_squared(point);
            if (squared_gap, step) < (least_squared_gap, nearest_step) {
                (least_squared_gap, nearest_step) = (squared_gap, step);
            }
            least_squared_gap.sqrt()
        });
        nearest_on(&step_at(nearest_step), point)
    }
}

/// The place on a step's centre line that is nearest to a point.
pub(crate) fn nearest_on([from, to]: &[RoadSection; 2], point: DVec2) -> RoadSection {
    from.towards(to, flat::fraction_nearest(point, [from.centre(), to.centre()]))
}
