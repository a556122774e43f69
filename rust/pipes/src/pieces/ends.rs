//! Finds a model's ends: convex loops of edges that lie in a plane, with the model behind them and nothing in front.

use glam::{DVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use splineworks_path::convex_hull;

use super::welded::{Groups, Side, Welded};

/// A point lies in a plane if it is within this fraction of the model's size.
const FLAT: f32 = 2e-4;
/// The cosine of 10 degrees: two triangles that fold further are never one face, however thin they are.
const ONE_FACE_COS: f32 = 0.985;
/// The cosine of 45 degrees. An edge is a rim if all its triangles leave it within this of each other.
const RIM_COS: f32 = 0.7;
/// The sine of 50 degrees. A box's end is told from its sides by walls that leave it more steeply.
const STEEP_SIN: f32 = 0.77;
/// A loop that is longer than its hull by more than this fraction is not convex.
const CONVEX: f32 = 0.02;
/// The most that an end is longer than it is wide.
const MAX_ASPECT: f32 = 4.0;
/// Lengths within this fraction of each other are equal, in a regular or a symmetric outline.
pub(super) const EQUAL: f32 = 0.02;
/// In radii of an end: how far bolts may stand out in front of it.
const BOLT_HEIGHT: f32 = 0.35;
/// Testing an end takes a pass over the model, so only this many of the largest are tested.
const MAX_TESTED: usize = 48;

/// How surely an end is a pipe's. Ends of a lesser sort count only in a model that has none of a better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
    /// A solid rectangle or triangle, as any side of a box is.
    Panel,
    /// Solid and round.
    Disc,
    /// One can see into it.
    Opening,
}

#[derive(Clone, Debug)]
pub(super) struct End {
    pub centre: Vec3,
    pub outward: Vec3,
    /// The corners of its outline, from the centre.
    pub corners: Vec<Vec3>,
    pub radius: f32,
    pub sort: Sort,
    /// It is a bare edge, with no face.
    pub is_bare: bool,
}

/// The edges of a connected loop.
type Loop<'a> = Vec<&'a [Side]>;

/// The ends that nothing stands in front of, the largest first.
pub(super) fn find(model: &Welded) -> Vec<End> {
    let mut ends = Vec::new();
    let rims = model.edges().filter(|edge| is_rim(model, edge.iter())).collect();
    ends.extend(
        loops(rims).iter().filter_map(|rim| end_of(model, rim, Sort::Opening)).map(|end| End { is_bare: true, ..end }),
    );
    for border in face_borders(model) {
        let mut loops = loops(border);
        let sort = if loops.len() > 1 { Sort::Opening } else { Sort::Disc };
        loops.sort_by_cached_key(|edges| std::cmp::Reverse(length(model, edges).to_bits()));
        // Where a face's outline is no pipe's, as that of a ring on a stand is not, its largest hole may be.
        ends.extend(loops.iter().take(2).find_map(|edges| end_of(model, edges, sort)));
    }
    ends.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    let mut panels = 0;
    ends.retain(|end| {
        panels += usize::from(end.sort == Sort::Panel);
        end.sort != Sort::Panel || panels <= MAX_TESTED
    });
    ends.truncate(2 * MAX_TESTED);
    ends.into_iter().filter_map(|end| if_free(model, end)).collect()
}

fn is_rim<'a>(model: &Welded, mut sides: impl Iterator<Item = &'a Side>) -> bool {
    let Some(first) = sides.next() else { return false };
    sides.all(|side| model.rise(side).normalize_or_zero().dot(model.rise(first).normalize_or_zero()) > RIM_COS)
}

