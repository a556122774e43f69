//! One state of a spline's input, and the path that it makes.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use splineworks_geometry::{Course, Path, Warnings};

use super::snapshot::Snapshot;

pub struct Measured {
    /// None if the input was refused.
    pub path: Option<Arc<Path>>,
    pub warnings: Warnings,
}

/// Never changes: an edit makes a new one.
pub struct Shape {
    pub snapshot: Rc<Snapshot>,
    pub course: Arc<Course>,
    /// Where the `source_path` was when it was read.
    pub source_transform: Option<Transform3D>,
    pub from_children: bool,
    pub measured: OnceCell<Measured>,
}

impl Shape {
    pub fn measured(&self) -> &Measured {
        self.measured.get_or_init(|| {
            let mut warnings = Warnings::default();
            let path = self.snapshot.recipe.measure(&self.course, &self.snapshot.options.limits, &mut warnings);
            let path = path.map_err(|refusal| warnings.add(refusal)).ok().map(Arc::new);
            Measured { path, warnings }
        })
    }

    /// What the user should know about where the points came from.
    pub fn source_warnings(&self) -> Warnings {
        let mut warnings = self.snapshot.sources.warnings.clone();
        if !self.snapshot.course.positions.is_empty() {
            if self.source_transform.is_some() {
                warnings.say("points is ignored, because source_path overrides it.");
            } else if self.from_children {
                warnings.say("points is ignored, because the control point children override it.");
            }
        }
        if self.snapshot.source_path.was_freed() {
            warnings.say("The source_path node was freed, so the spline's own points are used.");
        }
        warnings
    }
}
