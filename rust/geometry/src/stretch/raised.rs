//! A path moved up or down by a different amount at each of its stations.

use glam::Vec3A;

use super::channel::monotone_slope;
use super::cuts::Cuts;
use super::path::{Path, Station};
use crate::curve::{Continuity, SpanBuilder, any_up, roll_between, transported};

impl Path {
    /// The new path, and each station's distance along it. It keeps the side axis of the old, and has
    /// a ring at every station. None if the rises flatten it to nothing.
    pub(crate) fn raised(&self, stations: &[Station], up: Vec3A, rises: &[f32]) -> Option<(Self, Vec<f64>)> {
        let steps = stations.len() - 1;
        let secant = |step: usize| {
            (rises[step + 1] - rises[step]) / (stations[step + 1].distance - stations[step].distance) as f32
        };
        let slope = |station: usize| match station {
            _ if station > 0 && station < steps => monotone_slope(secant(station - 1), secant(station)),
            _ if self.closed => monotone_slope(secant(steps - 1), secant(0)),
            _ => secant(station.min(steps - 1)),
        };
        let pose = |span: usize, station: usize| {
            let (position, forward, old_up) =
                self.spans[span].pose(self.spans[span].fraction(stations[station].distance));
            (
                position + (up * rises[station]).as_dvec3(),
                (forward + up * slope(station)).normalize_or(forward),
                forward.cross(old_up),
            )
        };

        let mut builder = SpanBuilder::new(pose(stations[0].span as usize, 0).0, steps);
        let mut distances = vec![0.0];
        for step in 0..steps {
            let arrives_by = stations[step + 1].span as usize;
            let arrives_by =
                arrives_by - usize::from(arrives_by > 0 && self.spans[arrives_by].start == stations[step + 1].distance);
            let (start, end) = (pose(stations[step].span as usize, step), pose(arrives_by, step + 1));
            if let Some(span) = builder.step_to(end.0, [start.1, end.1]) {
                span.up = [(start.2, span.forward[0]), (end.2, span.forward[1])]
                    .map(|(right, forward)| right.cross(forward).normalize_or(any_up(forward)));
                span.twist = roll_between(
                    transported(span.up[0], span.forward[0], span.forward[1]),
                    span.up[1],
                    span.forward[1],
                );
            }
            distances.push(builder.distance);
        }
        let mut spans = builder.finish(self.closed);
        if spans.len() < 1 + usize::from(self.closed) {
            return None;
        }
        for index in 0..spans.len() {
            let (before, span) = (spans[(index + spans.len() - 1) % spans.len()], &mut spans[index]);
            if span.continuity == Continuity::Kink {
                span.kink_roll = roll_between(
                    transported(before.up[1], before.forward[1], span.forward[0]),
                    span.up[0],
                    span.forward[0],
                );
            }
        }

        let moved = |old: f64| {
            let laps = if self.closed { (old / self.length()).floor() } else { 0.0 };
            let old = old - laps * self.length();
            let step = stations.partition_point(|station| station.distance <= old).clamp(1, steps) - 1;
            let share = (old - stations[step].distance) / (stations[step + 1].distance - stations[step].distance);
            distances[step] + share * (distances[step + 1] - distances[step]) + laps * distances[steps]
        };
        let Cuts { range, seams, .. } = self.cuts;
        let range =
            [0, 1].map(|end| if seams[end] { moved(range[end]) } else { end as f64 * spans[spans.len() - 1].end() });
        let path = Self {
            spans,
            closed: self.closed,
            anchors: self.anchors.iter().copied().map(moved).collect(),
            straights: self.straights.iter().map(|straight| straight.map(moved)).collect(),
            channels: self.channels.moved(moved),
            heights: None,
            cuts: Cuts { range, ..self.cuts },
            index: Default::default(),
        };
        Some((path, distances))
    }
}
