//! What joins a spline or stands at its points: branches, fittings and junctions. None of these moves the path.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use splineworks_path::{End, Footing, Interval, Segment, SegmentedPath};

use crate::content;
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

/// A pipe's cross-section as its fittings see it, in convex parts that run counter-clockwise. It reaches 1 from the origin.
#[derive(Clone, Debug, PartialEq)]
pub struct PipeSection {
    pub outside: Vec<Vec2>,
    /// Its bores, and the hollows in its sides.
    pub voids: Vec<Vec<Vec2>>,
    pub is_round: bool,
}

content!(PipeSection { outside, voids, is_round });

/// A pipe that leaves a control point, in its host's space.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub point: usize,
    /// How far along the host the joint is from that point. Only a tee's is not zero.
    pub beyond: f64,
    pub strand: usize,
    pub direction: Vec3,
    /// The section's y axis.
    pub up: Vec3,
    pub radius: f32,
    pub section: Arc<PipeSection>,
}

/// How a polygonal end is turned, so that what meets it can match corner to corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seam {
    /// From the middle towards a corner.
    pub corner: Vec3,
    /// In how many turns it looks the same.
    pub symmetry: usize,
}

/// Where a host's junction ends, and its branch takes over. Distances are from the joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mouth {
    pub distance: f32,
    /// How far the junction's own fittings reach.
    pub reach: f32,
    pub seam: Option<Seam>,
}

/// What one end of a pipe is fixed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Landing {
    Junction(Mouth),
    /// A host that it runs along, and so has no junction with.
    Alongside,
    Socket,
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
    ShutValve,
    Gauge,
    Own { template: Template, is_live: bool },
}

impl InlineModel {
    pub fn is_valve(&self) -> bool {
        matches!(self, Self::Valve | Self::ShutValve)
    }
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
    /// For this pipe's own start and end.
    pub landings: [Option<Landing>; 2],
    pub footings: Vec<Footing>,
    /// The ranges of distance in which junctions take a road's place, in order. One that takes an end is infinite.
    pub junction_gaps: Vec<Interval>,
    pub passing: Passing,
    /// Where layers would stand in other roads.
    pub clearings: Vec<Clearing>,
    /// Traffic drives on the left.
    pub keeps_left: bool,
    /// How far deformed models are moved along the path, in place of their layers' own settings.
    pub slides: Vec<Slide>,
}

/// Those of a road's junction gaps at which some of its layers neither turn the corner nor simply end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passing {
    /// Its median runs on, with all that stands in the middle.
    pub middle: Vec<Interval>,
    /// Its pavements run on, as past a driveway.
    pub sides: Vec<Interval>,
    /// Its pavements end square, as at a level crossing.
    pub stops: Vec<Interval>,
    /// Its roof runs on as the junction's.
    pub roofed: Vec<Interval>,
}

/// Where one copy of a layer would stand in a road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearing {
    /// The layer's index in its style.
    pub layer: usize,
    pub mirrored: bool,
    pub range: Interval,
    pub kind: ClearingKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClearingKind {
    /// The layer is left out.
    Gap,
    /// A gap that is narrow enough for any gate.
    Gateway,
    /// Piers step to its nearer end.
    Span,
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
            landings: End::BOTH.map(|end| if seams[end] { None } else { self.landings[end] }),
            footings: segment.geometry.probed.footings.clone(),
            junction_gaps: spline_path.gaps_on(segment, &self.junction_gaps),
            passing: Passing {
                middle: spline_path.gaps_on(segment, &self.passing.middle),
                sides: spline_path.gaps_on(segment, &self.passing.sides),
                stops: spline_path.gaps_on(segment, &self.passing.stops),
                roofed: spline_path.gaps_on(segment, &self.passing.roofed),
            },
            clearings: (self.clearings.iter())
                .flat_map(|&all| {
                    spline_path.gaps_on(segment, &[all.range]).into_iter().map(move |range| Clearing { range, ..all })
                })
                .collect(),
            keeps_left: self.keeps_left,
            slides: self.slides.clone(),
            ..Self::default()
        };
        for first in laps.map(|lap| segment.window.start + lap * count) {
            let inlines = in_window(&self.inlines, |inline| inline.point, first, segment.window.len());
            own.inlines.extend(inlines.map(|(point, inline)| Inline { point, ..inline.clone() }));
            let branches = in_window(&self.branches, |branch| branch.point, first, segment.window.len());
            own.branches.extend(branches.map(|(point, branch)| Branch { point, ..branch.clone() }));
        }
        own
    }

    pub(crate) fn is_same_but_for_slides(&self, other: &Self) -> bool {
        let Self { inlines, branches, landings, footings, junction_gaps, passing, clearings, keeps_left, slides: _ } =
            self;
        (inlines, branches, landings, footings) == (&other.inlines, &other.branches, &other.landings, &other.footings)
            && *passing == other.passing
            && (junction_gaps, clearings, keeps_left) == (&other.junction_gaps, &other.clearings, &other.keeps_left)
    }
}

/// The items of a sorted list that are at the `count` points from `first` on, each with its point's offset from there.
fn in_window<T>(list: &[T], point: fn(&T) -> usize, first: isize, count: usize) -> impl Iterator<Item = (usize, &T)> {
    let skipped = list.partition_point(|item| (point(item) as isize) < first);
    let numbered = list[skipped..].iter().map(move |item| ((point(item) as isize - first) as usize, item));
    numbered.take_while(move |(point, _)| *point < count)
}
