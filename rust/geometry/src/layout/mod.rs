//! Where the rings of a mesh go along a measured path.

mod ring;
mod rings;
mod stations;

pub(crate) use ring::Ring;
pub(crate) use rings::{Alignment, ROAD_HARD_COS, RingLayout};
pub(crate) use stations::Accuracy;
