//! Rings whose up is vertical, whatever the slope and bank.

use glam::{Vec2, Vec3A};

use super::ring::Ring;

/// On a steeper path than this sine, upright has no meaning.
const MAX_SLOPE: f32 = 0.95;
/// The slant of the sharpest mitre: the tangent of half of 150 degrees.
const MAX_SLANT: f32 = 3.74;
/// One plus a turn's cosine is zero at a reversal, and the slant divides by it.
const MIN_ONE_PLUS_COS: f32 = 1e-6;

pub fn can_be_upright(forward: Vec3A, vertical: Vec3A) -> bool {
    forward.dot(vertical).abs() < MAX_SLOPE
}

/// Seen from above, how far the mitre between two legs runs ahead on the first for each metre to the right.
pub(super) fn slant(legs: [Vec3A; 2], vertical: Vec3A) -> f32 {
    if !legs.iter().all(|&leg| can_be_upright(leg, vertical)) {
        return 0.0;
    }
    let [before, after] = legs.map(|leg| leg.reject_from_normalized(vertical).normalize());
    (before.cross(after).dot(vertical) / (1.0 + before.dot(after)).max(MIN_ONE_PLUS_COS)).clamp(-MAX_SLANT, MAX_SLANT)
}

impl Ring {
    /// The ring turned upright about its origin, and lifted.
    #[must_use]
    pub(super) fn upright(self, vertical: Vec3A, lift: f32, slant: f32) -> Self {
        let ([old_right, old_up], _) = self.square_axes();
        let forward = Vec3A::from(self.forward);
        if !can_be_upright(forward, vertical) {
            return self;
        }
        let right = forward.cross(vertical).normalize();
        let size = old_right.length();
        let x = (right + vertical.cross(right) * slant) * size;
        let y = vertical * size;
        let mut ring = Self {
            origin: (Vec3A::from(self.origin) + vertical * lift).into(),
            x: x.into(),
            y: y.into(),
            lead: self.lead + lift * forward.dot(vertical),
            ..self
        };
        // An upright section still drifts and grows, but no longer rolls.
        let drift = old_right * self.flow[0].x + old_up * self.flow[0].y;
        let ([_, up], _) = ring.square_axes();
        let drift = Vec2::new(drift.dot(right) / size, drift.dot(up) / up.length_squared());
        // Adding zero turns -0.0 into 0.0, since `Ring::flows` compares bits.
        ring.flow = [drift, Vec2::X * self.flow[1].x, Vec2::Y * self.flow[2].y].map(|velocity| velocity + 0.0);
        ring
    }
}
