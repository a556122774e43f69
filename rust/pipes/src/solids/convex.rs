//! Whether a box touches the convex hull of some points, and how near a point is to it, by GJK (Gilbert, Johnson and Keerthi, 1988).
//!
//! Two convex shapes touch if their Minkowski difference contains the origin. Shapes are reported apart only when a
//! separating plane is found, so a test that does not converge errs towards touching.

use glam::{DMat3, DVec3, Vec3};
use splineworks_path::Bounds;

const MAX_ITERATIONS: usize = 32;
/// In square metres. GJK only approaches the origin when shapes graze, so this close counts as contact.
const CONTACT_DISTANCE_SQUARED: f64 = 1e-14;

pub(super) fn touches(points: &[Vec3], bounds: &Bounds) -> bool {
    let middle = bounds.min.midpoint(bounds.max).as_dvec3();
    let half_size = 0.5 * bounds.size().as_dvec3();
    // The furthest point of the Minkowski difference in a direction.
    let support = |direction: DVec3| furthest(points, direction).as_dvec3() - middle + half_size * direction.signum();
    let mut simplex = Simplex::default();
    let mut nearest = support(DVec3::X);
    for _ in 0..MAX_ITERATIONS {
        let newest = support(-nearest);
        if newest.dot(nearest) > 0.0 {
            return false;
        }
        let Some(face) = nearest_face(newest, &simplex) else { break };
        nearest = face.nearest;
        simplex = face.others;
        simplex.push(newest);
        if nearest.length_squared() < CONTACT_DISTANCE_SQUARED {
            break;
        }
    }
    true
}

/// The nearest point of a hull to a position. None if that is inside it.
pub(super) fn nearest(points: &[Vec3], position: Vec3) -> Option<Vec3> {
    /// The search ends when a step could shorten the squared distance by only this fraction.
    const CONVERGED: f64 = 1e-6;
    let mut simplex = Simplex::default();
    let mut nearest = (points[0] - position).as_dvec3();
    for step in 0..MAX_ITERATIONS {
        let newest = (furthest(points, -nearest) - position).as_dvec3();
        if step > 0 && newest.dot(nearest) >= (1.0 - CONVERGED) * nearest.length_squared() {
            break;
        }
        let Some(face) = nearest_face(newest, &simplex) else { break };
        nearest = face.nearest;
        simplex = face.others;
        simplex.push(newest);
        if nearest.length_squared() < CONTACT_DISTANCE_SQUARED {
            return None;
        }
    }
    Some(position + nearest.as_vec3())
}

pub(super) fn furthest(points: &[Vec3], direction: DVec3) -> Vec3 {
    let mut best = Vec3::ZERO;
    let mut best_reach = f64::MIN;
    for &point in points {
        let reach = point.as_dvec3().dot(direction);
        if reach >= best_reach {
            best = point;
            best_reach = reach;
        }
    }
    best
}

/// A search ends once it has four corners, since those enclose the origin.
#[derive(Default)]
struct Simplex {
    corners: [DVec3; 4],
    count: usize,
}

impl Simplex {
    fn push(&mut self, corner: DVec3) {
        self.corners[self.count] = corner;
        self.count += 1;
    }
}

/// A vertex, an edge, a triangle or the whole of a simplex.
struct Face {
    /// The face's closest point to the origin.
    nearest: DVec3,
    /// The face's corners, apart from the newest.
    others: Simplex,
}

/// The face closest to the origin, among those that join `newest` to any subset of `simplex`.
fn nearest_face(newest: DVec3, simplex: &Simplex) -> Option<Face> {
    let face = |subset: u8| {
        let mut others = Simplex::default();
        for corner in (0..simplex.count).filter(|corner| subset >> corner & 1 == 1) {
            others.push(simplex.corners[corner]);
        }
        Some(Face { nearest: project_origin(newest, &others.corners[..others.count])?, others })
    };
    (0..1 << simplex.count)
        .filter_map(face)
        .min_by(|a, b| a.nearest.length_squared().total_cmp(&b.nearest.length_squared()))
}

/// Projects the origin onto the affine span of a simplex. None if the result lies outside the simplex.
fn project_origin(corner: DVec3, others: &[DVec3]) -> Option<DVec3> {
    let edges = [0, 1, 2].map(|edge| others.get(edge).map_or(DVec3::ZERO, |&other| other - corner));
    // The edges' Gram matrix, padded with the identity where there are fewer than three.
    let column = |axis: usize| {
        if axis < others.len() { DVec3::from(edges.map(|edge| edge.dot(edges[axis]))) } else { DVec3::AXES[axis] }
    };
    let weights = DMat3::from_cols(column(0), column(1), column(2)).try_inverse()?
        * DVec3::from(edges.map(|edge| -edge.dot(corner)));
    let projected = if others.len() == 3 { DVec3::ZERO } else { corner + edges[0] * weights.x + edges[1] * weights.y };
    (weights.cmpge(DVec3::ZERO).all() && weights.element_sum() <= 1.0).then_some(projected)
}
