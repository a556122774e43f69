//! Pieces sorted into chunks and surfaces, within the limits.

mod attributes;
mod chunk;
mod collision;
mod combining;
mod extent;
mod fill;
mod fingerprint;
mod instances;
mod lightmap;
mod lods;
mod plan;
mod rig;
mod thinning;

pub use chunk::{Chunk, Finish, Surface};
pub use collision::CollisionBatch;
pub use combining::{Combined, Copies, ModelKey, combine};
pub(crate) use extent::Extent;
pub use extent::Position;
pub use fill::{fill, fill_at};
pub use instances::{Batch, Instances};
pub use plan::{Options, Placement, PlacementKind, Plan, Planner, TrimFractions};
pub use rig::{MAX_SLIDE, MIN_SECTION_SCALE, Rig, Skin};
