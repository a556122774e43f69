//! Whether a box touches the hull of some points (Gilbert, Johnson and Keerthi).

use glam::{DMat3, DVec3, Vec3};
use splineworks_path::Bounds;

const MAX_STEPS: usize = 32;

pub(super) fn touches(points: &[Vec3], bounds: &Bounds) -> bool {
    let (middle, half) = (bounds.min.midpoint(bounds.max).as_dvec3(), 0.5 * bounds.size().as_dvec3());
    // They touch if the set of their differences holds the origin. This is its furthest point in a direction.
    let furthest = |way: DVec3| {
        let (mut best, mut most) = (Vec3::ZERO, f64::MIN);
        for &point in points {
            let reach = point.as_dvec3().dot(way);
            if reach >= most {
                (best, most) = (point, reach);
            }
        }
        best.as_dvec3() - middle + half * way.signum()
    };
    let (mut simplex, mut nearest) = (Vec::with_capacity(4), furthest(DVec3::X));
    for _ in 0..MAX_STEPS {
        let newest = furthest(-nearest);
        if newest.dot(nearest) > 0.0 {
            return false;
        }
        let subset = |bits: u8| simplex.iter().zip(0..).filter(|(_, at)| bits >> at & 1 == 1).map(|it| *it.0).collect();
        let faces =
            (0..1 << simplex.len()).map(subset).filter_map(|others: Vec<_>| Some((foot(newest, &others)?, others)));
        let Some(best) = faces.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared())) else { break };
        (nearest, simplex) = best;
        simplex.push(newest);
        if nearest.length_squared() < 1e-14 {
            break;
        }
    }
    true
}

/// The point of a simplex's span that is nearest to the origin, if that is within the simplex.
fn foot(corner: DVec3, others: &[DVec3]) -> Option<DVec3> {
    let edges = [0, 1, 2].map(|edge| others.get(edge).map_or(DVec3::ZERO, |&other| other - corner));
    let products = |axis: usize| match axis < others.len() {
        true => DVec3::from(edges.map(|edge| edge.dot(edges[axis]))),
        false => DVec3::AXES[axis],
    };
    let fractions = DMat3::from_cols(products(0), products(1), products(2)).try_inverse()?
        * DVec3::from(edges.map(|edge| -edge.dot(corner)));
    let foot = if others.len() == 3 { DVec3::ZERO } else { corner + edges[0] * fractions.x + edges[1] * fractions.y };
    (fractions.cmpge(DVec3::ZERO).all() && fractions.element_sum() <= 1.0).then_some(foot)
}
