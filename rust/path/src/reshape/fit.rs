//! Least-squares fit of one cubic Bezier to a run of frames, with its end points and end tangents fixed.

use glam::{DMat2, DVec2, DVec3, Vec3};

use super::original::KINK_OFFSET;
use crate::interval::Interval;
use crate::measured::Frame;

/// The frames are this many even steps apart.
pub(super) const STEPS: usize = 12;
/// Added to the diagonal of the normal equations, which are singular for a straight run.
const DAMPING: f64 = 1e-9;
/// In square metres: keeps a projection finite where the Bezier is stationary.
const MIN_SPEED_SQUARED: f64 = 1e-18;
/// As a fraction of the length: a fit with a smaller error has converged.
const CONVERGED: f64 = 1e-6;

pub(super) struct Fit {
    pub handles: [Vec3; 2],
    /// Where the Bezier is nearest to each frame.
    pub parameters: [f64; STEPS + 1],
    /// The greatest distance from a frame to the Bezier.
    pub error: f64,
}

/// Even steps over a range, with the ends on its own side of any kink.
pub(super) fn steps(range: Interval) -> [f64; STEPS + 1] {
    std::array::from_fn(|step| {
        range.after_steps(step as f64, STEPS as f64).max(range.start + KINK_OFFSET).min(range.end - KINK_OFFSET)
    })
}

/// Gauss-Newton on the lengths of the two handles. Only the error normal to the curve counts, so few steps are needed.
pub(super) fn fit(frames: &[Frame; STEPS + 1]) -> Fit {
    let targets = frames.map(|frame| frame.position - frames[0].position);
    let chord = targets[STEPS];
    let out = frames[0].forward.as_dvec3();
    let into = -frames[STEPS].forward.as_dvec3();
    let length: f64 = targets.array_windows().map(|[from, to]| from.distance(*to)).sum();
    let mut reach = DVec2::splat(length / 3.0);
    let mut parameters = std::array::from_fn(|step| step as f64 / STEPS as f64);
    let handles = |reach: DVec2| [(out * reach.x).as_vec3(), (into * reach.y).as_vec3()];
    let mut best = Fit { handles: handles(reach), parameters, error: f64::INFINITY };
    for _ in 0..10 {
        let mut normal_matrix = DMat2::IDENTITY * DAMPING;
        let mut right_side = DVec2::ZERO;
        let mut error = 0f64;
        let [first, second] = [out * reach.x, into * reach.y];
        let position = |t: f64| chord * (t * t * (3.0 - 2.0 * t)) + first.lerp(second, t) * (3.0 * t * (1.0 - t));
        let velocity = |t: f64| {
            chord * (6.0 * t * (1.0 - t))
                + first * (3.0 * (1.0 - t) * (1.0 - 3.0 * t))
                + second * (3.0 * t * (2.0 - 3.0 * t))
        };
        for (t, &target) in parameters.iter_mut().zip(&targets).take(STEPS).skip(1) {
            // Move the parameter to the point of the curve that is nearest to the target.
            for _ in 0..3 {
                *t = (*t
                    + (target - position(*t)).dot(velocity(*t)) / velocity(*t).length_squared().max(MIN_SPEED_SQUARED))
                .clamp(0.0, 1.0);
            }
            let residual = target - position(*t);
            let weight = 3.0 * *t * (1.0 - *t);
            let along = velocity(*t).normalize_or_zero();
            // The Jacobian: how the curve moves sideways as each handle grows.
            let [a, b]: [DVec3; 2] =
                [out * (1.0 - *t), into * *t].map(|shift| (shift - along * shift.dot(along)) * weight);
            normal_matrix += DMat2::from_cols_array(&[a.dot(a), a.dot(b), a.dot(b), b.dot(b)]);
            right_side += DVec2::new(a.dot(residual), b.dot(residual));
            error = error.max(residual.length());
        }
        if error < best.error {
            best = Fit { handles: handles(reach), parameters, error };
        }
        if error < CONVERGED * length {
            break;
        }
        reach =
            (reach + normal_matrix.inverse() * right_side).max(DVec2::splat(0.03 * length)).min(DVec2::splat(length));
    }
    best
}
