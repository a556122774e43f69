//! A spline as a segmented path of segments. A segment whose input is unchanged is kept.

use std::sync::{Arc, OnceLock};

use super::cutting::Cut;
use super::segment::{Footing, Measurer, Probed, Segment, SegmentGeometry};
use super::{carried, independent};
use crate::bvh::Bvh;
use crate::curve::{CurveKind, Slack};
use crate::ids::{Id, realign};
use crate::limits::{Limits, MAX_CHUNKS, MAX_PROBES};
use crate::measured::{Path, PathRules};
use crate::points::{Change, ControlPoints};
use crate::problem::{Result, Warnings};

/// How a spline is cut into chunks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Division {
    /// Zero is one chunk.
    pub chunk_length: f64,
    /// Cuts lie at control points, and each chunk is laid out alone.
    pub is_independent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Whole,
    Carried(f64),
    Independent(f64),
}

#[derive(Clone, Debug, Default)]
pub struct SegmentedPath {
    pub points: Arc<ControlPoints>,
    /// What the segments were measured by, besides the points.
    measured_by: Option<(PathRules, Limits, Method)>,
    cuts: Vec<Cut>,
    /// Empty if the input was refused.
    pub segments: Vec<Segment>,
    /// Those that belong to no one segment.
    warnings: Warnings,
    /// Over the segments. Made by the first search.
    pub(super) index: OnceLock<Bvh>,
}

impl SegmentedPath {
    /// Whether both are made of the very same measured segments, and so are the same path.
    pub fn has_same_segments(&self, other: &Self) -> bool {
        let id = |segment: &Segment| segment.id;
        self.segments.iter().map(id).eq(other.segments.iter().map(id))
    }

    /// Measures the points. Whatever segmented path this was before, the result is the same.
    pub fn update(
        &mut self,
        points: Arc<ControlPoints>,
        rules: impl FnOnce(&mut Warnings) -> Result<PathRules>,
        division: Division,
        limits: &Limits,
    ) {
        let mut warnings = Warnings::default();
        if let Err(refusal) =
            rules(&mut warnings).and_then(|rules| self.measure(points, &rules, division, limits, &mut warnings))
        {
            *self = Self::default();
            warnings.add(refusal);
        }
        self.warnings = warnings;
        self.lay_end_to_end();
    }

    fn measure(
        &mut self,
        mut points: Arc<ControlPoints>,
        rules: &PathRules,
        division: Division,
        limits: &Limits,
        warnings: &mut Warnings,
    ) -> Result<()> {
        limits.check_points(points.positions.len())?;
        let method = choose_method(&points, rules, division, warnings);
        if method != Method::Whole {
            points = without_closing_repeats(points);
        }
        let old = std::mem::replace(&mut self.points, points.clone());
        if self.measured_by.replace((*rules, *limits, method)) != Some((*rules, *limits, method)) {
            (self.segments, self.cuts) = Default::default();
        } else if Arc::ptr_eq(&old, &points) {
            return Ok(());
        }

        let mut measurer = Measurer { points: &points, rules, limits, spent: [0; 2] };
        let change = || if self.segments.is_empty() { Change::default() } else { points.change_from(&old) };
        let is_divided = match method {
            Method::Whole => false,
            Method::Carried(length) => {
                let change = change();
                carried::divide(&mut self.segments, change, &mut measurer, length)?
            }
            Method::Independent(length) => {
                let edit = (old.positions.len(), change());
                independent::divide((&mut self.segments, &mut self.cuts), edit, &mut measurer, length)?
            }
        };
        if !is_divided {
            if matches!(method, Method::Independent(_)) {
                warnings.say(format!("independent_chunks is ignored, because it would make over {MAX_CHUNKS} chunks."));
            }
            self.measured_by = self.measured_by.filter(|_| method == Method::Whole);
            (self.segments, self.cuts) = Default::default();
            self.segments.push(measurer.segment(points.clone(), 0, None)?);
        }
        Ok(())
    }

    /// There are too few segments for a tree of their lengths to beat one pass.
    fn lay_end_to_end(&mut self) {
        self.index.take();
        let mut start = 0.0;
        for segment in &mut self.segments {
            (segment.start, start) = (start, start + segment.length);
        }
    }

