//! The pieces that surfaces are made of, and the vector kernels that write them as Godot's bytes.

mod band;
mod bend;
mod directions;
mod facets;
mod knots;
mod lifts;
mod morph;
mod packed;
mod piece;
mod section;
mod strain;
mod sweep;

pub(crate) use band::MovedRings;
pub use band::{Band, VMap, joined, vertex_on};
pub(crate) use band::{RingAttributes, Unwrap};
pub use bend::{Bent, DistanceMap, Frames, Rect, SliceFrame};
pub use knots::Knots;
pub use lifts::{Lift, Lifts};
pub use morph::Morph;
pub use packed::{Buffers, FORMAT_VERSION, Layout};
pub(crate) use piece::Counts;
pub use piece::Piece;
pub use section::{Column, Corner, Section, quad};
