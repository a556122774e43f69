//! A path, measured once and then queried by distance.

use std::sync::{Arc, OnceLock};

use fearless_simd::Simd;
use glam::{Affine3A, DVec3, Vec3, Vec3A, Vec4};

use super::channel::Sample;
use super::channels::Channels;
use super::cuts::{Cuts, Pins};
use super::heights::HeightGrid;
use super::lanes::LaneWidths;
use super::levelled::Levelled;
use super::{frames, square_frames};
use crate::bvh::Bvh;
use crate::curve::{Continuity, Corners, CurveKind, Span, SpanBlock, Traced, rolled};
use crate::ends::End;
use crate::interval::Interval;
use crate::limits::{Budget, Limits};
use crate::points::{Attribute, ControlPoints, precision};
use crate::problem::{Problem, Result, Warnings};
use crate::random::mix;
use crate::wide::LANES;

/// The cosine of 20 degrees: a sharper kink is a corner, where tiles meet and models are mitred.
pub const CORNER_COS: f32 = 0.94;
/// The cosine of 150 degrees. A mitre at a sharper kink would be a spike, so the mesh ends there and starts again.
pub const MITRE_LIMIT: f32 = -0.866_1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FrameMode {
    /// The side axis stays horizontal.
    #[default]
    Level,
    /// Rotation-minimising frames, which never twist about the path.
    Transport,
    /// Each control point's own up, blended by distance.
    PointUp,
    /// Level, or rolled from level by whole quarter turns, whichever twists the risers least.
    Square,
}

/// How a recipe wants its control points measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathRules {
    pub curve: CurveKind,
    pub frames: FrameMode,
    pub width: f32,
    pub lanes: LaneWidths,
    /// The mesh is the same however it is rolled.
    pub is_round: bool,
    pub auto_bank: f32,
    /// The fewest triangles that each step along the path will make.
    pub triangles_per_step: usize,
    /// How far past a cut the recipe looks.
    pub reach: f64,
    /// The mesh at one place can depend on points far ahead of it, as tiles fitted to the whole length do.
    pub looks_ahead: bool,
    /// The mesh makes sense only as a whole, so it cannot have independent chunks.
    pub is_indivisible: bool,
}

/// Places on the ground, in a square lattice that covers a loop.
#[derive(Debug)]
pub struct InnerGround {
    pub places: Vec<Vec3>,
    pub spacing: f32,
}

/// A distance along a path at which a mesh has a ring of vertices.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    pub distance: f64,
    pub span: u32,
}

/// A position and orientation on a path. Forward and up are unit vectors at right angles.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub position: DVec3,
    pub forward: Vec3A,
    pub up: Vec3A,
    /// Roll per metre, beyond parallel transport.
    pub(crate) twist: f32,
    pub(crate) size: Sample,
    pub(crate) width: Sample,
    /// How far to the right of the path the middle of the strip is.
    pub(crate) shift: Sample,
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

    pub fn shift(&self) -> f32 {
        self.shift.value
    }

    pub fn size(&self) -> f32 {
        self.size.value
    }
}

/// The worst of a path's kinks, so that a path with only slight ones need not be searched for others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Kinks {
    pub least_cos: f32,
    pub greatest_roll: f32,
}

impl Kinks {
    pub(super) fn of(spans: &[Span]) -> Self {
        let mut kinks = Self { least_cos: 1.0, greatest_roll: 0.0 };
        let mut arriving = spans[spans.len() - 1].forward(End::End);
        for span in spans {
            if span.continuity() == Continuity::Kink {
                let cos = arriving.dot(span.forward(End::Start));
                if cos < kinks.least_cos {
                    kinks.least_cos = cos;
                }
                if span.kink_roll.abs() > kinks.greatest_roll {
                    kinks.greatest_roll = span.kink_roll.abs();
                }
            }
            arriving = span.forward(End::End);
        }
        kinks
    }
}

