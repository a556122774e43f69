//! A run of control points, measured once and then queried by distance.

mod channel;
mod channels;
mod frames;
mod heights;
mod nearest;
mod path;
mod raised;
mod resume;

pub(crate) use heights::HeightGrid;
pub use path::{Frame, FrameMode, Path};
pub(crate) use path::{MITRE_LIMIT, PathRules, Station, margin};
pub use resume::Earlier;
