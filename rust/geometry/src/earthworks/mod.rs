//! Shapes a height map to the splines that cross it.
//!
//! The user's own ground is the only truth. A [`Stamper`] derives the shaped ground from it, tile by tile, so the
//! result depends on no earlier stamp. It goes into a copy where the terrain allows that. Otherwise it goes over the
//! user's ground, and [`Covered`] holds what lay there. A [`Field`] stands for one kind of terrain.

mod bed;
mod covered;
mod field;
mod heights;
mod junctions;
mod lifted;
mod plants;
mod relief;
mod shaping;
mod stamper;
mod stored_base;
mod strips;

pub use covered::Covered;
pub use field::{Cells, Field, FieldMut, Grid, HEIGHTS, Map, TILE, TileBox, Tiles, Treatment, differing_tiles};
pub use heights::Heights;
pub use lifted::Lifted;
pub use plants::Plant;
pub use relief::Relief;
pub use stamper::{Stamper, Work};
pub use stored_base::{Agreement, StoredBase};
pub use strips::Strip;
