//! A spline as it lies now, which new control points are to match.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};

use crate::curve::rolled;
use crate::interval::Interval;
use crate::limits::Limits;
use crate::measured::{Frame, Path, PathRules};
use crate::points::{Attribute, ControlPoints, Point};
use crate::problem::{Problem, Result, Warnings};
use crate::segmented::{Division, SegmentedPath};

/// Far enough from a kink to be on one side of it.
pub(super) const ASIDE: f64 = 1e-5;
/// Every draft works out the lean all along the path again.
const MAX_LEANS: f64 = 2500.0;

pub struct Course {
    pub(super) points: Arc<ControlPoints>,
    pub(super) rules: PathRules,
    pub(super) division: Division,
    pub(super) limits: Limits,
    /// It knows the frames, which depend on where chunks are cut.
    spline_path: SegmentedPath,
    /// It knows the corners and straights.
    pub(super) whole: Path,
    /// The distance on `whole` at which the segmented path starts. A loop of independent chunks starts within its first corner.
    pub(super) origin: f64,
    pub(super) automatic_handles: Vec<[Vec3; 2]>,
    transform: Affine3A,
    /// What its sizes and widths are multiplied by.
    growth: [f32; 2],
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
        let (path, distance) = spline_path.locate(distance).expect("the chain was measured");
        Self { frame: path.frame_at(distance), conform: path.channels[Attribute::Conform].at(distance).value }
    }
}

impl Course {
    pub fn new(points: Arc<ControlPoints>, rules: PathRules, division: Division, limits: Limits) -> Result<Self> {
        let warnings = &mut Warnings::default();
        let whole = Path::measure(&points, &rules, None, &limits, warnings)?;
        let longest = MAX_LEANS * rules.bank_window();
        if rules.auto_bank != 0.0 && whole.length() > longest {
            return Err(Problem::new(format!("with auto_bank, a path this wide may be at most {longest:.0} m long.")));
        }
        let automatic_handles = Self::automatic_handles(&points, &rules, &limits)?;
        let (transform, usual_width) = (Affine3A::IDENTITY, rules.width);
        let spline_path = SegmentedPath::default();
        let course = Self {
            points,
            rules,
            division,
            limits,
            spline_path,
            whole,
            origin: 0.0,
            automatic_handles,
            transform,
            growth: [1.0; 2],
            usual_width,
        };
        let spline_path = course.measure(course.points.clone(), SegmentedPath::default())?;
        Ok(Self {
            origin: if spline_path.segments.len() > 1 { course.whole.anchors[0] } else { 0.0 },
            spline_path,
            ..course
        })
    }

    /// The handles, in and out, that would leave each point's legs as they are. Zero where they are straight or hang.
    pub fn automatic_handles(points: &ControlPoints, rules: &PathRules, limits: &Limits) -> Result<Vec<[Vec3; 2]>> {
        let warnings = &mut Warnings::default();
        Ok(rules.curve.automatic_handles(&points.clean(limits, warnings)?))
    }

    /// Other points by the same rules. What `spline_path` held before only saves time.
    pub(super) fn measure(&self, points: Arc<ControlPoints>, mut spline_path: SegmentedPath) -> Result<SegmentedPath> {
        spline_path.update(points, |_| Ok(self.rules), self.division, &self.limits);
        match spline_path.warnings().iter().last() {
            Some(refusal) if spline_path.is_empty() => Err(refusal.clone()),
            _ => Ok(spline_path),
        }
    }

    /// The same course, for the points of another spline to match.
    pub(super) fn seen_from(self, host: &Self, transform: Affine3A) -> Result<Self> {
        let scale = transform.matrix3.determinant().abs().cbrt();
        if !(1e-4..1e4).contains(&scale) || !transform.is_finite() {
            return Err(Problem::new("one of the splines is flattened, or its transform is not finite."));
        }
        // A pipe has only its size with which to take another radius.
        let ratio =
            if host.rules.is_round && self.rules.is_round { scale * self.rules.width / host.rules.width } else { 0.0 };
        let growth = if ratio > 0.0 { [ratio, scale / ratio] } else { [scale; 2] };
        Ok(Self {
            transform,
            growth: growth.map(|by| if (by - 1.0).abs() < 1e-5 { 1.0 } else { by }),
            usual_width: host.rules.width,
            ..self
        })
    }

