//! One segment, and its place in a segmented path.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use crate::curve::Continuity;
use crate::ends::End;
use crate::ids::Id;
use crate::interval::Interval;
use crate::limits::{Budget, Limits, check_steps};
use crate::measured::{Path, PathRules, Pins, margin};
use crate::points::ControlPoints;
use crate::problem::{Result, Warnings};

/// The path measured from a window of the control points. It is immutable, so copies of a `Segment` share it.
#[derive(Debug)]
pub struct SegmentGeometry {
    pub(super) points: Arc<ControlPoints>,
    /// None unless the segment is independent.
    pub(super) pins: Option<Pins>,
    pub probed: Probed,
}

/// Where a bracket meets the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    pub distance: f64,
    pub position: Vec3,
    pub normal: Vec3,
}

/// A path, with the results of any ray casts into the world that were made for it.
#[derive(Clone, Debug)]
pub struct Probed {
    pub path: Arc<Path>,
    /// Their points are indices into the segment's window.
    pub warnings: Warnings,
    pub footings: Vec<Footing>,
    /// The bits of the ground's heights, for exact comparison.
    pub heights: Vec<u32>,
    /// Its share of the limit on a whole spline's probes.
    pub(super) probes: usize,
}

impl Probed {
    pub fn new(path: Arc<Path>) -> Self {
        Self { path, warnings: Warnings::default(), footings: Vec::new(), heights: Vec::new(), probes: 0 }
    }
}

/// One of a spline's pieces. What a pass over all segments needs is copied out of the shared geometry, so that such a
/// pass reads memory in order.
#[derive(Clone, Debug)]
pub struct Segment {
    pub geometry: Arc<SegmentGeometry>,
    pub id: Id,
    /// The id of the unprobed segment that this one was made from, or else its own id.
    pub source: Id,
    /// The spline's points that the segment was measured from. On a loop they run on past the ends.
    pub window: Range<isize>,
    /// The first of the spline's points that the segment owns.
    pub first_point: usize,
    /// The distance along the segmented path at which the segment starts.
    pub start: f64,
    pub length: f64,
    /// Rings closer than this to the segment's start would make slivers.
    pub margin: f64,
    pub spans: usize,
    /// The fewest rings that the segment's mesh can have.
    pub steps: usize,
}

impl Segment {
    pub(super) fn new(geometry: SegmentGeometry, window: Range<isize>) -> Self {
        let path = &*geometry.probed.path;
        let id = Id::unique();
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
            // A path with no seams was checked against the budget as a whole.
            steps: if has_seams { own.iter().filter(|span| span.continuity() == Continuity::Step).count() } else { 0 },
            geometry: Arc::new(geometry),
        }
    }

    #[inline]
    pub fn path(&self) -> &Arc<Path> {
        &self.geometry.probed.path
    }

    /// The distances that the segment covers on the segmented path.
    #[inline]
    pub fn range(&self) -> Interval {
        Interval::new(self.start, self.start + self.length)
    }

    /// Too short for a mesh, so its neighbours meet each other.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length < self.margin
    }

    /// What is added to a distance on its path to give one on the segmented path.
    pub fn offset(&self) -> f64 {
        self.start - self.path().cuts.range.start
    }

    /// Renumbers the segment's points, after `by` points were added or removed before them.
    pub(super) fn shift(&mut self, by: isize) {
        self.window = self.window.start + by..self.window.end + by;
        self.first_point = self.first_point.wrapping_add_signed(by);
    }
}

/// Measures windows of one spline's points, and keeps their total within the limits.
pub(super) struct Measurer<'a> {
    pub points: &'a Arc<ControlPoints>,
    pub rules: &'a PathRules,
    pub limits: &'a Limits,
    /// The totals of the segments counted so far.
    spans: usize,
    steps: usize,
}

impl<'a> Measurer<'a> {
    pub fn new(points: &'a Arc<ControlPoints>, rules: &'a PathRules, limits: &'a Limits) -> Self {
        Self { points, rules, limits, spans: 0, steps: 0 }
    }

    /// `first` is the spline's index for the window's first point.
    pub fn path(&self, window: &ControlPoints, first: isize, pins: Option<Pins>) -> Result<(Path, Warnings)> {
        let mut warnings = Warnings::default();
        match Path::measure(window, self.rules, pins, self.limits, &mut warnings) {
            Ok(path) => Ok((path, warnings)),
            Err(refusal) => {
                Err(refusal.renumbered(|point| Some(self.points.wrapped(first + point as isize))).unwrap_or(refusal))
            }
        }
    }

    pub fn segment(&self, window: Arc<ControlPoints>, first: isize, pins: Option<Pins>) -> Result<Segment> {
        let (path, warnings) = self.path(&window, first, pins)?;
        let range = first..first + window.positions.len() as isize;
        let probed = Probed { warnings, ..Probed::new(Arc::new(path)) };
        Ok(Segment::new(SegmentGeometry { points: window, pins, probed }, range))
    }

    /// Counts segments towards the limits, and fails if the totals exceed them.
    pub fn spend<'s>(&mut self, segments: impl IntoIterator<Item = &'s Segment>) -> Result<()> {
        for segment in segments {
            self.spans += segment.spans;
            self.steps += segment.steps;
        }
        Budget::new(*self.limits, self.rules.triangles_per_step).check(self.steps as f64)?;
        check_steps(self.spans as f64)
    }
}
