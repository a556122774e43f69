//! Finds the few bent models whose triangles may not survive the kernel, and mends those one by one.

use glam::{Vec2, Vec3A};
use splineworks_path::{Ring, precision};

use super::bend::{Bent, Frames, SliceFrame};
use super::piece::Piece;

/// The cosine of 25 degrees: how far a point may stray from the direction that its normal was worked out for.
const ON_COURSE: f32 = 0.9;
/// The fraction of its height that a corner of a triangle may be moved by.
const MAX_WARP: f32 = 0.3;

/// The slices that the quick look takes at once.
const STRIDE: usize = 6;

impl Bent {
    pub fn into_sound_piece(self) -> Piece {
        if !self.is_strained() {
            return Piece::Bent(self);
        }
        let mut mesh = self.mesh();
        if self.model.bend_limits().has_own_lighting {
            mesh.remove_collapsed()
        } else {
            mesh.mend(false)
        }
        mesh.into()
    }

    pub fn is_strained(&self) -> bool {
        let (bend_limits, frames) = (self.model.bend_limits(), self.frames());
        let [low, high] = [bend_limits.bounds.min, bend_limits.bounds.max].map(Vec3A::truncate);
        let corners = [low, high, low.with_x(high.x), high.with_x(low.x)];
        let extent = low.abs().max(high.abs());
        let SliceFrame { axes: [origin, x, y], per_z: [along, ..] } = frames[frames.len() / 2];
        let (scale, rounding) = (x.length().min(y.length()).min(along.length()), precision(origin.as_dvec3()) as f32);
        if bend_limits.thinnest * scale < 0.5 * rounding {
            return true;
        }
        let (swing_rate, last) = (MAX_WARP * scale / bend_limits.slenderness, frames.len() - 1);
        if let Frames::Knots(knots) = &self.frames {
            return !(0..last).all(|knot| {
                let depth = knots.depths[knot] - knots.depths[knot + 1];
                is_gentle([&frames[knot], &frames[knot + 1]], extent, depth, 0.5 * swing_rate * depth)
            });
        }
        let marks = (0..last).step_by(STRIDE).chain([last]);
        let strides_gently = self.is_smooth
            && marks.clone().zip(marks.skip(1)).all(|(from, to)| {
                let depth = self.model.slices[from].0 - self.model.slices[to].0;
                is_gentle([&frames[from], &frames[to]], extent, depth, 0.5 * swing_rate * depth)
            });
        if strides_gently {
            return false;
        }
        // Between slices that are closer than this, rounding hides the way that a point goes.
        let least_depth = (4.0 * rounding / along.length()).max(1e-4 * bend_limits.bounds.size().z);
        let mut slices = self.model.slices.iter().map(|slice| slice.0).zip(frames);
        let Some(mut last) = slices.next() else { return false };
        slices.any(|(z, frame)| {
            if last.0 - z < least_depth {
                return false;
            }
            let (last_z, last_frame) = std::mem::replace(&mut last, (z, frame));
            !corners.iter().all(|&corner| runs_true([last_frame, frame], corner, swing_rate * (last_z - z)))
        })
    }
}

/// Whether every point within `extent` runs true with a wide margin, as in nearly all models.
#[inline(always)]
fn is_gentle([from, to]: [&SliceFrame; 2], extent: Vec2, depth: f32, max_swing: f32) -> bool {
    let ([axes, rates], next) = (wide(from), wide(to));
    let worst = |[middle, x, y]: [Vec3A; 3]| middle.abs() + x.abs() * extent.x + y.abs() * extent.y;
    let swing = worst([0, 1, 2].map(|axis| rates[axis] - next[1][axis]));
    let detour = worst([0, 1, 2].map(|axis| axes[axis] - next[0][axis] - rates[axis] * depth));
    let (spread, facing) = (worst([Vec3A::ZERO, rates[1], rates[2]]), axes[1].cross(axes[2]));
    let speed = rates[0].length_squared();
    swing.length_squared() <= max_swing * max_swing
        && (detour + (spread + swing) * depth).length_squared() < 0.02 * speed * depth * depth
        && rates[0].dot(facing).powi(2) > 0.95 * speed * facing.length_squared()
}

#[inline(always)]
fn wide(frame: &SliceFrame) -> [[Vec3A; 3]; 2] {
    [frame.axes, frame.per_z].map(|vectors| vectors.map(Vec3A::from))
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
