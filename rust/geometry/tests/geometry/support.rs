//! Short ways to state a test's input.

use std::f64::consts::TAU;

use glam::Vec3;
use splineworks_geometry::{Attachments, ControlPoints, Limits, Options, Path, Pipe, Plan, Result, Style, Warnings};

use crate::checker::{Built, check};

pub fn course(points: &[[f32; 3]]) -> ControlPoints {
    ControlPoints::through(points.iter().copied().map(Vec3::from).collect::<Vec<_>>())
}

pub fn closed(points: &[[f32; 3]]) -> ControlPoints {
    ControlPoints { closed: true, ..course(points) }
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: f64, epsilon: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= epsilon, "{actual} is not within {epsilon} of {expected}");
}

pub fn bare_pipe() -> Pipe {
    Pipe { connectors_enabled: false, ..Pipe::default() }
}

pub fn polygon_area(radius: f64, sides: i64) -> f64 {
    0.5 * sides as f64 * radius * radius * (TAU / sides as f64).sin()
}

pub trait Recipe {
    fn try_path(&self, course: &ControlPoints, limits: &Limits, warnings: &mut Warnings) -> Result<Path>;
    fn plan_along(&self, path: &Path, options: &Options) -> Plan;

    fn path(&self, course: &ControlPoints) -> Path {
        self.try_path(course, &Limits::default(), &mut Warnings::default()).unwrap()
    }

    /// The plan, with the path's warnings among its own.
    fn plan_with(&self, course: &ControlPoints, options: &Options) -> Plan {
        let mut warnings = Warnings::default();
        let path = self.try_path(course, &options.limits, &mut warnings).map_err(|refusal| warnings.add(refusal));
        let mut plan = path.map(|path| self.plan_along(&path, options)).unwrap_or_default();
        plan.warnings.extend(&warnings);
        plan.warnings.extend(&plan.refusals);
        plan
    }

    #[track_caller]
    fn build_with(&self, course: &ControlPoints, options: &Options) -> Built {
        check(self.plan_with(course, options))
    }

    #[track_caller]
    fn build(&self, course: &ControlPoints) -> Built {
        self.build_with(course, &Options::default())
    }
}

impl Recipe for Pipe {
    fn try_path(&self, course: &ControlPoints, limits: &Limits, warnings: &mut Warnings) -> Result<Path> {
        self.measure(course, limits, warnings)
    }

    fn plan_along(&self, path: &Path, options: &Options) -> Plan {
        self.plan(path, &Attachments::default(), options)
    }
}

impl Recipe for Style {
    fn try_path(&self, course: &ControlPoints, limits: &Limits, warnings: &mut Warnings) -> Result<Path> {
        self.measure(course, limits, warnings)
    }

    fn plan_along(&self, path: &Path, options: &Options) -> Plan {
        self.plan(path, options)
    }
}
