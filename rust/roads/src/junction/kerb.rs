//! Rounds the inner corners of an edge by the rolling ball method, which is a morphological closing.
//!
//! The road is on the edge's left, and the ball rolls along its right. Where the ball touches two sides at once, its
//! arc takes the place of all that lies between them.

use std::f64::consts::TAU;

use glam::DVec2;
use splineworks_path::thin;

use crate::flat::{self, LineSegment, heading, nearest, right_of};

/// The fraction of its radius by which a ball may sink into an edge that it rests on.
const GIVE: f64 = 0.01;
/// A moving ball is shrunk by this factor, so that it does not hit a side that runs on in line with its own.
const MOVING_SHRINK: f64 = 0.9999;
/// A ball that does not fit is shrunk by this factor, down to a radius in metres at which corners are left as they are.
const RETRY_SHRINK: f64 = 0.85;
const LEAST_RADIUS: f64 = 0.02;
/// Each side is tested against all the others.
const MAX_SIDES: usize = 1500;
/// The sides of a loop that the ball is started from, before it is given up.
const MAX_STARTS: usize = 4;
/// A point within this many metres of a straight side is dropped.
const STRAIGHT_TOLERANCE: f32 = 1e-3;
/// The sine of 8 degrees. A gentler corner is a step of a curve.
const GENTLE_SIN: f64 = 0.14;
/// The ball swings round an outer corner of more than the least of these, by up to the greatest at a time. In radians.
const LEAST_SWING: f64 = 1e-3;
const MAX_SWING: f64 = 0.15;
/// Arcs run clockwise. One that seems to run more radians than this the other way is over half a turn.
const MAX_BACKWARD_ARC: f64 = 0.5;
/// A touch this near to a side's end is at that end. In square metres.
const AT_CORNER_SQUARED: f64 = 1e-12;
/// A ball that closes on a side by fewer metres than this runs parallel to it.
const LEAST_CLOSING: f64 = 1e-12;
/// The shortest side of the result: a fraction of the radius, up to a limit in metres.
const LEAST_SIDE_FRACTION: f64 = 0.05;
const LEAST_SIDE_LIMIT: f64 = 0.2;
/// The cosine of 172 degrees. A line that turns more has doubled back.
const REVERSAL_COS: f64 = -0.99;

/// The edge with the largest radius, up to the one given, that leaves both its ends straight.
pub(super) fn rounded(edge: &[DVec2], mut radius: f64, sag: f64) -> Vec<DVec2> {
    let edge = straightened(edge);
    while radius >= LEAST_RADIUS {
        if let Some(points) = roll(&edge, radius, sag) {
            return points;
        }
        radius *= RETRY_SHRINK;
    }
    edge
}

/// A loop, rounded at just this radius and with its first point repeated. None if the ball fits nowhere beside it.
pub(super) fn rounded_loop(edge: &[DVec2], radius: f64, sag: f64) -> Option<Vec<DVec2>> {
    let edge = &straightened(edge);
    let has_room = |&(_, side): &(usize, LineSegment)| {
        is_clear(side[0].midpoint(side[1]) + right_of(heading(side)) * radius, radius, flat::sides(edge))
    };
    let starts = flat::sides(edge).enumerate().take(MAX_SIDES).filter(has_room);
    starts.take(MAX_STARTS).find_map(|(side, [from, to])| {
        let start = [from.midpoint(to)];
        roll(&[&start, &edge[side + 1..], &edge[..=side], &start].concat(), radius, sag)
    })
}

/// By Douglas and Peucker's algorithm.
fn straightened(edge: &[DVec2]) -> Vec<DVec2> {
    let stray =
        |ends: [usize; 2], point: usize| nearest(edge[point], ends.map(|end| edge[end])).distance(edge[point]) as f32;
    let (sides, _) = thin([0, edge.len() - 1], STRAIGHT_TOLERANCE, stray);
    [0].into_iter().chain(sides.into_iter().map(|[_, end]| end)).map(|point| edge[point]).collect()
}

fn is_clear(centre: DVec2, radius: f64, mut sides: impl Iterator<Item = LineSegment>) -> bool {
    sides.all(|side| nearest(centre, side).distance(centre) >= radius * (1.0 - GIVE))
}

