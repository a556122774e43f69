//! Finds the boundary of the solid that contours enclose. They may touch, but not cross.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;
use splineworks_path::{Problem, Result};

use super::{Contour, contour_name, epsilon, lies_between, signed_area};

/// A fraction of a side's length: far enough off the side to test in f64, and nearer than any other f32 side.
const BESIDE: f64 = 1e-8;

/// Indices of points, with the solid on their left. A loop of two points is a fin, which has no thickness.
pub(super) type Loop = Vec<u32>;

/// An edge of a contour, or the part of one between two places where others touch it.
#[derive(Clone, Copy)]
struct Side {
    ends: [u32; 2],
    contour: usize,
    /// The user's indices of the edge's ends.
    given: [usize; 2],
}

/// One end of a side, seen from the point there.
struct Spoke {
    point: u32,
    /// The direction from the point along the side, in radians.
    angle: f64,
    side: usize,
    /// The side ends at the point, and does not start there.
    arrives: bool,
}

/// Traces the boundary into loops, and checks each by its winding number. The outline must run counter-clockwise and
/// the holes clockwise. `points` holds the points of all the contours, in order.
pub(super) fn loops(points: &[Vec2], contours: &[Contour]) -> Result<Vec<Loop>> {
    let place = |point: u32| points[point as usize].as_dvec2();
    let sides = split_sides(points, contours);
    for (index, a) in sides.iter().enumerate() {
        if let Some(b) = sides[index + 1..].iter().find(|b| cross(a.ends.map(place), b.ends.map(place))) {
            return Err(crossing(a, b));
        }
    }
    let (sides, doubled) = cancel_opposites(sides);
    let winding = |point: DVec2| sides.iter().map(|side| winding_step(side.ends.map(place), point)).sum::<i32>();
    let mut next = successors(&sides, place)?;
    let mut loops = Vec::new();
    for (first, side) in sides.iter().enumerate() {
        let mut at = first;
        let mut corners = Loop::new();
        while let Some(following) = next[at].take() {
            corners.push(sides[at].ends[0]);
            at = following;
        }
        if corners.is_empty() {
            continue;
        }
        let inside = just_left_of(side.ends.map(place));
        if winding(inside) != 1 {
            return Err(misplaced(side, inside, &sides, place));
        }
        loops.push(corners);
    }
    // Edges that run together inside the solid are a slit, which does not show.
    let is_fin = |side: &Side| winding(just_left_of(side.ends.map(place))) == 0;
    loops.extend(doubled.into_iter().filter(|side| side.contour == 0).filter(is_fin).map(|side| side.ends.to_vec()));
    Ok(loops)
}

/// Each loop that runs counter-clockwise, followed by the holes in it.
pub(super) fn islands<'a>(points: &[Vec2], loops: &'a [Loop]) -> Vec<Vec<&'a Loop>> {
    let place = |point: u32| points[point as usize].as_dvec2();
    let area = |corners: &Loop| signed_area(corners.iter().map(|&point| points[point as usize]));
    let (mut outers, holes): (Vec<&Loop>, Vec<&Loop>) =
        loops.iter().filter(|corners| corners.len() > 2).partition(|corners| area(corners) > 0.0);
    outers.sort_by(|a, b| area(a).total_cmp(&area(b)));
    let mut islands: Vec<Vec<&Loop>> = outers.into_iter().map(|outer| vec![outer]).collect();
    for hole in holes {
        let inside = just_left_of([hole[0], hole[1]].map(place));
        let holds = |island: &&mut Vec<&Loop>| {
            edges(island[0]).map(|ends| winding_step(ends.map(place), inside)).sum::<i32>() != 0
        };
        if let Some(island) = islands.iter_mut().find(holds) {
            island.push(hole);
        }
    }
    islands
}

