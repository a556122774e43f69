//! Where the rings of a mesh go along a measured path.

mod alignment;
mod mitres;
mod own_line;
mod pools;
mod ring;
mod rings;
mod stations;
mod upright;

pub use alignment::Alignment;
pub use own_line::OwnLine;
pub use pools::{Pool, REPAIR_REACH, pools};
pub use ring::Ring;
pub use rings::{ROAD_HARD_COS, RingLayout};
pub use stations::Accuracy;
pub use upright::can_stand;