/// For each flat face, the edges round it and round its holes.
fn face_borders(model: &Welded) -> Vec<Vec<&[Side]>> {
    let mut faces = Groups::new(model.triangles.len());
    let normals: Vec<Vec3> =
        (0..model.triangles.len() as u32).map(|triangle| model.normal(triangle).normalize_or_zero()).collect();
    for edge in model.edges() {
        for (index, side) in edge.iter().enumerate().skip(1) {
            // A few neighbours are enough to join a face, and keep a model with one edge in every triangle quick.
            for other in edge[..index].iter().rev().take(4) {
                let [own, others] = [side, other].map(|side| normals[side.triangle as usize]);
                let gap = model.point(side.apex) - model.point(other.apex);
                if own.dot(others).abs() > ONE_FACE_COS
                    && gap.dot(own).abs().min(gap.dot(others).abs()) < FLAT * model.size
                {
                    faces.join(side.triangle, other.triangle);
                }
            }
        }
    }
    let face_of: Vec<u32> = (0..model.triangles.len() as u32).map(|triangle| faces.root(triangle)).collect();
    let face = |side: &Side| face_of[side.triangle as usize];
    let mut borders: Vec<Vec<&[Side]>> = vec![Vec::new(); face_of.len()];
    for edge in model.edges() {
        for side in edge.iter().take(8) {
            let border = &mut borders[face(side) as usize];
            let is_listed = border.last().is_some_and(|last| last[0].ends == side.ends);
            if !is_listed && is_rim(model, edge.iter().filter(|other| face(other) == face(side))) {
                border.push(edge);
            }
        }
    }
    // Most faces are a tube's own quads, which this sets aside quickly.
    borders.retain(|border| {
        border.len() > 4 || (border.len() > 2 && border.iter().all(|edge| has_steep_wall(model, edge)))
    });
    borders
}

fn has_steep_wall(model: &Welded, edge: &[Side]) -> bool {
    let first = model.rise(&edge[0]).normalize_or_zero();
    edge[1..].iter().any(|side| model.rise(side).normalize_or_zero().cross(first).length() > STEEP_SIN)
}

fn loops(edges: Vec<&[Side]>) -> Vec<Loop<'_>> {
    if edges.len() < 6 {
        return vec![edges];
    }
    let mut groups = Groups::new(edges.len());
    let mut first_at = FxHashMap::default();
    for (edge, number) in edges.iter().zip(0..) {
        for end in edge[0].ends {
            groups.join(number, *first_at.entry(end).or_insert(number));
        }
    }
    let mut loops: Vec<Loop> = vec![Vec::new(); edges.len()];
    for (edge, number) in edges.into_iter().zip(0..) {
        loops[groups.root(number) as usize].push(edge);
    }
    loops.retain(|edges| edges.len() > 2);
    loops
}

fn length(model: &Welded, edges: &Loop) -> f32 {
    edges.iter().map(|edge| model.point(edge[0].ends[0]).distance(model.point(edge[0].ends[1]))).sum()
}

/// None unless the loop is flat and convex, and all that leaves its plane does so on one side.
fn end_of(model: &Welded, edges: &Loop, sort: Sort) -> Option<End> {
    let origin = model.point(edges.first()?[0].ends[0]);
    let points = || edges.iter().flat_map(|edge| edge[0].ends).map(|end| model.point(end) - origin);
    let along = points().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let normals = points().map(|point| along.cross(point));
    let normal = normals.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()?;
    let tolerance = FLAT * model.size;
    if points().any(|point| point.dot(normal).abs() > tolerance) {
        return None;
    }
    let heights = edges.iter().flat_map(|edge| *edge).map(|side| (model.point(side.apex) - origin).dot(normal));
    let (lowest, highest) = heights.fold((0.0f32, 0.0f32), |(low, high), height| (low.min(height), high.max(height)));
    let outward = match (lowest < -2.0 * tolerance, highest > 2.0 * tolerance) {
        (true, false) => normal,
        (false, true) => -normal,
        _ => return None,
    };

    let (x, y) = outward.any_orthonormal_pair();
    let outline = without_flat_corners(
        convex_hull(points().map(|point| DVec2::new(point.dot(x).into(), point.dot(y).into()))),
        tolerance,
    );
    let sides = || outline.iter().zip(outline.iter().cycle().skip(1));
    let perimeter: f32 = sides().map(|(from, to)| from.distance(*to)).sum();
    if outline.len() < 3 || (length(model, edges) / perimeter - 1.0).abs() > CONVEX {
        return None;
    }
    let area: f32 = sides().map(|(from, to)| from.perp_dot(*to)).sum();
    let centre = sides().map(|(from, to)| (from + to) * from.perp_dot(*to)).sum::<Vec2>() / (3.0 * area);
    let corners: Vec<Vec3> =
        outline.iter().map(|corner| x * (corner.x - centre.x) + y * (corner.y - centre.y)).collect();
    let radius = corners.iter().map(|corner| corner.length()).fold(0.0, f32::max);
    let narrowest = sides().map(|(from, to)| (to - from).normalize().perp_dot(centre - from)).fold(f32::MAX, f32::min);
    let sort = match sort {
        _ if radius > narrowest * (1.0 + MAX_ASPECT * MAX_ASPECT).sqrt() => return None,
        Sort::Opening => sort,
        _ => solid_sort(&corners)?,
    };
    Some(End { centre: origin + x * centre.x + y * centre.y, outward, corners, radius, sort, is_bare: false })
}

