//! The part of a build that needs no node, and so can run on any thread.

use std::sync::Arc;

use splineworks_mesh::{Attachments, Build, Options, Recipe};
use splineworks_path::SegmentedPath;

use super::input::LazyPath;
use crate::display::Built;
use crate::workers::POOL;

pub struct Job {
    pub recipe: Arc<dyn Recipe>,
    pub options: Options,
    pub attachments: Arc<Attachments>,
    pub undraped: Arc<LazyPath>,
    /// Takes the place of the undraped path.
    pub draped: Option<Arc<SegmentedPath>>,
    /// What is shown now.
    pub build: Arc<Build>,
}

#[derive(Default)]
pub struct Finished {
    pub build: Arc<Build>,
    pub built: Built,
}

impl Job {
    pub fn run(mut self) -> Finished {
        let spline_path = self.draped.as_ref().unwrap_or_else(|| self.undraped.get());
        let update =
            Arc::make_mut(&mut self.build).update(spline_path, &self.recipe, &self.attachments, &self.options, &POOL);
        Finished { build: self.build, built: update.into() }
    }
}
