//! Lays rings out a block at a time, wherever no mitre is near. `RingLayout::add_one_by_one` is the scalar
//! reference.

use fearless_simd::mask32x8;
use fearless_simd::prelude::*;

use super::alignment::Alignment;
use super::ring::Rings;
use super::ring_block::{RingBlock, distance_words};
use super::rings::PINCHED_SIZE;
use crate::curve::wide_rotation::rolled;
use crate::curve::{Continuity, Poses};
use crate::ends::End;
use crate::measured::{Channels, Path, Sample, Station};
use crate::points::Attribute;
use crate::wide::{Doubles, Floats, LANES, Vectors};

/// A channel's value, and its change per metre, at each station.
#[derive(Clone, Copy)]
struct Samples<S: Simd> {
    value: Floats<S>,
    rate: Floats<S>,
}

impl<S: Simd> Samples<S> {
    #[inline(always)]
    fn constant(simd: S, value: f32) -> Self {
        Self { value: Floats::splat(simd, value), rate: Floats::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn at(simd: S, stations: &[Station; LANES], channel: impl Fn(f64) -> Sample) -> Self {
        let samples = stations.map(|station| channel(station.distance));
        Self {
            value: Floats::from_fn(simd, |lane| samples[lane].value),
            rate: Floats::from_fn(simd, |lane| samples[lane].rate),
        }
    }
}

/// A `Frame` at each distance.
struct Frames<S: Simd> {
    distance: Doubles<S>,
    position: Vectors<S>,
    forward: Vectors<S>,
    up: Vectors<S>,
    twist: Floats<S>,
    size: Samples<S>,
    width: Samples<S>,
}

/// Adds the ring at each station. With a `hard_cos`, that at a kink is the one that both spans share. False, and nothing
/// is added, if any needs more care: at a kink that is sharper than that, or where the section shrinks to a point.
#[inline(always)]
pub(super) fn add_block<S: Simd>(
    simd: S,
    path: &Path,
    alignment: &Alignment,
    hard_cos: Option<f32>,
    stations: &[Station; LANES],
    rings: &mut Rings,
) -> bool {
    let distances = Doubles::from_fn(simd, |lane| stations[lane].distance);
    let own = path.gather_spans(simd, stations, |own| own);
    let Poses { position, forward, up } = own.poses(distances);
    let mut frames = Frames {
        distance: distances,
        position: position.narrowed(),
        forward,
        up,
        twist: own.twist_rate(),
        size: Samples::constant(simd, path.channels[Attribute::Size].max()),
        width: Samples::constant(simd, path.channels[Attribute::Width].max()),
    };
    let at_start = mask32x8::from_bitmask(simd, own.start.simd_eq(distances).to_bitmask());
    let is_kink = own.starts_with(Continuity::Kink) & at_start & mask32x8::splat(simd, hard_cos.is_some());
    if is_kink.any_true() {
        let before = path.gather_spans(simd, stations, |own| path.span_before(own));
        frames.forward = before.forward[End::End].where_else(is_kink, forward);
        frames.up = before.up[End::End].where_else(is_kink, up);
        frames.twist = is_kink.select(before.twist_rate(), frames.twist);
    }
    if !path.channels.are_plain() {
        frames.follow_channels(simd, &path.channels, stations);
    }
    if alignment.drawn_width.is_none() && frames.size.value.simd_le(PINCHED_SIZE).any_true() {
        return false;
    }
    let mut lean = None;
    let mut bisector = forward;
    if let Some(hard_cos) = hard_cos.filter(|_| is_kink.any_true()) {
        let cos = frames.forward.dot(forward);
        if (is_kink & cos.simd_lt(hard_cos)).any_true() {
            return false;
        }
        let zero = Floats::splat(simd, 0.0);
        frames.up = rolled(frames.up, frames.forward, is_kink.select(own.kink_roll, zero) * 0.5);
        lean = Some(forward * is_kink.select((cos + 1.0).recip(), zero));
        let sum = frames.forward + forward;
        bisector = (sum / sum.length_squared().sqrt()).where_else(is_kink, forward);
    }
    rings.push_block(&RingBlock { forward: bisector, ..aligned(simd, alignment, &frames, lean) });
    true
}

impl<S: Simd> Frames<S> {
    /// Applies the roll, size and width, as `Path::frame` does.
    #[inline(always)]
    fn follow_channels(&mut self, simd: S, channels: &Channels, stations: &[Station; LANES]) {
        let roll = Samples::at(simd, stations, |distance| channels.roll(distance));
        self.up = rolled(self.up, self.forward, roll.value);
        self.twist += roll.rate;
        self.size = Samples::at(simd, stations, |distance| channels[Attribute::Size].at(distance));
        self.width = Samples::at(simd, stations, |distance| channels[Attribute::Width].at(distance));
    }
}

/// As `RingLayout::aligned`, but with no lead.
#[inline(always)]
fn aligned<S: Simd>(
    simd: S,
    alignment: &Alignment,
    frames: &Frames<S>,
    lean: Option<Vectors<S>>,
) -> RingBlock<Floats<S>> {
    let Frames { distance, position, forward, up, twist, size, width } = *frames;
    let zero = Floats::splat(simd, 0.0);
    let right = forward.cross(up);
    let (offset_x, offset_y) = (width.value * alignment.across + alignment.offset.x, alignment.offset.y);
    let (x, y) = match lean {
        Some(lean) => (right - forward * right.dot(lean), up - forward * up.dot(lean)),
        None => (right, up),
    };
    let (scale_x, scale_y) = match alignment.drawn_width {
        Some(drawn) => (Samples { value: width.value / drawn, rate: width.rate / drawn }, Samples::constant(simd, 1.0)),
        None => (size, size),
    };
    let mut flow_x = Vectors::new(zero, zero, zero);
    let mut flow_y = flow_x;
    let is_steady = twist.simd_eq(0.0) & size.rate.simd_eq(0.0) & width.rate.simd_eq(0.0);
    if is_steady.any_false() {
        let drift_x = twist * -offset_y + width.rate * alignment.across;
        let moving_x = Vectors::new(drift_x, scale_x.rate, -twist * scale_y.value) * scale_x.value.recip();
        let moving_y = Vectors::new(twist * offset_x, twist * scale_x.value, scale_y.rate) * scale_y.value.recip();
        flow_x = flow_x.where_else(is_steady, moving_x);
        flow_y = flow_y.where_else(is_steady, moving_y);
    }
    let origin = position + (x * offset_x + y * offset_y);
    let distance = distance_words(distance);
    RingBlock {
        distance,
        origin,
        x: x * scale_x.value,
        y: y * scale_y.value,
        forward,
        lead: zero,
        flags: zero,
        flow_x,
        flow_y,
    }
}