#[derive(Clone, Debug)]
pub struct Path {
    /// Never empty.
    pub spans: Vec<Span>,
    pub(crate) kinks: Kinks,
    pub closed: bool,
    /// The distance of each control point. A loop starts after its first corner, which is then below zero.
    pub anchors: Vec<f64>,
    /// The layers that each control point hides. Empty if none hides any.
    pub(crate) hidden: Vec<u32>,
    /// The colour of each control point. Empty if all are white.
    pub colors: Vec<Vec4>,
    /// Where each straight section starts and ends, including those that corners have used up.
    pub straights: Vec<Interval>,
    pub channels: Channels,
    /// The direction that upright sections keep: the world's up on terrain, and otherwise the node's.
    pub vertical: Vec3A,
    pub heights: Option<HeightGrid>,
    /// The height of the ground beneath the path, for piers. NaN where there is none.
    pub floor: Option<HeightGrid>,
    /// The ground inside a draped loop, for an area.
    pub inner_ground: Option<Arc<InnerGround>>,
    pub cuts: Cuts,
    /// The way that cables hang.
    pub gravity: Vec3A,
    /// Set if the mesh is the same however it is rolled, so that riders need not roll with the frames.
    pub(super) levelled: Option<Levelled>,
    /// Made by the first search.
    pub(super) index: OnceLock<Bvh>,
}

impl Path {
    /// With `pins`, the path is laid out alone, and has a seam at each of those points.
    pub fn measure(
        given: &ControlPoints,
        rules: &PathRules,
        pins: Option<Pins>,
        limits: &Limits,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let points = given.clean(limits, warnings)?;
        let is_independent = pins.is_some();
        let pins = pins.unwrap_or_default();
        let curve = match rules.curve {
            CurveKind::Legs(corners) => CurveKind::Legs(Corners { is_rolled: is_independent, ..corners }),
            curve => curve,
        };
        let Traced { mut spans, mut anchors, straights } =
            curve.trace(&points, &Budget::new(*limits, rules.triangles_per_step), warnings)?;
        if spans.len() < 1 + usize::from(points.closed) {
            return Err(Problem::new("The points are too close together to make a path."));
        }
        let kinks = match rules.frames {
            FrameMode::Level => frames::level(&mut spans, points.closed, given.start_up),
            FrameMode::Square => {
                let kinks = frames::level(&mut spans, points.closed, given.start_up);
                square_frames::untwist_risers(&mut spans, points.closed);
                kinks
            }
            FrameMode::Transport | FrameMode::PointUp => {
                frames::transport(&mut spans, points.closed, given.start_up);
                Kinks::of(&spans)
            }
        };
        if points.len() < given.positions.len() {
            // A point that was dropped as a repeat takes the distance of the point that it repeats.
            let first_copy = |point: usize| points.kept.partition_point(|&kept| kept as usize <= point) - 1;
            let lap = anchors[0] + spans[spans.len() - 1].end();
            let anchor =
                |point| if points.closed && point >= points.lap_end { lap } else { anchors[first_copy(point)] };
            anchors = (0..given.positions.len()).map(anchor).collect();
        }
        let whole = Interval::new(0.0, spans[spans.len() - 1].end());
        let cuts = Cuts {
            range: Interval::from_fn(|end| pins[end].map_or(whole.at(end), |pin| anchors[pin])),
            seams: pins.map(|pin| pin.is_some()),
            is_independent,
            texture_start: 0.0,
            seed: pins[End::Start]
                .map_or(0, |pin| mix(given.positions[pin].to_array().map(|axis| axis.to_bits().into()))),
        };
        let mut path = Self {
            kinks,
            spans,
            closed: points.closed,
            anchors,
            hidden: given.hidden.clone(),
            colors: if given.colors.iter().all(|&color| color == Vec4::ONE) {
                Vec::new()
            } else {
                given.colors.clone()
            },
            straights,
            channels: Channels::constant(rules),
            vertical: Vec3A::Y,
            heights: None,
            floor: None,
            inner_ground: None,
            cuts,
            gravity: Vec3A::from(given.gravity).normalize_or(Vec3A::NEG_Y),
            levelled: rules.is_round.then(|| Levelled::new(given.start_up)),
            index: OnceLock::new(),
        };
        frames::pin(&mut path);
        path.channels = Channels::new(&path, &points, rules, warnings);
        for span in path.kinks_sharper_than(MITRE_LIMIT) {
            warnings.at(
                path.point_near(path.spans[span].start),
                "the path turns back on itself (a reversal of over 150 degrees), so the mesh ends here and starts again.",
            );
        }
        Ok(path)
    }

    #[inline]
    pub fn length(&self) -> f64 {
        self.spans[self.spans.len() - 1].end()
    }

