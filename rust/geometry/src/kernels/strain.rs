//! Finds the few bent models whose triangles may not survive the kernel, and mends those one by one.

use glam::{Vec2, Vec3A};

use super::bend::{Bent, SliceFrame};
use super::piece::Piece;
use crate::layout::Ring;
use crate::points::precision;

/// The cosine of 25 degrees: how far a point may stray from the direction that its normal was worked out for.
const ON_COURSE: f32 = 0.9;
/// The share of its height that a corner of a triangle may be moved by.
const MAX_WARP: f32 = 0.3;

impl Bent {
    pub fn into_sound_piece(self) -> Piece {
        if !self.is_strained() {
            return Piece::Bent(self);
        }
        let mut mesh = self.mesh();
        if self.model.frailty().has_own_lighting {
            mesh.remove_collapsed()
        } else {
            mesh.mend(false)
        }
        mesh.into()
    }

    fn is_strained(&self) -> bool {
        let (frailty, frames) = (self.model.frailty(), self.frames());
        let [low, high] = [frailty.bounds.min, frailty.bounds.max].map(Vec3A::truncate);
        let corners = [low, high, low.with_x(high.x), high.with_x(low.x)];
        let SliceFrame { axes: [origin, x, y], per_z: [along, ..] } = frames[frames.len() / 2];
        let (scale, rounding) = (x.length().min(y.length()).min(along.length()), precision(origin.as_dvec3()) as f32);
        if frailty.thinnest * scale < 0.5 * rounding {
            return true;
        }
        // Between slices that are closer than this, rounding hides the way that a point goes.
        let least_depth = (4.0 * rounding / along.length()).max(1e-4 * frailty.bounds.size().z);
        let mut slices = self.model.slices.iter().map(|slice| slice.0).zip(frames);
        let Some(mut last) = slices.next() else { return false };
        slices.any(|(z, frame)| {
            if last.0 - z < least_depth {
                return false;
            }
            let (last_z, last_frame) = std::mem::replace(&mut last, (z, frame));
            let max_swing = MAX_WARP * scale * (last_z - z) / frailty.slenderness;
            !corners.iter().all(|&corner| runs_true([last_frame, frame], corner, max_swing))
        })
    }
}

/// Whether a point goes from one frame to the next as both of them expect.
#[inline]
fn runs_true(frames: [&SliceFrame; 2], point: Vec2, max_swing: f32) -> bool {
    let [from, to] = frames.map(|frame| Ring::place(frame.axes.map(Vec3A::from), point));
    let velocities = frames.map(|frame| Ring::place(frame.per_z.map(Vec3A::from), point));
    let step = from - to;
    let agrees = |(frame, velocity): (&SliceFrame, Vec3A)| {
        let (along, facing) = (step.dot(velocity), Vec3A::from(frame.axes[1]).cross(frame.axes[2].into()));
        // In a mitre, a small step to the side is enough to pass back through the slice.
        let passes = step.dot(facing) * velocity.length_squared() / velocity.dot(facing) > 0.5 * along;
        let is_flattened = velocity.dot(facing).powi(2) < 0.09 * velocity.length_squared() * facing.length_squared();
        passes
            && !is_flattened
            && along * along.abs() > ON_COURSE * ON_COURSE * step.length_squared() * velocity.length_squared()
    };
    velocities[0].distance_squared(velocities[1]) <= max_swing * max_swing
        && frames.into_iter().zip(velocities).all(agrees)
}
