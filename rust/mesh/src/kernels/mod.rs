//! The pieces that surfaces are made of, and the vector kernels that write them as Godot's bytes.

mod band;
mod bend;
mod facets;
mod knots;
mod lifts;
mod packed;
mod piece;
mod section;
mod strain;
mod sweep;

pub use band::{Band, Unwrap, VMap, joined, vertex_on};
pub use bend::{Bent, DistanceMap, Frames, SliceFrame};
pub use knots::Knots;
pub use lifts::{Lift, Lifts};
pub use packed::{Buffers, FORMAT_VERSION, Layout};
pub use piece::Piece;
pub use section::{Column, Corner, Section, quad};
