//! Approximates a segmented path by cubic Beziers, along each of which the roll is even.

use glam::{Vec3, Vec3A};

use super::fit::{STEPS, fit, steps};
use super::original::{KINK_OFFSET, MIN_LEG_LENGTH};
use crate::curve::{Continuity, roll_between, transported};
use crate::interval::Interval;
use crate::measured::Frame;
use crate::points::precision;
use crate::problem::{Problem, Result};
use crate::segmented::SegmentedPath;

/// In radians: a centimetre at the edge of a 4 m road.
const ROLL_TOLERANCE: f32 = 0.005;
/// A Bezier that rolls or turns further than this, in radians, is halved.
const MAX_TURN: f32 = 1.6;
/// In metres: a Bezier is not halved below this length, so a jump in roll is made within about this much.
const SHORTEST: f64 = 0.02;
/// A path may take this many Beziers, and this many more for each of its own points and corners.
const SPARE_BEZIERS: usize = 20_000;
const BEZIERS_PER_BREAK: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct BezierPoint {
    pub distance: f64,
    pub position: Vec3,
    /// In and out.
    pub handles: [Vec3; 2],
    /// The axes of the frame that leaves the point.
    pub forward: Vec3A,
    pub up: Vec3A,
}

impl BezierPoint {
    /// The roll that turns a nearby frame to this point's. A positive one raises the right side.
    pub fn roll_from(&self, forward: Vec3A, up: Vec3A) -> f32 {
        roll_between(transported(up, forward, self.forward), self.up, self.forward)
    }
}

impl SegmentedPath {
    /// A loop ends on a copy of its first point.
    pub fn beziers(&self, tolerance: f64) -> Result<Vec<BezierPoint>> {
        let Some(start) = self.frame_at(0.0) else { return Ok(Vec::new()) };
        let frame = |distance: f64| self.frame_at(distance).unwrap_or(start);
        let point = |distance: f64, into: Vec3| {
            let Frame { forward, up, .. } = frame((distance + KINK_OFFSET).min(self.length() - KINK_OFFSET));
            BezierPoint { distance, position: self.position_at(distance), handles: [into, Vec3::ZERO], forward, up }
        };
        let mut points = vec![point(0.0, Vec3::ZERO)];
        let mut ends = self.breaks();
        let most = SPARE_BEZIERS + BEZIERS_PER_BREAK * ends.len();
        while let Some((&end, last)) = ends.last().zip(points.last_mut()) {
            let frames = steps(Interval::new(last.distance, end)).map(frame);
            let fit = fit(&frames);
            let rounding = 4.0 * precision(frames[0].position);
            let next = point(end, fit.handles[1]);
            let is_close =
                fit.error <= (0.5 * tolerance).max(rounding) && rolls_evenly(&frames, &fit.parameters, &next);
            if is_close || end - last.distance < 2.0 * SHORTEST.max(rounding) {
                last.handles[1] = fit.handles[0];
                points.push(next);
                ends.pop();
            } else {
                ends.push(last.distance.midpoint(end));
            }
            if points.len() > most {
                return Err(Problem::new(format!("the path rolls or bends so much that it needs over {most} points.")));
            }
        }
        Ok(points)
    }

    /// Where a Bezier must end, from the last to the first.
    fn breaks(&self) -> Vec<f64> {
        let mut breaks: Vec<f64> = (0..self.point_count()).filter_map(|point| self.point_distance(point)).collect();
        for segment in &self.segments {
            let path = segment.path();
            let kinks = path.spans.iter().filter(|span| span.continuity() == Continuity::Kink).map(|span| span.start);
            let own = kinks
                .chain(path.straights.iter().flat_map(|straight| straight.ends()))
                .filter(|&distance| path.cuts.owns(distance));
            breaks.extend(own.map(|distance| distance + segment.offset()));
        }
        breaks.retain(|&distance| distance > MIN_LEG_LENGTH && distance < self.length() - MIN_LEG_LENGTH);
        breaks.push(self.length());
        breaks.sort_by(|a, b| b.total_cmp(a));
        breaks.dedup_by(|next, kept| *kept - *next < MIN_LEG_LENGTH);
        breaks
    }
}

/// Whether the roll beyond parallel transport keeps pace with the Bezier's parameter, as a `Curve3D`'s tilt does.
fn rolls_evenly(frames: &[Frame; STEPS + 1], parameters: &[f64; STEPS + 1], next: &BezierPoint) -> bool {
    let mut rolls = [0.0; STEPS + 1];
    let mut turn = 0.0;
    for (step, [from, to]) in frames.array_windows().enumerate() {
        rolls[step + 1] = rolls[step] + roll_between(transported(from.up, from.forward, to.forward), to.up, to.forward);
        turn += from.forward.distance(to.forward);
    }
    let whole = rolls[STEPS] + next.roll_from(frames[STEPS].forward, frames[STEPS].up);
    whole.abs().max(turn) < MAX_TURN
        && rolls.iter().zip(parameters).all(|(roll, &t)| (roll - whole * t as f32).abs() < ROLL_TOLERANCE)
}
