//! Control points in the making, each leg knowing which part of a course it must follow.

use glam::Vec3;

use super::CENTIMETRE;
use super::course::{ASIDE, Course};
use super::fit::{fit, steps};
use crate::curve::{CornerStyle, Corners, CurveKind};
use crate::ends::End;
use crate::interval::Interval;
use crate::points::{Attribute, ControlPoints, Point, precision};

/// A point this near to where one is wanted will do.
const NEAR: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct DraftSpan {
    pub course: usize,
    pub range: Interval,
    /// How far its start was moved to meet another course.
    pub slack: f64,
    /// It is a Bezier already, so only more points can bring it nearer.
    pub is_fitted: bool,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remedy {
    Fit,
    Cut(f64),
}

#[derive(Clone, Copy)]
pub struct Knot {
    pub point: Point,
    pub source: Option<[usize; 2]>,
    /// What its handles come to on the course, before its neighbours change.
    automatic: [Vec3; 2],
    /// The distances that its rounded corner takes.
    rounding: Option<Interval>,
    /// The one that leaves it. Without one, the path is free there.
    pub leg: Option<DraftSpan>,
}

impl DraftSpan {
    fn part(self, range: Interval, remedy: Option<Remedy>) -> Self {
        Self { range, is_fitted: false, remedy, ..self }
    }

    pub fn length(&self) -> f64 {
        self.range.length()
    }
}

impl Knot {
    pub fn new(point: Point, leg: Option<DraftSpan>) -> Self {
        Self { point, source: None, automatic: [Vec3::ZERO; 2], rounding: None, leg }
    }

    /// From the start of a course to its end. A loop ends on a copy of its first point.
    pub fn all_of(course: &Course, number: usize) -> Vec<Self> {
        let (path, count) = (&course.whole, course.points.positions.len());
        let own = |index: usize| Self {
            source: Some([number, index]),
            automatic: course.automatic_handles[index].map(|handle| course.vector(handle)),
            rounding: course.rounding(index),
            ..Self::new(course.point(index), None)
        };
        let mut knots: Vec<(f64, Self)> = (0..count).map(|index| (path.anchors[index], own(index))).collect();
        if path.closed {
            // A loop starts after its first corner, so that point belongs near the end.
            if path.anchors[0] < 0.0 {
                let start = Self::new(course.point_at(0.0, knots[0].1.point.hidden), None);
                let (anchor, corner) = std::mem::replace(&mut knots[0], (0.0, start));
                if knots[count - 1].0 < anchor + path.length() {
                    knots.push((anchor + path.length(), corner));
                }
            }
            if knots[knots.len() - 1].0 < path.length() - NEAR {
                knots.push((path.length(), Self { source: None, ..knots[0].1 }));
            }
        }
        let ends: Vec<f64> = knots.iter().skip(1).map(|knot| knot.0).collect();
        for ((start, knot), end) in knots.iter_mut().zip(ends) {
            knot.leg = Some(DraftSpan {
                course: number,
                range: Interval::new(*start, end),
                slack: 0.0,
                is_fitted: false,
                remedy: None,
            });
        }
        knots.into_iter().map(|(_, knot)| knot).collect()
    }

    /// Keeps the leg that leads towards one end of the path as it is, whatever happens to the other.
    fn hold(&mut self, towards: End) {
        if self.point.handles[towards] == Vec3::ZERO {
            self.point.handles[towards] = self.automatic[towards];
        }
    }
}

pub(super) struct Draft<'a> {
    /// The first gives the rules.
    pub courses: &'a [&'a Course],
    /// No points, but all that applies to any.
    pub blank: ControlPoints,
    pub knots: Vec<Knot>,
}

