//! Rebuilds a path through new positions, carrying over its anchors, channels and cuts.

use glam::{DVec3, Vec3A};

use super::cuts::Cuts;
use super::path::{Kinks, Path};
use crate::curve::{Continuity, SpanBuilder, any_up, roll_between, transported};
use crate::ends::End;
use crate::interval::Interval;
use crate::tolerance::MIN_DIVISOR;

/// A place that the new path passes, with its axes as it arrives and as it leaves.
pub(crate) struct Knot {
    /// On the old path.
    pub distance: f64,
    pub position: DVec3,
    pub forward: [Vec3A; 2],
    pub right: [Vec3A; 2],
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
        let mut builder = SpanBuilder::new(knots[0].position, knots.len());
        let mut new = Vec::with_capacity(knots.len());
        new.push(0.0);
        for [start, end] in knots.array_windows() {
            if let Some(span) = builder.step_to(end.position, [start.forward[1], end.forward[0]]) {
                for (end, right) in [(End::Start, start.right[1]), (End::End, end.right[0])] {
                    let forward = span.forward(end);
                    span.set_up(end, right.cross(forward).try_normalize().unwrap_or_else(|| any_up(forward)));
                }
                span.twist = roll_between(
                    transported(span.up(End::Start), span.forward(End::Start), span.forward(End::End)),
                    span.up(End::End),
                    span.forward(End::End),
                );
            }
            new.push(builder.distance);
        }
        let mut spans = builder.finish(self.closed);
        if spans.len() < 1 + usize::from(self.closed) {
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
        let remap = Remap { old: knots.iter().map(|knot| knot.distance).collect(), new, closed: self.closed };
        let moved = |old: f64| remap.onto_new(old);
        let Cuts { range, seams, .. } = self.cuts;
        let whole = Interval::new(0.0, spans[spans.len() - 1].end());
        let range = Interval::from_fn(|end| if seams[end] { moved(range.at(end)) } else { whole.at(end) });
        let path = Self {
            kinks: Kinks::of(&spans),
            spans,
            closed: self.closed,
            anchors: self.anchors.iter().copied().map(moved).collect(),
            hidden: self.hidden.clone(),
            colors: self.colors.clone(),
            straights: self.straights.iter().map(|straight| straight.map(moved)).collect(),
            channels: self.channels.moved(moved),
            vertical: self.vertical,
            heights: None,
            floor: None,
            cuts: Cuts { range, ..self.cuts },
            index: Default::default(),
        };
        Some((path, remap))
    }
}
