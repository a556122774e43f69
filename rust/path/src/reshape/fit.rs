//! The one Bezier that best follows a run of frames, leaving and arriving as they do.

use glam::{DMat2, DVec2, DVec3, Vec3};

use super::course::ASIDE;
use crate::interval::Interval;
use crate::measured::Frame;

/// The frames are this many even steps apart.
pub(super) const STEPS: usize = 12;

pub(super) struct Fit {
    pub handles: [Vec3; 2],
    /// Where the Bezier is nearest to each frame.
    pub parameters: [f64; STEPS + 1],
    pub error: f64,
}

/// Even steps over a range, with the ends on its own side of any kink.
pub(super) fn steps(range: Interval) -> [f64; STEPS + 1] {
    std::array::from_fn(|step| {
        range.after_steps(step as f64, STEPS as f64).max(range.start + ASIDE).min(range.end - ASIDE)
    })
}

/// Gauss-Newton on the lengths of the two handles. Only misses across the curve count, so it settles in a few steps.
pub(super) fn fit(frames: &[Frame; STEPS + 1]) -> Fit {
    let targets = frames.map(|frame| frame.position - frames[0].position);
    let (chord, out, into) = (targets[STEPS], frames[0].forward.as_dvec3(), -frames[STEPS].forward.as_dvec3());
    let length: f64 = targets.array_windows().map(|[from, to]| from.distance(*to)).sum();
    let (mut reach, mut parameters) =
        (DVec2::splat(length / 3.0), std::array::from_fn(|step| step as f64 / STEPS as f64));
    let handles = |reach: DVec2| [(out * reach.x).as_vec3(), (into * reach.y).as_vec3()];
    let mut best = Fit { handles: handles(reach), parameters, error: f64::INFINITY };
    for _ in 0..10 {
        let (mut normal, mut pull, mut error) = (DMat2::IDENTITY * 1e-9, DVec2::ZERO, 0f64);
        let [first, second] = [out * reach.x, into * reach.y];
        let position = |t: f64| chord * (t * t * (3.0 - 2.0 * t)) + first.lerp(second, t) * (3.0 * t * (1.0 - t));
        let velocity = |t: f64| {
            chord * (6.0 * t * (1.0 - t))
                + first * (3.0 * (1.0 - t) * (1.0 - 3.0 * t))
                + second * (3.0 * t * (2.0 - 3.0 * t))
        };
        for (t, &target) in parameters.iter_mut().zip(&targets).take(STEPS).skip(1) {
            for _ in 0..3 {
                *t = (*t + (target - position(*t)).dot(velocity(*t)) / velocity(*t).length_squared().max(1e-18))
                    .clamp(0.0, 1.0);
            }
            let (miss, weight, along) =
                (target - position(*t), 3.0 * *t * (1.0 - *t), velocity(*t).normalize_or_zero());
            let [a, b]: [DVec3; 2] =
                [out * (1.0 - *t), into * *t].map(|shift| (shift - along * shift.dot(along)) * weight);
            normal += DMat2::from_cols_array(&[a.dot(a), a.dot(b), a.dot(b), b.dot(b)]);
            (pull, error) = (pull + DVec2::new(a.dot(miss), b.dot(miss)), error.max(miss.length()));
        }
        if error < best.error {
            best = Fit { handles: handles(reach), parameters, error };
        }
        if error < 1e-6 * length {
            break;
        }
        reach = (reach + normal.inverse() * pull).max(DVec2::splat(0.03 * length)).min(DVec2::splat(length));
    }
    best
}
