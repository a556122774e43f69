//! Straight legs joined by rounded or sharp corners. A leg that has a handle is a Bezier, with no corner at its ends.

use fearless_simd::dispatch;
use glam::{DVec3, Vec2, Vec3A};

use super::builder::SpanBuilder;
use super::elbows::Elbows;
use super::fillets::{Arc, Quadratic};
use super::headings::{Heading, steered};
use super::polyline::{self, COLLINEAR_SIN};
use super::rotation::{first_up, transported};
use super::span::SpanKind;
use super::{Traced, cubics};
use crate::interval::Interval;
use crate::limits::{Budget, check_steps};
use crate::points::{Attribute, CleanPoints, precision};
use crate::problem::{Result, Warnings};
use crate::wide::best_level;

/// The cosine of 178 degrees: nothing can round a sharper turn.
const REVERSAL_COS: f64 = -0.999_39;
/// A corner may shrink by this fraction without a warning, so that one that just fits makes none.
const FIT_TOLERANCE: f64 = 1e-4;
/// In metres: gives the empty leg after an open path's last point a zero direction instead of NaN.
const MIN_LEG_LENGTH: f64 = 1e-30;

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
    /// If there are any, each corner has the radius of the nearest, and leaves room for its stubs.
    pub elbows: Elbows,
}

impl Corners {
    pub const SHARP: Self = Self {
        style: CornerStyle::Mitre,
        radius: 0.0,
        steps: None,
        spread: Vec2::ZERO,
        is_rolled: false,
        elbows: Elbows::NONE,
    };
}

/// A place where the direction changes, and the leg that leaves it.
#[derive(Clone, Copy)]
struct Turn {
    position: DVec3,
    direction: DVec3,
    leg_length: f64,
    /// How much of each neighbouring leg the corner takes.
    setback: f64,
    /// The index among the clean points. None for the extra turn that an end direction adds.
    point: Option<u32>,
    /// The leg that leaves the turn has a handle.
    is_curved: bool,
}

pub(super) fn trace(
    points: &CleanPoints,
    corners: &Corners,
    budget: &Budget,
    warnings: &mut Warnings,
) -> Result<Traced> {
    let is_polyline =
        corners.style == CornerStyle::Mitre && !points.given.has_handles() && points.end_directions() == [None; 2];
    if is_polyline && let Some(traced) = dispatch!(best_level(), simd => polyline::trace(simd, points)) {
        check_steps(traced.spans.len() as f64)?;
        return Ok(traced);
    }
    trace_turns(points, corners, budget, warnings)
}

