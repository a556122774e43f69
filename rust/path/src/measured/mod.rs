//! A run of control points, measured once and then queried by distance.

mod beside;
mod channel;
mod channels;
mod colors;
mod cuts;
mod frames;
mod gaps;
mod heights;
mod lanes;
mod levelled;
mod nearest;
mod path;
mod raised;
mod retraced;
mod square_frames;
mod tilts;

pub(crate) use channel::Sample;
pub(crate) use channels::Channels;
pub use cuts::Cuts;
pub(crate) use cuts::Pins;
pub use heights::HeightGrid;
pub use lanes::{LaneRun, LaneWidths, MAX_LANES, Taper};
pub(crate) use nearest::Nearest;
pub(crate) use path::wrap;
pub use path::{CORNER_COS, Frame, FrameMode, InnerGround, MITRE_LIMIT, Path, PathRules, Station, margin};
pub(crate) use raised::Raised;
pub(crate) use retraced::Knot;
pub use retraced::Remap;
