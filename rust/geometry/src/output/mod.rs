//! From pieces to the bytes of Godot's surfaces.

mod chunk;
mod copies;
mod fill;
mod fingerprint;
pub(crate) mod lanes;
pub(crate) mod packed;
mod piece;
mod plan;

pub use chunk::{Chunk, Finish, MaterialId, Surface};
pub use copies::{Batch, LiveScene};
pub use fill::fill;
pub use packed::{Bounds, Buffers, FORMAT_VERSION, Layout};
pub(crate) use piece::Piece;
pub use plan::{Options, Placement, PlacementKind, Plan, Planner};
