//! Straight legs joined by rounded or sharp corners. A leg that has a handle is a Bezier, with no corner at its ends.

use glam::{DVec3, Vec2};

use super::builder::{Curve, SpanBuilder};
use super::headings::{heading, steered};
use super::rotation::{first_up, transported};
use super::span::SpanKind;
use super::{Traced, cubics};
use crate::interval::Interval;
use crate::limits::{Budget, check_steps};
use crate::points::{Attribute, CleanPoints, precision};
use crate::problem::{Result, Warnings};

/// A turn with a smaller sine than this is rounding in the user's coordinates.
const COLLINEAR: f64 = 2e-4;
/// The cosine of 178 degrees: nothing can round a sharper turn.
const REVERSAL: f64 = -0.999_39;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CornerStyle {
    /// A quadratic curve that starts and ends the radius away from the control point.
    #[default]
    Bezier,
    Arc,
    Mitre,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corners {
    pub style: CornerStyle,
    pub radius: f64,
    /// Without steps, a corner gets the rings that the tolerance needs.
    pub steps: Option<usize>,
    /// For a bundle, where its outermost pipe lies in a transported frame. The radius is then the innermost's.
    pub spread: Vec2,
    /// The frames will be rolled afterwards, so any of a bundle's pipes may come to be on the inside.
    pub is_rolled: bool,
}

impl Corners {
    pub const SHARP: Self =
        Self { style: CornerStyle::Mitre, radius: 0.0, steps: None, spread: Vec2::ZERO, is_rolled: false };
}

/// A place where the direction changes, and the leg that leaves it.
#[derive(Clone, Copy)]
struct Turn {
    position: DVec3,
    direction: DVec3,
    leg: f64,
    /// How much of each neighbouring leg the corner takes.
    setback: f64,
    /// The index among the clean points. The bends that end directions add have none.
    point: Option<u32>,
    /// Its leg has a handle.
    is_curved: bool,
}

pub(super) fn trace(
    points: &CleanPoints,
    corners: &Corners,
    budget: &Budget,
    warnings: &mut Warnings,
) -> Result<Traced> {
    let mut turns = find_turns(points, corners);
    let legs = turns.len() - usize::from(!points.closed);
    let mut expected_spans = legs;
    if corners.style != CornerStyle::Mitre {
        fit_corners(&mut turns, points, corners, warnings);
        let rounded = turns.iter().filter(|turn| turn.setback > 0.0).count();
        budget.check(rounded as f64 * corners.steps.unwrap_or(1) as f64)?;
        expected_spans += rounded * corners.steps.unwrap_or(8);
    }
    check_steps(expected_spans as f64)?;

    let first = turns[0];
    let mut builder = SpanBuilder::new(first.position + first.direction * first.setback, expected_spans);
    let (mut anchors, mut straights) = (Vec::with_capacity(points.len()), Vec::with_capacity(legs));
    anchors.push(0.0);
    for (index, turn) in turns[..legs].iter().enumerate() {
        let next = turns.get(index + 1).unwrap_or(&first);
        let start = builder.distance;
        let length = turn.leg - turn.setback - next.setback;
        let is_straight = match turn.point.filter(|_| turn.is_curved) {
            Some(leg) => add_curved(&mut builder, points, leg as usize, corners),
            None => {
                builder.line_along(next.position - turn.direction * next.setback, turn.direction, length);
                true
            }
        };
        let end = builder.distance;
        straights.extend(is_straight.then_some(Interval::new(start, end)));
        if next.setback > 0.0 {
            round(&mut builder, turn.direction, next, corners);
        }
        check_steps(builder.spans.len() as f64)?;

        let Some(next_point) = next.point else { continue };
        let wrapped = index + 1 == turns.len();
        for passed in anchors.len()..if wrapped { points.len() } else { next_point as usize } {
            let along = (points.position(passed) - turn.position).dot(turn.direction) - turn.setback;
            anchors.push((start + along).clamp(start, end));
        }
        if wrapped {
            anchors[next_point as usize] = 0.5 * (end - builder.distance);
        } else {
            anchors.push(0.5 * (end + builder.distance));
        }
    }
    Ok(Traced { spans: builder.finish(points.closed), anchors, straights })
}

/// An end with no handle lines up with the leg beside it. True if the leg is straight after all.
fn add_curved(builder: &mut SpanBuilder, points: &CleanPoints, leg: usize, corners: &Corners) -> bool {
    let ((own, length), first) = (heading(points.chord(leg)), builder.spans.len());
    let automatic = points.legs_beside(leg).map(|beside| {
        let Some(beside) = beside.filter(|_| corners.style != CornerStyle::Mitre) else { return (own, length) };
        let direction = points.chord(beside).normalize_or(own);
        (if points.has_handles(beside) { (direction + own).normalize_or(own) } else { direction }, length)
    });
    cubics::add_leg(builder, points, leg, steered(points, leg, automatic));
    matches!(&builder.spans[first..], [span] if span.kind == SpanKind::Straight)
}

fn find_turns(points: &CleanPoints, corners: &Corners) -> Vec<Turn> {
    let count = points.len();
    let is_curved = |leg: usize| leg < points.legs() && points.has_handles(leg);
    let turn_at = |position, point: Option<u32>| {
        let is_curved = point.is_some_and(|point| is_curved(point as usize));
        Turn { position, direction: DVec3::ZERO, leg: 0.0, setback: 0.0, point, is_curved }
    };
    let [leaving, arriving] = points.end_directions();
    // An end direction adds a short leg, and so a corner, at that end.
    let lead = |direction: Option<DVec3>, end: usize, neighbour: usize| {
        let (from, leg) = (points.position(end), points.position(neighbour) - points.position(end));
        let room = leg.length() / 3.0;
        let rounded = corners.style != CornerStyle::Mitre && corners.radius > 0.0;
        let length = if rounded { room.min(2.0 * corners.radius) } else { room };
        direction
            .filter(|_| !is_curved(end.min(neighbour)))
            .filter(|&direction| !is_straight(direction, leg) && length > 2.0 * precision(from))
            .map(|direction| from + direction * length)
    };
    let lead_in = lead(leaving, 0, 1);
    let lead_out = lead(arriving.map(|direction| -direction), count - 1, count - 2);

    let mut turns = Vec::with_capacity(count + 2);
    turns.push(turn_at(points.position(0), Some(0)));
    turns.extend(lead_in.map(|position| turn_at(position, None)));
    let mut last = turns[turns.len() - 1].position;
    for index in 1..points.legs() {
        let here = points.position(index);
        let next = match lead_out {
            Some(lead_out) if index + 2 == count => lead_out,
            _ => points.position(if index + 1 == count { 0 } else { index + 1 }),
        };
        if !is_straight(here - last, next - here) || is_curved(index - 1) || is_curved(index) {
            turns.push(turn_at(here, Some(index as u32)));
            last = here;
        }
    }
    if !points.closed {
        turns.extend(lead_out.map(|position| turn_at(position, None)));
        turns.push(turn_at(points.position(count - 1), Some(count as u32 - 1)));
    }
    let mut next = turns[0].position;
    for turn in turns.iter_mut().rev() {
        let leg = std::mem::replace(&mut next, turn.position) - turn.position;
        turn.leg = leg.length();
        turn.direction = leg * turn.leg.max(1e-30).recip();
    }
    turns
}

#[inline]
fn is_straight(before: DVec3, after: DVec3) -> bool {
    let along = before.dot(after);
    along > 0.0 && before.length_squared() * after.length_squared() <= (1.0 + COLLINEAR * COLLINEAR) * along * along
}

/// Each corner may take half of a leg, and whatever the corner at its other end leaves.
fn fit_corners(turns: &mut [Turn], points: &CleanPoints, corners: &Corners, warnings: &mut Warnings) {
    let count = turns.len();
    let previous = |index: usize| if index == 0 { count - 1 } else { index - 1 };
    let is_rolled = corners.is_rolled || points.closed || points.given.varies(Attribute::Bank);
    let mut up = first_up(points.given.start_up, turns[0].direction.as_vec3a());
    let mut spread_into = |before: DVec3, after: DVec3| {
        let (before, after) = (before.as_vec3a(), after.as_vec3a());
        let strand = before.cross(up) * corners.spread.x + up * corners.spread.y;
        up = transported(up, before, after);
        f64::from(if is_rolled {
            corners.spread.length()
        } else {
            strand.dot(after.reject_from_normalized(before).normalize_or_zero()).abs()
        })
    };
    let wanted: Vec<f64> = (0..count)
        .map(|index| {
            let (before, after) = (turns[previous(index)].direction, turns[index].direction);
            let cos = before.dot(after);
            let is_end = !points.closed && (index == 0 || index == count - 1);
            let spread = if is_end || corners.spread == Vec2::ZERO { 0.0 } else { spread_into(before, after) };
            let value = |attribute| turns[index].point.map(|point| points.value(attribute, point as usize));
            let is_sharp = value(Attribute::Sharp).is_some_and(|sharp| sharp != 0.0);
            let meets_curve = turns[previous(index)].is_curved || turns[index].is_curved;
            if is_end || is_sharp || meets_curve || cos < REVERSAL || is_straight(before, after) {
                return 0.0;
            }
            let own = value(Attribute::CornerRadius).unwrap_or(-1.0);
            let radius = if own < 0.0 { corners.radius } else { f64::from(own) };
            let per_radius = || ((1.0 - cos).max(0.0) / (1.0 + cos)).sqrt();
            match corners.style {
                _ if radius == 0.0 => 0.0,
                CornerStyle::Arc => (radius + spread) * per_radius(),
                _ if spread > 0.0 => radius + spread * per_radius(),
                _ => radius,
            }
        })
        .collect();
    for index in 0..count {
        let fraction = |leg: f64, rival: usize| (0.5 * leg).max(leg - wanted[rival]);
        let before = fraction(turns[previous(index)].leg, previous(index));
        let after = fraction(turns[index].leg, if index + 1 == count { 0 } else { index + 1 });
        let turn = &mut turns[index];
        turn.setback = wanted[index].min(before).min(after);
        if let Some(point) = turn.point.filter(|_| turn.setback < wanted[index] * (1.0 - 1e-4)) {
            warnings.at(
                points.kept[point as usize] as usize,
                "the corner radius does not fit between the neighbouring points, and is reduced.",
            );
        }
        if turn.setback < 16.0 * precision(turn.position) {
            turn.setback = 0.0;
        }
    }
}

#[inline]
fn round(builder: &mut SpanBuilder, before: DVec3, turn: &Turn, corners: &Corners) {
    let after = turn.direction;
    // Only arcs can be concentric.
    if corners.style == CornerStyle::Bezier && corners.spread == Vec2::ZERO {
        let curve = Quadratic {
            handle: turn.position,
            before: before * turn.setback,
            after: after * turn.setback,
            setback: turn.setback,
            cos: before.dot(after),
        };
        return builder.follow(&curve, corners.steps);
    }
    let angle = before.cross(after).length().atan2(before.dot(after));
    let radius = turn.setback / (0.5 * angle).tan();
    let inward = after.reject_from_normalized(before).normalize_or_zero();
    let start = turn.position - before * turn.setback;
    builder.follow(
        &Arc { start, ahead: before * radius, inward: inward * radius, angle, length: angle * radius },
        corners.steps,
    );
}

struct Quadratic {
    handle: DVec3,
    before: DVec3,
    after: DVec3,
    setback: f64,
    cos: f64,
}

impl Curve for Quadratic {
    #[inline]
    fn position(&self, t: f64) -> DVec3 {
        self.handle + self.after * (t * t) - self.before * ((1.0 - t) * (1.0 - t))
    }

    #[inline]
    fn velocity(&self, t: f64) -> DVec3 {
        self.after * (2.0 * t) + self.before * (2.0 - 2.0 * t)
    }

    #[inline]
    fn speed(&self, t: f64) -> f64 {
        2.0 * self.setback * (1.0 - 2.0 * (1.0 - self.cos) * t * (1.0 - t)).sqrt()
    }
}

struct Arc {
    start: DVec3,
    ahead: DVec3,
    inward: DVec3,
    angle: f64,
    length: f64,
}

impl Curve for Arc {
    fn position(&self, t: f64) -> DVec3 {
        let (sin, cos) = (t * self.angle).sin_cos();
        self.start + self.ahead * sin + self.inward * (1.0 - cos)
    }

    fn velocity(&self, t: f64) -> DVec3 {
        let (sin, cos) = (t * self.angle).sin_cos();
        (self.ahead * cos + self.inward * sin) * self.angle
    }

    fn speed(&self, _t: f64) -> f64 {
        self.length
    }
}
