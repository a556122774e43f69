//! Finds the boundary of the solid that contours enclose. They may touch, but not cross.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;
use splineworks_path::{Problem, Result};

use super::{Contour, contour_name, epsilon, lies_between, signed_area};

/// Indices of points, with the solid on their left. One of two points is a fin, which has no thickness.
pub(super) type Loop = Vec<u32>;

/// An edge of a contour, or the part of one between two places where others touch it.
#[derive(Clone, Copy)]
struct Side {
    ends: [u32; 2],
    contour: usize,
    /// The user's indices of the edge's ends.
    given: [usize; 2],
}

/// The outline runs counter-clockwise and the holes clockwise. `points` holds those of all of them, in order.
pub(super) fn loops(points: &[Vec2], contours: &[Contour]) -> Result<Vec<Loop>> {
    let place = |point: u32| points[point as usize].as_dvec2();
    let sides = split_sides(points, contours);
    for (index, a) in sides.iter().enumerate() {
        if let Some(b) = sides[index + 1..].iter().find(|b| cross(a.ends.map(place), b.ends.map(place))) {
            return Err(crossing(a, b));
        }
    }
    let (sides, doubled) = cancel_opposites(sides);
    let winding = |point: DVec2| sides.iter().map(|side| winding_fraction(side.ends.map(place), point)).sum::<i32>();
    let (mut next, mut loops) = (successors(&sides, place)?, Vec::new());
    for (first, side) in sides.iter().enumerate() {
        let (mut at, mut corners) = (first, Loop::new());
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
            edges(island[0]).map(|ends| winding_fraction(ends.map(place), inside)).sum::<i32>() != 0
        };
        islands.iter_mut().find(holds).into_iter().for_each(|island| island.push(hole));
    }
    islands
}

pub(super) fn edges(corners: &Loop) -> impl Iterator<Item = [u32; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// Points in the same place all go by the index of the first.
fn split_sides(points: &[Vec2], contours: &[Contour]) -> Vec<Side> {
    let (epsilon, mut distinct) = (epsilon(points), Vec::<u32>::new());
    let first_copy = |(index, point): (u32, &Vec2)| {
        distinct
            .iter()
            .copied()
            .find(|&other| points[other as usize].abs_diff_eq(*point, 2.0 * epsilon))
            .unwrap_or_else(|| {
                distinct.push(index);
                index
            })
    };
    let mut numbers = (0..).zip(points).map(first_copy).collect::<Vec<u32>>().into_iter();
    let (mut sides, mut stops) = (Vec::with_capacity(points.len()), Vec::new());
    for (contour, given) in contours.iter().enumerate() {
        let is_reversed = given[1].0 > given[2].0;
        let corners: Loop = numbers.by_ref().take(given.len()).collect();
        for (edge, ends) in edges(&corners).enumerate().filter(|(_, [from, to])| from != to) {
            let [from, to] = [edge, (edge + 1) % given.len()].map(|end| given[end].0);
            let (line, given) =
                (ends.map(|end| points[end as usize]), if is_reversed { [to, from] } else { [from, to] });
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

/// Whether each line has an end on either side of the other.
fn cross([p, q]: [DVec2; 2], [r, s]: [DVec2; 2]) -> bool {
    let is_apart = p.max(q).cmplt(r.min(s)).any() || r.max(s).cmplt(p.min(q)).any();
    !is_apart
        && (q - p).perp_dot(r - p) * (q - p).perp_dot(s - p) < 0.0
        && (s - r).perp_dot(p - r) * (s - r).perp_dot(q - r) < 0.0
}

/// The sides that no other runs back along, and one of each pair that do.
fn cancel_opposites(sides: Vec<Side>) -> (Vec<Side>, Vec<Side>) {
    let (mut kept, mut doubled) = (Vec::<Option<Side>>::with_capacity(sides.len()), Vec::new());
    let mut places = FxHashMap::<[u32; 2], usize>::default();
    for side in sides {
        match places.remove(&[side.ends[1], side.ends[0]]) {
            Some(place) => doubled.extend(kept[place].take().map(|_| side)),
            None => {
                places.insert(side.ends, kept.len());
                kept.push(Some(side));
            }
        }
    }
    (kept.into_iter().flatten().collect(), doubled)
}

/// The side that follows each. Where more than two meet, it is the one that bounds the same wedge of the solid.
fn successors(sides: &[Side], place: impl Fn(u32) -> DVec2) -> Result<Vec<Option<usize>>> {
    // Each is a point, the angle at which a side leaves it, the side, and whether that arrives there.
    let mut spokes: Vec<(u32, f64, usize, bool)> = Vec::with_capacity(2 * sides.len());
    for (index, &Side { ends: [from, to], .. }) in sides.iter().enumerate() {
        let angle = |from, to| (place(to) - place(from)).to_angle().rem_euclid(TAU);
        spokes.extend([(from, angle(from, to), index, false), (to, angle(to, from), index, true)]);
    }
    spokes.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut next = vec![None; sides.len()];
    for hub in spokes.chunk_by(|a, b| a.0 == b.0) {
        for (&(_, _, before, arrives_before), &(_, _, side, arrives)) in hub.iter().zip(hub.iter().cycle().skip(1)) {
            if arrives == arrives_before {
                return Err(crossing(&sides[before], &sides[side]));
            }
            if arrives {
                next[side] = Some(before);
            }
        }
    }
    Ok(next)
}

fn just_left_of([from, to]: [DVec2; 2]) -> DVec2 {
    from.midpoint(to) + (to - from).perp() * 1e-8
}

/// What a side adds to the number of times that its loop winds round a point.
fn winding_fraction([from, to]: [DVec2; 2], point: DVec2) -> i32 {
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

/// Why the point `inside` of a side is not solid.
fn misplaced(side: &Side, inside: DVec2, sides: &[Side], place: impl Fn(u32) -> DVec2 + Copy) -> Problem {
    let Some(hole) = side.contour.checked_sub(1) else {
        return Problem::new(format!("The profile crosses itself: it is inside out at point {}.", side.given[0]));
    };
    let mut others =
        sides.chunk_by(|a, b| a.contour == b.contour).filter(|sides| ![0, side.contour].contains(&sides[0].contour));
    let around =
        others.find(|sides| sides.iter().map(|side| winding_fraction(side.ends.map(place), inside)).sum::<i32>() != 0);
    let (relation, other) = around.map_or(("outside", 0), |sides| ("inside", sides[0].contour));
    Problem::new(format!("Hole {hole} of the profile lies {relation} {}.", contour_name(other)))
}
