//! Whether a box touches the convex hull of some points, and how near a point is to it, by GJK (Gilbert, Johnson and Keerthi, 1988).
//!
//! Two convex shapes touch if their Minkowski difference contains the origin. Shapes are reported apart only when a
//! separating plane is found, so a test that does not converge errs towards touching.

use glam::{DVec3, Vec3};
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
        let face = nearest_face(newest, &simplex);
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
        let face = nearest_face(newest, &simplex);
        // Rounding would otherwise keep a search that is far from the origin going round in a circle.
        if step > 0 && face.nearest.length_squared() >= nearest.length_squared() {
            break;
        }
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
fn nearest_face(newest: DVec3, simplex: &Simplex) -> Face {
    let [a, b, c, _] = simplex.corners.map(|corner| corner - newest);
    let (mut nearest, mut best_subset) = (newest, 0);
    for subset in 1..1u8 << simplex.count {
        let projected = match subset {
            0b001 => onto_edge(newest, a),
            0b010 => onto_edge(newest, b),
            0b100 => onto_edge(newest, c),
            0b011 => onto_triangle(newest, a, b),
            0b101 => onto_triangle(newest, a, c),
            0b110 => onto_triangle(newest, b, c),
            _ => encloses_origin(newest, a, b, c).then_some(DVec3::ZERO),
        };
        if let Some(point) = projected.filter(|point| point.length_squared() < nearest.length_squared()) {
            (nearest, best_subset) = (point, subset);
        }
    }
    let mut others = Simplex::default();
    for corner in (0..simplex.count).filter(|corner| best_subset >> corner & 1 == 1) {
        others.push(simplex.corners[corner]);
    }
    Face { nearest, others }
}

/// The origin's projection, if that is within the edge. Each edge here is a vector from `corner`.
fn onto_edge(corner: DVec3, edge: DVec3) -> Option<DVec3> {
    let along = -edge.dot(corner) / edge.length_squared();
    (0.0..=1.0).contains(&along).then(|| corner + edge * along)
}

fn onto_triangle(corner: DVec3, a: DVec3, b: DVec3) -> Option<DVec3> {
    let normal = a.cross(b);
    let [u, v] = [b.cross(corner), corner.cross(a)].map(|area| area.dot(normal) / normal.length_squared());
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| corner + a * u + b * v)
}

/// By Cramer's rule.
fn encloses_origin(corner: DVec3, a: DVec3, b: DVec3, c: DVec3) -> bool {
    let weights =
        -DVec3::new(corner.dot(b.cross(c)), corner.dot(c.cross(a)), corner.dot(a.cross(b))) / a.dot(b.cross(c));
    weights.cmpge(DVec3::ZERO).all() && weights.element_sum() <= 1.0
}
