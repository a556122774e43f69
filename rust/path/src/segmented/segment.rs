//! One segment, and its place in a segmented path.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use crate::curve::Continuity;
use crate::ends::End;
use crate::ids::Id;
use crate::interval::Interval;
use crate::limits::{Budget, Limits, check_steps};
use crate::measured::{Path, PathRules, margin};
use crate::points::ControlPoints;
use crate::problem::{Result, Warnings};

/// A path that is measured from a window of the control points. It never changes.
#[derive(Debug)]
pub struct SegmentGeometry {
    pub points: Arc<ControlPoints>,
    /// The points of the window at which it is cut from its neighbours, if it is laid out alone.
    pub pins: Option<[Option<usize>; 2]>,
    pub probed: Probed,
}

/// Where a bracket meets the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    pub distance: f64,
    pub position: Vec3,
    pub normal: Vec3,
}

/// A path, and what the world has said of it, if it was asked.
#[derive(Clone, Debug)]
pub struct Probed {
    pub path: Arc<Path>,
    /// By the numbers of the window's points.
    pub warnings: Warnings,
    pub footings: Vec<Footing>,
    /// The ground's heights, bit for bit.
    pub heights: Vec<u32>,
    /// How many questions that took.
    pub probes: usize,
}

impl Probed {
    pub fn new(path: Arc<Path>) -> Self {
        Self { path, warnings: Warnings::default(), footings: Vec::new(), heights: Vec::new(), probes: 0 }
    }
}

/// What passes over a whole segmented path need is kept beside the segment, so that they read memory in order.
#[derive(Clone, Debug)]
pub struct Segment {
    pub geometry: Arc<SegmentGeometry>,
    pub id: Id,
    /// The id of the segment that this one was before it met the world.
    pub source: Id,
    /// The spline's points that it was measured from. On a loop they run on past the ends.
    pub window: Range<isize>,
    /// The first of the spline's points that it owns.
    pub first_point: usize,
    /// Its distance from the start of the segmented path.
    pub start: f64,
    pub length: f64,
    /// Rings closer than this to its start would make slivers.
    pub margin: f64,
    pub spans: usize,
    /// The fewest rings that its mesh can have.
    pub steps: usize,
}

impl Segment {
    pub fn new(geometry: SegmentGeometry, window: Range<isize>) -> Self {
        let (path, id) = (&*geometry.probed.path, Id::unique());
        let own = &path.spans[path.span_at(path.cuts.range.start)..path.span_at(path.cuts.range.end)];
        let has_seams = path.cuts.seams != [false; 2];
        let first_own =
            path.anchors.partition_point(|&anchor| anchor < path.cuts.range.start && !path.cuts.owns(anchor));
        Self {
            id,
            source: id,
            first_point: (window.start + geometry.pins.and_then(|pins| pins[End::Start]).unwrap_or(first_own) as isize)
                as usize,
            window,
            start: 0.0,
            length: path.cuts.length(),
            margin: if has_seams { margin(path, path.cuts.range.start) } else { 0.0 },
            spans: path.spans.len(),
            // A path with no seams has checked its own.
            steps: if has_seams { own.iter().filter(|span| span.continuity == Continuity::Step).count() } else { 0 },
            geometry: Arc::new(geometry),
        }
    }

    pub fn path(&self) -> &Arc<Path> {
        &self.geometry.probed.path
    }

    /// The distances that it takes on the segmented path.
    #[inline]
    pub fn range(&self) -> Interval {
        Interval::new(self.start, self.start + self.length)
    }

    /// Too short for a mesh, so its neighbours meet each other.
    pub fn is_empty(&self) -> bool {
        self.length < self.margin
    }

    /// What is added to a distance on its path to give one on the segmented path.
    pub fn offset(&self) -> f64 {
        self.start - self.path().cuts.range.start
    }

    /// The same segment, after points were added or removed before it.
    pub fn shift(&mut self, by: isize) {
        self.window = self.window.start + by..self.window.end + by;
        self.first_point = self.first_point.wrapping_add_signed(by);
    }
}

/// Measures windows of one spline's points, and keeps their total within the limits.
pub(super) struct Measurer<'a> {
    pub points: &'a Arc<ControlPoints>,
    pub rules: &'a PathRules,
    pub limits: &'a Limits,
    /// The spans and steps so far.
    pub spent: [usize; 2],
}

impl Measurer<'_> {
    /// `first` is the spline's number for the window's first point.
    pub fn path(
        &self,
        window: &ControlPoints,
        first: isize,
        pins: Option<[Option<usize>; 2]>,
    ) -> Result<(Path, Warnings)> {
        let mut warnings = Warnings::default();
        match Path::measure(window, self.rules, pins, self.limits, &mut warnings) {
            Ok(path) => Ok((path, warnings)),
            Err(refusal) => {
                Err(refusal.renumbered(|point| Some(self.points.wrapped(first + point as isize))).unwrap_or(refusal))
            }
        }
    }

    pub fn segment(
        &self,
        window: Arc<ControlPoints>,
        first: isize,
        pins: Option<[Option<usize>; 2]>,
    ) -> Result<Segment> {
        let (path, warnings) = self.path(&window, first, pins)?;
        let range = first..first + window.positions.len() as isize;
        let probed = Probed { warnings, ..Probed::new(Arc::new(path)) };
        Ok(Segment::new(SegmentGeometry { points: window, pins, probed }, range))
    }

    pub fn spend<'a>(&mut self, segments: impl IntoIterator<Item = &'a Segment>) -> Result<()> {
        self.spent = segments
            .into_iter()
            .fold(self.spent, |[spans, steps], segment| [spans + segment.spans, steps + segment.steps]);
        Budget::new(*self.limits, self.rules.triangles_per_step).check(self.spent[1] as f64)?;
        check_steps(self.spent[0] as f64)
    }
}
