//! From pieces to the bytes of Godot's surfaces.

mod chunk;
mod copies;
mod fill;
mod fingerprint;
pub(crate) mod lanes;
mod lods;
pub(crate) mod packed;
mod piece;
mod plan;
mod tail;

pub use chunk::{Chunk, Finish, MaterialId, Surface};
pub use copies::{Batch, LiveScene};
pub use fill::fill;
pub use lods::Lod;
pub use packed::{Bounds, Buffers, FORMAT_VERSION, Layout};
pub(crate) use piece::Piece;
pub use plan::{Options, Placement, PlacementKind, Plan, Planner};

pub use tail::{Shown, plan_tail};
