//! What joins a spline or stands at its points: branches, fittings and junctions. None of these moves the path.

use glam::{Affine3A, Vec3};
use splineworks_path::{End, Footing, Interval, Segment, SegmentedPath};

use crate::models::Template;

/// The place on a host pipe at which another pipe joins it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub position: Vec3,
    /// The index of the host's pipe, where the host is a bundle.
    pub strand: usize,
    pub radius: f32,
    /// The directions in which the host leaves it, backward and forward. An end has only one.
    pub ways: [Option<Vec3>; 2],
}

/// A pipe that leaves a control point, in its host's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub point: usize,
    pub strand: usize,
    pub direction: Vec3,
    pub radius: f32,
}

impl Joint {
    /// This joint in the space that `transform` maps to.
    #[must_use]
    pub fn transformed(self, transform: Affine3A) -> Self {
        let ways = self.ways.map(|way| transform.transform_vector3(way?).try_normalize());
        Self {
            position: transform.transform_point3(self.position),
            radius: self.radius * scale_of(transform),
            ways,
            ..self
        }
    }
}

/// The uniform scale that changes volumes as much as `transform` does.
pub fn scale_of(transform: Affine3A) -> f32 {
    transform.matrix3.determinant().abs().cbrt()
}

#[derive(Clone, Debug, PartialEq)]
pub enum InlineModel {
    Valve,
    Gauge,
    Own { template: Template, is_live: bool },
}

/// A fitting at a control point, whose +Y and +Z are `up` and `back`.
#[derive(Clone, Debug, PartialEq)]
pub struct Inline {
    pub point: usize,
    pub model: InlineModel,
    pub up: Vec3,
    pub back: Vec3,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attachments {
    /// In order of their points.
    pub inlines: Vec<Inline>,
    /// The pipes that join this one, in order of their points.
    pub branches: Vec<Branch>,
    /// Where this pipe's own start and end join other pipes.
    pub hosts: [Option<Joint>; 2],
    pub footings: Vec<Footing>,
    /// The ranges of distance in which junctions take a road's place, in order. One that takes an end is infinite.
    pub junction_gaps: Vec<Interval>,
    /// Traffic drives on the left.
    pub keeps_left: bool,
    /// How far deformed models are moved along the path, in place of their layers' own settings.
    pub slides: Vec<Slide>,
}

/// How far a deformed model is moved along its path, in place of its layer's own setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slide {
    /// The layer's index in its style.
    pub layer: usize,
    /// Of the path's length.
    pub fraction: f64,
}

impl Attachments {
    pub fn slide_of(&self, layer: usize) -> Option<Slide> {
        self.slides.iter().find(|slide| slide.layer == layer).copied()
    }

    /// The attachments in a segment's window of points, with their points numbered from the window's start.
    pub(crate) fn within(&self, spline_path: &SegmentedPath, segment: &Segment) -> Self {
        let count = spline_path.points.positions.len() as isize;
        let laps = if segment.path().cuts.is_independent && spline_path.is_closed() && !segment.path().closed {
            -2..=2
        } else {
            0..=0
        };
        let seams = segment.path().cuts.seams;
        let mut own = Self {
            hosts: End::BOTH.map(|end| if seams[end] { None } else { self.hosts[end] }),
            footings: segment.geometry.probed.footings.clone(),
            junction_gaps: spline_path.gaps_on(segment, &self.junction_gaps),
            keeps_left: self.keeps_left,
            slides: self.slides.clone(),
            ..Self::default()
        };
        for first in laps.map(|lap| segment.window.start + lap * count) {
            let inlines = in_window(&self.inlines, |inline| inline.point, first, segment.window.len());
            own.inlines.extend(inlines.map(|(point, inline)| Inline { point, ..inline.clone() }));
            let branches = in_window(&self.branches, |branch| branch.point, first, segment.window.len());
            own.branches.extend(branches.map(|(point, branch)| Branch { point, ..*branch }));
        }
        own
    }

    pub(crate) fn is_same_but_for_slides(&self, other: &Self) -> bool {
        let Self { inlines, branches, hosts, footings, junction_gaps, keeps_left, slides: _ } = self;
        (inlines, branches, hosts, footings, junction_gaps, keeps_left)
            == (&other.inlines, &other.branches, &other.hosts, &other.footings, &other.junction_gaps, &other.keeps_left)
    }
}

/// The items of a sorted list that are at the `count` points from `first` on, each with its point's offset from there.
fn in_window<T>(list: &[T], point: fn(&T) -> usize, first: isize, count: usize) -> impl Iterator<Item = (usize, &T)> {
    let skipped = list.partition_point(|item| (point(item) as isize) < first);
    let numbered = list[skipped..].iter().map(move |item| ((point(item) as isize - first) as usize, item));
    numbered.take_while(move |(point, _)| *point < count)
}
