//! Where the rings of a mesh go along a measured path.

mod alignment;
mod mitres;
mod own_line;
mod pools;
mod ring;
mod rings;
mod stations;
mod upright;

pub(crate) use alignment::Alignment;
pub(crate) use own_line::OwnLine;
pub(crate) use pools::{Pool, REPAIR_REACH, pools};
pub(crate) use ring::Ring;
pub(crate) use rings::{ROAD_HARD_COS, RingLayout};
pub(crate) use stations::Accuracy;
pub(crate) use upright::can_stand;
