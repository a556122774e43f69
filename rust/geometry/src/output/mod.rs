//! Pieces sorted into chunks and surfaces, within the limits.

mod chunk;
mod copies;
mod extent;
mod fill;
mod fingerprint;
mod lightmap;
mod lods;
mod marking;
mod plan;
mod thinning;

pub use chunk::{Chunk, Finish, Surface};
pub use copies::{Batch, Copies, LiveScene};
pub use fill::fill;
pub use lods::Lod;
pub use plan::{Options, Placement, PlacementKind, Plan, Planner};

pub(crate) use extent::Position;
