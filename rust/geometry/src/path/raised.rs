//! A path moved up or down by a different amount at each of its stops.

use glam::Vec3A;

use super::Path;
use super::rotation::{any_up, roll_between, transported};
use super::span::Joint;
use super::tracer::Tracer;
use super::track::monotone_slope;
use crate::layout::Stop;

impl Path {
    /// The new path, and each stop's distance along it. It keeps the side axis of the old, and has
    /// a ring at every stop. None if the rises flatten it to nothing.
    pub(crate) fn raised(&self, stops: &[Stop], up: Vec3A, rises: &[f32]) -> Option<(Self, Vec<f64>)> {
        let steps = stops.len() - 1;
        let secant =
            |step: usize| (rises[step + 1] - rises[step]) / (stops[step + 1].distance - stops[step].distance) as f32;
        let slope = |stop: usize| match stop {
            _ if stop > 0 && stop < steps => monotone_slope(secant(stop - 1), secant(stop)),
            _ if self.closed => monotone_slope(secant(steps - 1), secant(0)),
            _ => secant(stop.min(steps - 1)),
        };
        let pose = |span: usize, stop: usize| {
            let (position, forward, old_up) = self.spans[span].pose(self.spans[span].fraction(stops[stop].distance));
            (
                position + (up * rises[stop]).as_dvec3(),
                (forward + up * slope(stop)).normalize_or(forward),
                forward.cross(old_up),
            )
        };

        let mut tracer = Tracer::new(pose(stops[0].span as usize, 0).0, steps);
        let mut distances = vec![0.0];
        for step in 0..steps {
            let arrives_by = stops[step + 1].span as usize;
            let arrives_by =
                arrives_by - usize::from(arrives_by > 0 && self.spans[arrives_by].start == stops[step + 1].distance);
            let (start, end) = (pose(stops[step].span as usize, step), pose(arrives_by, step + 1));
            if let Some(span) = tracer.step_to(end.0, [start.1, end.1]) {
                span.up = [(start.2, span.forward[0]), (end.2, span.forward[1])]
                    .map(|(right, forward)| right.cross(forward).normalize_or(any_up(forward)));
                span.twist = roll_between(
                    transported(span.up[0], span.forward[0], span.forward[1]),
                    span.up[1],
                    span.forward[1],
                );
            }
            distances.push(tracer.distance);
        }
        let mut spans = tracer.finish(self.closed);
        if spans.len() < 1 + usize::from(self.closed) {
            return None;
        }
        for index in 0..spans.len() {
            let (before, span) = (spans[(index + spans.len() - 1) % spans.len()], &mut spans[index]);
            if span.joint == Joint::Kink {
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
            let step = stops.partition_point(|stop| stop.distance <= old).clamp(1, steps) - 1;
            let share = (old - stops[step].distance) / (stops[step + 1].distance - stops[step].distance);
            distances[step] + share * (distances[step + 1] - distances[step]) + laps * distances[steps]
        };
        let path = Self {
            spans,
            closed: self.closed,
            anchors: self.anchors.iter().copied().map(moved).collect(),
            straights: self.straights.iter().map(|straight| straight.map(moved)).collect(),
            tracks: self.tracks.moved(moved),
            relief: None,
            reverses: self.reverses,
            unchanged: 0.0,
        };
        Some((path, distances))
    }
}
