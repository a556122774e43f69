//! Control points under construction. Each leg records which part of an original it must follow.

use glam::Vec3;

use super::CENTIMETRE;
use super::fit::{fit, steps};
use super::original::{KINK_OFFSET, OriginalPath};
use crate::curve::{CornerStyle, Corners, CurveKind};
use crate::ends::End;
use crate::interval::Interval;
use crate::points::{Attribute, ControlPoints, Point, precision};

/// In metres: an existing point this near to where one is wanted is used instead.
const NEAR: f64 = 1e-3;
/// In radians: two paths that meet at a greater angle make a corner.
const MIN_KINK_ANGLE: f32 = 1e-3;
/// In radians: a leg whose direction varies by less is straight.
const STRAIGHT_ANGLE: f32 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct DraftLeg {
    pub original: usize,
    pub range: Interval,
    /// How far the leg's start was moved to meet another original, which adds to its tolerance.
    pub slack: f64,
    /// The leg is a fitted Bezier already, so only more points can bring it nearer.
    pub is_fitted: bool,
    pub refinement: Option<Refinement>,
}

/// How a leg that strays from its original is to be refined.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refinement {
    /// Give the leg handles.
    Fit,
    /// Add a point at this distance on the original.
    Cut(f64),
}

#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub point: Point,
    /// The original that the point came from, and its index there.
    pub source: Option<[usize; 2]>,
    /// The point's automatic handles on the original, before its neighbours change.
    automatic: [Vec3; 2],
    /// The distances that the point's rounded corner takes.
    fillet: Option<Interval>,
    /// The leg that leaves the point. None where the path has no original to follow.
    pub leg: Option<DraftLeg>,
}

impl DraftLeg {
    fn part(self, range: Interval, refinement: Option<Refinement>) -> Self {
        Self { range, is_fitted: false, refinement, ..self }
    }

    pub fn length(&self) -> f64 {
        self.range.length()
    }
}

impl Knot {
    pub fn new(point: Point, leg: Option<DraftLeg>) -> Self {
        Self { point, source: None, automatic: [Vec3::ZERO; 2], fillet: None, leg }
    }

    /// From the start of an original to its end. A loop ends on a copy of its first point.
    pub fn all_of(original: &OriginalPath, number: usize) -> Vec<Self> {
        let path = &original.whole;
        let count = original.points.positions.len();
        let own = |index: usize| Self {
            source: Some([number, index]),
            automatic: original.automatic_handles[index].map(|handle| original.vector(handle)),
            fillet: original.fillet(index),
            ..Self::new(original.point(index), None)
        };
        let mut knots: Vec<Self> = (0..count).map(own).collect();
        let mut distances = path.anchors[..count].to_vec();
        if path.closed {
            // A loop starts after its first corner, so that point belongs near the end.
            if path.anchors[0] < 0.0 {
                let corner = knots[0];
                let corner_distance = distances[0] + path.length();
                knots[0] = Self::new(original.point_at(0.0, &corner.point), None);
                distances[0] = 0.0;
                if distances[count - 1] < corner_distance {
                    knots.push(corner);
                    distances.push(corner_distance);
                }
            }
            if distances[distances.len() - 1] < path.length() - NEAR {
                knots.push(Self { source: None, ..knots[0] });
                distances.push(path.length());
            }
        }
        for (knot, &[start, end]) in knots.iter_mut().zip(distances.array_windows()) {
            let range = Interval::new(start, end);
            knot.leg = Some(DraftLeg { original: number, range, slack: 0.0, is_fitted: false, refinement: None });
        }
        knots
    }

    /// Makes the automatic handle on one side explicit, so that the leg there keeps its shape if the other leg changes.
    fn freeze_handle(&mut self, towards: End) {
        if self.point.handles[towards] == Vec3::ZERO {
            self.point.handles[towards] = self.automatic[towards];
        }
    }
}