impl<'a> Draft<'a> {
    /// The first course, opened if it is a loop.
    pub fn new(courses: &'a [&'a Course]) -> Self {
        let (given, mut knots) = (&*courses[0].points, Knot::all_of(courses[0], 0));
        let mut blank = ControlPoints { closed: false, ..given.with_points([given.point(0)].iter()) };
        if courses[0].whole.closed {
            (blank.start_direction, blank.end_direction) = (Vec3::ZERO, Vec3::ZERO);
            knots.first_mut().into_iter().for_each(|first| first.hold(End::End));
            knots.last_mut().into_iter().for_each(|last| last.hold(End::Start));
        }
        let (mut draft, Course { origin, whole, .. }) = (Self { courses, blank, knots }, courses[0]);
        if *origin < 0.0 {
            let mut start = draft.split_off(whole.length() + origin).knots;
            start.pop();
            start
                .iter_mut()
                .flat_map(|knot| &mut knot.leg)
                .for_each(|leg| leg.range = leg.range.shifted(-whole.length()));
            draft.knots.splice(..0, start);
        }
        draft
    }

    /// Keeps the part before a distance, and returns the rest.
    pub fn split_off(&mut self, distance: f64) -> Self {
        let leg_at =
            |knots: &[Knot]| knots.iter().position(|knot| knot.leg.is_none_or(|leg| leg.range.end > distance + NEAR));
        // The first try may only open up a corner.
        let mut index = 0;
        for _ in 0..3 {
            index = leg_at(&self.knots).unwrap_or(0);
            let Knot { leg, rounding, .. } = &mut self.knots[index];
            let Some(leg) = leg.as_mut().filter(|leg| leg.range.start < distance - NEAR || rounding.is_some()) else {
                break;
            };
            leg.remedy = Some(Remedy::Cut(distance));
            self.apply_remedies();
        }
        let mut rest = self.knots.split_off(index);
        let mut end = Knot { leg: None, source: None, ..rest[0] };
        // A point that was there already stays with the first part.
        std::mem::swap(&mut end.source, &mut rest[0].source);
        end.hold(End::Start);
        rest[0].hold(End::End);
        // Each end's spare handle lets a later leg carry on the same way.
        self.knots.push(end);
        Self { courses: self.courses, blank: self.blank.clone(), knots: rest }
    }

    /// Carries on with more knots. If they start at the end, the two points become one.
    pub fn append(&mut self, mut more: Vec<Knot>) {
        let Some(mut last) = self.knots.pop() else { return };
        let (first, course) = (&mut more[0], self.courses[0]);
        let arriving = Vec3::from(course.pose(course.whole.length()).frame.forward);
        let leaving = first.leg.map(|leg| Vec3::from(self.courses[leg.course].pose(ASIDE).frame.forward));
        let (direction, gap) = (first.point.position - last.point.position).normalize_and_length();
        last.hold(End::Start);
        first.hold(End::End);
        let is_kink = |from: Vec3, to: Vec3| from.distance(to) > 1e-3;
        if let Some((leg, leaving)) = first.leg.zip(leaving).filter(|_| f64::from(gap) <= CENTIMETRE) {
            last.point[Attribute::Sharp] = f32::from(is_kink(arriving, leaving));
            (last.point.handles[1], last.point.hidden) = (first.point.handles[1], first.point.hidden);
            (last.automatic[1], last.leg) = (first.automatic[1], Some(DraftSpan { slack: gap.into(), ..leg }));
            more.remove(0);
        } else {
            // A rounded corner would cut into the path that was there.
            let is_rounded =
                matches!(course.rules.curve, CurveKind::Legs(Corners { style, .. }) if style != CornerStyle::Mitre);
            let bends = is_rounded
                && (is_kink(arriving, direction) || leaving.is_some_and(|leaving| is_kink(direction, leaving)));
            let reach = |direction: Vec3| if bends { direction * gap / 3.0 } else { Vec3::ZERO };
            (last.point.handles[1], first.point.handles[0]) = (reach(arriving), reach(-leaving.unwrap_or_default()));
        }
        self.knots.push(last);
        self.knots.extend(more);
    }

    pub fn apply_remedies(&mut self) {
        self.open_corners();
        let old = std::mem::take(&mut self.knots);
        for (index, knot) in old.iter().enumerate() {
            self.knots.push(*knot);
            if let Some(leg @ DraftSpan { remedy: Some(Remedy::Cut(distance)), .. }) = knot.leg {
                let next = &old[index + 1];
                let between = Interval::new(
                    knot.rounding.map_or(leg.range.start, |corner| corner.end),
                    next.rounding.map_or(leg.range.end, |corner| corner.start),
                );
                let is_plain = self.is_straight(&leg.part(between, None))
                    && [knot.point.handles[1], next.point.handles[0]] == [Vec3::ZERO; 2];
                self.cut(leg, distance, [(!is_plain).then_some(Remedy::Fit); 2]);
            }
        }
        for index in 0..self.knots.len() - 1 {
            if let Some(leg @ DraftSpan { remedy: Some(_), .. }) = self.knots[index].leg {
                self.fit_leg(index, leg);
            }
        }
    }

    /// Adds a knot on the leg of the last, and gives each part a remedy.
    fn cut(&mut self, leg: DraftSpan, distance: f64, remedies: [Option<Remedy>; 2]) {
        let Some(last) = self.knots.last_mut() else { return };
        last.leg = Some(leg.part(Interval::new(leg.range.start, distance), remedies[0]));
        let point = self.courses[leg.course].point_at(distance, last.point.hidden);
        self.knots.push(Knot::new(point, Some(leg.part(Interval::new(distance, leg.range.end), remedies[1]))));
    }

    fn is_straight(&self, leg: &DraftSpan) -> bool {
        let frames = steps(leg.range).map(|distance| self.courses[leg.course].pose(distance).frame);
        frames.iter().all(|frame| frame.forward.distance(frames[0].forward) < 1e-6)
    }

    /// Turns each rounded corner that a remedy would disturb into two Beziers, with a point at each end of the bend.
    /// The remedies beside it are dropped, since they may no longer be needed.
    fn open_corners(&mut self) {
        for mut knot in std::mem::take(&mut self.knots) {
            let legs = self.knots.last().and_then(|last| last.leg).zip(knot.leg);
            let Some((corner, (before, after))) = knot.rounding.zip(legs) else {
                self.knots.push(knot);
                continue;
            };
            let disturbs = |leg: &DraftSpan| match leg.remedy {
                Some(Remedy::Cut(distance)) => corner.contains(distance),
                remedy => remedy.is_some(),
            };
            if !disturbs(&before) && !disturbs(&after) {
                self.knots.push(knot);
                continue;
            }
            let fitted = Some(Remedy::Fit);
            if corner.start > before.range.start + NEAR {
                self.cut(before, corner.start, [None, fitted]);
            } else if let Some(last) = self.knots.last_mut() {
                last.leg = Some(before.part(before.range, fitted));
            }
            (knot.rounding, knot.leg) = (None, Some(after.part(after.range, fitted)));
            self.knots.push(knot);
            if corner.end < after.range.end - NEAR {
                self.cut(after, corner.end, [fitted, None]);
            }
        }
    }

    /// Puts both ends of a leg on its course, and gives them handles that follow it.
    fn fit_leg(&mut self, index: usize, leg: DraftSpan) {
        let course = self.courses[leg.course];
        let handles = fit(&steps(leg.range).map(|distance| course.pose(distance).frame)).handles;
        for (end, knot) in End::BOTH.into_iter().zip(&mut self.knots[index..=index + 1]) {
            let position = course.pose(leg.range.at(end)).frame.position;
            if position.distance(knot.point.position.as_dvec3()) > leg.slack + 4.0 * precision(position) {
                knot.point.position = position.as_vec3();
            }
            knot.hold(end);
            knot.point.handles[end.opposite()] = handles[end];
        }
        self.knots[index].leg = Some(DraftSpan { is_fitted: true, remedy: None, ..leg });
    }
}
