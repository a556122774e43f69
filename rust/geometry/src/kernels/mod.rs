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

pub(crate) use band::{Band, Unwrap, VMap, joined, vertex_on};
pub(crate) use bend::{Bent, Frames, SliceFrame};
pub(crate) use knots::Knots;
pub(crate) use lifts::{Lift, Lifts};
pub use packed::{Buffers, FORMAT_VERSION, Layout};
pub(crate) use piece::Piece;
pub(crate) use section::{Column, Corner, Section, quad};
