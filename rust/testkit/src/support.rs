//! Short ways to state a test's input.

use std::f64::consts::TAU;

use glam::Vec3;
pub use splineworks_mesh::Recipe;
use splineworks_mesh::{Attachments, Options, Plan};
use splineworks_path::{ControlPoints, Division, Limits, Path, SegmentedPath, Warnings};
use splineworks_pipes::Pipe;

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

pub fn position_at(spline_path: &SegmentedPath, distance: f64) -> glam::DVec3 {
    let (path, distance) = spline_path.locate(distance).unwrap();
    path.frame_at(distance).position
}

pub fn hiding(mut course: ControlPoints, masks: &[u32]) -> ControlPoints {
    masks.iter().enumerate().for_each(|(point, &mask)| course.hide(point, mask));
    course
}

pub fn gap_to(path: &Path, point: Vec3) -> f32 {
    path.frame_at(path.closest_distance(point.as_dvec3())).position.as_vec3().distance(point)
}

pub fn chunks(chunk_length: f64) -> Division {
    Division { chunk_length, is_independent: false }
}

pub trait Building: Recipe {
    fn plan_along(&self, path: &Path, options: &Options) -> Plan {
        self.plan(path, &Attachments::default(), options)
    }

    fn spline_path(&self, course: &ControlPoints, options: &Options) -> SegmentedPath {
        let mut spline_path = SegmentedPath::default();
        spline_path.update(
            course.clone().into(),
            |warnings| self.rules(course, warnings),
            options.division,
            &options.limits,
        );
        spline_path
    }

    fn path(&self, course: &ControlPoints) -> Path {
        self.measure(course, &Limits::default(), &mut Warnings::default()).unwrap()
    }

    /// The plan, with the path's warnings among its own.
    fn plan_with(&self, course: &ControlPoints, options: &Options) -> Plan {
        let mut warnings = Warnings::default();
        let path = self.measure(course, &options.limits, &mut warnings).map_err(|refusal| warnings.add(refusal));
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

impl<R: Recipe> Building for R {}
