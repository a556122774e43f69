//! Finds the few bent models whose triangles the bend may flip or collapse, and repairs those as plain meshes.

use glam::{Vec2, Vec3A};
use splineworks_path::{Ring, precision};

use super::bend::{Bent, Frames, SliceFrame};
use super::piece::Piece;

/// The cosine of 25 degrees: how far a point may stray from the direction that its normal was worked out for.
const MIN_HEADING_COS: f32 = 0.9;
/// The fraction of its height that a corner of a triangle may be moved by.
const MAX_WARP: f32 = 0.3;

/// The squared cosine of about 73 degrees. Moving further than this from a slice's normal flattens the model.
const FLATTENED_COS_SQUARED: f32 = 0.09;
/// A fraction of the model's length. Slices that are closer together are not compared.
const MIN_SLICE_GAP: f32 = 1e-4;
/// The quick test compares slices that are this many apart.
const STRIDE: usize = 6;

impl Bent {
    /// The model as a piece for the bend kernel or, if it is strained, as a repaired mesh.
    pub fn into_repaired_piece(self) -> Piece {
        if !self.is_strained() {
            return Piece::Bent(self);
        }
        let mut mesh = self.mesh();
        if self.model.bend_limits().has_own_lighting {
            mesh.remove_collapsed()
        } else {
            mesh.repair(false)
        }
        mesh.into()
    }

    /// Whether bending may spoil a triangle. A coarse test of a few frames comes first, then one of each slice.
    pub fn is_strained(&self) -> bool {
        let bend_limits = self.model.bend_limits();
        let frames = self.frames();
        let [low, high] = [bend_limits.bounds.min, bend_limits.bounds.max].map(Vec3A::truncate);
        let corners = [low, high, low.with_x(high.x), high.with_x(low.x)];
        let extent = low.abs().max(high.abs());
        let SliceFrame { axes: [origin, x, y], per_z: [along, ..] } = frames[frames.len() / 2];
        let scale = x.length().min(y.length()).min(along.length());
        let rounding = precision(origin.as_dvec3()) as f32;
        if bend_limits.thinnest * scale < 0.5 * rounding {
            return true;
        }
        let swing_rate = MAX_WARP * scale / bend_limits.slenderness;
        let last = frames.len() - 1;
        if let Frames::Knots(knots) = &self.frames {
            return !(0..last).all(|knot| {
                let depth = knots.depths[knot] - knots.depths[knot + 1];
                is_gentle([&frames[knot], &frames[knot + 1]], extent, depth, 0.5 * swing_rate * depth)
            });
        }
        let samples = (0..last).step_by(STRIDE).chain([last]);
        let strides_gently = self.is_smooth
            && samples.clone().zip(samples.skip(1)).all(|(from, to)| {
                let depth = self.model.slices[from].z - self.model.slices[to].z;
                is_gentle([&frames[from], &frames[to]], extent, depth, 0.5 * swing_rate * depth)
            });
        if strides_gently {
            return false;
        }
        // Between slices that are closer than this, rounding hides the way that a point goes.
        let least_depth = (4.0 * rounding / along.length()).max(MIN_SLICE_GAP * bend_limits.bounds.size().z);
        let mut slices = self.model.slices.iter().map(|slice| slice.z).zip(frames);
        let Some((mut last_z, mut last_frame)) = slices.next() else { return false };
        for (z, frame) in slices {
            if last_z - z < least_depth {
                continue;
            }
            let max_swing = swing_rate * (last_z - z);
            if !corners.iter().all(|&corner| follows_derivatives([last_frame, frame], corner, max_swing)) {
                return true;
            }
            (last_z, last_frame) = (z, frame);
        }
        false
    }
}

/// Whether every point within `extent` follows the frames' derivatives by a wide margin, as in nearly all models.
#[inline(always)]
fn is_gentle([from, to]: [&SliceFrame; 2], extent: Vec2, depth: f32, max_swing: f32) -> bool {
    let [axes, rates] = wide(from);
    let [next_axes, next_rates] = wide(to);
    let worst = |[middle, x, y]: [Vec3A; 3]| middle.abs() + x.abs() * extent.x + y.abs() * extent.y;
    let swing = worst([0, 1, 2].map(|axis| rates[axis] - next_rates[axis]));
    let detour = worst([0, 1, 2].map(|axis| axes[axis] - next_axes[axis] - rates[axis] * depth));
    let spread = worst([Vec3A::ZERO, rates[1], rates[2]]);
    let facing = axes[1].cross(axes[2]);
    let speed = rates[0].length_squared();
    swing.length_squared() <= max_swing * max_swing
        && (detour + (spread + swing) * depth).length_squared() < 0.02 * speed * depth * depth
        && rates[0].dot(facing).powi(2) > 0.95 * speed * facing.length_squared()
}

#[inline(always)]
fn wide(frame: &SliceFrame) -> [[Vec3A; 3]; 2] {
    [frame.axes, frame.per_z].map(|vectors| vectors.map(Vec3A::from))
}

/// Whether a point's step from one frame to the next agrees with the derivatives of both, which its normal relies on.
#[inline]
fn follows_derivatives(frames: [&SliceFrame; 2], point: Vec2, max_swing: f32) -> bool {
    let [from, to] = frames.map(|frame| Ring::place(frame.axes.map(Vec3A::from), point));
    let velocities = frames.map(|frame| Ring::place(frame.per_z.map(Vec3A::from), point));
    let step = from - to;
    let agrees = |(frame, velocity): (&SliceFrame, Vec3A)| {
        let along = step.dot(velocity);
        let facing = Vec3A::from(frame.axes[1]).cross(frame.axes[2].into());
        // In a mitre, a small step to the side is enough to pass back through the slice.
        let passes = step.dot(facing) * velocity.length_squared() / velocity.dot(facing) > 0.5 * along;
        let is_flattened =
            velocity.dot(facing).powi(2) < FLATTENED_COS_SQUARED * velocity.length_squared() * facing.length_squared();
        passes
            && !is_flattened
            && along * along.abs()
                > MIN_HEADING_COS * MIN_HEADING_COS * step.length_squared() * velocity.length_squared()
    };
    velocities[0].distance_squared(velocities[1]) <= max_swing * max_swing
        && frames.into_iter().zip(velocities).all(agrees)
}
