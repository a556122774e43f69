//! Where the rings of a mesh go along a measured path.

mod alignment;
mod mitres;
mod offset_path;
mod pools;
mod ring;
mod rings;
mod stations;
mod upright;

pub use alignment::Alignment;
pub use offset_path::OffsetPath;
pub use pools::{Pool, REPAIR_REACH, pools};
pub use ring::Ring;
pub use rings::{ROAD_HARD_COS, RingLayout};
pub use stations::Accuracy;
pub use upright::can_be_upright;
