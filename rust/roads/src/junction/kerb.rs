//! Rounds the inner corners of an edge by rolling a ball along it. The road is on the edge's left.

use crate::flat::{self, LineSegment, heading, nearest, right_of};
use glam::DVec2;
use splineworks_path::thin;

/// The fraction of its radius by which a ball may sink into an edge that it rests on.
const GIVE: f64 = 0.01;
/// A smaller ball leaves the corners as they are.
const SMALLEST: f64 = 0.02;
/// Each side is tested against all the others.
const MAX_SIDES: usize = 1500;
/// The sine of 8 degrees. A gentler corner is a step of a curve.
const GENTLE: f64 = 0.14;

/// The edge with the largest radius, up to the one given, that leaves both its ends straight.
pub(super) fn rounded(edge: &[DVec2], radius: f64, sag: f64) -> Vec<DVec2> {
    let edge = &straightened(edge);
    let radii = std::iter::successors(Some(radius), |radius| Some(0.85 * radius));
    let rolled = radii.take_while(|&radius| radius >= SMALLEST).find_map(|radius| roll(edge, radius, sag));
    rolled.unwrap_or_else(|| edge.to_vec())
}

/// The same for a loop, which is given back with its first point repeated. None if no ball fits inside it.
pub(super) fn rounded_loop(edge: &[DVec2], radius: f64, sag: f64) -> Option<Vec<DVec2>> {
    let edge = &straightened(edge);
    let has_room = |&(_, side): &(usize, LineSegment)| {
        is_clear(side[0].midpoint(side[1]) + right_of(heading(side)) * radius, radius, flat::sides(edge))
    };
    flat::sides(edge).enumerate().take(MAX_SIDES).filter(has_room).take(4).find_map(|(side, [from, to])| {
        let start = from.midpoint(to);
        let round = edge[side + 1..].iter().chain(&edge[..=side]).copied();
        roll(&[start].into_iter().chain(round).chain([start]).collect::<Vec<_>>(), radius, sag)
    })
}

/// Without the points that lie within a millimetre of a straight side.
fn straightened(edge: &[DVec2]) -> Vec<DVec2> {
    let stray =
        |ends: [usize; 2], point: usize| nearest(edge[point], ends.map(|end| edge[end])).distance(edge[point]) as f32;
    let (sides, _) = thin([0, edge.len() - 1], 1e-3, stray);
    [0].into_iter().chain(sides.into_iter().map(|[_, end]| end)).map(|point| edge[point]).collect()
}

fn is_clear(centre: DVec2, radius: f64, mut sides: impl Iterator<Item = LineSegment>) -> bool {
    sides.all(|side| nearest(centre, side).distance(centre) >= radius * (1.0 - GIVE))
}

/// None if the ball does not fit at both ends.
fn roll(edge: &[DVec2], radius: f64, sag: f64) -> Option<Vec<DVec2>> {
    let (last, is_loop) = (edge.len() - 1, edge.first() == edge.last());
    let side = |index: usize| [edge[index], edge[index + 1]];
    let outward = |index: usize| right_of(heading(side(index)));
    let fits = |point: usize, on: usize| is_clear(edge[point] + outward(on) * radius, radius, (0..last).map(side));
    if !(1..=MAX_SIDES).contains(&last) || !fits(0, 0) || !fits(last, last - 1) {
        return None;
    }
    // The ball touches side `on` at `touch`, and its centre is `facing` from there.
    let (mut on, mut touch, mut facing, mut points) = (0, edge[0], outward(0), vec![edge[0]]);
    while on < last {
        let (centre, swing) = (touch + facing * radius, facing.angle_to(outward(on)));
        let pivots = swing > 1e-3;
        let next = if pivots { DVec2::from_angle(swing.min(0.15)).rotate(facing) } else { outward(on) };
        let path = match pivots {
            true => [centre, touch + next * radius],
            false => [touch, edge[on + 1]].map(|end| end + next * radius),
        };
        // A loop's last side runs on into its first, behind the ball.
        let ahead = on + 1..if is_loop && on == 0 { last - 1 } else { last };
        let hits = ahead.filter_map(|index| Some((first_touch(path, radius * 0.9999, side(index))?, index)));
        let Some((fraction, hit)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            facing = next;
            if !pivots {
                (on, touch) = (on + 1, edge[on + 1]);
                points.push(touch);
            }
            continue;
        };
        let centre = path[0].lerp(path[1], fraction);
        let [from, to] = [if pivots { touch } else { centre - next * radius }, nearest(centre, side(hit))];
        if hit == on + 1 && outward(on).perp_dot(outward(hit)).abs() < GENTLE && outward(on).dot(outward(hit)) > 0.0 {
            points.push(edge[hit]);
        } else {
            let mut angle = (from - centre).angle_to(to - centre);
            angle -= if angle > 0.5 { std::f64::consts::TAU } else { 0.0 };
            points.extend(flat::arc(centre, from, angle, sag));
        }
        (on, touch, facing) =
            (hit + usize::from(to.distance_squared(edge[hit + 1]) < 1e-12), to, heading([to, centre]));
        if on == last {
            return None;
        }
    }
    // Where a gentle corner was met a little past its point, the line may step back on itself.
    let mut kept: Vec<DVec2> = Vec::with_capacity(points.len());
    for point in thinned(points, (0.05 * radius).min(0.2)) {
        while let [.., before, last] = kept[..]
            && heading([before, last]).dot(heading([last, point])) < -0.99
        {
            kept.pop();
        }
        kept.push(point);
    }
    Some(kept)
}

/// How far along its path a ball first runs into a side, or into the corner at that side's end.
fn first_touch([from, to]: LineSegment, radius: f64, side: LineSegment) -> Option<f64> {
    let (step, outward) = (to - from, right_of(heading(side)));
    let (gap, closing) = ((from - side[0]).dot(outward), -step.dot(outward));
    let on_side = (gap > 0.0 && closing > 1e-12).then(|| ((gap - radius) / closing).max(0.0)).filter(|&fraction| {
        let along = (from + step * fraction - side[0]).dot(side[1] - side[0]);
        (0.0..=side[0].distance_squared(side[1])).contains(&along)
    });
    let (towards, length) = ((side[1] - from).dot(step), step.length_squared());
    let root = towards * towards - length * (from.distance_squared(side[1]) - radius * radius);
    let on_corner = (towards > 0.0 && root >= 0.0).then(|| ((towards - root.sqrt()) / length).max(0.0));
    on_side.or(on_corner).filter(|&fraction| fraction <= 1.0)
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
