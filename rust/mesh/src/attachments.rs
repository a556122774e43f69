//! What meets a spline, or stands at its points. None of it moves the path.

use glam::{Affine3A, Vec3};
use splineworks_path::{End, Footing, Interval, Segment, SegmentedPath};

use crate::models::Template;

/// A place on a host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub position: Vec3,
    /// Which pipe of a bundle it is on.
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
    /// The same place in another space.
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
    /// Where its own start and end join others.
    pub hosts: [Option<Joint>; 2],
    pub footings: Vec<Footing>,
    /// The ranges of distance in which junctions take a road's place, in order. One that takes an end is infinite.
    pub openings: Vec<Interval>,
    /// Its traffic drives on the left.
    pub keeps_left: bool,
    /// The numbers of some layers of a style, each with a slide that takes the place of its own.
    pub slides: Vec<(usize, f64)>,
}

impl Attachments {
    /// Those that a segment's window holds, by its own numbers for their points.
    pub(crate) fn within(&self, spline_path: &SegmentedPath, segment: &Segment) -> Self {
        let count = spline_path.points.positions.len() as isize;
        let laps = if segment.path().cuts.is_independent && spline_path.is_closed() && !segment.path().closed {
            -2..=2
        } else {
            0..=0
        };
        let seams = segment.path().cuts.seams;
        let mut own = Self {
            hosts: End::BOTH.map(|end| self.hosts[end].filter(|_| !seams[end])),
            footings: segment.geometry.probed.footings.clone(),
            openings: spline_path.openings_on(segment, &self.openings),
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
        let Self { inlines, branches, hosts, footings, openings, keeps_left, slides: _ } = self;
        (inlines, branches, hosts, footings, openings, keeps_left)
            == (&other.inlines, &other.branches, &other.hosts, &other.footings, &other.openings, &other.keeps_left)
    }
}

/// The items at `count` points from `first` on, each with its point's number from there.
fn in_window<T>(list: &[T], point: fn(&T) -> usize, first: isize, count: usize) -> impl Iterator<Item = (usize, &T)> {
    let skipped = list.partition_point(|item| (point(item) as isize) < first);
    let numbered = list[skipped..].iter().map(move |item| ((point(item) as isize - first) as usize, item));
    numbered.take_while(move |(point, _)| *point < count)
}
