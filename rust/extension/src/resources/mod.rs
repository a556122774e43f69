//! The resources that describe what a spline looks like.

mod area;
mod deform;
mod ground;
mod kit;
mod lane;
mod layer;
mod layer_bits;
mod map_rules;
mod markings;
pub mod paints;
mod profile;
mod road;
mod style;
mod sweep;
mod template;
mod tiles;

pub use kit::PipeKit;
pub use lane::SplineLane;
pub use map_rules::{SplineMapClass, SplineMapRules};
pub use profile::SplineProfile;
pub use style::{FlatStyle, SplineStyle};
pub use template::SplineTemplate;
