//! Which ground a spline lies over, and which of several terrains above one another it belongs to.

use glam::{Vec2, Vec3, Vec3Swizzles};

/// In metres. Terrains whose heights differ by no more than this are on one storey, as overlapping tiles are.
const STOREY_HEIGHT: f32 = 2.0;
/// In metres, how far a curve and its width may stray from the box of its points.
const STRAY: f32 = 100.0;

/// Whether a spline through some points may lie over a box of X and Z.
pub fn may_lie_over(points: &[Vec3], [low, high]: [Vec2; 2]) -> bool {
    let least = points.iter().map(|point| point.xz()).fold(Vec2::MAX, Vec2::min);
    let most = points.iter().map(|point| point.xz()).fold(Vec2::MIN, Vec2::max);
    (least - STRAY).cmple(high).all() && (most + STRAY).cmpge(low).all()
}

/// Whether a spline should leave a terrain alone: at every point where that terrain has ground, some other terrain is
/// more than a storey nearer to the spline. False if the terrain has ground at none of the points.
///
/// `own` has the terrain's height at each of the spline's `points`, and each of `others` has another terrain's. NaN
/// means no ground.
pub fn is_on_other_storey(points: &[Vec3], own: &[f32], others: &[Vec<f32>]) -> bool {
    let mut has_ground = false;
    for (index, (point, height)) in points.iter().zip(own).enumerate() {
        if !height.is_finite() {
            continue;
        }
        has_ground = true;
        let is_nearer = |other: &f32| (other - point.y).abs() + STOREY_HEIGHT < (height - point.y).abs();
        if !others.iter().filter_map(|heights| heights.get(index)).any(is_nearer) {
            return false;
        }
    }
    has_ground
}
