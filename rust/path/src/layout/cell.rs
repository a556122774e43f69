//! How far a part of a span strays from a straight run.

use glam::{Vec2, Vec3};

use super::accuracy::{Accuracy, SectionSize, Tolerances};
use crate::curve::Span;
use crate::interval::Interval;
use crate::measured::Channels;
use crate::points::{Attribute, precision};

/// Caps the rings spent on keeping a taper's texture straight. No road or rail needs more.
const MAX_SKEW_STEPS: f32 = 256.0;

/// A part of one span in which every channel is one cubic.
pub(super) struct Cell {
    pub from: f64,
    pub to: f64,
    /// How far the true shape bulges from a straight run between the ends.
    pub bulge: f32,
    pub turn: f32,
    pub twist: f32,
    /// How far a taper would bend a texture's lines along a quad's diagonal, as a fraction of what is allowed.
    pub skew: f32,
    /// The shifts that size and width cause at each end.
    pub shifts: [Vec2; 2],
}

impl Cell {
    /// All of a span on a path whose channels have no keys.
    #[inline(always)]
    pub fn whole(span: &Span, size: &SectionSize) -> Self {
        Self::of_shape(span, Interval::new(span.start, span.end()), 1.0, size)
    }

    pub fn with_channels(span: &Span, range: Interval, channels: &Channels, limits: &Tolerances) -> Self {
        let is_whole = range.start == span.start && range.end == span.end();
        let fraction = if is_whole { 1.0 } else { range.length() as f32 / span.length as f32 };
        let mut cell = Self::of_shape(span, range, fraction, &limits.section_size);
        cell.add_channels(channels, limits);
        cell
    }

    /// `fraction` is how much of the span the range is.
    #[inline(always)]
    fn of_shape(span: &Span, range: Interval, fraction: f32, size: &SectionSize) -> Self {
        let turn = span.curve_turn * fraction;
        let bulge = turn * (range.length() as f32 + size.reach * turn) * 0.125;
        let twist = span.twist.abs() * fraction;
        Self { from: range.start, to: range.end, bulge, turn, twist, skew: 0.0, shifts: [Vec2::ZERO; 2] }
    }

    fn add_channels(&mut self, channels: &Channels, limits: &Tolerances) {
        let length = (self.to - self.from) as f32;
        // Each vector here holds size, width and roll.
        let weights = limits.section_size.response.extend(limits.section_size.reach);
        let [(start, start_rate), (end, end_rate)] = [self.from, self.to].map(|distance| {
            let samples = [
                channels[Attribute::Size].at(distance),
                channels[Attribute::Width].at(distance),
                channels.roll(distance),
            ];
            (Vec3::from(samples.map(|sample| sample.value)), Vec3::from(samples.map(|sample| sample.rate)))
        });
        let change = end - start;
        let (a, b) = (start_rate * length - change, end_rate * length - change);
        self.bulge += (a + a + b).abs().max((a + b + b).abs()).dot(weights) * 0.25;
        let [from, to] = [self.from, self.to].map(|distance| channels.shift.at(distance));
        let (c, d) = (from.rate * length - (to.value - from.value), to.rate * length - (to.value - from.value));
        self.bulge += (c + c + d).abs().max((c + d + d).abs()) * 0.25;
        let fastest = change.abs() + 0.5 * a.abs().max(b.abs());
        self.twist += fastest.z;
        self.skew = (0.25 * fastest.truncate().dot(limits.section_size.taper) / (2.0 * limits.accuracy.tolerance))
            .min(MAX_SKEW_STEPS);
        self.shifts = [start, end].map(|values| (values * weights).truncate());
    }

    /// Whether this many even steps are surely enough. False if the accuracy limits their length.
    #[inline(always)]
    pub fn fits_in(&self, steps: f32, limits: &Tolerances) -> bool {
        (limits.accuracy.max_length == 0.0)
            & (self.bulge <= steps * steps * limits.accuracy.tolerance)
            & (self.turn <= steps * limits.step_turn)
            & (self.twist <= steps * limits.max_twist)
            & (self.skew <= steps)
    }

    /// How many even steps keep the cell within the accuracy.
    #[inline]
    pub fn steps(&self, span: &Span, limits: &Tolerances) -> f64 {
        let Accuracy { tolerance, max_length, .. } = limits.accuracy;
        let length = self.to - self.from;
        let by_bend = (self.bulge / tolerance).sqrt().max(self.turn / limits.step_turn);
        let by_shape = by_bend.max(self.twist / limits.max_twist).max(self.skew);
        let by_shape = f64::from(by_shape).min(length / (8.0 * precision(span.to)));
        let by_length = if max_length > 0.0 { length / max_length } else { 0.0 };
        // Truncation, because `ceil` is a library call on baseline x86-64.
        (by_shape.max(by_length) + 0.999_9) as u64 as f64
    }
}
