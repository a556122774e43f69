//! A path that is measured once, by whichever thread needs it first.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use splineworks_geometry::{ControlPoints, Earlier, Footing, Limits, Path, Warnings};

use super::Recipe;

#[derive(Clone, Default)]
pub struct Measured {
    /// None if the input was refused.
    pub path: Option<Arc<Path>>,
    pub warnings: Warnings,
    /// The distance up to which the path is the same as the one that is shown.
    pub unchanged: f64,
    /// The ground's heights, bit for bit.
    pub answers: Vec<u32>,
    pub footings: Vec<Footing>,
    /// The world could not be asked yet, so this stands in until it can.
    pub is_provisional: bool,
}

/// An earlier path of the same recipe, whose start may serve again.
pub struct Forerunner {
    course: Arc<ControlPoints>,
    path: Arc<Path>,
    unchanged: f64,
}

pub struct Measuring {
    recipe: Arc<Recipe>,
    course: Arc<ControlPoints>,
    limits: Limits,
    forerunner: Mutex<Option<Forerunner>>,
    measured: OnceLock<Arc<Measured>>,
}

impl Measuring {
    pub fn new(
        recipe: Arc<Recipe>,
        course: Arc<ControlPoints>,
        limits: Limits,
        forerunner: Option<Forerunner>,
    ) -> Self {
        Self { recipe, course, limits, forerunner: Mutex::new(forerunner), measured: OnceLock::new() }
    }

    fn take_forerunner(&self) -> Option<Forerunner> {
        self.forerunner.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub fn measured(&self) -> Arc<Measured> {
        let measure = || {
            let (mut warnings, forerunner) = (Warnings::default(), self.take_forerunner());
            let (course, path, unchanged) =
                forerunner.map_or((None, None, 0.0), |old| (Some(old.course), Some(old.path), old.unchanged));
            let earlier =
                path.zip(course.as_deref()).map(|(path, course)| Earlier { path: Arc::unwrap_or_clone(path), course });
            let path = self.recipe.measure(&self.course, earlier, &self.limits, &mut warnings);
            let path = path.map_err(|refusal| warnings.add(refusal)).ok().map(Arc::new);
            let unchanged = path.as_ref().map_or(0.0, |path| path.unchanged().min(unchanged));
            Arc::new(Measured { path, warnings, unchanged, ..Measured::default() })
        };
        self.measured.get_or_init(measure).clone()
    }

    /// What the next path can start from.
    pub fn hand_on(self: &Arc<Self>, is_shown: bool) -> Option<Forerunner> {
        // One that a job holds will be shown, in place of the path that its forerunner was compared with.
        let Some(measured) = self.measured.get() else {
            return (Arc::strong_count(self) == 1).then(|| self.take_forerunner())?;
        };
        let unchanged = if is_shown { f64::INFINITY } else { measured.unchanged };
        Some(Forerunner { course: self.course.clone(), path: measured.path.clone()?, unchanged })
    }
}
