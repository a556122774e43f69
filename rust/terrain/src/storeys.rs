//! Which of several terrains that lie above one another a spline belongs to.

use glam::Vec3;

/// Terrains whose heights differ by less than this are on one storey, as tiles that overlap at their edges are. In metres.
const STOREY_HEIGHT: f32 = 2.0;

/// Whether a spline leaves a terrain alone, because another is nearer to it wherever they are both in its way.
///
/// `own` has the terrain's height under each of the spline's `points`, and each of `others` has another terrain's. NaN
/// is no ground.
pub fn is_on_other_storey(points: &[Vec3], own: &[f32], others: &[Vec<f32>]) -> bool {
    let mut over_own = points.iter().zip(own).enumerate().filter(|(_, (_, height))| height.is_finite()).peekable();
    over_own.peek().is_some()
        && over_own.all(|(index, (point, height))| {
            let is_nearer = |other: &f32| (other - point.y).abs() + STOREY_HEIGHT < (height - point.y).abs();
            others.iter().filter_map(|heights| heights.get(index)).any(is_nearer)
        })
}
