//! Where rings and chunk cuts go along a measured path.

mod guide;
mod ring;
mod stops;

pub(crate) use guide::{Guide, Seat};
pub(crate) use ring::Ring;
pub(crate) use stops::{Accuracy, Stop, margin};
