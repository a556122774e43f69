//! Convex hulls in the plane.

use glam::DVec2;

/// The convex hull, counter-clockwise, by Andrew's monotone chain.
pub fn convex_hull(points: impl IntoIterator<Item = DVec2>) -> Vec<DVec2> {
    let mut points: Vec<DVec2> = points.into_iter().collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<DVec2> = Vec::with_capacity(points.len() + 1);
    for _ in 0..2 {
        let first = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[first..]
                && (b - a).perp_dot(point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}
