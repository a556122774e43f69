//! Wireframe previews for the editor.

use glam::{Vec2, Vec3};

use crate::layout::{Accuracy, Alignment, Ring, RingLayout};
use crate::limits::{Budget, Limits};
use crate::measured::Path;
use crate::problem::Result;
use crate::segmented::SegmentedPath;

/// The two ends of each line.
pub type Lines = Vec<[Vec3; 2]>;

/// A longer path is drawn more coarsely.
const MAX_STEPS: usize = 8000;
/// A path that needs more has no preview but its centre line.
const MAX_RINGS: usize = 200_000;

impl SegmentedPath {
    pub fn centre_lines(&self) -> Lines {
        self.paths().flat_map(|path| path.centre_lines(path.cuts.length() / self.length())).collect()
    }
}

impl Path {
    /// `fraction` is this segment's part of the spline's length, and so of `MAX_STEPS`.
    fn centre_lines(&self, fraction: f64) -> impl Iterator<Item = [Vec3; 2]> {
        let range = self.cuts.range;
        let spans = &self.spans[self.span_at(range.start)..=self.span_at(range.end)];
        let runs = spans.chunks(spans.len().div_ceil((fraction * MAX_STEPS as f64) as usize + 1));
        let ends = runs.map(|run| [&run[0], &run[run.len() - 1]]).filter(move |[first, _]| first.start < range.end);
        ends.map(move |[first, last]| {
            [first.position(first.fraction(range.start)), last.position(last.fraction(range.end))]
                .map(|end| end.as_vec3())
        })
    }

    /// The outline at each ring that a sweep would have, and a line along the path through each of its points.
    pub fn wireframe(&self, outline: &[Vec2], alignment: Alignment, accuracy: &Accuracy) -> Result<Lines> {
        let section_size = alignment.section_size(self, outline[0].length(), outline[0].distance(outline[1]));
        let layout = RingLayout::new(self, alignment, section_size, self.cuts.range, 1.0, accuracy);
        let rings = layout.rings(&layout.stations(
            self.cuts.range,
            accuracy,
            std::iter::empty(),
            &Budget::new(Limits { triangles: MAX_RINGS, ..Limits::default() }, 1),
        )?);
        let rings: Vec<&Ring> = rings.iter().step_by(rings.len().div_ceil(MAX_STEPS)).chain(rings.last()).collect();
        // An outline of two points has one side, not two.
        let sides = || outline.iter().zip(outline.iter().cycle().skip(1)).skip(usize::from(outline.len() == 2));
        let across = rings.iter().flat_map(|ring| sides().map(|(&from, &to)| [ring.position(from), ring.position(to)]));
        let along = rings
            .windows(2)
            .flat_map(|pair| outline.iter().map(|&point| [pair[0].position(point), pair[1].position(point)]));
        Ok(across.chain(along).map(|line| line.map(Vec3::from)).collect())
    }
}
