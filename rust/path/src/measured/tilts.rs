//! The bank of a `Curve3D`, which blends evenly in each Bezier's parameter, not by distance.

use std::f32::consts::TAU;

use super::channel::{Channel, Keyframe, Period};
use super::path::Path;
use crate::points::{Attribute, CleanPoints};

const KEYS_IN_A_LEG: usize = 16;
/// In metres: a repeated point with another tilt makes its change within this length.
const JUMP_LENGTH: f64 = 0.1;
/// In radians: a smaller jump in tilt needs no length of its own.
const MIN_JUMP: f32 = 1e-3;
/// As a fraction of a leg: how far its inner keys stay from its last, so that the slope between them is sound.
const KEY_CLEARANCE: f64 = 1e-3;

pub(super) fn channel(path: &Path, points: &CleanPoints) -> Channel {
    let tilt = |point: usize| points.given.value(Attribute::Bank, point);
    // A jump of whole turns does not show, so it is left out of all that follows.
    let mut turns = 0.0;
    let mut keys = Vec::with_capacity(points.len());
    for leg in 0..points.legs() {
        let ends = points.leg_ends(leg);
        let is_last = leg + 1 == points.legs();
        let start = path.anchors[ends[0]];
        let end = if is_last { path.length() } else { path.anchors[ends[1]] };
        let [from, to] = ends.map(|point| tilt(point) + turns);
        let jump = if is_last && !path.closed {
            0.0
        } else {
            tilt(points.leg_ends((leg + 1) % points.legs())[0]) - tilt(ends[1])
        };
        let whole_turns = (jump / TAU).round() * TAU;
        let arrival =
            if (jump - whole_turns).abs() > MIN_JUMP { end - JUMP_LENGTH.min(0.25 * (end - start)) } else { end };
        keys.push(Keyframe { distance: start, value: from });
        if from != to {
            for (fraction, key) in fractions_of_length(points, ends).into_iter().zip(1u8..) {
                let distance = start + fraction * (end - start);
                if distance < arrival - KEY_CLEARANCE * (end - start) {
                    let value = from + (to - from) * f32::from(key) / KEYS_IN_A_LEG as f32;
                    keys.push(Keyframe { distance, value });
                }
            }
        }
        keys.push(Keyframe { distance: arrival, value: to });
        turns -= whole_turns;
    }
    Channel::new(keys.into_iter(), path.closed.then_some(Period { length: path.length(), gain: turns }))
}

/// How much of a leg's length lies before each key.
fn fractions_of_length(points: &CleanPoints, ends: [usize; 2]) -> [f64; KEYS_IN_A_LEG] {
    let [start, end] = ends.map(|point| points.given.positions[point].as_dvec3());
    let [out, into] = points.given.leg_handles(ends).map(|handle| handle.as_dvec3());
    let mut lengths = [0.0; KEYS_IN_A_LEG];
    let mut length = 0.0;
    let mut last = start;
    for (key, so_far) in lengths.iter_mut().enumerate() {
        let t = (key + 1) as f64 / KEYS_IN_A_LEG as f64;
        let position = start.lerp(end, t * t * (3.0 - 2.0 * t)) + out.lerp(into, t) * (3.0 * t * (1.0 - t));
        length += position.distance(last);
        last = position;
        *so_far = length;
    }
    lengths.map(|so_far| so_far / length)
}