/// Leaves out the points that only divide a straight side.
fn without_flat_corners(hull: Vec<DVec2>, tolerance: f32) -> Vec<Vec2> {
    /// The sine of half a degree, which is less than a circle of 256 sides turns by.
    const STRAIGHT_SIN: f32 = 0.009;
    let hull: Vec<Vec2> = hull.iter().map(|corner| corner.as_vec2()).collect();
    let turns = |index: &usize| {
        let [before, own, after] = [hull.len() - 1, 0, 1].map(|step| hull[(index + step) % hull.len()]);
        let (arriving, leaving) = (own - before, after - own);
        arriving.dot(leaving) < 0.0
            || arriving.perp_dot(leaving)
                > (STRAIGHT_SIN * arriving.length() * leaving.length()).min(tolerance * before.distance(after))
    };
    (0..hull.len()).filter(turns).map(|index| hull[index]).collect()
}

/// None for an outline that no pipe has, such as the side of a mitre.
fn solid_sort(corners: &[Vec3]) -> Option<Sort> {
    let count = corners.len();
    let is_opposed = |index: usize| {
        (corners[index] + corners[(index + count / 2) % count]).length() < EQUAL * corners[index].length()
    };
    let is_symmetric = count.is_multiple_of(2) && (0..count).all(is_opposed);
    match count {
        3 if is_regular(corners) => Some(Sort::Panel),
        4 if is_symmetric && are_equal(corners.iter().map(|corner| corner.length())) => Some(Sort::Panel),
        5.. if is_regular(corners) || (count > 6 && is_symmetric) => Some(Sort::Disc),
        _ => None,
    }
}

/// `corners` are from the middle, in order.
pub(super) fn is_regular(corners: &[Vec3]) -> bool {
    let sides = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(from, to)| from.distance(*to));
    are_equal(corners.iter().map(|corner| corner.length())) && are_equal(sides)
}

fn are_equal(lengths: impl Iterator<Item = f32>) -> bool {
    let (least, most) = lengths.fold((f32::MAX, 0.0f32), |(least, most), length| (least.min(length), most.max(length)));
    most - least < 2.0 * EQUAL * most
}

/// The end, unless something stands in front of it. An opening that has a lid across it is solid.
fn if_free(model: &Welded, mut end: End) -> Option<End> {
    let stands_in_front = |point: &Vec3| {
        let height = (point - end.centre).dot(end.outward);
        height > BOLT_HEIGHT * end.radius
            && (point - end.centre - end.outward * height).length() < (1.0 + EQUAL) * end.radius
    };
    if model.points.iter().any(stands_in_front) {
        return None;
    }
    let tolerance = 2.0 * FLAT * model.size;
    let nearest = model.crossings(end.centre, end.outward).fold(f32::MIN, f32::max);
    if nearest > tolerance {
        return None;
    }
    if nearest > -tolerance && end.sort == Sort::Opening {
        (end.sort, end.is_bare) = (solid_sort(&end.corners)?, false);
    }
    Some(end)
}