/// None if the ball does not fit at both ends.
fn roll(edge: &[DVec2], radius: f64, sag: f64) -> Option<Vec<DVec2>> {
    let side_count = edge.len() - 1;
    let is_loop = edge.first() == edge.last();
    let side = |index: usize| [edge[index], edge[index + 1]];
    let outward = |index: usize| right_of(heading(side(index)));
    let fits =
        |point: usize, on: usize| is_clear(edge[point] + outward(on) * radius, radius, (0..side_count).map(side));
    if !(1..=MAX_SIDES).contains(&side_count) || !fits(0, 0) || !fits(side_count, side_count - 1) {
        return None;
    }

    // The ball touches side `on` at `touch`, and its centre is in the direction `facing` from there.
    let mut on = 0;
    let mut touch = edge[0];
    let mut facing = outward(0);
    let mut points = vec![edge[0]];
    while on < side_count {
        // It either swings a little way round an outer corner, or rolls to the end of its side.
        let swing = facing.angle_to(outward(on));
        let swings = swing > LEAST_SWING;
        let next_facing = if swings { DVec2::from_angle(swing.min(MAX_SWING)).rotate(facing) } else { outward(on) };
        let centre_path = if swings {
            [touch + facing * radius, touch + next_facing * radius]
        } else {
            [touch + next_facing * radius, edge[on + 1] + next_facing * radius]
        };

        // A loop's last side runs on into its first, behind the ball.
        let ahead = on + 1..if is_loop && on == 0 { side_count - 1 } else { side_count };
        let hits =
            ahead.filter_map(|index| Some((first_touch(centre_path, radius * MOVING_SHRINK, side(index))?, index)));
        let Some((fraction, hit)) = hits.min_by(|(a, _), (b, _)| a.total_cmp(b)) else {
            facing = next_facing;
            if !swings {
                on += 1;
                touch = edge[on];
                points.push(touch);
            }
            continue;
        };

        let centre = centre_path[0].lerp(centre_path[1], fraction);
        let from = if swings { touch } else { centre - next_facing * radius };
        let to = nearest(centre, side(hit));
        let is_gentle = hit == on + 1
            && outward(on).perp_dot(outward(hit)).abs() < GENTLE_SIN
            && outward(on).dot(outward(hit)) > 0.0;
        if is_gentle {
            points.push(edge[hit]);
        } else {
            let mut angle = (from - centre).angle_to(to - centre);
            if angle > MAX_BACKWARD_ARC {
                angle -= TAU;
            }
            points.extend(flat::arc(centre, from, angle, sag));
        }
        on = if to.distance_squared(edge[hit + 1]) < AT_CORNER_SQUARED { hit + 1 } else { hit };
        touch = to;
        facing = heading([to, centre]);
        if on == side_count {
            return None;
        }
    }
    Some(without_reversals(thinned(points, (LEAST_SIDE_FRACTION * radius).min(LEAST_SIDE_LIMIT))))
}

/// Where a gentle corner was met a little past its point, the line steps back on itself.
fn without_reversals(points: Vec<DVec2>) -> Vec<DVec2> {
    let mut kept: Vec<DVec2> = Vec::with_capacity(points.len());
    for point in points {
        while let [.., before, last] = kept[..]
            && heading([before, last]).dot(heading([last, point])) < REVERSAL_COS
        {
            kept.pop();
        }
        kept.push(point);
    }
    kept
}

/// A swept circle test: the fraction of its path at which a ball runs into a side, or into the corner at its end.
fn first_touch(path: LineSegment, radius: f64, side: LineSegment) -> Option<f64> {
    let fraction = touch_on_side(path, radius, side).or_else(|| touch_on_corner(path, radius, side[1]))?;
    (fraction <= 1.0).then_some(fraction)
}

fn touch_on_side([from, to]: LineSegment, radius: f64, [start, end]: LineSegment) -> Option<f64> {
    let outward = right_of(heading([start, end]));
    let gap = (from - start).dot(outward);
    let closing = -(to - from).dot(outward);
    if gap > 0.0 && closing > LEAST_CLOSING {
        let fraction = ((gap - radius) / closing).max(0.0);
        let along = (from + (to - from) * fraction - start).dot(end - start);
        (0.0..=start.distance_squared(end)).contains(&along).then_some(fraction)
    } else {
        None
    }
}

fn touch_on_corner([from, to]: LineSegment, radius: f64, corner: DVec2) -> Option<f64> {
    let towards = (corner - from).dot(to - from);
    let length_squared = (to - from).length_squared();
    let discriminant = towards * towards - length_squared * (from.distance_squared(corner) - radius * radius);
    (towards > 0.0 && discriminant >= 0.0).then(|| ((towards - discriminant.sqrt()) / length_squared).max(0.0))
}

/// Drops points that are too close to the one before, and keeps both ends.
pub(super) fn thinned(mut points: Vec<DVec2>, least: f64) -> Vec<DVec2> {
    let end = points[points.len() - 1];
    points.dedup_by(|next, kept| next.distance(*kept) < least);
    while points.len() > 1 && points[points.len() - 1].distance(end) < least {
        points.pop();
    }
    points.push(end);
    points
}
