//! What to draw along a path. Each recipe plans sizes, and leaves the filling to the kernels.

mod bender;
mod layers;
pub(crate) mod paint;
mod pipe;
mod preview;
mod profile;
mod sweep;

pub use layers::{
    Anchor, CurveType, DeformLayer, GroundLayer, GroundMode, Layer, LayerContext, LayerKind, MarkingsLayer, Placing,
    RoadLayer, Role, Style, SweepLayer, TileMode, TilesLayer,
};
pub(crate) use layers::{Deck, Formation, Grading, Lining, Rails};
pub use pipe::{EndPiece, Fitting, FittingStyle, Kit, Palette, Pipe, SupportSite};
pub use preview::Lines;
pub use profile::Outline;
pub(crate) use sweep::CutStrip;
pub use sweep::UvRules;

use crate::limits::Limits;
use crate::network::Attachments;
use crate::output::{Options, Plan, Planner, Position};
use crate::points::ControlPoints;
use crate::problem::{Result, Warnings};
use crate::stretch::{Path, PathRules};

/// Plain data that says what to draw along a spline.
pub trait Recipe: Send + Sync {
    fn rules(&self, points: &ControlPoints, warnings: &mut Warnings) -> Result<PathRules>;

    /// Adds one stretch to the plan.
    fn add_to(&self, planner: &mut Planner, attachments: &Attachments) -> Result<()>;

    /// Lines that stand for the mesh of one stretch.
    fn preview(&self, path: &Path) -> Result<Lines>;

    /// All the points as one stretch.
    fn measure(&self, points: &ControlPoints, limits: &Limits, warnings: &mut Warnings) -> Result<Path> {
        Path::measure(points, &self.rules(points, warnings)?, None, limits, warnings)
    }

    /// The plan of a path that came from `measure`.
    fn plan(&self, path: &Path, attachments: &Attachments, options: &Options) -> Plan {
        Planner::run((path, None), Position::alone(path), options, |planner| self.add_to(planner, attachments))
    }
}
