//! The user's models, made ready to be carried along a path.

mod asset;
mod cut;
mod model;

pub use asset::box_uv;
pub use asset::{Asset, Axis, RawSurface, Template};
pub use cut::{cut, triangles_after};
pub use model::Model;
