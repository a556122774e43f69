//! The bank of a `Curve3D`, which blends evenly in each Bezier's parameter, not by distance.

use std::f32::consts::TAU;

use super::channel::Channel;
use super::path::Path;
use crate::points::{Attribute, CleanPoints};

const KEYS_IN_A_LEG: usize = 16;
/// A repeated point with another tilt makes its change within this length.
const JUMP_LENGTH: f64 = 0.1;

pub(super) fn channel(path: &Path, points: &CleanPoints) -> Channel {
    let tilt = |point: usize| points.given.value(Attribute::Bank, point);
    // A jump of whole turns does not show, so it is left out of all that follows.
    let (mut keys, mut turns) = (Vec::with_capacity(points.len()), 0.0);
    for leg in 0..points.legs() {
        let (ends, is_last) = (points.leg_ends(leg), leg + 1 == points.legs());
        let (start, end) = (path.anchors[ends[0]], if is_last { path.length() } else { path.anchors[ends[1]] });
        let [from, to] = ends.map(|point| tilt(point) + turns);
        let jump = if is_last && !path.closed {
            0.0
        } else {
            tilt(points.leg_ends((leg + 1) % points.legs())[0]) - tilt(ends[1])
        };
        let whole_turns = (jump / TAU).round() * TAU;
        let arrival = if (jump - whole_turns).abs() > 1e-3 { end - JUMP_LENGTH.min(0.25 * (end - start)) } else { end };
        keys.push((start, from));
        if from != to {
            let between = fractions_of_length(points, ends).into_iter().zip(1..).map(|(fraction, key): (f64, u8)| {
                (start + fraction * (end - start), from + (to - from) * f32::from(key) / KEYS_IN_A_LEG as f32)
            });
            keys.extend(between.filter(|&(distance, _)| distance < arrival - 1e-3 * (end - start)));
        }
        keys.push((arrival, to));
        turns -= whole_turns;
    }
    Channel::new(keys.into_iter(), path.closed.then_some((path.length(), turns)))
}

/// How much of a leg's length lies before each key.
fn fractions_of_length(points: &CleanPoints, ends: [usize; 2]) -> [f64; KEYS_IN_A_LEG] {
    let [start, end] = ends.map(|point| points.given.positions[point].as_dvec3());
    let [out, into] = points.given.leg_handles(ends).map(|handle| handle.as_dvec3());
    let (mut length, mut last) = (0.0, start);
    let lengths: [f64; KEYS_IN_A_LEG] = std::array::from_fn(|key| {
        let t = (key + 1) as f64 / KEYS_IN_A_LEG as f64;
        let position = start.lerp(end, t * t * (3.0 - 2.0 * t)) + out.lerp(into, t) * (3.0 * t * (1.0 - t));
        length += position.distance(std::mem::replace(&mut last, position));
        length
    });
    lengths.map(|so_far| so_far / length)
}
