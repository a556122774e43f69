//! A run of control points, measured once and then queried by distance.

mod channel;
mod channels;
mod colors;
mod cuts;
mod frames;
mod gaps;
mod heights;
mod nearest;
mod path;
mod raised;
mod retraced;
mod tilts;

pub use cuts::Cuts;
pub use heights::HeightGrid;
pub(crate) use nearest::Nearest;
pub use path::{CORNER_COS, MITRE_LIMIT, Station, margin, wrap};
pub use path::{Frame, FrameMode, Path, PathRules};
pub use retraced::{Knot, Remap};
