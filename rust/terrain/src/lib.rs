//! Cuts and fills a height map to the splines that cross it.
//!
//! Each short part of a road, and each junction, has a *bed*: the triangles that the ground must follow beneath it,
//! with *rims* that slopes start from. A [`Stamper`] holds the beds, and *stamps* them on the ground tile by tile.
//!
//! A stamp is always derived from the user's own, unshaped ground, so the result depends on no earlier stamp. Where the
//! terrain allows, the result goes into a copy. Otherwise it overwrites the user's ground, and [`Covered`] holds what
//! lay there. [`Stamps`] keeps all this for one terrain, through edits, brush strokes and saves.
//!
//! A [`TerrainAdapter`] gives access to one kind of terrain. [`Heights`] samples one, and [`TerrainMesher`] meshes one.
//! [`terrain3d`], [`hterrain`] and [`pixels`] have the encodings that the adapters need.

#![forbid(unsafe_code)]

mod adapter;
mod bed;
mod covered;
mod formats;
mod heights;
mod mesher;
mod migration;
mod permanent;
mod pyramid;
mod shaping;
mod stamper;
mod stamps;
mod storeys;
mod updates;
mod window;

pub use adapter::{
    Cells, Grid, HEIGHTS, Map, Plant, TILE, TerrainAdapter, TerrainAdapterMut, TileBox, Tiles, Treatment,
    differing_tiles,
};
pub use covered::Covered;
pub use covered::lifted::Lifted;
pub use covered::stored_base::{Agreement, StoredBase};
pub use formats::{hterrain, pixels, terrain3d};
pub use heights::Heights;
pub use mesher::{GroundLook, TerrainMesher, is_drawn_whole};
pub use migration::{HeightStorage, LaterChanges, Migration, OldTerrain};
pub use permanent::{PermanentStamps, Revision, stamp_for_good};
pub use stamper::strips::Strip;
pub use stamper::{Earthwork, Stamper};
pub use stamps::{Changes, ShaperKey, Stamps};
pub use storeys::{is_on_other_storey, may_lie_over};
pub use updates::{ShapeState, StampGoal};