pub(super) fn trace_turns(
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
    let mut anchors = Vec::with_capacity(points.len());
    let mut straights = Vec::with_capacity(legs);
    anchors.push(0.0);
    for (index, turn) in turns[..legs].iter().enumerate() {
        let next = turns.get(index + 1).unwrap_or(&first);
        let start = builder.distance;
        let length = turn.leg_length - turn.setback - next.setback;
        let is_straight = match turn.point {
            Some(leg) if turn.is_curved => add_curved(&mut builder, points, leg as usize, corners),
            _ => {
                builder.line_along(next.position - turn.direction * next.setback, turn.direction, length);
                true
            }
        };
        let end = builder.distance;
        if is_straight {
            straights.push(Interval::new(start, end));
        }
        if next.setback > 0.0 {
            add_fillet(&mut builder, turn.direction, next, corners);
        }
        check_steps(builder.spans.len() as f64)?;

        let Some(next_point) = next.point else { continue };
        let wrapped = index + 1 == turns.len();
        // Collinear points made no turn, so they are projected onto the leg. A turn's anchor is its fillet's middle.
        let next_anchor = if wrapped { points.len() } else { next_point as usize };
        for passed in anchors.len()..next_anchor {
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

/// Adds a leg that has a handle. An end without one lines up with the leg beside it. True if the result is straight.
fn add_curved(builder: &mut SpanBuilder, points: &CleanPoints, leg: usize, corners: &Corners) -> bool {
    let own = Heading::of(points.chord(leg));
    let first = builder.spans.len();
    let automatic = points.legs_beside(leg).map(|beside| match beside {
        Some(beside) if corners.style != CornerStyle::Mitre => {
            let mut direction = points.chord(beside).normalize_or(own.direction);
            if points.has_handles(beside) {
                direction = (direction + own.direction).normalize_or(own.direction);
            }
            Heading { direction, ..own }
        }
        _ => own,
    });
    cubics::add_leg(builder, points, leg, steered(points, leg, automatic));
    matches!(&builder.spans[first..], [span] if span.kind() == SpanKind::Straight)
}

fn find_turns(points: &CleanPoints, corners: &Corners) -> Vec<Turn> {
    let count = points.len();
    let is_curved = |leg: usize| leg < points.legs() && points.has_handles(leg);
    let turn_at = |position, point: Option<u32>| {
        let is_curved = point.is_some_and(|point| is_curved(point as usize));
        Turn { position, direction: DVec3::ZERO, leg_length: 0.0, setback: 0.0, point, is_curved }
    };
    let [leaving, arriving] = points.end_directions();
    // An end direction adds a short leg, and so a corner, at that end.
    let lead = |direction: Option<DVec3>, end: usize, neighbour: usize| {
        let direction = direction?;
        let from = points.position(end);
        let leg = points.position(neighbour) - from;
        let room = leg.length() / 3.0;
        let rounded = corners.style != CornerStyle::Mitre && corners.radius > 0.0;
        let length = if rounded { room.min(2.0 * corners.radius) } else { room };
        if is_curved(end.min(neighbour)) || is_straight(direction, leg) {
            return None;
        }
        (length > 2.0 * precision(from)).then(|| from + direction * length)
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
        let leg = next - turn.position;
        next = turn.position;
        turn.leg_length = leg.length();
        turn.direction = leg * turn.leg_length.max(MIN_LEG_LENGTH).recip();
    }
    turns
}

#[inline]
fn is_straight(before: DVec3, after: DVec3) -> bool {
    let along = before.dot(after);
    along > 0.0
        && before.length_squared() * after.length_squared() <= (1.0 + COLLINEAR_SIN * COLLINEAR_SIN) * along * along
}

/// How much of each neighbouring leg a corner asks for.
#[derive(Clone, Copy, Default)]
struct Claim {
    setback: f64,
    /// With an elbow's stubs.
    whole: f64,
}

/// What each turn asks for, whether or not its legs have room.
fn claims(turns: &[Turn], points: &CleanPoints, corners: &Corners) -> Vec<Claim> {
    let count = turns.len();
    let is_rolled = corners.is_rolled || points.closed || points.given.varies(Attribute::Bank);
    let mut up = first_up(points.given.start_up, turns[0].direction.as_vec3a());
    let mut claims = Vec::with_capacity(count);
    for (index, turn) in turns.iter().enumerate() {
        let previous = &turns[if index == 0 { count - 1 } else { index - 1 }];
        if !points.closed && (index == 0 || index == count - 1) {
            claims.push(Claim::default());
            continue;
        }
        let mut spread = 0.0;
        if corners.spread != Vec2::ZERO {
            let before = previous.direction.as_vec3a();
            let after = turn.direction.as_vec3a();
            spread = f64::from(if is_rolled {
                corners.spread.length()
            } else {
                spread_into_turn(corners.spread, up, before, after)
            });
            up = transported(up, before, after);
        }
        claims.push(claim(previous, turn, spread, points, corners));
    }
    claims
}

/// How far a bundle's outermost pipe lies towards the inside of a turn.
#[inline]
fn spread_into_turn(spread: Vec2, up: Vec3A, before: Vec3A, after: Vec3A) -> f32 {
    let outermost = before.cross(up) * spread.x + up * spread.y;
    outermost.dot(after.reject_from_normalized(before).normalize_or_zero()).abs()
}

#[inline]
fn claim(previous: &Turn, turn: &Turn, spread: f64, points: &CleanPoints, corners: &Corners) -> Claim {
    let cos = previous.direction.dot(turn.direction);
    let value = |attribute| turn.point.map(|point| points.value(attribute, point as usize));
    let is_set = |attribute| value(attribute).is_some_and(|value| value != 0.0);
    let is_sharp = is_set(Attribute::Sharp) || is_set(Attribute::Branched);
    let meets_curve = previous.is_curved || turn.is_curved;
    if is_sharp || meets_curve || cos < REVERSAL_COS || is_straight(previous.direction, turn.direction) {
        return Claim::default();
    }
    let elbow = if corners.elbows.is_empty() { None } else { corners.elbows.nearest(cos.min(1.0).acos() as f32) };
    let radius = match (value(Attribute::CornerRadius), elbow) {
        (Some(own @ 0.0..), _) => own.into(),
        (_, Some((_, elbow))) => elbow.radius.into(),
        _ => corners.radius,
    };
    let tan_half_turn = || ((1.0 - cos).max(0.0) / (1.0 + cos)).sqrt();
    let setback = match corners.style {
        _ if radius == 0.0 => 0.0,
        CornerStyle::Arc => (radius + spread) * tan_half_turn(),
        _ if spread > 0.0 => radius + spread * tan_half_turn(),
        _ => radius,
    };
    let stub = elbow.map_or(0.0, |(_, elbow)| f64::from(elbow.stub) + f64::from(elbow.mitre_reach) * tan_half_turn());
    Claim { setback, whole: setback + stub }
}

/// Sets each turn's setback. A corner may take half of a leg, or more if the corner at the other end needs less.
fn fit_corners(turns: &mut [Turn], points: &CleanPoints, corners: &Corners, warnings: &mut Warnings) {
    let count = turns.len();
    let wanted = claims(turns, points, corners);
    for index in 0..count {
        let previous = if index == 0 { count - 1 } else { index - 1 };
        let next = if index + 1 == count { 0 } else { index + 1 };
        let room = |leg_length: f64, neighbour: usize| (0.5 * leg_length).max(leg_length - wanted[neighbour].whole);
        let before = room(turns[previous].leg_length, previous);
        let after = room(turns[index].leg_length, next);
        let turn = &mut turns[index];
        let Claim { setback, whole } = wanted[index];
        let granted = whole.min(before).min(after);
        turn.setback = if setback == whole { granted } else { setback * granted / whole };
        if let Some(point) = turn.point
            && granted < whole * (1.0 - FIT_TOLERANCE)
        {
            warnings.at(
                points.kept[point as usize] as usize,
                if setback < whole {
                    "the kit's elbow does not fit between the neighbouring points, and is squeezed."
                } else {
                    "the corner radius does not fit between the neighbouring points, and is reduced."
                },
            );
        }
        if turn.setback < 16.0 * precision(turn.position) {
            turn.setback = 0.0;
        }
    }
}

#[inline]
fn add_fillet(builder: &mut SpanBuilder, before: DVec3, turn: &Turn, corners: &Corners) {
    let after = turn.direction;
    // A bundle's pipes must be concentric, which only arcs can be.
    if corners.style == CornerStyle::Bezier && corners.spread == Vec2::ZERO {
        let curve = Quadratic {
            handle: turn.position,
            before: before * turn.setback,
            after: after * turn.setback,
            setback: turn.setback,
            cos: before.dot(after),
        };
        return match corners.steps {
            Some(steps) => dispatch!(best_level(), simd => curve.add_steps(simd, builder, steps)),
            None => builder.follow(&curve, None),
        };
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
