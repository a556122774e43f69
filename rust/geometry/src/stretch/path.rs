//! A path, measured once and then queried by distance.

use glam::{Affine3A, DVec3, Vec3A};

use super::channel::{Channel, Sample};
use super::channels::Channels;
use super::frames;
use super::heights::HeightGrid;
use super::resume::Earlier;
use crate::curve::{Continuity, CurveKind, Span, Traced, rolled};
use crate::limits::Budget;
use crate::points::{Attribute, ControlPoints, precision};
use crate::problem::{Problem, Result, Warnings};

/// The cosine of 150 degrees. A mitre at a sharper kink would be a spike, so the mesh ends there and starts again.
pub(crate) const MITRE_LIMIT: f32 = -0.866_1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FrameMode {
    /// The side axis stays horizontal.
    #[default]
    Level,
    Transport,
    /// Each control point's own up, blended by distance.
    PointUp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PathRules {
    pub curve: CurveKind,
    pub frames: FrameMode,
    pub width: f32,
    pub auto_bank: f32,
}

/// A place on a path at which a mesh has a ring.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Station {
    pub distance: f64,
    pub span: u32,
}

/// A place on a path. Forward and up are unit vectors at right angles.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub position: DVec3,
    pub forward: Vec3A,
    pub up: Vec3A,
    /// Roll per metre, beyond parallel transport.
    pub(crate) twist: f32,
    pub(crate) size: Sample,
    pub(crate) width: Sample,
}

impl Frame {
    #[inline]
    pub fn right(&self) -> Vec3A {
        self.forward.cross(self.up)
    }

    /// -Z is forward, +Y up and +X right.
    pub fn transform(&self) -> Affine3A {
        Affine3A::from_cols(self.right(), self.up, -self.forward, self.position.as_vec3a())
    }

    pub fn width(&self) -> f32 {
        self.width.value
    }

    pub fn size(&self) -> f32 {
        self.size.value
    }
}

#[derive(Clone, Debug)]
pub struct Path {
    /// Never empty.
    pub(crate) spans: Vec<Span>,
    pub(crate) closed: bool,
    /// The distance of each control point. A loop starts after its first corner, which is then below zero.
    pub(crate) anchors: Vec<f64>,
    /// Where each straight section starts and ends, including those that corners have used up.
    pub(crate) straights: Vec<[f64; 2]>,
    pub(crate) channels: Channels,
    pub(crate) heights: Option<HeightGrid>,
    pub(super) reverses: bool,
    pub(super) unchanged: f64,
}

impl Path {
    pub(crate) fn measure(
        given: &ControlPoints,
        earlier: Option<Earlier>,
        rules: &PathRules,
        budget: &Budget,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let points = given.clean(&budget.limits, warnings)?;
        let earlier =
            earlier.filter(|_| rules.frames == FrameMode::Transport).and_then(|earlier| earlier.shared_with(&points));
        let earlier = earlier.map(|(path, shared)| {
            (Traced { spans: path.spans, anchors: path.anchors, straights: path.straights, reused: 0 }, shared)
        });
        let Traced { mut spans, mut anchors, straights, reused } =
            rules.curve.trace(&points, earlier, budget, warnings)?;
        if spans.len() < 1 + usize::from(points.closed) {
            return Err(Problem::new("The points are too close together to make a path."));
        }
        match rules.frames {
            FrameMode::Level => frames::level(&mut spans, points.closed),
            FrameMode::Transport if reused > 0 => frames::carry_on(&mut spans[reused - 1..]),
            FrameMode::Transport | FrameMode::PointUp => frames::transport(&mut spans, points.closed),
        }
        if points.len() < given.positions.len() {
            let first_copy = |point: usize| points.kept.partition_point(|&kept| kept as usize <= point) - 1;
            anchors = (0..given.positions.len()).map(|point| anchors[first_copy(point)]).collect();
        }
        let mut path = Self {
            spans,
            closed: points.closed,
            anchors,
            straights,
            channels: Channels::constant(rules),
            heights: None,
            reverses: false,
            unchanged: 0.0,
        };
        path.channels = Channels::new(&path, &points, rules, warnings);
        if reused > 0 && path.channels.is_unit() {
            path.unchanged = path.spans[reused - 1].end();
        }
        let reversals: Vec<usize> =
            (reused..path.spans.len()).filter(|&index| path.kink_cos(index) < MITRE_LIMIT).collect();
        path.reverses = !reversals.is_empty();
        for index in reversals {
            warnings.at(
                path.point_near(path.spans[index].start),
                "the path turns back on itself (a reversal of over 150 degrees), so the mesh ends here and starts again.",
            );
        }
        Ok(path)
    }

