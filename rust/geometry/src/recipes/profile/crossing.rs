//! Checks that contours bound one solid: no crossings, and holes inside.

use glam::{DVec2, Vec2};

use super::{Contour, contour_name};
use crate::problem::{Problem, Result};

struct Side {
    ends: [DVec2; 2],
    contour: usize,
    /// The user's indices of its ends.
    points: [usize; 2],
}

pub(super) fn check(contours: &[Contour]) -> Result<()> {
    let sides: Vec<Side> = (contours.iter().enumerate())
        .flat_map(|(contour, points)| {
            let pairs = points.iter().zip(points.iter().cycle().skip(1));
            pairs.map(move |(a, b)| Side { ends: [a.1.as_dvec2(), b.1.as_dvec2()], contour, points: [a.0, b.0] })
        })
        .collect();
    for (index, a) in sides.iter().enumerate() {
        if let Some(b) = sides[index + 1..].iter().find(|b| clash(a, b)) {
            let name = |side: &Side| {
                format!(
                    "the edge from point {} to {} of {}",
                    side.points[0],
                    side.points[1],
                    contour_name(side.contour)
                )
            };
            return Err(Problem::new(format!("The profile crosses itself: {} meets {}.", name(a), name(b))));
        }
    }
    for (hole, points) in contours.iter().enumerate().skip(1) {
        let misplaced = |other: usize| other != hole && contains(&contours[other], points[0].1) != (other == 0);
        if let Some(other) = (0..contours.len()).find(|&other| misplaced(other)) {
            let place = if other == 0 { "outside" } else { "inside" };
            return Err(Problem::new(format!(
                "Hole {} of the profile lies {place} {}.",
                hole - 1,
                contour_name(other)
            )));
        }
    }
    Ok(())
}

fn clash(a: &Side, b: &Side) -> bool {
    let ([p, q], [r, s]) = (a.ends, b.ends);
    if p.max(q).cmplt(r.min(s)).any() || r.max(s).cmplt(p.min(q)).any() {
        return false;
    }
    if a.contour == b.contour && (a.points[1] == b.points[0] || a.points[0] == b.points[1]) {
        // Neighbours always touch, and clash only by doubling back.
        let (along, other) = (q - p, s - r);
        return along.dot(other) < 0.0 && along.perp_dot(other).abs() <= -1e-6 * along.dot(other);
    }
    (q - p).perp_dot(r - p) * (q - p).perp_dot(s - p) <= 0.0 && (s - r).perp_dot(p - r) * (s - r).perp_dot(q - r) <= 0.0
}

fn contains(contour: &Contour, point: Vec2) -> bool {
    let sides = contour.iter().zip(contour.iter().cycle().skip(1)).map(|(a, b)| (a.1, b.1));
    let passed = sides
        .filter(|(a, b)| (a.y > point.y) != (b.y > point.y) && ((*b - *a).perp_dot(point - *a) > 0.0) == (b.y > a.y));
    passed.count() % 2 == 1
}
