//! Rebuilds a path through new positions, carrying over its anchors, channels and cuts.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};

use super::cuts::Cuts;
use super::path::{Kinks, Path};
use crate::curve::wide_rotation as wide;
use crate::curve::{Continuity, SpanBuilder, any_up, roll_between, transported};
use crate::ends::End;
use crate::interval::Interval;
use crate::tolerance::MIN_DIVISOR;
use crate::wide::{DoubleVectors, Doubles, LANES, Vectors};

/// A place that the new path passes, with its axes as it arrives and as it leaves.
#[derive(Clone, Copy)]
pub(crate) struct Knot {
    /// On the old path.
    pub distance: f64,
    pub position: DVec3,
    pub forward: [Vec3A; 2],
    pub right: [Vec3A; 2],
}

/// A `Knot` in each lane.
pub(super) struct KnotBlock<S: Simd> {
    pub distance: Doubles<S>,
    pub position: DoubleVectors<S>,
    pub forward: [Vectors<S>; 2],
    pub right: [Vectors<S>; 2],
}

/// Lays spans from knot to knot.
pub(super) struct Retracer {
    builder: SpanBuilder,
    /// Each knot's distance on the old path, and on the new.
    old: Vec<f64>,
    new: Vec<f64>,
    /// The axes with which the path leaves the last knot.
    forward: Vec3A,
    right: Vec3A,
}

/// A piecewise linear map between distances on the old path and on the new, with an entry for each knot.
pub struct Remap {
    old: Vec<f64>,
    pub new: Vec<f64>,
    closed: bool,
}

impl Remap {
    pub fn onto_new(&self, distance: f64) -> f64 {
        self.between(&self.old, &self.new, distance)
    }

    pub fn onto_old(&self, distance: f64) -> f64 {
        self.between(&self.new, &self.old, distance)
    }

    fn between(&self, from: &[f64], to: &[f64], distance: f64) -> f64 {
        if distance.is_infinite() {
            return distance;
        }
        let last = from.len() - 1;
        let laps = if self.closed { (distance / from[last]).floor() } else { 0.0 };
        let distance = distance - laps * from[last];
        let step = from.partition_point(|&knot| knot <= distance).clamp(1, last) - 1;
        let fraction = (distance - from[step]) / (from[step + 1] - from[step]).max(MIN_DIVISOR);
        to[step] * (1.0 - fraction) + to[step + 1] * fraction + laps * to[last]
    }
}

impl Path {
    /// The new path has a ring at every knot, of which there must be at least one. None if that path has no length.
    pub(crate) fn retraced(&self, knots: &[Knot]) -> Option<(Self, Remap)> {
        let mut retracer = Retracer::new(knots[0], knots.len());
        for &knot in &knots[1..] {
            retracer.step_to(knot);
        }
        retracer.finish(self)
    }
}

impl Retracer {
    pub fn new(first: Knot, knots: usize) -> Self {
        let (mut old, mut new) = (Vec::with_capacity(knots), Vec::with_capacity(knots));
        old.push(first.distance);
        new.push(0.0);
        Self {
            builder: SpanBuilder::new(first.position, knots),
            old,
            new,
            forward: first.forward[1],
            right: first.right[1],
        }
    }

    #[inline(never)]
    pub fn step_to(&mut self, knot: Knot) {
        if let Some(span) = self.builder.step_to(knot.position, [self.forward, knot.forward[0]]) {
            for (end, right) in [(End::Start, self.right), (End::End, knot.right[0])] {
                let forward = span.forward(end);
                span.set_up(end, right.cross(forward).try_normalize().unwrap_or_else(|| any_up(forward)));
            }
            span.twist = roll_between(
                transported(span.up(End::Start), span.forward(End::Start), span.forward(End::End)),
                span.up(End::End),
                span.forward(End::End),
            );
        }
        self.old.push(knot.distance);
        self.new.push(self.builder.distance);
        (self.forward, self.right) = (knot.forward[1], knot.right[1]);
    }

    /// As `step_to` for each knot. False, and nothing is added, if any step needs more care.
    #[inline(always)]
    pub fn step_through<S: Simd>(&mut self, simd: S, knots: &KnotBlock<S>) -> bool {
        let forward = [knots.forward[1].of_lane_before(Vectors::splat(simd, self.forward)), knots.forward[0]];
        let right = [knots.right[1].of_lane_before(Vectors::splat(simd, self.right)), knots.right[0]];
        let up = [right[0].cross(forward[0]).normalized(), right[1].cross(forward[1]).normalized()];
        let twist = wide::roll_between(wide::transported(up[0], forward[0], forward[1]), up[1], forward[1]);
        // Any direction that could not be normalised leaves NaN here.
        if twist.simd_eq(twist).any_false() || !self.builder.step_through(simd, knots.position, forward, up, twist) {
            return false;
        }
        let spans = &self.builder.spans;
        self.old.extend(knots.distance.to_array());
        self.new.extend(spans[spans.len() - LANES..].iter().map(|span| span.end()));
        (self.forward, self.right) = (knots.forward[1].last_lane(), knots.right[1].last_lane());
        true
    }

    /// The path takes all but its shape from the `original`. None if it has no length.
    pub fn finish(self, original: &Path) -> Option<(Path, Remap)> {
        let Self { builder, old, new, .. } = self;
        let mut spans = builder.finish(original.closed);
        if spans.len() < 1 + usize::from(original.closed) {
            return None;
        }
        for index in 0..spans.len() {
            if spans[index].continuity() == Continuity::Kink {
                let (before, span) = (spans[(index + spans.len() - 1) % spans.len()], &mut spans[index]);
                let forward = span.forward(End::Start);
                let carried = transported(before.up(End::End), before.forward(End::End), forward);
                span.kink_roll = roll_between(carried, span.up(End::Start), forward);
            }
        }
        let remap = Remap { old, new, closed: original.closed };
        let moved = |old: f64| remap.onto_new(old);
        let Cuts { range, seams, .. } = original.cuts;
        let whole = Interval::new(0.0, spans[spans.len() - 1].end());
        let range = Interval::from_fn(|end| if seams[end] { moved(range.at(end)) } else { whole.at(end) });
        let path = Path {
            kinks: Kinks::of(&spans),
            spans,
            closed: original.closed,
            gravity: original.gravity,
            levelled: None,
            anchors: original.anchors.iter().copied().map(moved).collect(),
            hidden: original.hidden.clone(),
            colors: original.colors.clone(),
            straights: original.straights.iter().map(|straight| straight.map(moved)).collect(),
            channels: original.channels.moved(moved),
            vertical: original.vertical,
            heights: None,
            floor: None,
            inner_ground: None,
            cuts: Cuts { range, ..original.cuts },
            index: Default::default(),
        };
        Some((path, remap))
    }
}