    #[inline]
    pub fn length(&self) -> f64 {
        self.spans[self.spans.len() - 1].end()
    }

    /// The distance up to which it is the same as the `Earlier` path that it was measured after.
    pub fn unchanged(&self) -> f64 {
        self.unchanged
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// The distance at which the path passes a control point.
    pub fn point_distance(&self, point: usize) -> Option<f64> {
        self.anchors.get(point).map(|&distance| self.wrap(distance))
    }

    /// Wraps on a loop and clamps otherwise. NaN is the start.
    pub fn wrap(&self, distance: f64) -> f64 {
        let length = self.length();
        let wrapped = if self.closed { distance.rem_euclid(length) } else { distance.clamp(0.0, length) };
        if wrapped.is_nan() { 0.0 } else { wrapped }
    }

    pub fn frame_at(&self, distance: f64) -> Frame {
        let distance = self.wrap(distance);
        let frame = self.frame(self.span_at(distance), distance);
        self.heights.as_ref().map_or(frame, |heights| heights.settled(frame, distance, 0.0, 0.0))
    }

    /// A point on the strip: `across` is 0 at the left edge and 1 at the right.
    pub fn point_across(&self, distance: f64, across: f32) -> Vec3A {
        let (distance, across) = (self.wrap(distance), if across.is_finite() { across - 0.5 } else { 0.0 });
        let frame = self.frame(self.span_at(distance), distance);
        let lift = self.heights.as_ref().map_or(Vec3A::ZERO, |heights| heights.up * heights.lift(distance, across));
        frame.position.as_vec3a() + frame.right() * (across * frame.width()) + lift
    }

    /// The span is given as well as the distance, since a kink has a frame on each side.
    #[inline(always)]
    pub(crate) fn frame(&self, span: usize, distance: f64) -> Frame {
        let (frame, roll) = (self.plain_frame(span, distance), self.channels.roll(distance));
        Frame {
            up: rolled(frame.up, frame.forward, roll.value),
            twist: frame.twist + roll.rate,
            size: self.channels[Attribute::Size].at(distance),
            width: self.channels[Attribute::Width].at(distance),
            ..frame
        }
    }

    /// The frame where the channels are plain.
    #[inline(always)]
    pub(crate) fn plain_frame(&self, span: usize, distance: f64) -> Frame {
        let span = &self.spans[span];
        let (position, forward, up) = span.pose(span.fraction(distance));
        let constant = |channel: &Channel| Sample { value: channel.max(), rate: 0.0 };
        Frame {
            position,
            forward,
            up,
            twist: if span.twist == 0.0 { 0.0 } else { span.twist / span.length as f32 },
            size: constant(&self.channels[Attribute::Size]),
            width: constant(&self.channels[Attribute::Width]),
        }
    }

    pub(crate) fn span_at(&self, distance: f64) -> usize {
        self.spans.partition_point(|span| span.start <= distance).saturating_sub(1)
    }

    #[inline]
    pub(crate) fn span_before(&self, span: usize) -> usize {
        span.checked_sub(1).unwrap_or(self.spans.len() - 1)
    }

    /// The cosine of the turn at the start of a span: 1 where there is no kink.
    #[inline]
    pub(crate) fn kink_cos(&self, span: usize) -> f32 {
        match &self.spans[span] {
            Span { continuity: Continuity::Kink, forward, .. } => {
                self.spans[self.span_before(span)].forward[1].dot(forward[0])
            }
            _ => 1.0,
        }
    }

    /// The control point to name in a message about this distance.
    pub(crate) fn point_near(&self, distance: f64) -> usize {
        let next = self.anchors.partition_point(|&anchor| anchor < distance);
        let (next, ahead) = match self.anchors.get(next) {
            Some(&anchor) => (next, anchor - distance),
            None if self.closed => (0, self.anchors[0] + self.length() - distance),
            None => return next - 1,
        };
        let previous = next.checked_sub(1).unwrap_or(self.anchors.len() - 1);
        if (distance - self.anchors[previous]).abs() < ahead { previous } else { next }
    }
}

/// Rings closer together than this would make slivers.
pub(crate) fn margin(path: &Path, distance: f64) -> f64 {
    let span = &path.spans[path.span_at(distance)];
    8.0 * precision(span.position(span.fraction(distance)))
}
