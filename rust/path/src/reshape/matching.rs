//! Measures a draft against its courses, and adds handles, banks and points until it lies where they do.
//!
//! Whatever makes a path depend on its ends (blends, leans, carried roll, corners that share a leg) is met this one way.

use std::sync::Arc;

use super::Reshaped;
use super::course::{ASIDE, Pose};
use super::draft::{Draft, DraftSpan, Remedy};
use super::fit::steps;
use crate::curve::{nearest_turn, roll_between};
use crate::interval::Interval;
use crate::points::{Attribute, precision};
use crate::problem::Result;
use crate::segmented::SegmentedPath;

/// For the centre line, and again for what the edges add. Together, and between the places looked at, that is within a centimetre.
const TOLERANCE: f64 = 0.003;
/// A step in width or roll, which no blend can make, is made within this length.
const SHORTEST_LEG: f64 = 0.02;
const MAX_PARTS: f64 = 64.0;
const MAX_ROUNDS: usize = 60;
/// In metres, how far a change of `conform` is taken to move the path.
const CONFORM_REACH: f32 = 2.0;

impl Draft<'_> {
    pub fn matched(mut self) -> Result<Reshaped> {
        let mut spline_path = SegmentedPath::default();
        for _ in 0..MAX_ROUNDS {
            let points = self.blank.with_points(self.knots.iter().map(|knot| &knot.point));
            spline_path = self.courses[0].measure(Arc::new(points), spline_path)?;
            // Roll depends on the shape, and blends on the roll at each point.
            let is_changed = self.remedy(&spline_path, Self::shape_error, true)
                || self.correct_banks(&spline_path)
                || self.remedy(&spline_path, Self::blend_error, false);
            if !is_changed {
                break;
            }
        }
        let points = self.blank.with_points(self.knots.iter().map(|knot| &knot.point));
        Ok(Reshaped { points, sources: self.knots.iter().map(|knot| knot.source).collect() })
    }

    /// Treats the legs that have too much of an error. False if there were none.
    fn remedy(&mut self, spline_path: &SegmentedPath, error: fn(&Self, [Pose; 2]) -> f64, is_shape: bool) -> bool {
        let mut is_any = false;
        for index in 0..self.knots.len() {
            let Some(leg) = self.knots[index].leg.filter(|leg| leg.length() > 100.0 * ASIDE) else { continue };
            let drafted =
                Interval::from_fn(|end| spline_path.point_distance(end.pick(index, index + 1)).unwrap_or(0.0));
            // A lean can come and go anywhere along a leg. All else is a cubic from end to end.
            let leans = !is_shape && self.courses.iter().any(|course| course.rules.auto_bank != 0.0);
            let parts =
                if leans { (leg.length() / self.courses[0].rules.bank_window()).ceil().min(MAX_PARTS) } else { 1.0 };
            let looks = |range: Interval| {
                let joint = move |part: u32| range.after_steps(part.into(), parts);
                (0..parts as u32).flat_map(move |part| steps(Interval::new(joint(part), joint(part + 1))))
            };
            let strays = looks(leg.range).zip(looks(drafted)).any(|(wanted, drafted)| {
                let poses = [self.courses[leg.course].pose(wanted), Pose::on(spline_path, drafted)];
                error(self, poses) > TOLERANCE + leg.slack + 4.0 * precision(poses[0].frame.position)
            });
            let remedy = match strays {
                true if is_shape && !leg.is_fitted => Remedy::Fit,
                true if leg.length() > 2.0 * SHORTEST_LEG => Remedy::Cut(self.place_to_cut(&leg)),
                _ => continue,
            };
            (self.knots[index].leg, is_any) = (Some(DraftSpan { remedy: Some(remedy), ..leg }), true);
        }
        if is_any {
            self.apply_remedies();
        }
        is_any
    }

    /// A Bezier is poor at following a straight into a bend, so a fitted leg is cut where one ends.
    fn place_to_cut(&self, leg: &DraftSpan) -> f64 {
        let (straights, inner) = (&self.courses[leg.course].whole.straights, leg.range.grown(-SHORTEST_LEG));
        let next = straights.get(straights.partition_point(|straight| straight.end < inner.start));
        let end = next.map(|straight| if straight.start < inner.start { straight.end } else { straight.start });
        end.filter(|&end| leg.is_fitted && end < inner.end).unwrap_or(leg.range.middle())
    }

    /// How far from the centre line the mesh may reach.
    fn reach(&self, pose: &Pose) -> f32 {
        (0.5 * pose.frame.width() * pose.frame.size().max(1.0)).max(if self.courses[0].rules.is_round {
            0.0
        } else {
            1.0
        })
    }

    /// How far a radian of roll moves the mesh.
    fn roll_reach(&self, pose: &Pose) -> f32 {
        if self.courses[0].rules.is_round { 0.0 } else { self.reach(pose) }
    }

    fn shape_error(&self, [wanted, drafted]: [Pose; 2]) -> f64 {
        let swing = wanted.frame.forward.distance(drafted.frame.forward) * self.reach(&wanted);
        wanted.frame.position.distance(drafted.frame.position).max(swing.into())
    }

    fn blend_error(&self, [wanted, drafted]: [Pose; 2]) -> f64 {
        let (a, b) = (wanted.frame, drafted.frame);
        let roll = roll_between(a.up, b.up, a.forward).abs() * self.roll_reach(&wanted);
        let growth = (0.5 * (a.width() - b.width()).abs()).max((a.size() - b.size()).abs() * self.reach(&wanted));
        roll.hypot(growth).max((wanted.conform - drafted.conform).abs() * CONFORM_REACH).into()
    }

    /// Gives each point the bank that makes up for any other roll. False if none needed it.
    fn correct_banks(&mut self, spline_path: &SegmentedPath) -> bool {
        let (mut is_any, mut last_roll) = (false, 0f32);
        for index in 0..self.knots.len() {
            let leaving = self.knots[index].leg.map(|leg| (leg, leg.range.start, ASIDE));
            let arriving = || self.knots[index.checked_sub(1)?].leg.map(|leg| (leg, leg.range.end, -ASIDE));
            let Some(((leg, distance, aside), drafted)) =
                leaving.or_else(arriving).zip(spline_path.point_distance(index))
            else {
                continue;
            };
            let (wanted, drafted) =
                (self.courses[leg.course].pose(distance + aside), Pose::on(spline_path, drafted + aside));
            let roll = roll_between(drafted.frame.up, wanted.frame.up, wanted.frame.forward);
            if f64::from(roll.abs() * self.roll_reach(&wanted)) > 0.25 * TOLERANCE && roll.abs() > 1e-5 {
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
