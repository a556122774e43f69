//! Cuts and fills a height map to the splines that cross it.
//!
//! The user's own ground is the only truth. A [`Stamper`] derives the shaped ground from it, tile by tile, so the
//! result depends on no earlier stamp. It goes into a copy where the terrain allows that. Otherwise it goes over the
//! user's ground, and [`Covered`] holds what lay there. A [`TerrainAdapter`] stands for one kind of terrain.

#![forbid(unsafe_code)]

mod adapter;
mod bed;
mod covered;
mod heights;
mod relief;
mod shaping;
mod stamper;
mod storeys;

pub use adapter::{
    Cells, Grid, HEIGHTS, Map, Plant, TILE, TerrainAdapter, TerrainAdapterMut, TileBox, Tiles, Treatment,
    differing_tiles,
};
pub use covered::Covered;
pub use covered::lifted::Lifted;
pub use covered::stored_base::{Agreement, StoredBase};
pub use heights::Heights;
pub use relief::Relief;
pub use stamper::strips::Strip;
pub use stamper::{Stamper, Work};
pub use storeys::is_on_other_storey;