pub(super) fn edges(corners: &Loop) -> impl Iterator<Item = [u32; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The contours' edges, split wherever a point touches them. Points in the same place all take the index of the first.
fn split_sides(points: &[Vec2], contours: &[Contour]) -> Vec<Side> {
    let epsilon = epsilon(points);
    let mut distinct = Vec::<u32>::new();
    let mut numbers = Vec::with_capacity(points.len());
    for (index, &point) in (0..).zip(points) {
        let earlier = distinct.iter().copied().find(|&other| points[other as usize].abs_diff_eq(point, 2.0 * epsilon));
        if earlier.is_none() {
            distinct.push(index);
        }
        numbers.push(earlier.unwrap_or(index));
    }
    let mut numbers = numbers.into_iter();
    let mut sides = Vec::with_capacity(points.len());
    let mut stops = Vec::new();
    for (contour, given) in contours.iter().enumerate() {
        let is_reversed = given[1].index > given[2].index;
        let corners: Loop = numbers.by_ref().take(given.len()).collect();
        for (edge, ends) in edges(&corners).enumerate().filter(|(_, [from, to])| from != to) {
            let [from, to] = [edge, (edge + 1) % given.len()].map(|end| given[end].index);
            let line = ends.map(|end| points[end as usize]);
            let given = if is_reversed { [to, from] } else { [from, to] };
            stops.clear();
            stops.extend(
                distinct.iter().filter(|&&point| lies_between(points[point as usize], line, epsilon)).chain(&ends),
            );
            stops.sort_by_key(|&point: &u32| points[point as usize].distance_squared(line[0]).to_bits());
            sides.extend(stops.array_windows().map(|&ends| Side { ends, contour, given }));
        }
    }
    sides
}

/// Whether two segments cross properly: each has an end on either side of the other.
fn cross([p, q]: [DVec2; 2], [r, s]: [DVec2; 2]) -> bool {
    let is_apart = p.max(q).cmplt(r.min(s)).any() || r.max(s).cmplt(p.min(q)).any();
    !is_apart
        && (q - p).perp_dot(r - p) * (q - p).perp_dot(s - p) < 0.0
        && (s - r).perp_dot(p - r) * (s - r).perp_dot(q - r) < 0.0
}

/// The sides that no other runs back along, and one of each pair that do.
fn cancel_opposites(sides: Vec<Side>) -> (Vec<Side>, Vec<Side>) {
    let mut kept = Vec::<Option<Side>>::with_capacity(sides.len());
    let mut doubled = Vec::new();
    let mut places = FxHashMap::<[u32; 2], usize>::default();
    for side in sides {
        match places.remove(&[side.ends[1], side.ends[0]]) {
            Some(place) => {
                if kept[place].take().is_some() {
                    doubled.push(side);
                }
            }
            None => {
                places.insert(side.ends, kept.len());
                kept.push(Some(side));
            }
        }
    }
    (kept.into_iter().flatten().collect(), doubled)
}

/// The side that follows each side. Where more than two meet, it is the one that bounds the same wedge of the solid.
fn successors(sides: &[Side], place: impl Fn(u32) -> DVec2) -> Result<Vec<Option<usize>>> {
    let mut spokes = Vec::with_capacity(2 * sides.len());
    for (side, &Side { ends: [from, to], .. }) in sides.iter().enumerate() {
        let angle = |from, to| (place(to) - place(from)).to_angle().rem_euclid(TAU);
        spokes.push(Spoke { point: from, angle: angle(from, to), side, arrives: false });
        spokes.push(Spoke { point: to, angle: angle(to, from), side, arrives: true });
    }
    spokes.sort_by(|a, b| a.point.cmp(&b.point).then(a.angle.total_cmp(&b.angle)));
    let mut next = vec![None; sides.len()];
    for hub in spokes.chunk_by(|a, b| a.point == b.point) {
        for (before, spoke) in hub.iter().zip(hub.iter().cycle().skip(1)) {
            // Round a point, sides must leave and arrive by turns.
            if spoke.arrives == before.arrives {
                return Err(crossing(&sides[before.side], &sides[spoke.side]));
            }
            if spoke.arrives {
                next[spoke.side] = Some(before.side);
            }
        }
    }
    Ok(next)
}

fn just_left_of([from, to]: [DVec2; 2]) -> DVec2 {
    from.midpoint(to) + (to - from).perp() * BESIDE
}

/// What a side adds to the number of times that its loop winds round a point.
fn winding_step([from, to]: [DVec2; 2], point: DVec2) -> i32 {
    let rises = i32::from(to.y > point.y) - i32::from(from.y > point.y);
    if ((to - from).perp_dot(point - from) > 0.0) == (rises > 0) { rises } else { 0 }
}

fn crossing(a: &Side, b: &Side) -> Problem {
    let (a, b) = if (a.contour, a.given) < (b.contour, b.given) { (a, b) } else { (b, a) };
    let name = |side: &Side| {
        format!("the edge from point {} to {} of {}", side.given[0], side.given[1], contour_name(side.contour))
    };
    Problem::new(format!("The profile crosses itself: {} meets {}.", name(a), name(b)))
}

/// The problem to report when the point `inside` of a side is not solid.
fn misplaced(side: &Side, inside: DVec2, sides: &[Side], place: impl Fn(u32) -> DVec2 + Copy) -> Problem {
    let Some(hole) = side.contour.checked_sub(1) else {
        return Problem::new(format!("The profile crosses itself: it is inside out at point {}.", side.given[0]));
    };
    let mut others =
        sides.chunk_by(|a, b| a.contour == b.contour).filter(|sides| ![0, side.contour].contains(&sides[0].contour));
    let around =
        others.find(|sides| sides.iter().map(|side| winding_step(side.ends.map(place), inside)).sum::<i32>() != 0);
    let (relation, other) = around.map_or(("outside", 0), |sides| ("inside", sides[0].contour));
    Problem::new(format!("Hole {hole} of the profile lies {relation} {}.", contour_name(other)))
}
