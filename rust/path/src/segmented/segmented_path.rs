//! Keeps a spline's segments up to date with its points. A segment whose input is unchanged is reused.

use std::sync::{Arc, OnceLock};

use super::cutting::Cut;
use super::segment::{Measurer, Segment};
use super::{carried, independent};
use crate::bvh::Bvh;
use crate::curve::{CurveKind, Slack};
use crate::limits::{Limits, MAX_CHUNKS};
use crate::measured::PathRules;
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

/// How a spline is divided into segments.
#[derive(Clone, Copy, Debug, PartialEq)]
enum DivisionMethod {
    Whole,
    Carried { chunk_length: f64 },
    Independent { chunk_length: f64 },
}

/// Everything besides the points that the segments depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Settings {
    rules: PathRules,
    limits: Limits,
    method: DivisionMethod,
}

#[derive(Clone, Debug, Default)]
pub struct SegmentedPath {
    pub points: Arc<ControlPoints>,
    /// None if the segments cannot be reused.
    measured_by: Option<Settings>,
    cuts: Vec<Cut>,
    /// Empty if the input was refused.
    pub segments: Vec<Segment>,
    /// The warnings that belong to no one segment.
    pub(super) warnings: Warnings,
    /// A BVH over the segments, built by the first search.
    pub(super) index: OnceLock<Bvh>,
}

impl SegmentedPath {
    /// Whether both are made of the very same measured segments, and so are the same path.
    pub fn has_same_segments(&self, other: &Self) -> bool {
        let id = |segment: &Segment| segment.id;
        self.segments.iter().map(id).eq(other.segments.iter().map(id))
    }

    /// Measures the points, reusing what it can. The result equals that of a fresh build.
    pub fn update(
        &mut self,
        points: Arc<ControlPoints>,
        rules: impl FnOnce(&mut Warnings) -> Result<PathRules>,
        division: Division,
        limits: &Limits,
    ) {
        let mut warnings = Warnings::default();
        let measured = match rules(&mut warnings) {
            Ok(rules) => self.measure(points, &rules, division, limits, &mut warnings),
            Err(refusal) => Err(refusal),
        };
        if let Err(refusal) = measured {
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
        if method != DivisionMethod::Whole {
            points = without_closing_repeats(points);
        }
        let old = std::mem::replace(&mut self.points, points.clone());
        let settings = Some(Settings { rules: *rules, limits: *limits, method });
        let is_reusable = self.measured_by == settings;
        self.measured_by = settings;
        if !is_reusable {
            self.discard_segments();
        } else if Arc::ptr_eq(&old, &points) {
            return Ok(());
        }

        let mut measurer = Measurer::new(&points, rules, limits);
        let change = || if self.segments.is_empty() { Change::default() } else { points.change_from(&old) };
        let is_divided = match method {
            DivisionMethod::Whole => false,
            DivisionMethod::Carried { chunk_length } => {
                let change = change();
                carried::divide(&mut self.segments, change, &mut measurer, chunk_length)?
            }
            DivisionMethod::Independent { chunk_length } => {
                let change = change();
                let old_count = old.positions.len();
                independent::divide(&mut self.segments, &mut self.cuts, old_count, change, &mut measurer, chunk_length)?
            }
        };
        if !is_divided {
            if matches!(method, DivisionMethod::Independent { .. }) {
                warnings
                    .warn(format!("independent_chunks is ignored, because it would make over {MAX_CHUNKS} chunks."));
            }
            if method != DivisionMethod::Whole {
                self.measured_by = None;
            }
            self.discard_segments();
            self.segments.push(measurer.segment(points.clone(), 0, None)?);
        }
        Ok(())
    }

    fn discard_segments(&mut self) {
        self.segments = Vec::new();
        self.cuts = Vec::new();
    }

    /// Sets each segment's start. There are too few segments for a tree of their lengths to beat one pass.
    pub(super) fn lay_end_to_end(&mut self) {
        self.index.take();
        let mut start = 0.0;
        for segment in &mut self.segments {
            segment.start = start;
            start += segment.length;
        }
    }

    pub fn warnings(&self) -> Warnings {
        let mut warnings = self.warnings.clone();
        for (index, segment) in self.segments.iter().enumerate() {
            // A window's ends are not the spline's, so warnings about points past the cuts are dropped.
            let own = segment.first_point
                ..self.segments.get(index + 1).map_or(self.points.positions.len(), |next| next.first_point);
            let number =
                |point: usize| point.checked_add_signed(segment.window.start).filter(|point| own.contains(point));
            warnings.extend_renumbered(&segment.geometry.probed.warnings, number);
        }
        warnings
    }
}

fn choose_method(
    points: &ControlPoints,
    rules: &PathRules,
    division: Division,
    warnings: &mut Warnings,
) -> DivisionMethod {
    let length = division.chunk_length;
    let is_chunked = length > 0.0 && length <= 1e9;
    if division.is_independent {
        match rules.curve {
            _ if !is_chunked => warnings.warn("independent_chunks does nothing without a chunk_length."),
            CurveKind::Hanging(Slack::Length(_), _) if !points.is_curve3d => {
                warnings.warn("independent_chunks is ignored, because all spans share rest_length. Use sag instead.");
            }
            _ if rules.is_indivisible => warnings.warn(
                "independent_chunks is ignored, because an area, a shaped sweep, a tile rule, a rope or a simulation is fitted to \
                 the whole path.",
            ),
            _ if points.positions.len() < 2 => {}
            _ => return DivisionMethod::Independent { chunk_length: length },
        }
    }
    let runs_forward = matches!(rules.curve, CurveKind::Legs(_)) && !points.has_handles() && !points.closed;
    if is_chunked && runs_forward && !rules.looks_ahead && points.positions.len() >= 2 {
        DivisionMethod::Carried { chunk_length: length }
    } else {
        DivisionMethod::Whole
    }
}

/// Drops the last points of a loop if they repeat its first, which is a common way to write one.
fn without_closing_repeats(points: Arc<ControlPoints>) -> Arc<ControlPoints> {
    let count = points.positions.len();
    let closes = |&point: &usize| points.closed && points.is_repeat(point, 0) && !points.tilts_between(point, 0);
    let Some(first_repeat) = (2..count).rev().take_while(closes).last() else { return points };
    let mut lap = ControlPoints { closed: true, start_up: points.start_up, ..points.window(0..first_repeat as isize) };
    lap.set_handles(0, [points.leg_handles([first_repeat - 1, first_repeat])[1], points.handle(0)[1]]);
    Arc::new(lap)
}
