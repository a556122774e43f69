//! Spans in the lanes of vectors, to be evaluated together.

use bytemuck::{Pod, Zeroable, cast, cast_mut, cast_ref};
use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, mask64x8, u32x8};

use super::span::{CONTINUITY_FLAGS, Continuity, KIND_FLAGS, LEVEL, Span, SpanKind};
use super::wide_rotation::{level_up, rolled, transported};
use crate::wide::{DoubleVectors, Doubles, Floats, LANES, Vectors, gather, narrowed, transposed};

/// A span as three rows of numbers. Transposing a row of each span in a block gives a vector for each field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SpanRows {
    place: [f64; LANES],
    heading: [f32; LANES],
    roll: [f32; LANES],
}

/// The fields are those of [`Span`]. Those that go unused cost nothing.
#[derive(Clone, Copy)]
pub(crate) struct SpanBlock<S: Simd> {
    pub simd: S,
    pub start: Doubles<S>,
    pub length: Doubles<S>,
    pub from: DoubleVectors<S>,
    pub to: DoubleVectors<S>,
    pub forward: [Vectors<S>; 2],
    pub curve_turn: Floats<S>,
    pub flags: u32x8<S>,
    pub up: [Vectors<S>; 2],
    pub twist: Floats<S>,
    pub kink_roll: Floats<S>,
}

#[derive(Clone, Copy)]
pub(crate) struct Poses<S: Simd> {
    pub position: DoubleVectors<S>,
    pub forward: Vectors<S>,
    pub up: Vectors<S>,
}

impl<S: Simd> SpanBlock<S> {
    #[inline(always)]
    pub fn gather(simd: S, spans: [&Span; LANES]) -> Self {
        let rows = |lane: usize| cast_ref::<Span, SpanRows>(spans[lane]);
        let [start, length, x, y, z, end_x, end_y, end_z] = gather(simd, |lane| rows(lane).place);
        let (from, to) = (DoubleVectors::new(x, y, z), DoubleVectors::new(end_x, end_y, end_z));
        let [x, y, z, end_x, end_y, end_z, curve_turn, flags] = gather::<S, Floats<S>>(simd, |lane| rows(lane).heading);
        let forward = [Vectors::new(x, y, z), Vectors::new(end_x, end_y, end_z)];
        let [x, y, z, end_x, end_y, end_z, twist, kink_roll] = gather(simd, |lane| rows(lane).roll);
        let up = [Vectors::new(x, y, z), Vectors::new(end_x, end_y, end_z)];
        Self { simd, start, length, from, to, forward, curve_turn, flags: flags.bitcast(), up, twist, kink_roll }
    }

    /// The first spans of a list. If there are too few, the last is repeated.
    #[inline(always)]
    pub fn load(simd: S, spans: &[Span]) -> Self {
        let mut block = [&spans[0]; LANES];
        for (lane, span) in block.iter_mut().enumerate() {
            *span = &spans[lane.min(spans.len() - 1)];
        }
        Self::gather(simd, block)
    }

    /// Appends the first `count` spans.
    #[inline(always)]
    pub fn append_to(&self, spans: &mut Vec<Span>, count: usize) {
        let Self { start, length, from, to, forward: [first, last], curve_turn, flags, .. } = *self;
        let places = transposed([start, length, from.x, from.y, from.z, to.x, to.y, to.z]);
        let headings = transposed([first.x, first.y, first.z, last.x, last.y, last.z, curve_turn, flags.bitcast()]);
        let rolls = self.roll_rows();
        for lane in 0..LANES {
            if lane < count {
                let (place, heading) = (places[lane].to_array(), headings[lane].to_array());
                spans.push(cast(SpanRows { place, heading, roll: rolls[lane].to_array() }));
            }
        }
    }

    /// Writes the ups, twists and kink rolls to the first spans of a list, and marks those as level.
    #[inline(always)]
    pub fn store_level_frames(&self, spans: &mut [Span]) {
        for (span, roll) in spans.iter_mut().zip(&self.roll_rows()) {
            span.set_level(true);
            cast_mut::<Span, SpanRows>(span).roll = roll.to_array();
        }
    }

    #[inline(always)]
    fn roll_rows(&self) -> [Floats<S>; LANES] {
        let Self { up: [first, last], twist, kink_roll, .. } = *self;
        transposed([first.x, first.y, first.z, last.x, last.y, last.z, twist, kink_roll])
    }

    #[inline(always)]
    pub fn is(&self, kind: SpanKind) -> mask32x8<S> {
        (self.flags & KIND_FLAGS).simd_eq(kind as u32)
    }

    #[inline(always)]
    pub fn starts_with(&self, continuity: Continuity) -> mask32x8<S> {
        (self.flags & CONTINUITY_FLAGS).simd_eq(continuity as u32)
    }

    /// Roll per metre, beyond parallel transport.
    #[inline(always)]
    pub fn twist_rate(&self) -> Floats<S> {
        // Adding zero turns -0 into the 0 that `Path::frame` gives.
        self.twist / narrowed(self.length) + 0.0
    }

    /// As [`Span::pose`], at a distance along the path for each.
    #[inline(always)]
    pub fn poses(&self, distance: Doubles<S>) -> Poses<S> {
        let (at_start, at_end) = (distance.simd_le(self.start), distance.simd_ge(self.start + self.length));
        let mut poses = Poses { position: self.from, forward: self.forward[0], up: self.up[0] };
        if at_start.all_true() {
            return poses;
        }
        poses = poses.where_else(self.simd, at_start, self.inner_poses((distance - self.start) / self.length));
        Poses { position: self.to, forward: self.forward[1], up: self.up[1] }.where_else(self.simd, at_end, poses)
    }

    #[inline(always)]
    fn inner_poses(&self, fraction: Doubles<S>) -> Poses<S> {
        let (is_straight, is_level) = (self.is(SpanKind::Straight), (self.flags & LEVEL).simd_eq(LEVEL));
        let u = narrowed(fraction);
        let rest = -u + 1.0;
        let chord = (self.to - self.from).narrowed();
        let length = narrowed(self.length);
        let (a, b) = (self.forward[0] * length - chord, self.forward[1] * length - chord);
        let bulge = (a * rest - b * u) * is_straight.select(Floats::splat(self.simd, 0.0), u * rest);
        let position = self.from + (self.to - self.from) * fraction + bulge.widened();

        let velocity = chord + a * (rest * (u * -3.0 + 1.0)) - b * (u * (u * -3.0 + 2.0));
        let forward = self.forward[0].where_else(is_straight, velocity.normalized());
        let mut up = self.up[0];
        if is_level.any_false() {
            up = rolled(transported(self.up[0], self.forward[0], forward), forward, self.twist * u);
        }
        if is_level.any_true() {
            let sign = Floats::splat(self.simd, 1.0).copysign(self.up[0].y);
            up = (level_up(self.forward[0].where_else(is_straight, velocity)) * sign).where_else(is_level, up);
        }
        Poses { position, forward, up }
    }
}

impl<S: Simd> Poses<S> {
    #[inline(always)]
    fn where_else(self, simd: S, mask: mask64x8<S>, other: Self) -> Self {
        let narrow_mask = mask32x8::from_bitmask(simd, mask.to_bitmask());
        Self {
            position: self.position.where_else(mask, other.position),
            forward: self.forward.where_else(narrow_mask, other.forward),
            up: self.up.where_else(narrow_mask, other.up),
        }
    }
}
