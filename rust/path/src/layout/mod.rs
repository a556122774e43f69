//! Where the rings of a mesh go along a measured path.

mod accuracy;
mod alignment;
mod cell;
mod mitres;
mod offset_path;
mod pools;
mod ring;
mod ring_block;
mod rings;
mod run;
mod stations;
mod upright;
mod wide_rings;

pub use accuracy::{Accuracy, SectionSize};
pub use alignment::Alignment;
pub use offset_path::OffsetPath;
pub use pools::{Pool, REPAIR_REACH, pools};
pub use ring::{Ring, Rings};
pub use ring_block::RingBlock;
pub use rings::{ROAD_HARD_COS, RingLayout};
pub use upright::can_be_upright;

#[cfg(test)]
mod tests;
