//! The user's models, made ready to be carried along a path.

mod asset;
mod cut;
mod model;

pub(crate) use asset::box_uv;
pub use asset::{Asset, Axis, RawSurface, Template};
pub(crate) use cut::{cut, triangles_after};
pub(crate) use model::Model;