    /// The distance in the air that lies above or below one on the `draped` segmented path.
    pub fn distance_over(&self, draped: &SegmentedPath, distance: f64) -> f64 {
        let Some((path, on_path)) = draped.locate(distance).filter(|_| (0.0..=draped.length()).contains(&distance))
        else {
            return distance;
        };
        let level = |position: glam::DVec3| position.as_vec3a().reject_from_normalized(path.vertical);
        let count = self.points.positions.len();
        let marks = (1..count)
            .filter_map(|point| Some([draped.point_distance(point)?, self.spline_path.point_distance(point)?]));
        let marks: Vec<_> =
            [[0.0; 2]].into_iter().chain(marks).chain([[draped.length(), self.whole.length()]]).collect();
        let next = marks.iter().position(|mark| mark[0] > distance).unwrap_or(marks.len() - 1).max(1);
        let ([from, to], target) = ([marks[next - 1], marks[next]], level(path.position_at(on_path)));
        let mut over = from[1] + (to[1] - from[1]) * (distance - from[0]) / (to[0] - from[0]).max(1e-9);
        for _ in 0..8 {
            let frame = Pose::on(&self.spline_path, over).frame;
            let heading = level(frame.forward.as_dvec3());
            let step = (target - level(frame.position)).dot(heading) / heading.length_squared().max(0.01);
            over = (over + f64::from(step)).max(from[1]).min(to[1]);
        }
        over
    }

    pub(super) fn pose(&self, distance: f64) -> Pose {
        let Pose { mut frame, conform } = Pose::on(&self.spline_path, distance - self.origin);
        frame.position = self.transform.as_daffine3().transform_point3(frame.position);
        frame.forward = (self.transform.matrix3 * frame.forward).normalize_or(Vec3A::Z);
        frame.up = (self.transform.matrix3 * frame.up).reject_from_normalized(frame.forward).normalize_or(Vec3A::Y);
        frame.size.value *= self.growth[0];
        frame.width.value *= self.growth[1];
        Pose { frame, conform }
    }

    /// The up that the frames have before any bank.
    pub(super) fn unrolled_up(&self, distance: f64) -> Vec3 {
        let located = self.spline_path.locate(distance - self.origin + ASIDE);
        located.map_or(Vec3::ZERO, |(path, distance)| path.plain_frame(path.span_at(distance), distance).up.into())
    }

    /// One of its own points.
    pub(super) fn point(&self, index: usize) -> Point {
        let mut point = self.points.point(index);
        point.position = self.transform.transform_point3(point.position);
        (point.up, point.handles) = (self.vector(point.up), point.handles.map(|handle| self.vector(handle)));
        point[Attribute::Size] *= self.growth[0];
        point[Attribute::Width] = match point[Attribute::Width] {
            ..0.0 => self.own_width(self.rules.width * self.growth[1]),
            width => width * self.growth[1],
        };
        point
    }

    /// A new point on the path, with the values that have blended there.
    pub(super) fn point_at(&self, distance: f64, hidden: u32) -> Point {
        let (Pose { frame, conform }, on_path) = (self.pose(distance), self.whole.wrap(distance));
        let bank = self.whole.channels[Attribute::Bank].at(on_path).value;
        let (up, color) = (rolled(frame.up, frame.forward, -bank).into(), self.whole.color_finder()(on_path));
        let mut point = Point { up, color, hidden, ..Point::at(frame.position.as_vec3()) };
        point[Attribute::Size] = frame.size();
        point[Attribute::Width] = self.own_width(frame.width());
        point[Attribute::Bank] = bank;
        point[Attribute::Conform] = conform;
        point
    }

    fn own_width(&self, width: f32) -> f32 {
        if (width - self.usual_width).abs() < 1e-5 * width { Attribute::Width.unset() } else { width }
    }

    pub(super) fn vector(&self, vector: Vec3) -> Vec3 {
        self.transform.transform_vector3(vector)
    }

    /// The distances that a point's rounded corner takes, if it has one.
    pub(super) fn rounding(&self, index: usize) -> Option<Interval> {
        let (path, anchor) = (&self.whole, self.whole.wrap(self.whole.anchors[index]));
        let is_on_path = path.position_at(anchor).as_vec3().abs_diff_eq(self.points.positions[index], 1e-5);
        let next = path.straights.partition_point(|straight| straight.start < anchor);
        let corner = Interval::new(
            path.straights[..next].last()?.end,
            path.straights.get(next).map_or(path.length(), |next| next.start),
        );
        let is_legs = matches!(self.rules.curve, crate::curve::CurveKind::Legs(_));
        let is_middle = (corner.middle() - anchor).abs() < ASIDE && corner.length() > ASIDE;
        (is_legs && is_middle && !is_on_path).then_some(corner)
    }
}
