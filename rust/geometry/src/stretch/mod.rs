//! A run of control points, measured once and then queried by distance.

mod channel;
mod channels;
mod cuts;
mod frames;
mod heights;
mod nearest;
mod path;
mod raised;

pub(crate) use cuts::Cuts;
pub(crate) use heights::HeightGrid;
pub(crate) use nearest::Nearest;
pub use path::{Frame, FrameMode, Path, PathRules};
pub(crate) use path::{MITRE_LIMIT, Station, margin, wrap};
