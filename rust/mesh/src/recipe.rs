//! What to draw along a path. A recipe plans sizes, and leaves the filling to the kernels.

use std::sync::Arc;

use splineworks_path::{ControlPoints, Limits, Lines, OriginalPath, Path, PathRules, Result, SegmentedPath, Warnings};

use crate::attachments::Attachments;
use crate::cache::Content;
use crate::output::{Options, Plan, Planner, Position};

/// A preview is cut off at this many lines.
const MAX_LINES: usize = 500_000;

/// Plain data that says what to draw along a spline.
pub trait Recipe: Content + Send + Sync {
    fn rules(&self, points: &ControlPoints, warnings: &mut Warnings) -> Result<PathRules>;

    /// Adds one segment to the plan.
    fn add_to(&self, planner: &mut Planner, attachments: &Attachments) -> Result<()>;

    /// A wireframe of one segment, to draw in place of its mesh.
    fn preview(&self, path: &Path) -> Result<Lines>;

    /// At how many places one segment asks about the world. Zero if it is refused.
    fn probe_count(&self, path: &Path) -> usize;

    /// The wireframes of all the segments, cut off at a limit.
    fn preview_all(&self, spline_path: &SegmentedPath) -> Lines {
        let lines = spline_path.paths().flat_map(|path| self.preview(path).unwrap_or_default());
        lines.take(MAX_LINES).collect()
    }

    /// The path through some points, ready to be split, joined or extended.
    fn original_path(&self, points: Arc<ControlPoints>, options: &Options) -> Result<OriginalPath> {
        let rules = self.rules(&points, &mut Warnings::default())?;
        OriginalPath::new(points, rules, options.division, options.limits)
    }

    /// Measures the path through all the points, as one segment.
    fn measure(&self, points: &ControlPoints, limits: &Limits, warnings: &mut Warnings) -> Result<Path> {
        Path::measure(points, &self.rules(points, warnings)?, None, limits, warnings)
    }

    /// The plan of a path that came from `measure`.
    fn plan(&self, path: &Path, attachments: &Attachments, options: &Options) -> Plan {
        Planner::run(path, None, Position::alone(path), options, |planner| self.add_to(planner, attachments))
    }
}
