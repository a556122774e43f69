//! The shape of a spline before an edit, which the new control points must match.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};

use crate::curve::rolled;
use crate::interval::Interval;
use crate::limits::Limits;
use crate::measured::{Frame, LaneWidths, Path, PathRules};
use crate::points::{Attribute, ControlPoints, Point};
use crate::problem::{Problem, Result, Warnings};
use crate::segmented::{Division, SegmentedPath};
use crate::tolerance::MIN_RUN;

/// In metres: sampling this far from a kink gives the frame on that side of it.
pub(super) const KINK_OFFSET: f64 = 1e-5;
/// In metres: a shorter leg has too little room between the samples at its ends to be fitted.
pub(super) const MIN_LEG_LENGTH: f64 = 100.0 * KINK_OFFSET;
/// Limits the length of a path with automatic banking, which every round of matching works out again.
const MAX_BANK_WINDOWS: f64 = 5000.0;
/// Scales and widths that differ by less than this fraction are equal but for `f32` rounding.
const RELATIVE_ROUNDING: f32 = 1e-5;
/// In metres: the path passes through a control point that is this near.
const ON_PATH: f32 = 1e-5;
/// A transform that scales by more or less than this leaves too little precision to join.
const USABLE_SCALES: std::ops::Range<f32> = 1e-4..1e4;

/// A spline as it is before it is split, joined or extended. Its methods give the points that keep its shape.
pub struct OriginalPath {
    pub(super) points: Arc<ControlPoints>,
    pub(super) rules: PathRules,
    pub(super) division: Division,
    pub(super) limits: Limits,
    /// The source of frames, which depend on where chunks are cut.
    spline_path: SegmentedPath,
    /// The spline measured in one piece: the source of corners and straights.
    pub(super) whole: Path,
    /// The distance on `whole` at which `spline_path` starts. A loop of independent chunks starts in its first corner.
    pub(super) origin: f64,
    pub(super) automatic_handles: Vec<[Vec3; 2]>,
    transform: Affine3A,
    size_scale: f32,
    width_scale: f32,
    /// The width that new points inherit.
    usual_width: f32,
}

/// A frame with all that decides where the edges are.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub frame: Frame,
    pub conform: f32,
}

impl Pose {
    pub fn on(spline_path: &SegmentedPath, distance: f64) -> Self {
        let (path, distance) = spline_path.locate(distance).expect("the path was measured");
        Self { frame: path.frame_at(distance), conform: path.channels[Attribute::Conform].at(distance).value }
    }
}

impl OriginalPath {
    pub fn new(points: Arc<ControlPoints>, rules: PathRules, division: Division, limits: Limits) -> Result<Self> {
        // Hidden lanes go with their legs, and must not be matched by widths.
        let (rules, warnings) = (PathRules { lanes: LaneWidths::default(), ..rules }, &mut Warnings::default());
        let whole = Path::measure(&points, &rules, None, &limits, warnings)?;
        let automatic_handles = Self::automatic_handles(&points, &rules, &limits)?;
        let original = Self {
            points,
            rules,
            division,
            limits,
            spline_path: SegmentedPath::default(),
            whole,
            origin: 0.0,
            automatic_handles,
            transform: Affine3A::IDENTITY,
            size_scale: 1.0,
            width_scale: 1.0,
            usual_width: rules.width,
        };
        let spline_path = original.measure(original.points.clone(), SegmentedPath::default())?;
        Ok(Self {
            origin: if spline_path.segments.len() > 1 { original.whole.anchors[0] } else { 0.0 },
            spline_path,
            ..original
        })
    }

    /// The handles, in and out, that would leave each point's legs as they are. Zero where they are straight or hang.
    pub fn automatic_handles(points: &ControlPoints, rules: &PathRules, limits: &Limits) -> Result<Vec<[Vec3; 2]>> {
        let warnings = &mut Warnings::default();
        Ok(rules.curve.automatic_handles(&points.clean(limits, warnings)?))
    }

    /// Measures other points by this original's rules. `spline_path` is only a cache of segments to reuse.
    pub(super) fn measure(&self, points: Arc<ControlPoints>, mut spline_path: SegmentedPath) -> Result<SegmentedPath> {
        spline_path.update(points, |_| Ok(self.rules), self.division, &self.limits);
        let longest = MAX_BANK_WINDOWS * self.rules.bank_window();
        if self.rules.auto_bank != 0.0 && spline_path.length() > longest {
            return Err(Problem::new(format!("with auto_bank, a path this wide may be at most {longest:.0} m long.")));
        }
        match spline_path.warnings().iter().last() {
            Some(refusal) if spline_path.is_empty() => Err(refusal.clone()),
            _ => Ok(spline_path),
        }
    }

    /// This original in the space of `host`, whose points are to match it.
    pub(super) fn seen_from(self, host: &Self, transform: Affine3A) -> Result<Self> {
        let scale = transform.matrix3.determinant().abs().cbrt();
        if !USABLE_SCALES.contains(&scale) || !transform.is_finite() {
            return Err(Problem::new("one of the splines is flattened, or its transform is not finite."));
        }
        // A pipe's points can change its radius only through their size.
        let ratio =
            if host.rules.is_round && self.rules.is_round { scale * self.rules.width / host.rules.width } else { 0.0 };
        let (size_scale, width_scale) = if ratio > 0.0 { (ratio, scale / ratio) } else { (scale, scale) };
        let snap_to_one = |scale: f32| if (scale - 1.0).abs() < RELATIVE_ROUNDING { 1.0 } else { scale };
        Ok(Self {
            transform,
            size_scale: snap_to_one(size_scale),
            width_scale: snap_to_one(width_scale),
            usual_width: host.rules.width,
            ..self
        })
    }

