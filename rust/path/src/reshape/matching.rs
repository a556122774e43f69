//! Measures a draft against its originals, and adds handles, banks and points until it lies where they do.
//!
//! Blends, automatic banking, transported roll and corners that share a leg all change when a path gets new ends.
//! Measuring and refining corrects them all, with no special case for each.

use std::sync::Arc;

use super::Reshaped;
use super::draft::{Draft, DraftLeg, Refinement};
use super::fit::steps;
use super::original::{KINK_OFFSET, MIN_LEG_LENGTH, Pose};
use crate::curve::{nearest_turn, roll_between};
use crate::ends::End;
use crate::interval::Interval;
use crate::points::{Attribute, precision};
use crate::problem::Result;
use crate::segmented::SegmentedPath;

/// In metres, allowed once for the centre line and once more for the edges. That leaves room within a centimetre for
/// the error between samples.
const TOLERANCE: f64 = 0.003;
/// A step in width or roll, which no blend can make, is made within this length.
const SHORTEST_LEG: f64 = 0.02;
const MAX_PARTS: f64 = 64.0;
const MAX_ROUNDS: usize = 60;
/// In metres, how far a change of `conform` is taken to move the path.
const CONFORM_REACH: f32 = 2.0;
/// In radians: a smaller error in roll is rounding, which no bank can correct.
const MIN_ROLL: f32 = 1e-5;

/// What a round of refinement compares.
#[derive(Clone, Copy, PartialEq)]
enum Check {
    /// Position and direction.
    Shape,
    /// Roll, size, width and conform.
    Blends,
}

impl Draft<'_> {
    pub fn matched(mut self) -> Result<Reshaped> {
        let mut spline_path = SegmentedPath::default();
        for _ in 0..MAX_ROUNDS {
            let points = self.settings.with_points(self.knots.iter().map(|knot| &knot.point));
            spline_path = self.originals[0].measure(Arc::new(points), spline_path)?;
            // Roll depends on the shape, and blends on the roll at each point.
            let is_changed = self.refine(&spline_path, Check::Shape)
                || self.correct_banks(&spline_path)
                || self.refine(&spline_path, Check::Blends);
            if !is_changed {
                break;
            }
        }
        let points = self.settings.with_points(self.knots.iter().map(|knot| &knot.point));
        Ok(Reshaped { points, sources: self.knots.iter().map(|knot| knot.source).collect() })
    }

    /// Fits or splits each leg whose error is over the tolerance. False if there were none.
    fn refine(&mut self, spline_path: &SegmentedPath, check: Check) -> bool {
        let mut is_any = false;
        for index in 0..self.knots.len() {
            let Some(leg) = self.knots[index].leg.filter(|leg| leg.length() > MIN_LEG_LENGTH) else { continue };
            let drafted =
                Interval::from_fn(|end| spline_path.point_distance(end.pick(index, index + 1)).unwrap_or(0.0));
            // Automatic banking can vary anywhere along a leg, so it needs more samples. All else is one cubic.
            let leans = check == Check::Blends && self.originals.iter().any(|original| original.rules.auto_bank != 0.0);
            let parts =
                if leans { (leg.length() / self.originals[0].rules.bank_window()).ceil().min(MAX_PARTS) } else { 1.0 };
            let samples = |range: Interval| {
                let joint = move |part: u32| range.after_steps(part.into(), parts);
                (0..parts as u32).flat_map(move |part| steps(Interval::new(joint(part), joint(part + 1))))
            };
            let strays = samples(leg.range).zip(samples(drafted)).any(|(wanted, drafted)| {
                let wanted = self.originals[leg.original].pose(wanted);
                let drafted = Pose::on(spline_path, drafted);
                let error = match check {
                    Check::Shape => self.shape_error(wanted, drafted),
                    Check::Blends => self.blend_error(wanted, drafted),
                };
                error > TOLERANCE + leg.slack + 4.0 * precision(wanted.frame.position)
            });
            let refinement = match strays {
                true if check == Check::Shape && !leg.is_fitted => Refinement::Fit,
                true if leg.length() > 2.0 * SHORTEST_LEG => Refinement::Cut(self.place_to_cut(&leg)),
                _ => continue,
            };
            self.knots[index].leg = Some(DraftLeg { refinement: Some(refinement), ..leg });
            is_any = true;
        }
        if is_any {
            self.apply_refinements();
        }
        is_any
    }

    /// A Bezier is poor at following a straight into a bend, so a fitted leg is cut where one ends.
    fn place_to_cut(&self, leg: &DraftLeg) -> f64 {
        let straights = &self.originals[leg.original].whole.straights;
        let inner = leg.range.grown(-SHORTEST_LEG);
        let next = straights.get(straights.partition_point(|straight| straight.end < inner.start));
        let end = next.map(|straight| if straight.start < inner.start { straight.end } else { straight.start });
        match end {
            Some(end) if leg.is_fitted && end < inner.end => end,
            _ => leg.range.middle(),
        }
    }

    /// How far from the centre line the mesh may reach.
    fn reach(&self, pose: &Pose) -> f32 {
        let least = if self.originals[0].rules.is_round { 0.0 } else { 1.0 };
        (0.5 * pose.frame.width() * pose.frame.size().max(1.0)).max(least)
    }

    /// How far a radian of roll moves the mesh.
    fn roll_reach(&self, pose: &Pose) -> f32 {
        if self.originals[0].rules.is_round { 0.0 } else { self.reach(pose) }
    }

    fn shape_error(&self, wanted: Pose, drafted: Pose) -> f64 {
        let swing = wanted.frame.forward.distance(drafted.frame.forward) * self.reach(&wanted);
        wanted.frame.position.distance(drafted.frame.position).max(swing.into())
    }

    fn blend_error(&self, wanted: Pose, drafted: Pose) -> f64 {
        let (a, b) = (wanted.frame, drafted.frame);
        let roll = roll_between(a.up, b.up, a.forward).abs() * self.roll_reach(&wanted);
        let growth = (0.5 * (a.width() - b.width()).abs()).max((a.size() - b.size()).abs() * self.reach(&wanted));
        roll.hypot(growth).max((wanted.conform - drafted.conform).abs() * CONFORM_REACH).into()
    }

    /// Gives each point the bank that makes up for any other roll. False if none needed it.
    fn correct_banks(&mut self, spline_path: &SegmentedPath) -> bool {
        let mut is_any = false;
        let mut last_roll = 0f32;
        for index in 0..self.knots.len() {
            // Compare on the leg that leaves the point, or else on the one that arrives.
            let (leg, end) = if let Some(leaving) = self.knots[index].leg {
                (leaving, End::Start)
            } else if index > 0
                && let Some(arriving) = self.knots[index - 1].leg
            {
                (arriving, End::End)
            } else {
                continue;
            };
            let Some(drafted) = spline_path.point_distance(index) else { continue };
            let inward = end.pick(KINK_OFFSET, -KINK_OFFSET);
            let wanted = self.originals[leg.original].pose(leg.range.at(end) + inward);
            let drafted = Pose::on(spline_path, drafted + inward);
            let roll = roll_between(drafted.frame.up, wanted.frame.up, wanted.frame.forward);
            if f64::from(roll.abs() * self.roll_reach(&wanted)) > 0.25 * TOLERANCE && roll.abs() > MIN_ROLL {
                // Half a turn must go the same way at every point.
                last_roll = nearest_turn(roll, last_roll);
                self.knots[index].point[Attribute::Bank] += last_roll;
                is_any = true;
            } else {
                last_roll = 0.0;
            }
        }
        is_any
    }
}