    /// Makes this the segmented path `air` as it lies in the world. `probe` is given each path that has not met the world yet.
    /// False if it could not answer for one, which leaves this segmented path of no use.
    pub fn probe(&mut self, air: &Self, mut probe: impl FnMut(&Arc<Path>) -> Option<Probed>) -> bool {
        let (mut is_answered, mut probes) = (true, 0);
        let sources: Vec<Id> = air.segments.iter().map(|segment| segment.id).collect();
        realign(
            &mut self.segments,
            |segment| segment.source,
            &sources,
            |index, _| {
                let segment = &air.segments[index];
                let answer = (is_answered && probes <= MAX_PROBES).then(|| probe(segment.path()));
                is_answered &= !matches!(answer, Some(None));
                let Some(mut probed) = answer.flatten() else { return segment.clone() };
                probes += probed.probes;
                probed.warnings.extend(&segment.geometry.probed.warnings);
                let geometry =
                    SegmentGeometry { points: segment.geometry.points.clone(), pins: segment.geometry.pins, probed };
                Segment { source: segment.id, ..Segment::new(geometry, segment.window.clone()) }
            },
        );
        for (segment, source) in self.segments.iter_mut().zip(&air.segments) {
            (segment.window, segment.first_point) = (source.window.clone(), source.first_point);
        }
        (self.points, self.warnings) = (air.points.clone(), air.warnings.clone());
        if self.segments.iter().map(|segment| segment.geometry.probed.probes).sum::<usize>() > MAX_PROBES {
            self.segments =
                air.segments.iter().map(|segment| Segment { source: Id::default(), ..segment.clone() }).collect();
            self.warnings.say(format!(
                "The spline would need more than {MAX_PROBES} probes of the world. Raise terrain_spacing or support_spacing, or split it."
            ));
        }
        self.lay_end_to_end();
        is_answered
    }

    /// Whether the world gave both segmented paths the same answers.
    pub fn met_the_same_world(&self, other: &Self) -> bool {
        fn answers(segment: &Segment) -> (&[u32], &[Footing]) {
            (&segment.geometry.probed.heights, &segment.geometry.probed.footings)
        }
        self.segments.iter().map(answers).eq(other.segments.iter().map(answers))
    }

    pub fn warnings(&self) -> Warnings {
        let mut warnings = self.warnings.clone();
        for (index, segment) in self.segments.iter().enumerate() {
            // Past its cuts, a window has false ends.
            let own = segment.first_point
                ..self.segments.get(index + 1).map_or(self.points.positions.len(), |next| next.first_point);
            let number =
                |point: usize| point.checked_add_signed(segment.window.start).filter(|point| own.contains(point));
            warnings.extend_renumbered(&segment.geometry.probed.warnings, number);
        }
        warnings
    }
}

fn choose_method(points: &ControlPoints, rules: &PathRules, division: Division, warnings: &mut Warnings) -> Method {
    let length = division.chunk_length;
    let is_chunked = length > 0.0 && length <= 1e9;
    if division.is_independent {
        match rules.curve {
            _ if !is_chunked => warnings.say("independent_chunks does nothing without a chunk_length."),
            CurveKind::Hanging(Slack::Length(_), _) if !points.is_curve3d => {
                warnings.say("independent_chunks is ignored, because all spans share rest_length. Use sag instead.");
            }
            _ if points.positions.len() < 2 => {}
            _ => return Method::Independent(length),
        }
    }
    let runs_forward = matches!(rules.curve, CurveKind::Legs(_)) && !points.has_handles() && !points.closed;
    if is_chunked && runs_forward && !rules.looks_ahead && points.positions.len() >= 2 {
        Method::Carried(length)
    } else {
        Method::Whole
    }
}

/// Ending a loop on its first point is a common way to write one.
fn without_closing_repeats(points: Arc<ControlPoints>) -> Arc<ControlPoints> {
    let count = points.positions.len();
    let closes = |&point: &usize| points.closed && points.is_repeat(point, 0) && !points.tilts_between(point, 0);
    let Some(first_repeat) = (2..count).rev().take_while(closes).last() else { return points };
    let mut lap = ControlPoints { closed: true, start_up: points.start_up, ..points.window(0..first_repeat as isize) };
    lap.set_handles(0, [points.leg_handles([first_repeat - 1, first_repeat])[1], points.handle(0)[1]]);
    Arc::new(lap)
}
