//! Shapes a height map to the splines that cross it, and never loses what was there.
//!
//! Ground is the user's [`Base`] with the splines' beds stamped on it, tile by tile. Every stamp starts from the
//! base, so the result depends on no earlier one. A [`Field`] stands for one kind of terrain.

mod base;
mod bed;
mod field;
mod format;
mod heights;
mod junctions;
mod plants;
mod relief;
mod shaping;
mod stamper;
mod strips;

pub use base::Base;
pub use field::{Cells, Field, Grid, HEIGHTS, Map, TILE, Treatment};
pub use heights::Heights;
pub use plants::Plant;
pub use relief::Relief;
pub use stamper::{Stamper, Work};
pub use strips::Strip;