    /// Every distance on the path, including those past its cuts.
    #[inline]
    pub fn range(&self) -> Interval {
        Interval::new(0.0, self.length())
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// The distance at which the path passes a control point.
    pub fn point_distance(&self, point: usize) -> Option<f64> {
        self.anchors.get(point).map(|&distance| self.wrap(distance))
    }

    #[inline]
    pub fn wrap(&self, distance: f64) -> f64 {
        wrap(distance, self.length(), self.closed)
    }

    pub fn frame_at(&self, distance: f64) -> Frame {
        let distance = self.wrap(distance);
        let frame = self.frame(self.span_at(distance), distance);
        self.heights.as_ref().map_or(frame, |heights| heights.settled(frame, distance, 0.0, 0.0))
    }

    #[inline]
    pub(crate) fn position_at(&self, distance: f64) -> DVec3 {
        if self.heights.is_some() {
            return self.frame_at(distance).position;
        }
        let span = &self.spans[self.span_at(distance)];
        span.position(span.fraction(distance))
    }

    /// One over the radius of the bend. A sharp corner has no length, and so does not count.
    pub fn curvature_at(&self, distance: f64) -> f32 {
        let distance = self.wrap(distance);
        let span = &self.spans[self.span_at(distance)];
        span.bend(span.fraction(distance))
    }

    /// The span is given as well as the distance, since a kink has a frame on each side.
    #[inline(always)]
    pub fn frame(&self, span: usize, distance: f64) -> Frame {
        let span = &self.spans[span];
        let (position, forward, up) = span.pose(span.fraction(distance));
        let roll = self.channels.roll(distance);
        Frame {
            position,
            forward,
            up: rolled(up, forward, roll.value),
            twist: if span.twist == 0.0 { 0.0 } else { span.twist / span.length as f32 } + roll.rate,
            size: self.channels[Attribute::Size].at(distance),
            width: self.channels[Attribute::Width].at(distance),
            shift: self.channels.shift.at(distance),
        }
    }

    pub fn span_at(&self, distance: f64) -> usize {
        self.spans.partition_point(|span| span.start <= distance).saturating_sub(1)
    }

    /// Like `span_at`, but in constant time if the answer is the hint `near` or the next span. Updates the hint.
    #[inline]
    pub fn span_near(&self, near: &mut usize, distance: f64) -> usize {
        let starts_by = |span: usize| self.spans.get(span).is_some_and(|span| span.start <= distance);
        *near += usize::from(starts_by(*near + 1));
        if !starts_by(*near) || starts_by(*near + 1) {
            *near = self.span_at(distance);
        }
        *near
    }

    /// A span for each station. `choose` is given the index of the station's own.
    #[inline(always)]
    pub(crate) fn gather_spans<S: Simd>(
        &self,
        simd: S,
        stations: &[Station; LANES],
        choose: impl Fn(usize) -> usize,
    ) -> SpanBlock<S> {
        let mut spans = [&self.spans[0]; LANES];
        for (span, station) in spans.iter_mut().zip(stations) {
            *span = &self.spans[choose(station.span as usize)];
        }
        SpanBlock::gather(simd, spans)
    }

    #[inline]
    pub(crate) fn span_before(&self, span: usize) -> usize {
        span.checked_sub(1).unwrap_or(self.spans.len() - 1)
    }

    /// The cosine of the turn at the start of a span: 1 where there is no kink.
    #[inline]
    pub fn kink_cos(&self, span: usize) -> f32 {
        if self.spans[span].continuity() != Continuity::Kink {
            return 1.0;
        }
        self.spans[self.span_before(span)].forward(End::End).dot(self.spans[span].forward(End::Start))
    }

    /// The distances at which the path turns sharply.
    pub fn corners(&self) -> impl Iterator<Item = f64> {
        self.kinks_sharper_than(CORNER_COS).map(|span| self.spans[span].start)
    }

    /// The spans that start with a turn whose cosine is less than this.
    pub fn kinks_sharper_than(&self, cos: f32) -> impl Iterator<Item = usize> {
        let candidates = if self.kinks.least_cos < cos { self.spans.len() } else { 0 };
        (0..candidates).filter(move |&span| self.kink_cos(span) < cos)
    }

    /// The control point to name in a message about this distance.
    pub fn point_near(&self, distance: f64) -> usize {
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

/// The least spacing of rings near a distance. Closer ones would make sliver triangles.
pub fn margin(path: &Path, distance: f64) -> f64 {
    let span = &path.spans[path.span_at(distance)];
    8.0 * precision(span.position(span.fraction(distance)))
}

/// Wraps on a loop and clamps otherwise. NaN is the start.
#[inline]
pub fn wrap(distance: f64, length: f64, closed: bool) -> f64 {
    let wrapped = if closed && !(0.0..length).contains(&distance) {
        distance.rem_euclid(length)
    } else {
        distance.clamp(0.0, length)
    };
    if wrapped.is_nan() { 0.0 } else { wrapped }
}