pub(super) struct Draft<'a> {
    /// The first gives the rules.
    pub originals: &'a [&'a OriginalPath],
    /// The settings that the finished points will have.
    pub settings: ControlPoints,
    pub knots: Vec<Knot>,
}

impl<'a> Draft<'a> {
    /// The first original, opened if it is a loop.
    pub fn new(originals: &'a [&'a OriginalPath]) -> Self {
        let given = &*originals[0].points;
        let mut knots = Knot::all_of(originals[0], 0);
        let mut settings = ControlPoints { closed: false, ..given.with_points([given.point(0)].iter()) };
        if originals[0].whole.closed {
            settings.start_direction = Vec3::ZERO;
            settings.end_direction = Vec3::ZERO;
            if let Some(first) = knots.first_mut() {
                first.freeze_handle(End::End);
            }
            if let Some(last) = knots.last_mut() {
                last.freeze_handle(End::Start);
            }
        }
        let mut draft = Self { originals, settings, knots };
        let OriginalPath { origin, whole, .. } = originals[0];
        if *origin < 0.0 {
            let mut start = draft.split_off(whole.length() + origin).knots;
            start.pop();
            for leg in start.iter_mut().filter_map(|knot| knot.leg.as_mut()) {
                leg.range = leg.range.shifted(-whole.length());
            }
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
            let Knot { leg, fillet, .. } = &mut self.knots[index];
            let Some(leg) = leg else { break };
            let needs_cut = leg.range.start < distance - NEAR || fillet.is_some();
            if !needs_cut {
                break;
            }
            leg.refinement = Some(Refinement::Cut(distance));
            self.apply_refinements();
        }
        let mut rest = self.knots.split_off(index);
        let mut end = Knot { leg: None, source: None, ..rest[0] };
        // A point that was there already stays with the first part.
        std::mem::swap(&mut end.source, &mut rest[0].source);
        end.freeze_handle(End::Start);
        rest[0].freeze_handle(End::End);
        // Each end's spare handle lets a later leg carry on the same way.
        self.knots.push(end);
        Self { originals: self.originals, settings: self.settings.clone(), knots: rest }
    }

    /// Carries on with more knots. If they start at the end, the two points become one.
    pub fn append(&mut self, mut more: Vec<Knot>) {
        let Some(mut last) = self.knots.pop() else { return };
        let first = &mut more[0];
        let original = self.originals[0];
        let arriving = Vec3::from(original.pose(original.whole.length()).frame.forward);
        let leaving = first.leg.map(|leg| Vec3::from(self.originals[leg.original].pose(KINK_OFFSET).frame.forward));
        let (direction, gap) = (first.point.position - last.point.position).normalize_and_length();
        last.freeze_handle(End::Start);
        first.freeze_handle(End::End);
        let is_kink = |from: Vec3, to: Vec3| from.distance(to) > MIN_KINK_ANGLE;
        if f64::from(gap) <= CENTIMETRE
            && let Some((leg, leaving)) = first.leg.zip(leaving)
        {
            last.point[Attribute::Sharp] = f32::from(is_kink(arriving, leaving));
            last.point.handles[1] = first.point.handles[1];
            (last.point.hidden, last.point.hidden_lanes) = (first.point.hidden, first.point.hidden_lanes);
            last.automatic[1] = first.automatic[1];
            last.leg = Some(DraftLeg { slack: gap.into(), ..leg });
            more.remove(0);
        } else {
            // A rounded corner would cut into the path that was there.
            let is_rounded =
                matches!(original.rules.curve, CurveKind::Legs(Corners { style, .. }) if style != CornerStyle::Mitre);
            let bends = is_rounded
                && (is_kink(arriving, direction) || leaving.is_some_and(|leaving| is_kink(direction, leaving)));
            let reach = |direction: Vec3| if bends { direction * gap / 3.0 } else { Vec3::ZERO };
            last.point.handles[1] = reach(arriving);
            first.point.handles[0] = reach(-leaving.unwrap_or_default());
        }
        self.knots.push(last);
        self.knots.extend(more);
    }

    pub fn apply_refinements(&mut self) {
        self.open_corners();
        let old = std::mem::take(&mut self.knots);
        for (index, knot) in old.iter().enumerate() {
            self.knots.push(*knot);
            if let Some(leg @ DraftLeg { refinement: Some(Refinement::Cut(distance)), .. }) = knot.leg {
                let next = &old[index + 1];
                let between = Interval::new(
                    knot.fillet.map_or(leg.range.start, |corner| corner.end),
                    next.fillet.map_or(leg.range.end, |corner| corner.start),
                );
                let is_plain = self.is_straight(&leg.part(between, None))
                    && [knot.point.handles[1], next.point.handles[0]] == [Vec3::ZERO; 2];
                self.cut(leg, distance, [(!is_plain).then_some(Refinement::Fit); 2]);
            }
        }
        for index in 0..self.knots.len() - 1 {
            if let Some(leg @ DraftLeg { refinement: Some(_), .. }) = self.knots[index].leg {
                self.fit_leg(index, leg);
            }
        }
    }

    /// Splits the last knot's leg with a new knot, and gives each part a refinement.
    fn cut(&mut self, leg: DraftLeg, distance: f64, refinements: [Option<Refinement>; 2]) {
        let Some(last) = self.knots.last_mut() else { return };
        last.leg = Some(leg.part(Interval::new(leg.range.start, distance), refinements[0]));
        let point = self.originals[leg.original].point_at(distance, &last.point);
        self.knots.push(Knot::new(point, Some(leg.part(Interval::new(distance, leg.range.end), refinements[1]))));
    }

    fn is_straight(&self, leg: &DraftLeg) -> bool {
        let frames = steps(leg.range).map(|distance| self.originals[leg.original].pose(distance).frame);
        frames.iter().all(|frame| frame.forward.distance(frames[0].forward) < STRAIGHT_ANGLE)
    }

    /// Turns each rounded corner that a refinement would disturb into two Beziers, with a point at each of its ends.
    /// The refinements of the legs beside the corner are dropped, since they may no longer be needed.
    fn open_corners(&mut self) {
        for mut knot in std::mem::take(&mut self.knots) {
            let legs = self.knots.last().and_then(|last| last.leg).zip(knot.leg);
            let Some((corner, (before, after))) = knot.fillet.zip(legs) else {
                self.knots.push(knot);
                continue;
            };
            let disturbs = |leg: &DraftLeg| match leg.refinement {
                Some(Refinement::Cut(distance)) => corner.contains(distance),
                refinement => refinement.is_some(),
            };
            if !disturbs(&before) && !disturbs(&after) {
                self.knots.push(knot);
                continue;
            }
            let fitted = Some(Refinement::Fit);
            if corner.start > before.range.start + NEAR {
                self.cut(before, corner.start, [None, fitted]);
            } else if let Some(last) = self.knots.last_mut() {
                last.leg = Some(before.part(before.range, fitted));
            }
            knot.fillet = None;
            knot.leg = Some(after.part(after.range, fitted));
            self.knots.push(knot);
            if corner.end < after.range.end - NEAR {
                self.cut(after, corner.end, [fitted, None]);
            }
        }
    }

    /// Puts both ends of a leg on its original, and gives them handles that follow it.
    fn fit_leg(&mut self, index: usize, leg: DraftLeg) {
        let original = self.originals[leg.original];
        let handles = fit(&steps(leg.range).map(|distance| original.pose(distance).frame)).handles;
        for (end, knot) in End::BOTH.into_iter().zip(&mut self.knots[index..=index + 1]) {
            let position = original.pose(leg.range.at(end)).frame.position;
            if position.distance(knot.point.position.as_dvec3()) > leg.slack + 4.0 * precision(position) {
                knot.point.position = position.as_vec3();
            }
            knot.freeze_handle(end);
            knot.point.handles[end.opposite()] = handles[end];
        }
        self.knots[index].leg = Some(DraftLeg { is_fitted: true, refinement: None, ..leg });
    }
}