    /// The distance on the undraped path that lies directly above or below a distance on the `draped` one.
    pub fn distance_over(&self, draped: &SegmentedPath, distance: f64) -> f64 {
        /// One place's distance on both paths.
        #[derive(Clone, Copy)]
        struct Match {
            draped: f64,
            undraped: f64,
        }
        if !draped.range().contains(distance) {
            return distance;
        }
        let Some((path, on_path)) = draped.locate(distance) else { return distance };
        let level = |position: glam::DVec3| position.as_vec3a().reject_from_normalized(path.vertical);
        let count = self.points.positions.len();
        let at_points = (1..count).filter_map(|point| {
            Some(Match { draped: draped.point_distance(point)?, undraped: self.spline_path.point_distance(point)? })
        });
        let mut matches = vec![Match { draped: 0.0, undraped: 0.0 }];
        matches.extend(at_points);
        matches.push(Match { draped: draped.length(), undraped: self.whole.length() });
        let next = matches.iter().position(|each| each.draped > distance).unwrap_or(matches.len() - 1).max(1);
        let (from, to) = (matches[next - 1], matches[next]);
        let target = level(path.position_at(on_path));
        // Interpolate between the control points on either side, then refine by Gauss-Newton steps seen from above.
        let mut over = from.undraped
            + (to.undraped - from.undraped) * (distance - from.draped) / (to.draped - from.draped).max(MIN_RUN);
        for _ in 0..8 {
            let frame = Pose::on(&self.spline_path, over).frame;
            let heading = level(frame.forward.as_dvec3());
            let step = (target - level(frame.position)).dot(heading) / heading.length_squared().max(0.01);
            over = (over + f64::from(step)).max(from.undraped).min(to.undraped);
        }
        over
    }

    pub(super) fn pose(&self, distance: f64) -> Pose {
        let Pose { mut frame, conform } = Pose::on(&self.spline_path, distance - self.origin);
        frame.position = self.transform.as_daffine3().transform_point3(frame.position);
        frame.forward = (self.transform.matrix3 * frame.forward).normalize_or(Vec3A::Z);
        frame.up = (self.transform.matrix3 * frame.up).reject_from_normalized(frame.forward).normalize_or(Vec3A::Y);
        frame.size.value *= self.size_scale;
        frame.width.value *= self.width_scale;
        Pose { frame, conform }
    }

    /// The up that the frames have before any bank.
    pub(super) fn unrolled_up(&self, distance: f64) -> Vec3 {
        let located = self.spline_path.locate(distance - self.origin + KINK_OFFSET);
        let Some((path, distance)) = located else { return Vec3::ZERO };
        let span = &path.spans[path.span_at(distance)];
        let (_, _, up) = span.pose(span.fraction(distance));
        up.into()
    }

    /// One of the original's control points, transformed and scaled.
    pub(super) fn point(&self, index: usize) -> Point {
        let mut point = self.points.point(index);
        point.position = self.transform.transform_point3(point.position);
        point.up = self.vector(point.up);
        point.handles = point.handles.map(|handle| self.vector(handle));
        point[Attribute::Size] *= self.size_scale;
        point[Attribute::Width] = match point[Attribute::Width] {
            ..0.0 => self.own_width(self.rules.width * self.width_scale),
            width => width * self.width_scale,
        };
        point
    }

    /// A new point on the path, with the values that have blended there.
    pub(super) fn point_at(&self, distance: f64, &Point { hidden, hidden_lanes, .. }: &Point) -> Point {
        let Pose { frame, conform } = self.pose(distance);
        let on_path = self.whole.wrap(distance);
        let bank = self.whole.channels[Attribute::Bank].at(on_path).value;
        let up = rolled(frame.up, frame.forward, -bank).into();
        let color = self.whole.color_finder()(on_path);
        let mut point = Point { up, color, hidden, hidden_lanes, ..Point::at(frame.position.as_vec3()) };
        point[Attribute::Size] = frame.size();
        point[Attribute::Width] = self.own_width(frame.width());
        point[Attribute::Bank] = bank;
        point[Attribute::Conform] = conform;
        point
    }

    /// The width attribute that gives a point this width: unset if the point would inherit as much.
    fn own_width(&self, width: f32) -> f32 {
        if (width - self.usual_width).abs() < RELATIVE_ROUNDING * width { Attribute::Width.unset() } else { width }
    }

    pub(super) fn vector(&self, vector: Vec3) -> Vec3 {
        self.transform.transform_vector3(vector)
    }

    /// The distances that a point's rounded corner takes, if it has one.
    pub(super) fn fillet(&self, index: usize) -> Option<Interval> {
        let path = &self.whole;
        let anchor = path.wrap(path.anchors[index]);
        let is_on_path = path.position_at(anchor).as_vec3().abs_diff_eq(self.points.positions[index], ON_PATH);
        let next = path.straights.partition_point(|straight| straight.start < anchor);
        let corner = Interval::new(
            path.straights[..next].last()?.end,
            path.straights.get(next).map_or(path.length(), |next| next.start),
        );
        let is_legs = matches!(self.rules.curve, crate::curve::CurveKind::Legs(_));
        let is_middle = (corner.middle() - anchor).abs() < KINK_OFFSET && corner.length() > KINK_OFFSET;
        (is_legs && is_middle && !is_on_path).then_some(corner)
    }
}
