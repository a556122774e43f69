//! What to draw along a path. Each recipe plans sizes, and leaves the filling to the kernels.

mod bender;
mod layers;
mod pipe;
mod preview;
mod profile;
mod sweep;

pub use layers::{
    CurveType, DeformLayer, Layer, LayerContext, LayerKind, Placing, RoadLayer, Style, SweepLayer, TileMode, TilesLayer,
};
pub use pipe::{EndPiece, Fitting, FittingStyle, Kit, Palette, Pipe, SupportSite};
pub use preview::Lines;
pub use profile::Outline;
pub use sweep::UvRules;
